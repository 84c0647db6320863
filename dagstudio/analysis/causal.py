"""What follows from a diagram and a question, without data."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from dagstudio.causal import adjustment
from dagstudio.causal.adjustment import Efficient, Pins
from dagstudio.causal.colouring import Colouring, colour, colour_mediation
from dagstudio.causal.designs import Transport, transport_to
from dagstudio.causal.listing import ListedSet, listed_sets
from dagstudio.causal.mediation import Mediation, MediationStrategies
from dagstudio.causal.missingness import Recovery, recover
from dagstudio.causal.question import Question, ask
from dagstudio.causal.strategies import Recommendation, Strategies
from dagstudio.causal.verdict import Reason, Verdict, judge
from dagstudio.graph import Graph, GraphError, NodeSet, QuestionError
from dagstudio.project import Document
from dagstudio.project.indicators import DataGaps
from dagstudio.project.learned import too_late_to_adjust_for
from dagstudio.project.question import Effect, is_interventional, is_mediated


class NotPosed(QuestionError):
    """The question has no exposure or no outcome yet."""


@dataclass(frozen=True)
class CausalAnalysis:
    """Its fields are all that it rests on, so equal ones give equal results. Each is computed when first asked for."""

    graph: Graph
    effect: Effect = "total"
    include: frozenset[str] = frozenset()
    exclude: frozenset[str] = frozenset()
    given: frozenset[str] = frozenset()  # The effect is wanted within levels of these.
    mediators: tuple[str, ...] = ()
    gaps: DataGaps | None = None  # where there are data
    subgroups: frozenset[str] = frozenset()
    treated: bool = False  # The effect is wanted among the treated.
    sources: tuple[str, ...] = ()  # the distributions that Ask lists as at hand

    @staticmethod
    def of(document: Document, gaps: DataGaps | None = None) -> "CausalAnalysis":
        question = document.question
        include, exclude = document.among_nodes(question.include), document.among_nodes(question.exclude)
        estimand = question.estimand
        return CausalAnalysis(
            document.graph,
            estimand.effect,
            include,
            exclude | too_late_to_adjust_for(document),
            mediators=estimand.mediator,
            gaps=gaps,
            subgroups=document.among_nodes((estimand.by or "",)),
            treated=estimand.target != "all",
            sources=question.ask.known,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the inputs go to a worker."""
        return CausalAnalysis, tuple(getattr(self, field.name) for field in fields(self))

    @cached_property
    def question(self) -> Question:
        return ask(self.graph, self.effect)

    def posed(self) -> Question:
        """The question, or the reason why it cannot be asked."""
        question = self.question
        if not self.graph.nodes:
            raise NotPosed("Double-click the canvas to add a variable, or drag one from the palette.")
        if not question.exposures:
            raise NotPosed("Choose an exposure: point at a variable and press E.")
        if not question.outcomes:
            raise NotPosed("Choose an outcome: point at a variable and press O.")
        return question

    @cached_property
    def pins(self) -> Pins:
        if both := self.include & self.exclude:
            raise QuestionError(f"“{min(both)}” is pinned both in and out.")
        return Pins(self.graph.structure.encode(self.include), self.graph.structure.encode(self.exclude))

    @cached_property
    def mediation(self) -> Mediation | None:
        """For a natural or an interventional effect. `question` is then about the total that they divide."""
        if not is_mediated(self.effect):
            return None
        return Mediation(self.posed(), self.mediators, is_interventional(self.effect), self.pins)

    @cached_property
    def verdict(self) -> Verdict:
        return self.mediation.verdict if self.mediation else judge(self.posed(), self.pins)

    @cached_property
    def transport(self) -> Transport | None:
        """What carries the effect among the selected to the table's own rows of the target population."""
        target, question = self.gaps and self.gaps.target, self.question
        if not target or self.effect != "total" or self.given or self.treated or not question.is_simple:
            return None
        if self.verdict.reason is not Reason.SELECTION:
            return None
        found = transport_to(target, question, self.pins, question.structure.encode(self.subgroups))
        if (
            found
            and question.adjusted
            and not adjustment.blocks_bias(question, question.adjusted | found.carried)
        ):
            return None
        return found

    @cached_property
    def colouring(self) -> Colouring | None:
        """None where paths have no state. A graph that cannot be analysed can still be drawn."""
        try:
            if self.mediation:
                return colour_mediation(self.mediation)
            return colour(self.question) if self.question.has_paths else None
        except GraphError:
            return None

    @cached_property
    def strategies(self) -> Strategies:
        if self.mediation:
            return MediationStrategies(self.mediation)
        return Strategies(
            self.posed(), self.pins, self.graph.structure.encode(self.given), self._rescuing_set
        )

    @cached_property
    def recommended(self) -> Efficient | None:
        if mediation := self.mediation:
            return None if mediation.recommended is None else Efficient(mediation.recommended, False)
        if self._rescuing_set is not None:
            return Efficient(self._rescuing_set, optimal=False)
        return adjustment.efficient_set(self.posed(), self.pins)

    def sets(self) -> Iterator[ListedSet]:
        return listed_sets(self.posed(), self.pins, self._rescuing_set)

    @cached_property
    def _rescuing_set(self) -> NodeSet | None:
        """A set that fares better with the gaps than the one that would otherwise be recommended."""
        question = self.posed()
        efficient = adjustment.efficient_set(question, self.pins) if question.indicators else None
        recovery = self.recovery_adjusting(question.names(efficient.nodes)) if efficient else None
        if recovery and recovery.best and recovery.best.other_set:
            return question.structure.encode(recovery.best.adjusted)
        return None

    @property
    def has_gaps(self) -> bool:
        return bool(self.graph.indicators or (self.gaps and self.gaps.incomplete))

    def _recovery(self, adjusted: Collection[str], uses: Collection[str] | None) -> Recovery | None:
        """None if no variable in use has gaps."""
        if not self.has_gaps:
            return None
        absent = self.graph.structure.encode(self.gaps.absent if self.gaps else ())
        found = recover(
            self.posed(),
            adjusted,
            uses=uses,
            incomplete=self.gaps.incomplete if self.gaps else None,
            pins=Pins(self.pins.include, self.pins.exclude | absent),
            by=self.subgroups,
            treated=self.treated,
        )
        return found if found.incomplete else None

    def recovery_adjusting(self, names: Collection[str]) -> Recovery | None:
        if mediation := self.mediation:
            later = mediation.intermediate(self.graph.structure.encode(names))
            return self._recovery(names, self.question.names(mediation.mediators | later))
        return self._recovery(names, None)

    def recovery_by(self, way: Recommendation) -> Recovery | None:
        if way.strategy == "adjustment":
            return self.recovery_adjusting(way.variables)
        return self._recovery((), (*way.variables, *way.given, *way.reads)) if way.strategy else None

    @cached_property
    def recovery(self) -> Recovery | None:
        """With the current set if it is valid, and otherwise by the recommended way."""
        if not self.has_gaps:
            return None
        if self.verdict.reason in (Reason.VALID, Reason.SELECTION) and not self.given:
            return self.recovery_adjusting(self.graph.roles.adjusted)
        return self.recovery_by(self.strategies.recommendation)
