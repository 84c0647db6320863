"""What a derived column or a filter would do, before it is kept."""

from collections.abc import Sequence

import numpy as np

from dagstudio.tables.preparing.evaluation import evaluate
from dagstudio.tables.preparing.steps import filtered, with_derived
from dagstudio.tables.summary import Preview
from dagstudio.tables.table import Column, Table

_ROWS = 200
_LEVELS = 8


def preview(table: Table, name: str | None, expression: str) -> Preview:
    """With no name, it is a filter."""
    after = filtered(table, expression) if name is None else with_derived(table, name, expression)
    operation = after.steps[-1].operation
    shown = {title: _cells(table.columns[title]) for title in operation.columns}
    if name is None:
        verdicts = evaluate(operation, table).values[:_ROWS]
        words = [
            "missing" if np.isnan(verdict) else "kept" if verdict else "left out" for verdict in verdicts
        ]
        return Preview(after.filters[-1].sentence, [("The row is", words), *shown.items()], after.filters[-1])
    column = after.columns[name]
    sentence = " ".join([_described(column), *after.notes[len(table.notes) :]])
    return Preview(sentence, [(name, _cells(column)), *shown.items()])


def together(table: Table, titles: Sequence[str]) -> Preview:
    """The columns that would measure one variable."""
    columns = [table.usable(title) for title in titles]
    lacking = int(np.logical_or.reduce([np.isnan(column.values) for column in columns]).sum())
    if len(columns) == 1:
        sentence = _described(columns[0])
    else:
        gaps = f"{lacking:,} lack at least one" if lacking else "none lacks any"
        sentence = (
            f"Adjusting for it adjusts for these {len(columns)} columns. Of {table.rows:,} rows, {gaps}."
        )
    return Preview(sentence, [(column.name, _cells(column)) for column in columns])


def _text(column: Column, value: float) -> str:
    if column.is_date and abs(value) < 1e6:
        return str(np.datetime64(int(value // 1), "D"))
    return column.value_labels.get(value, f"{value:.8g}")


def _cells(column: Column) -> list[str]:
    return ["" if np.isnan(value) else _text(column, value) for value in column.values[:_ROWS]]


def _described(column: Column) -> str:
    present = column.values[~np.isnan(column.values)]
    if not len(present):
        return "It is missing in every row."
    if column.discrete:
        levels, counts = np.unique(present, return_counts=True)
        listed = [f"{_text(column, level)} in {count:,}" for level, count in zip(levels, counts, strict=True)]
        spread = "it is " + ", ".join(listed[:_LEVELS]) + (", …" if len(listed) > _LEVELS else "")
    else:
        spread = f"it runs from {_text(column, present.min())} to {_text(column, present.max())}"
    gaps = len(column.values) - len(present)
    return f"Of {len(column.values):,} rows, {f'{gaps:,}' if gaps else 'none'} lack a value, and {spread}."
