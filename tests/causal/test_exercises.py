from collections import Counter
from random import Random

import pytest

import dagstudio
from dagstudio.causal.exercises import mark_set, path_exercise, set_exercise
from dagstudio.causal.practice_graphs import practice_graph
from dagstudio.causal.question import Question
from dagstudio.graph import QuestionError
from dagstudio.present.exercises import exercise_sheet, handout, set_reasons
from dagstudio.present.words import Words
from tests import oracle


def graphs():
    yield from (practice_graph(Random(seed)) for seed in range(60))
    yield from (oracle.random_graph(seed, (3, 7), several=seed % 2, selected=0.1) for seed in range(120))


def test_every_answer_is_marked_as_the_definition_has_it():
    for graph in graphs():
        question, roles, valid = Question(graph), graph.roles, oracle.valid_sets(graph)
        usable = set(graph.nodes) - roles.exposures - roles.outcomes - roles.selected
        for chosen in (None, *oracle.subsets(usable)):
            marking = mark_set(question, chosen)
            assert marking.right == (not valid if chosen is None else chosen in valid), (graph, chosen)
            if not valid:
                assert marking.minimal is None
                continue
            assert frozenset(marking.minimal) in oracle.minimal(valid)
            assert not marking.right or chosen.issuperset(marking.minimal)


def test_every_answer_is_given_a_reason():
    for seed, graph in enumerate(graphs()):
        question = Question(graph).adjusting(0)
        usable = set(graph.nodes).difference(*question.graph.roles)
        for chosen in (None, Random(seed).choice(oracle.subsets(usable))):
            marking = mark_set(question, chosen)
            result, *reasons = set_reasons(question, chosen, marking, Words())
            assert result.text.startswith("Right") == marking.right and reasons


def test_a_path_is_open_as_the_definition_has_it():
    asked = 0
    for seed, graph in enumerate(graphs()):
        try:
            exercise = path_exercise(Question(graph), Random(seed), keep_question=seed % 3 == 0)
        except QuestionError:
            continue
        asked += 1
        path, roles = exercise.path, exercise.question.graph.roles
        steps = (tuple(path.nodes), tuple(path.edges))
        assert steps in oracle.simple_paths(graph.edges, roles.exposures, roles.outcomes)
        assert path.open == oracle.is_open(graph.edges, steps, roles.adjusted | roles.selected)
        assert not roles.adjusted & (roles.latent | roles.exposures | roles.outcomes)
    assert asked > 150


def test_random_exercises_are_small_and_varied():
    seen = Counter()
    for seed in range(300):
        rng = Random(seed)
        graph = practice_graph(rng)
        assert 5 <= len(graph.nodes) <= 9 and "Y" in oracle.descendants(graph.edges, "X")
        valid, path = oracle.valid_sets(graph), path_exercise(Question(graph), rng, True).path
        seen["none"] += not valid
        seen["empty"] += frozenset() in valid
        seen["everything"] += frozenset(graph.nodes).difference(*graph.roles) in valid
        seen["unobserved"] += bool(graph.roles.latent)
        seen["open"] += path.open
        seen["collider"] += any(junction.kind == "collider" for junction in path.junctions)
        seen["descendant"] += any(
            junction.opened_by not in (None, junction.node) for junction in path.junctions
        )
    assert 20 < seen["none"] < 70 and 20 < seen["empty"] < 70 and seen["everything"] < 50
    assert 125 < seen["open"] < 175
    assert seen["unobserved"] > 100 and seen["collider"] > 100 and seen["descendant"] > 10


def test_a_handout_gives_the_exercise_that_the_lecturer_saw():
    for seed in range(20):
        source = dagstudio.Document.of(
            path_exercise(Question(practice_graph(Random(seed))), Random(seed), True).question.graph
        )
        for topic in ("set", "path"):
            for number in (1, 2, 3):
                seen = exercise_sheet(topic, number, source).exercise
                given = exercise_sheet(topic, number, handout(source, topic, number)).exercise
                assert (given.question.graph, given.path) == (seen.question.graph, seen.path)


def test_the_first_path_is_the_one_that_the_lecturers_set_changes():
    model = dagstudio.parse(
        "dag { x [exposure] y [outcome] d [adjusted] x <- z -> y x -> c <- u -> y c -> d }"
    )
    path = exercise_sheet("path", 1, model).exercise.path
    assert path.nodes == ["x", "c", "u", "y"] and path.open


def test_a_number_always_gives_the_same_exercise():
    first, again, other = (exercise_sheet("path", number, None) for number in (7, 7, 8))
    assert first.document == again.document != other.document
    assert first.exercise.path == again.exercise.path


@pytest.mark.parametrize("make", [set_exercise, path_exercise])
@pytest.mark.parametrize("model", ["dag { a b }", "pdag { a -- b -> c }"])
def test_a_diagram_with_nothing_to_ask_says_so(make, model):
    with pytest.raises(QuestionError, match="An exercise"):
        make(Question(dagstudio.parse(model).graph), Random(1), True)
