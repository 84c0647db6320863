"""An arm's cumulative incidence, step by step: each row's predicted course, and what its own follow-up corrects.

The correction is that of the efficient influence function (Ozenne et al. 2020), as a
recursion, so that nothing of the size of rows times steps is kept. Within a step, rows are weighted for censoring at
their exact times. With level hazards, the result is therefore exactly Aalen and Johansen's, however long the steps.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log, sqrt
from typing import NamedTuple

import numpy as np

from dagstudio.estimation.survival.follow_up import CENSORED, COMPETING, EVENT, FollowUp
from dagstudio.estimation.survival.hazards import Hazards, RelativeHazard
from dagstudio.tables.table import Floats, Indices

_STEPS = 70  # with equally many endings, besides those of equal length
_EVEN_STEPS = 20


class Predicted(NamedTuple):
    """For every row, a prediction; and for the rows of the arm, an unbiased account of how far off it is."""

    predictions: Floats
    residuals: Floats


@dataclass(frozen=True, eq=False)
class State:
    """At the end of a step."""

    risk: Predicted
    competing_risk: Predicted
    time_lost: Predicted  # the area under the risk
    followed: Floats  # for the rows of the arm, the chance of not having been censored before this time


def steps_of(follow_up: FollowUp) -> Floats:
    """The time at which each ends. The last is the horizon."""
    times = np.sort(follow_up.times[follow_up.times <= follow_up.horizon])
    distinct = np.unique(times)
    if len(distinct) > _STEPS + _EVEN_STEPS + 40:
        even = np.linspace(0, follow_up.horizon, _EVEN_STEPS)
        crowded = np.quantile(times, np.linspace(0, 1, _STEPS), method="lower")
        distinct = np.r_[crowded, times[np.searchsorted(times, even).clip(0, len(times) - 1)]]
    return np.union1d(distinct, [follow_up.horizon])


class _Censoring:
    """Kaplan and Meier's chance of not being censored. At a tie, the events come first."""

    def __init__(self, times: Floats, endings: Floats, weights: Floats) -> None:
        self._times, places = np.unique(times, return_inverse=True)
        censored = np.bincount(places, weights * (endings == CENSORED))
        later = np.r_[np.cumsum(np.bincount(places, weights)[::-1])[::-1][1:], 0]
        staying = np.divide(later, later + censored, out=np.ones(len(later)), where=censored > 0)
        self._chances = np.r_[1, np.cumprod(staying)]

    def before(self, times: Floats | float) -> Floats:
        return np.asarray(self._chances[np.searchsorted(self._times, times)])

    def after(self, time: float) -> float:
        return float(self._chances[np.searchsorted(self._times, time, "right")])


class Course:
    """`weights` are the survey's. With `balancing` ones, the arm's own hazards are those of the weighted population."""

    def __init__(
        self,
        follow_up: FollowUp,
        arm: Indices,
        weights: Floats,
        hazards: Hazards,
        balancing: Floats | None = None,
    ) -> None:
        self._follow_up, self._arm, self._hazards = follow_up, arm, hazards
        self._times, self._endings, self._weights = follow_up.times[arm], follow_up.endings[arm], weights[arm]
        self._balancing = None if balancing is None else balancing[arm]
        self._censoring = _Censoring(self._times, self._endings, self._weights)

    def _seen(self, steps: Floats) -> Iterator[tuple[Indices, Floats, Floats]]:
        """For each step, the arm's rows that show how it went, their weights for that, and everyone's chance of it."""
        times, censoring, everyone = self._times, self._censoring, len(self._follow_up.times)
        hazard = self._hazards[CENSORED]
        hazard = RelativeHazard(hazard.times, hazard.logarithms[:, self._arm])
        before_own = censoring.before(times)
        followed, at_risk, reached = np.ones(len(times)), np.arange(len(times)), 1.0
        for end in steps:
            if not len(at_risk):
                yield at_risk, np.zeros(0), followed
                continue
            relative = hazard.at(end)
            relative /= np.average(relative[at_risk], weights=self._weights[at_risk])
            seen = at_risk[(times[at_risk] >= end) | (self._endings[at_risk] != CENSORED)]
            usual = np.maximum(before_own[seen], censoring.before(end))
            chances = followed[seen] * _staying(usual / reached, relative[seen])
            # The bound of Gruber et al. (2022), lowered for a time to which few are followed at all.
            least = np.minimum(5 / sqrt(everyone) / log(everyone), usual / 5)
            until_end = followed * _staying(censoring.before(end) / reached, relative)
            yield seen, 1 / np.maximum(chances, least), until_end
            followed = followed * _staying(censoring.after(end) / reached, relative)
            at_risk, reached = at_risk[times[at_risk] > end], censoring.after(end)

    def states(self, steps: Floats) -> Iterator[State]:
        arm, rows = self._arm, len(self._follow_up.times)
        free = Predicted(np.ones(rows), np.zeros(len(arm)))
        risk = competing = lost = Predicted(np.zeros(rows), np.zeros(len(arm)))
        start = 0.0
        for end, (seen, inverse, followed) in zip(steps, self._seen(steps), strict=True):
            ended = np.where(self._times[seen] <= end, self._endings[seen], CENSORED)
            weights = (self._weights if self._balancing is None else self._balancing)[seen] * inverse
            had_event = ended == EVENT
            chances = self._chances(EVENT, end, seen, had_event, weights)
            others = np.minimum(self._chances(COMPETING, end, seen, ended == COMPETING, weights), 1 - chances)
            remaining = had_event * (end - self._times[seen])
            usual = float(weights @ remaining / (weights @ had_event)) if chances.any() else 0.0
            new = self._gain(free, chances, had_event, seen, inverse)
            new_others = self._gain(free, others, ended == COMPETING, seen, inverse)
            new_lost = self._gain(free, chances * usual, remaining, seen, inverse)
            lost = _plus(_plus(lost, risk, end - start), new_lost)
            risk, competing = _plus(risk, new), _plus(competing, new_others)
            free = _plus(_plus(free, new, -1), new_others, -1)
            start = end
            yield State(risk, competing, lost, followed)

    def _chances(
        self, ending: int, end: float, seen: Indices, happened: np.ndarray, weights: Floats
    ) -> Floats:
        """Of this ending within the step, for whoever is free of any at its start. The arm's count sets their level."""
        if not weights @ happened:
            return np.zeros(len(self._follow_up.times))
        relative = self._hazards[ending].at(end)
        return np.minimum(relative * (weights @ happened) / (weights @ relative[self._arm[seen]]), 1)

    def _gain(
        self, free: Predicted, expected: Floats, found: np.ndarray, seen: Indices, inverse: Floats
    ) -> Predicted:
        own = expected[self._arm]
        residuals = free.residuals * own
        residuals[seen] += inverse * (found - own[seen])
        return Predicted(free.predictions * expected, residuals)


def _staying(usual: Floats | float, relative: Floats) -> Floats:
    return np.maximum(1 - relative * (1 - usual), usual / 20)


def _plus(first: Predicted, second: Predicted, times: float = 1) -> Predicted:
    return Predicted(
        first.predictions + times * second.predictions, first.residuals + times * second.residuals
    )
