"""The ways to the total effect, simplest first, each with its formula."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Literal

from dagstudio.causal import adjustment, frontdoor, instruments, sequential
from dagstudio.causal.adjustment import NO_PINS, Pins
from dagstudio.causal.asking.answer import Answer
from dagstudio.causal.designs import from_the_sample
from dagstudio.causal.expression import Expression, name_sets, probability, product, size, total
from dagstudio.causal.frontdoor import FrontDoor
from dagstudio.causal.halving import each_enough, fewest
from dagstudio.causal.identify import Identification
from dagstudio.causal.question import Question
from dagstudio.graph import Edge, GraphType, Kind, NodeSet, QuestionError, Structure, members, union

Strategy = Literal["adjustment", "frontdoor", "formula", "iv"]
_WORTH_COMPARING = 60  # variables; past this, an adjustment formula is taken without looking for a shorter


@dataclass(frozen=True)
class Recommendation:
    """The one way to the effect that every front end puts first. What is adjusted now plays no part in it."""

    strategy: Strategy | None
    variables: tuple[str, ...] = ()  # the set, the front door's mediators, or the instrument
    given: tuple[str, ...] = ()  # the covariates of a front door or an instrument, or a formula's strata
    impossible: bool = False  # It is proved that nothing identifies the effect.
    reads: tuple[str, ...] = ()  # the variables in a formula; worked out only where indicators are drawn
    stages: tuple[sequential.Stage, ...] = ()  # With these, the formula is the g-formula.


def adjustment_formula(question: Question, nodes: NodeSet) -> Expression:
    names = question.names
    outcome = probability(names(question.outcomes), names(question.exposures | nodes | question.selected))
    return total(names(nodes), product([outcome, probability(names(nodes), names(question.selected))]))


def frontdoor_formula(question: Question, door: FrontDoor) -> Expression:
    exposure, outcome, mediators, covariates = map(
        question.names, (question.exposures, question.outcomes, *door)
    )
    second_leg = product(
        [probability(outcome, exposure + mediators + covariates), probability(exposure, covariates)]
    )
    through = total(
        mediators, product([probability(mediators, exposure + covariates), total(exposure, second_leg)])
    )
    return total(covariates, product([probability(covariates), through]))


class Strategies:
    """`given` asks for the effect within levels of those variables. Excluded nodes count as unobserved.

    `preferred` is a valid set to recommend in place of the most efficient one.
    """

    def __init__(
        self, question: Question, pins: Pins = NO_PINS, given: NodeSet = 0, preferred: NodeSet | None = None
    ) -> None:
        if clash := question.names(given & (question.ends | question.latent)):
            raise QuestionError(
                f"The effect cannot be split by “{clash[0]}”: it is unobserved, exposure or outcome."
            )
        self.question, self.pins, self.given = question, pins, given
        self._preferred = preferred
        self.observed = question.observed & ~pins.exclude | given | question.ends & question.observed

    @cached_property
    def minimal_set(self) -> NodeSet | None:
        return next(adjustment.minimal_sets(self.question, self.pins), None)

    @property
    def is_sequence(self) -> bool:
        return self.question.exposures.bit_count() > 1 and not self.given

    @cached_property
    def stages(self) -> tuple[sequential.Stage, ...] | None:
        return sequential.stages(self.question, self.pins) if self.is_sequence else None

    def doors(self) -> Iterator[FrontDoor]:
        question, exclude = self.question, self.pins.exclude
        if not frontdoor.applies(question):
            return iter(())
        plain = map(FrontDoor, frontdoor.minimal_sets(question, exclude=exclude))
        return chain(plain, frontdoor.with_covariates(question, exclude))

    @cached_property
    def door(self) -> FrontDoor | None:
        return next((door for door in self.doors() if door.mediators), None)

    @cached_property
    def identification(self) -> Identification | None:
        """None where the ID algorithm does not apply."""
        question = self.question
        # In a PDAG with nothing hidden, an amenable effect is the same in every member (Perković 2020).
        plain_class = question.graph.type is GraphType.PDAG and self.observed == question.structure.everything
        if question.selected or question.latent & question.ends:
            return None
        if not (question.is_dag or (plain_class and not question.undecided and not self.given)):
            return None
        return Identification.of(
            question.structure, self.observed, question.exposures, question.outcomes, self.given
        )

    @cached_property
    def identifiable(self) -> bool | None:
        """None where no complete algorithm applies and adjustment does not settle it."""
        question = self.question
        if self.identification:
            if self.identification.hedge() is None:
                return True
            # A hedge takes the indicators for unobserved, so it proves nothing if one of them is a cause.
            causes = question.structure.ancestors(question.ends | self.given)
            return None if question.indicators & causes else False
        if question.latent & question.ends or (
            question.undecided and not self.given and not question.selected
        ):
            return False
        if self._adjustable:
            return True
        found = self.despite_selection
        return found.identifiable if found and (found.identifiable or not question.indicators) else None

    @cached_property
    def despite_selection(self) -> Answer | None:
        return from_the_sample(self.question, self.observed, self.given)

    @property
    def _adjustable(self) -> bool:
        return not self.given and self.minimal_set is not None and self.question.representative_sample

    @cached_property
    def general(self) -> Identification | None:
        """None if there is no formula, or if it is too long to write out."""
        return self.identification.pruned() if self.identification and self.identifiable else None

    @cached_property
    def formula(self) -> Expression | None:
        """The shortest that is known; the textbook's where there is a tie."""
        options = []
        if self._adjustable and self.minimal_set is not None:
            options.append(adjustment_formula(self.question, self.minimal_set))
        large = self.identification and self.identification.nodes.bit_count() > _WORTH_COMPARING
        if not (options and large) and self.general:
            options.append(self.general.formula())
        if not options and self.despite_selection:
            return self.despite_selection.formula
        return min(options, key=size, default=None)

    @cached_property
    def best(self) -> Strategy | None:
        if self.minimal_set is not None and not self.given:
            return "adjustment"
        if not self.given and self.door:
            return "frontdoor"
        if self.identifiable:
            return "formula"
        if (
            self.question.is_simple
            and not self.given
            and next(instruments.instruments(self.question, self.pins.exclude), None)
        ):
            return "iv"
        return None

    @cached_property
    def recommendation(self) -> Recommendation:
        """Quick if a set works. The search for another way can be slow in a large graph."""
        question = self.question

        def names(nodes: NodeSet) -> tuple[str, ...]:
            return tuple(question.names(nodes))

        if not self.given and self._preferred is not None:
            return Recommendation("adjustment", names(self._preferred))
        if not self.given and (efficient := adjustment.efficient_set(question, self.pins)):
            return Recommendation("adjustment", names(efficient.nodes))
        if question.effect != "total":
            return Recommendation(None)
        if self.best == "frontdoor" and self.door:
            return Recommendation("frontdoor", names(self.door.mediators), names(self.door.covariates))
        if self.stages:
            covariates = tuple(name for stage in self.stages for name in stage.covariates)
            return Recommendation("formula", covariates, stages=self.stages)
        if self.best == "formula":
            formula = self.formula if question.indicators else None
            reads = sorted(set[str]().union(*name_sets(formula))) if formula else ()
            return Recommendation("formula", given=names(self.given), reads=tuple(reads))
        if self.best == "iv":
            # A direct cause of the exposure is likely to be the strongest.
            direct = names(union(question.structure.parents, question.exposures))
            offered = instruments.instruments(question, self.pins.exclude)
            chosen = min(offered, key=lambda one: one.variable not in direct)
            return Recommendation("iv", (chosen.variable,), tuple(chosen.given))
        return Recommendation(None, impossible=self.identifiable is False)

    def enough_to_measure(self) -> Iterator[list[str | Edge]]:
        """Minimal sets of unobserved variables, and of hidden causes behind bidirected edges, that would do.

        All single ones are listed; if there is none, one larger set.
        """
        question = self.question
        behind = [edge for edge in question.graph.edges if edge.kind is Kind.BIDIRECTED]
        # No user's name holds a control character, so these cannot clash.
        causes = {f"\0{number}": edge for number, edge in enumerate(behind)}
        arrows = [edge for edge in question.graph.edges if edge.kind is Kind.DIRECTED]
        arrows += [
            Edge(name, Kind.DIRECTED, end) for name, edge in causes.items() for end in (edge.tail, edge.head)
        ]
        graph = Structure.of([*question.graph.nodes, *causes], arrows)
        hidden = graph.ancestors(question.outcomes | self.given) & ~self.observed

        def enough(extra: NodeSet) -> bool:
            return not Identification.of(
                graph, self.observed | extra, question.exposures, question.outcomes, self.given
            ).hedge()

        def named(nodes: NodeSet) -> list[str | Edge]:
            return [causes.get(name, name) for name in graph.decode(nodes)]

        single = False
        for node in each_enough(list(members(hidden)), enough):
            single = True
            yield named(1 << node)
        if not single:
            yield named(fewest(list(members(hidden)), enough))
