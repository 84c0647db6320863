"""Layered layout in which no edge runs through a node.

fast-sugiyama chooses the layers and the order within them. It treats nodes as points, so the spacing
is done here. It also reserves a *lane* wherever an edge crosses a layer; an edge that one gentle
curve cannot carry past the nodes follows its lanes.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from statistics import fmean
from typing import Any

from dagstudio.document import DEFAULT_SCALE, Document, Point, arrange
from dagstudio.drawing.geometry import controls
from dagstudio.drawing.marks import along
from dagstudio.drawing.routing import Obstacles
from dagstudio.drawing.shapes import NodeShape, edge_shape, node_shape
from dagstudio.graph import Edge, Graph, Kind

LAYER_GAP, NODE_GAP, LANE_GAP = 80.0, 44.0, 14.0
_SWEEPS = 8
_LARGE = 400  # edges; beyond this, the costlier ways of saving a few crossings are left out


@dataclass
class _Layers:
    """Slots are numbered: the graph's nodes first, then lanes."""

    rank: dict[int, int] = field(default_factory=dict)
    offset: dict[int, float] = field(default_factory=dict)  # across the layer
    lanes: dict[tuple[int, int], list[int]] = field(default_factory=dict)


def layered(document: Document, vertical: bool = False) -> Document:
    """Left to right, or top down. Replaces all positions and bends."""
    graph = document.graph
    if not graph.nodes:
        return document
    sizes = [
        (shape.width, shape.height)[:: -1 if vertical else 1]
        for shape in (node_shape(document, n) for n in graph.nodes)
    ]
    layers = _assign(graph, [breadth for _, breadth in sizes])
    depths = [0.0] * (max(layers.rank.values()) + 1)
    for node, (depth, _) in enumerate(sizes):
        depths[layers.rank[node]] = max(depths[layers.rank[node]], depth)
    # A broad drawing gets wider gaps, or its edges would run almost along the layers.
    breadth = max(layers.offset.values()) - min(layers.offset.values())
    gap = max(LAYER_GAP, breadth / (len(depths) + 0.5) * (0.5 if vertical else 1.1) - fmean(depths) / 2)
    middles = [0.0, *accumulate((before + after) / 2 + gap for before, after in pairwise(depths))]

    def point(slot: int, shift: float = 0.0) -> Point:
        return Point(*(middles[layers.rank[slot]] + shift, layers.offset[slot])[:: -1 if vertical else 1])

    def routes(slots: Sequence[int]) -> Iterator[list[Point]]:
        """From the most graceful to one that changes sides only in the empty gaps between layers."""
        forward = 1 if layers.rank[slots[0]] < layers.rank[slots[-1]] else -1

        def beyond(slot: int, side: int, share: float) -> Point:
            return point(slot, side * forward * (depths[layers.rank[slot]] / 2 + share * gap))

        if lanes := slots[1:-1]:
            yield [beyond(lanes[0], -1, 0), *map(point, lanes[1:-1]), beyond(lanes[-1], 1, 0)]
            yield [beyond(lane, side, 0.3) for lane in lanes for side in (-1, 1)]
        yield [
            beyond(slot, side, share)
            for here, there in pairwise(slots)
            for slot, side, share in ((here, 1, -0.1), (here, 1, 0.3), (there, -1, 0.3), (there, -1, -0.1))
        ]

    edges = {edge: replace(info, bend=()) for edge, info in document.edges.items()}
    straight = replace(document, edges=edges, scale=DEFAULT_SCALE)
    result = arrange.place(straight, {name: point(node) for node, name in enumerate(graph.nodes)})
    shapes = {name: node_shape(result, name)._replace(radius=0) for name in graph.nodes}
    obstacles, index, routed = Obstacles(shapes.values()), graph.structure.index, {}
    for edge, info in edges.items():
        tail, head = index[edge.tail], index[edge.head]
        if tail != head and _hits_a_node(edge, controls(result, edge, obstacles), shapes, obstacles):
            lanes = (
                layers.lanes[tail, head] if (tail, head) in layers.lanes else layers.lanes[head, tail][::-1]
            )
            *graceful, safe = routes([tail, *lanes, head])
            route = next(
                (
                    r
                    for r in graceful
                    if len(edges) <= _LARGE and not _hits_a_node(edge, r, shapes, obstacles)
                ),
                safe,
            )
            routed[edge] = replace(
                info, bend=tuple(spot.relative_to(point(tail), point(head)) for spot in route)
            )
    return replace(result, edges=edges | routed)


def _hits_a_node(
    edge: Edge, route: Sequence[Point], shapes: Mapping[str, NodeShape], obstacles: Obstacles
) -> bool:
    tail, head = shapes[edge.tail], shapes[edge.head]
    samples = along(edge_shape(tail, Kind.UNDIRECTED, head, route).points, 12)
    for start, end in pairwise(samples):
        for shape in obstacles.beside(start, end, 4):
            if shape is not tail and shape is not head and _crosses(shape.grown(3), start, end):
                return True
    return False


def _crosses(shape: NodeShape, start: Point, end: Point) -> bool:
    """Whether a segment meets the shape's bounding box: no axis separates them."""
    x, y = (start.x + end.x) / 2 - shape.centre.x, (start.y + end.y) / 2 - shape.centre.y
    dx, dy, across, down = (end.x - start.x) / 2, (end.y - start.y) / 2, shape.width / 2, shape.height / 2
    return (
        abs(x) < across + abs(dx)
        and abs(y) < down + abs(dy)
        and abs(x * dy - y * dx) <= across * abs(dy) + down * abs(dx)
    )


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


def _assign(graph: Graph, breadths: Sequence[float]) -> _Layers:
    from fast_sugiyama import from_edges

    links = _links(graph)
    linked = sorted({node for link in links for node in link})
    number = {node: position for position, node in enumerate(linked)}  # Gaps would clash with lane numbers.
    small = len(links) <= _LARGE
    parts: Any = links and from_edges(
        [(number[a], number[b]) for a, b in links],
        dummy_vertices=True,
        transpose=small,
        ranking_type="minimize" if small else "original",
        check_layout=False,
    )
    layers, free, fresh = _Layers(), 0.0, len(graph.nodes)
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
                fmean([offsets[other] for other in neighbours[slot]]) - at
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
