"""A whole diagram as marks, cropped to the drawing, ready for a picture format."""

from dataclasses import dataclass
from itertools import pairwise

from dagstudio.causal.colouring import Colouring, colour
from dagstudio.causal.question import ask
from dagstudio.document import Document, Point
from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.legend import legend
from dagstudio.drawing.marks import Bounds, Mark, extent
from dagstudio.drawing.paint import Status, paint_edge, paint_node
from dagstudio.drawing.placement import placed
from dagstudio.drawing.theme import LIGHT
from dagstudio.graph import Edge, Graph, GraphError, Kind, Role

MARGIN = 12.0


@dataclass(frozen=True)
class Figure:
    marks: list[Mark]
    bounds: Bounds
    background: str | None
    title: str = ""
    dpi: float = 300.0


def statuses(graph: Graph, colouring: Colouring | None) -> dict[Edge, Status]:
    found = {edge: Status.of(edge, colouring) for edge in graph.edges}
    return found | dict.fromkeys(cycle_edges(graph.structure.cycle), Status.CYCLE)


def cycle_edges(cycle: list[str]) -> list[Edge]:
    return [Edge(tail, Kind.DIRECTED, head) for tail, head in pairwise(cycle + cycle[:1])]


def figure(document: Document) -> Figure:
    document, theme = placed(document), LIGHT
    graph, geometry = document.graph, Geometry.of(document)
    try:
        question = ask(graph, document.study.effect)
        colouring = colour(question) if question.has_paths else None
    except GraphError:
        colouring = None  # A graph that cannot be analysed can still be drawn.
    shown = statuses(graph, colouring)
    marks: list[Mark] = []
    for edge in sorted(graph.edges, key=lambda edge: shown[edge].value):
        marks += paint_edge(geometry.edges[edge], edge.kind, shown[edge], theme)
    for name in graph.nodes:
        marks += paint_node(geometry.nodes[name], graph.roles.of(name), theme)
    bounds = extent(marks)
    used: set[Role | Status | Kind] = {
        *(role for role in Role if graph.roles.holders(role)),
        *shown.values(),
        *(e.kind for e in graph.edges),
    }
    marks += legend(used, theme, Point(bounds.left, bounds.bottom + 18), max(bounds.width, 320))
    return Figure(marks, extent(marks).padded(MARGIN), theme.paper, document.title)
