"""The `.dagstudio` document: versioned JSON that holds everything, in a stable order."""

from collections import Counter
from typing import Annotated

import msgspec
from msgspec import Meta

from dagstudio.formats import records
from dagstudio.graph import Edge, FormatError, GraphType, Kind, Role, Roles
from dagstudio.project import DEFAULT_SCALE, Document, EdgeInfo, NodeInfo, Point, Study, edits
from dagstudio.project.model import MAX_COORDINATE
from dagstudio.project.settings import Saved

VERSION = 1

_Coordinate = Annotated[float, Meta(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
_Pair = tuple[_Coordinate, _Coordinate]


class _Node(Saved, frozen=True):
    name: str
    roles: tuple[Role, ...] = ()
    position: _Pair | None = None
    label: str = ""
    notes: str = ""
    attributes: dict[str, str] = {}  # noqa: RUF012 (msgspec copies it)


class _Edge(Saved, frozen=True):
    tail: str
    kind: Kind
    head: str
    bend: tuple[_Pair, ...] = ()
    notes: str = ""
    attributes: dict[str, str] = {}  # noqa: RUF012


class _File(Saved, frozen=True, kw_only=True):
    format: str
    version: int
    title: str = ""
    notes: str = ""
    type: GraphType
    scale: Annotated[float, Meta(ge=1e-30, le=1e30)] = DEFAULT_SCALE
    attributes: dict[str, str] = {}  # noqa: RUF012
    nodes: tuple[_Node, ...]
    edges: tuple[_Edge, ...]
    study: Study = Study()


def read(text: str) -> Document:
    content = records.load(text)
    if not isinstance(content, dict) or content.get("format") != "dagstudio":
        raise FormatError("This is not a DAG Studio document.")
    if isinstance(version := content.get("version"), int) and version > VERSION:
        raise FormatError(
            f"It has format version {version}, from a newer DAG Studio. This one reads up to version {VERSION}."
        )
    file = records.check(content, _File)
    nodes = {
        n.name: NodeInfo(n.position and Point(*n.position), n.label, n.notes, n.attributes)
        for n in file.nodes
    }
    if len(nodes) < len(file.nodes):
        ((name, _),) = Counter(node.name for node in file.nodes).most_common(1)
        raise FormatError(f"The variable “{name}” is listed twice.")
    if strangers := {end for edge in file.edges for end in (edge.tail, edge.head)} - nodes.keys():
        raise FormatError(f"An edge ends at “{min(strangers)}”, which is not among the nodes.")
    edges = {
        Edge(e.tail, e.kind, e.head): EdgeInfo(tuple(Point(*pair) for pair in e.bend), e.notes, e.attributes)
        for e in file.edges
    }
    roles = Roles(*(frozenset(node.name for node in file.nodes if role in node.roles) for role in Role))
    blank = Document(
        title=file.title, notes=file.notes, attributes=file.attributes, scale=file.scale, study=file.study
    )
    return edits.rebuilt(blank, nodes, edges, roles, file.type)


def write(document: Document) -> str:
    graph = document.graph
    nodes = (
        _Node(
            name,
            tuple(sorted(graph.roles.of(name))) or (),
            info.position and _rounded(info.position, 6),
            info.label,
            info.notes,
            dict(sorted(info.attributes.items())),
        )
        for name, info in sorted(document.nodes.items())
    )
    edges = (
        _Edge(
            *edge,
            tuple(_rounded(point, 9) for point in info.bend),
            info.notes,
            dict(sorted(info.attributes.items())),
        )
        for edge, info in sorted(document.edges.items())
    )
    file = _File(
        format="dagstudio",
        version=VERSION,
        title=document.title,
        notes=document.notes,
        type=graph.type,
        scale=document.scale,
        attributes=dict(sorted(document.attributes.items())),
        nodes=tuple(nodes),
        edges=tuple(edges),
        study=document.study,
    )
    return records.dump({key: value for key, value in msgspec.to_builtins(file).items() if value != {}})


def _rounded(point: Point, digits: int) -> tuple[float, float]:
    return round(point.x, digits) + 0.0, round(point.y, digits) + 0.0
