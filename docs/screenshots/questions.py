"""NHEFS as three questions of one diagram, with a co-author's version, through to a report and a saved file."""

from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QPushButton

from docs.screenshots.reader import Reader

COAUTHOR = Path(__file__).parents[1] / "examples" / "coauthor.dagitty"
MONTHS = "ifelse(death == 1, (yrdth - 83) * 12 + modth, 120)"
LEFT = Qt.MouseButton.LeftButton


def new_question(reader: Reader, *titles: str) -> None:
    reader.push("New question")
    menu = QApplication.activePopupWidget()
    for title in titles:
        QTest.qWaitForWindowExposed(menu)
        action = next(one for one in menu.actions() if one.text() == title)
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        if menu := QMenu.menuInAction(action):
            reader.qtbot.waitUntil(menu.isVisible)
    reader.qtbot.waitUntil(lambda: QApplication.activePopupWidget() is None)
    reader.settle()
    reader.activate()


def front_dialog(reader: Reader) -> QDialog:
    dialog = next(one for one in reader.window.findChildren(QDialog) if one.isVisible())
    reader.settle()
    dialog.activateWindow()
    reader.qtbot.waitUntil(lambda: QApplication.activeWindow() is dialog)
    return dialog


def close_dialog(reader: Reader) -> None:
    buttons = front_dialog(reader).findChildren(QPushButton)
    QTest.mouseClick(next(one for one in buttons if one.text().replace("&", "") == "Close"), LEFT)
    reader.activate()


def beside(reader: Reader, name: str, across: int, down: int) -> tuple[int, int]:
    return (reader.spot(name) + QPoint(across, down)).toTuple()


def group_the_baseline(reader: Reader) -> None:
    reader.drag(beside(reader, "sex", -70, -22), beside(reader, "wt71", 70, 22))
    reader.press("G")
    reader.type("Baseline")
    reader.press("Z")
    reader.settle()


def draw_causes_of(reader: Reader, name: str) -> None:
    (baseline,) = reader.session.sketch.folded
    for cause in (baseline, "qsmk"):
        reader.drag(reader.rim(cause), name)


def estimates(reader: Reader) -> list[str]:
    reader.settle()
    return [f"{one.estimate:.3f}" for one in reader.window.question_table.results]


def weight_gain(reader: Reader) -> None:
    reader.menu("Examples", "Quitting smoking")
    reader.push("Hide the lesson")
    reader.task("Estimate")
    reader.row("3.49")
    group_the_baseline(reader)
    reader.point("wt82_71")
    reader.press("Shift+M")
    reader.settle()
    draw_causes_of(reader, "wt82_71 recorded")
    reader.row("3.49")
    new_question(reader, "By subgroups of", "Sex")
    reader.row("Sex = 1")


def survival(reader: Reader) -> None:
    new_question(reader, "Another outcome")
    reader.drag(reader.rim("wt82_71"), beside(reader, "wt82_71", -190, 70))
    reader.type("death")
    reader.settle()
    reader.point("death")
    reader.press("O")
    draw_causes_of(reader, "death")
    reader.push("Adjust for 9 recommended variables")
    reader.menu("File", "Prepare the data")
    front_dialog(reader)
    reader.type("months", enter=False)
    reader.press("Tab")
    reader.type(MONTHS, enter=False)
    reader.settle()
    reader.push("Add")
    close_dialog(reader)
    reader.act("Is this a time to an event?", "Yes, allow for censoring")
    reader.row("Hazard ratio")


def coauthor(reader: Reader) -> None:
    with reader.answering(COAUTHOR):
        reader.menu("Study", "Compare with a file")
    reader.push("Merge")
    reader.row("4 differences")
    reader.click((8, 8))
    reader.picture("versions")
    reader.act("Age → Years of smoking", "Accept")
    reader.row("3 differences")


def follow(reader: Reader) -> None:
    weight_gain(reader)
    survival(reader)
    coauthor(reader)
    reader.task("Estimate")
    reader.push("All questions")
    found = estimates(reader)
    assert found == ["3.493", "3.493", "-0.002"], found
    reader.picture("questions")
    reader.press("Ctrl+R")
    with reader.answering(reader.folder / "report.docx"):
        reader.push("Save as Word…")
    reader.qtbot.waitUntil((reader.folder / "report.docx").exists, timeout=180_000)
    close_dialog(reader)
    with reader.answering(reader.folder / "nhefs.dagstudio"):
        reader.press("Ctrl+S")
    saved = reader.session.document
    reader.press("Ctrl+N")
    with reader.answering(reader.folder / "nhefs.dagstudio"):
        reader.press("Ctrl+O")
    assert estimates(reader) == found
    assert reader.session.document.questions == saved.questions
    assert [one.graph for one in reader.session.document.diagrams] == [one.graph for one in saved.diagrams]
