"""The dialog that describes one distribution at hand."""

from collections.abc import Callable, Iterable
from enum import Enum

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QWidget

from dagstudio.causal.asking.query import Query, read_query
from dagstudio.causal.asking.templates import events
from dagstudio.graph import DagStudioError, QuestionError, union
from dagstudio.present.asking import source_text
from dagstudio.project import Document, studies
from dagstudio.ui.picker import VariablePicker
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import Choice, column, form, label


class Who(Enum):
    TARGET = "The target population"
    SAMPLE = "A selected sample of it"
    ELSEWHERE = "Another population"


class PlainPicker(VariablePicker):
    """It offers no selected variables: they are marks, and nothing that a study measures."""

    def options(self) -> Iterable[str]:
        document = self._session.document
        return document.nodes - document.graph.roles.selected


class SourceDialog(QDialog):
    """`result_for` gives the document, with any new mark drawn, and the distribution in it."""

    def __init__(self, parent: QWidget, session: Session, text: str, who: Who = Who.TARGET) -> None:
        super().__init__(parent)
        self.setWindowTitle("Data at hand")
        self._session, self._is_typed = session, False
        self._measured, self._set, self._strata, self._marked = pickers = [
            PlainPicker(session, nothing)
            for nothing in ("Choose", "Nothing: it only observed", "None", "Choose")
        ]
        self._who = Choice("Who was studied", {one: one.value for one in Who}, lambda _: self._composed())
        self._who.display(who)
        self._marks: tuple[str, ...] = ()  # They were in the text, and stay until other variables are chosen.
        self._notation, self._summary, self._marked_title = QLineEdit(text), label(muted=True), label()
        self._form = form(
            {"It measured": self._measured, "It randomised": self._set, "Who was studied": self._who}
        )
        self._form.addRow(self._marked_title, self._marked)
        self._marked_title.setWordWrap(False)
        for title, field in (("Only within levels of", self._strata), ("In notation", self._notation)):
            self._form.addRow(title, field)
            field.setAccessibleName(title)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        self._ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        for picker in pickers:
            picker.setAutoDefault(False)
            picker.picked.connect(self._composed)
        self._marked.picked.connect(self._forget_marks)
        self._who.activated.connect(self._forget_marks)
        self._notation.textEdited.connect(self._typed)
        self.setLayout(column(self._form, self._summary, None, buttons, margin=12))
        self.setMinimumSize(520, 270)
        self._typed()
        if who is not Who.TARGET and not self._marks:
            self._who.display(who)
            self._composed()

    def _forget_marks(self) -> None:
        self._marks = ()
        self._composed()

    def _typed(self) -> None:
        self._is_typed = True
        graph = self._session.document.graph
        if query := self._checked():
            query = query.in_one_world() or query
            of, done, given = ({one.variable for one in side} for side in (query.of, query.done, query.given))
            self._marks = tuple(sorted(given & graph.roles.selected))
            structure, marks = graph.structure, graph.structure.encode(self._marks)
            causes, effects = union(structure.parents, marks), union(structure.children, marks)
            self._who.display(Who.SAMPLE if causes else Who.ELSEWHERE if marks else Who.TARGET)
            shown = (of, done, given, structure.decode(causes or effects))
            for picker, names in zip(
                (self._measured, self._set, self._strata, self._marked), shown, strict=True
            ):
                picker.display(names)
        self._show_marked()

    def _composed(self) -> None:
        self._is_typed = False
        query = self._checked()
        self._notation.setText(str(query) if query else "")
        self._notation.setCursorPosition(0)
        self._show_marked()

    def _show_marked(self) -> None:
        title = "Selection depends on" if self._who.value is Who.SAMPLE else "It differs at"
        self._marked_title.setText(title)
        self._marked.setAccessibleName(title)
        self._form.setRowVisible(self._marked, self._who.value is not Who.TARGET)

    def _checked(self) -> Query | None:
        current = self._session.document
        try:
            document, query = self.result_for(current)
        except DagStudioError as error:
            self._summary.setText(str(error))
            self._ok.setEnabled(False)
            return None
        drawn = "".join(f" “{name}” will be drawn in the diagram." for name in document.nodes - current.nodes)
        self._summary.setText(f"{source_text(query, document.graph, self._session.words, 12)}.{drawn}")
        self._ok.setEnabled(True)
        return query

    def result_for(self, document: Document) -> tuple[Document, Query]:
        if self._is_typed:
            return document, read_query(self._notation.text(), document.graph)
        done, marks = set(self._set.names), self._marks
        strata = set(self._strata.names) - done
        if not (measured := set(self._measured.names) - done - strata):
            raise QuestionError("Choose the variables that it measured.")
        if self._who.value is not Who.TARGET and not marks:
            is_sample = self._who.value is Who.SAMPLE
            if not self._marked.names:
                lacking = "that selection depends on" if is_sample else "that come about differently there"
                raise QuestionError(f"Choose the variables {lacking}.")
            document, mark = studies.marked(document, self._marked.names, is_sample)
            marks = (mark,)
        return document, Query(events(measured), events(done), events(strata) + events(marks))


def described(
    parent: QWidget, session: Session, text: str, who: Who = Who.TARGET
) -> Callable[[Document], tuple[Document, Query]] | None:
    """None for Cancel. The result can be used until control returns to the event loop."""
    dialog = SourceDialog(parent, session, text, who)
    accepted = dialog.exec()
    dialog.deleteLater()
    return dialog.result_for if accepted else None
