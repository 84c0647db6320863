import re

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractSpinBox, QComboBox, QGraphicsSimpleTextItem, QLineEdit

import dagstudio
from dagstudio.graph import Edge, Kind
from dagstudio.project import Point, arrange
from dagstudio.ui.figure_preview import FigurePreview
from tests.ui.user import PATIENCE


def long_chain():
    names = [f"variable_{number}" for number in range(10)]
    document = dagstudio.parse(" -> ".join(names))
    return arrange.place(document, {name: Point(200 * place, 0) for place, name in enumerate(names)})


def previewed(user):
    preview = user.window.findChild(FigurePreview)
    user.qtbot.waitUntil(lambda: preview.proof is not None, timeout=PATIENCE)
    return f"{preview.headline.text()}. {preview.detail.text()}"


def enter(field, text):
    field.setFocus()
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Backspace)
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)


def test_a_figure_is_fitted_to_its_page_and_the_canvas_stays(user, tmp_path):
    user.load(long_chain())
    diagram = user.session.document.diagram
    user.window.menus.run("figure")
    assert previewed(user).startswith("Larger than a page")
    user.choose("Page", "One column")
    assert "9.0-point text. Laid out for this page" in previewed(user)
    with user.answering(tmp_path / "figure.svg"):
        user.push("Save as SVG, PDF, PNG or TikZ…")
    width, height = re.search(
        r'width="(.*?)mm" height="(.*?)mm"', (tmp_path / "figure.svg").read_text("utf-8")
    ).groups()
    assert float(width) <= 85 and previewed(user).startswith(f"{float(width):.0f} × {float(height):.0f} mm")
    assert user.session.document.diagram == diagram
    user.choose("Layout", "As drawn, if")
    QTest.keyClick(user.find("Layout", QComboBox), Qt.Key.Key_Down)
    assert previewed(user).startswith("Too small to print")
    dagstudio.write(user.session.document, tmp_path / "saved.dagstudio")
    user.load("a -> b")
    assert user.find("Layout", QComboBox).currentText() == "As drawn, if legible"
    user.load(dagstudio.read(tmp_path / "saved.dagstudio"))
    assert user.find("Layout", QComboBox).currentText() == "As drawn"


def test_sizes_can_be_typed_cleared_and_undone(user):
    user.load("a -> b")
    user.window.menus.run("figure")
    width, page = user.find("Width", QAbstractSpinBox), user.find("Page", QComboBox)
    enter(width, "120")
    enter(user.find("Text size", QAbstractSpinBox), "8")
    assert page.currentText() == "Custom" and "8.0-point text" in previewed(user)
    enter(width, "")
    assert user.session.document.figure.width is None and page.currentText() == "Any size"
    user.session.step(-1)
    assert width.text() == "120 mm"
    enter(width, "3")
    assert user.session.document.figure.width == 10
    for box in width.window().findChildren(QComboBox):
        assert box.width() > box.fontMetrics().horizontalAdvance(box.currentText()) + 20


def test_an_edge_is_labelled_coloured_and_widened_in_the_inspector(user):
    user.load('a [pos="0,0"] b [pos="2,0"] a -> b')
    edge = Edge("a", Kind.DIRECTED, "b")

    def texts():
        items = user.canvas.diagram.items()
        return {item.text() for item in items if isinstance(item, QGraphicsSimpleTextItem)} - {""}

    user.click(edge)
    enter(user.find("Label", QLineEdit), r"$\beta_1$")
    assert texts() == {"a", "b", "β", "1"}
    user.choose("Colour", "Blue")
    enter(user.find("Width", QLineEdit), "2")
    enter(user.find("Width", QLineEdit), "50")
    info = user.session.document.edges[edge]
    assert (info.label, info.colour, info.width) == (r"$\beta_1$", "#1f66d0", 2)
    user.session.step(-3)
    assert texts() == {"a", "b"} and not user.find("Label", QLineEdit).text()
