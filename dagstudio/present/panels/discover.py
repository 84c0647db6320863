"""The Discover panel: what a run proposes."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from dagstudio.analysis import Analysis
from dagstudio.causal import views
from dagstudio.causal.equivalence import edges_of
from dagstudio.causal.orientation import Pattern
from dagstudio.discovery import causal_learn
from dagstudio.graph import Edge, Graph, GraphType, Kind
from dagstudio.present.actions import (
    Action,
    Edit,
    Show,
    TestDirection,
)
from dagstudio.present.cells import Column
from dagstudio.present.panels import discover_advice
from dagstudio.present.panels.cautions import cautions
from dagstudio.present.rows import Row, Section
from dagstudio.present.searches import experiments_text, run_title, score_text
from dagstudio.present.spotlight import Spotlight, Stroke, Tone
from dagstudio.present.words import Words, counted, p_text
from dagstudio.project import Document, mechanisms, proposals
from dagstudio.project.proposals import Agreement, Proposal
from dagstudio.project.settings import Run

_MOST_TICKS = 25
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


def summary(analysis: Analysis, run: Run) -> Iterator[Row]:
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
    result = proposals.result_graph(document, run, bound)
    own = Show(
        f"View as a {'PAG' if run.type is GraphType.PAG else 'CPDAG' if run.type is GraphType.PDAG else 'DAG'}",
        result,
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
    # With nothing drawn every edge is new, and in a large diagram most agree. A sign on each would hide the rest.
    unsaid = "+" if not document.edges else "✓" if len(listed) - len(open_ones) > _MOST_TICKS else None
    strokes = [s._replace(sign="") if s.sign == unsaid else s for s in map(_stroke, listed)]
    backdrop = (
        Spotlight(frozenset(document.nodes), strokes=tuple(strokes), replaces=True) if open_ones else None
    )
    yield Row(
        f"The data propose {counted(len(open_ones), 'change')}"
        if open_ones
        else "No change is left to decide",
        f"{run_title(run)}: {counted(len(run.edges), 'edge')}, from {run.rows:,} rows. "
        + " ".join(
            filter(None, [score_text(run), experiments_text(run), "One run is a hypothesis, not a finding."])
        ),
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
    yield from summary(analysis, run)
    if tested and set(tested) <= bound.keys():
        yield _direction_row(analysis, tested, words)
    yield from discover_advice.wanted_changes(document, place, bound, words)
    yield from discover_advice.directions(document, place, bound, result, words)
    yield from discover_advice.experiments(result, words)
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
