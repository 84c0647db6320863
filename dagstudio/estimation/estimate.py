"""One estimate, from the estimand to all that a reader needs beside it."""

from collections.abc import Callable, Hashable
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
from dagstudio.estimation.estimators.ipw import IPW
from dagstudio.estimation.findings import Contradicted, Finding, NoOverlap
from dagstudio.estimation.fitting import Fitted, fitted
from dagstudio.estimation.general_findings import general_findings
from dagstudio.estimation.missing.choice import RowChooser
from dagstudio.estimation.missing.completion import Completion
from dagstudio.estimation.missing.findings import NotRecovered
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
_COMPARED_IMPUTATIONS = 5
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
        if self.estimand.by is None or plan.is_crude:
            return plan
        if plan.stages and self.estimand.by in plan.stages[0].covariates:
            return plan
        if plan.formula is not None:
            raise DataError(
                "Effects by subgroup are estimated by adjustment, with an instrument, or by the g-formula "
                "if the subgroups are formed before the first exposure."
            )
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

    def _fit(self, tasks: list[Task], is_default: bool, completion: Completion | None = None) -> Fitted:
        """A flexible fit is slow, so none is repeated. The same columns in as many complete rows are the same rows."""
        plan = tasks[0].plan
        key = (
            plan.estimator.name,
            *map(tuple, (plan.adjusted, plan.instruments, plan.others)),
            plan.formula,
            tasks[0].sample.rows,
            completion if completion and completion.fills_gaps else None,
        )
        if key not in self._fits:
            self._fits[key] = fitted(tasks, is_default)
        return self._fits[key]

    @cached_property
    def _completions(self) -> dict[Hashable, Completion]:
        return {}

    def _is_served(self, plan: Plan) -> bool:
        """Whether the estimate's completion is right for this plan too."""
        own, way = self._chosen
        if (
            self._rows.treatment_of_outcome(plan) != self._rows.treatment_of_outcome(own)
            or plan.stages != own.stages
        ):
            return False
        if set(plan.variables) == set(own.variables) and plan.estimator.strategy == own.estimator.strategy:
            return True
        # Leaving rows out, and weights that are drawn, may be right for one set only.
        restores_all = way and not way.dropped and all(one.assumed for one in way.weights)
        return set(plan.variables) <= set(own.variables) and bool(restores_all or plan.bias)

    def _own_completion(self, plan: Plan, way: Way | None) -> Completion:
        key = (frozenset(plan.variables), plan.stages, way, self._rows.treatment_of_outcome(plan))
        if key not in self._completions:
            self._completions[key] = self._rows.completion(plan, way)
        return self._completions[key]

    def _run(self, plan: Plan, is_default: bool, completion: Completion) -> Fitted:
        tasks = completion.tasks(Task(completion.recorded, plan, self.estimand, self.settings))
        return self._fit(tasks, is_default, completion)

    @cached_property
    def _fitted(self) -> Fitted:
        return self._run(self._chosen[0], self.planner.named is None, self.completion)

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
            # The textbook's weights for dropout are part of what is being checked.
            completion = self.completion
            if task.plan.estimator is IPW and completion.fills_gaps and not self._is_served(rival):
                completion = self._own_completion(rival, self._chosen[1])
            if task.sample.rows <= _COMPARED_WHOLE:
                return contradiction(self.effects, self._run(rival, False, completion).effects)
            own, other = (
                replace(one, sample=one.sample.part(_COMPARED_WHOLE, self.settings.seed)).run()
                for one in (task, completion.tasks(replace(task, plan=rival))[0])
            )
            return contradiction(own, other)
        except DataError:
            return None

    @cached_property
    def complete_cases(self) -> tuple[Contrast, int] | None:
        """The first contrast in the complete rows alone, and their number, where the estimate uses others too."""
        plan = self._chosen[0]
        if not (self.completion.fills_gaps or self.completion.gaps(plan)):
            return None
        try:
            task = Task(self._rows.complete([plan]), plan, self.estimand, self.settings)
            found = self._fit([task], self.planner.named is None).effects.contrasts[0]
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

    def _compared_rows(self, sample: Sample, width: int) -> Sample:
        most = max(_COMPARED_CELLS // width, _COMPARED_AT_LEAST)
        return sample.part(most, self.settings.seed) if sample.rows > most else sample

    @cached_property
    def comparison(self) -> tuple[list[Alternative], Sample | None]:
        """The alternatives, and the rows that they start from. Each allows for gaps as the diagram says it must."""
        if not self.alternatives:
            return [], None
        plans, doubts, is_planned = [one.plan for one in self.alternatives], [], False
        try:
            doubts, is_planned = list(self.completion.findings), True
            self._fitted  # noqa: B018 (one that is the estimate itself then has its interval too)
        except NotRecovered:
            return [], None
        except DagStudioError:
            pass  # There is a comparison even if the estimate itself is refused.
        settings = revised(self.settings, bootstrap=min(self.settings.bootstrap, _COMPARED_RESAMPLES))
        whole = None if settings.complete_cases else self._rows.with_gaps(plans)
        try:
            rows = whole or self._rows.complete(plans)
        except DataError:
            return [], None
        sample = self._compared_rows(rows, len(rows.columns))

        def on_complete_rows(plan: Plan, is_default: bool) -> tuple[Fitted, list[Finding]]:
            return self._fit([Task(sample, plan, self.estimand, settings)], is_default), doubts

        def past_gaps(plan: Plan, is_default: bool) -> tuple[Fitted, list[Finding]]:
            if plan.is_crude:
                recorded = self._compared_rows(self._rows.complete([plan]), len(rows.columns))
                return self._fit([Task(recorded, plan, self.estimand, settings)], is_default), []
            if is_planned and self._is_served(plan):
                completion = self.completion
            else:
                way = self._rows.own_way(plan)
                if way and way.steps and rows.rows > _COMPARED_WHOLE:
                    raise DataError(
                        "It needs its own allowance for the gaps. Choose it to have it estimated."
                    )
                completion = self._own_completion(plan, way)
            tasks = completion.tasks(Task(completion.recorded, plan, self.estimand, settings))[
                :_COMPARED_IMPUTATIONS
            ]
            tasks = [replace(one, sample=self._compared_rows(one.sample, len(rows.columns))) for one in tasks]
            return self._fit(tasks, is_default, completion), list(completion.findings)

        fit = past_gaps if whole else on_complete_rows
        return [_compared(one, fit) for one in progress.counting("Comparing", self.alternatives)], sample


def _compared(one: Alternative, fit: Callable[[Plan, bool], tuple[Fitted, list[Finding]]]) -> Alternative:
    try:
        (task, effects), of_gaps = fit(one.plan, bool(one.sets))
    except DataError as error:
        return replace(one, problem=error.with_traceback(None))
    plan, findings = replace(one.plan, estimator=task.plan.estimator), [*effects.findings, *of_gaps]
    if not plan.bias and (rival := flexible_rival(plan)):
        with suppress(DataError):
            findings += filter(None, [contradiction(effects, fit(rival, False)[0].effects)])
    return replace(one, plan=plan, contrast=effects.contrasts[0], findings=findings)
