"""Whether the data contradict what a controlled direct effect with no held value assumes."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.mediation.findings import MediatorInteraction
from dagstudio.stats.design import Basis
from dagstudio.stats.regression import Fit

_LEVEL = 0.01  # for all the mediators together


def interactions(adjustment: Adjustment, mediators: Sequence[str]) -> list[MediatorInteraction]:
    """The mediators whose products with the exposure help to explain the outcome, by a robust Wald test."""
    tested = [MediatorInteraction(name, _p_value(adjustment, name)) for name in mediators]
    return [one for one in tested if one.p_value < _LEVEL / len(tested)]


def _p_value(adjustment: Adjustment, name: str) -> float:
    """On the scale of differences, which is that of the estimate."""
    sample, exposure, mediator = adjustment.sample, adjustment.exposure, adjustment.sample.columns[name]
    own = Basis.of(exposure, factor=bool(adjustment.levels))(exposure.values)
    shape = Basis.of(mediator, "quadratic")(mediator.values)
    products = (own[:, :, None] * shape[:, None, :]).reshape(sample.rows, -1)
    # With the curves of the mediator and the covariates in the model, those do not pass for an interaction.
    plain = np.hstack([sample.design(adjustment.task.plan.adjusted, "spline")[0], own, shape])
    fit = Fit("linear", np.hstack([plain, products]), adjustment.task.outcome.values, sample.weights)
    places = [place for place, kept in enumerate(fit.kept) if kept >= plain.shape[1]]
    if not places or sample.rows < len(fit.kept) + 5:
        return 1.0
    influences = sample.units(np.column_stack([fit.influence(row) for row in np.eye(len(fit.kept))[places]]))
    values = fit.coefficients[places]
    if np.abs(values).max() < 1e-9 * adjustment.task.outcome.values.std():
        return 1.0
    wald = float(values @ np.linalg.pinv(influences.T @ influences) @ values)
    return float(special.fdtrc(len(places), sample.freedom(len(fit.kept)), wald / len(places)))
