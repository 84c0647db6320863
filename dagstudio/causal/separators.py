"""Minimal separating sets, listed with polynomial delay.

Among the ancestors of the nodes in question, d-separation is plain separation in the moral graph
(Lauritzen et al. 1990; Richardson 2003 for bidirected edges). A minimal separator is the border of
the region around one side, and moving a border node out of that region gives the next separator
(Takata 2010; van der Zander, Liśkiewicz and Textor 2019).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from dagstudio.graph import NodeSet, Structure, members, union


class Region(NamedTuple):
    inside: NodeSet
    border: NodeSet


def borders(first: Region | None, move: Callable[[Region, NodeSet], Region | None]) -> Iterator[NodeSet]:
    """Each border that `move` can reach, once. `move` takes one node off the border."""
    if first is None:
        return
    yield first.border
    stack = [(first, 0)]  # a region, and the border nodes that must stay in all that follow from it
    while stack:
        region, kept = stack.pop()
        if free := region.border & ~kept:
            node = free & -free
            stack.append((region, kept | node))
            moved = move(region, node)
            if moved is not None and not kept & ~moved.border:
                yield moved.border
                stack.append((moved, kept))


@dataclass(frozen=True)
class MoralGraph:
    """The moral graph of an ancestral set. It is never built, as most searches see little of it."""

    structure: Structure
    nodes: NodeSet

    def neighbours(self, nodes: NodeSet) -> NodeSet:
        return self.flood(nodes, 0).border

    def flood(self, start: NodeSet, through: NodeSet, until: NodeSet = 0, wanted: NodeSet = -1) -> Region:
        """What is joined to `start` by way of nodes in `through`.

        It stops early once it touches any of `until`, or all of `wanted`.
        """
        graph = self.structure
        inside = fresh = touched = start
        families = 0  # nodes whose parents and district are already among the touched
        while fresh and not touched & until and wanted & ~touched:
            heads = (fresh | union(graph.children, fresh)) & self.nodes & ~families
            if heads & graph.confounded:
                heads |= graph.district(heads & graph.confounded, self.nodes)
            families |= heads
            touched |= heads | union(graph.parents, heads)
            fresh = touched & through & ~inside
            inside |= fresh
        return Region(inside, touched & ~inside)


@dataclass(frozen=True)
class Separators:
    """The sets among `allowed` that separate `near` from `far` when `fixed` is conditioned on too."""

    structure: Structure
    near: NodeSet
    far: NodeSet
    allowed: NodeSet
    fixed: NodeSet = 0

    @cached_property
    def moral(self) -> MoralGraph:
        return MoralGraph(self.structure, self.structure.ancestors(self.near | self.far | self.fixed))

    @cached_property
    def passable(self) -> NodeSet:
        return self.moral.nodes & ~self.fixed

    def blanket(self) -> NodeSet | None:
        """The allowed nodes that shield `near` from everything else, if they shield it from `far`."""
        shield = self._shield(self.passable, self.near)
        return None if shield is None else shield.border & ~self.fixed

    def nearest(self) -> NodeSet | None:
        """The minimal separator closest to `near`, or None if nothing separates."""
        shield = self._shield(self.passable, self.near)
        if shield is None:
            return None
        rest = self.passable & ~(shield.inside | shield.border)
        return self.moral.flood(self.far, rest, wanted=shield.border).border & shield.border & ~self.fixed

    def minimal(self) -> Iterator[NodeSet]:
        return borders(self._move(Region(self.passable, 0), self.near), self._move)

    def _shield(self, within: NodeSet, nodes: NodeSet) -> Region | None:
        shield = self.moral.flood(nodes, within & ~(self.allowed | self.far), until=self.far)
        return None if shield.border & self.far else shield

    def _move(self, region: Region, nodes: NodeSet) -> Region | None:
        """The region around `far` once `nodes` belong to the near side."""
        shield = self._shield(region.inside, nodes)
        if shield is None:
            return None
        inside, border = self.moral.flood(self.far, region.inside & ~(shield.inside | shield.border))
        return Region(inside, border & ~self.fixed)

    def smallest(self) -> NodeSet | None:
        """A separator with the fewest nodes: a minimum cut in which only allowed nodes can be cut."""
        import networkx as nx

        nearest = self.nearest()
        if nearest is None or nearest.bit_count() <= 1:
            return nearest
        if not nearest & ~(self.moral.neighbours(self.near) & self.moral.neighbours(self.far)):
            return nearest  # Each of its nodes touches both sides, so every separator holds it.
        network = nx.DiGraph()
        network.add_edges_from(("source", ("in", node)) for node in members(self.near))
        network.add_edges_from((("out", node), "sink") for node in members(self.far))
        cuttable = self.allowed & self.passable & ~(self.near | self.far)
        for node in members(self.passable):
            network.add_edge(("in", node), ("out", node), **({"capacity": 1} if cuttable >> node & 1 else {}))
        left = self.moral.nodes
        while left:  # Each district and its parents form a clique; a hub stands for its edges.
            district = self.structure.district(left & -left, self.moral.nodes)
            left &= ~district
            for node in members((district | union(self.structure.parents, district)) & self.passable):
                network.add_edges_from([(("out", node), ("hub", left)), (("hub", left), ("in", node))])
        _, (near, far) = nx.minimum_cut(network, "source", "sink")
        return sum(1 << node for node in members(cuttable) if ("in", node) in near and ("out", node) in far)
