import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import dagstudio
from dagstudio import formats
from dagstudio.graph import DataError, Edge, GraphType, Kind
from dagstudio.project import edits, proposals
from dagstudio.project.question import Estimand, EstimateSettings, KeptEstimate
from dagstudio.project.settings import (
    DataLink,
    DiscoverySettings,
    Knowledge,
    Reading,
    Run,
)

ODD = "<script>\"x\"; 'y' \\"


def test_the_report_covers_the_study_and_holds_no_rows_or_stale_results(example, tmp_path):
    model = edits.update_variables(example("nhefs"), ["age"], label=ODD, notes=ODD)
    model = edits.update_question(
        model, kept=(KeptEstimate("9.87654", "from an older graph", Estimand(), EstimateSettings(), "old"),)
    )
    dagstudio.report(model, tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert len(re.findall("<h2>", page)) == 14
    for words in (
        "3.44 (95% CI",
        "Older smokers quit more often",
        "Robustness value",
        "sha256:",
        "seed: 1",
        "qsmk -&gt; wt82_71",
        "values missing in",
    ):
        assert words in page
    for words in ("<script", "9.87654", "-10.09396", "src=", "href=", str(tmp_path.parent), "examples"):
        assert words not in page


@pytest.mark.parametrize("name", ["statins", "front-door", "instrument", "napkin", "selection"])
def test_a_report_for_each_strategy(example, name, tmp_path, qapp):
    model = example(name)
    dagstudio.report(model, tmp_path / "r.html")
    dagstudio.report(
        edits.update_question(model, settings=EstimateSettings(bootstrap=20)),
        tmp_path / "r.pdf",
        dagstudio.simulate(model, 400),
    )
    assert "Methods paragraph" in (tmp_path / "r.html").read_text("utf-8")
    assert (tmp_path / "r.pdf").read_bytes().count(b"/Type /Page\n") > 1


def test_a_report_does_not_quote_a_bad_cell(example, tmp_path):
    frame = dagstudio.simulate(example("fork"), 50).astype(object)
    frame.iloc[3, 0] = "a name"
    with pytest.raises(DataError):
        dagstudio.report(example("fork"), tmp_path / "r.html", frame)


@pytest.mark.parametrize(
    ("method", "family"),
    [
        ("regression", "gaussian"),
        ("regression", "binary"),
        ("ipw", "gaussian"),
        ("aipw", "binary"),
        ("iv", "gaussian"),
    ],
)
def test_the_python_script_repeats_the_estimate(method, family, tmp_path):
    model = dagstudio.parse(f"x [e,family=binary] y [o,family={family}] i -> x -> y x <- z -> y")
    model = edits.update_question(
        edits.rename(model, "z", ODD), settings=EstimateSettings(method=method, form="quadratic")
    )
    dagstudio.simulate(model, 500).to_csv(path := tmp_path / "d.csv", sep=";", decimal=",", index=False)
    names = {}
    exec(dagstudio.code(model, "statsmodels", path), names)
    assert names["effect"] == pytest.approx(dagstudio.estimate(model, path).estimate, rel=1e-5)
    assert set(names["graph"].edges) == {edge[::2] for edge in model.graph.edges}


def test_text_stays_text_in_tikz_mermaid_and_lavaan(example):
    model = replace(edits.rename(dagstudio.parse("a -> b"), "a", '\\input{x} "]; %'), title="t")
    tikz, mermaid, lavaan = (
        formats.render(model, formats.FORMATS[name]).decode() for name in ("tikz", "mermaid", "lavaan")
    )
    assert r"\textbackslash{}input\{x\}" in tikz
    assert mermaid.count('"') == 4
    assert "b ~ input_x" in lavaan


def test_networkx_and_jupyter(example):
    model = example("napkin")
    assert dagstudio.from_networkx(dagstudio.to_networkx(model)).graph == model.graph
    assert model._repr_svg_().startswith("<svg")


def test_the_script_reads_levels_and_missing_codes_as_the_estimate_did(tmp_path):
    model = dagstudio.parse("x [e,family=binary] y [o] x -> y x <- z -> y x <- r -> y")
    frame = dagstudio.simulate(model, 400)
    frame["x"] = frame["x"] == 1
    frame["r"] = [
        "North" if value > 0 else ("South", "south")[row % 2] for row, value in enumerate(frame["r"])
    ]
    frame.loc[:9, "z"] = -99
    frame.to_csv(path := tmp_path / "d.csv", index=False)
    model = replace(model, data=DataLink(str(path), reading=Reading(missing=("-99",))))
    assert "does not repeat the estimate" in dagstudio.code(model, "statsmodels")
    model = edits.update_question(model, settings=EstimateSettings("aipw", complete_cases=True))
    names = {}
    exec(dagstudio.code(model, "statsmodels"), names)
    assert names["effect"] == pytest.approx(
        dagstudio.estimate(model, path, missing=["-99"]).estimate, rel=1e-5
    )


def test_the_report_says_when_the_data_proposed_the_diagram(tmp_path):
    model = dagstudio.parse("x [e] y [o] z -> x z -> y")
    run = Run(
        DiscoverySettings("ges", score="bic"), Knowledge(forbidden=(("y", "x"),)), GraphType.PDAG, (), (), 50
    )
    model = proposals.accept(
        edits.update_discovery(model, runs=(run,)), [((), Edge("x", Kind.DIRECTED, "y"))]
    )
    dagstudio.report(model, tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert page.count("with GES (BIC), after Chickering 2002, which proposed 1 of its 3 edges") == 2
    assert "Forbidden: y → x" in page


def test_the_report_says_when_it_shows_another_set_than_the_chosen_one(tmp_path):
    dagstudio.report(dagstudio.parse("x [e] y [o] c [adjusted] x -> y x -> c <- y"), tmp_path / "r.html")
    assert "The model adjusts for c." in (tmp_path / "r.html").read_text("utf-8")


def test_the_report_says_when_the_flexible_estimate_contradicts_a_named_method(tmp_path):
    model = dagstudio.parse("x [e] y [o] z -> x -> y z -> y")
    z, noise, error = np.random.default_rng(0).normal(size=(3, 1000))
    frame = pd.DataFrame({"z": z, "x": z**2 + noise, "y": z**2 + error})
    dagstudio.report(
        edits.update_question(model, settings=EstimateSettings("regression")),
        tmp_path / "r.html",
        frame,
        section="estimand",
    )
    assert "which contradicts this" in (tmp_path / "r.html").read_text("utf-8")
