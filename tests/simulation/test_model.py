import numpy as np
import pytest

import dagstudio
from dagstudio.project import mechanisms
from dagstudio.simulation.model import StructuralModel


def test_the_sample_has_the_moments_of_the_model():
    text = (
        "z [family=skewed] x [family=uniform,eps=4] u [u] z -> x [beta=2] x <-> y "
        "[beta=-0.5] u -> y [beta=1] n [family=count,intercept=1] b [family=binary,intercept=1]"
    )
    frame = dagstudio.simulate(dagstudio.parse(text), 200_000)
    assert "u" not in frame
    assert frame[["z", "x", "y"]].cov().to_numpy() == pytest.approx(
        np.array([[1, 2, 0], [2, 8.5, -0.5], [0, -0.5, 2.5]]), abs=0.07
    )
    assert (frame.z.skew(), frame.n.mean(), frame.b.mean()) == pytest.approx(
        (2, np.e, 1 / (1 + np.exp(-1))), rel=0.03
    )


def test_seeing_doing_and_imagining_differ_as_they_should(example):
    model = example("simpson")
    assert dagstudio.simulate(model, 5000).cov().loc["Dose", "Recovery"] < 0
    low, high = (dagstudio.simulate(model, 10, do={"Dose": dose}).Recovery for dose in (0, 2))
    assert np.allclose(high - low, 1)  # The same seed gives the same units.
    assert StructuralModel(mechanisms.of(model)).true_effect(["Dose"], "Recovery", 1) == pytest.approx(0.5)


def test_selection_filters_the_rows():
    frame = dagstudio.simulate(dagstudio.parse("s [s] a -> s [beta=2] b -> s [beta=2]"), 5000)
    assert frame.shape == (5000, 2)
    assert frame.corr().loc["a", "b"] < -0.2


def test_the_command_writes_a_file_that_reads_back_and_runs_nothing_in_a_spreadsheet(
    cli, model_file, tmp_path
):
    path = model_file('"=1+1" -> "a,b"')
    assert cli("simulate", path, "--rows", 30, "--seed", 4, "-o", "d.csv")[0] == 0
    assert (tmp_path / "d.csv").read_text("utf-8").startswith("'=1+1,")
    found, frame = dagstudio.describe("d.csv"), dagstudio.simulate(dagstudio.read(path), 30, 4)
    assert {column.name: column.mean for column in found.columns} == pytest.approx(frame.mean().to_dict())
    assert "no variable named “q”" in cli("simulate", path, "--do", "q=1")[2]


def test_an_event_is_censored_and_its_true_risk_is_known():
    model = dagstudio.parse("x [e,family=binary] y [o,family=event] x -> y [beta=0.7]")
    frame = dagstudio.simulate(model, 50_000)
    rates = frame.groupby("x").y.sum() / frame.groupby("x").y_time.sum()
    assert list(rates) == pytest.approx([0.1, 0.1 * np.exp(0.7)], rel=0.03)
    assert frame.y_time.max() == 10 and (frame.y_time[frame.y == 0] < 10).mean() > 0.5
    truth = StructuralModel(mechanisms.of(model)).true_effect(["x"], "y", 1, horizon=4)
    assert truth == pytest.approx(np.exp(-0.4) - np.exp(-0.4 * np.exp(0.7)), abs=0.005)
