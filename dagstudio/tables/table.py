"""A table in memory. Every column is floats with NaN for missing; text becomes codes with labels."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from dagstudio.graph import DataError
from dagstudio.project.binding import loosely
from dagstudio.project.settings import COLUMN_KINDS, ColumnKind, Reading
from dagstudio.tables.preparing.operation import Step
from dagstudio.tables.summary import ColumnSummary, Description, RowFilter

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]

BASELINE = re.compile(
    r"(\W*\d+\W+)?"  # Stata's numlabel puts the code first.
    r"((no|not|non|never)\b.*|non-?\w+|un(treated|exposed)|.+[- ]free|n|f|false|control|placebo|absent|negative"
    r"|none|nein|alive|survived|censored|healthy)",
    re.I,
)
DATE_LABEL = "days since 1970"
_FEW_LEVELS = 7
_BINS = 16
_MOST_CODES = 100
_CODE_NAME = re.compile(
    r".*(code|\bid)|(\w+ )?(site|cent(re|er)|clinic|hospital|ward|practice|store|shop|branch|school|region|district"
    r"|county|state|country|village|cluster|batch|zip) ?(id|no|nr|num|number)?"
)
_AMOUNT_NAME = re.compile(r"\b(years?|months?|days?|nights?|hours?|visits?|distance|age|n|per|to|in|at)\b")


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    values: Floats
    label: str = ""
    value_labels: Mapping[float, str] = field(default_factory=dict)
    is_text: bool = False
    declared: ColumnKind | None = None
    problem: str | None = None  # why it cannot be used as it stands
    as_text: "Column | None" = None  # what a column with a problem would be as categories
    suspects: tuple[str, ...] = ()  # what may be missing codes, if that is the problem
    settled_by: tuple[ColumnKind, ...] = ()  # the kinds whose choice does away with the problem
    repeated: bool = False  # The problem is only that its header is not unique.
    note: str | None = None  # a choice that was made in reading it
    is_date: bool = False
    parts: "tuple[Column, ...]" = ()  # of a variable that is measured by several columns

    @cached_property
    def levels(self) -> Floats:
        found = np.unique(self.values)
        return found[~np.isnan(found)]

    @property
    def _varied(self) -> bool:
        """Settles most columns without sorting them."""
        return len(np.unique(self.values[:200])) > _FEW_LEVELS + 1

    @cached_property
    def kind(self) -> ColumnKind:
        if self.declared:
            return self.declared
        if not self.value_labels and self._varied:
            return "continuous"
        levels, whole = self.levels, bool(np.all(self.levels % 1 == 0))
        if len(levels) == 2 and (whole or len(self.values) >= 10):
            return "binary"
        if self.is_text or 2 * sum(level in self.value_labels for level in levels[:1000]) > len(levels):
            return "categorical"
        return (
            "ordinal" if whole and 2 < len(levels) <= min(_FEW_LEVELS, len(self.values) / 4) else "continuous"
        )

    @property
    def discrete(self) -> bool:
        return self.kind != "continuous"

    @property
    def is_factor(self) -> bool:
        """Its levels are compared one by one, not taken as a scale."""
        return self.kind in ("binary", "categorical")

    @cached_property
    def codes(self) -> Indices:
        """The place of each value among the levels."""
        return np.searchsorted(self.levels, self.values)

    @property
    def is_identifier(self) -> bool:
        """Text that hardly repeats, or whole numbers that count the rows."""
        count = len(self.values)
        if self.is_text:
            return count > 20 and len(self.levels) > count / 2
        if self.declared or count <= 20 or np.any(self.values[:50] % 1):
            return False
        named = loosely(self.name) in ("id", "seqn", "index", "rowid") or self.name.lower().endswith(
            ("_id", " id")
        )
        return named or (len(self.levels) == count and self.levels[-1] - self.levels[0] < 1.5 * count)

    @property
    def may_be_codes(self) -> bool:
        """A few whole numbers under a name such as “store_code”, which nobody has said are a quantity."""
        words = " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name))).lower()
        if self.declared or self.problem or not _CODE_NAME.fullmatch(words) or _AMOUNT_NAME.search(words):
            return False
        are_few = 2 < len(self.levels) <= min(_MOST_CODES, len(self.values) / 4)
        return are_few and not self.is_factor and not np.any(self.levels % 1)

    @property
    def baseline(self) -> float:
        """The level that others are compared with: one called “no”, “control” or the like, or else the first."""
        return float(
            next(
                (level for level in self.levels if BASELINE.fullmatch(self.value_labels.get(level, ""))),
                self.levels[0],
            )
        )

    @property
    def has_plain_baseline(self) -> bool:
        """Whether anyone would pick the same one."""
        return bool(BASELINE.fullmatch(self.level_name(self.baseline))) or (
            self.baseline == 0 and not self.is_text
        )

    def level_name(self, value: float) -> str:
        return self.value_labels.get(value, f"{value:.12g}")

    def value_of(self, text: str) -> float:
        """The level that a user means, or any number for a continuous column."""
        levels = self.levels if self.discrete else ()
        # Labels come first, as the label “1” may belong to the code 2.
        for level in levels:
            if text.casefold() == self.level_name(level).casefold():
                return float(level)
        try:
            if (
                not self.is_text
                and np.isfinite(value := float(text))
                and (not self.discrete or value in self.levels)
            ):
                return value
        except ValueError:
            pass
        wanted = (
            f"one of {', '.join(map(self.level_name, self.levels[:12]))}" if self.discrete else "a number"
        )
        raise DataError(f"“{text}” is not a value of “{self.name}”. Use {wanted}.")

    def taken(self, rows: Indices | NDArray[np.bool_] | slice, name: str | None = None) -> "Column":
        """Some rows. The kind stays what it is in the whole table."""
        return Column(
            name or self.name, self.values[rows], self.label, self.value_labels, self.is_text, self.kind
        )

    def with_values(self, values: Floats) -> "Column":
        return Column(self.name, values, declared=self.kind)

    @property
    def possible_kinds(self) -> list[ColumnKind]:
        count = 3 if self._varied and not self.as_text else len((self.as_text or self).levels)
        fits = {
            "continuous": not self.is_text and self._labelled_numbers is None,
            "binary": count == 2,
            "ordinal": count > 2,
            "categorical": True,
        }
        return [kind for kind in COLUMN_KINDS if fits[kind] and (kind == "categorical" or not self.as_text)]

    def as_kind(self, kind: ColumnKind) -> "Column":
        if kind not in self.possible_kinds:
            raise DataError(
                self.problem
                or f"“{self.name}” cannot be {kind}; it can be {' or '.join(self.possible_kinds)}."
            )
        column = self.as_text or self
        if kind in self.settled_by:
            column = replace(self, problem=None, suspects=(), settled_by=())
        return replace(
            column, declared="binary" if kind == "categorical" and len(column.levels) == 2 else kind
        )

    @cached_property
    def _labelled_numbers(self) -> Floats | None:
        """What the levels stand for, if their labels are other numbers: Stata codes “0” and “1” as 1 and 2."""
        if self.is_text or not self.value_labels:
            return None
        try:
            numbers = np.array([float(self.value_labels.get(level, "")) for level in self.levels])
        except ValueError:
            return None
        return numbers if np.isfinite(numbers).all() and np.any(numbers != self.levels) else None

    def _mean(self, present: Floats) -> float | None:
        """None for categories, as the mean of their codes says nothing."""
        if self.is_text or not len(present):
            return None
        if self._labelled_numbers is not None:
            return float(self._labelled_numbers[np.searchsorted(self.levels, present)].mean())
        if self.value_labels and self.is_factor and not set(self.levels) <= {0, 1}:
            return None
        return float(present.mean())

    def summary(self) -> ColumnSummary:
        present = self.values[complete_rows([self])]
        if self.discrete:
            histogram = np.bincount(np.searchsorted(self.levels, present))[: 2 * _BINS]
        elif len(present) and (span := present.max() - (lowest := present.min())):
            histogram = np.bincount(((present - lowest) * ((_BINS - 1e-6) / span)).astype(int))
        else:
            histogram = np.array([len(present)])
        return ColumnSummary(
            self.name,
            self.kind,
            len(self.values) - len(present),
            self._mean(present),
            self.label,
            len(self.levels) if self.discrete else None,
            [self.level_name(level) for level in self.levels[:50]] if self.discrete else [],
            self.problem,
            list(self.suspects),
            histogram.tolist(),
            self.possible_kinds,
            self.is_identifier,
            self.may_be_codes,
        )


@dataclass(frozen=True)
class Origin:
    """Where a table's cells are in its file, so that a script can read the same ones. Places count from 0."""

    places: Mapping[str, int] = field(default_factory=dict)  # of the columns
    missing: Mapping[str, Sequence[str]] = field(default_factory=dict)  # each column's declared codes
    width: int = 0
    lines_above: int = 0
    left_out: Sequence[int] = ()  # rows under the header that hold something other than data


@dataclass(frozen=True, eq=False)
class Table:
    columns: Mapping[str, Column]
    notes: Sequence[str] = ()
    reading: Reading = field(default_factory=Reading)
    sheets: Sequence[str] = ()
    fingerprint: str = ""
    path: str = ""
    simulated: bool = False
    origin: Origin = field(default_factory=Origin)
    steps: Sequence[Step] = ()  # the derived columns and filters that it has been through
    filters: Sequence[RowFilter] = ()
    measures: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # a caller's, by variable

    @staticmethod
    def of(columns: Iterable[Column]) -> "Table":
        return Table({column.name: column for column in columns})

    @property
    def rows(self) -> int:
        return len(next(iter(self.columns.values())).values) if self.columns else 0

    def find(self, name: str) -> Column:
        """By its name, forgiving case and separators where that is unambiguous."""
        alike = (
            [self.columns[name]]
            if name in self.columns
            else [c for c in self.columns.values() if loosely(c.name) == loosely(name)]
        )
        if len(alike) != 1:
            repeated = self.columns.get(f"{name} (1)")
            raise DataError(
                repeated.problem if repeated and repeated.problem else f"The data have no column “{name}”."
            )
        return alike[0]

    def usable(self, name: str) -> Column:
        column = self.find(name)
        if column.problem:
            raise DataError(column.problem)
        return column

    def with_kinds(self, kinds: Iterable[tuple[str, ColumnKind]]) -> "Table":
        changed = [self.find(name).as_kind(kind) for name, kind in kinds]
        return replace(self, columns={**self.columns, **{column.name: column for column in changed}})

    def describe(self) -> Description:
        summaries = [column.summary() for column in self.columns.values()]
        return Description(
            self.rows,
            summaries,
            list(self.notes),
            self.fingerprint,
            self.reading,
            list(self.sheets),
            list(self.filters),
        )


def complete_rows(columns: Iterable[Column]) -> NDArray[np.bool_] | slice:
    """A slice where nothing is missing, so that nothing is copied."""
    gaps = [gap for column in columns if (gap := np.isnan(column.values)).any()]
    return ~np.logical_or.reduce(gaps) if gaps else slice(None)


def require_variation(column: Column) -> None:
    if not len(column.values):
        raise DataError(f"No row is complete in “{column.name}” and the variables used with it.")
    if column.values.min() == column.values.max():
        raise DataError(
            f"“{column.name}” is constant in the rows used: it is always {column.level_name(column.values[0])}."
        )
