"""Whether a failed test matters for an adjustment set."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from dagstudio import progress
from dagstudio.causal import adjustment
from dagstudio.causal.question import Question, ask
from dagstudio.causal.robustness import Robustness, Threat
from dagstudio.graph import Edge, Graph, GraphType, Kind
from dagstudio.graph.reach import separated


class Stakes:
    """For a DAG whose adjusted set blocks all bias.

    A failed test threatens the set if one change to the diagram would both explain it and open a bias.
    """

    def __init__(self, question: Question) -> None:
        self.question = question
        self._known: dict[tuple[str, ...], Threat | None] = {}

    def threat(self, a: str, b: str, given: Sequence[str]) -> Threat | None:
        """Such a change, if there is one. An edge between the pair comes first, as the plainest."""
        if (key := (a, b, *given)) not in self._known:
            self._known[key] = self._first_threat(a, b, given)
        return self._known[key]

    def _first_threat(self, a: str, b: str, given: Sequence[str]) -> Threat | None:
        for threat in self._joining(a, b):
            if not _holds(self._after(threat)):
                return threat
        question = self.question
        first, second, known = map(question.structure.encode, ([a], [b], given))
        for threat, changed in self._elsewhere:
            if not separated(changed.structure, first, second, known | question.selected):
                return threat
        return None

    def _joining(self, a: str, b: str) -> Iterator[Threat]:
        graph = self.question.structure
        for tail, head in ((a, b), (b, a)):
            if not graph.descendants(graph.encode([head])) & graph.encode([tail]):
                yield Threat("missing_arrow", Edge(tail, Kind.DIRECTED, head))
        yield Threat("hidden_cause", Edge.of(a, Kind.BIDIRECTED, b))

    @cached_property
    def _elsewhere(self) -> list[tuple[Threat, Question]]:
        """The changes that open a bias, with those at the exposure and the outcome first."""
        ends = set(self.question.names(self.question.ends))
        threats = sorted(
            Robustness(self.question).threats, key=lambda one: -len(ends & {one.edge.tail, one.edge.head})
        )
        changes = ((threat, self._after(threat)) for threat in progress.counting("Trying changes", threats))
        return [(threat, changed) for threat, changed in changes if not _holds(changed)]

    def _after(self, threat: Threat) -> Question:
        graph, (tail, kind, head) = self.question.graph, threat.edge
        gone = Edge(head, kind, tail) if threat.change == "reversed_arrow" else None
        edges = [threat.edge, *(edge for edge in graph.edges if edge != gone)]
        return ask(Graph.of(graph.nodes, edges, graph.roles, GraphType.DAG), self.question.effect)


def _holds(question: Question) -> bool:
    return adjustment.blocks_bias(question, question.adjusted)
