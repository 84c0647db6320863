"""A table with its derived columns, and with only the rows that its filters keep."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dagstudio.graph import DataError
from dagstudio.project.settings import ColumnKind, Preparation
from dagstudio.tables.preparing.checking import checked
from dagstudio.tables.preparing.evaluation import evaluate
from dagstudio.tables.preparing.operation import Step
from dagstudio.tables.summary import RowFilter
from dagstudio.tables.table import DATE_LABEL, Column, Table

Kinds = Sequence[tuple[str, ColumnKind]]


def prepared(table: Table, preparation: Preparation, kinds: Kinds = ()) -> Table:
    table = _with_fitting(table, kinds)  # A kind may settle a column's problem.
    for name, expression in preparation.derived:
        table = with_derived(table, name, expression)
    for expression in preparation.filters:
        table = filtered(table, expression)
    return _with_fitting(table, kinds)


def _with_fitting(table: Table, kinds: Kinds) -> Table:
    """A kind that was chosen under another filter or expression may no longer be possible."""
    columns = table.columns
    return table.with_kinds(
        (name, kind) for name, kind in kinds if name in columns and kind in columns[name].possible_kinds
    )


def with_derived(table: Table, name: str, expression: str) -> Table:
    if not name.strip():
        raise DataError("A derived column needs a name.")
    if name in table.columns:
        raise DataError(f"The data have a column “{name}” already. Give the derived one another name.")
    operation = checked(expression, table)
    values, undefined = evaluate(operation, table)
    labels = {float(code): level for code, level in enumerate(operation.levels)}
    if operation.name == "column" and operation.type != "text":
        labels = dict(table.columns[operation.value].value_labels)
    is_date = operation.type == "date"
    column = Column(
        name,
        values,
        DATE_LABEL if is_date else "",
        labels,
        is_text=operation.type == "text",
        is_date=is_date,
    )
    notes = list(table.notes)
    if undefined:
        notes.append(
            f"“{name}” is missing in {undefined:,} of {table.rows:,} rows where its expression has no value, "
            "as with the log of 0, a division by 0 or a number outside the cut points."
        )
    steps = (*table.steps, Step(name, expression, operation))
    return replace(table, columns={**table.columns, name: column}, notes=notes, steps=steps)


def filtered(table: Table, expression: str) -> Table:
    operation = checked(expression, table, is_filter=True)
    verdicts = evaluate(operation, table).values
    rows = verdicts == 1
    if not rows.any():
        raise DataError(f"The filter “{expression}” keeps none of the {table.rows:,} rows.")
    columns = set(operation.columns)
    for step in reversed(table.steps):
        if step.name in columns:
            columns.update(step.operation.columns)
    shared: dict[str, list[str]] = {}
    for step in table.steps:
        sources = {
            name for used in step.operation.columns for name in shared.get(used, [used]) if name in columns
        }
        if step.name and sources and step.name not in columns:
            shared[step.name] = sorted(sources)
    applied = RowFilter(
        expression, table.rows, int(rows.sum()), int(np.isnan(verdicts).sum()), sorted(columns), shared
    )
    return replace(
        table,
        columns={name: _kept(column, rows) for name, column in table.columns.items()},
        notes=[*table.notes, applied.sentence],
        steps=(*table.steps, Step(None, expression, operation)),
        filters=(*table.filters, applied),
    )


def _kept(column: Column, rows: NDArray[np.bool_]) -> Column:
    """Its kind follows the rows that are left: two arms of three are a binary exposure."""
    kept = replace(column, values=column.values[rows], as_text=column.as_text and _kept(column.as_text, rows))
    if kept.declared in ("categorical", "ordinal") and len(kept.levels) == 2:
        return replace(kept, declared="binary")
    return kept


def is_indicator(column: Column) -> bool:
    """It holds 0 and 1, or “no” and “yes”, or the like."""
    return not column.problem and column.kind == "binary" and column.has_plain_baseline
