"""Covariance and correlation matrices. Read as rows of data, they would give numbers that mean nothing."""

import re
from collections.abc import Sequence

import numpy as np

from dagstudio.graph import DataError
from dagstudio.tables.table import Column

_REFUSAL = (
    "This is a covariance or correlation matrix. DAG Studio needs the data that it came from, "
    "with one row for each observation."
)
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?\**")
_EXTRA_ROWS = 3  # Means, standard deviations and the sample's size often go with one.


def refuse_triangle(lines: Sequence[str]) -> None:
    """Tetrad's layout: the sample's size, the names, and then lines of one, two, three… numbers."""
    filled = [line.strip() for line in lines if line.strip()]
    if filled and filled[0].casefold() == "/covariance":
        raise DataError(_REFUSAL)
    for separator in (r"\s+", r"\s*,\s*", r"\s*;\s*"):
        rows = [re.split(separator, line) for line in filled[:12]]
        counts = [sum(bool(_NUMBER.fullmatch(cell)) for cell in row) for row in rows]
        for start in range(min(4, len(rows) - 1)):
            widths = counts[start:]
            is_ragged = len(set(map(len, rows[start:]))) == len(widths)
            widens = widths == list(range(1, len(widths) + 1))
            narrows = widths == list(range(widths[0], widths[0] - len(widths), -1)) and len(widths) > 2
            has_names = start > 0 and not counts[start - 1] and len(rows[start - 1]) >= len(widths)
            if is_ragged and (widens or narrows) and (has_names or len(widths) > 2):
                raise DataError(_REFUSAL)


def refuse_square(columns: Sequence[Column]) -> None:
    numeric = [column for column in columns if not column.is_text]
    size = len(numeric)
    if size < 2 or not size <= len(numeric[0].values) <= size + _EXTRA_ROWS:
        return
    cells = np.column_stack([column.values for column in numeric])
    names = {column.name for column in numeric}
    rows_are_named = any(names <= set(column.value_labels.values()) for column in columns if column.is_text)
    for start in range(len(cells) - size + 1):
        block = cells[start : start + size]
        # A few small whole numbers can be symmetric by chance.
        is_telling = rows_are_named or (np.nansum(block % 1) > 0 and (size > 2 or len(cells) == size))
        if is_telling and _is_covariance(block):
            raise DataError(_REFUSAL)


def _is_covariance(block: np.ndarray) -> bool:
    full = np.where(np.isnan(block), block.T, block)
    variances = np.diag(full)
    if np.isnan(full).any() or np.any(variances <= 0):
        return False
    is_bounded = np.all(full**2 <= 1.001 * np.outer(variances, variances))
    return bool(is_bounded and np.allclose(full, full.T, rtol=1e-3))
