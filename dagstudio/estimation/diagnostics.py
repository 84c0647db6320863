"""Overlap and the dose-response curve."""

from dataclasses import dataclass

import numpy as np

from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.contrasts import Quantity
from dagstudio.estimation.outcome_model import PooledOutcome
from dagstudio.estimation.plan import Effects, Weighting
from dagstudio.stats.design import Basis
from dagstudio.stats.dose_curve import Curve, dose_curve
from dagstudio.stats.regression import Fit
from dagstudio.tables.table import Floats


@dataclass(frozen=True)
class Arm:
    level: str
    rows: int
    effective_rows: float
    propensity_histogram: list[float]  # shares of its rows, in 20 bins from 0 to 1


@dataclass(frozen=True)
class Dose:
    exposure: float
    mean: float
    ci: tuple[float, float]


def arms(weighting: Weighting) -> list[Arm]:
    """The reference and the first other level."""
    model = weighting.adjustment
    assert model.levels
    found = []
    for level in model.levels[:2]:
        weights = weighting.weights(level, model.treated(model.levels[1]))
        own = model.exposure.values == level
        counts = np.histogram(weighting.chances[model.levels[1]][own], 20, (0, 1))[0]
        found.append(
            Arm(
                model.exposure.level_name(level),
                int(own.sum()),
                float(weights.sum() ** 2 / (weights**2).sum()),
                (counts / own.sum()).tolist(),
            )
        )
    return found


class _Smoothed:
    """A regression on the dose alone, of values that are already adjusted."""

    def __init__(self, model: Adjustment, basis: Curve, values: Floats) -> None:
        self._basis = basis
        self.fit = Fit("linear", self._design(model.exposure.values), values, model.sample.weights)

    def _design(self, doses: Floats) -> Floats:
        return np.column_stack([np.ones(len(doses)), self._basis(doses)])

    def mean_under(self, dose: float) -> Quantity:
        terms = self._design(np.array([dose]))
        influence = self.fit.influence(self.fit.gradient(terms, np.ones(1)))
        return Quantity(float(self.fit.predict(terms)[0]), influence)


def dose_response(found: Effects) -> list[Dose]:
    """The standardised mean outcome over the middle 96% of the exposure, which enters as a spline."""
    model = found.adjustment
    assert model
    exposure, sample = model.exposure, model.sample
    smooth: _Smoothed | PooledOutcome
    if found.pseudo_outcomes or not model.task.covariates:
        values = found.pseudo_outcomes() if found.pseudo_outcomes else model.task.outcome.values
        smooth = _Smoothed(model, dose_curve(exposure, exposure.values, values), values)
    else:
        smooth = PooledOutcome(model, Basis.of(exposure, "spline"))
    curve = []
    low, high = np.quantile(model.exposure.values, [0.02, 0.98])
    doses = model.exposure.levels if model.exposure.discrete else np.linspace(low, high, 21)
    for dose in doses:
        mean, influence = smooth.mean_under(dose)
        reach = sample.critical_value(len(smooth.fit.kept)) * sample.std_error(influence)
        curve.append(Dose(float(dose), mean, (mean - reach, mean + reach)))
    return curve
