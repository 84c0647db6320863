"""A saved filter or derived column reaches everything that reads the data."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import dagstudio
from dagstudio.analysis import Analysis
from dagstudio.present.participants import flow
from dagstudio.present.words import Words
from dagstudio.project import binding, edits, selection
from dagstudio.project.question import EstimateSettings
from dagstudio.project.settings import DataLink, Preparation, revised

FRAME = dagstudio.simulate(
    dagstudio.parse("age -> x age -> after x -> after x -> visits; before -> after"), 300
)
DIAGRAM = dagstudio.parse("x [e] gain [o] age -> x age -> gain x -> gain x -> visits")
SAVED = Preparation((("gain", "after - before"),), ("age > 0",))
BY_HAND = FRAME.assign(gain=FRAME.after - FRAME.before).query("age > 0")


@pytest.fixture
def model(tmp_path):
    FRAME.to_csv(tmp_path / "d.csv", index=False)
    linked = replace(DIAGRAM, data=DataLink(str(tmp_path / "d.csv"), preparation=SAVED))
    dagstudio.write(linked, tmp_path / "m.dagstudio")
    return dagstudio.read(tmp_path / "m.dagstudio")


def with_steps(model, **steps):
    return replace(model, data=revised(model.data, preparation=revised(SAVED, **steps)))


def effect(model, *data, **options):
    return dagstudio.estimate(model, *data, method="regression", **options).estimate


def test_they_apply_to_the_link_to_a_copy_and_to_a_frame(model, tmp_path):
    FRAME.to_csv(tmp_path / "copy.csv", index=False)
    expected = pytest.approx(effect(DIAGRAM, BY_HAND))
    assert [effect(model), effect(model, tmp_path / "copy.csv"), effect(model, FRAME)] == [expected] * 3
    assert Analysis(model).dataset.table.rows == len(BY_HAND)
    assert dagstudio.check(model).tests[0].p_value == pytest.approx(
        dagstudio.check(DIAGRAM, BY_HAND).tests[0].p_value
    )
    assert dagstudio.effect_range(model, FRAME, "x", "gain")[0].estimate == expected


def test_options_add_to_them_and_leave_the_file_alone(model, tmp_path, cli):
    before = (tmp_path / "d.csv").read_bytes()
    options = ["--json", "--method", "regression", "--where", "age < 1", "--derive", "gain", "after"]
    _, output, notes = cli("estimate", "m.dagstudio", *options)
    expected = effect(DIAGRAM, FRAME.assign(gain=FRAME.after).query("0 < age < 1"))
    assert json.loads(output)["estimate"] == pytest.approx(expected)
    assert f"keeps {len(BY_HAND)} of 300 rows" in notes
    assert "selection" not in notes
    assert (tmp_path / "d.csv").read_bytes() == before


def test_a_change_outdates_kept_results(model):
    others = [with_steps(model, filters=("age > 1",)), with_steps(model, derived=(("gain", "after"),))]
    assert len({Analysis(one).basis for one in (model, *others)}) == 3


def test_the_report_and_the_command_line_tell_of_selection(model, tmp_path, cli):
    model = with_steps(model, derived=(*SAVED.derived, ("often", "visits > 0")), filters=("often",))
    dagstudio.report(model, tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    for words in (
        "gain = after - before",
        f"keeps {(FRAME.visits > 0).sum()} of 300 rows",
        "is selection on visits",
    ):
        assert words in page
    _, output, errors = cli("estimate", "m.dagstudio", "--method", "regression", "--where", "gain > 0")
    assert (output + errors).count("is selection on gain") == 1
    assert "✓" not in output


def test_drawing_the_selection_settles_the_warning():
    filtered = ["age", "visits", "x"]
    assert selection.undrawn_selection(DIAGRAM.graph, filtered) == ["visits"]
    drawn = selection.draw_selection(DIAGRAM, filtered)
    assert not selection.undrawn_selection(drawn.graph, filtered)
    assert sorted(edge.tail for edge in drawn.edges if edge.head in drawn.graph.roles.selected) == filtered
    assert "Selected" not in binding.bind(drawn, ["selected"])


def test_the_estimate_and_the_flow_of_rows_name_the_filter(model, tmp_path):
    result = dagstudio.estimate(model, method="regression", where="visits > 0")
    assert "in the rows where age > 0 and visits > 0" in result.estimand
    assert any("is selection on visits" in warning for warning in result.warnings)
    assert flow(Analysis(model), Words()).rows == [
        ["In the data", "300"],
        ["Left out for not meeting age > 0", str(300 - len(BY_HAND))],
        ["Analysed", str(len(BY_HAND))],
    ]


@pytest.mark.parametrize("spelling", [(0, 1), ("No", "Yes"), (False, True)])
def test_a_selected_variable_with_an_indicator_keeps_its_rows(spelling, tmp_path):
    rng = np.random.default_rng(0)
    z, x = rng.integers(0, 2, (2, 2000))
    enrolled = rng.random(2000) < 0.9 - 0.7 * z
    frame = pd.DataFrame({"z": z, "x": x, "y": 3 * x * z + rng.normal(size=2000)})
    model = dagstudio.parse('x [e] y [o] "in `study`" [selected] "in `study`" <- z -> y <- x')
    expected = dagstudio.estimate(model, frame[enrolled], method="regression")
    frame.assign(**{"in `study`": np.where(enrolled, spelling[1], spelling[0])}).to_csv(
        path := tmp_path / "d.csv", index=False
    )
    result = dagstudio.estimate(model, path, method="regression")
    assert (result.n, result.estimate) == (enrolled.sum(), pytest.approx(expected.estimate))
    assert dagstudio.check(model, path).tests[0].n == enrolled.sum()
    names = {}
    exec(
        dagstudio.code(
            edits.update_question(model, settings=EstimateSettings("regression")), "statsmodels", path
        ),
        names,
    )
    assert names["effect"] == pytest.approx(result.estimate, rel=1e-5)


def test_a_filter_on_an_earlier_collider_is_selection_unless_the_set_closes_its_path():
    text = "x [exposure] y [outcome] a [latent] b [{}] x -> y  x <- a -> m <- b -> y"
    frame = dagstudio.simulate(dagstudio.parse(f"dag {{ {text.format('adjusted')} }}"), 200)
    for role, is_selection in (("latent", True), ("adjusted", False)):
        model = dagstudio.parse(f"dag {{ {text.format(role)} }}")
        result = dagstudio.estimate(model, frame, where="m > 0", method="regression")
        assert any("is selection on m" in warning for warning in result.warnings) == is_selection
