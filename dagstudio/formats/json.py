"""The graph object: nodes, edges and roles as plain JSON."""

from msgspec import Struct

from dagstudio.document import Document
from dagstudio.formats import records
from dagstudio.graph import Edge, Graph, GraphType, Kind, Role, Roles


class _GraphObject(Struct):
    edges: list[tuple[str, Kind, str]]
    nodes: frozenset[str] = frozenset()
    type: GraphType | None = None
    exposures: frozenset[str] = frozenset()
    outcomes: frozenset[str] = frozenset()
    adjusted: frozenset[str] = frozenset()
    latent: frozenset[str] = frozenset()
    selected: frozenset[str] = frozenset()


def read(text: str) -> Document:
    found = records.check(records.load(text), _GraphObject)
    roles = Roles(*(getattr(found, role) for role in Role))
    return Document.of(Graph.of(found.nodes, (Edge(*edge) for edge in found.edges), roles, found.type))


def write(document: Document) -> str:
    return records.dump(document.graph.to_json())
