"""What each method means for a time to an event. They differ in where the hazards and the weights come from."""

from dataclasses import replace

import numpy as np

from dagstudio import progress
from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.findings import Learned, NoTrees
from dagstudio.estimation.learned import LearnedPropensity, learning_for
from dagstudio.estimation.plan import Effects, Task
from dagstudio.estimation.propensity import Propensity
from dagstudio.estimation.survival.arms import Arms
from dagstudio.estimation.survival.counts import check_follow_up
from dagstudio.estimation.survival.dose import per_unit
from dagstudio.estimation.survival.follow_up import CENSORED, COMPETING, EVENT, FollowUp
from dagstudio.estimation.survival.hazards import Hazards, LearnedHazard, level_hazard, proportional_hazard
from dagstudio.graph import DataError
from dagstudio.stats.learners import tree_library
from dagstudio.stats.stacking import Learning

_ENDINGS = (EVENT, COMPETING, CENSORED)


def _checked(task: Task) -> tuple[Adjustment, FollowUp]:
    if task.settings.family:
        raise DataError(
            f"A time to an event has models of its hazards, and no {task.settings.family} outcome model."
        )
    adjustment, follow_up = Adjustment(task), FollowUp.of(task.sample, task.estimand)
    adjustment.findings += check_follow_up(adjustment, follow_up)
    return adjustment, follow_up


def _learning(adjustment: Adjustment) -> Learning:
    """An arm with no event is no obstacle here, as each arm's level of hazard is counted and not learned."""
    task = adjustment.task
    if all(np.ptp(task.outcome.values[arm > 0]) for arm in adjustment.arms.values()):
        return learning_for(adjustment)
    outcome = replace(task.outcome, declared="continuous")
    return learning_for(Adjustment(replace(task, sample=task.sample.with_column(outcome))))


def learned(task: Task) -> Effects:
    """Doubly robust, with stacks for the exposure and for each hazard."""
    adjustment, follow_up = _checked(task)
    if adjustment.levels and not task.covariates:
        return _by_cox(adjustment, follow_up)  # There is nothing to learn, or to fit.
    learning = _learning(adjustment)
    if not tree_library():
        adjustment.findings.append(NoTrees())
    models = {
        ending: LearnedHazard(adjustment, follow_up, ending, learning)
        for ending in progress.counting("Learning the hazards", _ENDINGS)
    }
    censoring = models[CENSORED].under(None)

    def hazards(level: float | None) -> Hazards:
        return {CENSORED: censoring} | {ending: models[ending].under(level) for ending in (EVENT, COMPETING)}

    if not adjustment.levels:
        return per_unit(adjustment, follow_up, hazards(None), learning)
    weighting = LearnedPropensity(adjustment, learning)
    effects = Arms(weighting, follow_up, hazards).effects()
    learners = Learned(learning.folds.count, models[EVENT].shapes, weighting.shapes)
    return replace(effects, findings=[*effects.findings, learners], learning=learning)


def augmented(task: Task) -> Effects:
    """Doubly robust, with a logistic model of the exposure and a Cox model of each hazard."""
    return _by_cox(*_checked(task))


def _by_cox(adjustment: Adjustment, follow_up: FollowUp) -> Effects:
    hazards = {ending: proportional_hazard(adjustment, follow_up, ending) for ending in _ENDINGS}
    return Arms(Propensity(adjustment), follow_up, lambda level: hazards).effects()


def weighted(task: Task) -> Effects:
    """Aalen and Johansen's estimator, weighted for the exposure and for censoring."""
    adjustment, follow_up = _checked(task)
    hazards = dict.fromkeys(_ENDINGS, level_hazard(task.sample.rows))
    hazards[CENSORED] = proportional_hazard(adjustment, follow_up, CENSORED)
    propensity = Propensity(adjustment)
    return Arms(propensity, follow_up, lambda level: hazards, alone=propensity).effects()
