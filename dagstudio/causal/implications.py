"""The conditional independences that a graph implies among its observed variables."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from dagstudio.causal.expression import Expression, probability, product
from dagstudio.causal.question import Question
from dagstudio.causal.separators import Separators
from dagstudio.causal.views import project
from dagstudio.graph import NodeSet, Structure, members, union
from dagstudio.graph.reach import connected

MAX_FACTORISATION = 100_000


@dataclass(frozen=True)
class Implication:
    """Holds among the selected, where the graph has selected nodes."""

    a: str
    b: str
    given: list[str]


def _inseparable(graph: Structure) -> list[NodeSet]:
    """Pairs that plainly have no separator: the adjacent, and those joined through colliders that cause one of them."""
    if not graph.confounded:
        return [graph.adjacent(node) for node in range(len(graph.names))]
    behind = [0] * len(graph.names)
    for node in graph.order:
        colliders = graph.siblings[node] & graph.ancestors_of[node]
        behind[node] = graph.parents[node] | graph.siblings[node] | union(behind, colliders)
    ahead = [0] * len(graph.names)
    for node in reversed(graph.order):
        onward = graph.siblings[node] & graph.descendants_of[node]
        ahead[node] = 1 << node | union(ahead, onward)
    return [
        behind[node] | union(ahead, graph.children[node] | graph.siblings[node])
        for node in range(len(behind))
    ]


def implications(question: Question, first_only: bool = False) -> Iterator[Implication]:
    """Each minimal separator of each pair, or just one a pair."""
    graph, usable = question.structure, question.visible & ~question.selected
    tied = _inseparable(project(graph, question.visible))
    for first in members(usable):
        others = usable & ~tied[first] & -(2 << first)
        linked = connected(graph, 1 << first, question.selected) if others else 0
        for second in members(others):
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
    graph = project(question.structure, question.visible)
    earlier = 0
    districts: dict[
        NodeSet, NodeSet
    ] = {}  # those among the earlier nodes that can still grow, each with its parents
    for node in graph.order:
        if not question.visible >> node & 1:
            continue
        district = 1 << node
        given = graph.parents[node]
        for joined in (
            [other for other in districts if other & graph.siblings[node]] if graph.siblings[node] else ()
        ):
            district |= joined
            given |= joined | districts.pop(joined)
        if graph.siblings[node]:
            districts[district] = given
        others = earlier if graph.confounded else question.visible & ~graph.descendants_of[node]
        yield Factor(node, given, others & ~given)
        earlier |= 1 << node


def factorisation(question: Question) -> Expression | None:
    """None if it would take more than `MAX_FACTORISATION` names to write."""
    found = list(factors(question))
    if sum(factor.given.bit_count() for factor in found) > MAX_FACTORISATION:
        return None
    return product(probability(question.names(1 << node), question.names(given)) for node, given, _ in found)
