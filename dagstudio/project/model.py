"""Everything the user has made: the graph, its geometry, its notes and its settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module

from dagstudio.graph import Edge, Graph
from dagstudio.project.point import Point
from dagstudio.project.settings import Study, revised

DEFAULT_SCALE = 100.0
MAX_COORDINATE = 1e9
PIN = "pin"


@dataclass(frozen=True)
class NodeInfo:
    position: Point | None = None
    label: str = ""
    notes: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class EdgeInfo:
    # Control points of a quadratic spline, relative to the edge's ends so that they follow a drag.
    # With none, the edge finds its own way round the nodes.
    bend: tuple[Point, ...] = ()
    notes: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)

    def flipped(self) -> "EdgeInfo":
        """The same curve, described from the other end."""
        return EdgeInfo(tuple(Point(1 - x, -y) for x, y in reversed(self.bend)), self.notes, self.attributes)


@dataclass(frozen=True)
class Document:
    """`nodes` and `edges` have an entry for each node and edge of `graph`."""

    graph: Graph = field(default_factory=Graph)
    nodes: Mapping[str, NodeInfo] = field(default_factory=dict)
    edges: Mapping[Edge, EdgeInfo] = field(default_factory=dict)
    title: str = ""
    notes: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)
    scale: float = DEFAULT_SCALE  # pixels to a unit of `pos`, so that imported numbers come back as they were
    study: Study = field(default_factory=Study)

    @staticmethod
    def of(graph: Graph) -> "Document":
        return Document(graph, dict.fromkeys(graph.nodes, NodeInfo()), dict.fromkeys(graph.edges, EdgeInfo()))

    def position(self, name: str) -> Point:
        return self.nodes[name].position or Point(0, 0)

    def caption(self, name: str) -> str:
        """What the node shows."""
        return self.nodes[name].label or name

    def pinned(self, side: str) -> tuple[str, ...]:
        """The variables pinned "in" to every adjustment set, or "out" of every strategy."""
        return tuple(name for name, info in self.nodes.items() if info.attributes.get(PIN) == side)

    @property
    def labels(self) -> dict[str, str]:
        return {name: info.label for name, info in self.nodes.items() if info.label}

    @property
    def details(self) -> list[NodeInfo | EdgeInfo]:
        return [*self.nodes.values(), *self.edges.values()]

    def essence(self) -> "Document":
        """Without geometry and prose, so that it stays equal through a drag or a note."""
        nodes = {
            name: NodeInfo(label=info.label, attributes=info.attributes) for name, info in self.nodes.items()
        }
        edges = {edge: EdgeInfo(attributes=info.attributes) for edge, info in self.edges.items()}
        return Document(self.graph, nodes, edges, study=revised(self.study, annotations=()))

    def _repr_svg_(self) -> str:
        """Jupyter's hook. The formats build on this package, so they are looked up only now."""
        formats = import_module("dagstudio.formats")
        return str(formats.render(self, formats.FORMATS["svg"]).decode())

    @property
    def placed(self) -> bool:
        return all(info.position is not None for info in self.nodes.values())
