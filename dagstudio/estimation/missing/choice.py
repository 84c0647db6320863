"""Asking the diagram how to deal with the gaps of one estimate."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dagstudio.causal.missingness import Method, Population, Recovery, Way, recover
from dagstudio.estimation.learned import MIN_ROWS
from dagstudio.estimation.missing.completion import Completer, Completion
from dagstudio.estimation.missing.findings import (
    AmongRecorded,
    AssumedAtRandom,
    CompleteRowsMislead,
    NotRecovered,
    TooFewToFill,
)
from dagstudio.estimation.missing.weights import having
from dagstudio.estimation.plan import Grounds, Plan, Task
from dagstudio.estimation.planner import Planner
from dagstudio.estimation.survival.follow_up import follow_up_names
from dagstudio.project.question import EstimateSettings
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Column


@dataclass(frozen=True)
class GapPlanner:
    planner: Planner
    settings: EstimateSettings
    columns: Mapping[str, Column]  # of variables, of their parts, and of the follow-up
    weights: Column | None
    cluster: Column | None

    @cached_property
    def _parts(self) -> dict[str, list[str]]:
        """The columns of each variable that can be used."""
        own = {
            name: self.columns[name].parts or (self.columns[name],)
            for name in self.planner.question.graph.nodes
            if name in self.columns
        }
        return {
            name: [one.name for one in parts]
            for name, parts in own.items()
            if not any(one.problem for one in parts)
        }

    def _variables(self, plan: Plan) -> list[str]:
        estimand = self.planner.estimand
        return plan.variables_of([*plan.variables, *dict(estimand.hold), *filter(None, [estimand.by])])

    def _has_gaps(self, variable: str) -> bool:
        return variable in self._parts and bool(np.isnan(self.columns[variable].values).any())

    def recovery(self, plan: Plan) -> Recovery | None:
        """None if nothing that it uses has a gap."""
        planner, question, estimand = self.planner, self.planner.question, self.planner.estimand
        used = self._variables(plan)
        if not any(map(self._has_gaps, used)):
            return None
        by = list(filter(None, [estimand.by]))
        is_adjustment = (
            plan.estimator.strategy == "adjustment" and estimand.effect == "total" and not plan.bias
        )
        unusable = question.structure.encode(
            name for name in question.graph.nodes if name in self.columns and name not in self._parts
        )
        return recover(
            question,
            [
                name
                for name in plan.variables_of(plan.adjusted)
                if name not in (*by, *question.graph.roles.selected)
            ],
            uses=None if is_adjustment else used,
            incomplete=list(filter(self._has_gaps, self._parts)),
            pins=planner.pins._replace(exclude=planner.pins.exclude | unusable),
            by=by,
            treated=estimand.target != "all",
        )

    def chosen(self, plan: Plan, allow_biased: bool) -> tuple[Plan, Way | None]:
        """The plan may get another set. With no way, the complete rows are used."""
        recovery = self.recovery(plan)
        if recovery is None or self.settings.complete_cases:
            return plan, None
        ways = recovery.own_ways if plan.grounds is Grounds.CHOSEN_SET else recovery.ways
        if not ways and not allow_biased:
            raise NotRecovered(recovery)
        if ways and ways[0].other_set:
            question = self.planner.question
            nodes = question.structure.encode(ways[0].adjusted)
            plan = self.planner.by_set(nodes, Grounds.SET_FOR_GAPS)
        return plan, next(iter(ways), None)

    def completion(self, task: Task, way: Way | None) -> Completion:
        """`task` has the complete rows, and those that its estimator follows until they drop out."""
        plan, sample = task.plan, task.sample
        if way is None:
            return self._as_it_is(task)
        is_drawn = {variable for _, variable in self.planner.question.graph.indicators}.intersection(
            self._variables(plan)
        )
        if not (sample.dropped or is_drawn):
            return Completion.of(sample)
        if (
            sample.rows < MIN_ROWS
            and min(self._recorded_counts(task)) < MIN_ROWS
            and way.method is not Method.COMPLETE_ROWS
        ):
            return Completion.of(sample, TooFewToFill(), *self._as_it_is(task).findings)
        whole = self._all_rows(task, way)
        lost = {} if is_drawn else plan.dropout(whole.columns)
        completion = Completer(
            replace(task, sample=whole), way, self.planner.question, self._parts
        ).completed(lost)
        assumed = [
            name for step in (*way.imputations, *way.weights) if step.assumed for name in step.variables
        ]
        if assumed := [name for name in self._variables(plan) if name in assumed]:
            return replace(completion, findings=[AssumedAtRandom(tuple(assumed)), *completion.findings])
        return completion

    def _recorded_counts(self, task: Task) -> list[int]:
        return [int(np.count_nonzero(~np.isnan(self.columns[name].values))) for name in task.sample.columns]

    def _as_it_is(self, task: Task) -> Completion:
        """The complete rows, with what the diagram says of them."""
        recovery = self.recovery(task.plan)
        if recovery is None or recovery.incomplete == recovery.assumed:
            return Completion.of(task.sample)
        drawn = set(recovery.incomplete) - set(recovery.assumed)
        way = next((way for way in recovery.own_ways if set(way.dropped) == drawn), None)
        if way is None:
            return Completion.of(task.sample, CompleteRowsMislead())
        if way.population is Population.EVERYONE:
            return Completion.of(task.sample)
        return Completion.of(task.sample, AmongRecorded(way.dropped))

    def _all_rows(self, task: Task, way: Way) -> Sample:
        """Less those that the way leaves out, and those that have nothing that the estimate uses."""
        steps = [name for one in way.imputations for name in (*one.variables, *one.may_use)]
        drawn_on = [
            name for variable in (*way.needs, *steps, *way.dropped) for name in self._parts.get(variable, ())
        ]
        columns = {name: self.columns[name] for name in (*task.sample.columns, *drawn_on)}
        dropped = {name for variable in way.dropped for name in self._parts[variable]}
        if task.plan.outcome in dropped:
            dropped.update(follow_up_names(task.estimand))
        is_blank = np.logical_and.reduce([np.isnan(columns[name].values) for name in task.plan.variables])
        spared = {
            name: ~is_blank if name in task.plan.variables else np.ones(len(is_blank), bool)
            for name in columns
            if name not in dropped
        }
        sample = Sample.of(columns.values(), self.weights, self.cluster, spared)
        kept = {
            name: column
            for name, column in sample.columns.items()
            if name in task.sample.columns or having(sample, [name]).any()
        }
        return replace(sample, columns=kept) if len(kept) == len(columns) else sample
