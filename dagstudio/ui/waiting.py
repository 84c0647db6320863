"""Work that the user waits for, without the window freezing."""

from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QBuffer, QEventLoop, QMetaObject, Qt, QTimer
from PySide6.QtGui import QImage, QImageReader
from PySide6.QtWidgets import QApplication, QProgressBar, QProgressDialog, QPushButton, QWidget

from dagstudio.graph import DagStudioError
from dagstudio.jobs.worker import Job, Worker
from dagstudio.progress import Progress
from dagstudio.ui.widgets import button, column, label, named, row

Result = TypeVar("Result")


class Cancelled(DagStudioError):
    def __str__(self) -> str:
        return "Cancelled."


def wait_for(
    parent: QWidget, worker: Worker, title: str, work: Callable[[], Result], patience: int = 400
) -> Result:
    """Returns the result or raises the failure. A dialog with Cancel appears after `patience` milliseconds."""
    loop, outcome = QEventLoop(), dict[str, Any]()

    def finish(key: str, value: Any) -> None:
        outcome.setdefault(key, value)
        loop.quit()

    worker.submit(
        loop, Job(work, lambda result: finish("result", result), lambda error: finish("error", error))
    )
    QTimer.singleShot(patience, loop, loop.quit)
    QApplication.setOverrideCursor(Qt.CursorShape.BusyCursor)
    loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    QApplication.restoreOverrideCursor()
    if not outcome:
        dialog = QProgressDialog("", "Cancel", 0, 0, parent)
        dialog.setLabel(label(title))
        dialog.setWindowTitle("DAG Studio")
        dialog.setWindowModality(Qt.WindowModality.WindowModal)
        dialog.canceled.connect(lambda: finish("error", Cancelled()))
        dialog.show()
        loop.exec()
        dialog.hide()
        dialog.deleteLater()
    worker.cancel(loop)
    if "result" not in outcome:
        raise outcome.get("error", Cancelled())
    return outcome["result"]


def decoded(picture: bytes) -> QImage:
    """A large picture takes a noticeable time, in which the window goes on painting."""
    from concurrent.futures import ThreadPoolExecutor

    buffer, loop = QBuffer(), QEventLoop()
    buffer.setData(picture)
    with ThreadPoolExecutor(1) as thread:
        image = thread.submit(QImageReader(buffer).read)  # Unlike `QImage.fromData`, it lets Python run.
        image.add_done_callback(
            lambda _: QMetaObject.invokeMethod(loop, "quit", Qt.ConnectionType.QueuedConnection)
        )
        loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    return image.result()


class BusyBar(QWidget):
    """What is being worked on, how far it is, and Cancel."""

    def __init__(self, cancel: Callable[[], object]) -> None:
        super().__init__()
        self._text, self._bar = label(muted=True), named(QProgressBar(textVisible=False), "Progress")
        self._bar.setFixedHeight(8)
        self.cancel: QPushButton = button("Cancel", cancel)
        self.setLayout(row(column(self._text, self._bar, spacing=2), self.cancel, margin=6))
        self.hide()

    def report(self, step: Progress) -> None:
        self._text.setText(f"{step.task}…")
        self._bar.setRange(0, 0 if step.share is None else 100)
        self._bar.setValue(round(100 * (step.share or 0)))
        self.show()
