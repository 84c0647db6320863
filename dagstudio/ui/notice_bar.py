"""Warnings from reading a model, one at a time above the canvas until they are dismissed."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from dagstudio.drawing.theme import mix
from dagstudio.formats import matrix
from dagstudio.formats.notices import Notice
from dagstudio.graph import Edge
from dagstudio.present.spotlight import Tone
from dagstudio.ui.session import Session
from dagstudio.ui.style import tone_colour
from dagstudio.ui.widgets import button, label, named, row

_LONGEST = 260  # characters, as a name may be of any length


class NoticeBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._notices: Sequence[Notice] = ()
        self._place = 0
        self._names: frozenset[str] = frozenset()
        self._as_read: list[Edge] = []
        self.message = label()
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._transpose = button("Transpose", self._transpose_matrix)
        self._next = button("Next", self._show_next)
        close = named(button("✕", self.hide), "Dismiss the warnings")
        close.setFixedWidth(close.sizeHint().height() + 4)
        for control in (self._transpose, self._next, close):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click leaves the keys with the canvas.
        layout = row(self.message, self._transpose, self._next, close)
        layout.setContentsMargins(12, 6, 6, 6)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setAccessibleName("Warnings from reading")
        self.hide()
        session.loaded.connect(self.hide)
        session.warned.connect(self._show_notices)
        session.changed.connect(self._refresh)
        session.theme_changed.connect(self.update)

    def _show_notices(self, notices: Sequence[Notice], names: frozenset[str]) -> None:
        self._notices = notices
        self._place = 0
        self._names = names
        self._as_read = self._edges()
        self.setVisible(bool(notices))
        self._refresh()

    def _edges(self) -> list[Edge]:
        return [edge for edge in self._session.document.graph.edges if self._names >= {edge.tail, edge.head}]

    def _refresh(self) -> None:
        if self.isHidden():
            return
        notice = self._notices[self._place]
        text = f"Line {notice.line}: {notice.reason}" if notice.line else notice.reason
        if notice.offers_transpose:
            # The diagram tells which way it now is, so that undoing keeps the message true.
            edges = self._edges()
            by_rows = edges == self._as_read
            if not by_rows and set(edges) != set(map(matrix.turned, self._as_read)):
                text = "The diagram has been edited since it was read from a matrix."
            else:
                text = matrix.orientation(edges, by_rows)
        self.message.setText(text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…")
        self._transpose.setVisible(notice.offers_transpose)
        self._next.setVisible(len(self._notices) > 1)
        self._next.setText(f"{self._place + 1} of {len(self._notices)} ›")

    def _show_next(self) -> None:
        self._place = (self._place + 1) % len(self._notices)
        self._refresh()

    def _transpose_matrix(self) -> None:
        self._session.edit("Transpose", partial(matrix.transposed, names=self._names))

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._session.theme
        colour = tone_colour(Tone.WARNING, theme)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(mix(theme.paper, colour, 0.18)))
            painter.fillRect(0, 0, 4, self.height(), QColor(colour))
