"""What all tests of independence share. Variables are places in the list of columns."""

from collections.abc import Sequence
from math import atanh, sqrt, tanh
from typing import NamedTuple

import numpy as np
from scipy import special

from dagstudio.graph import DataError
from dagstudio.project.settings import TestName
from dagstudio.tables.table import Column, Floats, Indices


class Outcome(NamedTuple):
    """`estimate` is a partial correlation or, where there is no sign, a measure from 0 to 1 on the same scale."""

    p_value: float
    estimate: float
    low: float
    high: float
    rows: int
    note: str = ""


class Untestable(DataError):
    """These rows say nothing about this independence."""


class Test:
    name: TestName
    most_rows: int | None = None  # Past this it works on a sample.

    def __init__(self, columns: Sequence[Column], seed: int = 1) -> None:
        self.columns, self.rows = columns, len(columns[0].values)

    def run(self, a: int, b: int, given: Sequence[int]) -> Outcome:
        raise NotImplementedError

    def p_value(self, a: int, b: int, given: Sequence[int]) -> float:
        """For a search, where an edge stays unless there is evidence for independence."""
        try:
            return self.run(min(a, b), max(a, b), given).p_value
        except Untestable:
            return 0.0

    def p_values(self, a: int, others: Indices, sets: Indices) -> Floats:
        """A row for each conditioning set, and a column for each other variable; 0 where it is in the set."""
        return np.array(
            [
                [0.0 if b in given else self.p_value(a, b, given) for b in others.tolist()]
                for given in sets.tolist()
            ]
        )

    def _names(self, places: Sequence[int]) -> str:
        return ", ".join(f"“{self.columns[place].name}”" for place in places)

    def _too_few(self, places: Sequence[int]) -> Untestable:
        return Untestable(f"{self.rows} complete rows are too few for a test on {self._names(places)}.")


def correlation_outcome(value: float, freedom: int, p_value: float, rows: int) -> Outcome:
    centre, reach = atanh(max(-1 + 1e-12, min(value, 1 - 1e-12))), 1.959964 / sqrt(freedom)
    return Outcome(p_value, value, tanh(centre - reach), tanh(centre + reach), rows)


def association_outcome(statistic: float, freedom: float, scale: float, rows: int) -> Outcome:
    """From a chi-square statistic whose non-centrality is `scale` times the squared effect."""

    def effect(non_centrality: float) -> float:
        return sqrt(min(1.0, max(0.0, non_centrality) / scale))

    below = special.chdtr(freedom, statistic)
    low, high = (
        0.0
        if below <= level
        else special.chndtrinc(statistic, freedom, level)
        if statistic < 1e6
        else statistic
        for level in (0.975, 0.025)
    )
    estimate = effect(statistic - freedom)
    return Outcome(
        float(special.chdtrc(freedom, statistic)),
        estimate,
        min(effect(low), estimate),
        max(effect(high), estimate),
        rows,
    )


def at_most(count: int, columns: Sequence[Column], seed: int) -> list[Column]:
    """The columns, on a seeded choice of their rows."""
    if len(columns[0].values) <= count:
        return list(columns)
    rows = np.sort(np.random.default_rng(seed).permutation(len(columns[0].values))[:count])
    return [column.taken(rows) for column in columns]
