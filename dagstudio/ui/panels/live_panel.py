"""A panel whose rows follow the graph. They are worked out in the worker, and only while it shows."""

import logging
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QTabBar, QWidget

from dagstudio.explain.rows import Action, Request, Row, Section, Tone, page
from dagstudio.graph import DagStudioError
from dagstudio.jobs.worker import Job
from dagstudio.ui.panels.row_list import RowList
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import column, named

_WORKING = Row("Working…", tone=Tone.MUTED)


class Topic(NamedTuple):
    """`build` is called with the graph, the words and `arguments()`."""

    build: Callable[..., Iterable[Row | Section]]
    arguments: Callable[[], tuple[Any, ...]] = tuple
    controls: QWidget | None = None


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
            named(QTabBar(drawBase=False), f"{name} topics"),
        )
        self.topics.setDocumentMode(True)
        self._topics: list[Topic] = []
        self._limits: dict[str, int] = {}
        self._asked: object = None
        # The wait lets the canvas paint first, and folds a burst of edits into one job.
        self._soon, self._slow = (
            QTimer(self, singleShot=True, interval=20),
            QTimer(self, singleShot=True, interval=250),
        )
        self._soon.timeout.connect(self._submit)
        self._slow.timeout.connect(self._show_waiting)
        self.list.triggered.connect(self._perform)
        session.changed.connect(self.refresh)
        session.loaded.connect(self._start_over)

    def offer(self, topics: Mapping[str, Topic]) -> None:
        self._topics = list(topics.values())
        for title in topics:
            self.topics.addTab(title)
        self.setLayout(
            column(
                self.topics,
                *(topic.controls for topic in self._topics if topic.controls),
                self.list,
                spacing=0,
            )
        )
        self.topics.currentChanged.connect(self._start_over)
        self._start_over()

    def _start_over(self) -> None:
        for place, topic in enumerate(self._topics):
            if topic.controls:
                topic.controls.setVisible(place == self.topics.currentIndex())
        self._limits, self._asked = {}, None
        self.list.show_rows(())
        self.refresh()

    def _question(self) -> tuple[Any, ...]:
        topic = self._topics[self.topics.currentIndex()]
        return topic.build, self.session.document.graph, self.session.words, *topic.arguments()

    def refresh(self) -> None:
        if self.isVisible() and (question := (self._question(), dict(self._limits))) != self._asked:
            self._asked, self.list.outdated = question, True
            self.session.worker.cancel(self, grace=0.15)
            self._soon.start()
            self._slow.start()

    def _submit(self) -> None:
        build, *arguments = self._question()
        work = partial(page, partial(build, *arguments), dict(self._limits))
        self.session.worker.submit(self, Job(work, self.list.show_rows, self._failed, self._show_early))

    def _show_early(self, rows: list[Row]) -> None:
        self.list.show_rows([*rows, _WORKING])

    def _show_waiting(self) -> None:
        if self.list.outdated and not self.list.rows:
            self.list.show_rows([_WORKING])
        self.list.fade()

    def _failed(self, error: Exception) -> None:
        self.list.show_rows([failure_row(error), Row("", actions=(Request("Try again", "limit", ("", 0)),))])
        self._asked = None

    def _perform(self, action: Action) -> None:
        if isinstance(action, Request) and action.kind == "limit":
            title, self._limits[title] = action.value
            self.refresh()
        else:
            self.session.perform(action)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._soon.stop()
        self._asked = None
        self.session.worker.cancel(self, grace=0.15)
