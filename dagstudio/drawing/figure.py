"""A whole diagram as marks, cropped to the drawing, ready for a picture format."""

from dataclasses import dataclass
from itertools import pairwise

from dagstudio.analysis import CausalAnalysis
from dagstudio.causal.colouring import Colouring
from dagstudio.drawing.captions import annotation_marks, tier_marks
from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.legend import legend
from dagstudio.drawing.marks import Bounds, Mark, Polygon, extent
from dagstudio.drawing.paint import Status, paint_edge, paint_node
from dagstudio.drawing.placement import placed
from dagstudio.drawing.theme import STYLES
from dagstudio.graph import Edge, Kind, Role
from dagstudio.project import Document, Point, tiers

MARGIN = 12.0


@dataclass(frozen=True)
class Figure:
    marks: list[Mark]
    bounds: Bounds
    background: str | None
    title: str = ""
    dpi: float = 300.0


def statuses(document: Document, colouring: Colouring | None) -> dict[Edge, Status]:
    graph = document.graph
    found = {edge: Status.of(edge, colouring) for edge in graph.edges}
    found |= dict.fromkeys(tiers.backward_arrows(document), Status.BACKWARD)
    return found | dict.fromkeys(cycle_edges(graph.structure.cycle), Status.CYCLE)


def cycle_edges(cycle: list[str]) -> list[Edge]:
    return [Edge(tail, Kind.DIRECTED, head) for tail, head in pairwise(cycle + cycle[:1])]


def figure(document: Document) -> Figure:
    settings, document = document.figure, placed(document)
    graph, geometry, theme = document.graph, Geometry.of(document), STYLES[settings.style]
    colouring = CausalAnalysis.of(document).colouring if settings.paths else None
    shown, marks = statuses(document, colouring), tier_marks(geometry, theme)
    for edge in sorted(graph.edges, key=lambda edge: shown[edge].value):
        marks += paint_edge(geometry.edges[edge], edge.kind, shown[edge], theme)
    for name in graph.nodes:
        marks += paint_node(geometry.nodes[name], graph.roles.of(name), theme)
    marks += [mark for note in document.diagram.annotations for mark in annotation_marks(note, theme)]
    bounds = extent(marks)
    if settings.legend:
        used: set[Role | Status | Kind] = {role for role in Role if graph.roles.holders(role)}
        used.update(shown.values(), (edge.kind for edge in graph.edges))
        key = legend(used, theme, Point(bounds.left, bounds.bottom + 18), max(bounds.width, 320))
        marks, bounds = marks + key, extent([Polygon((Point(*bounds[:2]), Point(*bounds[2:])), ""), *key])
    return Figure(
        marks,
        bounds.padded(MARGIN),
        None if settings.transparent else theme.paper,
        document.title,
        settings.dpi,
    )
