"""A document's lesson, which stays below the canvas whatever is selected."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QPlainTextEdit,
    QScrollArea,
    QToolButton,
    QWidget,
)

from dagstudio.drawing.theme import mix
from dagstudio.ui.entry_dialog import filled_in
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import column, label, named, row

_MOST_LINES = 4  # A longer lesson scrolls, and leaves the canvas its room.


class LessonBar(QWidget):
    shown_or_hidden = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._lesson = ""
        self.text = label()
        self.text.setMinimumWidth(1)
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setFrameShape(QFrame.Shape.NoFrame)
        self._scroller.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click leaves the keys with the canvas.
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroller.setWidget(self.text)
        for part in (self.text, self._scroller.viewport()):
            part.setAutoFillBackground(False)
        self._close = named(QToolButton(autoRaise=True), "Hide the lesson")
        self._close.setText("✕")
        self._close.setToolTip("Hide the lesson. The Teach menu shows it again.")
        self._close.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._close.clicked.connect(self.hide)
        self._close.clicked.connect(self.shown_or_hidden)
        layout = row(self._scroller, self._close)
        layout.setContentsMargins(14, 5, 6, 5)
        self.setLayout(layout)
        self.setAccessibleName("Lesson")
        self.hide()
        session.changed.connect(self._follow_edit)
        session.loaded.connect(self._show_lesson)
        session.loaded.connect(self.shown_or_hidden)
        session.theme_changed.connect(self.update)

    def toggle(self) -> None:
        self.setVisible(self.isHidden() and bool(self._lesson))

    def edit(self) -> None:
        text = named(QPlainTextEdit(self._lesson, tabChangesFocus=True), "Lesson")
        advice = label("Whoever opens this file sees the lesson below the diagram.", muted=True)
        if filled_in(self.window(), "Lesson", column(advice, text), text):
            self._session.edit("Write the lesson", partial(replace, lesson=text.toPlainText().strip()))
            self._show_lesson()

    def _follow_edit(self) -> None:
        if self._session.document.lesson != self._lesson:
            self._show_lesson()

    def _show_lesson(self) -> None:
        self._lesson = self._session.document.lesson
        self.text.setText("\n".join(line for line in self._lesson.splitlines() if line.strip()))
        self._fit_text()
        self.setVisible(bool(self.text.text()))

    def _fit_text(self) -> None:
        room = self.width() - self._close.sizeHint().width() - 26
        most = _MOST_LINES * self.text.fontMetrics().lineSpacing() + 2
        needed = self.text.heightForWidth(room)
        # Left to itself, a scroll bar stays once it has appeared, as the width that it takes makes it needed.
        policy = Qt.ScrollBarPolicy
        self._scroller.setVerticalScrollBarPolicy(
            policy.ScrollBarAlwaysOn if needed > most else policy.ScrollBarAlwaysOff
        )
        self._scroller.setFixedHeight(max(0, min(needed, most)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_text()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._session.theme
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(mix(theme.paper, theme.accent, 0.09)))
            painter.fillRect(0, 0, 4, self.height(), QColor(theme.accent))
