"""The canvas alone, full screen, stepping through the saved views."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QRect, Qt
from PySide6.QtGui import QCloseEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from dagstudio.drawing.marks import Bounds
from dagstudio.drawing.theme import Theme, mix
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.project import Document, view_edits
from dagstudio.project.saved_views import SavedView
from dagstudio.ui.style import tone_colour
from dagstudio.ui.teaching.stage import Stage
from dagstudio.ui.widgets import column, named, row

_Key = Qt.Key
# Clickers send Page Up and Page Down, or the arrows.
_STEPS = {
    **dict.fromkeys((_Key.Key_Right, _Key.Key_Down, _Key.Key_PageDown, _Key.Key_Space, _Key.Key_Return), 1),
    **dict.fromkeys((_Key.Key_Left, _Key.Key_Up, _Key.Key_PageUp, _Key.Key_Backspace), -1),
}
_KEYS = "← → step   ·   A or a click adjusts   ·   V hides the verdict   ·   Esc leaves"


class Banner(QLabel):
    """Text as large as its strip allows. The strip keeps its height, so the diagram never jumps."""

    def __init__(self, alignment: Qt.AlignmentFlag) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.setAlignment(alignment | Qt.AlignmentFlag.AlignVCenter)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setContentsMargins(24, 2, 24, 2)
        self.largest = 32  # pixels

    def say(self, text: str) -> None:
        self.setText(text)
        font, room = self.font(), self.contentsRect()
        for size in range(max(self.largest, 12), 11, -1):
            font.setPixelSize(size)
            self.setFont(font)
            needed = self.fontMetrics().boundingRect(
                QRect(0, 0, room.width(), 0), Qt.TextFlag.TextWordWrap, text
            )
            if needed.height() <= room.height() and needed.width() <= room.width():
                break

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.say(self.text())


class Presentation(QWidget):
    def __init__(
        self, parent: QWidget, document: Document, views: tuple[SavedView, ...], theme: Theme
    ) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setWindowTitle("Presentation — DAG Studio")
        self.setObjectName("presentation")
        self.setStyleSheet(f"#presentation {{ background: {theme.paper} }}")
        self._document = replace(document, data=None, simulation=None)  # Nothing here needs the table.
        self._views, self.place = views, 0
        self.stage = Stage(self, theme)
        self.session = self.stage.session
        self.caption = named(Banner(Qt.AlignmentFlag.AlignHCenter), "Caption")
        self.caption.setVisible(any(view.caption for view in views))
        self.verdict = named(Banner(Qt.AlignmentFlag.AlignHCenter), "Verdict")
        self.verdict.setVisible(any(view.question.exposures and view.question.outcomes for view in views))
        self._keys, self.counter = QLabel(_KEYS), QLabel()
        for small in (self._keys, self.counter):
            small.setStyleSheet(f"color: {theme.muted}; padding: 2px 10px")
        self.setLayout(
            column(self.caption, self.stage, self.verdict, row(self._keys, None, self.counter), spacing=0)
        )
        self.stage.chosen.connect(self._toggle)
        self.session.changed.connect(self._show_verdict)
        self.session.load(self._document)

    def start(self, place: int) -> None:
        if parent := self.parentWidget():
            self.setGeometry(parent.screen().geometry())
        self.showFullScreen()
        self.activateWindow()
        self.stage.setFocus()
        self._go_to(place, smoothly=False)

    def _go_to(self, place: int, smoothly: bool = True) -> None:
        self.place = place
        view = view_edits.surviving(self._document, self._views[place])
        self.session.navigate(lambda _: view_edits.restored(self._document, view))
        self.session.set_focus(view.focus)
        lit = view_edits.lit_edges(self._document, view)
        self.session.set_backdrop(Spotlight.on(edges=lit) if lit else None)
        self.caption.say(view.caption)
        self.counter.setText(f"{place + 1} of {len(self._views)}")
        self.stage.show_frame(view.frame and Bounds(*view.frame), smoothly)

    def _toggle(self, names: frozenset[str]) -> None:
        self.session.set_backdrop(None)  # A lit path would hide the colours that have just changed.
        self.stage.toggle(names)

    def _show_verdict(self) -> None:
        session, theme = self.session, self.session.theme
        roles, verdict = session.document.graph.roles, session.headline
        # Without a question the editor's bar gives directions, which are not for an audience.
        silent = session.concealed or not (roles.exposures and roles.outcomes)
        colour = tone_colour(verdict.tone, theme)
        ground = theme.paper if silent else mix(theme.paper, colour, 0.12)
        self.verdict.setStyleSheet(
            f"background: {ground}; color: {theme.ink if verdict.tone is Tone.PLAIN else colour}; padding: 0 24px"
        )
        self.verdict.say("" if silent else f"{verdict.tone}  {verdict.text}".strip())

    def resizeEvent(self, event: QResizeEvent) -> None:
        for banner, share in ((self.caption, 0.047), (self.verdict, 0.039)):
            banner.largest = round(self.height() * share)
            banner.setFixedHeight(round(banner.largest * 2.7))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()  # Where the menu bar is global, the editor's keys would still edit the document.
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, last = _Key(event.key()), len(self._views) - 1
        if key == _Key.Key_Escape:
            self.close()
        elif key == _Key.Key_V:
            self.session.conceal(not self.session.concealed)
        elif key in (_Key.Key_Home, _Key.Key_End):
            self._go_to(0 if key == _Key.Key_Home else last)
        elif key in _STEPS and 0 <= self.place + _STEPS[key] <= last:
            self._keys.clear()
            self._go_to(self.place + _STEPS[key])

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.close()
        if parent := self.parentWidget():
            parent.activateWindow()
