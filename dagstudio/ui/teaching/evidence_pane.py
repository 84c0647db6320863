"""Beside a slide's diagram: the true effect, the estimate under the adjusted set, and their scatter plot."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QShowEvent
from PySide6.QtWidgets import QWidget

from dagstudio.drawing.theme import mix
from dagstudio.jobs.worker import Job
from dagstudio.present.evidence import Evidence, Slope, evidence
from dagstudio.project import Document, Point
from dagstudio.ui.session import Session
from dagstudio.ui.style import tone_colour

_Align = Qt.AlignmentFlag


class EvidencePane(QWidget):
    """Everything is sized by the pane's width, so it reads the same on any projector."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._asked: Document | None = None
        self.evidence: Evidence | None = None
        self._message = ""
        self._is_current = False
        self.setAccessibleName("Simulated numbers")
        session.changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        if self.isVisible():
            self.prepare()
            self.update()

    def prepare(self) -> None:
        """Before the pane is shown, this gives the worker time to start."""
        document = self._session.document.for_analysis()
        if document != self._asked:
            self._asked, self._is_current, self._message = document, False, "Simulating…"
            self._session.worker.submit(self, Job(partial(evidence, document), self._show, self._fail))

    def _show(self, found: Evidence) -> None:
        self.evidence, self._is_current = found, True
        self.setAccessibleDescription(
            ". ".join(f"{one.title}: {one.text}" for one in (found.truth, found.estimate))
        )
        self.update()

    def _fail(self, error: Exception) -> None:
        self.evidence, self._message = None, str(error)
        self.setAccessibleDescription(self._message)
        self.update()

    @property
    def _unit(self) -> float:
        """The height of ordinary text."""
        return min(self.width() / 23, self.height() / 20)

    def paintEvent(self, event: QPaintEvent) -> None:
        session, unit, found = self._session, self._unit, self.evidence
        theme, area = session.theme, QRectF(self.rect()).adjusted(unit / 2, unit / 4, -unit, -unit / 4)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if found is None:
                self._use(painter, theme.muted, 1)
                painter.drawText(area, _Align.AlignCenter | Qt.TextFlag.TextWordWrap, self._message)
                return
            # An estimate for the last set must not stand beside the verdict on this one.
            colour = tone_colour(found.tone, theme) if self._is_current and not session.concealed else None
            line = QRectF(area.left(), area.top(), area.width(), 1.9 * unit)
            self._paint_number(painter, line, found.truth, theme.ink, Qt.PenStyle.DashLine)
            withheld = replace(
                found.estimate, title=found.estimate.title if self._is_current else "", text="?"
            )
            estimate = found.estimate if colour else withheld
            line.translate(0, line.height())
            self._paint_number(painter, line, estimate, colour or theme.muted, Qt.PenStyle.SolidLine)
            key = QRectF(area.left(), area.bottom() - 1.4 * unit, area.width(), 1.4 * unit)
            self._write(painter, key, found.key if colour else "", colour or theme.muted, 0.9)
            plot = QRectF(
                QPointF(area.left() + 1.6 * unit, line.bottom() + unit / 3),
                key.topRight() - QPointF(0, 1.5 * unit),
            )
            self._paint_axes(painter, plot, found)
            self._paint_data(painter, plot, found, colour)

    def _use(self, painter: QPainter, colour: str, size: float, bold: bool = False) -> None:
        font = self.font()
        font.setPixelSize(max(round(size * self._unit), 1))
        font.setBold(bold)
        painter.setFont(font)
        painter.setPen(QColor(colour))

    def _write(
        self,
        painter: QPainter,
        box: QRectF,
        text: str,
        colour: str,
        size: float,
        side: _Align = _Align.AlignHCenter,
    ) -> None:
        """On one line, shrunk a little and then cut if it is too long."""
        for share in (1, 0.9, 0.8):
            self._use(painter, colour, size * share)
            if painter.fontMetrics().horizontalAdvance(text) <= box.width():
                break
        fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
        painter.drawText(box, side | _Align.AlignVCenter, fitted)

    def _line_pen(self, colour: str, style: Qt.PenStyle) -> QPen:
        return QPen(QColor(colour), self._unit / 5, style, Qt.PenCapStyle.FlatCap)

    def _paint_number(
        self, painter: QPainter, box: QRectF, slope: Slope, colour: str, style: Qt.PenStyle
    ) -> None:
        unit, start = self._unit, QPointF(box.left(), box.center().y())
        painter.setPen(self._line_pen(colour, style))
        painter.drawLine(start, start + QPointF(2 * unit, 0))
        self._use(painter, colour, 1.5, bold=True)
        painter.drawText(box, _Align.AlignRight | _Align.AlignVCenter, slope.text)
        taken = painter.fontMetrics().horizontalAdvance(slope.text) + unit / 2
        self._write(
            painter, box.adjusted(2.4 * unit, 0, -taken, 0), slope.title, colour, 1.05, _Align.AlignLeft
        )

    def _paint_axes(self, painter: QPainter, plot: QRectF, found: Evidence) -> None:
        theme, strip = self._session.theme, 1.5 * self._unit
        painter.setPen(QPen(QColor(theme.muted), 2))
        painter.drawPolyline([plot.topLeft(), plot.bottomLeft(), plot.bottomRight()])
        for axis, angle, box in (
            (found.across, 0, QRectF(0, 0, plot.width(), strip)),
            (found.up, -90, QRectF(0, -strip, plot.height(), strip)),
        ):
            painter.save()
            painter.translate(plot.bottomLeft())
            painter.rotate(angle)
            for text, side in zip(axis.ends, (_Align.AlignLeft, _Align.AlignRight), strict=True):
                self._write(painter, box, text, theme.muted, 0.8, side)
            self._write(painter, box.adjusted(1.5 * strip, 0, -1.5 * strip, 0), axis.title, theme.ink, 1)
            painter.restore()

    def _paint_data(self, painter: QPainter, plot: QRectF, found: Evidence, colour: str | None) -> None:
        theme, across, up = self._session.theme, found.across, found.up

        def at(point: Point) -> QPointF:
            return QPointF(
                plot.left() + plot.width() * (point.x - across.low) / (across.high - across.low),
                plot.bottom() - plot.height() * (point.y - up.low) / (up.high - up.low),
            )

        def dots(points: list[Point], ink: str) -> None:
            painter.setPen(QPen(QColor(ink), self._unit / 3.6, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints([at(point) for point in points])

        def line(slope: Slope, ink: str, style: Qt.PenStyle) -> None:
            centre = slope.through
            ends = [at(Point(x, centre.y + slope.value * (x - centre.x))) for x in (across.low, across.high)]
            painter.setPen(self._line_pen(ink, style))
            painter.drawLine(*ends)

        painter.setClipRect(plot)
        if colour is None or found.compared != found.everyone:
            dots(found.everyone, mix(theme.paper, theme.faint, 0.45))
        if colour:
            dots(found.compared, mix(theme.paper, colour, 0.6))
            line(found.estimate, colour, Qt.PenStyle.SolidLine)
        line(found.truth, theme.ink, Qt.PenStyle.DashLine)
