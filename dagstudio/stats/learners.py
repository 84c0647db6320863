"""Ridge regression and boosted trees, each fitted once for every fold with that fold left out."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from threading import Lock
from types import ModuleType
from typing import Protocol

import numpy as np
from scipy import linalg, special

from dagstudio.stats.boosting import Problem, boosters
from dagstudio.stats.design import weighted_gram
from dagstudio.stats.terms import Terms, design_of
from dagstudio.tables.table import Floats, Indices

_LOADING = Lock()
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


@contextmanager
def _without_wrappers() -> Iterator[None]:
    """LightGBM spends a second on importing these for its wrappers, which only a user's own program could want."""
    is_ours = "DAGSTUDIO_OWN_PROCESS" in os.environ
    hidden = [name for name in ("sklearn", "dask") if is_ours and name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None makes an import fail.
    try:
        yield
    finally:
        for name in hidden:
            sys.modules.pop(name, None)


def tree_library() -> ModuleType | None:
    """LightGBM, if it loads."""
    with _LOADING:  # Or one thread could hide scikit-learn just as another fell back on it.
        return _loaded_library()


@cache
def _loaded_library() -> ModuleType | None:
    with suppress(OSError), _without_wrappers():
        import lightgbm

        return lightgbm
    if sys.platform == "win32":
        with suppress(OSError):
            import sklearn  # noqa: F401, I001  It loads its copy of Visual C++'s libraries, which a new Windows lacks.
            import lightgbm

            return lightgbm
    return None


class Trees:
    """Boosted on what `base` leaves, from the inputs at `places`, until the out-of-fold error stops falling."""

    def __init__(
        self, training: Training, base: Ridge, places: list[int], factors: list[int], most: int = _MAX_TREES
    ) -> None:
        self._base, self._places = base, places
        problem = Problem(
            training.inputs[:, places],
            [at for at, place in enumerate(places) if place in factors],
            training.response,
            training.weights,
            training.is_chance,
            rate=0.1 if training.is_chance else 0.15,
            leaves=(4 if training.is_chance else 8) * (2 if len(training.inputs) > _MANY_ROWS else 1),
        )
        outside = (np.flatnonzero(training.folds != fold) for fold in range(training.fold_count))
        starts = [(rows, start[rows]) for rows, start in zip(outside, base.scores_by_fold, strict=True)]
        self._boosters = boosters(problem, starts, tree_library())
        self.scores, self.count = base.scores, 0
        while self.count < most:
            scores = self.scores.copy()
            for booster, held in zip(self._boosters, training.held_out, strict=True):
                scores[held] += booster.grow(_ROUND, held)
            gains = training.loss(scores) < (1 - _WORTHWHILE / len(scores)) * training.loss(self.scores)
            self.scores, self.count = scores, self.count + _ROUND
            if not gains:
                break
        for booster in self._boosters:
            booster.finish()

    def by_use(self) -> list[int]:
        """The places of the inputs, the most used first."""
        gains = np.sum([booster.use() for booster in self._boosters], axis=0)
        return [self._places[at] for at in np.argsort(-gains, kind="stable")]

    def score(self, inputs: Floats, fold: int) -> Floats:
        own = self._boosters[fold].score(inputs[:, self._places])
        return np.asarray(self._base.score(inputs, fold) + own)
