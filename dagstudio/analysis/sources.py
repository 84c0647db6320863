"""The table that a link or a simulation stands for. It stays in its process from one job to the next."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from dagstudio.disk import Stamp, file_stamp
from dagstudio.graph import DataError
from dagstudio.project.settings import ColumnKind, DataLink, Preparation, Reading, Simulation, revised
from dagstudio.simulation.model import StructuralModel
from dagstudio.tables.preparing.steps import prepared
from dagstudio.tables.table import Table


@lru_cache(maxsize=1)
def _file(path: str, stamp: Stamp | None, reading: Reading) -> Table:
    from dagstudio.tables.loading import load

    return load(Path(path), reading)


@lru_cache(maxsize=1)
def _simulated(simulation: Simulation) -> Table:
    table = StructuralModel(simulation.model).sample(simulation.rows, simulation.seed)
    return replace(table, fingerprint=f"simulated:{simulation.fingerprint}")


@lru_cache(maxsize=1)
def _with_kinds(table: Table, kinds: tuple[tuple[str, ColumnKind], ...]) -> Table:
    return table.with_kinds((name, kind) for name, kind in kinds if name in table.columns)


@lru_cache(maxsize=2)  # A preview must not push out the document's own table.
def _prepared(table: Table, preparation: Preparation, kinds: tuple[tuple[str, ColumnKind], ...]) -> Table:
    return prepared(table, preparation, kinds)


def table_of(source: DataLink | Simulation | None) -> Table:
    if source is None:
        raise DataError(
            "There are no data yet. Open a file, or simulate from the diagram, in the Data panel."
        )
    if isinstance(source, Simulation):
        return _with_kinds(_simulated(revised(source, kinds=())), source.kinds)
    table = _file(source.path, file_stamp(source.path), source.reading)
    return _prepared(table, source.preparation, source.kinds)
