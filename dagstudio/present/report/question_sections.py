"""The parts of a report that are about one question."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice, pairwise

from dagstudio.analysis import Analysis
from dagstudio.causal.robustness import Robustness
from dagstudio.causal.strategies import adjustment_formula
from dagstudio.graph import DagStudioError
from dagstudio.present import estimate_plots, estimates, participants, sequence_estimates, survival_tables
from dagstudio.present.asking_sample import transport_rows
from dagstudio.present.estimate_result import EstimateResult, result_of
from dagstudio.present.filled_gaps import tipping_summary
from dagstudio.present.findings import refusal_text
from dagstudio.present.identification import Identification, set_notes
from dagstudio.present.mediation_verdict import meaning_rows
from dagstudio.present.participants import TextTable
from dagstudio.present.report.asking import asking_section
from dagstudio.present.report.blocks import Block, Formula, Grid, Heading, Paragraph
from dagstudio.present.report.bounds import bounds_section
from dagstudio.present.report.diagram_sections import LISTED, plot_picture, with_used_set
from dagstudio.present.report.methods import effect_text
from dagstudio.present.report.missing_values import ways_past_gaps
from dagstudio.present.rows import Row
from dagstudio.present.sequential import g_formula_sentence
from dagstudio.present.threats import scope_note
from dagstudio.present.verdict import verdict_row
from dagstudio.present.words import Words, counted, numbers
from dagstudio.project import learned


def _prose(rows: Iterable[Row]) -> Iterator[Block]:
    for row in rows:
        if row.formula and not row.text:  # The detail then explains its symbols.
            yield Formula(row.formula)
        if row.text or row.detail:
            yield Paragraph(row.detail, row.text and row.text.rstrip(".") + ".")
        if row.formula and row.text:
            yield Formula(row.formula)


def _table(table: TextTable | None) -> Iterator[Block]:
    if table:
        yield Paragraph("", f"{table.title}.")
        yield Grid(table.header, table.rows)
        if table.note:
            yield Paragraph(table.note)


class QuestionSections:
    def __init__(self, analysis: Analysis, words: Words, minor: bool) -> None:
        """`minor` puts its headings under the question's own."""
        self._analysis = analysis
        self._words = words
        self._minor = minor
        self._question = analysis.causal.posed()
        self._as_used = analysis.of(with_used_set(analysis)).causal

    def _heading(self, text: str) -> Heading:
        return Heading(text, self._minor)

    @cached_property
    def _result(self) -> EstimateResult | None:
        return result_of(self._analysis, self._words) if self._analysis.has_estimate else None

    def estimand(self) -> Iterator[Block]:
        question, result, words = self._question, self._result, self._words
        yield self._heading("Estimand")
        if result:
            yield Paragraph(result.estimand)
            method = " ".join(
                filter(None, [estimates.in_points(result), estimates.how(result, words), *result.warnings])
            )
            yield Paragraph(method, f"Estimate: {numbers(result)}.")
        else:
            yield Paragraph(f"The question is {effect_text(self._analysis, words)}.")
        is_replaced = self._analysis.used_set is not None and self._analysis.causal.verdict.fix is not None
        if question.adjusted and is_replaced:
            yield Paragraph(
                f"The model adjusts for {words.names(question.names(question.adjusted))}. "
                "What follows shows the recommended set instead.",
                "The chosen adjustment set is not valid.",
            )

    def identification(self) -> Iterator[Block]:
        analysis, question, result, words = self._analysis, self._question, self._result, self._words
        identification, strategies = Identification(analysis.causal, words), analysis.causal.strategies
        yield self._heading("Identification")
        if mediation := self._as_used.mediation:
            yield from _prose([verdict_row(self._as_used, words, 1000), *meaning_rows(mediation, words)])
            return
        if analysis.used_set is not None:
            verdict = verdict_row(self._as_used, words, 1000)
            used = self._as_used.question.adjusted
            why = (
                "It is the set that was chosen."
                if used == question.adjusted
                else "It is the recommended set."
            )
            yield Paragraph(f"{verdict.text} {verdict.detail} {result.reason if result else why}")
            if result and analysis.estimation.task.plan.design:
                yield from _prose(transport_rows(analysis.causal, words))
            elif question.effect == "total":
                yield from _prose([identification.formula_row(adjustment_formula(question, used))])
        elif question.effect == "total":
            yield from _prose(identification.lead())
            if strategies.stages:
                yield Paragraph(g_formula_sentence(strategies.stages, words))
            elif strategies.best in ("formula", "iv", None) and (
                strategies.general or strategies.identifiable is False
            ):
                yield from _prose(islice(identification.general(), 6) if strategies.identification else ())
        if result and analysis.used_set is None:
            yield Paragraph(f"{result.reason} {result.formula or ''}", "The strategy used.")
        yield from ways_past_gaps(analysis, words)
        sets = list(islice(analysis.causal.sets(), LISTED + 1))
        rows = [
            (
                words.set(one.names) or "Nothing: the empty set",
                ". ".join(set_notes(one, question.representative_sample)) + ".",
            )
            for one in sets[:LISTED]
        ]
        yield Grid(["Valid adjustment sets", ""], rows) if sets else Paragraph("No adjustment set is valid.")
        if len(sets) > LISTED:
            yield Paragraph("There are more sets than these.")

    def assumptions(self) -> Iterator[Block]:
        yield self._heading("Absent edges that the conclusion rests on")
        question = self._as_used.question
        if (recovery := self._as_used.recovery) and recovery.ways and recovery.incomplete:
            yield Paragraph(
                f"The allowance for the gaps in {self._words.names(recovery.incomplete)} rests on absent edges too. Whether a "
                "value is recorded must not depend on that value, or share a hidden cause with it, unless the diagram shows that.",
                "Missing values.",
            )
        if self._as_used.mediation:
            yield Paragraph(
                "Every edge that the diagram lacks is an assumption. Above all, it has no hidden common cause of a "
                "mediator and the outcome, which randomising the exposure would not rule out."
            )
            return
        if self._analysis.used_set is None or not (question.is_dag and question.representative_sample):
            yield Paragraph(
                "Every edge that the diagram lacks is an assumption. The critical ones are listed for adjustment in a DAG only."
            )
            return
        document = self._analysis.document
        threats = [
            one
            for one in Robustness(question).threats
            if one.change == "hidden_cause"
            or not learned.is_ruled_out(document, one.edge.tail, one.edge.head)
        ]
        scope = scope_note(question.graph)
        yield Paragraph(
            f"Any one of these {counted(len(threats), 'change')} would invalidate the adjustment set.{scope}"
        )
        for change, lead in (
            ("hidden_cause", "Hidden common causes:"),
            ("missing_arrow", "Further arrows:"),
            ("reversed_arrow", "Arrows the other way round:"),
        ):
            if found := [self._words.edge(threat.edge) for threat in threats if threat.change == change]:
                yield Paragraph("; ".join(found) + ".", lead)

    def participants(self) -> Iterator[Block]:
        if self._result:
            yield self._heading("Who was analysed")
            for make in (participants.flow, participants.baseline):
                yield from _table(make(self._analysis, self._words))

    def estimates(self) -> Iterator[Block]:
        analysis, words = self._analysis, self._words
        if not analysis.has_data:
            return
        yield self._heading("Estimates")
        if analysis.refusal:
            yield Paragraph(refusal_text(analysis.refusal, words), "There is no estimate.")
        if self._result is None:
            return
        yield from _prose(estimates.result_rows(self._result, words))
        yield from _table(participants.arms(analysis, words))
        yield from _table(survival_tables.follow_up_table(analysis, words))
        if curves := survival_tables.curves_plot(analysis, words):
            yield plot_picture(analysis.document, curves, f"{curves.title}, and the numbers at risk.")
        yield from _table(sequence_estimates.means_table(analysis.estimation, words))
        yield from self._alternatives()
        kept = [
            (one.summary, one.detail)
            for one in analysis.document.question.kept
            if one.basis == analysis.basis
        ]
        if kept:
            yield Grid(["Kept result", ""], kept)

    def asked(self) -> Iterator[Block]:
        return asking_section(self._analysis.document, self._words, self._minor)

    def bounds(self) -> Iterator[Block]:
        return bounds_section(self._analysis, self._words, self._minor)

    def diagnostics(self) -> Iterator[Block]:
        if self._result is None:
            return
        estimation, words = self._analysis.estimation, self._words
        if sequence_estimates.has_overlap(estimation):
            yield self._heading("Overlap")
            yield from _table(sequence_estimates.overlap_table(estimation, words))
            for plot in sequence_estimates.overlap_plots(estimation, words):
                yield plot_picture(self._analysis.document, plot, f"{plot.title}.")
        if adjusted := estimation.effects.adjustment:
            yield self._heading("Overlap and balance" if adjusted.levels else "Dose and response")
            yield from self._with_plots(lambda: estimates.diagnostic_rows(estimation, words))
            yield self._heading("Sensitivity to hidden confounding")
            yield from self._with_plots(lambda: estimates.sensitivity_rows(estimation.sensitivity, words))
            yield from self._with_plots(lambda: tipping_summary(estimation, words))

    def _alternatives(self) -> Iterator[Block]:
        alternatives, sample = self._analysis.estimation.comparison
        if sample and len(alternatives) > 1:
            titles = estimates.alternative_titles(alternatives)
            caption = f"Other sets and strategies, all on {estimates.compared_rows(sample)}."
            yield plot_picture(
                self._analysis.document, estimate_plots.forest(alternatives, titles, None), caption
            )
            details = [estimates.alternative_detail(one, self._words) for one in alternatives]
            notes = [
                "As above." if now and now == before else now for before, now in pairwise(["", *details])
            ]
            found = map(estimates.alternative_numbers, alternatives)
            yield Grid(["Analysis", "Estimate", ""], list(zip(titles, found, notes, strict=True)))

    def _with_plots(self, make: Callable[[], Iterable[Row]]) -> Iterator[Block]:
        try:
            rows = list(make())
        except DagStudioError as refusal:
            yield Paragraph(str(refusal))
            return
        for row in rows:
            yield from _prose([row])
            if row.plot:
                yield plot_picture(self._analysis.document, row.plot, f"{row.plot.title}.")
