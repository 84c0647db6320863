"""A report's sections in order: what Tennant et al. (2021) ask of a paper that uses a DAG."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from dagstudio.analysis import Analysis
from dagstudio.analysis.overview import Asked
from dagstudio.checks.check import Checks
from dagstudio.disk import write_bytes
from dagstudio.drawing.figure import figure
from dagstudio.graph import DagStudioError, FormatError
from dagstudio.present import overview
from dagstudio.present.report.blocks import Block, Grid, Heading, Paragraph, Picture
from dagstudio.present.report.diagram_sections import consistency, diagram, with_used_set
from dagstudio.present.report.html_page import as_html
from dagstudio.present.report.methods import methods_paragraph
from dagstudio.present.report.provenance import repeating, searches
from dagstudio.present.report.question_sections import QuestionSections
from dagstudio.present.words import Words
from dagstudio.project import questions


class Report:
    def __init__(self, analyses: Sequence[Analysis]) -> None:
        """One for each question, all of the same diagram and data."""
        self._analyses = analyses
        self._first = analyses[0]
        self._document = self._first.document
        self._words = Words(self._document.labels)
        self._checks: Checks | None = None
        self._untested = ""
        if self._first.has_data:
            for name in self._first.dataset.columns:
                self._first.dataset.usable(name)  # Its message would quote a cell, which a report must not.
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
        yield from self._one_question() if len(self._analyses) == 1 else self._several_questions()
        yield from repeating(self._analyses)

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

    def _one_question(self) -> Iterator[Block]:
        sections = QuestionSections(self._first, self._words, minor=False)
        yield from sections.estimand()
        yield from diagram(self._first, self._words, with_question=True)
        yield from searches(self._document)
        yield from sections.identification()
        yield from sections.assumptions()
        yield from self._consistency()
        yield from sections.estimates()
        yield from self._methods(self._first, minor=False)

    def _several_questions(self) -> Iterator[Block]:
        words = self._words
        results = [overview.question_result(Asked(analysis), words) for analysis in self._analyses]
        table = {
            "Question": [f"{number}. {result.question}" for number, result in enumerate(results, 1)],
            "Verdict": [result.verdict for result in results],
            "Adjusted for": [overview.set_text(result, words) for result in results],
            overview.ESTIMATE_TITLE: [overview.estimate_text(result) for result in results],
            "Contrast": [result.contrast for result in results],
        }
        table = {title: cells for title, cells in table.items() if any(cells)}
        yield Heading("Questions")
        yield Grid(list(table), list(zip(*table.values(), strict=True)))
        yield from diagram(self._first, words, with_question=False)
        yield from searches(self._document)
        yield from self._consistency()
        for number, analysis in enumerate(self._analyses, 1):
            sections = QuestionSections(analysis, words, minor=True)
            yield Heading(f"Question {number}: {questions.title(analysis.document.question, words.name)}")
            yield from sections.estimand()
            yield Picture(figure(with_used_set(analysis)), f"The diagram as question {number} sees it.")
            yield from sections.identification()
            yield from sections.assumptions()
            yield from sections.estimates()
            yield from self._methods(analysis, minor=True)


def write_report(analyses: Sequence[Analysis], path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix not in (".pdf", ".html", ".htm"):
        raise FormatError(f"“{path.name}” must end in .html or .pdf.")
    title = analyses[0].document.title or "Causal diagram"
    blocks = list(Report(analyses).blocks())
    if suffix == ".pdf":
        from dagstudio.present.report.pdf_pages import as_pdf

        write_bytes(path, as_pdf(title, blocks))
    else:
        write_bytes(path, as_html(title, blocks))
