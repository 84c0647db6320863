"""Nearest neighbours on the propensity, with the bias that is left corrected by a model of the outcome."""

from functools import partial

import numpy as np

from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.outcome_model import augmented_mean
from dagstudio.estimation.plan import Effects, Estimator, Task
from dagstudio.estimation.propensity import Propensity
from dagstudio.tables.table import Floats


class Matches(Propensity):
    def weights(self, level: float, treated: float | None) -> Floats:
        """Each target row passes its share to the nearest rows at this level, with replacement. Ties split it."""
        self.check_positivity(level, treated)
        adjustment, chance = self.adjustment, self.chances[level]
        rival = 1 - chance if treated is None else self.chances[treated]
        score = np.log(np.maximum(chance, 1e-300)) - np.log(np.maximum(rival, 1e-300))
        donors = adjustment.arms[level] > 0
        target = adjustment.target(treated)
        donor_weights = adjustment.sample.weights[donors]
        points, group = np.unique(score[donors].round(10), return_inverse=True)
        nearest = np.searchsorted((points[1:] + points[:-1]) / 2, score[~donors])
        received = np.bincount(nearest, target[~donors], len(points))
        shares = np.where(donors, target, 0.0)
        shares[donors] += (received / np.bincount(group, donor_weights))[group] * donor_weights
        return shares

    def influence(self, contributions: Floats, level: float, treated: float | None) -> Floats:
        """The matches are taken as given."""
        return np.zeros(len(contributions))


def estimate(task: Task) -> Effects:
    adjustment = Adjustment(task)
    matches = Matches(adjustment)
    contrasts = adjustment.contrasts(partial(augmented_mean, matches))
    return Effects(contrasts, adjustment.findings, adjustment=adjustment, weighting=matches)


MATCHING = Estimator(
    name="matching",
    title="Propensity matching",
    phrase="bias-corrected propensity-score matching",
    citation="Abadie and Imbens 2011",
    strategy="adjustment",
    estimate=estimate,
    options=("form", "family", "benchmark"),
    needs_levels=True,
    serves_treated=True,
    place=40,
)
