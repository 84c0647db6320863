"""The Check panel."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from dagstudio import progress
from dagstudio.analysis import Analysis
from dagstudio.checks.check import MAX_TESTS, Checks, TestResult, watched_by
from dagstudio.graph import Edge, Kind, Role
from dagstudio.present import learned
from dagstudio.present.actions import Edit, ExportPlot
from dagstudio.present.cells import Column, Whisker, forest_column
from dagstudio.present.checks import TRUNCATED, forest, method_text, summary, test_row
from dagstudio.present.panels.cautions import cautions
from dagstudio.present.rows import PAGE, Parts, Row, Section, page
from dagstudio.present.spotlight import Spotlight, Stroke, Tone
from dagstudio.present.threats import HARMLESS, RELATED, Violations
from dagstudio.present.words import Words
from dagstudio.project import Document, Point, arrange, edits
from dagstudio.project.diagram import EdgeInfo
from dagstudio.project.learned import is_learned

_ADDED = "Added after tests showed that these variables are related."
_SHORT = 26  # letters in the two names of a test


def _tests(
    document: Document, result: Checks, words: Words, violations: Violations | None
) -> Iterator[Section]:
    """Among many tests, those that detect nothing are folded away. Long names take the room of the plot."""
    numbered = list(enumerate(result.tests, 1))

    def section(title: str, tests: Sequence[tuple[int, TestResult]], size: int) -> Section:
        is_judged = violations and violations.judged and tests[0][1].p_adjusted < 0.05
        columns = [
            Column("Independence"),
            Column("Threat" if is_judged else "", "mark"),
            Column("r", "number"),
        ]
        if all(len(words.name(test.a) + words.name(test.b)) <= _SHORT for _, test in tests[:PAGE]):
            columns.append(forest_column(Whisker(test.estimate, test.ci) for test in result.tests))

        def lines() -> Iterator[Row]:
            for number, test in tests:
                line = test_row(document, number, test, words, violations.of(test) if violations else None)
                yield replace(line, cells=line.cells[: len(columns)])

        return Section(title, lines, size=size, count=len(tests), columns=tuple(columns))

    detected = sum(test.p_adjusted < 0.05 for test in result.tests)
    if len(numbered) <= PAGE or not 0 < detected < len(numbered):
        yield from [section("Tests, worst first", numbered, PAGE)] if numbered else []
    else:
        yield section("Failed tests", numbered[:detected], PAGE)
        yield section("The other tests", numbered[detected:], 0)


def _so_far(document: Document, result: Checks, total: int, words: Words) -> Parts:
    failed = sum(test.finding == "violated" for test in result.tests)
    yield Row(
        "The data contradict the graph" if failed else "Still testing",
        f"{len(result.tests) + len(result.untested):,} of {total:,} tests are done, and so far "
        + (f"{failed:,} fail." if failed > 1 else f"{failed or 'none'} fails."),
        Tone.BAD if failed else Tone.PLAIN,
        answer=True,
    )
    yield from _tests(document, result, words, None)


def _answer(document: Document, result: Checks) -> Row:
    worst = {
        Edge.of(test.a, Kind.UNDIRECTED, test.b): test
        for test in reversed(result.tests)
        if test.finding == "violated"
    }
    sentence = summary(result.tests)
    if not worst:
        return Row(
            "No test contradicts the graph" if result.tests else "Nothing to test", sentence, answer=True
        )
    strokes = tuple(
        Stroke(edge, Tone.BAD, "!", 1.5 + 5 * abs(test.estimate), True)
        for edge, test in list(worst.items())[-30:]
    )
    text, _, detail = sentence.partition(": ")
    backdrop = Spotlight(frozenset(document.nodes), strokes=strokes)
    return Row(
        text, f"{detail} Dotted lines on the canvas mark the pairs.", Tone.BAD, backdrop=backdrop, answer=True
    )


def with_shared_causes(document: Document, names: frozenset[str]) -> Document:
    """An unobserved cause of these variables, on the side of them that faces away from the question."""
    name, position = edits.free_name(document.variables, "Shared causes"), None
    if document.placed:
        roles, spots = document.graph.roles, [document.position(one) for one in document.nodes]
        theirs, ends = (arrange.centre(document, some) for some in (names, roles.exposures | roles.outcomes))
        xs, ys = [spot.x for spot in spots], [spot.y for spot in spots]
        if abs(theirs.x - ends.x) > abs(theirs.y - ends.y):
            position = Point(min(xs) - 220 if theirs.x < ends.x else max(xs) + 220, theirs.y)
        else:
            position = Point(theirs.x, min(ys) - 130 if theirs.y <= ends.y else max(ys) + 130)
    document = edits.add_node(document, name, position, Role.LATENT)
    document = edits.update_variables(document, [name], notes=_ADDED)
    for effect in sorted(names):
        document = edits.add_edge(document, Edge(name, Kind.DIRECTED, effect), EdgeInfo(notes=_ADDED))
    return document


def _related_answer(names: frozenset[str]) -> Row:
    draw = Edit("Draw their shared causes", partial(with_shared_causes, names=names))
    return Row(RELATED, HARMLESS, Tone.WARNING, actions=(draw,), answer=True)


def rows(document: Document) -> Parts:
    analysis, words = Analysis(document), Words(document.labels)
    warnings = list(cautions(analysis))
    yield from warnings

    def show_so_far(result: Checks, total: int) -> None:
        progress.report(page(lambda: [*warnings, *_so_far(document, result, total, words)], {}))

    with watched_by(show_so_far):
        result = analysis.checks()
    violations = Violations(analysis.causal, result, words, is_learned(document))
    yield _related_answer(violations.related) if violations.related else _answer(document, result)
    yield from learned.check_rows(document, analysis.dataset.bound)
    if violations.all and not violations.related:
        is_threatened = any(one.threatens for one in violations.all)
        yield Row("", violations.summary, Tone.WARNING if is_threatened else Tone.PLAIN)
    if result.unbound:
        yield Row(
            "",
            f"With no column, and so treated as unobserved: {words.names(result.unbound, 8)}.",
            Tone.WARNING,
        )
    if result.truncated and len(result.tests) + len(result.untested) >= MAX_TESTS:
        yield Row("", TRUNCATED, Tone.WARNING)
    if result.tests:
        yield from _tests(document, result, words, None if violations.related else violations)
        yield Row(
            "",
            f"r is the correlation that remains. {method_text(result)}"
            + (f" {TRUNCATED}" if result.truncated else ""),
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
