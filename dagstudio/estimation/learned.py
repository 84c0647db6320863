"""The exposure as learned from the covariates, and the weights that follow: for its levels, or for a dose."""

from math import log, sqrt

import numpy as np

from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.findings import Extrapolation, PoorOverlap
from dagstudio.estimation.outcome_model import refuse_aliased
from dagstudio.estimation.overlap import borrowed_effects, overlap_weights
from dagstudio.graph import DataError
from dagstudio.stats.association import explained_share
from dagstudio.stats.dose_curve import Curve
from dagstudio.stats.regression import balanced
from dagstudio.stats.sample import Sample
from dagstudio.stats.stacking import Folds, Learning, Shape, Stack
from dagstudio.tables.table import Column, Floats, Indices

MIN_ROWS = 30
_MIN_AT_LEVEL = 5
_CURVE_ROWS = 2000  # that the dose-response curve is averaged over


def require_rows_to_learn(sample: Sample) -> None:
    if sample.rows < MIN_ROWS:
        raise DataError(f"{sample.rows} rows are too few to learn from; that takes {MIN_ROWS}.")


def learning_for(adjustment: Adjustment) -> Learning:
    """Refuses data that cannot be split into folds, or in which the covariates fix the exposure."""
    task, sample, exposure = adjustment.task, adjustment.sample, adjustment.exposure
    require_rows_to_learn(sample)
    for level in adjustment.arms:
        _check_level(adjustment, level)
    refuse_aliased(adjustment.straight_fit(), exposure.name)
    whole = _kept_whole(adjustment)
    adjustment.clusters_are_held_out = whole is not None
    if task.learning:
        return task.learning
    strata = exposure.codes if adjustment.levels else np.zeros(sample.rows, int)
    if task.outcome.kind == "binary":
        strata = 2 * strata + (task.outcome.values > 0.5)
    width, seed = len(task.covariates), task.settings.seed
    return Learning(Folds.dealt(strata, sample.weights, whole, width, seed))


def _check_level(adjustment: Adjustment, level: float) -> None:
    exposure, clusters = adjustment.exposure, adjustment.sample.clusters
    rows, name = adjustment.arms[level] > 0, exposure.level_name(level)
    if rows.sum() < _MIN_AT_LEVEL:
        raise DataError(f"Too few rows have “{exposure.name}” = {name} to learn from: {rows.sum()}.")
    if clusters is not None and len(np.unique(clusters[rows])) == 1:
        raise DataError(f"All rows with “{exposure.name}” = {name} are in one cluster.")


def _kept_whole(adjustment: Adjustment) -> Indices | None:
    """The clusters, unless a covariate names them: a fit that never saw a cluster could not adjust for it."""
    sample, clusters = adjustment.sample, adjustment.sample.clusters
    if clusters is None or clusters.max() == 0:
        return None
    half = (clusters.max() + 1) / 2
    named = any(sample.is_shared(one) and len(one.levels) > half for one in adjustment.task.covariates)
    return None if named and not sample.is_shared(adjustment.exposure) else clusters


def _most_related(adjustment: Adjustment, predictions: Floats) -> str:
    return max(adjustment.task.covariates, key=lambda column: explained_share(column, predictions)).name


def learned_chances(
    adjustment: Adjustment, learning: Learning, purpose: str, given: list[Column]
) -> tuple[Floats, tuple[Shape, ...]]:
    """A row for each level of the exposure: that level against the rest, scaled so that the levels sum to 1."""
    arms = list(adjustment.arms.items())
    stacks = [
        learning.stack((purpose, level), arm, given) for level, arm in (arms[1:] if len(arms) == 2 else arms)
    ]
    chances = np.array([stack.predict() for stack in stacks])
    chances = np.vstack([1 - chances, chances]) if len(arms) == 2 else chances / chances.sum(0)
    return chances, tuple(dict.fromkeys(shape for stack in stacks for shape in stack.shares))


class LearnedPropensity:
    def __init__(self, adjustment: Adjustment, learning: Learning) -> None:
        self.adjustment = adjustment
        arms = adjustment.arms.items()
        chances, self.shapes = learned_chances(adjustment, learning, "exposure", adjustment.task.covariates)
        self.chances: dict[float, Floats] = dict(zip(adjustment.arms, chances, strict=True))
        if adjustment.task.estimand.target == "overlap":
            # The square allows for the population's being learned too: its mean given the covariates is the overlap.
            adjustment.tilt = (
                np.sum([arm * overlap_weights(self.chances, level) for level, arm in arms], 0) ** 2
            )
        else:
            self._check_overlap()

    def _check_overlap(self) -> None:
        adjustment = self.adjustment
        exposure, (reference, *others) = adjustment.exposure, adjustment.arms
        on_treated = adjustment.task.estimand.target == "treated"
        needed = (
            [(reference, level) for level in others] if on_treated else [(one, None) for one in self.chances]
        )
        for level, treated in needed:
            chance = self.chances[level]
            unlikely = float((chance < 0.01) @ adjustment.target(treated))
            if unlikely > 0.02 and adjustment.task.covariates:
                cause = _most_related(adjustment, chance)
                adjustment.findings.append(
                    PoorOverlap(unlikely, exposure.name, exposure.level_name(level), cause)
                )
        adjustment.findings += borrowed_effects(adjustment)

    def weights(self, level: float, treated: float | None) -> Floats:
        """What makes the rows at this level stand for the target population. They sum to 1."""
        sample, arm = self.adjustment.sample, self.adjustment.arms[level]
        weights = sample.weights * arm
        if self.adjustment.task.estimand.target == "overlap":
            weights = weights * overlap_weights(self.chances, level)
        elif level != treated:
            # The bound of Gruber et al. (2022), lowered for a level that is rare everywhere.
            least = min(5 / sqrt(sample.rows) / log(sample.rows), sample.mean(arm) / 5)
            weights = weights / np.maximum(self.chances[level], least)
            if treated is not None:
                weights = weights * self.chances[treated]
        return np.asarray(weights / weights.sum())


def small_steps(doses: Floats) -> Floats:
    """To take a slope over. Those of a positive dose shrink towards zero, where its curve may be steep."""
    step = np.full(len(doses), doses.std() / 100)
    return np.minimum(step, doses / 100) if doses.min() > 0 else step


class LearnedDose:
    """Its mean and variance given the covariates. `weights` turn any outcome into its average slope."""

    def __init__(self, adjustment: Adjustment, learning: Learning) -> None:
        self._adjustment = adjustment
        sample, exposure, covariates = adjustment.sample, adjustment.exposure, adjustment.task.covariates
        centre = learning.stack("dose", exposure.values, covariates)
        self.shapes = tuple(centre.shares)
        self._means = centre.predict()
        surprises = exposure.values - self._means
        variance = sample.mean(surprises**2)
        if variance < 0.02 * exposure.values.var() and covariates:
            adjustment.findings.append(Extrapolation(_most_related(adjustment, self._means), exposure.name))
        # Sizes are learned, not squares, which a few rows would decide. Only their ratios matter.
        sizes = learning.stack("spread", np.abs(surprises), covariates).predict()
        sizes = np.maximum(sizes, sample.mean(np.abs(surprises)) / 3)
        self._spreads = sizes * sqrt(sample.mean((surprises / sizes) ** 2))
        weights = sample.weights * surprises / self._spreads**2
        self._weights = weights / (weights @ surprises)

    def weights(self, curve: Curve) -> Floats:
        """They suit a normal dose. The least change makes them give the slope of any such curve of this one exactly."""
        adjustment, sample, weights = self._adjustment, self._adjustment.sample, self._weights
        doses = adjustment.exposure.values
        expected, steps = (self._means - doses.mean()) / doses.std(), small_steps(doses)
        terms = curve(doses)
        design = np.column_stack([adjustment.covariates, expected, expected**2, terms])
        slopes = np.zeros(design.shape[1])
        slopes[-terms.shape[1] :] = (adjustment.target(None) / (2 * steps)) @ (
            curve(doses + steps) - curve(doses - steps)
        )
        return balanced(weights, design, slopes, sample.weights)

    def pseudo_outcomes(self, outcome: Stack, residuals: Floats) -> Floats:
        """Values whose mean at each dose is the mean outcome if everyone had it (Kennedy et al. 2017)."""
        sample, doses = self._adjustment.sample, self._adjustment.exposure.values
        rows = np.random.default_rng(self._adjustment.task.settings.seed).permutation(sample.rows)[
            :_CURVE_ROWS
        ]
        quantiles = np.quantile(doses, np.r_[0.005, 0.02, np.linspace(0, 1, 21)], method="nearest")
        grid = np.union1d(quantiles, np.linspace(doses.min(), doses.max(), 20))
        shares = sample.weights[rows] / sample.weights[rows].sum()

        def density(dose: Floats, at: Indices | slice) -> Floats:
            return np.exp(-(((dose - self._means[at]) / self._spreads[at]) ** 2) / 2) / self._spreads[at]

        # Relative to the rows' own predictions, so that chance in which rows were drawn cancels.
        fitted = self._adjustment.task.outcome.values - residuals
        level = sample.mean(fitted) - shares @ fitted[rows]
        means = [
            level + shares @ outcome.predict({self._adjustment.exposure.name: dose}, rows) for dose in grid
        ]
        overall = np.interp(doses, grid, [shares @ density(dose, rows) for dose in grid])
        ratios = overall / np.maximum(density(doses, slice(None)), overall / 20 + 1e-300)
        return np.asarray(np.interp(doses, grid, means) + ratios * residuals)
