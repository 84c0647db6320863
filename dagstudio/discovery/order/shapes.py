"""Quick looks at what a graph leaves unexplained, so that plain data pay for no other search."""

from collections.abc import Sequence
from functools import cache
from math import log

import numpy as np

from dagstudio.discovery.order.climbing import as_matrix
from dagstudio.discovery.order.likelihood import Likelihoods
from dagstudio.discovery.order.terms import standardised
from dagstudio.graph import NodeSet, members
from dagstudio.graph.structure import closure
from dagstudio.tables.table import Floats

_CHANCE = 0.002  # of a needless second search, over all pairs
_SLIGHT = 0.002  # a share of the noise that is not worth a curve
_NORMAL = 25.0  # Jarque and Bera's statistic, which normal noise seldom reaches


def _is_normal(noise: Floats) -> bool:
    squares, count = noise * noise, len(noise)
    variance = max(squares.sum() / count, 1e-12)
    skew, kurtosis = squares @ noise / count / variance**1.5, squares @ squares / count / variance**2
    return bool(count * (skew**2 / 6 + (kurtosis - 3) ** 2 / 24) < _NORMAL)


class Shapes:
    def __init__(self, likelihoods: Likelihoods) -> None:
        self._likelihoods, columns = likelihoods, likelihoods.columns
        self._values = standardised(np.array([column.values for column in columns]))
        self._products = self._values @ self._values.T + 1e-6 * np.eye(len(columns))
        self._scales = np.array([not column.is_factor for column in columns])
        self._categorical = sum(1 << node for node, one in enumerate(columns) if one.kind == "categorical")
        self._residuals = cache(self._residuals_of)
        # Single precision is enough, and halves the time.
        values = self._values[self._scales].astype(np.float32)
        clipped = np.clip(values, -3, 3)
        self._bends = []
        for bend in (clipped * clipped, np.sin(1.5 * clipped)):
            bend -= bend.mean(1, keepdims=True)
            self._bends.append(bend - values * (bend * values).mean(1, keepdims=True))

    def _residuals_of(self, node: int, parents: NodeSet) -> Floats:
        """Zero in the rows in which the node was set."""
        likelihoods, known = self._likelihoods, list(members(parents))
        rows, found = likelihoods.left_alone[node], np.zeros(self._values.shape[1])
        is_simple = not (
            likelihoods.curved or likelihoods.columns[node].discrete or parents & self._categorical
        )
        if is_simple and rows.all():
            crossed = self._products[known]
            return (
                self._values[node]
                - np.linalg.solve(crossed[:, known], crossed[:, node]) @ self._values[known]
            )
        if rows.sum() >= 10:
            found[rows] = likelihoods.best_fit(node, parents, rows).residuals
        return found

    def look_normal(self, parents: Sequence[NodeSet]) -> bool:
        return all(
            _is_normal(self._residuals(node, parents[node])[rows])
            for node, rows in enumerate(self._likelihoods.left_alone)
            if not self._likelihoods.columns[node].discrete and rows.sum() >= 10
        )

    def look_curved(self, parents: Sequence[NodeSet]) -> bool:
        """Whether some node's residuals bend with a node that is not its descendant."""
        if not self._scales.any():
            return False
        noise = np.array([self._residuals(node, own) for node, own in enumerate(parents)], np.float32)
        squares, statistics = noise * noise, np.zeros((len(noise), self._scales.sum()))
        for bend in self._bends:
            # The larger of the two variances guards against both uneven noise and rare events.
            even = np.outer(squares.sum(1), (bend * bend).mean(1))
            statistics += (noise @ bend.T) ** 2 / np.maximum(
                np.maximum(squares @ (bend * bend).T, even), 1e-6
            )
        ancestors = as_matrix([closure(parents, 1 << node) for node in range(len(parents))])
        statistics[ancestors.T[:, self._scales]] = 0
        return bool(statistics.max() > 2 * log(statistics.size / _CHANCE) + _SLIGHT * noise.shape[1])
