"""Where the table is in a sheet of cells, and what its columns are called."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dagstudio.disk import revived
from dagstudio.graph import DataError
from dagstudio.project.binding import loosely
from dagstudio.project.settings import Pair, Reading, revised
from dagstudio.tables.cells import MISSING, NUMBER, tidy
from dagstudio.tables.columns import Labels, RowNamer, column_from
from dagstudio.tables.matrices import refuse_square
from dagstudio.tables.missing_codes import screened
from dagstudio.tables.serials import serial_note
from dagstudio.tables.subtotals import subtotal_rows
from dagstudio.tables.summary_rows import summary_rows
from dagstudio.tables.table import Column, Origin, Table

MAX_COLUMNS = 10_000
SAMPLE_ROWS = 300


def header_row(rows: Sequence[Sequence[str]]) -> int:
    """Counted from 1: the first row with nearly as many words as any. Titles have fewer, and so do data."""
    filled = [sum(map(bool, row)) for row in rows]
    if not any(filled):
        raise DataError("The file holds no table.")
    usual = sorted(count for count in filled if count)[sum(map(bool, filled)) * 3 // 4]
    words = [
        sum(cell not in MISSING and not NUMBER.fullmatch(cell) for cell in row) + (not row[0]) / 2
        if 2 * count > usual - (not row[0])
        else -1
        for row, count in zip((row or [""] for row in rows[:60]), filled, strict=False)
    ]
    place = next(
        place for place, count in enumerate(words) if count >= 0.75 * max(words) or count == max(words)
    )
    numbers = [cell for cell in rows[place] if NUMBER.fullmatch(cell)]
    if words[place] < 1 or (
        2 * len(numbers) >= len(rows[place]) and not all(cell.isdigit() for cell in numbers)
    ):
        raise DataError(
            "No row looks like a header, as the first holds numbers. Say which row has the names, or 0 for none."
        )
    return place + 1


def table_from(
    headers: Sequence[str],
    series: Sequence["pd.Series[Any]"],
    reading: Reading,
    row_of: RowNamer,
    typed_by_hand: bool = False,
    labels: Mapping[str, Labels] | None = None,
) -> Table:
    """With `typed_by_hand`, rows that are empty, repeat the header or sum up the others are left out."""
    if len(headers) > MAX_COLUMNS:
        raise DataError(f"The table has more than {MAX_COLUMNS:,} columns, which is the limit.")
    if not series or not len(series[0]):
        raise DataError("The table has no rows of data.")
    names = [revived(tidy(header)) for header in headers]
    titles = _titles(names)
    described = {
        title: (labels or {}).get(header, Labels()) for title, header in zip(titles, headers, strict=True)
    }
    notes: list[str] = []
    declared = _by_column(reading.missing_in, titles, notes)
    missing = {
        title: described[title].codes_for((*reading.missing, *declared.get(title, ()))) for title in titles
    }

    def columns_without(spare: NDArray[np.bool_]) -> list[Column]:
        if spare.all():
            raise DataError("The table has no rows of data.")
        columns = []
        for title, cells in zip(titles, series, strict=True):
            column = column_from(
                title,
                cells[~spare] if spare.any() else cells,
                revised(reading, missing=missing[title]),
                lambda row: row_of(int(np.flatnonzero(~spare)[row])),
            )
            columns.append(described[title].on(column))
        return columns

    empty = spare = np.zeros(len(series[0]), bool)
    if typed_by_hand:
        empty, spare = _spare_rows(names, series, notes)
    columns = columns_without(spare)
    refuse_square(columns)
    if typed_by_hand and (subtotals := subtotal_rows(columns)):
        rows = np.flatnonzero(~spare)[subtotals]
        listed = ", ".join(row_of(int(row)) for row in rows[:5]) + (", …" if len(rows) > 5 else ".")
        notes.append(f"{len(rows):,} rows each sum up a group of the others, and are left out: {listed}")
        spare[rows] = True
        columns = columns_without(spare)
    if typed_by_hand and (summaries := _summaries(columns, empty, spare, row_of, notes)):
        spare[summaries] = True
        columns.clear()  # Their kinds and levels were worked out with those rows in.
        columns = columns_without(spare)
    real = _by_column(reading.real_in, titles, notes)
    columns = [_settled(column, real.get(column.name, [])) for column in _named(names, columns, notes)]
    notes += filter(None, (column.note or serial_note(column) for column in columns))
    places = {title: place for place, title in enumerate(titles)}
    origin = Origin(places, missing, len(titles), left_out=np.flatnonzero(spare & ~empty).tolist())
    return replace(Table.of(columns), notes=notes, reading=reading, origin=origin)


def _titles(names: Sequence[str]) -> list[str]:
    """A name for every column, and no two alike."""
    repeats = Counter(names)
    seen: Counter[str] = Counter()
    titles = []
    for place, name in enumerate(names):
        seen[name] += 1
        title = f"{name} ({seen[name]})" if name and repeats[name] > 1 else name or f"column {place + 1}"
        while title != name and title in repeats:
            title += "′"
        titles.append(title)
    return titles


def _by_column(pairs: Iterable[Pair], titles: Sequence[str], notes: list[str]) -> dict[str, list[str]]:
    codes: dict[str, list[str]] = {}
    for name, code in pairs:
        alike = [name] if name in titles else [title for title in titles if loosely(title) == loosely(name)]
        if len(alike) == 1:
            codes.setdefault(alike[0], []).append(code)
        else:
            notes.append(
                f"The data have no column “{name}”, so what was said of its code “{code}” is not used."
            )
    return codes


def _named(names: Sequence[str], columns: Sequence[Column], notes: list[str]) -> list[Column]:
    """Without the columns that only pad the table or number its rows."""
    repeats = Counter(names)
    kept: list[Column] = []
    for name, column in zip(names, columns, strict=True):
        if not name and not len(column.levels):
            continue
        if (
            name in ("", "Unnamed: 0")
            and not kept
            and len(column.levels) == len(column.values)
            and any(names)
        ):
            notes.append("The unnamed first column holds row names, and is left out.")
            continue
        if name and repeats[name] > 1:
            problem = (
                f"The header “{name}” is duplicated: {repeats[name]} columns have it. "
                "Rename them, or bind one by hand."
            )
            column = replace(
                column, problem=column.problem or problem, as_text=None, repeated=not column.problem
            )
        kept.append(column)
    return kept


def _settled(column: Column, real: Sequence[str]) -> Column:
    if column.as_text and column.suspects and set(column.suspects) <= set(real):
        return column.as_text  # If its words are real, its numbers are categories too.
    if column.repeated:  # Binding it by hand must not wave its codes through.
        checked = screened(replace(column, problem=None, repeated=False), real)
        return checked if checked.problem else column
    return screened(column, real)


def _summaries(
    columns: Sequence[Column],
    empty: NDArray[np.bool_],
    spare: NDArray[np.bool_],
    row_of: RowNamer,
    notes: list[str],
) -> list[int]:
    kept = np.flatnonzero(~spare)
    after_gap = np.searchsorted(kept, np.flatnonzero(empty))
    rows = summary_rows(columns, after_gap)
    names = [f"“{label[:40]}”" if label else row_of(int(kept[row])) for row, label in rows.items()]
    if len(names) == 1:
        notes.append(f"One row sums up the others, and is left out: {names[0]}.")
    elif names:
        notes.append(f"{len(names)} rows sum up the others, and are left out: {', '.join(names)}.")
    return [int(kept[row]) for row in rows]


def _spare_rows(
    names: Sequence[str], series: Sequence["pd.Series[Any]"], notes: list[str]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """The empty rows; and those together with repeats of the header and notes under the table."""
    count = len(series[0])
    if len(series) == 1:
        return np.zeros(count, bool), np.zeros(count, bool)
    empty, headers = np.ones(count, bool), np.full(count, any(names))
    for name, column in zip(names, series, strict=True):
        if pd.api.types.is_numeric_dtype(column):
            if empty.any():
                empty &= column.isna().to_numpy()
            if name:
                headers[:] = False
        elif empty.any() or headers.any():
            text = column.astype("string").str.strip().fillna("")
            empty &= (text == "").to_numpy(bool)
            if name:
                headers &= (text == name).to_numpy(bool)
    spare = empty | headers
    for place in np.flatnonzero(~spare)[::-1][:10]:
        first, *rest = ("" if pd.isna(cell := column.iloc[place]) else str(cell).strip() for column in series)
        is_prose = " " in first and not NUMBER.fullmatch(first)
        if any(rest) or not is_prose or not empty[max(0, place - 10) : place].any():
            break
        spare[place] = True
        notes.append(f"The row “{first[:40]}” under the table is left out.")
    return empty, spare
