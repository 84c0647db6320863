"""What nodes and edges look like."""

import math
from collections.abc import Collection
from enum import Enum, auto
from functools import cache
from itertools import repeat

from dagstudio.drawing.edge_labels import label_marks
from dagstudio.drawing.marks import Bounds, Box, Curve, Mark, Pen, Polygon, Text, text_block
from dagstudio.drawing.shapes import FORMS, USUAL_WIDTH, EdgeShape, NodeShape, added_width
from dagstudio.drawing.text import Line
from dagstudio.drawing.theme import Theme, ink_on, mix, visible
from dagstudio.graph import Kind, Role
from dagstudio.project import EdgeInfo

BADGES = {Role.EXPOSURE: "E", Role.OUTCOME: "O", Role.SELECTED: "S"}
_INDICATOR_BADGE = "R"  # as the literature writes it
_USUAL = EdgeInfo()
_HAIRLINE = 0.75  # A finer line fades away.
_DASHED = (6.0, 4.0)
_DASH_DOT = (10.0, 2.5, 2.0, 2.5)  # for biasing paths, where there is no colour


class Status(Enum):
    """Later ones are drawn on top."""

    PLAIN = auto()  # no question has been asked
    CLOSED = auto()
    BIASING = auto()
    CAUSAL = auto()
    DIRECT = auto()
    INDIRECT = auto()
    DIRECT_AND_INDIRECT = auto()
    BOTH = auto()
    CYCLE = auto()
    BACKWARD = auto()  # against the time tiers


MEDIATED = frozenset({Status.DIRECT, Status.INDIRECT, Status.DIRECT_AND_INDIRECT})  # in place of CAUSAL


def paint_node(shape: NodeShape, roles: Collection[Role], theme: Theme) -> list[Mark]:
    conditioned = Role.ADJUSTED in roles or Role.SELECTED in roles
    hidden = Role.LATENT in roles
    fill = theme.conditioned if conditioned else theme.paper if hidden else theme.node
    fill = theme.exposure if Role.EXPOSURE in roles else theme.outcome if Role.OUTCOME in roles else fill
    pen = Pen(
        theme.ink if conditioned else theme.muted, 2.4 if conditioned else 1.3, (4.0, 3.0) if hidden else ()
    )
    ink = theme.muted if hidden else theme.ink
    if shape.is_indicator and theme.coloured:
        fill, pen = mix(theme.paper, theme.warning, 0.1), pen._replace(colour=theme.warning)
    if shape.colour and theme.coloured:
        fill, ink = shape.colour, ink_on(shape.colour)
    marks: list[Mark] = []
    if shape.half:
        marks = [Polygon(shape.half_outline, fill, pen)]
    elif theme.outlines or conditioned or hidden:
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
    letters = [_INDICATOR_BADGE] if shape.is_indicator else letters
    badge = theme.warning if shape.is_indicator else theme.ink
    bold = not theme.outlines and (Role.EXPOSURE in roles or Role.OUTCOME in roles)
    lines = [Line(text, runs) for text, runs in zip(shape.lines, shape.runs or repeat(()), strict=False)]
    marks += text_block(shape.centre.shifted(6.5 if letters else 0, 0), lines, ink, bold=bold)
    for place, letter in enumerate(letters):  # Inside the outline, where no arrowhead can be hidden.
        spot = shape.centre.shifted(
            -shape.width / 2 / FORMS.get(shape.form, (1, 1))[0] + 10.5, 13 * place - 6.5 * (len(letters) - 1)
        )
        marks += [Box(spot, 13, 13, 6.5, badge, None), Text(spot, letter, theme.paper, 9, bold=True)]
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
        causal = Pen(theme.causal, 3.2)
        biasing = Pen(theme.biasing, 2.4, dashes) if dashes else Pen(theme.biasing, 1.6, _DASH_DOT)
        both = (causal, Pen(theme.biasing, 6.4, (2.5, 5.5)))
    band = Pen(mix(theme.paper, theme.indirect, 0.32), 9.0)
    return {
        Status.PLAIN: (Pen(theme.muted, USUAL_WIDTH, dashes),),
        Status.CLOSED: (Pen(theme.faint, 1.1, dashes),),
        Status.CAUSAL: (causal,),
        Status.DIRECT: (causal,),
        Status.INDIRECT: (band, Pen(theme.indirect, 3.0 if theme.coloured else 1.4)),
        Status.DIRECT_AND_INDIRECT: (band, causal),
        Status.BIASING: (biasing,),
        Status.BOTH: both,
        Status.BACKWARD: (Pen(theme.warning, 3.0, (2.0, 3.0)),),
        Status.CYCLE: (Pen(theme.warning, 3.6),),
    }[status]


def paint_edge(
    shape: EdgeShape,
    kind: Kind,
    status: Status,
    theme: Theme,
    info: EdgeInfo = _USUAL,
    label_at: Bounds | None = None,
) -> list[Mark]:
    """An edge's own colour gives way on the shaft to one that means something, and keeps the head and label."""
    pens = _pens(status, kind, theme)
    if not (info.colour or info.width or info.label):
        return stroke_edge(shape, theme, *pens)
    pens = tuple(pen._replace(width=max(_HAIRLINE, pen.width + added_width(info))) for pen in pens)
    own = info.colour if theme.coloured else ""
    if own and status in (Status.PLAIN, Status.CLOSED):
        pens = (pens[0]._replace(colour=visible(own, theme)),)
    marks = stroke_edge(shape, theme, *pens, ends=visible(own, theme) if own else "")
    return marks + label_marks(shape, info, visible(own, theme, contrast=4.5) if own else theme.ink, label_at)


def stroke_edge(shape: EdgeShape, theme: Theme, *pens: Pen, ends: str = "") -> list[Mark]:
    """The marks at the ends have the colour `ends`, or else that of the last pen."""
    marks: list[Mark] = [Curve(shape.points, pen) for pen in pens]
    colour = ends or pens[-1].colour
    for end in shape.ends:
        mark, tip, base = end
        if mark == ">":
            marks.append(Polygon(end.triangle(pens[-1].width), colour))
        elif mark == "@":
            size = math.dist(tip, base)
            marks.append(Box(tip.towards(base, 0.5), size, size, size / 2, theme.paper, Pen(colour, 1.5)))
    return marks
