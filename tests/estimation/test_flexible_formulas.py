"""The defaults for the front door, general formulas and held mediators, on data that are not linear."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import dagstudio
from dagstudio.analysis import Analysis
from dagstudio.api.loading import load
from dagstudio.project import edits
from dagstudio.project.question import EstimateSettings

N = 2000
DOOR = "x [e] y [o] x -> m -> y x <-> y"
HELD = "x [e] y [o] x -> m -> y x -> y z -> {x m y}"
NAPKIN = "x [e] y [o] w -> z -> x -> y w <-> x w <-> y"


def coin(rng, logit):
    return 1 * (rng.random(len(logit)) < expit(logit))


def estimate(text, columns, **options):
    return dagstudio.estimate(dagstudio.parse(text), pd.DataFrame(columns), **options)


def door_with_a_curve(rng):
    u = rng.normal(size=N)
    x = coin(rng, u)
    m = 1 + x + rng.normal(size=N)
    return 3, DOOR, {"x": x, "m": m, "y": m**2 + 2 * u + rng.normal(size=N)}, {}


def door_with_coded_sites(rng):
    site, u = rng.integers(1, 9, N), rng.normal(size=N)
    level = np.array([0, 1, -1, 0.8, -0.6, -1.2, 1.1, 0.9, -0.9])[site]
    x = coin(rng, u + level)
    m = 0.5 * x + level + rng.normal(size=N)
    y = m + 2 * level + u + rng.normal(size=N)
    return 0.5, f"{DOOR} site -> {{x m y}}", {"site": site, "x": x, "m": m, "y": y}, {}


def door_with_a_skewed_dose(rng):
    u = rng.exponential(size=N)
    x = 0.5 * (u + rng.exponential(size=N))
    m = 0.5 * x**2 + rng.normal(size=N)
    return 1, DOOR, {"x": x, "m": m, "y": m + 2 * u + rng.normal(size=N)}, {}


def quantity_held_on_a_curve(rng):
    z = rng.uniform(-2, 2, N)
    x = coin(rng, 0.7 * (z**2 - 1.3))
    m = 0.5 * x + 0.3 * z**2 + rng.normal(size=N)
    y = x + x * m**2 + 2 * abs(z) + rng.normal(size=N)
    return 2, HELD, {"z": z, "x": x, "m": m, "y": y}, {"hold": {"m": 1}}


def level_held_beside_a_dose(rng):
    z = rng.uniform(-2, 2, N)
    x = z**2 + rng.normal(size=N)
    m = coin(rng, 0.4 * x - 0.5)
    y = 0.5 * x + x * m + 2 * abs(z) + rng.normal(size=N)
    return 1.5, HELD, {"z": z, "x": x, "m": m, "y": y}, {"hold": {"m": 1}}


def held_after_a_confounder_that_follows_the_exposure(rng):
    x = rng.integers(0, 2, N)
    lab = x + rng.normal(size=N)
    m = coin(rng, abs(lab) - 1)
    y = x + lab**2 + m * lab + rng.normal(size=N)
    text = "x [e] y [o] x -> lab -> m -> y x -> y lab -> y"
    return 2, text, {"x": x, "lab": lab, "m": m, "y": y}, {"hold": {"m": 0}}


def napkin_with_a_dose(rng):
    a, b = rng.normal(size=(2, N))
    w = a + b + rng.normal(size=N)
    z = 0.3 * w + rng.normal(size=N)
    x = 1 + 0.3 * z + 0.6 * a + rng.normal(size=N)
    return 2, NAPKIN, {"w": w, "z": z, "x": x, "y": x**2 + b + rng.normal(size=N)}, {}


def chain_with_two_hidden_causes(rng):
    u, v = rng.normal(size=(2, N))
    x = coin(rng, u)
    a = 1 + x + 0.7 * (v + rng.normal(size=N))
    b = a**2 + u + rng.normal(size=N)
    text = "x [e] y [o] x -> a -> b -> y x <-> b a <-> y"
    return 3, text, {"x": x, "a": a, "b": b, "y": b + v + rng.normal(size=N)}, {}


@pytest.mark.parametrize(
    ("study", "method"),
    [
        (door_with_a_curve, "flexible-frontdoor"),
        (door_with_coded_sites, "flexible-frontdoor"),
        (door_with_a_skewed_dose, "flexible-frontdoor"),
        (quantity_held_on_a_curve, "sequential"),
        (level_held_beside_a_dose, "sequential"),
        (held_after_a_confounder_that_follows_the_exposure, "sequential"),
        (napkin_with_a_dose, "flexible-formula"),
        (chain_with_two_hidden_causes, "flexible-formula"),
    ],
)
def test_the_default_finds_the_truth(study, method):
    truth, text, columns, options = study(np.random.default_rng(0))
    found = estimate(text, columns, **options)
    assert found.method == method
    assert abs(found.estimate - truth) < 3 * found.std_error < 0.35 * truth


@pytest.mark.parametrize("options", [{}, {"method": "formula", "bootstrap": 0}])
def test_where_a_mediator_is_held_matters_with_a_dose(options):
    rng = np.random.default_rng(0)
    z, x = rng.normal(size=(2, N))
    m = 0.5 * x + rng.normal(size=N)
    columns = {"z": z, "x": x, "m": m, "y": x - x * m + z + rng.normal(size=N)}
    found = [estimate(HELD, columns, hold={"m": value}, **options).estimate for value in (-1, 1)]
    assert found == pytest.approx([2, 0], abs=0.15)


def test_the_named_front_door_gives_the_average_slope():
    """The slope at the mean dose is twice as steep."""
    rng = np.random.default_rng(0)
    x = 3 * rng.normal(size=5000)
    m = x + 0.5 * rng.normal(size=5000)
    found = estimate(DOOR, {"x": x, "m": m, "y": coin(rng, m)}, method="frontdoor", bootstrap=0)
    assert found.estimate == pytest.approx(np.mean(expit(m) * expit(-m)), rel=0.15)


def test_a_table_of_frequencies_is_evaluated_as_it_stands():
    cells = pd.MultiIndex.from_product([[0, 1]] * 5, names=[*"zxmwy"]).to_frame(index=False)
    table = cells.assign(n=np.random.default_rng(0).integers(1, 500, 32))
    options = {"hold": {"m": 1}, "weights": "n", "bootstrap": 0}
    text = f"{HELD} w -> {{m y}}"
    assert estimate(text, table, **options) == estimate(text, table, method="formula", **options)


@pytest.mark.parametrize("method", [None, "frontdoor", "flexible-formula"])
def test_an_estimate_has_one_interval(method):
    _, text, columns, _ = door_with_a_curve(np.random.default_rng(0))
    settings = EstimateSettings(method=method, bootstrap=60)
    document = edits.update_question(dagstudio.parse(text), settings=settings)
    estimation = Analysis(document, load(pd.DataFrame(columns).head(300), document)).estimation
    own = estimation.effects.contrasts[0]
    twins = [one.contrast for one in estimation.comparison[0] if one.contrast.estimate == own.estimate]
    assert twins == [own] or (method == "flexible-formula" and not twins)
