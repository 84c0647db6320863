"""What nodes and edges look like."""

import math
from collections.abc import Collection
from enum import Enum, auto
from functools import cache

from dagstudio.causal.colouring import Colouring
from dagstudio.drawing.marks import Box, Curve, Mark, Pen, Polygon, Text
from dagstudio.drawing.shapes import FORMS, EdgeShape, NodeShape
from dagstudio.drawing.text import LINE_HEIGHT
from dagstudio.drawing.theme import Theme, ink_on
from dagstudio.graph import Edge, Kind, Role
from dagstudio.project import EdgeInfo, Point

BADGES = {Role.EXPOSURE: "E", Role.OUTCOME: "O", Role.SELECTED: "S"}
_USUAL = EdgeInfo()
_DASHED = (6.0, 4.0)
_DASH_DOT = (13.0, 3.0, 3.0, 3.0)  # for biasing paths, where there is no colour


class Status(Enum):
    """Later ones are drawn on top."""

    PLAIN = auto()  # no question has been asked
    CLOSED = auto()
    BIASING = auto()
    CAUSAL = auto()
    BOTH = auto()
    CYCLE = auto()
    BACKWARD = auto()  # against the time tiers

    @staticmethod
    def of(edge: Edge, colouring: Colouring | None) -> "Status":
        if colouring is None:
            return Status.PLAIN
        if edge in colouring.biasing:
            return Status.BOTH if edge in colouring.causal else Status.BIASING
        return Status.CAUSAL if edge in colouring.causal else Status.CLOSED


def paint_node(shape: NodeShape, roles: Collection[Role], theme: Theme) -> list[Mark]:
    conditioned = Role.ADJUSTED in roles or Role.SELECTED in roles
    hidden = Role.LATENT in roles
    fill = theme.conditioned if conditioned else theme.paper if hidden else theme.node
    fill = theme.exposure if Role.EXPOSURE in roles else theme.outcome if Role.OUTCOME in roles else fill
    pen = Pen(
        theme.ink if conditioned else theme.muted, 2.4 if conditioned else 1.3, (4.0, 3.0) if hidden else ()
    )
    ink = theme.muted if hidden else theme.ink
    if shape.colour and theme.coloured:
        fill, ink = shape.colour, ink_on(shape.colour)
    marks: list[Mark] = []
    if theme.outlines or conditioned or hidden:
        polygon = shape.form in ("hexagon", "diamond")
        marks = [
            Polygon(shape.corners, fill, pen)
            if polygon
            else Box(*shape[:4], fill, pen, oval=bool(shape.form))
        ]
    letters = [
        letter
        for role, letter in BADGES.items()
        if role in roles and (theme.outlines or role is Role.SELECTED)
    ]
    bold = not theme.outlines and (Role.EXPOSURE in roles or Role.OUTCOME in roles)
    first = -(len(shape.lines) - 1) / 2
    for row, line in enumerate(shape.lines):
        spot = shape.centre.shifted(6.5 if letters else 0, (first + row) * LINE_HEIGHT)
        marks.append(Text(spot, line, ink, bold=bold))
    for place, letter in enumerate(letters):  # Inside the outline, where no arrowhead can be hidden.
        spot = shape.centre.shifted(
            -shape.width / 2 / FORMS.get(shape.form, (1, 1))[0] + 10.5, 13 * place - 6.5 * (len(letters) - 1)
        )
        marks += [Box(spot, 13, 13, 6.5, theme.ink, None), Text(spot, letter, theme.paper, 9, bold=True)]
    return marks


@cache
def _pens(status: Status, kind: Kind, theme: Theme) -> tuple[Pen, ...]:
    dashes = _DASHED if kind is Kind.BIDIRECTED else ()
    if theme.coloured:
        causal = Pen(theme.causal, 3.0)
        biasing = Pen(theme.biasing, 2.0, dashes)
        rails = (Pen(theme.biasing, 8.0), Pen(theme.paper, 5.0))
        both: tuple[Pen, ...] = (*rails, causal)
    else:
        causal = Pen(theme.causal, 2.2)
        biasing = Pen(theme.biasing, 2.6, dashes or _DASH_DOT)
        both = (causal, Pen(theme.biasing, 4.4, (7.0, 9.0)))
    return {
        Status.PLAIN: (Pen(theme.muted, 1.5, dashes),),
        Status.CLOSED: (Pen(theme.faint, 1.1, dashes),),
        Status.CAUSAL: (causal,),
        Status.BIASING: (biasing,),
        Status.BOTH: both,
        Status.BACKWARD: (Pen(theme.warning, 3.0, (2.0, 3.0)),),
        Status.CYCLE: (Pen(theme.warning, 3.6),),
    }[status]


def paint_edge(
    shape: EdgeShape, kind: Kind, status: Status, theme: Theme, info: EdgeInfo = _USUAL
) -> list[Mark]:
    return stroke_edge(shape, theme, *_pens(status, kind, theme))


def stroke_edge(shape: EdgeShape, theme: Theme, *pens: Pen) -> list[Mark]:
    marks: list[Mark] = [Curve(shape.points, pen) for pen in pens]
    colour = pens[-1].colour
    for mark, tip, base in shape.ends:
        if mark == ">":
            dx, dy = (base.y - tip.y) * 0.4, (tip.x - base.x) * 0.4
            marks.append(
                Polygon((tip, Point(base.x + dx, base.y + dy), Point(base.x - dx, base.y - dy)), colour)
            )
        elif mark == "@":
            size = math.dist(tip, base)
            marks.append(Box(tip.towards(base, 0.5), size, size, size / 2, theme.paper, Pen(colour, 1.5)))
    return marks
