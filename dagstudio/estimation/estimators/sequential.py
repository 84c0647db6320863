"""The g-formula by sequentially doubly robust estimation, for several exposures or a held mediator."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.contrasts import Quantity
from dagstudio.estimation.findings import Finding, Learned, RareValues
from dagstudio.estimation.learned import learning_for
from dagstudio.estimation.plan import Correction, Effects, Estimator, Task
from dagstudio.estimation.sequential import dropout, results
from dagstudio.estimation.sequential.courses import Actions, Comparison, comparisons, is_rare
from dagstudio.estimation.sequential.engine import Dose, Sequencer, Traced, combined
from dagstudio.project.settings import Pair, revised
from dagstudio.tables.table import Column, require_variation


def estimate(task: Task) -> Effects:
    plan, whole = task.plan, replace(task, sample=dropout.padded(task.sample))
    for name in (*plan.exposures, plan.outcome):
        require_variation(whole.sample.columns[name])
    wanted = comparisons(whole)
    learning = learning_for(_adjustment(whole, whole.sample.columns[plan.stages[0].exposure]))
    sequencer = Sequencer(task.sample, plan.followed_stages, plan.outcome, learning)
    needed = dict.fromkeys(actions for one in wanted for actions in (one.low, one.high, *one.slopes))
    afterwards = [Dose.KEPT] if plan.aftermath else []
    traced = {actions: sequencer.trace([*actions, *afterwards]) for actions in needed if actions}
    contrasts, courses, findings = [], {}, list(_doubts(whole, traced))
    for comparison in wanted:
        if comparison.low and comparison.high and not comparison.slopes:
            pair = (comparison.low, comparison.high)
            parting = _parting(whole, *pair)
            adjustment = _adjustment(whole, parting, parting.level_name(0))
            (contrast,) = adjustment.contrasts(partial(_mean_of, [traced[actions] for actions in pair]))
            for side, actions in enumerate(pair):
                levels = _level_names(whole, actions)
                courses[actions] = results.Course(levels, *adjustment.means[side], traced[actions].times)
        else:
            adjustment = _adjustment(whole, whole.exposure)
            contrast = adjustment.contrast(adjustment.steps[0], _correction(comparison, traced).effect)
        contrasts.append(replace(contrast, change=comparison.change))
        findings += adjustment.findings
    findings += [*sequencer.doubts, *_remarks(task, wanted[0])]
    findings.append(
        Learned(learning.folds.count, tuple(sequencer.outcome_shapes), tuple(sequencer.exposure_shapes))
    )
    return Effects(
        contrasts,
        findings,
        correction=_correction(wanted[0], traced),
        learning=learning,
        courses=tuple(courses.values()),
    )


def _adjustment(task: Task, exposure: Column, reference: str | None = None) -> Adjustment:
    """For one exposure and the first set. It checks the data, and turns means into contrasts with intervals."""
    plan = replace(task.plan, exposures=[exposure.name], adjusted=list(task.plan.stages[0].covariates))
    estimand = revised(task.estimand, reference=reference)
    return Adjustment(replace(task, sample=task.sample.with_column(exposure), plan=plan, estimand=estimand))


def _parting(task: Task, low: Actions, high: Actions) -> Column:
    """The exposure at which two sequences first differ, as 1 in the rows that are on the side of `high`."""
    lows, highs = _set_values(task, low), _set_values(task, high)
    column = next(task.sample.columns[name] for name in lows if lows[name] != highs[name])
    sides = (
        column.values == highs[column.name] if column.discrete else column.values > np.median(column.values)
    )
    labels = {0.0: column.level_name(lows[column.name]), 1.0: column.level_name(highs[column.name])}
    return Column(column.name, sides.astype(float), value_labels=labels, declared="binary")


def _mean_of(pair: list[Traced], side: float, treated: float | None) -> Quantity:
    return pair[int(side)].correction.effect


def _correction(comparison: Comparison, traced: Mapping[Actions, Traced]) -> Correction:
    added = [traced[actions] for actions in (comparison.high, *comparison.slopes) if actions]
    return combined(added, [traced[comparison.low]] if comparison.low else [])


def _set_values(task: Task, actions: Actions) -> dict[str, float]:
    pairs = zip(task.plan.stages, actions, strict=True)
    return {stage.exposure: action for stage, action in pairs if not isinstance(action, Dose)}


def _level_names(task: Task, actions: Actions) -> tuple[Pair, ...]:
    values = _set_values(task, actions)
    return tuple((name, task.sample.columns[name].level_name(value)) for name, value in values.items())


def _doubts(task: Task, traced: Mapping[Actions, Traced]) -> Iterator[Finding]:
    for actions, one in traced.items():
        for name, value in _set_values(task, actions).items():
            column = task.sample.columns[name]
            if not column.discrete and is_rare(column, value):
                yield RareValues((name,))
        for time in one.times:
            if time.is_unlikely:
                yield results.UnlikelyStep(time.exposure, time.level, time.unlikely)
                break
            if time.is_poor:
                yield results.FewFollowers(time.exposure, time.level, time.effective_rows)
                break


def _remarks(task: Task, comparison: Comparison) -> Iterator[Finding]:
    blocks = dropout.in_order(task.plan.followed_stages, task.plan.outcome)
    left = [int(rows.sum()) for rows in dropout.recorded(blocks, task.sample)]
    steps = zip(blocks[1:], pairwise(left), strict=True)
    if counts := tuple(
        (task.plan.variables_of(block)[0], before - after)
        for block, (before, after) in steps
        if before > after
    ):
        yield results.DroppedOut(counts, tuple(task.plan.variables_of(task.plan.aftermath)))
    given = dict((*task.estimand.hold, *task.estimand.sequence))
    if smooth := tuple(name for name in given if not task.sample.columns[name].discrete):
        yield results.HeldOnCurve(smooth)
    if comparison.slopes and len(comparison.change.steps) > 1:
        yield results.DosesAtMeans(
            tuple(one.exposure for one in comparison.change.steps if one.level is None)
        )


SEQUENTIAL = Estimator(
    name="sequential",
    title="Sequential doubly robust",
    phrase="the g-formula, with cross-fitted sequentially doubly robust estimation and stacked learners",
    citation="Robins 1986; Luedtke et al. 2017",
    strategy="formula",
    estimate=estimate,
    options=(),
    interval="influence-function",
    place=60,
)
