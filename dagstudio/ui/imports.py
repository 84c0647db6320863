"""Libraries that take a noticeable time to import, which the window should not wait for."""

from collections.abc import Callable
from functools import cache
from threading import Thread


@cache
def import_in_background(importing: Callable[[], None]) -> Thread:
    thread = Thread(target=importing)
    thread.start()
    return thread


def plotting_library() -> None:
    import pyqtgraph  # noqa: F401
