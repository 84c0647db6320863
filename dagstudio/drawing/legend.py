"""The key to a diagram."""

from collections.abc import Collection
from enum import Enum, auto
from typing import TypeAlias

from dagstudio.drawing.marks import Mark, Text
from dagstudio.drawing.paint import Status, paint_edge, paint_node
from dagstudio.drawing.shapes import NodeShape, edge_shape
from dagstudio.drawing.text import text_width
from dagstudio.drawing.theme import Theme
from dagstudio.graph import Kind, Role
from dagstudio.project import Point


class Sign(Enum):
    INDICATOR = auto()


Subject: TypeAlias = Role | Sign | Status | Kind
_MEANINGS: dict[Subject, str] = {
    Role.EXPOSURE: "exposure",
    Role.OUTCOME: "outcome",
    Role.ADJUSTED: "adjusted",
    Role.SELECTED: "selected",
    Role.LATENT: "unobserved",
    Sign.INDICATOR: "whether recorded",
    Status.CAUSAL: "open causal path",
    Status.DIRECT: "direct path",
    Status.INDIRECT: "indirect path",
    Status.DIRECT_AND_INDIRECT: "direct and indirect",
    Status.BIASING: "open biasing path",
    Status.BOTH: "on both",
    Status.CLOSED: "on no open path",
    Status.CYCLE: "cycle",
    Status.BACKWARD: "runs back in time",
    Kind.BIDIRECTED: "hidden common cause",
    Kind.UNDIRECTED: "direction unknown",
    Kind.CIRCLE_ARROW: "cause or confounded",
    Kind.CIRCLES: "both ends unknown",
}
_SIZE, _ROW, _GAP = 12.0, 24.0, 12.0


def legend(subjects: Collection[Subject], theme: Theme, corner: Point, width: float) -> list[Mark]:
    """Entries flow from `corner` to the right, and wrap at `width`."""
    entries = [
        (subject, text)
        for subject, text in _MEANINGS.items()
        if subject in subjects and (theme.outlines or subject not in (Role.EXPOSURE, Role.OUTCOME))
    ]
    marks: list[Mark] = []
    x, y = 0.0, _ROW / 2
    for subject, text in entries:
        sample = 28.0 if isinstance(subject, Role | Sign) else 34.0
        needed = sample + 6 + text_width(text, _SIZE)
        if x and x + needed > width:
            x, y = 0.0, y + _ROW
        left = corner.shifted(x, y)
        marks += _sample(subject, left, sample, theme)
        marks.append(Text(left.shifted(sample + 6, 0), text, theme.muted, _SIZE, centred=False))
        x += needed + _GAP
    return marks


def _sample(subject: Subject, left: Point, width: float, theme: Theme) -> list[Mark]:
    if isinstance(subject, Sign):
        return paint_node(NodeShape(left.shifted(width / 2, 0), width, 19, 9.5, is_indicator=True), [], theme)
    if isinstance(subject, Role):
        radius = 1.0 if subject in (Role.ADJUSTED, Role.SELECTED) else 9.5
        return paint_node(NodeShape(left.shifted(width / 2, 0), width, 19, radius), [subject], theme)
    kind, status = (subject, Status.PLAIN) if isinstance(subject, Kind) else (Kind.DIRECTED, subject)
    shape = edge_shape(NodeShape(left, 0, 0, 0), kind, NodeShape(left.shifted(width, 0), 0, 0, 0))
    return paint_edge(shape, kind, status, theme)
