"""What a plan knows of its study's design, and what is found about it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from dagstudio.causal.designs import InTarget
from dagstudio.tables.table import Column


@dataclass(frozen=True, eq=False)
class TargetRows:
    """The rows of a table that stand for the target population."""

    mark: str  # the selected variable, whose column tells the study's rows from the others
    is_nested: bool  # The study was selected from these rows, and is among them.
    columns: Mapping[str, Column]  # by variable, if it has any values here
    weights: Column | None
    cluster: Column | None
    rows: int

    @property
    def recorded(self) -> InTarget:
        complete = (name for name, column in self.columns.items() if not np.isnan(column.values).any())
        return InTarget(frozenset(complete), frozenset(self.columns))

    def where(self, name: str, level: float) -> "TargetRows":
        rows = np.flatnonzero(self.columns[name].values == level)
        return replace(
            self,
            columns={key: column.taken(rows) for key, column in self.columns.items()},
            weights=self.weights.taken(rows) if self.weights else None,
            cluster=self.cluster.taken(rows) if self.cluster else None,
            rows=len(rows),
        )


@dataclass(frozen=True, eq=False)
class Transported:
    target: TargetRows
    carried: tuple[str, ...]  # the variables whose distribution is taken from the target


@dataclass(frozen=True)
class CaseControl:
    """Its contrasts are logarithms of odds ratios."""


Design: TypeAlias = Transported | CaseControl


@dataclass(frozen=True)
class BeyondTheStudy:
    share: float  # of the target population
    variable: str | None  # None if it is only their combination that is rare in the study


@dataclass(frozen=True)
class TargetGaps:
    dropped: int
    variable: str  # the one that is missing most often
    guides: tuple[str, ...] = ()  # The complete rows are weighted to be like all the rows in these.


@dataclass(frozen=True)
class FewCases:
    count: int  # of cases or of controls, whichever are fewer


@dataclass(frozen=True)
class CarriedOver:
    target_rows: int
    effective_rows: float  # of the study, once it is weighted to the target


DesignDoubt: TypeAlias = BeyondTheStudy | TargetGaps | FewCases
