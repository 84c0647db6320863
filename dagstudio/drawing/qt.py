"""Marks in Qt's terms, for the canvas and for the pictures that Qt renders."""

import sys
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QFont,
    QFontMetricsF,
    QGuiApplication,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
)

from dagstudio.drawing.marks import Bounds, Box, Curve, Mark, Pen, Polygon, Text
from dagstudio.drawing.maths import Run
from dagstudio.drawing.text import BASELINE, FONTS, offsets


def ensure_application() -> None:
    """Fonts need one, and there may be no display."""
    if QGuiApplication.instance() is None:
        # Elsewhere there is always a window system, and only it knows the installed fonts.
        QGuiApplication(["dagstudio", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])


@lru_cache(maxsize=256)
def qt_pen(pen: Pen | None) -> QPen:
    if pen is None:
        return QPen(Qt.PenStyle.NoPen)
    result = QPen(QColor(pen.colour), pen.width, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.RoundJoin)
    if pen.dashes:
        result.setDashPattern([length / pen.width for length in pen.dashes])
    return result


@lru_cache(maxsize=256)
def qt_brush(colour: str | None) -> QBrush:
    return QBrush(QColor(colour)) if colour else QBrush()


def qt_rect(bounds: Bounds) -> QRectF:
    return QRectF(bounds.left, bounds.top, bounds.width, bounds.height)


def qt_polygon(mark: Polygon) -> QPolygonF:
    return QPolygonF([QPointF(*point) for point in mark.points])


def qt_path(mark: Box | Curve) -> QPainterPath:
    path = QPainterPath()
    if isinstance(mark, Box):
        corner = mark.centre.shifted(-mark.width / 2, -mark.height / 2)
        radii = (mark.width / 2, mark.height / 2) if mark.oval else (mark.radius, mark.radius)
        path.addRoundedRect(QRectF(*corner, mark.width, mark.height), *radii)
        return path
    path.moveTo(*mark.points[0])
    if len(mark.points) == 2:
        path.lineTo(*mark.points[1])
    for index in range(1, len(mark.points) - 1, 2):
        path.quadTo(*mark.points[index], *mark.points[index + 1])
    return path


@lru_cache(maxsize=64)
def _font(size: int, bold: bool, italic: bool, family: str) -> tuple[QFont, QFontMetricsF]:
    font = QFont(list(FONTS[family]))
    font.setStyleHint(QFont.StyleHint.Serif if family == "serif" else QFont.StyleHint.SansSerif)
    font.setPixelSize(size)
    font.setBold(bold)
    font.setItalic(italic)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # Hinted widths jump with the zoom.
    return font, QFontMetricsF(font)


@lru_cache(maxsize=8192)
def _advance(text: str, size: int, bold: bool, italic: bool, family: str) -> float:
    return _font(size, bold, italic, family)[1].horizontalAdvance(text)


class Span(NamedTuple):
    text: str
    font: QFont
    start: QPointF  # of the baseline
    ascent: float


def qt_spans(mark: Text, family: str = "sans") -> list[Span]:
    """One for each run of maths, or one for the whole of a plain text."""
    runs, size, room = mark.runs or (Run(mark.text),), round(mark.size), mark.width + mark.size

    def font_of(run: Run) -> tuple[QFont, QFontMetricsF]:
        return _font(max(round(size * run.size), 1), mark.bold, run.italic, family)

    def measure(run: Run) -> float:
        return _advance(run.text, max(round(size * run.size), 1), mark.bold, run.italic, family)

    starts, width = offsets(runs, measure, size)
    if width > room and not mark.bold:  # A substitute font is wider than the geometry allowed for.
        size = int(size * room / width)
        starts, width = offsets(runs, measure, size)
    left = mark.anchor.x - width / 2 if mark.centred else mark.anchor.x
    baseline = mark.anchor.y + BASELINE * round(mark.size)
    spans = []
    for run, start in zip(runs, starts, strict=True):
        font, metrics = font_of(run)
        spans.append(
            Span(run.text, font, QPointF(left + start, baseline - run.rise * size), metrics.ascent())
        )
    return spans


def draw(painter: QPainter, marks: Iterable[Mark], family: str = "sans") -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for mark in marks:
        if isinstance(mark, Text):
            painter.setPen(QColor(mark.colour))
            for span in qt_spans(mark, family):
                painter.setFont(span.font)
                painter.drawText(span.start, span.text)
            continue
        painter.setPen(qt_pen(mark.pen))
        painter.setBrush(qt_brush(None if isinstance(mark, Curve) else mark.fill))
        if isinstance(mark, Polygon):
            painter.drawPolygon(qt_polygon(mark))
        else:
            painter.drawPath(qt_path(mark))
