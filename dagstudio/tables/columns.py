"""One column of a table, from a pandas series of any type."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from dagstudio.project.settings import Reading
from dagstudio.tables.cells import from_text
from dagstudio.tables.dates import days
from dagstudio.tables.identifiers import checked_for_rounding, kept_apart
from dagstudio.tables.missing_codes import as_days, as_numbers
from dagstudio.tables.table import DATE_LABEL, Column

RowNamer = Callable[[int], str]


@dataclass(frozen=True)
class Labels:
    """What a statistics package's file says of a column and of its codes."""

    column: str = ""
    values: Mapping[float | str, str] = field(default_factory=dict)

    def codes_for(self, names: tuple[str, ...]) -> tuple[str, ...]:
        """A user may name a code by its label, unless that is a number too."""
        words = [name for name in names if not as_numbers([name])]
        codes = [code for code, label in self.values.items() if label in words]
        return (*names, *(code if isinstance(code, str) else f"{code:.15g}" for code in codes))

    def on(self, column: Column) -> Column:
        if not self.column and not self.values:
            return column
        if column.is_text:
            named = {code: self.values.get(text, text) for code, text in column.value_labels.items()}
        else:
            numbered = {float(code): text for code, text in self.values.items() if not isinstance(code, str)}
            named = numbered or dict(column.value_labels)
        return replace(column, label=self.column or column.label, value_labels=named)


def column_from(name: str, series: "pd.Series[Any]", reading: Reading, row_of: RowNamer) -> Column:
    column = _from_any(name, series, reading, row_of)
    if column.label != DATE_LABEL:
        return column
    is_code = np.isin(np.floor(column.values), as_days(reading.missing))
    return replace(column, values=np.where(is_code, np.nan, column.values), is_date=True)


def _from_any(name: str, series: "pd.Series[Any]", reading: Reading, row_of: RowNamer) -> Column:
    if isinstance(series.dtype, pd.CategoricalDtype):
        return _from_factor(name, series, reading, row_of)
    if pd.api.types.is_datetime64_any_dtype(series):
        return Column(name, days(series), DATE_LABEL)
    if pd.api.types.is_timedelta64_dtype(series):
        return Column(name, np.asarray(series / pd.Timedelta(days=1), float), "days")
    if pd.api.types.is_numeric_dtype(series):
        return _from_numbers(name, series, reading, row_of)
    places, cells = pd.factorize(
        series if series.dtype != object else series.map(_cell_text, na_action="ignore")
    )
    return from_text(name, places, list(cells), reading, row_of)


def _from_factor(name: str, series: "pd.Series[Any]", reading: Reading, row_of: RowNamer) -> Column:
    levels = series.cat.categories
    if pd.api.types.is_numeric_dtype(levels):
        numbers = series.astype("Int64" if pd.api.types.is_signed_integer_dtype(levels) else float)
        column = _from_numbers(name, numbers, reading, row_of)
        return column.as_kind("ordinal" if series.cat.ordered and len(column.levels) > 2 else "categorical")
    # A factor's levels and their order were declared, so they stand.
    codes = series.cat.codes.to_numpy(float, copy=True)
    labels = {
        float(code): str(level) for code, level in enumerate(levels) if str(level) not in reading.missing
    }
    codes[~np.isin(codes, list(labels))] = np.nan
    ordered = series.cat.ordered and len(labels) > 2
    return Column(name, codes, value_labels=labels, is_text=True, declared="ordinal" if ordered else None)


def _from_numbers(name: str, series: "pd.Series[Any]", reading: Reading, row_of: RowNamer) -> Column:
    values = series.to_numpy(float, na_value=np.nan)
    if codes := as_numbers(reading.missing):
        values = np.where(np.isin(values, codes), np.nan, values)
    if np.isinf(values).any():
        problem = f"The column “{name}” is infinite in {row_of(int(np.isinf(values).argmax()))}."
        return Column(name, np.where(np.isinf(values), np.nan, values), problem=problem)
    if pd.api.types.is_bool_dtype(series):
        return Column(name, values, value_labels={0.0: "False", 1.0: "True"})
    if pd.api.types.is_integer_dtype(series):
        return kept_apart(name, series, values) or Column(name, values)
    return checked_for_rounding(Column(name, values), single_precision=series.dtype == np.float32)


def _cell_text(cell: object) -> str:
    # Five decimals at least, so that a true number cannot be taken for one with a thousands mark.
    return (
        np.format_float_positional(cell, min_digits=5 if cell % 1 else 0, trim="k" if cell % 1 else "-")
        if isinstance(cell, float)
        else str(cell)
    )
