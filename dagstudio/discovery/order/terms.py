"""The terms in which a column enters a score, and what an edge must gain to be worth having."""

from collections.abc import Sequence
from math import log

import numpy as np
from scipy import special

from dagstudio.project.settings import ScoreName
from dagstudio.tables.table import Column, Floats, Indices

MOST_LEVELS = 24  # in a table; the rarest of any more are pooled
_LUMP = 0.12  # a share of the rows
_KNOTS = np.array([0.03, 0.2, 0.4, 0.6, 0.8, 0.97])


def most_indicated(rows: int) -> int:
    """The number of categories that a regression tells apart."""
    return int(np.clip(rows // 8, MOST_LEVELS, 100))


def codes_by_frequency(column: Column, most: int = MOST_LEVELS) -> Indices:
    """0 for the commonest level."""
    ranks = np.argsort(np.argsort(-np.bincount(column.codes), kind="stable"))
    return np.minimum(ranks, most - 1)[column.codes]


def standardised(block: Floats) -> Floats:
    """Each row is a term. One that is constant becomes zero."""
    centred = block - block.mean(1, keepdims=True)
    spread = np.sqrt(np.einsum("ij,ij->i", centred, centred) / block.shape[1])
    centred /= np.where(np.ptp(block, axis=1) > 0, spread, np.inf)[:, None]
    return centred


def terms_of(column: Column, curved: bool) -> Floats:
    """A row for each term: indicators for categories, or else the value and any bends of a natural spline."""
    if column.kind == "categorical":
        codes = codes_by_frequency(column, most_indicated(len(column.values)))
        return standardised(1.0 * (codes == np.arange(1, max(codes.max(), 1) + 1)[:, None]))
    value = standardised(column.values[None])
    if not curved or column.kind == "binary":
        return value
    # Rounded, so that values that tie in one unit of measurement tie in all.
    knots = np.unique(np.quantile(value, _KNOTS, method="nearest").round(9))
    if len(knots) < 3:
        return value
    cubes = np.maximum(value - knots[:, None], 0) ** 3
    slopes = (cubes[:-1] - cubes[-1]) / (knots[-1] - knots[:-1])[:, None]
    basis, triangle = np.linalg.qr(standardised(np.vstack([value, slopes[:-1] - slopes[-1]])).T)
    kept = np.abs(triangle.diagonal()) > 1e-6 * abs(triangle[0, 0])
    return (basis * np.sign(triangle.diagonal())).T[kept] * np.sqrt(value.size)


def own_terms(column: Column, terms: Floats) -> int:
    """How many of the first terms are the column's own value, as an effect of its parents."""
    return len(terms) if column.kind == "categorical" else 1


def threshold(rows: int, nodes: int, freedom: Floats | float = 1.0) -> Floats:
    """Twice the log-likelihood that an edge must gain.

    For one term it is the extended BIC's (Chen and Chen 2008), which allows for the number of candidates. For more
    terms it is whatever chance would exceed as seldom.
    """
    single = log(rows) + 2 * log(max(nodes, 8))
    distinct, places = np.unique(freedom, return_inverse=True)
    return special.chdtri(distinct, special.chdtrc(1, single))[places].reshape(np.shape(freedom))


def lopsidedness(terms: Floats) -> Floats:
    """Of standardised terms: about 1 / p for an event of probability p, and 0 for a normal variable."""
    squares, rows = terms * terms, terms.shape[1]
    skew, kurtosis = (
        np.einsum("ij,ij->i", squares, terms) / rows,
        np.einsum("ij,ij->i", squares, squares) / rows,
    )
    return np.maximum(skew**2, kurtosis - 3)


def allowing_for_tails(thresholds: Floats, lopsided: Floats, rows: int) -> Floats:
    """Raises the thresholds for pairs in which a few rows that coincide by chance would look like a correlation.

    Such coincidences are Poisson, not normal. This finds the count whose deviance is the threshold, and returns
    the squared z-score of that count.
    """
    expected = np.clip(rows / np.maximum(np.outer(lopsided, lopsided), 1e-9), 1e-4, None)
    matters = expected < 1000
    expected, wanted = expected[matters], thresholds[matters]
    count = expected + np.sqrt(wanted * expected) + wanted
    for _ in range(8):  # Newton's method, from above
        ratio = np.log(count / expected)
        count -= (count * ratio - count + expected - wanted / 2) / ratio
    raised = thresholds.copy()
    raised[matters] = (count - expected) ** 2 / expected
    return raised


def shares_recorded(columns: Sequence[Column]) -> Floats:
    """For each pair, the share of rows that have both."""
    present = np.array([~np.isnan(column.values) for column in columns], np.float32)
    return (present @ present.T).astype(float) / present.shape[1]


def are_lopsided(columns: Sequence[Column]) -> bool:
    """Whether any continuous column has a long tail, as one that is better taken on a log scale does."""
    values = [column.values for column in columns if not column.discrete]
    return bool(values and lopsidedness(standardised(np.array(values))).max() > 2)


def is_lumpy(column: Column) -> bool:
    """Whether a continuous column piles up on one value, as counts and costs do. Its noise then cannot add to an effect."""
    return not column.discrete and bool(np.bincount(column.codes).max() > _LUMP * len(column.values))


def normal_scores(column: Column) -> Column:
    """Gaps stay."""
    recorded, values = ~np.isnan(column.values), column.values.copy()
    _, places, counts = np.unique(values[recorded], return_inverse=True, return_counts=True)
    values[recorded] = special.ndtri((counts.cumsum() - counts / 2) / counts.sum())[places]
    return column.with_values(values)


def on_scale(score: ScoreName | None, columns: Sequence[Column]) -> Sequence[Column]:
    if score != "ranks":
        return columns
    return [column if column.discrete else normal_scores(column) for column in columns]
