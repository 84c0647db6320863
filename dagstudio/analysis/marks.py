"""Which rows of a table are in the selected sample, however its column is coded."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dagstudio.project import Document, binding
from dagstudio.tables.preparing.steps import filtered, is_indicator
from dagstudio.tables.table import Column, Table

_STRAY = 0.05  # of a group's rows. An outcome that is recorded in fewer was not measured there.


class Mark(NamedTuple):
    study: float  # the level of the selected rows
    expression: str  # the filter that keeps them
    lacks_outcome: bool  # It was not measured in the others.


def marks_of(document: Document, table: Table) -> dict[str, Mark]:
    """For each selected variable whose column tells the sample from the other rows."""
    bound, roles = binding.measures(document, table.columns), document.graph.roles
    selected = sorted(bound.keys() & roles.selected - roles.exposures - roles.outcomes)
    if not selected:
        return {}
    recorded = np.zeros(table.rows, bool)
    for name in roles.outcomes & bound.keys():
        recorded |= ~np.isnan(table.columns[bound[name][0]].values)
    found = {
        name: _mark(table.columns[bound[name][0]], recorded) for name in selected if len(bound[name]) == 1
    }
    return {name: mark for name, mark in found.items() if mark}


def outside(column: Column, study: float) -> NDArray[np.bool_]:
    """The rows at the other level or, where there is none, those that are blank."""
    is_blank = np.isnan(column.values)
    return is_blank if len(column.levels) == 1 else ~is_blank & (column.values != study)


def kept_rows(table: Table, expressions: tuple[str, ...]) -> Table:
    for expression in expressions:
        table = filtered(table, expression)
    return table


def _mark(column: Column, recorded: NDArray[np.bool_]) -> Mark | None:
    """Of two groups, such as “trial” and “survey”, the study is the one with outcomes. Otherwise it is 1 or “yes”."""
    if column.problem or len(column.levels) not in (1, 2):
        return None
    groups = [column.values == column.levels[0], outside(column, column.levels[0])]
    lacking = [bool(rows.any() and recorded[rows].mean() < _STRAY) for rows in groups]
    study = int(lacking[0])
    is_plain = is_indicator(column) and len(column.levels) == 2
    # A rarely recorded outcome must not turn a plain coding round.
    is_told = lacking[0] != lacking[1] and not (is_plain and recorded[groups[1 - study]].any())
    if is_plain and not is_told:
        study = int(column.levels[0] == column.baseline)
    elif not is_told or study == len(column.levels):
        return None
    # Kept results have the filter in their fingerprint, so that of a plain coding must stay as it is.
    is_usual = is_plain and column.levels[study] != column.baseline
    expression = (
        _compared(column, "!=", column.baseline)
        if is_usual
        else _compared(column, "==", column.levels[study])
    )
    return Mark(float(column.levels[study]), expression, lacking[1 - study])


def _compared(column: Column, sign: str, level: float) -> str:
    title, name = column.name.replace("`", "``"), column.level_name(level)
    quote = "'" if '"' in name else '"'
    written = f"{quote}{name}{quote}" if column.is_text else f"{level:.17g}"
    return f"`{title}` {sign} {written}"
