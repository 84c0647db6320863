"""The figure's page, text and style, beside its preview. Each change takes effect at once."""

from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QComboBox, QDialog, QDoubleSpinBox, QWidget

from dagstudio.drawing.page import FULL_PAGE
from dagstudio.project.settings import Arrangement, revised
from dagstudio.ui.fields import FIGURE, Fields
from dagstudio.ui.figure_preview import FigurePreview
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import Choice, button, column, form, row


class _Page(NamedTuple):
    width: float | None
    height: float | None


_SLIDE, _SLIDE_TEXT = _Page(320, 160), 18.0  # what a 16:9 slide has left under its title
_PAGES = {
    _Page(None, None): "Any size",
    _Page(85, FULL_PAGE[1]): "One column",
    _Page(130, FULL_PAGE[1]): "One and a half columns",
    _Page(*FULL_PAGE): "Full page",
    _SLIDE: "Slide",
}
_ARRANGEMENTS: dict[Arrangement, str] = {
    "legible": "As drawn, if legible",
    "drawn": "As drawn",
    "auto": "Best for the page",
    "right": "Left to right",
    "down": "Top to bottom",
}
_STYLES = {"screen": "As on screen", "journal": "Black and white", "plain": "Plain text nodes"}
_FONTS = {"sans": "Arial", "serif": "Times"}


class _LengthSpinBox(QDoubleSpinBox):
    """A length that may be left open, by emptying the box. It then shows `unset`."""

    def __init__(
        self, fields: Fields, key: str, unit: str, span: tuple[float, float], unset: str, usual: float
    ) -> None:
        super().__init__(decimals=1, suffix=f" {unit}")
        self.setSpecialValueText(unset)
        self.setKeyboardTracking(False)
        self._fields = fields
        self._key = key
        self._least = span[0]
        self._usual = usual
        self.setRange(0, span[1])
        self.valueChanged.connect(self._store)
        fields.following(self._follow)

    def _store(self, value: float) -> None:
        self._fields.set(self._key, max(value, self._least) if value else None)
        self._follow()

    def _follow(self) -> None:
        if (value := self._fields.get(self._key) or 0) != self.value():
            with QSignalBlocker(self):
                self.setValue(value)

    def _is_blank(self, text: str) -> bool:
        return text.strip() in ("", self.suffix().strip())

    def validate(self, text: str, position: int) -> Any:
        if self._is_blank(text):
            return QValidator.State.Acceptable, text, position
        return super().validate(text, position)

    def valueFromText(self, text: str) -> float:
        return 0 if self._is_blank(text) else super().valueFromText(text)

    def textFromValue(self, value: float) -> str:
        return self.locale().toString(value, "g", 6).replace(self.locale().groupSeparator(), "")

    def stepBy(self, steps: int) -> None:
        if self.value():
            super().stepBy(steps)
        else:
            self.setValue(self._usual)


class FigureDialog(QDialog):
    def __init__(
        self, parent: QWidget, session: Session, save: Callable[[], object], copy: Callable[[], object]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export a figure")
        self._session = session
        self._fields = fields = Fields(session, FIGURE)
        self.preview = FigurePreview(session)
        self._page = Choice("Page", _PAGES, self._choose_page)
        fields.following(self._follow_page)
        settings = {
            "Page": self._page,
            "Width": _LengthSpinBox(fields, "width", "mm", (10, 5000), "Any", FULL_PAGE[0]),
            "Height": _LengthSpinBox(fields, "height", "mm", (10, 5000), "Any", FULL_PAGE[1]),
            "Layout": fields.choice("arrangement", _ARRANGEMENTS, "Layout"),
            "Font": fields.choice("font", _FONTS),
            "Text size": _LengthSpinBox(fields, "font_size", "pt", (2, 200), "Automatic", 9),
            "Style": fields.choice("style", _STYLES),
            "PNG dpi": fields.number("dpi", 30, 2400, 50),
        }
        for box in settings.values():
            if isinstance(box, QComboBox):
                box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        switches = (
            fields.switch("paths", "Mark open paths"),
            fields.switch("legend", "Legend"),
            fields.switch("transparent", "Transparent background"),
        )
        buttons = (
            button("Save as SVG, PDF, PNG or TikZ…", save),
            button("Copy as image", copy),
            button("Close", self.reject),
        )
        for one in buttons:
            one.setAutoDefault(False)  # Enter finishes a number, and must not start an export.
        layout = row(column(form(settings), *switches, None, *buttons), self.preview, margin=12, spacing=16)
        layout.setStretchFactor(self.preview, 1)
        self.setLayout(layout)
        self.resize(min(1060, parent.width() - 120), parent.height() - 60)

    def _follow_page(self) -> None:
        page = _Page(self._fields.get("width"), self._fields.get("height"))
        self._page.offer(_PAGES if page in _PAGES else _PAGES | {page: "Custom"})
        self._page.display(page)

    def _choose_page(self, page: _Page) -> None:
        old = self._session.document.figure
        new = revised(old, width=page.width, height=page.height)
        if page == _SLIDE and not old.font_size:
            new = revised(new, font_size=_SLIDE_TEXT)
        elif page != _SLIDE and (old.width, old.height, old.font_size) == (*_SLIDE, _SLIDE_TEXT):
            new = revised(new, font_size=None)
        self._session.edit("Choose a page", lambda document: FIGURE.put(document, new))
