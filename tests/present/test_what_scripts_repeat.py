"""A script gives the number that it says it gives, or says that it cannot."""

from dataclasses import replace

import numpy as np
import pytest

import dagstudio
from dagstudio.present.scripts import scope
from dagstudio.project import edits, mechanisms
from dagstudio.project.question import Estimand, EstimateSettings

MODEL = dagstudio.parse("x [e,family=binary] y [o] x -> y x <- z -> y x <- w -> y g [family=binary] g -> y")
ODD = "\"'''\n\\ import os"


@pytest.fixture
def path(tmp_path):
    frame = dagstudio.simulate(MODEL, 300)
    frame["centre"] = np.where(frame.index < 20, np.nan, frame.index % 25)
    frame["kept"] = 1 * (frame.index % 5 > 0)
    frame["grade"] = frame.index % 9
    frame.loc[:5, "z"] = 77
    frame.to_csv(tmp_path / "d.csv", index=False, sep=";", decimal=",")
    return tmp_path / "d.csv"


def run(script, capsys):
    names = {}
    exec(script, names)
    assert "differs" not in capsys.readouterr().out
    return names


def test_the_default_is_repeated_exactly_beside_a_cross_check(path, capsys):
    model = edits.set_role(edits.add_node(MODEL, "kept", None), ["kept"], dagstudio.graph.Role.SELECTED)
    model = edits.update_variables(model, ["w"], label=ODD)
    model = edits.update_question(model, settings=EstimateSettings(seed=7))
    reading = {
        "missing_in": [("z", 77)],
        "derive": [("z2", "z^2")],
        "where": "w < 2",
        "categorical": "grade",
        "measure": [("z", "z"), ("z", "z2"), ("z", "grade")],
    }
    names = run(dagstudio.code(model, "statsmodels", path, **reading), capsys)
    shown = dagstudio.estimate(model, path, **reading)
    plain = dagstudio.estimate(model, path, method="aipw", complete_cases=True, **reading)
    assert (names["result"].estimate, names["result"].ci) == (shown.estimate, shown.ci)
    assert names["effect"] == pytest.approx(plain.estimate, rel=1e-5) != shown.estimate
    in_r = dagstudio.code(model, "dagitty", path, **reading)
    assert "does not repeat the estimate" in in_r
    assert f"{shown.estimate:.7g}, is repeated by its Python scripts" in in_r


@pytest.mark.parametrize(
    ("estimand", "settings"),
    [
        (Estimand(by="g"), EstimateSettings("regression")),
        (Estimand(target="treated"), EstimateSettings("ipw")),
        (Estimand(), EstimateSettings("regression", form="spline")),
    ],
)
def test_what_a_recipe_lacks_goes_to_the_api(estimand, settings, path, capsys):
    model = edits.update_question(MODEL, estimand=estimand, settings=settings)
    names = run(dagstudio.code(model, "statsmodels", path, missing="77"), capsys)
    assert "effect" not in names
    assert names["result"].estimate == dagstudio.estimate(model, path, missing="77").estimate
    assert "cannot repeat" in dagstudio.code(model, "dagitty", path, missing="77")


def test_a_field_that_recipes_were_never_told_of_stops_them(monkeypatch, capsys):
    model = edits.update_question(MODEL, settings=EstimateSettings("regression", seed=3))
    model = replace(model, simulation=mechanisms.simulation(model, 200, 1))
    assert "import dagstudio" not in dagstudio.code(model, "statsmodels")
    monkeypatch.setattr(scope, "_KNOWN_SETTINGS", ("method",))
    script = dagstudio.code(model, "statsmodels")
    assert "no recipe for this choice of seed" in script
    assert run(script, capsys)["result"].estimate == dagstudio.estimate(model).estimate


def test_where_gaps_are_filled_the_cross_check_keeps_the_method(capsys, tmp_path):
    model = dagstudio.parse("x [e] y [o] i -> x -> y x <-> y i <- z -> y")
    frame = dagstudio.simulate(model, 200)
    frame.loc[:19, "z"] = None
    frame.to_csv(path := tmp_path / "d.csv", index=False)
    names = run(dagstudio.code(model, "statsmodels", path), capsys)
    assert names["effect"] == pytest.approx(
        dagstudio.estimate(model, path, method="iv", complete_cases=True).estimate
    )
    assert (names["result"].method, names["result"].n) == ("flexible-iv", 200)
