"""The table that a document stands on, and its columns by variable."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeVar

from dagstudio.checks.check import CheckResult, check
from dagstudio.disk import file_stamp
from dagstudio.estimation.estimate import Estimation
from dagstudio.estimation.plan import Planner
from dagstudio.formats import dagitty
from dagstudio.graph import DataError
from dagstudio.present.words import Words
from dagstudio.project import Document, binding
from dagstudio.project.settings import DataLink, EstimateSettings, Reading, Simulation, TestName, revised
from dagstudio.simulation.model import StructuralModel
from dagstudio.tables.summary import Description
from dagstudio.tables.table import Column, Table

Result = TypeVar("Result")


@lru_cache(maxsize=1)
def _file(path: str, stamp: object, reading: Reading) -> Table:
    from dagstudio.tables.loading import load

    return load(Path(path), reading)


@lru_cache(maxsize=2)
def true_model(text: str) -> StructuralModel:
    return StructuralModel(dagitty.read(text))


@lru_cache(maxsize=1)
def _simulated(text: str, rows: int, seed: int) -> Table:
    digest = hashlib.sha256(f"{rows} {seed} {text}".encode()).hexdigest()
    return replace(true_model(text).sample(rows, seed), fingerprint=f"simulated:{digest}")


@lru_cache(maxsize=1)
def _with_kinds(table: Table, kinds: Any) -> Table:
    return table.with_kinds((name, kind) for name, kind in kinds if name in table.columns)


def table_of(source: DataLink | Simulation | None) -> Table:
    """Kept from one job to the next, so that the worker never needs the table sent to it."""
    if source is None:
        raise DataError(
            "There are no data yet. Open a file, or simulate from the diagram, in the Data panel."
        )
    if isinstance(source, Simulation):
        return _with_kinds(_simulated(source.model, source.rows, source.seed), source.kinds)
    return _with_kinds(_file(source.path, file_stamp(source.path), source.reading), source.kinds)


def describe(source: DataLink | Simulation) -> Description:
    return table_of(source).describe()


def cells(source: DataLink | Simulation, start: int, count: int) -> list[list[str]]:
    """Some rows as text, column by column."""
    columns = table_of(source).columns.values()
    shown = (column.as_text or column for column in columns)
    return [
        [column.level_name(value) if value == value else "" for value in column.values[start : start + count]]
        for column in shown
    ]


def export(source: Simulation, path: Path) -> None:
    from dagstudio.tables.writing import write_table

    write_table(table_of(revised(source, kinds=())), path)


class Dataset:
    def __init__(self, document: Document, table: Table | None = None) -> None:
        self.document, self.simulation = document, None if table else document.study.simulation
        self.table = table or table_of(document.study.source)
        self.bound = binding.bind(document, self.table.columns)

    @cached_property
    def columns(self) -> dict[str, Column]:
        """Named for their variables. A column's problem is kept, and is raised when it is used."""
        found = {}
        for name, title in self.bound.items():
            column = self.table.columns[title]
            chosen = column.repeated and binding.COLUMN in self.document.nodes[name].attributes
            found[name] = (
                column
                if name == title and not chosen
                else replace(column, name=name, problem=None if chosen else column.problem)
            )
        for name in self.document.nodes.keys() - found.keys() - self.document.graph.roles.latent:
            if (twin := self.table.columns.get(f"{name} (1)")) and twin.repeated:
                found[name] = replace(twin, name=name)
        return found

    def usable(self, name: str) -> Column:
        if name not in self.columns:
            raise DataError(f"The variable “{name}” has no column in the data.")
        if problem := self.columns[name].problem:
            raise DataError(problem)
        return self.columns[name]

    def check(self, test: TestName | None, seed: int = 1) -> CheckResult:
        return check(self.document.graph, {name: self.usable(name) for name in self.columns}, test, seed)

    def estimation(
        self, settings: EstimateSettings, explicit: bool = False, allow_biased: bool = False
    ) -> Estimation:
        document = self.document
        planner = Planner(
            document.graph,
            document.study.effect,
            self.columns,
            settings,
            (document.pinned("in"), document.pinned("out")),
            Words(document.labels),
        )
        weights, cluster = (
            self.table.usable(name) if name else None for name in (settings.weights, settings.cluster)
        )
        return Estimation(
            planner, self.columns, settings, weights, cluster, explicit, allow_biased, self.table.simulated
        )

    @property
    def data_basis(self) -> str:
        """A fingerprint of the data as read."""
        kinds = [(name, column.declared) for name, column in self.table.columns.items()]
        facts = repr((self.table.fingerprint, self.table.reading, kinds))
        # Results that were kept before a column could have codes of its own stay current.
        return hashlib.sha256(facts.replace(", missing_in=(), real_in=()", "").encode()).hexdigest()[:16]

    @property
    def basis(self) -> str:
        """A fingerprint of all that a kept estimate rests on. What is adjusted now is not part of it."""
        graph = self.document.graph.to_json() | {"adjusted": None}
        return hashlib.sha256(
            repr((self.data_basis, graph, sorted(self.bound.items()))).encode()
        ).hexdigest()[:16]

    def remembered(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """For the panels: turning a page or a topic must not compute a result again."""
        document = self.document
        slot = _slot(
            self.table,
            document.graph,
            tuple(sorted(self.bound.items())),
            document.study.effect,
            document.pinned("in"),
            document.pinned("out"),
            tuple(document.labels.items()),
            key,
        )
        if not slot:
            slot.append(compute())
        result: Result = slot[0]
        return result


@lru_cache(maxsize=2)
def _slot(*key: Hashable) -> list[Any]:
    return []
