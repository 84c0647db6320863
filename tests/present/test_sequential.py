"""Exposures at several times, as the front ends word them."""

from dataclasses import replace
from pathlib import Path

import pytest

import dagstudio
from dagstudio.analysis import Analysis, CausalAnalysis
from dagstudio.present.panels.identify import identify_sections
from dagstudio.present.rows import page
from dagstudio.present.words import Words
from dagstudio.project import edits, mechanisms
from dagstudio.project.question import Estimand

TEXT = "a [e,family=binary] b [e,family=binary] y [o] u [latent] u -> {k l y} k -> a -> l -> b -> y l -> y"
MODEL = dagstudio.parse(TEXT)


def test_the_verdict_names_the_g_formula_and_analyze_lists_the_sets(cli, model_file):
    said = cli("analyze", model_file(f"dag {{ {TEXT} }}"))[1]
    assert "Identified by the g-formula" in said and "a: add {k}\n  b: add {l}" in said
    assert dagstudio.analyze(dagstudio.parse("x [e] y [o] x -> y")).sequential_sets is None


def test_the_time_at_which_no_set_works_is_named_with_its_path():
    model = dagstudio.parse(f"{TEXT} u -> b")
    assert dagstudio.analyze(model).sequential_sets == []
    rows = page(lambda: identify_sections(CausalAnalysis.of(model), Words()), {})
    assert any("No set works at b" in row.detail and "b ← u → y is open" in row.detail for row in rows)


@pytest.mark.parametrize(
    ("estimand", "truth"),
    [(Estimand(), 3), (Estimand(sequence=(("b", "0"),)), 2), (Estimand(hold=(("l", "0"),)), 1)],
)
def test_simulation_knows_the_true_effect(estimand, truth):
    text = (
        "a [e,family=binary] b [e,family=binary] y [o] l -> b a -> l [beta=1] l -> y [beta=2] b -> y [beta=1]"
    )
    model = edits.update_question(dagstudio.parse(text), estimand=estimand)
    analysis = Analysis(replace(model, simulation=mechanisms.simulation(model, 600, 1)))
    found = analysis.estimation.effects.contrasts[0]
    assert analysis.true_effect() == pytest.approx(truth)
    assert abs(found.estimate - truth) < 3 * found.std_error


def test_the_report_and_the_script(tmp_path):
    model = replace(MODEL, simulation=mechanisms.simulation(MODEL, 400, 1))
    dagstudio.report(model, tmp_path / "r.html")
    text = Path(tmp_path / "r.html").read_text("utf-8")
    for words in (
        "adjusting a for k; b for l",
        "y, by sequence",
        "Overlap at b",
        "Luedtke",
        "always 1 against",
    ):
        assert words in text
    assert "no recipe for the method sequential" in dagstudio.code(model, "statsmodels")


def test_columns_numbered_from_zero_give_the_same_estimate_and_a_note():
    model = dagstudio.parse("a_1 [e,family=binary] a_2 [e,family=binary] y [o] a_1 -> a_2 -> y a_1 -> y")
    frame = dagstudio.simulate(model, 300)
    own = dagstudio.estimate(model, frame)
    shifted = dagstudio.estimate(model, frame.rename(columns={"a_1": "a_0", "a_2": "a_1"}))
    assert shifted.sequences == own.sequences and [one.name for one in own.sequences] == ["Never", "Always"]
    assert "a_1 is “a_0”" in shifted.notes[-1]
