"""A variable as the imputation sees it: its current values, the terms that it offers, and the values that it may take."""

from collections.abc import Callable

import numpy as np
from scipy import special

from dagstudio.stats.terms import Input
from dagstudio.tables.table import Column, Floats, Indices

_MOST_BINS = 24
_FARTHEST = 2.7  # normal score, past which values share a bin


class Block:
    """Some columns of a design that depend on one variable. `rows` holds them for its current values."""

    def __init__(self, variable: "Variable", function: Callable[[Floats], Floats]) -> None:
        self.variable, self._function = variable, function
        self.rows = self.at(variable.values)

    def at(self, values: Floats) -> Floats:
        return np.asarray(self._function(values[:, None]), float)


class Variable:
    """A factor's values are the numbers of its levels. The gaps start as recorded values, at random."""

    def __init__(self, column: Column, rng: np.random.Generator) -> None:
        self.column = column
        absent = np.isnan(column.values)
        self.gaps = np.flatnonzero(absent)
        self.values = column.codes.astype(float) if column.is_factor else column.values.copy()
        recorded = Column(column.name, self.values[~absent], declared=column.kind)
        self.values[self.gaps] = rng.choice(recorded.values, len(self.gaps))
        source = Input(recorded, 0)
        self.line, self.tamed = Block(self, source.plain), Block(self, source.tamed)
        self.bends = [Block(self, terms.of) for terms in (*source.curves(), *source.codes())]
        if source.is_skewed:  # Curves of its ranks are flat in the long tail, where a square matters most.
            self.bends.append(Block(self, lambda inputs: source.plain(inputs) ** 2 / 4))
        self.is_bell_shaped = (
            source.is_quantity and not source.is_skewed and len(recorded.levels) > _MOST_BINS
        )
        self._donors = np.sort(recorded.values)
        self._starts = self._bin_starts(recorded)
        self._sizes = np.diff([*self._starts, len(self._donors)])
        scores = source.tamed(self._donors[:, None])[:, 0] if source.is_quantity else self._donors
        self.bin_scores = np.add.reduceat(scores, self._starts) / self._sizes

    @staticmethod
    def _bin_starts(recorded: Column) -> Indices:
        """Few levels have a bin each. Otherwise the bins are even in normal scores, and so fine in the tails."""
        counts = np.bincount(recorded.codes)
        starts = np.cumsum(counts) - counts
        if recorded.is_factor or len(counts) <= _MOST_BINS:
            return starts
        scores = special.ndtri((starts + counts / 2) / counts.sum()).clip(-_FARTHEST, _FARTHEST)
        return starts[np.unique(np.round(scores * (_MOST_BINS - 1) / (2 * _FARTHEST)), return_index=True)[1]]

    def bins_of(self, values: Floats) -> Indices:
        return np.searchsorted(self._donors[self._starts[1:]], values, "right")

    def donors(self, bins: Indices, rng: np.random.Generator) -> Floats:
        """A recorded value from each of these bins."""
        return self._donors[self._starts[bins] + rng.integers(0, self._sizes[bins])]

    def fill(self, candidates: Floats, chosen: Indices) -> None:
        self.values[self.gaps] = candidates[chosen]
        for block in (self.line, self.tamed, *self.bends):
            block.rows[self.gaps] = block.at(candidates)[chosen]

    def as_in_column(self, values: Floats) -> Floats:
        return self.column.levels[values.astype(int)] if self.column.is_factor else values
