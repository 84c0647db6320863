"""The mean outcome of each level, with its rows weighted by the inverse of their chance of it."""

import numpy as np

from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.contrasts import Quantity
from dagstudio.estimation.plan import Effects, Estimator, Task
from dagstudio.estimation.propensity import Propensity
from dagstudio.estimation.survival import methods


def estimate(task: Task) -> Effects:
    adjustment = Adjustment(task)
    propensity = Propensity(adjustment)

    def mean_under(level: float, treated: float | None) -> Quantity:
        weights = propensity.weights(level, treated)
        shares = weights / weights.sum()
        mean = float(shares @ task.outcome.values)
        contributions = shares * (task.outcome.values - mean)
        # A row with a large share pulls the mean towards itself, and so understates its own error.
        enlarged = contributions / np.sqrt(1 - np.minimum(shares, 0.9))
        return Quantity(mean, enlarged + propensity.influence(contributions, level, treated))

    return Effects(
        adjustment.contrasts(mean_under), adjustment.findings, adjustment=adjustment, weighting=propensity
    )


IPW = Estimator(
    name="ipw",
    title="Weighting (IPW)",
    phrase="normalised inverse-probability weighting",
    citation="Lunceford and Davidian 2004",
    strategy="adjustment",
    estimate=estimate,
    options=("form", "benchmark"),
    needs_levels=True,
    serves_treated=True,
    serves_overlap=True,
    over_time=methods.weighted,
    place=20,
)
