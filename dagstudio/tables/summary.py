"""What there is to say about a table, in plain Python, so that the window needs no numpy to hold it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from dagstudio.graph import DataError
from dagstudio.project.settings import ColumnKind, Reading

HOW_TO_SETTLE = " Say whether that is so in the Data panel, or with --missing-in or --real-in COLUMN CODE."


class SheetNeeded(DataError):
    """Its arguments are the message and the sheets to choose from."""

    def __str__(self) -> str:
        return str(self.args[0])


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    kind: ColumnKind
    missing: int
    mean: float | None
    label: str
    distinct: int | None  # unless continuous
    levels: list[str]  # the first few, unless continuous
    problem: str | None
    suspects: list[str]  # what may be missing codes, if that is the problem
    histogram: list[int] = field(repr=False)
    kinds: list[ColumnKind] = field(repr=False)  # that it could be given
    is_identifier: bool = field(default=False, repr=False)
    may_be_codes: bool = field(default=False, repr=False)


@dataclass(frozen=True)
class RowFilter:
    """What a filter did."""

    expression: str
    before: int
    kept: int
    unknown: int  # the rows that were left out as the condition is missing in them
    columns: list[str]  # that it depends on, through derived columns too
    shared_with: Mapping[str, list[str]] = field(
        default_factory=dict
    )  # other derived columns made from some of those

    @property
    def sentence(self) -> str:
        sentence = f"The filter “{self.expression}” keeps {self.kept:,} of {self.before:,} rows."
        if self.unknown:
            sentence += f" It leaves out {self.unknown:,} for lack of a value."
        return sentence


@dataclass(frozen=True)
class Description:
    rows: int
    columns: list[ColumnSummary]
    notes: list[str]
    fingerprint: str
    reading: Reading = field(repr=False)  # with everything that was worked out filled in
    sheets: list[str] = field(repr=False)
    filters: list[RowFilter] = field(default_factory=list)


@dataclass(frozen=True)
class Preview:
    """What one derived column or filter would do."""

    sentence: str
    columns: list[tuple[str, list[str]]]  # the first rows of its result, and of what it uses
    applied: RowFilter | None = None
