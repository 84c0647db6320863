"""Tests of the graph in words, and their plot."""

from collections.abc import Iterator, Sequence
from functools import partial

from dagstudio.checks.check import MAX_TESTS, SMALL, Checks, TestResult
from dagstudio.drawing.plot import Colour, Plot, Series, upright
from dagstudio.graph import Edge, GraphError, Kind
from dagstudio.present.actions import Edit
from dagstudio.present.cells import Whisker
from dagstudio.present.rows import Row
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.threats import Violation
from dagstudio.present.words import TEST_TITLES, Words, p_text, shortened
from dagstudio.project import Document, edits, learned
from dagstudio.project.settings import TestName

_PLOTTED = 12
_FINDINGS: dict[str, tuple[str, Tone, Colour, int]] = {
    "violated": ("Violated", Tone.BAD, "biasing", 1),
    "small": ("Detected, but small", Tone.WARNING, "warning", 2),
    "inconclusive": ("Inconclusive", Tone.MUTED, "muted", 3),
    "compatible": ("Compatible", Tone.GOOD, "causal", 0),
}
_METHODS: dict[TestName, str] = {
    "flexible": "correlates ranks, squared ranks and levels, once curves and interactions in the conditioning "
    "variables are taken out",
    "fisherz": "is of a partial correlation, which takes every relation to be a straight line",
    "chisq": "is Pearson's chi-square, summed over the strata of the conditioning variables",
    "gsq": "is the likelihood ratio G², summed over the strata of the conditioning variables",
    "regression": "correlates the residuals of linear or logistic regressions",
    "kci": "is a kernel test of conditional independence",
}
TRUNCATED = f"The graph implies too many independences to test them all, so one is tested for each pair, up to {MAX_TESTS:,}."


def forest(result: Checks, words: Words) -> Plot:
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
        is_barred = edge.kind is Kind.DIRECTED and learned.is_ruled_out(document, edge.tail, edge.head)
        if edge.kind in document.graph.type.kinds and not is_barred:
            yield Edit(f"Add {words.edge(edge)}", partial(edits.add_edge, edge=edge))


def size_text(test: TestResult) -> str:
    return f"{test.estimate:z.2f} ({test.ci[0]:z.2f} to {test.ci[1]:z.2f})".replace("-", "−")


def threat_mark(violation: Violation | None) -> str:
    if violation is None or violation.threatens is None:
        return ""
    return "Maybe" if violation.indirectly else "Yes" if violation.threatens else "No"


def test_row(
    document: Document, number: int, test: TestResult, words: Words, violation: Violation | None
) -> Row:
    title, tone, _, _ = _FINDINGS[test.finding]
    method = TEST_TITLES[test.test].partition(",")[0].lower()
    notes = " ".join(filter(None, [test.note, violation.reason if violation else ""]))
    return Row(
        f"{number}. {words.independence([test.a], [test.b], test.given)}",
        f"{title}: {size_text(test)}, adjusted {p_text(test.p_adjusted)}; {method}, {test.n:,} rows. {notes}".strip(),
        tone,
        Spotlight.on(test.given, ringed=[test.a, test.b], tone=tone),
        tuple(_remedies(document, test, words)) if test.p_adjusted < 0.05 else (),
        cells=(
            words.independence([test.a], [test.b], []) + (" | …" if test.given else ""),
            threat_mark(violation),
            f"{test.estimate:z.2f}".replace("-", "−"),
            Whisker(test.estimate, (test.ci[0], test.ci[1])),
        ),
    )


def method_text(checks: Checks) -> str:
    if not checks.tests:
        return ""
    rows = ", on the rows that are complete for it"
    if checks.one_row_for:
        rows += f", with one drawn at random for each “{checks.one_row_for}”"
    if checks.sampled:
        rows += f", or a seeded sample of {checks.sampled:,} rows at most"
    return f"Each test {_METHODS[checks.tests[0].test]}{rows}; p-values are adjusted by Holm's method."


def summary(results: Sequence[TestResult]) -> str:
    findings: list[str] = [result.finding for result in results]
    total, violated, small, unsure = (
        len(findings),
        *map(findings.count, ("violated", "small", "inconclusive")),
    )
    if not total:
        return "The graph implies no independence among the variables with data, so the data cannot contradict it."
    if violated:
        return f"The data contradict the graph: {violated} of {total:,} implied independences fail by a correlation of {SMALL} or more."
    opening = (
        f"{small} of {total:,} tests detect a dependence, but each is below {SMALL}"
        if small
        else f"None of {total:,} tests detects a dependence"
        if total > 1
        else "The one test detects no dependence"
    )
    if unsure:
        return f"{opening}. The rows are too few for {unsure:,} of them to rule out a correlation of {SMALL} or more."
    return f"{opening}. That does not prove the graph: others imply the same independences."
