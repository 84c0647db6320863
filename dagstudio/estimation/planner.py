"""What the graph allows to be estimated, and how. No number is computed that the graph does not justify."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from dagstudio.causal import adjustment, instruments, sequential
from dagstudio.causal.adjustment import Pins
from dagstudio.causal.designs import within_sample
from dagstudio.causal.expression import name_sets
from dagstudio.causal.identify import FORMULA_TOO_LONG
from dagstudio.causal.mediation import Mediation
from dagstudio.causal.question import Question
from dagstudio.causal.strategies import Strategies, Strategy, frontdoor_formula
from dagstudio.causal.verdict import judge
from dagstudio.estimation.estimators.aipw import AIPW
from dagstudio.estimation.estimators.flexible import FLEXIBLE
from dagstudio.estimation.estimators.flexible_door import FLEXIBLE_DOOR
from dagstudio.estimation.estimators.flexible_formula import FLEXIBLE_FORMULA
from dagstudio.estimation.estimators.flexible_instrument import FLEXIBLE_INSTRUMENT
from dagstudio.estimation.estimators.formula import FORMULA, FRONT_DOOR
from dagstudio.estimation.estimators.ipw import IPW
from dagstudio.estimation.estimators.regression import REGRESSION
from dagstudio.estimation.estimators.sequential import SEQUENTIAL
from dagstudio.estimation.estimators.two_stages import TWO_STAGES, first_stage_strength
from dagstudio.estimation.formula_choice import is_for_learners
from dagstudio.estimation.learned import MIN_ROWS
from dagstudio.estimation.mediation.planning import mediation_plan
from dagstudio.estimation.plan import Biased, BiasedSet, Estimator, Grounds, NoInstrument, NotIdentified, Plan
from dagstudio.estimation.sequential.dropout import aftermath
from dagstudio.estimation.table import estimator_named
from dagstudio.graph import DataError, NodeSet, QuestionError, Role, union
from dagstudio.project.question import Estimand, EstimateSettings, is_interventional, is_mediated
from dagstudio.stats.dose_curve import bends
from dagstudio.tables.table import Column


class Planner:
    """`available` are the variables that have a column."""

    def __init__(
        self,
        question: Question,
        pins: Pins,
        estimand: Estimand,
        settings: EstimateSettings,
        available: Mapping[str, Column],
    ) -> None:
        if not question.exposures or question.outcomes.bit_count() != 1:
            raise QuestionError("An estimate needs an exposure and exactly one outcome.")
        self.question = question
        self.named = estimator_named(settings.method) if settings.method else None
        self.estimand = estimand
        self._settings = settings
        self._available = available
        self._exposures = question.names(question.exposures)
        (self._outcome,) = question.names(question.outcomes)
        subgroups = [estimand.by] if estimand.by else []
        used = [*self._exposures, self._outcome, *settings.instrument, *dict(estimand.hold), *subgroups]
        question.graph.require([*used, *filter(None, [settings.benchmark])])
        self._require(used)
        self._by = question.structure.encode(subgroups)
        if self._by & (question.affected | question.outcomes):
            raise QuestionError(
                f"Subgroups cannot be formed by “{estimand.by}”: it is the outcome, or follows the exposure."
            )
        variables = available.keys() & question.graph.nodes  # A follow-up time has no node.
        self._lacking = question.observed & ~(question.structure.encode(variables) | question.selected)
        self.pins = Pins(pins.include | self._by, pins.exclude | self._lacking)

    def _require(self, names: Collection[str]) -> None:
        for name in names:
            if name in self.question.graph.roles.latent:
                raise QuestionError(f"“{name}” is unobserved, so it cannot be used in an estimate.")
            if name not in self._available:
                raise DataError(f"The variable “{name}” has no column in the data.")

    def plan(self, explicit: bool = False, allow_biased: bool = False) -> Plan:
        """With `explicit`, an empty adjusted set is a choice too."""
        named, question = self.named, self.question
        chosen = explicit or bool(question.adjusted)
        if is_mediated(self.estimand.effect):
            return self._unless_biased(self._mediated(explicit), allow_biased)
        if self.estimand.hold:
            return self._controlled()
        if self._has_sequence:
            return self.by_formula(named or SEQUENTIAL)
        if named.strategy == "iv" if named else self._settings.instrument:
            return self._unless_biased(self.by_instrument(chosen, named or TWO_STAGES), allow_biased)
        if named.strategy != "adjustment" if named else len(self._exposures) > 1:
            return self.by_formula(named or FORMULA)
        if chosen:
            return self._unless_biased(self.by_set(question.adjusted, Grounds.CHOSEN_SET), allow_biased)
        if efficient := adjustment.efficient_set(question, self.pins):
            if (lean := self._without_needless_gaps(efficient.nodes)) != efficient.nodes:
                return self.by_set(lean, Grounds.SET_WITHOUT_GAPS)
            return self.by_set(
                efficient.nodes, Grounds.OPTIMAL_SET if efficient.optimal else Grounds.EFFICIENT_SET
            )
        if named and allow_biased:
            return self.by_set(0, Grounds.NONE)
        best = Strategies(question, self.pins).best if question.effect == "total" else None
        if named is None and best == "iv":
            return self._unless_biased(self.by_instrument(chosen=False), allow_biased=False)
        if named is None and best in ("frontdoor", "formula"):
            return self.by_formula(FRONT_DOOR if best == "frontdoor" else FORMULA)
        raise self._refusal("adjustment" if named or question.effect == "direct" else None, better=best)

    @staticmethod
    def _unless_biased(plan: Plan, allow_biased: bool) -> Plan:
        if plan.bias and not allow_biased:
            raise Biased(plan.bias)
        return plan

    def _without_needless_gaps(self, nodes: NodeSet) -> NodeSet:
        """A covariate that only adds precision is not worth the rows that lack it: dropping those can bias."""
        question, pins, columns = self.question, self.pins, self._available
        usable = ~(np.isnan(columns[self._exposures[0]].values) | np.isnan(columns[self._outcome].values))
        relevant = question.names(
            question.structure.ancestors(question.ends | nodes)
            & question.candidates
            & ~(pins.exclude | pins.include)
        )
        gaps = {name: np.isnan(columns[name].values[usable]).sum() for name in relevant}
        for name in sorted(filter(gaps.get, gaps), key=lambda name: -gaps[name]):
            trial = Pins(pins.include, pins.exclude | question.structure.encode([name]))
            if found := adjustment.efficient_set(question, trial):
                pins, nodes = trial, found.nodes
        return nodes

    def _refusal(
        self, strategy: Strategy | None, better: Strategy | None = None, with_covariates: bool = False
    ) -> NotIdentified:
        question = self.question
        lacking = question.names(self._lacking & question.structure.ancestors(question.ends))
        columns_would_help = (
            lacking and not better and strategy in (None, "adjustment") and Strategies(question).best
        )
        verdict = judge(question.adjusting(0))
        obstacle = None if verdict.valid or verdict.fix is not None else BiasedSet(question, verdict)
        return NotIdentified(
            strategy, obstacle, lacking if columns_would_help else [], better, with_covariates
        )

    def by_set(self, nodes: NodeSet, grounds: Grounds, estimator: Estimator | None = None) -> Plan:
        question = self.question
        if len(self._exposures) > 1:
            raise QuestionError("The joint effect of several exposures is estimated by the method “formula”.")
        bias = None
        if not adjustment.blocks_bias(question, nodes | self._by):
            variant = question.adjusting(nodes | self._by)
            bias = BiasedSet(variant, judge(variant))
            if nodes & (question.latent | question.ends):
                raise Biased(bias)
        self._require(question.names(nodes))
        estimator = estimator or self.estimator_for(nodes)
        if question.effect == "direct" and not estimator.serves_direct:
            raise QuestionError(
                "The single-door criterion justifies “flexible” and “regression” only. For another method, hold the mediators at a value."
            )
        return Plan(
            estimator,
            self._exposures,
            self._outcome,
            Grounds.NONE if bias else grounds,
            adjusted=self._covariates(nodes),
            bias=bias,
            among_selected=not question.representative_sample,
        )

    def estimator_for(self, nodes: NodeSet) -> Estimator:
        """Plain regression weights each stratum by its variance, which is the average effect only if that is constant."""
        if self.named and self.named.strategy == "adjustment":
            return self.named
        if not (nodes | self._by or self.estimand.time or self._dose_bends):
            return REGRESSION
        if self.question.effect != "total" and self._describes_model:
            return REGRESSION
        if not self._describes_model:
            return FLEXIBLE
        # Whoever describes a model gets that model.
        if self.estimand.target == "overlap":
            return IPW
        return AIPW if self._available[self._exposures[0]].is_factor else REGRESSION

    @cached_property
    def _dose_bends(self) -> bool:
        """With nothing to adjust for, a line's slope is the average slope only if the response is straight."""
        dose, outcome = self._available[self._exposures[0]], self._available[self._outcome]
        is_dose = not dose.is_factor and self.estimand.reference is None and outcome.kind != "categorical"
        is_usable = not (dose.problem or outcome.problem) and len(dose.values) >= MIN_ROWS
        return is_dose and is_usable and bends(dose, outcome)

    @property
    def _describes_model(self) -> bool:
        settings = self._settings
        return settings.form != "linear" or settings.family is not None or settings.interactions

    @property
    def _has_sequence(self) -> bool:
        return bool(self.estimand.sequence or self.estimand.against)

    def _covariates(self, nodes: NodeSet) -> list[str]:
        """With any selected variable that has a column, as the rows may hold several of its values."""
        question = self.question
        strata = [
            name for name in question.names(question.selected & ~question.ends) if name in self._available
        ]
        return [*question.names(nodes & ~(self._by | question.selected)), *strata]

    def _is_instrument(self, name: str, given: NodeSet) -> bool:
        return instruments.is_instrument(self.question, self.question.structure.encode([name]), given)

    def _default_instrument(self, chosen: bool) -> str:
        """The strongest in the data. Among equals, a direct cause of the exposure."""
        question = self.question
        # An effect of the exposure qualifies only given a valid adjustment set, and would merely repeat that estimate.
        later = question.names(question.affected)
        found = instruments.instruments(question, self.pins.exclude | self._by)
        offered = (one.variable for one in found if one.variable not in later)
        fitting = (name for name in offered if not chosen or self._is_instrument(name, question.adjusted))
        direct = question.names(union(question.structure.parents, question.exposures))
        if best := max(
            fitting, key=lambda name: (self._strength(name, chosen), name in direct), default=None
        ):
            return best
        raise self._refusal("iv", with_covariates=chosen)

    def _given(self, nodes: NodeSet, chosen: bool) -> NodeSet:
        if chosen:
            return self.question.adjusted & ~nodes
        return instruments.conditioning_set(self.question, nodes, self.pins.exclude) or 0

    def _strength(self, name: str, chosen: bool) -> float:
        question = self.question
        given = question.names(self._given(question.structure.encode([name]), chosen))
        exposure, instrument = self._available[self._exposures[0]], self._available[name]
        known = [self._available[one] for one in given if one in self._available]
        covariates = [part for column in known for part in column.parts or [column]]
        return max(
            first_stage_strength(exposure, one, *covariates) for one in instrument.parts or [instrument]
        )

    def by_instrument(self, chosen: bool, estimator: Estimator = TWO_STAGES) -> Plan:
        """With `chosen`, the covariates are the adjusted variables."""
        question = self.question
        if not question.is_simple or question.effect != "total":
            raise QuestionError("An instrument estimates the total effect of one exposure, in a DAG.")
        names = list(self._settings.instrument) or [self._default_instrument(chosen)]
        nodes = question.structure.encode(names)
        given = self._given(nodes, chosen)
        self._require(question.names(given))
        failing = [name for name in names if not self._is_instrument(name, given | self._by)]
        if not (self.named or self._describes_model) and given | self._by:
            estimator = FLEXIBLE_INSTRUMENT
        return Plan(
            estimator,
            self._exposures,
            self._outcome,
            Grounds.INSTRUMENT,
            adjusted=self._covariates(given),
            instruments=names,
            bias=NoInstrument(failing[0], question.names(given)) if failing else None,
            among_selected=bool(question.selected),
        )

    def by_formula(self, estimator: Estimator, question: Question | None = None) -> Plan:
        """Unless a method is named or a model described, the learners take the place of `estimator`."""
        question = question or self.question
        if question.effect != "total":
            raise QuestionError("For the controlled direct effect by formula, hold the mediators at a value.")
        if self._has_sequence and self.named not in (None, SEQUENTIAL):
            raise QuestionError("A given sequence is estimated by the method “sequential”.")
        if estimator is SEQUENTIAL or self._has_sequence:
            if plan := self._by_stages(question):
                return plan
            raise QuestionError(
                "The sequential back-door criterion is not met with these columns, so the g-formula does not apply."
            )
        if self.named or self._describes_model:
            return self._by_expression(estimator, question)
        is_joint = estimator is FORMULA and question.exposures.bit_count() > 1
        if is_joint and (plan := self._by_stages(question)) and is_for_learners(plan, self._available):
            return plan
        plan = self._by_expression(estimator, question)
        learned = FLEXIBLE_DOOR if plan.mediators else FLEXIBLE_FORMULA
        return replace(plan, estimator=learned) if is_for_learners(plan, self._available) else plan

    def _by_stages(self, question: Question) -> Plan | None:
        stages = sequential.stages(question, self.pins)
        if stages is None:
            return None
        used = [name for stage in stages for name in (*stage.covariates, stage.exposure)]
        follows_rows = len(self._exposures) > 1 and not self._settings.complete_cases
        after = aftermath(question, used, self.pins, self._available) if follows_rows else []
        return Plan(
            SEQUENTIAL,
            self._exposures,
            self._outcome,
            Grounds.SEQUENTIAL,
            formula=sequential.g_formula([self._outcome], stages),
            others=[name for name in (*used, *after) if name not in self._exposures],
            aftermath=after,
            stages=stages,
        )

    def _by_expression(self, estimator: Estimator, question: Question) -> Plan:
        # Within a subgroup, the effect given its variable is the formula with that variable constant.
        strategies = Strategies(question, Pins(0, self.pins.exclude), self._by)
        mediators = []
        if estimator.strategy == "frontdoor" and not self._by:
            if strategies.door is None:
                raise self._refusal("frontdoor")
            formula = frontdoor_formula(question, strategies.door)
            mediators = question.names(strategies.door.mediators)
        elif strategies.formula is not None:
            formula = strategies.formula
        elif strategies.identifiable:
            raise QuestionError(FORMULA_TOO_LONG)
        else:
            raise self._refusal(None)
        grounds = Grounds.FRONT_DOOR if mediators else Grounds.FORMULA
        if question.selected:
            if self._available.keys() & question.graph.roles.selected:
                raise QuestionError("With rows at several values of a selected variable, use adjustment.")
            formula, grounds = within_sample(formula, question), Grounds.DESPITE_SELECTION
        return Plan(
            estimator,
            self._exposures,
            self._outcome,
            grounds,
            formula=formula,
            mediators=mediators,
            others=sorted(set[str]().union(*name_sets(formula)) - {*self._exposures, self._outcome}),
        )

    def _mediated(self, explicit: bool) -> Plan:
        question, estimand = self.question, self.estimand
        mediation = Mediation(question, estimand.mediator, is_interventional(estimand.effect), self.pins)
        lacking = question.names(self._lacking & question.structure.ancestors(question.ends))
        chosen = explicit or bool(mediation.adjusted)
        is_dose = not self._available[self._exposures[0]].is_factor and estimand.reference is None
        return mediation_plan(mediation, estimand, self._settings, chosen, is_dose, lacking, self._require)

    def _controlled(self) -> Plan:
        """The controlled direct effect is a joint intervention on the exposure and the mediators."""
        graph, held, estimator = self.question.graph, dict(self.estimand.hold), self.named or FORMULA
        if estimator.strategy != "formula" or held.keys() & {*self._exposures, self._outcome}:
            raise QuestionError(
                "Variables other than exposure and outcome can be held at a value, with the method “formula”."
            )
        roles = graph.roles.assign(Role.EXPOSURE, [*self._exposures, *held]).assign(Role.ADJUSTED, ())
        return self.by_formula(estimator, Question(graph.with_roles(roles)))
