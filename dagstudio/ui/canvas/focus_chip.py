"""The note in the canvas's corner that says that a focus is on, and ends it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from dagstudio.project.focus import Focus
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import mnemonic_free


class FocusChip(QPushButton):
    def __init__(self, canvas: QWidget, session: Session) -> None:
        super().__init__(canvas)
        self._session = session
        self.setAccessibleName("End the focus")
        self.setToolTip("Show everything again")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click leaves the keys with the canvas.
        self.clicked.connect(lambda: session.set_focus(Focus(hide=session.focus.hide)))
        self.move(8, 8)
        self.hide()
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        session, focus = self._session, self._session.focus
        self.setVisible(focus.on != "all" and not session.concealed)
        if self.isHidden():
            return
        around = self.fontMetrics().elidedText(
            session.words.names(session.shown.among_nodes(focus.around), 2), Qt.TextElideMode.ElideRight, 160
        )
        subject = {"question": "The question", "open": "Open paths", "neighbours": f"Around {around}"}[
            focus.on
        ]
        names = session.shown.nodes
        self.setText(
            mnemonic_free(f"{subject}: {len(names - session.unfocused)} of {len(names)} variables  ✕")
        )
        self.adjustSize()
