"""The sequential back-door criterion, against its definition and against exact models."""

from itertools import permutations

import numpy as np

import dagstudio
from dagstudio.causal import sequential
from dagstudio.causal.adjustment import Pins
from dagstudio.causal.question import Question
from tests import oracle
from tests.causal.test_identification import ExactModel

FEEDBACK = "a0 [e] a1 [e] y [o] u [latent] u -> {l0 l1 y} l0 -> a0 -> l1 -> a1 -> y a0 -> y"


def graphs(count):
    for seed in range(count):
        graph = oracle.random_graph(seed, size=(4, 7), bidirected=0.08, several=True)
        if len(graph.roles.exposures) > 1:
            yield seed, graph


def admits(graph, order, place, given):
    """Pearl and Robins's two conditions, for one exposure."""
    exposure, later = order[place], set(order[place + 1 :])
    cut = [
        edge
        for edge in graph.edges
        if not any(oracle.points_at(edge, name) and name in (edge.tail, edge.head) for name in later)
        and not (edge.kind == "->" and edge.tail == exposure)
    ]
    known = {*given, *order[:place]}
    is_earlier = not known & oracle.descendants(graph.edges, order[place:])
    return is_earlier and oracle.separated(cut, [exposure], graph.roles.outcomes, known)


def has_sets(graph, order, usable, place=0, given=frozenset()):
    return place == len(order) or any(
        admits(graph, order, place, given | added)
        and has_sets(graph, order, usable, place + 1, given | added)
        for added in oracle.subsets(usable - given)
    )


def test_sets_are_found_exactly_when_some_order_has_them():
    seen = set()
    for seed, graph in graphs(500):
        roles, question = graph.roles, Question(graph)
        usable = set(graph.nodes) - roles.exposures - roles.outcomes - roles.latent
        barred = set(sorted(usable)[: seed % 2])
        pins = Pins(0, question.structure.encode(barred))
        stages = sequential.stages(question, pins)
        exists = any(has_sets(graph, order, usable - barred) for order in permutations(roles.exposures))
        assert (stages is not None) == exists, seed
        assert stages or sequential.first_open_stage(question, pins)
        given = set()
        for place, stage in enumerate(stages or ()):
            given |= set(stage.covariates)
            assert given <= usable - barred
            assert admits(graph, [one.exposure for one in stages], place, given), seed
        seen.add(exists)
    assert seen == {True, False}


def test_the_g_formula_gives_the_effect():
    done = 0
    for seed, graph in graphs(400):
        if stages := sequential.stages(Question(graph)):
            model, roles = ExactModel(graph, seed), graph.roles
            found = model.evaluate(sequential.g_formula(sorted(roles.outcomes), stages))
            assert np.allclose(found, model.probability(roles.outcomes, roles.exposures)), seed
            done += 1
    assert done > 40


def stages_of(text, include=()):
    question = Question(dagstudio.parse(text).graph)
    return sequential.stages(question, Pins(question.structure.encode(include)))


def test_each_variable_comes_at_its_own_time():
    assert stages_of(FEEDBACK) == (("a0", ("l0",)), ("a1", ("l1",)))
    assert stages_of(f"{FEEDBACK} a1 <- weather -> y")[1] == ("a1", ("l1", "weather"))


def test_a_pinned_variable_is_in_the_first_set_that_can_hold_it():
    assert stages_of(f"{FEEDBACK} a0 -> note", ["note"])[1] == ("a1", ("l1", "note"))
    assert stages_of(f"{FEEDBACK} a1 -> note", ["note"]) is None
