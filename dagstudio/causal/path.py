"""One path, and what a conditioning set does at each of its junctions."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from dagstudio.graph import Edge, Kind, NodeSet, Structure
from dagstudio.graph.reach import Arrival, Step, Walker


@dataclass(frozen=True)
class Junction:
    node: str
    kind: Literal["chain", "fork", "collider"]
    open: bool
    opened_by: str | None = None  # for an open collider: itself, or its nearest conditioned descendant


@dataclass(frozen=True)
class Path:
    nodes: list[str]
    edges: list[Edge]
    kind: Literal["causal", "backdoor", "other"]
    open: bool
    junctions: list[Junction]

    @property
    def deciders(self) -> list[Junction]:
        """The junctions that close the path or, if it is open, the colliders that were opened."""
        return [j for j in self.junctions if (j.opened_by if self.open else not j.open)]


def describe(graph: Structure, steps: Sequence[Step], given: NodeSet, core: NodeSet) -> Path:
    """`core` is the ancestors of `given`."""
    nodes = [graph.names[step.node] for step in steps]
    edges = []
    for (earlier, later), step in zip(pairwise(nodes), steps[1:], strict=True):
        if step.arrival is Arrival.UP:
            earlier, later = later, earlier
        edges.append(
            Edge.of(earlier, Kind.BIDIRECTED if step.arrival is Arrival.ACROSS else Kind.DIRECTED, later)
        )
    junctions = []
    for (node, arrival), onward in pairwise(steps[1:]):
        arrowheads = (arrival is not Arrival.UP) + (onward.arrival >= Arrival.ACROSS)
        name = graph.names[node]
        if arrowheads < 2:
            junctions.append(Junction(name, "chain" if arrowheads else "fork", not given >> node & 1))
        elif core >> node & 1:
            junctions.append(
                Junction(name, "collider", True, graph.names[graph.directed_path(1 << node, given)[-1]])
            )
        else:
            junctions.append(Junction(name, "collider", False))
    backward = [step.arrival >= Arrival.ACROSS for step in steps[1:]]
    kind: Literal["causal", "backdoor", "other"] = (
        "backdoor" if backward[0] else "other" if any(backward) else "causal"
    )
    return Path(nodes, edges, kind, all(junction.open for junction in junctions), junctions)


def open_path(
    graph: Structure, sources: NodeSet, targets: NodeSet, given: NodeSet, whole: Structure | None = None
) -> Path | None:
    """A shortest open path, the witness that the sets are not separated.

    Where `graph` is `whole` less some edges, a collider's descendants are those in `whole`.
    """
    given &= ~(sources | targets)
    whole = whole or graph
    core = whole.ancestors(given)
    # Opening a collider directly, not by a detour to its descendant, keeps shortest walks simple.
    steps = Walker(graph, given, core).shortest((0, 0, 0, sources), (0, targets, targets, targets))
    return describe(whole, steps, given, core) if steps else None
