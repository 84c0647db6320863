"""How far the unrecorded outcomes would have to differ from their predictions to change the conclusion."""

from dataclasses import dataclass

import numpy as np

from dagstudio.estimation.missing.weights import Unrecorded
from dagstudio.estimation.plan import Effects
from dagstudio.stats.regression import Fit
from dagstudio.tables.table import Floats


@dataclass(frozen=True)
class Tipping:
    """For the rows of one arm that lack the outcome. A shift is added to each one's prediction."""

    exposure: str
    level: (
        str | None
    )  # For a dose, it is None, and the rows are those above what the covariates predict, or below.
    is_exposed: bool
    rows: int
    predicted: float  # their mean
    pull: float  # what the estimate gains for a shift of 1
    to_zero: float  # the shift that takes the estimate to 0
    to_edge: float  # that takes the nearer end of the interval to 0


def _row_weights(effects: Effects) -> Floats | None:
    """What each row's outcome counts for in the first contrast."""
    model = effects.adjustment
    if effects.correction or model is None:
        return effects.correction.weights if effects.correction else None
    if effects.weighting and model.levels:
        reference, level, *_ = model.levels
        high, low = (effects.weighting.weights(one, model.treated(level)) for one in (level, reference))
        return high / high.sum() - low / low.sum()
    others = list(model.arms.values())[2:]
    fit = Fit("linear", np.column_stack([model.covariates, *others]), model.dose, model.sample.weights)
    weights = model.sample.weights * fit.residuals
    return weights / (weights @ model.dose)


def tipping_points(effects: Effects, unrecorded: Unrecorded) -> list[Tipping]:
    """The estimate is linear in the outcomes, so a shift moves it and its interval by the same amount."""
    weights, model, contrast = _row_weights(effects), effects.adjustment, effects.contrasts[0]
    if weights is None or model is None or contrast.ci is None:
        return []
    step, found = contrast.change.steps[0], []
    sides = (
        [model.arms[level] > 0 for level in model.levels[1::-1]]
        if model.levels
        else [weights > 0, weights < 0]
    )
    for is_exposed, side in zip((True, False), sides, strict=True):
        rows = side & unrecorded.rows
        if pull := float(weights[rows].sum()):
            predicted = float(np.average(unrecorded.predictions[rows], weights=model.sample.weights[rows]))
            shifts = -contrast.estimate / pull, -min(contrast.ci, key=abs) / pull
            level = step.level if is_exposed else step.reference
            found.append(Tipping(step.exposure, level, is_exposed, int(rows.sum()), predicted, pull, *shifts))
    return found
