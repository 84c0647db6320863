"""The graph object: nodes, edges and roles as plain JSON."""

from msgspec import Struct

from dagstudio.formats import records
from dagstudio.formats.notices import notify
from dagstudio.formats.roles import role_meant_by
from dagstudio.graph import Edge, Graph, GraphType, Kind, Role, Roles
from dagstudio.project import Document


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
    content = records.load(text)
    found = records.check(content, _GraphObject)
    for key in content:
        if key not in _GraphObject.__struct_fields__ and role_meant_by(key):
            notify(f"“{key}” gives no variable a role. The keys for roles are {', '.join(Role)}.")
    roles = Roles(*(getattr(found, role) for role in Role))
    return Document.of(Graph.of(found.nodes, (Edge(*edge) for edge in found.edges), roles, found.type))


def write(document: Document) -> str:
    return records.dump(document.graph.to_json())
