"""Studies with gaps whose truth is known, and in which the complete rows give a wrong answer."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import dagstudio
from dagstudio.analysis import Analysis
from dagstudio.api.loading import load
from dagstudio.present import participants
from dagstudio.present.words import Words
from dagstudio.stats.imputation.sampler import imputations
from dagstudio.stats.pooling import pooled
from dagstudio.tables.table import Column

N = 2500
CONFOUNDED = "x -> y x <- z -> y"


def model(arrows):
    return dagstudio.parse(f"dag {{ x [exposure] y [outcome] {arrows} }}")


def coin(rng, logit):
    return 1 * (rng.random(len(logit)) < expit(logit))


def seen(rng, values, logit):
    return np.where(coin(rng, logit), values, np.nan)


def u_shape(rng):
    z = rng.uniform(-2, 2, N)
    x = coin(rng, 0.7 * (z**2 - 1.3))
    y = x + z**2 + 1.5 * rng.normal(size=N)
    return 1, CONFOUNDED, {"z": seen(rng, z, 2.5 - 1.2 * y * x), "x": x, "y": y}


def modifier(rng):
    z = rng.normal(size=N)
    x = coin(rng, 0.5 * z)
    y = x + z + 1.5 * x * z + rng.normal(size=N)
    return 1, CONFOUNDED, {"z": seen(rng, z, 1.5 - 0.5 * y), "x": x, "y": y}


def named_regions(rng):
    region = rng.integers(0, 5, N)
    level = np.array([1, -1, 0.5, -0.8, 0.3])[region]
    x = coin(rng, level)
    y = x + level + rng.normal(size=N)
    names = np.where(coin(rng, 2 - 1.5 * y * x), np.array(list("abcde"))[region], None)
    return 1, CONFOUNDED, {"z": names, "x": x, "y": y}


def exposure_and_outcome(rng):
    z = rng.integers(0, 2, N)
    x = coin(rng, z - 0.5)
    y = 3 * x * z + z + rng.normal(size=N)
    return 1.5, CONFOUNDED, {"z": z, "x": seen(rng, x, 2 - 1.5 * z), "y": seen(rng, y, 2 - 2 * z)}


def binary_after_side_effects(rng):
    x = rng.integers(0, 2, N)
    side = coin(rng, 2 * x - 1.0)
    y = np.where(rng.random(N) < 0.1 + 0.6 * side, "ill", "healthy")
    columns = {"x": x, "side": side, "y": np.where(coin(rng, 2.5 - 3 * side * x), y, None)}
    return 0.6 * (expit(1) - expit(-1)), "x -> side -> y", columns


def two_waves_of_dropout(rng):
    x = rng.integers(0, 2, N)
    side = x + rng.normal(size=N)
    stayed = seen(rng, side, 2.0 - x)
    y = seen(rng, 2 * side + rng.normal(size=N), 2 - 1.3 * side * x) + 0 * stayed
    return 2, "x -> side -> y", {"x": x, "side": stayed, "y": y}


def drawn_causes_of_dropout(rng):
    z, w = rng.normal(size=(2, N))
    x = coin(rng, 0.5 * z)
    m = x + w
    y = seen(rng, 2 * m + z + rng.normal(size=N), 1.5 - m * x)
    return 2, "x -> m -> y x <- z -> y r [indicates=y] {m x} -> r", {"z": z, "x": x, "m": m, "y": y}


def confounder_hidden_by_the_outcome(rng):
    truth, arrows, columns = modifier(rng)
    return truth, f"{arrows} r [indicates=z] y -> r", columns


STUDIES = [
    u_shape,
    modifier,
    named_regions,
    exposure_and_outcome,
    binary_after_side_effects,
    two_waves_of_dropout,
    drawn_causes_of_dropout,
    confounder_hidden_by_the_outcome,
]


@pytest.mark.parametrize("study", STUDIES)
def test_every_row_gives_the_truth_that_the_complete_rows_miss(study):
    truth, arrows, columns = study(np.random.default_rng(0))
    found = dagstudio.estimate(model(arrows), pd.DataFrame(columns))
    assert (found.n, found.dropped) == (N, 0)
    assert abs(found.estimate - truth) < 2.5 * found.std_error < abs(found.complete_cases.estimate - truth)


@pytest.mark.parametrize("method", ["regression", "ipw", "aipw", "matching"])
def test_named_methods_use_every_row_unless_told_not_to(method):
    truth, arrows, columns = drawn_causes_of_dropout(np.random.default_rng(1))
    frame, options = pd.DataFrame(columns), {"method": method, "second_opinion": False}
    assert dagstudio.estimate(model(arrows), frame, **options).estimate == pytest.approx(truth, abs=0.35)
    complete = dagstudio.estimate(model(arrows), frame, complete_cases=True, **options)
    assert complete.estimate == dagstudio.estimate(model(arrows), frame.dropna(), **options).estimate
    assert complete.dropped == frame.y.isna().sum() and "may bias" in complete.warnings[0]


def test_the_assumption_is_said_only_where_nothing_is_drawn():
    for study, is_said in ((two_waves_of_dropout, True), (drawn_causes_of_dropout, False)):
        _, arrows, columns = study(np.random.default_rng(0))
        notes = dagstudio.estimate(model(arrows), pd.DataFrame(columns)[:400]).notes
        assert any("assumed to explain the gaps" in note for note in notes) == is_said


def test_an_outcome_that_hides_itself_gets_no_number():
    columns = drawn_causes_of_dropout(np.random.default_rng(0))[2]
    with pytest.raises(dagstudio.DagStudioError, match=r"recover.*y → r"):
        dagstudio.estimate(model("x -> y -> r r [indicates=y]"), pd.DataFrame(columns))


def test_a_confounder_that_hides_itself_gives_the_effect_in_its_rows_and_says_so():
    columns = modifier(np.random.default_rng(0))[2]
    found = dagstudio.estimate(model(f"{CONFOUNDED} r [indicates=z] z -> r"), pd.DataFrame(columns)[:400])
    assert found.dropped and "with z recorded" in found.estimand and "may differ" in found.warnings[0]


def test_the_tipping_point_is_where_shifted_outcomes_take_the_estimate_to_zero():
    rng = np.random.default_rng(0)
    x = rng.integers(0, 2, N)
    frame = pd.DataFrame({"x": x, "y": seen(rng, x + rng.normal(size=N), 1.5 - x)})
    for point in dagstudio.estimate(model("x -> y"), frame).tipping_points:
        predicted = frame.groupby("x").y.transform("mean") + point.to_zero * (x == int(point.level))
        shifted = dagstudio.estimate(model("x -> y"), frame.assign(y=frame.y.fillna(predicted)))
        assert shifted.estimate == pytest.approx(0, abs=0.01) and abs(point.to_edge) < abs(point.to_zero)


def test_the_tables_show_what_is_recorded_and_count_the_gaps():
    _, arrows, columns = modifier(np.random.default_rng(0))
    frame = pd.DataFrame(columns)[:400]
    baseline, flow, _ = participants.tables(Analysis(model(arrows), load(frame)), Words())
    assert flow.rows[-2:] == [["Analysed", "400"], ["Of those, lacking z", str(frame.z.isna().sum())]]
    assert baseline.rows[0][2].startswith(f"{frame.z[frame.x == 1].mean():.2f}".replace("-", "−"))
    assert baseline.rows[1][0] == "z, missing"


def test_intervals_cover_with_few_rows_and_many_gaps():
    covered = []
    for seed in range(25):
        rng = np.random.default_rng(seed)
        a, b = rng.normal(size=(2, 150))
        x = coin(rng, 0.7 * a)
        y = x + 2 * a + b + rng.normal(size=150)
        frame = pd.DataFrame({"a": seen(rng, a, 1 - 0.4 * y), "b": b, "x": x, "y": y})
        low, high = dagstudio.estimate(
            model("x -> y {a b} -> {x y}"), frame, method="regression", second_opinion=False
        ).ci
        covered.append(low < 1 < high)
    assert np.mean(covered) >= 0.85


def test_imputed_values_keep_the_shape_of_their_column():
    rng = np.random.default_rng(0)
    packs = rng.integers(0, 2, N) * np.round(rng.gamma(2, 10, N), 1)
    y = np.sqrt(packs) + rng.normal(size=N)
    columns = [Column("packs", seen(rng, packs, 1.5 - 0.3 * y)), Column("y", y)]
    drawn = np.array([one["packs"] for one in imputations(columns, "", 5, seed=1)])
    hidden = packs[np.isnan(columns[0].values)]
    assert np.isin(drawn, packs).all() and np.mean(drawn == 0) == pytest.approx(
        np.mean(hidden == 0), abs=0.04
    )
    assert drawn.mean() == pytest.approx(hidden.mean(), rel=0.1)


def test_rubin_s_rules():
    estimate, error, (low, high) = pooled([1, 2, 3], [1, 1, 1])
    assert (estimate, error**2) == (2, pytest.approx(1 + 4 / 3))
    assert (high - low) / 2 / error == pytest.approx(2.435, abs=0.001)  # t on 6.125 degrees of freedom


@pytest.mark.parametrize(
    ("arrows", "gaps", "options"),
    [
        ("x -> y x <- k -> y", "x", {}),
        ("x -> y x <- k -> y", "k", {}),
        ("x -> m -> y x -> y x <- k -> y", "", {"hold": {"m": 0}}),
    ],
)
def test_numbered_centres_are_categories_for_every_model(arrows, gaps, options):
    rng = np.random.default_rng(0)
    centre = rng.integers(0, 70, 1500)
    level = rng.normal(size=70)[centre]
    x = coin(rng, 0.7 * level)
    frame = pd.DataFrame(
        {"k": centre, "x": x, "m": x + rng.normal(size=1500), "y": 2 * level + rng.normal(size=1500)}
    )
    frame = frame.assign(**{name: seen(rng, frame[name], np.ones(1500)) for name in gaps})
    found = dagstudio.estimate(model(arrows), frame, second_opinion=False, **options)
    assert abs(found.estimate) < 3 * found.std_error < 0.4


def test_an_instrument_s_curved_cause_is_imputed_in_its_light():
    rng = np.random.default_rng(0)
    z, u, noise = rng.normal(size=(3, N))
    i = z**2 + rng.normal(size=N)
    frame = pd.DataFrame(
        {"z": seen(rng, z, np.full(N, 0.7)), "i": i, "x": i + u, "y": i + 2 * u + 2 * z**2 + noise}
    )
    found = dagstudio.estimate(model("z -> i -> x -> y <- z x <-> y"), frame, second_opinion=False)
    assert found.estimate == pytest.approx(1, abs=0.2)


def test_survey_weights_help_to_explain_dropout():
    rng = np.random.default_rng(0)
    x, rural = rng.integers(0, 2, (2, N))
    frame = pd.DataFrame(
        {"x": x, "w": 1 + 3 * rural, "y": seen(rng, 3 * x * rural + rng.normal(size=N), 2 - 2.5 * rural)}
    )
    assert dagstudio.estimate(model("x -> y"), frame, weights="w").estimate == pytest.approx(2.4, abs=0.2)


def test_a_category_that_everyone_has_is_no_obstacle_to_imputation():
    _, _, columns = modifier(np.random.default_rng(0))
    frame = pd.DataFrame(columns)[:200].assign(sex=[None] * 6 + ["f"] * 194)
    found = dagstudio.estimate(model(f"{CONFOUNDED} x <- sex -> y"), frame)
    assert found.n == 200 and np.isfinite(found.estimate)
