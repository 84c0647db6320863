"""Small widgets that several parts of the window share."""

import html
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QInputDialog,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

Widget = TypeVar("Widget", bound=QWidget)


def label(text: str = "", muted: bool = False) -> QLabel:
    """Always plain text: Qt would take a name such as <b> for markup."""
    widget = QLabel(text, wordWrap=True, textFormat=Qt.TextFormat.PlainText)
    if muted:
        widget.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return widget


def named(widget: Widget, name: str) -> Widget:
    """Gives it the name that a screen reader announces."""
    widget.setAccessibleName(name)
    return widget


def tooltip(text: str) -> str:
    return text and f'<p style="white-space: pre-wrap">{html.escape(text)}</p>'


def mnemonic_free(text: str) -> str:
    """For buttons and menus, where & would underline the next letter."""
    return text.replace("&", "&&")


def button(text: str, clicked: Callable[[], object]) -> QPushButton:
    widget = QPushButton(mnemonic_free(text))
    widget.clicked.connect(lambda: clicked())
    return widget


class Choice(QComboBox):
    """A drop-down list of values with titles. `chosen` hears only of the user's own choices."""

    def __init__(self, name: str, options: Mapping[Any, str], chosen: Callable[[Any], object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self._options: dict[Any, str] = {}
        self.offer(options)
        self.activated.connect(lambda _: chosen(self.value))

    @property
    def value(self) -> Any:
        return list(self._options)[self.currentIndex()] if self.currentIndex() >= 0 else None

    def offer(self, options: Mapping[Any, str]) -> None:
        if list(options.items()) != list(self._options.items()):
            before, self._options = self.value, dict(options)
            with QSignalBlocker(self):
                self.clear()
                self.addItems(list(options.values()))
            self.display(before)

    def display(self, value: Any) -> None:
        self.setCurrentIndex(list(self._options).index(value) if value in self._options else 0)


def _filled(
    layout: QBoxLayout, parts: tuple[QWidget | QLayout | None, ...], margin: int, spacing: int
) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def column(*parts: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """None takes up the spare room."""
    return _filled(QVBoxLayout(), parts, margin, spacing)


def row(*parts: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def form(fields: Mapping[str, QWidget], margin: int = 0) -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for title, field in fields.items():
        layout.addRow(title, field)
        field.setAccessibleName(field.accessibleName() or title)
    return layout


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


class Folded(QWidget):
    """Settings that stay out of the way until their title is clicked."""

    def __init__(self, title: str, content: QLayout) -> None:
        super().__init__()
        self._title, self._content = title, holding(content)
        self.toggle = QToolButton(autoRaise=True)
        self.toggle.setText(title)
        self.toggle.setCheckable(True)
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggle.setIconSize(QSize(9, 9))
        self.toggle.toggled.connect(self._unfold)
        self.setLayout(column(self.toggle, self._content, margin=4, spacing=2))
        self._unfold(False)

    def _unfold(self, shown: bool) -> None:
        self.toggle.setArrowType(Qt.ArrowType.DownArrow if shown else Qt.ArrowType.RightArrow)
        self._content.setVisible(shown)

    def announce(self, changed: int) -> None:
        """A setting that is folded away must not be forgotten."""
        self.toggle.setText(self._title + (f" ({changed} set)" if changed else ""))


def ask(parent: QWidget, text: str, *answers: str) -> str | None:
    """The answer chosen, or None for Cancel. Without answers, it only tells."""
    box = QMessageBox(
        QMessageBox.Icon.Question if answers else QMessageBox.Icon.Warning, "DAG Studio", text, parent=parent
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = {answer: box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers}
    box.addButton(QMessageBox.StandardButton.Cancel if answers else QMessageBox.StandardButton.Ok)
    if answers:
        box.setDefaultButton(buttons[answers[0]])
    box.exec()
    box.deleteLater()
    return next((answer for answer, pressed in buttons.items() if pressed is box.clickedButton()), None)


def ask_for_text(parent: QWidget, title: str, prompt: str, text: str) -> str | None:
    """None for Cancel."""
    answer, accepted = QInputDialog.getText(parent, title, prompt, text=text)
    return answer.strip() if accepted else None
