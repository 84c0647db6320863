import numpy as np
import pandas as pd
import pytest
from causallearn.utils.cit import CIT

import dagstudio
from dagstudio.graph import DataError
from dagstudio.stats.independence import TESTS
from dagstudio.tables.table import Column

FORK = dagstudio.parse("a <- z -> b")


def draw(rng, kinds, rows, link=0.0, curve=lambda z: z):
    """a and b are independent given z, unless there is a link."""

    def observed(kind, linear):
        if kind == "c":
            return linear + rng.standard_normal(rows) * (1 + (kinds == "ccu") * np.abs(linear))
        if kind == "b":
            return (linear + rng.logistic(size=rows) > 0) * 1.0
        return np.argmax(np.outer(linear, [0, 1, -1]) + rng.gumbel(size=(rows, 3)), axis=1) * 1.0

    z = observed(kinds[2].replace("u", "c"), np.zeros(rows))
    a = observed(kinds[0], curve(z - z.mean()))
    values = (a, observed(kinds[1], curve(z - z.mean()) + link * a), z)
    names = {"b": "binary", "k": "categorical"}
    return [
        Column(name, v, declared=names.get(kind, "continuous"))
        for name, v, kind in zip("abz", values, kinds, strict=True)
    ]


@pytest.mark.parametrize(
    ("test", "kinds", "runs"),
    [
        ("fisherz", "ccc", 600),
        ("chisq", "bkk", 600),
        ("gsq", "bkb", 600),
        ("regression", "ccu", 600),
        ("regression", "bkc", 300),
        ("regression", "kck", 300),
        ("kci", "ccc", 100),
    ],
)
def test_each_test_rejects_at_its_nominal_rate_and_sees_a_real_link(test, kinds, runs):
    rng, rows, curve = (
        np.random.default_rng(1),
        150 if test == "kci" else 500,
        np.sin if test == "kci" else lambda z: z,
    )
    rejected = np.mean(
        [TESTS[test](draw(rng, kinds, rows, curve=curve)).run(0, 1, [2]).p_value < 0.05 for _ in range(runs)]
    )
    assert abs(rejected - 0.05) < 3 * (0.05 * 0.95 / runs) ** 0.5
    outcome = TESTS[test](draw(rng, kinds, rows, 1.5)).run(0, 1, [2])
    assert outcome.p_value < 0.001
    assert 0 < outcome.low <= outcome.estimate <= outcome.high


@pytest.mark.parametrize(("test", "kinds"), [("fisherz", "ccc"), ("chisq", "kbk"), ("gsq", "kkb")])
def test_p_values_agree_with_causal_learn(test, kinds):
    columns = draw(np.random.default_rng(2), kinds, 300, 0.2)
    ours, reference = TESTS[test](columns), CIT(np.column_stack([column.values for column in columns]), test)
    assert ours.run(0, 1, [2]).p_value == pytest.approx(reference(0, 1, [2]))
    assert ours.p_values(0, np.array([1]), np.array([[2]]))[0, 0] == pytest.approx(reference(0, 1, [2]))


def test_the_summary_goes_by_effect_size():
    def finding(beta, rows):
        result = dagstudio.check(
            FORK, dagstudio.simulate(dagstudio.parse(f"a <- z -> b a -> b [beta={beta}]"), rows, 2)
        )
        assert "confirm" not in result.summary
        return result.tests[0].finding

    assert [finding(*case) for case in ((0.5, 500), (0.04, 50_000), (0, 30), (0, 5000))] == [
        "violated",
        "small",
        "inconclusive",
        "compatible",
    ]


def test_each_test_uses_its_own_complete_rows():
    model = dagstudio.parse("a <- z -> b c")
    frame = dagstudio.simulate(model, 100)
    frame.loc[:9, "c"] = None
    assert {(test.a, test.b): test.n for test in dagstudio.check(model, frame).tests} == {
        ("a", "b"): 100,
        ("a", "c"): 90,
        ("b", "c"): 90,
        ("c", "z"): 90,
    }


@pytest.mark.parametrize(
    ("frame", "test", "words"),
    [
        ({"a": [1.5] * 30, "b": range(30), "z": np.sin(range(30))}, None, "“a” is constant"),
        (
            {"a": [1.1, 2, 4], "b": [3, 1.2, 2], "z": [5, 3, 9.1]},
            "fisherz",
            "too few for a test on “z”, “a”, “b”",
        ),
        ({"a": [0, 1] * 20, "b": [0, 1, 1, 0] * 10, "z": [0, 1] * 20}, "chisq", "strata of “z” are empty"),
        ({"a": np.sin(range(30)), "b": np.cos(range(30)), "z": 2 * np.sin(range(30))}, None, "collinear"),
        ({"a": list("xyz") * 10, "b": range(30), "z": np.sin(range(30))}, "fisherz", "“a” is categorical"),
    ],
)
def test_what_cannot_be_tested_is_named(frame, test, words):
    with pytest.raises(DataError, match=words):
        dagstudio.check(FORK, pd.DataFrame(frame), test=test)


def test_the_command_lists_the_tests(cli, model_file):
    dagstudio.simulate(FORK, 200).to_csv("d.csv", index=False)
    assert "1. a ⊥ b | z" in cli("check", model_file("a <- z -> b"), "d.csv")[1]
