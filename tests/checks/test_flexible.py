"""The default test, on studies whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

import dagstudio
from dagstudio.checks.check import holm
from dagstudio.graph import DataError
from dagstudio.stats import flexible
from tests.checks import studies

FORK = dagstudio.parse("a <- z -> b")


@pytest.mark.parametrize("study", studies.STUDIES)
def test_it_passes_a_true_diagram_and_rejects_a_false_one(study):
    assert np.sum(studies.p_values(study, link=0, runs=12) < 0.05) <= 3
    assert np.sum(studies.p_values(study, link=1, runs=6) < 0.05) >= 3


@pytest.mark.parametrize("study", [studies.small_and_curved, studies.unequal_noise, studies.rare_events])
def test_false_alarms_come_at_no_more_than_the_stated_rate(study):
    assert np.mean(studies.p_values(study, link=0, runs=120) < 0.05) < 0.1


def test_a_square_depends_on_its_root():
    a = np.random.default_rng(0).normal(size=300)
    (test,) = dagstudio.check(dagstudio.parse("dag { a; b }"), pd.DataFrame({"a": a, "b": a**2})).tests
    assert (test.finding, test.test) == ("violated", "flexible")
    assert "curve" in test.note


def test_on_straight_lines_its_size_is_the_partial_correlation():
    frame = dagstudio.simulate(dagstudio.parse("a <- z -> b a -> b [beta=-0.4]"), 3000)
    ours, classic = (dagstudio.check(FORK, frame, test=test).tests[0] for test in (None, "fisherz"))
    assert (ours.estimate, *ours.ci) == pytest.approx((classic.estimate, *classic.ci), abs=0.01)


def test_many_tests_of_a_curved_diagram_single_out_the_missing_arrow():
    rng = np.random.default_rng(3)
    v, w = rng.normal(size=(2, 4000))
    children = {f"c{k}": v * w + np.abs(v) + rng.normal(size=4000) for k in range(12)}
    children["c1"] += 0.2 * children["c0"]
    model = dagstudio.parse(f"{{v w}} -> {{{' '.join(children)}}}")
    tests = dagstudio.check(model, pd.DataFrame({"v": v, "w": w, **children})).tests
    assert len(tests) == 67
    assert [(test.a, test.b) for test in tests if test.p_adjusted < 0.05] == [("c0", "c1")]


def test_a_long_table_is_sampled_by_the_seed(monkeypatch):
    monkeypatch.setattr(flexible.Flexible, "most_rows", 200)
    frame = dagstudio.simulate(FORK, 1000)
    first, again, other = (dagstudio.check(FORK, frame, seed=seed).tests[0] for seed in (1, 1, 2))
    assert first == again != other
    assert first.n == 200
    assert "a seeded sample of 200 rows" in dagstudio.check(FORK, frame).method


def test_past_500_statements_each_pair_is_tested_once():
    model = dagstudio.parse(" -> ".join(f"x{k}" for k in range(17)))
    frame = dagstudio.simulate(model, 100)
    default, named = (dagstudio.check(model, frame, test=test) for test in (None, "fisherz"))
    assert (len(default.tests), default.truncated) == (120, True)
    assert (len(named.tests), named.truncated) == (680, False)


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        ({"a": [1.1, 2, 4], "b": [3, 1.2, 2], "z": [5, 3, 9.1]}, "3 complete rows are too few"),
        (
            {"a": [1.5, 2.5, None, None], "b": [None, None, 1.5, 2.5], "z": [5, 3, 9.1, 1]},
            "No row is complete",
        ),
        ({"a": np.sin(range(40)), "b": np.cos(range(40)), "z": [f"p{k}" for k in range(40)]}, "“z”"),
    ],
)
def test_what_it_cannot_test_is_named(frame, words):
    with pytest.raises(DataError, match=words):
        dagstudio.check(FORK, pd.DataFrame(frame))


def test_an_empty_column_leaves_the_other_tests_standing():
    frame = dagstudio.simulate(FORK, 100).assign(c=np.nan)
    result = dagstudio.check(dagstudio.parse("a <- z -> b -> c"), frame)
    assert [(test.a, test.b) for test in result.tests] == [("a", "b")]
    assert "No row is complete" in result.untested[0].reason


def test_holms_adjustment_agrees_with_statsmodels():
    p_values = (np.random.default_rng(0).random(40) ** 4).round(3)
    assert holm(p_values.tolist()) == pytest.approx(multipletests(p_values, method="holm")[1])
    assert holm([]) == []


def test_discovery_can_use_it():
    rng = np.random.default_rng(1)
    z, e, f = rng.normal(size=(3, 600))
    frame = pd.DataFrame({"z": z, "a": z**2 + e, "b": z**2 + f})
    found = dagstudio.discover(frame, algorithm="pc", test="flexible")
    assert {frozenset((edge.tail, edge.head)) for edge in found.graph.edges} == {
        frozenset("az"),
        frozenset("bz"),
    }
