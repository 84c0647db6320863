"""Each way to recover an effect gives the truth on exact distributions, and each impossibility has a witness."""

import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import least_squares

from dagstudio import parse
from dagstudio.causal import adjustment
from dagstudio.causal.adjustment import Pins
from dagstudio.causal.missingness import Method, Population, recover
from dagstudio.causal.question import Question
from dagstudio.causal.remedies import Imputation, Way, Weight
from dagstudio.graph import Edge, Graph, Indicator, Kind, Roles
from tests.gap_models import Model, random_gap_graph
from tests.oracle import subsets

SEEDS = 500
WITNESSES = 3  # of each kind
FORK = "x <- z -> y  x -> y"


def question_of(text):
    return Question(parse(f"dag {{ x [exposure] y [outcome] {text} }}").graph)


def summary(recovery):
    return [(way.method, way.population) for way in recovery.ways]


def valid_sets(question):
    for names in subsets(question.names(question.candidates)):
        if adjustment.blocks_bias(question, question.structure.encode(names)):
            yield sorted(names)


@pytest.mark.parametrize("treated", [False, True])
def test_each_way_gives_the_effect_for_its_population(treated):
    seen = Counter()
    for seed in range(SEEDS):
        graph = random_gap_graph(seed)
        question, model, rng = Question(graph), Model(graph, seed), random.Random(seed)
        sets = list(valid_sets(question))
        if not sets:
            continue
        among = model.values(model.exposure) if treated else 1
        recovery = recover(question, rng.choice(sets), treated=treated)
        assert recovery.blame or any(way.population is Population.EVERYONE for way in recovery.own_ways)
        for way in recovery.ways:
            everyone = way.population is Population.EVERYONE
            assert not (everyone and recovery.impossible), seed
            optional = [name for one in way.imputations for name in one.may_use if rng.random() < 0.6]
            mass = model.remedied(way, [model.exposure, model.outcome, *way.adjusted], optional)
            rows = model.in_sample() * among * (1 if everyone else model.having(way.dropped))
            for level in (0, 1):
                estimate = model.adjusted_mean(mass, way.adjusted, level, among)
                assert estimate == pytest.approx(model.true_mean(level, rows), abs=1e-10), (seed, way)
            seen[way.method, way.population] += 1
            seen["rescued"] += way.other_set
    assert len(seen) == 7 and min(seen.values()) > 0, seen


def test_other_estimates_get_the_joint_distribution():
    checked = 0
    for seed in range(SEEDS):
        graph = random_gap_graph(seed)
        question, model, rng = Question(graph), Model(graph, seed), random.Random(seed)
        others = [
            name for name in question.names(question.observed & ~question.selected) if rng.random() < 0.5
        ]
        used = {model.exposure, model.outcome, *others}
        truth = model.margin(model.joint() * model.in_sample(), used)
        for way in recover(question, uses=others).ways:
            assert way.population is Population.EVERYONE
            assert np.allclose(model.remedied(way, used), truth / truth.sum(), atol=1e-12), (seed, way)
            checked += 1
    assert checked > SEEDS / 2


def witness(graph, recovery):
    """Two models on a part of the graph that agree in all that is recorded, and the gap between their effects."""
    structure, (exposure,), (outcome,) = graph.structure, graph.roles.exposures, graph.roles.outcomes
    route = [
        structure.names[node] for node in structure.directed_path(*map(structure.encode, graph.roles[:2]))
    ]
    variable, indicator = recovery.blame.nodes[0], recovery.blame.nodes[-1]
    if variable == outcome:
        edges = [*recovery.blame.edges, *(Edge(a, Kind.DIRECTED, b) for a, b in pairwise(route))]
    else:
        core = {exposure, outcome, variable, indicator, *graph.roles.latent}
        edges = [edge for edge in graph.edges if {edge.tail, edge.head} <= core]
    part = Graph.of([], edges).with_indicators([one for one in graph.indicators if one.name == indicator])
    part = part.with_roles(Roles(*(names.intersection(part.nodes) for names in graph.roles[:4])))
    levels = dict.fromkeys(part.roles.latent, 4) | {variable: 2 if variable == exposure else 6}
    model = Model(part, 0, levels)
    law, effect, shapes = model.recorded_law(), model.effect(), {n: t.shape for n, t in model.logits.items()}
    ends = np.cumsum([table.size for table in model.logits.values()])

    def misfit(flat):
        model.logits = {
            n: v.reshape(shapes[n]) for n, v in zip(shapes, np.split(flat, ends[:-1]), strict=True)
        }
        return np.append(model.recorded_law() - law, model.effect() - effect - 1e-3)

    start = np.concatenate([table.ravel() for table in model.logits.values()])
    return misfit(least_squares(misfit, start, xtol=1e-15, ftol=1e-15, gtol=1e-15, max_nfev=200).x)


@pytest.mark.parametrize(
    "text",
    [
        "x -> y -> r  r [indicates=y]",
        "x -> m -> y <- u -> r  r [indicates=y] u [latent]",
        "x -> u -> {y r}  r [indicates=y] u [latent]",
        f"{FORK}  z -> r  r [indicates=z]",
        "x -> y  {x y} -> r  r [indicates=x]",
    ],
)
def test_the_impossible_has_a_witness(text):
    question = question_of(text)
    recovery = recover(question, {"z"} & set(question.graph.nodes))
    assert recovery.impossible
    assert np.abs(witness(question.graph, recovery)).max() < 1e-9


def test_the_impossible_has_a_witness_in_random_graphs():
    found = Counter()
    for seed in range(4 * SEEDS):
        graph = random_gap_graph(seed)
        recovery = recover(Question(graph))
        if recovery.impossible:
            kind = graph.roles.of(recovery.blame.nodes[0])
            found[kind] += 1
            if found[kind] <= WITNESSES:
                assert np.abs(witness(graph, recovery)).max() < 1e-9, seed
    assert len(found) == 3


def test_a_front_door_past_a_confounder_that_hides_itself_is_not_called_impossible():
    recovery = recover(question_of("x <- z -> y  x -> m -> y  z -> r  r [indicates=z]"), ["z"])
    assert not recovery.impossible and recovery.blame.nodes == ["z", "r"]


def test_a_confounder_that_hides_itself_leaves_the_effect_among_the_complete_rows():
    recovery = recover(question_of(f"{FORK}  {{x z}} -> r  r [indicates=z]"), ["z"])
    assert summary(recovery) == [(Method.COMPLETE_ROWS, Population.COMPLETE_ROWS)]
    assert recovery.best.dropped == ("z",)


def test_dropout_after_a_side_effect_needs_the_side_effect():
    recovery = recover(question_of("x -> side -> y  side -> r  r [indicates=y]"))
    assert summary(recovery) == [(Method.WEIGHTING, "everyone"), (Method.IMPUTATION, "everyone")]
    assert recovery.best.weights == (Weight(("y",), ("side",)),)
    assert recovery.ways[1].imputations == (Imputation(("y",), ("side", "x")),)


def test_an_exposure_that_hides_itself_is_rescued_by_weights_on_the_covariates():
    recovery = recover(question_of(f"{FORK}  {{x z}} -> r  r [indicates=x]"), ["z"])
    assert recovery.best.population is Population.EVERYONE
    assert recovery.best.weights == (Weight(("x",), ("z",)),)


def test_variables_that_hide_each_other_need_weights():
    recovery = recover(question_of("x -> y  x -> ry  y -> rx  rx [indicates=x] ry [indicates=y]"))
    assert summary(recovery) == [(Method.WEIGHTING, "everyone")]


def test_dropout_over_two_visits_is_weighted_visit_by_visit():
    question = question_of("x -> m -> y  x -> rm -> ry  m -> ry  rm [indicates=m] ry [indicates=y]")
    assert recover(question).best.weights == (Weight(("m",), ("x",)), Weight(("y",), ("m",)))


def test_imputation_is_not_offered_a_collider():
    question = question_of("x -> y -> later  y <-> trap <-> r  x -> r  r [indicates=y]")
    (imputation,) = recover(question).ways[-1].imputations
    assert imputation.may_use == ("later",)


def test_another_set_rescues_the_effect():
    question = question_of("x <- w <- z -> y  x -> y  {z y} -> q  z -> r  r [indicates=z]")
    recovery = recover(question, ["z"])
    assert recovery.best.other_set and recovery.best.adjusted == ("w",)
    assert recovery.best.population is Population.EVERYONE
    assert recovery.own_ways[0].population is Population.COMPLETE_ROWS
    pinned = recover(question, ["z"], pins=Pins(exclude=question.structure.encode(["w"])))
    assert pinned.ways == recovery.own_ways


def test_gaps_without_an_indicator_are_explained_by_the_other_variables():
    question = question_of(f"{FORK}  x -> m -> y")
    outcome = recover(question, ["z"], incomplete=["y"])
    assert outcome.assumed == ("y",)
    assert outcome.best.weights == (Weight(("y",), ("m", "x", "z"), assumed=True),)
    (way,) = recover(question, ["z"], incomplete=["z", "m"]).ways
    assert way.imputations == (Imputation(("m", "z"), ("x", "y"), assumed=True),)
    (way,) = recover(question, ["z"], incomplete=["m"]).ways
    assert not (way.dropped or way.imputations or way.weights)


def test_the_assumed_steps_give_the_truth_when_the_other_variables_explain_the_gaps():
    checked = 0
    for seed in range(SEEDS // 2):
        drawn = random_gap_graph(seed)
        question = Question(drawn)
        whole = set(question.names(question.observed & ~question.selected)) - set(drawn.indicated.values())
        adjusted = next(valid_sets(question), None)
        if not whole or adjusted is None:
            continue
        variable = random.Random(seed).choice(sorted(whole))
        causes = [Edge(name, Kind.DIRECTED, "gap") for name in whole - {variable}]
        true = Graph.of([*drawn.nodes, "gap"], [*drawn.edges, *causes], drawn.roles)
        model = Model(true.with_indicators([*drawn.indicators, Indicator("gap", variable)]), seed)
        for way in recover(question, adjusted, incomplete=[variable, *drawn.indicated.values()]).ways:
            steps = [*way.imputations, *way.weights]
            if len(steps) != 1 or not steps[0].assumed:
                continue
            mass = model.remedied(way, [model.exposure, model.outcome, *way.adjusted])
            rows = model.in_sample() * model.having(way.dropped if way.population != "everyone" else ())
            assert model.adjusted_mean(mass, way.adjusted, 1) == pytest.approx(model.true_mean(1, rows)), seed
            checked += 1
    assert checked > 20


def test_an_indicator_of_a_variable_without_gaps_changes_nothing():
    recovery = recover(question_of("x -> y -> r  r [indicates=y]"), incomplete=[])
    assert recovery.ways == (Way(Population.EVERYONE),)
    assert not recovery.impossible


def test_an_indicator_is_never_offered_for_adjustment():
    question = question_of("x <- r <- u -> y  x -> y; z; r [indicates=z] u [latent]")
    assert not list(adjustment.minimal_sets(question))
