"""Positions for documents that come without them, with only some, or at a foreign scale."""

import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, median

from dagstudio.drawing.halves import as_wholes, halves, placed_as_wholes
from dagstudio.drawing.layout import laid_out
from dagstudio.drawing.marks import Bounds
from dagstudio.drawing.shapes import NodeShape, node_shape
from dagstudio.drawing.spacing import ARROW_GAP, HEAD_GAP, ROOMY_GAP, free_spot, moved_apart, room_needed
from dagstudio.project import Document, Point, arrange
from dagstudio.project.edits import update_diagram

_COMFORTABLE = 125.0  # pixels from a node to its nearest neighbour
# Names are 10 pixels high when this is fitted to a laptop's canvas, and 7 points when it is fitted to a page.
_LEGIBLE = (925.0, 835.0)
# Fewer nodes are legible anyway, and more are not legible however they are spaced.
_RESPACED = range(12, 151)
_GREATEST_STRETCH = 1.8
_CROWDED = 0.65  # of an area, taken by nodes and the gaps round them


def placed(document: Document) -> Document:
    """Lays out a document that has few positions; otherwise finds room for the nodes without one."""
    missing = [name for name in document.graph.nodes if document.diagram.positions[name] is None]
    if not missing:
        return document
    if len(missing) == len(document.nodes) or len(missing) > max(30, len(document.nodes) / 2):
        return laid_out(document, quick=True)
    structure = document.graph.structure
    shapes = {name: node_shape(document, name) for name in document.nodes - missing}
    for name in missing:
        near = [
            other for other in structure.decode(structure.adjacent(structure.index[name])) if other in shapes
        ]
        spot = arrange.centre(document, near or shapes)
        if len(near) > 1:
            spot = spot_beside([shapes[other].centre for other in near])
        elif near:
            spot = spot.shifted(170 if structure.parents[structure.index[name]] else -170, 0)
        if (variable := document.variables[name].indicates) in shapes and not near:
            # On the side of its variable that faces away from the diagram, where fewest arrows run.
            is_high = shapes[variable].centre.y < spot.y - 1
            spot = shapes[variable].centre.shifted(0, -100 if is_high else 100)
        spot = free_spot(shapes.values(), node_shape(document, name)._replace(centre=spot))
        document = arrange.place(document, {name: spot})
        shapes[name] = node_shape(document, name)
    return document


def spot_beside(neighbours: Sequence[Point]) -> Point:
    """Off the line between them, which an edge may already take."""
    span = Bounds.around(neighbours)
    middle = Point(*map(fmean, zip(*neighbours, strict=True)))
    return middle.shifted(140, 0) if span.height > 2 * span.width else middle.shifted(0, -100)


def in_a_grid(document: Document, names: Sequence[str]) -> Document:
    """In reading order, with room for arrows between them."""
    shapes = [node_shape(document, name) for name in names]
    width, height = max(shape.width for shape in shapes) + 50, max(shape.height for shape in shapes) + 50
    across = max(1, round(math.sqrt(len(names) * height / width * 1.2)))
    positions = {
        name: Point(width * (place % across), height * (place // across)) for place, name in enumerate(names)
    }
    return arrange.place(document, positions)


def rescaled(document: Document) -> Document:
    """Spaces imported positions to suit the nodes, unless they do already.

    Magnifying them evenly loses nothing, as `scale` records it. Only where that would leave the names illegible
    is the diagram stretched instead, and its crowded nodes moved apart.
    """
    shapes = _placed_shapes(document)
    pairs = list(_close_pairs(shapes))
    if not pairs:
        return document
    nearest: dict[str, float] = {}
    for first, second in pairs:
        distance = math.dist(shapes[first].centre, shapes[second].centre)
        for name in (first, second):
            nearest[name] = min(distance, nearest.get(name, distance))
    comfortable = _COMFORTABLE / median(nearest.values())
    tight, roomy = (max(room_needed(shapes[a], shapes[b], gap) for a, b in pairs) for gap in (0, ROOMY_GAP))
    if tight <= 1 and 0.45 < comfortable < 2.2:
        return document
    factor = max(comfortable, min(roomy, 2.5 * comfortable))
    span = Bounds.around(shape.centre for shape in shapes.values())
    if len(shapes) in _RESPACED and span.width and span.height:
        width, height = _legible_box(shapes)
        # The nodes at the rim stick out beyond the span of the centres.
        across, down = (width - 110) / span.width, (height - 45) / span.height
        fitting = min(across, down)
        least = min(factor, max(room_needed(shapes[a], shapes[b], 8) for a, b in pairs))
        if least > 1.15 * fitting:
            stretch = Point(min(across, _GREATEST_STRETCH * fitting), min(down, _GREATEST_STRETCH * fitting))
            stretched = update_diagram(_stretched(document, stretch), scale=document.diagram.scale * fitting)
            return _packed_into(stretched, width, height)
        factor = min(factor, max(fitting, least))
    return update_diagram(_stretched(document, Point(factor, factor)), scale=document.diagram.scale * factor)


def _placed_shapes(document: Document) -> dict[str, NodeShape]:
    return {name: node_shape(document, name) for name, point in document.diagram.positions.items() if point}


def _stretched(document: Document, factors: Point) -> Document:
    centres = {name: shape.centre for name, shape in _placed_shapes(document).items()}
    return arrange.place(
        document, {name: Point(x * factors.x, y * factors.y) for name, (x, y) in centres.items()}
    )


def _legible_box(shapes: Mapping[str, NodeShape]) -> tuple[float, float]:
    area = sum((shape.width + ARROW_GAP) * (shape.height + ARROW_GAP) for shape in shapes.values())
    growth = max(1.0, math.sqrt(area / _CROWDED / math.prod(_LEGIBLE)))
    return _LEGIBLE[0] * growth, _LEGIBLE[1] * growth


def _packed_into(document: Document, width: float, height: float) -> Document:
    """Moving nodes apart enlarges a diagram, so it is squeezed and loosened by turns until it fits."""
    attempts = []
    for _ in range(12):
        document = uncrowded(document)
        whole = Bounds.around(
            corner for shape in _placed_shapes(document).values() for corner in shape.extremes
        )
        across, down = width / whole.width, height / whole.height
        if min(across, down) >= 1:
            return document
        attempts.append((min(across, down), document))
        document = _stretched(document, Point(min(1.0, 0.98 * across), min(1.0, 0.98 * down)))
    return max(attempts, key=lambda attempt: attempt[0])[1]


def uncrowded(document: Document) -> Document:
    """Moves nodes apart where one would hide another, or an arrow between them."""
    shapes = _placed_shapes(document)
    gaps: dict[frozenset[str], float] = {}
    for tail, kind, head in document.graph.edges:
        both_marked = "-" not in kind.marks
        wanted = ARROW_GAP + HEAD_GAP if both_marked else ARROW_GAP
        gaps[frozenset((tail, head))] = max(wanted, gaps.get(frozenset((tail, head)), 0))
    if pairs := {name: half for name, half in halves(document).items() if {name, half} <= shapes.keys()}:
        wholes = as_wholes(shapes, pairs)
        centres = {name: shape.centre for name, shape in wholes.items()} | moved_apart(
            wholes, gaps, ARROW_GAP
        )
        return placed_as_wholes(document, centres, pairs)
    centres = moved_apart(shapes, gaps, HEAD_GAP)
    return arrange.place(document, centres) if centres else document


def _close_pairs(shapes: Mapping[str, NodeShape]) -> Iterator[tuple[str, str]]:
    """Neighbours in the order of either coordinate: all pairs would be quadratic."""
    for axis in (1, -1):
        ordered = sorted(shapes, key=lambda name: shapes[name].centre[::axis])
        for rank, name in enumerate(ordered):
            for other in ordered[rank + 1 : rank + 12]:
                if math.dist(shapes[name].centre, shapes[other].centre) > 1e-9:
                    yield name, other
