"""Dates as people write them, as days since 1970."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dagstudio.tables.table import Floats

DATE = re.compile(
    r"((?:\d{4}|\d{1,2})[-./ ] ?(\d{1,2}|[A-Za-z]{3,9})\.?[-./ ] ?\d{2,4}|\d{4}[-./]\d{1,2}[-./]\d"
    r"|[A-Za-z]{3,9}\.? \d{1,2},? \d{4}|\d\d[A-Za-z]{3}(\d\d){1,2})([ T].*|:\d\d:\d\d.*)?"
)
_SAS_COLON = re.compile(r"^(\d\d[A-Za-z]{3}\d+):")  # as in 01JAN2020:08:30:00
_YEAR_FIRST = re.compile(r"\d{4}")
_SHORT_YEAR = re.compile(
    r"(?P<start>\d{1,2}([-./ ] ?(\d{1,2}|[A-Za-z]{3,9})\.?[-./ ] ?|[A-Za-z]{3}))(?P<year>\d\d)(?P<time>([ T].*)?)"
)
_CLEAR_YEARS = 15  # With fewer unused years than this, there is no telling where the century turns.


class Dates(NamedTuple):
    values: Floats
    doubt: str | None = None  # This and the note follow the column's name.
    note: str | None = None


def days(dates: Any) -> Floats:
    """Since 1970. Nanoseconds would swamp every other column of a model."""
    moments = pd.Series(pd.to_datetime(dates, utc=True))
    return np.asarray((moments - pd.Timestamp(0, tz="UTC").as_unit("s")) / pd.Timedelta(days=1), float)


def read_dates(cells: Sequence[str]) -> Dates:
    cells = [_SAS_COLON.sub(r"\1 ", cell) for cell in cells]
    day_first, doubt = _day_or_month_first(cells)
    note = None
    short = [match for cell in cells if (match := _SHORT_YEAR.fullmatch(cell))]
    if short:
        years = sorted({_full_year(match) for match in short})
        if _century_is_unclear(years) or _year_may_be_first(short):
            doubt = (
                f"has dates such as “{short[0].string}”, whose two-digit year can be read in more than one way. "
                "Save them as year-month-day, with four-digit years."
            )
        else:
            span = f"{years[0]} to {years[-1]}" if len(years) > 1 else years[0]
            note = f"has two-digit years, which are read as {span}."
        spelt_out = {match.string: f"{match['start']}{_full_year(match)}{match['time']}" for match in short}
        cells = [spelt_out.get(cell, cell) for cell in cells]
    # Told that days come first, pandas would read 2020-02-03 as the 2nd of March.
    texts = pd.Series([cell if DATE.fullmatch(cell) else None for cell in cells], dtype=object)
    year_first = np.array([bool(_YEAR_FIRST.match(cell)) for cell in cells], bool)
    values = np.full(len(cells), np.nan)
    for rows, swapped in ((year_first, False), (~year_first, day_first)):
        values[rows] = days(
            pd.to_datetime(texts[rows], format="mixed", dayfirst=swapped, errors="coerce", utc=True)
        )
    return Dates(values, doubt, note)


def _day_or_month_first(cells: Sequence[str]) -> tuple[bool, str | None]:
    """Whether the day comes first, and any doubt about that."""
    starts = [re.match(r"(\d{1,2})[-./ ] ?(\d{1,2})[-./ ]", cell) for cell in cells]
    pairs = [(int(start[1]), int(start[2]), start.string) for start in starts if start]
    day_first = any(first > 12 for first, _, _ in pairs)
    month_first = any(second > 12 for _, second, _ in pairs)
    example = next((cell for first, second, cell in pairs if first != second), None)
    doubt = None
    if example and day_first == month_first and (day_first or "." not in example):
        doubt = (
            f"has dates such as “{example}”, which could put the day or the month first. "
            "Save them as year-month-day."
        )
    return bool(pairs) and not month_first, doubt


def _full_year(match: re.Match[str]) -> int:
    """The latest that is not in the future."""
    now = date.today().year
    return now - (now - int(match["year"])) % 100


def _century_is_unclear(years: list[int]) -> bool:
    soon = date.today().year + _CLEAR_YEARS
    if years[-1] + 100 <= soon:  # They may all be appointments.
        return True
    unused = years[0] + 100 - years[-1]
    # Among births from 1945 to 1960, “25” is nearer as 1925 than as 2025.
    leaps = [later - earlier for earlier, later in pairwise(years) if later > soon - 2 * _CLEAR_YEARS]
    return unused < max([_CLEAR_YEARS, *leaps])


def _year_may_be_first(short: list[re.Match[str]]) -> bool:
    """As in 24-03-15, or 68/05/15."""
    if any(int(re.split(r"\D", match.string)[0]) > 31 for match in short):
        return True
    return all(
        re.fullmatch(r"\d\d-(0\d|1[012])-", match["start"]) and 0 < int(match["year"]) <= 31
        for match in short
    )
