"""Multiply robust, with every model learned from the data by cross-fitting.

The influence function is that of Tchetgen Tchetgen and Shpitser (2012) and, with confounders that follow the exposure,
of Díaz, Hejazi, Rudolph and van der Laan (2021). Bayes' rule turns the mediators' density into chances of the exposure
(Zheng and van der Laan 2012), so they can be several and of any kind.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from math import log, sqrt

import numpy as np
from numpy.typing import NDArray

from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.contrasts import Quantity, corrected_mean
from dagstudio.estimation.estimators.flexible import FLEXIBLE
from dagstudio.estimation.findings import Extrapolation, Learned
from dagstudio.estimation.learned import LearnedPropensity, learning_for
from dagstudio.estimation.mediation import parts
from dagstudio.estimation.mediation.findings import PoorMediatorOverlap
from dagstudio.estimation.mediation.later import LaterConfounders
from dagstudio.estimation.mediation.parts import Variables
from dagstudio.estimation.plan import Correction, Effects, Task
from dagstudio.graph import DataError
from dagstudio.project.question import is_indirect
from dagstudio.stats.design import weighted_gram
from dagstudio.stats.stacking import Learning, Stack
from dagstudio.tables.table import Column, Floats, require_variation

_DRAWS = 8  # of the later confounders, for each row
_DRAWN_ROWS = 20_000  # in all; with many rows, fewer draws average out as well
_UNMATCHED = 0.1  # the share of rows whose mediators may be all but unknown in the other arm


class _GivenMediators(Learning):
    """The same folds and store, for stacks of the same purposes that also see the mediators."""

    def __init__(self, whole: Learning) -> None:
        super().__init__(whole.folds)
        self._whole = whole

    def stack(
        self,
        purpose: Hashable,
        response: Floats,
        covariates: Sequence[Column],
        exposure: Column | None = None,
        among: NDArray[np.bool_] | None = None,
    ) -> Stack:
        return self._whole.stack(("given mediators", purpose), response, covariates, exposure, among)


def estimate(task: Task) -> Effects:
    adjustment, variables = Adjustment(task), Variables.of(task)
    for mediator in variables.mediators:
        require_variation(mediator)
    informed = replace(task, plan=replace(task.plan, adjusted=[*task.plan.adjusted, *task.plan.mediators]))
    if adjustment.levels:
        return _by_level(adjustment, Adjustment(informed))
    if variables.later:
        raise DataError(
            f"Interventional effects past “{variables.later[0].name}” need a binary or categorical exposure, "
            f"and “{task.exposure.name}” is {task.exposure.kind}. Derive a column with the levels to compare."
        )
    return _per_unit(task, informed)


class MediatedWeighting(LearnedPropensity):
    crossed: dict[
        float, Floats
    ]  # for each other level, the weights that give its rows the reference's mediators


class _MixedMeans:
    def __init__(self, adjustment: Adjustment, informed: Adjustment, learning: Learning) -> None:
        task = adjustment.task
        self._adjustment, self._learning = adjustment, learning
        self.weighting = MediatedWeighting(adjustment, learning)
        self._informed = LearnedPropensity(informed, _GivenMediators(learning)).chances
        self._exposure = replace(task.exposure, declared="categorical")
        self._later = LaterConfounders(task, learning, self._exposure)
        causes = [*Variables.of(task).mediators, *self._later.columns, *task.covariates]
        self.outcome = learning.stack("mediated outcome", task.outcome.values, causes, self._exposure)
        self.residuals = task.outcome.values - self.outcome.predict()
        self._draws = min(_DRAWS, max(_DRAWN_ROWS // task.sample.rows, 2)) if self._later.columns else 1
        self._rows = np.tile(np.arange(task.sample.rows), self._draws)
        self.means: dict[tuple[float, float], Quantity] = {}
        reference, *others = adjustment.arms
        for level in adjustment.arms:
            self._add_means(level, {level, reference})
        self.weighting.crossed = {level: self._balanced(level, reference) for level in others}

    def _averaged(self, values: Floats) -> Floats:
        return np.asarray(values.reshape(self._draws, -1).mean(0))

    def _add_means(self, level: float, sources: set[float]) -> None:
        """With the exposure at `level`, and the mediators as at each of `sources`."""
        adjustment, name, count = self._adjustment, self._exposure.name, len(self.residuals)
        drawn = self._later.drawn(level, self._rows)
        stand_ins = [_with_every_level(one, drawn[one.name][:count]) for one in self._later.columns]
        predicted = self.outcome.predict({name: level, **drawn}, self._rows)
        # What the drawn confounders and the covariates say of that prediction, as each arm's mediators vary.
        nested = self._learning.stack(
            ("over mediators", level),
            predicted[:count],
            [*stand_ins, *adjustment.task.covariates],
            self._exposure,
        )
        seen = {one.name: one.values for one in self._later.columns}
        for source in sources:
            expected = self._averaged(nested.predict({name: source, **drawn}, self._rows))
            corrections = [
                (self.weights(level, source), self.residuals),
                (self.weighting.weights(source, None), self._averaged(predicted) - expected),
            ]
            if seen:
                with_own = nested.predict({name: source, **seen})
                corrections.append((self.weighting.weights(level, None), with_own - expected))
            self.means[level, source] = corrected_mean(adjustment.target(None), expected, *corrections)

    def weights(self, level: float, source: float) -> Floats:
        """What makes the rows at `level` stand for everyone, with the mediators of `source`. They sum to 1."""
        sample, arm = self._adjustment.sample, self._adjustment.arms[level]
        if level == source and not self._later.columns:
            return self.weighting.weights(level, None)
        odds = self._informed[source] / np.maximum(self._informed[level], 1e-12)
        ratios = odds * self._later.ratios / np.maximum(self.weighting.chances[source], 1e-12)
        # The bound of Gruber et al. (2022), raised for a level that is rare everywhere.
        most = max(sqrt(sample.rows) * log(sample.rows) / 5, 5 / sample.mean(arm))
        weights = sample.weights * arm * np.minimum(ratios, most)
        return np.asarray(weights / weights.sum())

    def _balanced(self, level: float, source: float) -> Floats:
        """The least change to `weights` that gives the mediators their means at `source`, given the covariates.

        Learners shrink a slight shift of the mediators to none. That hardly moves the estimate, but it would make it
        seem that no hidden confounder could.
        """
        adjustment, weights = self._adjustment, self.weights(level, source)
        covariates, mediators = (
            adjustment.covariates,
            adjustment.sample.design(adjustment.task.plan.mediators, "linear")[0],
        )
        surprises = (mediators - covariates @ np.linalg.lstsq(covariates, mediators, rcond=None)[0])[:, 1:]
        terms = np.hstack([covariates, surprises])
        lacking = np.zeros(terms.shape[1])
        lacking[covariates.shape[1] :] = (self.weighting.weights(source, None) - weights) @ surprises
        return np.asarray(
            weights * (1 + terms @ np.linalg.lstsq(weighted_gram(terms, weights), lacking, rcond=1e-8)[0])
        )

    def mean_under(self, level: float) -> Quantity:
        """The usual doubly robust mean, whatever the mediators do."""
        if not self._later.columns:
            return self.means[level, level]
        task = self._adjustment.task
        stack = self._learning.stack("outcome", task.outcome.values, task.covariates, self._exposure)
        expected = stack.predict({self._exposure.name: level})
        correction = (self.weighting.weights(level, None), task.outcome.values - expected)
        return corrected_mean(self._adjustment.target(None), expected, correction)

    def overlap_findings(self) -> list[PoorMediatorOverlap]:
        adjustment, exposure = self._adjustment, self._adjustment.exposure
        reference, *others = adjustment.arms
        found = []
        for level in others:
            is_unmatched = self._informed[level] < 0.02 * self.weighting.chances[level]
            if (share := float(is_unmatched @ adjustment.target(reference))) > _UNMATCHED:
                names = exposure.level_name(level), exposure.level_name(reference)
                found.append(PoorMediatorOverlap(share, exposure.name, *names))
        return found


def _with_every_level(column: Column, drawn: Floats) -> Column:
    """A stack knows only the levels that it was shown, so a row with each keeps its own."""
    if column.is_factor:
        own = np.unique(column.values, return_index=True)[1]
        drawn[own] = column.values[own]
    return column.with_values(drawn)


def _by_level(adjustment: Adjustment, informed: Adjustment) -> Effects:
    task, learning = adjustment.task, learning_for(adjustment)
    learning_for(informed)  # It refuses mediators that fix the exposure.
    mixed = _MixedMeans(adjustment, informed, learning)
    decompositions = parts.by_level(adjustment, lambda *levels: mixed.means[levels], mixed.mean_under)
    reference, level, *_ = adjustment.arms
    middle, crossed = mixed.means[level, reference], mixed.weighting.crossed[level]
    if is_indirect(task.estimand.effect):
        effect, weights = mixed.means[level, level].minus(middle), mixed.weights(level, level) - crossed
    else:
        effect = middle.minus(mixed.means[reference, reference])
        weights = crossed - mixed.weights(reference, reference)
    learned = Learned(learning.folds.count, tuple(mixed.outcome.shares), mixed.weighting.shapes)
    return Effects(
        parts.asked_for(task, decompositions),
        [*adjustment.findings, *mixed.overlap_findings(), learned],
        adjustment=adjustment,
        weighting=mixed.weighting,
        correction=Correction(effect, weights, mixed.residuals),
        learning=learning,
        decompositions=decompositions,
    )


def _per_unit(task: Task, informed: Task) -> Effects:
    """For a small rise in each row's dose, the direct effect is the outcome's slope with the mediators unmoved."""
    total = FLEXIBLE.estimate(task)
    assert total.adjustment and total.correction and total.learning
    direct = FLEXIBLE.estimate(replace(informed, learning=_GivenMediators(total.learning)))
    assert direct.correction
    correction = direct.correction
    decompositions = parts.per_unit(total.adjustment, correction.effect, total.correction.effect)
    if is_indirect(task.estimand.effect):
        effect = total.correction.effect.minus(correction.effect)
        correction = Correction(effect, -correction.weights, correction.residuals)
    own = [one for one in direct.findings if isinstance(one, Extrapolation | Learned)]
    return replace(
        total,
        contrasts=parts.asked_for(task, decompositions),
        findings=[*(one for one in total.findings if not isinstance(one, Learned)), *own],
        correction=correction,
        decompositions=decompositions,
    )


MULTIPLY_ROBUST = replace(
    FLEXIBLE,
    title="Flexible multiply robust",
    phrase="cross-fitted multiply robust estimation with stacked learners",
    citation="Tchetgen Tchetgen and Shpitser 2012",
    estimate=estimate,
    options=(),
    serves_treated=False,
    serves_overlap=False,
)
BY_SLOPES = replace(
    MULTIPLY_ROBUST,
    phrase="cross-fitted doubly robust estimation of the average slope, with and without the mediators held still",
    citation=FLEXIBLE.citation,
)
PAST_LATER_CONFOUNDERS = replace(MULTIPLY_ROBUST, citation="Díaz, Hejazi, Rudolph and van der Laan 2021")
