"""An edge's label. It stands beside the shaft and has no backing, so it covers nothing."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise, product

from dagstudio.drawing.marks import Bounds, Mark, along, text_block
from dagstudio.drawing.shapes import EdgeShape, NodeShape, added_width
from dagstudio.drawing.text import typeset
from dagstudio.graph import Edge
from dagstudio.project import EdgeInfo, Point

_SIZE, _LINE_HEIGHT = 13.0, 15.0
_GAP = 5.0  # from the middle of a usual shaft
_STEP = 3.0
_HEAVIEST = 6.4  # pixels; the broadest shaft that a path gives an edge
_SHARES = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8)  # of the way along an edge, the best first
_CELL, _DOT_SPACING, _DOT_RADIUS = 64.0, 9.0, 3.0
_ELBOW_ROOM = 12.0  # A label could be taken for that of any edge this close.
_MOST_EDGES = 200  # Among more, no place is clear of them, and looking for one would slow every edit.
_MOST_LABELS = 100
_Dot = tuple[float, float]


def _beside(shape: EdgeShape, share: float) -> tuple[Point, Point]:
    """A point of the edge, and the way out from it: the outside of a curve, or else upwards or to the right."""
    samples = along(shape.points)
    place = share * (len(samples) - 1)
    spot = samples[int(place)].towards(samples[int(place) + 1], place % 1)
    before, after = samples[math.ceil(place) - 1], samples[int(place) + 1]
    length = math.dist(before, after)
    if not length:
        return spot, Point(0, -1)
    normal = Point((after.y - before.y) / length, (before.x - after.x) / length)
    chord = samples[0].towards(samples[-1], share)
    bulge = normal.x * (spot.x - chord.x) + normal.y * (spot.y - chord.y)
    preference = bulge if abs(bulge) > 2 else 0.1 * normal.x - normal.y
    return spot, normal if preference > 0 else normal.scaled(-1)


def label_box(
    shape: EdgeShape, info: EdgeInfo, lift: float = 0.0, share: float = 0.5, side: int = 1
) -> Bounds:
    """Beside the edge, or further from it by `lift`."""
    lines, (spot, normal) = typeset(info.label), _beside(shape, share)
    across, down = max(line.width(_SIZE) for line in lines) / 2, len(lines) * _LINE_HEIGHT / 2
    reach = abs(normal.x) * across + abs(normal.y) * down + _GAP + added_width(info) / 2 + lift
    x, y = spot.shifted(*normal.scaled(side * reach))
    return Bounds(x - across, y - down, x + across, y + down)


def head_boxes(shape: EdgeShape, info: EdgeInfo) -> Iterator[tuple[int, Bounds]]:
    """The room that the marks at the ends may take, each with the number of its end."""
    for number, end in enumerate(shape.ends):
        if end.mark != "-":
            yield number, Bounds.around(end.triangle(_HEAVIEST + added_width(info)))


def _usual_box(shape: EdgeShape, info: EdgeInfo) -> Bounds:
    """Where the edge is too short for its label, the label steps out from between the two nodes."""
    lift = 0.0
    while any(map((box := label_box(shape, info, lift)).meets, shape.nodes)):
        lift += _STEP + lift / 10
    return box


def _cells_under(box: Bounds) -> Iterator[tuple[int, int]]:
    columns = range(int(box.left // _CELL), int(box.right // _CELL) + 1)
    rows = range(int(box.top // _CELL), int(box.bottom // _CELL) + 1)
    return product(columns, rows)


class _Grid:
    """Boxes, filed by where they are."""

    def __init__(self, boxes: Iterable[Bounds] = ()) -> None:
        self._cells: defaultdict[tuple[int, int], list[Bounds]] = defaultdict(list)
        for box in boxes:
            self.add(box)

    def _under(self, box: Bounds) -> Iterator[list[Bounds]]:
        return map(self._cells.__getitem__, _cells_under(box))

    def add(self, box: Bounds) -> None:
        for cell in self._under(box):
            cell.append(box)

    def remove(self, box: Bounds) -> None:
        for cell in self._under(box):
            cell.remove(box)

    def meeting(self, box: Bounds) -> set[Bounds]:
        return {other for cell in self._under(box) for other in cell if box.meets(other)}


class _Shafts:
    """The shafts of the edges as rows of dots, filed by where they are."""

    def __init__(self, shapes: Mapping[Edge, EdgeShape]) -> None:
        self.dots = {edge: set(_dots(shape)) for edge, shape in shapes.items()}
        self._cells: defaultdict[tuple[float, float], list[_Dot]] = defaultdict(list)
        for dots in self.dots.values():
            for dot in dots:
                self._cells[dot[0] // _CELL, dot[1] // _CELL].append(dot)

    def within(self, box: Bounds) -> set[_Dot]:
        left, top, right, bottom = box
        near = (dot for cell in _cells_under(box) for dot in self._cells.get(cell, ()))
        return {(x, y) for x, y in near if left < x < right and top < y < bottom}


def _dots(shape: EdgeShape) -> Iterator[_Dot]:
    """The shaft as a row of points. A very long one has them further apart."""
    for start, end in pairwise(along(shape.points)):
        steps = min(int(math.dist(start, end) / _DOT_SPACING) + 1, 100)
        (x, y), dx, dy = start, end.x - start.x, end.y - start.y
        for step in range(steps):
            yield x + dx * (step / steps), y + dy * (step / steps)


def label_places(
    nodes: Iterable[NodeShape], shapes: Mapping[Edge, EdgeShape], infos: Mapping[Edge, EdgeInfo]
) -> dict[Edge, Bounds]:
    """Each label slides along its edge, or changes sides, to clear nodes, heads and labels, and then shafts."""
    labelled = sorted(edge for edge, info in infos.items() if info.label.strip())
    places = {edge: _usual_box(shapes[edge], infos[edge]) for edge in labelled}
    if not 0 < len(places) <= _MOST_LABELS:
        return places
    few = shapes if len(shapes) <= _MOST_EDGES else {}
    heads = (box for edge, shape in few.items() for _, box in head_boxes(shape, infos[edge]))
    solid = _Grid([*(node.bounds for node in nodes), *heads, *places.values()])
    shafts = _Shafts(few)

    def clashes(edge: Edge, box: Bounds, best: tuple[int, ...] = ()) -> tuple[int, ...]:
        covered = len(solid.meeting(box.padded(1)))
        if best and covered > best[0]:  # It has lost already, and the shafts take longer to count.
            return (covered,)
        crossing = len(shafts.within(box.padded(_DOT_RADIUS)))
        if best and (covered, crossing) > best[:2]:
            return covered, crossing
        rivals = shafts.within(box.padded(_ELBOW_ROOM)).difference(shafts.dots.get(edge, ()))
        return covered, crossing, len(rivals)

    for edge in labelled:
        solid.remove(places[edge])
        fewest = clashes(edge, places[edge])
        for share, side in product(_SHARES, (1, -1)):
            if not any(fewest):
                break
            box = label_box(shapes[edge], infos[edge], share=share, side=side)
            if (found := clashes(edge, box, fewest)) < fewest:
                places[edge], fewest = box, found
        solid.add(places[edge])
    return places


def label_marks(shape: EdgeShape, info: EdgeInfo, colour: str, place: Bounds | None = None) -> list[Mark]:
    if not info.label.strip():
        return []
    centre = (place or _usual_box(shape, info)).centre
    return [*text_block(centre, typeset(info.label), colour, _SIZE, line_height=_LINE_HEIGHT)]
