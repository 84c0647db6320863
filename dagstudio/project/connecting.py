"""Edits that draw or move many edges at once."""

from collections.abc import Collection
from dataclasses import replace

from dagstudio.graph import CycleError, Edge, Graph, GraphError, Kind
from dagstudio.project import edits
from dagstudio.project.diagram import EdgeInfo
from dagstudio.project.model import Document

MOST_AT_ONCE = 20_000


def connect(document: Document, tails: Collection[str], kind: Kind, heads: Collection[str]) -> Document:
    """An edge from each of `tails` to each of `heads`, except those that are there already."""
    if len(tails) * len(heads) > MOST_AT_ONCE:
        raise GraphError(f"That would draw more than {MOST_AT_ONCE:,} edges at once, which is the limit.")
    graph = document.graph
    wanted = [Edge.of(tail, kind, head) for tail in sorted(tails) for head in sorted(heads)]
    new = [edge for edge in wanted if edge not in document.edges and edge.tail != edge.head] or wanted[:1]
    result = edits.add_edge(document, new[0])
    pairs = {frozenset((edge.tail, edge.head)) for edge in graph.edges}
    for edge in new[1:]:
        if frozenset((edge.tail, edge.head)) in pairs:
            edits.check_edge(graph, edge)
    result = edits.redrawn(result, edges={**result.edges, **dict.fromkeys(new, EdgeInfo())})
    if kind is Kind.DIRECTED and not graph.structure.cycle and (cycle := result.graph.structure.cycle):
        raise CycleError(cycle)
    return result


def confound(document: Document, names: Collection[str]) -> Document:
    """Makes them common causes of the exposure and the outcome."""
    roles = document.graph.roles
    if not (roles.exposures and roles.outcomes):
        raise GraphError("Choose an exposure and an outcome first: point at each and press E or O.")
    ends = roles.exposures | roles.outcomes
    if not (others := set(names) - ends):
        raise GraphError("Select the variables that cause both the exposure and the outcome.")
    return connect(document, others, Kind.DIRECTED, ends)


def awaiting_arrows(graph: Graph) -> frozenset[str]:
    """The variables with no edge and no role, while nothing is drawn into the exposure."""
    roles = graph.roles
    if not (roles.exposures and roles.outcomes):
        return frozenset()
    for edge in graph.edges:
        if edge.head in roles.exposures or (edge.kind is not Kind.DIRECTED and edge.tail in roles.exposures):
            return frozenset()
    joined = {end for edge in graph.edges for end in (edge.tail, edge.head)}
    placed = roles.exposures | roles.outcomes | roles.adjusted | roles.selected
    return frozenset(graph.nodes).difference(joined, placed, graph.indicated)


def confound_the_rest(document: Document) -> Document:
    """The usual first draft: the exposure may cause the outcome, and every loose variable may cause both."""
    roles, structure = document.graph.roles, document.graph.structure
    result = confound(document, awaiting_arrows(document.graph))
    if structure.directed_path(structure.encode(roles.exposures), structure.encode(roles.outcomes)):
        return result
    return connect(result, roles.exposures, Kind.DIRECTED, roles.outcomes)


def reconnect(
    document: Document, edges: Collection[Edge], ends: Collection[str], names: Collection[str]
) -> Document:
    """Moves the edges' ends that are among `ends` to each of `names`. Notes and looks go with an edge."""
    result = edits.remove(document, edges=edges)
    for old in edges:
        for name in sorted(names):
            new = old._replace(head=name) if old.head in ends else old._replace(tail=name)
            if len(edges) * len(names) == 1 or Edge.of(*new) not in result.edges:
                result = edits.add_edge(result, new, replace(document.edges[old], bend=(), discovered=False))
    return result
