"""Saving, ordering and returning to a diagram's slides."""

from collections.abc import Iterable
from dataclasses import replace

from dagstudio.graph import Edge, Roles
from dagstudio.project.edits import update_diagram, update_question, with_roles
from dagstudio.project.focus import Focus
from dagstudio.project.model import Document
from dagstudio.project.question import Estimand, StudyQuestion
from dagstudio.project.slides import Frame, Slide


def captured(document: Document, frame: Frame | None, focus: Focus, lit: Iterable[Edge]) -> Slide:
    question, roles = document.question, document.graph.roles
    return Slide(
        frame=frame,
        question=StudyQuestion(
            exposures=question.exposures,
            outcomes=question.outcomes,
            adjusted=question.adjusted,
            estimand=Estimand(effect=question.estimand.effect, mediator=question.estimand.mediator),
        ),
        selected=tuple(sorted(roles.selected)),
        latent=tuple(sorted(roles.latent)),
        observed=tuple(sorted(document.nodes - roles.latent)),
        focus=focus,
        collapsed=tuple(sorted(document.diagram.collapsed)),
        lit=tuple((edge.tail, edge.kind, edge.head) for edge in sorted(lit) if edge in document.edges),
    )


def put(document: Document, place: int, slide: Slide) -> Document:
    """Replaces the slide at `place`, or adds one past the end."""
    slides = document.diagram.slides
    return update_diagram(document, slides=(*slides[:place], slide, *slides[place + 1 :]))


def remove(document: Document, place: int) -> Document:
    slides = document.diagram.slides
    return update_diagram(document, slides=(*slides[:place], *slides[place + 1 :]))


def move(document: Document, place: int, to: int) -> Document:
    slides = list(document.diagram.slides)
    slides.insert(to, slides.pop(place))
    return update_diagram(document, slides=tuple(slides))


def surviving(document: Document, slide: Slide) -> Slide:
    """The slide without the variables that the diagram has lost."""
    return slide.renamed(lambda name: name if name in document.nodes else None)


def lit_edges(document: Document, slide: Slide) -> list[Edge]:
    return [Edge(*link) for link in slide.lit if Edge(*link) in document.edges]


def marked_as(document: Document, marks: Roles) -> Document:
    """With the unobserved and the selected variables of `marks`."""
    latent, selected = (document.among_nodes(tuple(names)) for names in (marks.latent, marks.selected))
    return with_roles(document, document.graph.roles._replace(latent=latent, selected=selected))


def _marks(document: Document, slide: Slide) -> Roles:
    selected = frozenset(slide.selected).difference(document.graph.indicated)
    latent = document.graph.roles.latent.difference(slide.observed).union(slide.latent)
    return Roles(latent=latent.difference(selected, document.graph.indicated), selected=selected)


def restored(document: Document, slide: Slide) -> Document:
    """With the slide's question, roles and collapsed groups. A question that the document lacks is added."""
    document = marked_as(document, _marks(document, slide))
    wanted = surviving(document, slide).question
    groups = {variable.group for variable in document.variables.values()}
    document = update_diagram(document, collapsed=frozenset(groups.intersection(slide.collapsed)))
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
