"""Doubly robust, with the outcome and the exposure each learned from the data by cross-fitting."""

from dataclasses import replace
from functools import partial

from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.contrasts import Quantity, corrected_mean
from dagstudio.estimation.findings import Learned
from dagstudio.estimation.learned import LearnedDose, LearnedPropensity, learning_for, small_steps
from dagstudio.estimation.plan import Correction, Effects, Estimator, Task
from dagstudio.estimation.survival import methods
from dagstudio.stats.stacking import Learning, Stack
from dagstudio.tables.table import Floats


def estimate(task: Task) -> Effects:
    adjustment = Adjustment(task)
    learning = learning_for(adjustment)
    return (_by_level if adjustment.levels else _per_unit)(adjustment, learning)


def _by_level(adjustment: Adjustment, learning: Learning) -> Effects:
    task = adjustment.task
    exposure = replace(adjustment.exposure, declared="categorical")

    def predicted() -> tuple[Stack, dict[float, Floats]]:
        stack = learning.stack("outcome", task.outcome.values, task.covariates, exposure)
        return stack, {level: stack.predict({exposure.name: level}) for level in adjustment.arms}

    weighting, fitted = learning.beside(partial(LearnedPropensity, adjustment, learning), predicted)
    outcome, predictions = fitted
    residuals = task.outcome.values - sum(arm * predictions[level] for level, arm in adjustment.arms.items())

    def mean_under(level: float, treated: float | None) -> Quantity:
        return corrected_mean(
            adjustment.target(treated), predictions[level], (weighting.weights(level, treated), residuals)
        )

    contrasts = adjustment.contrasts(mean_under)
    reference, level, *_ = adjustment.arms
    treated = adjustment.treated(level)
    correction = Correction(
        mean_under(level, treated).minus(mean_under(reference, treated)),
        weighting.weights(level, treated) - weighting.weights(reference, treated),
        residuals,
    )
    learned = Learned(learning.folds.count, tuple(outcome.shares), weighting.shapes)
    findings = [*adjustment.findings, learned]
    return Effects(
        contrasts,
        findings,
        adjustment=adjustment,
        weighting=weighting,
        correction=correction,
        learning=learning,
    )


def _per_unit(adjustment: Adjustment, learning: Learning) -> Effects:
    """The slope of the outcome in the dose at each row's own dose, averaged over the rows."""
    task, doses = adjustment.task, adjustment.exposure.values
    dose, outcome = learning.beside(
        partial(LearnedDose, adjustment, learning),
        partial(learning.stack, "outcome", task.outcome.values, task.covariates, adjustment.exposure),
    )
    step, weights = small_steps(doses), dose.weights(outcome.dose_curve)
    above, below = (outcome.predict({task.exposure.name: doses + move}) for move in (step, -step))
    residuals = task.outcome.values - (above + below) / 2
    slope = corrected_mean(adjustment.target(None), (above - below) / (2 * step), (weights, residuals))
    return Effects(
        [adjustment.contrast(adjustment.steps[0], slope)],
        [*adjustment.findings, Learned(learning.folds.count, tuple(outcome.shares), dose.shapes)],
        adjustment=adjustment,
        correction=Correction(slope, weights, residuals),
        pseudo_outcomes=partial(dose.pseudo_outcomes, outcome, residuals),
        learning=learning,
    )


FLEXIBLE = Estimator(
    name="flexible",
    title="Flexible doubly robust",
    phrase="cross-fitted doubly robust estimation with stacked learners",
    citation="Chernozhukov et al. 2018",
    strategy="adjustment",
    estimate=estimate,
    options=("benchmark",),
    interval="influence-function",
    serves_treated=True,
    serves_overlap=True,
    serves_direct=True,
    over_time=methods.learned,
    place=5,
)
