"""Good, bad and neutral controls (after Cinelli, Forney and Pearl 2022).

A label says where a variable stands. The grade never rests on the label: it compares the current set
with and without the variable, by the adjustment criterion.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache, reduce
from operator import or_

from dagstudio.causal.adjustment import Pins, minimal_sets
from dagstudio.causal.colouring import colour
from dagstudio.causal.path import Path, open_path
from dagstudio.causal.question import Question
from dagstudio.graph import NodeSet, members
from dagstudio.graph.reach import Walker, separated


class Label(StrEnum):
    CONFOUNDER = "confounder"
    MEDIATOR = "mediator"
    COLLIDER = "collider"
    OUTCOME_DESCENDANT = "descendant of the outcome"
    MEDIATOR_DESCENDANT = "descendant of a mediator"
    COLLIDER_DESCENDANT = "descendant of a collider"
    CONFOUNDER_DESCENDANT = "descendant of a confounder"
    OUTCOME_CAUSE = "cause of the outcome only"
    EXPOSURE_CAUSE = "cause of the exposure only"
    EXPOSURE_DESCENDANT = "descendant of the exposure"
    CONFOUNDER_CAUSE = "cause of a confounder"
    IRRELEVANT = "irrelevant"


class Consequence(StrEnum):
    """Of having the variable in the set."""

    NEEDED = "needed"
    CLOSES = "closes"  # some bias, but not all
    FORBIDDEN = "forbidden"
    OPENS = "opens"
    AMPLIFIES = "amplifies"
    MIXED = "mixed"
    CLOSES_BUT_AMPLIFIES = "closes_but_amplifies"
    PROXY = "proxy"
    HELPS_PRECISION = "helps_precision"
    HURTS_PRECISION = "hurts_precision"
    NONE = "none"

    @property
    def grade(self) -> str:
        if self in (Consequence.NEEDED, Consequence.CLOSES):
            return "good"
        return (
            "bad" if self in (Consequence.FORBIDDEN, Consequence.OPENS, Consequence.AMPLIFIES) else "neutral"
        )


@dataclass(frozen=True)
class Control:
    variable: str
    label: Label
    grade: str
    consequence: Consequence
    observed: bool
    path: Path | None  # one that the variable opens or closes


def controls(question: Question) -> Iterator[Control]:
    """The adjusted variables first, then the causes of exposure or outcome, then the rest."""
    graph = question.structure
    labels = _Labels(question)
    ancestors = graph.ancestors(question.ends) | question.forbidden
    others = graph.everything & ~(question.ends | question.selected | question.indicators)
    for group in (question.adjusted, ancestors & ~question.adjusted, ~(ancestors | question.adjusted)):
        for node in members(group & others):
            consequence, path = _consequence(question, 1 << node)
            observed = bool(question.observed >> node & 1)
            yield Control(graph.names[node], labels.of(node), consequence.grade, consequence, observed, path)


def _consequence(question: Question, node: NodeSet) -> tuple[Consequence, Path | None]:
    graph, exposures, outcomes = question.backdoor_graph, question.exposures, question.outcomes
    # Other mistakes in the set should not hide what this variable does.
    without = question.given & ~(node | question.forbidden) & (question.observed | question.selected)
    if node & question.forbidden:
        name = question.names(node)[0]
        rest = graph.without_incoming(
            exposures
        )  # so that an open back door does not hide the path that it opens
        path = open_path(rest, exposures, outcomes, without | node)
        return Consequence.FORBIDDEN, path if path and any(
            j.opened_by == name for j in path.deciders
        ) else None
    before, after = (open_path(graph, exposures, outcomes, given) for given in (without, without | node))
    if bool(before) != bool(after):
        return (Consequence.NEEDED, before) if before else (Consequence.OPENS, after)
    tells_of_exposure = not separated(question.structure, node, exposures, without)
    tells_of_outcome = not separated(question.structure, node, outcomes, without | exposures)
    if not before:
        if tells_of_exposure == tells_of_outcome:
            return Consequence.NONE, None
        return Consequence.HELPS_PRECISION if tells_of_outcome else Consequence.HURTS_PRECISION, None
    was, now = (colour(question, given).biasing for given in (without, without | node))
    name = question.names(node)[0]
    closes = any(edge.tail == name and edge.kind == "->" for edge in was)
    opens = bool(now - was)
    if closes and next(minimal_sets(question, Pins(without | node)), None) is None:
        if opens:
            return Consequence.MIXED, None
        if not node & graph.ancestors(outcomes):
            return Consequence.CLOSES_BUT_AMPLIFIES, None
    if closes or opens:
        return Consequence.CLOSES if closes else Consequence.OPENS, None
    confounders = graph.encode(edge.tail for edge in was if edge.kind == "->") & ~question.ends
    if node & graph.descendants(confounders, avoid=question.ends | without):
        return Consequence.PROXY, None
    if tells_of_exposure and separated(graph, node, outcomes, without):
        return Consequence.AMPLIFIES, None
    return (
        Consequence.HELPS_PRECISION if tells_of_outcome and not tells_of_exposure else Consequence.NONE,
        None,
    )


def _reached(walker: Walker, sources: NodeSet) -> NodeSet:
    start = replace(walker, blocked=0).advance((0, 0, 0, sources))
    return reduce(or_, (nodes for layer in walker.spread(start) for nodes in layer), 0)


class _Labels:
    def __init__(self, question: Question) -> None:
        graph, exposures, outcomes = question.structure, question.exposures, question.outcomes
        self._question = question
        self._confounders = graph.encode(
            edge.tail for edge in colour(question, question.selected).biasing if edge.kind == "->"
        ) & ~(question.ends | question.causal_nodes)
        walker = Walker(graph, question.selected | question.ends, question.selected)
        from_exposures, from_outcomes = (_reached(walker, ends) for ends in (exposures, outcomes))
        meeting = from_exposures & from_outcomes | graph.descendants(question.ends)
        self._suspects = meeting & ~(question.ends | question.causal_nodes | self._confounders)
        self._is_collider = cache(self._joins_both_sides)
        self._ranked = (
            (Label.OUTCOME_DESCENDANT, graph.descendants(outcomes, avoid=exposures)),
            (Label.MEDIATOR_DESCENDANT, question.forbidden),
            (Label.OUTCOME_CAUSE, graph.ancestors(outcomes, avoid=exposures | self._confounders)),
            (Label.EXPOSURE_CAUSE, graph.ancestors(exposures) & ~graph.ancestors(outcomes, avoid=exposures)),
            (Label.CONFOUNDER_CAUSE, graph.ancestors(self._confounders)),
            (Label.EXPOSURE_DESCENDANT, question.affected),
            (Label.CONFOUNDER_DESCENDANT, graph.descendants(self._confounders)),
        )

    def _joins_both_sides(self, node: int) -> bool:
        question = self._question
        graph = question.structure
        if not self._suspects >> node & 1 or (graph.parents[node] | graph.siblings[node]).bit_count() < 2:
            return False
        name = graph.names[node]
        edges = colour(question, question.selected | 1 << node).biasing
        return any(name in (edge.tail, edge.head) for edge in edges)

    def of(self, node: int) -> Label:
        question = self._question
        if question.mediators >> node & 1:
            return Label.MEDIATOR
        if self._confounders >> node & 1:
            return Label.CONFOUNDER
        if self._is_collider(node):
            return Label.COLLIDER
        above = question.structure.ancestors(1 << node, avoid=question.ends)
        if any(map(self._is_collider, members(above & self._suspects))):
            return Label.COLLIDER_DESCENDANT
        return next((label for label, nodes in self._ranked if nodes >> node & 1), Label.IRRELEVANT)
