"""Changes to variables, edges and roles. Each returns a new document or raises a `GraphError`."""

import unicodedata
from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import replace
from itertools import count
from typing import Any, Literal

from dagstudio.graph import CycleError, Edge, Graph, GraphError, GraphType, Kind, Role, Roles
from dagstudio.project.model import Document, EdgeInfo, NodeInfo
from dagstudio.project.point import Point
from dagstudio.project.settings import Annotation, Pair, revised

_ENDS = {Role.EXPOSURE, Role.OUTCOME}
_CONDITIONS = {Role.ADJUSTED, Role.SELECTED}


def rebuilt(
    document: Document,
    nodes: Mapping[str, NodeInfo],
    edges: Mapping[Edge, EdgeInfo],
    roles: Roles | None = None,
    type: GraphType | None = None,
) -> Document:
    """The document with these parts, less the edges and roles of nodes that are gone."""
    kept = {}
    for edge, info in edges.items():
        if edge.tail in nodes and edge.head in nodes:
            ordered = Edge.of(*edge)
            kept[ordered] = info if ordered == edge else info.flipped()
    present = Roles(*(names.intersection(nodes) for names in roles or document.graph.roles))
    graph = Graph.of(nodes, kept, present, type or document.graph.type)
    return replace(document, graph=graph, nodes=nodes, edges=kept, study=document.study.among(nodes))


def with_graph(document: Document, graph: Graph) -> Document:
    """Another graph, with the geometry and notes of the parts that it shares."""
    nodes = {name: document.nodes.get(name, NodeInfo()) for name in graph.nodes}
    bends = {
        (edge.tail, edge.head): EdgeInfo(info.bend)
        for edge, info in document.edges.items()
        if edge.kind is not Kind.BIDIRECTED
    }
    bends |= {(head, tail): info.flipped() for (tail, head), info in bends.items()}
    edges = {
        edge: document.edges.get(edge)
        or (edge.kind is not Kind.BIDIRECTED and bends.get((edge.tail, edge.head)))
        or EdgeInfo()
        for edge in graph.edges
    }
    return replace(document, graph=graph, nodes=nodes, edges=edges)


def free_name(taken: Container[str], stem: str) -> str:
    return next(name for number in count(1) if (name := f"{stem}{number if number > 1 else ''}") not in taken)


def tidy_name(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _new_name(document: Document, name: str) -> str:
    name = tidy_name(name)
    if name in document.nodes:
        raise GraphError(f"There is already a variable named “{name}”.")
    return name


def add_node(document: Document, name: str, position: Point | None, role: Role | None = None) -> Document:
    name = _new_name(document, name)
    added = rebuilt(document, {**document.nodes, name: NodeInfo(position)}, document.edges)
    return set_role(added, [name], role) if role else added


def rename(document: Document, old: str, new: str) -> Document:
    if tidy_name(new) == old or new == old:
        return document
    return _renamed(document, {old: _new_name(document, new)})


def _renamed(document: Document, names: Mapping[str, str]) -> Document:
    def new(name: str) -> str:
        return names.get(name, name)

    return rebuilt(
        replace(document, study=document.study.renamed(new)),
        {new(name): info for name, info in document.nodes.items()},
        {Edge(new(tail), kind, new(head)): info for (tail, kind, head), info in document.edges.items()},
        Roles(*(frozenset(map(new, holders)) for holders in document.graph.roles)),
    )


def remove(document: Document, nodes: Container[str] = (), edges: Container[Edge] = ()) -> Document:
    return rebuilt(
        document,
        {name: info for name, info in document.nodes.items() if name not in nodes},
        {edge: info for edge, info in document.edges.items() if edge not in edges},
    )


def check_edge(graph: Graph, edge: Edge) -> None:
    """Raises the reason why the edge cannot be added, if there is one."""
    tail, kind, head = edge
    if tail == head:
        raise GraphError("An edge joins two different variables.")
    structure = graph.structure
    if kind is Kind.DIRECTED and (
        back := structure.directed_path(structure.encode([head]), structure.encode([tail]))
    ):
        raise CycleError([tail, *(structure.names[node] for node in back[:-1])])
    for other in graph.edges:
        if other.tail in (tail, head) and {other.tail, other.head} == {tail, head}:
            if graph.type is not GraphType.DAG or {kind, other.kind} != {Kind.DIRECTED, Kind.BIDIRECTED}:
                raise GraphError(f"“{tail}” and “{head}” are already joined. Change that edge instead.")


def add_edge(document: Document, edge: Edge, info: EdgeInfo | None = None) -> Document:
    """An edge of a kind that the graph's type lacks changes the type."""
    graph = document.graph
    check_edge(graph, edge)
    edges = {**document.edges, edge: info or EdgeInfo()}
    graph_type = graph.type if edge.kind in graph.type.kinds else GraphType.holding(edges)
    if graph_type is not graph.type and graph_type is GraphType.MAG:
        raise GraphError(
            "Undirected and bidirected edges cannot be mixed here. For a hidden common cause, "
            "add an unobserved variable."
        )
    return rebuilt(document, document.nodes, edges, type=graph_type)


def reverse(document: Document, edges: Collection[Edge]) -> Document:
    result = remove(document, edges=edges)
    for edge in edges:
        result = add_edge(result, Edge(edge.head, edge.kind, edge.tail), document.edges[edge].flipped())
    return result


def retype(document: Document, edges: Collection[Edge], kind: Kind) -> Document:
    result = remove(document, edges=edges)
    for edge in edges:
        result = add_edge(result, edge._replace(kind=kind), document.edges[edge])
    return result


def split(document: Document, edge: Edge, name: str, position: Point) -> Document:
    """Puts a mediator on an arrow, or the unobserved common cause on a bidirected edge."""
    hidden = edge.kind is Kind.BIDIRECTED
    result = add_node(remove(document, edges=[edge]), name, position, Role.LATENT if hidden else None)
    kind = Kind.DIRECTED if hidden else edge.kind
    first = Edge(name, kind, edge.tail) if hidden else Edge(edge.tail, kind, name)
    info = EdgeInfo(notes=document.edges[edge].notes)
    return rebuilt(result, result.nodes, {**result.edges, first: info, Edge(name, kind, edge.head): info})


def set_type(document: Document, graph_type: GraphType) -> Document:
    return replace(document, graph=replace(document.graph, type=graph_type))


def set_role(document: Document, names: Collection[str], role: Role, on: bool = True) -> Document:
    """Gives or takes a role, and takes away the roles that contradict a new one."""
    roles = document.graph.roles
    if not on:
        return with_roles(document, roles.assign(role, roles.holders(role).difference(names)))
    if role is Role.ADJUSTED and (ends := sorted((roles.exposures | roles.outcomes).intersection(names))):
        which = "exposure" if ends[0] in roles.exposures else "outcome"
        raise GraphError(f"“{ends[0]}” is the {which}, so it cannot be adjusted for.")
    rivals = set(Role) if role in _ENDS else _CONDITIONS | ({Role.LATENT} if role is Role.SELECTED else set())
    for rival in rivals:
        roles = roles.assign(rival, roles.holders(rival).difference(names))
    return with_roles(document, roles.assign(role, document.graph.roles.holders(role).union(names)))


def toggle_role(document: Document, names: Collection[str], role: Role) -> Document:
    roles = document.graph.roles
    if role is Role.ADJUSTED:  # A selection that takes in the exposure still toggles the rest.
        names = set(names) - ((roles.exposures | roles.outcomes) - roles.adjusted) or names
    return set_role(document, names, role, on=not roles.holders(role).issuperset(names))


def adjust_for(document: Document, names: Iterable[str]) -> Document:
    return with_roles(document, document.graph.roles.assign(Role.ADJUSTED, names))


def with_roles(document: Document, roles: Roles) -> Document:
    return replace(document, graph=document.graph.with_roles(roles))


def update_node(document: Document, name: str, **changes: Any) -> Document:
    return replace(document, nodes={**document.nodes, name: replace(document.nodes[name], **changes)})


def update_edge(document: Document, edge: Edge, **changes: Any) -> Document:
    return replace(document, edges={**document.edges, edge: replace(document.edges[edge], **changes)})


def update_study(document: Document, **changes: Any) -> Document:
    return replace(document, study=revised(document.study, **changes))


def annotate(document: Document, place: int, text: str, position: Point) -> Document:
    """Replaces the annotation at `place`, or adds one past the end. An empty text removes it."""
    notes = document.study.annotations
    new = [Annotation(text, *position)] if text else []
    return update_study(document, annotations=(*notes[:place], *new, *notes[place + 1 :]))


def toggle_knowledge(
    document: Document, arrows: Collection[Pair], kind: Literal["required", "forbidden"]
) -> Document:
    """For discovery. An arrow is never both."""
    known = {"required": set(document.study.required), "forbidden": set(document.study.forbidden)}
    adding = not known[kind].issuperset(arrows)
    known = {key: pairs.difference(arrows) for key, pairs in known.items()}
    known[kind].update(arrows if adding else ())
    return update_study(document, **{key: tuple(sorted(pairs)) for key, pairs in known.items()})


def set_attribute(document: Document, owners: Iterable[str | Edge], key: str, value: str) -> Document:
    """An empty value removes the attribute."""

    def changed(attributes: Mapping[str, str]) -> dict[str, str]:
        return {name: text for name, text in {**attributes, key: value}.items() if text or name != key}

    nodes, edges = dict(document.nodes), dict(document.edges)
    for owner in owners:
        if isinstance(owner, Edge):
            edges[owner] = replace(edges[owner], attributes=changed(edges[owner].attributes))
        else:
            nodes[owner] = replace(nodes[owner], attributes=changed(nodes[owner].attributes))
    return replace(document, nodes=nodes, edges=edges)


def excerpt(document: Document, names: Container[str]) -> Document:
    """These nodes and the edges among them, without the document's own notes and settings."""
    nodes = {name: info for name, info in document.nodes.items() if name in names}
    return rebuilt(Document(document.graph), nodes, document.edges)


def paste(document: Document, piece: Document) -> Document:
    """Adds a piece, under names that are free."""
    taken, names = {*document.nodes, *piece.nodes}, {}
    for name in sorted(piece.nodes.keys() & document.nodes):
        names[name] = free_name(taken, name)
        taken.add(names[name])
    piece = _renamed(piece, names)
    # A copy of the exposure is not a second exposure.
    roles = Roles(
        *(
            mine if mine and role in _ENDS else mine | theirs
            for role, mine, theirs in zip(Role, document.graph.roles, piece.graph.roles, strict=True)
        )
    )
    graph_type = (
        document.graph.type if piece.graph.type is GraphType.DAG and document.nodes else piece.graph.type
    )
    return rebuilt(
        document, {**document.nodes, **piece.nodes}, {**document.edges, **piece.edges}, roles, graph_type
    )
