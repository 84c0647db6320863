"""Across a project: all its questions, every variable as the exposure, or one question in all versions."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from dagstudio.analysis.study import Analysis
from dagstudio.causal import versions
from dagstudio.causal.coefficients import Coefficient, coefficient_of
from dagstudio.graph import Graph, QuestionError
from dagstudio.project import Document, questions
from dagstudio.project.question import is_mediated
from dagstudio.project.settings import revised

Regression = Literal["question", "everything"]  # on its exposure and set, or on every measured variable


class Asked(NamedTuple):
    analysis: Analysis
    coefficient: Coefficient | None = None  # of its exposure, if that is in the regression


def each_question(analysis: Analysis) -> Iterator[Asked]:
    document = analysis.document
    for place in range(len(document.questions)):
        yield Asked(analysis.of(questions.switch(document, place)))


def regressors(analysis: Analysis, regression: Regression) -> list[str]:
    graph = analysis.causal.graph
    roles = graph.roles
    if len(roles.outcomes) != 1:
        raise QuestionError("Choose one outcome, to ask about every other variable as the exposure.")
    if regression == "everything" or not roles.exposures:
        unfit = (roles.outcomes | roles.latent | roles.selected).union(graph.indicated)
        return [name for name in graph.nodes if name not in unfit]
    return sorted(roles.exposures.union(roles.adjusted or analysis.used_set or ()) - roles.outcomes)


def every_exposure(analysis: Analysis, regression: Regression) -> Iterator[Asked]:
    """Each with its recommended set. The variables of the regression come first."""
    document, graph = analysis.document, analysis.causal.graph
    own = document.question
    modelled = regressors(analysis, regression)
    exposures = regressors(analysis, "everything")
    for name in sorted(exposures, key=lambda name: (name not in graph.roles.exposures, name not in modelled)):
        question = questions.like(own, name)
        if (
            own.exposures == (name,) and own.estimand.effect == "total"
        ):  # It keeps the method that was chosen for it.
            question = revised(question, estimand=own.estimand, settings=own.settings, include=own.include)
        asked = analysis.of(document.with_question(question))
        yield Asked(asked, coefficient_of(graph, name, modelled) if name in modelled else None)


def lacking_ends(document: Document, graphs: Sequence[Graph]) -> str | None:
    """Why the open question cannot be asked of all these graphs, if it cannot."""
    question = document.question
    if not (question.exposures and question.outcomes):
        return "Choose an exposure and an outcome first."
    for name in (*question.exposures, *question.outcomes):
        if not all(name in graph.structure.index for graph in graphs):
            return f"“{name}” is not in every version. If it has another name in one, merge the two."
    return None


def common_sets(document: Document, graphs: Sequence[Graph]) -> Iterator[list[str]]:
    if reason := lacking_ends(document, graphs):
        raise QuestionError(reason)
    question = document.question
    if is_mediated(question.estimand.effect):
        raise QuestionError(
            "Sets are compared across versions for the total and the controlled direct effect."
        )
    drawn = {name for graph in graphs for name in graph.nodes}
    include, exclude = drawn.intersection(question.include), drawn.intersection(question.exclude)
    return versions.common_sets(graphs, document.graph.roles, question.estimand.effect, include, exclude)


def reported(analysis: Analysis) -> list[Analysis]:
    """The questions that are ticked for the report and can be asked of this diagram, or else the open one."""
    chosen = [
        one
        for one, _ in each_question(analysis)
        if one.document.question.reported
        and one.causal.graph.roles.exposures
        and one.causal.graph.roles.outcomes
    ]
    return chosen or [analysis]
