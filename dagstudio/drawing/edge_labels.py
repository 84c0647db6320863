"""An edge's label. It stands beside the shaft and has no backing, so it covers nothing."""

import math

from dagstudio.drawing.marks import Bounds, Mark, along, text_block
from dagstudio.drawing.shapes import EdgeShape, added_width
from dagstudio.drawing.text import typeset
from dagstudio.project import EdgeInfo, Point

_SIZE, _LINE_HEIGHT = 13.0, 15.0
_GAP = 5.0  # from the middle of a usual shaft
_STEP = 3.0


def _outward(shape: EdgeShape) -> Point:
    """At right angles to the edge at its middle: on the outside of a curve, or else upwards or to the right."""
    samples = along(shape.points)
    before, after = samples[len(samples) // 2 - 1], samples[(len(samples) + 1) // 2]
    length = math.dist(before, after)
    if not length:
        return Point(0, -1)
    normal = Point((after.y - before.y) / length, (before.x - after.x) / length)
    middle, chord = shape.middle, samples[0].towards(samples[-1], 0.5)
    bulge = normal.x * (middle.x - chord.x) + normal.y * (middle.y - chord.y)
    preference = bulge if abs(bulge) > 2 else 0.1 * normal.x - normal.y
    return normal if preference > 0 else normal.scaled(-1)


def label_box(shape: EdgeShape, info: EdgeInfo, lift: float = 0.0) -> Bounds:
    """Beside the middle of the edge, or further from it by `lift`."""
    lines, normal = typeset(info.label), _outward(shape)
    across, down = max(line.width(_SIZE) for line in lines) / 2, len(lines) * _LINE_HEIGHT / 2
    reach = abs(normal.x) * across + abs(normal.y) * down + _GAP + added_width(info) / 2 + lift
    x, y = shape.middle.shifted(*normal.scaled(reach))
    return Bounds(x - across, y - down, x + across, y + down)


def label_marks(shape: EdgeShape, info: EdgeInfo, colour: str) -> list[Mark]:
    """Where the edge is too short for its label, the label steps out from between the two nodes."""
    if not info.label.strip():
        return []
    lift = 0.0
    while any(map((box := label_box(shape, info, lift)).meets, shape.nodes)):
        lift += _STEP + lift / 10
    return [*text_block(box.centre, typeset(info.label), colour, _SIZE, line_height=_LINE_HEIGHT)]
