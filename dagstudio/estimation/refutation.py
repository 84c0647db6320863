"""Checks that an estimator behaves. None of them can detect confounding that the graph leaves out."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from dagstudio.estimation.effects import Effects, effects
from dagstudio.estimation.plan import Plan
from dagstudio.project.settings import EstimateSettings
from dagstudio.stats.regression import Fit
from dagstudio.stats.resampling import resample
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Column, Floats

DRAWS = 100
_SHARE = 0.8
MEANINGS = {
    "placebo": (
        "With the exposure shuffled, the effect should vanish. This "
        "catches an estimator that finds effects in noise, not a wrong graph."
    ),
    "random_cause": "A covariate of pure noise should change nothing. This catches an unstable model; a real confounder is not noise.",
    "subsets": "Random 80% subsets should agree. This catches an estimate that hangs on a few rows, not a bias that all rows share.",
}


@dataclass(frozen=True)
class Refutation:
    name: str
    expected: float
    mean: float
    range: tuple[float, float]  # of the middle 95% of draws
    draws: int
    passed: bool
    meaning: str


def _draw(
    name: str, sample: Sample, plan: Plan, settings: EstimateSettings, rng: np.random.Generator
) -> float:
    if name == "placebo":
        order = rng.permutation(sample.rows)
        # Shuffled together, an instrument keeps its strength, and loses only its link to the outcome.
        for column in (sample.columns[variable] for variable in (*plan.exposures, *plan.instruments)):
            sample = sample.with_column(column.taken(order))
    elif name == "random_cause":
        noise = Column("\0noise", rng.standard_normal(sample.rows), declared="continuous")
        sample, plan = sample.with_column(noise), replace(plan, adjusted=[*plan.adjusted, noise.name])
    else:
        units = np.arange(sample.rows) if sample.clusters is None else sample.clusters
        sample = sample.taken(
            np.flatnonzero((rng.permutation(units.max() + 1) < _SHARE * (units.max() + 1))[units])
        )
    return effects(sample, plan, settings, intervals=False).contrasts[0].estimate


def linear_placebos(found: Effects, settings: EstimateSettings, draws: int) -> Floats | None:
    """For least squares, all draws share one fit of the outcome on the covariates (Frisch, Waugh and Lovell)."""
    model = found.adjuster
    if (
        not model
        or model.method != "regression"
        or model.family != "linear"
        or model.pooled.design.shape[1] > model.terms
        or len(model.levels or "01") > 2
    ):
        return None
    weights, rng = model.sample.weights, np.random.default_rng(settings.seed)
    rest = Fit("linear", model.covariates, model.pooled.response, weights)
    exposure = (
        1.0 * (model.exposure.values == model.levels[1])
        if model.levels
        else model.exposure.values - model.exposure.values.mean()
    )
    loaded, left, estimates = (rest.design * weights[:, None]).T.copy(), weights * rest.residuals, []
    for _ in range(draws):
        rng.shuffle(exposure)
        explained = loaded @ exposure
        estimates.append(
            exposure @ left / ((weights * exposure) @ exposure - explained @ rest.inverse @ explained)
        )
    return np.array(estimates)


def refute(
    name: str, sample: Sample, plan: Plan, settings: EstimateSettings, found: Effects, draws: int = DRAWS
) -> Refutation:
    values = linear_placebos(found, settings, draws) if name == "placebo" else None
    if values is None:
        values = np.array(
            resample(
                f"Refuting: {name.replace('_', ' ')}",
                partial(_draw, name, sample, plan, settings),
                draws,
                settings.seed,
            )
        )
    contrast = found.contrasts[0]
    expected, (low, high) = (
        0.0 if name == "placebo" else contrast.estimate,
        np.quantile(values, [0.025, 0.975]),
    )
    slack = 0.1 * (contrast.std_error or 0.0) + 1e-12
    steady = name == "placebo" or contrast.std_error is None or values.std() < contrast.std_error
    passed = bool(low - slack <= expected <= high + slack and steady)
    return Refutation(
        name, expected, float(values.mean()), (float(low), float(high)), len(values), passed, MEANINGS[name]
    )


def refutations(sample: Sample, plan: Plan, settings: EstimateSettings, found: Effects) -> list[Refutation]:
    """A formula has no place for another covariate."""
    return [
        refute(name, sample, plan, settings, found)
        for name in MEANINGS
        if name != "random_cause" or plan.formula is None
    ]
