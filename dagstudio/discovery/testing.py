"""Tests of independence as a search needs them: many at once, each on the rows that are complete for it."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy import special

from dagstudio.discovery.gaps import FEWEST_TOGETHER, has_gaps
from dagstudio.discovery.order.likelihood import least_squares_residuals
from dagstudio.discovery.order.terms import terms_of
from dagstudio.project.settings import SearchTest
from dagstudio.stats import counting
from dagstudio.stats.independence import TESTS, ChiSquare
from dagstudio.stats.testing import Test
from dagstudio.tables.table import Column, Floats, Indices

_STATISTICS = {"chisq": counting.PEARSON, "gsq": counting.DEVIANCE, "guarded": counting.GUARDED}
_ROWS_A_BEND = 20  # With fewer for each term, the conditioning variables enter as straight lines.


def _without_evidence(given: int) -> float:
    """A pair that no row can speak for is not joined. But once it is, only evidence can part it."""
    return 0.0 if given else 1.0


class Tabulated(Test):
    """Guarded, a sparse stratum gives the smaller of Pearson's statistic and the deviance.

    The first is far too large where a rare pair of levels occurs once, and the second where it never does.
    """

    def __init__(self, columns: Sequence[Column], name: SearchTest) -> None:
        super().__init__(columns)
        ChiSquare(columns)  # refuses continuous columns
        self._tables = counting.Tables(columns, _STATISTICS[name])

    def p_value(self, a: int, b: int, given: Sequence[int]) -> float:
        return float(self.p_values(a, np.array([b]), np.array([given], np.intp))[0, 0])

    def p_values(self, a: int, others: Indices, sets: Indices) -> Floats:
        statistics, freedom = self._tables.statistics(a, others, sets)
        found = special.chdtrc(np.maximum(freedom, 1), np.maximum(statistics, 0))
        return np.where(freedom > 0, found, _without_evidence(sets.shape[1]))


class GuardedProducts(Test):
    """Products of residuals, for columns of any kind.

    Each sum of products is held against the larger of two variances. The pooled one is too small when the noise is
    uneven or two rare events coincide, and the sandwich is too small when they never do.
    """

    def __init__(self, columns: Sequence[Column], bends: bool = False) -> None:
        """With `bends`, the tested pair enter as splines too, so that a curve between them shows."""
        super().__init__(columns)
        self._bends = bends
        self._present = [~np.isnan(column.values) for column in columns]
        self._has_gaps = [not present.all() for present in self._present]
        self._terms = cache(self._terms_of)

    def _terms_of(self, place: int, curved: bool) -> Floats:
        recorded = terms_of(self.columns[place].taken(self._present[place]), curved)
        terms = np.zeros((len(recorded), self.rows))
        terms[:, self._present[place]] = recorded
        return terms

    def _residuals(self, places: Sequence[int], given: Sequence[int]) -> tuple[list[Floats], int]:
        """An orthonormal basis of what `given` leaves of each, on their complete rows, and the rows to spare."""
        gappy = [self._present[place] for place in (*places, *given) if self._has_gaps[place]]
        rows = np.flatnonzero(np.logical_and.reduce(gappy)) if gappy else np.arange(self.rows)
        curved = len(rows) >= _ROWS_A_BEND * sum(len(self._terms(place, True)) for place in given)
        blocks = [
            # Rare levels come first, so that making the terms orthogonal does not mix them with others.
            self._terms(place, False)[::-1]
            if self.columns[place].is_factor
            else self._terms(place, self._bends)
            for place in places
        ]
        design = np.vstack([np.zeros((0, self.rows)), *(self._terms(place, curved) for place in given)])
        if (spare := len(rows) - len(design) - 1) < FEWEST_TOGETHER:
            return [np.zeros((0, len(rows)))] * len(places), 0
        targets = np.vstack(blocks)
        if gappy:
            targets, design = targets.take(rows, 1), design.take(rows, 1)
        left = np.split(
            least_squares_residuals(targets, design), np.cumsum([len(one) for one in blocks[:-1]], dtype=int)
        )
        return [_orthonormal(block) for block in left], spare

    def p_value(self, a: int, b: int, given: Sequence[int]) -> float:
        return float(self.p_values(a, np.array([b]), np.array([given], np.intp))[0, 0])

    def p_values(self, a: int, others: Indices, sets: Indices) -> Floats:
        statistics, freedom = np.zeros((2, len(sets), len(others)))
        for number, given in enumerate(sets.tolist()):
            tested = [place for place, other in enumerate(others.tolist()) if other not in given]
            whole = [place for place in tested if not self._has_gaps[others[place]]]
            for group in filter(None, [whole, *([place] for place in tested if place not in whole)]):
                (own, *theirs), spare = self._residuals([a, *others[group].tolist()], given)
                for place, other in zip(group, theirs, strict=True):
                    if own.size and other.size:
                        rows = own.shape[1]
                        variances = np.maximum((own * own) @ (other * other).T, 1 / rows) * rows / spare
                        statistics[number, place] = ((own @ other.T) ** 2 / variances).sum()
                        freedom[number, place] = variances.size
        found = special.chdtrc(np.maximum(freedom, 1), statistics)
        return np.where(freedom > 0, found, _without_evidence(sets.shape[1]))


def _orthonormal(block: Floats) -> Floats:
    basis = np.zeros((0, block.shape[1]))
    for term in block:
        if len(basis):
            term = term - (basis @ term) @ basis
        if (size := term @ term) > 1e-8 * len(term):
            basis = np.vstack([basis, term / np.sqrt(size)])
    return basis


class Testwise(Test):
    """A test that needs complete columns, made afresh wherever a gap is involved."""

    def __init__(self, columns: Sequence[Column], kind: type[Test], seed: int) -> None:
        super().__init__(columns)
        self._kind, self._seed = kind, seed
        self._present = {place: ~np.isnan(one.values) for place, one in enumerate(columns) if has_gaps(one)}
        whole = [place for place in range(len(columns)) if place not in self._present]
        self._places = {place: number for number, place in enumerate(whole)}
        self._on_all_rows = kind([columns[place] for place in whole], seed) if whole else None

    def p_value(self, a: int, b: int, given: Sequence[int]) -> float:
        places = [min(a, b), max(a, b), *given]
        gappy = [self._present[place] for place in places if place in self._present]
        if self._on_all_rows and not gappy:
            first, second, *others = (self._places[place] for place in places)
            return self._on_all_rows.p_value(first, second, others)
        rows = np.flatnonzero(np.logical_and.reduce(gappy))
        first_column, second_column, *known = (self.columns[place].taken(rows) for place in places)
        if len(rows) < FEWEST_TOGETHER or not (np.ptp(first_column.values) and np.ptp(second_column.values)):
            return _without_evidence(len(given))
        varying = [column for column in known if np.ptp(column.values)]
        test = self._kind([first_column, second_column, *varying], self._seed)
        return test.p_value(0, 1, range(2, 2 + len(varying)))


def _is_spiky(column: Column) -> bool:
    """Four values in five are the same, as in a count of rare events."""
    sample = column.values[:: 1 + len(column.values) // 500]
    return bool(
        np.unique(sample, return_counts=True, equal_nan=False)[1].max() > 0.8 * np.isfinite(sample).sum()
    )


def suitable_test(columns: Sequence[Column]) -> SearchTest:
    return "guarded" if any(column.discrete or _is_spiky(column) for column in columns) else "fisherz"


def independence_test(name: SearchTest, columns: Sequence[Column], seed: int, bends: bool = False) -> Test:
    if name == "guarded" and not all(column.discrete for column in columns):
        return GuardedProducts(columns, bends)
    if name == "guarded" or name in _STATISTICS:
        return Tabulated(columns, name)
    if name != "flexible" and any(map(has_gaps, columns)):
        return Testwise(columns, TESTS[name], seed)
    return TESTS[name](columns, seed)
