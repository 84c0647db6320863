"""The diagram as dagitty text. Edits flow both ways."""

from functools import partial

from PySide6.QtCore import QEvent, QSignalBlocker, QTimer
from PySide6.QtGui import QColor, QFontDatabase, QShowEvent, QTextCursor, QTextFormat
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QTextEdit, QWidget

from dagstudio import formats
from dagstudio.drawing.theme import mix
from dagstudio.formats.reading import revised
from dagstudio.graph import FormatError
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import button, column, holding, label, named, row


class ModelText(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._basis: str | None = None  # how we would write the diagram that the text stands for
        self._gesture = object()
        self.editor = named(QPlainTextEdit(tabChangesFocus=True), "Model text")
        self.editor.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.editor.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.editor.setFrameShape(QFrame.Shape.NoFrame)
        self.error = label()
        self._insist = button("Use this text", partial(self.apply, insist=True))
        self._problem = holding(
            row(self.error, self._insist, button("Discard my typing", self._rewrite), margin=4)
        )
        self._problem.layout().setStretch(0, 1)  # type: ignore[union-attr]
        self._problem.hide()
        self.setLayout(column(self.editor, self._problem, spacing=0))
        self._pause, self._later = (
            QTimer(self, singleShot=True, interval=500),
            QTimer(self, singleShot=True, interval=60),
        )
        self._pause.timeout.connect(self.apply)
        self._later.timeout.connect(self._follow)
        self.editor.textChanged.connect(self._note_typing)
        self.editor.installEventFilter(self)
        session.interrupted.connect(self._later.start)
        session.changed.connect(self._follow_unless_in_use)
        session.loaded.connect(self._forget)

    def restore(self, typing: str) -> None:
        """Typing that was recovered. It waits for the user, as it did when it was cut short."""
        self._rewrite()
        self.editor.setPlainText(typing)

    def _note_typing(self) -> None:
        self._session.note_typing(self.editor.toPlainText())
        self._pause.start()

    def _forget(self) -> None:
        self._basis = None

    def _written(self) -> str:
        return str(formats.FORMATS["dagitty"].module.write(self._session.document))

    def _follow_unless_in_use(self) -> None:
        if not self.editor.hasFocus():
            self._later.start()

    def _follow(self) -> None:
        """Typing that has an error stays, even as the canvas changes: it is the user's work too."""
        if self.isVisible() and self._session.unapplied_text is None and self._basis != self._written():
            self._rewrite()

    def _rewrite(self) -> None:
        self._basis = self._written()
        self._gesture = object()
        self._session.note_typing(None)
        scrolled = self.editor.verticalScrollBar().value()
        with QSignalBlocker(self.editor):
            self.editor.setPlainText(self._basis)
        self.editor.verticalScrollBar().setValue(scrolled)
        self._mark(None)

    def apply(self, insist: bool = False) -> None:
        self._pause.stop()
        if self._session.unapplied_text is None:
            return
        try:
            document, notices = revised(self._session.document, self.editor.toPlainText())
        except FormatError as error:
            self._mark(error)
            return
        if self._basis != self._written() and not insist:
            self._mark(
                FormatError(
                    "The diagram has changed since this text was written. Using it undoes those changes."
                )
            )
            self._insist.show()
            return
        self._session.edit("Edit model text", lambda _: document, self._gesture)
        self._session.warned.emit(notices, frozenset(document.nodes))
        self._basis = self._written()
        self._session.note_typing(None)
        self._mark(None)

    def _mark(self, error: FormatError | None) -> None:
        self._problem.setVisible(error is not None)
        self._insist.hide()
        if error:
            QTimer.singleShot(
                0, self.editor, self.editor.ensureCursorVisible
            )  # once the message has taken its room
        self.error.setText(f"✕ {str(error)[0].upper()}{str(error)[1:]}" if error else "")
        selections = []
        if error and error.line:
            theme, selection = self._session.theme, QTextEdit.ExtraSelection()
            selection.cursor = QTextCursor(self.editor.document().findBlockByNumber(error.line - 1))
            selection.format.setBackground(QColor(mix(theme.paper, theme.biasing, 0.22)))
            selection.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            selections.append(selection)
        self.editor.setExtraSelections(selections)

    def eventFilter(self, watched: object, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.apply()
            self._later.start()
        return False

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()
