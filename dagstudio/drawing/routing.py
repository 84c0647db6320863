"""How an edge that the user has not bent gets round the nodes in its way.

A quadratic with its control point `lift` off the middle of the chord passes 2t(1 - t)·lift beside the
chord at t. Each node near the chord therefore rules out one interval of lifts.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from dagstudio.drawing.shapes import NodeShape
from dagstudio.drawing.spacing import room_needed
from dagstudio.project import Point

MAX_LIFT = 260.0
CLEARANCE = 7.0
REACH = MAX_LIFT / 2 + CLEARANCE  # A node further than this from the chord cannot matter.


class Obstacles:
    def __init__(self, shapes: Iterable[NodeShape]) -> None:
        self._shapes = sorted(shapes)
        self._xs = [shape.centre.x for shape in self._shapes]
        self.margin = max((math.hypot(s.width, s.height) / 2 for s in self._shapes), default=0)

    def beside(self, start: Point, end: Point, reach: float) -> Iterator[NodeShape]:
        """At least the nodes within `reach` of the chord, other than those at its ends."""
        reach += self.margin
        first = bisect_left(self._xs, min(start.x, end.x) - reach)
        last = bisect_left(self._xs, max(start.x, end.x) + reach)
        top, bottom = min(start.y, end.y) - reach, max(start.y, end.y) + reach
        dx, dy = end.x - start.x, end.y - start.y
        limit, offset = reach * math.hypot(dx, dy), dx * start.y - dy * start.x
        for shape in self._shapes[first:last]:
            x, y = centre = shape.centre
            if top < y < bottom and -limit < dx * y - dy * x - offset < limit and centre not in (start, end):
                yield shape

    def touches(self, shape: NodeShape) -> bool:
        reach = shape.width / 2 + self.margin
        first, last = (bisect_left(self._xs, shape.centre.x + side * reach) for side in (-1, 1))
        return any(room_needed(shape, other, 0) > 1 for other in self._shapes[first:last])

    def blocks(self, start: Point, end: Point) -> bool:
        return start != end and any(low < 0 < high for low, high in self._ruled_out(start, end, CLEARANCE))

    def lift(self, start: Point, end: Point, preferred: float = 0.0) -> float:
        """The clear lift nearest to `preferred` (or to its mirror image), else `preferred`."""
        length = math.dist(start, end)
        if not length:
            return preferred
        if not preferred and not self.blocks(start, end):
            return 0.0
        ruled_out = list(self._ruled_out(start, end, REACH))
        options = [preferred, -preferred, *(bound for interval in ruled_out for bound in interval)]
        options = [lift for lift in options if abs(preferred) / 2 <= abs(lift) <= min(MAX_LIFT, 1.2 * length)]
        options.sort(key=lambda lift: abs(abs(lift) - abs(preferred)))
        return next(
            (lift for lift in options if not any(low < lift < high for low, high in ruled_out)), preferred
        )

    def _ruled_out(self, start: Point, end: Point, reach: float) -> Iterator[tuple[float, float]]:
        length = math.dist(start, end)
        cos, sin = (end.x - start.x) / length, (end.y - start.y) / length
        for shape in self.beside(start, end, reach):
            x, y = shape.centre.x - start.x, shape.centre.y - start.y
            if not 0 < x * cos + y * sin < length:
                continue
            # The outline is close to four circles, one in each corner. Roles must not move an edge.
            radius = min(shape.height / 2, 12.0)
            half_width, half_height = shape.width / 2 - radius, shape.height / 2 - radius
            lifts = []
            for dx in (x - half_width, x + half_width):
                for dy in (y - half_height, y + half_height):
                    time = min(0.97, max(0.03, (dx * cos + dy * sin) / length))
                    across, bulge = dy * cos - dx * sin, 2 * time * (1 - time)
                    lifts += [(across - radius - CLEARANCE) / bulge, (across + radius + CLEARANCE) / bulge]
            yield min(lifts), max(lifts)
