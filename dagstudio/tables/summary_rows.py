"""Rows of means, totals and the like at either end of a table. They are known by their values.

A row's numbers must equal statistics of the rows between, to the digits shown. A real row may do that by
luck, so the luck needed is worked out, and less is asked of a row that also looks out of place.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np

from dagstudio.tables.table import Column, Floats, Indices

_DEEPEST = 12
_FEWEST_ROWS = 3
_SAMPLE = 2000
_COLUMNS = 40  # More would add time and no certainty.
_TOTAL = re.compile(
    r"(grand |sub)?totals?|sum|summe|gesamt\w*|insgesamt|totale|totaal|totalt|somme|suma|soma|summa|razem"
    r"|итого|всего|合计|合計|总计|합계",
)
_AVERAGE = re.compile(r"mean|average|mittelwert|durchschnitt|moyenne|promedio|gemiddelde|среднее|平均值?")
_OTHER_STATISTIC = re.compile(
    r"avg|m|m[eé]dia|m[eé]dian[ae]?|s ?d|s ?e|sem|st(an)?d(ard)? ?(dev\w*|err\w*)?|varian\w+|var|min(imum)?"
    r"|max(imum)?|count|n|anzahl|range|iqr|q[13]|(25|50|75)%"
)
_NOT_WORKED_OUT = re.compile(r"mode|skew(ness)?|kurtosis|cv|missing|\w* ?9\d ?% ?(ci|\w+ \w+)( \w+)?")


@dataclass(frozen=True)
class Numbers:
    """One column of the rows that a summary would be of."""

    cells: Floats

    @cached_property
    def present(self) -> Floats:
        return self.cells[~np.isnan(self.cells)]

    @cached_property
    def statistics(self) -> dict[str, float]:
        values, count = self.present, len(self.present)
        if count < 2:
            return {}
        lowest, lower, median, upper, highest = np.percentile(values, [0, 25, 50, 75, 100])
        deviation = values.std(ddof=1)
        return {
            "sum": values.sum(),
            "mean": values.mean(),
            "percentage": 100 * values.mean(),
            "sd": deviation,
            "population sd": values.std(),
            "variance": deviation**2,
            "standard error": deviation / count**0.5,
            "median": median,
            "min": lowest,
            "max": highest,
            "lower quartile": lower,
            "upper quartile": upper,
            "iqr": upper - lower,
            "range": highest - lowest,
            "count": count,
            "rows": len(self.cells),
        }

    def equal_to(self, value: float) -> set[str]:
        """The statistics that would be written as this value."""
        slack = _rounding(value)
        return {
            name
            for name, exact in self.statistics.items()
            # A total may be of the values before they were rounded.
            if abs(value - exact) <= slack + abs(exact) * (1e-4 if name == "sum" else 1e-9)
        }

    def chance_of(self, value: float) -> float:
        """That a real row has this value, to its digits."""
        if not self.statistics:
            return 1.0
        slack = _rounding(value)
        seen = float(np.mean(np.abs(self.present - value) <= slack))
        smooth = min(1.0, slack / self.statistics["sd"]) if self.statistics["sd"] else 1.0
        outside = max(self.statistics["min"] - value, value - self.statistics["max"]) - slack
        is_out_of_step = value % 1 and not np.any(self.present[:_SAMPLE] % 1)
        if is_out_of_step or outside > self.statistics["range"] / 2:
            smooth /= 100
        if len(self.present) >= 20 and outside > 5 * self.statistics["range"] > 0:  # as a count of ones is
            smooth /= 100
        return max(seen, smooth)


def _rounding(value: float) -> float:
    decimals = np.format_float_positional(value, precision=12, fractional=False, trim="-").partition(".")[2]
    return 0.5 * 10.0 ** -len(decimals)


def _shape(word: str) -> tuple[bool, bool]:
    return any(map(str.isdigit, word)), word.isupper()


class _Edges:
    def __init__(self, columns: Sequence[Column], after_gap: Indices) -> None:
        self.rows = len(columns[0].values)
        self._after_gap = after_gap
        self._numeric = [column for column in columns if not column.is_text][:_COLUMNS]
        self._columns = columns[:_COLUMNS]
        margin = min(_DEEPEST, self.rows // 4)
        self._middle = slice(margin, self.rows - margin, self.rows // _SAMPLE + 1)
        self._typical = [Numbers(column.values[self._middle]) for column in self._numeric]
        self._bodies: dict[tuple[int, int], list[Numbers]] = {}
        self._odd: dict[int, int] = {}

    def label(self, row: int) -> str:
        """The row's first words, unless other rows have them too."""
        for column in self._columns:
            words = column if column.is_text else column.as_text
            is_word = column.is_text or np.isnan(column.values[row])
            # A quartile's “25%” passes for a number among row numbers.
            is_word = is_word or (words is not None and words.level_name(words.values[row]).endswith("%"))
            if words and is_word and np.count_nonzero(words.values == words.values[row]) in (1, 2):
                return words.level_name(words.values[row])
        return ""

    def _name(self, row: int) -> str:
        """“Total (n=200):” is “total”."""
        return re.sub(r"\(.*\)|\bn ?= ?\d+|[.:,]", "", self.label(row).casefold()).strip()

    def _is_named(self, row: int) -> bool:
        name = self._name(row)
        return any(
            pattern.fullmatch(name) for pattern in (_TOTAL, _AVERAGE, _OTHER_STATISTIC, _NOT_WORKED_OUT)
        )

    def _odd_cells(self, row: int) -> int:
        if row not in self._odd:
            self._odd[row] = sum(self._is_odd_cell(column, row) for column in self._columns)
        return self._odd[row]

    def _is_odd(self, row: int) -> bool:
        return self._odd_cells(row) > 0

    def _is_odd_cell(self, column: Column, row: int) -> bool:
        """A gap where there are none, or a word unlike the others."""
        value, others = column.values[row], column.values[self._middle]
        if np.isnan(value):
            is_stray_word = column.as_text is not None and not np.isnan(column.as_text.values[row])
            return is_stray_word or not np.isnan(others).any()
        if not column.is_text or value in others:
            return False
        words = Counter(column.level_name(other) for other in others[:200] if not np.isnan(other))
        has_few_levels = 4 * len(words) <= words.total()
        return has_few_levels or _shape(column.level_name(value)) not in set(map(_shape, words))

    def _stands_out(self, row: int) -> bool:
        is_set_off = any(row >= start >= self.rows - _DEEPEST for start in self._after_gap[-3:])
        return is_set_off or self._is_odd(row) or self._is_named(row)

    def _cells(self, row: int, body: list[Numbers]) -> list[tuple[float, Numbers]]:
        pairs = zip((float(column.values[row]) for column in self._numeric), body, strict=True)
        return [(value, numbers) for value, numbers in pairs if not np.isnan(value)]

    def depth(self, rows: range) -> int:
        """How many of these rows could be summaries, going by a sample. Nearly always none."""
        for count, row in enumerate(rows):
            if not (self._stands_out(row) or self._is_near_a_statistic(row)):
                return count
        return len(rows)

    def _is_near_a_statistic(self, row: int) -> bool:
        cells = [cell for cell in self._cells(row, self._typical) if cell[1].statistics]
        shared = {"centre", "spread", "low", "high", "count"}
        for value, numbers in cells:
            known = numbers.statistics
            slack = _rounding(value) + known["sd"] * (0.2 + 3 / known["count"] ** 0.5)
            near = {
                "centre": min(abs(value - known["mean"]), abs(value - known["median"])) <= slack,
                "spread": abs(value - known["sd"]) <= slack,
                "count": self.rows / 2 <= value <= self.rows,
                "low": value <= known["min"],
                "high": value >= known["max"] or value < 0 > known["mean"],
            }
            shared = {kind for kind in shared if near[kind]}
            if not shared:
                return False
        return prod(numbers.chance_of(value) for value, numbers in cells) < 1e-2

    def _luck(self, row: int, start: int, stop: int) -> float | None:
        """The chance that a real row equals statistics as this one does, or None if it does not."""
        if (start, stop) not in self._bodies:
            self._bodies = {(start, stop): [Numbers(column.values[start:stop]) for column in self._numeric]}
        cells = self._cells(row, self._bodies[start, stop])
        # Under a label, a few cells may be worked out in ways that we do not know.
        spare = len(cells) // 3 if self._stands_out(row) else 0
        matches = []
        for value, numbers in cells:
            if names := numbers.equal_to(value):
                matches.append((names, numbers.chance_of(value)))
            elif (spare := spare - 1) < 0:
                return None
        if not matches:
            return None
        is_one_statistic = bool(set.intersection(*(names for names, _ in matches)))
        choices = 4 if self._is_odd(row) and self.label(row) else 16
        luck = prod(chance if is_one_statistic else min(1.0, choices * chance) for _, chance in matches)
        # Columns move together, so a row of zeros is likelier than its cells suggest.
        twins = np.logical_and.reduce([numbers.cells == value for value, numbers in cells])
        return max(luck * 100 ** (len(cells) - len(matches)), float(twins.mean()))

    def _is_summary(self, row: int, start: int, stop: int, has_company: bool = False) -> bool:
        name, luck = self._name(row), self._luck(row, start, stop)
        first = self._columns[0].as_text or self._columns[0]
        is_title = first.is_text and np.count_nonzero(first.values == first.values[row]) == 1
        is_title = is_title and first.level_name(first.values[row]) == self.label(row)
        if is_title and _AVERAGE.fullmatch(name):  # It may be weighted.
            return True
        if is_title and _TOTAL.fullmatch(name):  # Total is also a company.
            cells = self._cells(row, self._bodies[start, stop])
            exceeds = any(value > numbers.statistics.get("max", value) for value, numbers in cells)
            if exceeds or self._is_odd(row):
                return True
        is_heading = is_title and all(np.isnan(column.values[row]) for column in self._columns[1:])
        if has_company and (is_heading or _NOT_WORKED_OUT.fullmatch(name)):
            return True
        if luck is None:
            return False
        if self._is_named(row):
            return has_company or luck < (0.1 if self._is_odd(row) else 0.02)
        if self._is_odd(row) and self.label(row):
            if has_company:
                return luck < 0.2
            return luck < (0.02 if self._odd_cells(row) > 1 else 0.005)
        if self._stands_out(row):
            return luck < 5e-4
        return luck < (5e-3 if has_company else 1e-6)

    def are_summaries(self, rows: range, start: int, stop: int) -> bool:
        """`rows` go outwards from the data, which run from `start` to `stop`."""
        sure = [row for row in rows if self._is_summary(row, start, stop)]
        if not sure:
            return False
        for row in rows:
            is_beyond = rows.index(row) > rows.index(sure[0])
            if row in sure or (is_beyond and self._stands_out(row)):
                continue
            if not self._is_summary(row, start, stop, has_company=True):
                return False
        return True


def summary_rows(columns: Sequence[Column], after_gap: Indices) -> dict[int, str]:
    """Their places and labels. `after_gap` lists the rows that follow an empty one."""
    edges = _Edges(columns, after_gap)
    count = edges.rows
    deepest = max(0, min(_DEEPEST, count - _FEWEST_ROWS))
    most_above = edges.depth(range(deepest))
    most_below = edges.depth(range(count - 1, count - 1 - deepest, -1))
    splits = [(above, below) for above in range(most_above + 1) for below in range(most_below + 1)]
    for above, below in sorted(splits, key=sum, reverse=True):
        stop = count - below
        blocks = [block for block in (range(above - 1, -1, -1), range(stop, count)) if block]
        if stop - above >= _FEWEST_ROWS and all(edges.are_summaries(block, above, stop) for block in blocks):
            return {row: edges.label(row) for block in blocks for row in sorted(block)}
    return {}
