"""What was asked in the Ask topic, for the report."""

from collections.abc import Iterator

from dagstudio.analysis.asking import Asking
from dagstudio.graph import DagStudioError
from dagstudio.present.asking import RUNGS, source_text, worded
from dagstudio.present.report.blocks import Block, Formula, Grid, Heading, Paragraph
from dagstudio.present.words import Words
from dagstudio.project import Document


def asking_section(document: Document, words: Words, minor: bool) -> Iterator[Block]:
    """Nothing unless a question was written or sources were listed."""
    inquiry = document.question.ask
    if not (inquiry.query or inquiry.known):
        return
    yield Heading("What was asked of the diagram", minor)
    asking = Asking(document.graph, inquiry)
    try:
        answer = worded(asking, words).answer()
    except DagStudioError as refusal:
        yield Paragraph(str(refusal), "There is no answer.")
        return
    yield Paragraph(f"{RUNGS[asking.query.rung]}.", f"{asking.query}.")
    if asking.known:
        rows = [(source_text(one, document.graph, words, 1000), str(one)) for one in asking.known]
        yield Grid(["Data at hand", "Notation"], rows)
    yield Paragraph(answer.detail, f"{answer.text}.")
    if answer.formula:
        yield Formula(answer.formula)
