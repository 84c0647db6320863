"""A report's sections in order: what Tennant et al. (2021) ask of a paper that uses a DAG."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from dagstudio.analysis import Analysis
from dagstudio.analysis.overview import Asked
from dagstudio.checks.check import Checks
from dagstudio.discovery.result import stands_for_a_dag
from dagstudio.disk import write_bytes
from dagstudio.drawing.figure import figure
from dagstudio.graph import DagStudioError, FormatError, GraphError
from dagstudio.graph.errors import joined
from dagstudio.present import overview
from dagstudio.present.report.blocks import Block, Grid, Heading, Paragraph, Picture
from dagstudio.present.report.diagram_sections import consistency, diagram, with_used_set
from dagstudio.present.report.methods import effect_text, methods_paragraph
from dagstudio.present.report.missing_values import pattern_of_gaps
from dagstudio.present.report.provenance import repeating, searches
from dagstudio.present.report.question_sections import QuestionSections
from dagstudio.present.searches import NO_DAG_FITS
from dagstudio.present.words import Words
from dagstudio.project import questions
from dagstudio.project.report_sections import Section

# Its blocks are made only if they are read. A part of no section is always there.
_Part = tuple[Section | None, Iterable[Block]]


class Report:
    def __init__(self, analyses: Sequence[Analysis]) -> None:
        """One for each question, all of the same diagram and data."""
        self._analyses = analyses
        self._first = analyses[0]
        self._document = self._first.document
        self._words = Words(self._document.labels)
        roles = self._document.graph.roles
        is_about_one = len(analyses) == 1 and roles.exposures and roles.outcomes
        subject = effect_text(self._first, self._words).replace("the", "The", 1)
        self.title = self._document.title or (subject if is_about_one else "Causal diagram")
        self._checks: Checks | None = None
        self._untested = ""
        if self._first.has_data:
            for name in self._first.dataset.columns:
                self._first.dataset.usable_parts(
                    name
                )  # Its message would quote a cell, which a report must not.
            try:
                self._checks = self._first.checks()
            except DagStudioError as refusal:
                self._untested = str(refusal)

    def blocks(self) -> Iterator[Block]:
        if self._first.has_data and self._first.dataset.table.simulated:
            yield Paragraph(
                "They were drawn from the diagram, and say nothing about the world.",
                "The data in this report are simulated.",
            )
        yield from (Paragraph(text) for text in self._document.notes.split("\n\n") if text)
        if not stands_for_a_dag(self._document.graph):
            parts = self._without_a_dag()
        elif self._is_only_a_search:
            parts = self._without_a_question()
        else:
            parts = self._one_question() if len(self._analyses) == 1 else self._several_questions()
        for section, blocks in (*parts, ("repeating", repeating(self._analyses))):
            if section not in self._document.report_omits:
                yield from blocks

    def _consistency(self) -> Iterator[Block]:
        if self._first.has_data:
            yield Heading("Consistency with the data")
            yield from (
                consistency(self._document, self._checks, self._words)
                if self._checks
                else [Paragraph(self._untested)]
            )

    def _methods(self, analysis: Analysis, minor: bool) -> Iterator[Block]:
        yield Heading("Methods paragraph", minor)
        yield Paragraph(" ".join(methods_paragraph(analysis, self._checks, self._words)))

    def _results(self, sections: QuestionSections) -> Iterator[_Part]:
        yield "identification", sections.identification()
        yield "identification", sections.asked()
        yield "participants", sections.participants()
        yield "estimates", sections.estimates()
        yield "estimates", sections.bounds()
        yield "diagnostics", sections.diagnostics()
        yield "assumptions", sections.assumptions()

    def _without_a_dag(self) -> Iterator[_Part]:
        yield (
            None,
            [Paragraph(f"{NO_DAG_FITS} No effect can be identified from it until an edge is decided.")],
        )
        yield "diagram", diagram(self._first, self._words, with_question=False)
        yield "diagram", searches(self._document)

    @property
    def _is_only_a_search(self) -> bool:
        roles = self._document.graph.roles
        is_asked = len(self._analyses) > 1 or roles.exposures or roles.outcomes
        return bool(self._document.discovery.runs) and not is_asked

    def _without_a_question(self) -> Iterator[_Part]:
        yield None, [Paragraph("No exposure and outcome are chosen, so no effect is analysed.")]
        yield "diagram", diagram(self._first, self._words, with_question=False)
        yield "diagram", searches(self._document)
        yield "gaps", pattern_of_gaps(self._first, self._words)
        yield "checks", self._consistency()

    def _one_question(self) -> Iterator[_Part]:
        sections = QuestionSections(self._first, self._words, minor=False)
        yield "estimand", sections.estimand()
        yield "diagram", diagram(self._first, self._words, with_question=True)
        yield "diagram", searches(self._document)
        yield "gaps", pattern_of_gaps(self._first, self._words)
        yield from self._results(sections)
        yield "checks", self._consistency()
        yield "methods", self._methods(self._first, minor=False)

    def _overview(self) -> Iterator[Block]:
        words = self._words
        results = [overview.question_result(Asked(analysis), words) for analysis in self._analyses]
        titles, *lines = overview.table(results, words)
        yield Heading("Questions")
        yield Grid(titles, lines)

    def _several_questions(self) -> Iterator[_Part]:
        words = self._words
        yield "estimand", self._overview()
        yield "diagram", diagram(self._first, words, with_question=False)
        yield "diagram", searches(self._document)
        yield "gaps", pattern_of_gaps(self._first, self._words)
        told: list[tuple[int, list[Block]]] = []
        for number, analysis in enumerate(self._analyses, 1):
            title = questions.title(analysis.document.question, words.name)
            yield None, [Heading(f"Question {number}: {title}")]
            if reason := _why_unasked(analysis):
                yield None, [reason]
                continue
            sections = QuestionSections(analysis, words, minor=True)
            yield "estimand", sections.estimand()
            for section, blocks in (("diagram", _as_seen_by(analysis)), *self._results(sections)):
                yield section, _unless_told(blocks, number, told)
            yield "methods", self._methods(analysis, minor=True)
        yield "checks", self._consistency()


def _why_unasked(analysis: Analysis) -> Paragraph | None:
    """An edit to the diagram can leave a saved question behind, and the others still deserve their report."""
    try:
        analysis.causal.posed()
        with_used_set(analysis)
    except GraphError as refusal:
        return Paragraph(str(refusal), "This question cannot be asked of the diagram.")
    return None


def _as_seen_by(analysis: Analysis) -> Iterator[Block]:
    yield Picture(figure(with_used_set(analysis)), "The diagram as this question sees it.")


def _unless_told(
    blocks: Iterable[Block], number: int, told: list[tuple[int, list[Block]]]
) -> Iterator[Block]:
    """Questions that differ only in their subgroups or their horizon share whole sections."""
    own = list(blocks)
    earlier = next((first for first, theirs in told if theirs == own), None)
    if earlier is None:
        told.append((number, own))
        yield from own
    elif headings := [block.text for block in own if isinstance(block, Heading)]:
        yield Paragraph(f"As for question {earlier}.", f"{joined(headings)}.")


def write_report(analyses: Sequence[Analysis], path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix == ".pdf":
        from dagstudio.present.report.pdf_pages import as_pdf as render
    elif suffix == ".docx":
        from dagstudio.present.report.word_file import as_docx as render
    elif suffix in (".html", ".htm"):
        from dagstudio.present.report.html_page import as_html as render
    else:
        raise FormatError(f"“{path.name}” must end in .html, .pdf or .docx.")
    report = Report(analyses)
    write_bytes(path, render(report.title, list(report.blocks())))
