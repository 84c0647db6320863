"""Ridge regression and boosted trees, each fitted once for every fold with that fold left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from types import ModuleType
from typing import Protocol

import numpy as np
from scipy import linalg, special

from dagstudio.stats.design import weighted_gram
from dagstudio.stats.terms import Terms, design_of
from dagstudio.tables.table import Floats, Indices

_STRENGTHS = (3000.0, 300.0, 30.0, 3.0, 0.3)  # of the ridge penalty, in rows
_NEWTON_STEPS = 25
_SETTLED = 0.5  # a gain in deviance that is far less than chance would give
_ROUND = 20  # trees between looks at the out-of-fold error
_MAX_TREES = 400
_MANY_ROWS = 20_000  # enough for larger trees
_WORTHWHILE = 5  # A round of trees must remove the error of this many rows.


@dataclass(frozen=True, eq=False)
class Training:
    """The rows that learners are fitted to. With `is_chance` the response is 0 or 1, and scores are log odds."""

    inputs: Floats
    response: Floats
    weights: Floats
    folds: Indices
    fold_count: int
    is_chance: bool

    @cached_property
    def held_out(self) -> list[Indices]:
        return [np.flatnonzero(self.folds == fold) for fold in range(self.fold_count)]

    def mean_of(self, scores: Floats) -> Floats:
        return np.asarray(special.expit(scores)) if self.is_chance else scores

    def losses(self, scores: Floats) -> Floats:
        """Each row's deviance."""
        if self.is_chance:
            return (
                2
                * (np.log1p(np.exp(-abs(scores))) + np.maximum(scores, 0) - self.response * scores)
                * self.weights
            )
        return (self.response - scores) ** 2 * self.weights

    def loss(self, scores: Floats) -> float:
        return float(self.losses(scores).sum())


class Learner(Protocol):
    scores: Floats  # of the training rows, each from the fit that left it out

    def score(self, inputs: Floats, fold: int) -> Floats: ...


class Ridge:
    """Linear or logistic. The penalty is weakened for as long as that lowers the out-of-fold error.

    `base` is a fit to start from, whose terms are the first of these.
    """

    fits: Floats  # a row of coefficients for each fold

    def __init__(self, training: Training, terms: Sequence[Terms], base: "Ridge | None" = None) -> None:
        self.terms, self._training = terms, training
        design, penalties = design_of(terms, training.inputs)
        fits = np.zeros((len(training.held_out), len(penalties)))
        if base:
            fits[:, : base.fits.shape[1]] = base.fits
        self._grams = self._curvatures(design, fits)
        least = np.inf
        for strength in _STRENGTHS:
            # The small constant settles terms that repeat each other, and keeps log odds finite.
            ridge = strength * penalties / 10 + 1e-2 if training.is_chance else strength * penalties + 1e-6
            fits, scores = self._fitted(design, ridge, fits)
            own = scores[training.folds, np.arange(len(design))]
            loss = training.loss(own)
            if loss > least * 1.001:
                break
            if loss < least:
                least, self.fits, self.scores, self.scores_by_fold = loss, fits, own, scores
            if not penalties.any():
                break

    def _curvatures(self, design: Floats, fits: Floats) -> list[Floats]:
        """For each fold, of the loss in the other folds' rows."""
        training, grams = self._training, []
        for rows, fit in zip(training.held_out, fits, strict=True):
            part, weights = design[rows], training.weights[rows]
            if training.is_chance:
                chances = training.mean_of(part @ fit)
                weights = weights * np.maximum(chances * (1 - chances), 1e-3)
            grams.append(weighted_gram(part, weights))
        total = np.sum(grams, axis=0)
        return [total - gram for gram in grams]

    def _fitted(self, design: Floats, ridge: Floats, fits: Floats) -> tuple[Floats, Floats]:
        """Each fold's coefficients, and its scores of all rows, by Newton's method. One step solves least squares.

        The curvature is costly and need not be exact, so it is renewed only when progress is slow.
        """
        training = self._training
        outside = training.folds != np.arange(len(fits))[:, None]
        scores = fits @ design.T

        def costs(fits: Floats, scores: Floats) -> Floats:
            return np.asarray((training.losses(scores) * outside).sum(1) + fits**2 @ ridge)

        reached = costs(fits, scores)
        for number in range(_NEWTON_STEPS):
            if number % 4 == 0:
                if number:
                    self._grams = self._curvatures(design, fits)
                factors = [
                    linalg.cho_factor(gram + np.diag(ridge), check_finite=False) for gram in self._grams
                ]
            residuals = (training.response - training.mean_of(scores)) * training.weights * outside
            slopes = residuals @ design - ridge * fits
            steps = np.array(list(map(linalg.cho_solve, factors, slopes)))
            moves = steps @ design.T
            if not training.is_chance:
                return fits + steps, scores + moves
            before = reached
            while (worse := (reached := costs(fits + steps, scores + moves)) > before + 1e-3).any():
                steps[worse] /= 2
                moves[worse] /= 2
            fits, scores = fits + steps, scores + moves
            if (before - reached).max() < _SETTLED:
                break
        return fits, scores

    def score(self, inputs: Floats, fold: int) -> Floats:
        return np.asarray(design_of(self.terms, inputs)[0] @ self.fits[fold])


@cache
def tree_library() -> ModuleType | None:
    """None where the system lacks OpenMP, which LightGBM needs and macOS does not come with."""
    try:
        import lightgbm
    except OSError:
        return None
    return lightgbm


class Trees:
    """Boosted on what `base` leaves, from the inputs at `places`, until the out-of-fold error stops falling."""

    def __init__(
        self, training: Training, base: Ridge, places: list[int], factors: list[int], most: int = _MAX_TREES
    ) -> None:
        library = tree_library()
        assert library
        self._base, self._places = base, places
        inputs = training.inputs[:, places]
        settings = {
            "objective": "binary" if training.is_chance else "regression",
            "learning_rate": 0.1 if training.is_chance else 0.15,
            "num_leaves": (4 if training.is_chance else 8) * (2 if len(inputs) > _MANY_ROWS else 1),
            "min_data_in_leaf": 15,
            "lambda_l2": 3,
            "max_bin": 63,
            # One thread gives the same trees on every machine, and does not stall on a busy one.
            "num_threads": 1,
            "deterministic": True,
            "force_row_wise": True,
            "feature_pre_filter": False,
            "verbose": -1,
        }
        categories = [at for at, place in enumerate(places) if place in factors]
        binned = library.Dataset(
            inputs,
            training.response,
            weight=training.weights,
            categorical_feature=categories,
            params=settings,
        )
        self._boosters = []
        for fold, start in enumerate(base.scores_by_fold):
            rows = np.flatnonzero(training.folds != fold)
            data = binned.subset(rows.tolist()).construct().set_init_score(start[rows])
            self._boosters.append(library.Booster(settings, data))
        self.scores, self.count = base.scores, 0
        while self.count < most:
            scores = self.scores.copy()
            for booster, held in zip(self._boosters, training.held_out, strict=True):
                grown = booster.current_iteration()
                for _ in range(_ROUND):
                    booster.update()
                if booster.current_iteration() > grown and len(held):
                    scores[held] += booster.predict(
                        inputs[held], grown, _ROUND, raw_score=True, num_threads=1
                    )
            gains = training.loss(scores) < (1 - _WORTHWHILE / len(scores)) * training.loss(self.scores)
            self.scores, self.count = scores, self.count + _ROUND
            if not gains:
                break
        for booster in self._boosters:
            booster.free_dataset()

    def by_use(self) -> list[int]:
        """The places of the inputs, the most used first."""
        gains = np.sum([booster.feature_importance("gain") for booster in self._boosters], axis=0)
        return [self._places[at] for at in np.argsort(-gains, kind="stable")]

    def score(self, inputs: Floats, fold: int) -> Floats:
        own = self._boosters[fold].predict(inputs[:, self._places], raw_score=True, num_threads=1)
        return np.asarray(self._base.score(inputs, fold) + own)
