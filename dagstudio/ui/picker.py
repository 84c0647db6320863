"""Choosing a set of variables."""

from collections.abc import Iterable

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QListWidget, QListWidgetItem, QPushButton, QSizePolicy

from dagstudio.ui.session import Session
from dagstudio.ui.widgets import button, column, mnemonic_free, named, row, tooltip

_NAME = Qt.ItemDataRole.UserRole


class VariablePicker(QPushButton):
    """A button that shows the set, and opens a list to tick."""

    picked = Signal()

    def __init__(self, session: Session, nothing: str = "None") -> None:
        super().__init__()
        self._session, self._nothing = session, nothing
        self._chosen: frozenset[str] = frozenset()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.clicked.connect(self._open)
        session.changed.connect(self._caption)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(sorted(self._chosen.intersection(self.options()))) if self._chosen else ()

    def display(self, names: Iterable[str]) -> None:
        self._chosen = frozenset(names)
        self._caption()

    def pick(self, names: Iterable[str]) -> None:
        self.display(names)
        self.picked.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._caption()

    def _caption(self) -> None:
        text = self._session.words.set(self.names)
        shown = self.fontMetrics().elidedText(
            text or self._nothing, Qt.TextElideMode.ElideRight, self.width() - 32
        )
        self.setText(f"{mnemonic_free(shown)}  ▾")
        self.setToolTip(tooltip(text))

    def options(self) -> Iterable[str]:
        return self._session.document.nodes

    def _open(self) -> None:
        popup = QFrame(self, Qt.WindowType.Popup)
        popup.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        popup.setFrameShape(QFrame.Shape.StyledPanel)
        search, choices = (
            named(QLineEdit(placeholderText="Filter"), "Filter"),
            named(QListWidget(), "Variables"),
        )
        words = self._session.words
        for name in sorted(self.options(), key=lambda name: words.name(name).casefold()):
            item = QListWidgetItem(words.name(name), choices)
            item.setData(_NAME, name)
            # Not user-checkable: the whole row toggles, and the box would toggle it back.
            item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
        items = [choices.item(place) for place in range(choices.count())]

        def choose(names: Iterable[str]) -> None:
            self.pick(names)
            tick()

        def tick() -> None:
            with QSignalBlocker(choices):
                for item in items:
                    item.setCheckState(
                        Qt.CheckState.Checked if item.data(_NAME) in self._chosen else Qt.CheckState.Unchecked
                    )

        def narrow(text: str) -> None:
            for item in items:
                item.setHidden(text.casefold() not in item.text().casefold())

        def toggle(item: QListWidgetItem | None) -> None:
            if item:
                choose(self._chosen ^ {item.data(_NAME)})

        tick()
        search.textChanged.connect(narrow)
        search.returnPressed.connect(
            lambda: toggle(next((item for item in items if not item.isHidden()), None))
        )
        choices.itemClicked.connect(toggle)
        for key in (Qt.Key.Key_Space, Qt.Key.Key_Return):
            action = choices.addAction("Toggle", key)
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            action.triggered.connect(lambda: toggle(choices.currentItem()))
        shortcuts = row(
            button("Canvas selection", lambda: choose(self._session.nodes.intersection(self.options()))),
            button("Clear", lambda: choose(())),
            button("Done", popup.close),
        )
        popup.setLayout(column(search, choices, shortcuts, margin=6))
        popup.adjustSize()
        corner, screen = self.mapToGlobal(self.rect().bottomRight()), self.screen().availableGeometry()
        popup.move(
            max(screen.left(), corner.x() - popup.width()), min(corner.y(), screen.bottom() - popup.height())
        )
        popup.show()
        search.setFocus()
