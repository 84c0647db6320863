"""The verdict in one sentence, with the change that would put it right."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import pairwise

from dagstudio.analysis import CausalAnalysis
from dagstudio.analysis.causal import NotPosed
from dagstudio.causal.path import Junction, Path
from dagstudio.causal.paths import opened_by
from dagstudio.causal.question import Question
from dagstudio.causal.strategies import Recommendation
from dagstudio.causal.verdict import Reason, Verdict
from dagstudio.drawing.figure import cycle_edges
from dagstudio.graph import CycleError, Edge, GraphError, GraphType, Kind
from dagstudio.graph.errors import joined
from dagstudio.present.actions import Choose, Edit, MenuItem
from dagstudio.present.cells import Chain
from dagstudio.present.designs import odds_ratio_row, with_transport
from dagstudio.present.listed_sources import with_sources
from dagstudio.present.mediation_verdict import mediation_row
from dagstudio.present.missingness import allowing_for_gaps, beyond_fixing, brief_loss
from dagstudio.present.no_effect import ZERO, link_name, zero_text
from dagstudio.present.rows import Row
from dagstudio.present.sequential import WHY_NOT_ONE_SET
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.words import PATH_KINDS, Words, counted, shortened
from dagstudio.project.question import effect_name

INSTRUMENT_ASSUMPTION = (
    "An instrument needs one assumption beyond the graph: either the effect is the same for everyone, or the "
    "instrument moves no one's exposure the opposite way, and then it gives the effect among those it moves."
)
_SEARCHED_AT_ONCE = 8  # variables; with more, looking past adjustment could hold up an edit
_GLANCE = 44  # characters of names that a button or a headline can take


def path_row(path: Path, words: Words, tone: Tone) -> Row:
    return Row(words.path(path), words.state(path), tone, Spotlight.on_path(path, tone))


def with_descents(spotlight: Spotlight, path: Path, question: Question) -> Spotlight:
    """Also lights the arrows from each collider down to the descendant that opens it."""
    structure, edges = question.structure, set(spotlight.edges)
    for junction in path.junctions if question.is_dag else ():
        if junction.opened_by and junction.opened_by in spotlight.ringed - {junction.node}:
            ends = (structure.encode([name]) for name in (junction.node, junction.opened_by))
            names = [structure.names[node] for node in structure.directed_path(*ends)]
            edges.update(Edge(tail, Kind.DIRECTED, head) for tail, head in pairwise(names))
    return Spotlight.on(spotlight.nodes, edges, spotlight.ringed, spotlight.tone)


def path_line(path: Path, words: Words, tone: Tone, closers: Iterable[str] = ()) -> Row:
    """As a line of a table. Where no node decides the path yet, the first of `closers` that could is marked."""
    row = path_row(path, words, tone)
    deciding = [junction.node for junction in path.deciders]
    passable = {junction.node for junction in path.junctions}
    if not deciding and (closer := next((name for name in closers if name in passable), None)):
        deciding = [closer]
        row = replace(
            row,
            detail=f"{row.detail} Adjusting for {words.name(closer)} would close it.",
            spotlight=Spotlight.on(path.nodes, path.edges, deciding, tone),
        )
    return replace(row, cells=(Chain.of(path, words, deciding),))


def at_a_glance(names: Collection[str], words: Words, noun: str = "variable") -> str:
    """The names if they are few and short, and otherwise their number."""
    listed = words.names(names)
    return (
        listed
        if len(names) == 1 or (len(names) <= 4 and len(listed) <= _GLANCE)
        else counted(len(names), noun)
    )


def given_text(names: Collection[str], words: Words) -> str:
    """For a narrow column."""
    listed = words.set(names)
    return shortened(listed, 16) if len(names) == 1 or len(listed) <= 16 else counted(len(names), "variable")


def way_text(recommendation: Recommendation, words: Words) -> str:
    """Completes “The effect is had…”."""
    names = at_a_glance(recommendation.variables, words)
    given = at_a_glance(recommendation.given, words)
    if recommendation.strategy == "adjustment":
        return f"by adjusting for {names}" if names else "with no adjustment"
    if recommendation.stages:
        return "by the g-formula, with a set for each time"
    if recommendation.strategy == "formula":
        return f"within levels of {given} by a general formula" if given else "by a general formula"
    way = (
        f"by the instrument {names}"
        if recommendation.strategy == "iv"
        else f"through the front door, by {names}"
    )
    return f"{way}, given {given}" if given else way


def recommendation_row(recommendation: Recommendation, question: Question, words: Words) -> Row:
    """The words for a strategy that works, wherever they appear."""
    way = way_text(recommendation, words)
    lit = Spotlight.on(question.names(question.ends), ringed=recommendation.variables + recommendation.given)
    # Within levels of something that the exposure affects, the outcome can follow it even with no causal path.
    is_zero = question.has_no_effect and not (recommendation.strategy == "formula" and recommendation.given)
    if is_zero and recommendation.strategy != "adjustment":
        return Row(f"No causal path: {ZERO.lower()}", "No usable set could test that.", Tone.PLAIN, lit)
    if recommendation.strategy == "iv":
        return Row(
            f"Identified only {way}, with one more assumption", INSTRUMENT_ASSUMPTION, Tone.WARNING, lit
        )
    if not question.representative_sample:
        detail = "Selection is linked to the outcome, so the population's effect is not recovered from this sample alone."
        return Row(f"Identified among the selected only, {way}", detail, Tone.WARNING, lit)
    if is_zero:
        return Row(f"Identified {way}", zero_text(question, words), Tone.GOOD, lit)
    detail = (
        "Despite the selection, this recovers the effect for the whole population."
        if question.selected
        else ""
    )
    return Row(f"Identified {way}", detail, Tone.GOOD, lit)


def awaits_search(causal: CausalAnalysis) -> bool:
    """Whether no set works, and the graph is too large to look for another way between two frames."""
    try:
        return len(causal.graph.nodes) > _SEARCHED_AT_ONCE and _may_have_another_way(causal)
    except GraphError:
        return False


def _may_have_another_way(causal: CausalAnalysis) -> bool:
    verdict = causal.verdict
    settled = verdict.reason in (Reason.VALID, Reason.SELECTION, Reason.UNDECIDED)
    return causal.effect == "total" and verdict.fix is None and not settled


def verdict_row(
    causal: CausalAnalysis, words: Words, most: int | None = None, found: Recommendation | None = None
) -> Row:
    """The verdict on the current set, with the recommendation.

    With `most`, it is written out in full, with that many names to a list. Without, it is for the bar: it
    counts names that would not fit and, where `awaits_search`, knows of no other way until one is `found`.
    The bar also allows for the sources that Ask lists.
    """
    try:
        row = _from_one_table(causal, words, most, found)
        if causal.question.has_no_effect and not causal.verdict.valid and ZERO.lower() not in row.text:
            row = replace(row, detail=f"{zero_text(causal.question, words)} {row.detail}".strip())
        return row if most else with_sources(row, causal)
    except CycleError as error:
        ring = " → ".join(map(words.name, [*error.cycle[:8], error.cycle[0]]))
        return Row(
            f"The arrows form a cycle: {ring}.",
            "Delete or reverse one of them. If the feedback is real, unroll it over time.",
            Tone.WARNING,
            Spotlight.on(edges=cycle_edges(list(error.cycle)), tone=Tone.WARNING),
            (Choose("Unroll over time…", MenuItem.UNROLL),),
        )
    except GraphError as error:
        return Row(str(error), tone=Tone.PLAIN if isinstance(error, NotPosed) else Tone.WARNING)


def _from_one_table(
    causal: CausalAnalysis, words: Words, most: int | None, found: Recommendation | None
) -> Row:
    row = with_transport(headline(causal.posed(), causal.verdict, words, most), causal, words)
    if causal.verdict.fix is not None:
        return replace(row, detail=row.detail or beyond_fixing(causal), actions=_fixes(causal, words))
    if causal.mediation:
        row = mediation_row(causal.mediation, row, words, most)
    if causal.verdict.reason in (Reason.VALID, Reason.SELECTION):
        return allowing_for_gaps(row, causal.recovery, causal.graph, words, most)
    if causal.mediation or not _may_have_another_way(causal):
        return row
    if by_odds := odds_ratio_row(causal, words, most or 5):
        return by_odds
    if found is None and most is None and awaits_search(causal):
        return replace(row, detail="Looking for another way…")
    return _past_adjustment(row, causal, found or causal.strategies.recommendation, words, most)


def brief_verdict(causal: CausalAnalysis) -> tuple[str, Tone]:
    """A few words, for a table or a hint."""
    try:
        verdict = causal.verdict
    except NotPosed:
        return "No outcome yet" if causal.graph.roles.exposures else "No exposure yet", Tone.MUTED
    except GraphError:
        return "Cannot be analysed", Tone.WARNING
    if verdict.reason in (Reason.VALID, Reason.SELECTION) and (loss := brief_loss(causal)):
        return loss
    if verdict.valid:
        return "Unbiased", Tone.GOOD
    if verdict.fix is None and not causal.question.adjusted and causal.question.has_no_effect:
        return f"No {link_name(causal.question)}", Tone.PLAIN
    if verdict.fix is None and not causal.question.adjusted and causal.strategies.stages:
        return "By the g-formula", Tone.GOOD
    if causal.transport:
        return "Carried to the target", Tone.GOOD
    if verdict.reason is Reason.SELECTION:
        return "Unbiased among the selected", Tone.WARNING
    if (by_odds := odds_ratio_row(causal, Words())) and by_odds.tone is Tone.WARNING:
        return "Odds ratio only", Tone.WARNING
    return (
        ("Biased", Tone.BAD)
        if verdict.fix is not None or verdict.pinned
        else ("No set can work", Tone.IMPOSSIBLE)
    )


def _past_adjustment(
    row: Row, causal: CausalAnalysis, recommendation: Recommendation, words: Words, most: int | None
) -> Row:
    question, verdict = causal.question, causal.verdict
    reason = _reason(question, verdict, words, most or 5)
    if question.has_no_effect:
        if question.adjusted:
            return replace(row, actions=(Edit.adjusting((), "Adjust for nothing"),))
        detail = f"No usable set could test that: {reason}."
        return Row(f"No causal path: {ZERO.lower()}.", detail, Tone.PLAIN, row.spotlight)
    if recommendation.strategy is None:
        if recommendation.impossible and not verdict.pinned:
            detail = "No set, front door or formula removes the bias."
            why = Choose("See why", MenuItem.IDENTIFY_PANEL)
            return replace(row, text=f"Not identified: {reason}.", detail=detail, actions=(why,))
        return row
    way = recommendation_row(recommendation, question, words)
    no_set = "No set works with these pins" if verdict.pinned else "No adjustment set works"
    if question.adjusted:  # The estimate goes by the chosen set until it is dropped.
        text = f"Biased: {no_set.lower()}. The effect is {way.text[0].lower()}{way.text[1:]}."
        return Row(text, "", Tone.BAD, row.spotlight, (Edit.adjusting((), "Adjust for nothing"),))
    how = Choose("See how", MenuItem.IDENTIFY_PANEL)
    detail = WHY_NOT_ONE_SET if recommendation.stages else f"{no_set}: {reason}."
    row = replace(way, text=f"{way.text}.", detail=detail, actions=(how,))
    return allowing_for_gaps(row, causal.recovery_by(recommendation), causal.graph, words, most)


def _change_label(adjusted: frozenset[str], names: Collection[str], words: Words) -> str:
    added, dropped = set(names) - adjusted, adjusted.difference(names)
    if added and dropped:
        return f"Adjust for {at_a_glance(names, words, 'recommended variable')} instead"
    if added:
        verb = "Also adjust" if adjusted else "Adjust"
        return f"{verb} for {at_a_glance(added, words, 'recommended variable')}"
    return f"Stop adjusting for {at_a_glance(dropped, words)}"


def _fixes(causal: CausalAnalysis, words: Words) -> tuple[Edit, ...]:
    """The recommended set and, for a user who has begun another, the least change that mends theirs."""
    adjusted, least = causal.graph.roles.adjusted, set(causal.verdict.fix or ())
    names = causal.strategies.recommendation.variables
    if not adjusted or least == set(names):
        return (Edit.adjusting(names, _change_label(adjusted, names, words)),)
    if least - adjusted and adjusted - least:
        mend = f"Change {counted(len(least ^ adjusted), 'variable')}"
    else:
        verb = "Add" if least - adjusted else "Drop"
        mend = f"{verb} {at_a_glance(least ^ adjusted, words)}"
    return Edit.adjusting(names, "Use the recommended set"), Edit.adjusting(least, f"{mend} only")


def headline(question: Question, verdict: Verdict, words: Words, most: int | None = None) -> Row:
    """About adjustment alone."""
    roles = question.graph.roles
    if verdict.valid:
        return _unbiased(question, verdict, words, most)
    reason = _reason(question, verdict, words, most or 5)
    blamed = [name for name in (verdict.node, verdict.ancestor) if name]
    spotlight = Spotlight.on(roles.exposures | roles.outcomes, verdict.undecided, blamed, Tone.BAD)
    if path := verdict.path or _collider_path(question, verdict):
        spotlight = with_descents(Spotlight.on_path(path, Tone.BAD), path, question)
    if verdict.reason is Reason.SELECTION:
        detail = "The set closes every biasing path, but the population's effect may differ."
        return Row(f"Unbiased among the selected only: {reason}.", detail, Tone.WARNING, spotlight)
    if verdict.pinned:
        see_pins = Choose("See the pins", MenuItem.IDENTIFY_PANEL)
        return Row(f"Biased: {reason}.", "No set works with these pins.", Tone.BAD, spotlight, (see_pins,))
    if verdict.fix is None:
        if verdict.reason is Reason.UNDECIDED:
            return Row(
                f"No set can work yet: {reason}.", "Decide it from what you know.", Tone.IMPOSSIBLE, spotlight
            )
        detail = "Whatever observed variables you adjust for, some bias remains."
        why = Choose("See why", MenuItem.IDENTIFY_PANEL)
        return Row(f"No set can work: {reason}.", detail, Tone.IMPOSSIBLE, spotlight, (why,))
    return Row(f"Biased: {reason}.", "", Tone.BAD, spotlight)


def _unbiased(question: Question, verdict: Verdict, words: Words, most: int | None) -> Row:
    roles = question.graph.roles
    effect = f"the {effect_name(question.effect)} effect of {words.names(roles.exposures, 3)} on {words.names(roles.outcomes, 3)}"
    if roles.adjusted:
        names = words.names(roles.adjusted, most) if most else at_a_glance(roles.adjusted, words)
        text = f"Unbiased: adjusting for {names} identifies {effect}."
    else:
        text = f"Nothing needs adjusting: no open path biases {effect}."
    if verdict.no_effect:
        detail = (
            f"The diagram has no {link_name(question)} between them, so it says that this effect is zero."
        )
    elif question.effect == "direct":
        detail = "By the single-door criterion, which assumes linear effects with no interaction."
    elif not question.is_dag:
        detail = f"This holds in every graph that the {question.graph.type.upper()} stands for."
    elif verdict.backdoor_criterion:
        detail = "This meets Pearl's back-door criterion too."
    else:
        detail = "Valid by the adjustment criterion, though not by Pearl's stricter back-door criterion."
    return Row(text, detail, Tone.GOOD)


def _collider_path(question: Question, verdict: Verdict) -> Path | None:
    """Where the mediator at fault is a collider too, as birth weight is."""
    is_mediator = verdict.reason in (Reason.MEDIATOR, Reason.MEDIATOR_DESCENDANT)
    return opened_by(question, verdict.node) if is_mediator else None


def _opener(collider: Junction, question: Question, words: Words) -> str:
    act = "selection" if collider.opened_by in question.graph.roles.selected else "conditioning"
    if collider.opened_by == collider.node:
        return f"{act} on the collider {words.name(collider.node)}"
    return f"{act} on {words.name(collider.opened_by)}, a descendant of the collider {words.name(collider.node)},"


def _reason(question: Question, verdict: Verdict, words: Words, most: int) -> str:
    node, ancestor, path = words.name(verdict.node), words.name(verdict.ancestor), verdict.path
    drawn = words.path(path, most + 1) if path else ""
    if verdict.reason is Reason.OPEN_PATH and path:
        if verdict.needed:
            return f"{words.name(verdict.needed)} is needed to close one path, but as a collider it opens {drawn}"
        if verdict.at_best:
            return f"closing some paths opens others, such as {drawn}"
        if path.deciders:
            return f"{_opener(path.deciders[0], question, words)} opens {drawn}"
        return f"the {'indirect' if path.kind == 'causal' else PATH_KINDS[path.kind]} path {drawn} is open"
    doubt = "point either way" if question.graph.type is GraphType.PDAG else "hide a common cause"
    conditioned = "selected on" if verdict.node in question.graph.roles.selected else "adjusted for"
    harm = "blocks part of the effect"
    if opened := _collider_path(question, verdict):
        harm += f" and opens the collider path {words.path(opened, most + 1)}"
    return {
        Reason.MEDIATOR: f"{node} is a mediator and is {conditioned}, which {harm}",
        Reason.OUTCOME_DESCENDANT: f"{node} is {conditioned} and descends from the outcome, which distorts the effect by itself",
        Reason.MEDIATOR_DESCENDANT: f"{node} is {conditioned} and descends from the mediator {ancestor}, which {harm}",
        Reason.POSSIBLE_DESCENDANT: f"{node} is {conditioned} and may lie on a causal path or descend from one",
        Reason.UNOBSERVED: f"{node} is unobserved, so no analysis can use it",
        Reason.CONDITIONED_END: f"{node} is {conditioned}, but it is also an exposure or outcome",
        Reason.UNDECIDED: f"{joined(map(words.edge, verdict.undecided), 3)} may {doubt}",
        Reason.SELECTION: f"selection on {node} is linked to the outcome by {drawn}",
    }[verdict.reason]
