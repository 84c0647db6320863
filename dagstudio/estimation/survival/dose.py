"""The effect of a dose on the risk by the horizon, per unit.

Each row gets an outcome whose mean is its risk, whatever the censoring (Rubin and van der Laan 2007). The flexible
estimator then treats that as it would any other outcome.
"""

from collections import deque
from dataclasses import replace

import numpy as np

from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.plan import Effects
from dagstudio.estimation.survival.counts import check_censoring
from dagstudio.estimation.survival.follow_up import COMPETING, FollowUp
from dagstudio.estimation.survival.hazards import Hazards, hazard_ratios
from dagstudio.estimation.survival.incidence import Course, Predicted, steps_of
from dagstudio.estimation.survival.results import Measure, Survival, TimedContrast
from dagstudio.stats.stacking import Learning


def per_unit(adjustment: Adjustment, follow_up: FollowUp, hazards: Hazards, learning: Learning) -> Effects:
    task, sample = adjustment.task, adjustment.sample
    course = Course(follow_up, np.arange(sample.rows), sample.weights, hazards)
    (last,) = deque(course.states(steps_of(follow_up)), maxlen=1)
    doubts = [
        *adjustment.findings,
        *check_censoring(adjustment, None, last.followed, adjustment.target(None)),
    ]

    def effects_on(predicted: Predicted, own: Learning, sign: float = 1) -> Effects:
        outcome = task.outcome.with_values(sign * (predicted.predictions + predicted.residuals))
        return task.plan.estimator.estimate(replace(task, sample=sample.with_column(outcome), learning=own))

    effects, has_competing = effects_on(last.risk, learning), bool((follow_up.endings == COMPETING).any())
    mean = Measure.of(effects_on(last.time_lost, learning.for_another_outcome("time"), -1).contrasts[0])
    others = None
    if has_competing:
        others = Measure.of(
            effects_on(last.competing_risk, learning.for_another_outcome("others")).contrasts[0]
        )
    contrast = TimedContrast(mean, hazard_ratios(adjustment, follow_up)[0], others)
    survival = Survival(follow_up.horizon, has_competing, [contrast], [], [], [], [])
    return replace(effects, findings=[*doubts, *effects.findings], learning=learning, survival=survival)
