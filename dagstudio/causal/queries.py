"""Questions about sets that the user chooses, checked for sense."""

from collections.abc import Collection

from dagstudio.causal import frontdoor
from dagstudio.causal.calculus import Rule
from dagstudio.causal.frontdoor import FrontDoor
from dagstudio.causal.path import Path, open_path
from dagstudio.causal.question import Question
from dagstudio.causal.verdict import as_drawn
from dagstudio.graph import Graph, QuestionError, Roles

NEEDS_SIMPLE = "This needs a DAG with one observed exposure and one observed outcome"


def separation_witness(
    graph: Graph, first: Collection[str], second: Collection[str], given: Collection[str]
) -> Path | None:
    """An open path between the sets, with the selected nodes conditioned on too."""
    graph.require([*first, *second, *given])
    if shared := sorted({*first} & {*second} | {*first, *second} & {*given}):
        raise QuestionError(f"“{shared[0]}” is in two of the sets. They must not overlap.")
    question = Question(
        graph.with_roles(Roles(*map(frozenset, (first, second, given, (), graph.roles.selected))))
    )
    path = open_path(question.structure, question.exposures, question.outcomes, question.given)
    return path and as_drawn(question, path)


def checked_rule(graph: Graph, number: int, *sets: Collection[str]) -> Rule:
    """`sets` are the outcomes, the moved variables, the other actions and the other observations."""
    names = [name for group in sets for name in set(group)]
    graph.require(names)
    question = Question(graph.with_roles(Roles()))
    if not question.is_dag or number not in (1, 2, 3):
        raise QuestionError("The rules of do-calculus are numbered 1 to 3, and are checked on DAGs.")
    if twice := sorted(name for name in names if names.count(name) > 1):
        raise QuestionError(f"“{twice[0]}” is in two of the sets. They must not overlap.")
    outcomes, moved, done, given = map(question.structure.encode, sets)
    # Every observation is made among the selected.
    given |= question.structure.encode(graph.roles.selected.difference(names))
    return Rule(question.structure, number, outcomes, moved, done, given)


def checked_door(question: Question, mediators: Collection[str], covariates: Collection[str]) -> FrontDoor:
    if not frontdoor.applies(question):
        raise QuestionError(f"{NEEDS_SIMPLE}, and no selection.")
    question.graph.require([*mediators, *covariates])
    door = FrontDoor(question.structure.encode(mediators), question.structure.encode(covariates))
    for nodes, fault in (
        ((door.mediators | door.covariates) & question.ends, "is the exposure or the outcome"),
        ((door.mediators | door.covariates) & question.latent, "is unobserved"),
        (door.mediators & door.covariates, "is in both sets"),
        (door.covariates & question.affected, "descends from the exposure, which a covariate must not"),
    ):
        if nodes:
            raise QuestionError(f"“{question.names(nodes)[0]}” {fault}.")
    return door
