import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import dagstudio
from dagstudio.project.settings import Preparation
from tests.ui.user import LEFT, PATIENCE

FRAME = dagstudio.simulate(
    dagstudio.parse("age -> x age -> after x -> after x -> visits; before -> after"), 300
)


@pytest.fixture
def preparing(user, tmp_path):
    FRAME.to_csv(tmp_path / "d.csv", index=False)
    user.load("x [e] gain [o] age -> x age -> gain x -> gain x -> visits")
    user.drop(tmp_path / "d.csv")
    user.row("300 rows")
    user.push("Prepare the data…")
    return user


def write(user, field, text):
    user.find(field).selectAll()
    QTest.keyClicks(user.find(field), text)


def until(user, condition):
    user.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)


def says(user, words):
    until(user, lambda: words in user.find("Result").text())


def add(user):
    before = user.session.document
    QTest.keyClick(user.find("Expression"), Qt.Key.Key_Return)
    until(user, lambda: user.session.document != before and not user.session.data.loading)


def test_a_column_is_previewed_kept_guarded_and_undone(preparing):
    user = preparing
    write(user, "Name", "gain")
    write(user, "Expression", "after - befor")
    says(user, "Did you mean “before”?")
    write(user, "Expression", "after - before")
    says(user, "Of 300 rows")
    assert float(user.find("Preview").item(0, 0).text()) == pytest.approx(FRAME.after[0] - FRAME.before[0])
    add(user)
    assert user.session.data.bound["gain"] == "gain"
    write(user, "Name", "twice")
    write(user, "Expression", "2 * gain")
    add(user)
    QTest.keyClick(user.find("Steps"), Qt.Key.Key_Home)
    says(user, "Of 300 rows")
    user.push("Remove")
    says(user, "A later step needs it")
    QTest.keyClick(user.find("Expression"), Qt.Key.Key_Escape)
    user.activate()
    user.press("Ctrl+Z")
    assert user.session.document.data.preparation == Preparation((("gain", "after - before"),))


def test_a_filter_after_the_exposure_is_drawn_as_selection(preparing):
    user, kept = preparing, (FRAME.visits > 0).sum()
    user.choose("Step", "Filter")
    write(user, "Expression", "visits > 0")
    says(user, f"keeps {kept} of 300 rows")
    assert "is selection on visits" in user.find("Selection").text()
    add(user)
    QTest.keyClick(user.find("Expression"), Qt.Key.Key_Escape)
    user.activate()
    user.row(f"{kept} rows")
    user.act("is selection on visits", "Draw the selection")
    assert ("visits", "->", "Selected") in user.graph.edges
    assert user.graph.roles.selected == {"Selected"}


def test_a_second_column_joins_the_first(preparing):
    user, told = preparing, []
    QTest.keyClick(user.find("Expression"), Qt.Key.Key_Escape)
    user.activate()
    user.session.notified.connect(told.append)
    columns = user.find("Columns")
    columns.setCurrentItem(columns.findItems("before", Qt.MatchFlag.MatchExactly)[0])
    QTest.mouseClick(
        columns.viewport(), LEFT, pos=columns.visualRect(columns.currentIndex().siblingAtColumn(4)).center()
    )
    menu = QApplication.activePopupWidget()
    choice = next(action for action in menu.actions() if action.text() == "age")
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(choice).center())
    assert told == ["“age” is now measured by “age” and “before”."]
    assert user.session.data.measures["age"] == ("age", "before")


def tick(user, title):
    columns = user.find("Its columns")
    place = columns.visualItemRect(columns.findItems(title, Qt.MatchFlag.MatchExactly)[0])
    QTest.mouseClick(columns.viewport(), LEFT, pos=QPoint(place.left() + 10, place.center().y()))


def test_several_columns_are_previewed_kept_and_undone(preparing):
    user = preparing
    user.choose("Step", "Measure")
    user.choose("Variable", "gain")
    tick(user, "before")
    tick(user, "after")
    user.push("Add")
    says(user, "needs a single column")
    user.choose("Variable", "age")
    tick(user, "before")
    says(user, "these 2 columns. Of 300 rows, none lacks any")
    user.push("Add")
    assert user.find("Steps").item(0).text() == "age is measured by age, before"
    QTest.keyClick(user.find("Steps"), Qt.Key.Key_Home)
    user.push("Remove")
    assert user.session.data.measures["age"] == ("age",)
    QTest.keyClick(user.find("Steps"), Qt.Key.Key_Escape)
    user.activate()
    user.press("Ctrl+Z")
    assert user.session.data.measures["age"] == ("age", "before")


def test_a_columns_menu_leads_to_its_missing_codes(user, tmp_path):
    FRAME.assign(answer=FRAME.index % 3).to_csv(tmp_path / "d.csv", index=False)
    user.load("x -> answer")
    user.drop(tmp_path / "d.csv")
    user.row("300 rows")
    columns = user.find("Columns")
    columns.setCurrentItem(columns.findItems("answer", Qt.MatchFlag.MatchExactly)[0])
    QTest.keyClick(columns, Qt.Key.Key_Return)
    menu = QApplication.activePopupWidget()
    choice = next(action for action in menu.actions() if action.text() == "Missing codes…")
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(choice).center())
    write(user, "Missing in it", "2")
    QTest.keyClick(user.find("Missing in it"), Qt.Key.Key_Return)
    assert user.session.document.data.reading.missing_in == (("answer", "2"),)
