"""Layered layout in which no edge runs through a node.

An edge that one gentle curve cannot carry past the nodes follows the lanes that were kept for it.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from statistics import fmean

from dagstudio.drawing.geometry import controls
from dagstudio.drawing.layers import LARGE, by_arrows, by_tiers, lanes_needed
from dagstudio.drawing.marks import along
from dagstudio.drawing.routing import Obstacles
from dagstudio.drawing.shapes import NodeShape, edge_shape, node_shape
from dagstudio.graph import Edge, Kind
from dagstudio.project import DEFAULT_SCALE, Document, Point, arrange, tiers
from dagstudio.project.edits import update_diagram

LAYER_GAP = 80.0
_MAX_LANES = 25_000


def layered(document: Document, vertical: bool = False) -> Document:
    """Left to right, or top down. Replaces all positions and bends."""
    graph = document.graph
    if not graph.nodes:
        return document
    if lanes_needed(graph) > _MAX_LANES:
        return _in_a_ring(document)
    sizes = [
        (shape.width, shape.height)[:: -1 if vertical else 1]
        for shape in (node_shape(document, n) for n in graph.nodes)
    ]
    breadths, timed = [breadth for _, breadth in sizes], tiers.groups(document)
    layers = by_tiers(graph, breadths, timed) if len(timed) > 1 else by_arrows(graph, breadths)
    depths = [0.0] * (max(layers.rank.values()) + 1)
    for node, (depth, _) in enumerate(sizes):
        depths[layers.rank[node]] = max(depths[layers.rank[node]], depth)
    # A broad drawing gets wider gaps, or its edges would run almost along the layers.
    breadth = max(layers.offset.values()) - min(layers.offset.values())
    gap = max(LAYER_GAP, breadth / (len(depths) + 0.5) * (0.5 if vertical else 1.1) - fmean(depths) / 2)
    middles = [0.0, *accumulate((before + after) / 2 + gap for before, after in pairwise(depths))]

    def point(slot: int, shift: float = 0.0) -> Point:
        return Point(*(middles[layers.rank[slot]] + shift, layers.offset[slot])[:: -1 if vertical else 1])

    def routes(slots: list[int]) -> Iterator[list[Point]]:
        """From the most graceful to one that changes sides only in the empty gaps between layers."""
        forward = 1 if layers.rank[slots[0]] < layers.rank[slots[-1]] else -1

        def beyond(slot: int, side: int, share: float) -> Point:
            return point(slot, side * forward * (depths[layers.rank[slot]] / 2 + share * gap))

        if layers.rank[slots[0]] == layers.rank[slots[-1]]:  # within a tier: round by the gap beside it
            bulge = min(0.6, 0.15 + abs(layers.offset[slots[0]] - layers.offset[slots[-1]]) / 1200)
            yield [beyond(slots[0], 1, bulge), beyond(slots[-1], 1, bulge)]
            yield [
                beyond(slot, 1, share)
                for slot, share in zip(
                    sorted(slots * 2, key=slots.index), (-0.1, bulge, bulge, -0.1), strict=True
                )
            ]
            return
        if lanes := slots[1:-1]:
            yield [beyond(lanes[0], -1, 0), *map(point, lanes[1:-1]), beyond(lanes[-1], 1, 0)]
            yield [beyond(lane, side, 0.3) for lane in lanes for side in (-1, 1)]
        yield [
            beyond(slot, side, share)
            for here, there in pairwise(slots)
            for slot, side, share in ((here, 1, -0.1), (here, 1, 0.3), (there, -1, 0.3), (there, -1, -0.1))
        ]

    edges = {edge: replace(info, bend=()) for edge, info in document.edges.items()}
    straight = update_diagram(document, edges=edges, scale=DEFAULT_SCALE)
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
                (r for r in graceful if len(edges) <= LARGE and not _hits_a_node(edge, r, shapes, obstacles)),
                safe,
            )
            routed[edge] = replace(
                info, bend=tuple(spot.relative_to(point(tail), point(head)) for spot in route)
            )
    return update_diagram(result, edges=edges | routed)


def _in_a_ring(document: Document) -> Document:
    """For a graph too dense for layers. Causes come first, clockwise, and every edge is a straight chord."""
    graph = document.graph
    order = dict.fromkeys([*graph.structure.order, *range(len(graph.nodes))])
    widest = max(node_shape(document, name).width for name in graph.nodes)
    radius = len(order) * (widest + LAYER_GAP) / math.tau
    angles = {graph.nodes[node]: math.tau * place / len(order) for place, node in enumerate(order)}
    edges = {edge: replace(info, bend=(Point(0.5, 0.0),)) for edge, info in document.edges.items()}
    return arrange.place(
        update_diagram(document, edges=edges, scale=DEFAULT_SCALE),
        {name: Point(-math.cos(angle), -math.sin(angle)).scaled(radius) for name, angle in angles.items()},
    )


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
