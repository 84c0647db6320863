"""Widgets that edit the fields of one of the study's records, and follow undo."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QDoubleSpinBox, QLayout, QSpinBox, QWidget

from dagstudio.project import Document, edits
from dagstudio.project.settings import revised
from dagstudio.ui.picker import VariablePicker
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import Choice, column

Options = Mapping[Any, str]


class Fields:
    """`record` names an attribute of the study; without one, the fields are the study's own."""

    def __init__(self, session: Session, record: str = "") -> None:
        self._session, self._record = session, record
        self._followers: list[Callable[[], object]] = []
        self._seen: object = None
        session.changed.connect(self.follow)
        session.data.changed.connect(self.follow)

    def get(self, key: str) -> Any:
        study = self._session.document.study
        return getattr(getattr(study, self._record) if self._record else study, key)

    def set(self, key: str, value: Any) -> None:
        def change(document: Document) -> Document:
            changes = (
                {self._record: revised(getattr(document.study, self._record), **{key: value})}
                if self._record
                else {key: value}
            )
            return edits.update_study(document, **changes)

        self._session.edit("Change a setting", change, (self._record, key))

    def follow(self) -> None:
        session = self._session
        if (
            state := (
                session.document.study,
                session.document.graph.nodes,
                session.words,
                session.data.description,
            )
        ) != self._seen:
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
