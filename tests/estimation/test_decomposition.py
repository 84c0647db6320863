"""Estimates of direct and indirect effects, against known truths."""

from dataclasses import replace
from math import exp

import numpy as np
import pytest
import statsmodels.formula.api as smf

import dagstudio
from dagstudio.analysis import Analysis
from dagstudio.analysis.mediation import true_decomposition
from dagstudio.api.loading import load
from dagstudio.estimation.missing.pooling import run_all
from dagstudio.project import edits, mechanisms, questions
from dagstudio.project.question import EstimateSettings
from tests.estimation import mediated
from tests.estimation.mediated import (
    Binary,
    BinaryOutcome,
    Curved,
    Dose,
    NoIndirect,
    Shape,
    ThreeArms,
    Witness,
)

MODEL = dagstudio.parse(f"dag {{ x [exposure] y [outcome] {mediated.PLAIN} }}")


def assert_near(found, truth):
    for part, value in zip((found.direct, found.indirect), truth, strict=True):
        assert abs(part.estimate - value) < 3 * part.std_error < max(0.5, abs(value))


@pytest.mark.parametrize(
    "shape", [Curved, Binary, mediated.TwoMediators, NoIndirect, Witness, mediated.BinaryWitness, Dose]
)
def test_the_default_finds_both_parts(shape):
    result = shape().estimate(shape().frame(2000, 1))
    (found,) = result.decomposition
    assert_near(found, shape().truth())
    assert (result.estimate, result.ci) == (found.indirect.estimate, found.indirect.ci)
    assert found.direct.estimate + found.indirect.estimate == pytest.approx(
        (found.both or found.total).estimate
    )
    assert (found.both is None) == (shape.effect == "natural")
    assert not result.warnings


@pytest.mark.parametrize("shape", [Shape, Binary, BinaryOutcome, Dose])
def test_the_errors_of_regression_match_its_spread(shape):
    model = edits.update_question(
        questions.asking_for(MODEL, "natural-direct"), settings=EstimateSettings("regression")
    )
    tables = (load(shape().frame(400, seed)) for seed in range(50))
    found = [Analysis(model, table).estimation.effects.decompositions[0] for table in tables]
    for name, truth in zip(("direct", "indirect"), shape().truth(), strict=True):
        parts = [getattr(one, name) for one in found]
        spread = np.std([part.estimate for part in parts])
        assert np.mean([part.std_error for part in parts]) == pytest.approx(spread, rel=0.3)
        assert np.mean([part.estimate for part in parts]) == pytest.approx(truth, abs=spread / 2)


def test_regression_is_the_textbook_formula():
    frame = Shape().frame(300, 0)
    inner, outer = smf.ols("m ~ x + z", frame).fit(), smf.ols("y ~ x * m + z", frame).fit().params
    found = Shape().estimate(frame, method="regression").decomposition[0]
    assert found.indirect.estimate == pytest.approx(inner.params["x"] * (outer["m"] + outer["x:m"]))
    assert found.direct.estimate == pytest.approx(
        outer["x"] + outer["x:m"] * inner.predict(frame.assign(x=0)).mean()
    )


def test_each_arm_is_divided_against_the_reference():
    result = ThreeArms().estimate(ThreeArms().frame(2000, 0), "direct", categorical="x")
    for level, found, contrast in zip((1, 2), result.decomposition, result.contrasts, strict=True):
        assert_near(found, ThreeArms().truth(level))
        assert contrast.estimate == found.direct.estimate


def test_survey_weights_undo_a_lopsided_sample():
    frame = Shape().frame(5000, 0)
    frame["weight"] = np.where(frame.z > 0, 1, 5)
    frame = frame[np.random.default_rng(9).random(5000) < 1 / frame.weight]
    assert_near(Shape().estimate(frame, weights="weight").decomposition[0], Shape().truth())
    assert Shape().estimate(frame, "direct").ci[0] > Shape().truth()[0]


def test_copies_of_a_row_in_one_cluster_add_no_precision():
    frame = Shape().frame(400, 0).assign(family=range(400))
    copied = Shape().estimate(frame.loc[frame.index.repeat(3)], cluster="family")
    assert copied.std_error == pytest.approx(Shape().estimate(frame).std_error, rel=0.3)


def test_subgroups_have_their_own_effects():
    frame = Shape().frame(1500, 0)
    frame = frame.assign(z=1 * (frame.z > 0))
    frame["y"] = frame.z * frame.m + np.random.default_rng(0).normal(size=1500) / 4
    low, high = (group.contrasts[0].estimate for group in Shape().estimate(frame, by="z").subgroups)
    assert (low, high) == pytest.approx((0, 1), abs=0.2)


def test_the_share_is_given_only_where_it_means_something():
    frame = Shape().frame(600, 0)
    noise = np.random.default_rng(1).normal(size=600)

    def share(direct):
        found = Shape().estimate(frame.assign(y=direct * frame.x + frame.m + noise), method="regression")
        return found.decomposition[0].share_mediated

    assert share(1).ci[0] < 0.5 < share(1).ci[1]
    assert share(-1) is None
    assert share(-3) is None


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "ipw"}, "does not divide"),
        ({"target": "treated"}, "not for the treated"),
        ({"hold": {"m": 0}}, "controlled direct"),
        ({"instrument": "z"}, "cannot divide"),
        ({"adjust": []}, "x ← z → m is open"),
        ({"mediator": "z"}, "mediates nothing"),
        ({"mediator": "m", "effect": "total"}, "natural or interventional"),
        ({"method": "regression", "interactions": True}, "no interactions"),
    ],
)
def test_nothing_else_is_estimated_in_its_place(options, words):
    with pytest.raises(dagstudio.DagStudioError, match=words):
        dagstudio.estimate(MODEL, Shape().frame(100, 0), **{"effect": "natural-direct"} | options)


def test_a_witness_is_named_and_a_missing_column_too():
    shape = Witness()
    shape.effect = "natural"
    with pytest.raises(
        dagstudio.DagStudioError, match=r"w is a recanting witness.*interventional effects are"
    ):
        shape.estimate(shape.frame(100, 0))
    with pytest.raises(dagstudio.DagStudioError, match="w, for which the data have no column"):
        Witness().estimate(shape.frame(100, 0).drop(columns="w"))


def test_mediators_that_give_the_arm_away_cost_the_tick():
    frame = Shape().frame(600, 0)
    assert "hardly occur" in " ".join(Shape().estimate(frame.assign(m=frame.m + 3 * frame.x)).warnings)


def test_a_controlled_direct_effect_with_no_value_is_doubted_under_interaction():
    frame = Shape().frame(500, 0)
    result = dagstudio.estimate(MODEL, frame, effect="direct")
    assert "controlled direct effect" in result.estimand
    assert "interacts with m" in result.warnings[0]
    assert not dagstudio.estimate(
        MODEL, frame.assign(y=frame.y - 0.8 * frame.x * frame.m), effect="direct"
    ).warnings


def test_refutations_and_sensitivity_are_about_the_part_that_was_asked_for():
    real, none = (
        shape.estimate(shape.frame(600, 0), refute=True, sensitivity=True)
        for shape in (Shape(), NoIndirect())
    )
    assert all(test.passed for test in real.refutations)
    assert real.sensitivity.estimate == real.estimate
    assert real.robustness_value > 0.3 > 0.1 > none.robustness_value


def test_a_slight_shift_of_the_mediator_does_not_pass_for_robustness():
    """With straight lines, it is at most the robustness value of the mediator's own slope, which is 0.26 for one of 0.3."""
    rng = np.random.default_rng(3)
    frame = Shape().frame(900, 0).assign(x=[0, 1] * 450, z=[0, 0, 1, 1] * 225)
    frame["m"] = 0.08 * frame.x + np.repeat(rng.normal(size=450), 2)
    frame["y"] = 0.3 * frame.m + rng.normal(size=900)
    assert Shape().estimate(frame, sensitivity=True).robustness_value < 0.33


def test_gaps_in_the_mediator_cost_no_rows():
    frame = Shape().frame(600, 0)
    frame.loc[(frame.y > 2) & (frame.index % 2 == 0), "m"] = np.nan
    result = Shape().estimate(frame)
    assert result.n == 600
    assert_near(result.decomposition[0], Shape().truth())


@pytest.mark.parametrize("shape", [Binary, Witness, Dose])
def test_imputations_share_their_learners_and_pool(shape):
    model = dagstudio.parse(f"dag {{ x [exposure] y [outcome] {shape.arrows} }}")
    model = questions.through(questions.asking_for(model, f"{shape.effect}-direct"), ["m"])
    estimation = Analysis(model, load(shape().frame(190, 0))).estimation
    task, first = estimation.task, estimation.effects
    assert replace(task, learning=first.learning).run().decompositions == first.decompositions
    z = task.sample.columns["z"]
    other = replace(
        task, sample=task.sample.with_column(z.with_values(z.values[::-1])), learning=first.learning
    )
    both = [first.decompositions[0], other.run().decompositions[0]]
    found = run_all([task, other]).decompositions[0]
    assert found.direct.estimate == pytest.approx((both[0].direct.estimate + both[1].direct.estimate) / 2)
    assert found.direct.std_error > min(one.direct.std_error for one in both)
    if shape is Binary:
        logs = [np.log(one.total.risk_ratio.estimate) for one in both]
        assert found.total.risk_ratio.estimate == pytest.approx(exp(np.mean(logs)))


@pytest.mark.parametrize("family", ["binary", "gaussian"])
def test_a_simulation_knows_the_products_of_its_coefficients(family):
    model = dagstudio.parse(
        f"dag {{ x [exposure, family={family}] y [outcome] x -> m [beta=0.5] m -> y [beta=2] x -> y [beta=0.3] }}"
    )
    model = replace(
        questions.asking_for(model, "natural-direct"), simulation=mechanisms.simulation(model, 190, 1)
    )
    assert true_decomposition(Analysis(model)) == pytest.approx((0.3, 1, 1.3))
