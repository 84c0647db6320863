"""What groups look like: a frame round an expanded one, and a stack of cards behind a collapsed one."""

from collections.abc import Container, Iterable, Sequence
from itertools import compress
from typing import NamedTuple

from dagstudio.drawing.captions import tag
from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.marks import Bounds, Box, Mark, Pen, extent, text_block
from dagstudio.drawing.shapes import NodeShape
from dagstudio.drawing.sketch import Sketch
from dagstudio.drawing.text import typeset
from dagstudio.drawing.theme import Theme, mix
from dagstudio.graph import Roles
from dagstudio.project import Point, groups

DIMMED = 0.16  # the opacity of what is out of focus
_SIDE, _TOP, _HALO = 8.0, 22.0, 6.0
_TITLE_TRIALS = 4
_WIDEST_TITLE = 40  # characters
_HUES = (
    "#2f7fd1",
    "#d98a1f",
    "#7d5bd0",
    "#1f9e9e",
    "#8a8f2a",
    "#a8683f",
)  # apart from the paths' green and magenta


class Frame(NamedTuple):
    """A group with other variables in its midst has a box for each member, in place of one for all."""

    group: str
    members: Sequence[str]
    boxes: Sequence[Bounds]
    title: Point

    @property
    def caption(self) -> str:
        return self.group if len(self.group) <= _WIDEST_TITLE else f"{self.group[:_WIDEST_TITLE]}…"

    def title_marks(self, colour: str = "") -> list[Mark]:
        return [*text_block(self.title, typeset(self.caption, width=10_000), colour)]

    def title_holds(self, point: Point) -> bool:
        return extent(self.title_marks()).holds(point)


def frames(geometry: Geometry) -> list[Frame]:
    found = []
    for group, names in groups.members(geometry.document).items():
        shapes = [geometry.nodes[name] for name in names]
        inner = Bounds.around(corner for shape in shapes for corner in shape.extremes)
        frame = Frame(group, names, (), Point(inner.centre.x, inner.top - _TOP / 2))
        title_width = extent(frame.title_marks()).width
        half = max(inner.width, title_width) / 2 + _SIDE
        box = Bounds(inner.centre.x - half, inner.top - _TOP, inner.centre.x + half, inner.bottom + _SIDE)
        inside = set(names)
        if any(_touches(box, shape) for name, shape in geometry.nodes.items() if name not in inside):
            halos = [Bounds.around(shape.extremes).padded(_HALO) for shape in shapes]
            found.append(frame._replace(boxes=halos, title=_title_spot(frame, halos, geometry)))
        else:
            corner = Point(box.left + _SIDE + title_width / 2, frame.title.y)  # Fewest edges pass there.
            found.append(frame._replace(boxes=[box], title=corner))
    return found


def _title_spot(frame: Frame, halos: Sequence[Bounds], geometry: Geometry) -> Point:
    """Above the highest member that has room for it, or else below one."""
    ordered = sorted(halos, key=lambda halo: (halo.top, halo.left))[:_TITLE_TRIALS]
    spots = [Point(halo.centre.x, halo.top - 9) for halo in ordered]
    spots += [Point(halo.centre.x, halo.bottom + 9) for halo in ordered]
    for spot in spots:
        room = extent(frame._replace(title=spot).title_marks()).padded(4)
        if not any(_touches(room, shape) for shape in geometry.nodes.values()):
            return spot
    return spots[0]


def _touches(box: Bounds, shape: NodeShape) -> bool:
    return (
        2 * abs(shape.centre.x - box.centre.x) < shape.width + box.width - 8
        and 2 * abs(shape.centre.y - box.centre.y) < shape.height + box.height - 8
    )


def frame_marks(shown: Sequence[Frame], theme: Theme, dimmed: Container[object] = ()) -> list[Mark]:
    marks: list[Mark] = []
    for number, frame in enumerate(shown):
        hue = _HUES[number % len(_HUES)] if theme.coloured else theme.faint
        strength = 0.08 if len(frame.boxes) == 1 else 0.25
        fill, pen = mix(theme.paper, hue, strength), Pen(mix(theme.paper, hue, 0.5), 1.0)
        lit = [name not in dimmed for name in frame.members]
        boxes = compress(frame.boxes, lit if len(frame.boxes) > 1 else [any(lit)])
        marks += [Box(box.centre, box.width, box.height, 12, fill, pen) for box in boxes]
        ink = mix(theme.ink, hue, 0.6)
        marks += frame.title_marks(ink if any(lit) else mix(theme.paper, ink, DIMMED))
    return marks


def stack_marks(nodes: Iterable[str], geometry: Geometry, theme: Theme) -> list[Mark]:
    return [
        Box(
            shape.centre.shifted(offset, offset),
            shape.width,
            shape.height,
            shape.radius,
            theme.node,
            Pen(theme.faint),
        )
        for shape in map(geometry.nodes.__getitem__, nodes)
        for offset in (7, 3.5)
    ]


def part_role_marks(sketch: Sketch, geometry: Geometry, roles: Roles, theme: Theme) -> list[Mark]:
    """A tag under a collapsed group in which only some are adjusted, unobserved or selected."""
    marks: list[Mark] = []
    for node, names in sketch.folded.items():
        counts = {"adjusted": roles.adjusted, "unobserved": roles.latent, "selected": roles.selected}
        some = [
            f"{count} {title}"
            for title, holders in counts.items()
            if 0 < (count := len(holders & set(names))) < len(names)
        ]
        if some:
            shape = geometry.nodes[node]
            marks += tag(
                shape.centre.shifted(0, shape.height / 2 + 17), ", ".join(some), theme.conditioned, theme.ink
            )
    return marks
