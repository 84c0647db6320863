"""Columns of text cells: which are numbers or dates as people write them, and which are categories."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dagstudio.project.settings import Reading
from dagstudio.tables.dates import DATE, read_dates
from dagstudio.tables.identifiers import (
    EXACT_LIMIT,
    LONG_INTEGER,
    SPREADSHEET_LIMIT,
    as_identifiers,
    checked_for_rounding,
    largest,
)
from dagstudio.tables.missing_codes import as_numbers
from dagstudio.tables.table import BASELINE, DATE_LABEL, Column, Floats, Indices

MISSING = ("", "NA", ".", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "#NULL!", "<NA>")
NUMBER = re.compile(r"[-+−]?[$€£]? ?[-−]?(\d[\d.,' ]*|[.,]\d+)([eE][-+]?\d+)? ?[%$€£]?")
_ACCOUNTS_NEGATIVE = re.compile(r"^(?:\(([$€£]?[\d.,]+)\)|([\d.,]+)-)$")
_MISSING_NUMBER = re.compile(r"na|n/a|nan|null|\.[a-z]", re.I)  # In a column of words, “Na” may be sodium.
_DECIMALS = {
    mark: re.compile(
        rf"[-+]?((\d+|[1-9]\d{{0,2}}([{other}' ]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
_MOST_SUSPECTS = 4
_FEW_LEVELS = 30


def tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).replace("\u200b", "").replace("\ufeff", "").split())


def _bare(cell: str) -> str:
    return re.sub(" ?[%$€£] ?", "", cell).replace("−", "-")


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most cells can only be read with. “1,234” is no evidence."""
    votes: Counter[str] = Counter()
    for cell in map(_bare, cells):
        readings = [mark for mark, pattern in _DECIMALS.items() if pattern.fullmatch(cell)]
        votes.update(readings if len(readings) == 1 else ())
    return votes.most_common(1)[0][0] if votes else None


def from_text(
    name: str, codes: Indices, cells: Sequence[str], reading: Reading, row_of: Callable[[int], str]
) -> Column:
    """`codes` index the distinct `cells`, with -1 for missing. `row_of` names a row for the user."""
    # A reader passes on an exact “NA” only if the file has it as text, so among words it may be one of them.
    is_literal = np.array([cell == "NA" and cell not in reading.missing for cell in cells], bool)
    cells = [tidy(cell) for cell in cells]
    counts = np.bincount(codes[codes >= 0], minlength=len(cells))
    blank = np.array([cell in MISSING or cell in reading.missing for cell in cells], bool)
    unknown = blank | np.array([bool(_MISSING_NUMBER.fullmatch(cell)) for cell in cells], bool)

    def spread(values: Floats) -> Floats:
        return np.append(values, np.nan)[codes]

    def categories(among_words: bool = False) -> Column:
        values, labels = _categories(cells, counts, blank & ~is_literal if among_words else blank)
        return Column(name, spread(values), value_labels=labels, is_text=True, note=_near_twins(name, labels))

    def mostly(pattern: re.Pattern[str], texts: Sequence[str]) -> bool:
        matches = np.array([bool(pattern.fullmatch(text)) for text in texts], bool)
        return bool(2 * counts[matches & ~unknown].sum() > counts[~unknown].sum())

    if not counts[~blank].sum():
        return Column(name, np.full(len(codes), np.nan))
    note = None
    if mostly(DATE, cells):
        values, doubt, note = read_dates(cells)
        label, noun = DATE_LABEL, "dates"
    elif mostly(NUMBER, signed := _signed(cells)):
        values, doubt = _numbers(signed, reading)
        label, noun = "", "numbers"
        if _digits_are_lost(cells, values):
            return as_identifiers(categories())
        unknown |= np.isin(values, as_numbers(reading.missing))
    else:
        return categories(among_words=True)
    values[unknown] = np.nan
    column = Column(name, spread(values), label, note=note and f"The column “{name}” {note}")
    stray = np.flatnonzero(~np.isfinite(values) & ~unknown & (counts > 0))
    if len(stray):
        place = int(np.isin(codes, stray).argmax())
        others = f" (and {counts[stray].sum() - 1} more like it)" if counts[stray].sum() > 1 else ""
        doubt = (
            f"is mostly {noun}, but {row_of(place)} has “{cells[codes[place]][:40]}”{others}. "
            "Correct it, declare it a missing code, or make the column categorical."
        )
        column = replace(column, values=np.where(np.isfinite(column.values), column.values, np.nan))
        if len(stray) <= _MOST_SUSPECTS:
            column = replace(column, suspects=tuple(dict.fromkeys(cells[place] for place in stray)))
    if doubt:
        return replace(column, problem=f"The column “{name}” {doubt}", as_text=categories())
    is_exact = largest(values) < SPREADSHEET_LIMIT or any(map(LONG_INTEGER.fullmatch, cells))
    return column if is_exact else checked_for_rounding(column)


def _digits_are_lost(cells: Sequence[str], values: Floats) -> bool:
    if not largest(values) >= EXACT_LIMIT:
        return False
    floats = {cell: value for cell, value in zip(cells, values, strict=True) if LONG_INTEGER.fullmatch(cell)}
    return len(set(floats.values())) < len(floats)


def _signed(cells: Sequence[str]) -> Sequence[str]:
    """Accounts write -5 as (5) or 5-. With no plain number beside them, such cells may be labels."""
    if not any(map(NUMBER.fullmatch, cells)):
        return cells
    return [_ACCOUNTS_NEGATIVE.sub(r"-\1\2", cell) for cell in cells]


def _numbers(cells: Sequence[str], reading: Reading) -> tuple[Floats, str | None]:
    bare = [_bare(cell) for cell in cells]
    mark = decimal_mark(bare[:2000]) or reading.decimal
    doubt = None
    # Files with semicolons mostly come from places where a point marks thousands.
    unclear = "[,.]" if reading.separator == ";" else ","
    if mark is None and (
        example := next((cell for cell in bare if re.search(rf"\d{unclear}\d", cell)), None)
    ):
        doubt = (
            f"has “{example}”, where the mark could be for decimals or thousands. Choose the decimal mark."
        )
    if len({re.sub("[^%$€£]", "", cell) for cell in cells if NUMBER.fullmatch(cell) and cell != "0"}) > 1:
        doubt = "mixes units: only some of its numbers have the same % or currency sign."
    pattern, plain = (
        _DECIMALS[mark or "."],
        str.maketrans({mark or ".": ".", "," if mark != "," else ".": None, " ": None, "'": None}),
    )
    return np.array(
        [float(cell.translate(plain)) if pattern.fullmatch(cell) else np.nan for cell in bare]
    ), doubt


def _near_twins(name: str, labels: dict[float, str]) -> str | None:
    """A note on levels such as “north” and “north.”, which may be one level mistyped."""
    seen: dict[str, str] = {}
    for label in labels.values() if len(labels) <= _FEW_LEVELS else ():
        twin = seen.setdefault(unicodedata.normalize("NFKC", label).rstrip(".,;"), label)
        if twin != label:
            return f"The column “{name}” has both “{twin}” and “{label}”, which count as different levels."
    return None


def _categories(
    cells: Sequence[str], counts: Indices, blank: Sequence[bool] | Any
) -> tuple[Floats, dict[float, str]]:
    """“Yes” and “yes” are one level, under the commoner spelling.

    The genotypes AA and Aa are not, and among hundreds of names or codes case may be all that differs.
    """
    few = len(set(map(str.casefold, cells))) <= _FEW_LEVELS

    def key(cell: str) -> str:
        return (
            cell.casefold()
            if few and (len(cell) > 2 or cell.casefold() in ("no", "y", "n", "m", "f"))
            else cell
        )

    spellings: dict[str, str] = {}
    for place in np.argsort(-counts, kind="stable"):
        if not blank[place]:
            spellings.setdefault(key(cells[place]), cells[place])

    def natural(level: str) -> tuple[bool, str]:
        return not BASELINE.fullmatch(level), re.sub(r"\d+", lambda digits: digits[0].zfill(20), level)

    order = {level: float(code) for code, level in enumerate(sorted(spellings, key=natural))}
    values = np.array([np.nan if gap else order[key(cell)] for cell, gap in zip(cells, blank, strict=True)])
    return values, {code: spellings[level] for level, code in order.items()}
