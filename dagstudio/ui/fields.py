"""Widgets that edit the fields of one of the document's records, and follow undo."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QDoubleSpinBox, QLayout, QSpinBox, QWidget

from dagstudio.project import Document, edits
from dagstudio.project.settings import revised
from dagstudio.ui.picker import VariablePicker
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import Choice, column

Options = Mapping[Any, str]


class Record(NamedTuple):
    """Where a record is in the document, and how to put a changed one there."""

    within: Callable[[Document], Any]
    put: Callable[[Document, Any], Document]


ESTIMAND = Record(
    lambda document: document.question.estimand,
    lambda document, new: edits.update_question(document, estimand=new),
)
ESTIMATE = Record(
    lambda document: document.question.settings,
    lambda document, new: edits.update_question(document, settings=new),
)
DISCOVERY = Record(
    lambda document: document.discovery.settings,
    lambda document, new: edits.update_discovery(document, settings=new),
)
FIGURE = Record(lambda document: document.figure, lambda document, new: replace(document, figure=new))


class Fields:
    def __init__(self, session: Session, record: Record) -> None:
        self._session = session
        self._record = record
        self._followers: list[Callable[[], object]] = []
        self._seen: object = None
        session.changed.connect(self.follow)
        session.data.changed.connect(self.follow)

    def get(self, key: str) -> Any:
        return getattr(self._record.within(self._session.document), key)

    def set(self, key: str, value: Any) -> None:
        def change(document: Document) -> Document:
            return self._record.put(document, revised(self._record.within(document), **{key: value}))

        self._session.edit("Change a setting", change, (self._record, key))

    def follow(self) -> None:
        session, document = self._session, self._session.document
        state = (
            self._record.within(document),
            document.graph.nodes,
            document.graph.roles[:2],
            session.words,
            session.data.description,
        )
        if state != self._seen:
            self._seen = state
            for follower in self._followers:
                follower()

    def following(self, follower: Callable[[], object]) -> None:
        self._followers.append(follower)
        follower()

    def choice(self, key: str, options: Options | Callable[[], Options], name: str = "") -> Choice:
        box = Choice(name, {}, lambda value: self.set(key, value))

        def follow() -> None:
            offered, value = dict(options() if callable(options) else options), self.get(key)
            box.offer(offered if value in offered else offered | {value: str(value)})
            box.display(value)

        self.following(follow)
        return box

    def number(self, key: str, low: float, high: float, step: float = 1) -> QWidget:
        box: Any = QSpinBox() if isinstance(step, int) else QDoubleSpinBox(decimals=4)
        box.setRange(low, high)
        box.setSingleStep(step)
        box.setKeyboardTracking(False)
        box.valueChanged.connect(lambda value: self.set(key, value))

        def follow() -> None:
            value = min(self.get(key), high)
            if value != box.value():  # Setting it again would wipe out a number that is half typed.
                with QSignalBlocker(box):
                    box.setValue(value)

        self.following(follow)
        return box

    def switch(self, key: str, title: str) -> QCheckBox:
        box = QCheckBox(title)
        box.setAccessibleName(title)
        box.clicked.connect(lambda checked: self.set(key, checked))
        self.following(lambda: box.setChecked(self.get(key)))
        return box

    def names(self, key: str, picker: VariablePicker) -> VariablePicker:
        picker.picked.connect(lambda: self.set(key, picker.names))
        self.following(lambda: picker.display(self.get(key)))
        return picker


def settings_dialog(parent: QWidget, title: str, content: QLayout) -> QDialog:
    """It stays open beside the window, and each change takes effect at once."""
    dialog, buttons = QDialog(parent), QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    dialog.setWindowTitle(title)
    dialog.setMinimumWidth(400)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(content, None, buttons, margin=12))
    return dialog
