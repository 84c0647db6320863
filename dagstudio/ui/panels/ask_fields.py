"""The controls of the Ask topic: a question from a template, and the list of the data at hand."""

from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QGridLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from dagstudio.analysis.asking import Asking
from dagstudio.causal.asking.answer import MAX_SOURCES
from dagstudio.causal.asking.query import Query, read_query
from dagstudio.causal.asking.templates import Filled, Template, events
from dagstudio.graph import DagStudioError, union
from dagstudio.present.asking import RUNGS, ask_sections, source_text
from dagstudio.project import Document, edits
from dagstudio.project.settings import revised
from dagstudio.ui.asking_commands import ADD_DATA
from dagstudio.ui.panels.live_panel import LivePanel, Topic
from dagstudio.ui.panels.source_dialog import PlainPicker, Who, described
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import Choice, column, holding, label, mnemonic_free, named, row, tooltip

_LINES_SHOWN = 4.5  # The half shows that there are more.
_TEMPLATES = {
    Template.EFFECT: "What would happen if it were set?",
    Template.ASSOCIATION: "What is seen to go with it?",
    Template.TREATED: "What if the treated had not been treated?",
    Template.PATH: "What would it do by some paths only?",
    Template.NECESSITY: "Was it necessary for the outcome?",
    Template.SUFFICIENCY: "Would it have been sufficient?",
    Template.BOTH: "Is it both necessary and sufficient?",
}


def _with_inquiry(document: Document, **changes: Any) -> Document:
    return edits.update_question(document, ask=revised(document.question.ask, **changes))


class QuestionFields(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._shown = session, object()
        self._others_are_mediators = False
        self._template = Choice("Ask", _TEMPLATES, lambda _: self._composed())
        self._outcomes, self._exposures, self._others = self._pickers = [
            named(PlainPicker(session, nothing), name)
            for name, nothing in (("Outcome", "Choose"), ("Cause", "Choose"), ("Given", "None"))
        ]
        self._notation = named(QLineEdit(placeholderText="P(y | do(x))"), "Question in notation")
        self._others_title, self._rung = label(), label(muted=True)
        grid = QGridLayout()
        grid.setSpacing(4)
        for line, title in enumerate((label("Ask"), label("Cause"), self._others_title)):
            title.setWordWrap(False)
            grid.addWidget(title, line, 0)
        grid.addWidget(self._template, 0, 1, 1, 3)
        grid.addWidget(self._exposures, 1, 1)
        grid.addWidget(label("Outcome"), 1, 2)
        grid.addWidget(self._outcomes, 1, 3)
        grid.addWidget(self._others, 2, 1)
        grid.addWidget(self._rung, 2, 2, 1, 2, Qt.AlignmentFlag.AlignRight)
        grid.addWidget(self._notation, 3, 0, 1, 4)
        grid.setColumnStretch(1, 1)
        grid.setColumnStretch(3, 1)
        self._rung.setWordWrap(False)
        self.setLayout(column(grid))
        for picker in self._pickers:
            picker.picked.connect(self._composed)
        self._notation.editingFinished.connect(self._typed)
        for signal in (session.changed, session.loaded):
            signal.connect(self._follow)

    def _composed(self) -> None:
        template = self._template.value
        if template is None:
            self._notation.setFocus()
            return
        outcomes, exposures, others = (frozenset(picker.names) for picker in self._pickers)
        if (template is Template.PATH) != self._others_are_mediators:
            others = frozenset()  # Strata are no mediators, and mediators make poor strata.
        if template is Template.PATH and not others and self.sender() not in self._pickers:
            graph = self._session.document.graph.structure
            between = graph.descendants(graph.encode(exposures)) & union(
                graph.parents, graph.encode(outcomes)
            )
            others = frozenset(graph.decode(between)) - self._session.document.graph.roles.latent
        others -= outcomes | exposures
        self._title_others(template)
        if outcomes and exposures and not outcomes & exposures:
            self._ask(str(Filled(template, outcomes, exposures, others).query))
        else:
            self._session.notified.emit("Choose a cause, and another variable as the outcome.")

    def _typed(self) -> None:
        if self._notation.isModified():
            self._notation.setModified(False)
            text = self._notation.text().strip()
            with suppress(DagStudioError):  # A mistake is kept as it was typed, and the answer names it.
                text = str(read_query(text, self._session.document.graph))
            self._shown = object()
            self._ask(text)
            self._follow()

    def _ask(self, text: str) -> None:
        """The question's own effect is not written down, so that it goes on following the roles."""
        roles = self._session.document.graph.roles
        is_own = text == str(Filled(Template.EFFECT, roles.outcomes, roles.exposures).query)
        self._session.edit(
            "Change what is asked", partial(_with_inquiry, query="" if is_own else text, limit=None)
        )

    def _title_others(self, template: Template | None) -> None:
        self._others_are_mediators = template is Template.PATH
        title = "Not through" if self._others_are_mediators else "Given"
        self._others_title.setText(title)
        self._others.setAccessibleName(title)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        document = self._session.document
        saved, roles = document.question.ask, document.graph.roles
        if self._shown == (shown := (saved.query, roles, document.nodes)):
            return
        self._shown = shown
        filled: Filled | None = Filled(Template.EFFECT, roles.outcomes, roles.exposures)
        try:
            query = Asking(document.graph, saved).query
            filled = Filled.matching(query, frozenset(self._exposures.names) or roles.exposures)
            text, rung = saved.query or str(query), RUNGS[query.rung]
        except DagStudioError:
            text, rung, filled = saved.query, "", None if saved.query else filled
        if filled and filled.others & roles.selected:
            filled = None
        self._notation.setText(text)
        self._notation.setCursorPosition(0)
        self._rung.setText(rung)
        self._template.offer(_TEMPLATES if filled else {**_TEMPLATES, None: "As written below"})
        self._template.display(filled and filled.template)
        self._title_others(filled and filled.template)
        for picker, names in zip(
            self._pickers, filled[1:] if filled else (roles.outcomes, roles.exposures, ()), strict=True
        ):
            picker.setEnabled(filled is not None)
            picker.display(names)


class _SourceButton(QPushButton):
    """One line, cut to fit."""

    def __init__(self, caption: str, hint: str) -> None:
        super().__init__(flat=True)
        self._caption = caption
        self.setToolTip(tooltip(hint))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setStyleSheet("text-align: left; padding: 3px")

    def resizeEvent(self, event: QResizeEvent) -> None:
        shown = self.fontMetrics().elidedText(self._caption, Qt.TextElideMode.ElideRight, self.width() - 10)
        self.setText(mnemonic_free(shown))


class SourceList(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._shown = session, object()
        self._add, menu = QPushButton(ADD_DATA), QMenu(self)
        self._add.setObjectName(ADD_DATA)
        for title, who, is_experiment, is_margin in (
            ("An observational table…", Who.TARGET, False, False),
            ("An experiment…", Who.TARGET, True, False),
            ("A selected sample…", Who.SAMPLE, False, False),
            ("Margins of the population…", Who.TARGET, False, True),
            ("A trial in another population…", Who.ELSEWHERE, True, False),
        ):
            menu.addAction(title, partial(self._new, who, is_experiment, is_margin))
        self._add.setMenu(menu)
        self._lines = QScrollArea(widgetResizable=True)
        self._lines.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setLayout(column(row(label("Data at hand"), None, self._add), self._lines, spacing=0))
        for signal in (session.changed, session.loaded):
            signal.connect(self._follow)

    @property
    def _observed(self) -> frozenset[str]:
        graph = self._session.document.graph
        return frozenset(graph.nodes).difference(graph.roles.latent, graph.roles.selected, graph.indicated)

    @property
    def _known(self) -> list[str]:
        document = self._session.document
        whole = Query(events(self._observed), given=events(document.graph.roles.selected))
        return list(document.question.ask.known) or ([str(whole)] if whole.of else [])

    def _new(self, who: Who, is_experiment: bool, is_margin: bool) -> None:
        graph = self._session.document.graph
        structure, roles = graph.structure, graph.roles
        following = structure.decode(structure.descendants(structure.encode(roles.exposures)))
        done = roles.exposures & self._observed if is_experiment else frozenset()
        measured = self._observed.difference(done, following if is_margin else ()) or self._observed
        marks = [
            name
            for name in sorted(roles.selected)
            if who is (Who.SAMPLE if structure.parents[structure.index[name]] else Who.ELSEWHERE)
        ]
        self._describe(len(self._known), str(Query(events(measured), events(done), events(marks[:1]))), who)

    def _describe(self, place: int, text: str, who: Who = Who.TARGET) -> None:
        known = self._known
        if result_for := described(self, self._session, text, who):

            def change(document: Document) -> Document:
                document, source = result_for(document)
                return _with_inquiry(document, known=(*known[:place], str(source), *known[place + 1 :]))

            self._session.edit("Change the data at hand", change)

    def _remove(self, place: int) -> None:
        known = self._known
        del known[place]
        self._session.edit("Remove data at hand", partial(_with_inquiry, known=tuple(known)))

    def _line(self, place: int, text: str, is_alone: bool) -> QWidget:
        session = self._session
        try:
            words = source_text(read_query(text), session.document.graph, session.words)
        except DagStudioError:
            words = text
        source = named(_SourceButton(f"{place + 1}. {words}", f"{words}\n{text}"), f"Source {place + 1}")
        source.clicked.connect(lambda: self._describe(place, text))
        remove = named(QToolButton(autoRaise=True), f"Remove source {place + 1}")
        remove.setText("✕")
        remove.setEnabled(not is_alone)
        remove.clicked.connect(lambda: self._remove(place))
        return holding(row(source, remove, spacing=0))

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        known, document = self._known, self._session.document
        if self._shown == (
            shown := (known, document.question.ask.known, self._session.words, document.graph.roles.selected)
        ):
            return
        self._shown = shown
        is_default = not document.question.ask.known
        lines = holding(column(*(self._line(*one, is_default) for one in enumerate(known)), spacing=0))
        if old := self._lines.takeWidget():
            old.deleteLater()  # One of its buttons may be what asked for this.
        self._lines.setWidget(lines)
        lines.show()
        showing = min(1, _LINES_SHOWN / max(len(known), 1))
        self._lines.setFixedHeight(round(lines.sizeHint().height() * showing))
        self._add.setEnabled(0 < len(known) < MAX_SOURCES)


def ask_topic(panel: LivePanel) -> Topic:
    session = panel.session
    controls = holding(column(QuestionFields(session), SourceList(session), margin=8))
    return Topic(
        lambda: partial(
            ask_sections, Asking(session.document.graph, session.document.question.ask), session.words
        ),
        [controls],
    )
