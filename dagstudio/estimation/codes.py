"""Whole numbers with many values that name things, such as hospitals, and are not quantities."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from dagstudio.estimation.findings import Finding, TakenAsCodes, TooManyCodes
from dagstudio.estimation.plan import Plan
from dagstudio.tables.table import Column, Floats

_FEWEST = 25  # The learners try a term for each value by themselves, where the values are fewer.
MOST_CODES = 600
_MOST_CELLS = 50_000_000
_ROWS_A_VALUE = 2
_CLEAR = 3.5  # standard deviations
_DEGREE = 8
_ROUGH_SHARE = 0.4  # of the variance between the values' means
_CAP = 4.0
_CAPPED_MEAN = 0.92  # of a normal deviate's square, with that cap
_CAPPED_SPREAD = 1.3  # allowing for each value's part in two jumps


def _roughness(column: Column, response: Floats) -> float:
    """How far the means at each value stray from a smooth curve, in standard deviations of what chance would give."""
    sizes = np.bincount(column.codes)
    means = np.bincount(column.codes, response) / sizes
    deviations = response - means[column.codes]
    # Each value's own variance, steadied by the common one, lets the spread change along a quantity.
    common = float(deviations @ deviations) / (len(response) - len(sizes))
    variances = (np.bincount(column.codes, deviations**2) + 20 * common) / (sizes + 19) / sizes
    if not common:
        return 0.0
    places = (column.levels - column.levels[0]) / np.ptp(column.levels)
    ranks = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
    smooth = np.column_stack([places, places**2, np.cos(np.pi * np.outer(ranks, np.arange(_DEGREE)))])
    scaled, target = smooth / np.sqrt(variances)[:, None], means / np.sqrt(variances)
    left = means - smooth @ np.linalg.lstsq(scaled, target)[0]
    # Neighbouring names are as unlike as any two. Neighbouring quantities are far more alike.
    precision, noise = 1 / (variances[1:] + variances[:-1]), np.average(variances, weights=sizes)
    between = np.average((means - response.mean()) ** 2, weights=sizes) - noise
    if (
        np.sum(np.diff(left) ** 2 * precision) - len(precision)
    ) / precision.sum() / 2 < _ROUGH_SHARE * between:
        return 0.0
    # What a curve misses is alike in neighbouring values, and a threshold is one jump, which the cap keeps small.
    jumps = np.minimum(np.diff(left) ** 2 * precision, _CAP)
    return float((jumps.mean() - _CAPPED_MEAN) / _CAPPED_SPREAD * np.sqrt(len(jumps)))


def _shares_more_than_neighbours(column: Column, response: Floats) -> bool:
    """For values that seldom repeat: whether two rows with one value are more alike than rows with adjacent values."""
    shuffled = np.random.default_rng(0).permutation(len(response))  # A file may be sorted by the response.
    order = shuffled[np.argsort(column.values[shuffled], kind="stable")]
    is_tie, steps = np.diff(column.values[order]) == 0, np.abs(np.diff(response[order]))
    excess = np.diff(steps)[is_tie[:-1] & ~is_tie[1:]]
    if len(excess) < _FEWEST:
        return False
    return bool(excess.mean() > max(_CLEAR * excess.std() / np.sqrt(len(excess)), 0.1 * response.std()))


def numbered_categories(
    columns: Iterable[Column], responses: Sequence[Floats]
) -> Iterator[TakenAsCodes | TooManyCodes]:
    """The columns for which a response differs between neighbouring values as no curve would. Any may have gaps."""
    for column in columns:
        if column.kind != "continuous" or np.any(column.values[:100] % 1 > 0) or np.any(column.levels % 1):
            continue
        for response in responses if len(column.levels) >= _FEWEST else ():
            rows = ~(np.isnan(column.values) | np.isnan(response))
            known = column if rows.all() else column.taken(rows)
            if len(known.levels) < _FEWEST:
                continue
            is_sparse = len(known.levels) > rows.sum() / _ROWS_A_VALUE
            if (
                _shares_more_than_neighbours(known, response[rows])
                if is_sparse
                else _roughness(known, response[rows]) > _CLEAR
            ):
                count = len(column.levels)
                is_too_many = is_sparse or count > MOST_CODES or count * len(column.values) > _MOST_CELLS
                yield (TooManyCodes if is_too_many else TakenAsCodes)(column.name, count)
                break


def learns(plan: Plan) -> bool:
    """An estimator that is told the form of its model takes numbers as numbers."""
    return "form" not in plan.estimator.options


def as_categories(column: Column, found: Iterable[Finding]) -> Column:
    is_coded = any(isinstance(one, TakenAsCodes) and one.variable == column.name for one in found)
    return replace(column, declared="categorical") if is_coded else column
