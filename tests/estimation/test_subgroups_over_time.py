"""Subgroups of a repeated treatment and of a controlled direct effect, against known truths."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import dagstudio

VISITS = "dag { a1 [exposure] a2 [exposure] y [outcome]  g -> {a1 y}  a1 -> l -> a2 -> y  l <-> y  a1 -> y }"


def visits(seed, rows=1500):
    """Always against never is 1 where g is 0, and 3 where it is 1. Some drop out after l."""
    rng = np.random.default_rng(seed)
    g, hidden = rng.integers(0, 2, rows), rng.normal(size=rows)
    first = 1 * (rng.random(rows) < expit(g - 0.5))
    load = hidden - first + rng.normal(size=rows)
    second = 1 * (rng.random(rows) < expit(0.6 * load + 0.3))
    y = (first + second) * (0.5 + g) + hidden + rng.normal(size=rows)
    frame = pd.DataFrame({"g": g, "a1": first, "l": load, "a2": second, "y": y}, dtype=float)
    frame.loc[rng.random(rows) < expit(0.5 * load - 2), ["a2", "y"]] = np.nan
    return frame


def test_each_subgroup_has_its_own_effect_of_always_against_never():
    result = dagstudio.estimate(dagstudio.parse(VISITS), visits(1), by="g")
    assert result.method == "sequential" and result.heterogeneity.p_value < 0.001
    for group, truth in zip(result.subgroups, (1, 3), strict=True):
        found = group.contrasts[0]
        assert abs(found.estimate - truth) < 3 * found.std_error < 0.8


def test_subgroups_cannot_follow_the_first_treatment():
    frame = visits(1, 300)
    with pytest.raises(dagstudio.DagStudioError, match="ubgroup"):
        dagstudio.estimate(dagstudio.parse(VISITS), frame.assign(l=1 * (frame.l > 0)), by="l")


def test_a_curve_in_a_covariate_does_not_pass_for_an_interaction():
    model = dagstudio.parse("dag { x [exposure] y [outcome]  z -> {x y}  x -> m -> y  x -> y  w -> {m y} }")
    rng = np.random.default_rng(0)
    z, w = rng.normal(size=(2, 2000))
    x = 1 * (rng.random(2000) < expit(z**2 - 1))
    m = x + w**2 + rng.normal(size=2000)
    frame = pd.DataFrame({"z": z, "w": w, "x": x, "m": m, "y": x + m + z**2 + w**2 + rng.normal(size=2000)})
    for data, interacts in ((frame, False), (frame.assign(y=frame.y + 0.5 * x * m), True)):
        warnings = dagstudio.estimate(model, data, effect="direct").warnings
        assert any("interacts" in warning for warning in warnings) == interacts
