"""Modules that take a noticeable time to import, which the window should not wait for."""

import gc
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from threading import Thread

from PySide6.QtCore import QObject, QTimer

from dagstudio.causal.asking.query import read_query
from dagstudio.jobs import work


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
    def run() -> None:
        importing()
        if gc.get_freeze_count():  # The editor has started, and its collections need not walk through these.
            gc.freeze()

    thread = Thread(target=run)
    thread.start()
    return thread


def likely_needs() -> None:
    """What the model text, Ask and the menus of Estimate and Discover would otherwise stop the window for."""
    import dagstudio.formats.dagitty  # noqa: F401

    read_query("P(y)")
    import_in_background(work.import_method_tables)


def plotting_library() -> None:
    import pyqtgraph  # noqa: F401
