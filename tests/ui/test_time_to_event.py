import runpy
import zipfile
from dataclasses import replace

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

import dagstudio
from dagstudio.project import edits, mechanisms
from dagstudio.project.question import Estimand, EstimateSettings


def small(model):
    model = replace(model, simulation=mechanisms.simulation(model, rows=150))
    return edits.update_question(model, settings=EstimateSettings("aipw"))


def test_one_click_sets_up_the_time_and_another_declines(user, example):
    model = small(example("time-to-event"))
    user.load(model)
    user.task("Estimate")
    user.act("Is this a time to an event?", "No, it is not")
    user.row("on the risk of Relapse, averaged")
    user.press("Ctrl+Z")
    user.act("Is this a time to an event?", "Yes, allow for censoring")
    user.row("No horizon was chosen")
    horizon = user.find("Horizon", QLineEdit)
    horizon.setFocus()
    QTest.keyClicks(horizon, "5\r")
    user.row("by Relapse_time = 5,")
    user.row("The true effect is −0.")
    assert user.session.document.question.estimand.horizon == 5
    user.choose("Follow-up time", "None")
    assert user.session.document.question.estimand == Estimand(event="1")


def test_the_report_has_the_curves_and_a_script_repeats_the_estimate(example, tmp_path, monkeypatch, capsys):
    model = small(example("time-to-event"))
    model = edits.update_question(model, estimand=Estimand(time="Relapse_time", horizon=5.0))
    for name in ("r.html", "r.docx"):
        dagstudio.report(model, tmp_path / name)
    page = (tmp_path / "r.html").read_text("utf-8")
    document = zipfile.ZipFile(tmp_path / "r.docx").read("word/document.xml").decode()
    for words in ("and the numbers at risk", "Restricted mean", "gave a hazard ratio of", "Robustness value"):
        assert words in page and words in document
    assert "At risk, by Surgery" in page
    monkeypatch.chdir(tmp_path)
    dagstudio.simulate(model, 150).to_csv("data.csv", index=False)
    (tmp_path / "script.py").write_text(dagstudio.code(model, "statsmodels"), "utf-8")
    runpy.run_path("script.py")
    printed = capsys.readouterr().out
    assert f"{dagstudio.estimate(model).estimate:.6f}"[:5] in printed and "differs" not in printed
