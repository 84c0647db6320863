"""The parts of a report that are about the diagram, whichever question is asked of it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from dagstudio.analysis import Analysis, CausalAnalysis
from dagstudio.checks.check import Checks
from dagstudio.discovery.result import stands_for_a_dag
from dagstudio.drawing.chart import chart
from dagstudio.drawing.figure import figure
from dagstudio.drawing.plot import Plot
from dagstudio.drawing.sketch import sketch_of
from dagstudio.formats.draft import role_words
from dagstudio.graph.errors import joined
from dagstudio.present.checks import TRUNCATED, forest, method_text, size_text, summary, threat_mark
from dagstudio.present.report.blocks import Block, Grid, Heading, Paragraph, Picture
from dagstudio.present.threats import Violation, Violations
from dagstudio.present.words import Words, counted, p_text
from dagstudio.project import Document, edits, tiers
from dagstudio.project.learned import is_learned
from dagstudio.project.origins import Origin, origins
from dagstudio.project.settings import FigureSettings, revised

LISTED = 30
_REASONS = 5

_FIGURE_PAGE = {"width": 169.0, "height": 215.0, "font_size": None}  # within the margins of A4
_LINK = "Causal discovery proposed the link, from the data."
_ORIGINS = {
    Origin.DRAWN: "",
    Origin.REQUIRED: "Required as background knowledge: an assumption, not a finding.",
    Origin.FOUND: "Proposed by causal discovery, from the data.",
    Origin.DIRECTED_BY_KNOWLEDGE: f"{_LINK} Its direction follows from the time order or other background knowledge.",
    Origin.DIRECTED_BY_HAND: f"{_LINK} It left the direction undecided, and we chose it.",
    Origin.UNDECIDED: f"{_LINK} It left the direction undecided, so this one is not a finding.",
}


def _look(document: Document) -> FigureSettings:
    return revised(document.figure, legend=True, transparent=False)


def plot_picture(document: Document, plot: Plot, caption: str) -> Picture:
    return Picture(chart(plot, _look(document)), caption)


def with_used_set(analysis: Analysis) -> Document:
    document = analysis.document
    used = analysis.used_set if document.graph.roles.exposures and stands_for_a_dag(document.graph) else None
    return replace(
        document if used is None else edits.adjust_for(document, used),
        figure=revised(_look(document), **_FIGURE_PAGE),
    )


def _caption(document: Document) -> str:
    size = f"{counted(len(document.nodes), 'variable')} and {counted(len(document.edges), 'edge')}"
    caption = f"The assumed causal structure: {size}."
    if sketch_of(document).folded:
        caption += (
            " A node with a number in brackets is a group of that many variables. On an edge, a label such as"
            " “2 of 3” says how many of the group have that edge, and one such as “5 edges” counts the edges"
            " between two groups. With no count, every member has the edge."
        )
    return caption


def diagram(analysis: Analysis, words: Words, with_question: bool) -> Iterator[Block]:
    """Without the question, it shows only the roles that all questions share."""
    document = analysis.document
    shown = with_used_set(analysis)
    if not with_question:
        shown = edits.with_roles(shown, document.diagram.graph.roles)
    columns = {}
    for name, titles in analysis.dataset.measures.items() if analysis.has_data else ():
        own = (analysis.dataset.table.columns[title] for title in titles)
        columns[name] = "; ".join(f"{one.name} ({one.kind}) {one.label}".strip() for one in own)
    yield Heading("The diagram")
    yield Picture(figure(shown), _caption(shown))
    yield Heading("Variables")
    table = {
        "Variable": [words.name(name) for name in document.graph.nodes],
        "Role": [
            f"1 where {words.name(document.graph.indicated[name])} is recorded"
            if name in document.graph.indicated
            else ", ".join(role_words(shown, name)).replace("latent", "unobserved")
            for name in document.graph.nodes
        ],
        "Time": [
            "" if (tier := document.variables[name].tier) is None else tiers.title(document, tier)
            for name in document.graph.nodes
        ],
        "Column": [columns.get(name, "") for name in document.graph.nodes],
        "Notes": [document.variables[name].notes for name in document.graph.nodes],
    }
    table = {title: cells for title, cells in table.items() if any(cells)}
    yield Grid(list(table), list(zip(*table.values(), strict=True)))
    yield Heading("Edges and their justification")
    justified: dict[str, list[str]] = {}
    origin = origins(document)
    for edge in document.graph.edges:
        reason = f"{_ORIGINS[origin[edge]]} {document.edges[edge].notes}".strip()
        justified.setdefault(reason, []).append(words.edge(edge))
    bare = justified.pop("", [])
    if justified:
        yield Grid(
            ["Edges", "Justification"],
            [("\n".join(edges), reason) for reason, edges in justified.items()],
        )
    if bare:
        yield Paragraph("; ".join(bare) + ".", "No justification is recorded for:")
    if backward := tiers.backward_arrows(document):
        yield Paragraph(joined(map(words.edge, backward)) + ".", "These arrows run back in time:")


def consistency(document: Document, checks: Checks, words: Words) -> Iterator[Block]:
    violations = Violations(CausalAnalysis.of(document), checks, words, is_learned(document))
    yield Paragraph(" ".join(filter(None, [summary(checks.tests), violations.summary, method_text(checks)])))
    if checks.unbound:
        yield Paragraph(f"With no column, and so treated as unobserved: {words.names(checks.unbound)}.")
    if checks.truncated:
        yield Paragraph(TRUNCATED)
    if checks.untested:
        yield Paragraph(_untested_text(checks))
    if checks.tests:
        yield plot_picture(
            document,
            forest(checks, words),
            "Each independence that the diagram implies should show a correlation of zero.",
        )
        yield _tests_table(checks, violations, words)
        noted: dict[str, list[str]] = {}
        for number, test in enumerate(checks.tests[:LISTED], 1):
            noted.setdefault(test.note, []).append(str(number))
        for note, numbers in noted.items():
            yield from (
                [Paragraph(note, f"Test{'s' if numbers[1:] else ''} {joined(numbers, LISTED)}:")]
                if note
                else ()
            )


def _untested_text(checks: Checks) -> str:
    reasons = Counter(one.reason for one in checks.untested)
    listed = reasons.most_common(_REASONS)
    sentences = [f"{counted(len(checks.untested), 'implied independence')} could not be tested."]
    sentences += [f"For {count:,}: {reason}" if len(reasons) > 1 else reason for reason, count in listed]
    if others := len(checks.untested) - sum(count for _, count in listed):
        sentences.append(f"The Check panel gives the reasons for the other {others:,}.")
    return " ".join(sentences)


def _threat_cell(violation: Violation | None) -> str:
    mark = threat_mark(violation)
    if violation and violation.threatens:
        return f"{mark}, if {violation.change or 'the search turned several arrows round'}"
    return mark


def _tests_table(checks: Checks, violations: Violations, words: Words) -> Grid:
    tests = checks.tests[:LISTED]
    first = f"Independence (the worst {LISTED})" if len(checks.tests) > LISTED else "Independence"
    table = {
        first: [
            f"{number}. {words.independence([t.a], [t.b], t.given)}" for number, t in enumerate(tests, 1)
        ],
        "Size (95% CI)": [size_text(test) for test in tests],
        "Holm-adjusted": [p_text(test.p_adjusted) for test in tests],
        "Rows": [f"{test.n:,}" for test in tests],
    }
    if violations.judged:
        table["Threat to the set"] = [_threat_cell(violations.of(test)) for test in tests]
    return Grid(list(table), list(zip(*table.values(), strict=True)))
