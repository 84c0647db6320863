"""A table's columns by variable."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

from dagstudio.graph import DataError
from dagstudio.project.settings import Pair
from dagstudio.tables.table import Column, Table


def digest(facts: str) -> str:
    return hashlib.sha256(facts.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Dataset:
    table: Table
    pairs: tuple[Pair, ...]  # variables and their columns
    by_hand: frozenset[str]  # the variables whose column the user chose
    unbound: frozenset[str]

    @cached_property
    def bound(self) -> dict[str, str]:
        return dict(self.pairs)

    @cached_property
    def columns(self) -> dict[str, Column]:
        """Named for their variables. A column's problem is kept, and is raised when it is used."""
        found = {}
        for name, title in self.pairs:
            column = self.table.columns[title]
            if column.repeated and name in self.by_hand:
                column = replace(column, problem=None)
            found[name] = column if name == title else replace(column, name=name)
        for name in sorted(self.unbound):
            if (twin := self.table.columns.get(f"{name} (1)")) and twin.repeated:
                found[name] = replace(twin, name=name)
        return found

    def usable(self, name: str) -> Column:
        if name not in self.columns:
            raise DataError(f"The variable “{name}” has no column in the data.")
        if problem := self.columns[name].problem:
            raise DataError(problem)
        return self.columns[name]

    @property
    def basis(self) -> str:
        """A fingerprint of the data as read and prepared."""
        kinds = [(name, column.declared) for name, column in self.table.columns.items()]
        facts = repr((self.table.fingerprint, self.table.reading, kinds))
        if self.table.steps:
            facts += repr([(step.name, step.expression) for step in self.table.steps])
        # Format version 1 saved fingerprints without these two fields.
        return digest(facts.replace(", missing_in=(), real_in=()", ""))
