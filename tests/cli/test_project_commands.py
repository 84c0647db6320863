"""`questions`, `compare`, `report` and `code`, and the options that pick a question or a version."""

import json
import runpy

import pytest

import dagstudio
from dagstudio.present.words import SCRIPTS
from dagstudio.project import edits, questions, versions
from dagstudio.project.question import EstimateSettings
from tests.pdf_text import pages_of

MODEL = "x [exposure] y [outcome] z [adjusted]  z -> x [beta=1]  z -> y [beta=1]  x -> m [beta=2]  m -> y [beta=1]"


@pytest.fixture(autouse=True)
def study(tmp_path):
    model = dagstudio.parse(MODEL)
    dagstudio.simulate(model, 1500).to_csv(tmp_path / "data.csv", index=False)
    model = questions.add(model, questions.like(model.question, "m"))
    model = questions.add(edits.update_question(model, name="Mediator"), questions.like(model.question, "z"))
    model = questions.switch(edits.update_question(model, reported=False), 0)
    model = versions.take_in(model, dagstudio.parse("x -> m -> y  z -> y  x -> z  x <- w -> y"), "Reviewer")
    dagstudio.write(model, tmp_path / "study.dagstudio")
    return model


def result(cli, *arguments):
    status, output, errors = cli(*arguments, "--json")
    assert status == 0, errors
    return json.loads(output)


def test_the_table_of_questions_agrees_with_each_estimate(cli):
    rows = result(cli, "questions", "study.dagstudio", "data.csv")["questions"]
    assert [(row["question"], row["verdict"]) for row in rows] == [
        ("x → y", "Unbiased"),
        ("Mediator", "Unbiased with this set"),
        ("z → y", "Unbiased"),
    ]
    assert [row["estimate"] for row in rows] == pytest.approx([2, 1, 3], abs=0.2)
    for row in rows:
        alone = result(cli, "estimate", "study.dagstudio", "data.csv", "--question", row["question"])
        assert (alone["ci"], alone["adjusted"], row["contrast"]) == (row["ci"], row["adjusted"], "per unit")


def test_every_variable_as_the_exposure(cli):
    output = cli("questions", "study.dagstudio", "--every-exposure")[1]
    assert "leaves out what passes through x." in output and "not in the regression" in output
    rows = result(cli, "questions", "study.dagstudio", "--every-exposure", "--regression", "everything")[
        "questions"
    ]
    assert [row["coefficient"]["meaning"] for row in rows] == ["direct", "total", "direct"]


def test_the_open_question_keeps_its_method_among_every_exposure(example):
    model = example("nhefs")
    small = edits.remove(model, nodes=model.nodes - {"qsmk", "wt82_71", "age"})
    assert dagstudio.questions(small, every_exposure=True)[0].estimate == dagstudio.estimate(small).estimate


def test_a_diagram_with_a_cycle_has_no_set(cli, model_file):
    (row,) = result(cli, "questions", model_file("x [exposure] y [outcome] x -> y -> z -> x"))["questions"]
    assert (row["verdict"], row["adjusted"]) == ("Cannot be analysed", None)


def test_a_version_and_a_question_are_picked_by_name(cli):
    assert result(cli, "analyze", "study.dagstudio", "--diagram", "reviewer")["minimal_sets"] == [["w"]]
    assert result(cli, "analyze", "study.dagstudio", "--question", "mediator")["minimal_sets"] == [
        ["x"],
        ["z"],
    ]
    for option, listed in (("--diagram", "2. Reviewer"), ("--question", "2. Mediator")):
        status, _, errors = cli("analyze", "study.dagstudio", option, "nothing")
        assert status == 1 and listed in errors


def test_analyze_honours_saved_pins(study):
    pinned = edits.pin(questions.switch(study, 1), exclude=["x"])
    assert dagstudio.analyze(pinned).minimal_sets == [["z"]]
    assert dagstudio.analyze(pinned, include="x").minimal_sets == [["x"]]


def test_compare_two_versions_or_two_files(cli, model_file):
    found = result(cli, "compare", "study.dagstudio", "--against", "Reviewer")
    assert found["added"] == [["w", "->", "x"], ["w", "->", "y"]]
    assert (found["removed"], found["reversed"], found["common_sets"]) == ([], [["z", "->", "x"]], [])
    other = model_file("digraph { X -> Y; w -> X; w -> Y }", "other.dot")
    found = result(cli, "compare", "study.dagstudio", other)
    assert (found["common_sets"], found["removed_variables"]) == ([["w", "z"]], ["m", "z"])
    assert "From “Diagram” (A) to “Reviewer” (B)" in cli("compare", "study.dagstudio", "--against", 2)[1]
    assert cli("compare", "study.dagstudio")[0] == 1


def test_the_report_covers_the_ticked_questions_or_those_named(cli, tmp_path):
    def written(*options):
        assert cli("report", "study.dagstudio", "data.csv", "-o", "out.html", *options)[0] == 0
        return (tmp_path / "out.html").read_text("utf-8")

    page = written()
    assert "Question 1: x → y" in page and "Question 2: Mediator" in page and "Question 3" not in page
    page = written("--question", 3)
    assert "total effect of z on y" in page and "total effect of x on y" not in page
    assert "total effect of z on m" in written("--exposure", "z", "--outcome", "m", "--adjust")
    assert "must end in .html, .pdf or .docx" in cli("report", "study.dagstudio", "-o", "out.txt")[2]


def test_a_report_and_a_figure_as_pdf_hold_real_text(cli, qapp, tmp_path, model_file):
    assert cli("report", "study.dagstudio", "data.csv", "-o", "out.pdf")[0] == 0
    pages = pages_of(tmp_path / "out.pdf")
    estimate = result(cli, "estimate", "study.dagstudio", "data.csv")["estimate"]
    assert len(pages) > 2 and f"{estimate:.3f}" in pages[0]
    assert " ".join(pages).count("Methodsparagraph") == 2
    assert cli("convert", model_file('"<b>Tea" -> Größe'), "figure.pdf")[0] == 0
    (page,) = pages_of(tmp_path / "figure.pdf")
    assert "<b>Tea" in page and "Größe" in page


@pytest.mark.parametrize("package", SCRIPTS)
def test_code_rebuilds_the_chosen_version(cli, package, study, model_file):
    status, script, _ = cli("code", "study.dagstudio", "--for", package, "--diagram", "Reviewer")
    assert status == 0 and script == dagstudio.code(study, package, diagram=2)
    assert script != dagstudio.code(study, package)
    if package in ("dagitty", "ggdag"):
        assert dagstudio.read(model_file(script, "script.R")).graph.edges == study.diagrams[1].graph.edges
    else:
        compile(script, package, "exec")


def test_code_repeats_the_chosen_question(cli, model_file, capsys, study, tmp_path):
    named = edits.update_question(questions.switch(study, 1), settings=EstimateSettings("regression"))
    dagstudio.write(questions.switch(named, 0), tmp_path / "study.dagstudio")
    chosen = ("study.dagstudio", "data.csv", "--question", "Mediator")
    expected = result(cli, "estimate", *chosen)["estimate"]
    runpy.run_path(str(model_file(cli("code", *chosen, "--for", "statsmodels")[1], "script.py")))
    assert float(capsys.readouterr().out.split()[-1]) == pytest.approx(expected, abs=1e-4)
