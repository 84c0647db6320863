"""The choice among the diagrams of one file, with a preview of each."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QListWidget, QSizePolicy, QWidget

from dagstudio.drawing.figure import Figure, figure
from dagstudio.drawing.qt import draw
from dagstudio.formats.choice import Offer, Reading
from dagstudio.graph import FormatError
from dagstudio.ui.waiting import Cancelled
from dagstudio.ui.widgets import column, label, named, row

_MAX_PREVIEWED_EDGES = 400  # Routing more would hold up the window.


def chosen_reading(parent: QWidget, offers: Sequence[Offer], verb: str) -> Reading:
    """Asks only if there are several. Raises `Cancelled`, or the fault of an only diagram."""
    outcome = offers[0].outcome
    if len(offers) > 1:
        dialog = DiagramChooser(parent, offers, verb)
        accepted = dialog.exec()
        outcome = offers[dialog.list.currentRow()].outcome
        dialog.deleteLater()
        if not accepted:
            raise Cancelled
    if isinstance(outcome, FormatError):
        raise outcome
    return outcome


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def _summary(outcome: Reading | FormatError) -> str:
    if isinstance(outcome, FormatError):
        return "✕ Cannot be read"
    graph = outcome.document.graph
    return f"{_counted(len(graph.nodes), 'variable')}, {_counted(len(graph.edges), 'edge')}"


class _Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._figure: Figure | None = None
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.message = label()
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(self.message, margin=24))

    def display(self, outcome: Reading | FormatError) -> None:
        self._figure = None
        if isinstance(outcome, FormatError):
            self.message.setText(f"Line {outcome.line}: {outcome.reason}" if outcome.line else outcome.reason)
        elif len(outcome.document.edges) > _MAX_PREVIEWED_EDGES:
            self.message.setText("This diagram is too large to preview.")
        else:
            self.message.clear()
            self._figure = figure(outcome.document)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._figure is None:
                painter.fillRect(self.rect(), self.palette().base())
                return
            bounds = self._figure.bounds
            scale = min(self.width() / bounds.width, self.height() / bounds.height, 1.3)
            painter.fillRect(self.rect(), QColor(self._figure.background or "#ffffff"))
            painter.translate(self.rect().center())
            painter.scale(scale, scale)
            painter.translate(-bounds.centre.x, -bounds.centre.y)
            draw(painter, self._figure.marks)


class DiagramChooser(QDialog):
    def __init__(self, parent: QWidget, offers: Sequence[Offer], verb: str) -> None:
        super().__init__(parent)
        self._offers = offers
        self.setWindowTitle("Choose a diagram")
        self.list = named(QListWidget(), "Diagrams")
        self.list.setFixedWidth(250)
        self.list.setSpacing(3)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.addItems([f"{offer.title}\n{_summary(offer.outcome)}" for offer in offers])
        self.preview = named(_Preview(), "Preview of the diagram")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self._take = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self._take.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        question = label(f"There are {len(offers)} diagrams here. Which one do you want?")
        self.setLayout(column(question, row(self.list, self.preview), buttons, margin=12, spacing=10))
        self.list.currentRowChanged.connect(self._show_offer)
        self.list.itemDoubleClicked.connect(self._take.click)
        self.list.setCurrentRow(0)
        self.list.setFocus()
        self.resize(880, 520)

    def _show_offer(self, place: int) -> None:
        outcome = self._offers[place].outcome
        self.preview.display(outcome)
        self._take.setEnabled(isinstance(outcome, Reading))
