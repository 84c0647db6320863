"""A filter on something that follows the exposure selects the sample, and belongs in the diagram."""

from collections.abc import Collection, Mapping

from dagstudio.graph import Edge, Graph, Kind, Role
from dagstudio.project import edits
from dagstudio.project.model import Document
from dagstudio.project.point import Point


def filtered_variables(
    document: Document,
    bound: Mapping[str, str],
    columns: Collection[str],
    shared_with: Mapping[str, list[str]],
) -> list[str]:
    """Those that a filter reads, and those derived from a column that it reads which is no variable of its own.

    A filter on the later value selects on a change from baseline. One on a baseline that is drawn does not.
    """
    own = {name: document.variables[name].columns or (first,) for name, first in bound.items()}
    drawn = {column for titles in own.values() for column in titles}
    derived = [name for name, sources in shared_with.items() if set(sources) - drawn]
    return sorted(name for name in own if set(own[name]).intersection([*columns, *derived]))


def selecting(graph: Graph) -> set[str]:
    """The variables that point into a selected one."""
    return {
        edge.tail for edge in graph.edges if edge.kind is Kind.DIRECTED and edge.head in graph.roles.selected
    }


def undrawn_selection(graph: Graph, filtered: Collection[str]) -> list[str]:
    """Those of the filtered variables that follow the exposure or the outcome, and point into no selected one."""
    structure, roles = graph.structure, graph.roles
    following = structure.decode(structure.descendants(structure.encode(roles.exposures | roles.outcomes)))
    return sorted(set(filtered).intersection(following) - roles.exposures - roles.selected - selecting(graph))


def draw_selection(document: Document, filtered: Collection[str]) -> Document:
    """Adds a selected variable, with an arrow from each variable that the filter uses."""
    name = edits.free_name(document.variables, "Selected")
    position = None
    if document.placed:
        across = sum(document.position(cause).x for cause in filtered) / len(filtered)
        position = Point(across, max(document.position(node).y for node in document.nodes) + 100)
    document = edits.add_node(document, name, position, Role.SELECTED)
    document = edits.update_variables(document, [name], columns=())
    for cause in filtered:
        document = edits.add_edge(document, Edge(cause, Kind.DIRECTED, name))
    return document
