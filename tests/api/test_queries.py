"""`separated`, `check_rule` and `check_frontdoor`, against their definitions."""

import random
from collections import Counter

import pytest

import dagstudio
from tests import oracle


def dealt(seed, names, *sizes):
    """Disjoint lists of names. The last may come out short."""
    names = random.Random(seed).sample(sorted(names), len(names))
    return [[names.pop() for _ in range(size) if names] for size in sizes]


def cut(edges, into=(), out_of=()):
    return [
        edge
        for edge in edges
        if not any(name in edge[::2] and oracle.points_at(edge, name) for name in into)
        and not (edge.kind == "->" and edge.tail in out_of)
    ]


def test_separated_and_its_witness():
    outcomes = Counter()
    for seed in range(200):
        graph = oracle.random_graph(seed, (4, 7), latent=0, selected=0.1)
        first, second, given = dealt(seed, set(graph.nodes) - graph.roles.selected, 1, 1 + seed % 2, seed % 3)
        conditioned = {*given, *graph.roles.selected}
        answer = dagstudio.separated(graph, first, second, given)
        assert bool(answer) == oracle.separated(graph.edges, first, second, conditioned)
        if not answer:
            assert oracle.is_open(graph.edges, (answer.witness.nodes, answer.witness.edges), conditioned)
        outcomes[bool(answer)] += 1
    assert min(outcomes[True], outcomes[False]) > 10


@pytest.mark.parametrize("rule", [1, 2, 3])
def test_each_rule_of_do_calculus(rule):
    outcomes = Counter()
    for seed in range(150):
        graph = oracle.random_graph(seed, (4, 7), latent=0)
        outcome, moved, do, given = dealt(seed, graph.nodes, 1, 1 + seed % 2, seed // 2 % 2, seed % 3)
        edges = cut(graph.edges, into=do)
        if rule == 2:
            edges = cut(edges, out_of=moved)
        if rule == 3:
            edges = cut(
                edges, into=[name for name in moved if not oracle.descendants(edges, [name]) & set(given)]
            )
        expected = oracle.separated(edges, outcome, moved, do + given)
        assert bool(dagstudio.check_rule(graph, rule, outcome, moved, do, given)) == expected
        outcomes[expected] += 1
    assert min(outcomes[True], outcomes[False]) > 10


def test_each_front_door_condition():
    outcomes = Counter()
    for seed in range(200):
        graph = oracle.random_graph(seed, (4, 6), latent=0, adjusted=0)
        exposure, outcome = graph.roles.exposures, graph.roles.outcomes
        (door,) = dealt(seed, set(graph.nodes) - exposure - outcome, 1 + seed % 2)
        causal = filter(oracle.is_causal, oracle.simple_paths(graph.edges, exposure, outcome))
        expected = [
            all(set(nodes) & set(door) for nodes, _ in causal),
            oracle.separated(cut(graph.edges, out_of=exposure), exposure, door, ()),
            oracle.separated(cut(graph.edges, out_of=door), door, outcome, exposure),
        ]
        assert list(map(bool, dagstudio.check_frontdoor(dagstudio.Document.of(graph), door))) == expected
        outcomes.update(enumerate(expected))
    assert len(outcomes) == 6


@pytest.mark.parametrize(
    "call",
    [
        lambda model: dagstudio.separated(model, "x", "nobody"),
        lambda model: dagstudio.separated(model, "x", "y", given="x"),
        lambda model: dagstudio.check_rule(model, 4, "y", "x"),
        lambda model: dagstudio.check_rule(model, 2, "y", "x", do="x"),
        lambda model: dagstudio.check_frontdoor(model, "u"),
        lambda model: dagstudio.check_frontdoor(model, "y"),
    ],
)
def test_a_query_that_makes_no_sense_is_refused(call):
    with pytest.raises(dagstudio.DagStudioError):
        call(dagstudio.parse("x [exposure] y [outcome] u [latent] x -> u -> y"))
