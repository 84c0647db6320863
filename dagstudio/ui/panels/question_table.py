"""All questions in one table, with their verdicts, sets and estimates."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QTreeWidget, QTreeWidgetItem, QWidget

from dagstudio.jobs import work
from dagstudio.jobs.worker import Job
from dagstudio.present import overview
from dagstudio.present.overview import Line, QuestionResult
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.progress import Progress
from dagstudio.project import Document, questions
from dagstudio.ui.clipboard import copy_table
from dagstudio.ui.panels.live_panel import failure_row
from dagstudio.ui.session import Session
from dagstudio.ui.style import tone_colour
from dagstudio.ui.widgets import Choice, button, column, label, named, row, tooltip

_QUESTION, _COEFFICIENT, _VERDICT, _ESTIMATE, _CONTRAST, _SET = range(6)
_MODES = {
    None: "My questions",
    "question": "Every variable as the exposure",
    "everything": "Every variable, all in one regression",
}
_NARROWEST_COLUMN = 90
_WIDEST_COLUMN = 310
_LISTED = 3  # A larger set is only counted, and its tool tip has the names.
Cell = tuple[str, Tone, str]  # with its tone and its tool tip


def _line_cells(line: Line) -> list[Cell]:
    texts = [line.title, "", "", overview.estimate_text(line), line.contrast, ""]
    return [(text, Tone.PLAIN, line.remark) for text in texts]


class QuestionTable(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.results: Sequence[QuestionResult] = ()
        self.outdated = True  # The rows are about an earlier document, so they do nothing.
        self._asked: object = None
        self.mode = Choice("Questions to list", _MODES, lambda _: self.refresh())
        self.mode.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self._status = label(muted=True)
        self._keep = button("Add as a question", self._add_current)
        self.table = named(QTreeWidget(), "Table of questions")
        self.table.setRootIsDecorated(False)
        self.table.setItemsExpandable(False)
        self.table.setIndentation(36)
        self.table.setUniformRowHeights(True)
        self.table.setMouseTracking(True)
        self.table.setFrameShape(QFrame.Shape.NoFrame)
        self.table.setHeaderLabels(self._header())
        self.table.header().setStretchLastSection(False)
        self.table.viewport().installEventFilter(self)
        self.table.itemChanged.connect(self._tick)
        self.table.itemClicked.connect(self._open)
        self.table.itemActivated.connect(self._open)
        self.table.itemEntered.connect(self._light)
        self.table.viewportEntered.connect(lambda: session.light(None))
        self._status.setWordWrap(False)
        self._status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._status.setContentsMargins(6, 2, 6, 2)
        controls = row(self.mode, self._status, self._keep, button("Copy", self._copy), margin=4)
        controls.setStretch(1, 1)
        self.setLayout(column(controls, self.table, spacing=0))
        self._soon = QTimer(self, singleShot=True, interval=60)
        self._soon.timeout.connect(self._submit)
        for signal in (session.changed, session.data.changed):
            signal.connect(self.refresh)
        session.theme_changed.connect(lambda: self._fill(self.results))

    def sizeHint(self) -> QSize:
        """Low, as its height comes out of the canvas."""
        return QSize(600, 170)

    def _header(self) -> list[str]:
        if self.mode.value:
            first, estimate = "Exposure", "Total effect (95% CI)"
        else:
            first, estimate = "Question", overview.ESTIMATE_TITLE
        return [first, "Coefficient", "Verdict", estimate, "Contrast", "Adjusted for"]

    def _subject(self) -> Document:
        """The same whichever question is open, so that switching computes nothing again."""
        document = self._session.document.for_analysis()
        if self._session.data.error:
            document = replace(document, data=None, simulation=None)
        return document if self.mode.value else questions.switch(document, 0)

    def refresh(self) -> None:
        if not self.isVisible():
            return
        if (asked := (self._subject(), self.mode.value, self._session.data.revision)) != self._asked:
            self._stop()
            self._asked = asked
            self._status.setText("Working…")
            self._soon.start()
        elif not self.outdated:
            self._fill(self.results)

    def _stop(self) -> None:
        self._asked = None
        self.outdated = True
        self._soon.stop()
        self._session.worker.cancel(self)
        self._session.data_worker.cancel(self)

    def _submit(self) -> None:
        document = self._subject()
        worker = self._session.data_worker if document.source else self._session.worker
        job = partial(work.question_results, document, self.mode.value)
        worker.submit(self, Job(job, self._finished, self._failed, self._progress))

    def _progress(self, news: Progress | list[QuestionResult]) -> None:
        if not isinstance(news, Progress):
            self._fill(news)

    def _finished(self, results: list[QuestionResult]) -> None:
        self.outdated = False
        self._fill(results)
        self._status.setText(self._summary())
        self._status.setToolTip(tooltip(self._summary()))

    def _summary(self) -> str:
        document = self._session.document
        caution = "The data are simulated. " if document.simulation else ""
        if not self.mode.value:
            return f"{caution}Ticked questions go into the report."
        roles = document.graph.roles
        if self.mode.value == "everything" or not roles.exposures:
            regressors = "all variables"
        else:
            regressors = "your set" if roles.adjusted else "the recommended set"
        meanings = [result.coefficient.meaning for result in self.results if result.coefficient]
        others = sum(meaning != "total" for meaning in meanings)
        return f"{caution}With {regressors}, {others} of {len(meanings)} coefficients are not total effects."

    def _failed(self, error: Exception) -> None:
        self._fill(())
        self._status.setText(failure_row(error).text)

    def _cells(self, result: QuestionResult, in_full: bool = False) -> list[Cell]:
        words = self._session.words
        names = overview.set_text(result, words)
        count = len(result.adjusted or ())
        coefficient, tone = overview.brief_coefficient(result.coefficient)
        return [
            (
                words.names(result.exposures) if self.mode.value else result.question,
                Tone.PLAIN,
                result.question,
            ),
            (coefficient, tone, overview.coefficient_text(result.coefficient, words)),
            (result.verdict, result.tone, result.reason),
            (overview.estimate_text(result), Tone.WARNING if result.warned else Tone.PLAIN, result.remark),
            (overview.contrast_text(result), Tone.PLAIN, result.remark),
            (names if in_full or count <= _LISTED else f"{count} variables", Tone.PLAIN, names),
        ]

    def _show_cells(self, item: QTreeWidgetItem, cells: Sequence[Cell]) -> None:
        theme = self._session.theme
        for number, (text, tone, tip) in enumerate(cells):
            item.setText(number, text if tone in (Tone.PLAIN, Tone.MUTED) else f"{tone} {text}")
            item.setToolTip(number, tooltip(tip))
            item.setForeground(number, QColor(tone_colour(tone, theme) if tone else theme.ink))

    def _fill(self, results: Sequence[QuestionResult]) -> None:
        self.results = results
        table, session, own = self.table, self._session, not self.mode.value
        self._keep.setVisible(not own)
        table.setColumnHidden(_COEFFICIENT, own)
        table.setHeaderLabels(self._header())
        for number in (_ESTIMATE, _CONTRAST):
            table.setColumnHidden(number, session.document.source is None)
        with QSignalBlocker(table):
            while table.topLevelItemCount() > len(results):
                table.takeTopLevelItem(table.topLevelItemCount() - 1)
            for place, result in enumerate(results):
                item = table.topLevelItem(place) or QTreeWidgetItem(table)
                self._show_cells(item, self._cells(result))
                while item.childCount() > len(result.lines):
                    item.takeChild(item.childCount() - 1)
                for number, line in enumerate(result.lines):
                    self._show_cells(item.child(number) or QTreeWidgetItem(item), _line_cells(line))
                item.setExpanded(True)
                ticked = Qt.CheckState.Checked if result.asked.reported else Qt.CheckState.Unchecked
                item.setData(_QUESTION, Qt.ItemDataRole.CheckStateRole, ticked if own else None)
                font = table.font()
                font.setBold(own and place == session.document.open_question)
                item.setFont(_QUESTION, font)
        self._share_width()

    def _share_width(self) -> None:
        """Names give way, so that verdicts and numbers stay whole and in view."""
        table = self.table
        for number in range(_SET):
            table.resizeColumnToContents(number)
        whole = sum(map(table.columnWidth, range(_COEFFICIENT, _SET)))
        room = table.viewport().width() - whole
        first = max(
            min(table.columnWidth(_QUESTION), room - _NARROWEST_COLUMN, _WIDEST_COLUMN), _NARROWEST_COLUMN
        )
        table.setColumnWidth(_QUESTION, first)
        table.setColumnWidth(_SET, max(room - first, _NARROWEST_COLUMN))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:  # of the viewport, which a scroll bar narrows too
            self._share_width()
        return False

    def _place(self, item: QTreeWidgetItem | None) -> int | None:
        if self.outdated or item is None:
            return None
        return self.table.indexOfTopLevelItem(item.parent() or item)

    def _tick(self, item: QTreeWidgetItem) -> None:
        place = self.table.indexOfTopLevelItem(item)
        if not self.mode.value and place < len(self._session.document.questions):
            reported = item.checkState(_QUESTION) == Qt.CheckState.Checked
            self._session.edit(
                "Choose what to report", partial(questions.update, place=place, reported=reported)
            )

    def _open(self, item: QTreeWidgetItem) -> None:
        if not self.mode.value and (place := self._place(item)) is not None:
            self._session.navigate(partial(questions.switch, place=place))

    def _light(self, item: QTreeWidgetItem) -> None:
        if (place := self._place(item)) is not None:
            result = self.results[place]
            self._session.light(
                Spotlight.on([*result.exposures, *result.outcomes], ringed=result.adjusted or ())
            )

    def _add_current(self) -> None:
        if (place := self._place(self.table.currentItem())) is None:
            self._session.notified.emit("Choose a row first.")
        else:
            self._session.edit("New question", partial(questions.add, question=self.results[place].asked))

    def _copy(self) -> None:
        shown = [
            number for number in range(self.table.columnCount()) if not self.table.isColumnHidden(number)
        ]
        rows = [self._header()]
        for result in self.results:
            for cells in (self._cells(result, in_full=True), *map(_line_cells, result.lines)):
                rows.append([text for text, _, _ in cells])
        copy_table([[cells[number] for number in shown] for cells in rows])
        self._session.notified.emit("Copied the table.")

    def leaveEvent(self, event: object) -> None:
        self._session.light(None)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop()
