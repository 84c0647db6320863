"""The Study menu's ways into Ask, and into bounds."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QPushButton

from dagstudio.project import edits
from dagstudio.project.settings import revised
from dagstudio.ui.command import Command

if TYPE_CHECKING:
    from dagstudio.ui.window import MainWindow

ADD_DATA = "Add data"


def _show_topic(window: "MainWindow", task: str, topic: str) -> None:
    from dagstudio.ui.panels.live_panel import LivePanel  # The first frame does not wait for the panels.

    window.show_task(task)
    if isinstance(panel := window.tasks.panel(task), LivePanel):
        titles = [panel.topics.tabText(place) for place in range(panel.topics.count())]
        panel.topics.setCurrentIndex(titles.index(topic))


def _add_source(window: "MainWindow") -> None:
    _show_topic(window, "Identify", "Ask")
    if button := window.tasks.panel("Identify").findChild(QPushButton, ADD_DATA):
        button.animateClick()  # By then the topic is laid out, so the list opens under its button.


def _toggle_bounds(window: "MainWindow") -> None:
    settings = window.session.document.question.settings
    change = partial(edits.update_question, settings=revised(settings, bounds=not settings.bounds))
    if window.session.edit("Hide bounds" if settings.bounds else "Give bounds", change):
        _show_topic(window, "Estimate", "Effect")


def asking_commands(window: "MainWindow") -> Iterator[Command]:
    session = window.session
    yield Command("ask", "Ask for a formula", partial(_show_topic, window, "Identify", "Ask"))
    yield Command("add_source", "Add data at hand…", partial(_add_source, window))
    yield Command(
        "bounds",
        "Give bounds",
        partial(_toggle_bounds, window),
        checked=lambda: session.document.question.settings.bounds,
    )
