"""The Discover panel: runs, and what they propose."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from dagstudio.analysis import Analysis
from dagstudio.causal import views
from dagstudio.causal.equivalence import edges_of
from dagstudio.causal.orientation import Pattern
from dagstudio.discovery import causal_learn
from dagstudio.discovery.ida import possible_effects
from dagstudio.drawing.plot import Plot, Series, upright
from dagstudio.graph import Edge, Graph, GraphType, Kind, QuestionError
from dagstudio.present.actions import (
    Action,
    Edit,
    ExportPlot,
    OpenRun,
    RunEachSearch,
    Show,
    SweepLevels,
    TestDirection,
)
from dagstudio.present.cells import Column, Whisker, forest_column
from dagstudio.present.panels.cautions import cautions
from dagstudio.present.rows import Row, Section
from dagstudio.present.searches import run_title
from dagstudio.present.spotlight import Spotlight, Stroke, Tone
from dagstudio.present.verdict import at_a_glance
from dagstudio.present.words import Words, counted, figure, p_text
from dagstudio.project import Document, mechanisms, proposals
from dagstudio.project.proposals import Agreement, Proposal
from dagstudio.project.settings import Run, revised

_LOOKS = {
    Agreement.NEW: (Tone.PLAIN, "+", "New: found, but not drawn"),
    Agreement.REVERSED: (Tone.BAD, "⇄", "Reversed: found the other way round"),
    Agreement.CONFOUNDED: (Tone.WARNING, "c", "Possibly confounded"),
    Agreement.UNDECIDED: (Tone.WARNING, "?", "Undecided: found, in no direction"),
    Agreement.MISSING: (Tone.BAD, "−", "Missing: drawn, but not found"),
    Agreement.AGREES: (Tone.GOOD, "✓", "Agrees with the diagram"),
}


def _stroke(proposal: Proposal) -> Stroke:
    tone, sign, _ = _LOOKS[proposal.agreement]
    agreed = proposal.agreement is Agreement.AGREES
    edge = proposal.drawn[0] if agreed or not proposal.found else proposal.found
    width = 0.6 + 2.6 * proposal.stability if proposal.shares else 2.0
    return Stroke(edge, tone, "!" if proposal.conflict else sign, width, proposal.found is None)


def _proposal_row(
    proposal: Proposal, place: int, bound: Mapping[str, str], words: Words, resampled: bool
) -> Row:
    found, stroke, details = proposal.found, _stroke(proposal), []
    if proposal.conflict:
        details.append("The tests contradict each other about its direction.")
    if proposal.separator is not None:
        details.append(
            f"Independent given {words.names(proposal.separator)}."
            if proposal.separator
            else "Independent, given nothing."
        )
    if proposal.shares:
        ways = ", ".join(
            f"{words.edge(edge)} {share:.0%}"
            for edge, share in sorted(proposal.shares.items(), key=lambda item: -item[1])
        )
        details.append(f"In {proposal.stability:.0%} of resamples: {ways}.")

    def taking(edge: Edge | None, label: str) -> Edit:
        return Edit(label, partial(proposals.accept, changes=[(proposal.drawn, edge)]))

    actions: list[Action] = []
    if found is None or found.kind in (Kind.DIRECTED, Kind.BIDIRECTED):
        actions = [taking(found, "Accept" if found else "Remove it")]
    elif found.kind is Kind.CIRCLE_ARROW:
        options = (found._replace(kind=Kind.DIRECTED), Edge.of(found.tail, Kind.BIDIRECTED, found.head))
        actions = [taking(edge, words.edge(edge)) for edge in options]
    else:
        arrows = (Edge(found.tail, Kind.DIRECTED, found.head), Edge(found.head, Kind.DIRECTED, found.tail))
        actions = [
            Edit(words.edge(arrow), partial(proposals.decide, place=place, bound=bound, arrow=arrow))
            for arrow in arrows
        ]
        actions.append(TestDirection("Test", (found.tail, found.head)))
    actions.append(
        Edit("Reject" if found else "Keep it", partial(proposals.reject, place=place, pairs=[proposal.pair]))
    )
    lit = replace(
        Spotlight.on(
            [stroke.edge.tail, stroke.edge.head], ringed=[n for n in proposal.separator or () if n in bound]
        ),
        strokes=(stroke,),
    )
    return Row(
        "",
        " ".join(details),
        spotlight=lit,
        actions=() if proposal.agreement is Agreement.AGREES else tuple(actions),
        cells=(words.edge(stroke.edge), *([f"{proposal.stability:.0%}"] if resampled else [])),
    )


def _direction_row(analysis: Analysis, pair: tuple[str, str], words: Words) -> Row:
    first, second = map(analysis.dataset.usable, pair)
    if first.discrete or second.discrete:
        return Row("The additive-noise test needs two continuous variables.", tone=Tone.WARNING)
    forward, backward = analysis.computed(causal_learn.additive_noise, first, second, seed=1)
    there, back = (words.edge(Edge(a, Kind.DIRECTED, b)) for a, b in (pair, pair[::-1]))
    decided = (forward > 0.05) != (backward > 0.05) and max(forward, backward) > 10 * min(forward, backward)
    return Row(
        f"Additive noise favours {there if forward > backward else back}"
        if decided
        else "Additive noise cannot tell the direction",
        (
            f"Noise independent of the cause: {there}, {p_text(forward)}; {back},"
            f" {p_text(backward)}. This assumes that nothing confounds the pair."
        ),
        Tone.GOOD if decided else Tone.WARNING,
    )


def truth_score(truth: Graph, run: Run) -> str:
    """Against the true equivalence class where there is one, as no search can do better."""
    structure = views.project(
        truth.structure, truth.structure.encode(name for name in run.nodes if name in truth.structure.index)
    )
    exact = not structure.confounded and run.type is GraphType.PDAG
    true = {
        frozenset(edge[::2]): edge
        for edge in edges_of(Pattern.class_of(structure).structure if exact else structure)
    }
    found = {frozenset(edge[::2]): edge for edge in proposals.graph_of(run).edges}
    shared = true.keys() & found.keys()
    text = f"Against the truth: {len(shared)} of {counted(len(true), 'edge')} found, {len(found) - len(shared)} extra"
    wrong = sum(true[pair] != found[pair] for pair in shared)
    return text + (
        "."
        if run.type is GraphType.PAG
        else f", {wrong} marked differently (structural Hamming distance {len(true.keys() ^ found.keys()) + wrong})."
    )


def _summary(analysis: Analysis, run: Run) -> Iterator[Row]:
    if run.data != analysis.dataset.basis:
        yield Row("Outdated: the data have changed since this run.", tone=Tone.WARNING)
    elif run.knowledge != proposals.knowledge_of(analysis.document, analysis.dataset.bound):
        yield Row("Outdated: the background knowledge has changed since this run.", tone=Tone.WARNING)
    elif analysis.simulation:
        yield Row("", truth_score(mechanisms.graph_of(analysis.simulation.model), run))
    yield from (Row("", note, Tone.MUTED) for note in run.notes)


def result_rows(
    document: Document, place: int, threshold: float, tested: tuple[str, str] | None
) -> Iterator[Row | Section]:
    analysis, words = Analysis(document), Words(document.labels)
    yield from cautions(analysis)
    if not document.discovery.runs:
        yield Row(
            "Press Run to let the data propose edges",
            "The diagram changes only where you accept.",
            answer=True,
        )
        return
    run, bound = document.discovery.runs[place], analysis.dataset.bound
    compared = proposals.compare(document, run, bound)
    listed = [p for p in compared if p.drawn or not run.stability or p.stability >= threshold]
    open_ones = [p for p in listed if p.agreement is not Agreement.AGREES]
    settled = [
        (p.drawn, p.found)
        for p in open_ones
        if p.found is None or p.found.kind in (Kind.DIRECTED, Kind.BIDIRECTED)
    ]
    removals = sum(found is None for _, found in settled)
    own = Show(
        f"View as a {'PAG' if run.type is GraphType.PAG else 'CPDAG' if run.type is GraphType.PDAG else 'DAG'}",
        proposals.result_graph(document, run, bound),
        f"The result of {run_title(run)}.",
        adoptable=True,
    )
    actions: list[Action] = []
    if settled:
        label = f"Accept all {len(settled)} decided" + (f" (removes {removals})" if removals else "")
        actions.append(Edit(label, partial(proposals.accept, changes=settled)))
    if open_ones:
        actions.append(
            Edit("Reject all", partial(proposals.reject, place=place, pairs=[p.pair for p in open_ones]))
        )
    # With nothing drawn, every edge is new, and a sign on each would only be clutter.
    strokes = [s if document.edges or s.sign != "+" else s._replace(sign="") for s in map(_stroke, listed)]
    backdrop = (
        Spotlight(frozenset(document.nodes), strokes=tuple(strokes), replaces=True) if open_ones else None
    )
    yield Row(
        f"The data propose {counted(len(open_ones), 'change')}"
        if open_ones
        else "No change is left to decide",
        f"{run_title(run)}: {counted(len(run.edges), 'edge')}, from {run.rows:,} rows. One run is a hypothesis, not a finding."
        + (" Select an edge to decide it." if open_ones else ""),
        actions=(*actions, own),
        backdrop=backdrop,
        answer=True,
    )
    if hidden := len(compared) - len(listed):
        yield Row(
            f"{counted(hidden, 'edge')} below the stability threshold",
            "Not listed, and not accepted with the rest. Lower the threshold to see every edge.",
            Tone.WARNING,
        )
    yield from _summary(analysis, run)
    if tested and set(tested) <= bound.keys():
        yield _direction_row(analysis, tested, words)
    line = partial(_proposal_row, place=place, bound=bound, words=words, resampled=bool(run.stability))
    columns = (Column("Edge"), Column("Found in", "number")) if run.stability else (Column("Edge"),)
    for agreement, (_, sign, title) in _LOOKS.items():
        if group := sorted((p for p in listed if p.agreement is agreement), key=lambda p: -p.stability):
            yield Section(
                f"{sign} {title}",
                partial(map, line, group),
                size=10,
                count=len(group),
                columns=columns,
            )


def stability_rows(document: Document, place: int, threshold: float) -> Iterator[Row | Section]:
    analysis, words = Analysis(document), Words(document.labels)
    if not document.discovery.runs or not (run := document.discovery.runs[place]).stability:
        raise QuestionError("Run with resamples to see how often each edge and direction comes back.")
    pairs = proposals.shares_of(run, analysis.dataset.bound)
    ranked = sorted(
        (ways for ways in pairs.values() if sum(ways.values()) >= threshold),
        key=lambda ways: -sum(ways.values()),
    )
    strokes = [
        Stroke(max(ways, key=ways.__getitem__), Tone.PLAIN, "", 0.6 + 2.6 * sum(ways.values()))
        for ways in ranked
    ]
    backdrop = Spotlight(frozenset(document.nodes), strokes=tuple(strokes), replaces=True)
    yield Row(
        f"{counted(len(ranked), 'pair')} joined in at least {threshold:.0%} of {run.settings.bootstrap} resamples",
        "Each resample is half of the rows. Heavier lines come back more often.",
        backdrop=backdrop,
        answer=True,
    )
    yield from _summary(analysis, run)
    table = (
        Row(
            "",
            ", ".join(f"{words.edge(e)} {s:.0%}" for e, s in ways.items()),
            spotlight=Spotlight(frozenset(stroke.edge[::2]), strokes=(stroke,)),
            cells=(words.edge(stroke.edge), f"{sum(ways.values()):.0%}"),
        )
        for ways, stroke in zip(ranked, strokes, strict=True)
    )
    yield Section(
        "Edges, most stable first",
        lambda: table,
        size=40,
        count=len(ranked),
        columns=(Column("Edge"), Column("Found in", "number")),
    )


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
            remark = next((row.text or row.detail for row in _summary(analysis, revised(run, notes=()))), "")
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
        knowledge = proposals.knowledge_of(document, analysis.dataset.bound)
        current = {
            revised(run.settings, bootstrap=0): number
            for number, run in enumerate(runs, 1)
            if (run.data, run.knowledge) == (analysis.dataset.basis, knowledge)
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
    yield from _summary(analysis, run)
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
