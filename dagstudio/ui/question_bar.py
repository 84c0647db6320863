"""The bar above the canvas that names the open question, and the commands on questions."""

from functools import partial

from PySide6.QtWidgets import QWidget

from dagstudio.project import edits, questions
from dagstudio.project.question import Effect
from dagstudio.project.settings import revised
from dagstudio.ui.session import Session
from dagstudio.ui.tabs import Tabs, tool_button
from dagstudio.ui.widgets import Choice, ask_for_text, row


class QuestionBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.tabs = Tabs("Questions", self.open)
        self.tabs.tabBarDoubleClicked.connect(lambda place: self.rename() if place >= 0 else None)
        self.effect = Choice("Effect", {"total": "Total", "direct": "Direct"}, self.set_effect)
        self.effect.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.effect.setToolTip("The effect that this question asks for")
        self.table_button = tool_button("All questions", "Show the table of questions", lambda: None)
        layout = row(
            self.tabs,
            tool_button("+", "New question", self.add),
            None,
            self.effect,
            self.table_button,
            spacing=4,
        )
        layout.setContentsMargins(0, 1, 4, 1)
        self.setLayout(layout)
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        document, words = self._session.document, self._session.words
        in_full = [questions.title(one, words.name) for one in document.questions]
        self.tabs.display(questions.short_titles(document), document.open_question, in_full)
        self.effect.display(document.question.estimand.effect)

    def open(self, place: int) -> None:
        self._session.navigate(partial(questions.switch, place=place))

    def step(self, by: int) -> None:
        document = self._session.document
        self.open((document.open_question + by) % len(document.questions))

    def add(self) -> None:
        self._session.edit(
            "New question", lambda document: questions.add(document, questions.like(document.question))
        )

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
        estimand = revised(self._session.document.question.estimand, effect=effect)
        self._session.edit("Change the effect", partial(edits.update_question, estimand=estimand))
