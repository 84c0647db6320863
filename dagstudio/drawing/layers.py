"""Which layer each node is in, and where across it.

fast-sugiyama chooses the layers and their order, unless time tiers do. It treats nodes as points, so
the spacing is done here. A *lane* is reserved wherever an edge crosses a layer.
"""

import graphlib
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from statistics import fmean
from typing import Any

from dagstudio.graph import Graph, Kind, members

NODE_GAP, LANE_GAP = 44.0, 14.0
LARGE = 400  # edges; beyond this, the costlier ways of saving a few crossings are left out
_SWEEPS = 8


@dataclass
class Layers:
    """Slots are numbered: the graph's nodes first, then lanes."""

    rank: dict[int, int] = field(default_factory=dict)
    offset: dict[int, float] = field(default_factory=dict)  # across the layer
    lanes: dict[tuple[int, int], list[int]] = field(default_factory=dict)


def _links(graph: Graph) -> list[tuple[int, int]]:
    """One link for each joined pair, pointing forward in an order that respects the arrows."""
    structure = graph.structure
    order = structure.order
    if structure.cycle:
        import networkx as nx

        arrows = nx.DiGraph(
            (structure.index[e.tail], structure.index[e.head]) for e in graph.edges if e.kind is Kind.DIRECTED
        )
        arrows.add_nodes_from(range(len(graph.nodes)))
        order = list(nx.dfs_postorder_nodes(arrows))[::-1]
    place = {node: position for position, node in enumerate(order)}
    pairs = {
        (structure.index[edge.tail], structure.index[edge.head])
        for edge in graph.edges
        if edge.tail != edge.head
    }
    return sorted({(a, b) if place[a] < place[b] else (b, a) for a, b in pairs})


def lanes_needed(graph: Graph) -> int:
    """About how many times an edge would cross a layer."""
    links = _links(graph)
    earlier = defaultdict(list)
    for tail, head in links:
        earlier[head].append(tail)
    ranks: dict[int, int] = {}
    for node in graphlib.TopologicalSorter(earlier).static_order():
        ranks[node] = max((ranks[other] + 1 for other in earlier[node]), default=0)
    return sum(ranks[head] - ranks[tail] - 1 for tail, head in links)


def by_arrows(graph: Graph, breadths: Sequence[float]) -> Layers:
    from fast_sugiyama import from_edges

    links = _links(graph)
    linked = sorted({node for link in links for node in link})
    number = {node: position for position, node in enumerate(linked)}  # Gaps would clash with lane numbers.
    small = len(links) <= LARGE
    parts: Any = links and from_edges(
        [(number[a], number[b]) for a, b in links],
        dummy_vertices=True,
        transpose=small,
        ranking_type="minimize" if small else "original",
        check_layout=False,
    )
    layers, free, fresh = Layers(), 0.0, len(graph.nodes)
    for positions, _, _, steps in sorted(parts, key=lambda part: (-len(part[0]), min(part[0]))):
        slot = {
            key: linked[key] if key < len(linked) else fresh + place
            for place, (key, _) in enumerate(positions)
        }
        fresh += len(positions)
        rows = defaultdict(list)
        for key, (_, height) in sorted(positions, key=lambda entry: entry[1]):
            rows[-height].append(slot[key])
        ordered = [rows[height] for height in sorted(rows)]
        joins = [(slot[a], slot[b]) for a, b in steps]
        offsets = _spread(ordered, joins, breadths)
        halves = {key: breadths[key] / 2 if key < len(breadths) else 0 for key in offsets}
        shift = free - min(offsets[key] - halves[key] for key in offsets)
        free = shift + max(offsets[key] + halves[key] for key in offsets) + NODE_GAP
        layers.offset |= {key: offset + shift for key, offset in offsets.items()}
        layers.rank |= {key: rank for rank, row in enumerate(ordered) for key in row}
        onward = dict(joins)
        for start, step in joins:
            lanes = []
            while start < len(breadths) <= step:
                lanes.append(step)
                step = onward[step]
            layers.lanes[start, step] = lanes
    loose = [node for node in range(len(breadths)) if node not in number]
    columns = max(max(layers.rank.values(), default=0) + 1, math.isqrt(len(loose)))
    for first in range(0, len(loose), columns):
        row = loose[first : first + columns]
        breadth = max(breadths[node] for node in row)
        layers.rank |= {node: rank for rank, node in enumerate(row)}
        layers.offset |= dict.fromkeys(row, free + breadth / 2)
        free += breadth + NODE_GAP
    return layers


def by_tiers(graph: Graph, breadths: Sequence[float], tiers: Mapping[int, Sequence[str]]) -> Layers:
    """A layer a tier. A node without one joins its latest parent, or else the first tier."""
    structure, layers = graph.structure, Layers()
    layers.rank = {structure.index[name]: rank for rank, names in enumerate(tiers.values()) for name in names}
    order = list(dict.fromkeys([*structure.order, *range(len(breadths))]))
    for node in order:
        layers.rank.setdefault(
            node, max((layers.rank.get(parent, 0) for parent in members(structure.parents[node])), default=0)
        )
    joins: list[tuple[int, int]] = []
    for link in _links(graph):
        early, late = sorted(link, key=layers.rank.__getitem__)
        lanes = layers.lanes[early, late] = []
        for rank in range(layers.rank[early] + 1, layers.rank[late]):
            lanes.append(len(layers.rank))
            layers.rank[lanes[-1]] = rank
        joins += pairwise([early, *lanes, late]) if layers.rank[early] < layers.rank[late] else ()
    rows: list[list[int]] = [[] for _ in tiers]
    for slot in [*order, *range(len(breadths), len(layers.rank))]:
        rows[layers.rank[slot]].append(slot)
    before = defaultdict(list)
    for early, late in joins:
        before[late].append(early)
    for earlier, row in pairwise(rows):  # Each slot goes near the middle of what leads to it.
        height = {slot: place / len(group) for group in (earlier, row) for place, slot in enumerate(group)}
        row.sort(key=lambda slot: fmean(height[other] for other in before[slot] or [slot]))
    layers.offset = _spread(rows, joins, [breadth + 16 for breadth in breadths])
    return layers


def _spread(
    rows: Sequence[Sequence[int]], joins: Sequence[tuple[int, int]], breadths: Sequence[float]
) -> dict[int, float]:
    """Pulls each slot towards its neighbours, as far as its row's order and spacing allow."""
    neighbours = defaultdict(list)
    for first, second in joins:
        neighbours[first].append(second)
        neighbours[second].append(first)

    def room(slot: int) -> float:
        return breadths[slot] + NODE_GAP if slot < len(breadths) else LANE_GAP

    packed = [[0.0, *accumulate((room(a) + room(b)) / 2 for a, b in pairwise(row))] for row in rows]
    offsets = {
        slot: at - least[-1] / 2
        for row, least in zip(rows, packed, strict=True)
        for slot, at in zip(row, least, strict=True)
    }
    for sweep in range(_SWEEPS):
        for row, least in list(zip(rows, packed, strict=True))[:: -1 if sweep % 2 else 1]:
            wanted = [
                fmean([offsets[other] for other in neighbours[slot] or [slot]]) - at
                for slot, at in zip(row, least, strict=True)
            ]
            offsets.update(
                (slot, at + slack) for slot, at, slack in zip(row, least, _rising(wanted), strict=True)
            )
    return offsets


def _rising(values: Sequence[float]) -> list[float]:
    """The nearest non-decreasing sequence, by pooling adjacent violators."""
    pools: list[tuple[float, int]] = []
    for value in values:
        total, size = value, 1
        while pools and pools[-1][0] / pools[-1][1] > total / size:
            total, size = total + pools[-1][0], size + pools.pop()[1]
        pools.append((total, size))
    return [total / size for total, size in pools for _ in range(size)]
