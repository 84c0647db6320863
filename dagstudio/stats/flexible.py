"""The test of independence that Check uses unless another is named."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from dagstudio.stats.dependence import Dependence, Determined, TooFewRows, dependence
from dagstudio.stats.scores import MAX_CODES, Scored
from dagstudio.stats.screen import Screen
from dagstudio.stats.testing import (
    Outcome,
    Test,
    Untestable,
    association_outcome,
    at_most,
    correlation_outcome,
)
from dagstudio.tables.table import Column, complete_rows

_SCORED_CELLS = 2_000_000  # Each takes about a hundred bytes.


class Flexible(Test):
    """For any kinds and shapes. Its columns may have gaps: each test takes the rows that are complete for it."""

    name = "flexible"
    most_rows: int = 50_000  # These detect a correlation of 0.02, and bound the time and memory.

    def __init__(self, columns: Sequence[Column], seed: int = 1) -> None:
        super().__init__(at_most(self.most_rows, columns, seed))
        sampled = self.columns
        kept = max(40, _SCORED_CELLS // max(self.rows, 1))
        self._scored = lru_cache(kept)(lambda place: Scored(sampled[place]))
        self._present = cache(lambda place: complete_rows([sampled[place]]))
        self._is_identifier = cache(lambda place: sampled[place].is_text and sampled[place].is_identifier)
        self._screen = Screen(self._scored, self.rows)

    def complete(self, places: Sequence[int]) -> NDArray[np.bool_] | None:
        """Which rows are complete, or None if all are."""
        masks = [mask for place in places if not isinstance(mask := self._present(place), slice)]
        return np.logical_and.reduce(masks) if masks else None

    def screened(self, a: int, b: int, given: Sequence[int], doubtful: float) -> Outcome | None:
        """Far quicker than `run` among many tests, but None unless the p-value is surely above `doubtful`."""
        present = self.complete([a, b, *given])
        count = self.rows if present is None else int(np.count_nonzero(present))
        if not count or any(map(self._is_identifier, [a, b, *given])):
            return None
        looked = self._screen.look(a, b, given, present)
        return _outcome(looked[0], count) if looked and looked[1] >= doubtful else None

    def run(self, a: int, b: int, given: Sequence[int], thorough: bool = True) -> Outcome:
        places = [a, b, *given]
        first, second, *others = scored = [self._scored(place) for place in places]
        present = np.logical_and.reduce([one.present for one in scored])
        count = int(present.sum())
        rows = slice(None) if count == self.rows else np.flatnonzero(present)
        if not count:
            raise Untestable(f"No row is complete in {self._names(places)}.")
        for place, one in zip(places, scored, strict=True):
            if one.unordered and (one.levels > MAX_CODES or self.columns[place].is_identifier):
                raise Untestable(f"{self._names([place])} has too many levels ({one.levels:,}) for a test.")
            if place in (a, b) and not np.ptp(one.codes[rows]):
                raise Untestable(f"{self._names([place])} is constant in the rows that can be used.")
        try:
            found = dependence((first, second), others, rows, thorough)
        except TooFewRows:
            raise Untestable(
                f"{count} complete rows are too few for a test on {self._names(places)}."
            ) from None
        except Determined as error:
            raise Untestable(
                f"{self._names([places[error.args[0]]])} is collinear with {self._names(given)}, or determined "
                "in another way, so nothing is left to test."
            ) from None
        return _outcome(found, count)


def _outcome(found: Dependence, count: int) -> Outcome:
    is_bend = "bend" in found.aspects
    if found.correlation is None:
        outcome = association_outcome(found.statistic, found.freedom, found.free_rows, count)
        note = "This size has no sign, as it is over several levels."
    else:
        # The sign of a bend would be read as that of a trend.
        size = abs(found.correlation) if is_bend else found.correlation
        outcome, note = correlation_outcome(size, found.free_rows - 2, found.p_value, count), ""
    if is_bend:
        note = "This is the size of a curve or a change in spread, not of a trend, and has no sign."
    return outcome._replace(p_value=found.p_value, note=note)
