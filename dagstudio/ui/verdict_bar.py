"""The sentence above the canvas, and the button that fixes what it finds."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from dagstudio.analysis import CausalAnalysis
from dagstudio.causal.strategies import Recommendation
from dagstudio.drawing.theme import mix
from dagstudio.graph import Role
from dagstudio.jobs import work
from dagstudio.jobs.worker import Job
from dagstudio.present.actions import (
    Action,
    Choose,
    Edit,
    MenuItem,
    PanelRequest,
)
from dagstudio.present.learned import backward_row
from dagstudio.present.rows import Row
from dagstudio.present.spotlight import Tone
from dagstudio.present.unfinished import unfinished_row
from dagstudio.present.verdict import awaits_search, verdict_row
from dagstudio.project import Document
from dagstudio.ui.session import Session
from dagstudio.ui.style import tone_colour
from dagstudio.ui.widgets import column, label, mnemonic_free, row


def _adopt(_: Document, shown: Document) -> Document:
    return shown


class VerdictBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.shown = Row("")
        self._searched: CausalAnalysis | None = None
        self._found: Recommendation | None = None
        self._sign, self.sentence, self._detail = label(), label(), label(muted=True)
        self.buttons = [QPushButton("Fix"), QPushButton("Fix")]
        for place, button in enumerate(self.buttons):
            button.clicked.connect(partial(self._press, place))
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 1.15)
        self.sentence.setFont(font)
        font.setPointSizeF(font.pointSizeF() * 1.6)
        font.setBold(True)
        self._sign.setFont(font)
        self._sign.setFixedWidth(34)
        self._sign.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._detail.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        below = row(*self.buttons, self._detail)
        self.setLayout(row(self._sign, column(None, self.sentence, below, None, spacing=3), margin=6))
        # Room for two lines and a button, so that a toggle does not shift the canvas.
        self.setMinimumHeight(
            2 * self.sentence.fontMetrics().lineSpacing() + self.buttons[0].sizeHint().height() + 18
        )
        self.setAccessibleName("Verdict")
        session.changed.connect(self._refresh)
        session.theme_changed.connect(partial(self._refresh, again=True))

    def _headline(self) -> Row:
        """Where no set works in a large graph, a worker looks for another way. A toggle does not change that."""
        session, causal = self._session, self._session.causal
        if not awaits_search(causal):
            session.worker.cancel(self)
            self._searched = None
            return session.headline
        graph = causal.graph
        unadjusted = replace(causal, graph=graph.with_roles(graph.roles.assign(Role.ADJUSTED, ())))
        if unadjusted != self._searched:
            self._searched, self._found = unadjusted, None
            search = partial(work.recommendation, unadjusted)
            session.worker.submit(
                self, Job(search, self._receive, lambda _: self._receive(Recommendation(None)))
            )
        if self._found:
            session.headline = verdict_row(causal, session.words, found=self._found)
        return session.headline

    def _qualified(self, verdict: Row) -> Row:
        """No tick is given to a diagram that is unfinished, or that contradicts its time tiers."""
        document = self._session.document
        if backward := backward_row(document):
            return replace(backward, text=verdict.text)
        return unfinished_row(document.graph, self._session.words) or verdict

    def _receive(self, found: Recommendation) -> None:
        self._found = found
        self._refresh()

    def _refresh(self, again: bool = False) -> None:
        session = self._session
        if session.view:
            adopt = Edit("Use as my diagram", partial(_adopt, shown=session.shown))
            actions: tuple[Action, ...] = (Choose("Back to my diagram", MenuItem.LEAVE_VIEW), adopt)
            shown = Row(
                session.view.caption,
                actions=actions if session.view.adoptable else actions[:1],
            )
        else:
            shown = self._headline()
            if shown.tone is Tone.GOOD:
                shown = self._qualified(shown)
        if shown is self.shown and not again:
            return
        before, self.shown = self.shown, shown
        self.sentence.setText(shown.text)
        self._detail.setText(shown.detail)
        if again or shown.tone != before.tone or not self._sign.text():
            self._sign.setText(shown.tone or "›")
            palette = self._sign.palette()
            palette.setColor(QPalette.ColorRole.WindowText, QColor(tone_colour(shown.tone, session.theme)))
            self._sign.setPalette(palette)
            self.update()
        for place, button in enumerate(self.buttons):
            if place < len(shown.actions):
                text = button.fontMetrics().elidedText(
                    shown.actions[place].label, Qt.TextElideMode.ElideRight, 480 // len(shown.actions)
                )
                button.setText(mnemonic_free(text))
            button.setVisible(place < len(shown.actions))

    def _press(self, place: int) -> None:
        if not isinstance(action := self.shown.actions[place], PanelRequest):
            self._session.perform(action)

    def enterEvent(self, event: QEvent) -> None:
        self._session.light(self.shown.spotlight)

    def leaveEvent(self, event: QEvent) -> None:
        self._session.light(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._session.theme
        colour = tone_colour(self.shown.tone, theme)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(mix(theme.paper, colour, 0.12 if theme.dark else 0.07)))
            painter.fillRect(0, 0, 4, self.height(), QColor(colour))
