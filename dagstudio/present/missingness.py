"""Whether the effect can be recovered from data with gaps, in words."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from dagstudio.analysis import CausalAnalysis
from dagstudio.causal.missingness import Recovery
from dagstudio.causal.remedies import Method, Population, Way
from dagstudio.graph import Graph
from dagstudio.present.actions import Action, Choose, Edit, MenuItem
from dagstudio.present.rows import Row
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.words import Words
from dagstudio.project import indicators

WHY_MISSING = "Why is it missing?"
NOT_RECOVERED = "Not recovered from the gaps", Tone.IMPOSSIBLE
METHOD_TITLES = {
    Method.COMPLETE_ROWS: "Complete rows",
    Method.WEIGHTING: "Weighting",
    Method.IMPUTATION: "Imputation",
}
_HOW = {
    Method.COMPLETE_ROWS: "from the complete rows",
    Method.WEIGHTING: "by weighting",
    Method.IMPUTATION: "by imputation",
}
_SEE_WHY = Choose("See why", MenuItem.IDENTIFY_PANEL)


def ask_why(names: Collection[str]) -> Edit:
    label = WHY_MISSING if len(names) == 1 else "Why are they missing?"
    return Edit(label, partial(indicators.draw, variables=tuple(names)))


def _listed(names: Collection[str], words: Words, most: int | None) -> str:
    return words.names(names, most or 3)


def _either(options: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(options[:-1]), options[-1]]))


def how_text(ways: Collection[Way]) -> str:
    """Completes “The effect is recovered…”, with the ways that serve as many people as the first."""
    widest = next(iter(ways)).population
    methods = {way.method for way in ways if way.population is widest}
    return _either([text for method, text in _HOW.items() if method in methods])


def whom_text(way: Way, words: Words, most: int | None = 5) -> str:
    if way.population is Population.EVERYONE:
        return "everyone"
    return f"those who have {_listed(way.dropped, words, most)} recorded"


def steps_text(way: Way, words: Words, most: int = 1000) -> str:
    """All that an analyst would have to do."""
    steps = [f"Leave out the rows that lack {words.names(way.dropped, most)}."] if way.dropped else []
    for imputation in way.imputations:
        sources = words.names(imputation.needs, most) or "one another"
        steps.append(f"Impute {words.names(imputation.variables, most)} from {sources}.")
        if imputation.may_use:
            steps.append(f"It is safe to add {words.names(imputation.may_use, most)}.")
    for weight in way.weights:
        given = f", given {words.names(weight.given, most)}" if weight.given else ""
        steps.append(f"Weight by the chance of having {words.names(weight.variables, most)} recorded{given}.")
    return " ".join(steps) or "Every row can be used as it is."


def assumption_text(recovery: Recovery, words: Words, most: int | None = 5) -> str:
    if not recovery.assumed:
        return ""
    names = _listed(recovery.assumed, words, most)
    return f"The other measured variables are assumed to explain the gaps in {names}."


def _cause_text(recovery: Recovery, graph: Graph, words: Words) -> str:
    if recovery.blame is None:
        return "the gaps depend on values that are themselves missing"
    variable, hidden = recovery.blame.nodes[0], graph.indicated[recovery.blame.nodes[-1]]
    cause = "their own values" if variable == hidden else f"{words.name(variable)}, which has gaps too"
    return f"the gaps in {words.name(hidden)} are tied to {cause}"


def blame_sentence(recovery: Recovery, graph: Graph, words: Words, most: int = 5) -> str:
    cause = _cause_text(recovery, graph, words)
    route = f", by {words.path(recovery.blame, most + 1)}" if recovery.blame else ""
    return f"{cause[0].upper()}{cause[1:]}{route}."


def outcome_title(recovery: Recovery, graph: Graph, words: Words, most: int | None = 5) -> str:
    """With the set in use, and without the reason."""
    ways = recovery.own_ways
    if recovery.serves_everyone:
        whom = "everyone in the sample" if graph.roles.selected else "everyone"
        return f"The effect is recovered for {whom}, {how_text(ways)}"
    if ways:
        return f"The effect is recovered only for {whom_text(ways[0], words, most)}, {how_text(ways)}"
    if recovery.ways:
        return "The effect is not recovered with this set"
    return (
        "The effect cannot be recovered" if recovery.impossible else "We know of no way to recover the effect"
    )


def _spotlight(recovery: Recovery, graph: Graph, tone: Tone) -> Spotlight:
    if recovery.blame:
        return Spotlight.on(recovery.blame.nodes, recovery.blame.edges, recovery.blame.nodes[-1:], tone)
    own = {one.name for one in graph.indicators if one.variable in recovery.incomplete}
    return Spotlight.on(recovery.incomplete, (edge for edge in graph.edges if edge.head in own), own)


def _rescue(recovery: Recovery, words: Words) -> tuple[Action, ...]:
    if not (recovery.best and recovery.best.other_set):
        return ()
    names = recovery.best.adjusted
    label = f"Adjust for {words.names(names, 3)} instead" if names else "Adjust for nothing"
    return (Edit.adjusting(names, label),)


def means_text(recovery: Recovery, graph: Graph, words: Words, most: int | None) -> str:
    """What the best way for everyone needs, and what it takes for granted."""
    best, structure = recovery.own_ways[0], graph.structure
    uncaused = [
        one.variable
        for one in graph.indicators
        if one.variable in recovery.incomplete and not structure.adjacent(structure.index[one.name])
    ]
    if uncaused:
        names = _listed(uncaused, words, most)
        return f"With no cause drawn, the gaps in {names} are pure chance."
    if any(way.method is Method.COMPLETE_ROWS and way.population is best.population for way in recovery.ways):
        return ""
    if recovery.assumed or not best.needs:
        return ""
    model = "The weights need" if best.weights else "The imputation needs"
    return f"{model} {_listed(best.needs, words, most)}. Complete rows alone will not do."


def remedy_text(recovery: Recovery, words: Words) -> str:
    """Where the set in use does not serve everyone."""
    if recovery.best and recovery.best.other_set:
        return f"Another set recovers it for {whom_text(recovery.best, words)}."
    if recovery.impossible:
        return "No method gives it for everyone without a further assumption."
    return (
        "We know of no way to get it for everyone." if recovery.ways else "No other set that we tried helps."
    )


def recovery_row(recovery: Recovery, graph: Graph, words: Words, most: int | None = None) -> Row:
    """The verdict on the gaps, for an effect that would be identified without them.

    Without `most` it is for the bar, which has one line for the detail.
    """
    title, assumption = outcome_title(recovery, graph, words, most), assumption_text(recovery, words, most)
    if recovery.serves_everyone:
        details = list(filter(None, [means_text(recovery, graph, words, most), assumption]))
        return Row(
            f"Despite the gaps in {_listed(recovery.incomplete, words, most)}, {title[0].lower()}{title[1:]}.",
            " ".join(details if most else details[:1]),
            Tone.GOOD,
            _spotlight(recovery, graph, Tone.PLAIN),
            (Choose("See how", MenuItem.IDENTIFY_PANEL),),
        )
    rescue = _rescue(recovery, words)
    if recovery.own_ways:
        text, tone = f"{title}.", Tone.WARNING
    else:
        text, tone = (
            f"{title}: {_cause_text(recovery, graph, words)}.",
            Tone.BAD if rescue else Tone.IMPOSSIBLE,
        )
    detail = f"To blame: {words.path(recovery.blame, (most or 4) + 1)}." if recovery.blame else ""
    if most:
        detail = " ".join(filter(None, [detail, remedy_text(recovery, words), assumption]))
    return Row(text, detail, tone, _spotlight(recovery, graph, Tone.BAD), rescue or (_SEE_WHY,))


def allowing_for_gaps(
    row: Row, recovery: Recovery | None, graph: Graph, words: Words, most: int | None = None
) -> Row:
    """`row` says that the effect is identified, as if nothing were missing. It keeps its tick only if it may."""
    if recovery is None:
        return row
    if recovery.assumed == recovery.incomplete:
        assumption = assumption_text(recovery, words, most)
        is_replaceable = row.tone is Tone.GOOD and not most and not row.actions
        return replace(row, detail=assumption if is_replaceable else f"{row.detail} {assumption}".strip())
    gaps = recovery_row(recovery, graph, words, most)
    if gaps.tone is not Tone.GOOD:
        return gaps
    if most:
        return replace(row, text=f"{row.text} {gaps.text}", detail=f"{gaps.detail} {row.detail}".strip())
    if row.tone is Tone.GOOD and not row.actions:
        return replace(gaps, text=f"Unbiased: {gaps.text[0].lower()}{gaps.text[1:]}")
    return replace(row, detail=gaps.text)


def brief_loss(causal: CausalAnalysis) -> tuple[str, Tone] | None:
    """A few words, if the gaps spoil what a valid set would give."""
    recovery = causal.recovery
    if recovery is None or recovery.serves_everyone:
        return None
    if recovery.own_ways:
        return "Unbiased among the complete rows", Tone.WARNING
    return ("Biased by gaps", Tone.BAD) if recovery.ways else NOT_RECOVERED


def beyond_fixing(causal: CausalAnalysis) -> str:
    """What the gaps would still spoil once the recommended set is in use."""
    recovery = causal.recovery if causal.graph.indicators else None
    if recovery is None or recovery.serves_everyone:
        return ""
    if recovery.ways:
        return "Even then, the effect is recovered only among the complete rows."
    return "Even then, the effect is not recovered from the gaps."
