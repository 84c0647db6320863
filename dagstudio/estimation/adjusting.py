"""Estimators that adjust for covariates.

Each gives the mean outcome under each level of the exposure, with every row's influence on it. The
influence takes in the fitted models, so the sandwich variance accounts for their being estimated.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dagstudio.estimation.plan import Plan
from dagstudio.graph import DataError
from dagstudio.present.words import joined
from dagstudio.project.settings import EstimateSettings, Family
from dagstudio.stats.design import Basis, blank_matrix, row_blocks
from dagstudio.stats.regression import Fit
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Floats

_MAX_LEVELS = 30
_NO_CHANCE = 3e-7  # A row that had a smaller chance of its own exposure would stand for millions.


class Quantity(NamedTuple):
    value: float
    influence: Floats

    def minus(self, other: "Quantity", divisor: float = 1.0) -> "Quantity":
        return Quantity((self.value - other.value) / divisor, (self.influence - other.influence) / divisor)


def outcome_family(sample: Sample, outcome: str, settings: EstimateSettings) -> Family:
    column = sample.columns[outcome]
    if column.kind == "categorical":
        raise DataError(
            f"The outcome “{outcome}” is categorical, so it has no mean. Recode it as binary, or make it ordinal."
        )
    family = settings.family or ("logistic" if column.kind == "binary" else "linear")
    if (
        family == "logistic"
        and column.kind != "binary"
        and not 0 <= column.values.min() <= column.values.max() <= 1
    ):
        raise DataError(f"A logistic model needs an outcome between 0 and 1, and “{outcome}” is not.")
    if family == "poisson" and column.values.min() < 0:
        raise DataError(f"A Poisson model needs an outcome that is never negative, and “{outcome}” is.")
    return family


def refuse_aliased(fit: Fit, name: str) -> None:
    """Covariates that repeat each other do no harm. One that repeats the exposure hides its effect."""
    for place, sources in fit.aliased.items():
        if fit.owners[place] == name:
            others = dict.fromkeys(
                f"“{fit.owners[source]}”" for source in sources if fit.owners[source] not in ("", name)
            )
            cause = f"is collinear with {joined(others, 6)}" if others else "does not vary enough"
            raise DataError(f"“{name}” {cause}, so its effect cannot be told apart.")


def _crossed_terms(basis: Basis) -> int:
    """Covariates interact with each level of a factor, and with the straight part of a curve."""
    return 1 if basis.levels is None else basis.terms


class Adjuster:
    """`levels` are the exposure's, the reference first; None if it is continuous."""

    def __init__(
        self, sample: Sample, plan: Plan, settings: EstimateSettings, levels: list[float] | None
    ) -> None:
        self.sample, self._settings, self.levels, self.method = sample, settings, levels, plan.method
        self.exposure, self._outcome = sample.columns[plan.exposures[0]], sample.columns[plan.outcome]
        self.family = outcome_family(sample, plan.outcome, settings)
        self.covariates, self.owners = sample.design(plan.adjusted, settings.form)
        self.notes: list[str] = []
        if levels is None and (self.method != "regression" or settings.target == "treated"):
            what = (
                "The effect on the treated" if self.method == "regression" else f"The method “{self.method}”"
            )
            raise DataError(
                f"{what} needs a binary or categorical exposure, and “{self.exposure.name}” is {self.exposure.kind}."
            )
        if levels and len(levels) > _MAX_LEVELS:
            raise DataError(
                f"The exposure “{self.exposure.name}” has {len(levels)} levels; {_MAX_LEVELS} is the limit."
            )
        self._arms = {level: (self.exposure.values == level).astype(float) for level in levels or ()}
        for level, arm in self._arms.items():
            if arm.sum() < 2:
                raise DataError(
                    f"Too few rows have “{self.exposure.name}” = {self.exposure.level_name(level)}: {arm.sum():.0f}."
                )
        self.terms = self.covariates.shape[1] + len(levels or [0, 1]) - 1
        sample.require_rows(plan.outcome, self.terms)

    def _target(self, treated: float | None) -> Floats:
        """Each row's share of the population that the effect is for."""
        weights = self.sample.weights if treated is None else self.sample.weights * self._arms[treated]
        return weights / weights.sum()

    def _fit_outcome(self, design: Floats, weights: Floats, owners: list[str]) -> Fit:
        fit = Fit(self.family, design, self._outcome.values, weights, owners)
        if fit.separated.any():
            cause = fit.strongest() or self.exposure.name
            message = f"“{cause}” predicts “{self._outcome.name}” perfectly in {fit.separated.sum():,} rows (separation)"
            if cause == self.exposure.name or fit.separated.sum() > fit.rows / 2:
                raise DataError(
                    f"{message}, so a {self.family} model cannot be trusted. Merge its levels, or use the linear family."
                )
            self.notes.append(f"{message}; the model gives them no effect.")
        return fit

    @cached_property
    def _modifiers(self) -> list[int]:
        """The terms that the effect may differ with. It always may between the subgroups that were asked for."""
        settings = self._settings
        free = settings.interactions or settings.target == "treated"
        return [place for place, owner in enumerate(self.owners) if owner and (free or owner == settings.by)]

    def _outcome_terms(self, basis: Basis, values: Floats, rows: slice) -> Floats:
        covariates = self.covariates[rows]
        own = basis(values[rows])
        crossed = [covariates[:, self._modifiers] * own[:, [term]] for term in range(_crossed_terms(basis))]
        return np.concatenate([covariates, own, *crossed], axis=1)

    def outcome_design(self, basis: Basis) -> tuple[Floats, list[str]]:
        modifiers = [self.owners[place] for place in self._modifiers]
        owners = [*self.owners, *[basis.name] * basis.terms, *modifiers * _crossed_terms(basis)]
        design = blank_matrix(self.sample.rows, len(owners))
        for rows in row_blocks(design):
            design[rows] = self._outcome_terms(basis, self.exposure.values, rows)
        return design, owners

    @cached_property
    def basis(self) -> Basis:
        return Basis.of(self.exposure, factor=self.levels is not None)

    @cached_property
    def pooled(self) -> Fit:
        return self.outcome_model(self.basis)

    def outcome_model(self, basis: Basis) -> Fit:
        design, owners = self.outcome_design(basis)
        self.sample.require_rows(self._outcome.name, design.shape[1])
        fit = self._fit_outcome(design, self.sample.weights, owners)
        refuse_aliased(fit, basis.name)
        repeated = dict.fromkeys(owners[place] for place in fit.aliased if place < len(self.owners))
        if lonely := [owners[place] for place in fit.aliased if owners[place] not in repeated]:
            raise DataError(
                f"Some values of “{lonely[0]}” occur with one level of “{basis.name}” only, so the effect there is unknown."
            )
        self.notes += [
            f"Terms of “{name}” that the other covariates determine are left out." for name in repeated
        ]
        return fit

    def standardised(self, fit: Fit, basis: Basis, values: Floats, treated: float | None = None) -> Quantity:
        """The mean prediction with the exposure set to `values`."""
        shares = self._target(treated)
        predictions = np.empty(self.sample.rows)
        gradient = np.zeros(len(fit.kept))
        for rows in row_blocks(fit.design):
            terms = self._outcome_terms(basis, values, rows)
            predictions[rows] = fit.predict(terms)
            gradient += fit.gradient(terms, shares[rows])
        mean = float(shares @ predictions)
        return Quantity(mean, shares * (predictions - mean) + fit.influence(gradient))

    def slope(self) -> Quantity:
        """Per unit of a continuous exposure, averaged over the sample."""
        step = self.basis.spread / 100
        low, high = (
            self.standardised(self.pooled, self.basis, self.exposure.values + side * step) for side in (-1, 1)
        )
        return high.minus(low, 2 * step)

    def mean(self, level: float, treated: float | None) -> Quantity:
        if self.method == "regression":
            return self.standardised(self.pooled, self.basis, np.full(self.sample.rows, level), treated)
        return self._weighted(level, treated) if self.method == "ipw" else self._augmented(level, treated)

    @cached_property
    def _odds(self) -> Mapping[float, Fit]:
        """Each level against the reference, which fits the multinomial logit piece by piece (Begg and Gray 1984)."""
        reference, *others = self._arms
        weights = self.sample.weights
        return {
            level: Fit(
                "logistic",
                self.covariates,
                self._arms[level],
                weights * (self._arms[level] + self._arms[reference]),
                self.owners,
            )
            for level in others
        }

    @cached_property
    def propensities(self) -> Mapping[float, Floats]:
        scores = np.array(
            [np.zeros(self.sample.rows), *(fit.linear(self.covariates) for fit in self._odds.values())]
        )
        chances = np.exp(scores - scores.max(0))
        return dict(zip(self._arms, chances / chances.sum(0), strict=True))

    def _never_at(self, level: float) -> NDArray[np.bool_]:
        """The rows that the covariates separate from this level."""
        fits = [self._odds[level]] if level in self._odds else self._odds.values()
        return np.logical_or.reduce([fit.separated for fit in fits]) & (self._arms[level] == 0)

    def _check_positivity(self, level: float, target: Floats) -> None:
        chance = self.propensities[level]
        hopeless = self._never_at(level) & (target > 0)
        freaks = (chance < _NO_CHANCE) & (self._arms[level] > 0)
        unlikely = float((chance < 0.01) @ target)
        if not (hopeless.any() or freaks.any() or unlikely > 0.02):
            return
        cause = max(self._odds.values(), key=lambda fit: np.ptp(fit.linear())).strongest()
        where = f"{self.exposure.name} = {self.exposure.level_name(level)}"
        if hopeless.any():
            raise DataError(
                f"No overlap (separation): {hopeless.sum():,} rows could never have {where}, mainly because of “{cause}”."
            )
        if freaks.any():
            raise DataError(
                f"A row with {where} had next to no chance of it, mainly because of “{cause}”, and would outweigh all others."
            )
        self.notes.append(
            f"Poor overlap: {unlikely:.0%} of rows have under a 1% chance of {where}, mainly because of “{cause}”."
        )

    def balancing_weights(self, level: float, treated: float | None) -> Floats:
        """What makes the rows at this level stand for the target population. Zero for the others."""
        chance, target, arm = self.propensities[level], self._target(treated), self._arms[level]
        self._check_positivity(level, target)
        if self.method == "matching":
            return _matches(
                np.log(np.maximum(chance, 1e-300))
                - np.log(np.maximum(1 - chance if treated is None else self.propensities[treated], 1e-300)),
                arm > 0,
                target,
                self.sample.weights,
            )
        tilt = self.sample.weights * (1 if treated is None else self.propensities[treated])
        result: Floats = (
            tilt
            * arm
            / np.maximum(chance, 1e-300)
            / (self.sample.weights @ (np.ones_like(arm) if treated is None else self._arms[treated]))
        )
        return result

    def _propensity_influence(self, contributions: Floats, level: float, treated: float | None) -> Floats:
        """Of the fitted weights, on a sum of `contributions` that are each proportional to their weight."""
        influence = np.zeros(self.sample.rows)
        for other, fit in self._odds.items() if self.method != "matching" else ():
            sensitivity = (self.propensities[other] if treated is None else float(other == treated)) - (
                other == level
            )
            influence += fit.influence((contributions * sensitivity) @ fit.design)
        return influence

    def _weighted(self, level: float, treated: float | None) -> Quantity:
        shares = self.balancing_weights(level, treated)
        shares = shares / shares.sum()
        mean = float(shares @ self._outcome.values)
        contributions = shares * (self._outcome.values - mean)
        # A row with a large share pulls the mean towards itself, and so understates its own error.
        return Quantity(
            mean,
            contributions / np.sqrt(1 - np.minimum(shares, 0.9))
            + self._propensity_influence(contributions, level, treated),
        )

    def _augmented(self, level: float, treated: float | None) -> Quantity:
        """AIPW. With matching's weights it is the bias-corrected matching estimator (Abadie and Imbens 2011)."""
        shares, target, arm = self.balancing_weights(level, treated), self._target(treated), self._arms[level]
        if arm.sum() < self.covariates.shape[1] + 3:
            raise DataError(
                f"Too few rows have “{self.exposure.name}” = {self.exposure.level_name(level)} for a model of their own."
            )
        fit = self._fit_outcome(self.covariates, self.sample.weights * arm, self.owners)
        predictions = fit.predict()
        mean = float(target @ predictions + shares @ fit.residuals)
        influence = (
            target * (predictions - mean)
            + shares * fit.errors
            + fit.influence(fit.gradient(self.covariates, target - shares))
        )
        return Quantity(mean, influence + self._propensity_influence(shares * fit.residuals, level, treated))

    def check_overlap(self) -> None:
        """For regression, which would extrapolate in silence. A linear model of the exposure is enough to see it."""
        if self.covariates.shape[1] == 1:
            return
        for column in (self.sample.columns[name] for name in dict.fromkeys(self.owners[1:]) if self.levels):
            if column.discrete:
                lacking = np.any(
                    [np.bincount(column.codes, arm) == 0 for arm in self._arms.values()], axis=0
                )[column.codes]
                if lacking.mean() > 0.02:
                    self.notes.append(
                        f"No overlap: {lacking.sum():,} rows have a value of “{column.name}” at which some level of "
                        f"“{self.exposure.name}” never occurs. Their effect is borrowed from the others."
                    )
        for level in [None] if self.levels is None else self.levels[1:]:
            fit = Fit(
                "linear",
                self.covariates,
                self.exposure.values if level is None else self._arms[level],
                self.sample.weights,
                self.owners,
            )
            left = (
                self.sample.mean(fit.residuals**2)
                / fit.response.var()
                * self.sample.rows
                / (self.sample.rows - len(fit.kept))
            )
            if left < (0.02 if level is None else 0.5):
                self.notes.append(
                    f"Poor overlap: the covariates, “{fit.strongest()}” most of all, "
                    f"largely decide “{self.exposure.name}”, so the estimate extrapolates."
                )
                return


def _matches(score: Floats, donors: np.ndarray, target: Floats, weights: Floats) -> Floats:
    """Each target row passes its share to the nearest donors, with replacement; ties split it."""
    points, group = np.unique(score[donors].round(10), return_inverse=True)
    nearest = np.searchsorted((points[1:] + points[:-1]) / 2, score[~donors])
    received = np.bincount(nearest, target[~donors], len(points))
    shares = np.where(donors, target, 0.0)
    shares[donors] += (received / np.bincount(group, weights[donors]))[group] * weights[donors]
    return shares
