"""Letting the rows that are recorded stand for those that are not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import log, sqrt

import numpy as np

from dagstudio.estimation.missing.findings import RarelyRecorded
from dagstudio.estimation.sequential.dropout import Rows
from dagstudio.estimation.survival.follow_up import ENDING, TIME
from dagstudio.project.question import Form
from dagstudio.stats.regression import Fit
from dagstudio.stats.sample import Sample
from dagstudio.stats.stacking import Folds, Learning
from dagstudio.tables.table import Column, Floats

Factor = tuple[tuple[str, ...], tuple[str, ...]]  # columns with gaps, and those that their chance depends on
_RARELY = 0.02
_EITHER = "\0time or ending"
_FEWEST_GAPS = 10  # Fewer cannot show what they depend on.


def having(sample: Sample, names: Sequence[str]) -> Rows:
    return np.logical_and.reduce(
        [np.ones(sample.rows, bool), *(~np.isnan(sample.columns[one].values) for one in names)]
    )


def design_columns(sample: Sample) -> list[Column]:
    """Survey weights carry what the design knew, so they help to explain the gaps."""
    return (
        [Column("\0weight", np.log(sample.weights), declared="continuous")] if np.ptp(sample.weights) else []
    )


@dataclass(frozen=True, eq=False)
class Unrecorded:
    """The rows that lack the outcome, with what is predicted for every row."""

    rows: Rows
    predictions: Floats


class Weigher:
    """Its learners are fitted to the first sample that it is given, and serve for the other imputations too."""

    def __init__(self, seed: int, form: Form | None = None, timed: str | None = None) -> None:
        """With a `form`, the chances come from a logistic regression in which the variables enter so.

        `timed` is the outcome, if it is a time to an event.
        """
        self._seed, self._form, self._timed = seed, form, timed
        self._learnings: dict[tuple[str, ...], Learning] = {}
        self.doubts: dict[tuple[str, ...], RarelyRecorded] = {}

    def _learning(self, names: tuple[str, ...], sample: Sample, width: int) -> Learning:
        if names not in self._learnings:
            strata = having(sample, names).astype(np.intp)
            self._learnings[names] = Learning(
                Folds.dealt(strata, sample.weights, sample.clusters, width, self._seed)
            )
        return self._learnings[names]

    def _chances(
        self, names: tuple[str, ...], sample: Sample, given: Sequence[Column], exposure: Column | None = None
    ) -> Floats:
        recorded = having(sample, names)
        if (~recorded).sum() < _FEWEST_GAPS:
            return np.full(sample.rows, recorded.mean())
        if self._form:
            design, owners = sample.design(
                [column.name for column in (*given, exposure) if column], self._form
            )
            chances = Fit("logistic", design, recorded.astype(float), sample.weights, owners).predict()
        else:
            learning = self._learning(names, sample, len(given))
            chances = learning.stack(
                "recorded", recorded.astype(float), [*given, *design_columns(sample)], exposure
            ).predict()
        if (share := sample.mean((chances < _RARELY).astype(float))) > _RARELY:
            shown = (self._timed,) if self._timed and names[0] in (TIME, ENDING, _EITHER) else names
            self.doubts.setdefault(shown, RarelyRecorded(shown, share))
        least = min(_RARELY, 5 / sqrt(sample.rows) / log(sample.rows))
        return np.maximum(chances, least)

    def _follow_up_chances(self, sample: Sample, given: Sequence[str]) -> Floats:
        """Of having both a time and a status. Whichever a row has helps to explain why it lacks the other."""
        time, ending = sample.columns[TIME], sample.columns[ENDING]
        sample = sample.with_column(Column(_EITHER, np.fmax(time.values, ending.values)))
        odds = np.zeros(sample.rows)
        for lacking, known in ((TIME, ENDING), (ENDING, TIME)):
            rows = np.flatnonzero(having(sample, [known]))
            part = sample.taken(rows)
            *others, last = (part.columns[name] for name in (*given, known))
            odds[rows] += 1 / self._chances((lacking,), part, others, last) - 1
        return self._chances((_EITHER,), sample, [sample.columns[name] for name in given]) / (1 + odds)

    def weighted(self, sample: Sample, factors: Sequence[Factor]) -> Sample:
        """The rows that have them all, each weighted by one over its chance of that."""
        weights, kept = sample.weights.copy(), np.ones(sample.rows, bool)
        for names, given in factors:
            rows = np.flatnonzero(kept & having(sample, given))
            part = sample.taken(rows)
            if names == (self._timed,):
                weights[rows] /= self._follow_up_chances(part, given)
            else:
                weights[rows] /= self._chances(names, part, [part.columns[name] for name in given])
            kept &= having(sample, names)
        return replace(sample, weights=weights).taken(np.flatnonzero(kept))

    def corrected(
        self, sample: Sample, outcome: str, exposure: str, given: Sequence[str]
    ) -> tuple[Sample, Unrecorded]:
        """Every row gets a prediction of its outcome, plus its error over its chance of being recorded, if it is.

        Any mean of those values is right if either the predictions or the chances are (Robins et al. 1994).
        """
        column, recorded = sample.columns[outcome], having(sample, [outcome])
        others, exposed = (
            [sample.columns[name] for name in given if name != exposure],
            sample.columns[exposure],
        )
        chances = self._chances((outcome,), sample, others, exposed)
        if self._form:  # Each arm is predicted by its weighted mean, which makes it the textbook's estimator.
            design = sample.design([exposure], "linear")[0]
            predictions = Fit(
                "linear", design, np.nan_to_num(column.values), sample.weights * recorded / chances
            ).predict()
        else:
            learning = self._learning((outcome,), sample, len(given))
            predictions = learning.stack(
                "outcome", column.values, [*others, *design_columns(sample)], exposed, among=recorded
            ).predict()
        weights = recorded / chances
        # With a mean of 1 in each arm, the weights cannot take an arm's mean past its recorded values by much.
        arms = exposed.codes if exposed.is_factor else np.zeros(sample.rows, int)
        weights *= (
            np.bincount(arms, sample.weights)
            / np.maximum(np.bincount(arms, sample.weights * weights), 1e-300)
        )[arms]
        values = predictions + weights * np.nan_to_num(column.values - predictions)
        return sample.with_column(column.with_values(values)), Unrecorded(~recorded, predictions)
