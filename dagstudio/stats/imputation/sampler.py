"""The Gibbs sampler that draws the imputations."""

from collections.abc import Mapping, Sequence
from math import ceil, log

import numpy as np
from threadpoolctl import threadpool_limits

from dagstudio import progress
from dagstudio.graph import DataError
from dagstudio.stats.imputation.families import Normal
from dagstudio.stats.imputation.intercepts import Intercepts
from dagstudio.stats.imputation.model import Model
from dagstudio.stats.imputation.moves import Move
from dagstudio.stats.imputation.variables import Variable, variable_of
from dagstudio.tables.table import Column, Floats, Indices

MOST_LEVELS = 50  # of a factor with gaps
_WARM_UP = 7  # the fewest sweeps before the first imputation
_EXTENDED_AT = (0, 2, 5)
_MANY = 0.3  # the share of gaps from which a random start misleads the models
_NOTICEABLE = 0.05  # of the rows
_MOST_INERTIA = 0.87  # It calls for ten sweeps between imputations.
_STARTING_SWEEPS = 3
_REMEMBERED = 0.25  # how much one imputation may resemble the one before
_MOST_SWEPT = 6_000_000  # cells with gaps, summed over the sweeps that many gaps add
_MOST_SWEEPS = 1000


class _Sampler:
    def __init__(
        self,
        columns: Sequence[Column],
        exposure: str,
        clusters: Mapping[str, Indices],
        rng: np.random.Generator,
    ) -> None:
        self._rng = rng
        self.variables = [variable_of(column, rng) for column in columns]
        exposed = next((one for one in self.variables[:-1] if one.column.name == exposure), None)
        first = next(place for place, one in enumerate(self.variables) if len(one.gaps))
        self._models: dict[Variable, list[Model]] = {}
        for place, variable in enumerate(self.variables[first:], first):
            is_last = place == len(columns) - 1
            models = Model.all_of(variable, self.variables[:place], is_last, exposed if is_last else None)
            self._models[variable] = list(models)
            for model in self._models[variable] if variable.column.name in clusters else ():
                model.intercepts = Intercepts(clusters[variable.column.name])

    def start_from_recorded_rows(self) -> None:
        models = [model for models in self._models.values() for model in models]
        for model in models:
            model.heed_guesses(False)
        for _ in range(_STARTING_SWEEPS):
            self.sweep(extending=True)
        for model in models:
            model.heed_guesses(True)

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


def _spacing(share: float, cells: int, count: int) -> int:
    """A sweep keeps about as much of the last one as the share of the values that is missing."""
    wanted = ceil(log(_REMEMBERED) / log(share)) if share else 1
    affordable = min(_MOST_SWEPT // max(cells, 1), _MOST_SWEEPS) // (count + 2)
    return min(wanted, max(affordable, 2))


def _inertia(columns: Sequence[Column], clusters: Mapping[str, Indices]) -> float:
    """Where a whole cluster lacks a variable, its values and its intercepts hold each other in place."""
    inertia = 0.0
    for column in columns:
        if (own := clusters.get(column.name)) is not None:
            is_lacking = np.bincount(own, ~np.isnan(column.values))[own] == 0
            if is_lacking.mean() > _NOTICEABLE:
                inertia = max(inertia, 1 - 1.5 / float(np.bincount(own)[own][is_lacking].mean()))
    return min(inertia, _MOST_INERTIA)


def imputations(
    columns: Sequence[Column], exposure: str, count: int, seed: int, clusters: Mapping[str, Indices] = {}
) -> list[dict[str, Floats]]:
    """For each imputation, the values of each column's gaps. Causes should come before their effects.

    The columns that are named in `clusters` have an intercept for each of theirs.
    """
    for column in columns:
        if np.isnan(column.values).any() and column.is_factor and len(column.levels) > MOST_LEVELS:
            raise DataError(
                f"“{column.name}” has gaps and {len(column.levels):,} categories. At most {MOST_LEVELS} can be imputed: "
                "merge some, or use complete rows only."
            )
    drawn = []
    with threadpool_limits(1):
        sampler = _Sampler(columns, exposure, clusters, np.random.default_rng([seed, 0x6A95]))
        gaps = [len(one.gaps) for one in sampler.variables[:-1]]  # No model learns from those of the last.
        share = max(gaps, default=0) / len(columns[0].values)
        usual = _spacing(share, sum(gaps), count)
        apart = max(usual, _spacing(_inertia(columns[:-1], clusters), sum(gaps), count))
        warm_up = max(_WARM_UP, 3 * usual, usual + apart)
        if share > _MANY:
            sampler.start_from_recorded_rows()
        for sweep in progress.counting("Imputing", range(warm_up + apart * (count - 1) + 1)):
            sampler.sweep(sweep in _EXTENDED_AT)
            if sweep >= warm_up and (sweep - warm_up) % apart == 0:
                drawn.append(
                    {one.column.name: sampler.filled(one) for one in sampler.variables if len(one.gaps)}
                )
    return drawn
