"""One estimate, from the estimand to all that a reader needs beside it."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from dagstudio import progress
from dagstudio.causal.adjustment import Pins
from dagstudio.causal.missingness import Way
from dagstudio.causal.question import ask
from dagstudio.estimation import refutation
from dagstudio.estimation.alternatives import Alternative, other_plans
from dagstudio.estimation.contrasts import Contrast, event_level
from dagstudio.estimation.designs.planning import design_plan
from dagstudio.estimation.designs.values import TargetRows
from dagstudio.estimation.findings import Contradicted, Finding, NoOverlap
from dagstudio.estimation.fitting import Fitted, fitted
from dagstudio.estimation.general_findings import general_findings
from dagstudio.estimation.missing.choice import RowChooser
from dagstudio.estimation.missing.completion import Completion
from dagstudio.estimation.missing.tipping import Tipping, tipping_points
from dagstudio.estimation.overlap import overlap_rules
from dagstudio.estimation.parts import by_columns
from dagstudio.estimation.plan import Effects, Plan, Task
from dagstudio.estimation.planner import Planner
from dagstudio.estimation.second_opinion import contradiction, flexible_rival
from dagstudio.estimation.sensitivity import Sensitivity, sensitivity
from dagstudio.estimation.subgroups import Heterogeneity, Subgroup, heterogeneity, subgroups
from dagstudio.graph import DagStudioError, DataError, Graph
from dagstudio.project.question import Estimand, EstimateSettings, is_mediated
from dagstudio.project.settings import revised
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Column

_COMPARED_RESAMPLES = 50
_COMPARED_CELLS = 300_000  # Each alternative is a fit of its own, so a larger table is compared on a part.
_COMPARED_AT_LEAST = 5000  # rows
_COMPARED_WHOLE = 20_000  # rows; a longer table is compared with the flexible estimate on a part of this size


@dataclass(frozen=True)
class Estimation:
    """Its fields are all that it rests on, so equal ones give equal results. Each is computed when first asked for."""

    graph: Graph
    pins: Pins
    estimand: Estimand
    settings: EstimateSettings
    columns: tuple[Column, ...]  # each named for its variable
    weights: Column | None = None
    cluster: Column | None = None
    explicit: bool = False  # An empty adjusted set is a choice too.
    allow_biased: bool = False
    target: TargetRows | None = None  # where the table has a sample of the target population too

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {one.name: one for column in self.columns for one in (column, *column.parts)}

    @cached_property
    def planner(self) -> Planner:
        variables = {column.name: column for column in self.columns}
        return Planner(
            ask(self.graph, self.estimand.effect), self.pins, self.estimand, self.settings, variables
        )

    @cached_property
    def _rows(self) -> RowChooser:
        return RowChooser(self.planner, self.settings, self._by_name, self.weights, self.cluster)

    def _overall(self, plan: Plan) -> Plan:
        """In terms of columns. Over all subgroups, their variable is one more covariate."""
        plan = by_columns(plan, self._by_name, self.estimand.by)
        if self.estimand.by is None:
            return plan
        if plan.formula is not None:
            raise DataError("Effects by subgroup are estimated by adjustment or with an instrument.")
        return replace(plan, adjusted=[*plan.adjusted, self.estimand.by])

    @cached_property
    def _by_design(self) -> Plan | None:
        return design_plan(self.planner, self.settings, self._by_name, self.target, self.explicit)

    @cached_property
    def _chosen(self) -> tuple[Plan, Way | None]:
        plan = self._by_design or self.planner.plan(self.explicit, self.allow_biased)
        plan, way = self._rows.chosen(plan, self.allow_biased)
        return self._overall(plan), way

    @cached_property
    def completion(self) -> Completion:
        return self._rows.completion(*self._chosen)

    @property
    def recorded(self) -> Sample:
        """The rows that the estimate uses, with their gaps."""
        return self.completion.recorded

    def _tasks(self, plan: Plan) -> list[Task]:
        return self.completion.tasks(Task(self.recorded, plan, self.estimand, self.settings))

    @cached_property
    def _fits(self) -> dict[Hashable, Fitted]:
        return {}

    def _on_complete_rows(self, task: Task, is_default: bool) -> Fitted:
        """A flexible fit is slow, so none is repeated. The same columns in as many complete rows are the same rows."""
        plan = task.plan
        key = (
            plan.estimator.name,
            *map(tuple, (plan.adjusted, plan.instruments, plan.others)),
            plan.formula,
            task.sample.rows,
        )
        if key not in self._fits:
            self._fits[key] = fitted([task], is_default)
        return self._fits[key]

    def _run(self, plan: Plan, is_default: bool) -> Fitted:
        tasks = self._tasks(plan)
        if self.completion.fills_gaps:
            return fitted(tasks, is_default)
        return self._on_complete_rows(tasks[0], is_default)

    @cached_property
    def _fitted(self) -> Fitted:
        return self._run(self._chosen[0], self.planner.named is None)

    @property
    def task(self) -> Task:
        """Of the first imputation, if there are several."""
        return self._fitted.task

    @property
    def effects(self) -> Effects:
        return self._fitted.effects

    @cached_property
    def overlap(self) -> list[NoOverlap]:
        """Where it fails, even if that is why there is no estimate."""
        try:
            return [finding for finding in self.effects.findings if isinstance(finding, NoOverlap)]
        except DataError:
            return overlap_rules(self._tasks(self._chosen[0])[0], is_known_to_fail=True)

    @property
    def event(self) -> str | None:
        """The level whose risk is estimated, if the outcome is binary."""
        outcome = self.recorded.columns[self.task.plan.outcome]
        return (
            outcome.level_name(event_level(outcome, self.estimand.event))
            if outcome.kind == "binary"
            else None
        )

    @cached_property
    def findings(self) -> list[Finding]:
        general = general_findings(
            replace(self.task, sample=self.recorded), self.effects, self.graph, self.cluster
        )
        return list(dict.fromkeys([*self.effects.findings, *self.completion.findings, *general]))

    @cached_property
    def contradiction(self) -> Contradicted | None:
        """It is apart from `findings` because it takes far longer than a method that was chosen for its speed."""
        task = self.task
        if not (rival := flexible_rival(task.plan)):
            return None
        try:
            if task.sample.rows <= _COMPARED_WHOLE:
                return contradiction(self.effects, self._run(rival, is_default=False).effects)
            part = replace(task, sample=task.sample.part(_COMPARED_WHOLE, self.settings.seed))
            return contradiction(part.run(), replace(part, plan=rival).run())
        except DataError:
            return None

    @cached_property
    def complete_cases(self) -> tuple[Contrast, int] | None:
        """The first contrast in the complete rows alone, and their number, where the estimate uses others too."""
        if not self.completion.fills_gaps:
            return None
        try:
            plan = self._chosen[0]
            task = Task(self._rows.complete([plan]), plan, self.estimand, self.settings)
            found = self._on_complete_rows(task, self.planner.named is None).effects.contrasts[0]
        except DataError:
            return None
        return (found, task.sample.rows) if found.change == self.effects.contrasts[0].change else None

    @cached_property
    def tipping_points(self) -> list[Tipping]:
        unrecorded = self.completion.unrecorded
        return tipping_points(self.effects, unrecorded) if unrecorded else []

    @cached_property
    def subgroups(self) -> list[Subgroup]:
        if not self.estimand.by:
            return []
        return list(subgroups(self._tasks(self.task.plan), self.effects.contrasts))

    @cached_property
    def heterogeneity(self) -> Heterogeneity | None:
        """Of the first contrast."""
        by = self.estimand.by
        return heterogeneity(self.task.sample, by, self.subgroups) if by else None

    @cached_property
    def sensitivity(self) -> Sensitivity:
        return sensitivity(self.effects, self.settings.benchmark)

    @cached_property
    def refutations(self) -> list[refutation.Refutation]:
        if self._by_design:
            raise DataError("There are no refutations for a transported estimate, or for an odds ratio.")
        return refutation.refutations(self.task, self.effects.of_first_imputation or self.effects)

    @cached_property
    def alternatives(self) -> list[Alternative]:
        """Other sets and strategies, not yet estimated."""
        if self._by_design:  # The others would answer another question.
            return []
        if is_mediated(self.estimand.effect) or self.estimand.hold:
            return []
        planned = [
            replace(one, plan=self._overall(one.plan))
            for one in other_plans(self.planner, self._by_name)
            if not (self.estimand.by and one.plan.formula)
            and (one.plan.estimator.over_time or not self.estimand.time)
        ]
        return [one for one in planned if not any(self._by_name[name].problem for name in one.plan.variables)]

    @cached_property
    def comparison(self) -> tuple[list[Alternative], Sample | None]:
        """The alternatives, all on the same rows, which are complete for every one of them."""
        if not self.alternatives:
            return [], None
        with suppress(DagStudioError):  # There is a comparison even if the estimate itself is refused.
            self._fitted  # noqa: B018 (one that is the estimate itself then has its interval too)
        sample = self._rows.complete([one.plan for one in self.alternatives])
        most = max(_COMPARED_CELLS // len(sample.columns), _COMPARED_AT_LEAST)
        if sample.rows > most:
            sample = sample.part(most, self.settings.seed)
        settings = revised(self.settings, bootstrap=min(self.settings.bootstrap, _COMPARED_RESAMPLES))
        found = []
        for one in progress.counting("Comparing", self.alternatives):
            try:
                task, effects = self._on_complete_rows(
                    Task(sample, one.plan, self.estimand, settings), bool(one.sets)
                )
                plan = replace(one.plan, estimator=task.plan.estimator)
                found.append(
                    replace(one, plan=plan, contrast=effects.contrasts[0], findings=effects.findings)
                )
            except DataError as error:
                found.append(replace(one, problem=error.with_traceback(None)))
        return found, sample
