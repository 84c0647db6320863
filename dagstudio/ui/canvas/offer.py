"""A remark on the last edit, floating over the canvas, with a button for what may have been meant."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from dagstudio.present.actions import Edit
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import button, label, mnemonic_free, named, row


class Offer(QFrame):
    def __init__(self, canvas: QWidget, session: Session) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._session = session
        self._edit: Edit | None = None
        self.text = label()
        self._accept = named(button("", self._perform), "Accept the offer")
        close = named(button("✕", self.hide), "Dismiss the offer")
        close.setFixedWidth(close.sizeHint().height() + 4)
        for control in (self._accept, close):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click leaves the keys with the canvas.
        layout = row(self.text, self._accept, close, margin=6)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setObjectName("offer")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.hide()
        session.offered.connect(self._show)
        session.interrupted.connect(self.hide)

    def _show(self, text: str, edit: Edit) -> None:
        theme = self._session.theme
        self.setStyleSheet(
            f"#offer {{ background: {theme.panel}; border: 1px solid {theme.accent}; border-radius: 6px }}"
        )
        self._edit = edit
        self.text.setText(text)
        self._accept.setText(mnemonic_free(edit.label))
        wanted = self.fontMetrics().horizontalAdvance(text) + self._accept.sizeHint().width() + 80
        width = min(wanted, self._canvas.width() - 24)
        self.setGeometry((self._canvas.width() - width) // 2, 8, width, self.heightForWidth(width))
        self.show()

    def _perform(self) -> None:
        if self._edit:
            self._session.perform(self._edit)
