"""Kinds of variable, to drag onto the canvas."""

from collections.abc import Sequence

from PySide6.QtCore import QByteArray, QEvent, QMimeData, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QAbstractItemView, QFrame, QListWidget, QListWidgetItem

from dagstudio.drawing.marks import Text
from dagstudio.drawing.paint import paint_node
from dagstudio.drawing.qt import draw
from dagstudio.drawing.shapes import NodeShape
from dagstudio.graph import Role
from dagstudio.project import Point
from dagstudio.ui.canvas.view import ROLE_MIME, Canvas

_KINDS = {
    None: ("Variable", "+"),
    Role.EXPOSURE: ("Exposure", "E"),
    Role.OUTCOME: ("Outcome", "O"),
    Role.LATENT: ("Unobserved", "U"),
    Role.SELECTED: ("Selected", "S"),
}
_SIZE = QSize(30, 24)


class Palette(QListWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas = canvas
        self.setAccessibleName("Palette")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setDragDropMode(QAbstractItemView.DragDropMode.DragOnly)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setStyleSheet("background: transparent")
        self.setIconSize(_SIZE)
        for title, _ in _KINDS.values():
            item = QListWidgetItem(self)
            item.setSizeHint(_SIZE + QSize(6, 4))
            item.setData(Qt.ItemDataRole.AccessibleTextRole, title)
            item.setToolTip(f"{title}: drag it onto the canvas, or double-click it")
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor)
        self.setFixedSize((_SIZE.width() + 6) * len(_KINDS) + 2, _SIZE.height() + 4)
        self.itemActivated.connect(self._add)
        canvas.session.theme_changed.connect(self._paint_icons)

    def _paint_icons(self) -> None:
        for place, role in enumerate(_KINDS):
            pixmap = QPixmap(_SIZE * 2)
            pixmap.setDevicePixelRatio(2)
            pixmap.fill(Qt.GlobalColor.transparent)
            shape, theme = (
                NodeShape(Point(15, 12), 27, 20, 2 if role is Role.SELECTED else 10),
                self._canvas.session.theme,
            )
            outline = paint_node(shape, [role] if role else [], theme)[0]
            with QPainter(pixmap) as painter:
                draw(painter, [outline, Text(shape.centre, _KINDS[role][1], theme.ink, 12, bold=True)])
            self.item(place).setIcon(QIcon(pixmap))

    def leaveEvent(self, event: QEvent) -> None:
        self.clearSelection()  # It is no mode that stays on.

    def _role(self, item: QListWidgetItem) -> Role | None:
        return list(_KINDS)[self.row(item)]

    def _add(self, item: QListWidgetItem) -> None:
        naming = self._canvas.naming
        naming.add(naming.room_near(self._canvas.middle), self._role(item))

    def mimeData(self, items: Sequence[QListWidgetItem]) -> QMimeData:
        data = QMimeData()
        data.setData(ROLE_MIME, QByteArray((self._role(items[0]) or "").encode()))
        return data
