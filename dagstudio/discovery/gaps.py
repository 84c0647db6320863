"""Gaps in the data, for the searches that compare scores.

Scores of different rows cannot be compared, so the search runs on a copy whose gaps are filled at random from the
other columns. Each edge that it finds must then hold up in the rows that are recorded for that edge's family.
"""

from collections.abc import Sequence

import numpy as np

from dagstudio import progress
from dagstudio.discovery.order.likelihood import least_squares_residuals
from dagstudio.discovery.order.terms import on_scale, shares_recorded, terms_of
from dagstudio.project.settings import ScoreName
from dagstudio.tables.table import Column, Floats, Indices

FEWEST_TOGETHER = 10  # rows
_ROUNDS = 5
_DONORS = 5
_MOST_PREDICTORS = 25


def has_gaps(column: Column) -> bool:
    return bool(np.isnan(column.values).any())


def seldom_together(columns: Sequence[Column]) -> frozenset[tuple[int, int]]:
    """The pairs that too few rows record for any test."""
    if not any(map(has_gaps, columns)):
        return frozenset()
    rows = shares_recorded(columns) * len(columns[0].values)
    return frozenset((a, b) for a, b in np.argwhere(np.triu(rows < FEWEST_TOGETHER, 1)).tolist())


def _donors(recorded: Floats, wanted: Floats, rng: np.random.Generator) -> Indices:
    """For each wanted prediction, one of the recorded rows whose predictions are nearest."""
    from scipy.spatial import KDTree

    recorded, wanted = (one.T + rng.normal(0, 1e-4, one.T.shape) for one in (recorded, wanted))
    return KDTree(recorded).query(wanted, list(range(1, min(_DONORS, len(recorded)) + 1)))[1][
        np.arange(len(wanted)), rng.integers(min(_DONORS, len(recorded)), size=len(wanted))
    ]


def _predictors(precision: Floats, own: Indices, rows: int) -> Indices:
    """The terms that have a partial correlation with the column's own. More would only add noise."""
    shares = (precision[own] ** 2 / np.outer(precision.diagonal()[own], precision.diagonal())).max(0)
    shares[own] = 0
    best = np.argsort(-shares)[: min(_MOST_PREDICTORS, rows // 10)]
    return best[shares[best] * rows > 4]


def filled(columns: Sequence[Column], seed: int) -> Sequence[Column]:
    """By chained equations. A discrete gap takes a similar row's value, and a continuous one its residual."""
    gaps = {place: np.isnan(column.values) for place, column in enumerate(columns) if has_gaps(column)}
    if not gaps:
        return columns
    rng, result = np.random.default_rng(seed), list(columns)

    def fill(place: int, values: Floats) -> None:
        whole = columns[place].values.copy()
        whole[gaps[place]] = values
        result[place] = columns[place].with_values(whole)

    for place, gap in gaps.items():
        fill(place, rng.choice(columns[place].values[~gap], gap.sum()))
    for _ in progress.counting("Allowing for gaps", range(_ROUNDS)):
        blocks = [terms_of(column, curved=False) for column in result]
        design, first = np.vstack(blocks), np.cumsum([0, *map(len, blocks)])
        ridge = np.eye(len(design)) * len(design) / design.shape[1] / 10
        precision = np.linalg.inv(design @ design.T / design.shape[1] + ridge)
        for place, gap in gaps.items():
            own, values = np.arange(first[place], first[place + 1]), columns[place].values[~gap]
            known = design[_predictors(precision, own, len(values))]
            known -= known[:, ~gap].mean(1, keepdims=True)
            seen, target = known[:, ~gap], design[own][:, ~gap] if columns[place].discrete else values[None]
            products = seen @ seen.T + 1e-6 * np.eye(len(seen))
            predicted = np.linalg.solve(products, seen @ target.T).T @ known
            scaled = predicted / max(predicted.std(), 1e-300)
            donors = _donors(scaled[:, ~gap], scaled[:, gap], rng)
            shift = 0 if columns[place].discrete else predicted[0, gap] - predicted[0, ~gap][donors]
            fill(place, values[donors] + shift)
            design[own] = terms_of(result[place], curved=False)
    return result


def _statistic(columns: Sequence[Column], blocks: Sequence[Floats], rows: Indices, parent: int) -> float:
    """Twice what one parent adds to the likelihood of the last column, beyond what chance would."""
    own = terms_of(columns[-1], curved=False)[:, rows]
    others = [block[:, rows] for place, block in enumerate(blocks) if place != parent]
    left = least_squares_residuals(own, np.vstack([np.zeros((0, len(rows))), *others]))
    less = least_squares_residuals(own, np.vstack([*others, blocks[parent][:, rows]]))
    before, after = (np.linalg.slogdet(one @ one.T + 1e-6 * np.eye(len(own)))[1] for one in (left, less))
    return len(rows) * (before - after) - len(own) * len(blocks[parent])


def unsupported(
    family: Sequence[Column], everywhere: Indices, complete: Indices, score: ScoreName | None
) -> int | None:
    """The place of a parent whose link to the last column shows only once gaps are filled, if there is one.

    The columns are the filled ones. Of all the rows that count, the `complete` ones had no gap in this family.
    """
    if len(complete) == len(everywhere):
        return None
    family = on_scale(score, family)
    blocks = [terms_of(column, score == "curved") for column in family[:-1]]
    if len(complete) < 20 + 3 * sum(map(len, blocks)):
        return None
    doubts = {}
    for parent, block in enumerate(blocks):
        seen = _statistic(family, blocks, complete, parent)
        if seen >= 8 * np.sqrt(len(block)):
            continue
        if seen < _statistic(family, blocks, everywhere, parent) * len(complete) / len(everywhere) / 2:
            doubts[parent] = seen
    return min(doubts, key=doubts.__getitem__, default=None)
