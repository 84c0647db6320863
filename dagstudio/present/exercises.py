"""An exercise as a student meets it: the bare diagram, the question, and the reasons for the answer."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from random import Random
from typing import NamedTuple

from dagstudio.analysis import CausalAnalysis
from dagstudio.causal.exercises import Exercise, Marking, path_exercise, set_exercise
from dagstudio.causal.path import Junction, Path
from dagstudio.causal.paths import biasing_paths, paths_by_length
from dagstudio.causal.practice_graphs import practice_graph
from dagstudio.causal.question import Question
from dagstudio.causal.verdict import judge
from dagstudio.drawing.layout import laid_out
from dagstudio.present.actions import Edit
from dagstudio.present.rows import Row
from dagstudio.present.spotlight import Spotlight, Stroke, Tone
from dagstudio.present.verdict import headline, path_row, with_descents
from dagstudio.present.words import Words
from dagstudio.project import Document, EdgeInfo, Variable, edits
from dagstudio.project.assignment import Assignment, Topic
from dagstudio.project.question import Estimand, effect_name

_PATHS_SEARCHED, _PATHS_LISTED = 60, 12


class Sheet(NamedTuple):
    exercise: Exercise
    document: Document


def exercise_sheet(topic: Topic, number: int, source: Document | None) -> Sheet:
    """The same number gives the same exercise. On a `source`, the first asks that document's own question."""
    rng = Random(f"{topic} {number}")
    make = set_exercise if topic == "set" else path_exercise
    if source is None:
        exercise = make(Question(practice_graph(rng)), rng, keep_question=True)
        return Sheet(
            exercise, laid_out(Document.of(exercise.question.graph), "right", (620, 440), quick=True)
        )
    rng.seed(f"{topic} {number} {source.graph.nodes}")  # or every diagram would have the same run of answers
    exercise = make(_starting_point(source, topic, number), rng, keep_question=number == 1)
    return Sheet(exercise, _bare(source, exercise.question))


def handout(source: Document, topic: Topic, number: int) -> Document:
    """A document that opens as this exercise, and holds nothing else."""
    return replace(_bare(source, _starting_point(source, topic, number)), exercise=Assignment(topic, number))


def _starting_point(source: Document, topic: Topic, number: int) -> Question:
    """Only the first exercise on paths is about the set that is adjusted for in the editor."""
    question = CausalAnalysis.of(source).question
    return question if (topic, number) == ("path", 1) else question.adjusting(0)


def _bare(source: Document, question: Question) -> Document:
    """Only names and geometry are copied: a note, a colour or a group called Confounders would tell."""
    document = Document.of(question.graph)
    document = edits.update_diagram(
        document,
        positions=source.diagram.positions,
        edges={edge: EdgeInfo(info.bend) for edge, info in source.edges.items()},
    )
    if question.effect == "direct":
        document = edits.update_question(document, estimand=Estimand(effect="direct"))
    variables = {name: source.variables[name] for name in source.nodes}
    return replace(
        document,
        variables={name: Variable(one.label, indicates=one.indicates) for name, one in variables.items()},
    )


def prompt(exercise: Exercise, words: Words) -> Row:
    question, roles = exercise.question, exercise.question.graph.roles
    notes = ["A dashed variable is unobserved."] if roles.latent else []
    if roles.selected:
        notes.append(f"The sample is selected on {words.names(roles.selected, 4)}.")
    if exercise.path:
        adjusted = words.names(roles.adjusted) if roles.adjusted else "nothing"
        return Row(
            f"Is this path open if you adjust for {adjusted}?",
            "\n".join([words.path(exercise.path), *notes]),
            spotlight=_traced(question, exercise.path, Tone.PLAIN),
        )
    effect = f"the {effect_name(question.effect)} effect of {words.names(roles.exposures, 3)} on {words.names(roles.outcomes, 3)}"
    among = "" if question.representative_sample else ", among the selected"
    return Row(
        f"What would you adjust for to estimate {effect}{among}?",
        " ".join(["Click the variables on the diagram, or tick them here.", *notes]),
    )


def _traced(question: Question, path: Path, tone: Tone) -> Spotlight:
    """The rest stays legible, because a collider's descendants lie off the path."""
    strokes = tuple(Stroke(edge, tone, width=4.0) for edge in path.edges)
    return Spotlight(frozenset(question.graph.nodes), strokes=strokes)


def path_reasons(question: Question, path: Path, said_open: bool, words: Words) -> list[Row]:
    """The result, and then what each variable on the path does, beginning with those that decide it."""
    right = said_open == path.open
    result = Row(
        f"{'Right' if right else 'Not quite'}: the path is {'open' if path.open else 'closed'}.",
        "Every variable on it lets association through." if path.open else "One blocking variable is enough.",
        Tone.GOOD if right else Tone.BAD,
    )
    rows = [result]
    for junction in sorted(path.junctions, key=lambda junction: junction not in path.deciders):
        ringed = filter(None, [junction.node, junction.opened_by])
        rows.append(
            Row(
                f"{words.name(junction.node)} {'lets it through' if junction.open else 'blocks it'}",
                _rule(junction, words),
                spotlight=with_descents(Spotlight.on(path.nodes, path.edges, ringed), path, question),
            )
        )
    return rows


def _rule(junction: Junction, words: Words) -> str:
    if junction.kind != "collider":
        return f"It is a {junction.kind}, and is {'not ' if junction.open else ''}conditioned on."
    if junction.opened_by is None:
        return "It is a collider, and neither it nor any of its descendants is conditioned on."
    if junction.opened_by == junction.node:
        return "It is a collider, and conditioning on a collider opens it."
    return f"It is a collider, opened by conditioning on its descendant {words.name(junction.opened_by)}."


def set_reasons(
    question: Question, chosen: frozenset[str] | None, marking: Marking, words: Words
) -> list[Row]:
    """The result, and then why. A row's action puts the set that it speaks of on the canvas."""
    sign, tone = ("Right", Tone.GOOD) if marking.right else ("Not quite", Tone.BAD)
    answered = question.adjusting(question.structure.encode(chosen or ()))
    verdict = replace(headline(answered, judge(answered), words, 5), actions=())
    paths = [row for row in _path_rows(answered, words) if row.text not in verdict.text]
    if marking.minimal is None:
        return [Row(f"{sign}: no set is valid.", tone=tone), verdict, *paths]
    show = (Edit.adjusting(marking.minimal, "Show a valid set"),)
    # After a wrong answer the set is not named, so that the student can try again.
    solution = Row("Show me a valid set.", actions=show)
    if chosen is None:
        hint = Row("Some set closes every biasing path. It may be the empty set.")
        return [Row(f"{sign}: there is a valid set.", tone=tone), hint, solution]
    result = Row(f"{sign}: your set is {'valid' if marking.right else 'not valid'}.", tone=tone)
    if not marking.right:
        return [result, verdict, *paths, solution]
    minimal = words.names(marking.minimal, 12) if marking.minimal else "nothing"
    fewer = (
        [] if set(marking.minimal) == chosen else [Row(f"Adjusting for {minimal} is enough.", actions=show)]
    )
    return [result, verdict, *fewer, *paths]


def _path_rows(question: Question, words: Words) -> Iterator[Row]:
    """The paths that a set has to close, with the open ones first."""
    others = (
        path
        for path in islice(paths_by_length(question), _PATHS_SEARCHED)
        if (path.kind != "causal" and not path.open)
        or (path.kind == "causal" and path.junctions and question.effect == "direct")
    )
    for path in islice(chain(biasing_paths(question), others), _PATHS_LISTED):
        yield path_row(path, words, Tone.BAD if path.open else Tone.PLAIN)
