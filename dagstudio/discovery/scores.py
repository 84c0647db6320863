"""Decomposable scores. Higher is better."""

from collections.abc import Sequence
from functools import cache
from math import log, prod

import numpy as np
from scipy.special import gammaln

from dagstudio.discovery.constraints import Constraints
from dagstudio.discovery.order.climbing import Climber
from dagstudio.discovery.order.scoring import scoring
from dagstudio.discovery.order.terms import on_scale
from dagstudio.graph import NodeSet, members
from dagstudio.project.settings import ScoreName
from dagstudio.stats.independence import correlation_matrix, strata
from dagstudio.tables.table import Column, Floats


class Score:
    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns, self.rows = columns, len(columns[0].values)
        self.local = cache(self._local)

    def _local(self, node: int, parents: NodeSet) -> float:
        raise NotImplementedError

    def gains(self, node: int, parents: NodeSet) -> Floats:
        """What adding each other variable to the parents would gain."""
        taken, base = parents | 1 << node, self.local(node, parents)
        return np.array(
            [
                -np.inf if taken >> other & 1 else self.local(node, parents | 1 << other) - base
                for other in range(len(self.columns))
            ]
        )


class Bic(Score):
    """For linear relations with Gaussian noise."""

    def __init__(self, columns: Sequence[Column]) -> None:
        super().__init__(columns)
        self._correlations = correlation_matrix(columns)

    def _partial(self, node: int, parents: NodeSet) -> tuple[Floats, Floats]:
        """The variances of all variables, and their covariances with the node, given the parents."""
        known = list(members(parents))
        crossed = self._correlations[known]
        solved = np.linalg.solve(crossed[:, known], crossed)
        return 1 - (crossed * solved).sum(0), self._correlations[node] - solved[:, node] @ crossed

    def _local(self, node: int, parents: NodeSet) -> float:
        return (
            -(
                self.rows * log(max(self._partial(node, parents)[0][node], 1e-15))
                + parents.bit_count() * log(self.rows)
            )
            / 2
        )

    def gains(self, node: int, parents: NodeSet) -> Floats:
        variances, covariances = self._partial(node, parents)
        explained = covariances**2 / np.maximum(variances * variances[node], 1e-15)
        found: Floats = -(self.rows * np.log1p(-np.minimum(explained, 1 - 1e-15)) + log(self.rows)) / 2
        found[list(members(parents | 1 << node))] = -np.inf
        return found


class Bdeu(Score):
    """For discrete variables, with an equivalent sample size of 1 (Heckerman, Geiger and Chickering 1995)."""

    def _local(self, node: int, parents: NodeSet) -> float:
        column, known = self.columns[node], [self.columns[parent] for parent in members(parents)]
        codes, count = strata(known, self.rows)
        counts = np.bincount(
            codes * len(column.levels) + column.codes, minlength=count * len(column.levels)
        ).reshape(count, -1)
        prior = 1 / prod(float(len(parent.levels)) for parent in known)
        cell = prior / len(column.levels)
        return float(
            (gammaln(prior) - gammaln(prior + counts.sum(1))).sum()
            + (gammaln(cell + counts) - gammaln(cell)).sum()
        )


class Borrowed(Score):
    """One of the order search's scores. `gains` gives 0 for any loss."""

    def __init__(self, name: ScoreName, columns: Sequence[Column]) -> None:
        super().__init__(columns)
        count = len(columns)
        self._climber = Climber(
            scoring(name, on_scale(name, columns), [None] * count), Constraints.none(count), 0, count
        )

    def _local(self, node: int, parents: NodeSet) -> float:
        return float(self._climber.fits([parents * (one == node) for one in range(len(self.columns))])[node])

    def gains(self, node: int, parents: NodeSet) -> Floats:
        found = self._climber.gains(node, parents)
        found[list(members(parents | 1 << node))] = -np.inf
        return found


# The curved score is left out: these searches need equivalent graphs to tie.
EQUIVALENT_SCORES: tuple[ScoreName, ...] = ("bic", "mixed", "ranks", "discrete", "bdeu")


def score_named(name: ScoreName | None, columns: Sequence[Column]) -> Score:
    assert name
    return Bic(columns) if name == "bic" else Bdeu(columns) if name == "bdeu" else Borrowed(name, columns)
