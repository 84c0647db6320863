"""Autosave. Each window keeps a copy of unsaved work, under a lock that dies with its process."""

import contextlib
import json
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer

from dagstudio import formats
from dagstudio.disk import write_bytes
from dagstudio.graph import DagStudioError
from dagstudio.project import Document
from dagstudio.ui.session import Origin, Session


def data_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))


class Work(NamedTuple):
    document: Document
    origin: Origin | None = None
    typing: str | None = None  # model text that is not in the document


class Slot:
    """One copy: the document, what else the window knew of it, and the lock."""

    def __init__(self, file: Path | None = None) -> None:
        self.file = file or data_folder() / "recovery" / f"{uuid.uuid4().hex}.dagstudio"
        self._context = self.file.with_suffix(".json")
        self._lock = QLockFile(str(self.file.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # A window may be open for weeks; only a dead owner frees it.

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def read(self) -> Work:
        document = formats.read(self.file)
        if not self._context.exists():
            return Work(document)
        origin, typing = json.loads(self._context.read_text("ascii"))
        return Work(document, msgspec.convert(origin, Origin | None), typing)

    def write(self, work: Work) -> None:
        self.file.parent.mkdir(0o700, parents=True, exist_ok=True)
        self.claim()
        write_bytes(self._context, json.dumps([work.origin, work.typing]).encode())
        formats.write(work.document, self.file)

    def discard(self) -> None:
        with contextlib.suppress(OSError):
            self.file.unlink(missing_ok=True)
            self._context.unlink(missing_ok=True)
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
        session.typed.connect(self._schedule)
        session.saved.connect(self.flush)
        session.loaded.connect(self.flush)

    def _schedule(self) -> None:
        if not self._timer.isActive():  # Restarting it would put saving off for as long as the user works.
            self._timer.start()

    def flush(self) -> None:
        self._timer.stop()
        session = self._session
        if not session.modified and session.unapplied_text is None:
            self.slot.discard()
            return
        try:
            self.slot.write(Work(session.document, session.origin, session.unapplied_text))
            self._warned = False
        except (DagStudioError, OSError) as error:
            if not self._warned:
                self._session.notified.emit(f"Autosave is failing, so save your work yourself. {error}")
            self._warned = True

    def stop(self) -> None:
        self._timer.stop()
        self.slot.discard()
