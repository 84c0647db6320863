"""Background knowledge, as the arrows that must and must not appear."""

from collections.abc import Sequence
from dataclasses import dataclass

from dagstudio.graph import DataError, Edge, Graph, Kind, NodeSet, members
from dagstudio.project.settings import Knowledge


@dataclass(frozen=True)
class Constraints:
    """For each node, the heads of its required and its forbidden arrows."""

    required: Sequence[NodeSet]
    forbidden: Sequence[NodeSet]
    tiers: Sequence[int] = ()  # each node's, from 1, or 0 for none
    # Pairs, the smaller first, that are hardly ever recorded together. That they are not joined suggests no collider.
    untestable: frozenset[tuple[int, int]] = frozenset()

    @staticmethod
    def of(knowledge: Knowledge, names: Sequence[str]) -> "Constraints":
        """Refuses knowledge that contradicts itself. What it says of other variables than `names` is left out."""
        tiers: dict[str, int] = {}
        for number, tier in enumerate(knowledge.tiers, 1):
            for name in tier:
                if tiers.setdefault(name, number) != number:
                    raise DataError(f"Conflict: “{name}” is in tier {tiers[name]} and in tier {number}.")
        graph = Graph.of(
            [*names, *tiers], (Edge(tail, Kind.DIRECTED, head) for tail, head in knowledge.required)
        )
        if cycle := graph.structure.cycle:
            raise DataError(f"Conflict: the required arrows form a cycle, {' → '.join([*cycle, cycle[0]])}.")
        for tail, head in knowledge.required:
            if (tail, head) in knowledge.forbidden:
                raise DataError(f"Conflict: {tail} → {head} is both required and forbidden.")
            for later in graph.structure.decode(graph.structure.descendants(graph.structure.encode([head]))):
                if tail in tiers and tiers.get(later, tiers[tail]) < tiers[tail]:
                    raise DataError(
                        f"Conflict: required arrows lead from “{tail}” back in time to “{later}”, in an earlier tier."
                    )
        index = {name: place for place, name in enumerate(names)}
        required, forbidden = [0] * len(names), [0] * len(names)
        backwards = [(late, early) for late in tiers for early in tiers if tiers[early] < tiers[late]]
        for table, pairs in ((required, knowledge.required), (forbidden, (*knowledge.forbidden, *backwards))):
            for tail, head in pairs:
                if tail in index and head in index:
                    table[index[tail]] |= 1 << index[head]
        return Constraints(required, forbidden, [tiers.get(name, 0) for name in names])

    def __bool__(self) -> bool:
        return any(self.required) or any(self.forbidden)

    def allows(self, tail: int, head: int) -> bool:
        return not (self.forbidden[tail] >> head | self.required[head] >> tail) & 1

    def requires(self, first: int, second: int) -> bool:
        """An edge between them, either way."""
        return bool((self.required[first] >> second | self.required[second] >> first) & 1)

    def joining_any_pair(self) -> "Constraints":
        """Without the prohibitions of pairs for which both arrows are forbidden."""
        one_way = [
            sum(1 << head for head in members(heads) if not self.forbidden[head] >> tail & 1)
            for tail, heads in enumerate(self.forbidden)
        ]
        return Constraints(self.required, one_way, self.tiers)

    @staticmethod
    def none(nodes: int) -> "Constraints":
        return Constraints([0] * nodes, [0] * nodes)
