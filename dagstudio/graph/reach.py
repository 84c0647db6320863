"""The one search behind every separation statement: breadth first over (node, way of arrival).

Whether a walk may go on from a node depends only on how it arrived there. It passes a collider that
is open, and any other node that is not conditioned on (Shachter 1998, "Bayes-Ball").
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, TypeAlias

from dagstudio.graph.structure import NodeSet, Structure, members, union


class Arrival(IntEnum):
    CAUSAL = 0  # along an arrow, on a walk that has only followed arrows so far
    DOWN = 1  # along an arrow
    ACROSS = 2  # over a bidirected edge
    UP = 3  # against an arrow


Layer: TypeAlias = tuple[NodeSet, NodeSet, NodeSet, NodeSet]  # indexed by Arrival


class Step(NamedTuple):
    node: int
    arrival: Arrival

    @property
    def layer(self) -> Layer:
        nodes = [0, 0, 0, 0]
        nodes[self.arrival] = 1 << self.node
        return nodes[0], nodes[1], nodes[2], nodes[3]


@dataclass(frozen=True)
class Walker:
    structure: Structure
    blocked: NodeSet  # nodes that stop a walk as a chain or a fork
    opened: NodeSet  # nodes that let a walk through as a collider

    def advance(self, layer: Layer) -> Layer:
        causal, down, across, up = layer
        free, graph = ~self.blocked, self.structure
        turning = (causal | down | across) & self.opened | up & free
        return (
            union(graph.children, causal & free),
            union(graph.children, (down | across | up) & free),
            union(graph.siblings, turning),
            union(graph.parents, turning),
        )

    def spread(self, start: Layer, avoid: NodeSet = 0) -> Iterator[Layer]:
        """`start`, then what is first reached one edge further, and so on."""
        causal = down = across = up = avoid
        layer = start
        while any(layer := (layer[0] & ~causal, layer[1] & ~down, layer[2] & ~across, layer[3] & ~up)):
            yield layer
            causal, down, across, up = causal | layer[0], down | layer[1], across | layer[2], up | layer[3]
            layer = self.advance(layer)

    def shortest(self, start: Layer, goal: Layer, avoid: NodeSet = 0) -> list[Step]:
        """A shortest walk from a step in `start` to a step in `goal`, or an empty list."""
        layers: list[Layer] = []
        for layer in self.spread(start, avoid):
            if last := next(_steps(layer, goal), None):
                walk = [last]
                for earlier in reversed(layers):
                    walk.append(self._step_before(walk[-1], earlier))
                return walk[::-1]
            layers.append(layer)
        return []

    def _step_before(self, step: Step, earlier: Layer) -> Step:
        near = self.structure.adjacent(step.node)
        return next(
            candidate
            for candidate in _steps(earlier, (near, near, near, near))
            if self.advance(candidate.layer)[step.arrival] >> step.node & 1
        )


def _steps(layer: Layer, among: Layer) -> Iterator[Step]:
    for arrival in Arrival:
        for node in members(layer[arrival] & among[arrival]):
            yield Step(node, arrival)


def connected(structure: Structure, sources: NodeSet, given: NodeSet, until: NodeSet = 0) -> NodeSet:
    """The nodes that an open walk from `sources` arrives at; stops early on meeting `until`."""
    given &= ~sources
    reached = 0
    for _, down, across, up in Walker(structure, given, given).spread((0, 0, 0, sources)):
        reached |= down | across | up
        if reached & until:
            break
    return reached


def separated(structure: Structure, first: NodeSet, second: NodeSet, given: NodeSet) -> bool:
    """d-separation, or m-separation where there are bidirected edges."""
    return not (second and connected(structure, first, given, until=second) & second)
