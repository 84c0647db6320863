"""Vector PDF on a page the size of the figure."""

from PySide6.QtCore import QBuffer, QMarginsF, QSizeF
from PySide6.QtGui import QColor, QPageSize, QPainter, QPdfWriter

from dagstudio.drawing.figure import Figure
from dagstudio.drawing.qt import draw, ensure_application, qt_rect

_LARGEST_PAGE = 14_400  # points; readers refuse more


def write(figure: Figure) -> bytes:
    ensure_application()
    bounds, buffer = figure.bounds, QBuffer()
    scale = min(figure.scale, _LARGEST_PAGE / max(bounds.width, bounds.height))
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(figure.title)
    writer.setCreator("DAG Studio")
    writer.setResolution(720)
    # Qt rounds a page to whole points. Rounding down cuts only margin, and keeps it within the size asked for.
    size = QSizeF(max(1, int(bounds.width * scale)), max(1, int(bounds.height * scale)))
    writer.setPageSize(QPageSize(size, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        painter.scale(10 * scale, 10 * scale)
        painter.translate(-bounds.left, -bounds.top)
        if figure.background:
            painter.fillRect(qt_rect(bounds.padded(2)), QColor(figure.background))
        draw(painter, figure.marks, figure.font)
    return bytes(buffer.data().data())
