"""How far to widen a clustered interval when few clusters carry the estimate.

The sandwich is then too small and unsteady, however many clusters there are in all. Its bias and its degrees of
freedom (Bell and McCaffrey 2002; Young 2016) are worked out for a linear model whose errors share the outcome's
correlation within clusters (Imbens and Kolesár 2016).
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from dagstudio.stats.regression import Fit
from dagstudio.tables.table import Floats, Indices


class Allowance(NamedTuple):
    shortfall: float  # the true variance over the sandwich's mean, at least 1
    freedom: float

    @property
    def critical_value(self) -> float:
        return float(special.stdtrit(self.freedom, 0.975)) * self.shortfall**0.5


def _correlation(residuals: Floats, clusters: Indices) -> float:
    sizes, squares = np.bincount(clusters), float(residuals @ residuals)
    pairs = float(sizes @ (sizes - 1))
    if not pairs or not squares:
        return 0.0
    covariance = (float(np.sum(np.bincount(clusters, residuals) ** 2)) - squares) / pairs
    return float(np.clip(covariance / (squares / len(residuals)), 0, 0.99))


def allowance(fit: Fit, gradient: Floats, clusters: Indices) -> Allowance:
    """For the quantity that has this gradient in the coefficients of a linear fit."""
    count, shared = int(clusters.max()) + 1, _correlation(fit.residuals, clusters)

    def by_cluster(factors: Floats) -> Floats:
        adding = sparse.csr_array((factors, (clusters, np.arange(len(clusters)))))
        return np.asarray(adding @ fit.design)

    shares = fit.design @ (fit.inverse @ gradient) * fit.weights
    sums, totals = np.bincount(clusters, shares), by_cluster(fit.weights)
    # The clusters' terms in the sandwich have the covariance diag(own) + factors · middle · factorsᵀ.
    own = (1 - shared) * np.bincount(clusters, shares**2) + shared * sums**2
    pulls = by_cluster(shares) @ fit.inverse
    overlaps = (1 - shared) * by_cluster(shares * fit.weights) + shared * sums[:, None] * totals
    spread = (1 - shared) * (fit.design.T * fit.weights**2) @ fit.design + shared * totals.T @ totals
    identity = np.eye(len(spread))
    factors = np.hstack([pulls, overlaps])
    weighted = factors @ np.block([[spread, -identity], [-identity, 0 * identity]])
    diagonal, product = np.sum(weighted * factors, axis=1), factors.T @ weighted
    mean = float(np.sum(own + diagonal))
    squares = float(own @ own + 2 * own @ diagonal + np.sum(product * product.T))
    if mean <= 1e-9 * own.sum() or squares <= 0:
        return Allowance(1.0, 1.0)
    shortfall = float(own.sum()) / (mean * count / (count - 1))
    return Allowance(max(shortfall, 1.0), float(np.clip(mean**2 / squares, 1, count - 1)))
