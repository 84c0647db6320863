"""Which rows an estimate uses, and what the diagram says to do about their gaps."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dagstudio.causal.missingness import Method, Population, Recovery, Way, recover
from dagstudio.estimation.codes import as_categories, learns, numbered_categories
from dagstudio.estimation.estimators.ipw import IPW
from dagstudio.estimation.findings import TakenAsCodes, TooManyCodes
from dagstudio.estimation.learned import MIN_ROWS
from dagstudio.estimation.missing import findings
from dagstudio.estimation.missing.completion import Completer, Completion, as_read, can_correct
from dagstudio.estimation.plan import Grounds, Plan, Task
from dagstudio.estimation.planner import Planner
from dagstudio.estimation.sequential.dropout import Rows
from dagstudio.estimation.survival.background import telling_of_event
from dagstudio.estimation.survival.follow_up import follow_up_names, named_gaps
from dagstudio.graph import DataError
from dagstudio.project.question import EstimateSettings
from dagstudio.stats.imputation.sampler import MOST_LEVELS
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Column

_FEW_UNCLUSTERED = 0.02  # of the rows; so few cannot narrow an interval by much


@dataclass(frozen=True)
class RowChooser:
    planner: Planner
    settings: EstimateSettings
    columns: Mapping[str, Column]  # of variables, of their parts, and of the follow-up
    weights: Column | None
    cluster: Column | None

    @cached_property
    def _parts(self) -> dict[str, list[str]]:
        """The columns of each variable that can be used."""
        variables = (self.columns[name] for name in self.planner.question.graph.nodes if name in self.columns)
        own = {column.name: column.parts or (column,) for column in variables}
        return {
            name: [part.name for part in parts]
            for name, parts in own.items()
            if not any(part.problem or np.isnan(part.values).all() for part in parts)
        }

    def _columns_of(self, variables: Iterable[str]) -> list[str]:
        return [name for variable in variables for name in self._parts.get(variable, ())]

    def _variables(self, plan: Plan) -> list[str]:
        estimand = self.planner.estimand
        return plan.variables_of([*plan.variables, *dict(estimand.hold), *filter(None, [estimand.by])])

    def _needed(self, plans: Sequence[Plan]) -> list[Column]:
        estimand = self.planner.estimand
        names = [
            *(name for plan in plans for name in plan.variables),
            *dict(estimand.hold),
            *follow_up_names(estimand),
        ]
        columns = [self.columns[name] for name in dict.fromkeys(names)]
        for column in columns:
            if column.problem:
                raise DataError(column.problem)
        return columns

    def _sample(
        self, plans: Sequence[Plan], columns: Iterable[Column], spared: Mapping[str, Rows] = {}
    ) -> Sample:
        question, telling = self.planner.question, []
        for plan in plans if self.planner.estimand.time else ():
            adjusted = question.structure.encode(plan.variables_of(plan.adjusted))
            telling += telling_of_event(question, adjusted, self.planner.pins)
        background = [self.columns[name] for name in self._columns_of(dict.fromkeys(telling))]
        columns = list(columns)
        found = self._codes(plans[0], [*columns, *background]) if len(plans) == 1 else []
        columns, background = (
            [as_categories(one, found) for one in group] for group in (columns, background)
        )
        return Sample.of(columns, self.weights, self.cluster, spared, background)

    def _codes(self, plan: Plan, columns: Iterable[Column]) -> list[TakenAsCodes | TooManyCodes]:
        """They are found before any gap is filled, as the models of the gaps must see them as categories too."""
        estimand = self.planner.estimand
        causes = [*plan.exposures, *plan.instruments, *plan.mediators, *dict(estimand.hold)]
        as_given = {
            *causes,
            plan.outcome,
            *follow_up_names(estimand),
            *(() if learns(plan) else plan.variables),
        }
        if plan.formula and learns(plan):  # A front door's set may hold a confounder of its mediators.
            as_given.difference_update(plan.mediators)
        responses = [self.columns[name].values for name in (*causes, plan.outcome)]
        responses.append(np.isnan(responses[-1]).astype(float))
        return list(numbered_categories((one for one in columns if one.name not in as_given), responses))

    def complete(self, plans: Sequence[Plan]) -> Sample:
        """The rows that are complete for all of these."""
        sample = self._sample(plans, self._needed(plans))
        return replace(sample, gaps=named_gaps(sample.gaps, plans[0].outcome))

    def with_gaps(self, plans: Sequence[Plan]) -> Sample | None:
        """All rows, unless none of them lacks anything that these use."""
        needed = self._needed(plans)
        gaps = {column.name: np.isnan(column.values) for column in needed}
        return self._sample(plans, needed, gaps) if any(map(np.any, gaps.values())) else None

    def _has_gaps(self, variable: str) -> bool:
        return variable in self._parts and bool(np.isnan(self.columns[variable].values).any())

    def _recovery(self, plan: Plan) -> Recovery | None:
        """None if nothing that it uses has a gap."""
        planner, question, estimand = self.planner, self.planner.question, self.planner.estimand
        used = self._variables(plan)
        if not any(map(self._has_gaps, used)):
            return None
        by = list(filter(None, [estimand.by]))
        is_plain = estimand.effect == "total" and not (plan.bias or plan.design)
        is_adjustment = plan.estimator.strategy == "adjustment" and is_plain
        unusable = question.structure.encode(self.columns.keys() & question.graph.nodes - self._parts.keys())
        return recover(
            question,
            set(plan.variables_of(plan.adjusted)).difference(by, question.graph.roles.selected),
            uses=None if is_adjustment else used,
            incomplete=list(filter(self._has_gaps, self._parts)),
            pins=planner.pins._replace(exclude=planner.pins.exclude | unusable),
            by=by,
            treated=estimand.target != "all",
        )

    def chosen(self, plan: Plan, allow_biased: bool) -> tuple[Plan, Way | None]:
        """The plan may get another set. With no way, the complete rows are used."""
        recovery = self._recovery(plan)
        if recovery is None or self.settings.complete_cases:
            return plan, None
        ways = recovery.own_ways if plan.grounds is Grounds.CHOSEN_SET or plan.design else recovery.ways
        if not ways and not allow_biased:
            raise findings.NotRecovered(recovery, self.planner.question.graph)
        if ways and ways[0].other_set:
            nodes = self.planner.question.structure.encode(ways[0].adjusted)
            plan = self.planner.by_set(nodes, Grounds.SET_FOR_GAPS)
        return plan, next(iter(ways), None)

    def own_way(self, plan: Plan) -> Way | None:
        """With its own set, for a plan that is only compared."""
        recovery = self._recovery(plan)
        if recovery and not recovery.own_ways and not plan.bias:
            raise DataError("With these variables, the diagram gives no way past the gaps.")
        return next(iter(recovery.own_ways), None) if recovery else None

    def treatment_of_outcome(self, plan: Plan) -> Hashable:
        """Plans with the same variables can share a completion if this is the same too."""
        if not self._has_gaps(plan.outcome):
            return plan.estimator is IPW and bool(self.planner.question.graph.indicators)
        sample = Sample({plan.outcome: self.columns[plan.outcome]}, np.ones(1))
        return plan.estimator is IPW, can_correct(Task(sample, plan, self.planner.estimand, self.settings))

    def _design_doubts(self, plan: Plan) -> Iterator[findings.GapDoubt]:
        has_part = np.logical_or.reduce([~np.isnan(self.columns[name].values) for name in plan.variables])
        if self.weights:
            if np.isnan(self.weights.values[has_part]).any():
                yield findings.AmongRecorded((self.weights.name,))
            has_part &= self.weights.values > 0
        if self.cluster and (alone := np.isnan(self.cluster.values[has_part])).mean() > _FEW_UNCLUSTERED:
            yield findings.Unclustered(self.cluster.name, int(alone.sum()))

    def completion(self, plan: Plan, way: Way | None) -> Completion:
        found = self._completion(plan, way)
        codes = self._codes(plan, (self.columns[name] for name in found.recorded.columns))
        return replace(found, findings=[*found.findings, *codes, *self._design_doubts(plan)])

    def _completion(self, plan: Plan, way: Way | None) -> Completion:
        needed = self._needed([plan])
        if way is None or way.method is Method.COMPLETE_ROWS:
            return self._of_complete_rows(plan, way)
        counts = [np.count_nonzero(~np.isnan(column.values)) for column in needed]
        if min(counts) < MIN_ROWS:
            found = self._of_complete_rows(plan, None)
            return replace(found, findings=[findings.TooFewToFill(), *found.findings])
        whole = self._all_rows(plan, way, needed)
        for column in (whole.columns[one.name] for one in needed):
            if column.is_factor and len(column.levels) > MOST_LEVELS and np.isnan(column.values).any():
                found = self._of_complete_rows(plan, None)
                return replace(found, findings=[findings.TooManyToFill(column.name), *found.findings])
        # An estimator that follows rows until they drop out does so only where the diagram says nothing of dropout.
        steps = way.steps
        lost = plan.dropout(whole.columns) if not way.dropped and all(step.assumed for step in steps) else {}
        gaps = {one.name: np.isnan(whole.columns[one.name].values) for one in needed}
        if not any((gap & ~lost.get(name, False)).any() for name, gap in gaps.items()) and not way.dropped:
            return Completion.of(whole)
        task = Task(whole, plan, self.planner.estimand, self.settings)
        completion = Completer(task, way, self.planner.question, self._parts).completed(lost)
        unexplained = {name for step in steps if step.assumed for name in step.variables}
        if assumed := tuple(name for name in self._variables(plan) if name in unexplained):
            return replace(
                completion, findings=[findings.AssumedAtRandom(as_read(assumed, task)), *completion.findings]
            )
        return completion

    def _of_complete_rows(self, plan: Plan, way: Way | None) -> Completion:
        """With what the diagram says of them."""
        sample, recovery = self.complete([plan]), self._recovery(plan)
        if recovery is None or recovery.incomplete == recovery.assumed:
            return Completion.of(sample)
        drawn = set(recovery.incomplete) - set(recovery.assumed)
        way = way or next((way for way in recovery.own_ways if set(way.dropped) == drawn), None)
        if way is None:
            return Completion.of(sample, findings.CompleteRowsMislead())
        if way.population is Population.EVERYONE:
            return Completion.of(sample, findings.CompleteRowsSuffice(way.dropped))
        return Completion.of(sample, findings.AmongRecorded(way.dropped))

    def _all_rows(self, plan: Plan, way: Way, needed: Sequence[Column]) -> Sample:
        """Less those that the way leaves out, and those that have nothing that the estimate uses."""
        imputed = [name for one in way.imputations for name in (*one.variables, *one.may_use)]
        columns = {column.name: column for column in needed}
        columns |= {
            name: self.columns[name] for name in self._columns_of([*way.needs, *imputed, *way.dropped])
        }
        dropped = self._columns_of(way.dropped)
        is_blank = np.logical_and.reduce([np.isnan(columns[name].values) for name in plan.variables])
        spared = {name: np.ones(len(is_blank), bool) for name in columns if name not in dropped}
        spared |= {name: ~is_blank for name in plan.variables if name not in dropped}
        sample = self._sample([plan], columns.values(), spared)
        counts = {one.name: int(np.isnan(one.values).sum()) for one in needed if np.isnan(one.values).any()}
        gaps = named_gaps({**sample.gaps, **counts}, plan.outcome)
        return replace(sample, gaps=dict(sorted(gaps.items(), key=lambda pair: -pair[1])))
