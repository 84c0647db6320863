"""What a coefficient is said to mean, against what it comes to in linear models."""

from collections import Counter

import numpy as np
import pytest

import dagstudio
from dagstudio.causal.coefficients import coefficient_of
from tests import oracle


def linear_model(graph, seed):
    """Random weights as a matrix of effects by causes, and the covariance that they imply."""
    rng, place = np.random.default_rng(seed), graph.nodes.index
    weights, noise = np.zeros((len(graph.nodes),) * 2), np.eye(len(graph.nodes))
    for tail, kind, head in graph.edges:
        if kind == "->":
            weights[place(head), place(tail)] = rng.uniform(0.5, 1.5)
        else:
            noise[np.ix_(*[[place(tail), place(head)]] * 2)] += rng.uniform(0.5, 1.5)
    reach = np.linalg.inv(np.eye(len(weights)) - weights)
    return weights, reach @ noise @ reach.T


def effect(weights, cause, outcome, held):
    weights = weights.copy()
    weights[held] = 0
    return np.linalg.inv(np.eye(len(weights)) - weights)[outcome, cause]


def test_each_meaning_holds_in_random_linear_models():
    counts = Counter()
    for seed in range(400):
        graph = oracle.random_graph(seed, (4, 7), bidirected=0.08, adjusted=0.6)
        regressors, place = sorted(graph.roles.exposures | graph.roles.adjusted), graph.nodes.index
        columns, outcome = list(map(place, regressors)), place(min(graph.roles.outcomes))
        weights, covariance = linear_model(graph, seed)
        slopes = np.linalg.solve(covariance[np.ix_(columns, columns)], covariance[columns, outcome])
        for name, slope in zip(regressors, slopes, strict=True):
            said = coefficient_of(graph, name, regressors)
            is_total = slope == pytest.approx(effect(weights, place(name), outcome, []), abs=1e-9)
            held = list(map(place, said.held))
            is_direct = slope == pytest.approx(effect(weights, place(name), outcome, held), abs=1e-9)
            assert said.meaning == ("total" if is_total else "direct" if is_direct else "biased"), (
                seed,
                name,
            )
            counts[said.meaning] += 1
    assert len(counts) == 3 and min(counts.values()) > 30


def test_the_table_2_fallacy_in_simulated_data():
    model = dagstudio.parse(
        "x [exposure] y [outcome] u [latent]  x -> y [beta=2]  age -> x [beta=1]  age -> y [beta=1]"
        "  smoking -> x [beta=1]  u -> smoking [beta=1]  u -> y [beta=1]"
    )
    frame = dagstudio.simulate(model, rows=20_000)
    rows = {row.exposures[0]: row for row in dagstudio.questions(model, frame, every_exposure=True)}
    design = frame[["x", "age", "smoking"]].assign(one=1)
    slopes = dict(zip(design, np.linalg.lstsq(design, frame["y"])[0], strict=True))
    assert {name: row.coefficient.meaning for name, row in rows.items()} == {
        "x": "total",
        "age": "direct",
        "smoking": "biased",
    }
    assert (slopes["x"], rows["x"].estimate) == pytest.approx((2, 2), abs=0.1)
    assert (slopes["age"], rows["age"].estimate) == pytest.approx((1, 3), abs=0.1)
    assert slopes["smoking"] > 0.3  # Its direct effect is zero.
