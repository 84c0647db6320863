"""A formula evaluated on the empirical distribution of discrete variables. It is exact for a complete table."""

from collections.abc import Mapping
from math import prod

import numpy as np

from dagstudio.causal.expression import Expression, Fraction, Probability, Sum, name_sets
from dagstudio.graph import DataError
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Floats

MAX_CELLS = 1_000_000


def applies(sample: Sample, formula: Expression, outcome: str) -> bool:
    columns = [sample.columns[name] for name in set().union(*name_sets(formula)) - {outcome}]
    return (
        len(columns) < 30
        and all(c.discrete for c in columns)
        and prod(len(c.levels) for c in columns) <= MAX_CELLS
    )


class Tabulated:
    """Tables have an axis a variable. A conditional probability in an empty cell is NaN, which only a zero can absorb."""

    def __init__(self, sample: Sample, formula: Expression, outcome: str) -> None:
        self._sample, self._outcome = sample, outcome
        self._names = [*sorted(set().union(*name_sets(formula)) - {outcome}), outcome]
        columns, values = [sample.columns[name] for name in self._names[:-1]], sample.columns[outcome].values
        self._shape = [*(len(column.levels) for column in columns), 2]
        cells = (
            np.ravel_multi_index([column.codes for column in columns], self._shape[:-1])
            if columns
            else np.zeros(sample.rows, int)
        )
        # The formula is linear in the outcome's distribution, so any outcome can stand as a mix of its two extremes.
        self._low, self._range = values.min(), np.ptp(values) or 1.0
        high = (values - self._low) / self._range
        counts = [
            np.bincount(cells, sample.weights * share, prod(self._shape[:-1])) for share in (1 - high, high)
        ]
        self._joint = np.stack(counts, axis=-1).reshape(self._shape)
        self._formula = formula
        with np.errstate(invalid="ignore", divide="ignore"):
            self._table = self._evaluate(formula)

    def _margin(self, names: frozenset[str]) -> Floats:
        return self._joint.sum(
            tuple(axis for axis, name in enumerate(self._names) if name not in names), keepdims=True
        )

    def _evaluate(self, expression: Expression) -> Floats:
        if isinstance(expression, Probability):
            return self._margin(expression.free) / self._margin(expression.given)
        if isinstance(expression, Fraction):
            return self._evaluate(expression.numerator) / self._evaluate(expression.denominator)
        if isinstance(expression, Sum):
            return self._evaluate(expression.term).sum(
                tuple(map(self._names.index, expression.over)), keepdims=True
            )
        result = np.ones([1] * len(self._names))
        for factor in map(self._evaluate, expression.factors):
            result = np.where((result == 0) | (factor == 0), 0.0, result * factor)
        return result

    def mean(self, settings: Mapping[str, float]) -> float:
        """Free variables that may take any value are averaged over, where the formula is defined."""
        table, shares = self._table[..., -1:], self._margin(self._formula.free - {self._outcome, *settings})
        for name, value in settings.items():
            if name in self._formula.free:
                table = np.take(
                    table, np.flatnonzero(self._sample.columns[name].levels == value), self._names.index(name)
                )
        known = np.isfinite(table) & (shares > 0)
        if not known.any():
            columns = self._sample.columns
            where = ", ".join(
                f"{name} = {columns[name].level_name(value)}" for name, value in settings.items()
            )
            others = ", ".join(f"“{name}”" for name in self._names[:-1] if name not in settings)
            raise DataError(
                f"No overlap: some combination of {others} never occurs with {where}, so the formula needs a cell that is empty."
            )
        return float(
            self._low + self._range * (np.where(known, table, 0) * shares).sum() / (known * shares).sum()
        )
