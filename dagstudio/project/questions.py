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


def title(question: StudyQuestion, caption: Callable[[str], str] = str) -> str:
    if question.name or not (question.exposures or question.outcomes):
        return question.name or "New question"
    return f"{_listed(question.exposures, caption)} → {_listed(question.outcomes, caption)}{_kind(question)}"


def _listed(names: Sequence[str], caption: Callable[[str], str]) -> str:
    return joined(map(caption, names), 3) or "?"


def _kind(question: StudyQuestion) -> str:
    effect = question.estimand.effect
    return "" if effect == "total" else f", {effect_name(effect)}"


def short_titles(document: Document) -> list[str]:
    """For tabs. Beside the open question, one about the same outcome goes by its exposure alone."""
    titles = []
    for place, question in enumerate(document.questions):
        is_sibling = place != document.open_question and question.outcomes == document.question.outcomes
        if is_sibling and question.exposures and not question.name:
            titles.append(_listed(question.exposures, document.caption) + _kind(question))
        elif place == document.open_question:  # Its effect stands beside the tabs.
            titles.append(title(revised(question, estimand=Estimand()), document.caption))
        else:
            titles.append(title(question, document.caption))
    return titles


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


def like(question: StudyQuestion, exposure: str | None = None) -> StudyQuestion:
    """About the same outcome, from the same sample. The set and the method depend on the exposure, and do not carry over."""
    design = EstimateSettings(weights=question.settings.weights, cluster=question.settings.cluster)
    return StudyQuestion(
        exposures=(exposure,) if exposure else (),
        outcomes=tuple(name for name in question.outcomes if name != exposure),
        exclude=tuple(name for name in question.exclude if name != exposure),
        estimand=Estimand(event=question.estimand.event),
        settings=design,
    )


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
