"""Modules that take a noticeable time to import, which the window should not wait for."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from threading import Thread

from PySide6.QtCore import QObject, QTimer


def import_when_idle(modules: Sequence[str], owner: QObject, then: Callable[[], object]) -> None:
    """Imports our modules one at a time, with a turn of the event loop before each."""

    def step() -> None:
        if modules:
            import_module(f"dagstudio.{modules[0]}")
            import_when_idle(modules[1:], owner, then)
        else:
            then()

    QTimer.singleShot(1, owner, step)


@cache
def import_in_background(importing: Callable[[], None]) -> Thread:
    thread = Thread(target=importing)
    thread.start()
    return thread


def plotting_library() -> None:
    import pyqtgraph  # noqa: F401
