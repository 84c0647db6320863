import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import dagstudio
from dagstudio.graph import DagStudioError
from dagstudio.project import mechanisms
from dagstudio.simulation.model import StructuralModel
from dagstudio.stats import resampling
from tests.causal.test_identification import ExactModel, graphs

TEXT = "x [e,family=binary] y [o] z -> x [beta=1] z -> y [beta=1] x -> y [beta=2] w -> y [beta=1]"
MODEL = dagstudio.parse(TEXT)


@pytest.fixture
def frame():
    return dagstudio.simulate(MODEL, 1500)


def test_published_figures(example):
    nhefs = dagstudio.estimate(example("nhefs"))
    assert (round(nhefs.estimate, 1), nhefs.n, nhefs.dropped) == (3.5, 1629, 0)
    assert (round(nhefs.complete_cases.estimate, 2), nhefs.complete_cases.n) == (3.44, 1566)
    assert round(dagstudio.estimate(example("nsw"), adjust=[]).estimate) == 1794


def test_regression_agrees_with_statsmodels_whatever_the_scale_or_redundancy(frame):
    reference = sm.OLS(frame.y, sm.add_constant(frame[["x", "z", "w"]])).fit(cov_type="HC2")
    awkward = frame.assign(z=frame.z * 1e9 + 1.7e18, twin=frame.w * 2, flat=1.0)
    result = dagstudio.estimate(dagstudio.parse(f"{TEXT} twin -> y flat -> y"), awkward, method="regression")
    assert (result.estimate, result.std_error) == pytest.approx(
        (reference.params.x, reference.bse.x), rel=1e-5
    )
    assert any("twin" in warning or "“w”" in warning for warning in result.warnings)


def test_the_formula_is_exact_on_a_complete_table():
    done = 0
    for seed, graph in graphs(120, several=True):
        if len(graph.roles.outcomes) == 1 and dagstudio.analyze(graph).identifiable:
            model, observed = (
                ExactModel(graph, seed),
                [name for name in graph.nodes if name not in graph.roles.latent],
            )
            cells = pd.MultiIndex.from_product([[0, 1]] * len(observed), names=observed).to_frame(index=False)
            result = dagstudio.estimate(
                dagstudio.Document.of(graph),
                cells.assign(n=model.probability(observed).ravel()),
                method="formula",
                weights="n",
                bootstrap=0,
            )
            truth = model.probability(graph.roles.outcomes, graph.roles.exposures)
            low, high = (
                truth[
                    tuple(
                        level if name in graph.roles.exposures else int(name in graph.roles.outcomes)
                        for name in model.names
                    )
                ]
                for level in (0, 1)
            )
            assert result.estimate == pytest.approx(high - low, abs=1e-9)
            done += 1
    assert done > 30


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("x [e] y [o] w -> z -> x -> y w <-> x w <-> y", {}),
        ("x [e,family=binary] y [o] w -> z -> x -> y w <-> x w <-> y", {}),
        ("x [e,family=binary] x2 [e,family=binary] y [o] x -> lab -> x2 -> y x -> y lab <-> y", {}),
        ("x [e] y [o] x -> a -> b -> y x <-> b a <-> y", {}),
        ("x [e,family=binary] y [o] x -> m -> y x -> lab -> m lab -> y x -> y", {"hold": {"m": 0}}),
    ],
)
def test_the_formula_by_fitted_models_finds_the_true_effect(text, options):
    model = dagstudio.parse(text)
    truth = StructuralModel(mechanisms.of(model)).true_effect(
        sorted(model.graph.roles.exposures), "y", 1, hold=options.get("hold")
    )
    if dagstudio.analyze(model).identifiable:
        result = dagstudio.estimate(
            model, dagstudio.simulate(model, 40_000), method="formula", bootstrap=0, **options
        )
        assert result.estimate == pytest.approx(truth, abs=0.06)


def test_a_categorical_exposure_ratios_and_subgroups(frame):
    rng = np.random.default_rng(1)
    arm = np.array(["high", "low", "none"])[
        np.argmax(np.outer(frame.z, [0.5, 0, -0.5]) + rng.gumbel(size=(1500, 3)), axis=1)
    ]
    data = frame.assign(
        x=arm,
        y=frame.z + 3 * (arm == "high") + (arm == "low") * (frame.w > 0) * 2 + rng.normal(0, 0.3, 1500),
        w=frame.w > 0,
    )
    result = dagstudio.estimate(MODEL, data, method="aipw", by="w")
    assert [contrast.contrast for contrast in result.contrasts] == [
        "x (high against none)",
        "x (low against none)",
    ]
    assert [group.contrasts[1].estimate for group in result.subgroups] == pytest.approx([0, 2], abs=0.15)
    assert dagstudio.estimate(MODEL, data, reference="high").contrasts[0].estimate == pytest.approx(
        -3, abs=0.15
    )
    counts = pd.DataFrame(
        {"x": [0] * 50 + [1] * 50, "y": ["yes"] * 10 + ["no"] * 40 + ["yes"] * 25 + ["no"] * 25}
    )
    risks = dagstudio.estimate(dagstudio.parse("x [e] y [o] x -> y"), counts)
    assert (risks.estimate, risks.risk_ratio.estimate, risks.odds_ratio.estimate) == pytest.approx(
        (0.3, 2.5, 4)
    )


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (lambda d: d, {"adjust": "w"}, "x ← z → y is open"),
        (lambda d: d.drop(columns="z"), {}, "might be with z"),
        (lambda d: d.assign(w=d.x), {}, "“x” is collinear with “w”"),
        (lambda d: d.assign(x=1), {}, "“x” is constant"),
        (lambda d: d.assign(x=d.z > 0), {"method": "ipw"}, "No overlap.*“z”"),
        (lambda d: d.assign(y=d.w > 0), {"method": "aipw"}, "“w” predicts “y” perfectly"),
        (
            lambda d: d.assign(y=d.x * (d.w > 0)),
            {"method": "regression"},
            "“x” predicts “y” perfectly|“w” predicts",
        ),
        (lambda d: d.head(6), {}, "too few"),
        (lambda d: d.assign(x=d.z + d.y), {"method": "ipw"}, "needs a binary or categorical exposure"),
        (lambda d: d, {"method": "iv", "instrument": "z"}, "z is not an instrument"),
        (lambda d: d, {"method": "guess"}, "no method “guess”"),
    ],
)
def test_no_number_where_it_would_be_wrong(frame, change, options, words):
    with pytest.raises(DagStudioError, match=words):
        dagstudio.estimate(MODEL, change(frame), **options)


def test_the_default_is_the_average_effect_even_if_it_varies_and_keeps_rows_it_can():
    rng = np.random.default_rng(0)
    z, w = rng.random(6000) < 0.2, rng.standard_normal(6000)
    x = rng.random(6000) < np.where(z, 0.5, 0.05)
    y = x * (1 + 4 * z) + w + rng.standard_normal(6000)
    data = pd.DataFrame({"x": x, "y": y, "z": z, "w": np.where(y > 1, np.nan, w)})
    for options in ({}, {"method": "regression", "by": "z"}):
        result = dagstudio.estimate(MODEL, data, **options)
        assert (result.estimate, result.dropped) == pytest.approx((1.8, 0), abs=0.2)


def test_the_reference_and_the_event_follow_the_labels_or_the_user():
    data = pd.DataFrame(
        {"x": ["exposed"] * 50 + ["not exposed"] * 50, "y": ["case"] * 25 + ["non-case"] * 65 + ["case"] * 10}
    )
    model = dagstudio.parse("x [e] y [o] x -> y")
    ratios = [
        dagstudio.estimate(model, data, **options).risk_ratio.estimate
        for options in ({}, {"event": "non-case"})
    ]
    assert ratios == pytest.approx([2.5, 0.625])


def test_the_robustness_value_is_the_confounder_that_removes_the_effect(frame):
    found = dagstudio.estimate(MODEL, frame, method="regression", sensitivity=True).sensitivity
    design = sm.add_constant(frame[["z", "w"]])
    x, y = (
        residuals / np.linalg.norm(residuals)
        for residuals in (
            sm.OLS(frame.x, design).fit().resid,
            sm.OLS(frame.y, design.assign(x=frame.x)).fit().resid,
        )
    )
    noise = (
        sm.OLS(np.random.default_rng(0).standard_normal(1500), design.assign(x=frame.x, y=frame.y))
        .fit()
        .resid
    )
    share = found.robustness_value
    hidden = share**0.5 * x + (1 - share) ** 0.5 * (
        share**0.5 * y + (1 - share) ** 0.5 * noise / np.linalg.norm(noise)
    )
    assert sm.OLS(frame.y, design.assign(x=frame.x, u=hidden)).fit().params.x == pytest.approx(0, abs=1e-8)


def test_resampling_gives_the_same_result_in_one_process_or_several(example, monkeypatch):
    model = example("front-door")
    frame = dagstudio.simulate(model, 300)
    alone = dagstudio.estimate(model, frame, bootstrap=24)
    monkeypatch.setattr(resampling, "WORTH_PROCESSES", 0)
    assert dagstudio.estimate(model, frame, bootstrap=24).ci == pytest.approx(alone.ci, rel=1e-10)


def test_the_command(cli, model_file, frame):
    frame.to_csv("d.csv", index=False)
    arguments = ("estimate", model_file(TEXT), "d.csv")
    result = json.loads(cli(*arguments, "--json", "--refute", "--sensitivity")[1])
    assert [test["passed"] for test in result["refutations"]] == [True] * 3
    assert abs(result["refutations"][0]["mean"]) < 0.05 < result["robustness_value"]
    assert "--allow-biased" in cli(*arguments, "--adjust")[2]
    assert "Biased" in cli(*arguments, "--adjust", "--allow-biased", "--sensitivity")[1]


@pytest.mark.parametrize(
    ("event", "other", "guessed"),
    [("Dead", "Alive", False), ("1. Yes", "2. No", False), ("Event", "Event-free", False), ("B", "A", True)],
)
def test_the_event_is_recognised_or_the_guess_is_stated(event, other, guessed):
    model = dagstudio.parse("x [e,family=binary] y [o,family=binary] x -> y [beta=2]")
    frame = dagstudio.simulate(model, 400)
    result = dagstudio.estimate(model, frame.assign(y=[event if value else other for value in frame["y"]]))
    assert result.estimate > 0
    assert any("The event is taken to be" in warning for warning in result.warnings) == guessed


def test_the_default_instrument_is_a_direct_cause():
    model = dagstudio.parse("x [e] y [o] a -> z -> x -> y x <-> y")
    assert dagstudio.estimate(model, dagstudio.simulate(model, 300)).instruments == ["z"]
