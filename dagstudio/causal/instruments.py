"""Instruments and conditional instruments.

A variable is tried with the separator from the outcome that lies nearest to the outcome. That finds
every instrument whose conditioning set consists of ancestors; finding all others is NP-hard (van der
Zander, Textor and Liśkiewicz 2015).
"""

from collections.abc import Iterator
from dataclasses import dataclass

from dagstudio.causal.question import Question
from dagstudio.causal.separators import Separators
from dagstudio.graph import NodeSet, members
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
    allowed = question.candidates & ~(variable | exclude)
    given = Separators(
        question.backdoor_graph, question.outcomes, variable, allowed, question.selected
    ).nearest()
    return given if given is not None and is_instrument(question, variable, given) else None


def instruments(question: Question, exclude: NodeSet = 0) -> Iterator[Instrument]:
    """Those that need no conditioning come first."""
    if question.hopeless:
        return
    graph, usable = question.backdoor_graph, question.candidates & ~exclude
    entangled = connected(graph, question.outcomes, question.selected)
    for name in question.names(usable & connected(graph, question.exposures, question.selected) & ~entangled):
        yield Instrument(name, [])
    for node in members(usable & entangled):
        if given := conditioning_set(question, 1 << node, exclude):
            yield Instrument(graph.names[node], question.names(given))
