"""A table from what a caller gives: a data frame, the path of a file, or nothing, for the model's own data."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from dagstudio.analysis.sources import table_of
from dagstudio.api.options import Names, names_in
from dagstudio.disk import same_file
from dagstudio.graph import DataError
from dagstudio.project import Document
from dagstudio.project.settings import ColumnKind, Preparation, Reading, overridden
from dagstudio.tables.preparing.steps import prepared
from dagstudio.tables.table import Table

READING_OPTIONS = (*Reading.__struct_fields__, "categorical", "continuous", "derive", "where", "measure")


def load(
    data: Any,
    model: Document | None = None,
    *,
    categorical: Names = None,
    continuous: Names = None,
    derive: Any = None,
    where: Names = None,
    measure: Any = None,
    **options: Any,
) -> Table:
    """Where `data` is the model's own linked file, or None, the model's reading choices are the defaults.

    The model's derived columns and filters apply to whichever file or data frame is given.
    """
    link = model.data if model else None
    is_path = isinstance(data, str | os.PathLike)
    own = link if link and (data is None or (is_path and same_file(data, link.path))) else None
    missing = tuple(map(str, names_in(options.pop("missing", None)))) or None
    missing_in, real_in = (
        _pairs(key, options.pop(key, None), "a column and a code, such as [('age', 99)]")
        for key in ("missing_in", "real_in")
    )
    reading = overridden(own.reading if own else Reading(), options | {"missing": missing})
    reading = reading.settling(missing_in, real_in)
    saved, kinds = link.preparation if link else Preparation(), own.kinds if own else ()
    if data is None and model and not (own and not model.simulation):
        table, saved, kinds = table_of(model.simulation), Preparation(), ()
    elif own or is_path:
        from dagstudio.tables.loading import load as load_file

        table = load_file(Path(own.path if own else data), reading)
        if own and own.fingerprint not in ("", table.fingerprint):
            table = replace(
                table, notes=[*table.notes, "The data file has changed since the document was linked to it."]
            )
    elif isinstance(data, Table):
        table, saved = data, Preparation()  # It has been through here before.
    elif hasattr(data, "iloc") and hasattr(data, "columns"):
        from dagstudio.tables.binary_files import from_frame

        table = from_frame(data, reading)
    else:
        raise DataError("The data must be a pandas data frame or the path of a file.")
    for name, _ in (*missing_in, *real_in):
        table.find(name)  # A misspelt column would leave its codes in.
    chosen: list[tuple[str, ColumnKind]] = [(name, "categorical") for name in names_in(categorical)]
    chosen += [(name, "continuous") for name in names_in(continuous)]
    table = prepared(table, _with_options(saved, derive, where), [*kinds, *chosen]).with_kinds(chosen)
    return _with_measures(table, model, measure) if measure else table


def _with_measures(table: Table, model: Document | None, measure: Any) -> Table:
    if isinstance(measure, Mapping):
        measure = [(name, column) for name, columns in measure.items() for column in names_in(columns)]
    owners: dict[str, str] = {}
    for name, title in _pairs("measure", measure, "a variable and a column, such as [('income', 'wage')]"):
        column = table.find(title).name
        if model and name not in model.variables:
            model.graph.require([name])
        if model and all(name in one.graph.roles.latent for one in model.diagrams):
            raise DataError(f"“{name}” is unobserved in the diagram, so no column can measure it.")
        if owners.setdefault(column, name) != name:
            raise DataError(f"The column “{column}” cannot measure both “{owners[column]}” and “{name}”.")
    measures = {name: tuple(one for one in owners if owners[one] == name) for name in owners.values()}
    return replace(table, measures={**table.measures, **measures})


def named_for_variables(table: Table) -> Table:
    """For a search, whose variables are the columns themselves."""
    for name, titles in table.measures.items():
        if len(titles) > 1:
            raise DataError(f"A search takes one column for each variable, and “{name}” has {len(titles)}.")
    names = {titles[0]: name for name, titles in table.measures.items()}
    kept = (one for title, one in table.columns.items() if title in names or title not in table.measures)
    renamed = [replace(one, name=names[one.name]) if one.name in names else one for one in kept]
    return replace(table, columns={one.name: one for one in renamed}, measures={})


def _with_options(saved: Preparation, derive: Any, where: Names) -> Preparation:
    """The options add to what is saved, except that a derived column replaces a saved one of its name."""
    pairs = list(derive.items()) if isinstance(derive, Mapping) else derive
    given = overridden(
        Preparation(), {"derived": pairs, "filters": [where] if isinstance(where, str) else where}
    )
    replacements, saved_names = dict(given.derived), dict(saved.derived)
    derived = [(name, replacements.get(name, expression)) for name, expression in saved.derived]
    derived += [pair for pair in given.derived if pair[0] not in saved_names]
    return Preparation(tuple(derived), tuple(dict.fromkeys([*saved.filters, *given.filters])))


def _pairs(option: str, pairs: Any, meaning: str) -> list[tuple[str, str]]:
    pairs = list(pairs or ())
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise DataError(f"{option} must be a list of pairs of {meaning}.")
    return [(str(first), str(second)) for first, second in pairs]


def take_reading(options: dict[str, Any]) -> dict[str, Any]:
    """Takes the options that are about reading out of `options`."""
    return {key: options.pop(key) for key in READING_OPTIONS if key in options}


def load_if_given(data: Any, model: Document, reading: dict[str, Any]) -> Table | None:
    """None leaves it to the model: its own data, or none at all."""
    return None if data is None and not reading else load(data, model, **reading)
