"""One model of the outcome, with its predictions averaged over the sample."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.findings import Extrapolation, Finding, OneEffect
from dagstudio.estimation.outcome_model import PooledOutcome
from dagstudio.estimation.overlap import borrowed_effects
from dagstudio.estimation.plan import Effects, Estimator, Task
from dagstudio.stats.design import Basis
from dagstudio.stats.regression import Fit
from dagstudio.tables.table import Floats


def estimate(task: Task) -> Effects:
    adjustment = Adjustment(task)
    has_levels = adjustment.levels is not None
    model = PooledOutcome(adjustment, Basis.of(task.exposure, factor=has_levels))
    contrasts = (
        adjustment.contrasts(model.mean_under)
        if has_levels
        else [adjustment.contrast(adjustment.steps[0], model.slope())]
    )
    findings = adjustment.findings
    if task.intervals and task.plan.adjusted:
        findings += _lack_of_overlap(adjustment)
        if not task.settings.interactions and task.estimand.target == "all":
            findings.append(OneEffect(task.exposure.is_factor))
    is_one_coefficient = (
        adjustment.family == "linear" and len(contrasts) == 1 and len(model.fit.owners) == adjustment.terms
    )
    placebos = partial(_placebos, adjustment) if is_one_coefficient else None
    return Effects(contrasts, findings, adjustment=adjustment, placebos=placebos)


def _lack_of_overlap(adjustment: Adjustment) -> Iterator[Finding]:
    """Regression would extrapolate in silence. A linear model of the exposure is enough to see it."""
    sample, exposure, arms = adjustment.sample, adjustment.exposure, adjustment.arms
    yield from borrowed_effects(adjustment)
    for response in list(arms.values())[1:] or [exposure.values]:
        fit = Fit("linear", adjustment.covariates, response, sample.weights, adjustment.owners)
        unexplained = (
            sample.mean(fit.residuals**2) / response.var() * sample.rows / (sample.rows - len(fit.kept))
        )
        if unexplained < (0.5 if arms else 0.02):
            yield Extrapolation(fit.strongest(), exposure.name)
            return


def _placebos(adjustment: Adjustment, draws: int) -> Floats:
    """For least squares, all draws share one fit of the outcome on the covariates (Frisch, Waugh and Lovell)."""
    weights = adjustment.sample.weights
    rng = np.random.default_rng(adjustment.task.settings.seed)
    rest = Fit("linear", adjustment.covariates, adjustment.task.outcome.values, weights)
    exposure = adjustment.dose - adjustment.dose.mean()
    weighted_design = (rest.design * weights[:, None]).T.copy()
    weighted_residuals = weights * rest.residuals
    estimates = []
    for _ in range(draws):
        rng.shuffle(exposure)
        explained = weighted_design @ exposure
        variance_left = (weights * exposure) @ exposure - explained @ rest.inverse @ explained
        estimates.append(exposure @ weighted_residuals / variance_left)
    return np.array(estimates)


REGRESSION = Estimator(
    name="regression",
    title="Regression",
    phrase="regression with standardisation",
    citation="Robins 1986",
    strategy="adjustment",
    estimate=estimate,
    options=("form", "family", "interactions", "benchmark"),
    serves_treated=True,
    serves_direct=True,
    place=10,
)
