"""Running an estimator on the complete samples, and what happens where the data cannot carry it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from dagstudio.estimation.codes import as_categories, learns, numbered_categories
from dagstudio.estimation.estimators.aipw import AIPW
from dagstudio.estimation.estimators.flexible import FLEXIBLE
from dagstudio.estimation.estimators.flexible_instrument import FLEXIBLE_INSTRUMENT
from dagstudio.estimation.estimators.regression import REGRESSION
from dagstudio.estimation.estimators.two_stages import TWO_STAGES
from dagstudio.estimation.findings import (
    BorrowedEffect,
    Extrapolation,
    Finding,
    PoorOverlap,
    StandIn,
)
from dagstudio.estimation.missing.pooling import run_all
from dagstudio.estimation.overlap import overlap_rules, rows_with_overlap
from dagstudio.estimation.plan import Effects, Task
from dagstudio.graph import DataError
from dagstudio.graph.errors import joined

_LEAST_OVERLAP = 0.02  # of the rows
_VagueOverlap = PoorOverlap | BorrowedEffect | Extrapolation


class Fitted(NamedTuple):
    task: Task  # the first, with the estimator that was used in the end
    effects: Effects


def _with_stand_in(tasks: Sequence[Task], is_default: bool) -> Fitted:
    """Where a doubly robust method was only the default and is refused, regression stands in and says so."""
    first = tasks[0]
    try:
        return Fitted(first, run_all(tasks))
    except DataError as refusal:
        if not is_default or first.plan.estimator not in (FLEXIBLE, AIPW, FLEXIBLE_INSTRUMENT):
            raise
        if first.estimand.time or first.estimand.target == "overlap":
            raise
        plain = TWO_STAGES if first.plan.instruments else REGRESSION
        tasks = [replace(task, plan=replace(task.plan, estimator=plain)) for task in tasks]
        found = run_all(tasks)
        return Fitted(
            tasks[0], replace(found, findings=[StandIn(refusal.with_traceback(None)), *found.findings])
        )


def _with_codes(tasks: Sequence[Task]) -> tuple[Sequence[Task], Sequence[Finding]]:
    """For learners that are set beside a named method, and share the rows in which it took codes as numbers."""
    first = tasks[0]
    plan, columns = first.plan, first.sample.columns
    responses = [columns[name].values for name in (*plan.exposures, plan.outcome, *plan.instruments)]
    found = list(numbered_categories(first.covariates, responses)) if learns(plan) else []

    def declared(task: Task) -> Task:
        own = {name: as_categories(column, found) for name, column in task.sample.columns.items()}
        return replace(task, sample=replace(task.sample, columns=own))

    return list(map(declared, tasks)) if found else tasks, found


def fitted(tasks: Sequence[Task], is_default: bool) -> Fitted:
    """There is a task for each imputation. `is_default` says that nobody named the method."""
    tasks, codes = _with_codes(tasks)
    task, effects = _with_stand_in(tasks, is_default)
    effects = replace(effects, findings=[*effects.findings, *codes])
    rules = overlap_rules(task, any(isinstance(one, _VagueOverlap) for one in effects.findings))
    if not rules:
        return Fitted(task, effects)
    if is_default and rows_with_overlap(task, rules).mean() < _LEAST_OVERLAP:
        causes = joined(dict.fromkeys(f"“{one.variable}”" for rule in rules for one in rule.conditions))
        raise DataError(
            f"No overlap (separation): “{task.exposure.name}” is decided by {causes}, so there is nothing to compare."
        )
    # A rule says the same as those findings, and better.
    others = [one for one in effects.findings if not isinstance(one, _VagueOverlap)]
    return Fitted(task, replace(effects, findings=[*rules, *others]))
