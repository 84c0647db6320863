"""The selected variable that stands for how a study's sample or population differs from the target."""

from collections.abc import Collection

from dagstudio.graph import Edge, Kind, Role
from dagstudio.project import edits
from dagstudio.project.model import Document
from dagstudio.project.point import Point
from dagstudio.project.selection import draw_selection


def marked(document: Document, names: Collection[str], is_sample: bool) -> tuple[Document, str]:
    """With a mark of selection on these variables, or of a population that differs there. It is drawn if need be."""
    graph = document.graph.structure
    wanted = (graph.encode(names), 0) if is_sample else (0, graph.encode(names))
    for mark in sorted(document.graph.roles.selected):
        if (graph.parents[graph.index[mark]], graph.children[graph.index[mark]]) == wanted:
            return document, mark
    drawn = draw_selection(document, names) if is_sample else _draw_population(document, names)
    return drawn, min(drawn.nodes - document.nodes)


def _draw_population(document: Document, names: Collection[str]) -> Document:
    mark, position = edits.free_name(document.variables, "Elsewhere"), None
    if document.placed:
        across = sum(document.position(name).x for name in names) / len(names)
        position = Point(across, min(document.position(node).y for node in document.nodes) - 100)
    document = edits.add_node(document, mark, position, Role.SELECTED)
    for name in names:
        document = edits.add_edge(document, Edge(mark, Kind.DIRECTED, name))
    return document
