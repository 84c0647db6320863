"""Lines of numbers under a plot's ticks, such as those at risk. They stand in for the legend and the axis's label."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from dagstudio.drawing.plot import Plot
from dagstudio.drawing.theme import Theme

_REACH = 40  # pixels on each side of a tick


class TallyView(QWidget):
    def __init__(self, across: Callable[[float], float]) -> None:
        """`across` says where a value of the plot's x is, in pixels."""
        super().__init__()
        self._across = across
        self._shown: tuple[Plot, Theme] | None = None

    def display(self, plot: Plot, theme: Theme) -> None:
        self._shown = plot, theme
        self.setVisible(bool(plot.tallies))
        self.setFixedHeight(self.fontMetrics().height() * (len(plot.tallies) + 1) + 3)
        self.setAccessibleName(plot.tally_title)
        self.setAccessibleDescription(
            "; ".join(f"{one.name}: {', '.join(one.cells)}" for one in plot.tallies)
        )
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._shown is None:
            return
        (plot, theme), metrics = self._shown, self.fontMetrics()
        places, height = [self._across(x) for x, _ in plot.x_names], metrics.height()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.paper))
            painter.setPen(QColor(theme.ink))
            heading, elide = QRectF(3, 0, self.width() - 12, height), Qt.TextElideMode.ElideRight
            title = metrics.elidedText(plot.tally_title, elide, self.width() // 2)
            room = self.width() - metrics.horizontalAdvance(title) - 30
            painter.drawText(heading, Qt.AlignmentFlag.AlignLeft, title)
            painter.drawText(
                heading, Qt.AlignmentFlag.AlignRight, metrics.elidedText(plot.x_label, elide, room)
            )
            for line, tally in enumerate(plot.tallies, 1):
                painter.setPen(QColor(getattr(theme, tally.colour)))
                room = int(places[0] - metrics.horizontalAdvance(tally.cells[0]) / 2 - 8)
                name = metrics.elidedText(f"━ {tally.name}", elide, room)
                painter.drawText(QRectF(3, line * height, room, height), Qt.AlignmentFlag.AlignLeft, name)
                for place, cell in zip(places, tally.cells, strict=True):
                    box = QRectF(place - _REACH, line * height, 2 * _REACH, height)
                    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, cell)
