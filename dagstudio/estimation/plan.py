"""What the graph allows to be estimated, and how. No number is computed that the graph does not justify."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from dagstudio.causal import adjustment, instruments
from dagstudio.causal.adjustment import Pins
from dagstudio.causal.expression import Expression, name_sets
from dagstudio.causal.identify import FORMULA_TOO_LONG
from dagstudio.causal.question import Question, ask
from dagstudio.causal.strategies import Strategies, frontdoor_formula
from dagstudio.causal.verdict import judge
from dagstudio.graph import DataError, Graph, NodeSet, QuestionError, Role
from dagstudio.present.verdict import headline
from dagstudio.present.words import Words, joined
from dagstudio.project.settings import EstimateSettings, Method
from dagstudio.tables.table import Column

BY_ADJUSTMENT: tuple[Method, ...] = ("regression", "ipw", "aipw", "matching")


class Biased(QuestionError):
    """The chosen set does not identify the effect."""


@dataclass(frozen=True)
class Plan:
    method: Method
    exposures: list[str]
    outcome: str
    reason: str
    adjusted: list[str] = field(default_factory=list)
    instruments: list[str] = field(default_factory=list)
    formula: Expression | None = None
    others: list[str] = field(default_factory=list)  # the formula's other variables
    biased: str | None = None
    among_selected: bool = False
    words: Words = field(default_factory=Words)

    @property
    def variables(self) -> list[str]:
        return list(
            dict.fromkeys([*self.exposures, self.outcome, *self.adjusted, *self.instruments, *self.others])
        )


class Planner:
    """`available` are the variables that have a column. `pinned` are those always to adjust for, and never to use."""

    def __init__(
        self,
        graph: Graph,
        effect: str,
        available: Mapping[str, Column],
        settings: EstimateSettings,
        pinned: tuple[Collection[str], Collection[str]],
        words: Words,
    ) -> None:
        question = self.question = ask(graph, effect)
        if not question.exposures or question.outcomes.bit_count() != 1:
            raise QuestionError("An estimate needs an exposure and exactly one outcome.")
        self._settings, self._available, self._words = settings, available, words
        self._plan = partial(Plan, words=words)
        graph.require(
            [*settings.instrument, *dict(settings.hold), *filter(None, [settings.by, settings.benchmark])]
        )
        encode = question.structure.encode
        self._exposures, (self._outcome,) = (
            question.names(question.exposures),
            question.names(question.outcomes),
        )
        self._require(
            [
                *self._exposures,
                self._outcome,
                *settings.instrument,
                *dict(settings.hold),
                *filter(None, [settings.by]),
            ]
        )
        self._by = encode(filter(None, [settings.by]))
        if self._by & (question.affected | question.outcomes):
            raise QuestionError(
                f"Subgroups cannot be formed by “{settings.by}”: it is the outcome, or follows the exposure."
            )
        self._lacking = question.observed & ~(encode(available) | question.selected)
        self.pins = Pins(encode(pinned[0]) | self._by, encode(pinned[1]) | self._lacking)

    def _require(self, names: Collection[str]) -> None:
        for name in names:
            if name in self.question.graph.roles.latent:
                raise QuestionError(f"“{name}” is unobserved, so it cannot be used in an estimate.")
            if name not in self._available:
                raise DataError(f"The variable “{name}” has no column in the data.")

    def plan(self, explicit: bool = False, allow_biased: bool = False) -> Plan:
        """With `explicit`, an empty adjusted set is a choice too."""
        method, question = self._settings.method, self.question
        chosen = explicit or bool(question.adjusted)
        if self._settings.hold:
            return self._controlled()
        if method == "iv" or (method is None and self._settings.instrument):
            return self.by_instrument(chosen, allow_biased)
        if method in ("frontdoor", "formula") or (method is None and len(self._exposures) > 1):
            return self.by_formula(method or "formula")
        if chosen:
            plan = self.by_set(question.adjusted, "The adjusted variables close every biasing path.")
            if plan.biased and not allow_biased:
                raise Biased(plan.biased)
            return plan
        efficient = adjustment.efficient_set(question, self.pins)
        if efficient and (lean := self._without_needless_gaps(efficient.nodes)) != efficient.nodes:
            return self.by_set(
                lean,
                "No set was chosen, so this one was: it is valid, and does without variables that would cost rows.",
            )
        if efficient:
            quality = (
                "has the least variance of all valid sets"
                if efficient.optimal
                else "is valid, and at least as precise as any minimal set"
            )
            return self.by_set(efficient.nodes, f"No set was chosen, so this one was: it {quality}.")
        if method and allow_biased:
            return self.by_set(0, "")
        best = Strategies(question, self.pins).best if question.effect == "total" else None
        if method is None and best in ("frontdoor", "formula", "iv"):
            return self.by_instrument(False, False) if best == "iv" else self.by_formula(best)
        raise self._refusal(
            "by adjustment" if method or question.effect == "direct" else "",
            f" Try the method “{best}”." if best else "",
        )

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

    def _refusal(self, how: str, advice: str = "") -> QuestionError:
        question = self.question
        if not advice and (
            lacking := question.names(self._lacking & question.structure.ancestors(question.ends))
        ):
            if Strategies(question).best:
                advice = f" It might be with {joined(lacking, 8)}, for which the data have no column."
        verdict = judge(question.adjusting(0))
        reason = (
            ""
            if verdict.valid or verdict.fix is not None
            else " " + headline(question, verdict, self._words, 12).text
        )
        return QuestionError(
            f"The effect is not identifiable{how and ' '}{how}, so there is no estimate.{reason}{advice}"
        )

    def by_set(self, nodes: NodeSet, reason: str, method: Method | None = None) -> Plan:
        question = self.question
        if len(self._exposures) > 1:
            raise QuestionError("The joint effect of several exposures is estimated by the method “formula”.")
        names, biased = question.names(nodes), None
        if not adjustment.blocks_bias(question, nodes | self._by):
            variant = question.adjusting(nodes | self._by)
            biased = headline(variant, judge(variant), self._words, 12).text
        if not biased or not nodes & (question.latent | question.ends):
            self._require(names)
        else:
            raise Biased(biased)
        method = method or self.method_for(nodes)
        if question.effect == "direct" and method != "regression":
            raise QuestionError(
                "The single-door criterion justifies regression only. For another method, hold the mediators at a value."
            )
        return self._plan(
            method,
            self._exposures,
            self._outcome,
            "" if biased else reason,
            self._covariates(nodes),
            biased=biased,
            among_selected=not question.representative_sample,
        )

    def method_for(self, nodes: NodeSet) -> Method:
        """Plain regression weights each stratum by its variance, which is the average effect only if that is constant."""
        if self._settings.method in BY_ADJUSTMENT:
            return self._settings.method
        discrete = self._available[self._exposures[0]].is_factor
        return "aipw" if discrete and nodes | self._by and self.question.effect == "total" else "regression"

    def _covariates(self, nodes: NodeSet) -> list[str]:
        """With any selected variable that has a column, as the rows may hold several of its values."""
        question = self.question
        strata = [
            name for name in question.names(question.selected & ~question.ends) if name in self._available
        ]
        return [*question.names(nodes & ~(self._by | question.selected)), *strata]

    def by_instrument(self, chosen: bool, allow_biased: bool) -> Plan:
        question = self.question
        if not question.is_simple or question.effect != "total":
            raise QuestionError("An instrument estimates the total effect of one exposure, in a DAG.")
        names = list(self._settings.instrument)
        if not names:
            found = (one.variable for one in instruments.instruments(question, self.pins.exclude | self._by))
            fitting = (
                n
                for n in found
                if not chosen
                or instruments.is_instrument(question, question.structure.encode([n]), question.adjusted)
            )
            # A direct cause of the exposure is likely to be the strongest.
            direct = question.names(question.structure.parents[question.exposures.bit_length() - 1])
            names = [min(fitting, key=lambda name: name not in direct, default="")]
            if not names[0]:
                raise self._refusal("by an instrument" + " with these covariates" * chosen, " ")
        nodes = question.structure.encode(names)
        given = (
            question.adjusted & ~nodes
            if chosen
            else instruments.conditioning_set(question, nodes, self.pins.exclude) or 0
        )
        self._require(question.names(given))
        failing = [
            n
            for n in names
            if not instruments.is_instrument(question, question.structure.encode([n]), given | self._by)
        ]
        biased = None
        if failing:
            biased = f"Biased: in this graph, {failing[0]} is not an instrument" + (
                f" given {joined(question.names(given))}." if given else "."
            )
            if not allow_biased:
                raise Biased(biased)
        reason = f"{self._words.names(names)} reaches the outcome only through the exposure."
        return self._plan(
            "iv",
            self._exposures,
            self._outcome,
            reason,
            self._covariates(given),
            names,
            biased=biased,
            among_selected=bool(question.selected),
        )

    def by_formula(self, method: Method, question: Question | None = None) -> Plan:
        question = question or self.question
        if question.effect != "total":
            raise QuestionError("For a direct effect by formula, hold the mediators at a value.")
        # Within a subgroup, the effect given its variable is the formula with that variable constant.
        strategies = Strategies(question, Pins(0, self.pins.exclude), self._by)
        if method == "frontdoor" and not self._by:
            if strategies.door is None:
                raise self._refusal("through the front door", " ")
            formula = frontdoor_formula(question, strategies.door)
            reason = f"{self._words.names(question.names(strategies.door.mediators))} meets the three front-door conditions."
        elif strategies.formula is not None:
            formula, reason = strategies.formula, "The ID algorithm finds a formula for the effect."
        elif strategies.identifiable:
            raise QuestionError(FORMULA_TOO_LONG)
        else:
            raise self._refusal("")
        others = sorted(
            {name for names in name_sets(formula) for name in names} - {*self._exposures, self._outcome}
        )
        if question.selected:
            raise QuestionError("Under selection, the effect is estimated by adjustment only.")
        return self._plan(method, self._exposures, self._outcome, reason, formula=formula, others=others)

    def _controlled(self) -> Plan:
        """The controlled direct effect is a joint intervention on the exposure and the mediators."""
        graph, held = self.question.graph, dict(self._settings.hold)
        if self._settings.method not in (None, "formula") or held.keys() & {*self._exposures, self._outcome}:
            raise QuestionError(
                "Variables other than exposure and outcome can be held at a value, with the method “formula”."
            )
        roles = graph.roles.assign(Role.EXPOSURE, [*self._exposures, *held]).assign(Role.ADJUSTED, ())
        return self.by_formula("formula", Question(graph.with_roles(roles)))
