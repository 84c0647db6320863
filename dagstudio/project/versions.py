"""Adding, naming and choosing among the versions of a document's diagram."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product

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


def _matched(document: Document, other: Document) -> Document:
    """The other, with our names for the variables whose name or label is like our name or label."""
    for ours, theirs in product(("name", "label"), repeat=2):
        free = document.variables.keys() - other.nodes
        ours_spelt = {name: name if ours == "name" else document.caption(name) for name in free}
        name_of = {spelling: name for name, spelling in ours_spelt.items()}
        left = other.nodes - document.variables.keys()
        spelt = {name: name if theirs == "name" else other.caption(name) for name in left}
        matches = alike(spelt, ours_spelt.values())
        other = edits.renamed(other, {name: name_of[spelling] for name, spelling in matches.items()})
    indicators = {one.variable: one.name for one in document.graph.indicators if one.name not in other.nodes}
    twins = {
        one.name: indicators[one.variable] for one in other.graph.indicators if one.variable in indicators
    }
    return edits.renamed(other, twins)


def _laid_over(theirs: Diagram, ours: Diagram) -> Diagram:
    """A version of our diagram takes our positions, so that switching between them shows only what differs."""
    shared = theirs.positions.keys() & ours.positions.keys()
    if len(shared) <= len(theirs.positions) / 2 or theirs.annotations:
        return theirs
    edges = {
        edge: replace(info, bend=ours.edges[edge].bend if edge in ours.edges else ())
        for edge, info in theirs.edges.items()
    }
    positions = {name: ours.positions.get(name) for name in theirs.positions}
    return replace(theirs, positions=positions, edges=edges, scale=ours.scale)


def take_in(document: Document, other: Document, name: str) -> Document:
    """Adds the other's open diagram as the last version. Names match whatever their case and separators."""
    other = _matched(document, other)
    other = other.with_diagram(_laid_over(other.diagram, document.diagram))
    result = pasting.with_variables_of(_added(document, other.diagram, name), other)
    if document.question.exposures or document.question.outcomes:
        return result
    roles = other.graph.roles
    return edits.update_question(
        result, exposures=tuple(sorted(roles.exposures)), outcomes=tuple(sorted(roles.outcomes))
    )


def merge(document: Document, ours: str, theirs: str, source: int) -> Document:
    """Makes one variable of two. The earlier version's name stays, as that is the one that the data are matched to."""
    kept, dropped = (ours, theirs) if document.open_diagram < source else (theirs, ours)
    merged = edits.renamed(document, {dropped: kept})
    other = merged.diagrams[source]
    placed = {
        name: merged.diagram.positions.get(name) if position is None else position
        for name, position in other.positions.items()
    }
    diagrams = list(merged.diagrams)
    diagrams[source] = replace(other, positions=placed)
    return replace(merged, diagrams=tuple(diagrams))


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
