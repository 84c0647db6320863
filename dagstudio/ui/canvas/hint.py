"""A line of text that floats over the canvas: what a gesture would do, or why it was refused."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel, QWidget

from dagstudio.drawing.theme import Theme


class Hint(QLabel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(
            parent, wordWrap=True, textFormat=Qt.TextFormat.PlainText, alignment=Qt.AlignmentFlag.AlignCenter
        )
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._notice = ""
        self._expiry = QTimer(self, singleShot=True)
        self._expiry.timeout.connect(self.forget)
        self.hide()

    def restyle(self, theme: Theme) -> None:
        self.setStyleSheet(
            f"background: {theme.ink}; color: {theme.paper}; border-radius: 6px; padding: 5px 10px"
        )

    def notify(self, text: str) -> None:
        """Stays long enough to be read."""
        self._notice = text
        self._expiry.start(2000 + 60 * len(text))
        self.say("")

    def forget(self) -> None:
        notice, self._notice = self._notice, ""
        if self.text() == notice:
            self.say("")

    def say(self, text: str) -> None:
        """Stays until replaced. An empty text gives way to a recent notice."""
        self.setText(text or self._notice)
        self.setVisible(bool(self.text()))
        self.place()

    def place(self) -> None:
        if self.text() and (canvas := self.parentWidget()):
            width = min(self.fontMetrics().horizontalAdvance(self.text()) + 40, canvas.width() - 24)
            height = self.heightForWidth(width)
            self.setGeometry((canvas.width() - width) // 2, canvas.height() - height - 8, width, height)
