"""Weighting, augmented by a model of the outcome for each level. It is right if either model is."""

from functools import partial

from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.outcome_model import augmented_mean
from dagstudio.estimation.plan import Effects, Estimator, Task
from dagstudio.estimation.propensity import Propensity
from dagstudio.estimation.survival import methods


def estimate(task: Task) -> Effects:
    adjustment = Adjustment(task)
    propensity = Propensity(adjustment)
    contrasts = adjustment.contrasts(partial(augmented_mean, propensity))
    return Effects(contrasts, adjustment.findings, adjustment=adjustment, weighting=propensity)


AIPW = Estimator(
    name="aipw",
    title="Doubly robust (AIPW)",
    phrase="augmented inverse-probability weighting",
    citation="Robins, Rotnitzky and Zhao 1994",
    strategy="adjustment",
    estimate=estimate,
    options=("form", "family", "benchmark"),
    needs_levels=True,
    serves_treated=True,
    over_time=methods.augmented,
    place=30,
)
