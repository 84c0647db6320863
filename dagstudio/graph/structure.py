"""Adjacency with node sets as integers: bit i stands for `names[i]`.

Union, difference and emptiness are then one machine-level operation, which is what lets the
analysis run between two frames in pure Python.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import or_
from typing import TypeAlias

NodeSet: TypeAlias = int


def members(nodes: NodeSet) -> Iterator[int]:
    while nodes:
        lowest = nodes & -nodes
        yield lowest.bit_length() - 1
        nodes ^= lowest


def union(table: Sequence[NodeSet], nodes: NodeSet) -> NodeSet:
    """The union of `table[i]` over the members i of `nodes`."""
    found = 0
    while nodes:
        node = nodes.bit_length() - 1
        found |= table[node]
        nodes ^= 1 << node
    return found


def closure(table: Sequence[NodeSet], start: NodeSet, avoid: NodeSet = 0) -> NodeSet:
    """`start` and all that `table` leads to from it without entering `avoid`."""
    found = fresh = start
    while fresh:
        fresh = union(table, fresh) & ~(found | avoid)
        found |= fresh
    return found


@dataclass(frozen=True)
class Structure:
    names: Sequence[str]
    index: Mapping[str, int]
    parents: Sequence[NodeSet]
    children: Sequence[NodeSet]
    siblings: Sequence[NodeSet]  # joined by a bidirected edge
    undirected: Sequence[NodeSet]

    @staticmethod
    def of(names: Sequence[str], edges: Iterable[tuple[str, str, str]]) -> "Structure":
        index = {name: position for position, name in enumerate(names)}
        parents, children, siblings, undirected = ([0] * len(names) for _ in range(4))
        tables = {"->": (children, parents), "<->": (siblings, siblings), "--": (undirected, undirected)}
        for tail, kind, head in edges:
            if kind in tables:
                forward, backward = tables[kind]
                start, end = index[tail], index[head]
                forward[start] |= 1 << end
                backward[end] |= 1 << start
        return Structure(names, index, parents, children, siblings, undirected)

    @property
    def everything(self) -> NodeSet:
        return (1 << len(self.names)) - 1

    @cached_property
    def confounded(self) -> NodeSet:
        """The ends of the bidirected edges."""
        return reduce(or_, self.siblings, 0)

    def encode(self, names: Iterable[str]) -> NodeSet:
        return sum(1 << self.index[name] for name in set(names))

    def decode(self, nodes: NodeSet) -> list[str]:
        return [self.names[node] for node in members(nodes)]

    def adjacent(self, node: int) -> NodeSet:
        return self.parents[node] | self.children[node] | self.siblings[node] | self.undirected[node]

    def ancestors(self, nodes: NodeSet, avoid: NodeSet = 0) -> NodeSet:
        """Includes `nodes`, as do `descendants` and `district`."""
        return closure(self.parents, nodes, avoid)

    def descendants(self, nodes: NodeSet, avoid: NodeSet = 0) -> NodeSet:
        return closure(self.children, nodes, avoid)

    def district(self, nodes: NodeSet, within: NodeSet) -> NodeSet:
        """All that bidirected edges join to `nodes` inside `within`."""
        return closure(self.siblings, nodes, ~within)

    def without_arrows(self, tails: NodeSet, heads: NodeSet) -> "Structure":
        parents, children = list(self.parents), list(self.children)
        for tail in members(tails):
            for head in members(children[tail] & heads):
                parents[head] ^= 1 << tail
            children[tail] &= ~heads
        return replace(self, parents=parents, children=children)

    def without_outgoing(self, nodes: NodeSet) -> "Structure":
        return self.without_arrows(nodes, self.everything)

    def without_incoming(self, nodes: NodeSet) -> "Structure":
        """The graph after an intervention on `nodes`: no edge points into them any more."""
        siblings = list(self.siblings)
        for node in members(nodes | union(siblings, nodes)):
            siblings[node] = 0 if nodes >> node & 1 else siblings[node] & ~nodes
        return replace(self.without_arrows(union(self.parents, nodes), nodes), siblings=siblings)

    def restricted_to(self, nodes: NodeSet) -> "Structure":
        """Only the arrows and bidirected edges that join two of `nodes`."""
        others = self.everything & ~nodes
        return self.without_incoming(others).without_outgoing(others)

    @cached_property
    def order(self) -> list[int]:
        """Parents before children. Nodes on or after a cycle are left out."""
        waiting = [parents.bit_count() for parents in self.parents]
        order = [node for node, count in enumerate(waiting) if not count]
        for node in order:
            children = self.children[node]
            while children:
                child = children.bit_length() - 1
                children ^= 1 << child
                waiting[child] -= 1
                if not waiting[child]:
                    order.append(child)
        return order

    @cached_property
    def ancestors_of(self) -> list[NodeSet]:
        """`ancestors` for every node at once, in a graph with no cycle."""
        table = [1 << node for node in range(len(self.names))]
        for node in self.order:
            table[node] |= union(table, self.parents[node])
        return table

    @cached_property
    def descendants_of(self) -> list[NodeSet]:
        """`descendants` for every node at once, in a graph with no cycle."""
        table = [1 << node for node in range(len(self.names))]
        for node in reversed(self.order):
            table[node] |= union(table, self.children[node])
        return table

    @cached_property
    def cycle(self) -> list[str]:
        """The nodes of one directed cycle in order, or an empty list."""
        if len(self.order) == len(self.names):
            return []
        stuck = self.everything - sum(1 << node for node in self.order)
        node, seen = next(members(stuck)), 0
        while not seen >> node & 1:
            seen |= 1 << node
            node = next(members(self.parents[node] & stuck))
        ring = self.directed_path(self.children[node], 1 << node)
        return [self.names[member] for member in [node, *ring[:-1]]]

    def directed_path(self, sources: NodeSet, targets: NodeSet, avoid: NodeSet = 0) -> list[int]:
        """The nodes of a shortest directed path, or an empty list."""
        layers, seen = [sources], sources | avoid
        while layers[-1] and not layers[-1] & targets:
            layers.append(union(self.children, layers[-1]) & ~seen)
            seen |= layers[-1]
        path: list[int] = []
        for layer in reversed(layers) if layers[-1] else ():
            path.append(next(members(layer & targets)))
            targets = self.parents[path[-1]]
        return path[::-1]
