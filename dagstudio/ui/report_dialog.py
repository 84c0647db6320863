"""The report's pages as they will be printed, and the choice of its sections."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QPixmap, QShowEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QLabel, QScrollArea, QWidget

from dagstudio.jobs import reports
from dagstudio.jobs.worker import Job
from dagstudio.present.words import counted
from dagstudio.project.report_sections import NEEDING_DATA, SECTIONS
from dagstudio.ui.panels.live_panel import failure_row
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import button, column, holding, label, named, row

KINDS = {"PDF": "PDF report (*.pdf)", "Word": "Word report (*.docx)", "HTML": "HTML report (*.html)"}


class ReportDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, save: Callable[[str], object]) -> None:
        """`save` takes a file filter."""
        super().__init__(parent)
        self._session = session
        self._asked: object = None
        self.setWindowTitle("Report")
        self.boxes = {section: QCheckBox(title) for section, title in SECTIONS.items()}
        for box in self.boxes.values():
            box.clicked.connect(self._choose)
        self.status = label(muted=True)
        self.pages: list[QLabel] = []
        self._undrawn: list[tuple[QLabel, bytes]] = []
        self._sheets = column(margin=10, spacing=10)
        self._sheets.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        area = named(QScrollArea(widgetResizable=True), "Preview of the report")
        area.setWidget(holding(self._sheets))
        buttons = [button(f"Save as {kind}…", partial(save, pattern)) for kind, pattern in KINDS.items()]
        buttons.append(button("Close", self.close))
        side = holding(
            column(label("Sections", muted=True), *self.boxes.values(), None, self.status, *buttons)
        )
        side.setFixedWidth(side.sizeHint().width() + 10)
        self.setLayout(row(side, area, margin=10, spacing=10))
        self.resize(side.width() + 790, min(parent.height() - 40, 900))
        self._soon = QTimer(self, singleShot=True, interval=150)
        self._soon.timeout.connect(self._submit)
        for signal in (session.changed, session.data.changed):
            signal.connect(self._refresh)

    def _choose(self) -> None:
        omitted = tuple(section for section, box in self.boxes.items() if not box.isChecked())
        self._session.edit("Choose the report's sections", partial(replace, report_omits=omitted))

    def _refresh(self) -> None:
        document = self._session.document
        if not self.isVisible() or (asked := (document, self._session.data.revision)) == self._asked:
            return
        self._asked = asked
        for section, box in self.boxes.items():
            box.setChecked(section not in document.report_omits)
            box.setEnabled(bool(document.source) or section not in NEEDING_DATA)
        self._session.data_worker.cancel(self)
        self.status.setText("Working…")
        self._undrawn = []
        for page in self.pages:
            page.setEnabled(False)  # It is greyed until it is current.
        self._soon.start()

    def _submit(self) -> None:
        job = partial(reports.preview, self._session.document, self.devicePixelRatioF())
        self._session.data_worker.submit(self, Job(job, self._show_pages, self._failed))

    def _show_pages(self, result: tuple[list[bytes], int]) -> None:
        pictures, count = result
        while len(self.pages) > len(pictures):
            self.pages.pop().deleteLater()
        while len(self.pages) < len(pictures):
            self.pages.append(QLabel())
            self._sheets.addWidget(self.pages[-1])
        self._undrawn = list(zip(self.pages, pictures, strict=True))
        self._draw_next_page()
        shown = f" The first {len(pictures)} are shown." if count > len(pictures) else ""
        self.status.setText(f"{counted(count, 'page')} as a PDF.{shown}")

    def _draw_next_page(self) -> None:
        """One at a time, as all at once would stop the window."""
        if self._undrawn:
            page, picture = self._undrawn.pop(0)
            pixmap = QPixmap()
            pixmap.loadFromData(picture)
            pixmap.setDevicePixelRatio(self.devicePixelRatioF())
            page.setPixmap(pixmap)
            page.setEnabled(True)
            QTimer.singleShot(1, self, self._draw_next_page)

    def _failed(self, error: Exception) -> None:
        self._show_pages(([], 0))
        self.status.setText(failure_row(error).text)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._asked = None
        self._soon.stop()
        self._session.data_worker.cancel(self)
