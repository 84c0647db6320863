"""One estimate, from the estimand to all that a reader needs beside it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from dagstudio.causal.adjustment import Pins
from dagstudio.causal.question import ask
from dagstudio.estimation import refutation
from dagstudio.estimation.alternatives import Alternative, other_plans
from dagstudio.estimation.contrasts import event_level
from dagstudio.estimation.estimators.aipw import AIPW
from dagstudio.estimation.estimators.flexible import FLEXIBLE
from dagstudio.estimation.estimators.regression import REGRESSION
from dagstudio.estimation.findings import (
    BorrowedEffect,
    Contradicted,
    Extrapolation,
    FewClusters,
    Finding,
    GuessedEvent,
    NoOverlap,
    OrdinalCovariates,
    OrdinalExposure,
    PoorOverlap,
    RepeatedIdentifier,
    SelectedSample,
    StandIn,
)
from dagstudio.estimation.mediation.interaction import interactions
from dagstudio.estimation.mediation.robust import MULTIPLY_ROBUST
from dagstudio.estimation.overlap import overlap_rules, rows_with_overlap
from dagstudio.estimation.parts import by_columns
from dagstudio.estimation.plan import Effects, Plan, Task
from dagstudio.estimation.planner import Planner
from dagstudio.estimation.sensitivity import Sensitivity, sensitivity
from dagstudio.estimation.subgroups import Heterogeneity, Subgroup, heterogeneity, subgroups
from dagstudio.estimation.survival.follow_up import follow_up_names
from dagstudio.graph import DagStudioError, DataError, Graph
from dagstudio.graph.errors import joined
from dagstudio.project.question import Estimand, EstimateSettings, is_mediated
from dagstudio.project.settings import revised
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Column

_SECOND_OPINION_ROWS = 20_000
_LEAST_OVERLAP = 0.02  # of the rows
_ENOUGH_CLUSTERS = 20
_VagueOverlap = PoorOverlap | BorrowedEffect | Extrapolation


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
        return {one.name: one for column in self.columns for one in (column, *column.parts)}

    @cached_property
    def planner(self) -> Planner:
        variables = {column.name: column for column in self.columns}
        return Planner(
            ask(self.graph, self.estimand.effect), self.pins, self.estimand, self.settings, variables
        )

    def _overall(self, plan: Plan) -> Plan:
        """In terms of columns. Over all subgroups, their variable is one more covariate."""
        plan = by_columns(plan, self._by_name, self.estimand.by)
        if self.estimand.by is None:
            return plan
        if plan.formula is not None:
            raise DataError("Effects by subgroup are estimated by adjustment or with an instrument.")
        return replace(plan, adjusted=[*plan.adjusted, self.estimand.by])

    def _sample_for(self, plans: list[Plan]) -> Sample:
        names = dict.fromkeys(
            [
                *(name for plan in plans for name in plan.variables),
                *dict(self.estimand.hold),
                *follow_up_names(self.estimand),
            ]
        )
        columns = [self._by_name[name] for name in names]
        for column in columns:
            if column.problem:
                raise DataError(column.problem)
        lost = plans[0].dropout(self._by_name) if len(plans) == 1 else {}
        return Sample.of(columns, self.weights, self.cluster, lost)

    def _run(self, task: Task, may_fall_back: bool = True) -> tuple[Task, Effects]:
        """Where a doubly robust method was only the default and the data cannot carry it, regression stands in and says so."""
        try:
            return task, task.run()
        except DataError as refusal:
            estimator = task.plan.estimator
            may_fall_back = may_fall_back and not task.estimand.time
            if not may_fall_back or estimator not in (FLEXIBLE, AIPW) or estimator is self.planner.named:
                raise
            task = replace(task, plan=replace(task.plan, estimator=REGRESSION))
            found = task.run()
            return task, replace(found, findings=[StandIn(refusal.with_traceback(None)), *found.findings])

    @cached_property
    def _planned(self) -> Task:
        plan = self._overall(self.planner.plan(self.explicit, self.allow_biased))
        return Task(self._sample_for([plan]), plan, self.estimand, self.settings)

    @cached_property
    def _fitted(self) -> tuple[Task, Effects]:
        task, effects = self._run(self._planned)
        rules = self._overlap_rules(effects.findings)
        if rules and not self.planner.named and rows_with_overlap(task, rules).mean() < _LEAST_OVERLAP:
            causes = joined(dict.fromkeys(f"“{one.variable}”" for rule in rules for one in rule.conditions))
            raise DataError(
                f"No overlap (separation): “{task.exposure.name}” is decided by {causes}, so no rows are alike but for it."
            )
        # A rule says the same as these, and better.
        others = [one for one in effects.findings if not (rules and isinstance(one, _VagueOverlap))]
        return task, replace(effects, findings=[*rules, *others])

    def _overlap_rules(self, findings: Sequence[Finding] | None) -> list[NoOverlap]:
        """`findings` are None if the estimate was refused."""
        plan = self._planned.plan
        if plan.estimator.strategy != "adjustment" or len(plan.exposures) > 1:
            return []
        return overlap_rules(
            self._planned, findings is None or any(isinstance(one, _VagueOverlap) for one in findings)
        )

    @cached_property
    def overlap(self) -> list[NoOverlap]:
        """Where it fails, even if that is why there is no estimate."""
        try:
            return [finding for finding in self.effects.findings if isinstance(finding, NoOverlap)]
        except DataError:
            return self._overlap_rules(None)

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
        if self.estimand.effect == "direct" and self.effects.adjustment:
            total = ask(self.graph)
            held = [
                name for name in plan.adjusted if plan.part_of.get(name, name) in total.names(total.mediators)
            ]
            found += interactions(self.effects.adjustment, held)
        if self.cluster and sample.clusters is not None:
            count = int(sample.clusters.max()) + 1
            if self.settings.cluster is None and count < sample.rows:
                found.append(RepeatedIdentifier(self.cluster.name, count, sample.rows))
            if count < (_ENOUGH_CLUSTERS // 2 if self.effects.adjustment else _ENOUGH_CLUSTERS):
                found.append(FewClusters(count, self.cluster.name))
        if self.event and self.estimand.event is None and not outcome.has_plain_baseline:
            found.append(GuessedEvent(self.event, outcome.level_name(outcome.baseline)))
        if exposure.kind == "ordinal" and self.estimand.reference is None:
            found.append(OrdinalExposure(exposure.name, tuple(map(exposure.level_name, exposure.levels))))
        ordinal = tuple(name for name in plan.adjusted if sample.columns[name].kind == "ordinal")
        if ordinal and plan.estimator.name != FLEXIBLE.name:
            found.append(OrdinalCovariates(ordinal))
        return list(dict.fromkeys(found))

    @property
    def _has_flexible_rival(self) -> bool:
        plan = self.task.plan
        by_set = plan.estimator.strategy == "adjustment" and bool(plan.adjusted or plan.mediators)
        return by_set and plan.estimator.name != FLEXIBLE.name

    @property
    def _rival(self) -> Plan:
        plan = self.task.plan
        return replace(plan, estimator=MULTIPLY_ROBUST if plan.mediators else FLEXIBLE)

    @cached_property
    def _flexible(self) -> Effects | None:
        """For the same rows and covariates, if the effect is one by adjustment and the data allow it."""
        plan = self.task.plan
        if plan.estimator.name == FLEXIBLE.name:
            return self.effects
        if not self._has_flexible_rival:
            return None
        try:
            return replace(self.task, plan=self._rival).run()
        except DataError:
            return None

    def _second_opinion(self) -> tuple[Effects, Effects | None]:
        """The method's own effects and the flexible ones. Of a long table, a part is enough to tell them apart."""
        task = self.task
        if task.sample.rows <= _SECOND_OPINION_ROWS:
            return self.effects, self._flexible
        part = replace(task, sample=task.sample.part(_SECOND_OPINION_ROWS, self.settings.seed))
        try:
            return part.run(), replace(part, plan=self._rival).run()
        except DataError:
            return self.effects, None

    @cached_property
    def contradiction(self) -> Contradicted | None:
        """It is apart from `findings` because it takes far longer than a method that was chosen for its speed."""
        if not self._has_flexible_rival:
            return None
        own, flexible = self._second_opinion()
        for ours, other in zip(own.contrasts, flexible.contrasts if flexible else (), strict=False):
            # The two share their rows, so chance alone separates them by less than either's error.
            if (
                abs(ours.estimate - other.estimate)
                > 2 * max(ours.std_error or 0, other.std_error or 0) + 1e-9
            ):
                return Contradicted(other)
        return None

    def _compared(self, task: Task, may_fall_back: bool) -> tuple[Task, Effects]:
        """A flexible fit is slow, so one that is at hand is not repeated."""
        try:
            same = task.sample.rows == self.task.sample.rows and task.plan.adjusted == self.task.plan.adjusted
        except DagStudioError:  # There is a comparison even if the estimate itself is refused.
            same = False
        if same and task.plan.formula and task.plan == self.task.plan:
            return task, self.effects  # Fewer resamples would give the same estimate a second interval.
        if same and task.plan.estimator is FLEXIBLE and self._flexible:
            return task, self._flexible
        return self._run(task, may_fall_back)

    @cached_property
    def subgroups(self) -> list[Subgroup]:
        if not self.estimand.by:
            return []
        return list(subgroups(self.task, self.effects.contrasts, lambda task: task.run().contrasts))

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
        return refutation.refutations(self.task, self.effects)

    @cached_property
    def comparison(self) -> tuple[list[Alternative], Sample | None]:
        """Other sets and strategies, all on the rows that are complete for every one of them."""
        if is_mediated(self.estimand.effect):
            return [], None
        planned = [
            replace(one, plan=self._overall(one.plan))
            for one in ([] if self.estimand.hold else other_plans(self.planner, self._by_name))
            if not (self.estimand.by and one.plan.formula)
            and (one.plan.estimator.over_time or not self.estimand.time)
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
