"""Autosave. Each window keeps a copy of unsaved work, under a lock that dies with its process."""

import contextlib
import uuid
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer

from dagstudio import formats
from dagstudio.disk import write_bytes
from dagstudio.document import Document
from dagstudio.graph import DagStudioError
from dagstudio.ui.session import Session


def data_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))


class Slot:
    """One copy: the document, the path that it came from, and the lock."""

    def __init__(self, file: Path | None = None) -> None:
        self.file = file or data_folder() / "recovery" / f"{uuid.uuid4().hex}.dagstudio"
        self._origin = self.file.with_suffix(".origin")
        self._lock = QLockFile(str(self.file.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # A window may be open for weeks; only a dead owner frees it.

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def read(self) -> tuple[Document, Path | None]:
        origin = self._origin.read_text("utf-8", "surrogateescape") if self._origin.exists() else ""
        return formats.read(self.file), Path(origin) if origin else None

    def write(self, document: Document, origin: Path | None) -> None:
        self.file.parent.mkdir(0o700, parents=True, exist_ok=True)
        self.claim()
        write_bytes(self._origin, str(origin or "").encode("utf-8", "surrogateescape"))
        formats.write(document, self.file)

    def discard(self) -> None:
        with contextlib.suppress(OSError):
            self.file.unlink(missing_ok=True)
            self._origin.unlink(missing_ok=True)
        self._lock.unlock()


def abandoned() -> Iterator[Slot]:
    """The copies whose window is gone, now claimed."""
    for file in sorted((data_folder() / "recovery").glob("*.dagstudio")):
        if (slot := Slot(file)).claim():
            yield slot


class Autosave(QObject):
    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self.slot = session, Slot()
        self._warned = False
        self._timer = QTimer(self, singleShot=True, interval=1000)
        self._timer.timeout.connect(self.flush)
        session.changed.connect(self._schedule)
        session.saved.connect(self.flush)
        session.loaded.connect(self.flush)

    def _schedule(self) -> None:
        if not self._timer.isActive():  # Restarting it would put saving off for as long as the user works.
            self._timer.start()

    def flush(self) -> None:
        self._timer.stop()
        if not self._session.modified:
            self.slot.discard()
            return
        try:
            self.slot.write(self._session.document, self._session.path)
            self._warned = False
        except (DagStudioError, OSError) as error:
            if not self._warned:
                self._session.notified.emit(f"Autosave is failing, so save your work yourself. {error}")
            self._warned = True

    def stop(self) -> None:
        self._timer.stop()
        self.slot.discard()
