"""Presenting a diagram, exercises on it, and its lesson."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from dagstudio.present.exercises import Topic
from dagstudio.ui.command import Command, Menu
from dagstudio.ui.teaching.exercise_page import ExercisePage
from dagstudio.ui.teaching.presentation import Presentation
from dagstudio.ui.teaching.views import ViewList, current_view, save_view

if TYPE_CHECKING:
    from dagstudio.ui.window import MainWindow


class Teaching:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window

    def commands(self) -> Iterator[Command | Menu | None]:
        window = self._window
        session, lesson = window.session, window.lesson

        def drawn() -> bool:
            return bool(session.document.nodes) and session.view is None

        yield Command("present", "&Present", self.present, "F5", drawn)
        yield Command("save_view", "&Save this view…", partial(save_view, window.canvas), "Ctrl+F5", drawn)
        yield Command("saved_views", "Saved &views…", self.list_views)
        yield None
        yield Command(
            "exercise_set", "Exercise: pick an &adjustment set", partial(self.exercise, "set"), "", drawn
        )
        yield Command(
            "exercise_path", "Exercise: is the path &open?", partial(self.exercise, "path"), "", drawn
        )
        yield Command(
            "exercise_random", "Exercises on &random diagrams", partial(self.exercise, "set", False)
        )
        yield None
        yield Command(
            "show_lesson",
            "Show the &lesson",
            lesson.toggle,
            enabled=lambda: session.document.lesson,
            checked=lambda: not lesson.isHidden(),
        )
        yield Command("edit_lesson", "&Write the lesson…", lesson.edit)
        lesson.shown_or_hidden.connect(lambda: window.menus.refresh())

    def present(self, place: int = 0) -> None:
        window, session = self._window, self._window.session
        for earlier in window.findChildren(Presentation):
            earlier.close()
        views = session.document.diagram.views or (current_view(window.canvas),)
        Presentation(window, session.document, views, session.theme).start(place)

    def list_views(self) -> None:
        window = self._window
        views = window.findChild(ViewList)
        if views is None:
            views = ViewList(window.canvas, self.present)
            views.addActions([window.menus.actions[key] for key in ("undo", "redo")])
        views.show()
        views.activateWindow()

    def exercise(self, topic: Topic, own: bool = True) -> None:
        session = self._window.session
        page = ExercisePage(self._window, session.document, session.theme, topic, own)
        page.cover()
        page.stage.setFocus()
