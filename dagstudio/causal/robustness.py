"""What if the diagram is wrong? The single changes that would each invalidate an adjustment set."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import combinations, islice, permutations
from operator import or_
from typing import Literal, NamedTuple

from dagstudio.causal import adjustment
from dagstudio.causal.equivalence import edges_of
from dagstudio.causal.question import Question
from dagstudio.causal.views import project
from dagstudio.graph import Edge, Graph, GraphType, Kind, NodeSet, Roles, members, union

NEAREST = 40  # Changes are tried among this many variables, as the pairs grow quadratically.
_RIVALS = 12


@dataclass(frozen=True)
class Threat:
    change: Literal["missing_arrow", "hidden_cause", "reversed_arrow"]
    edge: Edge  # as it would be


class Survivor(NamedTuple):
    nodes: NodeSet
    survives: int


class Robustness:
    """For the adjusted set of a DAG in which that set blocks all bias."""

    def __init__(self, question: Question) -> None:
        self._question = question

    @cached_property
    def scope(self) -> list[int]:
        """The exposures, outcomes and conditioning set, then the others by their distance from those."""
        graph, seen = self._question.structure, self._question.ends | self._question.given
        nodes = [*members(self._question.ends), *members(self._question.given)]
        for node in nodes:
            nodes += members(graph.adjacent(node) & ~seen)
            seen |= graph.adjacent(node)
        return [*nodes, *members(graph.everything & ~seen)][:NEAREST]

    @cached_property
    def _rivals(self) -> list[NodeSet]:
        question = self._question
        efficient = adjustment.efficient_set(question)
        rivals = {
            efficient and efficient.nodes,
            adjustment.canonical_set(question),
            *islice(adjustment.minimal_sets(question), _RIVALS),
            question.adjusted | union(question.structure.parents, question.ends) & question.candidates,
        }
        return [nodes for nodes in rivals if nodes is not None and adjustment.is_valid(question, nodes)]

    def _keeping(self, nodes: NodeSet) -> Question:
        """The question in the projection onto these and the scope, where each change costs little to try."""
        question = self._question
        kept = nodes | question.ends | question.given | sum(1 << node for node in self.scope)
        names = question.names(kept)
        roles = Roles(*(holders.intersection(names) for holders in question.graph.roles))
        edges = edges_of(project(question.structure, kept))
        return Question(Graph.of(names, edges, roles, GraphType.DAG))

    def _changes(self) -> Iterator[Threat]:
        graph = self._question.structure
        names = graph.names
        for tail, head in permutations(self.scope, 2):
            arrow = Edge(names[tail], Kind.DIRECTED, names[head])
            closes_cycle = union(graph.descendants_of, graph.children[head] & ~(1 << tail)) >> tail & 1
            if not (graph.children[tail] >> head & 1 or closes_cycle):
                yield Threat("reversed_arrow" if graph.children[head] >> tail & 1 else "missing_arrow", arrow)
        for first, second in combinations(self.scope, 2):
            if not graph.siblings[first] >> second & 1:
                yield Threat("hidden_cause", Edge.of(names[first], Kind.BIDIRECTED, names[second]))

    @cached_property
    def threats(self) -> list[Threat]:
        near = self._keeping(0)
        return [
            threat
            for threat in self._changes()
            if not adjustment.is_valid(_after(near, threat), near.adjusted)
        ]

    def survivors(self) -> list[Survivor]:
        """Other valid sets, by how many of those changes they would survive."""
        near = self._keeping(reduce(or_, self._rivals, 0))
        variants = [_after(near, threat) for threat in self.threats]
        found = []
        for nodes in self._rivals:
            renumbered = near.structure.encode(self._question.names(nodes))
            if survives := sum(adjustment.is_valid(variant, renumbered) for variant in variants):
                found.append(Survivor(nodes, survives))
        return sorted(found, key=lambda one: (-one.survives, one.nodes.bit_count(), one.nodes))


def _after(question: Question, threat: Threat) -> Question:
    graph = question.structure
    tail, head = graph.index[threat.edge.tail], graph.index[threat.edge.head]
    if threat.change == "hidden_cause":
        siblings = list(graph.siblings)
        siblings[tail] |= 1 << head
        siblings[head] |= 1 << tail
        return question.on(replace(graph, siblings=siblings))
    graph = graph.without_arrows(1 << head, 1 << tail)
    parents, children = list(graph.parents), list(graph.children)
    parents[head] |= 1 << tail
    children[tail] |= 1 << head
    return question.on(replace(graph, parents=parents, children=children))
