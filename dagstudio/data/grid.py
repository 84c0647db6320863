"""Where the table is in a sheet of cells, and what its columns are called."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dagstudio.data.cells import DATE_LABEL, MISSING, NUMBER, days, from_text, missing_numbers, tidy
from dagstudio.data.table import Column, Table
from dagstudio.disk import revived
from dagstudio.document.study import Reading
from dagstudio.graph import DataError

MAX_COLUMNS = 10_000
SAMPLE_ROWS = 300
_CODES = {
    float(sign * code)
    for sign in (1, -1)
    for code in (9, 88, 98, 99, 888, 998, 999, 9998, 9999, 99999, 999999)
}
_TOTALS = ("total", "totals", "sum", "grand total", "mean", "average")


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


def column_from(
    name: str, series: "pd.Series[Any]", reading: Reading, row_of: Callable[[int], str]
) -> Column:
    if isinstance(series.dtype, pd.CategoricalDtype) and not pd.api.types.is_numeric_dtype(
        series.cat.categories
    ):
        # A factor's levels and their order were declared, so they stand.
        codes = series.cat.codes.to_numpy(float, copy=True)
        labels = {float(code): str(level) for code, level in enumerate(series.cat.categories)}
        codes[np.isin(codes, [-1, *(code for code, level in labels.items() if level in reading.missing)])] = (
            np.nan
        )
        ordered = series.cat.ordered and len(labels) > 2
        return Column(name, codes, value_labels=labels, is_text=True, declared="ordinal" if ordered else None)
    if isinstance(series.dtype, pd.CategoricalDtype):
        column = column_from(name, series.astype(float), reading, row_of)
        return column.as_kind("ordinal" if series.cat.ordered and len(column.levels) > 2 else "categorical")
    if pd.api.types.is_datetime64_any_dtype(series):
        return Column(name, days(series), DATE_LABEL)
    if pd.api.types.is_timedelta64_dtype(series):
        return Column(name, np.asarray(series / pd.Timedelta(days=1), float), "days")
    if pd.api.types.is_numeric_dtype(series):
        values = series.to_numpy(float, na_value=np.nan)
        if codes_for_missing := missing_numbers(reading):
            values = np.where(np.isin(values, codes_for_missing), np.nan, values)
        if np.isinf(values).any():
            problem = f"The column “{name}” is infinite in {row_of(int(np.isinf(values).argmax()))}."
            return Column(name, np.where(np.isinf(values), np.nan, values), problem=problem)
        return Column(
            name,
            values,
            value_labels={0.0: "False", 1.0: "True"} if pd.api.types.is_bool_dtype(series) else {},
        )
    places, cells = pd.factorize(
        series if series.dtype != object else series.map(_cell_text, na_action="ignore")
    )
    return from_text(name, places, list(cells), reading, row_of)


def _cell_text(cell: object) -> str:
    # Five decimals at least, so that a true number cannot be taken for one with a thousands mark.
    return (
        np.format_float_positional(cell, min_digits=5 if cell % 1 else 0, trim="k" if cell % 1 else "-")
        if isinstance(cell, float)
        else str(cell)
    )


def table_from(
    names: Sequence[str],
    series: Sequence["pd.Series[Any]"],
    reading: Reading,
    row_of: Callable[[int], str],
    typed_by_hand: bool = False,
) -> Table:
    """With `typed_by_hand`, rows that are empty, repeat the header or total the others are left out."""
    if len(names) > MAX_COLUMNS:
        raise DataError(f"The table has more than {MAX_COLUMNS:,} columns, which is the limit.")
    names, notes = [revived(tidy(name)) for name in names], list[str]()
    kept: Any = None
    if typed_by_hand and series and len(series[0]):
        spare = _spare_rows(names, series, notes)
        if spare.any():
            kept = np.flatnonzero(~spare)
            series = [column.iloc[kept] for column in series]
    if not series or not len(series[0]):
        raise DataError("The table has no rows of data.")
    repeats, seen, columns = Counter(names), Counter[str](), list[Column]()
    for place, (name, cells) in enumerate(zip(names, series, strict=True)):
        seen[name] += 1
        title = f"{name} ({seen[name]})" if name and repeats[name] > 1 else name or f"column {place + 1}"
        while title != name and title in repeats:
            title += "′"
        column = column_from(title, cells, reading, row_of if kept is None else lambda row: row_of(kept[row]))
        if not name and not len(column.levels):
            continue
        if name in ("", "Unnamed: 0") and not columns and len(column.levels) == len(cells) and any(names):
            notes.append("The unnamed first column holds row names, and is left out.")
            continue
        if name and repeats[name] > 1:
            problem = f"The header “{name}” is duplicated: {repeats[name]} columns have it. Rename them, or bind one by hand."
            column = replace(
                column, problem=column.problem or problem, as_text=None, repeated=not column.problem
            )
        columns.append(_screened(column))
    return replace(Table.of(columns), notes=notes, reading=reading)


def _screened(column: Column) -> Column:
    """A repeated -999 or 9 that stands far from all other values would wreck an estimate in silence."""
    values = column.values
    for code in (
        ()
        if column.problem or column.is_text or column.declared
        else {np.fmin.reduce(values), np.fmax.reduce(values)} & _CODES
    ):
        rest = values[(values != code) & ~np.isnan(values)]
        if len(rest) > 10 and (values == code).sum() > 2 and 0 < 2 * np.ptp(rest) < np.abs(rest - code).min():
            problem = (
                f"The column “{column.name}” has {code:g} in {(values == code).sum():,} rows, far from its other values. "
                "Declare it a missing code or, if it is real, choose the column's kind."
            )
            return replace(column, problem=problem, suspect=True)
    return column


def _is_sum(series: Sequence["pd.Series[Any]"], place: int) -> bool:
    """Whether the row has no text, and its numbers are the totals of the columns above it."""
    filled = [column for column in series if pd.notna(column.iloc[place]) and column.iloc[place] != ""]
    return (
        place > 3
        and len(filled) > 1
        and all(
            pd.api.types.is_float_dtype(column) or pd.api.types.is_integer_dtype(column) for column in filled
        )
        and all(
            column.iloc[place] > column.iloc[:place].max() > 0
            and np.isclose(column.iloc[place], column.iloc[:place].sum(), 1e-3)
            for column in filled
        )
    )


def _spare_rows(names: Sequence[str], series: Sequence["pd.Series[Any]"], notes: list[str]) -> Any:
    count = len(series[0])
    empty, headers = np.ones(count, bool), np.ones(count, bool)
    for name, column in zip(names, series, strict=True):
        numeric = pd.api.types.is_numeric_dtype(column)
        text: Any = (
            None if numeric or not (empty.any() or headers.any()) else column.astype("string").str.strip()
        )
        if empty.any():
            empty &= column.isna().to_numpy() if numeric else (text.fillna("") == "").to_numpy(bool)
        if name and headers.any():
            headers &= False if numeric else (text == name).fillna(False).to_numpy(bool)
    spare = empty & (len(series) > 1) | headers & any(names) & (len(series) > 1)
    for place in np.flatnonzero(~spare)[::-1][:10]:
        first, *rest = ("" if pd.isna(cell := column.iloc[place]) else str(cell).strip() for column in series)
        is_total = first.casefold().rstrip(":") in _TOTALS and (series[0] == series[0].iloc[place]).sum() == 1
        is_note = (
            bool(rest)
            and not any(rest)
            and " " in first
            and not NUMBER.fullmatch(first)
            and empty[max(0, place - 10) : place].any()
        )
        if not (is_total or is_note or _is_sum(series, place)):
            break
        spare[place] = True
        notes.append(
            f"The row “{first[:40]}” under the table is left out."
            if is_total or is_note
            else "The last row holds totals, and is left out."
        )
    return spare
