"""Whether a diagram identifies the direct and indirect effects through chosen mediators, and with which covariates.

A set is valid if it holds nothing that follows a mediator, and closes the back doors from the exposure to the outcome,
from the exposure to the mediators, and from the mediators to the outcome (Shpitser and VanderWeele 2011).
For interventional effects, variables that follow the exposure may help with the last (VanderWeele, Vansteelandt and
Robins 2014). For natural effects they may not.
"""

from collections.abc import Collection
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from dagstudio.causal.adjustment import NO_PINS, Pins
from dagstudio.causal.identify import Identification
from dagstudio.causal.path import Path, open_path
from dagstudio.causal.question import Question
from dagstudio.causal.separators import Separators
from dagstudio.causal.strategies import Recommendation, Strategies, Strategy
from dagstudio.causal.verdict import Reason, Verdict, judge
from dagstudio.graph import NodeSet, QuestionError, Role, Structure, members
from dagstudio.graph.reach import separated


class Leg(Enum):
    EXPOSURE_OUTCOME = auto()
    EXPOSURE_MEDIATOR = auto()
    MEDIATOR_OUTCOME = auto()


class Condition(NamedTuple):
    """No path in `graph` from `sources` to `targets` may be open."""

    leg: Leg
    graph: Structure
    sources: NodeSet
    targets: NodeSet
    given: NodeSet

    @property
    def holds(self) -> bool:
        return separated(self.graph, self.targets, self.sources, self.given)

    @property
    def breach(self) -> Path | None:
        return open_path(self.graph, self.sources, self.targets, self.given)


class NotAMediator(QuestionError):
    pass


class Mediation:
    """`question` is about the total effect. With no `names`, the mediators are all that the diagram measures."""

    def __init__(
        self, question: Question, names: Collection[str], interventional: bool, pins: Pins = NO_PINS
    ) -> None:
        if not question.is_simple:
            raise QuestionError("Direct and indirect effects need a DAG with one exposure and one outcome.")
        self.question, self.interventional, self.pins = question, interventional, pins
        for name in sorted(names):
            if name not in question.names(question.mediators):
                raise NotAMediator(
                    f"“{name}” is on no causal path from the exposure to the outcome, so it mediates nothing."
                )
        self.mediators = question.structure.encode(names) or question.mediators & question.observed
        if not self.mediators:
            raise NotAMediator("No measured variable lies on a causal path from the exposure to the outcome.")
        self._cut = question.backdoor_graph.without_outgoing(self.mediators)

    def asking(self, mediators: NodeSet, interventional: bool, pins: Pins | None = None) -> "Mediation":
        return Mediation(self.question, self.question.names(mediators), interventional, pins or self.pins)

    @cached_property
    def direct_nodes(self) -> NodeSet:
        """Those after the exposure on a causal path that avoids the mediators, the outcome included."""
        question, graph = self.question, self.question.structure
        before = graph.ancestors(question.outcomes, avoid=self.mediators | question.exposures)
        return graph.descendants(question.exposures, avoid=~before) & ~question.exposures

    @cached_property
    def witnesses(self) -> NodeSet:
        """Each passes the exposure on both to a mediator and round them all (Avin, Shpitser and Pearl 2005)."""
        return self.direct_nodes & self.question.structure.ancestors(self.mediators)

    @cached_property
    def _later(self) -> NodeSet:
        """What follows the exposure, and may still close a back door from the mediators."""
        if not self.interventional:
            return 0
        question = self.question
        usable = question.mediators & question.observed & ~self.pins.exclude
        return usable & ~question.structure.descendants(self.mediators)

    @cached_property
    def adjusted(self) -> NodeSet:
        """The chosen covariates. To adjust for what the estimate conditions on anyway changes nothing."""
        return self.question.adjusted & ~(self.mediators | self._later & self.witnesses)

    def intermediate(self, nodes: NodeSet) -> NodeSet:
        """The confounders of mediators and outcome that follow the exposure, and that this set needs beside it."""
        question = self.question
        if not self._later:
            return 0
        fixed = nodes | question.selected | question.exposures
        found = Separators(self._cut, question.outcomes, self.mediators, self._later, fixed).nearest()
        return self._later & self.witnesses if found is None else found

    def conditions(self, nodes: NodeSet) -> list[Condition]:
        question, mediators = self.question, self.mediators
        exposure, outcome = question.exposures, question.outcomes
        given = (nodes | question.selected) & ~(question.ends | mediators)
        later = exposure | self.intermediate(given)
        return [
            Condition(Leg.EXPOSURE_MEDIATOR, question.backdoor_graph, exposure, mediators, given),
            Condition(Leg.EXPOSURE_OUTCOME, self._cut, exposure, outcome, given),
            Condition(Leg.MEDIATOR_OUTCOME, self._cut, mediators, outcome, given | later),
        ]

    def as_question(self, condition: Condition) -> Question:
        """Its biasing paths are those that break the condition."""
        graph, names = self.question.graph, self.question.names
        roles = graph.roles._replace(
            exposures=frozenset(names(condition.sources)), outcomes=frozenset(names(condition.targets))
        )
        return Question(
            graph.with_roles(roles.assign(Role.ADJUSTED, names(condition.given))), condition.graph
        )

    def breach(self, nodes: NodeSet) -> Path | None:
        return next((one.breach for one in self.conditions(nodes) if not one.holds), None)

    def blocks_bias(self, nodes: NodeSet) -> bool:
        question = self.question
        if question.hopeless or self.mediators & question.latent:
            return False
        is_permitted = not nodes & ~(question.candidates | question.selected)
        return is_permitted and all(one.holds for one in self.conditions(nodes))

    @cached_property
    def _canonical(self) -> NodeSet:
        """Every usable ancestor. It is valid if any set is."""
        question, pins = self.question, self.pins
        ancestors = question.structure.ancestors(question.ends | question.selected | pins.include)
        return ancestors & question.candidates & ~pins.exclude | pins.include

    @cached_property
    def recommended(self) -> NodeSet | None:
        """What shields the mediators and the outcome, and so predicts them best. None if no set is valid."""
        question, canonical = self.question, self._canonical
        if not self.blocks_bias(canonical):
            return None
        near, fixed = question.outcomes | self.mediators, self.pins.include | question.selected
        shield = Separators(question.backdoor_graph, near, question.exposures, canonical, fixed).blanket()
        nodes = (shield or 0) | self.pins.include
        return nodes if self.blocks_bias(nodes) else canonical

    def minimal(self, nodes: NodeSet, kept: NodeSet = 0) -> NodeSet:
        """A valid set, less one variable after another that it can do without."""
        for node in members(nodes & ~(kept | self.pins.include)):
            if self.blocks_bias(nodes & ~(1 << node)):
                nodes &= ~(1 << node)
        return nodes

    @cached_property
    def verdict(self) -> Verdict:
        question = self.question
        if self.blocks_bias(self.adjusted):
            if question.representative_sample:
                return Verdict(Reason.VALID)
            return judge(question.adjusting(self.adjusted))
        if self.recommended is not None:
            harmless = self.adjusted & question.candidates & ~self.pins.exclude
            mended = self.recommended | harmless
            fix = self.minimal(mended, harmless) if self.blocks_bias(mended) else self.recommended
            return replace(self._fault(self.adjusted), fix=question.names(fix))
        unpinned = self.asking(self.mediators, self.interventional, NO_PINS)
        return replace(self._fault(self._canonical), pinned=unpinned.recommended is not None)

    def _fault(self, nodes: NodeSet) -> Verdict:
        question = self.question
        if hidden := question.names(self.mediators & question.latent):
            return Verdict(Reason.UNOBSERVED, hidden[0])
        if question.hopeless or nodes & ~(question.candidates | question.selected):
            return replace(judge(question.adjusting(nodes)), fix=None, pinned=False)
        return Verdict(Reason.OPEN_PATH, path=self.breach(nodes))

    @cached_property
    def identifiable(self) -> bool | None:
        """None where neither a set nor a complete algorithm settles it.

        Natural effects are identified just if the total effect is, and no district recants (Shpitser 2013).
        """
        question = self.question
        if self.recommended is not None or self.verdict.pinned:
            return True if question.representative_sample else None
        if self.interventional or question.selected or question.latent & (question.ends | self.mediators):
            return None
        if self.witnesses:
            return False
        total = Identification.of(
            question.structure, question.observed, question.exposures, question.outcomes
        )
        exposed = total.graph.children[question.exposures.bit_length() - 1]
        to_mediators = exposed & question.structure.ancestors(self.mediators)
        recants = total.graph.district(to_mediators, total.relevant) & exposed & self.direct_nodes
        return not recants and total.hedge() is None

    @cached_property
    def enlarged(self) -> NodeSet:
        """Further mediators with which a set would give the natural effects, if there are such."""
        question, graph = self.question, self.question.structure
        bypassing = graph.ancestors(question.outcomes, avoid=self.mediators)
        added = question.mediators & graph.ancestors(self.mediators) & bypassing & question.observed
        works = added and self.asking(self.mediators | added, False).recommended is not None
        return added if works else 0


class MediationStrategies(Strategies):
    """Only adjustment is recommended for direct and indirect effects."""

    def __init__(self, mediation: Mediation) -> None:
        super().__init__(mediation.question, mediation.pins)
        self._mediation = mediation

    @cached_property
    def best(self) -> Strategy | None:
        return None if self._mediation.recommended is None else "adjustment"

    @cached_property
    def recommendation(self) -> Recommendation:
        nodes = self._mediation.recommended
        if nodes is None:
            return Recommendation(None, impossible=self._mediation.identifiable is False)
        return Recommendation("adjustment", tuple(self.question.names(nodes)))
