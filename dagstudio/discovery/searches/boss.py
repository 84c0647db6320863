"""BOSS (Andrews et al. 2023): causal-learn's moves and grow-shrink trees, over a score whose ties are exact.

Equivalent graphs tie. With causal-learn's own scores, rounding breaks those ties, so that one seed gives
different graphs on different processors.
"""

from collections.abc import Sequence
from functools import cache
from math import comb, log

import numpy as np

from dagstudio.discovery import causal_learn
from dagstudio.discovery.result import SearchResult
from dagstudio.discovery.scores import EQUIVALENT_SCORES, Bic, Score, score_named
from dagstudio.discovery.search import Problem, Search
from dagstudio.graph import NodeSet

_GRID = 2**12  # Sums of multiples of its inverse are exact.


class _ExactScore:
    """A family's score is that of the complete graph on it, less that of the complete graph on the parents."""

    def __init__(self, score: Score) -> None:
        self._score, self._complete, self._rounded = score, cache(self._complete_graph), cache(self._on_grid)
        # Twice BIC's standard penalty. causal-learn's default is four times, which misses weak edges.
        self._extra_penalty = log(score.rows) / 2 if isinstance(score, Bic) else 0.0
        self.data = np.empty((0, len(score.columns)))  # The trees read its width.

    def _complete_graph(self, nodes: NodeSet) -> float:
        if not nodes:
            return 0.0
        last = nodes.bit_length() - 1
        rest = nodes ^ 1 << last
        return self._complete(rest) + self._score.local(last, rest)

    def _on_grid(self, nodes: NodeSet) -> float:
        return (
            round((self._complete(nodes) - self._extra_penalty * comb(nodes.bit_count(), 2)) * _GRID) / _GRID
        )

    def score_nocache(self, node: int, parents: Sequence[int]) -> float:
        given = sum(1 << parent for parent in parents)
        return self._rounded(given | 1 << node) - self._rounded(given)


def _run(problem: Problem) -> SearchResult:
    settings, parents = problem.settings, [0] * len(problem.columns)
    score = _ExactScore(score_named(settings.score, problem.filled))
    for parent, node in causal_learn.best_order_arrows(score, len(parents), settings.seed):
        parents[node] |= 1 << parent
    return problem.result(problem.supported(parents, settings.score))


BOSS = Search(
    name="boss",
    title="BOSS",
    citation="Andrews et al. 2023",
    assumptions="BOSS assumes what GES does. It is one climb of the order search, without restarts.",
    run=_run,
    scores=EQUIVALENT_SCORES,
    slowness=20,
    place=40,
)
