"""The reasons for an exercise's answer, as a list of cards to click or step through."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QFrame, QScrollArea

from dagstudio.drawing.theme import Theme, mix
from dagstudio.present.rows import Row
from dagstudio.ui.style import tone_colour
from dagstudio.ui.widgets import column, holding, label


class _Card(QFrame):
    focused = Signal()

    def __init__(self, reason: Row, theme: Theme) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName(reason.text)
        self.setAccessibleDescription(reason.detail)
        colour = tone_colour(reason.tone, theme)
        self.setStyleSheet(
            f"#card {{ background: {theme.paper}; border-left: 3px solid {colour} }}"
            f"#card:focus {{ background: {mix(theme.paper, colour, 0.14)} }}"
        )
        lines = [label(f"{reason.tone} {reason.text}".strip())]
        if reason.detail:
            lines.append(label(reason.detail))
            lines[-1].setStyleSheet(f"color: {theme.muted}")
        self.setLayout(column(*lines, margin=7, spacing=2))

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focused.emit()


class Reasons(QScrollArea):
    picked = Signal(object)  # a `Row`

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName("Reasons")
        self.cards: list[_Card] = []

    def fill(self, reasons: Sequence[Row], theme: Theme) -> None:
        self.cards = [_Card(reason, theme) for reason in reasons]
        for card, reason in zip(self.cards, reasons, strict=True):
            card.focused.connect(partial(self.picked.emit, reason))
        self.setWidget(holding(column(*self.cards, None, spacing=5)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.focusNextPrevChild(event.key() == Qt.Key.Key_Down)
        else:
            event.ignore()
