"""The odds ratio within levels of the covariates, which sampling on the outcome leaves as it is.

It is taken to be the same at all their levels. Nothing else is assumed of them: the estimate is right if either
the odds of being a case, or the exposure among the controls, is learned well (Tan 2019).
"""

from dataclasses import replace
from math import exp

import numpy as np
from scipy import optimize
from scipy.special import expit, logit

from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.contrasts import Contrast, Quantity, Ratio
from dagstudio.estimation.designs.values import FewCases
from dagstudio.estimation.findings import Finding, Learned
from dagstudio.estimation.learned import learning_for
from dagstudio.estimation.outcome_model import refuse_aliased
from dagstudio.estimation.plan import Effects, Estimator, Task
from dagstudio.graph import DataError
from dagstudio.stats.regression import Fit
from dagstudio.tables.table import Floats

_ENOUGH_CASES = 50
_STEEPEST = 25.0  # log odds over the exposure's whole range; past it, there is no finite answer


def _checked(task: Task) -> Adjustment:
    adjustment, cases = Adjustment(task), task.outcome.values
    if not np.isin(cases, (0, 1)).all():
        raise DataError(f"An odds ratio needs “{task.plan.outcome}” in every row. Use the complete rows.")
    for level, arm in adjustment.arms.items():
        if not np.ptp(cases[arm > 0]):
            raise DataError(
                f"The rows with “{task.exposure.name}” = {task.exposure.level_name(level)} are all cases or all "
                "controls, so the odds ratio has no finite estimate."
            )
    if task.plan.adjusted and (fewest := int(min(cases.sum(), (1 - cases).sum()))) < _ENOUGH_CASES:
        adjustment.findings.append(FewCases(fewest))
    return adjustment


def _contrasts(adjustment: Adjustment, slopes: list[Quantity]) -> list[Contrast]:
    found = []
    for step, slope in zip(adjustment.steps, slopes, strict=True):
        contrast = adjustment.contrast(step, slope)
        assert contrast.ci
        estimate, low, high = (exp(min(value, 700)) for value in (slope.value, *contrast.ci))
        found.append(replace(contrast, odds_ratio=Ratio(estimate, (low, high))))
    return found


def by_regression(task: Task) -> Effects:
    adjustment = _checked(task)
    doses = task.exposure.values
    spread = 1.0 if adjustment.levels else float(doses.std())
    own = list(adjustment.arms.values())[1:] or [(doses - doses.mean()) / spread]
    design, owners = np.column_stack([adjustment.covariates, *own]), [task.exposure.name] * len(own)
    fit = Fit("logistic", design, task.outcome.values, task.sample.weights, [*adjustment.owners, *owners])
    refuse_aliased(fit, task.exposure.name)
    if np.abs(fit.coefficients[-len(own) :]).max() > _STEEPEST / 2:
        raise DataError(
            f"“{task.exposure.name}” separates cases from controls, so there is no finite odds ratio."
        )
    gradients = np.eye(len(fit.kept))[-len(own) :] / spread
    slopes = [Quantity(float(one @ fit.coefficients), fit.influence(one)) for one in gradients]
    return Effects(_contrasts(adjustment, slopes), adjustment.findings)


def doubly_robust(task: Task) -> Effects:
    adjustment, cases = _checked(task), task.outcome.values
    learning, name = learning_for(adjustment), task.exposure.name
    exposure = replace(task.exposure, declared="categorical") if adjustment.levels else task.exposure
    outcome = learning.stack("outcome", cases, task.covariates, exposure)
    reference, *others = adjustment.levels or [np.nan, np.nan]
    slopes = []
    for place, level in enumerate(others):
        doses = adjustment.arms[level] if adjustment.levels else exposure.values
        used = doses + adjustment.arms[reference] > 0 if adjustment.levels else np.ones(len(doses), bool)
        stack = learning.stack(("controls", place), doses, task.covariates, among=used & (cases == 0))
        usual = stack.predict()
        if adjustment.levels:
            low, high = (
                logit(np.clip(outcome.predict({name: one}), 1e-6, 1 - 1e-6)) for one in (reference, level)
            )
            chances = expit(low + usual * (high - low))
        else:
            chances = outcome.predict({name: usual})
        slopes.append(_slope(doses - usual, cases, chances, task.sample.weights * used, name))
    learned: Finding = Learned(learning.folds.count, tuple(outcome.shares), tuple(stack.shares))
    return Effects(_contrasts(adjustment, slopes), [*adjustment.findings, learned], learning=learning)


def _slope(surprises: Floats, cases: Floats, chances: Floats, weights: Floats, name: str) -> Quantity:
    """`chances` are those of being a case at the controls' usual exposure, from which `surprises` are measured."""

    def of_cases(slope: float) -> Floats:
        return np.asarray(weights * cases * (1 - chances) * surprises * np.exp(-slope * surprises))

    def scores(slope: float) -> Floats:
        return of_cases(slope) - weights * (1 - cases) * chances * surprises

    reach = _STEEPEST / float(np.abs(surprises).max())
    if scores(-reach).sum() * scores(reach).sum() >= 0:
        raise DataError(f"“{name}” separates cases from controls, so there is no finite odds ratio.")
    slope = float(optimize.brentq(lambda value: scores(value).sum(), -reach, reach, xtol=1e-12 * reach))
    return Quantity(slope, scores(slope) / (of_cases(slope) @ surprises))


ODDS_RATIO = Estimator(
    name="odds-ratio",
    title="Doubly robust odds ratio",
    phrase="a cross-fitted doubly robust estimate of the conditional odds ratio",
    citation="Tan 2019",
    strategy="adjustment",
    estimate=doubly_robust,
    options=(),
    interval="influence-function",
)
LOGISTIC = Estimator(
    name="logistic",
    title="Logistic regression",
    phrase="logistic regression",
    citation="Prentice and Pyke 1979",
    strategy="adjustment",
    estimate=by_regression,
    options=("form",),
)
