"""Exercises: the student answers on a bare copy of a diagram, and then sees why."""

import random
from collections.abc import Hashable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QLabel, QMainWindow, QScrollArea, QSpinBox, QWidget

from dagstudio.causal.exercises import mark_set
from dagstudio.graph import DagStudioError
from dagstudio.jobs.worker import Job
from dagstudio.present.actions import Edit
from dagstudio.present.exercises import Sheet, exercise_sheet, handout, path_reasons, prompt, set_reasons
from dagstudio.present.rows import Row
from dagstudio.present.words import Words, shortened
from dagstudio.project import Document, edits
from dagstudio.project.assignment import LAST_NUMBER, Assignment, Topic
from dagstudio.ui.canvas.legend import LegendStrip
from dagstudio.ui.canvas.view import Canvas
from dagstudio.ui.style import tone_colour
from dagstudio.ui.teaching.cover import Cover
from dagstudio.ui.teaching.reasons import Reasons
from dagstudio.ui.teaching.stage import Stage
from dagstudio.ui.turns import drop_turns, in_turns
from dagstudio.ui.widgets import Choice, button, column, holding, label, mnemonic_free, named, row

TOPICS: dict[Topic, str] = {"set": "Pick an adjustment set", "path": "Is the path open?"}
_SOURCES = {True: "On this diagram", False: "On a random diagram"}
_SIDE_SHARE = 0.37  # of the width
_LINES = 38  # The text is as tall as the window divided by this, so that a projector shows it to the room.


class ExercisePage(Cover):
    handed_out = Signal(object)  # a `Document` to save for the students

    def __init__(self, window: QMainWindow, editor: Canvas, first: Assignment | None) -> None:
        """Without a `first` exercise on the document, it sets them on random diagrams."""
        super().__init__(window)
        self._document, self._worker = editor.session.document, editor.session.worker
        self._drawn = editor.diagram.geometry
        self.sheet: Sheet | None = None
        self._answered: Document | None = None  # what the canvas showed when the answer was given
        self._was_right = False
        self._results: dict[Hashable, bool] = {}
        self.stage = Stage(self, editor.session.theme)
        self.session = self.stage.session
        self._legend = LegendStrip(self.session)
        self._legend.hide()
        header, self._side = self._build_header(), self._build_side()
        self.setLayout(column(header, row(self.stage, self._side, spacing=0), self._legend, spacing=0))
        self._topic.display(first.topic if first else "set")
        self._source.display(first is not None)
        self.stage.chosen.connect(self._toggle)
        self.session.changed.connect(self._show_choice)
        if first is None:
            self._start_series()
        else:  # Building the page and drawing a study's diagram are too much for one turn.
            self._pose(None, Row(""))
            in_turns(self, partial(self._start_series, first.number))

    def _build_header(self) -> QWidget:
        self._topic = Choice("Kind of exercise", TOPICS, lambda _: self._ask())
        self._source = Choice("Diagram to practise on", _SOURCES, lambda _: self._start_series())
        for choice in (self._topic, self._source):
            choice.setMinimumContentsLength(18)
        self.number = named(QSpinBox(minimum=1, maximum=LAST_NUMBER), "Exercise number")
        self.number.setWrapping(True)
        self.number.setKeyboardTracking(False)
        self.number.setPrefix("No. ")
        self.number.setToolTip("The same number always gives the same exercise.")
        self.number.valueChanged.connect(self._ask)
        self.score = named(QLabel(), "Score")
        self._hand_out = button("Hand out…", self._emit_handout)
        self._hand_out.setToolTip("Save a file that opens as this exercise, without your notes or slides.")
        leave = button("Back to the editor", self.leave)
        return holding(
            row(
                self._topic,
                self._source,
                self.number,
                None,
                self.score,
                self._hand_out,
                leave,
                margin=8,
                spacing=12,
            )
        )

    def _build_side(self) -> QWidget:
        self.prompt, self._detail, self.result, self._summary = label(), label(), label(), label()
        for heading in (self.prompt, self.result):
            heading.setObjectName("heading")
        self.variables = QScrollArea(widgetResizable=True)
        self.variables.setFrameShape(QFrame.Shape.NoFrame)
        self.variables.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._boxes: dict[str, QCheckBox] = {}
        self.reasons = Reasons()
        self.reasons.picked.connect(self._illustrate)
        self._check = button("", lambda: self._answer_set(self.session.document.graph.roles.adjusted))
        self._no_set = button("No set exists", partial(self._answer_set, None))
        self._open = button("Open", partial(self._answer_path, True))
        self._closed = button("Closed", partial(self._answer_path, False))
        self._next = button("Next exercise", self.number.stepUp)
        self._again = button("Try again", self._try_again)
        answers = (self._check, self._no_set, self._open, self._closed)
        for one in (*answers, self._again, self._next):
            one.setMinimumHeight(42)
            one.setAutoDefault(True)  # Enter then presses the button that has the focus.
        # Next is far from the answers, or a double click would skip the reasons.
        parts = (
            self.prompt,
            self._detail,
            row(*answers),
            self.variables,
            self.result,
            self._summary,
            self.reasons,
        )
        layout = column(*parts, None, row(self._again, self._next), margin=14, spacing=10)
        for stretched in (self.variables, self.reasons):
            layout.setStretchFactor(stretched, 1)
        return holding(layout)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._size_text()

    def _size_text(self) -> None:
        """A study's own diagram has too many names, or too long, for a projector's type."""
        document = self.session.document
        words = (word for name in document.nodes for word in document.caption(name).split())
        is_crowded = len(document.nodes) > 15 or max(map(len, words), default=0) > 30
        size = round(min(self.height(), self.width() * 9 / 16) / _LINES * (0.75 if is_crowded else 1))
        self._side.setFixedWidth(round(self.width() * _SIDE_SHARE))
        self._side.setStyleSheet(
            f"QLabel, QCheckBox, QPushButton {{ font-size: {size}px }}"
            f"#heading {{ font-size: {round(1.15 * size)}px; font-weight: bold }}"
        )

    def _emit_handout(self) -> None:
        self.handed_out.emit(handout(self._document, self._topic.value, self.number.value()))

    def _start_series(self, number: int = 1) -> None:
        with QSignalBlocker(self.number):
            self.number.setValue(number if self._source.value else random.randint(1, LAST_NUMBER))
        self._ask()

    def _ask(self) -> None:
        self._worker.cancel(self)
        self.stage.setFocus()
        make = partial(exercise_sheet, self._topic.value, self.number.value())
        if not self._source.value:  # Laying a diagram out would freeze the window.
            self._pose(None, Row("Drawing a diagram…"))
            self._worker.submit(self, Job(partial(make, None), self._set, self._refuse))
            return
        try:
            sheet = make(self._document)
        except DagStudioError as error:
            self._refuse(error)
        else:
            self._set(sheet)

    def _set(self, sheet: Sheet) -> None:
        self._pose(sheet, prompt(sheet.exercise, Words(sheet.document.labels)))

    def _refuse(self, error: Exception) -> None:
        advice = f" Choose “{_SOURCES[False]}” above." if self._source.value else ""
        self._pose(None, Row("This diagram has no such exercise.", f"{error}{advice}"))

    def _pose(self, sheet: Sheet | None, asked: Row) -> None:
        self.sheet, self._answered = sheet, None
        self.session.conceal(True)
        if sheet and self._source.value:
            self.stage.diagram.start_from(self._drawn)
        self.session.load(sheet.document if sheet else Document())
        self.session.set_backdrop(asked.spotlight)
        self.prompt.setText(asked.text)
        self._detail.setText(asked.detail)
        self._size_text()
        self._list_variables()
        self._show_controls()

    def _try_again(self) -> None:
        """The student's set stays, to be mended."""
        if self.sheet and self._answered:
            chosen = self._answered.graph.roles.adjusted
            self.stage.setFocus()
            self._set(self.sheet)
            self.session.navigate(partial(edits.adjust_for, names=chosen))

    @property
    def _picking(self) -> bool:
        return self.sheet is not None and self.sheet.exercise.path is None and self._answered is None

    def _show_controls(self) -> None:
        answered, on_path = self._answered is not None, bool(self.sheet and self.sheet.exercise.path)
        for widgets, shown in (
            ((self._check, self._no_set, self.variables), self._picking),
            ((self._open, self._closed), on_path and not answered),
            ((self._next, self.result, self.reasons, self._legend), answered),
            ((self._again,), answered and not on_path and not self._was_right),
            (
                (self._hand_out,),
                self._source.value and self.sheet is not None and not self._document.exercise,
            ),
            ((self.score,), bool(self._results)),
            ((self._summary,), answered and self._summary.text() != ""),
            ((self._detail,), on_path or not answered),
        ):
            for widget in widgets:
                widget.setVisible(shown)
        results = self._results.values()
        self.score.setText(f"Right first time: {sum(results)} of {len(results)}")

    def _list_variables(self) -> None:
        graph, words = self.session.document.graph, self.session.words
        usable = set(graph.nodes).difference(*graph.roles)
        self._boxes = {}
        for name in sorted(usable, key=lambda name: words.label(name).casefold()):
            box = self._boxes[name] = QCheckBox(mnemonic_free(shortened(words.label(name), 38)))
            box.clicked.connect(lambda _=False, name=name: self._toggle(frozenset([name])))
        self.variables.setWidget(holding(column(*self._boxes.values(), None, margin=2)))
        self._show_choice()

    def _show_choice(self) -> None:
        adjusted = self.session.document.graph.roles.adjusted
        self._check.setText(f"Check my set of {len(adjusted)}" if adjusted else "Adjust for nothing")
        for name, box in self._boxes.items():
            box.setChecked(name in adjusted)

    def _toggle(self, names: frozenset[str]) -> None:
        if not self._picking:
            return
        roles, called = self.session.document.graph.roles, self.session.words.names(names)
        if names & roles.latent:
            self.session.notified.emit(f"{called} is unobserved, so it cannot be adjusted for.")
        elif names & roles.selected:
            self.session.notified.emit(f"The sample is already selected on {called}.")
        else:
            self.stage.toggle(names)

    def _answer_set(self, chosen: frozenset[str] | None) -> None:
        if self.sheet:
            question = self.sheet.exercise.question
            marking = mark_set(question, chosen)
            self.session.navigate(partial(edits.adjust_for, names=chosen or ()))
            self._reveal(marking.right, set_reasons(question, chosen, marking, self.session.words))

    def _answer_path(self, said_open: bool) -> None:
        if self.sheet and (path := self.sheet.exercise.path):
            reasons = path_reasons(self.sheet.exercise.question, path, said_open, self.session.words)
            self._reveal(said_open == path.open, reasons)

    def _reveal(self, right: bool, rows: list[Row]) -> None:
        if self.sheet:  # Only the first try counts, though a small diagram repeats its exercises.
            exercise = self.sheet.exercise
            self._results.setdefault(
                (exercise.question.graph, exercise.path and tuple(exercise.path.edges)), right
            )
        self._answered, self._was_right = self.session.document, right
        result, *reasons = rows
        self.result.setText(f"{result.tone} {result.text}")
        self.result.setStyleSheet(f"color: {tone_colour(result.tone, self.session.theme)}")
        self._summary.setText(result.detail)
        self.reasons.fill(reasons, self.session.theme)
        self.session.set_backdrop(None)
        self.session.conceal(False)
        self.stage.setFocus()  # or it would pass from the hidden button to whatever comes next
        self._show_controls()
        self._illustrate(reasons[0])

    def _illustrate(self, reason: Row) -> None:
        if (answered := self._answered) is None:
            return
        change = next((action.change for action in reason.actions if isinstance(action, Edit)), None)
        self.session.navigate(lambda _: change(answered) if change else answered)
        self.session.light(reason.spotlight)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.leave()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not event.isAutoRepeat():
            if self._answered is not None:
                (self._again if self._again.isVisible() else self._next).click()
            elif self._picking and self.session.document.graph.roles.adjusted:
                self._check.click()

    def leave(self) -> None:
        self._worker.cancel(self)
        drop_turns(self)
        self.session.close()
        self.uncover()
