"""Weighted linear, logistic and Poisson regression, with the influence of each row on anything derived from it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dagstudio.graph import DataError
from dagstudio.project.question import Family
from dagstudio.stats.design import dependencies, row_blocks, weighted_gram
from dagstudio.stats.separation import separated_rows
from dagstudio.tables.table import Floats

_MAX_STEPS = 200
_MAX_HALVINGS = 60
_CONVERGED = 1e-10  # the gain in log-likelihood that a full step still promises
_FITTED_EXACTLY = 1e-4  # Separation takes a row's residual far below this before the steps end.


class Fit:
    """Columns that earlier ones determine are left out, and listed in `aliased`.

    A row with weight zero takes no part. That is how a fit to a subset keeps the shape of the whole.
    """

    def __init__(
        self, family: Family, design: Floats, response: Floats, weights: Floats, owners: Sequence[str] = ()
    ) -> None:
        self.family, self.response, self.weights, self.owners = family, response, weights, owners
        gram = weighted_gram(design, weights)
        self.aliased = dependencies(gram)
        self.kept = [place for place in range(design.shape[1]) if place not in self.aliased]
        self.design = self._narrowed(design)
        self.rows = int(np.count_nonzero(weights))
        if family == "linear":
            self.inverse = np.linalg.inv(gram[np.ix_(self.kept, self.kept)])
            self.coefficients = self.inverse @ (self.design.T @ (weights * response))
            # One step of refinement wins back the digits that the normal equations lose.
            self.coefficients += self.inverse @ (
                self.design.T @ (weights * (response - self.design @ self.coefficients))
            )
        else:
            self.coefficients = self._maximise_likelihood()
            self.inverse = np.linalg.pinv(self._curvature(self.linear(), weights), 1e-13, hermitian=True)

    def _narrowed(self, design: Floats) -> Floats:
        return design[:, self.kept] if self.aliased else design

    def _curvature(self, linear: Floats, weights: Floats) -> Floats:
        return weighted_gram(self.design, weights * self._slope(linear))

    def _log_likelihood(self, linear: Floats, weights: Floats) -> float:
        cumulant = np.logaddexp(0, linear) if self.family == "logistic" else self._mean(linear)
        return float(weights @ (self.response * linear - cumulant))

    def _maximise_likelihood(self) -> Floats:
        """Newton's method, halving each step until it gains enough. Full steps diverge on rare events."""
        weights = self.weights * (self.rows / self.weights.sum())
        coefficients = np.zeros(self.design.shape[1])
        mean = max(float(weights @ self.response) / self.rows, 1e-6)
        coefficients[0] = np.log(mean / max(1 - mean, 1e-6) if self.family == "logistic" else mean)
        linear = self.design @ coefficients
        likelihood = self._log_likelihood(linear, weights)
        for _ in range(_MAX_STEPS):
            score = (weights * (self.response - self._mean(linear))) @ self.design
            curvature = self._curvature(linear, weights)
            # The ridge keeps a direction in play once its rows have stopped curving the likelihood.
            ridge = np.eye(len(score)) * (1e-14 * np.trace(curvature) + 1e-300)
            step = np.linalg.solve(curvature + ridge, score)
            if score @ step < _CONVERGED * max(mean, 1):
                return coefficients + step
            rounding = 1e-13 * abs(likelihood)
            for _ in range(_MAX_HALVINGS):
                linear = self.design @ (coefficients + step)
                reached = self._log_likelihood(linear, weights)
                if reached - likelihood >= 0.25 * (score @ step) - rounding:
                    break
                step /= 2
            coefficients += step
            likelihood = reached
        variables = ", ".join(dict.fromkeys(filter(None, self.owners)))
        raise DataError(f"The {self.family} model of {variables} could not be fitted.")

    @cached_property
    def separated(self) -> NDArray[np.bool_]:
        """The rows that the terms predict perfectly, so that no finite coefficients maximise the likelihood."""
        sides = np.zeros(len(self.response))
        if self.family != "linear":
            sides[self.response == 0] = -1
        if self.family == "logistic":
            sides[self.response == 1] = 1
        sides[np.abs(self.residuals) > _FITTED_EXACTLY] = 0
        return separated_rows(self.design, sides, self.weights > 0)

    def _mean(self, linear: Floats) -> Floats:
        if self.family == "linear":
            return linear
        return (
            np.exp(np.minimum(linear, 200)) if self.family == "poisson" else 0.5 + 0.5 * np.tanh(linear / 2)
        )

    def _slope(self, linear: Floats) -> Floats:
        if self.family == "linear":
            return np.ones_like(linear)
        mean = self._mean(linear)
        return mean if self.family == "poisson" else mean * (1 - mean)

    def linear(self, design: Floats | None = None) -> Floats:
        return (self.design if design is None else self._narrowed(design)) @ self.coefficients

    def predict(self, design: Floats | None = None) -> Floats:
        return self._mean(self.linear(design))

    def gradient(self, design: Floats, shares: Floats) -> Floats:
        """Of the sum of shares × predictions, in the coefficients."""
        return (shares * self._slope(self.linear(design))) @ self._narrowed(design)

    @cached_property
    def residuals(self) -> Floats:
        return self.response - self.predict()

    @cached_property
    def leverage(self) -> Floats:
        blocks = (self.design[rows] for rows in row_blocks(self.design))
        own = np.concatenate([np.einsum("ij,ij->i", block @ self.inverse, block) for block in blocks])
        return own * self.weights * self._slope(self.linear())

    @cached_property
    def errors(self) -> Floats:
        """Residuals, enlarged for how far each row pulls the fit towards itself (HC2)."""
        return self.residuals / np.sqrt(np.maximum(1 - self.leverage, 1e-8))

    def influence(self, gradient: Floats) -> Floats:
        """What each row adds to a quantity with this gradient. The sum of the squares is its sandwich variance."""
        return self.design @ (self.inverse @ gradient) * self.weights * self.errors

    def strongest(self) -> str:
        """The variable that moves the linear predictor most."""
        effects = np.abs(self.coefficients) * np.ptp(self.design, axis=0)
        return self.owners[self.kept[int(effects.argmax())]]


def balanced(guess: Floats, design: Floats, wanted: Floats, weights: Floats) -> Floats:
    """The weights nearest to `guess` with which the design's columns sum to `wanted`."""
    fit = Fit("linear", design, guess, weights)
    lacking = (wanted - guess @ design)[fit.kept]
    return np.asarray(guess + weights * (fit.design @ (fit.inverse @ lacking)))
