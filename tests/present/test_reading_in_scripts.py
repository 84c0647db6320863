"""A script must read an untidy file as the estimate did."""

import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import dagstudio
from dagstudio.project import edits
from dagstudio.project.question import EstimateSettings
from dagstudio.project.settings import DataLink, Reading

MODEL = dagstudio.parse(
    'x [e] y [o] x -> y x <- "Größe in cm" -> y x <- age -> y x <- region -> y x <- insured -> y'
)
READING = Reading(missing_in=(("Größe in cm", "99"), ("region", "*")), real_in=(("region", "NA"),))


def people():
    random = np.random.default_rng(2)
    frame = pd.DataFrame({"x": random.integers(0, 2, 120), "age": random.integers(90, 101, 120)})
    frame["Größe in cm"] = random.normal(170, 8, 120).round(1)
    frame["region"] = random.choice(["EU", "NA", "AS", "*"], 120)
    frame["insured"] = random.random(120) < 0.5
    frame["y"] = (1500 + 30 * frame.x + 5 * frame.age + random.normal(0, 20, 120)).round(2)
    frame.loc[:4, "Größe in cm"] = 99
    return frame


def untidy():
    frame = people()
    means = frame.drop(columns=["region", "insured"]).mean().round(2)
    frame = pd.concat([frame, pd.DataFrame([{**means, "region": "Mean", "insured": True}])])
    return frame.rename(columns={"Größe in cm": " Gro\u0308ße  in\ncm", "age": "age\u200b"})


def semicolons(path):
    frame = untidy()
    frame["y"] = [f"{value:_.2f}".replace(".", ",").replace("_", ".") for value in frame.y]
    path.write_text("Survey\n\n" + frame.to_csv(sep=";", decimal=",", index=False), "utf-8")


def row_names(path):
    people().to_csv(path, sep="\t", index_label=False)


def sheet(path):
    untidy().to_excel(path, index=False, startrow=2, startcol=1)


def spss(path):
    pyreadstat.write_sav(people().rename(columns={"Größe in cm": "Größe_in_cm"}), path)


@pytest.fixture(
    params=[("d.csv", semicolons), ("d.txt", row_names), ("d.xlsx", sheet), ("d.sav", spss)],
    ids=lambda p: p[0],
)
def model(request, tmp_path):
    name, write = request.param
    write(tmp_path / name)
    return replace(MODEL, data=DataLink(str(tmp_path / name), reading=READING))


def expected():
    frame = people().query("`Größe in cm` != 99 and region != '*'")
    design = pd.get_dummies(frame.drop(columns="y"), dtype=float).astype(float)
    return pytest.approx(np.linalg.lstsq(design, frame.y, rcond=None)[0][0], rel=1e-5)


def regression(model):
    return edits.update_question(model, settings=EstimateSettings("regression", complete_cases=True))


def test_the_python_script(model):
    names = {}
    exec(dagstudio.code(regression(model), "statsmodels"), names)
    assert names["effect"] == expected()
    assert dagstudio.estimate(regression(model)).estimate == expected()


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R, with haven and readxl")
def test_the_r_script(model, tmp_path):
    script = dagstudio.code(regression(model), "dagitty")
    (tmp_path / "s.R").write_text(script[script.index("raw <-") :], "utf-8")
    done = subprocess.run(["Rscript", tmp_path / "s.R"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert float(done.stdout.split()[-1]) == expected()


def test_the_report_lists_the_codes(model, tmp_path):
    dagstudio.report(model, tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "99 in Größe in cm; * in region" in page
    assert "NA in region" in page


def test_the_python_script_reads_integer64():
    model = regression(dagstudio.parse("visits [e] cost [o] visits -> cost"))
    names = {}
    exec(dagstudio.code(model, "statsmodels", Path(__file__).parents[1] / "tables/files/costs.rds"), names)
    assert names["effect"] == pytest.approx(1e9, rel=1e-4)
