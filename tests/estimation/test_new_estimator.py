"""The module that docs/architecture.md shows is all that a new estimator takes."""

import re
import sys
from pathlib import Path

import pytest

import dagstudio
from dagstudio.estimation import estimators
from dagstudio.estimation.plan import Estimator
from dagstudio.estimation.table import ESTIMATORS
from dagstudio.project import edits
from dagstudio.project.question import EstimateSettings
from dagstudio.registry import rows_in

GUIDE = Path(__file__).parents[2] / "docs" / "architecture.md"
MODULE = re.search("(?s)```python\n(.*?)```", GUIDE.read_text("utf-8"))[1]


@pytest.fixture
def table_with(tmp_path, monkeypatch):
    def rows(source):
        (tmp_path / "added.py").write_text(source, "utf-8")
        monkeypatch.setattr(estimators, "__path__", [*estimators.__path__, str(tmp_path)])
        return rows_in(estimators.__name__, Estimator)

    yield rows
    sys.modules.pop(f"{estimators.__name__}.added", None)


def test_the_documented_estimator_works_everywhere(table_with, monkeypatch, tmp_path):
    monkeypatch.setitem(ESTIMATORS, "stratified", table_with(MODULE)["stratified"])
    model = dagstudio.parse("x [exposure] y [outcome] {x z} [family=binary]  x <- z -> y  x -> y")
    frame = dagstudio.simulate(model, 2000)
    saturated = dagstudio.estimate(model, frame, method="regression", interactions=True)
    result = dagstudio.estimate(model, frame, method="stratified", refute=True)
    assert result.estimate == pytest.approx(saturated.estimate)
    assert result.std_error == pytest.approx(saturated.std_error, rel=0.02)
    assert [one.passed for one in result.refutations] == [True] * 3
    with pytest.raises(dagstudio.DagStudioError, match="“z” is continuous"):
        dagstudio.estimate(model, frame.assign(z=frame["y"] ** 2), method="stratified")
    model = edits.update_question(model, settings=EstimateSettings(method="stratified"))
    dagstudio.report(model, tmp_path / "report.html", frame)
    assert "by exact stratification (Cochran 1968)" in (tmp_path / "report.html").read_text("utf-8")


def test_a_name_that_is_taken_is_refused(table_with):
    with pytest.raises(TypeError, match="named “aipw”"):
        table_with(MODULE.replace('"stratified"', '"aipw"'))
