"""To and from networkx, which also reads and writes GML and GraphML.

A bidirected edge becomes an unobserved common cause, so that a tool that knows only arrows, such as
DoWhy, draws the right conclusions. It is marked, and becomes an edge again on the way back. An edge of
unknown direction runs both ways, so that such a tool refuses the graph and does not guess.
"""

from collections.abc import Mapping
from typing import Any

import networkx as nx

from dagstudio.formats.attributes import of_diagram, of_edge, of_node
from dagstudio.formats.draft import Attributes, Draft, described, pair, read_point, role_words
from dagstudio.formats.roles import mark_dowhy_confounders, observed_for_dowhy
from dagstudio.graph import Edge, FormatError, GraphType, Kind
from dagstudio.project import Document, Point
from dagstudio.project.edits import free_name

_STANDS_FOR = "stands_for"
_GML_ARROWS = {"none": ("-", "-"), "first": (">", "-"), "last": ("-", ">"), "both": (">", ">")}


def to_networkx(document: Document) -> Any:
    """Gives the open diagram to networkx, and so to DoWhy and pgmpy.

    A bidirected edge becomes a marked unobserved cause of its ends. An edge of unknown direction runs both
    ways, so that a tool for DAGs refuses the graph and does not guess.

    Args:
        document: From `read` or `parse`.

    Returns:
        A `DiGraph`, with roles, positions and notes as attributes.

    Example:
        >>> list(dagstudio.to_networkx(dagstudio.parse("tea -> sleep")).edges)
        [('tea', 'sleep')]
    """
    graph = document.graph
    own = of_diagram(document)
    network = nx.DiGraph()
    network.graph.update(
        own | ({"graphtype": str(graph.type)} if graph.type is not GraphType.holding(graph.edges) else {})
    )
    for name, position in sorted(document.diagram.positions.items()):
        info = document.variables[name]
        known = described(
            role=" ".join(role_words(document, name)),
            observed=observed_for_dowhy(name, info.label, name in graph.roles.latent),
            caption=info.label,
            notes=info.notes,
            pos=pair(position) if position else "",
        )
        network.add_nodes_from([(name, {**of_node(document, name), **known})])
    for (tail, kind, head), link in sorted(document.edges.items()):
        attributes = {**of_edge(link), **described(notes=link.notes, bend=" ".join(map(pair, link.bend)))}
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


def _marks(data: Mapping[Any, Any], directed: bool) -> tuple[str, str]:
    """At the source and the target. yEd stores an edge as it was dragged, whatever heads it then gets."""
    graphics = data.get("graphics")
    if isinstance(graphics, dict):
        if graphics.keys() & {"sourceArrow", "targetArrow"}:
            return _yed_mark(graphics.get("sourceArrow")), _yed_mark(graphics.get("targetArrow"))
        if str(graphics.get("arrow")) in _GML_ARROWS:
            return _GML_ARROWS[graphics["arrow"]]
    return (Kind.DIRECTED if directed else Kind.UNDIRECTED).marks


def _yed_mark(shape: object) -> str:
    if shape in (None, "none"):
        return "-"
    return "@" if shape == "transparent_circle" else ">"


def from_networkx(network: Any, *name_keys: str) -> Document:
    """Makes a document from a networkx graph, such as one from `to_networkx`, DoWhy or pgmpy.

    Args:
        network: A `DiGraph`, or a `Graph`, whose edges are then undirected. Attributes give roles and positions.
        *name_keys: Attributes that name a node. The first that it has is used, and otherwise its key.

    Returns:
        A document, as from `read`.

    Raises:
        DagStudioError: If two nodes have the same name, or a position is not a pair of numbers.

    Example:
        >>> import networkx
        >>> model = dagstudio.from_networkx(networkx.DiGraph([("tea", "sleep")]))
        >>> [" ".join(edge) for edge in model.graph.edges]
        ['tea -> sleep']
    """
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
        (tail, head, _texts(data), _marks(data, network.is_directed()))
        for tail, head, data in network.edges(data=True)
        if not causes & {tail, head} and _STANDS_FOR not in data
    ]
    for cause in causes:
        (_, first, one), (_, second, other) = network.edges(cause, data=True)
        first, second = sorted((first, second), key=lambda node: names.get(node, ""))
        links.append((first, second, _texts(one | other), Kind.BIDIRECTED.marks))
    for tail, head, attributes, marks in links:
        if attributes.get("kind") in set(Kind):
            marks = Kind(attributes.pop("kind")).marks
        bend: tuple[Point, ...] = tuple(map(read_point, attributes.pop("bend", "").split()))
        attributes.pop("id", None)
        draft.bends[draft.add_edge(Edge.between(names[tail], *marks, names[head]), attributes)] = bend
    mark_dowhy_confounders(draft.nodes)
    return draft.document()
