"""The shapes of a whole document, recomputed only where it differs from an earlier one."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from dagstudio.drawing import ports
from dagstudio.drawing.edge_labels import label_places
from dagstudio.drawing.marks import Bounds
from dagstudio.drawing.routing import REACH, Obstacles
from dagstudio.drawing.shapes import EdgeShape, NodeShape, edge_shape, node_shape, segment_distance
from dagstudio.graph import Edge, GraphType, Kind
from dagstudio.project import Document, Point

_FEW_NODES = 8


@dataclass(frozen=True)
class Geometry:
    document: Document = field(default_factory=Document)
    nodes: Mapping[str, NodeShape] = field(default_factory=dict)
    edges: Mapping[Edge, EdgeShape] = field(default_factory=dict)
    courses: Mapping[Edge, Sequence[Point]] = field(default_factory=dict)  # control points
    aims: Mapping[Edge, tuple[Point, Point]] = field(default_factory=dict)  # inside the tail and the head

    @staticmethod
    def of(document: Document) -> "Geometry":
        return Geometry().updated(document)

    def updated(self, document: Document, reroute: bool = True) -> "Geometry":
        """Unchanged shapes stay the same objects.

        Without `reroute`, edges ignore nodes moved into their way,
        and their ends are not spread again round the nodes that stayed.
        """
        old = self.document
        altered = document.edges.keys() ^ old.edges.keys() if document.edges is not old.edges else set()
        rewired = {name for edge in altered for name in (edge.tail, edge.head)}
        nodes, changed = self._updated_nodes(document, rewired)
        moved = {name for name in changed if _box(self.nodes.get(name)) != _box(nodes.get(name))}
        in_the_way = [
            shapes[name] for name in moved for shapes in (self.nodes, nodes) if reroute and name in shapes
        ]

        everything = len(in_the_way) > _FEW_NODES or document.graph.type is not old.graph.type
        courses, obstacles = dict(self.courses), None
        crowded = rewired | moved  # the nodes whose edge ends must be spread again
        redrawn, old_infos = set(), old.edges
        for edge, info in document.edges.items():
            tail, _, head = edge
            if tail in changed or head in changed:
                redrawn.add(edge)
            shifted = tail in moved or head in moved
            if (
                everything
                or shifted
                or info is not old_infos.get(edge)
                or (tail in rewired and head in rewired)
                or (in_the_way and any(_near(s, nodes[tail].centre, nodes[head].centre) for s in in_the_way))
            ):
                obstacles = obstacles or Obstacles(nodes.values())
                courses[edge] = controls(document, edge, obstacles)
                if shifted or courses[edge] != self.courses.get(edge):
                    crowded.update((tail, head) if reroute else ())
                    redrawn.add(edge)

        edges, aims = dict(self.edges), dict(self.aims)
        for edge in altered - document.edges.keys():
            del edges[edge], courses[edge], aims[edge]
        if crowded:
            redrawn |= _spread_ends(crowded, nodes, courses, aims)
        for edge in sorted(redrawn):
            shape = edge_shape(nodes[edge.tail], edge.kind, nodes[edge.head], courses[edge], aims[edge])
            if shape != edges.get(edge):
                edges[edge] = shape
        return Geometry(document, nodes, edges, courses, aims)

    def _updated_nodes(self, document: Document, rewired: set[str]) -> tuple[dict[str, NodeShape], set[str]]:
        """The shapes of the nodes, and which of them changed."""
        old = self.document
        stale = rewired | document.graph.roles.changed_from(old.graph.roles)
        positions, variables = document.diagram.positions, document.variables
        if positions is not old.diagram.positions or variables is not old.variables:
            stale.update(old.nodes ^ document.nodes)
            stale.update(
                name
                for name, position in old.diagram.positions.items()
                if position is not positions.get(name) or old.variables[name] is not variables.get(name)
            )
        nodes, changed = dict(self.nodes), set()
        for name in stale:
            shape = node_shape(document, name) if name in document.nodes else None
            if shape != nodes.get(name):
                changed.add(name)
                if shape is None:
                    del nodes[name]
                else:
                    nodes[name] = shape
        return nodes, changed

    @cached_property
    def labels(self) -> Mapping[Edge, Bounds]:
        """Where the edges that have a label show it."""
        return label_places(self.nodes.values(), self.edges, self.document.edges)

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


def _box(shape: NodeShape | None) -> object:
    """All of a node that bears on where edges run."""
    return shape and (shape.centre, shape.width, shape.height, shape.form)


def _spread_ends(
    names: Collection[str],
    nodes: Mapping[str, NodeShape],
    courses: Mapping[Edge, Sequence[Point]],
    aims: dict[Edge, tuple[Point, Point]],
) -> set[Edge]:
    """Brings `aims` up to date at these nodes, and returns the edges for which it changed."""
    ends: dict[str, list[tuple[Edge, bool]]] = defaultdict(list)
    for edge in courses:
        if edge.tail in names:
            ends[edge.tail].append((edge, False))
        if edge.head in names:
            ends[edge.head].append((edge, True))
    changed = set()
    for name, own in ends.items():
        points = [nodes[name].centre] * len(own)
        if len(own) <= ports.MOST_ENDS:
            own.sort()  # Ties are then broken alike, in whatever order the edges were added.
            arrivals = [_arrival(edge, at_head, nodes, courses[edge]) for edge, at_head in own]
            points = ports.aims(nodes[name], arrivals)
        for (edge, at_head), aim in zip(own, points, strict=True):
            tail_aim, head_aim = aims.get(edge, (aim, aim))
            pair = (tail_aim, aim) if at_head else (aim, head_aim)
            if pair != aims.get(edge):
                aims[edge] = pair
                changed.add(edge)
    return changed


def _arrival(
    edge: Edge, at_head: bool, nodes: Mapping[str, NodeShape], course: Sequence[Point]
) -> ports.Arrival:
    near, far = (nodes[edge.head], nodes[edge.tail]) if at_head else (nodes[edge.tail], nodes[edge.head])
    marked = edge.kind.marks[at_head] != "-"
    control = course[-1 if at_head else 0] if course else None
    return ports.arrival(near, far.centre, control, marked)


def _near(shape: NodeShape, start: Point, end: Point) -> bool:
    return segment_distance(shape.centre, start, end) < REACH + shape.width + shape.height


def controls(document: Document, edge: Edge, obstacles: Obstacles) -> list[Point]:
    tail, kind, head = edge
    start, end = document.position(tail), document.position(head)
    if tail == head:
        rise = node_shape(document, tail).height * 0.6 + 50
        return [start.shifted(-34, -rise), start.shifted(34, -rise)]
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
