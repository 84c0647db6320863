"""Drives a real window with mouse and key events."""

import os
from contextlib import contextmanager
from functools import partial

from PySide6 import __version_info__
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QProgressDialog,
    QWidget,
)

import dagstudio
from dagstudio.ui.panels.row_list import RowList

LEFT, PLAIN, SHIFT = (
    Qt.MouseButton.LeftButton,
    Qt.KeyboardModifier.NoModifier,
    Qt.KeyboardModifier.ShiftModifier,
)
PATIENCE = int(os.environ.get("DAGSTUDIO_TEST_PATIENCE", 60)) * 1000


def _accept(dialog):
    dialog.accept()
    dialog.setProperty("answered", False)  # It stays open if the user will not overwrite.


class User:
    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.session, self.canvas = qtbot, window, window.session, window.canvas
        window.showNormal()
        window.resize(1280, 720)
        self.activate()

    def activate(self):
        """Twice, as a dialog that has only just closed may still get its turn as the active window."""
        for _ in range(2):
            QApplication.processEvents()
            self.window.activateWindow()
            QTest.qWaitForWindowActive(self.window)

    @property
    def focused(self):
        if (
            QApplication.focusWidget() is None
        ):  # With no window manager, nothing gives the focus back after a pop-up.
            self.activate()
        return QApplication.focusWidget() or self.window

    @property
    def graph(self):
        return self.session.document.graph

    @property
    def edges(self):
        return {" ".join(edge) for edge in self.graph.edges}

    @property
    def verdict(self):
        return self.window.verdict.sentence.text()

    def load(self, model):
        self.session.load(dagstudio.parse(model) if isinstance(model, str) else model)
        QApplication.processEvents()

    def spot(self, place):
        """Of a node's name, an edge, or a pair of viewport coordinates."""
        geometry = self.canvas.diagram.geometry
        if place in geometry.nodes or place in geometry.edges:
            return self.canvas.mapFromScene(
                *(geometry.nodes[place].centre if place in geometry.nodes else geometry.edges[place].middle)
            )
        return QPoint(*place)

    def rim(self, name):
        shape = self.canvas.diagram.geometry.nodes[name]
        return self.canvas.mapFromScene(*shape.centre.shifted(0, shape.height / 2 + 1)).toTuple()

    def _in_window(self, place):
        return self.window.windowHandle(), self.canvas.viewport().mapTo(self.window, self.spot(place))

    def point(self, place):
        handle, spot = self._in_window(place)
        QTest.mouseMove(handle, spot + QPoint(1, 0))  # A pointer that is already there sends no event.
        QTest.mouseMove(handle, spot)

    def click(self, place, modifier=PLAIN):
        QTest.mouseClick(self.canvas.viewport(), LEFT, modifier, self.spot(place))

    def double_click(self, place):
        place = self.spot(place).toTuple()
        self.click(place)
        QTest.mouseDClick(self.canvas.viewport(), LEFT, PLAIN, self.spot(place))
        QTest.mouseRelease(self.canvas.viewport(), LEFT, PLAIN, self.spot(place))

    def drag(self, start, end, modifier=PLAIN, release=True, button=LEFT):
        start, end = self.spot(start), self.spot(end)
        QTest.mousePress(self.canvas.viewport(), button, modifier, start)
        for share in (0.3, 0.7, 1):
            QTest.mouseMove(self.canvas.viewport(), start + (end - start) * share)
        if release:
            QTest.mouseRelease(self.canvas.viewport(), button, modifier, end)

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(self.focused, QKeySequence(key))

    def type(self, text, enter=True):
        QTest.keyClicks(self.focused, text)
        if enter:
            QTest.keyClick(self.focused, Qt.Key.Key_Return)

    def drop(self, data, place=(300, 200)):
        if not isinstance(data, QMimeData):
            path, data = data, QMimeData()
            data.setUrls([QUrl.fromLocalFile(str(path))])
        handle, spot = self._in_window(place)
        for event in (
            QDragEnterEvent(
                QPointF(spot) if __version_info__ >= (6, 12) else spot,
                Qt.DropAction.CopyAction,
                data,
                LEFT,
                PLAIN,
            ),
            QDropEvent(QPointF(spot), Qt.DropAction.CopyAction, data, LEFT, PLAIN),
        ):
            QApplication.sendEvent(handle, event)
        QApplication.processEvents()

    def find(self, name, kind=QWidget):
        """A visible widget, by its accessible name or its text."""

        def titles(widget):
            return widget.accessibleName(), widget.text().replace("&", "") if isinstance(
                widget, QAbstractButton
            ) else ""

        QApplication.processEvents()
        return next(w for w in self.window.findChildren(kind) if w.isVisible() and name in titles(w))

    def push(self, name):
        QTest.mouseClick(self.find(name, QAbstractButton), LEFT, pos=QPoint(8, 8))

    def click_on(self, widget):
        QTest.mouseClick(widget, LEFT)

    def menu(self, *titles):
        """Clicks through the menu bar. An item is named by the start of its text."""
        menu = self.window.menuBar()
        for title in titles:
            action = next(one for one in menu.actions() if one.text().replace("&", "").startswith(title))
            QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
            menu = QMenu.menuInAction(action)
            if menu is not None:
                self.qtbot.waitUntil(menu.isVisible, timeout=PATIENCE)
        if QApplication.activeModalWidget() is None and QApplication.activeWindow() is None:
            self.activate()

    def choose(self, name, title):
        box = self.find(name, QComboBox)
        wanted = next(place for place in range(box.count()) if box.itemText(place).startswith(title))
        while box.currentIndex() != wanted:
            QTest.keyClick(box, Qt.Key.Key_Down if box.currentIndex() < wanted else Qt.Key.Key_Up)

    def pick(self, name, *variables):
        self.push(name)
        popup = QApplication.activePopupWidget()
        search = popup.findChild(QLineEdit)
        for variable in variables:
            search.clear()
            QTest.keyClicks(search, variable)
            QTest.keyClick(search, Qt.Key.Key_Return)
        popup.close()
        self.activate()

    def task(self, title, topic=None):
        for bar, wanted in (
            (lambda: self.window.tasks.tabBar(), title),
            (lambda: self.find(f"{title} topics"), topic),
        ):
            if wanted:
                place = next(place for place in range(bar().count()) if bar().tabText(place) == wanted)
                QTest.mouseClick(bar(), LEFT, pos=bar().tabRect(place).center())

    @property
    def list(self):
        QApplication.processEvents()
        return next(rows for rows in self.window.findChildren(RowList) if rows.isVisible())

    def row(self, words):
        """Waits for a current row that holds these words, and returns its place."""

        def places():
            rows = self.list
            return [p for p in range(rows.count()) if words in rows.item(p).text() and not rows.outdated]

        try:
            self.qtbot.waitUntil(lambda: bool(places()), timeout=PATIENCE)
        except self.qtbot.TimeoutError:
            raise AssertionError(f"{words!r} is not in {[row.text for row in self.list.rows]}") from None
        return places()[0]

    def row_spot(self, words):
        place, rows = self.row(words), self.list
        item = rows.item(place)
        rows.scrollToItem(item)
        area = rows.visualItemRect(item)
        return QPoint(area.center().x(), area.top() + 10) if rows.rows[place].cells else area.center()

    def click_row(self, words):
        spot = self.row_spot(words)
        QTest.mouseClick(self.list.viewport(), LEFT, pos=spot)

    def act(self, words, link):
        """Clicks one of a row's links."""
        self.row_spot(words)
        place, rows = self.row(words), self.list
        if rows.is_one_line(place):  # A line of a table shows its links once it is selected.
            self.click_row(words)
            self.row_spot(words)
        area = rows.visualItemRect(rows.item(place))
        spots = (
            QPoint(x, y)
            for y in range(area.bottom(), area.top(), -5)
            for x in range(area.left(), area.right(), 5)
        )
        QTest.mouseClick(
            rows.viewport(),
            LEFT,
            pos=next(s for s in spots if (action := rows._action_at(s)) and action.label == link),
        )

    def point_row(self, words):
        spot = self.row_spot(words)
        QTest.mouseMove(self.window.windowHandle(), self.list.viewport().mapTo(self.window, spot))

    @contextmanager
    def answering(self, *answers):
        """Answers the next dialogs with a button's text or a path, and collects what they said."""
        waiting, said, timer = list(answers), [], QTimer(interval=5)

        def answer():
            if (dialog := QApplication.activeModalWidget()) is None or isinstance(dialog, QProgressDialog):
                return
            if dialog.property("answered"):  # On Windows this timer fires again before the dialog accepts.
                return
            if not waiting:
                said.append("unexpected")
                dialog.reject()
            elif isinstance(dialog, QFileDialog):
                dialog.findChild(QLineEdit, "fileNameEdit").setText(str(waiting.pop(0)))
                dialog.setProperty("answered", True)
                QTimer.singleShot(0, dialog, partial(_accept, dialog))
            else:
                said.append(dialog.text() if hasattr(dialog, "text") else dialog.windowTitle())
                text = waiting.pop(0)
                QTest.mouseClick(
                    next(
                        b for b in dialog.findChildren(QAbstractButton) if b.text().replace("&", "") == text
                    ),
                    LEFT,
                )

        timer.timeout.connect(answer)
        timer.start()
        try:
            yield said
            self.qtbot.waitUntil(
                lambda: not waiting and QApplication.activeModalWidget() is None, timeout=PATIENCE
            )
        finally:
            timer.stop()
        assert "unexpected" not in said
        if self.window.isVisible():
            self.activate()
