"""Graphs that show the actual world together with one in which the exposures are set."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field

from dagstudio.causal.question import Question
from dagstudio.graph import Edge, Graph, GraphType, Kind, QuestionError, Roles


@dataclass(frozen=True)
class Worlds:
    graph: Graph
    fixed: Mapping[str, str]  # for each exposure, the node that stands for the value it is set to
    potential: Mapping[str, tuple[str, ...]]  # the exposures whose set values a node depends on
    copies: Mapping[str, str] = field(default_factory=dict)  # the variable behind each copy
    noise: Mapping[str, tuple[str, ...]] = field(
        default_factory=dict
    )  # the variables that each node of noise feeds


def fixed_half(name: str) -> str:
    """A node with this name is drawn as the second half of that variable."""
    return f"do({name})"


def _require_exposure(question: Question, view: str) -> list[str]:
    if not question.is_dag:
        raise QuestionError(
            f"The {view} is defined for a DAG, and this graph is a {question.graph.type.upper()}."
        )
    if not question.exposures:
        raise QuestionError("Choose an exposure to intervene on.")
    return [
        question.structure.names[node] for node in question.structure.order if question.exposures >> node & 1
    ]


def _potential(graph: Graph, fixed: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    structure, found = graph.structure, dict[str, tuple[str, ...]]()
    for exposure, node in fixed.items():
        start = structure.encode([node])
        for name in structure.decode(structure.descendants(start) & ~start):
            found[name] = (*found.get(name, ()), exposure)
    return found


def _conditioned(question: Question, fixed: Mapping[str, str]) -> frozenset[str]:
    """A fixed node is a constant, and so blocks paths. It is marked only where a path could be open through it."""
    could_be_open = len(fixed) > 1 or question.given & question.affected
    return question.graph.roles.adjusted.union(fixed.values() if could_be_open else ())


def single_world(question: Question) -> Worlds:
    """Richardson and Robins's (2013) graph. An exposure keeps its causes, and its effects go to a fixed half."""
    graph = question.graph
    fixed = {
        name: fixed_half(name) for name in _require_exposure(question, "single-world intervention graph")
    }
    for name, half in fixed.items():
        if half in graph.nodes:
            raise QuestionError(f"“{name}” is split already, as the diagram has a variable named “{half}”.")
    edges = (
        edge._replace(tail=fixed.get(edge.tail, edge.tail)) if edge.kind is Kind.DIRECTED else edge
        for edge in graph.edges
    )
    roles = graph.roles._replace(adjusted=_conditioned(question, fixed))
    split = Graph.of([*graph.nodes, *fixed.values()], edges, roles, GraphType.DAG)
    return Worlds(split.with_indicators(graph.indicators), fixed, _potential(split, fixed))


def _unused(name: str, *taken: Container[str]) -> str:
    while any(name in names for names in taken):
        name += "*"
    return name


def twin_network(question: Question) -> Worlds:
    """Balke and Pearl's (1994) graph. What the exposures do not affect is the same in both worlds, and is drawn once."""
    graph, roles = question.graph, question.graph.roles
    exposures = _require_exposure(question, "twin network")
    idle = {
        name for name in graph.indicated if not question.structure.children[question.structure.index[name]]
    }
    copies: dict[str, str] = {}
    for name in question.names(question.affected):
        if name not in idle:
            copies[_unused(f"{name}*", graph.nodes, copies)] = name
    twin = {name: copy for copy, name in copies.items()}
    fixed = {name: twin[name] for name in exposures}
    responding = twin.keys() - exposures

    edges: list[Edge] = []
    noise: dict[str, tuple[str, ...]] = {}

    def share_noise(*names: str) -> None:
        source = _unused(f"U({', '.join(names)})", graph.nodes, copies, noise)
        noise[source] = names
        heads = [*names, *(twin[name] for name in names if name in responding)]
        edges.extend(Edge(source, Kind.DIRECTED, head) for head in heads)

    for edge in graph.edges:
        if edge.kind is Kind.BIDIRECTED and {edge.tail, edge.head} & responding:
            share_noise(edge.tail, edge.head)
            continue
        edges.append(edge)
        if edge.head in responding:
            edges.append(Edge(twin.get(edge.tail, edge.tail), edge.kind, twin[edge.head]))
    for name in sorted(responding):
        share_noise(name)
    hidden = roles.latent.union(noise, (twin[name] for name in roles.latent & responding))
    outcomes = frozenset(twin.get(name, name) for name in roles.outcomes)
    both = Graph.of(
        [*graph.nodes, *copies],
        edges,
        Roles(roles.exposures, outcomes, _conditioned(question, fixed), hidden, roles.selected),
        GraphType.DAG,
    )
    return Worlds(both.with_indicators(graph.indicators), fixed, _potential(both, fixed), copies, noise)
