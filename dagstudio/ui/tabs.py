"""A row of tabs that stand for parts of the document, with a button to add one."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QApplication, QLineEdit, QTabBar, QToolButton

from dagstudio.ui.widgets import mnemonic_free, tooltip

_WIDEST = 300
_NARROWEST = 80


class Tabs(QTabBar):
    def __init__(self, name: str, chosen: Callable[[int], object]) -> None:
        super().__init__(
            drawBase=False, documentMode=True, expanding=False, elideMode=Qt.TextElideMode.ElideRight
        )
        self.setAccessibleName(name)
        self.setObjectName("parts")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click leaves the keys with the canvas.
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._shown: object = None
        self.currentChanged.connect(chosen)
        self.tabBarClicked.connect(self._open_under_pointer)

    def _open_under_pointer(self, place: int) -> None:
        """With either button, so that the context menu is about the tab that was clicked."""
        if place >= 0:
            # A field that kept the keys would take the letters that are meant for the canvas.
            if (focused := QApplication.focusWidget()) and isinstance(focused, QLineEdit):
                focused.clearFocus()  # First, so that what it holds goes to the question that it was typed in.
            self.setCurrentIndex(place)

    def display(self, titles: Sequence[str], current: int, in_full: Sequence[str] = ()) -> None:
        with QSignalBlocker(self):
            shown = (titles, in_full, current)
            if shown != self._shown:
                self._shown = shown
                while self.count() > len(titles):
                    self.removeTab(self.count() - 1)
                while self.count() < len(titles):
                    self.addTab("")
                self.setCurrentIndex(current)  # First, as setting a text measures the tabs again.
                for place, title in enumerate(titles):
                    self.setTabText(place, mnemonic_free(title))
                    self.setTabToolTip(place, tooltip((in_full or titles)[place]))
            self.setCurrentIndex(current)

    def tabSizeHint(self, index: int) -> QSize:
        return super().tabSizeHint(index).boundedTo(QSize(_WIDEST, 100))

    def minimumTabSizeHint(self, index: int) -> QSize:
        """The open one stays whole. Past this the others scroll, as shorter titles could not be told apart."""
        narrowest = _WIDEST if index == self.currentIndex() else _NARROWEST
        return self.tabSizeHint(index).boundedTo(QSize(narrowest, 100))

    def minimumSizeHint(self) -> QSize:
        return QSize(min(self.sizeHint().width(), 200), self.sizeHint().height())


def tool_button(text: str, name: str, clicked: Callable[[], object]) -> QToolButton:
    button = QToolButton(autoRaise=True)
    button.setText(text)
    button.setAccessibleName(name)
    button.setToolTip(name)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.clicked.connect(lambda: clicked())
    return button
