"""PNG at the figure's resolution."""

import math

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QColor, QImage, QPainter

from dagstudio.drawing.figure import Figure
from dagstudio.drawing.qt import draw, ensure_application

MAX_PIXELS = 40_000_000
MAX_SIDE = 32_000


def image(figure: Figure) -> QImage:
    """At the figure's resolution or, for a huge diagram, the highest that fits in memory."""
    ensure_application()
    width, height = figure.bounds.width, figure.bounds.height
    scale = min(
        figure.dpi / 72 * figure.scale,
        math.sqrt(MAX_PIXELS / (width * height)),
        MAX_SIDE / max(width, height),
    )
    # Rounding down cuts only margin, and keeps the picture within its page.
    picture = QImage(
        max(1, int(width * scale)), max(1, int(height * scale)), QImage.Format.Format_ARGB32_Premultiplied
    )
    picture.fill(QColor(figure.background or "transparent"))
    with QPainter(picture) as painter:
        painter.scale(scale, scale)
        painter.translate(-figure.bounds.left, -figure.bounds.top)
        draw(painter, figure.marks, figure.font)
    picture.setDotsPerMeterX(round(scale / figure.scale * 72 / 0.0254))
    picture.setDotsPerMeterY(picture.dotsPerMeterX())
    return picture


def encoded(picture: QImage, quality: int = -1) -> bytes:
    """A higher `quality` compresses less, and so is quicker. -1 is Qt's default."""
    buffer = QBuffer()
    picture.save(buffer, "PNG", quality)  # type: ignore[call-overload]  # The stubs ask for bytes, which fails.
    return bytes(buffer.data().data())


def write(figure: Figure) -> bytes:
    return encoded(image(figure))
