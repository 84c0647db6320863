"""Exercises on a given diagram, and their marking."""

from dataclasses import dataclass
from itertools import islice
from random import Random

from dagstudio.causal.adjustment import Pins, blocks_bias, minimal_sets
from dagstudio.causal.path import Path, describe
from dagstudio.causal.paths import paths_by_length
from dagstudio.causal.question import Question
from dagstudio.graph import GraphType, Kind, NodeSet, QuestionError, Role, members
from dagstudio.graph.reach import Arrival, Step

_PATHS_CONSIDERED = 40
_ATTEMPTS = 40


@dataclass(frozen=True)
class Exercise:
    """With a path: is it open, given the question's adjusted set? Without: which set is valid?"""

    question: Question
    path: Path | None = None


@dataclass(frozen=True)
class Marking:
    right: bool
    minimal: (
        list[str] | None
    )  # a minimal valid set, within the student's if that is valid; None if there is none


def mark_set(question: Question, chosen: frozenset[str] | None) -> Marking:
    """`chosen` is None for the answer that no set exists. Any valid set is right."""
    if chosen is not None and blocks_bias(question, nodes := question.structure.encode(chosen)):
        return Marking(True, question.names(next(minimal_sets(question, Pins(exclude=~nodes)))))
    minimal = next(minimal_sets(question), None)
    if minimal is None:
        return Marking(chosen is None, None)
    return Marking(False, question.names(minimal))


def set_exercise(question: Question, rng: Random, keep_question: bool) -> Exercise:
    """Where it is free to choose the exposure and outcome, it looks for a pair that needs adjusting."""
    _require_dag(question)
    if keep_question and question.posed:
        return Exercise(question.adjusting(0))
    others = _other_questions(question, rng)
    if not others:
        raise QuestionError("An exercise needs an arrow, or a chain of them, between two observed variables.")
    confounded = [other for other in others if not blocks_bias(other, 0)]
    # A small diagram may have only one such pair, which must not come up every time.
    return Exercise(rng.choice(confounded if len(confounded) > 2 and rng.random() < 0.85 else others))


def path_exercise(question: Question, rng: Random, keep_question: bool) -> Exercise:
    """A kept question keeps its adjusted set, if it has one.

    Otherwise the answer is drawn first, so that open and closed are equally likely wherever both are possible.
    """
    _require_dag(question)
    if keep_question and question.posed and question.adjusted & question.observed & ~question.ends:
        given = question.adjusting(question.adjusted & question.observed & ~question.ends)
        if paths := _paths_to_ask(given):
            return Exercise(given, max(paths, key=lambda path: (_turns_on_the_set(path), _interest(path))))
    wanted_open = rng.random() < 0.5
    own = [question] if question.posed and (keep_question or rng.random() < 0.5) else []
    for asked in (*own, *_other_questions(question, rng), question):
        paths = _paths_to_ask(asked)
        if not paths:
            continue
        for path in rng.choices(paths, list(map(_interest, paths)), k=4):
            for _ in range(_ATTEMPTS):
                given = asked.adjusting(_conditions(asked, path, rng))
                exercise = Exercise(given, _under(given, path))
                if exercise.path and exercise.path.open == wanted_open:
                    return exercise
        return exercise
    raise QuestionError("An exercise on paths needs an exposure and an outcome with a variable between them.")


def _paths_to_ask(question: Question) -> list[Path]:
    return [path for path in islice(paths_by_length(question), _PATHS_CONSIDERED) if path.junctions]


def _turns_on_the_set(path: Path) -> bool:
    """Some variable on it does the opposite of what it would with nothing conditioned on."""
    return any(junction.open == (junction.kind == "collider") for junction in path.junctions)


def _require_dag(question: Question) -> None:
    if question.graph.type is not GraphType.DAG:
        raise QuestionError(f"An exercise needs a DAG, and this is a {question.graph.type.upper()}.")


def _other_questions(question: Question, rng: Random) -> list[Question]:
    """A sample of the pairs in which the exposure is a cause of the outcome, in random order."""
    structure, graph = question.structure, question.graph
    usable = question.observed & ~question.selected
    causes = [node for node in members(usable) if structure.children[node]]
    pairs = [
        (cause, effect)
        for cause in rng.sample(causes, min(len(causes), _ATTEMPTS))
        for effect in members(structure.descendants(1 << cause) & usable & ~(1 << cause))
    ]
    questions = []
    for cause, effect in rng.sample(pairs, min(len(pairs), _ATTEMPTS)):
        roles = graph.roles.assign(Role.ADJUSTED, ())
        roles = roles.assign(Role.EXPOSURE, [structure.names[cause]])
        roles = roles.assign(Role.OUTCOME, [structure.names[effect]])
        questions.append(Question(graph.with_roles(roles), structure))
    return questions


def _interest(path: Path) -> float:
    """Colliders are what students get wrong, and a long path is only tedious."""
    has_collider = any(junction.kind == "collider" for junction in path.junctions)
    return (3 if has_collider else 1) / max(1, len(path.junctions) - 2) ** 2


def _conditions(question: Question, path: Path, rng: Random) -> NodeSet:
    """Some variables on the path, some descendants of its colliders, and perhaps a bystander."""
    structure = question.structure
    usable = question.observed & ~question.ends & ~question.selected
    aside = usable & ~structure.encode(path.nodes)
    given = 0
    for junction in path.junctions:
        node = structure.encode([junction.node])
        below = list(members(structure.descendants(node) & aside)) if junction.kind == "collider" else []
        if below and rng.random() < 0.4:
            given |= 1 << rng.choice(below)
        elif rng.random() < 0.4:
            given |= node
    if aside and rng.random() < 0.5:
        given |= 1 << rng.choice(list(members(aside)))
    return given & usable


def _under(question: Question, path: Path) -> Path:
    """The same path, judged by this question's conditions."""
    structure = question.structure
    steps = [Step(structure.index[path.nodes[0]], Arrival.CAUSAL)]
    for edge, name in zip(path.edges, path.nodes[1:], strict=True):
        along = Arrival.DOWN if edge.head == name else Arrival.UP
        steps.append(Step(structure.index[name], Arrival.ACROSS if edge.kind is Kind.BIDIRECTED else along))
    return describe(structure, steps, question.given, structure.ancestors(question.given))
