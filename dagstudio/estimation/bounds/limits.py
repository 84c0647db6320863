"""Bounds with their sampling error.

A lower bound is the greatest of several linear functions of the table, so in a sample it tends to be too high, and
the usual bootstrap makes that worse. Here the functions that could be the greatest are found by solving the programme
for some plausible tables. Each draw then takes the least favourable of their errors, in the spirit of Chernozhukov,
Lee and Rosen's (2013) intersection bounds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dagstudio.estimation.bounds.programme import Optima, Programme, Quantity
from dagstudio.estimation.bounds.tally import DRAWS, Tally
from dagstudio.estimation.contrasts import Interval
from dagstudio.project.question import Monotonic
from dagstudio.tables.table import Floats

_SOLVED_DRAWS = 32
_WIDEST_SEARCH = (
    5  # times the sampling error; a narrower search misses functions that truly tie with the greatest
)
_TOLERANCE = 1e-7  # the solver's


@dataclass(frozen=True)
class Range:
    bounds: Interval
    ci: Interval | None  # It covers the whole of the true bounds in at least 95% of samples.


class Limit(NamedTuple):
    value: float
    draws: Floats


def _with_interval(low: Limit, high: Limit, possible: Interval) -> Range:
    def tidy(*ends: float) -> Interval:
        first, last = np.sort(np.clip(ends, *possible)).round(10) + 0.0
        return float(first), float(last)

    below, above = np.quantile(low.draws, 0.025), np.quantile(high.draws, 0.975)
    return Range(
        tidy(low.value, high.value), tidy(min(float(below), low.value), max(float(above), high.value))
    )


class Limits:
    """All that one set of assumptions says about one comparison."""

    def __init__(
        self,
        tally: Tally,
        scores: Sequence[float],
        monotonic: Monotonic | None = None,
        intervals: bool = True,
        no_defiers: bool = False,
    ) -> None:
        self._intervals = intervals
        self._tally = tally
        # The arms' order comes from the sample, which makes an interval too short where they tie.
        self._with_defiers = Limits(tally, scores, monotonic) if no_defiers and intervals else None
        rising = tally.arms_by_uptake if no_defiers else []
        self._programme = Programme(tally.drawn.shares.sum(axis=(0, 1)) > 0, scores, monotonic, rising)
        # With one arm, each bound is a single linear function.
        self._solved = _SOLVED_DRAWS if tally.observed.shares.shape[1] > 1 else 1

    @cached_property
    def _fitting(self) -> tuple[Floats, Optima]:
        return self._nearest(self._solved if self._intervals else 1)

    def _nearest(self, draws: int) -> tuple[Floats, Optima]:
        """The observed table comes first."""
        observed, drawn = self._tally.observed.shares, self._tally.drawn.shares[:draws]
        stretch = np.linspace(1, _WIDEST_SEARCH, draws).reshape(-1, 1, 1, 1, 1)
        searched = np.maximum(observed + stretch * (drawn - observed), drawn / 10)
        searched /= searched.sum(axis=(-1, -2), keepdims=True)
        return self._programme.nearest(np.concatenate([[observed], searched]))

    def _limit(self, optima: Optima) -> Limit:
        observed, drawn = self._tally.observed, self._tally.drawn
        draws = np.zeros(DRAWS)
        for stratum in range(len(observed.strata)):
            prices = np.unique(
                optima.prices[1:, stratum].reshape(len(optima.prices) - 1, -1).round(9), axis=0
            )
            seen = prices @ observed.shares[stratum].ravel()
            errors = drawn.shares[:, stratum].reshape(DRAWS, -1) @ prices.T - seen
            errors = errors.min(axis=1) * self._tally.widening
            draws += drawn.strata[:, stratum] * (seen.max() + errors)
        return Limit(float(observed.strata @ optima.values[0]), draws)

    def _ends(self, quantity: Quantity) -> tuple[Limit, Limit]:
        tables = self._fitting[0]
        low, high = (self._limit(self._programme.least(quantity, sign, tables)) for sign in (1, -1))
        return low, Limit(-high.value, -high.draws)

    def _range(self, low: Limit, high: Limit, possible: Interval) -> Range:
        found = _with_interval(low, high, possible)
        return found if self._intervals else Range(found.bounds, None)

    def mean(self, quantity: Quantity, possible: Interval) -> Range:
        found = self._range(*self._ends(quantity), possible)
        if found.ci and self._with_defiers and (other := self._with_defiers.mean(quantity, possible).ci):
            return Range(found.bounds, (min(found.ci[0], other[0]), max(found.ci[1], other[1])))
        return found

    def share(self, part: Quantity, rest: Quantity) -> Range | None:
        """Of those who are either, the share who are `part`. None if nobody is."""

        def ratio(own: Limit, other: Limit, if_nobody: float) -> Limit:
            above, beside = (np.r_[one.value, one.draws].clip(0) for one in (own, other))
            total = above + beside
            shares = np.divide(above, total, out=np.full(len(total), if_nobody), where=total > _TOLERANCE)
            return Limit(float(shares[0]), shares[1:])

        (least, most), (least_rest, most_rest) = self._ends(part), self._ends(rest)
        if most.value + most_rest.value < _TOLERANCE:
            return None
        return self._range(ratio(least, most_rest, 1.0), ratio(most, least_rest, 0.0), (0.0, 1.0))

    @property
    def fits(self) -> bool:
        """Some model with these assumptions gives exactly the observed table."""
        return bool(self._fitting[1].values[0].max() < _TOLERANCE)

    @cached_property
    def p_value(self) -> float:
        """Of the hypothesis that the population's table fits."""
        if self.fits:
            return 1.0
        misfits = (self._fitting if self._intervals else self._nearest(self._solved))[1]
        return float(((self._limit(misfits).draws < _TOLERANCE).sum() + 1) / (DRAWS + 1))

    @property
    def largest_sum(self) -> float:
        """The left side of Pearl's (1995) instrument inequality, in the stratum where it is greatest."""
        return float(self._tally.observed.shares[:, 1:, :-1, :-1].max(axis=1).sum(axis=-1).max())
