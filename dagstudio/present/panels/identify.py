"""The Identify panel: can this effect be had, how, and why?"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from dagstudio.causal import adjustment, frontdoor, instruments
from dagstudio.causal.adjustment import Pins
from dagstudio.causal.expression import Expression
from dagstudio.causal.frontdoor import FrontDoor
from dagstudio.causal.identify import FORMULA_TOO_LONG
from dagstudio.causal.question import Question
from dagstudio.causal.strategies import Strategies, adjustment_formula, frontdoor_formula
from dagstudio.causal.verdict import judge
from dagstudio.graph import Edge, Graph, NodeSet, QuestionError
from dagstudio.present.notation import LATEX, abbreviated, rich, typeset
from dagstudio.present.panels import derivation
from dagstudio.present.panels.paths import path_row
from dagstudio.present.rows import Copy, Edit, Row, Section, Spotlight, Tone
from dagstudio.present.verdict import headline, posed
from dagstudio.present.words import Words, counted, joined

_NEEDS_SIMPLE = "This needs a DAG with one observed exposure and one observed outcome"
INSTRUMENT_ASSUMPTION = (
    "An instrument needs one assumption beyond the graph: either the effect is the same for everyone, or the "
    "instrument moves no one's exposure the opposite way, and then it gives the effect among those it moves."
)


def identify_sections(
    graph: Graph,
    words: Words,
    effect: str,
    include: Collection[str] = (),
    exclude: Collection[str] = (),
    given: Collection[str] = (),
) -> Iterator[Row | Section]:
    question = posed(graph, effect)
    encode = question.structure.encode
    if both := sorted({*include} & {*exclude}):
        raise QuestionError(f"“{both[0]}” is pinned both in and out.")
    report = Report(Strategies(question, Pins(encode(include), encode(exclude)), encode(given)), words)
    if effect == "direct":
        yield Row(
            "Direct effect, by the single-door criterion",
            "Regress the outcome on the exposure and one of these sets. This assumes that effects are linear.",
        )
        yield Section("Adjustment sets", report.adjustment, report.no_set())
        return
    yield from report.lead()
    best = report.strategies.best
    sections = {
        "adjustment": Section("Adjustment sets", report.adjustment, report.no_set(), 8),
        "frontdoor": Section(
            "Front door",
            report.front_doors,
            Row("No set of mediators meets the three conditions.", tone=Tone.MUTED),
            4,
        ),
        "formula": Section("General formula", report.general, size=8),
        "iv": Section(
            "Instruments", report.instruments, Row("No variable is an instrument.", tone=Tone.MUTED), 5
        ),
    }
    yield sections.pop("formula" if given or best is None else best)
    if best not in (None, "iv") and question.is_dag and not question.selected:
        yield Section("Derivation", partial(derivation.steps, report.strategies, words), size=0)
    if not given:
        yield from sections.values()


class Report:
    def __init__(self, strategies: Strategies, words: Words) -> None:
        self.strategies, self._question, self._words = strategies, strategies.question, words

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

    def lead(self) -> Iterator[Row]:
        strategies, question = self.strategies, self._question
        best = strategies.best
        if best == "adjustment":
            nodes = strategies.minimal_set or 0
            how = f"by adjusting for {self._named(nodes)}" if nodes else "with no adjustment"
            if not question.selected:
                yield Row(f"Identified {how}", tone=Tone.GOOD, spotlight=self._spotlight(nodes))
            elif question.representative_sample:
                yield Row(
                    f"Identified {how}",
                    "Despite the selection, this recovers the effect for the whole population.",
                    Tone.GOOD,
                )
            else:
                detail = "Selection is linked to the outcome, so the population's effect is not recovered from this sample alone."
                yield Row(
                    f"Identified among the selected only, {how}",
                    detail,
                    Tone.WARNING,
                    self._spotlight(question.selected),
                )
            yield self.formula_row(adjustment_formula(question, nodes))
        elif best == "frontdoor" and (door := strategies.door):
            yield Row(
                f"Identified through the front door, by {self._named(door.mediators)}",
                "No adjustment set works.",
                Tone.GOOD,
                self._spotlight(*door),
            )
            yield self.formula_row(frontdoor_formula(question, door))
        elif best == "formula":
            within = f" within levels of {self._named(strategies.given)}" if strategies.given else ""
            yield Row(
                f"Identified{within} by a general formula",
                "" if within else "Neither adjustment nor the front door works.",
                Tone.GOOD,
            )
        elif best == "iv":
            yield Row(
                "Not identified by the graph alone, but there is an instrument",
                INSTRUMENT_ASSUMPTION,
                Tone.WARNING,
            )
        elif question.undecided:
            yield headline(question, judge(question), self._words)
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
        if any(pins) and next(adjustment.minimal_sets(question), None) is not None:
            return Row("No set works with these pins.", "Without them, one does.", Tone.IMPOSSIBLE)
        return Row("No set can work.", "Some bias remains, whatever is adjusted for.", Tone.IMPOSSIBLE)

    def adjustment(self) -> Iterator[Row]:
        question, pins = self._question, self.strategies.pins
        efficient = adjustment.efficient_set(question, pins)
        if efficient is None:
            return
        minimal = adjustment.minimal_sets(question, pins)
        first = sorted(islice(minimal, 50), key=int.bit_count)
        smallest = first[0] if len(first) < 50 else adjustment.smallest_set(question, pins) or 0
        tags: dict[NodeSet, list[str]] = {}
        if question.effect == "total":
            tags[efficient.nodes] = [
                "Recommended: optimal, as no valid set gives a smaller variance"
                if efficient.optimal
                else "Recommended: no minimal set gives a smaller variance. With hidden variables, a larger set might"
            ]
        for nodes in [smallest, *first[:3]]:
            tags.setdefault(nodes, [])
        tags.setdefault(adjustment.canonical_set(question, pins) or 0, []).append(
            "Canonical: every usable cause of exposure or outcome"
        )
        for nodes, notes in tags.items():
            if nodes.bit_count() == smallest.bit_count():
                notes.append("Minimal, and as small as any")
            elif adjustment.is_minimal(question, nodes, pins):
                notes.append("Minimal")
            yield self._set_row(nodes, notes)
        for group in (first, minimal):
            yield from (self._set_row(nodes, ["Minimal"]) for nodes in group if nodes not in tags)

    def _set_row(self, nodes: NodeSet, notes: list[str]) -> Row:
        question, names = self._question, self._question.names(nodes)
        if not question.representative_sample:
            notes = [*notes, "For the effect among the selected only"]
        elif question.is_dag and question.effect == "total":
            pearl = adjustment.meets_backdoor_criterion(question, nodes)
            notes = [*notes, f"{'Meets' if pearl else 'Valid, but does not meet'} the back-door criterion"]
        current = nodes == question.adjusted
        return Row(
            self._words.set(names) or "Nothing: the empty set",
            ". ".join(["In use"] * current + notes) + ".",
            Tone.GOOD if current else Tone.PLAIN,
            self._spotlight(nodes),
            () if current else (Edit.adjusting(names),),
        )

    def front_doors(self) -> Iterator[Row]:
        if not frontdoor.applies(self._question):
            raise QuestionError(f"{_NEEDS_SIMPLE}, and no selection.")
        for door in self.strategies.doors():
            if not door.mediators:
                yield Row("There is no causal path, so there is nothing to mediate.", tone=Tone.MUTED)
                return
            given = f", given {self._named(door.covariates)}" if door.covariates else ""
            row = self.formula_row(
                frontdoor_formula(self._question, door), f"Through {self._named(door.mediators)}{given}"
            )
            yield replace(row, spotlight=self._spotlight(*door))

    def general(self) -> Iterator[Row]:
        strategies, question = self.strategies, self._question
        if hidden := question.latent & question.ends:
            raise QuestionError(f"{self._named(hidden)} would have to be observed.")
        if strategies.identification is None:
            raise QuestionError(
                "The ID algorithm applies to DAGs without selection, and to PDAGs with nothing hidden or undecided."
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
            raise QuestionError(f"{_NEEDS_SIMPLE}.")
        for place, found in enumerate(instruments.instruments(question, self.strategies.pins.exclude)):
            if not place and self.strategies.best != "iv":
                yield Row("", INSTRUMENT_ASSUMPTION)
            given = f", given {self._words.names(found.given)}" if found.given else ""
            lit = Spotlight.on([*question.names(question.ends), *found.given], ringed=[found.variable])
            yield Row(
                self._words.name(found.variable) + given,
                "Among the selected." if question.selected else "",
                spotlight=lit,
            )


def checked_door(question: Question, mediators: Collection[str], covariates: Collection[str]) -> FrontDoor:
    if not frontdoor.applies(question):
        raise QuestionError(f"{_NEEDS_SIMPLE}, and no selection.")
    question.graph.require([*mediators, *covariates])
    door = FrontDoor(question.structure.encode(mediators), question.structure.encode(covariates))
    for nodes, fault in (
        ((door.mediators | door.covariates) & question.ends, "is the exposure or the outcome"),
        ((door.mediators | door.covariates) & question.latent, "is unobserved"),
        (door.mediators & door.covariates, "is in both sets"),
        (door.covariates & question.affected, "descends from the exposure, which a covariate must not"),
    ):
        if nodes:
            raise QuestionError(f"“{question.names(nodes)[0]}” {fault}.")
    return door


def frontdoor_checklist(
    graph: Graph, words: Words, mediators: Collection[str], covariates: Collection[str]
) -> Iterator[Row]:
    question = posed(graph)
    door = checked_door(question, mediators, covariates)
    if not mediators:
        yield Row("Choose the mediators to check against the three front-door conditions.")
        return
    broken = frontdoor.violations(question, door)
    failures = sum(path is not None for path in broken)
    if failures:
        yield Row(f"Not a front door: {counted(failures, 'condition')} broken", tone=Tone.IMPOSSIBLE)
    else:
        yield Report(Strategies(question), words).formula_row(
            frontdoor_formula(question, door), "This is a front door."
        )
    conditions = (
        "1. Every causal path passes through the mediators.",
        "2. No back-door path from the exposure to them is open.",
        "3. Given the exposure, no back-door path from them to the outcome is open.",
    )
    for condition, path in zip(conditions, broken, strict=True):
        witness = path and path_row(path, words, Tone.BAD)
        yield (
            Row(condition, f"Broken by {witness.text}", Tone.BAD, witness.spotlight)
            if witness
            else Row(condition, tone=Tone.GOOD)
        )
