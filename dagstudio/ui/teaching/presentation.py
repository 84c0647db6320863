"""The canvas alone, full screen, stepping through the slides."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain

from PySide6.QtCore import QEvent, QRect, Qt
from PySide6.QtGui import QCloseEvent, QFontMetrics, QGuiApplication, QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QToolButton, QWidget

from dagstudio.drawing.marks import Bounds
from dagstudio.drawing.theme import Theme, mix
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.project import slide_edits
from dagstudio.project.slides import Slide
from dagstudio.ui.canvas.view import Canvas
from dagstudio.ui.style import tone_colour
from dagstudio.ui.teaching.evidence_pane import EvidencePane
from dagstudio.ui.teaching.stage import Stage
from dagstudio.ui.turns import drop_turns, in_turns
from dagstudio.ui.widgets import column, holding, named, row

_Key = Qt.Key
# Clickers send Page Up and Page Down, or the arrows.
_STEPS = {
    **dict.fromkeys(
        (_Key.Key_Right, _Key.Key_Down, _Key.Key_PageDown, _Key.Key_Space, _Key.Key_Return, _Key.Key_Enter), 1
    ),
    **dict.fromkeys((_Key.Key_Left, _Key.Key_Up, _Key.Key_PageUp, _Key.Key_Backspace), -1),
}
_BLANKING = (_Key.Key_B, _Key.Key_Period)  # what a clicker's third button sends
_HINT = "Click a variable to adjust for it."
_NUMBERS_SHARE = 0.42  # of the width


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

        def fits(size: int, lines: Qt.TextFlag) -> bool:
            font.setPixelSize(size)
            needed = QFontMetrics(font).boundingRect(QRect(0, 0, room.width(), 0), lines, text)
            return needed.height() <= room.height() and needed.width() <= room.width()

        sizes = range(max(self.largest, 12), 11, -1)
        # A little smaller is better than one word alone on a second line.
        on_one_line = (size for size in sizes[: len(sizes) // 4] if fits(size, Qt.TextFlag.TextSingleLine))
        wrapped = (size for size in sizes if fits(size, Qt.TextFlag.TextWordWrap))
        font.setPixelSize(next(chain(on_one_line, wrapped), sizes[-1]))
        self.setFont(font)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.say(self.text())


def _footer_button(text: str, name: str, clicked: Callable[[], object]) -> QToolButton:
    """It never takes the focus, which would keep a clicker's keys from the presentation."""
    tool = named(QToolButton(autoRaise=True), name)
    tool.setText(text)
    tool.setToolTip(name)
    tool.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    tool.clicked.connect(lambda: clicked())
    return tool


class Presentation(QWidget):
    def __init__(self, parent: QWidget, editor: Canvas, slides: tuple[Slide, ...]) -> None:
        document, theme = editor.session.document, editor.session.theme
        super().__init__(parent, Qt.WindowType.Window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setWindowTitle("Presentation — DAG Studio")
        self.setObjectName("presentation")
        self.setStyleSheet(f"#presentation {{ background: {theme.paper} }}")
        self._document = replace(document, data=None, simulation=None)  # Nothing here needs the table.
        self._slides, self.place = slides, 0
        self.stage = Stage(self, theme)
        self.session = self.stage.session
        self.numbers = EvidencePane(self.session)
        self.caption = named(Banner(Qt.AlignmentFlag.AlignHCenter), "Caption")
        self.verdict = named(Banner(Qt.AlignmentFlag.AlignHCenter), "Verdict")
        middle = row(self.stage, self.numbers, spacing=0)
        self.setLayout(column(self.caption, middle, self.verdict, self._footer(theme), spacing=0))
        self.caption.setVisible(any(slide.caption for slide in slides))
        self.verdict.setVisible(any(slide.question.exposures and slide.question.outcomes for slide in slides))
        self.numbers.hide()
        self.blank = QWidget(self, styleSheet="background: black", visible=False)
        self.blank.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.stage.chosen.connect(self._toggle)
        self.session.changed.connect(self._show_verdict)
        self.stage.diagram.start_from(editor.diagram.geometry)

    def _footer(self, theme: Theme) -> QWidget:
        self._hint, self.counter = QLabel(_HINT), QLabel()
        controls = (
            _footer_button("Verdict", "Hide or show the verdict (V)", self._toggle_verdict),
            _footer_button("Numbers", "Show or hide the simulated numbers (N)", self._toggle_numbers),
            _footer_button("←", "Previous", partial(self._step, -1)),
            self.counter,
            _footer_button("→", "Next", partial(self._step, 1)),
            _footer_button("Leave", "Leave (Esc)", self.close),
        )
        footer = holding(row(self._hint, None, *controls, spacing=0))
        footer.setStyleSheet(
            f"QLabel, QToolButton {{ color: {theme.muted}; font-size: 15px; padding: 2px 8px }}"
        )
        return footer

    def start(self, place: int) -> None:
        in_turns(self, partial(self.session.load, self._document), partial(self._appear, place))

    def _appear(self, place: int) -> None:
        if parent := self.parentWidget():
            # A projector is hardly ever the primary screen.
            screens = [parent.screen(), *QGuiApplication.screens()]
            screen = next((one for one in screens if one is not QGuiApplication.primaryScreen()), screens[0])
            self.setScreen(screen)
            self.setGeometry(screen.geometry())
        self.showFullScreen()
        self.activateWindow()
        self.stage.setFocus()
        self._go_to(place, smoothly=False)
        if any(slide.numbers for slide in self._slides):
            self.numbers.prepare()

    def _step(self, step: int) -> None:
        """A verdict that is held back comes before the next slide. Going back never hides one."""
        self._hint.clear()
        if step > 0 and self.session.concealed:
            self.session.conceal(False)
        elif 0 <= self.place + step < len(self._slides):
            self._go_to(self.place + step, may_ask=step > 0)

    def _go_to(self, place: int, smoothly: bool = True, may_ask: bool = True) -> None:
        self.place = place
        slide = slide_edits.surviving(self._document, self._slides[place])
        self.session.conceal(slide.asks and may_ask)
        self.session.navigate(lambda _: slide_edits.restored(self._document, slide))
        self.session.set_focus(slide.focus)
        lit = slide_edits.lit_edges(self._document, slide)
        self.session.set_backdrop(Spotlight.on(edges=lit) if lit else None)
        self.caption.say(slide.caption)
        self.counter.setText(f"{place + 1} of {len(self._slides)}")
        self.numbers.setVisible(slide.numbers)
        self.stage.show_frame(slide.frame and Bounds(*slide.frame), smoothly)

    def _toggle(self, names: frozenset[str]) -> None:
        self.session.set_backdrop(None)  # A lit path would hide the colours that have just changed.
        self.stage.toggle(names)

    def _toggle_verdict(self) -> None:
        self.session.conceal(not self.session.concealed)

    def _toggle_numbers(self) -> None:
        self.numbers.setVisible(self.numbers.isHidden())

    def _show_verdict(self) -> None:
        session, theme = self.session, self.session.theme
        roles, verdict = session.document.graph.roles, session.headline
        colour = theme.ink if verdict.tone is Tone.PLAIN else tone_colour(verdict.tone, theme)
        if not (roles.exposures and roles.outcomes):  # The editor's directions are not for an audience.
            text, ground = "", theme.paper
        elif session.concealed:
            text, colour, ground = "Biased, or not?", theme.ink, theme.panel
        else:
            text, ground = f"{verdict.tone}  {verdict.text}".strip(), mix(theme.paper, colour, 0.09)
        self.verdict.setStyleSheet(f"background: {ground}; color: {colour}; padding: 0 24px")
        self.verdict.say(text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        for banner, share in ((self.caption, 0.047), (self.verdict, 0.039)):
            banner.largest = round(self.height() * share)
            banner.setFixedHeight(round(banner.largest * 2.7))
        self.numbers.setFixedWidth(round(self.width() * _NUMBERS_SHARE))
        self.blank.setGeometry(self.rect())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()  # Where the menu bar is global, the editor's keys would still edit the document.
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.blank.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if self.blank.isVisible():
            self.blank.hide()
        elif key in _BLANKING:
            self.blank.show()
        elif key == _Key.Key_Escape:
            self.close()
        elif key == _Key.Key_V:
            self._toggle_verdict()
        elif key == _Key.Key_N:
            self._toggle_numbers()
        elif key in (_Key.Key_Home, _Key.Key_End):
            self._go_to(0 if key == _Key.Key_Home else len(self._slides) - 1)
        elif key in _STEPS:
            self._step(_STEPS[_Key(key)])

    def closeEvent(self, event: QCloseEvent) -> None:
        drop_turns(self)
        self.session.close()
        if parent := self.parentWidget():
            parent.activateWindow()
