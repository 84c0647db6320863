"""Values that look like codes for a missing answer. Only the user knows, so they are flagged and never dropped."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import takewhile

import numpy as np

from dagstudio.project.settings import COLUMN_KINDS
from dagstudio.tables.missing_words import is_one_of_initials, means_no_answer, stands_for_a_gap
from dagstudio.tables.summary import HOW_TO_SETTLE
from dagstudio.tables.table import Column, Floats, Indices

_HIGH_CODE = re.compile(r"[789]|6{2,}|7{2,}|8{2,}|5{4,}|9+[5-9]|9{2,}[0-4]|9+\.9*[789]|8{2,}\.8+|7{2,}\.7+")
_NINES = (99, 99.9, 99.99, 999, 999.9, 9999, 9999.9, 99999, 999999, 9999999, -9, -99, -999, -9999)
_SPIKES = (*_NINES, 777, 888, 998, 7777, 8888, 9998, 77777, 88888, 99998, 777777, 888888, 999998)
_BIOBANK_CODES = (-818, -313, -121)
_CODES_IN_COMPANY = (-11, -10, 55, 555)  # Alone, these are more likely answers.
_PLACEHOLDER_DATES = ("1582-10-14", "1800-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1901-01-01")
_YEAR = 365.25
_UNLIKELY = 1.5e-3
_SAMPLE = 20_000
_FEWEST_OTHER_ROWS = 6


def as_numbers(codes: Iterable[str]) -> list[float]:
    """A file may spell the code -99 as -99.0, or hold 999.9 in single precision, as 999.900024."""
    numbers = [float(code.replace(",", ".")) for code in codes if re.fullmatch(r"-?\d+([.,]\d+)?", code)]
    return [*numbers, *(float(np.float32(number)) for number in numbers if number % 1)]


def _digits(value: float) -> str:
    """Seven digits undo the error of single precision."""
    is_single = value % 1 and abs(value) < 1e7 and float(np.float32(value)) == value
    return f"{value:.7g}" if is_single else f"{value:.15g}"


def _spelling(column: Column, level: float) -> str:
    """The code as the user would type it."""
    if column.is_date:
        return str(np.datetime64(int(level // 1), "D"))
    return column.level_name(level) if column.is_text else _digits(level)


def screened(column: Column, real: Collection[str]) -> Column:
    """The column, with a problem if it holds what look like codes and are not declared `real`."""
    if column.problem:
        return column
    if column.is_date:
        levels = _among_dates(column.values)
    else:
        levels = _among_words(column) if column.is_text else _among_numbers(column, as_numbers(real))
    levels = [
        level
        for level in levels
        if _spelling(column, level) not in real and column.level_name(level) not in real
    ]
    if not levels:
        return column
    rows = int(np.isin(column.values, levels).sum())
    shown = ", ".join(_shown(column, level) for level in levels)
    verdict = "it looks like a missing code" if len(levels) == 1 else "they look like missing codes"
    problem = (
        f"The column “{column.name}” has {shown} in {rows:,} {'row' if rows == 1 else 'rows'}: {verdict}."
    )
    if column.is_text:
        settled_by = COLUMN_KINDS[:0]
    elif len(levels) == 1 and levels[0] not in column.value_labels:
        settled_by = COLUMN_KINDS
    else:
        settled_by = ("categorical",)  # As categories, codes are not taken for amounts.
    suspects = tuple(_spelling(column, level) for level in levels)
    return replace(column, problem=problem + HOW_TO_SETTLE, suspects=suspects, settled_by=settled_by)


def _shown(column: Column, level: float) -> str:
    if column.is_text:
        return f"“{column.level_name(level)}”"
    if level in column.value_labels:
        return f"{_digits(level)} (“{column.value_labels[level]}”)"
    return _spelling(column, level)


def as_days(codes: Iterable[str]) -> list[float]:
    """Those of the codes that are dates, written as year-month-day."""
    found = []
    for code in codes:
        with suppress(ValueError):
            found.append(float((datetime.strptime(code, "%Y-%m-%d") - datetime(1970, 1, 1)).days))
    return found


def _among_dates(values: Floats) -> list[float]:
    """Databases write 9999-12-31 for “not yet”, and the first day of their calendar for “not known”."""
    is_far_off = values > 1000 * _YEAR
    is_first_day = np.isin(np.floor(values), as_days(_PLACEHOLDER_DATES))
    others = values[~(is_far_off | is_first_day | np.isnan(values))]
    if not len(others):
        return []
    codes = np.unique(values[is_far_off | (is_first_day & (values < others.min() - 5 * _YEAR))])
    return codes.tolist() if len(codes) <= len(_PLACEHOLDER_DATES) else []


def _among_words(column: Column) -> list[float]:
    words = column.value_labels
    if column.declared == "ordinal":  # “Don't know” would count as a step of the scale.
        suspects = [code for code, word in words.items() if means_no_answer(word) or stands_for_a_gap(word)]
    else:
        suspects = [code for code, word in words.items() if len(word) < 12 and stands_for_a_gap(word)]
    if not suspects:
        return []
    others = [word for code, word in words.items() if code not in suspects]
    has_signs = any(not any(map(str.isalnum, word)) for word in others)
    has_numbers = any(word[:1].isdigit() and word.isalnum() for word in others)

    def fits_in(word: str) -> bool:
        """As “-” does beside “+”, and “99” beside “12b”."""
        if not any(map(str.isalnum, word)):
            return has_signs
        return has_numbers and word.isdigit()

    return [code for code in suspects if not fits_in(words[code]) and code in column.levels]


def _among_numbers(column: Column, real: list[float]) -> list[float]:
    labelled = [
        code
        for code, label in column.value_labels.items()
        if means_no_answer(label)
        and code in column.levels
        and not is_one_of_initials(label, column.value_labels.values())
    ]
    values = column.values
    if labelled or real:
        values = values[~np.isin(values, [*labelled, *real])]
    if column.declared or not _may_hold_codes(values):
        return sorted(labelled)
    codes = _codes_in(values)
    if column.value_labels and column.is_factor:  # A label makes a code a category like any other.
        codes = [code for code in codes if code not in column.value_labels]
    return sorted([*labelled, *codes])


def _is_code(value: float) -> bool:
    is_low_code = (-9 <= value < 0 and value % 1 == 0) or value in _BIOBANK_CODES
    return is_low_code or bool(_HIGH_CODE.fullmatch(_digits(abs(value))))


def _run_of_codes(inwards: Floats) -> int:
    """How many levels from one end could all be codes."""
    run = list(takewhile(lambda level: _is_code(level) or level in _CODES_IN_COMPANY, inwards))
    has_company = any(_is_code(level) and not 0 < level <= 9 for level in run)
    return len(run) if has_company or (run and _is_code(run[0])) else 0


def _may_hold_codes(values: Floats) -> bool:
    """Settles most columns without sorting them."""
    if not len(values):
        return False
    stride = len(values) // _SAMPLE + 1
    sample = values[::stride]
    extremes = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    ends = [end for end in extremes if _is_code(end) or end in _CODES_IN_COMPANY]
    if not ends and np.isin(sample, _SPIKES).sum() <= 2:
        return False
    return stride == 1 or not np.isin(ends, sample).all() or bool(_codes_in(sample, stride))


def _codes_in(values: Floats, rows_each: int = 1) -> list[float]:
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if _are_signs(levels, counts):
        levels, counts = levels[levels != -1], counts[levels != -1]
    return _at_the_ends(levels, rows_each * counts) or _spikes(levels, rows_each * counts)


def _are_signs(levels: Floats, counts: Indices) -> bool:
    """Whether nearly all rows are -1 or 1, in like numbers. Then -1 is a value, though 0 is skipped."""
    fewer, more = sorted([counts[levels == -1].sum(), counts[levels == 1].sum()])
    return bool(fewer + more >= 0.9 * counts.sum() and more < 2 * fewer)


def _at_the_ends(levels: Floats, counts: Indices) -> list[float]:
    """Codes at one end widen the range that those at the other are judged by, so each end is seen alone."""
    first = _run_of_codes(levels[levels < 0])
    last = len(levels) - _run_of_codes(levels[levels > 0][::-1])
    stop = len(levels) - _set_apart(levels[first:], counts[first:], len(levels) - last)
    start = _set_apart(-levels[:stop][::-1], counts[:stop][::-1], first)
    if start < first < stop and levels[first] >= 0:
        scale_is_lopsided = -levels[start] < levels[stop - 1]
        are_rare = 5 * counts[start:first].sum() < counts[first]
        go_with_other_codes = start and (scale_is_lopsided or are_rare)
        under_measurements = levels[first] >= 10 and np.mean(levels[first:stop] % 1 > 0) > 0.5
        if (
            go_with_other_codes
            or under_measurements
            or _ends_abruptly(levels[start:stop], counts[start:stop])
        ):
            start = first
    return [*levels[:start].tolist(), *levels[stop:].tolist()]


def _set_apart(levels: Floats, counts: Indices, candidates: int) -> int:
    """How many of the last `candidates` levels stand apart from those before them."""
    apart = 0
    for place in range(len(levels) - 1, max(len(levels) - candidates, 1) - 1, -1):
        rest, code = levels[:place], levels[place]
        gap, spread = code - rest[-1], rest[-1] - rest[0]
        if counts[:place].sum() < _FEWEST_OTHER_ROWS or not _could_follow(
            rest, code, place + 1 < len(levels)
        ):
            continue
        far = gap > 2 * spread
        in_company = place + 1 < len(levels) and abs(code) > 9 and gap > spread / 2
        if far or in_company or _chance_of_gap(levels, counts, place) < _UNLIKELY:
            apart = len(levels) - place
    return apart


def _chance_of_gap(levels: Floats, counts: Indices, place: int) -> float:
    """Roughly, that a true tail would stop short and then put its last rows on this code and its neighbours."""
    rest, beyond = levels[:place], levels[place:] - levels[place]
    gap = levels[place] - rest[-1]
    step = float(np.median(np.diff(rest))) if place > 1 else 1.0
    if gap < 1.5 * step:
        return 1.0
    neighbours = beyond <= np.arange(len(beyond)) * step + 1e-9
    rows, width = counts[place:][neighbours].sum(), neighbours.sum()
    all_jump_the_gap = (width / (width + gap / step - 1)) ** rows
    rows_at_the_edge = counts[:place][rest > rest[-1] - gap].sum()
    # One or two rows are often outliers, so more is asked of them.
    return float(all_jump_the_gap / rows_at_the_edge * (10 if rows < 3 else 1))


def _could_follow(rest: Floats, code: float, has_company: bool) -> bool:
    """Whether a survey would use this code beside these answers. Doses of 1, 2, 4 and 8 are no survey's."""
    if len(rest) == 1:
        return bool(abs(code) >= 99)
    if code > 9 or rest[-1] <= 0 or rest[0] < 0:
        return True
    if np.any(rest % 1):
        return bool(code == 9)
    is_scale = rest[0] in (0, 1) and bool(np.all(np.diff(rest) == 1))
    return is_scale and bool(code == 9 or has_company or code - rest[-1] > 2)


def _ends_abruptly(levels: Floats, counts: Indices) -> bool:
    """-1 under a long scale that starts at 0 leaves no gap, but a true tail would thin out and go on to -2."""
    is_balanced_design = counts.max() <= 1.1 * counts.min()
    is_long_scale = len(levels) > 5 and levels[-1] >= -4 * levels[0]
    if is_balanced_design or not is_long_scale:
        return False
    expected_beyond = counts[0] * min(1, counts[0] / counts[1]) / 2
    return bool(expected_beyond >= 6 or (counts[0] >= 10 and levels[-1] >= -30 * levels[0]))


def _spikes(levels: Floats, counts: Indices) -> list[float]:
    """A code such as 999 inside the range of incomes is far commoner than the values on either side."""
    spikes = []
    for place in np.flatnonzero(np.isin(levels, _SPIKES)):
        around = np.r_[counts[max(place - 10, 0) : place], counts[place + 1 : place + 11]]
        if len(around) >= 15 and counts[place] >= 5 * around.max() + 3:
            spikes.append(float(levels[place]))
    return spikes
