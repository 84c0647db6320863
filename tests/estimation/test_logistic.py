import itertools

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.optimize import linprog

import dagstudio
from dagstudio.stats.regression import Fit


def two_by_two(unexposed, events_unexposed, exposed, events_exposed):
    x = np.repeat([0.0, 1.0], [unexposed, exposed])
    y = np.concatenate([np.arange(unexposed) < events_unexposed, np.arange(exposed) < events_exposed])
    return x, y.astype(float)


@pytest.mark.parametrize(
    "table", list(itertools.product([300, 20_000], [1, 7], [12, 40], [1, 6, 11])), ids=str
)
def test_a_two_by_two_table_gives_its_own_risks(table):
    x, y = two_by_two(*table)
    model = dagstudio.parse("dag { x [exposure] y [outcome] x -> y }")
    result = dagstudio.estimate(model, pd.DataFrame({"x": x, "y": y}))
    assert result.estimate == pytest.approx(table[3] / table[2] - table[1] / table[0], abs=1e-9)


@pytest.mark.parametrize("family", ["logistic", "poisson"])
def test_rare_events_with_strong_predictors_fit_as_in_statsmodels(family):
    for seed in range(40):
        rng = np.random.default_rng(seed)
        rows = 3000
        design = np.column_stack([np.ones(rows), rng.random(rows) < 0.02, rng.lognormal(0, 1, rows)])
        linear = design @ [rng.uniform(-6, -4), rng.uniform(3, 6), 0.1]
        chance = 1 / (1 + np.exp(-linear))
        response = 1.0 * (rng.random(rows) < chance) if family == "logistic" else rng.poisson(np.exp(linear))
        weights = rng.uniform(0.5, 2, rows)
        fit = Fit(family, design, 1.0 * response, weights)
        theirs = sm.families.Binomial() if family == "logistic" else sm.families.Poisson()
        expected = sm.GLM(response, design, theirs, var_weights=weights).fit(tol=1e-12).params
        assert not fit.separated.any()
        assert fit.coefficients == pytest.approx(expected, abs=1e-6)


def separated_by_definition(design, response):
    """A row is separated if some direction moves it towards its response, and no row away from its own."""
    moves = design * np.where(response == 1, 1, -1)[:, None]
    return [-linprog(-move, -moves, np.zeros(len(moves)), bounds=(-1, 1)).fun > 1e-7 for move in moves]


def test_separation_is_found_by_its_definition():
    kinds = set()
    for seed in range(60):
        rng = np.random.default_rng(seed)
        rows = 18
        design = np.column_stack([np.ones(rows), rng.random((rows, 2)) < 0.25, rng.integers(-2, 3, rows)])
        response = 1.0 * (design @ rng.normal(0, 1, 4) + rng.logistic(size=rows) > 0)
        expected = separated_by_definition(design, response)
        assert Fit("logistic", design, response, np.ones(rows)).separated.tolist() == expected
        kinds.add((any(expected), all(expected)))
    assert len(kinds) == 3  # none, quasi-complete and complete


def test_a_steep_curve_is_not_separation():
    rng = np.random.default_rng(1)
    z = rng.normal(0, 1, 4000)
    x = rng.random(4000) < 1 / (1 + np.exp(-(7 * z - 8)))
    frame = pd.DataFrame({"z": z, "x": x * 1, "y": 2.0 * x + rng.normal(0, 0.1, 4000)})
    model = dagstudio.parse("dag { x [exposure] y [outcome] x <- z -> y x -> y }")
    assert dagstudio.estimate(model, frame, method="ipw", target="treated").estimate == pytest.approx(
        2, abs=0.2
    )
