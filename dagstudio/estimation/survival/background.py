"""The variables outside the adjustment set that may explain censoring, such as a mediator."""

from dataclasses import replace

import numpy as np

from dagstudio import progress
from dagstudio.causal.adjustment import Pins
from dagstudio.causal.question import Question
from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.missing.helpers import chosen_helpers
from dagstudio.estimation.survival.follow_up import CENSORED, ENDING, TIME, FollowUp
from dagstudio.estimation.survival.spotting import is_named_for_follow_up
from dagstudio.graph import NodeSet
from dagstudio.graph.reach import connected
from dagstudio.stats.imputation.sampler import imputations
from dagstudio.tables.table import Column

_FEWEST = 10  # censored rows, or recorded values, to learn from
_HARDLY = 0.25


def telling_of_event(question: Question, adjusted: NodeSet, pins: Pins) -> list[str]:
    """What follows the event is left out, as it may just record how follow-up ended."""
    structure, known = question.structure, question.exposures | adjusted
    telling = connected(structure, question.outcomes, known | question.selected) & question.observed
    return question.names(telling & ~(known | structure.descendants(question.outcomes) | pins.exclude))


def _accrues(column: Column, follow_up: FollowUp) -> bool:
    """Whether those who left first had hardly any of it, as with anything that is counted while people stay.

    Such a variable results from censoring, and to explain censoring by it would bias the risks.
    """
    censored = (follow_up.endings == CENSORED) & ~np.isnan(column.values)
    has_any = (column.values[censored] != column.baseline)[
        np.argsort(follow_up.times[censored], kind="stable")
    ]
    first, later = has_any[: len(has_any) // 10], has_any[len(has_any) // 2 :]
    expected = len(first) * later.mean() if len(first) else 0
    return bool(expected >= _FEWEST and first.sum() < _HARDLY * expected)


def with_background(adjustment: Adjustment, follow_up: FollowUp) -> Adjustment | None:
    """With those of them that can help as further covariates, for the hazards only. None if there are none."""
    task, sample = adjustment.task, adjustment.sample
    lost = (follow_up.endings == CENSORED) & (follow_up.times < follow_up.horizon)
    offered = {
        column.name: column
        for column in sample.background
        if column.name not in (*task.plan.adjusted, task.estimand.by)
        and np.count_nonzero(~np.isnan(column.values)) >= _FEWEST
        and not (is_named_for_follow_up(column) or _accrues(column, follow_up))
    }
    if task.plan.is_crude or not offered or lost.sum() < _FEWEST:
        return None
    sample = replace(sample, columns={**sample.columns, **offered})
    seen = task.outcome.with_values(np.where(lost, np.nan, task.outcome.values))
    names = chosen_helpers(sample.with_column(seen), list(offered), [seen.name])
    names = names[: max(sample.rows // _FEWEST - adjustment.terms, 0)]
    if not names:
        return None
    if any(np.isnan(offered[name].values).any() for name in names):
        # They serve only in models that the estimate hardly feels, so one imputation will do.
        order = [*task.plan.adjusted, task.exposure.name, *names, ENDING, TIME]
        with progress.heard_by(None):
            (fills,) = imputations(
                [sample.columns[one] for one in order], task.exposure.name, 1, task.settings.seed
            )
        for name, drawn in fills.items():
            values = offered[name].values.copy()
            values[np.isnan(values)] = drawn
            sample = sample.with_column(replace(offered[name], values=values))
    return Adjustment(
        replace(task, sample=sample, plan=replace(task.plan, adjusted=[*task.plan.adjusted, *names]))
    )
