"""What Tennant et al. (2021) ask of a paper that uses a DAG."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from dagstudio.analysis.dataset import Dataset
from dagstudio.causal import adjustment
from dagstudio.causal.robustness import Robustness
from dagstudio.causal.strategies import adjustment_formula
from dagstudio.causal.verdict import judge
from dagstudio.disk import write_bytes
from dagstudio.drawing.chart import chart
from dagstudio.drawing.figure import figure
from dagstudio.drawing.plot import Plot
from dagstudio.estimation.estimate import EstimateResult
from dagstudio.estimation.plan import BY_ADJUSTMENT
from dagstudio.formats.draft import role_words
from dagstudio.graph import DagStudioError, FormatError
from dagstudio.present import estimate_plots
from dagstudio.present.panels import check as check_rows
from dagstudio.present.panels import estimate as estimate_rows
from dagstudio.present.panels.advice import scope_note
from dagstudio.present.panels.identify import Report as Identification
from dagstudio.present.report.blocks import Block, Formula, Grid, Heading, Paragraph, Picture
from dagstudio.present.report.findings import Findings
from dagstudio.present.report.html_page import as_html
from dagstudio.present.report.methods import methods_paragraph
from dagstudio.present.report.provenance import repeating, searches
from dagstudio.present.rows import Row
from dagstudio.present.verdict import headline
from dagstudio.present.words import TEST_TITLES, counted, joined, p_text, with_interval
from dagstudio.project import Document, edits, tiers
from dagstudio.project.settings import revised

_LISTED = 30


def _prose(rows: Iterable[Row]) -> Iterator[Block]:
    for row in rows:
        if row.formula and not row.text:  # The detail then explains its symbols.
            yield Formula(row.formula)
        if row.text or row.detail:
            yield Paragraph(row.detail, row.text and row.text.rstrip(".") + ".")
        if row.formula and row.text:
            yield Formula(row.formula)


_FIGURE_PAGE = {"width": 169.0, "height": 215.0, "font_size": None}  # within the margins of A4


class Report(Findings):
    def blocks(self) -> Iterator[Block]:
        if self.dataset and self.dataset.table.simulated:
            yield Paragraph(
                "They were drawn from the diagram, and say nothing about the world.",
                "The data in this report are simulated.",
            )
        # An example's lesson is addressed to the user, not to a reviewer.
        yield from (
            Paragraph(text)
            for text in self.document.notes.split("\n\n")
            if text and not text.startswith("Try this:")
        )
        for part in (
            self._estimand,
            self._diagram,
            partial(searches, self.document),
            self._identification,
            self._assumptions,
            self._tests,
            self._estimates,
        ):
            yield from part()
        yield from (Heading("Methods paragraph"), Paragraph(" ".join(methods_paragraph(self))))
        yield from repeating(self.document, self.dataset)

    def _estimand(self) -> Iterator[Block]:
        yield Heading("Estimand")
        yield Paragraph(
            self.result.estimand
            if isinstance(self.result, EstimateResult)
            else f"The question is {self.effect()}."
        )
        if isinstance(result := self.result, EstimateResult):
            yield Paragraph(
                " ".join([estimate_rows.how(result, self.words), *result.warnings]),
                f"Estimate: {with_interval(result.estimate, result.ci)}.",
            )
        question = self.question
        if self.used and question.adjusted and not adjustment.blocks_bias(question, question.adjusted):
            yield Paragraph(
                f"The model adjusts for {self.words.names(question.names(question.adjusted))}. "
                "The figure, the table of variables and the identification below show the recommended set instead.",
                "The chosen adjustment set is not valid.",
            )

    def _diagram(self) -> Iterator[Block]:
        document, words, bound = self.document, self.words, self.dataset.bound if self.dataset else {}
        shown = edits.adjust_for(document, self.question.names(self.used[0])) if self.used else document
        look = revised(shown.study.figure, legend=True, transparent=False, **_FIGURE_PAGE)
        shown = edits.update_study(shown, figure=look)
        yield Heading("The diagram")
        yield Picture(
            figure(shown),
            f"The assumed causal structure: {counted(len(document.nodes), 'variable')} and {counted(len(document.edges), 'edge')}.",
        )
        yield Heading("Variables")
        table = {
            "Variable": [words.name(name) for name in document.graph.nodes],
            "Role": [
                ", ".join(role_words(shown, name)).replace("latent", "unobserved")
                for name in document.graph.nodes
            ],
            "Time": [
                "" if (tier := tiers.tier(document, name)) is None else tiers.title(document, tier)
                for name in document.graph.nodes
            ],
            "Column": [
                f"{bound[name]} ({self.dataset.columns[name].kind}) {self.dataset.columns[name].label}"
                if self.dataset and name in bound
                else ""
                for name in document.graph.nodes
            ],
            "Notes": [document.nodes[name].notes for name in document.graph.nodes],
        }
        table = {title: cells for title, cells in table.items() if any(cells)}
        yield Grid(list(table), list(zip(*table.values(), strict=True)))
        yield Heading("Edges and their justification")
        justified: dict[str, list[str]] = {}
        for edge in document.graph.edges:
            justified.setdefault(document.edges[edge].notes, []).append(words.edge(edge))
        bare = justified.pop("", [])
        if justified:
            yield Grid(
                ["Edges", "Justification"],
                [("\n".join(edges), reason) for reason, edges in justified.items()],
            )
        if bare:
            yield Paragraph("; ".join(bare) + ".", "No justification is recorded for:")
        if backward := tiers.backward_arrows(document):
            yield Paragraph(joined(map(words.edge, backward)) + ".", "These arrows run back in time:")

    def _identification(self) -> Iterator[Block]:
        question, words, result = self.question, self.words, self.result
        identification = Identification(self.strategies, words)
        yield Heading("Identification")
        if self.used:
            variant = question.adjusting(self.used[0])
            verdict = headline(variant, judge(variant), words, 1000)
            yield Paragraph(f"{verdict.text} {verdict.detail} {self.used[1]}")
            if question.effect == "total":
                yield from _prose([identification.formula_row(adjustment_formula(question, self.used[0]))])
        elif question.effect == "total":
            yield from _prose(identification.lead())
            if self.strategies.best in ("formula", "iv", None) and self.strategies.identification:
                yield from _prose(islice(identification.general(), 6))
        if isinstance(result, EstimateResult) and result.method not in BY_ADJUSTMENT:
            yield Paragraph(f"{result.reason} {result.formula or ''}", "The strategy used.")
        sets = list(islice(identification.adjustment(), _LISTED + 1))
        if sets:
            yield Grid(
                ["Valid adjustment sets", ""],
                [(row.text, row.detail.removeprefix("In use. ")) for row in sets[:_LISTED]],
            )
        if not sets or len(sets) > _LISTED:
            yield Paragraph("There are more sets than these." if sets else "No adjustment set is valid.")

    def _assumptions(self) -> Iterator[Block]:
        yield Heading("Absent edges that the conclusion rests on")
        question = self.question.adjusting(self.used[0]) if self.used else self.question
        if not (self.used and question.is_dag and question.representative_sample):
            yield Paragraph(
                "Every edge that the diagram lacks is an assumption. The critical ones are listed for adjustment in a DAG only."
            )
            return
        threats = Robustness(question).threats
        scope = scope_note(self.document.graph)
        yield Paragraph(
            f"Any one of these {counted(len(threats), 'change')} would invalidate the adjustment set.{scope}"
        )
        for change, lead in (
            ("hidden_cause", "Hidden common causes:"),
            ("missing_arrow", "Further arrows:"),
            ("reversed_arrow", "Arrows the other way round:"),
        ):
            if found := [self.words.edge(threat.edge) for threat in threats if threat.change == change]:
                yield Paragraph("; ".join(found) + ".", lead)

    def _plot(self, plot: Plot, caption: str) -> Picture:
        return Picture(
            chart(plot, revised(self.document.study.figure, legend=True, transparent=False)), caption
        )

    def _tests(self) -> Iterator[Block]:
        checks, words = self.checks, self.words
        if checks is None:
            return
        yield Heading("Consistency with the data")
        yield Paragraph(str(checks) if isinstance(checks, DagStudioError) else checks.summary)
        if isinstance(checks, DagStudioError):
            return
        if checks.unbound:
            yield Paragraph(f"With no column, and so treated as unobserved: {words.names(checks.unbound)}.")
        if checks.untested or checks.truncated:
            yield Paragraph("Not every implied independence could be tested.")
        if checks.tests:
            yield self._plot(
                check_rows.forest(checks, words),
                "Each independence that the diagram implies should show a correlation of zero.",
            )
            rows = [
                (
                    f"{number}. {words.independence([t.a], [t.b], t.given)}",
                    TEST_TITLES[t.test].partition(",")[0],
                    check_rows.size_text(t),
                    p_text(t.p_adjusted),
                    f"{t.n:,}",
                )
                for number, t in enumerate(checks.tests[:_LISTED], 1)
            ]
            yield Grid(
                [
                    "Independence" + f" (the worst {_LISTED})" * (len(checks.tests) > _LISTED),
                    "Test",
                    "Size (95% CI)",
                    "Holm-adjusted",
                    "Rows",
                ],
                rows,
            )

    def _estimates(self) -> Iterator[Block]:
        result, estimation, words = self.result, self.estimation, self.words
        if result is None or estimation is None or self.dataset is None:
            return
        yield Heading("Estimates")
        if isinstance(result, DagStudioError):
            yield Paragraph(str(result), "There is no estimate.")
            return
        yield from _prose(estimate_rows.result_rows(result, words))
        alternatives, sample = estimation.comparison
        if sample and len(alternatives) > 1:
            yield self._plot(
                estimate_plots.forest(alternatives, None),
                f"Other sets and strategies, all on the same {counted(sample.rows, 'row')}.",
            )
            rows = (estimate_rows.alternative_row(one, words, frozenset()) for one in alternatives)
            yield Grid(["Analysis", "Estimate", ""], [(*row.text.split(": ", 1), row.detail) for row in rows])
        kept = [
            (one.summary, one.detail) for one in self.document.study.kept if one.basis == self.dataset.basis
        ]
        if kept:
            yield Grid(["Kept result", ""], kept)
        for title, make in (
            (
                (
                    "Overlap and balance"
                    if estimation.effects.adjuster and estimation.effects.adjuster.levels
                    else "Dose and response",
                    lambda: estimate_rows.diagnostic_rows(estimation, words),
                ),
                (
                    "Sensitivity to hidden confounding",
                    lambda: estimate_rows.sensitivity_rows(estimation.sensitivity, words),
                ),
            )
            if result.method in BY_ADJUSTMENT
            else ()
        ):
            yield Heading(title)
            try:
                for row in list(make()):
                    yield from _prose([row])
                    if row.plot:
                        yield self._plot(row.plot, row.plot.title + ".")
            except DagStudioError as refusal:
                yield Paragraph(str(refusal))


def write_report(document: Document, dataset: Dataset | None, path: Path) -> None:
    if path.suffix.lower() == ".pdf":
        from dagstudio.present.report.pdf_pages import as_pdf as set_in_pages
    elif path.suffix.lower() in (".html", ".htm"):
        set_in_pages = as_html  # type: ignore[assignment,unused-ignore]
    else:
        raise FormatError(f"“{path.name}” must end in .html or .pdf.")
    write_bytes(
        path, set_in_pages(document.title or "Causal diagram", list(Report(document, dataset).blocks()))
    )
