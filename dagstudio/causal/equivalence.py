"""Graphs that stand for many DAGs: PDAGs, MAGs and PAGs.

All members of such a class share their separations, so one representative answers those. What
adjustment needs besides is in the generalised adjustment criterion (Perković, Textor, Kalisch and
Maathuis 2018; for PDAGs with background knowledge, Perković, Kalisch and Maathuis 2017).
"""

from functools import lru_cache

from dagstudio.causal.orientation import Pattern
from dagstudio.causal.separators import MoralGraph
from dagstudio.graph import (
    CycleError,
    Edge,
    Graph,
    GraphError,
    GraphType,
    Kind,
    NodeSet,
    Structure,
    members,
    union,
)
from dagstudio.graph.structure import closure


def representative(graph: Graph) -> Structure:
    """One DAG or MAG of the class. Refuses a graph that is not what its type says."""
    structure = graph.structure
    if structure.cycle:
        raise CycleError(structure.cycle)
    _check_edges(graph)
    if graph.type is GraphType.DAG:
        return structure
    if graph.type is GraphType.PDAG:
        return Pattern.of(structure).extension()
    if graph.type is GraphType.PAG:
        structure = _member_of_pag(graph)
    _check_ancestral(structure, graph.type)
    return structure


def _check_edges(graph: Graph) -> None:
    name, pairs, plain = graph.type.upper(), set(), graph.type is GraphType.DAG
    directed = Kind.DIRECTED
    for edge in [edge for edge in graph.edges if edge.kind is not directed] if plain else graph.edges:
        shown = " ".join(edge)
        if edge.tail == edge.head:
            raise GraphError(f"The edge {shown} joins a variable to itself. Remove it.")
        if edge.kind not in graph.type.kinds:
            raise GraphError(f"A {name} cannot hold the edge {shown}. Change the edge or the graph's type.")
        if graph.type is not GraphType.PDAG and edge.kind in (Kind.UNDIRECTED, Kind.CIRCLE_TAIL):
            raise GraphError(f"In a {name}, {shown} means selection bias, which adjustment does not cover.")
        pair = frozenset((edge.tail, edge.head))
        if pair in pairs:
            raise GraphError(f"A {name} has one edge at most between “{edge.tail}” and “{edge.head}”.")
        pairs.add(pair)


def _member_of_pag(graph: Graph) -> Structure:
    """Zhang (2008), theorem 2: circles beside arrowheads become tails; the rest adds no collider."""
    circles = [
        Edge(edge.tail, Kind.UNDIRECTED, edge.head) for edge in graph.edges if edge.kind is Kind.CIRCLES
    ]
    oriented = Pattern.of(Structure.of(graph.nodes, circles)).extension()
    edges = [
        Edge(edge.tail, Kind.DIRECTED, edge.head) if edge.kind is Kind.CIRCLE_ARROW else edge
        for edge in graph.edges
    ]
    return Structure.of(graph.nodes, [*edges, *edges_of(oriented)])


def _check_ancestral(structure: Structure, graph_type: GraphType) -> None:
    invalid = f"This is not a valid {graph_type.upper()}"
    if structure.cycle:
        raise GraphError(f"{invalid}: its marks force a cycle through {', '.join(structure.cycle)}.")
    for node, name in enumerate(structure.names):
        if not structure.siblings[node]:
            continue
        if above := structure.decode(structure.ancestors_of[node] & structure.siblings[node]):
            raise GraphError(f"{invalid}: “{above[0]}” causes “{name}”, but their edge says it does not.")
        # An inducing path starts with a sibling that causes its other end.
        suspects = union(structure.descendants_of, structure.siblings[node]) & structure.confounded
        for other in members(suspects & ~structure.adjacent(node) & (1 << node) - 1):
            if not structure.siblings[other] & structure.ancestors_of[node]:
                continue
            pair = 1 << node | 1 << other
            if MoralGraph(structure, structure.ancestors(pair)).neighbours(1 << node) >> other & 1:
                other_name = structure.names[other]
                raise GraphError(f"{invalid}: nothing separates “{other_name}” and “{name}”, so join them.")


def edges_of(structure: Structure) -> list[Edge]:
    tables = {
        Kind.DIRECTED: structure.children,
        Kind.BIDIRECTED: structure.siblings,
        Kind.UNDIRECTED: structure.undirected,
    }
    return [
        Edge(name, kind, other)
        for kind, table in tables.items()
        for node, name in enumerate(structure.names)
        for other in structure.decode(table[node])
        if kind is Kind.DIRECTED or name < other
    ]


def _possible_children(graph: Graph) -> list[NodeSet]:
    index, children = graph.structure.index, list(graph.structure.children)
    for tail, kind, head in graph.edges:
        if kind in (Kind.CIRCLE_ARROW, Kind.CIRCLES):
            children[index[tail]] |= 1 << index[head]
        if kind is Kind.CIRCLES:
            children[index[head]] |= 1 << index[tail]
    return children


@lru_cache(maxsize=4)  # Each change of the adjusted set asks again.
def _first_steps(graph: Graph, exposures: NodeSet, outcomes: NodeSet) -> list[tuple[int, int]]:
    """The first edges of the proper paths to an outcome that are causal in some member."""
    if graph.type is GraphType.PDAG:
        pattern = Pattern.of(graph.structure).completed()
        return [
            (exposure, node)
            for exposure in members(exposures)
            for node in members((pattern.children[exposure] | pattern.undirected[exposure]) & ~exposures)
            if pattern.with_arrow(exposure, node).possible_descendants(1 << node, exposures) & outcomes
        ]
    children = _possible_children(graph)
    return [
        (exposure, node)
        for exposure in members(exposures)
        for node in members(children[exposure] & ~exposures)
        if closure(children, 1 << node, exposures) & outcomes
    ]


def forbidden(graph: Graph, exposures: NodeSet, outcomes: NodeSet) -> NodeSet:
    starts = sum({1 << node for _, node in _first_steps(graph, exposures, outcomes)})
    if graph.type is GraphType.PDAG:
        return Pattern.of(graph.structure).completed().possible_descendants(starts) & ~exposures
    return closure(_possible_children(graph), starts) & ~exposures


def undecided(graph: Graph, exposures: NodeSet, outcomes: NodeSet) -> list[Edge]:
    """The first edges that may be reversed or confounded. With none, the graph is *amenable*."""
    steps = _first_steps(graph, exposures, outcomes)
    if graph.type is GraphType.PDAG:
        undirected = Pattern.of(graph.structure).completed().undirected
        unsure = [(tail, head) for tail, head in steps if undirected[tail] >> head & 1]
    else:
        unsure = [(tail, head) for tail, head in steps if not _visible(graph, tail, head)]
    pairs = [{graph.nodes[tail], graph.nodes[head]} for tail, head in unsure]
    return [edge for edge in graph.edges if {edge.tail, edge.head} in pairs]


def _visible(graph: Graph, tail: int, head: int) -> bool:
    """Whether the arrow is certainly free of hidden confounding (Zhang 2008)."""
    structure = graph.structure
    if not structure.children[tail] >> head & 1:
        return False
    colliders = structure.district(1 << tail, structure.parents[head])
    pointing = union(structure.parents, colliders) | union(structure.siblings, colliders)
    near = structure.adjacent(head) | 1 << head
    for edge in graph.edges:
        start, end = structure.index[edge.tail], structure.index[edge.head]
        if edge.kind is Kind.CIRCLE_ARROW and colliders >> end & 1:
            pointing |= 1 << start
        if head in (start, end):
            near |= 1 << start | 1 << end
    return bool(pointing & ~near)
