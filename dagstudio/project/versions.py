"""Adding, naming and choosing among the versions of a document's diagram."""

from collections.abc import Iterable
from dataclasses import replace

from dagstudio.causal.versions import Difference, after
from dagstudio.graph import CycleError, GraphError
from dagstudio.project import edits, pasting
from dagstudio.project.binding import alike
from dagstudio.project.diagram import Diagram
from dagstudio.project.model import Document
from dagstudio.project.questions import place_after_removal, place_of


def opened(document: Document, wanted: str | int | None) -> Document:
    if wanted is None:
        return document
    return switch(document, place_of(wanted, [[diagram.name] for diagram in document.diagrams], "diagram"))


def switch(document: Document, place: int) -> Document:
    return replace(document, open_diagram=place)


def _added(document: Document, diagram: Diagram, name: str) -> Document:
    taken = {other.name for other in document.diagrams}
    name = edits.free_name(taken, f"{name} ", first=2) if name in taken else name
    return edits.with_diagrams(document, [*document.diagrams, replace(diagram, name=name)])


def duplicate(document: Document, name: str) -> Document:
    """The copy is then open."""
    return switch(_added(document, document.diagram, edits.tidy_name(name)), len(document.diagrams))


def take_in(document: Document, other: Document, name: str) -> Document:
    """Adds the other's open diagram as the last version. Names match whatever their case and separators."""
    matches = alike(
        {own: own for own in other.nodes - document.variables.keys()}, document.variables.keys() - other.nodes
    )
    other = edits.renamed(other, matches)
    result = pasting.with_variables_of(_added(document, other.diagram, name), other)
    if document.question.exposures or document.question.outcomes:
        return result
    roles = other.graph.roles
    return edits.update_question(
        result, exposures=tuple(sorted(roles.exposures)), outcomes=tuple(sorted(roles.outcomes))
    )


def rename(document: Document, place: int, name: str) -> Document:
    name, diagrams = edits.tidy_name(name), list(document.diagrams)
    if not name:
        raise GraphError("A version needs a name.")
    if name != diagrams[place].name and name in (diagram.name for diagram in diagrams):
        raise GraphError(f"There is already a version named “{name}”.")
    diagrams[place] = replace(diagrams[place], name=name)
    return replace(document, diagrams=tuple(diagrams))


def remove(document: Document, place: int) -> Document:
    if len(document.diagrams) == 1:
        raise GraphError("The only version cannot be removed.")
    rest = (*document.diagrams[:place], *document.diagrams[place + 1 :])
    return switch(edits.with_diagrams(document, rest), place_after_removal(document.open_diagram, place))


def accept(document: Document, differences: Iterable[Difference], source: int) -> Document:
    """Changes the open diagram as the version at `source` has it. An edge comes with its notes."""
    theirs = document.diagrams[source]
    graph = after(document.graph, differences, theirs.graph)
    if graph.structure.cycle and not document.graph.structure.cycle:
        raise CycleError(graph.structure.cycle)
    edges = {edge: document.edges.get(edge) or replace(theirs.edges[edge], bend=()) for edge in graph.edges}
    positions = {name: document.diagram.positions.get(name) for name in graph.nodes}
    diagram = document.diagram.redrawn(positions, edges, graph.type, graph.roles)
    return edits.with_diagrams(document, document.with_diagram(diagram).diagrams)
