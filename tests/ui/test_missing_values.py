"""Asking why a variable is missing, with the mouse and the keyboard."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import dagstudio
from dagstudio.present.spotlight import Tone
from tests.ui.user import PATIENCE

MODEL = "dag { x [exposure] y [outcome] x -> m -> y }"


def test_the_verdict_follows_the_causes_that_are_drawn(user):
    user.load(dagstudio.parse(MODEL))
    user.point("y")
    user.press("Shift+M")
    assert user.graph.indicated == {"y recorded": "y"} and "from the complete rows" in user.verdict
    assert user.window.canvas.shows("y recorded")
    user.drag(user.rim("m"), "y recorded")
    assert "by weighting" in user.verdict
    user.drag(user.rim("y"), "y recorded")
    assert "cannot be recovered" in user.verdict and user.window.verdict.shown.tone is Tone.IMPOSSIBLE
    user.task("Identify")
    user.row("The effect cannot be recovered")
    assert user.session.backdrop.nodes == {"y", "y recorded"}
    user.session.step(-3)
    assert not user.graph.indicators


def test_the_inspector_draws_an_indicator_and_deleting_its_variable_removes_it(user):
    user.load(dagstudio.parse(MODEL))
    user.click("m")
    user.push("Why is it missing?")
    assert user.session.nodes == {"m recorded"}
    user.click("m")
    user.press("Del")
    assert set(user.graph.nodes) == {"x", "y"}


def test_a_count_of_gaps_leads_to_an_indicator(user, qtbot, tmp_path):
    path = tmp_path / "d.csv"
    path.write_text(
        "x,m,y\n" + "".join(f"{i % 2},{i if i % 5 else ''},{i * i if i % 4 else ''}\n" for i in range(40))
    )
    user.load(dagstudio.parse(MODEL))
    user.session.data.link(path)
    qtbot.waitUntil(
        lambda: "assumed to explain the gaps in y" in user.window.verdict.shown.detail, timeout=PATIENCE
    )
    user.task("Data")
    columns = user.find("Columns")
    cell = columns.visualRect(columns.model().index(2, 2))
    QTest.mouseClick(columns.viewport(), Qt.MouseButton.LeftButton, pos=cell.center())
    menu = QApplication.activePopupWidget()
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(menu.actions()[0]).center())
    assert user.graph.indicated == {"y recorded": "y"}
    user.task("Data", "Gaps")
    user.row("24 of 40 rows are complete")
    user.act("assumed", "Why is it missing?")
    assert set(user.graph.indicated.values()) == {"m", "y"}
