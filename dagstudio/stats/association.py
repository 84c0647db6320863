"""How much one column tells of some numbers, whatever the shape of the relation."""

import numpy as np

from dagstudio.tables.table import Column, Floats

_GROUPS = 8


def explained_share(column: Column, values: Floats) -> float:
    """The share of the variance that its levels, or eighths, explain beyond chance, in the rows that have both."""
    known = ~(np.isnan(column.values) | np.isnan(values))
    if known.sum() < 2 * _GROUPS or not np.ptp(values[known]):
        return 0.0
    own, centred = column.values[known], values[known] - values[known].mean()
    cuts = column.levels if column.discrete else np.quantile(own, np.arange(1, _GROUPS) / _GROUPS)
    groups = np.searchsorted(cuts, own)
    sizes = np.bincount(groups)
    share = np.sum(np.bincount(groups, centred) ** 2 / np.maximum(sizes, 1)) / (centred @ centred)
    return max(0.0, float(share) - np.count_nonzero(sizes) / known.sum())
