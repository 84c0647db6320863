"""The conditional independences that a graph implies among its observed variables."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from dagstudio.causal.expression import Expression, probability, product
from dagstudio.causal.question import Question
from dagstudio.causal.separators import Separators
from dagstudio.causal.views import blanket, project
from dagstudio.graph import NodeSet, members
from dagstudio.graph.reach import connected


@dataclass(frozen=True)
class Implication:
    """Holds among the selected, where the graph has selected nodes."""

    a: str
    b: str
    given: list[str]


def implications(question: Question, first_only: bool = False) -> Iterator[Implication]:
    """Each minimal separator of each pair, or just one a pair."""
    graph, usable = question.structure, question.observed & ~question.selected
    for first in members(usable):
        linked = connected(graph, 1 << first, question.selected)
        for second in members(usable & ~graph.adjacent(first) & -(2 << first)):
            if not linked >> second & 1:  # In a sparse graph most pairs need no separator, and no search.
                yield Implication(graph.names[first], graph.names[second], [])
                continue
            for given in Separators(graph, 1 << first, 1 << second, usable, question.selected).minimal():
                yield Implication(graph.names[first], graph.names[second], graph.decode(given))
                if first_only:
                    break


class Factor(NamedTuple):
    """P(node | given), and what the node is independent of once `given` is known."""

    node: int
    given: NodeSet
    screened: NodeSet


def factors(question: Question) -> Iterator[Factor]:
    """The Markov factorisation and the local Markov basis, ignoring selection.

    With nothing hidden, each node is independent of its non-descendants given its parents. Otherwise
    it is independent of its predecessors given its district and the district's parents (Richardson 2003).
    """
    graph, earlier = project(question.structure, question.observed), 0
    for node in graph.order:
        if question.observed >> node & 1:
            given = blanket(graph, node, earlier)
            others = earlier if graph.confounded else question.observed & ~graph.descendants(1 << node)
            yield Factor(node, given, others & ~given)
            earlier |= 1 << node


def factorisation(question: Question) -> Expression:
    names = question.names
    return product(probability(names(1 << node), names(given)) for node, given, _ in factors(question))
