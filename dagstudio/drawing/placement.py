"""Positions for documents that come without them, with only some, or at a foreign scale."""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from statistics import median

from dagstudio.drawing.layout import layered
from dagstudio.drawing.shapes import NodeShape, node_shape
from dagstudio.project import Document, Point, arrange
from dagstudio.project.edits import update_diagram

_COMFORTABLE = 125.0  # pixels from a node to its nearest neighbour
_GAP = 30.0


def placed(document: Document) -> Document:
    """Lays out a document that has few positions; otherwise finds room for the nodes without one."""
    missing = [name for name in document.graph.nodes if document.diagram.positions[name] is None]
    if not missing:
        return document
    if len(missing) == len(document.nodes) or len(missing) > max(30, len(document.nodes) / 2):
        return layered(document)
    structure = document.graph.structure
    shapes = {name: node_shape(document, name) for name in document.nodes - missing}
    for name in missing:
        near = [
            other for other in structure.decode(structure.adjacent(structure.index[name])) if other in shapes
        ]
        spot = arrange.centre(document, near or shapes)
        if near:  # Off the line between its neighbours, which an edge may already take.
            downstream = structure.parents[structure.index[name]]
            spot = spot.shifted(
                0 if len(near) > 1 else 170 if downstream else -170, -100 if len(near) > 1 else 0
            )
        spot = free_spot(shapes.values(), node_shape(document, name)._replace(centre=spot))
        document = arrange.place(document, {name: spot})
        shapes[name] = node_shape(document, name)
    return document


def free_spot(others: Iterable[NodeShape], shape: NodeShape) -> Point:
    """The nearest place, on rings round the shape's centre, where it keeps clear of the others."""
    others = list(others)
    rings = (
        shape.centre.shifted(45 * ring * math.sin(turn), 45 * ring * math.cos(turn))
        for ring in count()
        for turn in (math.tau * step / 8 for step in range(8))
    )
    return next(
        spot for spot in rings if all(_room_needed(shape._replace(centre=spot), o, _GAP) <= 1 for o in others)
    )


def _room_needed(first: NodeShape, second: NodeShape, gap: float) -> float:
    """By what factor their distance must grow for `gap` to lie between them."""
    dx, dy = abs(first.centre.x - second.centre.x), abs(first.centre.y - second.centre.y)
    across, down = (first.width + second.width) / 2 + gap, (first.height + second.height) / 2 + gap
    return min(across / dx if dx else math.inf, down / dy if dy else math.inf)


def rescaled(document: Document) -> Document:
    """Magnifies imported positions evenly, unless they are already at a size that suits the nodes."""
    shapes = {name: node_shape(document, name) for name, point in document.diagram.positions.items() if point}
    pairs = list(_close_pairs(shapes))
    if not pairs:
        return document
    nearest: dict[str, float] = {}
    for first, second in pairs:
        distance = math.dist(shapes[first].centre, shapes[second].centre)
        for name in (first, second):
            nearest[name] = min(distance, nearest.get(name, distance))
    comfortable = _COMFORTABLE / median(nearest.values())
    tight, roomy = (max(_room_needed(shapes[a], shapes[b], gap) for a, b in pairs) for gap in (0, _GAP))
    if tight <= 1 and 0.45 < comfortable < 1.3:
        return document
    factor = max(comfortable, min(roomy, 2.5 * comfortable))
    moved = arrange.place(document, {name: shape.centre.scaled(factor) for name, shape in shapes.items()})
    return update_diagram(moved, scale=document.diagram.scale * factor)


def _close_pairs(shapes: Mapping[str, NodeShape]) -> Iterator[tuple[str, str]]:
    """Neighbours in the order of either coordinate: all pairs would be quadratic."""
    for axis in (1, -1):
        ordered = sorted(shapes, key=lambda name: shapes[name].centre[::axis])
        for rank, name in enumerate(ordered):
            for other in ordered[rank + 1 : rank + 12]:
                if math.dist(shapes[name].centre, shapes[other].centre) > 1e-9:
                    yield name, other
