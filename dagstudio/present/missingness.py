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


def blame_text(recovery: Recovery, graph: Graph, words: Words, most: int = 5) -> str:
    """A clause on the path to blame."""
    path = recovery.blame
    if path is None:
        return "the gaps depend on values that are themselves missing"
    variable, hidden = path.nodes[0], graph.indicated[path.nodes[-1]]
    cause = "their own values" if variable == hidden else f"{words.name(variable)}, which has gaps too"
    return f"the gaps in {words.name(hidden)} are tied to {cause}, by {words.path(path, most + 1)}"


def blame_sentence(recovery: Recovery, graph: Graph, words: Words, most: int = 5) -> str:
    reason = blame_text(recovery, graph, words, most)
    return f"{reason[0].upper()}{reason[1:]}."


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


def loss_text(recovery: Recovery, graph: Graph, words: Words, most: int = 5) -> str:
    """The sentence for a recovery that has no way with the set in use."""
    return f"{outcome_title(recovery, graph, words)}: {blame_text(recovery, graph, words, most)}."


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


def _means_text(recovery: Recovery, graph: Graph, words: Words, most: int | None) -> str:
    """What the best way for everyone needs, and what it takes for granted."""
    best, structure = recovery.own_ways[0], graph.structure
    uncaused = [
        one.name
        for one in graph.indicators
        if one.variable in recovery.incomplete and not structure.adjacent(structure.index[one.name])
    ]
    if uncaused:
        names = _listed(uncaused, words, most)
        return f"Nothing points into {names}, so the diagram puts those gaps down to pure chance."
    if any(way.method is Method.COMPLETE_ROWS and way.population is best.population for way in recovery.ways):
        return ""
    if recovery.assumed or not best.needs:
        return ""
    model = "The weights need" if best.weights else "The imputation needs"
    return f"{model} {_listed(best.needs, words, most)}. The complete rows alone will not do."


def recovery_row(recovery: Recovery, graph: Graph, words: Words, most: int | None = None) -> Row:
    """The verdict on the gaps, for an effect that would be identified without them."""
    ways, rescue = recovery.own_ways, _rescue(recovery, words)
    assumption = assumption_text(recovery, words, most)
    if rescue and recovery.best:
        remedy = f"Another set recovers it for {whom_text(recovery.best, words, most)}."
    elif recovery.impossible:
        remedy = "No method gives it for everyone without a further assumption."
    else:
        remedy = "We know of no way to get it for everyone." if ways else "No adjustment set helps."
    if not ways:
        tone = Tone.BAD if rescue else Tone.IMPOSSIBLE
        text = loss_text(recovery, graph, words, most or 5)
        return Row(text, remedy, tone, _spotlight(recovery, graph, Tone.BAD), rescue or (_SEE_WHY,))
    title = outcome_title(recovery, graph, words, most)
    if not recovery.serves_everyone:
        # The bar has one line for the detail, beside its button.
        further = [remedy, assumption] if most else []
        detail = " ".join(filter(None, [blame_sentence(recovery, graph, words, most or 5), *further]))
        return Row(
            f"{title}.", detail, Tone.WARNING, _spotlight(recovery, graph, Tone.BAD), rescue or (_SEE_WHY,)
        )
    return Row(
        f"Despite the gaps in {_listed(recovery.incomplete, words, most)}, {title[0].lower()}{title[1:]}.",
        " ".join(filter(None, [_means_text(recovery, graph, words, most), assumption])),
        Tone.GOOD,
        _spotlight(recovery, graph, Tone.PLAIN),
        (Choose("See how", MenuItem.IDENTIFY_PANEL),),
    )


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
        return replace(row, text=f"{row.text} {gaps.text}", detail=f"{row.detail} {gaps.detail}".strip())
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
    return ("Biased by gaps", Tone.BAD) if recovery.ways else ("Not recovered from the gaps", Tone.IMPOSSIBLE)


def beyond_fixing(causal: CausalAnalysis) -> str:
    """What the gaps would still spoil once the recommended set is in use."""
    recovery = causal.recovery if causal.graph.indicators else None
    if recovery is None or recovery.serves_everyone:
        return ""
    if recovery.ways:
        return "Even then, the effect is recovered only among the complete rows."
    return "Even then, the effect is not recovered from the gaps."
