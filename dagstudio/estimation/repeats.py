"""A column that identifies people or groups, and repeats. Its rows are not independent."""

import re
from collections.abc import Collection

import numpy as np

from dagstudio.tables.table import Column, Table

_WHO = (
    "patient|pat|pt|subject|subj|person|participant|respondent|individual|child|mother|student|pupil|employee"
    "|customer|user|animal|household|hh|family|twin|pair"
)
_BEFORE_ID = "[ephs]|study|case|record|rec|part|sub|ind|indiv|resp|unique"
_NAME = re.compile(
    rf"(?i:(({_WHO})[ _.-]?(id|no|nr|num|number|code)?|({_BEFORE_ID})?id"
    r"|id[ _.-]?(no|nr|num|number|code)|seqn|mrn|u?subjid)"
    r"|.+[ _.-]id|id[ _.-].+)|.*[a-z](ID|Id)"
)
_FEWEST = 10  # Fewer values are kinds of something, such as the sources of the rows.


def repeated_identifier(table: Table, used: Collection[str]) -> Column | None:
    """Of several, the one with the fewest values, as people lie within households. A row with no value stands alone."""
    found = []
    for column in table.columns.values():
        if column.name in used or column.problem or not _NAME.fullmatch(column.name):
            continue
        present = int(np.count_nonzero(~np.isnan(column.values)))
        if _FEWEST <= len(column.levels) < present and not np.any(column.levels % 1):
            found.append(column)
    if not found:
        return None
    column = min(found, key=lambda column: len(column.levels))
    alone = len(column.levels) + np.arange(table.rows)
    return Column(column.name, np.where(np.isnan(column.values), alone, column.codes).astype(float))
