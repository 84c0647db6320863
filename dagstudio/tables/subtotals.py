"""Rows that sum up one group of the others: after each group, as Excel's Subtotal puts them, or all at the end."""

from collections.abc import Iterator, Sequence
from math import prod

import numpy as np

from dagstudio.tables.summary_rows import Numbers
from dagstudio.tables.table import Column, Indices

_MOST_ROWS = 100_000  # Larger tables are not kept by hand.
_COLUMNS = 20
_FEW_LEVELS = 12
_DEEPEST = 30
_UNLIKELY = 1e-5
_STATISTICS = {"sum", "mean", "percentage", "sd", "median"}


def subtotal_rows(columns: Sequence[Column]) -> list[int]:
    """Their places. A grand total is left for `summary_rows`."""
    columns = columns[:_COLUMNS]
    if not columns or len(columns[0].values) > _MOST_ROWS:
        return []
    numeric = [column for column in columns if not column.is_text]
    for marks in _marked_rows(columns):
        if rows := _after_each_group(marks, numeric) or _at_the_end(marks, numeric, columns):
            return rows
    return []


def _marked_rows(columns: Sequence[Column]) -> Iterator[Indices]:
    """Sets of rows that one column tells from the rest: by a gap, by labels of their own, or by a shared one."""
    count = len(columns[0].values)
    for column in columns:
        gaps = np.isnan(column.values)  # Words among numbers are gaps too.
        masks = [gaps]
        if column.is_text:
            rows_alike = np.bincount(column.codes)[column.codes]
            masks.append(rows_alike == 1)
            if len(column.levels) <= _FEW_LEVELS:
                masks += [column.values == level for level in column.levels]
        for mask in masks:
            if 2 <= np.count_nonzero(mask) <= count / 3 + 1:
                yield np.flatnonzero(mask)


def _luck(row: int, group: Indices | slice, numeric: Sequence[Column]) -> float | None:
    """The chance that a real row equals the group's statistics as this one does, or None if it does not."""
    chances = []
    for column in numeric:
        if np.isnan(value := float(column.values[row])):
            continue
        numbers = Numbers(column.values[group])
        if len(numbers.present) and np.all(numbers.present == value):  # such as the group's own code
            continue
        if not numbers.equal_to(value) & _STATISTICS:
            return None
        # A small group makes any value look rare, so the whole column has a say.
        elsewhere = (np.count_nonzero(column.values == value) - 1) / len(column.values)
        chances.append(min(1.0, len(_STATISTICS) * max(numbers.chance_of(value), elsewhere)))
    return prod(chances)


def _after_each_group(marks: Indices, numeric: Sequence[Column]) -> list[int]:
    if marks[-1] == marks[-2] + 1:  # the grand total
        marks = marks[:-1]
    start, luck = 0, 1.0
    for row in marks.tolist():
        chance = _luck(row, slice(start, row), numeric) if row > start else None
        if chance is None:
            return []
        start, luck = row + 1, luck * chance
    return marks.tolist() if len(marks) > 1 and luck < _UNLIKELY else []


def _at_the_end(marks: Indices, numeric: Sequence[Column], columns: Sequence[Column]) -> list[int]:
    stop = int(marks[0])
    if marks[-1] - stop >= len(marks) or len(columns[0].values) - stop > _DEEPEST:
        return []
    for column in columns:
        levels = np.unique(column.values[:stop])
        if not 2 <= len(levels) <= _FEW_LEVELS:
            continue
        groups = [np.flatnonzero(column.values[:stop] == level) for level in levels]
        found = {}
        for row in marks.tolist():
            chances = (_luck(row, group, numeric) for group in groups)
            if (best := min((chance for chance in chances if chance is not None), default=1.0)) < 0.1:
                found[row] = best * len(groups)
        if 2 * len(found) > len(marks) and prod(found.values()) < 10 * _UNLIKELY:
            return list(found)
    return []
