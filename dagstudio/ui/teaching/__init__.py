"""Presenting a diagram, exercises on it, and its lesson."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from dagstudio.graph import DagStudioError
from dagstudio.project import Document
from dagstudio.project.assignment import Assignment
from dagstudio.ui.command import Command, Menu
from dagstudio.ui.session import Session

if TYPE_CHECKING:
    from dagstudio.ui.window import MainWindow


class Teaching:
    """Its pages are imported on first use, to keep them out of the start-up."""

    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        window.session.loaded.connect(self._open_handout)

    def commands(self) -> Iterator[Command | Menu | None]:
        window = self._window
        session, lesson = window.session, window.lesson

        def drawn() -> bool:
            return bool(session.document.nodes) and session.view is None

        yield Command("present", "&Present", self.present, "F5", drawn)
        yield Command("add_slide", "Add a &slide…", self.add_slide, "Ctrl+F5", drawn)
        yield Command("slides", "&All slides…", self.list_slides)
        yield None
        yield Command(
            "exercise", "&Exercises on this diagram", partial(self.exercise, Assignment()), "", drawn
        )
        yield Command("exercise_random", "Exercises on &random diagrams", partial(self.exercise, None))
        yield Command("hand_out", "&Hand out an exercise…", self._hand_out_the_first, "", drawn)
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
        from dagstudio.ui.teaching.presentation import Presentation
        from dagstudio.ui.teaching.slides import current_slide

        window, session = self._window, self._window.session
        for earlier in window.findChildren(Presentation):
            earlier.close()
        slides = session.document.diagram.slides or (current_slide(window.canvas),)
        Presentation(window, window.canvas, slides).start(place)

    def add_slide(self) -> None:
        from dagstudio.ui.teaching.slides import add_slide

        add_slide(self._window.canvas)

    def list_slides(self) -> None:
        from dagstudio.ui.teaching.slides import SlideList

        window = self._window
        slides = window.findChild(SlideList)
        if slides is None:
            slides = SlideList(window.canvas, self.present)
            slides.addActions([window.menus.actions[key] for key in ("undo", "redo")])
        slides.show()
        slides.activateWindow()

    def exercise(self, first: Assignment | None) -> None:
        from dagstudio.ui.teaching.exercise_page import ExercisePage

        page = ExercisePage(self._window, self._window.canvas, first)
        page.handed_out.connect(partial(self._hand_out, speaker=page.session))
        page.cover()
        page.stage.setFocus()

    def _open_handout(self) -> None:
        """Behind the exercise it is an ordinary diagram, which the student may go on to edit and save."""
        session = self._window.session
        if assignment := session.document.exercise:
            self.exercise(assignment)
            session.amend(partial(replace, exercise=None))

    def _hand_out_the_first(self) -> None:
        from dagstudio.present.exercises import exercise_sheet, handout

        session = self._window.session
        try:
            exercise_sheet("set", 1, session.document)
        except DagStudioError as error:
            session.notified.emit(str(error))
        else:
            self._hand_out(handout(session.document, "set", 1), session)

    def _hand_out(self, handout: Document, speaker: Session) -> None:
        if path := self._window.files.save_copy(handout, "Hand out an exercise", "Exercise"):
            speaker.notified.emit(f"Saved “{path.name}”. It opens as this exercise.")
