"""A table's columns by variable."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dagstudio.graph import DataError
from dagstudio.graph.errors import joined
from dagstudio.project import Document, edits, indicators
from dagstudio.project.settings import Pair
from dagstudio.tables.table import Column, Table


def digest(facts: str) -> str:
    return hashlib.sha256(facts.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Dataset:
    table: Table
    pairs: tuple[Pair, ...]  # variables and their columns; a variable comes once for each
    by_hand: frozenset[str]  # the variables whose column the user chose
    unbound: frozenset[str]
    captions: tuple[Pair, ...] = ()  # of the variables with several columns, whose parts are named after them

    @cached_property
    def measures(self) -> dict[str, tuple[str, ...]]:
        found: dict[str, tuple[str, ...]] = {}
        for name, title in self.pairs:
            found[name] = (*found.get(name, ()), title)
        return found

    @cached_property
    def bound(self) -> dict[str, str]:
        """The first column of each variable."""
        return {name: titles[0] for name, titles in self.measures.items()}

    @cached_property
    def _keys(self) -> dict[Pair, str]:
        """A variable's only column takes its name. Each of several gets one that no variable has."""
        keys, taken = {}, {*self.measures, *self.unbound}
        for name, title in self.pairs:
            is_only = len(self.measures[name]) == 1
            caption = dict(self.captions).get(name, name)
            keys[name, title] = name if is_only else edits.free_name(taken, f"{caption} ({title})")
            taken.add(keys[name, title])
        return keys

    @cached_property
    def sources(self) -> dict[str, Pair]:
        """The variable and the table's column behind each name that a column goes by."""
        return {key: pair for pair, key in self._keys.items()}

    def _part(self, name: str, title: str) -> Column:
        column, key = self.table.columns[title], self._keys[name, title]
        if column.repeated and name in self.by_hand:
            column = replace(column, problem=None)
        return column if key == title else replace(column, name=key)

    @cached_property
    def columns(self) -> dict[str, Column]:
        """Named for their variables. A column's problem is kept, and is raised when it is used."""
        found = {}
        for name, titles in self.measures.items():
            parts = tuple(self._part(name, title) for title in titles)
            found[name] = parts[0] if len(parts) == 1 else _composite(name, titles, parts)
        for name in sorted(self.unbound):
            if (twin := self.table.columns.get(f"{name} (1)")) and twin.repeated:
                found[name] = replace(twin, name=name)
        return found

    def gaps(self, document: Document) -> indicators.DataGaps | None:
        columns, estimand = self.table.columns, document.question.estimand
        titles = {*(title for _, title in self.pairs), estimand.time, estimand.entry, estimand.status}
        with_gaps = {title for title in columns if title in titles and np.isnan(columns[title].values).any()}
        return indicators.data_gaps(document, self.measures, with_gaps)

    def _column(self, name: str) -> Column:
        if name not in self.columns:
            raise DataError(f"The variable “{name}” has no column in the data.")
        return self.columns[name]

    def usable(self, name: str) -> Column:
        """Its one column."""
        if problem := self._column(name).problem:
            raise DataError(problem)
        return self.columns[name]

    def usable_parts(self, name: str) -> tuple[Column, ...]:
        """All its columns."""
        parts = self._column(name).parts or (self.columns[name],)
        for part in parts:
            if part.problem:
                raise DataError(part.problem)
        return parts

    @property
    def all_usable(self) -> tuple[Column, ...]:
        """A column for each variable, which may have `parts`."""
        for name in self.columns:
            self.usable_parts(name)
        return tuple(self.columns.values())

    @property
    def basis(self) -> str:
        """A fingerprint of the data as read and prepared."""
        kinds = [(name, column.declared) for name, column in self.table.columns.items()]
        facts = repr((self.table.fingerprint, self.table.reading, kinds))
        if self.table.steps:
            facts += repr([(step.name, step.expression) for step in self.table.steps])
        # Format version 1 saved fingerprints without these two fields.
        return digest(facts.replace(", missing_in=(), real_in=()", ""))


def _composite(name: str, titles: tuple[str, ...], parts: tuple[Column, ...]) -> Column:
    """Its values only show its gaps. Its problem stops any use of it that is not through its parts."""
    gaps = np.logical_or.reduce([np.isnan(part.values) for part in parts])
    problem = (
        f"“{name}” is measured by several columns ({joined(titles)}), and is used here in a way that needs "
        "one, as an exposure, an outcome or the variable of subgroups does. Keep one of its columns, "
        "or derive one from them."
    )
    return Column(name, np.where(gaps, np.nan, 0.0), declared="continuous", problem=problem, parts=parts)
