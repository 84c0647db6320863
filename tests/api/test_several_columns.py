"""A variable with several columns gives what one variable for each column would."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import dagstudio
from dagstudio.analysis import Analysis
from dagstudio.present import participants
from dagstudio.present.words import Words
from dagstudio.project import binding, edits
from dagstudio.project.settings import DataLink

RNG = np.random.default_rng(0)
A, B, G, NOISE = RNG.normal(size=(4, 300))
X = 1 * (A + B + RNG.normal(size=300) * 2 > 0)
FRAME = pd.DataFrame({"a": A, "b": B, "g": 1 * (G > 0), "x": X, "y": X + A + 2 * B + NOISE})
JOINED = dagstudio.parse("x [e] y [o] x <- z -> y x -> y g -> y")
APART = dagstudio.parse("x [e] y [o] {a b} -> {x y} x -> y g -> y")
BOTH = [("z", "a"), ("z", "b")]


@pytest.mark.parametrize("method", [None, "regression", "ipw", "aipw", "formula"])
def test_every_method_adjusts_for_all_of_them(method):
    frame = FRAME.assign(b=FRAME.b.mask(FRAME.index < 7))
    options = {"method": method, "bootstrap": 0, "complete_cases": True}
    joined = dagstudio.estimate(
        dagstudio.parse("x [e] y [o] x <- z -> y x -> y"), frame, measure=BOTH, **options
    )
    apart = dagstudio.estimate(dagstudio.parse("x [e] y [o] {a b} -> {x y} x -> y"), frame, **options)
    assert (joined.estimate, joined.n) == (pytest.approx(apart.estimate, abs=0.02), apart.n)
    assert joined.adjusted == ([] if method == "formula" else ["z"])


def test_the_gaps_of_one_are_filled_with_the_help_of_the_others():
    rng = np.random.default_rng(1)
    a, own, noise = rng.normal(size=(3, 2000))
    b = a + 0.2 * own
    x = 1 * (b + rng.normal(size=2000) > 0)
    frame = pd.DataFrame({"a": a, "b": np.where(rng.random(2000) < 0.4, np.nan, b), "x": x})
    frame["y"] = x + 3 * (b - a) + 0.1 * noise
    model = dagstudio.parse("x [e] y [o] x <- z -> y x -> y")
    result = dagstudio.estimate(model, frame, measure=BOTH, method="regression")
    assert (result.n, result.estimate) == (2000, pytest.approx(1, abs=0.03))


def test_they_serve_subgroups_instruments_and_a_benchmark():
    options = {"method": "regression", "by": "g", "sensitivity": True}
    joined = dagstudio.estimate(JOINED, FRAME, measure=BOTH, benchmark="z", **options)
    apart = dagstudio.estimate(APART, FRAME, benchmark="a", **options)
    assert joined.subgroups[1].contrasts[0].estimate == pytest.approx(
        apart.subgroups[1].contrasts[0].estimate
    )
    assert joined.sensitivity.bounds[0].r2_exposure > apart.sensitivity.bounds[0].r2_exposure
    joined = dagstudio.estimate(dagstudio.parse("x [e] y [o] z -> x -> y x <-> y"), FRAME, measure=BOTH)
    apart = dagstudio.estimate(
        dagstudio.parse("x [e] y [o] {a b} -> x -> y x <-> y"), FRAME, instrument=["a", "b"]
    )
    assert (joined.estimate, joined.instruments) == (pytest.approx(apart.estimate), ["z"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": [("z", "a"), ("x", "x"), ("x", "b")]}, "“x” is measured by several columns"),
        ({"measure": [("z", "a"), ("y", "y"), ("y", "b")]}, "“y” is measured by several columns"),
        ({"measure": BOTH, "by": "z"}, "“z” is measured by several columns"),
        ({"measure": [("z", "c")]}, "no column “c”"),
        ({"measure": [("zz", "a")]}, "zz"),
        ({"measure": [("z", "a"), ("g", "a")]}, "cannot measure both"),
        ({"measure": ["z", "a"]}, "list of pairs"),
    ],
)
def test_what_needs_one_column_says_so(options, message):
    with pytest.raises(dagstudio.DagStudioError, match=message):
        dagstudio.estimate(JOINED, FRAME, **options)


def test_a_search_names_a_column_for_its_variable():
    assert "z" in dagstudio.discover(FRAME, measure=[("z", "a")]).graph.nodes
    with pytest.raises(dagstudio.DagStudioError, match="one column for each"):
        dagstudio.discover(FRAME, measure=BOTH)


def test_they_are_saved_and_written_up(tmp_path):
    FRAME.to_csv(tmp_path / "d.csv", index=False)
    model = replace(binding.measured_by(JOINED, "z", ["a", "b"]), data=DataLink(str(tmp_path / "d.csv")))
    model = edits.update_variables(model, ["z"], label="Health")
    for name in ("m.dagitty", "m.dagstudio"):
        dagstudio.write(model, tmp_path / name)
        assert dagstudio.read(tmp_path / name).variables["z"].columns == ("a", "b")
    analysis = Analysis(model)
    listed = [row[0] for row in participants.baseline(analysis, Words(model.labels)).rows]
    assert listed == ["g = 1", "Health (a)", "Health (b)"]
    assert analysis.used_set == ["g", "z"]
    dagstudio.report(model, tmp_path / "r.html")
    assert "a (continuous); b (continuous)" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "z" not in binding.measures(model, ["a", "x", "y"])


def test_a_filter_on_any_of_them_is_selection():
    model = dagstudio.parse("x [e] y [o] x -> y x -> z")
    warnings = dagstudio.estimate(model, FRAME, measure=BOTH, where="b > 0").warnings
    assert any("selection on z" in one for one in warnings)
