"""The outline of a node, and an edge trimmed to the outlines at its ends."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from dagstudio.causal.worlds import fixed_half
from dagstudio.drawing.marks import Bounds, along, on_quadratic
from dagstudio.drawing.maths import Runs
from dagstudio.drawing.text import LINE_HEIGHT, Line, typeset, wrap
from dagstudio.graph import Kind
from dagstudio.project import Document, EdgeInfo, Point

FORMS = {
    "ellipse": (1.15, 1.25),
    "hexagon": (1.1, 1.0),
    "diamond": (1.4, 1.7),
}  # how much more room each needs
RADIUS = 14.5
_ROOM_A_HEAD, _MOST_HEADS = 7.5, 30
END_GAP = 2.0
USUAL_WIDTH = 1.5  # of an edge, in pixels
THINNEST, BROADEST = 0.5, 5.0  # as multiples of that
MARK_LENGTH = {">": 12.0, "@": 9.0, "-": 0.0}


class NodeShape(NamedTuple):
    centre: Point
    width: float
    height: float
    radius: float
    lines: tuple[str, ...] = ()
    form: str = ""  # one of FORMS, or the rounded box
    colour: str = ""
    runs: tuple[Runs, ...] = ()  # of each line, where the label holds maths
    is_indicator: bool = False
    half: int = 0  # −1 for the left half of a split node, and 1 for the right

    @property
    def half_outline(self) -> tuple[Point, ...]:
        """Flat where the node was cut, and round at the other end."""
        across, down = self.width / 2, self.height / 2
        depth = min(down, across)
        angles = (math.pi * step / 24 for step in range(25))
        arc = ((across - depth + depth * math.sin(angle), -down * math.cos(angle)) for angle in angles)
        return tuple(
            self.centre.shifted(self.half * x, y) for x, y in ((-across, -down), *arc, (-across, down))
        )

    @property
    def corners(self) -> tuple[Point, ...]:
        """Of a hexagon, or of a diamond, which is one with no flat part."""
        across, down = self.width / 2, self.height / 2
        flat = across - down * 0.7 if self.form == "hexagon" else 0
        offsets = ((-across, 0), (-flat, -down), (flat, -down), (across, 0), (flat, down), (-flat, down))
        return tuple(self.centre.shifted(*offset) for offset in dict.fromkeys(offsets))

    def distance(self, point: Point) -> float:
        """From the outline; negative inside."""
        if self.form:
            x, y, across, down = (
                abs(point.x - self.centre.x),
                abs(point.y - self.centre.y),
                self.width / 2,
                self.height / 2,
            )
            if self.form == "ellipse":
                return math.hypot(x, y) * (1 - 1 / math.hypot(x / across, y / down)) if x or y else -down
            slant = down * 0.7 if self.form == "hexagon" else across
            return max(y - down, ((x - across) * down + y * slant) / math.hypot(down, slant))
        dx = abs(point.x - self.centre.x) - self.width / 2 + self.radius
        dy = abs(point.y - self.centre.y) - self.height / 2 + self.radius
        return (math.hypot(dx, dy) if dx > 0 and dy > 0 else max(dx, dy)) - self.radius

    @property
    def extremes(self) -> tuple[Point, Point]:
        """The top left and the bottom right of the box round it."""
        across, down = self.width / 2, self.height / 2
        return self.centre.shifted(-across, -down), self.centre.shifted(across, down)

    @property
    def bounds(self) -> Bounds:
        (x, y), across, down = self.centre, self.width / 2, self.height / 2
        return Bounds(x - across, y - down, x + across, y + down)

    def grown(self, margin: float) -> "NodeShape":
        return NodeShape(self.centre, self.width + 2 * margin, self.height + 2 * margin, self.radius + margin)


def caption_lines(document: Document, name: str) -> tuple[Line, ...]:
    """A label may hold maths. A name never does."""
    caption = document.caption(name)
    return tuple(map(Line, wrap(name))) if caption == name else typeset(caption)


def node_shape(document: Document, name: str) -> NodeShape:
    """The size never depends on the roles, so a toggle moves nothing."""
    if name.startswith("do(") and name == fixed_half(name[3:-1]) and name[3:-1] in document.nodes:
        own, other = _whole_shape(document, name), _whole_shape(document, name[3:-1])
        return own._replace(
            width=max(34.0, own.width - 12), height=max(own.height, other.height), form="", half=1
        )
    shape = _whole_shape(document, name)
    return shape._replace(form="", half=-1) if fixed_half(name) in document.nodes else shape


def _whole_shape(document: Document, name: str) -> NodeShape:
    variable = document.variables[name]
    lines = caption_lines(document, name)
    width = max(46.0, max(map(Line.width, lines)) + (31 if variable.indicates else 25))
    height = len(lines) * LINE_HEIGHT + 13
    structure = document.graph.structure
    heads = min(structure.parents[structure.index[name]].bit_count(), _MOST_HEADS)
    lacking = _ROOM_A_HEAD * heads - width - height
    if lacking > 0:  # A hub grows until its arrowheads fit round it.
        width += 0.6 * lacking
        height += 0.4 * lacking
    roles = document.graph.roles
    boxed = name in roles.adjusted or name in roles.selected
    wider, taller = FORMS.get(variable.shape, (1, 1))
    return NodeShape(
        document.position(name),
        width * wider,
        height * taller,
        2.0 if boxed else RADIUS,
        tuple(line.text for line in lines),
        "" if boxed else variable.shape,
        variable.colour,
        tuple(line.runs for line in lines) if any(line.runs for line in lines) else (),
        bool(variable.indicates),
    )


def added_width(info: EdgeInfo) -> float:
    """In pixels. The same is added whatever path the edge is on, so that open paths stay the heavier."""
    return (min(max(info.width or 1.0, THINNEST), BROADEST) - 1) * USUAL_WIDTH


class EdgeEnd(NamedTuple):
    mark: str  # as in `Kind.marks`
    tip: Point
    base: Point

    def triangle(self, shaft_width: float) -> tuple[Point, Point, Point]:
        """Of an arrowhead, which stands out from a broad shaft too."""
        tip, base, spread = self.tip, self.base, max(0.4, 0.2 + shaft_width / 16)
        dx, dy = (base.y - tip.y) * spread, (tip.x - base.x) * spread
        return tip, base.shifted(dx, dy), base.shifted(-dx, -dy)


class EdgeShape(NamedTuple):
    points: tuple[Point, ...]  # as in `Curve`
    ends: tuple[EdgeEnd, ...]
    nodes: tuple[Bounds, ...] = ()  # at its ends, for a label to keep clear of

    @property
    def middle(self) -> Point:
        samples = along(self.points)
        return samples[(len(samples) - 1) // 2].towards(samples[len(samples) // 2], 0.5)

    def distance(self, point: Point) -> float:
        samples = [self.ends[0].tip, *along(self.points), self.ends[1].tip]
        return min(segment_distance(point, start, end) for start, end in pairwise(samples))


def segment_distance(point: Point, start: Point, end: Point) -> float:
    share = min(1.0, max(0.0, point.relative_to(start, end).x))
    return math.dist(point, start.towards(end, share))


def edge_shape(
    tail: NodeShape,
    kind: Kind,
    head: NodeShape,
    controls: Sequence[Point] = (),
    aims: tuple[Point, Point] | None = None,
) -> EdgeShape:
    """The edge runs between `aims`, which lie inside its nodes and are by default their centres."""
    start, end = aims or (tail.centre, head.centre)
    if not controls:
        return _straight(tail, kind, head, start, end)
    points = [start]
    for control, following in pairwise(controls):
        points += [control, control.towards(following, 0.5)]
    points += [controls[-1], end]
    points, first = _trimmed(points, tail, kind.marks[0])
    points, last = _trimmed(points[::-1], head, kind.marks[1])
    return EdgeShape(tuple(points[::-1]), (first, last), (tail.bounds, head.bounds))


def _straight(tail: NodeShape, kind: Kind, head: NodeShape, start: Point, end: Point) -> EdgeShape:
    length = math.dist(start, end) or 1.0
    cuts, ends = [], []
    for node, mark, inside, other in ((tail, kind.marks[0], start, end), (head, kind.marks[1], end, start)):
        leaves = min(
            length, _way_out(node, inside, (other.x - inside.x) / length, (other.y - inside.y) / length)
        )
        base = inside.towards(other, (leaves + MARK_LENGTH[mark]) / length)
        cuts.append(inside.towards(other, (leaves + 0.8 * MARK_LENGTH[mark]) / length))
        ends.append(EdgeEnd(mark, inside.towards(other, leaves / length), base))
    return EdgeShape(tuple(cuts), tuple(ends), (tail.bounds, head.bounds))


def _way_out(node: NodeShape, start: Point, dx: float, dy: float) -> float:
    """How far a ray from inside goes until it is clear of the outline. It steps back from the box round the node."""
    x, y = start.x - node.centre.x, start.y - node.centre.y
    sides = ((node.width, x, dx), (node.height, y, dy))
    way = min(
        ((math.copysign(size / 2 + END_GAP, step) - at) / step for size, at, step in sides if step), default=0
    )
    for _ in range(12):
        excess = node.distance(start.shifted(way * dx, way * dy)) - END_GAP
        if excess < 0.2:
            break
        way -= excess
    return way


def _trimmed(points: list[Point], node: NodeShape, mark: str) -> tuple[list[Point], EdgeEnd]:
    """Cuts the start of a curve back to the node's outline, and further to make room for a mark."""
    while len(points) > 3 and node.distance(points[2]) < END_GAP:
        points = points[2:]
    start, control, end = points[:3]
    inside, outside = 0.0, 1.0
    for _ in range(int(math.dist(start, control) + math.dist(control, end)).bit_length() + 1):
        time = (inside + outside) / 2
        if node.distance(on_quadratic(start, control, end, time)) < END_GAP:
            inside = time
        else:
            outside = time
    tip = on_quadratic(start, control, end, outside)
    speed = 2 * math.dist(start.towards(control, outside), control.towards(end, outside))
    length = MARK_LENGTH[mark]
    time = min(1.0, outside + 0.8 * length / (speed or 1))
    cut = on_quadratic(start, control, end, time)
    base = tip.towards(cut, length / (math.dist(tip, cut) or 1))
    return [cut, control.towards(end, time), *points[2:]], EdgeEnd(mark, tip, base)
