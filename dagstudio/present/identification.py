"""Whether an effect can be had, how and why, in words."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from dagstudio.analysis import CausalAnalysis
from dagstudio.causal import adjustment, frontdoor, instruments
from dagstudio.causal.expression import Expression
from dagstudio.causal.identify import FORMULA_TOO_LONG
from dagstudio.causal.listing import ListedSet
from dagstudio.causal.queries import NEEDS_SIMPLE
from dagstudio.causal.sequential import g_formula
from dagstudio.causal.strategies import adjustment_formula, frontdoor_formula
from dagstudio.graph import Edge, NodeSet, QuestionError
from dagstudio.graph.errors import joined
from dagstudio.present import derivation
from dagstudio.present.actions import Copy
from dagstudio.present.asking_sample import sample_rows
from dagstudio.present.designs import odds_ratio_row
from dagstudio.present.notation import LATEX, abbreviated, rich, typeset
from dagstudio.present.rows import Row
from dagstudio.present.sequential import WHY_NOT_ONE_SET
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.verdict import INSTRUMENT_ASSUMPTION, at_a_glance, headline, recommendation_row
from dagstudio.present.words import Words


def set_notes(listed: ListedSet, representative: bool) -> list[str]:
    notes = []
    if listed.optimal:
        notes.append("Recommended: optimal, as no valid set gives a smaller variance")
    elif listed.recommended:
        notes.append(
            "Recommended: no minimal set gives a smaller variance. With hidden variables, a larger set might"
        )
    if listed.canonical:
        notes.append("Canonical: every usable cause of exposure or outcome")
    if listed.minimal:
        notes.append("Minimal, and as small as any" if listed.smallest else "Minimal")
    if not representative:
        notes.append("For the effect among the selected only")
    elif listed.backdoor is not None:
        notes.append(f"{'Meets' if listed.backdoor else 'Valid, but does not meet'} the back-door criterion")
    return notes


class Identification:
    def __init__(self, causal: CausalAnalysis, words: Words) -> None:
        self.strategies = causal.strategies
        self._causal = causal
        self._question = causal.question
        self._words = words

    def _named(self, nodes: NodeSet, most: int = 12) -> str:
        return self._words.names(self._question.names(nodes), most)

    def _spotlight(self, ringed: NodeSet, others: NodeSet = 0) -> Spotlight:
        return Spotlight.on(
            self._question.names(self._question.ends | others), ringed=self._question.names(ringed)
        )

    def formula_row(self, expression: Expression, text: str = "", detail: str = "") -> Row:
        question = self._question
        query = [
            question.names(nodes) for nodes in (question.outcomes, question.exposures, self.strategies.given)
        ]
        outer = [name for names in query for name in names]
        if spare := expression.free.difference(outer, question.graph.roles.selected):
            detail = f"{detail} It gives the same result for any value of {self._words.names(spare)}.".strip()
        notation = rich(self._words.name)
        # Not P(y | do(x), s): that is about those who would be selected after the intervention.
        left, latex_left = (
            ("{}" if question.representative_sample else n.among_selected).format(
                n.term(query[0], query[1], query[2])
            )
            for n in (notation, LATEX)
        )
        latex = f"{latex_left} = {LATEX.expression(expression, outer)}"
        short, letters = abbreviated(expression, outer, {*question.graph.nodes, *self._words.labels.values()})
        detail = " ".join(
            [*(f"{letter} is {self._words.names(names)}." for letter, names in letters.items()), detail]
        ).strip()
        formula = typeset(left, short, notation, outer)
        return Row(text, detail, formula=formula, actions=(Copy("Copy as LaTeX", latex),))

    @cached_property
    def _is_pinned(self) -> bool:
        """Only the pins stand in the way of adjustment."""
        strategies = self.strategies
        if strategies.given or not any(strategies.pins) or strategies.minimal_set is not None:
            return False
        return next(adjustment.minimal_sets(self._question), None) is not None

    def lead(self) -> Iterator[Row]:
        strategies, question = self.strategies, self._question
        recommendation = strategies.recommendation
        if recommendation.strategy:
            row = recommendation_row(recommendation, question, self._words)
            if recommendation.strategy == "adjustment":
                yield row
                nodes = question.structure.encode(recommendation.variables)
                yield self.formula_row(adjustment_formula(question, nodes))
            elif question.has_no_effect and not strategies.given:
                yield row
            elif stages := recommendation.stages:
                yield replace(row, detail=WHY_NOT_ONE_SET)
                yield self.formula_row(g_formula(question.names(question.outcomes), stages))
            elif recommendation.strategy == "frontdoor" and strategies.door:
                yield replace(
                    row, detail=self.no_set().text if self._is_pinned else "No adjustment set works."
                )
                yield self.formula_row(frontdoor_formula(question, strategies.door))
            elif self._is_pinned:
                yield replace(row, detail=f"{self.no_set().text} {row.detail}".strip())
            elif recommendation.strategy == "formula" and not (strategies.given or question.selected):
                yield replace(row, detail="Neither adjustment nor the front door works.")
            else:
                yield row
        elif self._is_pinned:
            yield self.no_set()
        elif question.undecided:
            yield headline(question, self._causal.verdict, self._words)
        elif by_odds := odds_ratio_row(self._causal, self._words, is_advice=True):
            yield by_odds
        elif question.selected:
            yield Row(
                "Not recovered by adjustment, even among the selected",
                "No set closes every biasing path once selection is conditioned on.",
                Tone.IMPOSSIBLE,
            )
        elif strategies.identifiable is None:
            yield Row(
                "Not identified by adjustment",
                "Other strategies are worked out for DAGs only.",
                Tone.IMPOSSIBLE,
            )
        else:
            yield Row(
                "Not identified",
                "Different effects fit this graph and the same data equally well, however large the sample.",
                Tone.IMPOSSIBLE,
            )

    def no_set(self) -> Row:
        question, pins = self._question, self.strategies.pins
        if barred := pins.include & ~(question.candidates | question.selected):
            return Row(f"No set can hold {self._named(barred)}, which is pinned in.", tone=Tone.IMPOSSIBLE)
        if self._is_pinned:
            return Row("No set works with these pins.", "Without them, one does.", Tone.IMPOSSIBLE)
        return Row("No set can work.", "Some bias remains, whatever is adjusted for.", Tone.IMPOSSIBLE)

    def front_doors(self) -> Iterator[Row]:
        if not frontdoor.applies(self._question):
            raise QuestionError(f"{NEEDS_SIMPLE}, and no selection.")
        for door in self.strategies.doors():
            if not door.mediators:
                yield Row("There is no causal path, so there is nothing to mediate.", tone=Tone.MUTED)
                return
            given = f", given {self._named(door.covariates)}" if door.covariates else ""
            row = self.formula_row(
                frontdoor_formula(self._question, door), f"Through {self._named(door.mediators)}{given}"
            )
            cells = (self._named(door.mediators), self._named(door.covariates))
            yield replace(row, spotlight=self._spotlight(*door), cells=cells)

    def general(self) -> Iterator[Row]:
        strategies, question = self.strategies, self._question
        if hidden := question.latent & question.ends:
            raise QuestionError(f"{self._named(hidden)} would have to be observed.")
        if strategies.despite_selection:
            yield from sample_rows(self._causal, self._words)
            return
        if strategies.identification is None:
            raise QuestionError(
                "The ID algorithm applies to DAGs, and to PDAGs with nothing hidden or undecided."
            )
        if strategies.general:
            yield self.formula_row(
                strategies.general.formula(),
                detail="From the ID algorithm, which finds a formula whenever one exists.",
            )
            return
        if strategies.identifiable:
            raise QuestionError(FORMULA_TOO_LONG)
        yield derivation.hedge_row(strategies, self._words)
        for needed in strategies.enough_to_measure():
            causes = (
                f"the hidden cause behind {self._words.edge(one)}"
                if isinstance(one, Edge)
                else self._words.name(one)
                for one in needed
            )
            names, edges = (
                [one for one in needed if isinstance(one, str)],
                [one for one in needed if isinstance(one, Edge)],
            )
            yield Row(
                f"Measuring {joined(causes)} would be enough.",
                spotlight=Spotlight.on(edges=edges, ringed=names),
            )

    def instruments(self) -> Iterator[Row]:
        question = self._question
        if not question.is_simple or question.latent & question.ends:
            raise QuestionError(f"{NEEDS_SIMPLE}.")
        for found in instruments.instruments(question, self.strategies.pins.exclude):
            given = f", given {self._words.names(found.given)}" if found.given else ""
            lit = Spotlight.on([*question.names(question.ends), *found.given], ringed=[found.variable])
            yield Row(
                self._words.name(found.variable) + given,
                f"Among the selected. {INSTRUMENT_ASSUMPTION}"
                if question.selected
                else INSTRUMENT_ASSUMPTION,
                spotlight=lit,
                cells=(self._words.name(found.variable), at_a_glance(found.given, self._words)),
            )
