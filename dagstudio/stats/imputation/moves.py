"""Ways to draw one variable's gaps again, given its own model and the later models that it is in."""

from collections.abc import Sequence

import numpy as np

from dagstudio.stats.imputation.families import Normal
from dagstudio.stats.imputation.model import Model
from dagstudio.stats.imputation.variables import NormalVariable, Variable
from dagstudio.tables.table import Floats, Indices


class _Later:
    """A later model, in the rows of the variable's gaps. Its scores have a row for each candidate."""

    def __init__(self, model: Model, variable: Variable) -> None:
        self.model, gaps = model, variable.gaps
        self.slopes = model.slopes(variable)
        self.values, self.known = model.variable.values[gaps], model.known[gaps]
        self._rest = model.scores[gaps] - sum(
            np.sum(slope * block.rows[gaps], 1) for block, slope in self.slopes.items()
        )

    def scores_at(self, values: Floats) -> Floats:
        """With a value for each gap."""
        return self._rest + sum(np.sum(slope * block.at(values), 1) for block, slope in self.slopes.items())

    def scores_over(self, candidates: Floats) -> Floats:
        return self._rest + sum(block.at(candidates) @ slope.T for block, slope in self.slopes.items())

    def log_likelihoods(self, scores: Floats) -> Floats:
        return self.model.family.log_density(self.values, scores) * self.known


def _chosen(log_odds: Floats, rng: np.random.Generator) -> Indices:
    totals = np.exp((log_odds - log_odds.max(0)).astype(np.float32)).cumsum(0)
    return np.asarray((totals < rng.random(totals.shape[1]) * totals[-1]).sum(0))


class Move:
    def __init__(
        self, variable: Variable, own: Sequence[Model], later: Sequence[Model], rng: np.random.Generator
    ) -> None:
        self._variable, self._own, self._rng = variable, own, rng
        self._later = [_Later(model, variable) for model in later]

    def make(self) -> None:
        variable = self._variable
        is_straight = all(
            block in (variable.line, variable.tamed) for one in self._later for block in one.slopes
        )
        values = (
            self._from_normal() if isinstance(variable, NormalVariable) and is_straight else self._from_bins()
        )
        variable.fill(values)
        for one in self._later:
            one.model.scores[variable.gaps] = one.scores_at(values)

    def _own_log_densities(self, values: Floats) -> Floats | int:
        gaps = self._variable.gaps
        return sum(model.family.log_density(values, model.scores[gaps]) for model in self._own)

    def _accepted(
        self, current: Floats, proposed: Floats, judges: Sequence[_Later], gain: Floats | int = 0
    ) -> Floats:
        """A step of Metropolis's algorithm."""
        for one in judges:
            before, after = one.log_likelihoods(np.array([one.scores_at(current), one.scores_at(proposed)]))
            gain = gain + after - before
        return np.where(-self._rng.standard_exponential(len(current)) < gain, proposed, current)

    def _from_bins(self) -> Floats:
        """Each gap chooses a bin, judged by one value from each, and then tries another value of that bin."""
        variable, rng = self._variable, self._rng
        candidates = variable.donors(np.arange(len(variable.bin_scores)), rng)
        log_odds = np.zeros((len(candidates), len(variable.gaps))) + self._own_log_densities(
            candidates[:, None]
        )
        for one in self._later:
            log_odds += one.log_likelihoods(one.scores_over(candidates))
        bins = _chosen(log_odds, rng)
        if not variable.has_wide_bins:
            return candidates[bins]
        current, proposed = candidates[bins], variable.donors(bins, rng)
        if isinstance(variable, NormalVariable):  # Any other's own model is flat within a bin.
            return self._accepted(
                current,
                proposed,
                self._later,
                self._own_log_densities(proposed) - self._own_log_densities(current),
            )
        return self._accepted(current, proposed, self._later)

    def _from_normal(self) -> Floats:
        """The normal models give a normal distribution together. The others accept or refuse a draw from it."""
        variable, (own,) = self._variable, self._own
        assert isinstance(own.family, Normal)
        current, unit = variable.values[variable.gaps], own.family.spread
        precision: Floats | float = unit**-2
        pull = -own.family.residuals(current, own.scores[variable.gaps]) * precision
        others = []
        for one in self._later:
            if isinstance(family := one.model.family, Normal):
                scores = one.model.scores[variable.gaps]
                slopes = (one.scores_at(current + unit) - scores) / unit * one.known
                precision = precision + (slopes / family.spread) ** 2
                pull += slopes * family.residuals(one.values, scores) / family.spread**2
            else:
                others.append(one)
        proposed = current + pull / precision + self._rng.standard_normal(len(current)) / np.sqrt(precision)
        return self._accepted(current, proposed, others)
