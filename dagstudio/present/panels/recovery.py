"""The Identify panel's part on missing values."""

from collections.abc import Iterator
from dataclasses import replace

from dagstudio.analysis import CausalAnalysis
from dagstudio.causal.missingness import Recovery
from dagstudio.causal.remedies import Method, Population, Way
from dagstudio.graph import Graph
from dagstudio.present import missingness
from dagstudio.present.actions import Edit
from dagstudio.present.cells import Column
from dagstudio.present.rows import Parts, Row, Section
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.verdict import path_line
from dagstudio.present.words import Words
from dagstudio.project.indicators import indicator_of

_NOT_VALID = {
    Method.COMPLETE_ROWS: "Leaving out the incomplete rows is a selection that may bias the effect.",
    Method.WEIGHTING: "The chance of being recorded cannot be learnt from what is recorded.",
    Method.IMPUTATION: "The recorded values are no guide to the missing ones, whatever else is known.",
}


def with_recovery(parts: Parts, causal: CausalAnalysis, words: Words) -> Parts:
    """`parts` open with their answer, as if nothing were missing. A drawn indicator has the first word."""
    recovery, graph = causal.recovery, causal.graph
    if recovery is None:
        yield from parts
    elif recovery.assumed == recovery.incomplete:
        yield from parts
        yield Section("Missing values", lambda: [_assumption_row(recovery, words)])
    else:
        yield _answer(recovery, graph, words)
        yield from _sections(recovery, graph, words)
        if recovery.assumed and recovery.ways:
            yield _assumption_row(recovery, words)
        for part in parts:
            if isinstance(part, Row) and part.answer:
                text = f"If nothing were missing: {part.text[0].lower()}{part.text[1:]}"
                tone = part.tone if recovery.serves_everyone else Tone.PLAIN
                yield replace(part, text=text, detail="", tone=tone, answer=False)
            elif isinstance(part, Section) and not recovery.ways:
                yield replace(part, size=0)
            else:
                yield part


def _answer(recovery: Recovery, graph: Graph, words: Words) -> Row:
    verdict = missingness.recovery_row(recovery, graph, words)
    if recovery.serves_everyone:
        detail = missingness.means_text(recovery, graph, words, 5)
    else:
        detail = (
            f"{missingness.blame_sentence(recovery, graph, words)} {missingness.remedy_text(recovery, words)}"
        )
    return replace(
        verdict,
        text=missingness.outcome_title(recovery, graph, words),
        detail=detail,
        actions=tuple(action for action in verdict.actions if isinstance(action, Edit)),
        answer=True,
        backdrop=verdict.spotlight if recovery.blame else None,
    )


def _assumption_row(recovery: Recovery, words: Words) -> Row:
    return Row(
        "",
        f"{missingness.assumption_text(recovery, words)} If you know the reasons, draw them.",
        spotlight=Spotlight.on(ringed=recovery.assumed),
        actions=(missingness.ask_why(recovery.assumed),),
    )


def _sections(recovery: Recovery, graph: Graph, words: Words) -> Iterator[Section]:
    ways = list(way_rows(recovery, graph, words))
    yield Section("Ways past the gaps", lambda: ways, columns=(Column("Way"), Column("Gives the effect for")))
    if blame := recovery.blame:
        line = replace(path_line(blame, words, Tone.BAD), detail="No recorded variable closes this path.")
        yield Section("Path to blame", lambda: [line], columns=(Column("Path"),))


def way_rows(recovery: Recovery, graph: Graph, words: Words) -> Iterator[Row]:
    """The valid ways, best first, and then the methods that are not valid."""
    for way in recovery.ways:
        yield _way_row(way, graph, words)
    for method, reason in _NOT_VALID.items():
        if all(way.method is not method for way in recovery.ways):
            # A method can also be absent because a simpler one leaves it nothing to do.
            is_ruled_out = method is Method.COMPLETE_ROWS or not recovery.assumed
            if is_ruled_out and not (recovery.serves_everyone and recovery.own_ways[0].dropped):
                yield Row("", reason, Tone.BAD, cells=(missingness.METHOD_TITLES[method], "Not justified"))


def _way_row(way: Way, graph: Graph, words: Words) -> Row:
    title, detail = missingness.METHOD_TITLES[way.method], missingness.steps_text(way, words)
    adjusting = f"Adjust for {words.names(way.adjusted) or 'nothing'}"
    if way.other_set:
        title += ", with another set"
    if way.other_set or way.adjusted:
        detail += f" {adjusting}."
    everyone = way.population is Population.EVERYONE
    handled = set(way.dropped).union(
        *(one.variables for one in way.imputations), *(one.variables for one in way.weights)
    )
    own = set(filter(None, (indicator_of(graph, name) for name in handled)))
    return Row(
        "",
        detail,
        Tone.GOOD if everyone else Tone.WARNING,
        Spotlight.on(handled | own, (edge for edge in graph.edges if edge.head in own), way.needs),
        (Edit.adjusting(way.adjusted, "Use this set"),) if way.other_set else (),
        cells=(title, "Everyone" if everyone else "Only some"),
    )
