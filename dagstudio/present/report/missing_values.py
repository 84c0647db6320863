"""The part of a report on missing values: their pattern, and what the diagram allows in spite of them."""

from collections.abc import Iterator

from dagstudio.analysis import Analysis
from dagstudio.present import gap_patterns, missingness
from dagstudio.present.report.blocks import Block, Grid, Heading, Paragraph
from dagstudio.present.report.diagram_sections import plot_picture, with_used_set
from dagstudio.present.words import Words

_PATTERNS = 10
_SCOPE = "These counts cover every variable of the diagram, whether or not an estimate uses it."


def pattern_of_gaps(analysis: Analysis, words: Words) -> Iterator[Block]:
    found = gap_patterns.patterns_of(analysis) if analysis.has_data and analysis.dataset.columns else None
    if found is None or not found.counts:
        return
    yield Heading("Missing values")
    yield Paragraph(f"{gap_patterns.summary(found)}. {gap_patterns.extent_text(found)} {_SCOPE}")
    lines = [(words.name(name), count) for name, count in found.counts.items()]
    yield Grid(
        ["Variable", "Rows that lack it", "Share"],
        [(title, f"{count:,}", gap_patterns.share(count, found)) for title, count in lines],
    )
    if plot := gap_patterns.pattern_plot(found, words, _PATTERNS):
        yield plot_picture(
            analysis.document, plot, "Each column is a pattern of gaps, with its number of rows."
        )
        title = "Missing together" + (f" (the commonest {_PATTERNS})" if found.distinct > _PATTERNS else "")
        lines = [(words.set(missing), count) for missing, count in found.patterns[:_PATTERNS]]
        yield Grid(
            [title, "Rows", "Share"],
            [(names, f"{count:,}", gap_patterns.share(count, found)) for names, count in lines],
        )


def ways_past_gaps(analysis: Analysis, words: Words) -> Iterator[Block]:
    """It follows the verdict in the section on identification."""
    causal = analysis.of(with_used_set(analysis)).causal
    recovery = causal.recovery
    if recovery is None or recovery.assumed == recovery.incomplete:
        return
    if analysis.used_set is None:  # Otherwise the verdict on the set has said this.
        verdict = missingness.recovery_row(recovery, causal.graph, words, 1000)
        yield Paragraph(verdict.detail, verdict.text)
    lines = [
        (
            missingness.METHOD_TITLES[way.method],
            missingness.whom_text(way, words, 1000),
            missingness.steps_text(way, words),
        )
        for way in recovery.own_ways
    ]
    if lines:
        yield Grid(["Way past the gaps", "Gives the effect for", "Steps"], lines)
