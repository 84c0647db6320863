"""Gaps where they meet follow-up, repeated treatment, designs, comparisons and the report."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import dagstudio
from dagstudio.analysis import Analysis
from dagstudio.api.loading import load
from dagstudio.estimation.findings import Contradicted
from dagstudio.present import participants
from dagstudio.present.words import Words
from dagstudio.project import edits, questions
from dagstudio.project.settings import revised
from dagstudio.stats.imputation.sampler import imputations
from dagstudio.tables.table import Column

N = 3000
BY_FIVE = {"time": "t", "horizon": 5, "second_opinion": False}


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def model(arrows=""):
    return dagstudio.parse(f"dag {{ x [exposure] y [outcome] x -> y x <- z -> y {arrows} }}")


def coin(rng, logit):
    return 1 * (rng.random(len(logit)) < expit(logit))


def seen(rng, values, logit):
    return np.where(coin(rng, logit + np.zeros(len(values))), values, np.nan)


def cohort(rng, rows=N):
    z = rng.normal(size=rows)
    x = coin(rng, 0.6 * z)
    event, end = rng.exponential(10 * np.exp(0.7 * x - 0.9 * z)), np.minimum(rng.exponential(12, rows), 10)
    return pd.DataFrame({"x": x, "z": z, "y": 1 * (event < end), "t": np.minimum(event, end)})


def plain(rng, rows=N):
    z = rng.normal(size=rows)
    x = coin(rng, 0.6 * z)
    return pd.DataFrame({"x": x, "z": z, "y": x * (1 + z) + z + rng.normal(size=rows)})


def analysis_of(document, frame):
    return Analysis(document, load(frame))


def test_a_time_for_the_events_only_is_refused(rng):
    frame = cohort(rng, 300)
    with pytest.raises(dagstudio.DagStudioError, match="end of their follow-up"):
        dagstudio.estimate(model(), frame.assign(t=frame.t.where(frame.y == 1)), **BY_FIVE)


@pytest.mark.parametrize("lacking", ["t", "y", "ty", "tz"])
def test_a_missing_time_or_status_is_weighted_for_by_the_other(rng, lacking):
    frame = cohort(rng)
    logits = {"t": 3 - 3.5 * frame.x * frame.y, "y": 3 - 3 * frame.x * (frame.t < 3), "z": 3}
    if lacking == "ty":
        logits["y"] = 2
    gapped = frame.assign(**{name: seen(rng, frame[name], logits[name]) for name in lacking})
    whole, found = (dagstudio.estimate(model(), one, method="aipw", **BY_FIVE) for one in (frame, gapped))
    assert found.estimate == pytest.approx(whole.estimate, abs=0.03)
    assert found.restricted_mean.estimate == pytest.approx(whole.restricted_mean.estimate, abs=0.1)
    assert found.hazard_ratio.estimate == pytest.approx(whole.hazard_ratio.estimate, abs=0.07)
    assert (found.n, found.dropped) == (N, 0)
    assert found.gaps == {
        "follow-up time" if name == "t" else name: gapped[name].isna().sum() for name in lacking
    }


def test_a_missing_time_follows_the_outcomes_indicator(rng):
    frame = cohort(rng, 300)
    with pytest.raises(dagstudio.DagStudioError, match="cannot be recovered"):
        dagstudio.estimate(model("r [indicates=y] y -> r"), frame.assign(t=seen(rng, frame.t, 1)), **BY_FIVE)


def test_the_flow_of_rows_counts_missing_times(rng):
    frame = cohort(rng, 300)
    frame.loc[:9, "t"], frame.loc[20, "z"] = np.nan, np.nan
    document = model()
    document = edits.update_question(document, estimand=revised(document.question.estimand, time="t"))
    flow = participants.flow(analysis_of(document, frame), Words())
    assert flow.rows[1:] == [
        ["Analysed", "300"],
        ["Of those, lacking z", "1"],
        ["Of those, lacking follow-up time", "10"],
    ]
    assert "left out" not in flow.note


def test_a_blank_status_that_may_mean_censored_is_doubted(rng):
    frame = cohort(rng, 400)
    found = dagstudio.estimate(
        model(), frame.assign(y=frame.y.where((frame.y == 1) | (frame.t == 10))), **BY_FIVE
    )
    assert any("If a blank means censored" in warning for warning in found.warnings)


@pytest.mark.parametrize(("method", "recorded"), [("flexible", 20), ("aipw", 20), ("ipw", 20), ("aipw", 2)])
def test_censoring_draws_on_a_mediator(rng, method, recorded):
    z = rng.normal(size=6000)
    x = coin(rng, 0.6 * z)
    s = coin(rng, 3 * x - 1.5)
    event, end = rng.exponential(20 * np.exp(-1.8 * s - 0.3 * z)), rng.exponential(50 * np.exp(-2.7 * s))
    risks = [np.mean(1 - np.exp(-np.exp(1.8 * level + 0.3 * z) / 4)) for level in (0, 1)]
    frame = pd.DataFrame(
        {"x": x, "z": z, "s": seen(rng, s, recorded), "y": 1 * (event < end), "t": np.minimum(event, end)}
    )
    found = dagstudio.estimate(model("x -> s -> y"), frame, method=method, **BY_FIVE)
    assert [arm.mean for arm in found.arms] == pytest.approx(
        [np.interp(expit(one), [0, 1], risks) for one in (-1.5, 1.5)], abs=0.03
    )
    assert "the exposure, the adjusted variables and s." in found.notes[0]


def test_censoring_does_not_draw_on_what_follows_the_event(rng):
    frame = cohort(rng, 400)
    found = dagstudio.estimate(model("y -> funeral"), frame.assign(funeral=frame.y), method="aipw", **BY_FIVE)
    assert found.survival.censoring_helpers == ()


def test_an_imputed_subgroup_and_exposure_have_curves(rng):
    frame = cohort(rng, 300)
    frame = frame.assign(g=seen(rng, rng.integers(0, 2, 300), 3), x=seen(rng, frame.x, 3))
    found = dagstudio.estimate(model("g -> y"), frame, by="g", method="aipw", **BY_FIVE)
    assert [len(group.contrasts) for group in found.subgroups] == [1, 1]


def test_a_status_alone_makes_the_outcome_the_time(rng):
    frame = cohort(rng, 300)
    found = dagstudio.estimate(
        model(), frame.rename(columns={"y": "dead", "t": "y"}), status="dead", horizon=5
    )
    assert found.estimate == dagstudio.estimate(model(), frame, **BY_FIVE).estimate
    assert "dead by y = 5" in found.estimand


def test_a_time_with_gaps_is_still_asked_about(rng):
    frame = cohort(rng, 300)
    found = dagstudio.estimate(
        model(), frame.assign(futime=seen(rng, frame.t, 0)).drop(columns="t"), method="regression"
    )
    assert any("looks like the follow-up time" in warning for warning in found.warnings)


@pytest.mark.parametrize(("arrows", "direct", "truth"), [("a -> s -> y", 2, 7), ("a -> s -> l", 0, 5)])
def test_dropout_between_treatments_draws_on_a_side_effect(rng, arrows, direct, truth):
    a = rng.integers(0, 2, N)
    s = 2 * a + rng.normal(size=N)
    level = -a - (2 - direct) * s / 2 + rng.normal(size=N)
    b = coin(rng, 0.2 * level + a)
    y = a + b - level + direct * s + rng.normal(size=N)
    frame = pd.DataFrame({"a": a, "s": s, "l": level, "b": b, "y": y})
    frame.loc[coin(rng, 2 - 1.2 * s) == 0, ["l", "b", "y"]] = np.nan
    graph = dagstudio.parse(
        f"dag {{ a [exposure] b [exposure] y [outcome] a -> l -> b -> y a -> b a -> y l -> y {arrows} }}"
    )
    found = dagstudio.estimate(graph, frame)
    assert found.estimate == pytest.approx(truth, abs=0.3)
    assert found.complete_cases.estimate < truth - 0.3


def test_plain_dropout_between_treatments_has_the_complete_rows_beside_it(rng):
    frame = plain(rng, 300).assign(b=rng.integers(0, 2, 300))
    frame.loc[:49, ["b", "y"]] = np.nan
    found = dagstudio.estimate(model("b [exposure] x -> b -> y"), frame)
    assert (found.method, found.n, found.complete_cases.n) == ("sequential", 300, 250)


def test_textbook_weights_for_dropout_get_a_second_opinion(rng):
    frame = plain(rng)
    found = dagstudio.estimate(
        model(), frame.assign(y=seen(rng, frame.y, 1 - 1.2 * frame.z * frame.x)), method="ipw"
    )
    assert any("contradicts" in warning for warning in found.warnings)


def test_rows_without_a_cluster_stay_and_rows_without_a_weight_are_named(rng):
    frame = plain(rng, 400)
    frame["k"] = seen(rng, rng.integers(1, 40, 400), -2 * frame.z)
    clustered = dagstudio.estimate(model(), frame, cluster="k")
    assert clustered.n == 400
    assert any("a cluster of its own" in warning for warning in clustered.warnings)
    weighted = dagstudio.estimate(model(), frame, weights="k")
    assert "with k recorded" in weighted.estimand
    assert weighted.warnings
    assert "recorded" not in dagstudio.estimate(model(), frame.fillna(0), weights="k").estimand


def test_a_confounder_in_one_arm_or_in_none_is_refused(rng):
    frame = plain(rng, 300)
    with pytest.raises(dagstudio.DagStudioError, match="None of the rows with “x” = 1 has “z”"):
        dagstudio.estimate(model(), frame.assign(z=frame.z.where(frame.x == 0)))
    with pytest.raises(dagstudio.DagStudioError, match="“z” is empty"):
        dagstudio.estimate(model(), frame.assign(z=np.nan))


def test_alternatives_allow_for_the_gaps(rng):
    frame = plain(rng, 1500)
    frame["m"] = 2 * frame.x + rng.normal(size=1500)
    frame["y"] = seen(rng, frame.y + 2 * frame.m, 2 - 1.2 * frame.m)
    estimation = analysis_of(model("x -> m -> y"), frame).estimation
    valid = [one for one in estimation.comparison[0] if one.contrast and not one.plan.bias]
    assert estimation.complete_cases[0].estimate < 4.4
    assert len(valid) > 2
    assert [one.contrast.estimate for one in valid] == pytest.approx([5] * len(valid), abs=0.45)
    assert analysis_of(model("r [indicates=y] y -> r"), frame).estimation.comparison == ([], None)


def test_an_alternative_that_the_flexible_estimate_contradicts_says_so(rng):
    z = rng.normal(size=1000)
    x = coin(rng, z**2 - 1)
    frame = pd.DataFrame({"x": x, "z": z, "y": x + 2 * z**2 + rng.normal(size=1000)})
    marked = {
        one.plan.estimator.name
        for one in analysis_of(model(), frame).estimation.comparison[0]
        if any(isinstance(finding, Contradicted) for finding in one.findings)
    }
    assert "regression" in marked
    assert "flexible" not in marked


def test_a_report_needs_no_complete_row(rng, tmp_path):
    frame = plain(rng, 160)
    odd = frame.index % 2 == 1
    frame = frame.assign(w=np.where(odd, rng.normal(size=160), np.nan), z=frame.z.where(~odd))
    dagstudio.report(model("x <- w -> y"), tmp_path / "report.html", data=frame)
    assert "in each imputation, pooled by Rubin" in (tmp_path / "report.html").read_text("utf-8")


def test_a_report_goes_on_past_a_question_that_cannot_be_asked(rng, tmp_path):
    document = model("m -> y")
    own = document.question
    stale = revised(own, estimand=revised(own.estimand, effect="natural-indirect", mediator=("m",)))
    document = questions.add(document, stale)
    dagstudio.report(document, tmp_path / "report.html", data=plain(rng, 100).assign(m=rng.normal(size=100)))
    text = (tmp_path / "report.html").read_text("utf-8")
    assert "This question cannot be asked of the diagram." in text
    assert "Methods paragraph" in text


def imputed_slopes(columns, name, design):
    found = []
    for fills in imputations([Column(*pair) for pair in columns.items()], "x", 5, 1):
        whole = {**columns, name: columns[name].copy()}
        whole[name][np.isnan(columns[name])] = fills[name]
        terms = np.column_stack([*design(whole), np.ones(len(whole["y"]))])
        found.append(np.linalg.lstsq(terms, whole["y"], rcond=None)[0][0])
    return np.mean(found)


def test_a_confounder_that_is_nearly_all_missing_is_imputed_from_the_recorded_rows(rng):
    z = rng.normal(size=N)
    x = 1.0 * coin(rng, 1.5 * z)
    columns = {
        "z": np.where(np.arange(N) < 150, z, np.nan),
        "x": x,
        "y": x + 2 * z + 0.5 * rng.normal(size=N),
    }
    assert imputed_slopes(columns, "z", lambda one: (one["x"], one["z"])) == pytest.approx(1, abs=0.25)


def test_an_outcome_that_only_a_product_skews_keeps_its_normal_model(rng):
    x = 1 + 1.2 * rng.normal(size=10_000)
    m = 0.8 * x + rng.normal(size=10_000)
    y = 0.5 * x + m + 0.5 * x * m + rng.normal(size=10_000)
    columns = {"x": x, "m": seen(rng, m, 1.8 - 0.4 * y), "y": y}
    slope = imputed_slopes(columns, "m", lambda one: (one["x"], one["m"], one["x"] * one["m"]))
    assert slope == pytest.approx(0.5, abs=0.04)


def test_the_verdict_knows_of_missing_times(rng):
    frame, document = cohort(rng, 100), model("r [indicates=y] y -> r")
    document = edits.update_question(document, estimand=revised(document.question.estimand, time="t"))
    assert not analysis_of(document, frame).causal.gaps.incomplete
    assert analysis_of(document, frame.assign(t=seen(rng, frame.t, 1))).causal.gaps.incomplete == {"y"}
