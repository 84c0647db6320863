"""A variable as the imputation sees it: its current values, the terms that it offers, and the values that it may take."""

from collections.abc import Callable

import numpy as np
from scipy import special

from dagstudio.stats.terms import Input
from dagstudio.tables.table import Column, Floats, Indices

_MOST_BINS = 24
_NEARLY_NORMAL = 0.3  # skewness
_FARTHEST = 2.7  # normal score, past which values share a bin


class Block:
    """Some columns of a design that depend on one variable."""

    def __init__(self, variable: "Variable", function: Callable[[Floats], Floats]) -> None:
        self.variable, self._function = variable, function
        self._rows, self.is_stale = self.at(variable.values), False

    @property
    def rows(self) -> Floats:
        """For its current values. Most blocks are in no model, and are never brought up to date."""
        if self.is_stale:
            gaps = self.variable.gaps
            self._rows[gaps], self.is_stale = self.at(self.variable.values[gaps]), False
        return self._rows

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
        self.line = Block(self, source.plain)
        self.tamed = self.line if source.is_quantity and not source.is_skewed else Block(self, source.tamed)
        self.bends = [Block(self, terms.function) for terms in (*source.curves(), *source.codes())]
        if source.is_skewed:  # Curves of its ranks are flat in the long tail, where a square matters most.
            self.bends.append(Block(self, lambda inputs: source.plain(inputs) ** 2 / 4))
        self.is_smooth = source.is_quantity and len(recorded.levels) > _MOST_BINS
        self.is_skewed = source.is_skewed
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

    @property
    def has_wide_bins(self) -> bool:
        """Whether a bin holds more than one value."""
        return len(self._starts) < len(self.column.levels)

    def fill(self, values: Floats) -> None:
        self.values[self.gaps] = values
        for block in (self.line, self.tamed, *self.bends):
            block.is_stale = True

    def as_in_column(self, values: Floats) -> Floats:
        return self.column.levels[values.astype(int)] if self.column.is_factor else values


class NormalVariable(Variable):
    """It may take any value, so its bins are even steps that reach past what is recorded."""

    def __init__(self, column: Column, rng: np.random.Generator) -> None:
        super().__init__(column, rng)
        margin = self._donors.std() / 2
        edges = np.linspace(self._donors[0] - margin, self._donors[-1] + margin, _MOST_BINS + 1)
        self._lowest, self._width = edges[0], edges[1] - edges[0]
        self.bin_scores, self.bends = edges[:-1], self.bends[:2]

    def bins_of(self, values: Floats) -> Indices:
        return np.floor((values - self._lowest) / self._width).astype(np.intp)

    def donors(self, bins: Indices, rng: np.random.Generator) -> Floats:
        return np.asarray(self._lowest + self._width * (bins + rng.random(len(bins))))


def is_normal(values: Floats) -> bool:
    scores = (values - values.mean()) / (values.std() or 1.0)
    return bool(abs(np.mean(scores**3)) < _NEARLY_NORMAL and abs(np.mean(scores**4) - 3) < 2 * _NEARLY_NORMAL)


def variable_of(column: Column, rng: np.random.Generator) -> Variable:
    recorded = column.values[~np.isnan(column.values)]
    if column.discrete or len(recorded) == len(column.values) or len(column.levels) <= _MOST_BINS:
        return Variable(column, rng)
    has_heap = np.unique(recorded, return_counts=True)[1].max() > 0.1 * len(recorded)
    return NormalVariable(column, rng) if is_normal(recorded) and not has_heap else Variable(column, rng)
