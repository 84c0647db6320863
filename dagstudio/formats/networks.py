"""To and from networkx, which also reads and writes GML and GraphML.

A bidirected edge becomes an unobserved common cause, so that a tool that knows only arrows, such as
DoWhy, draws the right conclusions. It is marked, and becomes an edge again on the way back. An edge of
unknown direction runs both ways, so that such a tool refuses the graph and does not guess.
"""

from collections.abc import Mapping
from typing import Any

import networkx as nx

from dagstudio.document import Document, Point
from dagstudio.document.edits import free_name
from dagstudio.formats.draft import Attributes, Draft, described, pair, read_point, role_words
from dagstudio.graph import Edge, FormatError, GraphType, Kind

_STANDS_FOR = "stands_for"


def to_networkx(document: Document) -> Any:
    graph = document.graph
    own = {**document.attributes, **described(title=document.title, notes=document.notes)}
    network = nx.DiGraph()
    network.graph.update(
        own | ({"graphtype": str(graph.type)} if graph.type is not GraphType.holding(graph.edges) else {})
    )
    for name, info in sorted(document.nodes.items()):
        known = described(
            role=" ".join(role_words(document, name)),
            observed="no" * (name in graph.roles.latent),
            caption=info.label,
            notes=info.notes,
            pos=pair(info.position) if info.position else "",
        )
        network.add_nodes_from([(name, {**info.attributes, **known})])
    for (tail, kind, head), link in sorted(document.edges.items()):
        attributes = {**link.attributes, **described(notes=link.notes, bend=" ".join(map(pair, link.bend)))}
        if kind is Kind.BIDIRECTED:
            cause = free_name(network, "U_")
            network.add_node(cause, observed="no", **{_STANDS_FOR: "bidirected"})
            network.add_edges_from([(cause, tail, attributes), (cause, head, {})])
        else:
            network.add_edges_from(
                [(tail, head, attributes | ({} if kind is Kind.DIRECTED else {"kind": str(kind)}))]
            )
    for tail, head, kind in list(network.edges(data="kind")):
        if kind in set(Kind) and not network.has_edge(head, tail):
            network.add_edge(head, tail, **{_STANDS_FOR: "undecided"})
    return network


def _texts(attributes: Mapping[Any, Any]) -> Attributes:
    return {str(key): str(value) for key, value in attributes.items() if isinstance(value, str | int | float)}


def from_networkx(network: Any, *name_keys: str) -> Document:
    """A node is named by the first of `name_keys` that it has, and otherwise by its key."""
    draft, names = Draft(attributes=_texts(network.graph)), {}
    draft.type = next((entry for entry in GraphType if entry == draft.attributes.get("graphtype")), None)
    draft.attributes.pop("graphtype", None)
    causes = {
        node
        for node, data in network.nodes(data=True)
        if _STANDS_FOR in data and network.degree(node) == len(network[node]) == 2
    }
    for node, data in network.nodes(data=True):
        if node in causes:
            continue
        attributes = _texts(data)
        name = next((attributes.pop(key) for key in name_keys if key in attributes), str(node))
        if name in draft.nodes:
            raise FormatError(f"Two nodes are named “{name}”.")
        attributes |= described(label=attributes.pop("caption", ""))
        place = data.get("graphics") if isinstance(data.get("graphics"), dict) else data
        position = attributes.pop("pos", None) or (
            "x" in place and "y" in place and f"{place['x']},{place['y']}"
        )
        names[node] = draft.add_node(name, attributes)
        if position:
            draft.positions[names[node]] = read_point(position)
    links = [
        (tail, head, _texts(data))
        for tail, head, data in network.edges(data=True)
        if not causes & {tail, head} and _STANDS_FOR not in data
    ]
    for cause in causes:
        (_, first, one), (_, second, other) = network.edges(cause, data=True)
        first, second = sorted((first, second), key=lambda node: names.get(node, ""))
        links.append((first, second, _texts(one | other) | {"kind": "<->"}))
    for tail, head, attributes in links:
        kind = Kind.DIRECTED if network.is_directed() else Kind.UNDIRECTED
        kind = Kind(attributes.pop("kind")) if attributes.get("kind") in set(Kind) else kind
        bend: tuple[Point, ...] = tuple(map(read_point, attributes.pop("bend", "").split()))
        attributes.pop("id", None)
        draft.bends[draft.add_edge(Edge(names[tail], kind, names[head]), attributes)] = bend
    return draft.document()
