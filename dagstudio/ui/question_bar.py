"""The bar above the canvas that names the open question, and the commands on questions."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import get_args

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QMenu, QWidget

from dagstudio.graph import GraphError
from dagstudio.project import StudyQuestion, edits, questions
from dagstudio.project.question import Effect, effect_name, is_mediated
from dagstudio.ui.command import Command
from dagstudio.ui.picker import VariablePicker
from dagstudio.ui.session import Session
from dagstudio.ui.tabs import Tabs, tool_button
from dagstudio.ui.widgets import Choice, ask_for_text, column, holding, mnemonic_free, named, row

_ARROW_ROOM = 44
_MOST_LEVELS = 20  # of a variable that is offered for subgroups


class MediatorPicker(VariablePicker):
    def options(self) -> Iterable[str]:
        """The variables on a causal path. One that no longer is stays, so that it can be unticked."""
        try:
            question = self._session.causal.question
            offered = question.names(question.mediators & question.observed)
        except GraphError:
            offered = []
        return {*offered, *self._session.document.question.estimand.mediator}


class QuestionBar(QWidget):
    grew = Signal()  # by the line of mediators, which takes its room from the canvas

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.tabs = Tabs("Questions", self.open)
        self.tabs.tabBarDoubleClicked.connect(lambda place: self.rename() if place >= 0 else None)
        titles = {effect: effect_name(effect).capitalize() for effect in get_args(Effect)}
        self.effect = Choice("Effect", titles, self.set_effect)
        self.effect.view().setMinimumWidth(max(map(self._width_for, titles.values())))
        self.effect.setToolTip("The effect that this question asks for")
        self.mediators = named(MediatorPicker(session, "All mediators"), "Mediators")
        mediator_line = row(QLabel("The indirect paths pass through"), self.mediators)
        mediator_line.setStretch(1, 1)
        mediator_line.setContentsMargins(10, 0, 0, 2)
        self._mediator_line = holding(mediator_line)
        self.mediators.picked.connect(self._set_mediators)
        self.table_button = tool_button("All questions", "Show the table of questions", lambda: None)
        self._plus = tool_button("+", "New question", self._offer_questions)
        tabs_line = row(
            self.tabs,
            self._plus,
            None,
            self.effect,
            self.table_button,
            spacing=4,
        )
        layout = column(tabs_line, self._mediator_line, spacing=2)
        layout.setContentsMargins(0, 1, 4, 1)
        self.setLayout(layout)
        self._show_effect()
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        document, words = self._session.document, self._session.words
        in_full = [questions.title(one, words.name) for one in document.questions]
        self.tabs.display(questions.short_titles(document), document.open_question, in_full)
        self._show_effect()

    def _width_for(self, title: str) -> int:
        return self.effect.fontMetrics().horizontalAdvance(title) + _ARROW_ROOM

    def _show_effect(self) -> None:
        estimand = self._session.document.question.estimand
        self.effect.display(estimand.effect)
        # The longest title would take the tabs' room in every question.
        self.effect.setFixedWidth(self._width_for(self.effect.currentText()))
        self._mediator_line.setVisible(is_mediated(estimand.effect))
        self.mediators.display(estimand.mediator)

    def open(self, place: int) -> None:
        self._session.navigate(partial(questions.switch, place=place))

    def step(self, by: int) -> None:
        document = self._session.document
        self.open((document.open_question + by) % len(document.questions))

    def commands(self) -> Iterator[Command]:
        """The ways to start a question, for the Study menu."""
        yield Command("new_question", "&New question with another exposure", self.add, "Ctrl+K")
        yield Command("new_outcome", "New question with another &outcome", self.add_outcome)
        yield Command("new_subgroups", "New question by &subgroups…", self._offer_subgroups)

    def _offer_questions(self) -> None:
        menu = QMenu(self)
        menu.addAction("Another exposure", self.add)
        menu.addAction("Another outcome", self.add_outcome)
        self._list_subgroups(menu.addMenu("By subgroups of"))
        menu.addAction("A copy, to try another set or method", self.duplicate)
        self._pop_up(menu)

    def _offer_subgroups(self) -> None:
        menu = QMenu(self)
        self._list_subgroups(menu)
        self._pop_up(menu)

    def _pop_up(self, menu: QMenu) -> None:
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(self._plus.mapToGlobal(self._plus.rect().bottomLeft()))

    def _list_subgroups(self, menu: QMenu) -> None:
        document, data = self._session.document, self._session.data
        columns = data.description.columns if data.description else ()
        discrete = {one.name for one in columns if one.distinct and 1 < one.distinct <= _MOST_LEVELS}
        graph, structure = document.graph, document.graph.structure
        later = structure.decode(structure.descendants(structure.encode(graph.roles.exposures)))
        unfit = {*later, *graph.roles.exposures, *graph.roles.outcomes, *graph.roles.selected}
        names = [name for name, title in data.bound.items() if title in discrete and name not in unfit]
        for name in sorted(names, key=lambda name: document.caption(name).casefold()):
            question = questions.in_subgroups(document.question, name)
            menu.addAction(mnemonic_free(self._session.words.name(name)), partial(self._ask, question))
        if not names:
            reason = (
                "No variable with a few levels precedes the exposure" if columns else "Open the data first"
            )
            menu.addAction(reason).setEnabled(False)

    def _ask(self, question: StudyQuestion) -> None:
        self._session.edit("New question", partial(questions.add, question=question))

    def add(self) -> None:
        self._ask(questions.like(self._session.document.question))

    def add_outcome(self) -> None:
        self._ask(questions.for_outcome(self._session.document.question))

    def duplicate(self) -> None:
        self._session.edit("Duplicate the question", questions.duplicate)

    def rename(self) -> None:
        prompt = "Its name, or nothing to call it after its exposure and outcome:"
        name = ask_for_text(self, "Name the question", prompt, self._session.document.question.name)
        if name is not None:
            self._session.edit(
                "Name the question", partial(edits.update_question, name=edits.tidy_name(name))
            )

    def remove(self) -> None:
        self._session.edit(
            "Delete the question", lambda document: questions.remove(document, document.open_question)
        )

    def set_effect(self, effect: Effect) -> None:
        was_hidden = self._mediator_line.isHidden()
        self._session.edit("Change the effect", partial(questions.asking_for, effect=effect))
        if was_hidden and not self._mediator_line.isHidden():
            self.grew.emit()

    def choose_mediators(self) -> None:
        if not is_mediated(self._session.document.question.estimand.effect):
            self.set_effect("natural-indirect")
        self.mediators.click()

    def _set_mediators(self) -> None:
        self._session.edit("Choose the mediators", partial(questions.through, mediators=self.mediators.names))
