"""A panel whose rows follow the document. They are worked out in a worker, and only while it shows."""

import logging
from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QGraphicsOpacityEffect, QTabBar, QWidget

from dagstudio.drawing.plot import Plot
from dagstudio.graph import DagStudioError
from dagstudio.jobs.worker import Job
from dagstudio.present.actions import (
    Action,
    Choose,
    CopyTable,
    MenuItem,
    PanelRequest,
    Refresh,
    SetLimit,
)
from dagstudio.present.rows import Parts, Row, as_spreadsheet, page, section_of
from dagstudio.present.spotlight import Tone
from dagstudio.present.words import counted
from dagstudio.progress import Progress
from dagstudio.project import Document
from dagstudio.ui.clipboard import copy_table
from dagstudio.ui.imports import import_in_background, plotting_library
from dagstudio.ui.panels.row_list import RowList
from dagstudio.ui.session import Session
from dagstudio.ui.waiting import BusyBar
from dagstudio.ui.widgets import column, named

_MOST_COPIED = 1000  # rows; a list of paths or sets can be all but endless
_AGAIN = Row("", actions=(Refresh("Try again"),))
NO_DATA = Row(
    "There are no data yet",
    "Drop a file on the window, or:",
    actions=(
        Choose("Open data…", MenuItem.OPEN_DATA),
        Choose("Simulate from the diagram", MenuItem.SIMULATE),
    ),
    answer=True,
)


class Runs(Enum):
    """Where a topic's rows are worked out."""

    HERE = auto()  # They are cheap.
    ON_THE_GRAPH = auto()
    ON_THE_DATA = auto()
    BESIDE_THE_DATA = auto()  # It needs their libraries, but no table.


class Topic(NamedTuple):
    """`job` gives the call that makes the rows. It is run again whenever its arguments differ."""

    job: Callable[[], partial[Parts]]
    controls: Sequence[QWidget] = ()
    runs: Runs = Runs.ON_THE_GRAPH
    table: QWidget | None = None  # goes under the rows, and takes the room that they leave


def on_data(session: Session, rows: Callable[[Document], Parts], controls: list[QWidget]) -> Topic:
    return Topic(lambda: partial(rows, session.document.for_analysis()), controls, Runs.ON_THE_DATA)


def failure_row(error: Exception) -> Row:
    if not isinstance(error, DagStudioError):
        logging.getLogger("dagstudio").error("A background job failed", exc_info=error)
    return Row(str(error), tone=Tone.WARNING)


class LivePanel(QWidget):
    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self.session = session
        self.list, self.topics = (
            RowList(session, name),
            named(QTabBar(drawBase=False, documentMode=True), f"{name} topics"),
        )
        self.busy = BusyBar(self._give_up)
        self.plot_view: Any = None
        self._plot: Plot | None = None
        self._topics: list[Topic] = []
        self._limits: dict[str, int] = {}
        self._asked: object = None
        self._worker, self._step = session.worker, Progress("Working")
        # The wait lets the canvas paint first, and folds a burst of edits into one job.
        self._soon, self._slow = (
            QTimer(self, singleShot=True, interval=20),
            QTimer(self, singleShot=True, interval=300),
        )
        self._soon.timeout.connect(self._submit)
        self._slow.timeout.connect(self._show_waiting)
        self.list.triggered.connect(self._perform)
        self.list.plot_wanted.connect(self._show_plot)
        session.changed.connect(self.refresh)
        session.data.changed.connect(self.refresh)
        session.loaded.connect(self._start_over)

    def offer(self, topics: Mapping[str, Topic]) -> None:
        self._topics = list(topics.values())
        self._controls = list(dict.fromkeys(control for topic in self._topics for control in topic.controls))
        for title in topics:
            self.topics.addTab(title)
        tables = [topic.table for topic in self._topics if topic.table]
        self._layout = column(self.topics, *self._controls, self.list, *tables, self.busy, spacing=0)
        for widget in (self.list, *tables):
            self._layout.setStretchFactor(widget, 1)
        self.setLayout(self._layout)
        self.topics.setVisible(len(topics) > 1)
        self.topics.currentChanged.connect(self._start_over)
        self._start_over()

    @property
    def _topic(self) -> Topic:
        return self._topics[self.topics.currentIndex()]

    def _start_over(self) -> None:
        for control in self._controls:
            control.setVisible(control in self._topic.controls)
        for topic in self._topics:
            if topic.table:
                topic.table.setVisible(topic is self._topic)
        self._limits, self._asked = {}, None
        self._show(())
        self.refresh()

    def refresh(self) -> None:
        topic, session = self._topic, self.session
        if not self.isVisible():
            return
        data, job = session.data, topic.job()
        lacks_data = topic.runs is Runs.ON_THE_DATA and (data.source is None or data.error)
        if topic.runs is Runs.HERE or lacks_data:
            self._stop()
            missing = [failure_row(data.error) if data.error else NO_DATA]
            rows = missing if lacks_data else page(job, self._limits)
            if rows != self.list.rows or self.list.outdated:
                self._show(rows)
            return
        with_data = topic.runs is not Runs.ON_THE_GRAPH
        asked = (job.func, job.args, dict(self._limits), with_data and data.revision)
        if asked != self._asked:
            self._stop()
            self._asked = asked
            self.list.outdated = True
            self._worker = session.data_worker if with_data else session.worker
            self._step = Progress("Working")
            self._work = partial(page, job, dict(self._limits))
            self._soon.start()
            self._slow.start()

    def _stop(self) -> None:
        self._asked = None
        self._soon.stop()
        self._slow.stop()
        self._worker.cancel(self)
        self._worker.cancel(self.list)

    def _submit(self) -> None:
        if self._worker is self.session.data_worker:
            import_in_background(plotting_library)
        self._worker.submit(self, Job(self._work, self._show, self._failed, self._progress))

    def _progress(self, news: Progress | list[Row]) -> None:
        if isinstance(news, Progress):
            self._step = news
        else:
            self._display(news)
        if not self._slow.isActive():
            self.busy.report(self._step)

    def _show(self, rows: Sequence[Row]) -> None:
        self._slow.stop()
        self.busy.hide()
        self._display(rows)

    def _display(self, rows: Sequence[Row]) -> None:
        self.list.show_rows(rows)
        plots = [row.plot for row in rows if row.plot]
        showing = self.plot_view and self.plot_view.plot
        self._show_plot(
            next((plot for plot in plots if showing and plot.title == showing.title), plots[0])
            if plots
            else None
        )
        if self.isVisible():
            self.session.set_backdrop(next((row.backdrop for row in rows if row.backdrop), None))

    def _show_plot(self, plot: Plot | None) -> None:
        self._plot = plot
        if plot and self.plot_view is None:
            if import_in_background(plotting_library).is_alive():
                QTimer.singleShot(20, self, lambda: self._show_plot(self._plot))
                return
            from dagstudio.ui.panels.plot_view import PlotView

            self.plot_view = PlotView(self.session)
            self._layout.insertWidget(self._layout.indexOf(self.list) + 1, self.plot_view, 1)
        self.list.hug_rows(bool(plot or self._topic.table))
        if self.plot_view:
            self.plot_view.setVisible(plot is not None)
            self.plot_view.setGraphicsEffect(None)
        if plot:
            self.plot_view.display(plot)

    def _show_waiting(self) -> None:
        self.list.fade()
        self.busy.report(self._step)
        if self.plot_view and self.list.outdated:
            self.plot_view.setGraphicsEffect(QGraphicsOpacityEffect(self.plot_view, opacity=0.35))

    def _failed(self, error: Exception) -> None:
        self._show([failure_row(error), _AGAIN])

    def _give_up(self) -> None:
        self._worker.cancel(self, at_once=True)
        self._show([Row("Cancelled.", tone=Tone.MUTED), _AGAIN])

    def _perform(self, action: Action) -> None:
        if isinstance(action, PanelRequest):
            self.serve(action)
        else:
            self.session.perform(action)

    def serve(self, request: PanelRequest) -> None:
        if isinstance(request, CopyTable):
            self._copy(request.section)
        if isinstance(request, SetLimit):
            self._limits[request.section] = request.rows
        if isinstance(request, SetLimit | Refresh):
            self._asked = None
            self.refresh()

    def _copy(self, title: str) -> None:
        """The whole table, though only a page of it shows."""

        def is_cut(rows: Sequence[Row]) -> bool:
            actions = (action for row in section_of(rows, title)[1:] for action in row.actions)
            return any(isinstance(action, SetLimit) for action in actions)

        def copy(rows: Sequence[Row]) -> None:
            if section := section_of(rows, title):
                table = as_spreadsheet(section)
                copy_table(table)
                size = counted(len(table) - 1, "row")
                self.session.notified.emit(f"Copied the first {size}." if is_cut(rows) else f"Copied {size}.")

        whole = partial(page, self._topic.job(), self._limits | {title: _MOST_COPIED})
        if not is_cut(self.list.rows):
            copy(self.list.rows)
        elif self._topic.runs is Runs.HERE:
            copy(whole())
        else:
            self.session.notified.emit("Copying…")
            self._worker.submit(self.list, Job(whole, copy, self._failed))

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop()
        self.session.set_backdrop(None)
