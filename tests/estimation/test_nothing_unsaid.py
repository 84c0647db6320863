import numpy as np
import pandas as pd
import pytest

import dagstudio

MODEL = "dag { x [exposure] y [outcome] x <- z -> y  x <- w -> y  x -> y }"


def trial(strength=1.0):
    rng = np.random.default_rng(0)
    z, w = rng.normal(size=(2, 500))
    x = strength * z + w + rng.normal(size=500)
    return pd.DataFrame({"z": z, "w": w, "x": x, "y": x + z + w + rng.normal(size=500)})


def test_dropped_rows_are_put_down_to_their_columns(cli, model_file, tmp_path):
    frame = trial()
    frame.loc[:29, "w"] = np.nan
    frame.loc[25:34, "y"] = np.nan
    frame.to_csv(tmp_path / "trial.csv", index=False)
    result = dagstudio.estimate(dagstudio.parse(MODEL), frame, complete_cases=True)
    assert (result.dropped, result.gaps) == (35, {"w": 30, "y": 10})
    assert (
        "35 dropped for missing values in w (30) and y (10)"
        in cli("estimate", model_file(MODEL), "trial.csv", "--complete-cases")[1]
    )


def test_a_benchmark_too_strong_for_a_bound_says_so(cli, model_file, tmp_path):
    frame = trial(strength=0.8)
    frame.to_csv(tmp_path / "trial.csv", index=False)
    found = dagstudio.estimate(dagstudio.parse(MODEL), frame, sensitivity=True, benchmark="z").sensitivity
    assert ([bound.times for bound in found.bounds], found.impossible) == ([1], [2, 3])
    said = cli("estimate", model_file(MODEL), "trial.csv", "--sensitivity", "--benchmark", "z")[1]
    assert "no bound at 2 × z" in said


def test_events_are_counted_whatever_their_code():
    model = dagstudio.parse("dag { x [exposure] y [outcome] x -> y }")
    frame = pd.DataFrame({"x": [0, 1] * 20, "y": ["dead", "well", "well", "dead", "dead"] * 8})
    assert [arm.events for arm in dagstudio.estimate(model, frame, event="dead").arms] == [12, 12]


def test_a_confidence_set_in_two_pieces_is_given_as_it_is():
    z, u, noise = np.random.default_rng(1).normal(size=(3, 400))
    x = 0.03 * z + u
    model = dagstudio.parse("dag { x [exposure] y [outcome] z -> x -> y x <-> y }")
    frame = pd.DataFrame({"z": z, "x": x, "y": 0.3 * z + u + noise / 5})
    (lowest, below), (above, highest) = dagstudio.estimate(model, frame).pieces
    assert (lowest, highest) == (-np.inf, np.inf)
    direct = dagstudio.parse("dag { z [exposure] y [outcome] z -> y }")
    for effect, is_rejected in (
        (below - 0.01, False),
        (below + 0.01, True),
        (above - 0.01, True),
        (above + 0.01, False),
    ):
        low, high = dagstudio.estimate(direct, frame.assign(y=frame.y - effect * x)).ci
        assert (low * high > 0) == is_rejected


def test_an_effect_of_the_exposure_is_never_picked_as_its_instrument():
    model = dagstudio.parse("x [e] y [o] c -> {x y} x -> {y after}")
    with pytest.raises(dagstudio.DagStudioError):
        dagstudio.estimate(model, dagstudio.simulate(model, 200), method="iv")
