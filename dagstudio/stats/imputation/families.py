"""The distribution of one variable given a linear score, with its parameters drawn from their posterior."""

from typing import Protocol

import numpy as np
from scipy import linalg

from dagstudio.stats.design import weighted_gram
from dagstudio.tables.table import Floats, Indices

_PRIOR = 0.2  # the precision of a coefficient, which keeps it finite where a term separates the rows
_NEWTON_STEPS = 30
_SETTLED = 1.0  # a gain in log-likelihood that is less than a draw from the posterior loses
_GRID = 64


class Family(Protocol):
    def applies(self, values: Floats) -> np.ndarray | slice:
        """The rows that it is fitted to."""

    def drawn(
        self, design: Floats, values: Floats, offsets: Floats | float, rng: np.random.Generator
    ) -> Floats:
        """Fits it, and gives coefficients. The design may have gained columns at its end since the last time."""

    def derivatives(self, values: Floats, scores: Floats) -> tuple[Floats, Floats]:
        """The slope of each row's log density in its score, and how fast that slope falls."""

    def residuals(self, values: Floats, scores: Floats) -> Floats: ...

    def log_density(self, values: Floats, scores: Floats) -> Floats:
        """Its arguments are broadcast against each other."""


def scattered(centre: Floats, factor: Floats, scale: float, rng: np.random.Generator) -> Floats:
    """`factor` is the upper Cholesky factor of the precision."""
    return np.asarray(centre + scale * linalg.solve_triangular(factor, rng.standard_normal(len(centre))))


class Normal:
    def __init__(self, values: Floats) -> None:
        self.centre, self.spread = float(values.mean()), float(values.std()) or 1.0

    def applies(self, values: Floats) -> slice:
        return slice(None)

    def drawn(
        self, design: Floats, values: Floats, offsets: Floats | float, rng: np.random.Generator
    ) -> Floats:
        design, values = np.vstack([np.ones(len(values)), design.T]).T, values - offsets
        response = values - values.mean()
        factor = linalg.cholesky(design.T @ design + _PRIOR * np.eye(design.shape[1]))
        fitted = linalg.cho_solve((factor, False), response @ design)
        squares = float(np.sum((response - design @ fitted) ** 2)) + 1e-6 * values.var()
        self.spread = (squares / rng.chisquare(max(len(values) - len(fitted), 3))) ** 0.5
        drawn = scattered(fitted, factor, self.spread, rng)
        self.centre = float(values.mean() + drawn[0])
        return drawn[1:]

    def residuals(self, values: Floats, scores: Floats) -> Floats:
        return values - self.centre - scores

    def derivatives(self, values: Floats, scores: Floats) -> tuple[Floats, Floats]:
        return self.residuals(values, scores) / self.spread**2, np.full(len(values), self.spread**-2)

    def log_density(self, values: Floats, scores: Floats) -> Floats:
        return -0.5 * (self.residuals(values, scores) / self.spread) ** 2


class Tilted:
    """Each bin has a chance of its own, which the score tilts towards high or low bins (Rathouz and Gao 2009).

    It takes any shape, such as a skew or a heap at zero. With two bins it is logistic regression.
    """

    def __init__(self, bin_scores: Floats, bins_of: "BinsOf") -> None:
        self._steps, self._bins_of = bin_scores, bins_of
        self._fitted = np.zeros(len(bin_scores))
        self._levels = self._fitted

    def applies(self, values: Floats) -> np.ndarray:
        return self._bins_of(values) >= 0

    def _chances(self, levels: Floats, scores: Floats) -> tuple[Floats, Floats]:
        """Of each bin in each row, and the logarithm of what they were divided by."""
        odds = levels[:, None] + self._steps[:, None] * scores
        top = odds.max(0)
        odds = np.exp(odds - top)
        totals = odds.sum(0)
        return odds / totals, top + np.log(totals)

    def drawn(
        self, design: Floats, values: Floats, offsets: Floats | float, rng: np.random.Generator
    ) -> Floats:
        count, bins = len(self._steps), self._bins_of(values)
        fitted = np.concatenate([self._fitted, np.zeros(count + design.shape[1] - len(self._fitted))])
        prior = np.repeat([1e-3, _PRIOR], [count, design.shape[1]])
        seen = np.concatenate([np.bincount(bins, minlength=count), self._steps[bins] @ design])

        def tried(parameters: Floats) -> tuple[float, Floats]:
            chances, totals = self._chances(parameters[:count], design @ parameters[count:] + offsets)
            return float(seen @ parameters - totals.sum() - prior @ parameters**2 / 2), chances

        reached, chances = tried(fitted)
        for _ in range(_NEWTON_STEPS):
            expected, curvature = self._moments(design, chances)
            factor = linalg.cholesky(curvature + np.diag(prior + 1e-9 * len(values)))
            slope = seen - expected - prior * fitted
            step = linalg.cho_solve((factor, False), slope)
            # After a sweep the fit has moved by about its own error, and one full step is then all but exact.
            if slope @ step < max(2 * _SETTLED, 2 * len(fitted)):
                fitted = fitted + step
                break
            while (trial := tried(fitted + step))[0] < reached - 1e-6:
                step /= 2
            fitted, (reached, chances) = fitted + step, trial
        self._fitted = fitted
        drawn = scattered(fitted, factor, 1.0, rng)
        self._levels = drawn[:count]
        return drawn[count:]

    def _moments(self, design: Floats, chances: Floats) -> tuple[Floats, Floats]:
        means, counts = self._steps @ chances, chances.sum(1)
        variances = np.maximum(self._steps**2 @ chances - means**2, 0)
        crossed = (chances * (self._steps[:, None] - means)) @ design
        curvature = np.block(
            [[np.diag(counts) - chances @ chances.T, crossed], [crossed.T, weighted_gram(design, variances)]]
        )
        return np.concatenate([counts, means @ design]), curvature

    def residuals(self, values: Floats, scores: Floats) -> Floats:
        return self._steps[self._bins_of(values)] - self._steps @ self._chances(self._levels, scores)[0]

    def derivatives(self, values: Floats, scores: Floats) -> tuple[Floats, Floats]:
        chances = self._chances(self._levels, scores)[0]
        means = self._steps @ chances
        return self._steps[self._bins_of(values)] - means, np.maximum(self._steps**2 @ chances - means**2, 0)

    def log_density(self, values: Floats, scores: Floats) -> Floats:
        bins = self._bins_of(values)
        if len(self._steps) == 2:
            gain = self._levels[1] - self._levels[0] + (self._steps[1] - self._steps[0]) * scores
            return (bins * gain - np.maximum(gain, 0) - np.log1p(np.exp(-abs(gain)))) * (bins >= 0)
        grid = np.linspace(scores.min(), scores.max() + 1e-9, max(_GRID, int(10 * np.ptp(scores))))
        totals = self._chances(self._levels, grid)[1]
        # The grid is even, so no search is needed to interpolate in it.
        places = (scores - grid[0]) / (grid[1] - grid[0])
        below = np.minimum(places.astype(np.intp), len(grid) - 2)
        total = totals[below] + (places - below) * np.diff(totals)[below]
        return (self._levels[bins] + self._steps[bins] * scores - total) * (bins >= 0)


class BinsOf(Protocol):
    def __call__(self, values: Floats) -> Indices:
        """−1 for a value that the family says nothing of."""
