"""Presenting a diagram, and exercises on it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from dagstudio.ui.command import Command, Menu

if TYPE_CHECKING:
    from dagstudio.ui.window import MainWindow


class Teaching:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window

    def commands(self) -> Iterator[Command | Menu | None]:
        yield from ()
