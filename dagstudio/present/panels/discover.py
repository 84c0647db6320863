"""The Discover panel: runs, and what they propose."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from dagstudio.analysis.dataset import Dataset, true_model
from dagstudio.causal import views
from dagstudio.causal.equivalence import edges_of
from dagstudio.causal.orientation import Pattern
from dagstudio.discovery import causal_learn
from dagstudio.discovery.discover import discover
from dagstudio.discovery.ida import possible_effects
from dagstudio.drawing.plot import Plot, Series, upright
from dagstudio.graph import DataError, Edge, Graph, GraphType, Kind, QuestionError
from dagstudio.present.panels.cautions import cautions
from dagstudio.present.rows import Action, Edit, Request, Row, Section, Show, Spotlight, Stroke, Tone
from dagstudio.present.words import ALGORITHM_TITLES, Words, counted, figure, p_text, run_title
from dagstudio.project import Document, proposals
from dagstudio.project.proposals import Agreement, Proposal
from dagstudio.project.settings import DiscoverySettings, Run, revised
from dagstudio.stats.sample import Sample

_LOOKS = {
    Agreement.NEW: (Tone.PLAIN, "+", "New: found, but not drawn"),
    Agreement.REVERSED: (Tone.BAD, "⇄", "Reversed: found the other way round"),
    Agreement.CONFOUNDED: (Tone.WARNING, "c", "Possibly confounded"),
    Agreement.UNDECIDED: (Tone.WARNING, "?", "Undecided: the data cannot tell the direction"),
    Agreement.MISSING: (Tone.BAD, "−", "Missing: drawn, but not found"),
    Agreement.AGREES: (Tone.GOOD, "✓", "Agrees with the diagram"),
}


def run_discovery(
    document: Document, variants: Sequence[DiscoverySettings], scheduler: str | None
) -> list[Run]:
    """With several variants, those that these data do not suit are passed over."""
    dataset, runs, passed_over = Dataset(document), list[Run](), list[str]()
    for settings in variants:
        columns = settings.columns or (
            tuple(sorted(dataset.bound.values())) if len(dataset.bound) > 1 else ()
        )
        try:
            run = discover(
                dataset.table,
                revised(settings, columns=columns),
                proposals.knowledge_of(document, dataset.bound),
                scheduler,
            )
        except DataError as refusal:
            if not runs and settings is variants[-1]:
                raise
            passed_over.append(f"{ALGORITHM_TITLES[settings.algorithm or 'pc'][0]} was not run. {refusal}")
        else:
            runs.append(revised(run, data=dataset.data_basis))
    return [*runs[:-1], revised(runs[-1], notes=(*runs[-1].notes, *dict.fromkeys(passed_over)))]


def _stroke(proposal: Proposal) -> Stroke:
    tone, sign, _ = _LOOKS[proposal.agreement]
    agreed = proposal.agreement is Agreement.AGREES
    edge = proposal.drawn[0] if agreed or not proposal.found else proposal.found
    width = 0.6 + 2.6 * proposal.stability if proposal.shares else 2.0
    return Stroke(edge, tone, "!" if proposal.conflict else sign, width, proposal.found is None)


def _proposal_row(proposal: Proposal, place: int, bound: Mapping[str, str], words: Words) -> Row:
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

    actions: list[Edit | Request] = []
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
        actions.append(Request("Test", "direction", (found.tail, found.head)))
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
        words.edge(stroke.edge),
        " ".join(details),
        spotlight=lit,
        actions=() if proposal.agreement is Agreement.AGREES else tuple(actions),
    )


def _direction_row(dataset: Dataset, pair: tuple[str, str], words: Words) -> Row:
    columns = list(Sample.of(map(dataset.usable, pair)).columns.values())
    if any(column.discrete for column in columns):
        return Row("The additive-noise test needs two continuous variables.", tone=Tone.WARNING)
    forward, backward = dataset.remembered(
        pair, partial(causal_learn.additive_noise, columns[0], columns[1], 1)
    )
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


def _summary(dataset: Dataset, run: Run) -> Iterator[Row]:
    if run.data != dataset.data_basis:
        yield Row("Outdated: the data have changed since this run.", tone=Tone.WARNING)
    elif run.knowledge != proposals.knowledge_of(dataset.document, dataset.bound):
        yield Row("Outdated: the background knowledge has changed since this run.", tone=Tone.WARNING)
    elif dataset.simulation:
        yield Row("", truth_score(true_model(dataset.simulation.model).graph, run))
    yield from (Row("", note, Tone.MUTED) for note in run.notes)


def result_rows(
    document: Document, words: Words, place: int, threshold: float, tested: tuple[str, str] | None
) -> Iterator[Row | Section]:
    dataset = Dataset(document)
    yield from cautions(dataset)
    if not document.study.runs:
        yield Row("Press Run to let the data propose edges.", "The diagram changes only where you accept.")
        return
    run, bound = document.study.runs[place], dataset.bound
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
    actions: tuple[Action, ...] = (
        *[
            Edit(
                f"Accept all {len(settled)} decided" + f" (removes {removals})" * bool(removals),
                partial(proposals.accept, changes=settled),
            )
        ]
        * bool(settled),
        *[Edit("Reject all", partial(proposals.reject, place=place, pairs=[p.pair for p in open_ones]))]
        * bool(open_ones),
        own,
    )
    # With nothing drawn, every edge is new, and a sign on each would only be clutter.
    strokes = [s if document.edges or s.sign != "+" else s._replace(sign="") for s in map(_stroke, listed)]
    backdrop = (
        Spotlight(frozenset(document.nodes), strokes=tuple(strokes), replaces=True) if open_ones else None
    )
    yield Row(
        f"{run_title(run)}: {counted(len(run.edges), 'edge')}",
        f"From {run.rows:,} rows. One run is a hypothesis, not a finding.",
        actions=actions,
        backdrop=backdrop,
    )
    if hidden := len(compared) - len(listed):
        yield Row(
            f"{counted(hidden, 'edge')} below the stability threshold",
            "Not listed, and not accepted with the rest. Lower the threshold to see every edge.",
            Tone.WARNING,
        )
    yield from _summary(dataset, run)
    if tested and set(tested) <= bound.keys():
        yield _direction_row(dataset, tested, words)
    for agreement, (_, sign, title) in _LOOKS.items():
        if group := sorted((p for p in listed if p.agreement is agreement), key=lambda p: -p.stability):
            yield Section(
                f"{sign} {title}",
                partial(map, partial(_proposal_row, place=place, bound=bound, words=words), group),
                size=10,
            )


def stability_rows(document: Document, words: Words, place: int, threshold: float) -> Iterator[Row | Section]:
    dataset = Dataset(document)
    if not document.study.runs or not (run := document.study.runs[place]).stability:
        raise QuestionError("Run with resamples to see how often each edge and direction comes back.")
    pairs = proposals.shares_of(run, dataset.bound)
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
    )
    yield from _summary(dataset, run)
    table = (
        Row(
            f"{sum(ways.values()):.0%}  {words.edge(stroke.edge)}",
            ", ".join(f"{words.edge(e)} {s:.0%}" for e, s in ways.items()),
            spotlight=Spotlight(frozenset(stroke.edge[::2]), strokes=(stroke,)),
        )
        for ways, stroke in zip(ranked, strokes, strict=True)
    )
    yield Section("Edges, most stable first", lambda: table, size=40)


def comparison_rows(document: Document, words: Words) -> Iterator[Row | Section]:
    dataset, runs = Dataset(document), document.study.runs
    more = (Request("Sweep the significance level", "sweep"), Request("Run each algorithm", "each"))
    yield Row(
        "", "A smaller level gives a sparser graph. Trust the edges that the runs agree on.", actions=more
    )
    graphs = [proposals.result_graph(document, run, dataset.bound) for run in runs]

    def listed() -> Iterator[Row]:
        for place, (run, graph) in enumerate(zip(runs, graphs, strict=True)):
            actions = (
                Request("Open", "run", place),
                Edit("Remove", partial(proposals.with_run, place=place, run=None)),
            )
            lit = Spotlight(
                frozenset(document.nodes), strokes=tuple(Stroke(edge, Tone.PLAIN) for edge in graph.edges)
            )
            remark = next((row.text or row.detail for row in _summary(dataset, revised(run, notes=()))), "")
            yield Row(
                f"{place + 1}. {run_title(run)}: {counted(len(run.edges), 'edge')}",
                remark,
                spotlight=lit,
                actions=actions,
            )

    def side_by_side() -> Iterator[Row]:
        ways: dict[frozenset[str], dict[Edge, list[int]]] = {}
        # A repeated or outdated run is not further support.
        knowledge = proposals.knowledge_of(document, dataset.bound)
        current = {
            revised(run.settings, bootstrap=0): number
            for number, run in enumerate(runs, 1)
            if (run.data, run.knowledge) == (dataset.data_basis, knowledge)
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
                f"{words.names(pair)}: {sum(map(len, found.values()))} of {len(current)}",
                detail,
                spotlight=Spotlight.on(ringed=pair),
            )

    yield Section("Runs", listed)
    yield Section("Each pair across the current runs", side_by_side)


def effect_range_rows(document: Document, words: Words, place: int) -> Iterator[Row]:
    dataset, roles = Dataset(document), document.graph.roles
    if not document.study.runs or len(roles.exposures) != 1 or len(roles.outcomes) != 1:
        raise QuestionError(
            "After a run, choose one exposure and one outcome to see the effects that its result allows."
        )
    run = document.study.runs[place]
    graph = proposals.result_graph(document, run, dataset.bound)
    found = possible_effects(
        graph, {name: dataset.usable(name) for name in graph.nodes}, *roles.exposures, *roles.outcomes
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
        plot=plot,
    )
    yield from _summary(dataset, run)
    for one, title in zip(found, titles, strict=True):
        yield Row(
            figure(one.estimate),
            f"If the exposure's parents are: {title}.",
            spotlight=Spotlight.on(roles.exposures, ringed=one.parents),
        )
