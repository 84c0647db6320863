"""Moving nodes until, in a figure, no edge's label lies on a node, an arrowhead or another label."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from dagstudio.drawing.edge_labels import head_boxes, label_box
from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.marks import Bounds
from dagstudio.drawing.placement import uncrowded
from dagstudio.drawing.shapes import NodeShape
from dagstudio.drawing.spacing import close_pairs
from dagstudio.project import Document, Point, arrange

_STEP = 5.0
_ROUNDS = 60
_GENTLE_ROUNDS = 20  # After these the nodes are jammed, and the whole diagram must give.
_WORK = 12_000  # rounds times edges, so that a large diagram is not held up


class _Part(NamedTuple):
    box: Bounds
    owners: tuple[str, ...]  # the nodes that move it
    is_label: bool = False


def with_room_for_labels(document: Document) -> Document:
    """Where the rounds do not suffice, it gives the arrangement with the fewest clashes."""
    if not any(info.label.strip() for info in document.edges.values()):
        return document
    best, fewest = document, math.inf
    for attempt in range(min(_ROUNDS, _WORK // len(document.edges))):
        document = uncrowded(document)
        clashes = list(_clashes(Geometry.of(document)))
        if not clashes:
            return document
        if len(clashes) < fewest:
            best, fewest = document, len(clashes)
        document = _eased(document, clashes, growth=1.0 if attempt < _GENTLE_ROUNDS else 1.03)
    return best


def _parts(geometry: Geometry) -> Iterator[_Part]:
    for name, node in geometry.nodes.items():
        yield _Part(node.bounds, (name,))
    for edge, shape in geometry.edges.items():
        info, owners = geometry.document.edges[edge], (edge.tail, edge.head)
        if info.label.strip():
            yield _Part(label_box(shape, info).padded(1), owners, is_label=True)
        for end, box in head_boxes(shape, info):
            yield _Part(box, (owners[end],))


def _clashes(geometry: Geometry) -> Iterator[tuple[_Part, _Part]]:
    parts = list(_parts(geometry))
    boxes = {
        str(place): NodeShape(box.centre, box.width, box.height, 0) for place, (box, _, _) in enumerate(parts)
    }
    for pair in close_pairs(boxes, 0):
        first, second = (parts[int(place)] for place in pair)
        if (first.is_label or second.is_label) and first.box.meets(second.box):
            yield first, second


def _eased(document: Document, clashes: list[tuple[_Part, _Part]], growth: float) -> Document:
    pushes: defaultdict[str, Point] = defaultdict(lambda: Point(0, 0))
    for first, second in clashes:
        apart = _direction(first.box.centre, second.box.centre)
        for part, other, way in ((first, second, apart.scaled(-1)), (second, first, apart)):
            own_end = part.is_label and set(other.owners) <= set(part.owners)
            for name in part.owners:
                # A label that lies on an end of its own edge needs a longer edge.
                push = _direction(_middle(document, part), document.position(name)) if own_end else way
                pushes[name] = pushes[name].shifted(*push.scaled(_STEP / len(part.owners)))
    return arrange.place(
        document,
        {name: document.position(name).scaled(growth).shifted(*pushes[name]) for name in document.nodes},
    )


def _middle(document: Document, label: _Part) -> Point:
    return document.position(label.owners[0]).towards(document.position(label.owners[1]), 0.5)


def _direction(start: Point, end: Point) -> Point:
    length = math.dist(start, end)
    return Point((end.x - start.x) / length, (end.y - start.y) / length) if length else Point(0, 1)
