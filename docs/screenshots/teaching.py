"""A lecture on the birth-weight paradox, from a blank canvas to a student's answer."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QLineEdit

from dagstudio.ui.teaching.exercise_page import ExercisePage
from dagstudio.ui.teaching.presentation import Presentation
from dagstudio.ui.teaching.stage import Stage
from dagstudio.ui.window import MainWindow
from docs.screenshots.reader import Reader
from tests.ui.user import LEFT, PLAIN

COEFFICIENTS = {
    ("Smoking", "->", "Mortality"): "0.2",
    ("Smoking", "->", "Birth weight"): "-1",
    ("Birth defect", "->", "Birth weight"): "-1",
    ("Birth weight", "->", "Incubator"): "-1",
    ("Birth defect", "->", "Mortality"): "1.5",
}


def follow(reader: Reader) -> None:
    draw(reader)
    prepare(reader)
    present(reader)
    set_an_exercise(reader)
    solve(reader)


def draw(reader: Reader) -> None:
    reader.double_click((100, 110))
    reader.type("Smoking")
    reader.drag(reader.rim("Smoking"), (480, 110))
    reader.type("Mortality")
    reader.drag(reader.rim("Smoking"), (210, 230))
    reader.type("Birth weight")
    reader.drag(reader.rim("Birth weight"), (210, 330))
    reader.type("Incubator")
    reader.double_click((400, 230))
    reader.type("Birth defect")
    reader.drag(reader.rim("Birth defect"), "Birth weight")
    reader.drag(reader.rim("Birth defect"), "Mortality")
    for name, key in (("Smoking", "E"), ("Mortality", "O"), ("Birth defect", "U")):
        reader.point(name)
        reader.press(key)
    for arrow, coefficient in COEFFICIENTS.items():
        reader.click(arrow)
        QTest.mouseClick(reader.find("Coefficient, for simulation", QLineEdit), LEFT)
        reader.type(coefficient)
    reader.click((560, 400))


def prepare(reader: Reader) -> None:
    add_slide(reader, "Smoking in pregnancy raises infant mortality", tick="numbers")
    reader.point("Birth weight")
    reader.press("A")
    add_slide(reader, "What if we compare babies of the same weight?", tick="Ask the room")


def add_slide(reader: Reader, caption: str, tick: str) -> None:
    def fill_in() -> None:
        dialog = QApplication.activeModalWidget()
        field = dialog.findChild(QLineEdit)
        box = next(box for box in dialog.findChildren(QCheckBox) if tick in box.text())
        QTest.mouseClick(box, LEFT, pos=box.rect().adjusted(8, 8, 0, 0).topLeft())
        QTest.keyClicks(field, caption)
        reader.effort.entries += 1
        QTest.keyClick(field, Qt.Key.Key_Return)

    QTimer.singleShot(0, fill_in)  # It runs once the dialog's event loop has begun.
    reader.press("Ctrl+F5")
    reader.activate()


def click(stage: Stage, name: str) -> None:
    spot = stage.mapFromScene(*stage.diagram.geometry.nodes[name].centre)
    QTest.mouseClick(stage.viewport(), LEFT, PLAIN, spot)


def present(reader: Reader) -> None:
    reader.press("F5")
    show = reader.window.findChild(Presentation)
    reader.qtbot.waitUntil(lambda: QApplication.activeWindow() is show)
    show.resize(1280, 720)  # the projector
    reader.press("PgDown", "PgDown")
    reader.qtbot.waitUntil(lambda: show.session.worker.idle)
    reader.picture("teaching-present", show)
    assert show.numbers.accessibleDescription().endswith("−0.55")
    click(show.stage, "Birth weight")
    click(show.stage, "Incubator")
    reader.qtbot.waitUntil(lambda: show.session.worker.idle)
    assert show.numbers.accessibleDescription().endswith("−0.30")
    reader.press("Esc")
    reader.activate()


def set_an_exercise(reader: Reader) -> None:
    def name_the_copy() -> None:
        if (dialog := QApplication.activeModalWidget()) is None:
            QTimer.singleShot(20, name_the_copy)
            return
        field = dialog.findChild(QLineEdit)
        field.selectAll()
        QTest.keyClicks(field, "Homework")
        reader.effort.entries += 1
        QTest.keyClick(field, Qt.Key.Key_Return)

    QTimer.singleShot(0, name_the_copy)
    reader.menu("Study", "Duplicate this version")
    reader.activate()
    reader.double_click((290, 30))
    reader.type("Poverty")
    reader.press("K")
    with reader.answering(reader.folder / "Exercise.dagstudio"):
        reader.menu("Teach", "Hand out")
    lecture, homework = reader.session.document.diagrams
    assert "Poverty" in homework.positions and "Poverty" not in lecture.positions


def solve(reader: Reader) -> None:
    reader.drop(reader.folder / "Exercise.dagstudio")

    def opened() -> list[ExercisePage]:
        windows = (one for one in QApplication.topLevelWidgets() if isinstance(one, MainWindow))
        return [page for window in windows for page in window.findChildren(ExercisePage)]

    reader.qtbot.waitUntil(lambda: bool(opened()))
    (page,) = opened()
    reader.qtbot.waitUntil(lambda: page.sheet is not None)
    reader.window = page.window()
    reader.window.showNormal()
    reader.window.resize(1280, 720)
    reader.activate()
    click(page.stage, "Poverty")
    click(page.stage, "Incubator")
    reader.push("Check my set of 2")
    reader.picture("teaching-exercise")
    reader.push("Try again")
    click(page.stage, "Incubator")
    reader.push("Check my set of 1")
    assert "Right" in page.result.text()
