"""The verdict in one sentence, with the change that would put it right."""

from dagstudio.analysis import CausalAnalysis
from dagstudio.analysis.causal import NotPosed
from dagstudio.causal.path import Path
from dagstudio.causal.question import Question
from dagstudio.causal.verdict import Reason, Verdict
from dagstudio.drawing.figure import cycle_edges
from dagstudio.graph import CycleError, GraphError, GraphType
from dagstudio.graph.errors import joined
from dagstudio.present.actions import Choose, Edit, MenuItem
from dagstudio.present.rows import Row
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.words import PATH_KINDS, Words, counted


def path_row(path: Path, words: Words, tone: Tone) -> Row:
    return Row(words.path(path), words.state(path), tone, Spotlight.on_path(path, tone))


def verdict_row(causal: CausalAnalysis, words: Words, most: int = 5) -> Row:
    """What the bar above the canvas says. `most` bounds its lists of names."""
    try:
        return headline(causal.posed(), causal.verdict, words, most)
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


def brief_verdict(causal: CausalAnalysis) -> tuple[str, Tone]:
    """A few words, for a table or a hint."""
    try:
        verdict = causal.verdict
    except NotPosed:
        return "No outcome yet" if causal.graph.roles.exposures else "No exposure yet", Tone.MUTED
    except GraphError:
        return "Cannot be analysed", Tone.WARNING
    if verdict.valid:
        return "Unbiased", Tone.GOOD
    if verdict.reason is Reason.SELECTION:
        return "Unbiased among the selected", Tone.WARNING
    return (
        ("Biased", Tone.BAD)
        if verdict.fix is not None or verdict.pinned
        else ("No set can work", Tone.IMPOSSIBLE)
    )


def headline(question: Question, verdict: Verdict, words: Words, most: int = 5) -> Row:
    roles = question.graph.roles
    if verdict.valid:
        return _unbiased(question, verdict, words, most)
    reason = _reason(question, verdict, words, most)
    blamed = [name for name in (verdict.node, verdict.ancestor) if name]
    spotlight = Spotlight.on(roles.exposures | roles.outcomes, verdict.undecided, blamed, Tone.BAD)
    spotlight = Spotlight.on_path(verdict.path, Tone.BAD) if verdict.path else spotlight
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
        other_ways = (
            (Choose("Other strategies", MenuItem.IDENTIFY_PANEL),) if question.effect == "total" else ()
        )
        return Row(f"No set can work: {reason}.", detail, Tone.IMPOSSIBLE, spotlight, other_ways)
    added, dropped = set(verdict.fix) - roles.adjusted, roles.adjusted - set(verdict.fix)
    if added and dropped:
        label = f"Adjust for {words.names(verdict.fix, 4)} instead"
    elif added:
        label = f"{'Also adjust' if roles.adjusted else 'Adjust'} for {words.names(added, 4)}"
    else:
        label = f"Stop adjusting for {words.names(dropped, 3)}"
    if len(label) > 64:
        label = (
            f"Adjust for the suggested {counted(len(verdict.fix), 'variable')}"
            if verdict.fix
            else "Adjust for nothing"
        )
    return Row(f"Biased: {reason}.", "", Tone.BAD, spotlight, (Edit.adjusting(verdict.fix, label),))


def _unbiased(question: Question, verdict: Verdict, words: Words, most: int) -> Row:
    roles = question.graph.roles
    effect = f"the {question.effect} effect of {words.names(roles.exposures, 3)} on {words.names(roles.outcomes, 3)}"
    if roles.adjusted:
        text = f"Unbiased: adjusting for {words.names(roles.adjusted, most)} identifies {effect}."
    else:
        text = f"Nothing needs adjusting: no open path biases {effect}."
    if verdict.no_effect:
        link = "arrow" if question.effect == "direct" else "causal path"
        detail = f"The diagram has no {link} between them, so it says that this effect is zero."
    elif question.effect == "direct":
        detail = "By the single-door criterion, which assumes that effects are linear."
    elif not question.is_dag:
        detail = f"This holds in every graph that the {question.graph.type.upper()} stands for."
    elif verdict.backdoor_criterion:
        detail = "This meets Pearl's back-door criterion too."
    else:
        detail = "Valid by the adjustment criterion, though not by Pearl's stricter back-door criterion."
    return Row(text, detail, Tone.GOOD)


def _reason(question: Question, verdict: Verdict, words: Words, most: int) -> str:
    node, ancestor, path = words.name(verdict.node), words.name(verdict.ancestor), verdict.path
    drawn = words.path(path, most + 1) if path else ""
    if verdict.reason is Reason.OPEN_PATH and path:
        if (
            path.deciders
            and verdict.fix is None
            and not verdict.pinned
            and path.deciders[0].opened_by not in question.graph.roles.selected
        ):
            return f"{words.name(path.deciders[0].node)} is needed to close one path, but as a collider it opens {drawn}"
        if path.deciders:
            cause = words.junction(path.deciders[0])
            return f"{cause}{',' if ', a descendant' in cause else ''} opens {drawn}"
        return f"the {'indirect' if path.kind == 'causal' else PATH_KINDS[path.kind]} path {drawn} is open"
    doubt = "point either way" if question.graph.type is GraphType.PDAG else "hide a common cause"
    conditioned = "selected on" if verdict.node in question.graph.roles.selected else "adjusted for"
    return {
        Reason.MEDIATOR: f"{node} is a mediator and is {conditioned}, which blocks part of the effect",
        Reason.OUTCOME_DESCENDANT: f"{node} is {conditioned} and descends from the outcome, which distorts the effect by itself",
        Reason.MEDIATOR_DESCENDANT: f"{node} is {conditioned} and descends from the mediator {ancestor}, which blocks part of the effect",
        Reason.POSSIBLE_DESCENDANT: f"{node} is {conditioned} and may lie on a causal path or descend from one",
        Reason.UNOBSERVED: f"{node} is unobserved, so no analysis can use it",
        Reason.CONDITIONED_END: f"{node} is {conditioned}, but it is also an exposure or outcome",
        Reason.UNDECIDED: f"{joined(map(words.edge, verdict.undecided), 3)} may {doubt}",
        Reason.SELECTION: f"selection on {node} is linked to the outcome by {drawn}",
    }[verdict.reason]
