"""A study's effect in another population: doubly robust, with cross-fitted stacks (Dahabreh et al. 2020).

The outcome is learned in the study and averaged over the target's rows. The study's residuals, weighted by how
much more common their covariates are in the target, correct it. The two sets of rows add to the variance
separately, even where one is part of the other, since a residual has a mean of zero whatever the covariates.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import log, sqrt

import numpy as np

from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.contrasts import Quantity
from dagstudio.estimation.designs.values import (
    BeyondTheStudy,
    CarriedOver,
    TargetGaps,
    TargetRows,
    Transported,
)
from dagstudio.estimation.estimators.flexible import FLEXIBLE
from dagstudio.estimation.findings import Finding, Learned
from dagstudio.estimation.learned import MIN_ROWS, LearnedPropensity, learning_for
from dagstudio.estimation.plan import Effects, Estimator, Task
from dagstudio.graph import DataError
from dagstudio.stats.sample import Sample
from dagstudio.stats.stacking import Folds, Learning
from dagstudio.tables.table import Column, Floats

_UNCOVERED = 0.03  # of the target, past which it is too much that the study has nobody like them
_RARE = 30  # times as common in the target as in the study
_FEW_GAPS = 0.02


class _Stacked:
    """The study's rows, and then the target's."""

    def __init__(self, adjustment: Adjustment, target: Sample) -> None:
        self.study, self.target = adjustment.sample, target
        self.in_study = np.arange(self.study.rows + target.rows) < self.study.rows
        self.columns = [
            column.with_values(np.concatenate([self.study.columns[name].values, column.values]))
            for name, column in target.columns.items()
        ]
        own, others = (
            np.arange(part.rows) if part.clusters is None else part.clusters for part in (self.study, target)
        )
        self.units = np.concatenate([own, others + own.max() + 1])
        self.weights = np.concatenate([self.study.weights, target.weights])

    def padded(self, values: Floats, filler: float = 0.0) -> Floats:
        return np.concatenate([values, np.full(self.target.rows, filler)])

    def learning(self, inner: Learning, seed: int) -> Learning:
        """The study's rows keep their folds, so that nothing learned from a row is used to predict it."""
        dealt = Folds.dealt(self.in_study.astype(int), self.weights, self.units, len(self.columns), seed)
        count, theirs = inner.folds.count, self.units[self.study.rows :]
        places = np.random.default_rng(seed).permutation(theirs.max() + 1)
        return Learning(replace(dealt, of_row=np.concatenate([inner.folds.of_row, places[theirs] % count])))

    def density_ratios(self, learning: Learning) -> Floats:
        """How much more common each row's covariates are in the target than in the study."""
        chances = learning.stack("study", self.in_study.astype(float), self.columns).predict()
        chances = np.clip(chances, 1e-6, 1 - 1e-6)
        return np.asarray((1 - chances) / chances * self.study.rows / self.target.rows)


class _Pooled(Adjustment):
    """Its errors are summed over both sets of rows. Its degrees of freedom are the study's."""

    def __init__(self, study: Adjustment, both: _Stacked) -> None:
        super().__init__(study.task)
        self._study = study
        self.sample = Sample({}, both.weights, None if study.sample.clusters is None else both.units)

    def critical_value(self, level: float | None = None, against: float | None = None) -> float:
        return self._study.critical_value(level, against)


def _design_for(task: Task) -> Transported:
    """The rows of one subgroup are carried to the same subgroup of the target."""
    design, by = task.plan.design, task.estimand.by
    assert isinstance(design, Transported)
    if by is None or by in task.plan.adjusted:
        return design
    target = design.target.where(by, task.sample.columns[by].values[0])
    return Transported(target, tuple(name for name in design.carried if name != by))


def estimate(task: Task) -> Effects:
    design = _design_for(task)
    if not design.carried:  # Within this subgroup, the two populations respond alike.
        return FLEXIBLE.estimate(task)
    adjustment, known = Adjustment(task), design.target
    target = Sample.of([known.columns[name] for name in design.carried], known.weights, known.cluster)
    if target.rows < MIN_ROWS:
        raise DataError(
            f"{target.rows} complete rows of the target population are too few; that takes {MIN_ROWS}."
        )
    guides = [name for name in design.carried if name not in target.gaps] if _has_many_gaps(target) else []
    if guides:
        target = _standing_for_all(known, design.carried, guides, task.settings.seed)
    inner, both = learning_for(adjustment), _Stacked(adjustment, target)
    learning, rows = both.learning(inner, task.settings.seed), adjustment.sample.rows
    propensity, ratios = LearnedPropensity(adjustment, inner), both.density_ratios(learning)
    tilts = np.minimum(ratios[:rows], sqrt(rows) * log(rows) / 2)
    exposure, observed = replace(adjustment.exposure, declared="categorical"), task.outcome.values
    # Covariates that only the study has are averaged out by a second stack.
    has_more = bool(set(task.plan.adjusted) - set(design.carried))
    if has_more:
        outcome = inner.stack("outcome", observed, task.covariates, exposure)
    else:
        padded = exposure.with_values(both.padded(exposure.values, exposure.values[0]))
        outcome = learning.stack("outcome", both.padded(observed), both.columns, padded, both.in_study)
    weights = _shares(tilts * task.sample.weights)

    def mean_under(level: float, _: float | None) -> Quantity:
        carried = outcome.predict({exposure.name: level})
        own = carried[:rows]
        if has_more:
            carried = learning.stack(level, both.padded(own), both.columns, among=both.in_study).predict()
        residual = _mean(_shares(tilts * propensity.weights(level, None)), observed - own)
        averaged = _mean(weights, own - carried[:rows])
        predicted = _mean(_shares(target.weights), carried[rows:])
        influence = np.concatenate([residual.influence + averaged.influence, predicted.influence])
        return Quantity(residual.value + averaged.value + predicted.value, influence)

    pooled = _Pooled(adjustment, both)
    contrasts = pooled.contrasts(mean_under)
    findings: list[Finding] = [
        *adjustment.findings,
        *_doubts(both, ratios[rows:], tuple(guides)),
        CarriedOver(target.rows, float(1 / (weights @ weights))),
        Learned(inner.folds.count, tuple(outcome.shares), propensity.shapes),
    ]
    return Effects(contrasts, findings, means=pooled.means, learning=inner)


def _has_many_gaps(target: Sample) -> bool:
    return bool(target.gaps) and target.dropped > _FEW_GAPS * (target.rows + target.dropped)


def _standing_for_all(known: TargetRows, carried: Sequence[str], guides: Sequence[str], seed: int) -> Sample:
    """The complete rows, each weighted by the inverse of its chance of being complete, given the `guides`.

    The interval takes those weights as known, which errs on the wide side.
    """
    columns = [known.columns[name] for name in carried]
    is_complete = ~np.isnan([column.values for column in columns]).any(axis=0)
    shares = np.ones(known.rows) if known.weights is None else np.nan_to_num(known.weights.values)
    predictors = [known.columns[name] for name in guides]
    folds = Folds.dealt(is_complete.astype(int), shares / shares.mean(), None, len(predictors), seed)
    chances = Learning(folds).stack("complete", is_complete.astype(float), predictors).predict()
    weights = Column("weight", shares / np.maximum(chances, 1 / _RARE))
    return Sample.of(columns, weights, known.cluster)


def _shares(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum())


def _mean(shares: Floats, values: Floats) -> Quantity:
    mean = float(shares @ values)
    return Quantity(mean, shares * (values - mean))


def _doubts(both: _Stacked, ratios: Floats, guides: tuple[str, ...]) -> Iterator[Finding]:
    target = both.target

    def unseen(column: Column) -> float:
        theirs, ours = target.columns[column.name].values, both.study.columns[column.name].values
        if column.discrete:
            return target.mean(np.isin(theirs, ours, invert=True).astype(float))
        return target.mean(((theirs < ours.min()) | (theirs > ours.max())).astype(float))

    worst = max(both.columns, key=unseen)
    if unseen(worst) > _UNCOVERED:
        yield BeyondTheStudy(unseen(worst), worst.name)
    elif (share := target.mean((ratios > _RARE).astype(float))) > _UNCOVERED:
        yield BeyondTheStudy(share, None)
    if _has_many_gaps(target):
        yield TargetGaps(target.dropped, next(iter(target.gaps)), guides)


TRANSPORT = Estimator(
    name="transport",
    title="Transported, doubly robust",
    phrase="cross-fitted doubly robust transport with stacked learners",
    citation="Dahabreh et al. 2020",
    strategy="adjustment",
    estimate=estimate,
    options=(),
    interval="influence-function",
    needs_levels=True,
)
