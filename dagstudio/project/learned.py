"""Which parts of a diagram rest on a search of the data, and not on what the user knows."""

from dagstudio.graph import Edge, Kind
from dagstudio.project.model import Document


def is_learned(document: Document) -> bool:
    return any(info.discovered for info in document.edges.values())


def is_required(document: Document, edge: Edge) -> bool:
    return edge.kind is Kind.DIRECTED and (edge.tail, edge.head) in document.discovery.required


def _is_earlier(document: Document, first: str, second: str) -> bool:
    early, late = document.variables[first].tier, document.variables[second].tier
    return early is not None and late is not None and early < late


def is_ruled_out(document: Document, tail: str, head: str) -> bool:
    """Whether time, or a forbidden or required arrow, speaks against this arrow."""
    known = document.discovery
    return (
        _is_earlier(document, head, tail) or (tail, head) in known.forbidden or (head, tail) in known.required
    )


def guessed_at_exposure(document: Document) -> list[Edge]:
    """The exposure's arrows whose direction only the data vouch for. One that is wrong swaps a confounder for a mediator."""
    roles = document.graph.roles
    return [
        edge
        for edge, info in sorted(document.edges.items())
        if info.discovered
        and edge.kind is Kind.DIRECTED
        and (edge.tail in roles.exposures) != (edge.head in roles.exposures)
        and not (edge.tail in roles.exposures and edge.head in roles.outcomes)
        and not is_ruled_out(document, edge.head, edge.tail)
    ]


def too_late_to_adjust_for(document: Document) -> frozenset[str]:
    """Variables that come after the exposure in time, and that a learned diagram takes to be unaffected by it.

    A search can easily miss the path from the exposure to one of them, or turn it round. None is needed while
    the diagram has no hidden cause, as the exposure's own causes then close every back door.
    """
    graph = document.graph
    if len(graph.roles.exposures) != 1 or document.question.estimand.effect != "total":
        return frozenset()
    (exposure,), structure = graph.roles.exposures, graph.structure
    if document.variables[exposure].tier is None or not is_learned(document):
        return frozenset()
    if graph.roles.latent or graph.roles.selected or any(structure.siblings):
        return frozenset()
    node = structure.index[exposure]
    kept = structure.decode(structure.descendants(1 << node) | structure.parents[node])
    later = frozenset(name for name in graph.nodes if _is_earlier(document, exposure, name))
    return later.difference(kept, graph.roles.outcomes, document.question.include)
