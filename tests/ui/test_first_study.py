"""From a file and a blank canvas to an estimate."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QComboBox

import dagstudio
from dagstudio.present.spotlight import Tone


@pytest.fixture
def cohort(tmp_path):
    rng, rows = np.random.default_rng(3), 300
    age = rng.normal(60, 8, rows).round()
    treated = rng.random(rows) < 1 / (1 + np.exp((60 - age) / 16))
    death, end = rng.exponential(900 / np.exp((age - 60) / 20)), rng.uniform(300, 2000, rows)
    columns = {"id": range(rows), "age": age, "treated": treated * 1, "death": (death < end) * 1}
    pd.DataFrame(columns | {"dtime": np.minimum(death, end).round() + 1}).to_csv(
        tmp_path / "c.csv", index=False
    )
    return tmp_path / "c.csv"


def test_columns_become_a_diagram_and_the_follow_up_is_never_a_confounder(user, cohort):
    user.drop(cohort)
    user.act("Drag columns", "Add all but identifiers")
    for name, key in (("treated", "E"), ("death", "O")):
        user.point(name)
        user.press(key)
    assert user.verdict == "Draw the arrows next: age and dtime have none."
    user.task("Estimate")
    user.row("nothing confounds the effect")
    assert user.list.rows[0].tone is Tone.WARNING
    user.push("Make them confounders")
    assert {"treated -> death", "age -> treated", "age -> death", "dtime -> death"} <= user.edges
    user.row("dtime then leaves the diagram")
    user.act("Is this a time to an event?", "Yes, allow for censoring")
    assert set(user.graph.nodes) == {"age", "treated", "death"}
    user.row("percentage points")
    user.window.session.step(-1)
    user.push("Settings…")
    user.choose("Follow-up time", "dtime")
    user.act("dtime describes the follow-up", "Delete it from the diagram")
    assert "dtime" not in user.graph.nodes


def test_a_trial_with_no_loose_variable_is_finished(user):
    user.load("x [e] y [o] x -> y z -> y")
    assert user.verdict.startswith("Nothing needs adjusting")
    user.load("x [e] y [o] x -> y z")
    user.push("Delete it")
    assert set(user.graph.nodes) == {"x", "y"}


def test_a_setting_shows_only_while_it_can_matter(user):
    def shown():
        return {box.accessibleName() for box in user.window.findChildren(QComboBox) if box.isVisible()}

    user.load("x [e] y [o] x -> y z -> x z -> y")
    user.task("Estimate")
    user.push("Settings…")
    assert not {"Covariates enter", "Time of entry"} & shown()
    user.choose("Method", "Regression")
    user.choose("Covariates enter", "As splines")
    user.choose("Method", "Automatic")
    assert "Covariates enter" in shown()  # It still chooses the model.
    assert user.find("Settings…").text() == "Settings (1)…"


def test_an_arrow_that_runs_back_in_time_takes_the_ticks_away(user):
    user.load("x [e, tier=2] y [o, tier=3] z [tier=1] x -> y y -> z")
    assert user.window.verdict.shown.tone is Tone.WARNING
    result = dagstudio.estimate(user.session.document, dagstudio.simulate(user.session.document, 100))
    assert result.warnings == ["y → z runs back in time, so the diagram cannot be right as it is."]
