"""Feedback as a DAG: a copy of each variable for each time step."""

from collections.abc import Collection
from dataclasses import replace

from dagstudio.graph import CycleError, Edge, Graph, Kind, Roles
from dagstudio.project import edits
from dagstudio.project.model import Document, EdgeInfo, NodeInfo
from dagstudio.project.tiers import TIER


def unroll(document: Document, steps: int, lagged: Collection[Edge], carry_over: bool = True) -> Document:
    """`lagged` arrows take one step to act. With `carry_over`, each variable also affects its next value.

    The exposure is kept at the first step and the outcome at the last. Positions are left to a layout.
    """
    graph = document.graph
    if cycle := Graph.of(graph.nodes, set(graph.edges).difference(lagged)).structure.cycle:
        raise CycleError(cycle)

    def at(name: str, step: int) -> str:
        return f"{name}_{step}"

    times = range(1, steps + 1)
    nodes = {
        at(name, step): NodeInfo(
            None, info.label and f"{info.label} {step}", info.notes, {**info.attributes, TIER: str(step)}
        )
        for name, info in document.nodes.items()
        for step in times
    }
    edges = {
        Edge(at(edge.tail, step), edge.kind, at(edge.head, step + (edge in lagged))): replace(info, bend=())
        for edge, info in document.edges.items()
        for step in times
    }
    for name in graph.nodes if carry_over else ():
        for step in times:
            edges.setdefault(Edge(at(name, step), Kind.DIRECTED, at(name, step + 1)), EdgeInfo())
    when: tuple[Collection[int], ...] = ([1], [steps], [], times, times)
    roles = Roles(
        *(
            frozenset(at(n, step) for n in names for step in chosen)
            for names, chosen in zip(graph.roles, when, strict=True)
        )
    )
    return edits.rebuilt(document, nodes, edges, roles)


def suggested_lags(graph: Graph) -> set[Edge]:
    """Enough arrows to break every cycle."""
    lagged: set[Edge] = set()
    while cycle := Graph.of(graph.nodes, set(graph.edges) - lagged).structure.cycle:
        lagged.add(Edge(cycle[-1], Kind.DIRECTED, cycle[0]))
    return lagged
