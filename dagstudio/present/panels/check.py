"""The Check panel."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from dagstudio.analysis.dataset import Dataset
from dagstudio.checks.check import MAX_TESTS, CheckResult, TestResult
from dagstudio.drawing.plot import Colour, Plot, Series, upright
from dagstudio.graph import Edge, GraphError, Kind
from dagstudio.present.panels.cautions import cautions
from dagstudio.present.rows import Edit, Row, Section, Spotlight, Stroke, Tone
from dagstudio.present.words import TEST_TITLES, Words, p_text, shortened
from dagstudio.project import Document, edits

_PLOTTED = 12
_FINDINGS: dict[str, tuple[str, Tone, Colour, int]] = {
    "violated": ("Violated", Tone.BAD, "biasing", 1),
    "small": ("Detected, but small", Tone.WARNING, "warning", 2),
    "inconclusive": ("Inconclusive", Tone.MUTED, "muted", 3),
    "compatible": ("Compatible", Tone.GOOD, "causal", 0),
}


def forest(result: CheckResult, words: Words) -> Plot:
    tests, series = result.tests[:_PLOTTED], []
    for finding, (title, _, colour, symbol) in _FINDINGS.items():
        if own := [
            (test.estimate, -place, *test.ci) for place, test in enumerate(tests) if test.finding == finding
        ]:
            x, y, low, high = zip(*own, strict=True)
            series.append(Series("points", x, y, colour, title, low, high, symbol))
    title = "Implied independences" + (f": the worst {_PLOTTED}" if len(result.tests) > _PLOTTED else "")
    words = Words({name: shortened(words.name(name)) for test in tests for name in (test.a, test.b)})
    # Numbered as in the list, which has room for the conditioning sets.
    names = [
        f"{number}. {words.independence([test.a], [test.b], [])}" + " | …" * bool(test.given)
        for number, test in enumerate(tests, 1)
    ]
    return Plot(title, "Correlation (95% CI)", "", [upright(0, len(tests)), *series], names)


def _remedies(document: Document, test: TestResult, words: Words) -> Iterator[Edit]:
    for edge in (
        Edge(test.a, Kind.DIRECTED, test.b),
        Edge(test.b, Kind.DIRECTED, test.a),
        Edge.of(test.a, Kind.BIDIRECTED, test.b),
    ):
        try:
            edits.check_edge(document.graph, edge)
        except GraphError:
            continue
        if edge.kind in document.graph.type.kinds:
            yield Edit(f"Add {words.edge(edge)}", partial(edits.add_edge, edge=edge))


def size_text(test: TestResult) -> str:
    return f"{test.estimate:.2f} ({test.ci[0]:.2f} to {test.ci[1]:.2f})".replace("-", "−")


def test_row(document: Document, number: int, test: TestResult, words: Words) -> Row:
    title, tone, _, _ = _FINDINGS[test.finding]
    method = TEST_TITLES[test.test].partition(",")[0].lower()
    return Row(
        f"{number}. {words.independence([test.a], [test.b], test.given)}",
        f"{title}: {size_text(test)}, adjusted {p_text(test.p_adjusted)}; {method}, {test.n:,} rows. {test.note}".strip(),
        tone,
        Spotlight.on(test.given, ringed=[test.a, test.b], tone=tone),
        tuple(_remedies(document, test, words)) if test.p_adjusted < 0.05 else (),
    )


def rows(document: Document, words: Words) -> Iterator[Row | Section]:
    dataset = Dataset(document)
    yield from cautions(dataset)
    # Only the unobserved and selected roles bear on the implications, so a toggle tests nothing again.
    roles = document.graph.roles._replace(exposures=frozenset(), outcomes=frozenset(), adjusted=frozenset())
    plain = Dataset(edits.with_roles(document, roles))
    result = plain.remembered(document.study.test, partial(plain.check, document.study.test))
    worst = {
        Edge.of(test.a, Kind.UNDIRECTED, test.b): test
        for test in reversed(result.tests)
        if test.finding == "violated"
    }
    strokes = tuple(
        Stroke(edge, Tone.BAD, "!", 1.5 + 5 * abs(test.estimate), True)
        for edge, test in list(worst.items())[-30:]
    )
    summary = Row(
        result.summary,
        "Dotted lines on the canvas mark the pairs." if worst else "",
        Tone.BAD if worst else Tone.PLAIN,
    )
    if result.tests:
        summary = replace(
            summary,
            plot=forest(result, words),
            backdrop=Spotlight(frozenset(document.nodes), strokes=strokes) if worst else None,
        )
    yield summary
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
