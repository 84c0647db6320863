"""The Gibbs sampler that draws the imputations."""

from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from dagstudio import progress
from dagstudio.graph import DataError
from dagstudio.stats.imputation.families import Normal
from dagstudio.stats.imputation.model import Model
from dagstudio.stats.imputation.moves import Move
from dagstudio.stats.imputation.variables import Variable, variable_of
from dagstudio.tables.table import Column, Floats

MOST_LEVELS = 50  # of a factor with gaps
_WARM_UP = 8  # sweeps before the first imputation
_EXTENDED_AT = (0, 2, 5)
_APART = 2  # sweeps between imputations


class _Sampler:
    def __init__(self, columns: Sequence[Column], exposure: str, rng: np.random.Generator) -> None:
        self._rng = rng
        self.variables = [variable_of(column, rng) for column in columns]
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
            if extending and model.extend():
                model.draw(self._rng)
        modelled = list(self._models)
        for place, variable in enumerate(modelled[:-1], 1):
            if len(variable.gaps):
                later = [model for other in modelled[place:] for model in self._models[other]]
                Move(variable, self._models[variable], later, self._rng).make()

    def filled(self, variable: Variable) -> Floats:
        """No model depends on the last variable, so its gaps are drawn only here."""
        if variable is self.variables[-1]:
            own = self._models[variable]
            if own and isinstance(family := own[0].family, Normal):
                return self._rng.normal(family.centre + own[0].scores[variable.gaps], family.spread)
            Move(variable, own, [], self._rng).make()
        return variable.as_in_column(variable.values[variable.gaps])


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
