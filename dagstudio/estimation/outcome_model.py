"""Models of the outcome: one for all rows with the exposure in it, or one for each level."""

import numpy as np

from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.contrasts import Quantity
from dagstudio.estimation.findings import RedundantTerms, SeparatedRows
from dagstudio.estimation.propensity import Propensity
from dagstudio.graph import DataError
from dagstudio.graph.errors import joined
from dagstudio.stats.design import Basis, blank_matrix, row_blocks
from dagstudio.stats.regression import Fit
from dagstudio.tables.table import Floats


def refuse_aliased(fit: Fit, name: str) -> None:
    """Covariates that repeat each other do no harm. One that repeats the exposure hides its effect."""
    for place, sources in fit.aliased.items():
        if fit.owners[place] == name:
            others = dict.fromkeys(
                f"“{fit.owners[source]}”" for source in sources if fit.owners[source] not in ("", name)
            )
            cause = f"is collinear with {joined(others, 6)}" if others else "does not vary enough"
            raise DataError(f"“{name}” {cause}, so its effect cannot be told apart.")


def _fit(adjustment: Adjustment, design: Floats, weights: Floats, owners: list[str]) -> Fit:
    exposure, outcome = adjustment.exposure.name, adjustment.task.outcome
    fit = Fit(adjustment.family, design, outcome.values, weights, owners)
    if separated := int(fit.separated.sum()):
        cause = fit.strongest() or exposure
        if cause == exposure or separated > fit.rows / 2:
            raise DataError(
                f"“{cause}” predicts “{outcome.name}” perfectly in {separated:,} rows (separation), so a "
                f"{fit.family} model cannot be trusted. Merge its levels, or use the linear family."
            )
        adjustment.findings.append(SeparatedRows(cause, outcome.name, separated))
    return fit


class PooledOutcome:
    """`basis` says how the exposure enters. The effect may always differ between the subgroups asked for."""

    def __init__(self, adjustment: Adjustment, basis: Basis) -> None:
        self._adjustment = adjustment
        self._basis = basis
        task, sample, covariates = adjustment.task, adjustment.sample, adjustment.owners
        free = task.settings.interactions or task.estimand.target == "treated"
        self._modifiers = [
            place for place, owner in enumerate(covariates) if owner and (free or owner == task.estimand.by)
        ]
        # Covariates interact with each level of a factor, and with the straight part of a curve.
        self._crossed = 1 if basis.levels is None else basis.terms
        owners = [*covariates, *[basis.name] * basis.terms]
        owners += [covariates[place] for place in self._modifiers] * self._crossed
        sample.require_rows(task.plan.outcome, len(owners))
        design = blank_matrix(sample.rows, len(owners))
        for rows in row_blocks(design):
            design[rows] = self._terms(adjustment.exposure.values, rows)
        self.fit = _fit(adjustment, design, sample.weights, owners)
        self._check_aliased(owners)

    def _terms(self, exposure: Floats, rows: slice) -> Floats:
        covariates = self._adjustment.covariates[rows]
        own = self._basis(exposure[rows])
        products = [covariates[:, self._modifiers] * own[:, [term]] for term in range(self._crossed)]
        return np.concatenate([covariates, own, *products], axis=1)

    def _check_aliased(self, owners: list[str]) -> None:
        exposure, aliased = self._basis.name, self.fit.aliased
        refuse_aliased(self.fit, exposure)
        repeated = dict.fromkeys(owners[place] for place in aliased if place < len(self._adjustment.owners))
        if lonely := [owners[place] for place in aliased if owners[place] not in repeated]:
            raise DataError(
                f"Some values of “{lonely[0]}” occur with one level of “{exposure}” only, so the effect there is unknown."
            )
        self._adjustment.findings += map(RedundantTerms, repeated)

    def standardised(self, exposure: Floats, treated: float | None = None) -> Quantity:
        """The mean prediction with the exposure set to these values."""
        fit, shares = self.fit, self._adjustment.target(treated)
        predictions = np.empty(len(shares))
        gradient = np.zeros(len(fit.kept))
        for rows in row_blocks(fit.design):
            terms = self._terms(exposure, rows)
            predictions[rows] = fit.predict(terms)
            gradient += fit.gradient(terms, shares[rows])
        mean = float(shares @ predictions)
        return Quantity(mean, shares * (predictions - mean) + fit.influence(gradient))

    def mean_under(self, level: float, treated: float | None = None) -> Quantity:
        return self.standardised(np.full(self._adjustment.sample.rows, level), treated)

    def slope(self) -> Quantity:
        """Per unit of a continuous exposure, averaged over the sample."""
        step, exposure = self._basis.spread / 100, self._adjustment.exposure.values
        return self.standardised(exposure + step).minus(self.standardised(exposure - step), 2 * step)


def augmented_mean(weighting: Propensity, level: float, treated: float | None) -> Quantity:
    """The mean prediction of a model for this level, corrected by its weighted residuals."""
    adjustment = weighting.adjustment
    shares, target, arm = (
        weighting.weights(level, treated),
        adjustment.target(treated),
        adjustment.arms[level],
    )
    if arm.sum() < adjustment.covariates.shape[1] + 3:
        exposure = adjustment.exposure
        raise DataError(
            f"Too few rows have “{exposure.name}” = {exposure.level_name(level)} for a model of their own."
        )
    fit = _fit(adjustment, adjustment.covariates, adjustment.sample.weights * arm, adjustment.owners)
    predictions = fit.predict()
    mean = float(target @ predictions + shares @ fit.residuals)
    influence = (
        target * (predictions - mean)
        + shares * fit.errors
        + fit.influence(fit.gradient(adjustment.covariates, target - shares))
        + weighting.influence(shares * fit.residuals, level, treated)
    )
    return Quantity(mean, influence)
