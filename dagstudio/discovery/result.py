"""What a search returns. Nodes are places in the list of columns."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from dagstudio.causal.orientation import Pattern
from dagstudio.graph import Edge, Graph, GraphError, GraphType, Kind, members
from dagstudio.project.settings import ChangeKind, Ground, ScoreName, SearchTest

Node = TypeVar("Node", int, str)
Link = tuple[int, Kind, int]
Separating = dict[tuple[int, int], tuple[int, ...]]  # by pair, the smaller first


class Leaning(NamedTuple):
    """The direction that the data's shape favours for an undecided edge."""

    tail: int
    head: int
    ground: Ground
    clarity: float  # in standard errors


class Change(NamedTuple):
    """To a drawn arrow, or for a new one."""

    kind: ChangeKind
    tail: int
    head: int
    gain: float  # in score


@dataclass
class SearchResult:
    links: list[Link]
    type: GraphType = GraphType.PDAG
    separators: Separating = field(default_factory=dict)
    conflicts: set[tuple[int, int]] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    score: ScoreName | None = None  # where the search picks it
    test: SearchTest | None = None
    restarts: int = 0
    curved_edges: int = 0  # those that curves added to the graph of that score
    leanings: list[Leaning] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)


def ordered(first: int, second: int) -> tuple[int, int]:
    return (first, second) if first < second else (second, first)


def link_of(first: int, at_first: str, at_second: str, second: int) -> Link:
    """From the marks at the two ends."""
    tail, kind, _ = Edge.between("first", at_first, at_second, "second")
    return (first, kind, second) if tail == "first" else (second, kind, first)


def links_of(pattern: Pattern) -> list[Link]:
    arrows = [
        (tail, Kind.DIRECTED, head) for tail, heads in enumerate(pattern.children) for head in members(heads)
    ]
    return arrows + [
        (a, Kind.UNDIRECTED, b)
        for a, others in enumerate(pattern.undirected)
        for b in members(others)
        if a < b
    ]


def on_cycles(arrows: Iterable[tuple[Node, Node]]) -> set[tuple[Node, Node]]:
    """The arrows that lie on a directed cycle. A pair that points both ways counts."""
    import networkx as nx

    graph = nx.DiGraph(list(arrows))
    groups = {
        node: number for number, group in enumerate(nx.strongly_connected_components(graph)) for node in group
    }
    return {(tail, head) for tail, head in graph.edges if groups[tail] == groups[head]}


def stands_for_a_dag(graph: Graph) -> bool:
    """Tests that contradict each other can leave undecided edges that no choice of directions suits."""
    if graph.type is GraphType.PDAG:
        try:
            Pattern.of(graph.structure).extension()
        except GraphError:
            return False
    return True
