"""Someone who follows a page of the manual, takes its pictures, and counts the effort."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QSettings
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QWidget

from dagstudio.ui import recovery
from dagstudio.ui.window import MainWindow
from tests.ui.user import User


class MissingData(Exception):
    pass


def _pause(seconds: float) -> None:
    """QTest.qWait would hold Python's lock, and starve the threads that hear from the workers."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        time.sleep(0.005)


class _Waiting:
    """The part of pytest-qt that the tests' user needs."""

    TimeoutError = TimeoutError

    def waitUntil(self, condition: Callable[[], bool], timeout: int = 60_000) -> None:
        deadline = time.monotonic() + timeout / 1000
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError
            _pause(0.02)


class _Effort(QObject):
    """A double click or a drag is one click, and a typed name or a shortcut is one entry."""

    def __init__(self) -> None:
        super().__init__()
        self.presses: set[int] = set()  # by their times, as one press passes several widgets
        self.other_clicks = 0
        self.entries = 0

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonPress:
            self.presses.add(event.timestamp())
        return False

    def __str__(self) -> str:
        return f"{len(self.presses) + self.other_clicks} clicks and {self.entries} entries from the keyboard"


class Reader(User):
    def __init__(self, folder: Path, data: Path | None, pictures: Path) -> None:
        self.folder, self._data, self._pictures = folder, data, pictures
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder / "settings"))
        recovery.data_folder = lambda: folder / "recovery"
        self.effort = _Effort()
        super().__init__(_Waiting(), MainWindow())
        QApplication.instance().installEventFilter(self.effort)

    def data_file(self, name: str) -> Path:
        if self._data is None or not (self._data / name).exists():
            raise MissingData(name)
        return (self._data / name).resolve()

    def picture(self, name: str, widget: QWidget | None = None) -> None:
        """Of the window or one widget, once the workers have finished."""
        self.settle()
        (widget or self.window).grab().save(str(self._pictures / f"{name}.png"), quality=0)

    def settle(self) -> None:
        workers = (self.session.worker, self.session.data_worker, self.session.search_worker)
        for _ in range(2):
            _pause(0.3)
            self.qtbot.waitUntil(lambda: all(worker.idle for worker in workers), timeout=180_000)

    def leave(self) -> None:
        QApplication.instance().removeEventFilter(self.effort)
        for window in QApplication.topLevelWidgets():
            if isinstance(window, MainWindow):
                window.session.close()
                window.autosave.stop()
                window.hide()
                window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def press(self, *keys: str) -> None:
        self.effort.entries += len(keys)
        super().press(*keys)

    def type(self, text: str, enter: bool = True) -> None:
        self.effort.entries += 1
        super().type(text, enter)

    def choose(self, name: str, title: str) -> None:
        self.effort.other_clicks += 2  # to open the list, and to choose
        super().choose(name, title)

    def pick(self, name: str, *variables: str) -> None:
        self.effort.other_clicks += len(variables)
        super().pick(name, *variables)

    def drop(self, data: object, place: object = (300, 200)) -> None:
        self.effort.other_clicks += 1
        super().drop(data, place)

    @contextmanager
    def answering(self, *answers: object) -> Iterator[list[str]]:
        self.effort.entries += sum(isinstance(answer, Path) for answer in answers)
        with super().answering(*answers) as said:
            yield said
