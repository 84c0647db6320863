"""The sequential back-door criterion (Pearl and Robins 1995), for exposures at several times.

Each exposure gets a set that neither it nor a later exposure affects. With the earlier exposures and their sets, that
set must close the back doors from this exposure to the outcome, once the arrows into the later exposures are cut.
The effect of any sequence is then given by the g-formula (Robins 1986).
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dagstudio.causal.adjustment import NO_PINS, Pins
from dagstudio.causal.expression import Expression, probability, product, total
from dagstudio.causal.path import Path, open_path
from dagstudio.causal.question import Question
from dagstudio.causal.separators import Separators
from dagstudio.graph import NodeSet, Structure, members

_MAX_DEAD_ENDS = 200  # Exposures that do not affect each other can be put in very many orders.


class Stage(NamedTuple):
    """One time. Its exposure is adjusted for `covariates`, and for all that the earlier stages hold."""

    exposure: str
    covariates: tuple[str, ...] = ()


class OpenStage(NamedTuple):
    """A time at which no set works, with a path that is open when every usable ancestor is adjusted for."""

    exposure: str
    path: Path


def applies(question: Question) -> bool:
    is_plain = question.is_dag and question.effect == "total" and not question.selected
    return question.posed and is_plain and not question.latent & question.ends


def stages(question: Question, pins: Pins = NO_PINS) -> tuple[Stage, ...] | None:
    """In the order of time, or None if no order has a set for each time."""
    if not applies(question):
        return None
    dead_ends: set[NodeSet] = set()

    def following(waiting: NodeSet, history: NodeSet) -> tuple[Stage, ...] | None:
        if not waiting:
            return None if pins.include & ~history else ()
        # Whether a set exists depends on which exposures came before, and not on the sets that they were given.
        if waiting in dead_ends or len(dead_ends) > _MAX_DEAD_ENDS:
            return None
        for exposure in _earliest(question.structure, waiting):
            added = _set_for(question, pins, exposure, waiting, history)
            rest = None if added is None else following(waiting & ~exposure, history | added | exposure)
            if added is not None and rest is not None:
                return (Stage(question.names(exposure)[0], tuple(question.names(added))), *rest)
        dead_ends.add(waiting)
        return None

    return following(question.exposures, 0)


def _earliest(graph: Structure, waiting: NodeSet) -> Iterator[NodeSet]:
    return (1 << node for node in members(waiting) if graph.ancestors_of[node] & waiting == 1 << node)


def _cut(question: Question, exposure: NodeSet, waiting: NodeSet) -> Structure:
    return question.structure.without_incoming(waiting & ~exposure).without_outgoing(exposure)


def _usable(question: Question, pins: Pins, waiting: NodeSet) -> NodeSet:
    return question.observed & ~(question.structure.descendants(waiting) | question.ends | pins.exclude)


def _set_for(
    question: Question, pins: Pins, exposure: NodeSet, waiting: NodeSet, history: NodeSet
) -> NodeSet | None:
    """The usable nodes nearest to the outcome, which give the most precision."""
    graph, usable = question.structure, _usable(question, pins, waiting)
    cut, fixed = _cut(question, exposure, waiting), history | pins.include & usable
    # What leads only to later exposures is probably measured later, and those who drop out would lack it.
    later = graph.descendants(graph.ancestors(waiting) & ~graph.ancestors(history | exposure))
    for allowed in (usable & ~later, usable):
        found = Separators(cut, question.outcomes, exposure, allowed, fixed).blanket()
        if found is not None:
            return (found | fixed) & ~history
    return None


def first_open_stage(question: Question, pins: Pins = NO_PINS) -> OpenStage | None:
    """Where the criterion fails, with the exposures taken in the diagram's own order."""
    graph, waiting = question.structure, question.exposures
    while waiting and applies(question):
        exposure = next(_earliest(graph, waiting))
        cut, earlier = _cut(question, exposure, waiting), question.exposures & ~waiting
        usable = _usable(question, pins, waiting)
        given = cut.ancestors(question.outcomes | earlier | exposure | pins.include & usable) & usable
        if path := open_path(cut, exposure, question.outcomes, given | earlier):
            return OpenStage(question.names(exposure)[0], path)
        waiting &= ~exposure
    return None


def g_formula(outcomes: Sequence[str], sequence: Sequence[Stage]) -> Expression:
    history: list[str] = []
    factors = []
    for stage in sequence:
        factors.append(probability(stage.covariates, history))
        history += [*stage.covariates, stage.exposure]
    covariates = [name for stage in sequence for name in stage.covariates]
    return total(covariates, product([probability(outcomes, history), *factors[::-1]]))
