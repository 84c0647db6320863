"""Which estimator a formula gets when no method is named."""

from collections.abc import Mapping
from math import prod

import numpy as np

from dagstudio.estimation.learned import MIN_ROWS
from dagstudio.estimation.plan import Plan
from dagstudio.tables.table import Column, complete_rows

_ROWS_IN_A_CELL = 50


def is_for_learners(plan: Plan, available: Mapping[str, Column]) -> bool:
    """Not if the rows are few or are a table of frequencies, nor if a well-filled table needs no model at all."""
    columns = [available[name] for name in plan.variables]
    rows = len(columns[0].values[complete_rows(columns)])
    if len(columns[0].values) < MIN_ROWS:
        return False
    causes = [column for column in columns if column.name != plan.outcome]
    if not all(column.discrete for column in causes):
        return True
    cells = prod(len(column.levels) for column in causes)
    if available[plan.outcome].discrete and rows <= cells * len(available[plan.outcome].levels):
        distinct = np.unique(np.column_stack([column.values for column in columns]), axis=0)
        return len(distinct) < rows or rows < cells / 2
    has_dose = not all(available[name].is_factor for name in plan.exposures)
    return bool(plan.stages) or has_dose or rows < cells * _ROWS_IN_A_CELL
