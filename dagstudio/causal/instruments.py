"""Instruments and conditional instruments.

A variable is tried with the separator from the outcome that lies nearest to the outcome. That finds
every instrument whose conditioning set consists of ancestors; finding all others is NP-hard (van der
Zander, Textor and Liśkiewicz 2015).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from dagstudio.causal.question import Question
from dagstudio.causal.separators import Separators
from dagstudio.graph import NodeSet, members, union
from dagstudio.graph.reach import connected, separated


@dataclass(frozen=True)
class Instrument:
    variable: str
    given: list[str]


def is_instrument(question: Question, variable: NodeSet, given: NodeSet) -> bool:
    graph, known = question.backdoor_graph, given | question.selected
    return (
        not (question.hopeless or (variable | given & ~question.selected) & ~question.candidates)
        and separated(graph, variable, question.outcomes, known)
        and not separated(graph, variable, question.exposures, known)
    )


def conditioning_set(question: Question, variable: NodeSet, exclude: NodeSet = 0) -> NodeSet | None:
    """The separator from the outcome that is nearest to it. Whether it leaves an instrument is not checked."""
    allowed = question.candidates & ~(variable | exclude)
    return Separators(
        question.backdoor_graph, question.outcomes, variable, allowed, question.selected
    ).nearest()


def instruments(question: Question, exclude: NodeSet = 0) -> Iterator[Instrument]:
    """Those that need no conditioning come first."""
    if question.hopeless:
        return
    graph, usable = question.backdoor_graph, question.candidates & ~exclude

    @cache  # Most variables share their separator with many others.
    def relevant(given: NodeSet) -> NodeSet:
        return connected(graph, question.exposures, given | question.selected)

    entangled = connected(graph, question.outcomes, question.selected)
    for name in question.names(usable & relevant(0) & ~entangled):
        yield Instrument(name, [])
    beside_outcome = union(graph.parents, question.outcomes) | union(graph.siblings, question.outcomes)
    for node in members(usable & entangled & ~beside_outcome):
        given = conditioning_set(question, 1 << node, exclude)
        if given and relevant(given) >> node & 1:
            yield Instrument(graph.names[node], question.names(given))
