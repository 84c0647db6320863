"""Transported estimates and case-control odds ratios, against known truths with curves in them."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import dagstudio
from dagstudio import DagStudioError

ELSEWHERE = "dag { x [exposure] y [outcome] s [selected]  s -> z -> y  x -> y }"
CASE_CONTROL = "dag { x [exposure] y [outcome] s [selected]  z -> x -> y -> s  z -> y }"


def stacked(seed, rows=1000, shift=0.6):
    """The effect is 1 + z², so it is 2 + shift² in the target and 1 + 1.2² in the trial."""
    rng = np.random.default_rng(seed)
    z, x = rng.normal(0, 1.2, rows), rng.integers(0, 2, rows)
    trial = pd.DataFrame(
        {"s": 1, "z": z, "x": x, "y": x * (1 + z**2) + np.sin(2 * z) + rng.normal(size=rows)}
    )
    return pd.concat([trial, pd.DataFrame({"s": 0, "z": rng.normal(shift, 1, rows)})], ignore_index=True)


def nested(seed, rows=3000):
    """The effect is 2z², or 2 in everyone. Only the study has the confounder w."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=rows)
    w, s = z + rng.normal(size=rows), rng.random(rows) < expit(0.5 * z**2 - 1.2)
    x = rng.random(rows) < expit(0.6 * w)
    frame = pd.DataFrame(
        {"s": s * 1, "z": z, "w": w, "x": x * 1.0, "y": 2 * x * z**2 + w + rng.normal(size=rows)}
    )
    frame.loc[~s, ["w", "x", "y"]] = np.nan
    return frame


def case_control(seed, each=600, dose=False):
    """The odds ratio is 2, and the confounder acts through its square."""
    rng = np.random.default_rng(seed)
    z = rng.uniform(-2, 2, 60 * each)
    x = z**2 / 2 + rng.gamma(2, 0.5, len(z)) if dose else 1 * (rng.random(len(z)) < expit(z**2 - 1.5))
    y = rng.random(len(z)) < expit(np.log(2) * x + 0.6 * z**2 - 5)
    return pd.DataFrame({"z": z, "x": x, "y": y * 1}).groupby("y").head(each)


def near(result, truth):
    return abs(result.estimate - truth) < 0.7 * (result.ci[1] - result.ci[0])


def test_a_trial_is_carried_to_the_rows_of_the_target():
    result = dagstudio.estimate(dagstudio.parse(ELSEWHERE), stacked(1, shift=-1))
    assert result.method == "transport" and near(result, 3) and not near(result, 2.44)
    assert "the rows not in s" in result.estimand and len(result.arms) == 2 and result.arms[0].ci


def test_a_study_within_a_cohort_is_carried_to_all_of_it():
    model = dagstudio.parse(
        "dag { x [exposure] y [outcome] s [selected]  s <- z -> y <- x <- w -> y  z -> w }"
    )
    result = dagstudio.estimate(model, nested(1))
    assert result.adjusted == ["w", "z"] and near(result, 2) and not result.warnings
    among_selected = dagstudio.estimate(model, nested(1), method="flexible")
    assert among_selected.ci[0] > 2.5 and "selected sample" in among_selected.estimand


def test_a_target_beyond_the_trial_gets_no_tick():
    result = dagstudio.estimate(dagstudio.parse(ELSEWHERE), stacked(1, 300, shift=3))
    assert any("beyond any in the study" in warning for warning in result.warnings)


def test_a_difference_at_the_outcome_is_not_carried():
    result = dagstudio.estimate(dagstudio.parse(ELSEWHERE.replace("}", "s -> y }")), stacked(1, 200))
    assert "selected sample" in result.estimand and result.warnings


def test_a_case_control_study_gets_its_odds_ratio_despite_a_curve():
    model, data = dagstudio.parse(CASE_CONTROL), case_control(1, 1500)
    result = dagstudio.estimate(model, data)
    assert result.scale == "odds ratio" and result.estimate == result.odds_ratio.estimate and near(result, 2)
    assert result.risk_ratio is None and not any(arm.mean for arm in result.arms)
    assert dagstudio.estimate(model, data, method="regression").ci[0] > 2.5
    assert "odds ratio can be recovered, adjusting for z" in dagstudio.analyze(model).verdict


def test_without_covariates_it_is_the_cross_product():
    model = dagstudio.parse("dag { x [exposure] y [outcome] s [selected]  x -> y -> s }")
    cells = [(1, 1)] * 60 + [(0, 1)] * 40 + [(1, 0)] * 30 + [(0, 0)] * 70
    result = dagstudio.estimate(model, pd.DataFrame(cells, columns=["x", "y"]))
    woolf = 1.96 * np.sqrt(1 / 60 + 1 / 40 + 1 / 30 + 1 / 70)
    assert result.estimate == pytest.approx(3.5) and result.ci[1] == pytest.approx(
        3.5 * np.exp(woolf), rel=0.02
    )


def test_selection_on_the_exposure_too_leaves_no_odds_ratio():
    with pytest.raises(DagStudioError, match="not identifiable"):
        dagstudio.estimate(dagstudio.parse(CASE_CONTROL.replace("}", "x -> s }")), case_control(1, 100))


def test_a_front_door_survives_selection_on_something_else():
    model = dagstudio.parse("dag { x [exposure] y [outcome] s [selected]  s <- w -> x -> m -> y  x <-> y }")
    rng = np.random.default_rng(1)
    w, u = rng.integers(0, 2, (2, 40_000))
    x = rng.random(len(w)) < 0.1 + 0.4 * w + 0.4 * u
    m = rng.random(len(w)) < 0.2 + 0.6 * x
    y = rng.random(len(w)) < 0.1 + 0.5 * m + 0.3 * u
    data = pd.DataFrame({"w": w, "x": x * 1, "m": m * 1, "y": y * 1})[rng.random(len(w)) < 0.1 + 0.4 * w]
    assert dagstudio.analyze(model).verdict.startswith("Identified by a general formula")
    assert dagstudio.estimate(model, data, bootstrap=0).estimate == pytest.approx(0.3, abs=0.03)


@pytest.mark.parametrize("codes", [("trial", "survey"), ("RCT", "target"), (1, 2), (0, 1), (1, np.nan)])
def test_the_study_is_the_group_with_outcomes_however_it_is_coded(codes):
    model, data = dagstudio.parse(ELSEWHERE), stacked(1, 200)
    recoded = data.assign(s=data.s.map(dict(zip((1, 0), codes, strict=True))))
    assert dagstudio.estimate(model, recoded).estimate == dagstudio.estimate(model, data).estimate


def test_a_stray_outcome_in_the_target_changes_nothing():
    model, data = dagstudio.parse(ELSEWHERE), stacked(1, 200)
    stray = data.copy()
    stray.loc[300, "y"] = 1.0
    assert dagstudio.estimate(model, stray).estimate == dagstudio.estimate(model, data).estimate


def test_the_report_does_not_call_the_target_left_out(tmp_path):
    dagstudio.report(dagstudio.parse(ELSEWHERE), tmp_path / "report.html", stacked(1, 200))
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "In the target population, and not in s" in report and "Left out for" not in report


def test_each_subgroup_of_a_case_control_study_has_its_odds_ratio():
    rng = np.random.default_rng(1)
    z, g = rng.uniform(-2, 2, 100_000), rng.integers(0, 2, 100_000)
    x = 1 * (rng.random(len(z)) < expit(z**2 - 1.5))
    y = 1 * (rng.random(len(z)) < expit(np.log(4) * x * g + 0.6 * z**2 - 5))
    frame = pd.DataFrame({"z": z, "g": g, "x": x, "y": y}).groupby("y").head(1500)
    result = dagstudio.estimate(dagstudio.parse(CASE_CONTROL.replace("}", "g -> y }")), frame, by="g")
    without, with_g = (group.contrasts[0] for group in result.subgroups)
    assert near(without, 1) and near(with_g, 4) and result.heterogeneity.p_value < 0.001
    assert result.heterogeneity.difference is None and "no single one" in result.warnings[-1]


def test_each_subgroup_is_carried_to_its_own_part_of_the_target():
    frame = pd.concat([stacked(1, 600, shift=-1).assign(g=0), stacked(2, 600, shift=0).assign(g=1)])
    model = dagstudio.parse(ELSEWHERE.replace("}", "s -> g -> z }"))
    result = dagstudio.estimate(model, frame, by="g")
    first, second = (group.contrasts[0] for group in result.subgroups)
    assert result.method == "transport" and near(result, 2.5)
    assert near(first, 3) and near(second, 2) and not near(second, 2.44)


def test_subgroups_by_all_that_is_carried_are_those_of_the_study():
    model, frame = dagstudio.parse(ELSEWHERE), stacked(1, 300)
    frame["z"] = 1 * (frame.z.abs() > 1)
    carried, own = (dagstudio.estimate(model, frame, by="z", method=name) for name in (None, "flexible"))
    assert carried.method == "transport" and carried.subgroups == own.subgroups


def test_subgroups_that_the_target_does_not_record_stay_in_the_study():
    frame = stacked(1, 200)
    frame["g"] = np.where(frame.s == 1, frame.index % 2, np.nan)
    result = dagstudio.estimate(dagstudio.parse(ELSEWHERE.replace("}", "g -> y }")), frame, by="g")
    assert "selected sample" in result.estimand and result.warnings


def test_checks_that_do_not_apply_leave_the_estimate():
    model, frame = dagstudio.parse(ELSEWHERE), stacked(1, 200)
    result = dagstudio.estimate(model, frame, refute=True, sensitivity=True)
    assert result.estimate == dagstudio.estimate(model, frame).estimate
    assert result.sensitivity is None and not result.refutations
    assert [one[:13] for one in result.warnings[-2:]] == ["No refutation", "No sensitivit"]


def test_the_panel_sets_the_study_beside_its_target():
    from dagstudio.analysis import Analysis
    from dagstudio.api.loading import load
    from dagstudio.present.panels.target import study_and_target
    from dagstudio.present.words import Words

    model, frame = dagstudio.parse(ELSEWHERE.replace("}", "s -> g -> y }")), stacked(1, 200)
    frame["g"] = ["a", "b"] * 100 + ["a", "b", "b", "b"] * 50
    differences, effects = study_and_target(Analysis(model, load(frame, model)), Words())
    shares, means = (row.cells for row in differences.rows())
    assert shares == ("g = b", "50%", "75%")
    assert float(means[2]) == pytest.approx(frame.z[frame.s == 0].mean(), abs=0.01)
    own = dagstudio.estimate(model, frame, method="flexible").estimate
    assert effects.rows()[0].cells[2].estimate == pytest.approx(own)
