from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from statsmodels.duration.hazard_regression import PHReg

import dagstudio
from dagstudio.analysis import Analysis
from dagstudio.api.loading import load
from dagstudio.estimation.missing.pooling import pooled_survival
from dagstudio.estimation.survival.cox import Cox
from dagstudio.project import edits
from dagstudio.project.question import Estimand

PLAIN = dagstudio.parse("x [e] y [o] x -> y")
CONFOUNDED = dagstudio.parse("x [e] y [o] x -> y  z -> {x y}")


def ended(event, *others):
    """The last kind of end is censoring."""
    times = np.array([event, *others])
    return {"time": times.min(0), "y": (times.argmin(0) + 1) % len(times)}


def cohort(rows=600, seed=0):
    rng = np.random.default_rng(seed)
    z = rng.normal(size=rows)
    x = 1 * (rng.random(rows) < expit(0.6 * z))
    ends = ended(rng.exponential(8 * np.exp(0.5 * x - 0.7 * z)), rng.exponential(12 * np.exp(-0.5 * z)))
    return pd.DataFrame({"z": z, "x": x, **ends})


def aalen_johansen(rows, horizon):
    """The risk and the area above its curve, from the definition."""
    free, risk, area = 1.0, 0.0, horizon
    times, ends, weights = rows[["time", "y", "w"]].to_numpy().T
    for time in np.unique(times[times <= horizon]):
        at_risk, now = weights[times >= time].sum(), weights * (times == time)
        gain = free * now[ends == 1].sum() / at_risk
        risk, area = risk + gain, area - gain * (horizon - time)
        free *= 1 - now[ends > 0].sum() / at_risk
    return risk, area


@pytest.mark.parametrize("method", [None, "ipw", "aipw"])
@pytest.mark.parametrize("decimals", [0, 1, 6])
def test_with_no_covariates_it_is_aalen_and_johansens(method, decimals):
    rng = np.random.default_rng(decimals)
    frame = pd.DataFrame(ended(*rng.exponential([[6], [12], [9]], (3, 450)).round(decimals)))
    frame["x"], frame["w"] = rng.choice(["a", "b", "c"], 450), rng.uniform(0.5, 2, 450)
    found = dagstudio.estimate(
        PLAIN, frame, time="time", horizon=4, event=1, censored=0, weights="w", method=method
    )
    for arm, curve in zip(found.arms, found.survival.curves, strict=True):
        own = frame[frame.x == arm.level]
        risk, area = aalen_johansen(own, 4)
        assert (arm.mean, arm.observed, curve.restricted_mean.estimate) == pytest.approx((risk, risk, area))
        assert curve.risks[2] == pytest.approx(aalen_johansen(own, found.survival.times[2])[0])
        assert arm.events == ((own.y == 1) & (own.time <= 4)).sum()
    assert found.survival.counts[0].at_risk == [(frame.time[frame.x == "a"] >= t).sum() for t in range(5)]


def test_the_error_is_greenwoods():
    frame = cohort().assign(time=lambda frame: np.ceil(frame.time))
    variance = 0
    for _, arm in frame.groupby("x"):
        at_risk = np.array([(arm.time >= time).sum() for time in range(1, 7)])
        events = np.array([arm.y[arm.time == time].sum() for time in range(1, 7)])
        variance += np.prod(1 - events / at_risk) ** 2 * np.sum(events / at_risk / (at_risk - events))
    assert dagstudio.estimate(PLAIN, frame, time="time", horizon=6).std_error == pytest.approx(variance**0.5)


def test_cox_agrees_with_statsmodels_on_ties_and_strata():
    frame = cohort(300)
    design, times, strata = (
        frame[["x", "z"]].to_numpy(float),
        np.ceil(frame.time.to_numpy()),
        np.arange(300) % 2,
    )
    ours = Cox(design, times, frame.y.to_numpy() == 1, np.ones(300), strata)
    theirs = PHReg(times, design, frame.y.to_numpy(), strata=strata, ties="efron").fit()
    assert ours.coefficients == pytest.approx(theirs.params, abs=1e-5)
    assert np.sqrt(np.diag(ours.covariance)) == pytest.approx(theirs.bse, rel=1e-4)


def test_a_rows_influence_on_cox_is_the_slope_in_its_weight():
    frame = cohort(80)
    data = frame[["x", "z"]].to_numpy(float), frame.time.to_numpy(), frame.y.to_numpy() == 1
    for row in range(4):
        more, less = (Cox(*data, 1 + step * np.eye(80)[row]).coefficients for step in (0.05, -0.05))
        assert Cox(*data, np.ones(80)).influence()[row] == pytest.approx((more - less) / 0.1, abs=1e-3)


def test_the_default_finds_the_truth_where_hazards_curve_and_censoring_informs():
    rng = np.random.default_rng(1)
    z = rng.uniform(-2, 2, 4000)
    x = 1 * (rng.random(4000) < expit(z**2 / 2 - 0.7))
    ends = ended(rng.exponential(12 * np.exp(-0.6 * z**2)), rng.exponential(14 * np.exp(-0.5 * x * z**2)))
    frame = pd.DataFrame({"z": z, "x": x, **ends})
    found = dagstudio.estimate(CONFOUNDED, frame, time="time", horizon=3)
    assert found.ci[0] < 0 < found.ci[1] < found.arms[1].observed - found.arms[0].observed
    assert found.restricted_mean.ci[0] < 0 < found.restricted_mean.ci[1]
    assert found.arms[1].mean == pytest.approx(np.mean(1 - np.exp(-np.exp(0.6 * z**2) / 4)), abs=0.03)
    for curve in found.survival.curves:
        assert np.all(np.diff(curve.risks) >= 0) and np.all(np.array(curve.low) <= curve.high)


def test_the_treated_subgroups_refutations_and_sensitivity():
    frame = cohort(2500).assign(g=np.arange(2500) % 2)
    model = dagstudio.parse("x [e] y [o] x -> y  z -> {x y}  g -> y")
    options = {"time": "time", "horizon": 5, "method": "aipw"}
    found = dagstudio.estimate(
        model, frame, target="treated", by="g", refute=True, sensitivity=True, **options
    )
    rates = 5 / 8 * np.exp(0.7 * frame.z[frame.x == 1])
    assert [arm.mean for arm in found.arms] == pytest.approx(
        [np.mean(1 - np.exp(-rates * ratio)) for ratio in (1, np.exp(-0.5))], abs=0.05
    )
    assert found.hazard_ratio.ci[0] < np.exp(-0.5) < found.hazard_ratio.ci[1]
    assert [group.contrasts[0].estimate for group in found.subgroups] == pytest.approx(
        [found.estimate] * 2, abs=0.06
    )
    assert all(test.passed for test in found.refutations) and found.sensitivity.is_of_result


def test_copies_of_a_row_in_one_cluster_add_no_precision():
    frame, options = cohort().assign(ward=np.arange(600)), {"time": "time", "horizon": 5, "method": "aipw"}
    once = dagstudio.estimate(CONFOUNDED, frame.drop(columns="ward"), **options)
    twice = dagstudio.estimate(CONFOUNDED, pd.concat([frame, frame]), cluster="ward", **options)
    assert twice.std_error == pytest.approx(once.std_error, rel=0.03)
    assert twice.hazard_ratio.ci == pytest.approx(once.hazard_ratio.ci, rel=0.05)


def test_a_dose_has_its_effect_per_unit():
    model = dagstudio.parse("x [e] y [o,family=event] x -> y [beta=0.4]  z -> x [beta=0.5] z -> y [beta=0.5]")
    frame = dagstudio.simulate(model, 2000)
    rates = 0.5 * np.exp(0.4 * frame.x + 0.5 * frame.z)
    found = dagstudio.estimate(model, frame, time="y_time", horizon=5)
    assert found.ci[0] < np.mean(0.4 * rates * np.exp(-rates)) < found.ci[1]
    assert found.restricted_mean.ci[1] < 0 and found.hazard_ratio.estimate == pytest.approx(
        np.exp(0.4), abs=0.1
    )


def test_dates_a_status_column_and_text_give_the_same_estimate():
    frame = cohort().assign(time=lambda frame: np.ceil(frame.time * 30))
    plain = dagstudio.estimate(PLAIN, frame, time="time")
    start = pd.Timestamp("2010-01-01") + pd.to_timedelta(np.arange(600), "D")
    dated = frame.assign(
        entry=start, exit=start + pd.to_timedelta(frame.time, "D"), y=frame.y.map({0: "alive", 1: "dead"})
    )
    by_dates = dagstudio.estimate(PLAIN, dated, time="exit", entry="entry")
    by_status = dagstudio.estimate(
        dagstudio.parse("x [e] time [o] x -> time"), frame, time="time", status="y"
    )
    assert plain.estimate == by_dates.estimate == by_status.estimate
    assert f"y = dead within {plain.horizon:.0f} days" in by_dates.estimand
    assert min(np.mean(arm.time >= plain.horizon) for _, arm in frame.groupby("x")) >= 0.2
    assert "No horizon was chosen" in plain.notes[0]


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        ({}, {"horizon": 999}, "past the longest follow-up"),
        ({}, {"horizon": -1}, "after 0"),
        ({}, {"horizon": 1e-9}, "No row has the event"),
        ({}, {"method": "regression"}, "does not allow for censoring"),
        ({}, {"method": "matching"}, "does not allow for censoring"),
        ({}, {"family": "poisson"}, "no poisson outcome model"),
        ({}, {"time": None, "horizon": 3}, "column of the time"),
        ({}, {"event": 1, "censored": 1}, "cannot be both"),
        ({"time": lambda frame: frame.time - 1}, {}, "negative"),
        (
            {
                "time": lambda frame: frame.time.where(frame.x == 0, frame.time.clip(upper=2)),
                "y": np.arange(600) % 2,
            },
            {"horizon": 4},
            "= 1, 2",
        ),
        ({"time": pd.date_range("2010", periods=600)}, {}, "date of entry"),
        ({"y": np.arange(600) % 3}, {"event": 1}, "which means censored"),
        ({"y": np.arange(600) / 7}, {}, "cannot say how"),
    ],
)
def test_refusals(change, options, words):
    with pytest.raises(dagstudio.DagStudioError, match=words):
        dagstudio.estimate(CONFOUNDED, cohort().assign(**change), **{"time": "time", **options})


def test_an_arm_without_events_gets_a_warning_and_no_hazard_ratio():
    frame = cohort(300).assign(y=lambda frame: frame.y * (frame.x == 0))
    found = dagstudio.estimate(CONFOUNDED, frame, time="time", horizon=5)
    assert found.arms[1].mean == 0 and found.hazard_ratio is None
    assert "x = 1 have 0 events" in " ".join(found.warnings)


def test_imputations_share_the_learners_and_are_pooled():
    model = edits.update_question(CONFOUNDED, estimand=Estimand(time="time", horizon=5))
    estimation = Analysis(model, load(cohort(400))).estimation
    task, first = estimation.task, estimation.effects
    z = task.sample.columns["z"]
    other = z.with_values(np.where(np.arange(400) < 150, z.values[::-1], z.values))
    second = replace(task, sample=task.sample.with_column(other), learning=first.learning).run()
    assert second.learning is first.learning
    pooled = pooled_survival([first.survival, second.survival])
    means = [one.survival.contrasts[0].restricted_mean for one in (first, second)]
    assert pooled.contrasts[0].restricted_mean.estimate == pytest.approx(
        (means[0].estimate + means[1].estimate) / 2
    )
    assert pooled.contrasts[0].restricted_mean.std_error > min(one.std_error for one in means)
    assert pooled.curves[1].risks[-1] == pytest.approx(
        np.mean([one.survival.curves[1].risks[-1] for one in (first, second)])
    )


def test_a_lone_99_is_a_long_time_and_a_heap_of_them_is_a_code():
    frame = cohort(2000).assign(time=lambda frame: np.ceil(frame.time).clip(upper=40))
    frame.loc[:2, "time"] = [48, 55, 99]
    assert dagstudio.estimate(PLAIN, frame, time="time").n == 2000
    frame.loc[2:60, "time"] = 99
    with pytest.raises(dagstudio.DagStudioError, match="missing code"):
        dagstudio.estimate(PLAIN, frame, time="time")


@pytest.mark.parametrize("name", ["relapse", "v7"])
def test_what_is_seen_only_while_people_stay_does_not_explain_censoring(name):
    def cohort(rows, share):
        x = 1 * (rng.random(rows) < share)
        onset = rng.exponential(1 / (0.3 * np.exp(-0.9 * x)))
        death, end = onset + rng.exponential(1.5, rows), rng.exponential(5, rows)
        time = np.minimum(death, end)
        return pd.DataFrame(
            {"x": x, name: 1 * (onset < time), "death": 1 * (death < end), "time": time}
        ), death

    rng = np.random.default_rng(1)
    model = dagstudio.parse(f"dag {{ x [exposure] death [outcome] x -> {name} -> death }}")
    result = dagstudio.estimate(model, cohort(3000, 0.5)[0], time="time", horizon=5)
    truths = [(cohort(100_000, share)[1] < 5).mean() for share in (0, 1)]
    assert [arm.mean for arm in result.arms] == pytest.approx(truths, abs=0.04)
    assert not result.survival.censoring_helpers
