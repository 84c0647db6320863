"""A sample of the target population that lacks some values."""

import numpy as np
import pandas as pd
from scipy.special import expit

import dagstudio


def test_the_complete_rows_stand_for_the_others():
    rng, rows = np.random.default_rng(1), 1500
    a, b, x = rng.uniform(-1.5, 1.5, 2 * rows), rng.integers(0, 2, 2 * rows), rng.integers(0, 2, 2 * rows)
    data = pd.DataFrame({"s": np.repeat([1, 0], rows), "a": a, "b": 1.0 * b, "x": 1.0 * x})
    data["y"] = x * (2 * a + 2 * b) + rng.normal(size=2 * rows)
    data.loc[rows:, ["x", "y"]] = np.nan
    data.loc[(data.s == 0) & (rng.random(2 * rows) < expit(1.5 * a - 0.5)), "b"] = np.nan
    model = dagstudio.parse("dag { x [exposure] y [outcome] s [selected]  s -> a -> y <- b <- s  x -> y }")
    result = dagstudio.estimate(model, data)
    assert result.ci[0] < 1 < result.ci[1] < result.ci[0] + 0.6
    assert any("depend only on a" in warning for warning in result.warnings)
