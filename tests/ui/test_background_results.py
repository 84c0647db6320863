"""A result from a worker arrives at the worst moment, and disturbs and loses nothing."""

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialogButtonBox

from dagstudio.ui.panels.preparation_dialog import PreparationDialog
from dagstudio.ui.window import MainWindow
from tests.ui.monkey.background import Background
from tests.ui.user import User


@pytest.fixture
def background(monkeypatch):
    return Background(monkeypatch)


@pytest.fixture
def user(background, qtbot):
    user = User(qtbot, MainWindow())
    user.load("dag { x [exposure] y [outcome] z -> x -> y z -> y }")
    return user


@pytest.fixture
def searching(user, background):
    """A search has begun, and its result is held back."""
    user.press("Ctrl+M")
    user.task("Discover")
    background.settle()
    user.push("Run")
    user.canvas.setFocus()


def test_a_dragged_variable_stays_under_the_pointer(user, background, searching):
    user.drag("z", (60, 60), release=False)
    dragged = user.canvas.diagram.geometry.nodes["z"]
    background.settle()
    assert user.session.document.discovery.runs
    assert user.canvas.diagram.geometry.nodes["z"] == dragged


def test_a_layout_keeps_a_search_that_ended_while_it_was_awaited(user, background, searching):
    user.drag("z", (60, 60))
    user.press("L")
    assert user.session.history.undo_label == "Lay out"
    assert len(user.session.document.discovery.runs) == 1


def test_unrolling_keeps_a_search_that_ended_behind_its_dialog(user, background, searching):
    def confirm():
        background.settle()
        QApplication.activeModalWidget().findChild(QDialogButtonBox).accepted.emit()

    QTimer.singleShot(0, confirm)
    user.window.menus.actions["unroll"].trigger()
    assert "x_1" in user.session.document.nodes
    assert len(user.session.document.discovery.runs) == 1


def test_a_step_that_is_begun_while_the_last_is_being_checked_stays(user, background, example):
    user.load(example("nsw"))
    background.settle()
    user.window.menus.actions["prepare_data"].trigger()
    dialog = user.window.findChild(PreparationDialog)
    name, expression = (dialog._name, dialog._expression)
    QTest.keyClicks(name, "old")
    QTest.keyClicks(expression, "age > 30")
    QTest.keyClick(expression, Qt.Key.Key_Return)
    expression.selectAll()
    QTest.keyClicks(expression, "age < 2")
    background.settle()
    assert user.session.document.data.preparation.derived == (("old", "age > 30"),)
    assert expression.text() == "age < 2"


def test_coefficients_survive_a_change_of_the_data_and_the_edges_at_once(user, background):
    for key in ("coefficients", "simulate"):
        user.window.menus.actions[key].trigger()
    background.settle()
    assert user.session.coefficients and user.session.data.description
    user.load("dag { a [exposure] b [outcome] a -> b }")
    assert set(user.canvas.diagram.geometry.nodes) == {"a", "b"}
