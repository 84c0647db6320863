"""What is drawn of a document: a collapsed group is one node, and what is hidden is left out.

A sketch is for the eye alone. Nothing may be analysed on its graph.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from dagstudio.drawing.shapes import node_shape
from dagstudio.drawing.spacing import ARROW_GAP, free_spot
from dagstudio.graph import Edge, Roles
from dagstudio.project import Document, EdgeInfo, Point, Variable, arrange, edits, groups


@dataclass(frozen=True)
class Sketch:
    document: Document = field(default_factory=Document)
    folded: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # the variables behind a group's node
    bundles: Mapping[Edge, tuple[Edge, ...]] = field(
        default_factory=dict
    )  # the edges behind each of its edges

    @cached_property
    def _stand_ins(self) -> dict[str, str]:
        return {name: node for node, names in self.folded.items() for name in names}

    def variables(self, nodes: Iterable[str]) -> frozenset[str]:
        """Those that these drawn nodes stand for."""
        return frozenset(name for node in nodes for name in self.folded.get(node, (node,)))

    def edges(self, drawn: Edge) -> tuple[Edge, ...]:
        return self.bundles.get(drawn, (drawn,))

    def node_for(self, name: str) -> str:
        return self._stand_ins.get(name, name)

    def edge_for(self, edge: Edge) -> Edge:
        """A loop, if both ends are in one collapsed group."""
        if not self.folded:
            return edge
        return Edge.of(self.node_for(edge.tail), edge.kind, self.node_for(edge.head))

    def nodes_for(self, names: Iterable[str]) -> frozenset[str]:
        """The drawn nodes that show these variables."""
        return frozenset(self.document.nodes & map(self.node_for, names))

    def edges_for(self, edges: Iterable[Edge]) -> frozenset[Edge]:
        return frozenset(self.document.edges.keys() & map(self.edge_for, edges))

    def among(self, parts: Collection[str | Edge]) -> set[str | Edge]:
        """The drawn nodes and edges that stand for nothing but these."""
        found: set[str | Edge] = {
            node for node in self.document.nodes if all(name in parts for name in self.variables([node]))
        }
        return found.union(
            drawn for drawn in self.document.edges if all(edge in parts for edge in self.edges(drawn))
        )

    def shows(self, part: str | Edge) -> bool:
        """Whether a variable or an edge is drawn, on its own or as part of a group."""
        if not isinstance(part, Edge):
            return self.node_for(part) in self.document.nodes
        drawn = self.edge_for(part)
        return drawn in self.document.edges or (drawn.tail == drawn.head and drawn.tail in self.folded)


def sketch_of(document: Document, hidden: Collection[str | Edge] = ()) -> Sketch:
    """A collapsed group is hidden whole or not at all, so that what it says of its members stays true."""
    whole = _with_groups_folded(document)
    if not hidden:
        return whole
    gone = whole.among(hidden)
    return Sketch(
        edits.remove(whole.document, nodes=gone, edges=gone),
        {node: names for node, names in whole.folded.items() if node not in gone},
        {drawn: edges for drawn, edges in whole.bundles.items() if drawn not in gone},
    )


def _with_groups_folded(document: Document) -> Sketch:
    folded = _folded(document) if document.diagram.collapsed else {}
    if not folded:
        return Sketch(document)
    outline = Sketch(document, folded)
    bundles: dict[Edge, list[Edge]] = {}
    edges: dict[Edge, EdgeInfo] = {}
    for edge, info in document.edges.items():
        drawn = outline.edge_for(edge)
        if drawn == edge:
            edges[edge] = info
        elif drawn.tail != drawn.head:
            bundles.setdefault(drawn, []).append(edge)
    edges |= {drawn: _bundled(outline, drawn, own) for drawn, own in bundles.items()}

    positions = {
        name: point for name, point in document.diagram.positions.items() if outline.node_for(name) == name
    }
    positions |= {node: arrange.centre(document, names) for node, names in folded.items()}
    stand_ins = {node: _stand_in(document, names) for node, names in folded.items()}
    # An exposure or outcome that stays outside its collapsed group gets no frame of its own.
    outside = (
        name for name in document.nodes if document.variables[name].group in document.diagram.collapsed
    )
    document = edits.update_variables(document, outside, group="")
    result = edits.redrawn(replace(document, variables={**document.variables, **stand_ins}), positions, edges)
    result = edits.update_diagram(edits.with_roles(result, _roles(outline)), collapsed=frozenset())
    return Sketch(
        _clear_of_others(result, folded), folded, {drawn: tuple(own) for drawn, own in bundles.items()}
    )


def _folded(document: Document) -> dict[str, tuple[str, ...]]:
    """The exposure and the outcome always stay in sight."""
    roles, folded = document.graph.roles, dict[str, tuple[str, ...]]()
    for group, names in groups.members(document).items():
        inside = tuple(name for name in names if name not in roles.exposures and name not in roles.outcomes)
        if group in document.diagram.collapsed and inside:
            stem = "".join(filter(str.isprintable, group)).strip() or "Group"
            folded[edits.free_name({*document.variables, *folded}, stem)] = inside
    return folded


def _stand_in(document: Document, names: tuple[str, ...]) -> Variable:
    own = [document.variables[name] for name in names]
    tiers, colours = {variable.tier for variable in own}, {variable.colour for variable in own}
    return Variable(
        label=f"{own[0].group} ({len(names)})",
        notes="\n".join(map(document.caption, names[:40])),
        tier=tiers.pop() if len(tiers) == 1 else None,
        colour=colours.pop() if len(colours) == 1 else "",
    )


def _roles(outline: Sketch) -> Roles:
    """A group has a role only if every member has it."""
    shown = []
    for holders in outline.document.graph.roles:
        whole = (node for node, names in outline.folded.items() if holders.issuperset(names))
        shown.append(frozenset(name for name in holders if outline.node_for(name) == name).union(whole))
    return Roles(*shown)


def _bundled(outline: Sketch, drawn: Edge, edges: list[Edge]) -> EdgeInfo:
    """It looks as the edges behind it all do, and says so where only some of the members have one."""
    infos = outline.document.edges
    tails, heads = (len(outline.variables([end])) for end in (drawn.tail, drawn.head))
    bends = {(infos[e] if outline.node_for(e.tail) == drawn.tail else infos[e].flipped()).bend for e in edges}
    looks = {(infos[edge].label, infos[edge].colour, infos[edge].width) for edge in edges}
    usual = EdgeInfo()
    label, colour, width = looks.pop() if len(looks) == 1 else (usual.label, usual.colour, usual.width)
    if len(edges) < tails * heads:
        # Between two groups, the number of possible pairs would mean little to a reader.
        count = (
            f"{len(edges)} of {tails * heads}"
            if 1 in (tails, heads)
            else f"{len(edges)} edge{'s' if len(edges) > 1 else ''}"
        )
        label = f"{label} ({count})" if label else count
    return EdgeInfo(
        bend=bends.pop() if len(bends) == 1 else (),
        label=label,
        colour=colour,
        width=width,
        notes="\n".join(" ".join(edge) for edge in edges[:40]),
    )


def _clear_of_others(document: Document, stand_ins: Iterable[str]) -> Document:
    """The middle of a scattered group may be another variable's place."""
    shapes = {name: node_shape(document, name) for name in document.nodes}
    for node in stand_ins:
        shape = shapes.pop(node)
        shapes[node] = shape._replace(centre=free_spot(shapes.values(), shape, ARROW_GAP / 2))
    return arrange.place(document, {node: shapes[node].centre for node in stand_ins})


def with_bend(document: Document, outline: Sketch, drawn: Edge, bend: tuple[Point, ...]) -> Document:
    """Bends every edge that the drawn one stands for."""
    edges = outline.edges(drawn)
    along = [edge for edge in edges if outline.node_for(edge.tail) == drawn.tail]
    document = edits.update_edges(document, along, bend=bend)
    return edits.update_edges(document, set(edges).difference(along), bend=EdgeInfo(bend).flipped().bend)


def _moved_to(document: Document, outline: Sketch, places: Mapping[str, Point]) -> Document:
    """Puts drawn nodes in these places. A group moves as a whole."""
    positions = {node: place for node, place in places.items() if node not in outline.folded}
    for node in places.keys() & outline.folded.keys():
        names = outline.folded[node]
        old, new = arrange.centre(document, names), places[node]
        positions |= {name: document.position(name).shifted(new.x - old.x, new.y - old.y) for name in names}
    return arrange.place(document, positions)


def moved_as_drawn(
    document: Document,
    outline: Sketch,
    names: Iterable[str],
    move: Callable[[Document, Collection[str]], Document],
) -> Document:
    """Does `move` to the nodes that show these variables, so that a collapsed group counts as one."""
    nodes = outline.nodes_for(names)
    moved = move(outline.document, nodes)
    return _moved_to(document, outline, {node: moved.position(node) for node in nodes})


def arranged_as(document: Document, outline: Sketch, arranged: Document) -> Document:
    """Gives the document the positions and bends of its sketch, rearranged."""
    moved = _moved_to(document, outline, {node: arranged.position(node) for node in arranged.nodes})
    own = {edge: info for edge, info in arranged.edges.items() if edge not in outline.bundles}
    result = edits.update_diagram(moved, edges={**document.edges, **own}, scale=arranged.diagram.scale)
    for drawn in outline.bundles:
        result = with_bend(result, outline, drawn, arranged.edges[drawn].bend)
    return result
