"""An example's lesson, which stays below the canvas whatever is selected."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from dagstudio.drawing.theme import mix
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import button, label, named, row

_LONGEST = 600  # characters, as a file may hold any text


class LessonBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.text = label()
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        close = named(button("✕", self.hide), "Hide the lesson")
        close.setFixedWidth(close.sizeHint().height() + 4)
        close.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        layout = row(self.text, close)
        layout.setContentsMargins(12, 4, 6, 4)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setAccessibleName("Lesson")
        self.hide()
        session.loaded.connect(self._show_lesson)
        session.theme_changed.connect(self.update)

    def _show_lesson(self) -> None:
        lesson = " ".join(self._session.document.lesson.split())
        self.text.setText(lesson[:_LONGEST])
        self.setVisible(bool(lesson))

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._session.theme
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(mix(theme.paper, theme.ink, 0.05)))
