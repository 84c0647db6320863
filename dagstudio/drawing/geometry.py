"""The shapes of a whole document, recomputed only where it differs from an earlier one."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from dagstudio.drawing.marks import Bounds
from dagstudio.drawing.routing import REACH, Obstacles
from dagstudio.drawing.shapes import EdgeShape, NodeShape, edge_shape, node_shape, segment_distance
from dagstudio.graph import Edge, GraphType, Kind
from dagstudio.project import Document, Point

_LOOP = (Point(-34, -78), Point(34, -78))
_FEW_NODES = 8


@dataclass(frozen=True)
class Geometry:
    document: Document = field(default_factory=Document)
    nodes: Mapping[str, NodeShape] = field(default_factory=dict)
    edges: Mapping[Edge, EdgeShape] = field(default_factory=dict)

    @staticmethod
    def of(document: Document) -> "Geometry":
        return Geometry().updated(document)

    def updated(self, document: Document, reroute: bool = True) -> "Geometry":
        """Unchanged shapes stay the same objects. Without `reroute`, edges ignore nodes moved into their way."""
        old = self.document
        stale = set[str]().union(*map(frozenset.symmetric_difference, old.graph.roles, document.graph.roles))
        positions, variables = document.diagram.positions, document.variables
        if positions is not old.diagram.positions or variables is not old.variables:
            stale.update(old.nodes ^ document.nodes)
            stale.update(
                name
                for name, position in old.diagram.positions.items()
                if position is not positions.get(name) or old.variables[name] is not variables.get(name)
            )
        nodes, changed, moved = dict(self.nodes), set(), list[NodeShape]()
        for name in stale:
            before, after = nodes.get(name), node_shape(document, name) if name in document.nodes else None
            if before != after:
                changed.add(name)
                if after is None:
                    del nodes[name]
                else:
                    nodes[name] = after
                if reroute and (before and before[:3]) != (after and after[:3]):
                    moved += filter(None, (before, after))

        everything = len(moved) > _FEW_NODES or document.graph.type is not old.graph.type
        pairs = set()
        if document.edges is not old.edges:
            pairs = {frozenset((edge.tail, edge.head)) for edge in document.edges.keys() ^ old.edges.keys()}
        edges, obstacles = {}, None
        for edge, info in document.edges.items():
            tail, _, head = edge
            if (
                everything
                or tail in changed
                or head in changed
                or (info is not old.edges.get(edge))
                or (pairs and frozenset((tail, head)) in pairs)
                or (moved and any(_near(shape, nodes[tail].centre, nodes[head].centre) for shape in moved))
            ):
                obstacles = obstacles or Obstacles(nodes.values())
                shape = edge_shape(nodes[tail], edge.kind, nodes[head], controls(document, edge, obstacles))
                edges[edge] = self.edges[edge] if shape == self.edges.get(edge) else shape
            else:
                edges[edge] = self.edges[edge]
        return Geometry(document, nodes, edges)

    @cached_property
    def _obstacles(self) -> Obstacles:
        return Obstacles(self.nodes.values())

    def ghost(self, edge: Edge) -> EdgeShape:
        """The shape that an edge would have, whether or not the document holds it."""
        if edge in self.edges:
            return self.edges[edge]
        bend = controls(self.document, edge, self._obstacles)
        tail, head = self.nodes[edge.tail], self.nodes[edge.head]
        if not bend and self._obstacles.blocks(
            tail.centre, head.centre
        ):  # Behind a row of nodes it could not be followed.
            bend = [Point(0.5, 0.6).placed_on(tail.centre, head.centre)]
        return edge_shape(tail, edge.kind, head, bend)

    def node_at(self, point: Point, slack: float = 0.0) -> str | None:
        distance, name = min(
            ((shape.distance(point), name) for name, shape in self.nodes.items()), default=(0, None)
        )
        return name if distance <= slack else None

    def edge_at(self, point: Point, slack: float) -> Edge | None:
        near = [
            (shape.distance(point), edge)
            for edge, shape in self.edges.items()
            if Bounds.around(shape.points).padded(slack + 12).holds(point)
        ]
        return min(near)[1] if near and min(near)[0] <= slack else None


def _near(shape: NodeShape, start: Point, end: Point) -> bool:
    return segment_distance(shape.centre, start, end) < REACH + shape.width + shape.height


def controls(document: Document, edge: Edge, obstacles: Obstacles) -> list[Point]:
    tail, kind, head = edge
    start, end = document.position(tail), document.position(head)
    if tail == head:
        return [start.shifted(*offset) for offset in _LOOP]
    if (info := document.edges.get(edge)) and info.bend:
        return [point.placed_on(start, end) for point in info.bend]
    length = math.dist(start, end) or 1.0
    preferred = 0.0
    if kind is Kind.BIDIRECTED and document.graph.type is GraphType.DAG:
        preferred = math.copysign(min(0.4 * length, 150.0), start.x - end.x)  # upwards
    elif Edge(head, Kind.DIRECTED, tail) in document.edges or (
        kind is not Kind.DIRECTED and Edge(tail, Kind.DIRECTED, head) in document.edges
    ):
        preferred = min(0.3 * length, 44.0)  # Opposite arrows part to either side.
    lift = obstacles.lift(start, end, preferred)
    return [Point(0.5, lift / length).placed_on(start, end)] if lift else []
