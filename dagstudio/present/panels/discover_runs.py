"""The Discover panel's topics about whole runs: their comparison, and the range of effects."""

from collections.abc import Iterator
from functools import partial

from dagstudio.analysis import Analysis
from dagstudio.discovery.ida import possible_effects
from dagstudio.drawing.plot import Plot, Series, upright
from dagstudio.graph import Edge, QuestionError
from dagstudio.present.actions import (
    Edit,
    ExportPlot,
    OpenRun,
    RunEachSearch,
    SweepLevels,
)
from dagstudio.present.cells import Column, Whisker, forest_column
from dagstudio.present.panels.discover import summary
from dagstudio.present.rows import Row, Section
from dagstudio.present.searches import run_title
from dagstudio.present.spotlight import Spotlight, Stroke, Tone
from dagstudio.present.verdict import at_a_glance
from dagstudio.present.words import Words, counted, figure
from dagstudio.project import Document, proposals
from dagstudio.project.settings import revised


def comparison_rows(document: Document) -> Iterator[Row | Section]:
    analysis, words = Analysis(document), Words(document.labels)
    runs = document.discovery.runs
    more = (SweepLevels("Sweep the significance level"), RunEachSearch("Run each algorithm"))
    yield Row(
        f"{counted(len(runs), 'run')} to compare",
        "A smaller level gives a sparser graph. Trust the edges that the runs agree on.",
        actions=more,
        answer=True,
    )
    graphs = [proposals.result_graph(document, run, analysis.dataset.bound) for run in runs]

    def listed() -> Iterator[Row]:
        for place, (run, graph) in enumerate(zip(runs, graphs, strict=True)):
            actions = (
                OpenRun("Open", place),
                Edit("Remove", partial(proposals.with_run, place=place, run=None)),
            )
            lit = Spotlight(
                frozenset(document.nodes), strokes=tuple(Stroke(edge, Tone.PLAIN) for edge in graph.edges)
            )
            remark = next((row.text or row.detail for row in summary(analysis, run)), "")
            yield Row(
                "",
                remark,
                spotlight=lit,
                actions=actions,
                cells=(f"{place + 1}. {run_title(run)}", f"{len(run.edges):,}"),
            )

    def side_by_side() -> Iterator[Row]:
        ways: dict[frozenset[str], dict[Edge, list[int]]] = {}
        # A repeated or outdated run is not further support.
        current = {
            revised(run.settings, bootstrap=0): number
            for number, run in enumerate(runs, 1)
            if run.data == analysis.dataset.basis
            and proposals.knew_the_same(run, document, analysis.dataset.bound)
        }
        for number in sorted(current.values()):
            for edge in graphs[number - 1].edges:
                ways.setdefault(frozenset(edge[::2]), {}).setdefault(edge, []).append(number)
        for pair, found in sorted(
            ways.items(), key=lambda item: (-sum(map(len, item[1].values())), sorted(item[0]))
        ):
            detail = "; ".join(
                f"{words.edge(edge)} in {', '.join(map(str, numbers))}" for edge, numbers in found.items()
            )
            yield Row(
                "",
                detail,
                spotlight=Spotlight.on(ringed=pair),
                cells=(words.names(pair), f"{sum(map(len, found.values()))} of {len(current)}"),
            )

    yield Section("Runs", listed, count=len(runs), columns=(Column("Run"), Column("Edges", "number")))
    yield Section(
        "Each pair across the current runs",
        side_by_side,
        columns=(Column("Pair"), Column("Runs", "number")),
        counted_to=1000,
    )


def effect_range_rows(document: Document, place: int) -> Iterator[Row | Section]:
    analysis, words = Analysis(document), Words(document.labels)
    roles = document.graph.roles
    if not document.discovery.runs or len(roles.exposures) != 1 or len(roles.outcomes) != 1:
        raise QuestionError(
            "After a run, choose one exposure and one outcome to see the effects that its result allows."
        )
    run = document.discovery.runs[place]
    graph = proposals.result_graph(document, run, analysis.dataset.bound)
    found = possible_effects(
        graph,
        {name: analysis.dataset.usable(name) for name in graph.nodes},
        *roles.exposures,
        *roles.outcomes,
    )
    titles, values = (
        [words.set(one.parents) or "no parents" for one in found],
        [one.estimate for one in found],
    )
    points = Series("points", values[:12], [-row for row in range(len(found[:12]))])
    plot = Plot(
        "Effects, by the exposure's parents",
        "Effect per unit",
        "",
        [upright(0, len(points.x)), points],
        titles[:12],
    )
    span = (
        figure(values[0]) if values[0] == values[-1] else f"from {figure(values[0])} to {figure(values[-1])}"
    )
    yield Row(
        f"Across the class, the effect is {span}",
        "This assumes linear effects and no hidden cause, and leaves out the uncertainty of the search.",
        answer=True,
    )
    yield from summary(analysis, run)
    lines = [
        Row(
            "",
            f"If the exposure's parents are: {title}.",
            spotlight=Spotlight.on(roles.exposures, ringed=one.parents),
            cells=(at_a_glance(one.parents, words) or title, figure(one.estimate), Whisker(one.estimate)),
        )
        for one, title in zip(found, titles, strict=True)
    ]
    columns = (Column("Parents"), Column("Effect", "number"), forest_column(map(Whisker, values)))
    yield Section("Parents", lambda: lines, count=len(lines), columns=columns)
    yield Row("", actions=(ExportPlot("Export plot…", plot),))
