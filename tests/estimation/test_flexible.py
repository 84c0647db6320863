"""Simulated studies whose truth is known, and in which a straight line gives a wrong answer."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import dagstudio
from dagstudio.analysis import Analysis
from dagstudio.api.loading import load
from dagstudio.estimation.diagnostics import dose_response
from dagstudio.present.panels.estimate import _answer_rows
from dagstudio.present.spotlight import Tone
from dagstudio.present.words import Words
from dagstudio.project import edits
from dagstudio.project.question import EstimateSettings
from dagstudio.stats import stacking
from dagstudio.stats.stacking import Folds, Shape, Stack
from dagstudio.tables.table import Column

N = 2000


def estimate(columns, **options):
    frame = pd.DataFrame(columns)
    others = set(frame) - {"x", "y", options.get("weights"), options.get("cluster")}
    arrows = " ".join(f"x <- {name} -> y" for name in sorted(others))
    model = dagstudio.parse(f"dag {{ x [exposure] y [outcome] x -> y {arrows} }}")
    return dagstudio.estimate(model, frame, **options)


def coin(rng, logit):
    return 1 * (rng.random(len(logit)) < expit(logit))


def wave(rng):
    z = rng.uniform(-3, 3, N)
    x = coin(rng, np.cos(2 * z))
    return 1, {"z": z, "x": x, "y": x + 2 * np.cos(2 * z) + rng.normal(size=N)}, {}


def thresholds(rng):
    a, b, c, d = rng.normal(size=(4, N))
    frail = 1 * ((abs(a) > 0.7) & (b > 0))
    x = coin(rng, 1.5 * frail - 0.5)
    return -1, {"a": a, "b": b, "c": c, "d": d, "x": x, "y": 3 * frail - x + rng.normal(size=N)}, {}


def postcodes(rng):
    area = rng.integers(0, 25, N)
    level = rng.normal(size=25)[area]
    x = coin(rng, 0.7 * level)
    return 0.5, {"area": 1000 + 7 * area, "x": x, "y": 0.5 * x + 2 * level + rng.normal(size=N)}, {}


def heavy_tailed_cost(rng):
    z = rng.normal(size=N)
    x = coin(rng, 0.8 * z)
    return 0, {"cost": np.exp(2 * z), "x": x, "y": coin(rng, 1.5 * z - 1)}, {}


def on_the_treated(rng):
    z = rng.uniform(-2, 2, N)
    x = coin(rng, 2 * (abs(z) > 1) - 1.0)
    y = x * (abs(z) > 1) + z**2 + rng.normal(size=N)
    return expit(1), {"z": z, "x": x, "y": y}, {"target": "treated"}


def oversampled(rng):
    z, old = rng.uniform(-2, 2, N), coin(rng, np.full(N, np.log(3)))
    x = coin(rng, abs(z) - 1)
    y = 2 * x * old + z**2 + rng.normal(size=N)
    return 1, {"z": z, "old": old, "x": x, "y": y, "w": np.where(old, 1, 3)}, {"weights": "w"}


def schools(rng):
    school = np.repeat(np.arange(100), 20)
    z = rng.uniform(-2, 2, 100)
    x = coin(rng, 1.5 * (abs(z) - 1))
    y = (x + 2 * z**2 + rng.normal(0, 0.5, 100))[school] + rng.normal(size=N)
    return 1, {"z": z[school], "x": x[school], "y": y, "school": school}, {"cluster": "school"}


def curved_dose(rng):
    z = rng.normal(size=N)
    x = abs(z) + rng.normal(size=N)
    return np.sqrt(2 / np.pi), {"z": z, "x": x, "y": x**2 / 2 + z**2 + rng.normal(size=N)}, {}


def skewed_dose(rng):
    z = rng.uniform(-1, 1, N)
    x = rng.gamma(2, np.exp(z**2))
    return 0.2, {"z": z, "x": x, "y": 0.2 * x + 4 * z**2 + rng.normal(size=N)}, {}


STUDIES = [
    wave,
    thresholds,
    postcodes,
    heavy_tailed_cost,
    on_the_treated,
    oversampled,
    schools,
    curved_dose,
    skewed_dose,
]


@pytest.mark.parametrize("study", STUDIES)
def test_the_default_finds_the_truth_that_regression_misses(study):
    truth, columns, options = study(np.random.default_rng(0))
    found, line = estimate(columns, **options), estimate(columns, method="regression", **options)
    assert found.method == "flexible"
    assert abs(found.estimate - truth) < 3 * found.std_error < abs(line.estimate - truth)


def test_little_is_lost_on_a_hundred_linear_rows():
    errors, covered = [], []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        a, b, c = rng.normal(size=(3, 100))
        x = coin(rng, 0.4 * (a + b))
        columns = {"a": a, "b": b, "c": c, "x": x, "y": x + a + b + c + rng.normal(size=100)}
        found = estimate(columns)
        errors.append([found.estimate - 1, estimate(columns, method="regression").estimate - 1])
        covered.append(found.ci[0] < 1 < found.ci[1])
    ours, best = np.sqrt(np.mean(np.square(errors), axis=0))
    assert ours < 1.2 * best and np.mean(covered) >= 0.85


def test_each_level_and_subgroup_has_its_own_effect():
    rng = np.random.default_rng(1)
    z, sex = rng.uniform(-2, 2, N), rng.integers(0, 2, N)
    x = np.array(["a", "b", "c"])[coin(rng, z**2 - 1.3) + coin(rng, 0 * z)]
    y = (x == "b") * (1 + sex) - (x == "c") + z**2 + rng.normal(size=N)
    found = estimate({"z": z, "sex": sex, "x": x, "y": y}, by="sex")
    assert [one.estimate for one in found.contrasts] == pytest.approx([1.5, -1], abs=0.2)
    assert [group.contrasts[0].estimate for group in found.subgroups] == pytest.approx([1, 2], abs=0.25)


def test_it_is_seeded_and_says_what_it_used():
    columns = wave(np.random.default_rng(0))[1]
    first, again, other = estimate(columns), estimate(columns), estimate(columns, seed=2)
    assert first == again and 0 < abs(first.estimate - other.estimate) < first.std_error
    assert "curves" in first.notes[0] and not first.warnings


def test_units_change_nothing():
    columns = curved_dose(np.random.default_rng(0))[1]
    scaled = {"z": 1e12 + 1e9 * columns["z"], "x": 1000 * columns["x"], "y": 1e-3 * columns["y"]}
    assert 1e6 * estimate(scaled).estimate == pytest.approx(estimate(columns).estimate, rel=0.01)


def test_a_covariate_that_names_the_clusters_is_still_adjusted_for():
    truth, columns, _ = postcodes(np.random.default_rng(0))
    assert estimate({**columns, "id": columns["area"]}, cluster="id").estimate == pytest.approx(
        truth, abs=0.15
    )


def test_folds_keep_clusters_whole_and_share_out_a_rare_level():
    clusters = np.repeat(np.arange(100), 20)
    folds = Folds.dealt(1 * (clusters < 5), np.ones(N), clusters, 1, seed=1)
    assert not np.ptp(folds.of_row.reshape(100, 20), axis=1).any()
    assert set(folds.of_row[:100]) == set(range(5))


def test_a_row_does_not_predict_itself():
    rng = np.random.default_rng(0)
    columns = [Column(name, rng.normal(size=500)) for name in "abcdefgh"]
    noise = rng.normal(size=500)
    stack = Stack(noise, columns, Folds.dealt(np.zeros(500, int), np.ones(500), None, 8, seed=1))
    assert np.mean((noise - stack.predict()) ** 2) > 0.97 * noise.var()
    assert stack.shares.get(Shape.TREES, 0) < 0.5


def test_many_rows_are_learned_from_a_part_that_keeps_the_rare_level(monkeypatch):
    monkeypatch.setattr(stacking, "MAX_TRAINING_ROWS", 1000)
    rare = 1 * (np.arange(10_000) < 100)
    folds = Folds.dealt(rare, np.ones(10_000), None, 1, seed=1)
    assert rare[folds.training].sum() == 100 and len(folds.training) < 1000
    assert np.average(rare[folds.training], weights=folds.weights) == pytest.approx(0.01, rel=0.2)
    truth, columns, _ = wave(np.random.default_rng(0))
    assert estimate(columns).estimate == pytest.approx(truth, abs=0.15)


def test_a_region_where_nobody_is_exposed_is_a_warning():
    rng = np.random.default_rng(0)
    age, other = rng.uniform(20, 80, (2, N))
    x = (age > 40) * coin(rng, np.zeros(N))
    (warning,) = estimate({"age": age, "other": other, "x": x, "y": x + rng.normal(size=N)}).warnings
    assert "none of the" in warning and "age < 40 has x = 1" in warning


def test_few_exposed_clusters_are_a_warning():
    _, columns, options = schools(np.random.default_rng(0))
    found = estimate({**columns, "x": 1 * (columns["school"] < 4)}, **options)
    assert any("Only 4 clusters have x = 1" in warning for warning in found.warnings)


def test_refutations_and_sensitivity_are_about_the_estimate_shown():
    columns = wave(np.random.default_rng(0))[1]
    found = estimate(columns, refute=True, sensitivity=True)
    assert [test.passed for test in found.refutations] == [True] * 3
    assert found.sensitivity.estimate == found.estimate != found.sensitivity.linear_estimate
    assert not estimate(columns, method="ipw", sensitivity=True).sensitivity.is_of_result


def test_on_linear_data_the_bound_is_that_of_least_squares():
    rng = np.random.default_rng(0)
    z = rng.normal(size=N)
    x = z + rng.normal(size=N)
    columns = {"z": z, "x": x, "y": 0.5 * x + z + rng.normal(size=N)}
    ours, theirs = (estimate(columns, method=name, sensitivity=True) for name in (None, "regression"))
    assert ours.robustness_value == pytest.approx(theirs.robustness_value, abs=0.01)


def test_the_e_value_of_a_dose_that_doubles_a_rare_risk():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 3, 100_000)
    found = estimate({"x": x, "y": 1 * (rng.random(len(x)) < 0.005 * 2**x)}, sensitivity=True)
    assert found.sensitivity.e_value == pytest.approx(2 + np.sqrt(2), abs=0.3)


def test_the_dose_response_curve_is_adjusted_for_a_curved_confounder():
    model = dagstudio.parse("dag { x [exposure] y [outcome] x -> y x <- z -> y }")
    frame = pd.DataFrame(curved_dose(np.random.default_rng(0))[1])
    curve = dose_response(Analysis(model, load(frame)).estimation.effects)
    assert [one.mean for one in curve] == pytest.approx([one.exposure**2 / 2 + 1 for one in curve], abs=0.3)


@pytest.mark.parametrize(("curved", "tone"), [(True, Tone.WARNING), (False, Tone.GOOD)])
def test_a_named_method_loses_its_tick_only_when_contradicted(tmp_path, curved, tone):
    rng = np.random.default_rng(0)
    z = rng.uniform(-2, 2, N)
    cause = z**2 - 1.3 if curved else z
    frame = pd.DataFrame({"z": z, "x": coin(rng, 0.7 * cause), "y": cause + rng.normal(size=N)})
    model = dagstudio.parse("dag { x [exposure] y [outcome] z [adjusted] x -> y x <- z -> y }")
    model = edits.update_question(model, settings=EstimateSettings("regression"))
    answer, after, *_ = _answer_rows(Analysis(model, load(frame)), Words())
    assert answer.tone is tone
    assert ("contradicts" in getattr(after, "detail", "")) == curved


def test_several_doses_move_by_one_unit_whatever_their_steps():
    rng = np.random.default_rng(0)
    a, b = rng.choice([0, 10, 20], N), rng.choice([0, 2, 4], N)
    model = dagstudio.parse("dag { a [exposure] b [exposure] y [outcome] a -> y <- b }")
    frame = pd.DataFrame({"a": a, "b": b, "y": 0.1 * a + 0.5 * b + rng.normal(0, 0.1, N)})
    assert dagstudio.estimate(model, frame, bootstrap=0).estimate == pytest.approx(0.6, abs=0.02)


@pytest.mark.parametrize("names", ["az", "za"])
def test_the_stronger_instrument_is_chosen_whatever_its_name(names):
    weak, strong, hidden, noise = np.random.default_rng(0).normal(size=(4, 500))
    x = 0.05 * weak + strong + hidden
    model = dagstudio.parse("dag { x [exposure] y [outcome] {a z} -> x -> y x <-> y }")
    frame = pd.DataFrame({names[0]: weak, names[1]: strong, "x": x, "y": x + hidden + noise})
    assert dagstudio.estimate(model, frame).instruments == [names[1]]


def test_the_table_of_estimators_loads_no_learning_library():
    code = "import sys, dagstudio.estimation.table; assert not {'lightgbm', 'sklearn'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("coded", [False, True])
def test_an_instrument_s_covariates_may_bend_or_be_codes(coded):
    rng = np.random.default_rng(0)
    w = rng.integers(1, 13, N) if coded else rng.uniform(-2, 2, N)
    shape = rng.normal(size=13)[w] if coded else w**2
    z, u = shape + rng.normal(size=N), rng.normal(size=N)
    frame = pd.DataFrame({"w": w, "z": z, "x": z + u, "y": z + 2 * u + 2 * shape + rng.normal(size=N)})
    model = dagstudio.parse("dag { x [exposure] y [outcome] w -> z -> x -> y <- w x <-> y }")
    found = dagstudio.estimate(model, frame, refute=True)
    assert abs(found.estimate - 1) < 3 * found.std_error and all(test.passed for test in found.refutations)
    assert "contradicts" in dagstudio.estimate(model, frame, method="iv").warnings[0]


@pytest.mark.parametrize(("curve", "slope"), [(np.log, np.reciprocal), (np.square, lambda x: 2 * x)])
def test_a_skewed_dose_with_nothing_to_adjust_for_gets_its_average_slope(curve, slope):
    rng = np.random.default_rng(0)
    x = rng.lognormal(0, 0.7, N)
    found = estimate({"x": x, "y": curve(x) + rng.normal(size=N)})
    assert abs(found.estimate - slope(x).mean()) < 3 * found.std_error < 0.3
    assert estimate({"x": x, "y": x + rng.normal(size=N)}).method == "regression"


def test_a_hundred_numbered_hospitals_are_categories_and_ages_are_not():
    rng = np.random.default_rng(0)
    hospital, age = rng.integers(0, 100, N), rng.integers(20, 90, N)
    level = rng.normal(size=100)[hospital]
    x = coin(rng, 0.6 * level)
    found = estimate(
        {
            "hospital": hospital,
            "age": age,
            "x": x,
            "y": level + (age / 20) ** 3 + 5 * (age > 64) + rng.normal(size=N),
        }
    )
    assert abs(found.estimate) < 3 * found.std_error < 0.25
    assert [note for note in found.notes if "behave as names" in note] == [
        "The 100 numbers of “hospital” behave as names, not as a scale, so each is a category."
    ]


def test_a_group_that_never_gets_a_dose_is_a_failure_of_overlap():
    rng = np.random.default_rng(0)
    z = rng.integers(0, 2, N)
    x = z * rng.gamma(4, 1, N)
    assert "z = 0 has x other than 0" in estimate({"z": z, "x": x, "y": x + rng.normal(size=N)}).warnings[0]


def test_an_arm_with_no_events_has_a_risk_difference():
    found = estimate({"x": np.repeat([0, 1], 1000), "y": 1 * (np.arange(2000) < 20)})
    assert found.estimate == pytest.approx(-0.02) and found.risk_ratio is None
    assert found.arms[1].ci == (0, 0.003) and found.ci[1] < 0


def test_a_filter_on_the_later_value_selects_on_the_change():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"x": rng.integers(0, 2, 200), "pre": rng.normal(size=200), "post": rng.normal(size=200)}
    )
    model = dagstudio.parse("dag { x [exposure] y [outcome] x -> y <- pre }")
    for column, is_selection in (("post", True), ("pre", False)):
        found = dagstudio.estimate(
            model, frame, derive=[("y", "post - pre")], where=f"{column} > 0", method="regression"
        )
        assert any("selection on y" in warning for warning in found.warnings) == is_selection
