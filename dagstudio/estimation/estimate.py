"""One estimate, with all that a reader needs beside it, and the comparison of several."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice

import numpy as np

from dagstudio.causal import adjustment
from dagstudio.estimation import refutation
from dagstudio.estimation.effects import Contrast, Effects, Interval, Ratio, effects, event_level
from dagstudio.estimation.instrumental import FirstStage
from dagstudio.estimation.plan import BY_ADJUSTMENT, Plan, Planner
from dagstudio.estimation.sensitivity import Sensitivity, sensitivity
from dagstudio.graph import DagStudioError, DataError
from dagstudio.present.notation import PLAIN
from dagstudio.present.words import METHOD_TITLES
from dagstudio.project.settings import EstimateSettings, Method, revised
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Column

_MAX_SUBGROUPS = 20


@dataclass(frozen=True)
class Subgroup:
    group: str
    n: int
    contrasts: list[Contrast]
    problem: str | None = None


@dataclass(frozen=True)
class EstimateResult:
    """The first keys repeat the first of `contrasts`."""

    estimate: float
    std_error: float | None
    ci: Interval | None
    n: int
    dropped: int
    gaps: dict[str, int]  # how many rows lack each variable; a row may lack several
    method: Method
    adjusted: list[str]
    estimand: str
    reason: str
    biased: str | None
    risk_ratio: Ratio | None
    odds_ratio: Ratio | None
    contrasts: list[Contrast]
    subgroups: list[Subgroup]
    instruments: list[str]
    first_stage: FirstStage | None
    formula: str | None
    weights: str | None
    cluster: str | None
    warnings: list[str]
    notes: list[str]
    refutations: list[refutation.Refutation] = field(default_factory=list)
    sensitivity: Sensitivity | None = None
    robustness_value: float | None = None


@dataclass(frozen=True)
class Alternative:
    title: str
    plan: Plan
    contrast: Contrast | None
    problem: str | None = None
    warnings: tuple[str, ...] = ()


class Estimation:
    """`columns` are by variable. Nothing is computed until it is asked for."""

    def __init__(
        self,
        planner: Planner,
        columns: Mapping[str, Column],
        settings: EstimateSettings,
        weights: Column | None,
        cluster: Column | None,
        explicit: bool = False,
        allow_biased: bool = False,
        simulated: bool = False,
    ) -> None:
        self.planner, self._columns, self.settings = planner, columns, settings
        self._simulated = simulated
        self._design, self._choice = (weights, cluster), (explicit, allow_biased)

    @cached_property
    def _planned(self) -> Plan:
        plan, by = self.planner.plan(*self._choice), self.settings.by
        if by and plan.formula is None:  # Overall, the subgroup's variable is one more covariate.
            return replace(plan, adjusted=[*plan.adjusted, by])
        if by:
            raise DataError("Effects by subgroup are estimated by adjustment or with an instrument.")
        return plan

    def _sample_for(self, plans: list[Plan]) -> Sample:
        names = dict.fromkeys(
            [*(name for plan in plans for name in plan.variables), *dict(self.settings.hold)]
        )
        for name in names:
            if self._columns[name].problem:
                raise DataError(str(self._columns[name].problem))
        return Sample.of((self._columns[name] for name in names), *self._design)

    @cached_property
    def sample(self) -> Sample:
        return self._sample_for([self._planned])

    @cached_property
    def _fitted(self) -> tuple[Plan, Effects]:
        return self._fit(self.sample, self._planned, self.settings)

    @staticmethod
    def _fit(
        sample: Sample, plan: Plan, settings: EstimateSettings, may_fall_back: bool = True
    ) -> tuple[Plan, Effects]:
        """Where AIPW was only the default and the data cannot carry it, regression stands in and says so."""
        try:
            return plan, effects(sample, plan, settings)
        except DataError as error:
            if plan.method != "aipw" or settings.method == "aipw" or not may_fall_back:
                raise
            plan = replace(plan, method="regression")
            found = effects(sample, plan, settings)
            return plan, replace(
                found, warnings=[f"Regression stands in for AIPW, and extrapolates. {error}", *found.warnings]
            )

    @property
    def plan(self) -> Plan:
        return self._fitted[0]

    @property
    def effects(self) -> Effects:
        return self._fitted[1]

    @cached_property
    def sensitivity(self) -> Sensitivity:
        return sensitivity(self.effects, self.plan.outcome, self.settings.benchmark)

    @cached_property
    def refutations(self) -> list[refutation.Refutation]:
        return refutation.refutations(self.sample, self.plan, self.settings, self.effects)

    def _estimand(self) -> str:
        plan, outcome = self.plan, self.sample.columns[self.plan.outcome]
        name = plan.words.name(plan.outcome)
        measure = f"the mean of {name}"
        if outcome.kind == "binary":
            measure = f"the risk of {name} = {outcome.level_name(event_level(outcome, self.settings.event))}"
        kind = "controlled direct" if self.settings.hold else self.planner.question.effect
        population = (
            "those whom the instrument moves (or everyone, if the effect is constant)"
            if plan.method == "iv"
            else "everyone"
        )
        population = "the treated" if self.settings.target == "treated" else population
        among = " in the selected sample" * plan.among_selected + ", in simulated data" * self._simulated
        return f"The {kind} effect of {self.effects.contrasts[0].contrast} on {measure}, averaged over {population}{among}."

    def _subgroups(self) -> Iterator[Subgroup]:
        if not self.settings.by:
            return
        column, plan = (
            self.sample.columns[self.settings.by],
            replace(self.plan, adjusted=self.plan.adjusted[:-1]),
        )
        if len(column.levels) > _MAX_SUBGROUPS:
            raise DataError(
                f"“{column.name}” has {len(column.levels):,} values; subgroups need {_MAX_SUBGROUPS} at most."
            )
        whole = [contrast.contrast for contrast in self.effects.contrasts]
        for level in column.levels:
            part, title = (
                self.sample.taken(np.flatnonzero(column.values == level)),
                f"{plan.words.name(column.name)} = {column.level_name(level)}",
            )
            try:
                contrasts = effects(part, plan, self.settings).contrasts
                if [contrast.contrast for contrast in contrasts] != whole:
                    raise DataError(f"Some level of “{plan.exposures[0]}” does not occur in it.")
                yield Subgroup(title, part.rows, contrasts)
            except DataError as error:
                yield Subgroup(title, part.rows, [], str(error))

    @cached_property
    def result(self) -> EstimateResult:
        plan, sample, found = self.plan, self.sample, self.effects
        first, warnings, notes = found.contrasts[0], list(found.warnings), list(found.notes)
        if plan.among_selected:
            warnings.insert(
                0, "Selection is linked to the outcome, so the effect in the population may differ."
            )
        if sample.clusters is not None and sample.clusters.max() < 19:
            warnings.append(
                f"With only {sample.clusters.max() + 1} clusters in “{self.settings.cluster}”, the interval may be too narrow."
            )
        exposure, outcome = sample.columns[plan.exposures[0]], sample.columns[plan.outcome]
        if outcome.kind == "binary" and self.settings.event is None and not outcome.has_plain_baseline:
            warnings.append(
                f"The event is taken to be “{outcome.level_name(event_level(outcome, None))}”, and not "
                f"“{outcome.level_name(outcome.baseline)}”. Choosing the other as the event reverses the sign."
            )
        if exposure.kind == "ordinal" and self.settings.reference is None:
            levels = ", ".join(map(exposure.level_name, exposure.levels[:8]))
            warnings.append(
                f"The levels of “{exposure.name}” ({levels}) are taken as a scale. To compare them one by one, choose a reference level."
            )
        if scored := [name for name in plan.adjusted if sample.columns[name].kind == "ordinal"]:
            notes.append(
                f"Ordinal covariates enter as numbers: {plan.words.names(scored, 6)}. Make one categorical to give each level its own term."
            )
        if (
            plan.method == "regression"
            and plan.adjusted
            and not self.settings.interactions
            and self.settings.target == "all"
        ):
            notes.append(
                "The model has one effect for all values of the covariates. Interactions"
                + ", or AIPW," * (exposure.is_factor)
                + " relax that."
            )
        formula = plan.formula and PLAIN.expression(plan.formula, [*plan.exposures, plan.outcome])
        return EstimateResult(
            estimate=first.estimate,
            std_error=first.std_error,
            ci=first.ci,
            n=sample.rows,
            dropped=sample.dropped,
            gaps=dict(sample.gaps),
            method=plan.method,
            adjusted=plan.adjusted,
            estimand=self._estimand(),
            reason=plan.reason,
            biased=plan.biased,
            risk_ratio=first.risk_ratio,
            odds_ratio=first.odds_ratio,
            contrasts=found.contrasts,
            subgroups=list(self._subgroups()),
            instruments=plan.instruments,
            first_stage=found.first_stage,
            formula=formula or None,
            weights=self.settings.weights,
            cluster=self.settings.cluster,
            warnings=warnings,
            notes=notes,
        )

    def _plans(self) -> Iterator[tuple[str, Plan]]:
        planner, question = self.planner, self.planner.question
        efficient = adjustment.efficient_set(question, planner.pins)
        sets = {0: "Unadjusted"}
        sets[question.adjusted] = "Current set" if question.adjusted else "Unadjusted (current)"
        if efficient:
            word = "optimal" if efficient.optimal else "recommended"
            sets[efficient.nodes] = (
                f"{sets[efficient.nodes]}, {word}" if efficient.nodes in sets else f"{word.capitalize()} set"
            )
        for number, nodes in enumerate(islice(adjustment.minimal_sets(question, planner.pins), 3), 1):
            sets.setdefault(nodes, f"Minimal set {number}")
        makers: dict[str, Callable[[], Plan]] = {
            title: partial(planner.by_set, nodes, "") for nodes, title in sets.items()
        }
        exposure = self._columns[question.names(question.exposures)[0]]
        if efficient and efficient.nodes and exposure.is_factor:
            nodes = (
                question.adjusted
                if question.adjusted and adjustment.blocks_bias(question, question.adjusted)
                else efficient.nodes
            )
            for method in BY_ADJUSTMENT:
                if method != planner.method_for(nodes):
                    makers[METHOD_TITLES[method]] = partial(planner.by_set, nodes, "", method)
        makers["Front door"] = partial(planner.by_formula, "frontdoor")
        makers["Instrument"] = partial(planner.by_instrument, False, False)
        if not efficient or question.exposures.bit_count() > 1:
            makers["General formula"] = partial(planner.by_formula, "formula")
        seen = []
        for title, make in makers.items():
            try:
                plan = make()
            except DagStudioError:
                continue
            if plan.formula is None or plan.formula not in seen:
                seen.append(plan.formula)
                yield title, plan

    @cached_property
    def comparison(self) -> tuple[list[Alternative], Sample | None]:
        """Other sets and strategies, all on the rows that are complete for every one of them."""
        plans = [] if self.settings.hold else list(self._plans())
        if by := self.settings.by:
            plans = [
                (title, replace(plan, adjusted=[*plan.adjusted, by]))
                for title, plan in plans
                if plan.formula is None
            ]
        plans = [
            (title, plan)
            for title, plan in plans
            if not any(self._columns[name].problem for name in plan.variables)
        ]
        if not plans:
            return [], None
        sample, found = self._sample_for([plan for _, plan in plans]), []
        settings = revised(self.settings, bootstrap=min(self.settings.bootstrap, 50))
        for title, plan in plans:
            try:
                plan, fitted = self._fit(sample, plan, settings, title not in METHOD_TITLES.values())
                found.append(Alternative(title, plan, fitted.contrasts[0], warnings=tuple(fitted.warnings)))
            except DataError as error:
                found.append(Alternative(title, plan, None, str(error)))
        return found, sample
