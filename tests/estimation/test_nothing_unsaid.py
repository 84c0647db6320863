import numpy as np
import pandas as pd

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
    result = dagstudio.estimate(dagstudio.parse(MODEL), frame)
    assert (result.dropped, result.gaps) == (35, {"w": 30, "y": 10})
    assert (
        "35 dropped for missing values in w (30) and y (10)"
        in cli("estimate", model_file(MODEL), "trial.csv")[1]
    )


def test_a_benchmark_too_strong_for_a_bound_says_so(cli, model_file, tmp_path):
    frame = trial(strength=0.8)
    frame.to_csv(tmp_path / "trial.csv", index=False)
    found = dagstudio.estimate(dagstudio.parse(MODEL), frame, sensitivity=True, benchmark="z").sensitivity
    assert ([bound.times for bound in found.bounds], found.impossible) == ([1], [2, 3])
    said = cli("estimate", model_file(MODEL), "trial.csv", "--sensitivity", "--benchmark", "z")[1]
    assert "no bound at 2 × z" in said
