"""Boosted trees for each fold, by LightGBM or, on a machine where that does not load, by scikit-learn.

LightGBM's wheels leave OpenMP to the system, and macOS has none. scikit-learn brings its own, but is slower.
"""

from functools import cache
from types import ModuleType
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy import special
from threadpoolctl import ThreadpoolController

from dagstudio.tables.table import Floats, Indices

_BINS = 63
_LEAF_ROWS = 15
_PENALTY = 3  # on the square of a leaf's value
_SHUFFLED_ROWS = 1000


class Problem(NamedTuple):
    """With `is_chance` the response is 0 or 1, and scores are log odds."""

    inputs: Floats
    categories: list[int]  # the inputs whose values have no order
    response: Floats
    weights: Floats
    is_chance: bool
    rate: float
    leaves: int


class Booster(Protocol):
    def grow(self, count: int, held: Indices) -> Floats | float:
        """Adds this many trees, and returns what they add to the scores of these rows."""

    def finish(self) -> None:
        """Frees what only growing needs."""

    def score(self, inputs: Floats) -> Floats: ...

    def use(self) -> Floats:
        """How much each input matters."""


def boosters(
    problem: Problem, starts: list[tuple[Indices, Floats]], library: ModuleType | None
) -> list[Booster]:
    """One for each set of rows, to improve on the scores that those rows start from. `library` is LightGBM."""
    if library is None:
        bins = _Bins(problem.inputs)
        return [_ScikitBooster(problem, bins, rows, start) for rows, start in starts]
    settings = {
        "objective": "binary" if problem.is_chance else "regression",
        "learning_rate": problem.rate,
        "num_leaves": problem.leaves,
        "min_data_in_leaf": _LEAF_ROWS,
        "lambda_l2": _PENALTY,
        "max_bin": _BINS,
        # One thread gives the same trees on every machine, and does not stall on a busy one.
        "num_threads": 1,
        "deterministic": True,
        "force_row_wise": True,
        "feature_pre_filter": False,
        "verbose": -1,
    }
    binned = library.Dataset(
        problem.inputs,
        problem.response,
        weight=problem.weights,
        categorical_feature=problem.categories,
        params=settings,
    )
    parts = (binned.subset(rows.tolist()).construct().set_init_score(start) for rows, start in starts)
    return [_LightBooster(library.Booster(settings, part), problem.inputs) for part in parts]


class _LightBooster:
    def __init__(self, booster: Any, inputs: Floats) -> None:
        self._booster, self._inputs = booster, inputs

    def grow(self, count: int, held: Indices) -> Floats | float:
        grown = self._booster.current_iteration()
        for _ in range(count):
            self._booster.update()
        if self._booster.current_iteration() == grown or not len(held):
            return 0.0
        return self._booster.predict(self._inputs[held], grown, count, raw_score=True, num_threads=1)

    def finish(self) -> None:
        self._booster.free_dataset()
        del self._inputs

    def score(self, inputs: Floats) -> Floats:
        return self._booster.predict(inputs, raw_score=True, num_threads=1)

    def use(self) -> Floats:
        return self._booster.feature_importance("gain")


class _Bins:
    """Each input as the number of its bin. scikit-learn would otherwise find the bins again for each round."""

    def __init__(self, inputs: Floats) -> None:
        self._edges = []
        for column in inputs.T:
            values = np.unique(column)
            if len(values) > _BINS:
                values = np.unique(np.quantile(column, np.linspace(0, 1, _BINS)))
            self._edges.append((values[1:] + values[:-1]) / 2)
        self.codes = self.of(inputs)

    def of(self, inputs: Floats) -> Any:
        return np.array(list(map(np.searchsorted, self._edges, inputs.T)), np.uint8).T


@cache
def _threads() -> Any:
    import sklearn.ensemble  # noqa: F401  The controller knows only the libraries that are loaded.

    return ThreadpoolController().select(user_api="openmp")


class _ScikitBooster:
    """It takes no starting scores, so each round is fitted to the working response of Newton's method."""

    def __init__(self, problem: Problem, bins: _Bins, rows: Indices, start: Floats) -> None:
        self._problem, self._bins, self._rows, self._scores = problem, bins, rows, start
        self._rounds: list[Any] = []

    def grow(self, count: int, held: Indices) -> Floats | float:
        from sklearn.ensemble import HistGradientBoostingRegressor

        problem, rows = self._problem, self._rows
        means = special.expit(self._scores) if problem.is_chance else self._scores
        slopes = np.maximum(means * (1 - means), 1e-6) if problem.is_chance else 1.0
        trees = HistGradientBoostingRegressor(
            learning_rate=problem.rate,
            max_iter=count,
            max_leaf_nodes=problem.leaves,
            min_samples_leaf=_LEAF_ROWS,
            l2_regularization=_PENALTY,
            categorical_features=problem.categories or None,
            early_stopping=False,
            random_state=0,
        )
        with _threads().limit(limits=1):
            trees.fit(
                self._bins.codes[rows],
                (problem.response[rows] - means) / slopes,
                problem.weights[rows] * slopes,
            )
            added = trees.predict(self._bins.codes)
        self._rounds.append(trees)
        self._scores = self._scores + added[rows]
        return added[held]

    def finish(self) -> None:
        del self._problem, self._scores

    def score(self, inputs: Floats) -> Floats:
        return self._score(self._bins.of(inputs))

    def _score(self, codes: Any) -> Floats:
        with _threads().limit(limits=1):
            return np.sum([trees.predict(codes) for trees in self._rounds], axis=0)

    def use(self) -> Floats:
        """By how much the scores change when the input is shuffled."""
        codes = self._bins.codes[np.random.default_rng(0).permutation(self._rows)[:_SHUFFLED_ROWS]]
        copies = np.tile(codes, (codes.shape[1], 1, 1))
        for place, copy in enumerate(copies):
            copy[:, place] = np.roll(codes[:, place], 1)
        changes = self._score(np.vstack(list(copies))).reshape(len(copies), -1) - self._score(codes)
        return (changes**2).mean(axis=1)
