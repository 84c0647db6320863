"""Other graphs that follow from a diagram."""

from collections.abc import Iterable
from dataclasses import replace

from dagstudio.causal.equivalence import edges_of
from dagstudio.causal.orientation import Pattern
from dagstudio.causal.question import Question
from dagstudio.causal.separators import MoralGraph
from dagstudio.graph import (
    Edge,
    Graph,
    GraphType,
    Kind,
    NodeSet,
    QuestionError,
    Roles,
    Structure,
    members,
    union,
)


def project(graph: Structure, keep: NodeSet) -> Structure:
    """The latent projection (Verma and Pearl 1990). Dropped nodes keep their numbers, but no edges."""
    causes = graph.ancestors(keep)  # What causes nothing that is kept leaves no trace.
    parents, children, siblings = (
        [nodes & causes if causes >> node & 1 else 0 for node, nodes in enumerate(table)]
        for table in (graph.parents, graph.children, graph.siblings)
    )
    for node in members(causes & ~keep):
        above, below, beside, gone = parents[node], children[node], siblings[node], ~(1 << node)
        for parent in members(above):
            children[parent] = children[parent] & gone | below
        for sibling in members(beside):
            siblings[sibling] = (siblings[sibling] & gone | below) & ~(1 << sibling)
        for child in members(below):
            parents[child] = parents[child] & gone | above
            siblings[child] = (siblings[child] | below | beside) & ~(1 << child)
        parents[node] = children[node] = siblings[node] = 0
    return replace(graph, parents=parents, children=children, siblings=siblings)


def blanket(graph: Structure, node: int, earlier: NodeSet) -> NodeSet:
    """What screens a node from the earlier ones: its district among them, and that district's parents."""
    district = graph.district(1 << node, earlier)
    return (district | union(graph.parents, district)) & ~(1 << node)


def with_edges(graph: Graph, edges: Iterable[Edge], type: GraphType | None = None) -> Graph:
    return Graph.of(graph.nodes, edges, graph.roles, type or graph.type).with_indicators(graph.indicators)


def _require_dag(question: Question, view: str) -> None:
    if not question.is_dag:
        raise QuestionError(
            f"The {view} is defined for a DAG, and this graph is a {question.graph.type.upper()}."
        )


def after_intervention(question: Question) -> Graph:
    _require_dag(question, "graph after an intervention")
    if not question.exposures:
        raise QuestionError("Choose an exposure to intervene on.")
    return with_edges(question.graph, edges_of(question.structure.without_incoming(question.exposures)))


def moral_graph(question: Question) -> Graph:
    _require_dag(question, "moral graph")
    graph = question.structure
    moral = MoralGraph(graph, graph.everything)
    edges = (
        Edge(name, Kind.UNDIRECTED, other)
        for node, name in enumerate(graph.names)
        for other in graph.decode(moral.neighbours(1 << node))
    )
    return with_edges(question.graph, edges, GraphType.PDAG)


def observed_projection(question: Question) -> Graph:
    _require_dag(question, "projection")
    kept = frozenset(question.names(question.visible))
    roles = Roles(*(names & kept for names in question.graph.roles))
    edges = edges_of(project(question.structure, question.visible))
    return Graph.of(kept, edges, roles, GraphType.DAG).with_indicators(question.graph.indicators)


def equivalence_class(question: Question) -> Pattern:
    if question.graph.type is GraphType.PDAG:
        return Pattern.of(question.graph.structure).completed()
    if not question.is_dag or question.structure.confounded:
        raise QuestionError(
            "The equivalence class is worked out for graphs without bidirected or circle edges. "
            "Split a bidirected edge to draw its hidden cause as a variable."
        )
    return Pattern.class_of(question.structure)


def relevant_nodes(graph: Graph) -> frozenset[str]:
    """All that can lie on an open path between the exposure and the outcome, or open one.

    They are the possible causes of those two, of what is conditioned on, and of the indicators.
    """
    roles, structure = graph.roles, graph.structure
    start = (roles.exposures | roles.outcomes | roles.adjusted | roles.selected).union(graph.indicated)
    reached = frontier = structure.encode(start)
    possible_causes = [0] * len(structure.names)
    for tail, kind, head in graph.edges:
        for cause, effect, mark in ((tail, head, kind.marks[0]), (head, tail, kind.marks[1])):
            if mark != ">":
                possible_causes[structure.index[effect]] |= 1 << structure.index[cause]
    while frontier:
        frontier = union(possible_causes, frontier) & ~reached
        reached |= frontier
    return frozenset(structure.decode(reached))


def relevant_part(question: Question) -> Graph:
    graph = question.graph
    if not (graph.roles.exposures and graph.roles.outcomes):
        raise QuestionError("Choose an exposure and an outcome first.")
    kept = relevant_nodes(graph)
    edges = (edge for edge in graph.edges if edge.tail in kept and edge.head in kept)
    part = Graph.of(kept, edges, Roles(*(holders & kept for holders in graph.roles)), graph.type)
    return part.with_indicators(graph.indicators)
