"""Bounds in the report."""

from collections.abc import Iterator

from dagstudio.analysis import Analysis
from dagstudio.analysis.bounds import wants_bounds
from dagstudio.graph import DagStudioError
from dagstudio.present.bounds import SHARPNESS, bounds_result, lines_of, range_text, span_text
from dagstudio.present.report.blocks import Block, Grid, Heading, Paragraph
from dagstudio.present.words import Words


def bounds_section(analysis: Analysis, words: Words, minor: bool) -> Iterator[Block]:
    if not (analysis.has_data and wants_bounds(analysis)):
        return
    yield Heading("Bounds", minor)
    try:
        result = bounds_result(analysis, words)
    except DagStudioError as refusal:
        yield Paragraph(str(refusal), "There are no bounds.")
        return
    yield Paragraph(f"{result.estimand} {result.method}", f"Bounds: {range_text(result.bounds, result.ci)}.")
    for contrast in result.contrasts:
        rows = [
            (title, span_text(line.bounds), span_text(line.ci), "Yes" if line.sharp else "Perhaps not")
            for title, line in lines_of(contrast)
        ]
        yield Grid([contrast.contrast, "Bounds", "95% CI", "Sharp"], rows)
        yield from (Paragraph(line.meaning, f"{line.title}.") for line in contrast.causation.values())
        yield from (Paragraph(test.meaning) for test in contrast.tests if test.meaning not in result.warnings)
    yield from map(Paragraph, [*result.warnings, *result.notes])


def bounds_sentences(analysis: Analysis, words: Words) -> Iterator[str]:
    """For the methods paragraph."""
    if not (analysis.has_data and wants_bounds(analysis)):
        return
    try:
        result = bounds_result(analysis, words)
    except DagStudioError:
        return
    sources = "Manski 1990; Balke and Pearl 1997" if result.instruments else "Manski 1990"
    yield f"We bounded the effect by linear programming ({sources}), and found {range_text(result.bounds, result.ci)}."
    yield f"These are {result.method} {SHARPNESS[result.sharp]}"
    if result.ci:
        yield "The interval is for the whole range, by a Bayesian bootstrap that takes the least favourable constraint."
    if result.gaps:
        yield "Missing values were allowed to take any value (Horowitz and Manski 2000)."
    yield from result.warnings
