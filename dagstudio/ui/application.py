"""Starting the editor."""

import contextlib
import gc
import logging
import os
import signal
import sys
from functools import partial
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QObject, QSettings, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from dagstudio.graph import DagStudioError
from dagstudio.ui import recovery, style
from dagstudio.ui.files import examples
from dagstudio.ui.imports import import_in_background, likely_needs
from dagstudio.ui.widgets import ask
from dagstudio.ui.window import MainWindow

_NO_DISPLAY = (
    "The editor needs a display, and there is none. Commands such as `dagstudio analyze` work without one."
)
_WARM_UP_DELAY = 500  # milliseconds, in which the first panel fills


def run(path: Path | None) -> int:
    application = start_qt()
    start_log()
    open_windows(path)
    if sys.platform == "darwin":
        application.installEventFilter(_FinderFiles(application))
    sys.excepthook = report_fault
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Autosave has the work; Python's handler would never run.
    settle_in(application)
    return application.exec()


def settle_in(application: QApplication) -> None:
    """Keeps the window responsive from here on."""
    gc.freeze()  # No later collection need walk through the modules and the window.
    gc.enable()
    # Each of Qt's many calls into Python waits this long for a thread that is importing. The default is 5 ms.
    sys.setswitchinterval(0.0002)
    QTimer.singleShot(_WARM_UP_DELAY, application, partial(import_in_background, likely_needs))


def _open_windows() -> list[MainWindow]:
    return [one for one in QApplication.topLevelWidgets() if isinstance(one, MainWindow) and one.isVisible()]


class _FinderFiles(QObject):
    """macOS names a double-clicked file in an event, not on the command line."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file() not in sys.argv:
            _open_windows()[0].files.accept_drop(Path(event.file()))
        return False


def start_qt() -> QApplication:
    if sys.platform == "linux" and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    ):
        raise DagStudioError(_NO_DISPLAY)
    said: list[str] = []

    def instead_of_aborting(kind: QtMsgType, _: object, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            reasons = "\n".join(f"  {line}" for line in said)
            advice = "Check that the display is running. `python packaging/launch.py` installs the libraries that Qt needs."
            print(f"dagstudio: Qt could not open a window.\n{reasons}\n{advice}", file=sys.stderr, flush=True)
            os._exit(1)
        said.append(message.strip())

    qInstallMessageHandler(instead_of_aborting)
    existing = QApplication.instance()
    arguments = ["dagstudio", "-style", "Fusion"]  # `setStyle` would build Python's many classes for QStyle.
    application = existing if isinstance(existing, QApplication) else QApplication(arguments)
    qInstallMessageHandler(None)  # type: ignore[arg-type,unused-ignore]
    application.setOrganizationName("dagstudio")
    application.setApplicationName("dagstudio")
    application.setDesktopFileName("dagstudio")
    QIcon.setThemeSearchPaths([":/icons"])  # Looking through a Linux desktop's icons can take 60 ms.
    application.setWindowIcon(style.icon("dagstudio"))
    return application


def open_windows(path: Path | None) -> list[MainWindow]:
    """One for each piece of recovered work, and one for the file, unless it is among those."""
    windows = []
    for slot in recovery.abandoned():
        try:
            work = slot.read()
        except (DagStudioError, OSError):
            continue  # Perhaps from a newer version, which can still recover it.
        windows.append(window := MainWindow())
        window.autosave.slot = slot
        window.session.load(work.document, work.origin, modified=True)
        window.show()
        if work.typing is not None:
            window.docks["Model text"].show()
            window.model_text.restore(work.typing)
        window.session.notified.emit(
            "This is unsaved work, recovered from a window that did not close properly."
        )
    if not windows or (path and path.absolute() not in [window.session.path for window in windows]):
        windows.append(window := MainWindow())
        window.tasks.waits_for_a_frame = True
        if path is None and not QSettings().contains("geometry"):
            window.files.open(examples()[0], as_example=True)
        window.show()
        if path:
            QTimer.singleShot(0, window, partial(window.files.accept_drop, path))
    return windows


def report_fault(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """An unexpected exception costs no work: the document is immutable, and is saved first."""
    logging.getLogger("dagstudio").error("Unexpected error", exc_info=(kind, error, trace))
    windows = _open_windows()
    for window in windows:
        window.autosave.flush()
    if windows and not QApplication.activeModalWidget():  # A fault that repeats must not pile up dialogs.
        message = f"Something went wrong inside DAG Studio ({kind.__name__}). Your work is still open.\n\nThe details are in {log_file()}."
        ask(QApplication.activeWindow() or windows[0], message)


def log_file() -> Path:
    return recovery.data_folder() / "dagstudio.log"


def start_log() -> None:
    logging.raiseExceptions = False  # A full disk must not turn one fault into two.
    with contextlib.suppress(OSError):
        log_file().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_file(), maxBytes=1_000_000, backupCount=1, encoding="utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        logging.getLogger("dagstudio").addHandler(handler)
