"""Adjustment sets for the total effect.

Selected nodes are conditioned on throughout and are not listed in the sets. The sets here give the
effect *among the selected*; `Question.representative_sample` says whether that is everyone's.
"""

from collections.abc import Iterator
from typing import NamedTuple

from dagstudio.causal.question import Question
from dagstudio.causal.separators import Separators
from dagstudio.graph import NodeSet, members
from dagstudio.graph.reach import separated


def blocks_bias(question: Question, adjusted: NodeSet) -> bool:
    return _permitted(question, adjusted) and separated(
        question.backdoor_graph, question.exposures, question.outcomes, adjusted | question.selected
    )


def is_valid(question: Question, adjusted: NodeSet) -> bool:
    return question.representative_sample and blocks_bias(question, adjusted)


def meets_backdoor_criterion(question: Question, adjusted: NodeSet) -> bool:
    """Pearl's criterion, for each exposure in turn. It is stricter: no descendant is allowed."""
    given = adjusted | question.selected
    return not given & question.affected and all(
        separated(question.structure.without_outgoing(1 << node), 1 << node, question.outcomes, given)
        for node in members(question.exposures)
    )


def _permitted(question: Question, adjusted: NodeSet) -> bool:
    return not (question.hopeless or adjusted & ~(question.candidates | question.selected))


class Pins(NamedTuple):
    """Nodes that the user wants in every set, and nodes that they cannot or will not use."""

    include: NodeSet = 0
    exclude: NodeSet = 0

    def separators(self, question: Question) -> Separators | None:
        if not _permitted(question, self.include):
            return None
        allowed, fixed = question.candidates & ~self.exclude, self.include | question.selected
        return Separators(question.backdoor_graph, question.outcomes, question.exposures, allowed, fixed)


NO_PINS = Pins()


def minimal_sets(question: Question, pins: Pins = NO_PINS) -> Iterator[NodeSet]:
    """The first is the one closest to the outcome, which has the least variance among them."""
    if separators := pins.separators(question):
        for nodes in separators.minimal():
            yield nodes | pins.include


def is_minimal(question: Question, nodes: NodeSet, pins: Pins = NO_PINS) -> bool:
    """Whether a valid set has no valid proper subset that respects the pins."""
    return next(minimal_sets(question, Pins(pins.include, ~nodes)), None) == nodes


def smallest_set(question: Question, pins: Pins = NO_PINS) -> NodeSet | None:
    separators = pins.separators(question)
    nodes = separators.smallest() if separators else None
    return None if nodes is None else nodes | pins.include


def canonical_set(question: Question, pins: Pins = NO_PINS) -> NodeSet | None:
    """Every usable ancestor. It is valid if any set is."""
    separators = pins.separators(question)
    if separators is None:
        return None
    nodes = separators.moral.nodes & separators.allowed | pins.include
    return nodes if blocks_bias(question, nodes) else None


class Efficient(NamedTuple):
    nodes: NodeSet
    optimal: bool  # no valid set has a smaller asymptotic variance, whatever the distribution


def efficient_set(question: Question, pins: Pins = NO_PINS) -> Efficient | None:
    """The usable nodes that shield the outcome (Smucler, Sapienza and Rotnitzky 2022).

    With nothing hidden this is the O-set of Henckel, Perković and Maathuis (2022). It is never worse
    than a valid set of ancestors, and is optimal if no other usable node informs on the outcome.
    """
    separators = pins.separators(question)
    nodes = separators.blanket() if separators else None
    if separators is None or nodes is None:
        return None
    nodes |= pins.include
    known = nodes | question.selected | question.exposures
    return Efficient(
        nodes, separated(question.structure, question.outcomes, separators.allowed & ~nodes, known)
    )
