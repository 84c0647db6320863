"""Saving, ordering and returning to a diagram's views."""

from collections.abc import Iterable
from dataclasses import replace

from dagstudio.graph import Edge
from dagstudio.project.edits import update_diagram, update_question
from dagstudio.project.focus import Focus
from dagstudio.project.model import Document
from dagstudio.project.question import Estimand, StudyQuestion
from dagstudio.project.saved_views import Frame, SavedView


def captured(
    document: Document, name: str, frame: Frame | None, focus: Focus, lit: Iterable[Edge]
) -> SavedView:
    question = document.question
    return SavedView(
        name,
        frame=frame,
        question=StudyQuestion(
            exposures=question.exposures,
            outcomes=question.outcomes,
            adjusted=question.adjusted,
            estimand=Estimand(effect=question.estimand.effect, mediator=question.estimand.mediator),
        ),
        focus=focus,
        collapsed=tuple(sorted(document.diagram.collapsed)),
        lit=tuple((edge.tail, edge.kind, edge.head) for edge in sorted(lit) if edge in document.edges),
    )


def put(document: Document, place: int, view: SavedView) -> Document:
    """Replaces the view at `place`, or adds one past the end."""
    views = document.diagram.views
    return update_diagram(document, views=(*views[:place], view, *views[place + 1 :]))


def remove(document: Document, place: int) -> Document:
    views = document.diagram.views
    return update_diagram(document, views=(*views[:place], *views[place + 1 :]))


def move(document: Document, place: int, to: int) -> Document:
    views = list(document.diagram.views)
    views.insert(to, views.pop(place))
    return update_diagram(document, views=tuple(views))


def surviving(document: Document, view: SavedView) -> SavedView:
    """The view without the variables that the diagram has lost."""
    return view.renamed(lambda name: name if name in document.nodes else None)


def lit_edges(document: Document, view: SavedView) -> list[Edge]:
    return [Edge(*link) for link in view.lit if Edge(*link) in document.edges]


def restored(document: Document, view: SavedView) -> Document:
    """With the view's question, set and collapsed groups. A question that the document lacks is added."""
    wanted = surviving(document, view).question
    groups = {variable.group for variable in document.variables.values()}
    document = update_diagram(document, collapsed=frozenset(groups.intersection(view.collapsed)))
    for place in (document.open_question, *range(len(document.questions))):
        if _asks_the_same(document.questions[place], wanted):
            return update_question(replace(document, open_question=place), adjusted=wanted.adjusted)
    return replace(document, questions=(*document.questions, wanted), open_question=len(document.questions))


def _asks_the_same(one: StudyQuestion, other: StudyQuestion) -> bool:
    return (
        set(one.exposures) == set(other.exposures)
        and set(one.outcomes) == set(other.outcomes)
        and one.estimand.effect == other.estimand.effect
        and one.estimand.mediator == other.estimand.mediator
    )
