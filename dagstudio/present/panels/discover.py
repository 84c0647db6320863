"""The Discover panel: what a run proposes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from dagstudio.analysis import Analysis
from dagstudio.analysis.searching import drawn_columns
from dagstudio.causal import views
from dagstudio.causal.equivalence import edges_of
from dagstudio.causal.orientation import Pattern
from dagstudio.discovery import causal_learn
from dagstudio.discovery.result import stands_for_a_dag
from dagstudio.discovery.table import SEARCHES
from dagstudio.graph import Edge, Graph, GraphType, Kind
from dagstudio.present.actions import (
    Action,
    Choose,
    Edit,
    MenuItem,
    RunSearch,
    Show,
    TestDirection,
)
from dagstudio.present.cells import Column
from dagstudio.present.kinds import kind_question
from dagstudio.present.learned import SAY_WHAT_IS_KNOWN, guessed_directions
from dagstudio.present.panels import discover_advice
from dagstudio.present.panels.cautions import cautions
from dagstudio.present.rows import Row, Section
from dagstudio.present.searches import experiments_text, run_title, score_text
from dagstudio.present.spotlight import Spotlight, Stroke, Tone
from dagstudio.present.words import Words, counted, p_text
from dagstudio.project import Document, groups, mechanisms, proposals, tiers
from dagstudio.project.proposals import Agreement, Proposal
from dagstudio.project.settings import Run
from dagstudio.tables.summary import HOW_TO_SETTLE

_MOST_TICKS = 25
_CROWDED = 25  # variables
_LOOKS = {
    Agreement.REVERSED: (Tone.BAD, "⇄", "Reversed: found the other way round"),
    Agreement.CONFOUNDED: (Tone.WARNING, "c", "Possibly confounded"),
    Agreement.UNDECIDED: (Tone.WARNING, "?", "Undecided: found, in no direction"),
    Agreement.MISSING: (Tone.BAD, "−", "Missing: drawn, but not found"),
    Agreement.REQUIRED: (Tone.PLAIN, "+", "Required by you, but not drawn"),
    Agreement.NEW: (Tone.PLAIN, "+", "New: found, but not drawn"),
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
        if found and found.kind is Kind.DIRECTED and proposal.agreement is not Agreement.REQUIRED:
            actions.append(Edit("Forbid", partial(proposals.forbid, arrow=found)))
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


def summary(analysis: Analysis, run: Run) -> Iterator[Row]:
    again = (RunSearch("Run again", bool(run.stability)),)
    if run.data != analysis.dataset.basis:
        yield Row("Outdated: the data have changed since this run.", tone=Tone.WARNING, actions=again)
    elif not proposals.knew_the_same(run, analysis.document, analysis.dataset.bound):
        yield Row("Outdated: what is known has changed since this run.", tone=Tone.WARNING, actions=again)
    elif analysis.simulation:
        yield Row("", truth_score(mechanisms.graph_of(analysis.simulation.model), run))


def _about(run: Run, result: Graph) -> Section:
    search = SEARCHES.get(run.settings.algorithm or "")
    kind = "PAG" if run.type is GraphType.PAG else "CPDAG" if run.type is GraphType.PDAG else "DAG"
    view = Show(f"View as a {kind}", result, f"The result of {run_title(run)}.", adoptable=True)
    method = " ".join(
        filter(None, [search.assumptions if search else "", score_text(run), experiments_text(run)])
    )
    rows = [Row("", method, actions=(view,)), *(Row("", note, Tone.MUTED) for note in run.notes)]
    return Section("How it was searched", lambda: rows)


def _before_any_run(analysis: Analysis) -> Iterator[Row]:
    has_times = len(tiers.groups(analysis.document)) > 1
    yield Row(
        "Press Run to let the data propose edges",
        "The diagram changes only where you accept."
        + (
            ""
            if has_times
            else " Data are poor at telling cause from effect, so first say what came before what."
        ),
        actions=() if has_times else (SAY_WHAT_IS_KNOWN,),
        answer=True,
    )
    titles = analysis.document.discovery.settings.columns or drawn_columns(analysis.dataset.bound)
    searched = [one for title, one in analysis.dataset.table.columns.items() if title in titles or not titles]
    if problem := next((one.problem for one in searched if one.problem), None):
        settle = Choose("Settle it in Data", MenuItem.DATA_PANEL)
        yield Row("", problem.removesuffix(HOW_TO_SETTLE), Tone.WARNING, actions=(settle,))
    yield from _possible_codes(analysis, titles)


def _possible_codes(analysis: Analysis, titles: Sequence[str]) -> Iterator[Row]:
    """Among these columns, or among all if none is named."""
    for title, column in analysis.dataset.table.columns.items():
        if (title in titles or not titles) and column.may_be_codes:
            yield kind_question(title, column.kind)


def _settling(
    document: Document, place: int, bound: Mapping[str, str], result: Graph, words: Words
) -> Iterator[Row]:
    """Once no edge at the exposure is undecided, every member of the class gives it the same total effect."""
    waiting = proposals.undecided(document, document.discovery.runs[place], bound)
    if not waiting or result.type is not GraphType.PDAG or not stands_for_a_dag(result):
        return
    exposures = document.graph.roles.exposures
    if not exposures:
        yield Row("", "Choose the exposure to see which undecided edges matter: point at it and press E.")
    elif own := [edge for edge in waiting if exposures & {edge.tail, edge.head}]:
        others = {end for edge in own for end in (edge.tail, edge.head)} - exposures or exposures
        yield Row(
            "",
            f"The effect depends on whether {words.names(others, 3)} came before or after "
            f"{words.names(exposures)}. Select an undecided edge below to choose its direction.",
            Tone.WARNING,
            Spotlight.on(edges=own),
        )
    else:
        yield Row(
            "",
            f"No undecided edge is at {words.names(exposures)}, so its total effect is the same whichever "
            "way they point.",
            actions=(Edit("Give them directions", partial(proposals.settle, place=place, bound=bound)),),
        )


def _backdrop(document: Document, listed: Sequence[Proposal]) -> Spotlight | None:
    """With nothing drawn every edge is new, and in a large diagram most agree. Marking each would hide the rest."""
    open_ones = [one for one in listed if one.agreement is not Agreement.AGREES]
    is_crowded = len(listed) - len(open_ones) > _MOST_TICKS
    strokes = map(_stroke, open_ones if is_crowded else listed)
    signed = tuple(
        one._replace(sign="") if one.sign == "+" and not document.edges else one for one in strokes
    )
    return (
        Spotlight(frozenset(document.nodes), strokes=signed, replaces=not is_crowded) if open_ones else None
    )


def result_rows(
    document: Document, place: int, threshold: float, tested: tuple[str, str] | None
) -> Iterator[Row | Section]:
    analysis, words = Analysis(document), Words(document.labels)
    yield from cautions(analysis)
    if not document.discovery.runs:
        yield from _before_any_run(analysis)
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
    result = proposals.result_graph(document, run, bound)
    actions: list[Action] = []
    if settled:
        label = f"Accept all {len(settled)} decided" + (f" (removes {removals})" if removals else "")
        actions.append(Edit(label, partial(proposals.accept, changes=settled)))
    if open_ones:
        pairs = [p.pair for p in open_ones]
        actions.append(Edit("Reject all", partial(proposals.reject, place=place, pairs=pairs)))
    if not run.stability:
        actions.append(RunSearch("Test the stability", with_stability=True))
    older = f"Run {place + 1} of {count}. " if place + 1 < (count := len(document.discovery.runs)) else ""
    yield Row(
        f"The data propose {counted(len(open_ones), 'change')}"
        if open_ones
        else "No change is left to decide",
        f"{older}{run_title(run)}: {counted(len(run.edges), 'edge')}, from {run.rows:,} rows. "
        "One run is a hypothesis, not a finding.",
        actions=tuple(actions),
        backdrop=_backdrop(document, listed),
        answer=True,
    )
    if hidden := len(compared) - len(listed):
        yield Row(
            f"{counted(hidden, 'edge')} below the stability threshold",
            "Not listed, and not accepted with the rest. Lower the threshold to see every edge.",
            Tone.WARNING,
        )
    yield from summary(analysis, run)
    yield from _possible_codes(analysis, run.nodes)
    if not settled:
        yield from _settling(document, place, bound, result, words)
    yield from guessed_directions(document)
    is_crowded = len(document.nodes) > _CROWDED and not groups.members(document)
    if is_crowded and not open_ones and len(tiers.groups(document)) > 1:
        grouping = Choose("Group by time tier", MenuItem.GROUP_BY_TIER)
        yield Row(
            "", "Groups make a large diagram easier to read, and change no result.", actions=(grouping,)
        )
    if tested and set(tested) <= bound.keys():
        yield _direction_row(analysis, tested, words)
    yield from discover_advice.wanted_changes(document, place, bound, words)
    yield from discover_advice.directions(document, place, bound, result, words)
    line = partial(_proposal_row, place=place, bound=bound, words=words, resampled=bool(run.stability))
    columns = (Column("Edge"), Column("Found in", "number")) if run.stability else (Column("Edge"),)
    for agreement, (_, sign, title) in _LOOKS.items():
        if group := sorted((p for p in listed if p.agreement is agreement), key=lambda p: -p.stability):
            yield Section(
                f"{sign} {title}",
                partial(map, line, group),
                size=0 if agreement is Agreement.AGREES and not run.stability else 10,
                count=len(group),
                columns=columns,
            )
    yield from discover_advice.experiments(result, words)
    yield _about(run, result)
