"""A panel whose rows follow the document. They are worked out in a worker, and only while it shows."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from importlib import import_module
from threading import Thread
from typing import Any, NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QGraphicsOpacityEffect, QTabBar, QWidget

from dagstudio.drawing.plot import Plot
from dagstudio.graph import DagStudioError
from dagstudio.jobs.worker import Job, call
from dagstudio.present.rows import Action, Request, Row, Section, Tone, page
from dagstudio.progress import Progress
from dagstudio.ui.panels.row_list import RowList
from dagstudio.ui.session import Session
from dagstudio.ui.waiting import BusyBar
from dagstudio.ui.widgets import column, named

_AGAIN = Row("", actions=(Request("Try again", "limit", ("", 0)),))
NO_DATA = Row(
    "There are no data yet.",
    "Drop a file on the window, or:",
    actions=(
        Request("Open data…", "command", "open_data"),
        Request("Simulate from the diagram", "command", "simulate"),
    ),
)


class Topic(NamedTuple):
    """`build` is called with the graph, the words and `arguments()`.

    Named as "module:function", it runs beside the data and gets the document in place of the graph.
    With `local`, the rows are cheap and are made by calling that instead.
    """

    build: Callable[..., Iterable[Row | Section]] | str = ""
    arguments: Callable[[], tuple[Any, ...]] = tuple
    controls: Sequence[QWidget] = ()
    local: Callable[[], Iterable[Row | Section]] | None = None
    needs_data: bool = True


@cache
def _plotting_library() -> Thread:
    """Importing it takes a third of a second, which the window should not wait for."""
    thread = Thread(target=import_module, args=("pyqtgraph",))
    thread.start()
    return thread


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
        self.handlers: dict[str, Callable[[Any], object]] = {"limit": self._set_limit}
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
        self._layout = column(self.topics, *self._controls, self.list, self.busy, spacing=0)
        self._layout.setStretchFactor(self.list, 1)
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
        self._limits, self._asked = {}, None
        self._show(())
        self.refresh()

    def refresh(self) -> None:
        topic, session = self._topic, self.session
        if not self.isVisible():
            return
        with_data = isinstance(topic.build, str)
        if topic.local or (
            with_data and topic.needs_data and (session.data.source is None or session.data.error)
        ):
            self._stop()
            rows = (
                page(topic.local, self._limits)
                if topic.local
                else [failure_row(session.data.error) if session.data.error else NO_DATA]
            )
            if rows != self.list.rows or self.list.outdated:
                self._show(rows)
            return
        subject = session.document.essence() if with_data else session.document.graph
        question = (
            topic.build,
            (subject, session.words, *topic.arguments()),
            dict(self._limits),
            with_data and session.data.revision,
        )
        if question != self._asked:
            self._stop()
            self._asked, self.list.outdated = question, True
            self._worker, self._step = (
                session.data_worker if with_data else session.worker,
                Progress("Working"),
            )
            build = partial(call, topic.build) if isinstance(topic.build, str) else topic.build
            self._work = partial(page, partial(build, *question[1]), question[2])
            self._soon.start()
            self._slow.start()

    def _stop(self) -> None:
        self._asked = None
        self._soon.stop()
        self._slow.stop()
        self._worker.cancel(self)

    def _submit(self) -> None:
        if self._worker is self.session.data_worker:
            _plotting_library()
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
            if _plotting_library().is_alive():
                QTimer.singleShot(20, self, lambda: self._show_plot(self._plot))
                return
            from dagstudio.ui.panels.plot_view import PlotView

            self.plot_view = PlotView(self.session)
            self._layout.insertWidget(self._layout.indexOf(self.list), self.plot_view)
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

    def _set_limit(self, choice: tuple[str, int]) -> None:
        self._limits[choice[0]], self._asked = choice[1], None
        self.refresh()

    def _perform(self, action: Action) -> None:
        if isinstance(action, Request) and action.kind in self.handlers:
            self.handlers[action.kind](action.value)
        else:
            self.session.perform(action)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop()
        self.session.set_backdrop(None)
