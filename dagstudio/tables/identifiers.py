"""Whole numbers with more digits than a float holds. As floats, different people or clinics would merge."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dagstudio.tables.table import Column, Floats

EXACT_LIMIT = 2**53
LONG_INTEGER = re.compile(r"-?\d{16,}")
SPREADSHEET_LIMIT = 1e15  # Excel keeps 15 digits, in its own files and in those that it exports.
_SINGLE_LIMIT = 2**24
_IDENTIFIER_NAME = re.compile(r"(id|code|key|nr|number|cluster)$|^id", re.I)


def largest(values: Floats) -> float:
    """In size. NaN if all are missing."""
    return float(np.fmax(np.fmax.reduce(values, initial=np.nan), -np.fmin.reduce(values, initial=np.nan)))


def kept_apart(name: str, series: "pd.Series[Any]", values: Floats) -> Column | None:
    """The column as categories, if some of its integers became the same float in `values`."""
    if not largest(values) >= EXACT_LIMIT:
        return None
    places, integers = pd.factorize(series, sort=True)
    floats = np.asarray(integers, float)
    if not np.any(floats[1:] == floats[:-1]):
        return None
    labels = {float(place): str(integer) for place, integer in enumerate(integers.tolist())}
    return as_identifiers(
        Column(name, np.where(np.isnan(values), np.nan, places), value_labels=labels, is_text=True)
    )


def as_identifiers(categories: Column) -> Column:
    note = f"The column “{categories.name}” has too many digits for numbers, and is read as identifiers."
    return replace(categories, note=note)


def checked_for_rounding(column: Column, single_precision: bool = False) -> Column:
    """Identifiers that reach us as floats have lost their last digits. They show as repeats of one length."""
    limit = _SINGLE_LIMIT if single_precision and _IDENTIFIER_NAME.search(column.name) else SPREADSHEET_LIMIT
    if column.problem or not np.fmax.reduce(column.values[:1000]) >= limit:
        return column
    levels = column.levels
    repeats = len(levels) < np.count_nonzero(~np.isnan(column.values))
    alike = levels[0] >= limit and (levels[-1] < 10 * levels[0] or _IDENTIFIER_NAME.search(column.name))
    if not (repeats and alike):
        return column
    problem = (
        f"The column “{column.name}” has numbers such as {levels[0]:.0f}, whose last digits may have been "
        "rounded off before the file was saved, so that different identifiers look alike. "
        "Export them again as text or, if they are right, choose the column's kind."
    )
    return replace(column, problem=problem, settled_by=("continuous", "binary", "ordinal", "categorical"))
