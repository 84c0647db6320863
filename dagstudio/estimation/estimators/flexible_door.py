"""The front door by its influence function (Fulcher et al. 2020), with cross-fitted stacks and no densities."""

from dataclasses import replace

import numpy as np

from dagstudio.causal.sequential import Stage
from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.contrasts import Quantity
from dagstudio.estimation.findings import Learned, PoorOverlap
from dagstudio.estimation.learned import learned_chances, learning_for
from dagstudio.estimation.plan import Correction, Effects, Estimator, Task
from dagstudio.estimation.sequential.engine import Dose, Sequencer, combined, floored
from dagstudio.stats.stacking import Learning, Shape
from dagstudio.tables.table import Column, Floats


def estimate(task: Task) -> Effects:
    plan = task.plan
    covariates = [name for name in plan.others if plan.part_of.get(name, name) not in plan.mediators]
    adjustment = Adjustment(replace(task, plan=replace(plan, adjusted=covariates)))
    # The second leg adjusts for the exposure, so the mediators must not fix it.
    learning = learning_for(Adjustment(replace(task, plan=replace(plan, adjusted=plan.others))))
    return (_by_level if adjustment.levels else _per_unit)(adjustment, learning)


def _per_unit(adjustment: Adjustment, learning: Learning) -> Effects:
    """The outcome's average slope in the dose, less the part that remains at fixed mediators, which is confounding."""
    plan = adjustment.task.plan
    whole, remaining = (
        Sequencer(adjustment.sample, [Stage(plan.exposures[0], tuple(given))], plan.outcome, learning, name)
        for name, given in (("whole", plan.adjusted), ("remaining", plan.others))
    )
    correction = combined([whole.trace([Dose.SLOPE])], [remaining.trace([Dose.SLOPE])])
    learned = Learned(learning.folds.count, tuple(remaining.outcome_shapes), tuple(remaining.exposure_shapes))
    return Effects(
        [adjustment.contrast(adjustment.steps[0], correction.effect)],
        [*adjustment.findings, *remaining.doubts, learned],
        correction=correction,
        learning=learning,
    )


def _chances(
    adjustment: Adjustment, learning: Learning, purpose: str, given: list[Column]
) -> tuple[Floats, tuple[Shape, ...]]:
    if given:
        return learned_chances(adjustment, learning, purpose, given)
    return np.array([np.full(len(arm), adjustment.sample.mean(arm)) for arm in adjustment.arms.values()]), ()


def _by_level(adjustment: Adjustment, learning: Learning) -> Effects:
    task, sample, levels = adjustment.task, adjustment.sample, list(adjustment.arms)
    exposure = replace(adjustment.exposure, declared="categorical")
    others = [sample.columns[name] for name in task.plan.others]
    arms, shares = np.array(list(adjustment.arms.values())), adjustment.target(None)
    before, _ = _chances(adjustment, learning, "before", task.covariates)
    after, shapes = _chances(adjustment, learning, "after", others)
    outcome = learning.stack("outcome", task.outcome.values, others, exposure)
    # For each level that a row might have had: its outcome at its own mediators, and how that mean follows the exposure.
    at_own = np.array([outcome.predict({exposure.name: level}) for level in levels])
    carried = [
        learning.stack(("carried", level), means, task.covariates, exposure)
        for level, means in zip(levels, at_own, strict=True)
    ]
    residuals = task.outcome.values - (arms * at_own).sum(0)
    overall = arms @ shares
    least_before, least_after = (np.array(list(map(floored, one, overall))) for one in (before, after))
    means, weights = {}, {}
    for place, level in enumerate(levels):
        at_set = np.array([stack.predict({exposure.name: level}) for stack in carried])
        # By Bayes' rule, how much likelier a row's mediators are under this level than under its own.
        ratio = after[place] / least_before[place] * (arms * before / least_after).sum(0)
        weights[level] = shares * ratio / (shares @ ratio)
        in_arm = shares * arms[place] / least_before[place]
        parts = (
            (shares, (arms * at_set).sum(0)),
            (in_arm / in_arm.sum(), (before * (at_own - at_set)).sum(0)),
            (weights[level], residuals),
        )
        means[level] = Quantity(
            sum(float(weight @ values) for weight, values in parts),
            np.sum([weight * (values - weight @ values) for weight, values in parts], axis=0),
        )
        if (unlikely := float(shares @ (after[place] < 0.01))) > 0.02:
            adjustment.findings.append(
                PoorOverlap(unlikely, exposure.name, exposure.level_name(level), task.plan.mediators[0])
            )
    reference, level, *_ = levels
    learned = Learned(learning.folds.count, tuple(outcome.shares), shapes)
    return Effects(
        adjustment.contrasts(lambda level, _: means[level]),
        [*adjustment.findings, learned],
        correction=Correction(
            means[level].minus(means[reference]), weights[level] - weights[reference], residuals
        ),
        learning=learning,
    )


FLEXIBLE_DOOR = Estimator(
    name="flexible-frontdoor",
    title="Flexible front door",
    phrase="the front-door formula, with cross-fitted doubly robust estimation and stacked learners",
    citation="Pearl 1995; Fulcher et al. 2020",
    strategy="frontdoor",
    estimate=estimate,
    options=(),
    interval="influence-function",
    place=45,
)
