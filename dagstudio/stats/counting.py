"""Pearson's statistic and the deviance for many cross-tabulations at once, as a kernel of `compiled`."""

from collections.abc import Sequence
from math import log
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dagstudio.stats.compiled import Ints, Kernel, Longs, Reals, Words

if TYPE_CHECKING:  # Installing imports this module before the libraries that tables need are there.
    from dagstudio.tables.table import Column, Indices

PEARSON, DEVIANCE, GUARDED = range(3)
SPARSE = 5  # rows a cell
_MOST_BY_BITS = 96  # cells; larger tables are counted row by row
_MOST_CELLS = 4_000_000


class Tabulation(NamedTuple):
    statistic: int
    length: int  # of a column
    words: int  # in a set of rows
    first: Longs  # where each column's levels start among those of all; then their number
    codes: Ints  # [column, row]; −1 for a gap
    bits: Words  # [level, word]: the rows that have each level
    task: Longs  # the column to test, and the numbers of other columns, of sets, and of columns in a set
    others: Longs
    sets: Longs
    results: Reals  # [set, other]: the statistic, then its degrees of freedom
    masks: Words
    strata: Ints
    counts: Ints
    margins: Reals


def _ones(word: np.uint64) -> int:
    """LLVM knows this for the processor's instruction that counts bits."""
    word -= word >> np.uint64(1) & np.uint64(0x5555555555555555)
    word = (word & np.uint64(0x3333333333333333)) + (word >> np.uint64(2) & np.uint64(0x3333333333333333))
    word = word + (word >> np.uint64(4)) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64(word * np.uint64(0x0101010101010101) >> np.uint64(56))  # type: ignore[return-value]


def _levels(tables: Tabulation, column: int) -> int:
    return tables.first[column + 1] - tables.first[column]


def _column_at(tables: Tabulation, at: int, step: int) -> int:
    """The columns of a set, and last the one to test."""
    return tables.sets[at + step] if step < tables.task[3] else tables.task[0]


def _mask_cells(tables: Tabulation, at: int) -> int:
    words, masks, cells = tables.words, tables.masks, 1
    for word in range(words):
        masks[word] = ~np.uint64(0)
    for step in range(tables.task[3] + 1):
        column = _column_at(tables, at, step)
        levels = _levels(tables, column)
        for cell in range(
            cells * levels - 1, -1, -1
        ):  # Backwards, so that each is read before it is replaced.
            old, own = cell // levels * words, (tables.first[column] + cell % levels) * words
            for word in range(words):
                masks[cell * words + word] = masks[old + word] & tables.bits[own + word]
        cells *= levels
    return cells


def _count_by_bits(tables: Tabulation, other: int, cells: int) -> None:
    words, levels = tables.words, _levels(tables, other)
    for cell in range(cells):
        for level in range(levels):
            own, count = (tables.first[other] + level) * words, 0
            for word in range(words):
                count += _ones(tables.masks[cell * words + word] & tables.bits[own + word])
            tables.counts[cell * levels + level] = count


def _number_cells(tables: Tabulation, at: int) -> int:
    """Gives each row its cell, or a negative number for a gap. Returns 0 if there would be too many."""
    length, strata, counts, cells = tables.length, tables.strata, tables.counts, 1
    for row in range(length):
        strata[row] = 0
    for step in range(tables.task[3] + 1):
        column = _column_at(tables, at, step)
        levels, start = _levels(tables, column), column * length
        if cells > length // 4:  # Only the combinations that occur are kept.
            for cell in range(cells):
                counts[cell] = -1
            cells = 0
            for row in range(length):
                if strata[row] >= 0:
                    if counts[strata[row]] < 0:
                        counts[strata[row]] = cells
                        cells += 1
                    strata[row] = counts[strata[row]]
        cells *= levels
        if cells > _MOST_CELLS:
            return 0
        for row in range(length):
            code = tables.codes[start + row]
            strata[row] = -1 if code < 0 or strata[row] < 0 else strata[row] * levels + code
    return cells


def _count_by_rows(tables: Tabulation, other: int, cells: int) -> None:
    levels, start = _levels(tables, other), other * tables.length
    for cell in range(cells * levels):
        tables.counts[cell] = 0
    for row in range(tables.length):
        if tables.strata[row] >= 0 and tables.codes[start + row] >= 0:
            tables.counts[tables.strata[row] * levels + tables.codes[start + row]] += 1


def _add_stratum(tables: Tabulation, at: int, height: int, width: int, result: int) -> None:
    counts, margins, total = tables.counts, tables.margins, 0.0
    for place in range(height + width):
        margins[place] = 0.0
    for a in range(height):
        for b in range(width):
            margins[a] += counts[at + a * width + b]
            margins[height + b] += counts[at + a * width + b]
        total += margins[a]
    across, down, pearson, is_sparse = 0, 0, 0.0, False
    for b in range(width):
        down += margins[height + b] > 0
    for a in range(height):
        across += margins[a] > 0
        for b in range(width):
            if margins[a] * margins[height + b] > 0:
                expected = margins[a] * margins[height + b] / total
                pearson += (counts[at + a * width + b] - expected) ** 2 / expected
                is_sparse |= expected < SPARSE
    if across < 2 or down < 2:
        return
    value = pearson
    if tables.statistic == DEVIANCE or (tables.statistic == GUARDED and is_sparse):
        value = 0.0
        for a in range(height):
            for b in range(width):
                count = counts[at + a * width + b]
                if count:
                    value += 2 * count * log(count * total / (margins[a] * margins[height + b]))
    tables.results[result] += min(value, pearson) if tables.statistic == GUARDED else value
    tables.results[result + 1] += (across - 1) * (down - 1)


def cross_tabulate(tables: Tabulation) -> None:
    others, size, height = tables.task[1], tables.task[3], _levels(tables, tables.task[0])
    for number in range(tables.task[2]):
        possible, masked, numbered = 1.0 * height, -1, -1
        for step in range(size):
            possible *= _levels(tables, tables.sets[number * size + step])
        for place in range(others):
            other, result = tables.others[place], 2 * (number * others + place)
            width, is_given = _levels(tables, other), False
            tables.results[result] = tables.results[result + 1] = 0.0
            for step in range(size):
                is_given |= tables.sets[number * size + step] == other
            if is_given:
                continue
            if possible * width <= _MOST_BY_BITS:
                cells = masked = _mask_cells(tables, number * size) if masked < 0 else masked
                _count_by_bits(tables, other, cells)
            else:
                cells = numbered = _number_cells(tables, number * size) if numbered < 0 else numbered
                if cells * width > _MOST_CELLS:
                    continue
                _count_by_rows(tables, other, cells)
            for stratum in range(cells // height):
                _add_stratum(tables, stratum * height * width, height, width, result)


COUNTING = Kernel(cross_tabulate)


class Tables:
    """Discrete columns, which may have gaps. Each table takes the rows that are complete for it."""

    _BATCH = 4096  # tests

    def __init__(self, columns: Sequence["Column"], statistic: int) -> None:
        length = len(columns[0].values)
        codes = np.array([np.where(np.isnan(one.values), -1, one.codes) for one in columns], np.int32)
        levels, words = [max(len(column.levels), 1) for column in columns], -(-length // 64)
        first = np.cumsum([0, *levels], dtype=np.int64)
        bits = np.zeros((first[-1], 8 * words), np.uint8)
        for row, start, count in zip(codes, first, levels, strict=False):
            if count <= _MOST_BY_BITS:
                packed = np.packbits(row == np.arange(count, dtype=np.int32)[:, None], 1)
                bits[start : start + count, : packed.shape[1]] = packed
        self._tables = Tabulation(
            statistic=statistic,
            length=length,
            words=words,
            first=first,
            codes=codes.ravel(),
            bits=bits.view(np.uint64).ravel(),
            task=np.zeros(4, np.int64),
            others=np.zeros(len(columns), np.int64),
            sets=np.zeros(self._BATCH + len(columns), np.int64),
            results=np.zeros(2 * (self._BATCH + len(columns))),
            masks=np.zeros(_MOST_BY_BITS * words, np.uint64),
            strata=np.zeros(length, np.int32),
            counts=np.empty(_MOST_CELLS, np.int32),
            margins=np.zeros(2 * max(levels)),
        )
        self._call = COUNTING.bound(self._tables)

    def statistics(self, a: int, others: "Indices", sets: "Indices") -> tuple[Reals, Reals]:
        """With a row for each set: the statistics, and their degrees of freedom, which are 0 where there is no test."""
        tables, found = self._tables, np.zeros((len(sets), len(others), 2))
        tables.others[: len(others)] = others
        step = max(1, self._BATCH // max(len(others), sets.shape[1], 1))
        for start in range(0, len(sets), step):
            batch, into = sets[start : start + step], found[start : start + step]
            tables.task[:] = a, len(others), *batch.shape
            tables.sets[: batch.size] = batch.ravel()
            self._call()
            into[:] = tables.results[: into.size].reshape(into.shape)
        return found[:, :, 0], found[:, :, 1]
