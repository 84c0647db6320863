"""Exposures at several times."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import dagstudio
from dagstudio.analysis import Analysis
from dagstudio.api.loading import load
from dagstudio.causal.sequential import Stage
from dagstudio.estimation.sequential.dropout import lost_cells
from dagstudio.graph import DagStudioError
from dagstudio.tables.table import Column

TEXT = "a [e] b [e] y [o] u [latent] u -> {k l y} k -> a -> l -> b -> y a -> b {a k l} -> y"
MODEL = dagstudio.parse(TEXT)


def coin(rng, logit):
    return 1 * (rng.random(len(logit)) < expit(logit))


def cohort(rows=2500, seed=0, a=None, b=None):
    """The marker follows the first treatment, decides the second, and bends and modifies its effect."""
    rng = np.random.default_rng(seed)
    u = rng.normal(size=rows)
    k = 0.5 * u + rng.uniform(-1.5, 1.5, rows)
    a = coin(rng, 0.6 * k**2 - 0.6) if a is None else np.full(rows, a)
    marker = 0.5 * u + a + rng.uniform(-1.5, 1.5, rows)
    b = coin(rng, 0.8 * abs(marker) - 0.8) if b is None else np.full(rows, b)
    y = k**2 + 0.5 * a + abs(marker) + b * (1 + marker) + 0.5 * u + rng.normal(size=rows)
    return pd.DataFrame({"k": k, "a": a, "l": marker, "b": b, "y": y})


def truth(high=(1, 1), low=(0, 0), measure=lambda rows: rows.y.mean()):
    return measure(cohort(200_000, 1, *high)) - measure(cohort(200_000, 1, *low))


def is_near(found, value):
    return abs(found.estimate - value) < 3 * found.std_error


def test_always_against_never_is_the_default():
    found = dagstudio.estimate(MODEL, cohort())
    assert found.method == "sequential" and not found.warnings
    assert is_near(found, truth()) and found.std_error < 0.12


def test_given_sequences_on_the_command_line(cli, tmp_path):
    cohort().to_csv(tmp_path / "d.csv", index=False)
    (tmp_path / "m.dagitty").write_text(f"dag {{ {TEXT} }}")
    options = ["--sequence", "a=0", "--against", "a=1", "--json"]
    found = json.loads(cli("estimate", tmp_path / "m.dagitty", tmp_path / "d.csv", *options)[1])
    assert found["estimate"] == pytest.approx(truth((0, 1), (1, 0)), abs=3 * found["std_error"])
    assert "a (0 against 1) and b (1 against 0)" in found["estimand"]


def with_dropout(frame):
    rng = np.random.default_rng(5)
    early = coin(rng, 0.8 * frame.k**2 * frame.a - 2.2) == 1
    late = early | (coin(rng, 1.5 * frame.l * frame.b - 2.5) == 1)
    return frame.assign(l=frame.l.mask(early), b=frame.b.mask(early), y=frame.y.mask(late))


def test_dropout_that_follows_the_history_is_allowed_for():
    frame = with_dropout(cohort(4000))
    found = dagstudio.estimate(MODEL, frame)
    assert is_near(found, truth()) and not is_near(dagstudio.estimate(MODEL, frame.dropna()), truth())
    assert found.n == 4000
    assert any(f"{frame.l.isna().sum()} before l" in note for note in found.notes)


def test_a_mediator_after_the_last_exposure_can_explain_a_lost_outcome():
    rng, frame = np.random.default_rng(3), with_dropout(cohort())
    m = frame.b + rng.normal(size=len(frame))
    y = (frame.y + 2 * m).mask(coin(rng, 1.5 * m * frame.b - 2) == 1)
    found = dagstudio.estimate(dagstudio.parse(f"{TEXT} b -> m -> y"), frame.assign(m=m, y=y))
    assert is_near(found, truth() + 2) and found.std_error < 0.25
    assert any("so far, and on m." in note for note in found.notes)


def test_an_unrecorded_event_is_not_taken_for_no_event():
    frame = with_dropout(cohort(3000))
    found = dagstudio.estimate(MODEL, frame.assign(y=(frame.y > 3).astype(float).mask(frame.y.isna())))
    assert is_near(found, truth(measure=lambda rows: (rows.y > 3).mean()))
    assert found.risk_ratio.ci[0] > 1


def test_only_a_gap_that_lasts_to_the_end_is_dropout():
    gap = np.nan
    cells = {"a": [1, 1, 1, gap], "l": [gap, gap, 1, gap], "b": [gap, 1, gap, gap], "y": [gap, 1, gap, gap]}
    columns = {name: Column(name, np.array(values)) for name, values in cells.items()}
    lost = lost_cells([Stage("a"), Stage("b", ("l",))], "y", columns)
    assert {name: rows.tolist() for name, rows in lost.items()} == {
        "l": [True, False, False, True],
        "b": [True, False, True, True],
        "y": [True, False, True, True],
    }


def test_survey_weights_undo_the_sampling():
    frame = cohort(8000)
    chance = np.where(frame.l > 1, 0.9, 0.25)
    drawn = frame.assign(w=1 / chance)[np.random.default_rng(2).random(len(frame)) < chance]
    assert is_near(dagstudio.estimate(MODEL, drawn, weights="w"), truth())
    assert not is_near(dagstudio.estimate(MODEL, drawn), truth())


def test_copies_within_a_cluster_add_no_precision():
    frame = cohort(500).rename_axis("home").reset_index()
    copied = dagstudio.estimate(MODEL, pd.concat([frame] * 3), cluster="home")
    assert copied.std_error == pytest.approx(dagstudio.estimate(MODEL, frame).std_error, rel=0.25)


def test_doses_move_by_one_unit_each_without_the_later_following_the_earlier():
    rng = np.random.default_rng(0)
    u, k, a = rng.normal(size=(3, 2000))
    marker = 0.5 * a + u + rng.normal(size=2000)
    b = a + 0.5 * marker + rng.normal(size=2000)
    frame = pd.DataFrame({"k": k, "a": a, "l": marker, "b": b, "y": marker + b + u + rng.normal(size=2000)})
    assert is_near(dagstudio.estimate(MODEL, frame), 1.5)
    assert is_near(dagstudio.estimate(MODEL, frame, sequence={"a": 1, "b": 1}, against={"a": -1, "b": 0}), 2)


def test_a_time_without_overlap_is_named():
    frame = cohort()
    found = dagstudio.estimate(MODEL, frame.assign(b=frame.b * (frame.l > 0.3)))
    assert any("under a 1% chance of b = 1" in warning for warning in found.warnings)


def test_a_dose_that_its_history_decides_is_named():
    frame = cohort(500)
    found = dagstudio.estimate(MODEL, frame.assign(b=frame.l + np.random.default_rng(0).normal(0, 0.05, 500)))
    assert any("largely decide b" in warning for warning in found.warnings)


def test_the_next_imputation_reuses_the_learners():
    estimation = Analysis(MODEL, load(cohort(400), MODEL)).estimation
    again = replace(estimation.task, learning=estimation.effects.learning).run()
    assert again.learning is estimation.effects.learning
    assert again.contrasts == estimation.effects.contrasts


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (lambda d: d.assign(b=1 - d.a), {}, "too few rows have “a” = 0, “b” = 0"),
        (lambda d: with_dropout(d.assign(b=0)), {}, "“b” is constant"),
        (lambda d: d, {"sequence": {"l": 1}}, "“l”, which is not an exposure"),
        (lambda d: d, {"sequence": {"b": 2}}, "not a value of “b”"),
        (lambda d: d, {"sequence": {"a": 0, "b": 0}}, "sequences are the same"),
        (lambda d: d, {"sequence": {"a": 0}, "method": "formula"}, "method “sequential”"),
        (lambda d: d.assign(b=np.array([*"pqr"])[d.a + d.b]), {}, "“b” is not binary"),
        (lambda d: d.drop(columns="l"), {"method": "sequential"}, "criterion is not met"),
    ],
)
def test_refusals(change, options, words):
    with pytest.raises(DagStudioError, match=words):
        dagstudio.estimate(MODEL, change(cohort(200)), **options)
