"""The strip under the canvas that says what the marks mean."""

from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from dagstudio.drawing.legend import Sign, Subject, legend
from dagstudio.drawing.marks import Mark, Text, extent
from dagstudio.drawing.paint import MEDIATED, Status
from dagstudio.drawing.qt import draw
from dagstudio.graph import Role
from dagstudio.project import Point, tiers
from dagstudio.ui.session import Session


class LegendStrip(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._marks: list[Mark] = []
        self._listed: object = None
        self.setAccessibleName("Legend")
        session.changed.connect(self._refresh)
        session.spotlight_changed.connect(self._refresh)
        session.theme_changed.connect(self._refresh)

    def _refresh(self) -> None:
        session = self._session
        graph = session.shown.graph
        # What a toggle can bring is always listed, so that the canvas never changes size under the pointer.
        roles = {role for role in Role if graph.roles.holders(role)} | {
            Role.EXPOSURE,
            Role.OUTCOME,
            Role.ADJUSTED,
        }
        statuses = (
            {Status.CAUSAL, Status.BIASING, Status.BOTH, Status.CLOSED}
            if session.causal.colouring and not session.concealed
            else set()
        )
        if statuses and session.causal.mediation:
            statuses = statuses - {Status.CAUSAL} | MEDIATED
        statuses |= {Status.CYCLE} if graph.structure.cycle else set()
        statuses |= {Status.BACKWARD} if tiers.backward_arrows(session.shown) else set()
        overlaid = bool(
            session.backdrop and session.backdrop.replaces
        )  # The colours then mean something else.
        statuses = set() if overlaid else statuses
        entries: set[Subject] = {*roles, *statuses, *{edge.kind for edge in graph.edges}}
        entries.update([Sign.INDICATOR] if graph.indicators else ())
        if (listed := (entries, session.theme, self.width())) == self._listed:
            return
        self._listed = listed
        marks = legend(entries, session.theme, Point(14, 2), self.width() - 20)
        if marks != self._marks:
            self._marks = marks
            self.setFixedHeight(max(round(extent(marks).bottom) + 4, self.minimumHeight() * overlaid))
            self.setAccessibleDescription(", ".join(mark.text for mark in marks if isinstance(mark, Text)))
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().window())
            draw(painter, self._marks)
