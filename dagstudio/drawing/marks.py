"""The four things that a picture is made of. A renderer needs to know nothing else."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from dagstudio.drawing.maths import Runs
from dagstudio.drawing.text import FONT_SIZE, LINE_HEIGHT, Line
from dagstudio.project import Point


class Pen(NamedTuple):
    colour: str
    width: float = 1.0
    dashes: tuple[float, ...] = ()  # in pixels: on, off, …


class Box(NamedTuple):
    centre: Point
    width: float
    height: float
    radius: float
    fill: str | None
    pen: Pen | None
    oval: bool = False


class Curve(NamedTuple):
    """Two points are a line. Otherwise: start, then a control point and an end for each quadratic."""

    points: tuple[Point, ...]
    pen: Pen


class Polygon(NamedTuple):
    points: tuple[Point, ...]
    fill: str
    pen: Pen | None = None


class Text(NamedTuple):
    anchor: Point  # the middle of the line's height, at its centre or its left end
    text: str
    colour: str
    size: float = FONT_SIZE
    centred: bool = True
    bold: bool = False
    runs: Runs = ()  # drawn in place of `text`, where it holds maths

    @property
    def width(self) -> float:
        return Line(self.text, self.runs).width(self.size) * (1.1 if self.bold else 1)


def text_block(
    centre: Point,
    lines: Sequence[Line],
    colour: str,
    size: float = FONT_SIZE,
    bold: bool = False,
    line_height: float = LINE_HEIGHT,
) -> list[Text]:
    first = -(len(lines) - 1) / 2
    return [
        Text(
            centre.shifted(0, (first + row) * line_height), line.text, colour, size, bold=bold, runs=line.runs
        )
        for row, line in enumerate(lines)
    ]


Mark: TypeAlias = Box | Curve | Polygon | Text


class Bounds(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @staticmethod
    def around(points: Iterable[Point]) -> "Bounds":
        points = list(points) or [Point(0, 0)]
        xs, ys = [point.x for point in points], [point.y for point in points]
        return Bounds(min(xs), min(ys), max(xs), max(ys))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> Point:
        return Point((self.left + self.right) / 2, (self.top + self.bottom) / 2)

    def padded(self, margin: float) -> "Bounds":
        return Bounds(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def meets(self, other: "Bounds") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def holds(self, point: Point) -> bool:
        return self.left <= point.x <= self.right and self.top <= point.y <= self.bottom


def along(points: tuple[Point, ...], steps: int = 8) -> list[Point]:
    """Points on a `Curve`, close enough to stand for it."""
    if len(points) == 2:
        return list(points)
    found = [points[0]]
    for index in range(0, len(points) - 2, 2):
        start, control, end = points[index : index + 3]
        found += [on_quadratic(start, control, end, step / steps) for step in range(1, steps + 1)]
    return found


def on_quadratic(start: Point, control: Point, end: Point, time: float) -> Point:
    early, middle, late = (1 - time) ** 2, 2 * time * (1 - time), time * time
    return Point(
        early * start.x + middle * control.x + late * end.x,
        early * start.y + middle * control.y + late * end.y,
    )


def extent(marks: Iterable[Mark]) -> Bounds:
    points: list[Point] = []
    bends: list[tuple[Point, ...]] = []
    for mark in marks:
        if isinstance(mark, Box):
            points += [mark.centre.shifted(side * mark.width / 2, side * mark.height / 2) for side in (-1, 1)]
        elif isinstance(mark, Text):
            width = mark.width
            left = mark.anchor.shifted(-width / 2 if mark.centred else 0, -mark.size * 0.6)
            points += [left, left.shifted(width, mark.size * 1.2)]
        elif isinstance(mark, Curve) and len(mark.points) > 2:
            points += mark.points[::2]
            bends += (mark.points[index : index + 3] for index in range(0, len(mark.points) - 2, 2))
        else:
            points += mark.points
    inner = Bounds.around(points)  # A bend can leave these bounds only if its control point does.
    bulges = (point for bend in bends if not inner.holds(bend[1]) for point in along(bend))
    return Bounds.around([Point(*inner[:2]), Point(*inner[2:]), *bulges])
