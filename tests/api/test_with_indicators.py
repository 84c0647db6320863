"""Indicators in simulation, checks, discovery, `analyze` and the report."""

import numpy as np
import pytest

import dagstudio
from dagstudio.analysis import Analysis
from dagstudio.project import binding
from dagstudio.project.unroll import unroll

DROPOUT = "dag { x [exposure] y [outcome] x -> m -> y  m -> r  r [indicates=y] }"


def statements(results):
    return {(one.a, one.b, *one.given) for one in results}


def test_simulation_blanks_a_variable_by_the_causes_of_its_indicator():
    frame = dagstudio.simulate(dagstudio.parse(DROPOUT), rows=4000)
    whole = dagstudio.simulate(dagstudio.parse("dag { x -> m -> y }"), rows=4000)
    lacking = frame["y"].isna()
    assert set(frame) == {"x", "m", "y"} and 0.2 < lacking.mean() < 0.4
    assert frame["m"][lacking].mean() < frame["m"][~lacking].mean() - 0.5
    assert np.array_equal(frame["y"][~lacking], whole["y"][~lacking])


def test_an_indicator_is_tested_through_the_gaps_and_needs_no_column():
    model = dagstudio.parse(DROPOUT)
    frame = dagstudio.simulate(model, rows=1500)
    checks = dagstudio.check(model, frame, test="regression")
    assert statements(checks.tests) == {("r", "x", "m"), ("x", "y", "m")}
    assert not checks.unbound and all(one.finding != "violated" for one in checks.tests)
    wrong = dagstudio.parse(DROPOUT.replace("m -> r", "x -> r"))
    worst = dagstudio.check(wrong, frame, test="regression").tests[0]
    assert (worst.a, worst.b, worst.finding) == ("m", "r", "violated")


def test_a_true_diagram_is_not_blamed_for_what_its_gaps_do():
    model = dagstudio.parse("dag { a -> r [beta=3]  b -> r [beta=3]  b -> c  r [indicates=a] }")
    frame = dagstudio.simulate(model, rows=3000)
    assert abs(frame["a"].corr(frame["b"])) > 0.15
    checks = dagstudio.check(model, frame, test="regression")
    assert ("a", "b") in statements(checks.untested) and ("c", "r", "b") in statements(checks.tests)


def test_a_column_with_an_indicators_name_is_not_searched():
    model = dagstudio.parse(DROPOUT)
    frame = dagstudio.simulate(model, rows=300).assign(r=np.arange(300) % 2)
    assert "r" not in binding.bind(model, frame.columns)


def test_analyze_says_for_whom_and_how():
    found = dagstudio.analyze(dagstudio.parse(DROPOUT)).to_json()
    assert found["missingness"]["recovered"] == "everyone" and "by weighting" in found["verdict"]
    assert [(way["method"], way["needs"]) for way in found["missingness"]["ways"]] == [
        ("weighting", ["m"]),
        ("imputation", ["m", "x"]),
    ]
    assert "r" not in [control["variable"] for control in found["controls"]]
    assert {"a": "r", "b": "x", "given": ["m"]} in found["implications"]
    lost = dagstudio.analyze(dagstudio.parse(DROPOUT.replace("m -> r", "y -> r"))).missingness
    assert (lost.recovered, lost.impossible, lost.blame.nodes) == ("none", True, ["y", "r"])


def test_the_set_that_rescues_the_effect_is_listed_first():
    model = dagstudio.parse(
        "dag { x [exposure] y [outcome] x <- w <- z -> y  x -> y  z -> r  r [indicates=z] }"
    )
    assert next(Analysis(model).causal.sets()).names == dagstudio.analyze(model).recommended_set == ["w"]


def test_each_time_step_has_its_own_indicator():
    assert unroll(dagstudio.parse(DROPOUT), 2, ()).graph.indicated == {"r_1": "y_1", "r_2": "y_2"}


@pytest.mark.parametrize("with_data", [False, True])
def test_the_report_has_the_verdict_and_with_data_the_pattern(with_data, tmp_path):
    model = dagstudio.parse(DROPOUT)
    frame = dagstudio.simulate(model, rows=200)
    frame.loc[:9, "m"] = np.nan
    sections = ["gaps", "identification"]
    dagstudio.report(model, tmp_path / "r.html", data=frame if with_data else None, section=sections)
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "recovered for everyone" in page and "Weight by the chance of having y recorded" in page
    assert (f"{len(frame.dropna())} of 200 rows are complete" in page) == with_data
