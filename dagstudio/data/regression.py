"""Weighted linear, logistic and Poisson regression, with the influence of each row on anything derived from it."""

import warnings
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from dagstudio.data.design import dependencies
from dagstudio.data.table import Floats
from dagstudio.document.study import Family
from dagstudio.graph import DataError

SATURATED = 15.0  # a linear predictor beyond which a probability is 0 or 1 for all purposes


class Fit:
    """Columns that earlier ones determine are left out, and listed in `aliased`.

    A row with weight zero takes no part. That is how a fit to a subset keeps the shape of the whole.
    """

    def __init__(
        self, family: Family, design: Floats, response: Floats, weights: Floats, owners: Sequence[str] = ()
    ) -> None:
        self.family, self.response, self.weights, self.owners = family, response, weights, owners
        gram = design.T @ (design * weights[:, None])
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
            curvature = weights * self._slope(self.design @ self.coefficients)
            self.inverse = np.linalg.pinv(
                self.design.T @ (self.design * curvature[:, None]), 1e-13, hermitian=True
            )

    def _narrowed(self, design: Floats) -> Floats:
        return design[:, self.kept] if self.aliased else design

    def _maximise_likelihood(self) -> Floats:
        from statsmodels.genmod.families import Binomial, Poisson
        from statsmodels.genmod.generalized_linear_model import GLM

        used = slice(None) if self.rows == len(self.weights) else self.weights > 0
        design, response, weights = self.design[used], self.response[used], self.weights[used]
        family = Binomial() if self.family == "logistic" else Poisson()
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter(
                "ignore"
            )  # It reports convergence under separation anyway; callers test for that.
            model = GLM(response, design, family, var_weights=weights / weights.mean(), hasconst=True)
            start = np.zeros(design.shape[1])
            start[0] = family.link(
                np.clip(
                    np.average(response, weights=weights),
                    1e-6,
                    None if self.family == "poisson" else 1 - 1e-6,
                )
            )
            try:
                coefficients = model.fit(
                    start, maxiter=30, tol=1e-9, tol_criterion="params", wls_method="lstsq"
                ).params
            except (ValueError, np.linalg.LinAlgError):
                coefficients = start * np.nan
        if not np.isfinite(coefficients).all():
            raise DataError(
                f"The {self.family} model of {', '.join(dict.fromkeys(filter(None, self.owners)))} could not be fitted."
            )
        return np.asarray(coefficients)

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
        own: Floats = np.einsum("ij,ij->i", self.design @ self.inverse, self.design)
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
