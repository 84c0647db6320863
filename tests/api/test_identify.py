import json

import dagstudio

TRANSPORT = "dag { s [selected]  s -> z -> y  x -> y }"


def test_the_command_gives_the_formula_its_sources_and_its_derivation(cli, model_file):
    arguments = ("identify", model_file(TRANSPORT), "P(y | do(x))", "--known", "P(y,z | do(x), s)")
    result = json.loads(cli(*arguments, "--known", "P(z)", "--json")[1])
    assert result["formula_latex"] == r"\sum_{z} P(y \mid \mathrm{do}(x), s, z)\, P(z)"
    assert [term["source"] for term in result["terms"]] == [1, 2]
    assert result["derivation"][-1]["equation"].startswith("P(y | do(x)) = ")
    assert "Table of z, in the whole target population: P(z)" in cli(*arguments)[1]


def test_the_saved_question_is_the_default(example):
    result = dagstudio.identify(example("transport"))
    assert result.identifiable and len(result.known) == 2


def test_a_counterfactual_heeds_what_is_known():
    model, treated = dagstudio.parse("z -> x -> y  z -> y"), "P(y[x=0] | x=1)"
    assert dagstudio.identify(model, treated).rung == 3
    assert dagstudio.identify(model, treated, known="P(x,y,z)").identifiable
    assert dagstudio.identify(model, treated, known="P(x,y)").identifiable is False
    assert dagstudio.identify(model, treated, known=["P(x,y)", "P(y | do(x))"]).identifiable is False
    together = dagstudio.identify(model, treated, known=["P(x,z)", "P(y,z | do(x))"])
    assert "P(y | do(x=0), z) P(x=1 | z) P(z)" in together.formula


def test_the_report_has_what_was_asked(example, tmp_path):
    dagstudio.report(example("transport"), tmp_path / "report.html", section=["identification"])
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Identifiable from the data at hand" in report and "Table of Age and Frailty" in report
