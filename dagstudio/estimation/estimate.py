"""One estimate, from the estimand to all that a reader needs beside it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dagstudio.causal.adjustment import Pins
from dagstudio.causal.question import ask
from dagstudio.estimation import refutation
from dagstudio.estimation.alternatives import Alternative, other_plans
from dagstudio.estimation.contrasts import Contrast, event_level
from dagstudio.estimation.estimators.aipw import AIPW
from dagstudio.estimation.estimators.flexible import FLEXIBLE
from dagstudio.estimation.estimators.regression import REGRESSION
from dagstudio.estimation.findings import (
    Contradicted,
    FewClusters,
    Finding,
    GuessedEvent,
    OrdinalCovariates,
    OrdinalExposure,
    SelectedSample,
    StandIn,
)
from dagstudio.estimation.plan import Effects, Plan, Task
from dagstudio.estimation.planner import Planner
from dagstudio.estimation.sensitivity import Sensitivity, sensitivity
from dagstudio.graph import DagStudioError, DataError, Graph
from dagstudio.project.question import Estimand, EstimateSettings
from dagstudio.project.settings import revised
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Column

_MAX_SUBGROUPS = 20
_ENOUGH_CLUSTERS = 20


@dataclass(frozen=True)
class Subgroup:
    level: str
    n: int
    contrasts: list[Contrast]
    problem: DataError | None = None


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

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def planner(self) -> Planner:
        return Planner(
            ask(self.graph, self.estimand.effect), self.pins, self.estimand, self.settings, self._by_name
        )

    def _overall(self, plan: Plan) -> Plan:
        """Over all subgroups, their variable is one more covariate."""
        if self.estimand.by is None:
            return plan
        if plan.formula is not None:
            raise DataError("Effects by subgroup are estimated by adjustment or with an instrument.")
        return replace(plan, adjusted=[*plan.adjusted, self.estimand.by])

    def _sample_for(self, plans: list[Plan]) -> Sample:
        names = dict.fromkeys(
            [*(name for plan in plans for name in plan.variables), *dict(self.estimand.hold)]
        )
        columns = [self._by_name[name] for name in names]
        for column in columns:
            if column.problem:
                raise DataError(column.problem)
        return Sample.of(columns, self.weights, self.cluster)

    def _run(self, task: Task, may_fall_back: bool = True) -> tuple[Task, Effects]:
        """Where a doubly robust method was only the default and the data cannot carry it, regression stands in and says so."""
        try:
            return task, task.run()
        except DataError as refusal:
            estimator = task.plan.estimator
            if not may_fall_back or estimator not in (FLEXIBLE, AIPW) or estimator is self.planner.named:
                raise
            task = replace(task, plan=replace(task.plan, estimator=REGRESSION))
            found = task.run()
            return task, replace(found, findings=[StandIn(refusal.with_traceback(None)), *found.findings])

    @cached_property
    def _fitted(self) -> tuple[Task, Effects]:
        plan = self._overall(self.planner.plan(self.explicit, self.allow_biased))
        return self._run(Task(self._sample_for([plan]), plan, self.estimand, self.settings))

    @property
    def task(self) -> Task:
        return self._fitted[0]

    @property
    def effects(self) -> Effects:
        return self._fitted[1]

    @property
    def event(self) -> str | None:
        """The level whose risk is estimated, if the outcome is binary."""
        outcome = self.task.outcome
        return (
            outcome.level_name(event_level(outcome, self.estimand.event))
            if outcome.kind == "binary"
            else None
        )

    @cached_property
    def findings(self) -> list[Finding]:
        plan, sample = self.task.plan, self.task.sample
        exposure, outcome = self.task.exposure, self.task.outcome
        found: list[Finding] = [SelectedSample()] if plan.among_selected else []
        found += self.effects.findings
        if self.cluster and sample.clusters is not None and sample.clusters.max() + 1 < _ENOUGH_CLUSTERS:
            found.append(FewClusters(int(sample.clusters.max()) + 1, self.cluster.name))
        if self.event and self.estimand.event is None and not outcome.has_plain_baseline:
            found.append(GuessedEvent(self.event, outcome.level_name(outcome.baseline)))
        if exposure.kind == "ordinal" and self.estimand.reference is None:
            found.append(OrdinalExposure(exposure.name, tuple(map(exposure.level_name, exposure.levels))))
        ordinal = tuple(name for name in plan.adjusted if sample.columns[name].kind == "ordinal")
        if ordinal and plan.estimator is not FLEXIBLE:
            found.append(OrdinalCovariates(ordinal))
        return list(dict.fromkeys(found))

    @cached_property
    def _flexible(self) -> Effects | None:
        """For the same rows and covariates, if the effect is one by adjustment and the data allow it."""
        plan = self.task.plan
        if plan.estimator is FLEXIBLE:
            return self.effects
        if plan.estimator.strategy != "adjustment" or self.estimand.effect != "total" or not plan.adjusted:
            return None
        try:
            return replace(self.task, plan=replace(plan, estimator=FLEXIBLE)).run()
        except DataError:
            return None

    @cached_property
    def contradiction(self) -> Contradicted | None:
        """It is apart from `findings` because it takes far longer than a method that was chosen for its speed."""
        if self._flexible is None:
            return None
        for own, other in zip(self.effects.contrasts, self._flexible.contrasts, strict=True):
            # The two share their rows, so chance alone separates them by less than either's error.
            if abs(own.estimate - other.estimate) > 2 * max(own.std_error or 0, other.std_error or 0) + 1e-9:
                return Contradicted(other)
        return None

    def _compared(self, task: Task, may_fall_back: bool) -> tuple[Task, Effects]:
        """A flexible fit is slow, so one that is at hand is not repeated."""
        try:
            same = task.sample.rows == self.task.sample.rows and task.plan.adjusted == self.task.plan.adjusted
        except DagStudioError:  # There is a comparison even if the estimate itself is refused.
            same = False
        if same and task.plan.estimator is FLEXIBLE and self._flexible:
            return task, self._flexible
        return self._run(task, may_fall_back)

    @cached_property
    def subgroups(self) -> list[Subgroup]:
        return list(self._subgroups(self.estimand.by)) if self.estimand.by else []

    def _subgroups(self, by: str) -> Iterator[Subgroup]:
        task = self.task
        column = task.sample.columns[by]
        if len(column.levels) > _MAX_SUBGROUPS:
            raise DataError(
                f"“{by}” has {len(column.levels):,} values; subgroups need {_MAX_SUBGROUPS} at most."
            )
        plan = replace(task.plan, adjusted=task.plan.adjusted[:-1])
        changes = [contrast.change for contrast in self.effects.contrasts]
        for level in column.levels:
            part = task.sample.taken(np.flatnonzero(column.values == level))
            try:
                contrasts = replace(task, sample=part, plan=plan).run().contrasts
                if [contrast.change for contrast in contrasts] != changes:
                    raise DataError(f"Some level of “{plan.exposures[0]}” does not occur in it.")
                yield Subgroup(column.level_name(level), part.rows, contrasts)
            except DataError as error:
                yield Subgroup(column.level_name(level), part.rows, [], error.with_traceback(None))

    @cached_property
    def sensitivity(self) -> Sensitivity:
        return sensitivity(self.effects, self.settings.benchmark)

    @cached_property
    def refutations(self) -> list[refutation.Refutation]:
        return refutation.refutations(self.task, self.effects)

    @cached_property
    def comparison(self) -> tuple[list[Alternative], Sample | None]:
        """Other sets and strategies, all on the rows that are complete for every one of them."""
        planned = [
            replace(one, plan=self._overall(one.plan))
            for one in ([] if self.estimand.hold else other_plans(self.planner, self._by_name))
            if not (self.estimand.by and one.plan.formula)
        ]
        planned = [
            one for one in planned if not any(self._by_name[name].problem for name in one.plan.variables)
        ]
        if not planned:
            return [], None
        sample = self._sample_for([one.plan for one in planned])
        settings = revised(self.settings, bootstrap=min(self.settings.bootstrap, 50))
        found = []
        for one in planned:
            try:
                task, effects = self._compared(
                    Task(sample, one.plan, self.estimand, settings), may_fall_back=bool(one.sets)
                )
                found.append(
                    replace(one, plan=task.plan, contrast=effects.contrasts[0], findings=effects.findings)
                )
            except DataError as error:
                found.append(replace(one, problem=error.with_traceback(None)))
        return found, sample
