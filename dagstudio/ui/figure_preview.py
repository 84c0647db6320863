"""The figure as it would be exported, and the size that it came to. A worker draws it up."""

from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QHideEvent, QPainter, QPaintEvent, QPalette, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from dagstudio.drawing.figure import Figure
from dagstudio.drawing.proof import Proof, proof
from dagstudio.drawing.qt import draw, qt_rect
from dagstudio.jobs.worker import Job
from dagstudio.present.figure_size import SizeReport, size_report
from dagstudio.project import Document
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import column, label

_MARGIN = 10
_GREATEST_ZOOM = 1.5
_NO_PAPER = "#dfe3ea"  # The figure's ink is dark, whatever the window's theme.


class _Sheet(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.figure: Figure | None = None
        self.setMinimumSize(480, 360)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAccessibleName("Preview of the figure")

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().mid())
            if (figure := self.figure) is None:
                return
            bounds = figure.bounds
            across, down = self.width() - 2 * _MARGIN, self.height() - 2 * _MARGIN
            scale = min(across / bounds.width, down / bounds.height, _GREATEST_ZOOM)
            painter.translate(QRectF(self.rect()).center())
            painter.scale(scale, scale)
            painter.translate(-bounds.centre.x, -bounds.centre.y)
            painter.fillRect(qt_rect(bounds), QColor(figure.background or _NO_PAPER))
            draw(painter, figure.marks, figure.font)


class FigurePreview(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.proof: Proof | None = None  # None while a new one is on its way
        self._asked: Document | None = None
        self._report = SizeReport("", "")
        self._sheet, self.headline, self.detail = _Sheet(), label(), label(muted=True)
        font = self.headline.font()
        font.setBold(True)
        font.setPointSizeF(font.pointSizeF() * 1.2)
        self.headline.setFont(font)
        self.setLayout(column(self.headline, self.detail, self._sheet, spacing=4))
        session.changed.connect(self._request)
        session.theme_changed.connect(lambda: self._say(self._report))

    def showEvent(self, event: QShowEvent) -> None:
        self._request()

    def hideEvent(self, event: QHideEvent) -> None:
        self._session.worker.cancel(self)
        self._asked = None

    def _request(self) -> None:
        wanted = self._session.shown
        if self.isVisible() and wanted != self._asked:
            self._asked = wanted
            self.proof = None
            self._say(SizeReport("Drawing the figure…", ""))
            self._session.worker.submit(
                self, Job(partial(proof, wanted, wanted.figure.arrangement), self._show, self._fail)
            )

    def _show(self, result: Proof) -> None:
        self.proof = result
        self._sheet.figure = result.figure
        self._say(size_report(result))

    def _fail(self, error: Exception) -> None:
        self._sheet.figure = None
        self._say(SizeReport("The figure could not be drawn", str(error), warning=True))

    def _say(self, report: SizeReport) -> None:
        self._report, theme = report, self._session.theme
        palette = QPalette()
        palette.setColor(
            QPalette.ColorRole.WindowText, QColor(theme.warning if report.warning else theme.ink)
        )
        self.headline.setPalette(palette)
        self.headline.setText(report.headline)
        self.detail.setText(report.detail)
        self._sheet.update()
