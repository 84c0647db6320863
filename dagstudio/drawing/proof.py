"""A figure arranged for its page, and whether it is fit to print."""

from itertools import pairwise
from typing import NamedTuple

from dagstudio.drawing.figure import Figure, figure
from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.marks import Bounds, along
from dagstudio.drawing.page import laid_out_for_page, page_box, placed_for_page
from dagstudio.drawing.placement import uncrowded
from dagstudio.drawing.sketch import sketch_of
from dagstudio.project import Document
from dagstudio.project.settings import Arrangement, FigureSettings

SMALLEST_PRINT = 7.0  # points
_SHRINKAGE = 0.75  # of a large size that was asked for, as on a slide
_WORTHWHILE = 1.05  # A smaller gain in size is no reason to give up the author's own arrangement.
_FEW_BURIED = 2  # Nor are so few edges behind nodes.
_MOST_EDGES = 300  # In a larger diagram they are not counted.


class Proof(NamedTuple):
    document: Document
    figure: Figure
    buried: int  # edges that pass behind a node, and so seem to end there
    given_up: "Proof | None" = None  # the author's own arrangement, where it was hard to read


def _acceptable_size(settings: FigureSettings) -> float:
    asked = settings.font_size or SMALLEST_PRINT
    return max(min(asked, SMALLEST_PRINT), _SHRINKAGE * asked)


def is_smaller(size: float, other: float) -> bool:
    """As the sizes are shown, to one decimal."""
    return round(size, 1) < round(other, 1)


def _buried_edges(document: Document) -> int:
    if len(document.edges) > _MOST_EDGES:
        return 0
    geometry, buried = Geometry.of(uncrowded(sketch_of(placed_for_page(document)).document)), 0
    for edge, shape in geometry.edges.items():
        course = along(shape.points)
        steps = 64 // len(course)
        points = [
            start.towards(end, step / steps) for start, end in pairwise(course) for step in range(steps)
        ]
        reach = Bounds.around(course).padded(1)
        others = (node for name, node in geometry.nodes.items() if name not in (edge.tail, edge.head))
        buried += any(min(map(node.distance, points)) < -1 for node in others if node.bounds.meets(reach))
    return buried


def _as_it_stands(document: Document) -> Proof:
    return Proof(document, figure(document), _buried_edges(document))


def proof(document: Document, arrangement: Arrangement) -> Proof:
    if arrangement not in ("legible", "drawn"):
        return _as_it_stands(laid_out_for_page(document, arrangement))
    drawn = _as_it_stands(document)
    size, acceptable = drawn.figure.font_size, _acceptable_size(document.figure)
    too_small, tangled = is_smaller(size, acceptable), drawn.buried > _FEW_BURIED
    if arrangement == "drawn" or not page_box(document.figure) or not (too_small or tangled):
        return drawn
    afresh = proof(document, "auto")
    if too_small:
        better = not is_smaller(afresh.figure.font_size, min(_WORTHWHILE * size, acceptable))
    else:
        better = not is_smaller(afresh.figure.font_size, acceptable) and afresh.buried <= drawn.buried / 2
    return afresh._replace(given_up=drawn) if better else drawn
