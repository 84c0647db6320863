"""Predicting one column from others, with a blend of learners that is chosen on out-of-fold error.

No row is predicted by a fit that saw it, which is what lets an estimator use flexible learners without their bias.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from dagstudio.graph import DataError
from dagstudio.stats.design import Basis
from dagstudio.stats.dose_curve import Curve, dose_curve
from dagstudio.stats.learners import Learner, Ridge, Training, Trees
from dagstudio.stats.terms import Exposure, Input, Terms, promising, surface
from dagstudio.tables.table import Column, Floats, Indices

MAX_TRAINING_ROWS = 200_000
_MAX_TRAINING_CELLS = 2_000_000  # rows times variables; each variable makes about ten terms
_ROWS_FOR_TREES = 200
_SCOUTS = 40  # trees that are grown only to see which variables interact
_IN_SURFACE = 4
_STEPPED = 0.95
_ROWS_TO_UNDO = 20_000
_BLOCK = 20_000
_MOST_ROWS_AT_ONCE = 100_000
_SLIGHT = 0.05  # A learner with less of the blend is dropped.
First = TypeVar("First")
Second = TypeVar("Second")


class Shape(Enum):
    CONSTANT = auto()
    LINE = auto()
    CURVES = auto()
    CODES = auto()
    INTERACTIONS = auto()
    TREES = auto()


@dataclass(frozen=True, eq=False)
class Folds:
    of_row: Indices
    training: Indices  # the rows that are learned from: all, unless there are very many
    weights: Floats  # of those rows

    @property
    def count(self) -> int:
        return int(self.of_row.max()) + 1

    @staticmethod
    def dealt(strata: Indices, weights: Floats, clusters: Indices | None, width: int, seed: int) -> "Folds":
        """Each stratum is spread evenly over the folds, and a cluster stays whole. `width` counts the variables."""
        rng, rows = np.random.default_rng([seed, 0xF01D]), len(strata)
        units = np.arange(rows) if clusters is None else clusters
        kinds = np.bincount(units, strata) / np.bincount(units)
        order = np.lexsort((rng.random(len(kinds)), kinds))
        of_row = (np.argsort(order) % (10 if rows < 1000 else 5))[units]
        limit = min(MAX_TRAINING_ROWS, max(_MAX_TRAINING_CELLS // max(width, 1), 10_000))
        sizes = np.bincount(strata)
        # A rare stratum is kept whole, and the weights make up for thinning the others.
        kept = (
            np.minimum(1, limit / np.count_nonzero(sizes) / sizes[strata]) if rows > limit else np.ones(rows)
        )
        training = np.flatnonzero(rng.random(rows) < kept)
        thinned = (weights / kept)[training]
        return Folds(of_row, training, thinned / thinned.mean())

    def among(self, known: NDArray[np.bool_]) -> "Folds":
        """The same folds, of which only these rows are learned from."""
        kept = known[self.training]
        if len(np.unique(self.of_row[self.training[kept]])) < 2:
            raise DataError(f"{known.sum()} rows are too few to learn from.")
        return Folds(self.of_row, self.training[kept], self.weights[kept] / self.weights[kept].mean())


class Stack:
    """The mean of `response` given the covariates and, if there is one, an exposure, whose effect is not shrunk.

    The response is read only in the rows that `folds` learns from.
    """

    def __init__(
        self, response: Floats, covariates: Sequence[Column], folds: Folds, exposure: Column | None = None
    ) -> None:
        self._folds = folds
        self._columns = [*covariates, *filter(None, [exposure])]
        self._inputs = self._matrix(self._columns, len(response))
        rows, known = folds.training, response[folds.training]
        is_chance = bool(np.all((known == 0) | (known == 1)))
        self._centre = 0.0 if is_chance else float(known.mean())
        self._spread = 1.0 if is_chance else float(known.std()) or 1.0
        scaled = (known - self._centre) / self._spread
        self._training = Training(
            self._inputs[rows], scaled, folds.weights, folds.of_row[rows], folds.count, is_chance
        )
        columns = [_as_codes(column) for column in self._columns]
        inputs = [Input(column, place) for place, column in enumerate(columns[: len(covariates)])]
        if exposure:
            self.dose_curve: Curve = Basis.of(columns[-1])  # how it enters, apart from its products
        self._learners = self._candidates(inputs, Exposure(columns[-1], len(inputs)) if exposure else None)
        self.shares = self._blend()

    def _coded(self, place: int, values: Floats | float) -> Floats | float:
        column = self._columns[place]
        return np.searchsorted(column.levels, values).astype(float) if column.is_factor else values

    def _matrix(self, columns: Sequence[Column], rows: int) -> Floats:
        inputs = np.empty((rows, len(columns)))
        for place, column in enumerate(columns):
            inputs[:, place] = self._coded(place, column.values)
        return inputs

    def reading(self, columns: Sequence[Column]) -> "Stack":
        """The same fits, for other values of the same variables in the same rows."""
        other = copy(self)
        other._inputs = self._matrix(columns, len(self._inputs))
        return other

    def _candidates(self, covariates: list[Input], exposure: Exposure | None) -> dict[Shape, Learner]:
        """Each builds on the best so far."""
        training, exposed = self._training, [exposure] if exposure else []
        inputs = [*covariates, *exposed]
        smooth = {
            Shape.CONSTANT: Ridge(training, [one.line() for one in exposed]),
            Shape.LINE: Ridge(training, [one.line() for one in inputs]),
        }

        def best() -> Ridge:
            return min(list(smooth.values())[1:], key=lambda learner: training.loss(learner.scores))

        def screened(groups: list[list[Terms]]) -> list[Terms]:
            return promising(groups, training.inputs, training.response - training.mean_of(best().scores))

        def extend(shape: Shape, added: list[Terms]) -> None:
            if added:
                smooth[shape] = Ridge(training, [*best().terms, *added], best())

        dose = []
        if exposure and exposure.is_quantity:
            left = training.response - training.mean_of(best().scores)
            self.dose_curve = dose_curve(exposure.column, training.inputs[:, -1], left)
            dose = exposure.bent(self.dose_curve)
        extend(Shape.CURVES, [*dose, *screened([one.curves() for one in covariates])])
        extend(Shape.CODES, screened([one.codes() for one in covariates]))
        # Steps have no slope, so trees are not shown a dose.
        places = [one.place for one in inputs if one is not exposure or one.column.is_factor]
        factors = [one.place for one in inputs if one.column.kind == "categorical"]
        has_trees = covariates and len(training.response) >= _ROWS_FOR_TREES
        leading = covariates
        if has_trees and len(covariates) > _IN_SURFACE:
            scouts = Trees(training, best(), places, factors, most=_SCOUTS)
            leading = [inputs[place] for place in scouts.by_use() if inputs[place] is not exposure]
        crossed = screened([exposure.crossed(one) for one in covariates]) if exposure else []
        extend(Shape.INTERACTIONS, [*crossed, *surface([*leading[:_IN_SURFACE], *exposed])])
        if not has_trees:
            return {**smooth}
        grown = [Trees(training, best(), places, factors)]
        is_stepped = training.loss(grown[0].scores) < _STEPPED * training.loss(best().scores)
        if is_stepped and best() is not smooth[Shape.LINE] and len(training.response) < _ROWS_TO_UNDO:
            # Where the truth has steps, trees spend their rows on undoing the curves that ripple round them.
            grown.append(Trees(training, smooth[Shape.LINE], places, factors))
        return {**smooth, Shape.TREES: min(grown, key=lambda trees: training.loss(trees.scores))}

    def _blend(self) -> dict[Shape, float]:
        """The shares, none negative, that have the least squared error out of fold. The largest comes first."""
        from scipy.optimize import nnls

        training = self._training
        errors = np.column_stack(
            [training.mean_of(learner.scores) - training.response for learner in self._learners.values()]
        ) * np.sqrt(training.weights[:, None])
        errors /= np.linalg.norm(errors, axis=0).min() or 1.0
        # Scaled to a sum of 1, this solves least squares among all shares that have that sum.
        system = np.vstack([np.linalg.qr(errors, "r"), np.ones(len(self._learners))])
        shares = nnls(system, np.eye(len(system))[-1])[0]
        shares[shares < _SLIGHT * shares.sum()] = 0
        ranked = sorted(zip(self._learners, shares / shares.sum(), strict=True), key=lambda pair: -pair[1])
        return {shape: float(share) for shape, share in ranked if share}

    def predict(self, setting: Mapping[str, Floats | float] = {}, rows: Indices | None = None) -> Floats:
        """For these rows, which may repeat, or for all. The variables in `setting` take those values."""
        inputs = self._inputs.copy() if rows is None else self._inputs[rows]
        folds = self._folds.of_row if rows is None else self._folds.of_row[rows]
        for place, column in enumerate(self._columns):
            if column.name in setting:
                inputs[:, place] = self._coded(place, setting[column.name])
        means = np.zeros(len(inputs))
        for fold in range(self._folds.count):
            held = np.flatnonzero(folds == fold)
            for start in range(0, len(held), _BLOCK):
                block = held[start : start + _BLOCK]
                part = inputs[block]
                for shape, share in self.shares.items():
                    scores = self._learners[shape].score(part, fold)
                    means[block] += share * self._training.mean_of(scores)
        return np.asarray(self._centre + self._spread * means)


class Learning:
    """The folds of one estimate, and the stacks that were fitted in them.

    The imputations of a sample share one. A doubly robust estimate hardly feels a small error in its learners, so
    they are fitted to the first imputation and only read the others.
    """

    def __init__(self, folds: Folds) -> None:
        self.folds = folds
        self._fitted: dict[Hashable, Stack] = {}
        self._nested: dict[Hashable, Learning] = {}

    def for_another_outcome(self, purpose: Hashable) -> "Learning":
        """It shares the stacks that have been fitted so far, except that of the outcome."""
        if purpose not in self._nested:
            self._nested[purpose] = Learning(self.folds)
            self._nested[purpose]._fitted = {
                key: one for key, one in self._fitted.items() if key != "outcome"
            }
        return self._nested[purpose]

    def beside(self, first: Callable[[], First], second: Callable[[], Second]) -> tuple[First, Second]:
        """Does two pieces of learning at once, on a core each, unless the rows are so many that memory matters more."""
        if self._fitted or len(self.folds.of_row) > _MOST_ROWS_AT_ONCE:
            return first(), second()
        with threadpool_limits(1), ThreadPoolExecutor(1) as pool:
            later = pool.submit(second)
            return first(), later.result()

    def nested(self, purpose: Hashable, rows: Indices, weights: Floats) -> "Learning":
        """For a table whose rows are copies of these ones, each in the fold of its original."""
        if purpose not in self._nested:
            shares = np.zeros(len(self.folds.of_row))
            shares[self.folds.training] = self.folds.weights
            training = np.flatnonzero(shares[rows] * weights)
            weights = (shares[rows] * weights)[training]
            folds = Folds(self.folds.of_row[rows], training, weights / weights.mean())
            self._nested[purpose] = Learning(folds)
        return self._nested[purpose]

    def stack(
        self,
        purpose: Hashable,
        response: Floats,
        covariates: Sequence[Column],
        exposure: Column | None = None,
        among: NDArray[np.bool_] | None = None,
    ) -> Stack:
        """`purpose` tells it from the estimate's other stacks. With `among`, it learns from those rows only."""
        if purpose in self._fitted:
            return self._fitted[purpose].reading([*covariates, *filter(None, [exposure])])
        folds = self.folds if among is None else self.folds.among(among)
        # The matrices are small, and threads that wait for each other on a busy machine cost more than they save.
        with threadpool_limits(1):
            self._fitted[purpose] = Stack(response, covariates, folds, exposure)
        return self._fitted[purpose]


def _as_codes(column: Column) -> Column:
    """Trees want a factor's levels numbered from 0."""
    return column.with_values(column.codes.astype(float)) if column.is_factor else column
