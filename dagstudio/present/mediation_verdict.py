"""The verdict on direct and indirect effects, where adjusting for another set would not change it."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from dagstudio.causal.mediation import Mediation
from dagstudio.causal.verdict import Reason
from dagstudio.graph import Edge, Kind, NodeSet
from dagstudio.present.actions import Action, Choose, Edit, MenuItem
from dagstudio.present.rows import Row
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.words import Words, counted
from dagstudio.project import questions

_SEE_WHY = Choose("See why", MenuItem.IDENTIFY_PANEL)


def effects_text(mediation: Mediation, words: Words, most: int = 3) -> str:
    kind = "interventional" if mediation.interventional else "natural"
    through = words.names(mediation.question.names(mediation.mediators), most)
    return f"the {kind} direct and indirect effects through {through}"


def mediation_row(mediation: Mediation, general: Row, words: Words, most: int | None) -> Row:
    """`general` words the same verdict as it would for a total effect."""
    verdict = mediation.verdict
    if verdict.valid:
        return _unbiased(mediation, words, most)
    if verdict.pinned or verdict.reason is not Reason.OPEN_PATH or verdict.path is None:
        return general
    if mediation.witnesses and not mediation.interventional:
        return _recanting(mediation, words, most)
    reason = f"{words.path(verdict.path, (most or 5) + 1)} cannot be closed"
    actions = (*_more_mediators(mediation, words), _SEE_WHY)
    if mediation.identifiable is False:
        detail = f"No set or formula gives {effects_text(mediation, words)}."
        return Row(f"Not identified: {reason}.", detail, Tone.IMPOSSIBLE, general.spotlight, actions)
    if not mediation.identifiable:
        detail = f"No way that DAG Studio knows gives {effects_text(mediation, words)}."
    elif mediation.direct_nodes:
        detail = "A longer formula identifies the effects, but DAG Studio does not estimate it."
    else:
        detail = "The diagram has no direct path, so the indirect effect is the total effect. Ask for that."
    return Row(f"No set can work: {reason}.", detail, Tone.IMPOSSIBLE, general.spotlight, actions)


def _unbiased(mediation: Mediation, words: Words, most: int | None) -> Row:
    question, effects = mediation.question, effects_text(mediation, words, most or 3)
    if names := question.names(mediation.adjusted):
        is_long = most is None and len(names) > 1 and len(words.names(names)) > 40
        listed = counted(len(names), "variable") if is_long else words.names(names, most or 4)
        text = f"Unbiased: adjusting for {listed} identifies {effects}."
    else:
        text = f"Nothing needs adjusting: no open path biases {effects}."
    if later := question.names(mediation.intermediate(mediation.adjusted)):
        detail = f"The estimate also allows for {words.names(later, 3)}, which the exposure affects."
    elif not mediation.direct_nodes:
        detail = "The diagram has no direct path, so it says that the direct effect is zero."
    else:
        detail = "The exposure and the mediators may interact."
    return Row(text, detail, Tone.GOOD)


def witness_spotlight(mediation: Mediation, witness: NodeSet) -> Spotlight:
    """The way to the witness, and its two ways on."""
    question, graph, mediators = mediation.question, mediation.question.structure, mediation.mediators
    ways = (
        graph.directed_path(question.exposures, witness, avoid=mediators),
        graph.directed_path(witness, mediators),
        graph.directed_path(witness, question.outcomes, avoid=mediators),
    )
    arrows = [Edge(graph.names[a], Kind.DIRECTED, graph.names[b]) for way in ways for a, b in pairwise(way)]
    return Spotlight.on(edges=arrows, ringed=question.names(witness), tone=Tone.BAD)


def _recanting(mediation: Mediation, words: Words, most: int | None) -> Row:
    question, witnesses = mediation.question, mediation.witnesses
    names = words.names(question.names(witnesses), most or 3)
    verb = "is a recanting witness" if witnesses.bit_count() == 1 else "are recanting witnesses"
    text = f"Not identified: {names} {verb}, on both a direct and an indirect path."
    actions = _more_mediators(mediation, words)
    if mediation.asking(mediation.mediators, interventional=True).recommended is None:
        detail = "No set gives the interventional effects either."
    else:
        detail = "The interventional effects are identified." if most else ""
        actions = (Edit("Use interventional effects", questions.interventional), *actions)
    lit = witness_spotlight(mediation, witnesses & -witnesses)
    return Row(text, detail, Tone.IMPOSSIBLE, lit, actions or (_SEE_WHY,))


def _more_mediators(mediation: Mediation, words: Words) -> tuple[Action, ...]:
    names = mediation.question.names
    if not (added := names(mediation.enlarged)):
        return ()
    is_short = len(added) == 1 and len(words.name(added[0])) <= 16
    label = (
        f"Add {words.name(added[0])} as a mediator" if is_short else f"Add {counted(len(added), 'mediator')}"
    )
    return (Edit(label, partial(questions.through, mediators=(*names(mediation.mediators), *added))),)


def meaning_rows(mediation: Mediation, words: Words) -> Iterator[Row]:
    names = mediation.question.names
    exposure, through = (
        words.names(names(mediation.question.exposures)),
        words.names(names(mediation.mediators)),
    )
    if mediation.interventional:
        yield Row(
            "Interventional direct effect",
            f"The effect of {exposure} if everyone's {through} were drawn from unexposed people with the same covariates.",
        )
        yield Row(
            "Interventional indirect effect",
            f"With everyone exposed, the effect of drawing {through} from the exposed instead of the unexposed. "
            "The two need not add up to the total effect.",
        )
    else:
        yield Row(
            "Natural direct effect",
            f"The effect of {exposure} if each person's {through} stayed as without it: E[Y(1, M(0)) − Y(0, M(0))].",
        )
        yield Row(
            "Natural indirect effect",
            f"With everyone exposed, the effect of the change that {exposure} makes in {through}: "
            "E[Y(1, M(1)) − Y(1, M(0))]. The two add up to the total effect.",
        )
