"""The linear programme behind every bound.

A person's *type* is their pair of outcomes, at the reference level and at the other. An *arm* is a group that has
the same mix of types as everyone, such as those at one level of an instrument. The unknowns are that mix, and how
each arm's types divide among the patterns that were recorded. With one arm this gives Manski's (1990) bounds, with
an instrument's arms Balke and Pearl's (1997), and with a randomised exposure's Tian and Pearl's (2000). A pattern
may have gaps, which the programme fills in the least favourable way (Horowitz and Manski 2000).
"""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dagstudio.graph import DataError
from dagstudio.project.question import Monotonic
from dagstudio.tables.table import Floats

# Of the exposure that a person had (0 or 1), and their outcomes at 0 and at 1.
Quantity: TypeAlias = Callable[[int, float, float], float]
_UNKNOWNS_AT_ONCE = 3000  # Past this, the simplex method takes far longer than for the parts one by one.
UNKNOWN = -1  # the last place along any axis of a table of counts


class Optima(NamedTuple):
    """Of several problems. `prices` times any table that fits the model is at most that table's minimum."""

    values: Floats
    prices: Floats


class Programme:
    """A table has the axes arm, exposure and outcome, and each arm sums to 1. The first arm is everyone."""

    def __init__(
        self,
        occurs: NDArray[np.bool_],
        scores: Sequence[float],
        monotonic: Monotonic | None,
        rising: Sequence[int] = (),
    ) -> None:
        """Only the cells that `occurs` marks get unknowns. `scores` are the values of the outcome's levels.

        Nobody defies the order of the `rising` arms: in each, as many of every type are exposed as in the one before.
        """
        self._shape, arms = occurs.shape, len(occurs)
        self._cells = int(np.prod(self._shape))
        sign = {None: 0, "increasing": 1, "decreasing": -1}[monotonic]
        types = [
            pair
            for pair in product(range(len(scores)), repeat=2)
            if sign * (scores[pair[1]] - scores[pair[0]]) >= 0
        ]
        cell = np.arange(self._cells).reshape(self._shape)
        balance = self._cells + np.arange(arms * len(types)).reshape(arms, -1)
        columns: list[dict[int, float]] = [dict.fromkeys(rows, -1.0) for rows in balance.T]
        steps = self._cells + balance.size + np.arange(len(rising[1:]) * len(types)).reshape(-1, len(types))
        columns += [{int(row): -1.0} for row in steps.ravel()]  # those whom the step moves
        above, below = dict(zip(rising[1:], steps, strict=True)), dict(zip(rising[:-1], steps, strict=True))
        self._people: dict[int, tuple[int, float, float]] = {}
        for arm, had, (place, pair) in product(range(arms), (0, 1), enumerate(types)):
            for exposure, outcome in product((had, UNKNOWN), (pair[had], UNKNOWN)):
                if not occurs[arm, exposure, outcome]:
                    continue
                if arm == 0:
                    self._people[len(columns)] = (had, scores[pair[0]], scores[pair[1]])
                column = {cell[arm, exposure, outcome]: 1.0, balance[arm, place]: 1.0}
                for rows, change in ((above, 1.0), (below, -1.0)):
                    if had and arm in rows:
                        column[rows[arm][place]] = change
                columns.append(column)
        self._matrix = _matrix(columns, self._cells + balance.size + steps.size)
        known = (cell[arm][occurs[arm]] for arm in range(1, arms))
        doubts = [{row: 1.0, own[-1]: -1.0} for own in known for row in own[:-1]]
        self._doubts = _matrix(doubts, self._matrix.shape[0])

    def _solved(self, matrix: sparse.csc_array, costs: Floats, tables: Floats) -> tuple[Floats, Optima]:
        """Small problems are solved many at once, as most of their time goes on setting them up."""
        flat, at_once = tables.reshape(-1, self._cells), max(1, _UNKNOWNS_AT_ONCE // matrix.shape[1])
        starts = range(0, len(flat), at_once)
        batches = [self._batch(matrix, costs, flat[start : start + at_once]) for start in starts]
        shares, prices = (np.concatenate(part) for part in zip(*batches, strict=True))
        return shares, Optima((shares @ costs).reshape(tables.shape[:-3]), prices.reshape(tables.shape))

    def _batch(self, matrix: sparse.csc_array, costs: Floats, flat: Floats) -> tuple[Floats, Floats]:
        from scipy import optimize  # It is slow to import, and most estimates have no bounds.

        totals = np.zeros((len(flat), matrix.shape[0]))
        totals[:, : self._cells] = flat
        found = optimize.linprog(
            np.tile(costs, len(flat)),
            A_eq=sparse.kron(sparse.eye_array(len(flat)), matrix, format="csc"),
            b_eq=totals.ravel(),
            method="highs-ds",
            options={"presolve": False},
        )
        if not found.success:
            raise DataError(f"The bounds could not be computed: {found.message}")
        prices = found.eqlin.marginals.reshape(len(flat), -1)[:, : self._cells]
        return found.x.reshape(len(flat), -1), prices

    def nearest(self, tables: Floats) -> tuple[Floats, Optima]:
        """The tables made to fit the model by treating as few rows as possible as unknown, and the share of those."""
        if self._shape[0] == 1:
            return tables, Optima(np.zeros(tables.shape[:-3]), np.zeros(tables.shape))
        known = self._matrix.shape[1]
        costs = np.r_[np.zeros(known), np.ones(self._doubts.shape[1])]
        shares, misfit = self._solved(
            sparse.hstack([self._matrix, self._doubts], format="csc"), costs, tables
        )
        fitting = (self._matrix @ shares[:, :known].clip(0).T).T[:, : self._cells].reshape(tables.shape)
        return fitting / fitting.sum(axis=(-1, -2), keepdims=True), misfit

    def least(self, quantity: Quantity, sign: int, tables: Floats) -> Optima:
        """The least mean of `sign` times the quantity, for each of the tables, which must fit the model."""
        costs = np.zeros(self._matrix.shape[1])
        for column, person in self._people.items():
            costs[column] = sign * quantity(*person)
        return self._solved(self._matrix, costs, tables)[1]


def _matrix(columns: Sequence[dict[int, float]], rows: int) -> sparse.csc_array:
    matrix = np.zeros((rows, len(columns)))
    for place, entries in enumerate(columns):
        matrix[list(entries), place] = list(entries.values())
    return sparse.csc_array(matrix)
