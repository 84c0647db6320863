"""Kinds of variable, to drag onto the canvas."""

from collections.abc import Sequence

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QAbstractItemView, QFrame, QListWidget, QListWidgetItem

from dagstudio.drawing.paint import paint_node
from dagstudio.drawing.qt import draw
from dagstudio.drawing.shapes import NodeShape
from dagstudio.graph import Role
from dagstudio.project import Point
from dagstudio.ui.canvas.view import ROLE_MIME, Canvas

_KINDS = {
    None: "Variable",
    Role.EXPOSURE: "Exposure",
    Role.OUTCOME: "Outcome",
    Role.LATENT: "Unobserved",
    Role.SELECTED: "Selected",
}
_SIZE = QSize(44, 24)


class Palette(QListWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas = canvas
        self.setAccessibleName("Palette")
        self.setToolTip("Drag one onto the canvas, or double-click it")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setDragDropMode(QAbstractItemView.DragDropMode.DragOnly)
        self.setIconSize(_SIZE)
        self.addItems(list(_KINDS.values()))
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor)
        self.setFixedHeight((_SIZE.height() + 2) * len(_KINDS) + 4)
        self.itemActivated.connect(self._add)
        canvas.session.theme_changed.connect(self._paint_icons)

    def _paint_icons(self) -> None:
        for place, role in enumerate(_KINDS):
            pixmap = QPixmap(_SIZE * 2)
            pixmap.setDevicePixelRatio(2)
            pixmap.fill(Qt.GlobalColor.transparent)
            shape = NodeShape(Point(24, 12), 36, 20, 2 if role is Role.SELECTED else 10)
            with QPainter(pixmap) as painter:
                draw(painter, paint_node(shape, [role] if role else [], self._canvas.session.theme))
            self.item(place).setIcon(QIcon(pixmap))

    def _role(self, item: QListWidgetItem) -> Role | None:
        return list(_KINDS)[self.row(item)]

    def _add(self, item: QListWidgetItem) -> None:
        naming = self._canvas.naming
        naming.add(naming.room_near(self._canvas.middle), self._role(item))

    def mimeData(self, items: Sequence[QListWidgetItem]) -> QMimeData:
        data = QMimeData()
        data.setData(ROLE_MIME, QByteArray((self._role(items[0]) or "").encode()))
        return data
