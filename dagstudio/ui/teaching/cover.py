"""A page that takes the editor's place in its window, and gives it back untouched."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QMainWindow, QWidget


class Cover(QWidget):
    """The editor is disabled beneath it, which silences its shortcuts, and its floating panels are put away."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._disabled: list[QWidget] = []
        self._hidden: list[QWidget] = []
        self._focused = window.focusWidget()
        self.setAutoFillBackground(True)

    def cover(self) -> None:
        window = self._window
        parts = window.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
        self._disabled = [
            part for part in parts if part is not self and not part.isWindow() and part.isEnabled()
        ]
        self._hidden = [part for part in parts if part.isWindow() and part.isVisible()]
        for part in self._disabled:
            part.setEnabled(False)
        for part in self._hidden:
            part.hide()
        window.setAcceptDrops(False)
        window.installEventFilter(self)
        self.setGeometry(window.rect())
        self.show()
        self.raise_()

    def uncover(self) -> None:
        window = self._window
        window.removeEventFilter(self)
        window.setAcceptDrops(True)
        alive = window.findChildren(QWidget)
        for part in self._disabled:
            if part in alive:
                part.setEnabled(True)
        for part in self._hidden:
            if part in alive:
                part.show()
        self.hide()
        if self._focused in alive:
            self._focused.setFocus()
        self.deleteLater()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self._window.rect())
        return False

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ShortcutOverride, QEvent.Type.ContextMenu):
            event.accept()
            return True
        return super().event(event)
