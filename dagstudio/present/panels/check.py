"""The Check panel."""

from dagstudio import progress
from dagstudio.analysis import Analysis
from dagstudio.checks.check import Checks, watched_by
from dagstudio.graph import Edge, Kind
from dagstudio.present.actions import ExportPlot
from dagstudio.present.cells import Column, Whisker, forest_column
from dagstudio.present.checks import TRUNCATED, forest, method_text, summary, test_row
from dagstudio.present.panels.cautions import cautions
from dagstudio.present.rows import Parts, Row, Section, page
from dagstudio.present.spotlight import Spotlight, Stroke, Tone
from dagstudio.present.threats import Violations
from dagstudio.present.words import Words
from dagstudio.project import Document


def _tests(document: Document, result: Checks, words: Words, violations: Violations | None) -> Section:
    return Section(
        "Tests, worst first",
        lambda: (
            test_row(document, number, test, words, violations.of(test) if violations else None)
            for number, test in enumerate(result.tests, 1)
        ),
        count=len(result.tests),
        columns=(
            Column("Independence"),
            Column("Threat" if violations and violations.judged else "", "mark"),
            Column("r", "number"),
            forest_column(Whisker(test.estimate, test.ci) for test in result.tests),
        ),
    )


def _so_far(document: Document, result: Checks, total: int, words: Words) -> Parts:
    failed = sum(test.finding == "violated" for test in result.tests)
    yield Row(
        "The data contradict the graph" if failed else "Still testing",
        f"{len(result.tests) + len(result.untested):,} of {total:,} tests are done, and so far "
        + (f"{failed:,} fail." if failed > 1 else f"{failed or 'none'} fails."),
        Tone.BAD if failed else Tone.PLAIN,
        answer=True,
    )
    yield _tests(document, result, words, None)


def rows(document: Document) -> Parts:
    analysis, words = Analysis(document), Words(document.labels)
    warnings = list(cautions(analysis))
    yield from warnings

    def show_so_far(result: Checks, total: int) -> None:
        progress.report(page(lambda: [*warnings, *_so_far(document, result, total, words)], {}))

    with watched_by(show_so_far):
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
    sentence = summary(result.tests)
    if worst:
        text, _, detail = sentence.partition(": ")
        detail += " Dotted lines on the canvas mark the pairs."
    else:
        text, detail = "No test contradicts the graph" if result.tests else "Nothing to test", sentence
    yield Row(
        text,
        detail,
        Tone.BAD if worst else Tone.PLAIN,
        backdrop=Spotlight(frozenset(document.nodes), strokes=strokes) if worst else None,
        answer=True,
    )
    violations = Violations(analysis.causal, result, words)
    if violations.all:
        yield Row(
            "",
            violations.summary,
            Tone.WARNING if any(one.threatens for one in violations.all) else Tone.PLAIN,
        )
    if result.unbound:
        yield Row(
            "",
            f"With no column, and so treated as unobserved: {words.names(result.unbound, 8)}.",
            Tone.WARNING,
        )
    if result.truncated:
        yield Row("", TRUNCATED, Tone.WARNING)
    if result.tests:
        yield _tests(document, result, words, violations)
        yield Row(
            "",
            f"r is the correlation that remains. {method_text(result)}",
            actions=(ExportPlot("Export plot…", forest(result, words)),),
        )
    if result.untested:
        yield Section(
            "Not tested",
            lambda: (
                Row(
                    words.independence([one.a], [one.b], one.given),
                    one.reason,
                    Tone.MUTED,
                    cells=(words.independence([one.a], [one.b], []),),
                )
                for one in result.untested
            ),
            size=5,
            count=len(result.untested),
            columns=(Column("Independence"),),
        )
