"""The Gibbs sampler that draws the imputations."""

from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from dagstudio import progress
from dagstudio.graph import DataError
from dagstudio.stats.imputation.families import Normal
from dagstudio.stats.imputation.model import Model
from dagstudio.stats.imputation.variables import Variable
from dagstudio.tables.table import Column, Floats, Indices

MOST_LEVELS = 50  # of a factor with gaps
_WARM_UP = 8  # sweeps before the first imputation
_EXTENDED_AT = (0, 2, 5)
_APART = 2  # sweeps between imputations


def _chosen(log_odds: Floats, rng: np.random.Generator) -> Indices:
    totals = np.exp(log_odds - log_odds.max(1, keepdims=True)).cumsum(1)
    return np.asarray((totals < rng.random(len(totals))[:, None] * totals[:, -1:]).sum(1))


class _Sampler:
    def __init__(self, columns: Sequence[Column], exposure: str, rng: np.random.Generator) -> None:
        self._rng = rng
        self.variables = [Variable(column, rng) for column in columns]
        exposed = next((one for one in self.variables[:-1] if one.column.name == exposure), None)
        first = next(place for place, one in enumerate(self.variables) if len(one.gaps))
        self._models: dict[Variable, list[Model]] = {}
        for place, variable in enumerate(self.variables[first:], first):
            is_last = place == len(columns) - 1
            models = Model.all_of(variable, self.variables[:place], is_last, exposed if is_last else None)
            self._models[variable] = list(models)

    def sweep(self, extending: bool) -> None:
        for model in (model for models in self._models.values() for model in models):
            model.draw(self._rng)
            if extending:
                model.extend()
                model.draw(self._rng)
        modelled = list(self._models)
        for place, variable in enumerate(modelled[:-1], 1):
            if len(variable.gaps):
                self._fill(variable, [model for later in modelled[place:] for model in self._models[later]])

    def _own_log_odds(self, variable: Variable, candidates: Floats) -> Floats:
        parts = (
            model.family.log_density(candidates, model.scores[variable.gaps, None])
            for model in self._models[variable]
        )
        return sum(parts, np.zeros((len(variable.gaps), len(candidates))))

    def _fill(self, variable: Variable, later: Sequence[Model]) -> None:
        """Each gap chooses among recorded values, one from each bin."""
        gaps, candidates = variable.gaps, variable.donors(np.arange(len(variable.bin_scores)), self._rng)
        log_odds = self._own_log_odds(variable, candidates)
        scores = [model.scores_if(variable, candidates) for model in later]
        for model, theirs in zip(later, scores, strict=True):
            log_odds += model.log_likelihoods(gaps, theirs)
        chosen = _chosen(log_odds, self._rng)
        variable.fill(candidates, chosen)
        for model, theirs in zip(later, scores, strict=True):
            model.scores[gaps] = theirs[np.arange(len(gaps)), chosen]

    def filled(self, variable: Variable) -> Floats:
        """No model depends on the last variable, so its gaps are drawn only here."""
        if variable is not self.variables[-1]:
            return variable.as_in_column(variable.values[variable.gaps])
        model = next(iter(self._models[variable]), None)
        if model and isinstance(model.family, Normal):
            return self._rng.normal(model.family.centre + model.scores[variable.gaps], model.family.spread)
        candidates = variable.donors(np.arange(len(variable.bin_scores)), self._rng)
        return variable.as_in_column(
            variable.donors(_chosen(self._own_log_odds(variable, candidates), self._rng), self._rng)
        )


def imputations(columns: Sequence[Column], exposure: str, count: int, seed: int) -> list[dict[str, Floats]]:
    """For each imputation, the values of each column's gaps. Causes should come before their effects."""
    for column in columns:
        if np.isnan(column.values).any() and column.is_factor and len(column.levels) > MOST_LEVELS:
            raise DataError(
                f"“{column.name}” has gaps and {len(column.levels):,} categories. At most {MOST_LEVELS} can be imputed: "
                "merge some, or use complete rows only."
            )
    drawn = []
    with threadpool_limits(1):
        sampler = _Sampler(columns, exposure, np.random.default_rng([seed, 0x6A95]))
        for sweep in progress.counting("Imputing", range(_WARM_UP + _APART * (count - 1) + 1)):
            sampler.sweep(sweep in _EXTENDED_AT)
            if sweep >= _WARM_UP and (sweep - _WARM_UP) % _APART == 0:
                drawn.append(
                    {one.column.name: sampler.filled(one) for one in sampler.variables if len(one.gaps)}
                )
    return drawn
