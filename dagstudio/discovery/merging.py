"""Variables that are measured by several columns. Each column is searched, and the first then stands for them all."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from dagstudio.discovery.result import on_cycles
from dagstudio.graph import Edge, GraphType, Kind
from dagstudio.project.settings import Knowledge, Link, Pair, Run, revised


class Merging:
    def __init__(self, measures: Iterable[tuple[str, ...]]) -> None:
        self._parts = {titles[0]: titles for titles in measures if len(titles) > 1}
        self._first = {title: first for first, titles in self._parts.items() for title in titles}

    def columns(self, firsts: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(title for first in firsts for title in self._parts.get(first, (first,))))

    def knowledge(self, known: Knowledge) -> Knowledge:
        """A required arrow joins the first columns only, as any one arrow satisfies it."""
        reversals = [(head, tail) for tail, head in known.required if {tail, head} & self._parts.keys()]
        forbidden = (
            (one, other)
            for tail, head in (*known.forbidden, *reversals)
            for one in self.columns([tail])
            for other in self.columns([head])
        )
        return Knowledge(tuple(map(self.columns, known.tiers)), known.required, tuple(forbidden))

    def _pair(self, tail: str, head: str) -> Pair:
        return self._first.get(tail, tail), self._first.get(head, head)

    def _edges(self, links: Iterable[Link], undecided: Kind) -> list[Edge]:
        """Two variables are joined if any of their columns are. Directions that disagree are left undecided."""
        ways: defaultdict[frozenset[str], set[Edge]] = defaultdict(set)
        for one, kind, other in links:
            tail, head = self._pair(one, other)
            if tail != head:
                ways[frozenset((tail, head))].add(Edge.of(tail, kind, head))
        edges = []
        for pair, found in ways.items():
            decided = [edge for edge in found if edge.kind is not undecided]
            edges.append(decided[0] if len(decided) == 1 else Edge.of(min(pair), undecided, max(pair)))
        looped = on_cycles((edge.tail, edge.head) for edge in edges if edge.kind is Kind.DIRECTED)
        return sorted(
            Edge.of(edge.tail, undecided, edge.head) if (edge.tail, edge.head) in looped else edge
            for edge in edges
        )

    def _shares(self, run: Run) -> Mapping[Edge, float]:
        """Those of the pair of columns that is joined most often."""
        ways: defaultdict[frozenset[str], dict[Edge, float]] = defaultdict(dict)
        for one, kind, other, share in run.stability:
            tail, head = self._pair(one, other)
            if tail != head:
                ways[frozenset((one, other))][Edge.of(tail, kind, head)] = share
        rising = sorted(ways.items(), key=lambda item: sum(item[1].values()))
        best = {frozenset(self._pair(*pair)): shares for pair, shares in rising}
        return {edge: share for shares in best.values() for edge, share in shares.items()}

    def merged(self, run: Run, known: Knowledge) -> Run:
        if self._first.keys().isdisjoint(run.nodes):
            return revised(run, knowledge=known)
        edges = self._edges(run.edges, Kind.CIRCLES if run.type is GraphType.PAG else Kind.UNDIRECTED)
        joined = {frozenset((edge.tail, edge.head)) for edge in edges}
        changes = {
            (kind, *pair): gain
            for kind, tail, head, gain in run.changes
            if (frozenset(pair := self._pair(tail, head)) in joined) != (kind == "remove")
        }
        is_whole = self._first.keys().isdisjoint
        has_undecided = run.type is GraphType.DAG and any(edge.kind is Kind.UNDIRECTED for edge in edges)
        return revised(
            run,
            type=GraphType.PDAG if has_undecided else run.type,
            knowledge=known,
            nodes=tuple(sorted({self._first.get(title, title) for title in run.nodes})),
            edges=tuple((tail, kind, head) for tail, kind, head in edges),
            stability=tuple((*edge, share) for edge, share in sorted(self._shares(run).items())),
            changes=tuple((*change, gain) for change, gain in changes.items()),
            conflicts=tuple(filter(is_whole, run.conflicts)),
            leanings=tuple(one for one in run.leanings if is_whole(one[:2])),
            separators=tuple(
                (a, b, tuple(dict.fromkeys(self._first.get(title, title) for title in given)))
                for a, b, given in run.separators
            ),
        )
