"""Confounders of the mediators and the outcome that follow the exposure: draws of them, and their link to the mediators."""

from collections.abc import Hashable, Sequence
from math import sqrt

import numpy as np

from dagstudio.estimation.mediation.parts import Variables
from dagstudio.estimation.plan import Task
from dagstudio.stats.stacking import Learning
from dagstudio.tables.table import Column, Floats, Indices

Setting = dict[str, Floats | float]


class _Conditional:
    """The distribution of a column, given others and the exposure."""

    def __init__(
        self,
        task: Task,
        learning: Learning,
        purpose: Hashable,
        column: Column,
        given: Sequence[Column],
        exposure: Column,
    ) -> None:
        self._column, self._exposure, self._weights = column, exposure, task.sample.weights
        responses = [column.values]
        if column.is_factor:
            responses = [(column.values == level).astype(float) for level in column.levels]
            responses = responses[1:] if len(responses) == 2 else responses
        self._stacks = [
            learning.stack((purpose, column.name, place), response, given, exposure)
            for place, response in enumerate(responses)
        ]
        self._fitted = self._predicted({}, None)

    def _predicted(self, setting: Setting, rows: Indices | None) -> Floats:
        """A row of chances for each level, or one row of means."""
        found = np.array([stack.predict(setting, rows) for stack in self._stacks])
        if not self._column.is_factor:
            return found
        return np.vstack([1 - found, found]) if len(found) == 1 else found / found.sum(0)

    def log_densities(self) -> Floats:
        """Of each row's own value. A quantity is taken to be normal, with a variance for each arm."""
        if self._column.is_factor:
            return np.log(np.maximum(np.take_along_axis(self._fitted, self._column.codes[None], 0)[0], 1e-4))
        squares, arms = (self._column.values - self._fitted[0]) ** 2, self._exposure.codes
        variances = (np.bincount(arms, self._weights * squares) / np.bincount(arms, self._weights))[arms]
        variances = np.maximum(variances, 1e-9 * self._column.values.var() + 1e-300)
        return np.asarray(-(squares / variances + np.log(variances)) / 2)

    def draw(self, setting: Setting, rows: Indices, level: float, rng: np.random.Generator) -> Floats:
        predicted, column = self._predicted(setting, rows), self._column
        if column.is_factor:
            return np.asarray(column.levels[(predicted.cumsum(0)[:-1] < rng.random(len(rows))).sum(0)])
        # A row of that arm with a like prediction lends its own surprise, and so its skew and its spread.
        donors = np.flatnonzero(self._exposure.values == level)
        donors = donors[np.argsort(self._fitted[0, donors], kind="stable")]
        reach = int(sqrt(len(donors)))
        middles = np.searchsorted(self._fitted[0, donors], predicted[0]).clip(reach, len(donors) - reach)
        shares = np.concatenate([[0], self._weights[donors].cumsum()])
        places = np.searchsorted(
            shares, rng.uniform(shares[middles - reach], shares[middles + reach]), "right"
        )
        lenders = donors[(places - 1).clip(0, len(donors) - 1)]
        if column.discrete or not np.any(column.levels % 1):
            return np.asarray(column.values[lenders])
        return np.asarray(predicted[0] + column.values[lenders] - self._fitted[0, lenders])


class LaterConfounders:
    """Each is modelled given those before it. With none, there is nothing to draw and every ratio is 1."""

    def __init__(self, task: Task, learning: Learning, exposure: Column) -> None:
        mediators, self.columns = Variables.of(task)
        self._exposure, self._rng = exposure, np.random.default_rng([task.settings.seed, 0x1A7E])
        self._models = []
        logs = np.zeros(task.sample.rows)
        for place, column in enumerate(self.columns):
            given = [*task.covariates, *self.columns[:place]]
            self._models.append(_Conditional(task, learning, "later", column, given, exposure))
            informed = _Conditional(task, learning, "later, informed", column, [*given, *mediators], exposure)
            logs += self._models[-1].log_densities() - informed.log_densities()
        self.ratios = np.exp(np.minimum(logs, 50))
        """Weights under which they are independent of the mediators, given the exposure and the covariates."""

    def drawn(self, level: float, rows: Indices) -> dict[str, Floats]:
        """As they might be with the exposure at this level, whatever the mediators are."""
        found: dict[str, Floats] = {}
        for column, model in zip(self.columns, self._models, strict=True):
            found[column.name] = model.draw({self._exposure.name: level, **found}, rows, level, self._rng)
        return found
