"""The keywords that several functions share."""

from collections.abc import Iterable

from dagstudio.graph import Graph, QuestionError, Role
from dagstudio.project import Document, edits, questions, versions
from dagstudio.project.question import is_mediated
from dagstudio.project.settings import overridden

Names = str | Iterable[str] | None
Choice = str | int | None  # a name, or a number from 1


def names_in(value: Names) -> list[str]:
    return [value] if isinstance(value, str) else list(value or ())


def opened(model: Document | Graph, diagram: Choice = None, question: Choice = None) -> Document:
    document = Document.of(model) if isinstance(model, Graph) else model
    return questions.opened(versions.opened(document, diagram), question)


def graph_of(model: Document | Graph, diagram: Choice = None, question: Choice = None) -> Graph:
    if isinstance(model, Graph) and diagram is None and question is None:
        return model
    return opened(model, diagram, question).graph


def with_effect(document: Document, effect: str | None, mediator: Names) -> Document:
    """Each that is given replaces the open question's."""
    if effect is not None:
        checked = overridden(document.question.estimand, {"effect": effect})
        document = questions.asking_for(document, checked.effect)
    if not (mediators := names_in(mediator)):
        return document
    document.graph.require(mediators)
    if not is_mediated(document.question.estimand.effect):
        raise QuestionError(
            "Mediators are chosen for a natural or interventional effect, such as “natural-indirect”."
        )
    return questions.through(document, list(dict.fromkeys(mediators)))


def with_roles(
    document: Document, exposure: Names = None, outcome: Names = None, adjust: Names = None
) -> Document:
    """Each role that is given replaces the open question's."""
    if exposure is None and outcome is None and adjust is None:
        return document
    roles = document.graph.roles
    roles = roles.assign(Role.ADJUSTED, roles.adjusted - {*names_in(exposure), *names_in(outcome)})
    for role, value in ((Role.EXPOSURE, exposure), (Role.OUTCOME, outcome), (Role.ADJUSTED, adjust)):
        if value is not None:
            roles = roles.assign(role, names_in(value))
    return edits.with_roles(document, roles)
