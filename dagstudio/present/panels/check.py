"""The Check panel."""

from dataclasses import replace

from dagstudio.analysis import Analysis
from dagstudio.checks.check import MAX_TESTS
from dagstudio.graph import Edge, Kind
from dagstudio.present.checks import forest, summary, test_row
from dagstudio.present.panels.cautions import cautions
from dagstudio.present.rows import Parts, Row, Section
from dagstudio.present.spotlight import Spotlight, Stroke, Tone
from dagstudio.present.words import Words
from dagstudio.project import Document


def rows(document: Document) -> Parts:
    analysis, words = Analysis(document), Words(document.labels)
    yield from cautions(analysis)
    result = analysis.checks()
    worst = {
        Edge.of(test.a, Kind.UNDIRECTED, test.b): test
        for test in reversed(result.tests)
        if test.finding == "violated"
    }
    strokes = tuple(
        Stroke(edge, Tone.BAD, "!", 1.5 + 5 * abs(test.estimate), True)
        for edge, test in list(worst.items())[-30:]
    )
    first = Row(
        summary(result.tests),
        "Dotted lines on the canvas mark the pairs." if worst else "",
        Tone.BAD if worst else Tone.PLAIN,
    )
    if result.tests:
        first = replace(
            first,
            plot=forest(result, words),
            backdrop=Spotlight(frozenset(document.nodes), strokes=strokes) if worst else None,
        )
    yield first
    if result.unbound:
        yield Row(
            "",
            f"With no column, and so treated as unobserved: {words.names(result.unbound, 8)}.",
            Tone.WARNING,
        )
    if result.truncated:
        yield Row(
            "",
            f"The graph implies more than {MAX_TESTS:,} independences, so one is tested for each pair, up to that many.",
            Tone.WARNING,
        )
    if result.tests:
        yield Section(
            "Tests, worst first",
            lambda: (test_row(document, *numbered, words) for numbered in enumerate(result.tests, 1)),
        )
    if result.untested:
        yield Section(
            "Not tested",
            lambda: (
                Row(words.independence([u.a], [u.b], u.given), u.reason, Tone.MUTED) for u in result.untested
            ),
            size=5,
        )
