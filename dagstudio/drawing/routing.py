"""How an edge that the user has not bent gets round the nodes in its way.

A quadratic with its control point `lift` off the middle of the chord passes 2t(1 - t)·lift beside the
chord at t. Each node near the chord therefore rules out one interval of lifts.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import chain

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
        self._outlines = list(map(_outline, self._shapes))
        self.margin = max((math.hypot(s.width, s.height) / 2 for s in self._shapes), default=0)

    def touches(self, shape: NodeShape) -> bool:
        reach = shape.width / 2 + self.margin
        first, last = (bisect_left(self._xs, shape.centre.x + side * reach) for side in (-1, 1))
        return any(room_needed(shape, other, 0) > 1 for other in self._shapes[first:last])

    def blocks(self, start: Point, end: Point) -> bool:
        return start != end and any(low < 0 < high for low, high in self._ruled_out(start, end, 0.0))

    def lift(self, start: Point, end: Point, preferred: float = 0.0) -> float:
        """The clear lift nearest to `preferred` (or to its mirror image), else `preferred`."""
        length = math.dist(start, end)
        if not length:
            return preferred
        if not preferred and not self.blocks(start, end):
            return 0.0
        least, most = abs(preferred) / 2, min(MAX_LIFT, 1.2 * length)
        ruled_out = list(self._ruled_out(start, end, most))
        options = [preferred, -preferred, *chain.from_iterable(ruled_out)]
        options = [lift for lift in options if least <= abs(lift) <= most]
        for low, high in ruled_out:
            options = [lift for lift in options if not low < lift < high]
        return min(options, key=lambda lift: abs(abs(lift) - abs(preferred)), default=preferred)

    def _ruled_out(self, start: Point, end: Point, most: float) -> Iterator[tuple[float, float]]:
        """At least the intervals that hold a lift of up to `most` either way. Most of a redraw is spent here."""
        (start_x, start_y), (end_x, end_y), length = start, end, math.dist(start, end)
        cos, sin = (end_x - start_x) / length, (end_y - start_y) / length
        reach = most / 2 + CLEARANCE + self.margin
        first = bisect_left(self._xs, min(start_x, end_x) - reach)
        last = bisect_left(self._xs, max(start_x, end_x) + reach)
        for centre_x, centre_y, half_width, half_height, radius in self._outlines[first:last]:
            x, y = centre_x - start_x, centre_y - start_y
            if not (-reach < y * cos - x * sin < reach and 0 < x * cos + y * sin < length):
                continue
            if centre_x == end_x and centre_y == end_y:
                continue
            low, high = math.inf, -math.inf
            for dx in (x - half_width, x + half_width):
                for dy in (y - half_height, y + half_height):
                    time = (dx * cos + dy * sin) / length
                    time = 0.03 if time < 0.03 else 0.97 if time > 0.97 else time
                    across, bulge = dy * cos - dx * sin, 2 * time * (1 - time)
                    if (lift := (across - radius - CLEARANCE) / bulge) < low:
                        low = lift
                    if (lift := (across + radius + CLEARANCE) / bulge) > high:
                        high = lift
            if low <= most and high >= -most:
                yield low, high


def _outline(shape: NodeShape) -> tuple[float, float, float, float, float]:
    """It is close to four circles, one in each corner: the centre, their offsets and their radius."""
    radius = min(shape.height / 2, 12.0)  # Roles must not move an edge.
    return *shape.centre, shape.width / 2 - radius, shape.height / 2 - radius, radius
