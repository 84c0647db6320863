"""How the covariates raise or lower each row's hazard of each ending. The course of it in an arm is left free."""

from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.contrasts import Quantity
from dagstudio.estimation.survival.cox import Cox
from dagstudio.estimation.survival.follow_up import CENSORED, EVENT, FollowUp
from dagstudio.estimation.survival.results import HazardRatio, Measure, hazard_ratio
from dagstudio.stats.stacking import Learning, Shape
from dagstudio.tables.table import Column, Floats

_FEWEST = 10  # endings to learn from
_MOMENTS = (0.12, 0.5, 0.88)  # shares of the endings, at whose times the learners are asked
_NORMAL = 1.959964
_HOPELESS = 10  # a standard error that only an infinite coefficient has
_MOMENT = "\0moment"


@dataclass(frozen=True, eq=False)
class RelativeHazard:
    """Each row's log hazard at a few times, less a part that all rows share. It is straight between them."""

    times: Floats
    logarithms: Floats  # a line for each time

    def at(self, time: float) -> Floats:
        place = float(np.interp(time, self.times, np.arange(len(self.times))))
        before, share = self.logarithms[int(place)], place % 1
        return np.exp(before + share * (self.logarithms[int(place) + 1] - before) if share else before)


Hazards = dict[int, RelativeHazard]  # by ending


def level_hazard(rows: int) -> RelativeHazard:
    return RelativeHazard(np.zeros(1), np.zeros((1, rows)))


def _cases(follow_up: FollowUp, ending: int) -> np.ndarray:
    """Censoring at the horizon itself hides nothing."""
    times, horizon = follow_up.times, follow_up.horizon
    return np.asarray(
        (follow_up.endings == ending) & (times < horizon if ending == CENSORED else times <= horizon)
    )


def proportional_hazard(adjustment: Adjustment, follow_up: FollowUp, ending: int) -> RelativeHazard:
    """By a Cox model of the time up to the horizon, with a stratum for each arm."""
    design, cases = adjustment.covariates[:, 1:], _cases(follow_up, ending)
    if cases.sum() < _FEWEST or not design.shape[1]:
        return level_hazard(len(cases))
    model = Cox(design, follow_up.times, cases, adjustment.sample.weights, adjustment.exposure.codes)
    scores = design @ model.coefficients
    return RelativeHazard(np.zeros(1), (scores - np.median(scores)).clip(-15, 15)[None])


def hazard_ratios(adjustment: Adjustment, follow_up: FollowUp) -> list[HazardRatio | None]:
    """The customary Cox model: of all the follow-up, given the covariates, and with competing events as censored."""
    sample, events = adjustment.sample, follow_up.endings == EVENT
    own = list(adjustment.arms.values())[1:] or [adjustment.exposure.values]
    spreads = np.array([values.std() for values in own])
    design = np.column_stack([np.column_stack(own) / spreads, adjustment.covariates[:, 1:]])
    model = Cox(design, follow_up.times, events, sample.weights)
    influence = model.influence() if sample.clusters is not None or np.ptp(sample.weights) else None
    ratios: list[HazardRatio | None] = []
    for place, (step, spread) in enumerate(zip(adjustment.steps, spreads, strict=True)):
        logarithm, error = (
            model.coefficients[place] / spread,
            sqrt(abs(model.covariance[place, place])) / spread,
        )
        found = Measure(logarithm, error, (logarithm - _NORMAL * error, logarithm + _NORMAL * error))
        if influence is not None:
            found = Measure.of(adjustment.contrast(step, Quantity(logarithm, influence[:, place] / spread)))
        is_finite = 0 < error * spread < _HOPELESS and max(map(abs, found.ci)) < 500
        ratios.append(hazard_ratio(found.estimate, float(found.std_error), found.ci) if is_finite else None)
    return ratios


class LearnedHazard:
    """A stack tells the rows that ended from those at risk at the same times, as in a nested case-control study.

    Every row is a control once, at one of the endings that it was at risk for, and stands for all of those. The odds
    of being a case are then proportional to the hazard. Time is one more input, so no effect need be constant.
    """

    def __init__(self, adjustment: Adjustment, follow_up: FollowUp, ending: int, learning: Learning) -> None:
        task, times = adjustment.task, follow_up.times
        self._rows, self._exposure = len(times), adjustment.exposure.name
        cases = np.flatnonzero(_cases(follow_up, ending))
        self._stack = None
        if len(cases) < _FEWEST or len(np.unique(learning.folds.of_row[cases])) < 2:
            return
        distinct, counts = np.unique(times[cases], return_counts=True)
        at_risk = len(times) - np.searchsorted(np.sort(times), distinct)
        cumulative = np.r_[0, np.cumsum(counts / at_risk)]
        ranks = (np.cumsum(counts) - counts / 2) / len(cases)
        expected = cumulative[np.searchsorted(distinct, times, "right")]
        if ending == CENSORED:  # Whoever has an event at a time cannot be censored then.
            ended = follow_up.endings != CENSORED
            expected[ended] = cumulative[np.searchsorted(distinct, times[ended])]
        drawn = expected * np.random.default_rng([task.settings.seed, ending]).random(len(times))
        moments = np.r_[
            ranks[np.searchsorted(cumulative[1:], drawn)], ranks[np.searchsorted(distinct, times[cases])]
        ]
        rows = np.r_[np.arange(len(times)), cases]
        nested = learning.nested(
            ("hazard", ending, *task.plan.adjusted),
            rows,
            np.r_[expected / expected.mean(), np.ones(len(cases))],
        )
        inputs = [column.taken(rows) for column in task.covariates]
        if len(distinct) > 1:
            inputs.append(Column(_MOMENT, moments, declared="continuous"))
        exposure = adjustment.exposure.taken(rows)
        if adjustment.levels:
            exposure = replace(exposure, declared="categorical")
        is_case = np.r_[np.zeros(len(times)), np.ones(len(cases))]
        self._stack = nested.stack("hazard", is_case, inputs, exposure)
        asked = np.unique(np.searchsorted(ranks, _MOMENTS).clip(0, len(ranks) - 1))
        self._times, self._moments = distinct[asked], ranks[asked]

    @property
    def shapes(self) -> tuple[Shape, ...]:
        return tuple(self._stack.shares) if self._stack else (Shape.CONSTANT,)

    def under(self, level: float | None) -> RelativeHazard:
        """With everyone at this level of the exposure or, with None, at their own."""
        if self._stack is None:
            return level_hazard(self._rows)
        setting = {} if level is None else {self._exposure: level}
        rows = np.arange(self._rows)
        chances = np.array(
            [self._stack.predict({**setting, _MOMENT: moment}, rows) for moment in self._moments]
        )
        chances = chances.clip(1e-6, 0.995)
        return RelativeHazard(self._times, np.log(chances / (1 - chances)))
