"""A column by its ranks, so that neither its scale nor its outliers matter."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from dagstudio.tables.table import Column, Floats, Indices

MAX_CODES = 300  # Whole numbers with no more values than this may be codes.
_LEVELS_COMPARED = 20
_SMOOTH_KNOTS = 5


class Aspect(NamedTuple):
    """Something about a variable that another could predict. `weight` is its share of the test's level."""

    name: str
    weight: float
    values: Floats  # one line for each feature


def hats(values: Floats, knots: Floats) -> Floats:
    """For each knot, the broken line that is 1 there and 0 at the others. It is straight past the ends."""
    if len(knots) < 2:
        return np.ones((1, len(values)))
    left = np.searchsorted(knots[1:-1], values, side="right")
    share = (values - knots[left]) / np.diff(knots)[left]
    lines, rows = np.zeros((len(knots), len(values))), np.arange(len(values))
    lines[left, rows], lines[left + 1, rows] = 1 - share, share
    return lines


def knots_of(ordered: Floats, count: int) -> Floats:
    """Quantiles that lie closer in the tails, where ranks bend most."""
    shares = special.ndtr(np.linspace(-1, 1, count) * min(2.8, 0.9 + count / 6))
    return np.unique(ordered[(shares * len(ordered)).astype(int)])


class Scored:
    """Arrays have an entry for every row. That of a missing value means nothing."""

    def __init__(self, column: Column) -> None:
        self.present = ~np.isnan(column.values)
        levels, codes, self._counts = np.unique(
            column.values[self.present], return_inverse=True, return_counts=True
        )
        self._values, self.levels = levels, len(levels)
        self.codes = np.zeros(len(column.values), np.intp)
        self.codes[self.present] = codes
        self.unordered = column.kind == "categorical" and self.levels > 2
        whole = bool(np.all(levels % 1 == 0))
        repeats = self.levels <= len(codes) / 4
        self.may_be_codes = self.unordered or (repeats and self.levels <= (MAX_CODES if whole else 60))
        self._ranks = (np.cumsum(self._counts) - self._counts / 2) / len(codes)
        self._level_scores: Floats = special.ndtri(self._ranks)
        self._cells: dict[int, Indices] = {}

    @cached_property
    def scores(self) -> Floats:
        return self._level_scores[self.codes]

    def _all_levels(self, count: int) -> bool:
        return self.unordered or self.levels <= count

    def size(self, count: int) -> int:
        """At most how many pieces there are, when `count` are asked for."""
        return self.levels if self._all_levels(count) else count

    def pieces(self, count: int, rows: Indices | slice) -> Floats:
        """Lines that span a curve with this many knots, or any function of the levels."""
        if self._all_levels(count):
            return np.equal.outer(np.arange(self.levels), self.codes[rows]).astype(float)
        knots = knots_of(np.repeat(self._level_scores, self._counts), count)
        if len(knots) < min(count, 4):  # Most values are tied.
            knots = knots_of(self._level_scores, count)
        return hats(self.scores[rows], knots)

    def cells(self, count: int) -> Indices:
        """Each row's place among `size(count)` bins of about equal size."""
        if self._all_levels(count):
            return self.codes
        if count not in self._cells:
            self._cells[count] = (self._ranks * count).astype(np.intp)[self.codes]
        return self._cells[count]

    @cached_property
    def smooth(self) -> Floats:
        """The terms that every fit starts with, the most important first."""
        if self._all_levels(_SMOOTH_KNOTS):
            return self._indicators(MAX_CODES)[1:]
        angle = np.pi * self._ranks
        # The values themselves are among them, so that a straight line is fitted exactly.
        straight = self._values - np.median(self._values)
        straight /= np.abs(straight).max()
        curves = [
            straight,
            self._level_scores,
            self._level_scores**2,
            *(np.cos(k * angle) for k in (1, 2, 3)),
        ]
        return np.array(curves).take(self.codes, axis=1)

    def _indicators(self, most: int) -> Floats:
        commonest = np.argsort(-self._counts, kind="stable")[:most]
        return np.equal.outer(commonest, self.codes).astype(float)

    @cached_property
    def aspects(self) -> list[Aspect]:
        if self.unordered:
            return [Aspect("levels", 1, self._indicators(_LEVELS_COMPARED))]
        if self.levels < 3:
            return [Aspect("trend", 1, self.scores[None])]
        trend = Aspect("trend", 0.85, self.scores[None])
        bend = Aspect("bend", 0.15, ((self._ranks - 0.5) ** 2)[self.codes][None])
        if self.may_be_codes and 3 < self.levels <= _LEVELS_COMPARED:
            levels = Aspect("levels", 0.05, self._indicators(_LEVELS_COMPARED))
            return [trend, bend._replace(weight=0.1), levels]
        return [trend, bend]
