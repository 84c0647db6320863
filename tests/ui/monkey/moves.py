"""What a user might do next, with real events. Controls are found in the window, so new ones are tried too."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QGraphicsView,
    QHeaderView,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QSlider,
    QTabBar,
    QToolBar,
    QWidget,
)
from shiboken6 import isValid

from dagstudio.ui.panels.row_list import RowList
from tests.ui.user import LEFT, PLAIN, SHIFT

CANVAS_KEYS = [
    *"AAAAEEOOUSXMNTCHVFBRGGZZKQPW]1112345",
    *(f"Shift+{key}" for key in "CQHAGM"),
    *(f"Ctrl+{key}" for key in (*"ZZZYYACXVF[]", "Return", "Up")),
    *("Del", "Esc", "Esc", "Left", "Down", "Right", "Space"),
]
TEXTS = [
    *("a", "b", "0", "1", "2", "-1", "0.5", "1e999", "nan", "", " ", "Blood pressure", "<b>", '"q" & r'),
    *("$x_1$", "node", "a name that is long enough to wrap twice over"),
]
TEMPLATES = [
    *("{0}", "{0}", "`{0}` > 0", "log(`{0}`)", "`{0}` + `{1}`", "not missing(`{0}`)", "`{0}` == 1"),
    *('P("{0}" | do("{1}"))', 'P("{0}"["{1}"=0]=1 | "{1}"=1)', 'P("{0}", "{1}")', '"{0}" -> "{1}"'),
]
_CONTROLS = (
    *(QAbstractButton, QComboBox, QLineEdit, QPlainTextEdit, QAbstractSpinBox),
    *(QSlider, QTabBar, QAbstractItemView, QGraphicsView),
)


def controls_in(holder):
    def is_usable(widget):
        return (
            isinstance(widget, _CONTROLS)
            and widget.isVisible()
            and widget.isEnabled()
            and widget.window() is holder.window()
            and not widget.objectName().startswith("qt_")
            and not isinstance(widget.parent(), QToolBar)  # Those are commands.
        )

    return list(filter(is_usable, holder.findChildren(QWidget)))


def name_of(widget):
    text = widget.text() if isinstance(widget, QAbstractButton) else ""
    return f"{type(widget).__name__} {widget.accessibleName() or text!r}"


class Moves:
    """`monkey.interrupt` lets background results arrive."""

    def __init__(self, monkey):
        self.monkey, self.rng, self.user, self.note = monkey, monkey.rng, monkey.user, monkey.note

    def text(self):
        rng, session = self.rng, self.user.session
        names = [name for name in (*session.document.graph.nodes, *session.data.columns) if name.isascii()]
        if names and rng.random() < 0.5:
            return rng.choice(TEMPLATES).format(rng.choice(names), rng.choice(names))
        return rng.choice([*TEXTS, f"v{rng.randrange(40)}"])

    def press(self, widget, key):
        self.note(f"press {key}")
        QTest.keySequence(widget, QKeySequence(key))

    def spot_in(self, widget):
        return QPoint(self.rng.randrange(max(widget.width(), 1)), self.rng.randrange(max(widget.height(), 1)))

    def click(self, widget, spot):
        """A result may arrive between the press and the release."""
        QTest.mousePress(widget, LEFT, PLAIN, spot)
        if self.rng.random() < 0.2:
            self.monkey.interrupt()
        if isValid(widget):
            QTest.mouseRelease(widget, LEFT, PLAIN, spot)

    def place(self):
        rng, geometry = self.rng, self.user.canvas.diagram.geometry
        parts = (parts for parts in (geometry.nodes, geometry.nodes, geometry.edges) if parts)
        paper = self.spot_in(self.user.canvas.viewport()).toTuple()
        return rng.choice([paper, *(rng.choice(sorted(one)) for one in parts)])

    def on_canvas(self):
        rng, user = self.rng, self.user
        nodes = sorted(user.canvas.diagram.geometry.nodes)
        roll, modifier, place = rng.random(), rng.choice([PLAIN, PLAIN, PLAIN, SHIFT]), self.place()
        user.canvas.setFocus()
        self.note(f"at {place}")
        if roll < 0.4:
            user.point(place)
            self.press(user.canvas, rng.choice(CANVAS_KEYS if len(nodes) < 25 else ["Del", "Ctrl+Z"]))
        elif roll < 0.75:
            self.drag(user.rim(rng.choice(nodes)) if nodes and roll < 0.55 else self.place(), place, modifier)
        elif roll < 0.88:
            user.click(place, modifier)
        elif roll < 0.94:
            self.note("double click")
            user.double_click(place)
        else:
            self.context_menu(user.canvas.viewport(), user.spot(place))

    def context_menu(self, widget, spot):
        self.note("context menu")
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, spot, widget.mapToGlobal(spot))
        QApplication.sendEvent(widget, event)

    def drag(self, start, end, modifier):
        rng, user, canvas = self.rng, self.user, self.user.canvas
        button, end = rng.choice([LEFT] * 9 + [Qt.MouseButton.MiddleButton]), user.spot(end)
        self.note(f"drag from {start}")
        user.drag(start, end.toTuple(), modifier, release=False, button=button)
        if rng.random() < 0.6:
            gesture, zoom, shapes = canvas._gesture, canvas.zoom, canvas.diagram.geometry.nodes
            names, history = set(user.session.sketch.document.nodes), user.session.history.undo_label
            self.monkey.interrupt()
            if user.session.history.undo_label == history and names == set(
                user.session.sketch.document.nodes
            ):
                assert canvas._gesture is gesture and canvas.zoom == zoom, "a result disturbed a drag"
                assert canvas.diagram.geometry.nodes == shapes, "a result moved what was being dragged"
        elif rng.random() < 0.3:
            self.press(canvas, rng.choice(CANVAS_KEYS))
        QTest.mouseMove(canvas.viewport(), end + QPoint(1, 1))
        QTest.mouseRelease(canvas.viewport(), button, modifier, end)

    def type_into(self, field):
        """What has been typed must still be there after any results have arrived."""
        rng, text = self.rng, self.text()
        read = field.toPlainText if isinstance(field, QPlainTextEdit) else field.text
        field.setFocus()
        QApplication.processEvents()
        if not (isValid(field) and field.isVisible()) or field.isReadOnly():
            return
        if isinstance(field, QAbstractSpinBox):
            text = rng.choice(["0", "2", "5", "0.1"])
        if not isinstance(field, QPlainTextEdit):
            field.selectAll()
        self.note(f"type {text!r}")
        QTest.keyClicks(field, text)
        if rng.random() < 0.6 and field.hasFocus():
            typed = read()
            self.monkey.interrupt()
            is_entered = isValid(field) and isinstance(field, QAbstractSpinBox) and not field.hasFocus()
            if isValid(field) and field.window().isVisible() and not is_entered:
                assert read() == typed, f"a result wiped out typing in {name_of(field)}"
                assert field.isVisible() or not typed, f"a result hid typing in {name_of(field)}"
        if isValid(field) and field.isVisible() and rng.random() < 0.9:
            self.press(field, rng.choice(["Return"] * 8 + ["Tab", "Esc"]))

    def in_popup(self, popup):
        rng = self.rng
        if rng.random() < 0.4:
            self.monkey.interrupt()
        if not (isValid(popup) and popup.isVisible()):
            return
        if isinstance(popup, QMenu):
            actions = [one for one in popup.actions() if one.isEnabled() and one.text() and not one.menu()]
            if actions := [one for one in actions if self.monkey.may_trigger(one)]:
                popup.setActiveAction(action := rng.choice(actions))
                self.note(f"choose {action.text()!r}")
                QTest.keyClick(popup, Qt.Key.Key_Return)
        elif isinstance(box := popup.parent(), QComboBox):
            view = box.view()
            view.setCurrentIndex(box.model().index(rng.randrange(max(box.count(), 1)), 0))
            self.note(f"choose {view.currentIndex().data()!r}")
            QTest.keyClick(view, Qt.Key.Key_Return)
        else:
            for _ in range(rng.randrange(1, 3)):
                if isValid(popup) and (controls := controls_in(popup)):
                    self.use(rng.choice(controls))
        if isValid(popup) and popup.isVisible():
            popup.close()

    def in_list(self, view):
        rng, model = self.rng, view.model()
        if isinstance(view, QHeaderView) or not (model and model.rowCount(view.rootIndex())):
            return
        row = rng.randrange(model.rowCount(view.rootIndex()))
        if isinstance(view, RowList) and rng.random() < 0.8:
            row = rng.choice([place for place, one in enumerate(view.rows) if one.actions] or [row])
        columns = model.columnCount() if not view.inherits("QListView") else 1
        index = model.index(row, rng.randrange(max(columns, 1)))
        view.scrollTo(index, QAbstractItemView.ScrollHint.EnsureVisible)
        area, roll = view.visualRect(index), rng.random()
        spot = rng.choice([area.center(), QPoint(area.left() + 9, area.center().y())])
        self.note(f"row {str(index.data())[:60]!r}")
        view.setFocus()
        QTest.mouseMove(view.viewport(), spot)
        self.click(view.viewport(), spot)
        if not (isValid(view) and view.isVisible()) or QApplication.activePopupWidget():
            return
        if roll < (0.7 if isinstance(view, RowList) else 0.15):
            self.press(view, "Return")
        elif roll > 0.85:
            self.context_menu(view.viewport(), spot)
        elif roll > 0.75:
            QTest.mouseDClick(view.viewport(), LEFT, PLAIN, spot)

    def use(self, widget):
        rng = self.rng
        self.note(f"use {name_of(widget)}")
        if isinstance(widget, QLineEdit | QPlainTextEdit | QAbstractSpinBox):
            self.type_into(widget)
        elif isinstance(widget, QAbstractButton):
            self.click(widget, QPoint(8, widget.height() // 2))
        elif isinstance(widget, QComboBox):
            widget.setFocus()
            widget.showPopup()
        elif isinstance(widget, QTabBar):
            self.click(widget, widget.tabRect(rng.randrange(max(widget.count(), 1))).center())
        elif isinstance(widget, QAbstractItemView):
            self.in_list(widget)
        elif isinstance(widget, QGraphicsView):
            self.click(widget.viewport(), self.spot_in(widget.viewport()))
            if isValid(widget):
                self.press(widget, rng.choice(["Right", "Left", "A", "V", "Space", "Return", "End"]))
        else:
            self.click(widget, self.spot_in(widget))
