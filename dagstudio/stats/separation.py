"""Separation, by its definition (Albert and Anderson 1984).

Rows are separated if some change of the coefficients moves them towards their own response, and moves no
row away from its. The likelihood then rises for ever in that direction. A large coefficient alone is no sign of it.
"""

import numpy as np
from numpy.typing import NDArray

from dagstudio.stats.design import weighted_gram
from dagstudio.tables.table import Floats

_TOLERANCE = 1e-7


def separated_rows(design: Floats, sides: Floats, used: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """`sides` is 1 for a row that may move up, -1 for one that may move down, and 0 for one that must stay."""
    separated = np.zeros(len(design), bool)
    movable = used & (sides != 0)
    if not movable.any():
        return separated
    sizes, directions = np.linalg.eigh(weighted_gram(design, 1.0 * (used & ~movable)))
    free_directions = directions[:, sizes <= 1e-12 * sizes[-1]]
    if free_directions.shape[1]:
        moves = (design @ free_directions)[movable] * sides[movable, None]
        distinct, places = np.unique(moves.round(9), axis=0, return_inverse=True)
        separated[movable] = _can_gain(distinct)[places.ravel()]
    return separated


def _can_gain(moves: Floats) -> NDArray[np.bool_]:
    """Which rows of `moves @ direction` some direction makes positive while it makes none negative."""
    from scipy.optimize import linprog

    gains = np.zeros(len(moves), bool)
    while not gains.all():
        # Enough of an earlier direction can always be added, so the rows that it moved constrain no more.
        rest = moves[~gains]
        best = linprog(-rest.sum(0), -rest, np.zeros(len(rest)), bounds=(-1, 1))
        moved = rest @ best.x > _TOLERANCE
        if not moved.any():
            break
        gains[~gains] = moved
    return gains
