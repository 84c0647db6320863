"""What each method means for a time to an event. They differ in where the hazards and the weights come from."""

from dataclasses import replace

import numpy as np

from dagstudio import progress
from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.findings import Learned
from dagstudio.estimation.learned import LearnedPropensity, learning_for
from dagstudio.estimation.plan import Effects, Task
from dagstudio.estimation.propensity import Propensity
from dagstudio.estimation.survival.arms import Arms
from dagstudio.estimation.survival.background import with_background
from dagstudio.estimation.survival.counts import check_follow_up
from dagstudio.estimation.survival.dose import per_unit
from dagstudio.estimation.survival.follow_up import CENSORED, COMPETING, EVENT, FollowUp
from dagstudio.estimation.survival.hazards import Hazards, LearnedHazard, level_hazard, proportional_hazard
from dagstudio.graph import DataError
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


def _naming(informed: Adjustment | None, plain: Adjustment, effects: Effects) -> Effects:
    if not (informed and effects.survival):
        return effects
    helpers = informed.task.plan.adjusted[len(plain.task.plan.adjusted) :]
    return replace(effects, survival=replace(effects.survival, censoring_helpers=tuple(helpers)))


def learned(task: Task) -> Effects:
    """Doubly robust, with stacks for the exposure and for each hazard."""
    adjustment, follow_up = _checked(task)
    informed = with_background(adjustment, follow_up)
    if adjustment.levels and not task.covariates and not informed:
        return _by_cox(adjustment, follow_up, None)  # There is nothing to learn, or to fit.
    learning = _learning(adjustment)
    models = {
        ending: LearnedHazard(informed or adjustment, follow_up, ending, learning)
        for ending in progress.counting("Learning the hazards", _ENDINGS)
    }
    if not adjustment.levels:
        own = {ending: model.under(None) for ending, model in models.items()}
        return _naming(informed, adjustment, per_unit(adjustment, follow_up, own, learning))
    censoring, fully_informed = {CENSORED: models.pop(CENSORED).under(None)}, None
    if informed:
        fully_informed = censoring | {ending: model.under(None) for ending, model in models.items()}
        models = {ending: LearnedHazard(adjustment, follow_up, ending, learning) for ending in models}

    def hazards(level: float) -> Hazards:
        return censoring | {ending: model.under(level) for ending, model in models.items()}

    weighting = LearnedPropensity(adjustment, learning)
    effects = _naming(
        informed, adjustment, Arms(weighting, follow_up, hazards, informed=fully_informed).effects()
    )
    learners = Learned(learning.folds.count, models[EVENT].shapes, weighting.shapes)
    return replace(effects, findings=[*effects.findings, learners], learning=learning)


def augmented(task: Task) -> Effects:
    """Doubly robust, with a logistic model of the exposure and a Cox model of each hazard."""
    adjustment, follow_up = _checked(task)
    return _by_cox(adjustment, follow_up, with_background(adjustment, follow_up))


def _by_cox(adjustment: Adjustment, follow_up: FollowUp, informed: Adjustment | None) -> Effects:
    own = {ending: proportional_hazard(informed or adjustment, follow_up, ending) for ending in _ENDINGS}
    hazards = own
    if informed:
        hazards = own | {
            ending: proportional_hazard(adjustment, follow_up, ending) for ending in (EVENT, COMPETING)
        }
    arms = Arms(Propensity(adjustment), follow_up, lambda level: hazards, informed=own if informed else None)
    return _naming(informed, adjustment, arms.effects())


def weighted(task: Task) -> Effects:
    """Aalen and Johansen's estimator, weighted for the exposure and for censoring."""
    adjustment, follow_up = _checked(task)
    informed = with_background(adjustment, follow_up)
    hazards = dict.fromkeys(_ENDINGS, level_hazard(task.sample.rows))
    hazards[CENSORED] = proportional_hazard(informed or adjustment, follow_up, CENSORED)
    propensity = Propensity(adjustment)
    return _naming(
        informed, adjustment, Arms(propensity, follow_up, lambda level: hazards, alone=propensity).effects()
    )
