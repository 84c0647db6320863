"""Each feature in the window. It runs in a process of its own, so that the imports of a first use are counted."""

import json
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QLabel,
    QMessageBox,
    QProgressDialog,
    QPushButton,
    QWidget,
)

from benchmarks.sweep.names import (
    BUSY_PATIENCE,
    DERIVED,
    FILTER,
    PATIENCE,
    QUESTIONS,
    RESAMPLES,
    Case,
    is_wanted,
    queries,
)
from dagstudio import formats
from dagstudio.graph import Role
from dagstudio.project import Document, arrange, edits, questions
from dagstudio.project.inquiry import Inquiry
from dagstudio.project.settings import DiscoverySettings, Preparation
from dagstudio.ui.application import open_windows, settle_in, start_qt
from dagstudio.ui.turns import has_turns

Action = Callable[[], object]
Steps = Iterator[tuple[str, Action]]
_QUIET_TICKS = 12
_LONGEST_DELAY = 200  # milliseconds that the window waits before it sends work to a worker
_NOT_RUN = {"close", "quit", "new_window"}  # They are about another window, or end this one.
_START = "The second after the start"
_MENUS = "Each menu command (the slowest)"
_TEACHING = {"Present": "present", "Exercise": "exercise", "Exercise on a random diagram": "exercise_random"}


class Driver:
    def __init__(self, case: Case, by_cpu: bool) -> None:
        self.case = case
        self._clock = time.thread_time if by_cpu else time.perf_counter
        self._patience = BUSY_PATIENCE if by_cpu else PATIENCE
        (self.window,) = open_windows(None)
        self.session = self.window.session
        self.window.resize(1280, 720)
        self.window.activateWindow()
        self.complaints: list[str] = []
        self._base = Document()

    def _is_busy(self) -> bool:
        session = self.session
        workers = (session.worker, session.data_worker, session.search_worker)
        is_importing = sum(not thread.daemon for thread in threading.enumerate()) > 1
        return is_importing or has_turns(self.window) or not all(worker.idle for worker in workers)

    def _is_waiting(self) -> bool:
        timers = self.window.findChildren(QTimer)
        return any(
            one.isActive() and one.isSingleShot() and one.interval() <= _LONGEST_DELAY for one in timers
        )

    def settle(self, action: Action = int, least: float = 0.0) -> tuple[float, float]:
        """The seconds until everything has settled, and the longest that the window did not respond."""
        loop, ticks, start = QEventLoop(), [self._clock()], time.perf_counter()
        end, quiet = start, 0

        def tick() -> None:
            nonlocal end, quiet
            ticks.append(self._clock())
            self._dismiss_question()
            if self._is_busy() or not quiet or end - start < least:
                end, quiet = time.perf_counter(), 0
            quiet += 1
            if (quiet > _QUIET_TICKS and not self._is_waiting()) or end - start > self._patience:
                loop.quit()

        timer = QTimer(interval=3, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(tick)
        QTimer.singleShot(0, action)
        timer.start()
        loop.exec()
        timer.stop()
        return end - start, max(later - earlier for earlier, later in pairwise(ticks))

    def _dismiss_question(self) -> None:
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QMessageBox):
            self.complaints.append(dialog.text())
        if isinstance(dialog, QDialog) and not isinstance(dialog, QProgressDialog):
            QTimer.singleShot(0, dialog, dialog.reject)
        elif popup := QApplication.activePopupWidget():
            popup.close()

    def failure(self) -> str | None:
        """A failure is quick, and must not pass for a good time."""
        tasks = self.window.tasks
        rows = tasks.panel(tasks.titles[tasks.currentIndex()]).list.rows
        failed = [rows[0].text for row in rows for action in row.actions if action.label == "Try again"]
        crossed = [
            one.text() for one in tasks.findChildren(QLabel) if one.isVisible() and one.text()[:1] == "✕"
        ]
        return next(iter([*self.complaints, *failed, *crossed]), None)

    def abandon_work(self) -> None:
        """A feature that was given up must not slow the next."""
        session = self.session
        if self._is_busy():
            for worker in (session.worker, session.data_worker, session.search_worker):
                worker.cancel_all()
            self.settle(session.data.reload)

    def keep(self) -> None:
        self._base = self.session.document

    def open(self) -> None:
        self._base = formats.read(self.case.project)
        self.start_over()

    def start_over(self) -> None:
        """Back to the document that was kept, with nothing else open."""
        for widget in self.window.findChildren(QWidget):
            if widget.isVisible() and hasattr(widget, "uncover"):
                widget.uncover()
        for widget in self.window.findChildren(QWidget):
            if widget.isVisible() and widget.isWindow():
                widget.close()
        for title in ("Model text", "Questions"):
            self.window.docks[title].hide()
        self.show("Paths")
        if self.session.document != self._base or self.session.view or self.session.focus.on != "all":
            self.session.load(self._base)
        self.settle()

    def edit(self, change: Callable[..., Document], **arguments: object) -> None:
        self.session.edit("Edit", partial(change, **arguments))

    def command(self, key: str) -> Action:
        return self.window.menus.actions[key].trigger

    def topics(self, title: str) -> list[str]:
        bar = self.window.tasks.panel(title).topics
        return [bar.tabText(place) for place in range(bar.count())]

    def show(self, title: str, topic: str | None = None) -> None:
        self.window.show_task(title)
        self.window.tasks.panel(title).topics.setCurrentIndex(self.topics(title).index(topic) if topic else 0)

    def writing(self, name: str, action: Action) -> Action:
        """The action, with its file dialog answered."""

        def write() -> None:
            with patch("dagstudio.ui.exports.choose_file", return_value=self.case.folder / name):
                action()

        return write

    def push(self, text: str) -> None:
        next(one for one in self.window.findChildren(QPushButton) if one.text().startswith(text)).click()


def _editing(driver: Driver) -> Steps:
    window, session, case = driver.window, driver.session, driver.case
    driver.settle(partial(session.load, Document()))
    yield "Open and lay out", partial(window.files.open, case.unplaced)
    driver.settle(partial(session.load, Document()))
    yield "Open", partial(window.files.open, case.project)
    driver.open()
    name = min(session.document.nodes - set().union(*session.document.graph.roles))
    yield "Toggle a role", partial(driver.edit, edits.toggle_role, names=[name], role=Role.ADJUSTED)
    yield "Drop a dragged variable", partial(driver.edit, arrange.shift, names=[name], dx=40, dy=40)
    yield "Undo", partial(session.step, -1)
    yield "Lay out", driver.command("layout")
    yield "Autosave", window.autosave.flush
    yield "Save", partial(formats.write, session.document, case.folder / "again.dagstudio")
    yield "Model text", driver.command("text")
    driver.start_over()
    yield "Collapse the groups", driver.command("collapse")
    driver.start_over()
    yield "Focus", driver.command("focus_question")
    driver.start_over()
    yield "Derived graph", driver.command("view_moral")
    driver.start_over()
    yield "Export as DOT", driver.writing("study.dot", driver.command("export"))
    yield "Figure dialog", driver.command("figure")
    driver.settle(driver.command("figure"))
    for kind in ("SVG", "PDF", "PNG"):
        yield (
            f"Figure as {kind}",
            driver.writing(f"figure.{kind.lower()}", partial(driver.push, "Save as SVG")),
        )
    driver.start_over()


def _of_the_diagram(driver: Driver) -> Steps:
    for title in ("Paths", "Identify", "Advice"):
        yield from _topics(driver, title)
    driver.settle(partial(driver.show, "Identify", "Ask"))
    for title, query in queries(driver.session.document.graph.roles).items():
        yield title, partial(driver.edit, edits.update_question, ask=Inquiry(query))
    driver.start_over()
    other = formats.read(driver.case.other_version)
    yield "Compare versions", partial(driver.window.compare_with, other, "Other")
    driver.start_over()
    yield "Table of questions", driver.command("questions")
    yield "Every variable as the exposure", driver.command("every_exposure")
    for title, key in _TEACHING.items():
        driver.start_over()
        yield title, driver.command(key)
    driver.start_over()


def _topics(driver: Driver, title: str, first: str | None = None) -> Steps:
    """Every topic of a panel. `first` is the feature that its first topic stands for."""
    yield first or f"{title} panel", partial(driver.show, title)
    for topic in driver.topics(title)[1:]:
        if topic != "Ask":
            yield (
                topic if topic == "Sensitivity" else f"{title} › {topic}",
                partial(driver.show, title, topic),
            )


def _of_the_data(driver: Driver) -> Steps:
    window, session, case = driver.window, driver.session, driver.case
    yield "Simulate", partial(session.data.simulate, case.rows)
    driver.start_over()
    yield "Read the data", partial(window.files.accept_drop, case.data)
    if session.document.data is None:
        driver.settle(partial(session.data.link, case.data))
    driver.keep()
    yield from _topics(driver, "Data")
    yield "Table of the data", driver.command("view_data")
    driver.start_over()
    yield from _topics(driver, "Check", first="Check")
    yield from _topics(driver, "Estimate", first=QUESTIONS[0])

    def estimate(place: int) -> None:
        session.navigate(partial(questions.switch, place=place))
        driver.show("Estimate")

    for place, title in enumerate(QUESTIONS[1:], 1):
        yield title, partial(estimate, place)
    driver.start_over()
    yield "Report dialog", driver.command("report")
    for kind, name in (("HTML", "report.html"), ("PDF", "report.pdf"), ("Word", "report.docx")):
        save = driver.writing(name, partial(driver.push, f"Save as {kind}"))
        yield f"Report as {kind}", lambda save=save: (driver.command("report")(), save())
    driver.start_over()
    yield "Script", driver.command("code_statsmodels")

    def search(**settings: int) -> None:
        window.show_task("Discover")
        window.tasks.panel("Discover").start([DiscoverySettings(**settings)])

    yield "Discover panel", partial(driver.show, "Discover")
    yield "Discover", search
    yield "Stability", partial(search, bootstrap=RESAMPLES)
    for topic in driver.topics("Discover")[1:]:
        yield f"Discover › {topic}", partial(driver.show, "Discover", topic)
    driver.start_over()
    yield "Preparation dialog", driver.command("prepare_data")
    yield (
        "Prepare the data",
        partial(session.data.revise, "Edit", preparation=Preparation((DERIVED,), (FILTER,))),
    )
    yield "Missing values", lambda: (session.data.link(case.data_with_gaps), driver.show("Estimate"))


def _each_command(driver: Driver) -> tuple[float, float]:
    """With a variable selected and without data, whose commands have rows of their own."""
    driver.open()
    figures = {}
    for key in sorted(driver.window.menus.actions.keys() - _NOT_RUN):
        driver.start_over()
        driver.session.select([min(driver.session.document.nodes)])
        # File dialogs are the system's own, except on a bare X server.
        with patch("dagstudio.ui.files.QFileDialog") as dialog:
            dialog().exec.return_value = False
            dialog().selectedNameFilter.return_value = ""
            figures[key] = driver.settle(driver.command(key))
    for key in sorted(figures, key=lambda key: -figures[key][1])[:3]:
        print(f"The command “{key}” stalls for {figures[key][1] * 1000:.0f} ms.", file=sys.stderr)
    return max(seconds for seconds, _ in figures.values()), max(stall for _, stall in figures.values())


def _figures(driver: Driver, pattern: str) -> Iterator[tuple[object, ...]]:
    case = driver.case
    after_the_start = driver.settle(least=1.0)
    if not case.data_only and is_wanted(_START, pattern):
        yield _START, *after_the_start, None
    parts = [] if case.data_only else [_editing, _of_the_diagram]
    for steps in [*parts, _of_the_data] if case.rows else parts:
        driver.open()
        for title, action in steps(driver):
            if is_wanted(title, pattern):
                driver.complaints.clear()
                yield title, *driver.settle(action), driver.failure()
                driver.abandon_work()
    if not case.data_only and is_wanted(_MENUS, pattern):
        yield _MENUS, *_each_command(driver), None


def main(folder: str, rows: int, data_only: bool, pattern: str, by_cpu: bool) -> None:
    """Prints a line of JSON for each feature: its title, seconds, longest stall and failure."""
    os.environ["DAGSTUDIO_OWN_PROCESS"] = "1"  # as the command does
    warnings.simplefilter("ignore", formats.ReadingWarning)
    application = start_qt()
    driver = Driver(Case(Path(folder), rows, data_only), by_cpu)
    settle_in(application)
    for figures in _figures(driver, pattern):
        print(json.dumps(figures), flush=True)
    driver.session.close()
    driver.window.autosave.stop()
    os._exit(0)
