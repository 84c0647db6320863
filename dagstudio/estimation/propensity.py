"""Each row's chance of each level of the exposure, and the weights that follow from it."""

import numpy as np
from numpy.typing import NDArray

from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.findings import PoorOverlap
from dagstudio.estimation.overlap import overlap_weights
from dagstudio.graph import DataError
from dagstudio.stats.regression import Fit
from dagstudio.tables.table import Floats

_NO_CHANCE = 3e-7  # A row that had a smaller chance of its own exposure would stand for millions.


class Propensity:
    """Each level against the reference, which fits the multinomial logit piece by piece (Begg and Gray 1984)."""

    def __init__(self, adjustment: Adjustment) -> None:
        self.adjustment = adjustment
        arms, covariates, sample = adjustment.arms, adjustment.covariates, adjustment.sample
        reference, *others = arms
        self._for_overlap = adjustment.task.estimand.target == "overlap"
        self._odds = {
            level: Fit(
                "logistic",
                covariates,
                arms[level],
                sample.weights * (arms[level] + arms[reference]),
                adjustment.owners,
            )
            for level in others
        }
        scores = np.array([np.zeros(sample.rows), *(fit.linear(covariates) for fit in self._odds.values())])
        odds = np.exp(scores - scores.max(0))
        self.chances: dict[float, Floats] = dict(zip(arms, odds / odds.sum(0), strict=True))

    def weights(self, level: float, treated: float | None) -> Floats:
        """What makes the rows at this level stand for the target population. Zero for the others."""
        arms, weights = self.adjustment.arms, self.adjustment.sample.weights
        if self._for_overlap:
            weights = weights * arms[level] * overlap_weights(self.chances, level)
            return weights / weights.sum()
        self.check_positivity(level, treated)
        inverse = weights * arms[level] / np.maximum(self.chances[level], 1e-300)
        if treated is None:
            return inverse / weights.sum()
        return inverse * self.chances[treated] / (weights @ arms[treated])

    def influence(self, contributions: Floats, level: float, treated: float | None) -> Floats:
        """Of the fitted weights, on a sum of `contributions` that are each proportional to their weight."""
        influence = np.zeros(len(contributions))
        for other, fit in self._odds.items():
            pull = self.chances[other] if treated is None else float(other == treated)
            if self._for_overlap:
                pull = overlap_weights(self.chances, other)
            influence += fit.influence((contributions * (pull - (other == level))) @ fit.design)
        return influence

    def _never_at(self, level: float) -> NDArray[np.bool_]:
        """The rows that the covariates separate from this level."""
        fits = [self._odds[level]] if level in self._odds else self._odds.values()
        return np.logical_or.reduce([fit.separated for fit in fits]) & (self.adjustment.arms[level] == 0)

    def check_positivity(self, level: float, treated: float | None) -> None:
        if level == treated:  # The treated stand for themselves.
            return
        adjustment, chance = self.adjustment, self.chances[level]
        target = adjustment.target(treated)
        hopeless = self._never_at(level) & (target > 0)
        freaks = (chance < _NO_CHANCE) & (adjustment.arms[level] > 0)
        unlikely = float((chance < 0.01) @ target)
        if not (hopeless.any() or freaks.any() or unlikely > 0.02):
            return
        cause = max(self._odds.values(), key=lambda fit: np.ptp(fit.linear())).strongest()
        exposure, name = adjustment.exposure.name, adjustment.exposure.level_name(level)
        if hopeless.any():
            raise DataError(
                f"No overlap (separation): {hopeless.sum():,} rows could never have {exposure} = {name}, mainly because of “{cause}”."
            )
        if freaks.any():
            raise DataError(
                f"A row with {exposure} = {name} had next to no chance of it, mainly because of “{cause}”, and would outweigh all others."
            )
        adjustment.findings.append(PoorOverlap(unlikely, exposure, name, cause))
