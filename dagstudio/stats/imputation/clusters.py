"""Imputation where rows come in clusters, such as patients in hospitals or visits of one person."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dagstudio.stats.imputation.sampler import imputations
from dagstudio.tables.table import Column, Floats, Indices

FEWEST_CLUSTERS = 10  # that must have a cluster's property, to show what it goes with
_FEWEST_ROWS = 1.25  # in a cluster, on average
_FEWEST_REPEATS = 10  # Fewer rows could agree with their clusters by chance.


def own_values(column: Column, clusters: Indices) -> Floats | None:
    """Each cluster's value, or NaN where none of its rows has one. None unless it is a property of the cluster."""
    highest = np.full(clusters.max() + 1, np.nan)
    np.fmax.at(highest, clusters, column.values)
    if np.any(column.values < highest[clusters]):
        return None
    repeats = np.maximum(np.bincount(clusters, ~np.isnan(column.values)) - 1, 0)
    has_evidence = repeats.sum() >= _FEWEST_REPEATS and np.ptp(highest[repeats > 0]) > 0
    return highest if has_evidence else None


def _means(column: Column, clusters: Indices) -> Column:
    known = ~np.isnan(column.values)
    counts = np.bincount(clusters, known)
    means = np.bincount(clusters, np.where(known, column.values, 0)) / np.where(counts, counts, np.nan)
    return Column(column.name, means, declared="continuous")


def _properties(
    columns: Sequence[Column],
    shared: dict[str, Floats],
    clusters: Indices,
    exposure: str,
    count: int,
    seed: int,
) -> list[dict[str, Floats]]:
    """The clusters' own values, completed in a table with a row for each cluster. One, if they need no drawing."""
    lacking = [name for name, values in shared.items() if np.isnan(values).any()]
    if not lacking:
        return [shared]
    table = []
    for column in columns:
        if column.name in shared:
            table.append(replace(column, values=shared[column.name], declared=column.kind))
        elif (not column.is_factor or len(column.levels) == 2) and len(
            (one := _means(column, clusters)).levels
        ) > 1:
            table.append(one)
    completed = []
    for fills in imputations(table, exposure, count, seed):
        values = {name: own.copy() for name, own in shared.items()}
        for name in lacking:
            values[name][np.isnan(values[name])] = fills[name]
        completed.append(values)
    return completed


def clustered_imputations(
    columns: Sequence[Column], exposure: str, count: int, seed: int, clusters: Indices | None
) -> list[dict[str, Floats]]:
    """As `imputations`. A cluster's property is drawn once for all its rows, and the rest with random intercepts."""
    if clusters is None or len(clusters) < _FEWEST_ROWS * (clusters.max() + 1):
        return imputations(columns, exposure, count, seed)
    clusters = np.unique(clusters, return_inverse=True)[1]
    found = {column.name: own_values(column, clusters) for column in columns}
    shared = {
        name: values
        for name, values in found.items()
        if values is not None and (np.isfinite(values).sum() >= FEWEST_CLUSTERS or np.isfinite(values).all())
    }
    gaps = {column.name: np.isnan(column.values) for column in columns}
    starts = _properties(columns, shared, clusters, exposure, count, seed)
    drawn = []
    for number, values in enumerate(starts):
        fills = {name: own[clusters][gaps[name]] for name, own in values.items() if gaps[name].any()}
        whole = [
            replace(one, values=values[one.name][clusters]) if one.name in values else one for one in columns
        ]
        # A model of rows would take a cluster's property as fresh evidence in each row, so these come first and have none.
        ordered = [*sorted(whole[:-1], key=lambda one: one.name not in shared), whole[-1]]
        each = count // len(starts)
        if any(gap.any() for name, gap in gaps.items() if name not in shared):
            varying = {name: clusters for name, own in found.items() if own is None}
            drawn += [
                fills | rest for rest in imputations(ordered, exposure, each, seed + 1000 * number, varying)
            ]
        else:
            drawn += [fills] * each
    return drawn
