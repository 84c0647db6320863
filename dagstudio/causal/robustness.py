"""What if the diagram is wrong? The single changes that would each invalidate an adjustment set."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, islice, permutations
from typing import Literal, NamedTuple

from dagstudio.causal import adjustment
from dagstudio.causal.question import Question
from dagstudio.graph import Edge, Kind, NodeSet, Structure, members, union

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

    def _changes(self) -> Iterator[tuple[Threat, Structure]]:
        graph = self._question.structure
        names = graph.names
        for tail, head in permutations(self.scope, 2):
            if graph.children[tail] >> head & 1:
                continue
            reverses = graph.children[head] >> tail & 1
            base = graph.without_arrows(1 << head, 1 << tail) if reverses else graph
            if not base.descendants(1 << head) >> tail & 1:
                parents, children = list(base.parents), list(base.children)
                parents[head] |= 1 << tail
                children[tail] |= 1 << head
                threat = Threat(
                    "reversed_arrow" if reverses else "missing_arrow",
                    Edge(names[tail], Kind.DIRECTED, names[head]),
                )
                yield threat, replace(base, parents=parents, children=children)
        for first, second in combinations(self.scope, 2):
            if not graph.siblings[first] >> second & 1:
                siblings = list(graph.siblings)
                siblings[first] |= 1 << second
                siblings[second] |= 1 << first
                yield (
                    Threat("hidden_cause", Edge.of(names[first], Kind.BIDIRECTED, names[second])),
                    replace(graph, siblings=siblings),
                )

    @cached_property
    def _threatening(self) -> list[tuple[Threat, Question]]:
        variants = ((threat, self._question.on(graph)) for threat, graph in self._changes())
        return [
            (threat, variant)
            for threat, variant in variants
            if not adjustment.is_valid(variant, variant.adjusted)
        ]

    def threats(self) -> list[Threat]:
        return [threat for threat, _ in self._threatening]

    def survivors(self) -> list[Survivor]:
        """Other valid sets, by how many of those changes they would survive."""
        question = self._question
        efficient, canonical = adjustment.efficient_set(question), adjustment.canonical_set(question)
        rivals = {
            efficient and efficient.nodes,
            canonical,
            *islice(adjustment.minimal_sets(question), _RIVALS),
        }
        rivals.add(question.adjusted | union(question.structure.parents, question.ends) & question.candidates)
        found = [
            Survivor(nodes, sum(adjustment.is_valid(variant, nodes) for _, variant in self._threatening))
            for nodes in rivals
            if nodes is not None and adjustment.is_valid(question, nodes)
        ]
        return sorted(
            (s for s in found if s.survives), key=lambda s: (-s.survives, s.nodes.bit_count(), s.nodes)
        )
