"""The figure as it would be exported."""

from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from dagstudio.drawing.figure import figure
from dagstudio.drawing.qt import draw
from dagstudio.ui.session import Session


class FigurePreview(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setMinimumSize(560, 400)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAccessibleName("Preview of the figure")
        session.changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = figure(self._session.shown)
        scale = min(self.width() / shown.bounds.width, self.height() / shown.bounds.height, 1.5)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(shown.background or "#dfe3ea"))
            painter.translate(self.rect().center())
            painter.scale(scale, scale)
            painter.translate(-shown.bounds.centre.x, -shown.bounds.centre.y)
            draw(painter, shown.marks, shown.font)
