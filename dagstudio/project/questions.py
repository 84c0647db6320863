"""Adding, naming and choosing among a document's questions."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from dagstudio.graph import DagStudioError
from dagstudio.graph.errors import joined
from dagstudio.project import edits
from dagstudio.project.model import Document
from dagstudio.project.question import (
    Effect,
    Estimand,
    EstimateSettings,
    StudyQuestion,
    effect_name,
    is_indirect,
    is_mediated,
)
from dagstudio.project.settings import revised

_TARGETS = {"all": "", "treated": "in the treated", "overlap": "in the overlap"}


def title(question: StudyQuestion, caption: Callable[[str], str] = str) -> str:
    if question.name or not (question.exposures or question.outcomes):
        return question.name or "New question"
    ends = f"{_listed(question.exposures, caption)} → {_listed(question.outcomes, caption)}"
    return ", ".join([ends, *_qualifiers(question.estimand, caption)])


def _listed(names: Sequence[str], caption: Callable[[str], str]) -> str:
    return joined(map(caption, names), 3) or "?"


def _qualifiers(estimand: Estimand, caption: Callable[[str], str]) -> list[str]:
    effect = "" if estimand.effect == "total" else effect_name(estimand.effect)
    subgroups = f"by {caption(estimand.by)}" if estimand.by else ""
    return [one for one in (effect, _TARGETS[estimand.target], subgroups) if one]


def _qualifiers_beside(estimand: Estimand, first: Estimand, caption: Callable[[str], str]) -> list[str]:
    """What goes without saying elsewhere is said where the first question has it otherwise."""
    own = _qualifiers(estimand, caption)
    effect = ["total"] if estimand.effect == "total" != first.effect else []
    whom = ["for everyone"] if estimand.target == "all" != first.target else []
    overall = ["overall"] if first.by and not estimand.by else []
    return [*effect, *own, *overall, *whom]


def short_titles(document: Document) -> list[str]:
    """For tabs, which have little room. A later question says only how it differs from the first."""
    first, *others = document.questions
    titles = [title(first, document.caption)]
    for question in others:
        short = _short_title(question, first, document.caption)
        titles.append(edits.free_name(titles, f"{short} ", first=2) if short in titles else short)
    return titles


def _short_title(question: StudyQuestion, first: StudyQuestion, caption: Callable[[str], str]) -> str:
    same_exposure = bool(question.exposures) and question.exposures == first.exposures
    same_outcome = bool(question.outcomes) and question.outcomes == first.outcomes
    if question.name or not (same_exposure or same_outcome):
        return title(question, caption)
    qualifiers = _qualifiers_beside(question.estimand, first.estimand, caption)
    if not same_outcome:
        return ", ".join([f"→ {_listed(question.outcomes, caption)}", *qualifiers])
    if not same_exposure:
        return ", ".join([f"{_listed(question.exposures, caption)} →", *qualifiers])
    if qualifiers == _qualifiers(first.estimand, caption):
        return "Variant"
    text = ", ".join(qualifiers)
    return text[0].upper() + text[1:]


def place_of(wanted: str | int, names: Sequence[Sequence[str]], noun: str) -> int:
    """By any of its `names`, in any letter case, or else by its number from 1."""
    spelled = str(wanted).replace("->", "→").casefold().split()
    found = [
        place for place, own in enumerate(names) if any(name.casefold().split() == spelled for name in own)
    ]
    numbered = {str(place + 1): place for place in range(len(names))}
    if len(found) == 1:
        return found[0]
    if not found and str(wanted) in numbered:
        return numbered[str(wanted)]
    fault = f"{len(found)} {noun}s are named “{wanted}”" if found else f"There is no {noun} “{wanted}”"
    listed = (f"{number}. {own[0]}" for number, own in enumerate(names, 1))
    raise DagStudioError("\n  ".join([f"{fault}. Choose one by its name or number:", *listed]))


def opened(document: Document, wanted: str | int | None) -> Document:
    if wanted is None:
        return document
    names = [(title(question), title(question, document.caption)) for question in document.questions]
    return switch(document, place_of(wanted, names, "question"))


def switch(document: Document, place: int) -> Document:
    return replace(document, open_question=place)


def _design(question: StudyQuestion) -> EstimateSettings:
    return EstimateSettings(weights=question.settings.weights, cluster=question.settings.cluster)


def like(question: StudyQuestion, exposure: str | None = None) -> StudyQuestion:
    """About the same outcome, from the same sample. The set and the method depend on the exposure, and do not carry over."""
    keeps_outcome = exposure not in question.outcomes
    return StudyQuestion(
        exposures=(exposure,) if exposure else (),
        outcomes=tuple(name for name in question.outcomes if name != exposure),
        exclude=tuple(name for name in question.exclude if name != exposure),
        estimand=Estimand().with_outcome_of(question.estimand) if keeps_outcome else Estimand(),
        settings=_design(question),
    )


def for_outcome(question: StudyQuestion, outcome: str | None = None) -> StudyQuestion:
    """About the same exposure, with the same reference level and population."""
    return StudyQuestion(
        exposures=tuple(name for name in question.exposures if name != outcome),
        outcomes=(outcome,) if outcome else (),
        exclude=tuple(name for name in question.exclude if name != outcome),
        estimand=Estimand(target=question.estimand.target, reference=question.estimand.reference),
        settings=_design(question),
        filters=question.filters,
    )


def in_subgroups(question: StudyQuestion, by: str) -> StudyQuestion:
    return revised(question, name="", kept=(), estimand=revised(question.estimand, by=by))


def asking_for(document: Document, effect: Effect) -> Document:
    """Mediators are either held at a value or left to follow the exposure, so one choice drops the other."""
    estimand = document.question.estimand
    estimand = revised(estimand, hold=()) if is_mediated(effect) else revised(estimand, mediator=())
    return edits.update_question(document, estimand=revised(estimand, effect=effect))


def interventional(document: Document) -> Document:
    indirect = is_indirect(document.question.estimand.effect)
    return asking_for(document, "interventional-indirect" if indirect else "interventional-direct")


def through(document: Document, mediators: Sequence[str]) -> Document:
    estimand = revised(document.question.estimand, mediator=tuple(sorted(mediators)))
    return edits.update_question(document, estimand=estimand)


def add(document: Document, question: StudyQuestion) -> Document:
    return replace(document, questions=(*document.questions, question), open_question=len(document.questions))


def duplicate(document: Document) -> Document:
    question = document.question
    taken = {title(other, document.caption) for other in document.questions}
    name = edits.free_name(taken, f"{title(question, document.caption)} ", first=2) if question.name else ""
    return add(document, revised(question, name=name, kept=()))


def split_off(document: Document, before: StudyQuestion, question: StudyQuestion) -> Document:
    """Puts the open question back as it was, and asks another."""
    return add(document.with_question(before), question)


def update(document: Document, place: int, **changes: object) -> Document:
    questions = list(document.questions)
    questions[place] = revised(questions[place], **changes)
    return replace(document, questions=tuple(questions))


def remove(document: Document, place: int) -> Document:
    questions = (*document.questions[:place], *document.questions[place + 1 :]) or (StudyQuestion(),)
    return replace(
        document, questions=questions, open_question=place_after_removal(document.open_question, place)
    )


def place_after_removal(open_place: int, removed: int) -> int:
    return max(open_place - 1, 0) if removed <= open_place else open_place
