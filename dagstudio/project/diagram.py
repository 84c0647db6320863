"""One version of the diagram: which variables it draws, where, and how they are joined."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from dagstudio.graph import Edge, Graph, GraphType, Roles
from dagstudio.project.point import Point
from dagstudio.project.settings import Annotation, Renaming
from dagstudio.project.slides import Slide

DEFAULT_SCALE = 100.0
MAX_COORDINATE = 1e9
FIRST_NAME = "Diagram"


@dataclass(frozen=True)
class EdgeInfo:
    # Control points of a quadratic spline, relative to the edge's ends so that they follow a drag.
    # With none, the edge finds its own way round the nodes.
    bend: tuple[Point, ...] = ()
    notes: str = ""
    coefficient: float | None = None
    discovered: bool = False  # A search of the data proposed it.
    label: str = ""
    colour: str = ""
    width: float | None = None  # as a multiple of the usual
    attributes: Mapping[str, str] = field(default_factory=dict)  # what a file said that we do not understand

    def flipped(self) -> "EdgeInfo":
        """The same curve, described from the other end."""
        return replace(self, bend=tuple(Point(1 - x, -y) for x, y in reversed(self.bend)))


@dataclass(frozen=True)
class Diagram:
    """`positions` and `edges` have an entry for each node and edge of `graph`.

    The graph's only roles are the unobserved and the selected. The others belong to a question.
    """

    name: str = FIRST_NAME
    graph: Graph = field(default_factory=Graph)
    positions: Mapping[str, Point | None] = field(default_factory=dict)
    edges: Mapping[Edge, EdgeInfo] = field(default_factory=dict)
    annotations: tuple[Annotation, ...] = ()
    collapsed: frozenset[str] = frozenset()  # the groups that are drawn as one node
    slides: tuple[Slide, ...] = ()
    scale: float = DEFAULT_SCALE  # pixels to a unit of `pos`, so that imported numbers come back as they were
    attributes: Mapping[str, str] = field(default_factory=dict)

    def redrawn(
        self,
        positions: Mapping[str, Point | None],
        edges: Mapping[Edge, EdgeInfo],
        type: GraphType | None = None,
        roles: Roles | None = None,
    ) -> "Diagram":
        """With these parts, less the edges and roles of nodes that are gone."""
        kept = {}
        for edge, info in edges.items():
            if edge.tail in positions and edge.head in positions:
                ordered = Edge.of(*edge)
                kept[ordered] = info if ordered == edge else info.flipped()
        roles = roles or self.graph.roles
        own = Roles(
            latent=roles.latent.intersection(positions), selected=roles.selected.intersection(positions)
        )
        graph = Graph.of(positions, kept, own, type or self.graph.type)
        return replace(self, graph=graph, positions=positions, edges=kept)

    def renamed(self, new: Renaming) -> "Diagram":
        """Where two variables become one, it has the edges of both, and the place of the one that kept its name."""
        names = {old: name for old in self.positions if (name := new(old))}
        positions = {name: self.positions.get(name, self.positions[old]) for old, name in names.items()}
        if len(positions) == len(names):
            positions = {name: self.positions[old] for old, name in names.items()}
        edges: dict[Edge, EdgeInfo] = {}
        for (tail, kind, head), info in self.edges.items():
            if tail in names and head in names and (names[tail] != names[head] or tail == head):
                edge = Edge(names[tail], kind, names[head])
                notes = dict.fromkeys(filter(None, [edges.get(edge, info).notes, info.notes]))
                edges[edge] = replace(edges.get(edge, info), notes="\n".join(notes))
        roles = Roles(*(frozenset(filter(None, map(new, holders))) for holders in self.graph.roles))
        slides = tuple(slide.renamed(new) for slide in self.slides)
        return replace(self.redrawn(positions, edges, roles=roles), slides=slides)

    @cached_property
    def without_drawing(self) -> "Diagram":
        edges = {
            edge: EdgeInfo(
                coefficient=info.coefficient, discovered=info.discovered, attributes=info.attributes
            )
            for edge, info in self.edges.items()
        }
        return Diagram(self.name, self.graph, dict.fromkeys(self.graph.nodes), edges)
