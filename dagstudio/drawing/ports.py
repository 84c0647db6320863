"""Spreads the ends of edges round a node, so that no arrowhead hides another.

An edge aims at its node's centre unless that would crowd a neighbour. Then it aims a little to one side. The ends
keep their order round the node, so spreading them adds no crossing.
"""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from dagstudio.drawing.marks import on_quadratic
from dagstudio.drawing.shapes import RADIUS, NodeShape
from dagstudio.project import Point

MOST_ENDS = 48  # More would not fit round a node however they were spread.
_GREATEST_SHIFT = 0.24  # of a node's width and height together
_HEAD_ROOM, _TAIL_ROOM = 11.5, 5.0
_HEAD_MIDDLE = 7.0  # pixels outside the outline
_STEADY = 200.0  # An edge that is exactly level or upright is this much harder to move.


class Arrival(NamedTuple):
    source: Point  # a point from whose direction the edge comes
    marked: bool  # with an arrowhead or a circle


def arrival(node: NodeShape, other_end: Point, control: Point | None, marked: bool) -> Arrival:
    if control is None:
        return Arrival(other_end, marked)
    # A curve has already turned a little by the time it leaves the node.
    time = min(0.5, (node.width + node.height) / 6 / (math.dist(node.centre, control) or 1))
    return Arrival(on_quadratic(node.centre, control, other_end, time), marked)


def aims(node: NodeShape, arrivals: Sequence[Arrival]) -> list[Point]:
    """For each arrival, the point inside the node at which it should aim."""
    centre, count = node.centre, len(arrivals)
    points = [centre] * count
    if not 2 <= count <= MOST_ENDS:
        return points
    angles = [math.atan2(source.y - centre.y, source.x - centre.x) for source, _ in arrivals]
    sequence = sorted(range(count), key=angles.__getitem__)
    radii = [_radius(node, angle) for angle in angles]
    gaps = [
        (angles[second] - angles[first]) % math.tau * min(radii[first], radii[second])
        for first, second in pairwise([*sequence, sequence[0]])
    ]
    if min(gaps) >= _HEAD_ROOM:
        return points
    start = gaps.index(max(gaps)) + 1  # The circle is opened at its widest gap.
    sequence = sequence[start:] + sequence[:start]
    places = [0.0, *accumulate((gaps[start:] + gaps[:start])[:-1])]
    rooms = [_HEAD_ROOM if arrivals[end].marked else _TAIL_ROOM for end in sequence]
    least = [0.0, *accumulate((first + second) / 2 for first, second in pairwise(rooms))]
    sources = (arrivals[end].source for end in sequence)
    weights = [_STEADY if source.x == centre.x or source.y == centre.y else 1.0 for source in sources]
    for squeeze in (1.0, 0.85, 0.7, 0.55, 0.4):  # Ends settle for less room rather than miss the node.
        slack = [place - squeeze * needed for place, needed in zip(places, least, strict=True)]
        shifts = [after - before for before, after in zip(slack, _rising(slack, weights), strict=True)]
        if max(map(abs, shifts)) <= _GREATEST_SHIFT * (node.width + node.height):
            break
    for end, shift in zip(sequence, shifts, strict=True):
        if abs(shift) > 0.4:
            points[end] = _beside_centre(node, angles[end], shift)
    return points


def _radius(node: NodeShape, angle: float) -> float:
    """About how far from the centre an arrowhead lies. Roles change the corners, and must not move an edge."""
    across, down = node.width / 2 + _HEAD_MIDDLE, node.height / 2 + _HEAD_MIDDLE
    return ((math.cos(angle) / across) ** 4 + (math.sin(angle) / down) ** 4) ** -0.25


def _beside_centre(node: NodeShape, angle: float, shift: float) -> Point:
    """A point inside the node that is `shift` to the side as seen from `angle`, or as near that as can be."""
    x, y = -math.sin(angle), math.cos(angle)
    if node.form:  # The furthest point, in this direction, of an ellipse that fits even in a diamond.
        across, down = node.width / 3, node.height / 3
        furthest = Point(x * across**2, y * down**2).scaled(1 / math.hypot(x * across, y * down))
    else:
        corner = Point(math.copysign(node.width / 2 - RADIUS, x), math.copysign(node.height / 2 - RADIUS, y))
        furthest = corner.shifted(0.8 * RADIUS * x, 0.8 * RADIUS * y)
    share = max(-1.0, min(1.0, shift / (furthest.x * x + furthest.y * y)))
    return node.centre.shifted(*furthest.scaled(share))


def _rising(values: Sequence[float], weights: Sequence[float]) -> list[float]:
    """The nearest non-decreasing sequence, by pooling adjacent violators."""
    pools: list[tuple[float, float, int]] = []
    for mean, weight in zip(values, weights, strict=True):
        size = 1
        while pools and pools[-1][0] > mean:
            other_mean, other_weight, other_size = pools.pop()
            mean = (mean * weight + other_mean * other_weight) / (weight + other_weight)
            weight += other_weight
            size += other_size
        pools.append((mean, weight, size))
    return [mean for mean, _, size in pools for _ in range(size)]
