"""Greedy equivalence search (Chickering 2002), over any score.

A node's operators depend only on its own surroundings, so they are kept until those change.
"""

from collections.abc import Callable, Iterator
from heapq import merge
from typing import NamedTuple

import numpy as np

from dagstudio import progress
from dagstudio.causal.orientation import Pattern
from dagstudio.discovery.constraints import Constraints
from dagstudio.discovery.result import SearchResult, links_of
from dagstudio.discovery.scores import EQUIVALENT_SCORES, Score, score_named
from dagstudio.discovery.search import Problem, Search
from dagstudio.graph import GraphError, NodeSet, members
from dagstudio.graph.structure import closure

_GAIN = 1e-8


class _Operator(NamedTuple):
    loss: float  # the gain, negated, so that the best sorts first
    tail: int
    head: int
    clique: NodeSet  # the head's undirected neighbours that count as its parents


class _Search:
    def __init__(self, score: Score, names: list[str], constraints: Constraints) -> None:
        self._score, self._constraints, count = score, constraints, len(names)
        self.pattern = Pattern(names, [0] * count, [0] * count, [0] * count)
        for tail, heads in enumerate(constraints.required):
            for head in members(heads):
                self.pattern.orient(tail, head)

    def _cliques(self, pool: NodeSet) -> Iterator[NodeSet]:
        yield 0
        for node in members(pool):
            for rest in self._cliques(pool & self.pattern.adjacent(node) & -(2 << node)):
                yield rest | 1 << node

    def insertions(self, head: int) -> Iterator[_Operator]:
        pattern = self.pattern
        for clique in self._cliques(pattern.undirected[head]):
            gains = self._score.gains(head, pattern.parents[head] | clique)
            for tail in np.flatnonzero(gains > _GAIN).tolist():
                common = pattern.undirected[head] & pattern.adjacent(tail)
                if not (pattern.adjacent(head) >> tail & 1 or common & ~clique) and self._constraints.allows(
                    tail, head
                ):
                    yield _Operator(-float(gains[tail]), tail, head, clique)

    def deletions(self, head: int) -> Iterator[_Operator]:
        pattern, local = self.pattern, self._score.local
        for tail in members(pattern.parents[head] | pattern.undirected[head]):
            for clique in (
                ()
                if self._constraints.requires(tail, head)
                else self._cliques(pattern.undirected[head] & pattern.adjacent(tail))
            ):
                parents = pattern.parents[head] | clique | 1 << tail
                if (gain := local(head, parents ^ 1 << tail) - local(head, parents)) > _GAIN:
                    yield _Operator(-gain, tail, head, clique)

    def _applied(self, operator: _Operator, onward: list[NodeSet]) -> Pattern | None:
        _, tail, head, clique = operator
        if self.pattern.adjacent(head) >> tail & 1:
            pattern = Pattern.of(self.pattern)
            pattern.orient(tail, head)
            pattern.children[tail] ^= 1 << head
            pattern.parents[head] ^= 1 << tail
            for other in members(pattern.undirected[head] & pattern.adjacent(tail) & ~clique):
                pattern.orient(head, other)
                if pattern.undirected[tail] >> other & 1:
                    pattern.orient(tail, other)
        elif closure(onward, 1 << head, clique) >> tail & 1:
            return None
        else:
            pattern = Pattern.of(self.pattern)
            for other in members(clique & ~pattern.adjacent(tail) | 1 << tail):
                pattern.orient(other, head)
        try:
            dag = pattern.extension()
        except GraphError:  # Only with background knowledge, which Chickering's conditions do not cover.
            return None
        result, allows = Pattern.class_of(dag), self._constraints.allows
        if not self._constraints:
            return result
        for node, heads in enumerate(dag.children):
            for other in members(heads & result.undirected[node]):
                if not allows(other, node):
                    result.orient(node, other)
        return result.completed()

    def climb(self, task: str, operators: Callable[[int], Iterator[_Operator]]) -> None:
        """Applies the best operator until none gains."""
        nodes, steps = range(len(self.pattern.names)), 0
        kept: dict[int, tuple[object, list[_Operator]]] = {}
        while True:
            pattern = self.pattern
            for node in nodes:
                near = [pattern.adjacent(other) for other in members(pattern.undirected[node])]
                state = (pattern.parents[node], pattern.children[node], pattern.undirected[node], near)
                if node not in kept or kept[node][0] != state:
                    kept[node] = state, sorted(operators(node))
            onward = [
                children | loose for children, loose in zip(pattern.children, pattern.undirected, strict=True)
            ]
            results = (
                self._applied(operator, onward)
                for operator in merge(*(listed for _, listed in kept.values()))
            )
            if (result := next(filter(None, results), None)) is None:
                return
            self.pattern, steps = result, steps + 1
            if steps % 20 == 0:
                progress.report(progress.Progress(f"{task}: {steps} so far"))


def search(score: Score, names: list[str], constraints: Constraints) -> Pattern:
    state = _Search(score, names, constraints)
    state.climb("Adding edges", state.insertions)
    state.climb("Removing edges", state.deletions)
    return state.pattern


def _run(problem: Problem) -> SearchResult:
    score = problem.settings.score
    pattern = search(score_named(score, problem.filled), problem.names, problem.constraints)
    if problem.filled is problem.columns:
        return SearchResult(links_of(pattern))
    return problem.result(problem.supported(pattern.extension().parents, score))


GES = Search(
    name="ges",
    title="GES",
    citation="Chickering 2002",
    assumptions="GES assumes no hidden common cause or cycle, and linear Gaussian or purely discrete relations.",
    run=_run,
    scores=EQUIVALENT_SCORES,
    takes_knowledge=True,
    slowness=2,
    place=30,
)
