"""The Data panel's pattern of gaps."""

from collections.abc import Iterator

from dagstudio.analysis import Analysis
from dagstudio.graph import Graph
from dagstudio.present import gap_patterns, missingness
from dagstudio.present.cells import Column
from dagstudio.present.panels.cautions import cautions
from dagstudio.present.rows import Parts, Row, Section
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.words import Words
from dagstudio.project import Document
from dagstudio.project.indicators import indicator_of
from dagstudio.tables.gap_patterns import GapPatterns

_PATTERNS_DRAWN = 6
_COUNTS = (Column("Rows", "number"), Column("Share", "number"))


def rows(document: Document) -> Parts:
    analysis, words = Analysis(document), Words(document.labels)
    found, graph = gap_patterns.patterns_of(analysis), document.graph
    where = "the diagram's variables" if analysis.dataset.columns else "any column"
    if not found.counts:
        yield Row(f"Nothing is missing in {where}", tone=Tone.GOOD, answer=True)
        return
    plot = gap_patterns.pattern_plot(found, words, _PATTERNS_DRAWN)
    yield Row(gap_patterns.summary(found), gap_patterns.extent_text(found), plot=plot, answer=True)
    yield from cautions(analysis)
    yield Section(
        "Variables with gaps",
        lambda: _variable_rows(found, graph, words),
        size=8,
        count=len(found.counts),
        columns=(Column("Variable"), *_COUNTS, Column("Reasons", "number")),
    )
    if len(found.counts) > 1:
        yield Section(
            "Patterns",
            lambda: _pattern_rows(found, graph, words),
            size=8,
            count=found.distinct,
            columns=(Column("Missing together"), *_COUNTS),
        )


def _variable_rows(found: GapPatterns, graph: Graph, words: Words) -> Iterator[Row]:
    for name, count in found.counts.items():
        cells = (words.name(name), f"{count:,}", gap_patterns.share(count, found))
        if name not in graph.structure.index:
            yield Row("", cells=(*cells, ""))
        elif indicator := indicator_of(graph, name):
            edges = [edge for edge in graph.edges if edge.head == indicator]
            causes = words.names(edge.tail for edge in edges) or "nothing in the diagram"
            lit = Spotlight.on([name], edges, [indicator])
            yield Row("", f"Who has a value depends on {causes}.", spotlight=lit, cells=(*cells, "drawn"))
        else:
            yield Row(
                "",
                "The other measured variables are assumed to explain these gaps.",
                spotlight=Spotlight.on(ringed=[name]),
                actions=(missingness.ask_why([name]),),
                cells=(*cells, "assumed"),
            )


def _pattern_rows(found: GapPatterns, graph: Graph, words: Words) -> Iterator[Row]:
    for missing, count in found.patterns:
        yield Row(
            "",
            f"These rows lack {words.names(missing)}, and nothing else.",
            spotlight=Spotlight.on(ringed=graph.structure.index.keys() & missing),
            cells=(words.set(missing), f"{count:,}", gap_patterns.share(count, found)),
        )
