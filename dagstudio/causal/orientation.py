"""Partly directed graphs: Meek's (1995) rules, equivalence classes and their members."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from dagstudio.graph import GraphError, NodeSet, Structure, members, union


@dataclass
class Pattern:
    """A working copy whose undirected edges can be oriented in place."""

    names: Sequence[str]
    parents: list[NodeSet]
    children: list[NodeSet]
    undirected: list[NodeSet]

    @staticmethod
    def of(graph: "Structure | Pattern") -> "Pattern":
        return Pattern(graph.names, list(graph.parents), list(graph.children), list(graph.undirected))

    @staticmethod
    def class_of(dag: Structure) -> "Pattern":
        """The CPDAG: an arrow stays only if every DAG with the same separations has it."""
        count = len(dag.names)
        pattern = Pattern(dag.names, [0] * count, [0] * count, [dag.adjacent(node) for node in range(count)])
        for node, parents in enumerate(dag.parents):
            for parent in members(parents):
                if parents & ~dag.adjacent(parent) & ~(1 << parent):
                    pattern.orient(parent, node)
        return pattern.completed()

    @property
    def structure(self) -> Structure:
        empty = Structure.of(self.names, ())
        return replace(
            empty, parents=self.parents[:], children=self.children[:], undirected=self.undirected[:]
        )

    def adjacent(self, node: int) -> NodeSet:
        return self.parents[node] | self.children[node] | self.undirected[node]

    def orient(self, tail: int, head: int) -> None:
        self.undirected[tail] &= ~(1 << head)
        self.undirected[head] &= ~(1 << tail)
        self.children[tail] |= 1 << head
        self.parents[head] |= 1 << tail

    def compelled(self, tail: int, head: int) -> bool:
        """Whether head → tail would make a new collider or a cycle in every member."""
        if self.parents[tail] & ~self.adjacent(head) or self.children[tail] & self.parents[head]:
            return True  # rules 1 and 2
        between = self.undirected[tail] & self.parents[head]
        if any(between & ~self.adjacent(node) & ~(1 << node) for node in members(between)):
            return True  # rule 3
        above = union(self.parents, self.adjacent(tail) & self.parents[head])
        return bool(above & self.undirected[tail] & ~self.adjacent(head) & ~(1 << head))  # rule 4

    def completed(self) -> "Pattern":
        """A copy with every edge oriented that Meek's rules compel."""
        pattern = Pattern.of(self)
        unchecked = (1 << len(self.names)) - 1
        tail = -1
        while unchecked:
            tail = next(members(unchecked & -(1 << tail + 1) or unchecked))  # in sweeps, lowest first
            unchecked ^= 1 << tail
            for head in members(pattern.undirected[tail]):
                if pattern.compelled(tail, head):
                    pattern.orient(tail, head)
                    unchecked |= pattern.adjacent(tail) | pattern.adjacent(head)
        return pattern

    def with_arrow(self, tail: int, head: int) -> "Pattern":
        pattern = Pattern.of(self)
        pattern.orient(tail, head)
        return pattern.completed()

    def extension(self) -> Structure:
        """One member, found by removing possible sinks (Dor and Tarsi 1992)."""
        pattern = Pattern.of(self)
        left = unchecked = (1 << len(self.names)) - 1
        while unchecked:
            node = unchecked.bit_length() - 1
            unchecked ^= 1 << node
            near, loose = self.adjacent(node) & left, self.undirected[node] & left
            if self.children[node] & left:
                continue
            if not any(near & ~self.adjacent(other) & ~(1 << other) for other in members(loose)):
                for other in members(loose):
                    pattern.orient(other, node)
                left ^= 1 << node
                unchecked |= near
        if left:
            stuck = [self.names[node] for node in members(left) if self.undirected[node] & left]
            raise GraphError(
                f"No DAG fits this graph: the undirected edges among {', '.join(stuck[:8])} cannot be "
                "oriented without a cycle or a new collider. Orient one of them."
            )
        return pattern.structure

    def members(self) -> Iterator[Structure]:
        """Every DAG in the class, with polynomial delay."""
        stack = [self.completed()]
        while stack:
            pattern = stack.pop()
            tail = next((node for node, others in enumerate(pattern.undirected) if others), None)
            if tail is None:
                yield pattern.structure
            else:
                head = next(members(pattern.undirected[tail]))
                stack += [pattern.with_arrow(head, tail), pattern.with_arrow(tail, head)]

    def possible_descendants(self, start: NodeSet, avoid: NodeSet = 0) -> NodeSet:
        """Descendants in some member of a completed pattern. Unshielded paths are enough."""
        found = start
        steps = [(node, 0) for node in members(start)]
        seen = set(steps)
        for node, shielded in steps:
            for onward in members((self.children[node] | self.undirected[node]) & ~(avoid | shielded)):
                found |= 1 << onward
                step = (onward, self.adjacent(node) | 1 << node)
                if step not in seen:
                    seen.add(step)
                    steps.append(step)
        return found
