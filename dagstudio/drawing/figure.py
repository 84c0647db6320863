"""A whole diagram as marks, cropped to the drawing, ready for a picture format."""

from dataclasses import dataclass
from itertools import pairwise

from dagstudio.analysis import CausalAnalysis
from dagstudio.causal.colouring import Colouring
from dagstudio.drawing.captions import annotation_marks, tier_marks
from dagstudio.drawing.frames import frame_marks, frames, part_role_marks, stack_marks
from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.label_room import with_room_for_labels
from dagstudio.drawing.legend import Sign, Subject, legend
from dagstudio.drawing.marks import Bounds, Mark, Polygon, extent
from dagstudio.drawing.page import (
    MARGIN,
    NATURAL_SCALE,
    POINTS_A_MILLIMETRE,
    fitting_scale,
    page_box,
    placed_for_page,
)
from dagstudio.drawing.paint import MEDIATED, Status, paint_edge, paint_node
from dagstudio.drawing.placement import uncrowded
from dagstudio.drawing.sketch import Sketch, sketch_of
from dagstudio.drawing.text import FONT_SIZE
from dagstudio.drawing.theme import STYLES
from dagstudio.graph import Edge, Kind, Role
from dagstudio.project import Document, Point, tiers
from dagstudio.project.settings import FigureSettings


@dataclass(frozen=True)
class Figure:
    marks: list[Mark]
    bounds: Bounds
    background: str | None
    title: str = ""
    dpi: float = 300.0
    scale: float = NATURAL_SCALE  # points to a pixel
    font: str = "sans"  # a key of `FONTS`

    @property
    def font_size(self) -> float:
        """The size that the variables' names came to, in points."""
        return FONT_SIZE * self.scale

    @property
    def millimetres(self) -> tuple[float, float]:
        factor = self.scale / POINTS_A_MILLIMETRE
        return self.bounds.width * factor, self.bounds.height * factor


def framed(marks: list[Mark], bounds: Bounds, title: str, settings: FigureSettings) -> Figure:
    """With a margin round `bounds`, at the size that suits the page."""
    bounds = bounds.padded(MARGIN)
    return Figure(
        marks=marks,
        bounds=bounds,
        background=None if settings.transparent else STYLES[settings.style].paper,
        title=title,
        dpi=settings.dpi,
        scale=fitting_scale(settings, bounds.width, bounds.height),
        font=settings.font,
    )


def statuses(document: Document, colouring: Colouring | None) -> dict[Edge, Status]:
    graph = document.graph
    found = dict.fromkeys(graph.edges, Status.CLOSED if colouring else Status.PLAIN)
    if colouring:
        found |= dict.fromkeys(colouring.causal, Status.CAUSAL)
        found |= dict.fromkeys(colouring.direct, Status.DIRECT)
        found |= dict.fromkeys(colouring.indirect, Status.INDIRECT)
        found |= dict.fromkeys(colouring.direct & colouring.indirect, Status.DIRECT_AND_INDIRECT)
        found |= dict.fromkeys(colouring.biasing, Status.BIASING)
        found |= dict.fromkeys(colouring.causal & colouring.biasing, Status.BOTH)
    found |= dict.fromkeys(tiers.backward_arrows(document), Status.BACKWARD)
    return found | dict.fromkeys(cycle_edges(graph.structure.cycle), Status.CYCLE)


def drawn_statuses(outline: Sketch, found: dict[Edge, Status]) -> dict[Edge, Status]:
    """An edge of a collapsed group shows all that the edges behind it carry."""
    drawn = dict(found) if outline.bundles else found
    for edge, behind in outline.bundles.items():
        carried = {found[own] for own in behind}
        if carried >= {Status.DIRECT, Status.INDIRECT}:
            carried.add(Status.DIRECT_AND_INDIRECT)
        if Status.BIASING in carried and carried & {Status.CAUSAL, *MEDIATED}:
            carried.add(Status.BOTH)
        drawn[edge] = max(carried, key=lambda status: status.value)
    return drawn


def cycle_edges(cycle: list[str]) -> list[Edge]:
    return [Edge(tail, Kind.DIRECTED, head) for tail, head in pairwise(cycle + cycle[:1])]


def figure(document: Document) -> Figure:
    settings = document.figure
    whole = placed_for_page(document)
    outline = sketch_of(whole)
    document = uncrowded(with_room_for_labels(outline.document) if outline.folded else whole)
    graph, geometry, theme = document.graph, Geometry.of(document), STYLES[settings.style]
    colouring = CausalAnalysis.of(whole).colouring if settings.paths else None
    shown = drawn_statuses(outline, statuses(whole, colouring))
    marks = [
        *tier_marks(geometry, theme),
        *frame_marks(frames(geometry), theme),
        *stack_marks(outline.folded, geometry, theme),
    ]
    for edge in sorted(graph.edges, key=lambda edge: shown[edge].value):
        marks += paint_edge(
            geometry.edges[edge],
            edge.kind,
            shown[edge],
            theme,
            document.edges[edge],
            geometry.labels.get(edge),
        )
    for name in graph.nodes:
        marks += paint_node(geometry.nodes[name], graph.roles.of(name), theme)
    marks += part_role_marks(outline, geometry, whole.graph.roles, theme)
    marks += [mark for note in document.diagram.annotations for mark in annotation_marks(note, theme)]
    bounds = extent(marks)
    if settings.legend:
        used: set[Subject] = {role for role in Role if graph.roles.holders(role)}
        used.update(map(shown.__getitem__, graph.edges), (edge.kind for edge in graph.edges))
        used.update([Sign.INDICATOR] if graph.indicators else ())
        page_width, _ = page_box(settings) or (320, 0)
        key = legend(
            used, theme, Point(bounds.left, bounds.bottom + 18), max(bounds.width, min(320, page_width))
        )
        marks, bounds = marks + key, extent([Polygon((Point(*bounds[:2]), Point(*bounds[2:])), ""), *key])
    return framed(marks, bounds, document.title, settings)
