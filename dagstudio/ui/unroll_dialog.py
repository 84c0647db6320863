"""Asks how to unroll feedback over time."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QListWidget,
    QListWidgetItem,
    QSpinBox,
    QWidget,
)

from dagstudio.graph import GraphError, Kind
from dagstudio.present.words import Words
from dagstudio.project import Document
from dagstudio.project.unroll import suggested_lags, unroll
from dagstudio.ui.widgets import column, form, label, named


class UnrollDialog(QDialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self.setWindowTitle("Unroll over time")
        self._document = document
        self._edges = [edge for edge in document.graph.edges if edge.kind is Kind.DIRECTED]
        self.steps = QSpinBox(minimum=2, maximum=50, value=3)
        self.carry_over = QCheckBox("Each variable affects its own next value")
        self.carry_over.setChecked(True)
        self.repeated = QCheckBox("Ask about the exposure at every step, not only the first")
        self.repeated.setChecked(True)
        self.lagged, self._problem = named(QListWidget(), "Lagged arrows"), label()
        suggested, words = suggested_lags(document.graph), Words(document.labels)
        # The arrows that break a cycle come first, so that no tick is out of sight.
        self._edges.sort(key=lambda edge: edge not in suggested)
        self.lagged.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.lagged.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.lagged.setSpacing(2)
        for edge in self._edges:
            item = QListWidgetItem(words.edge(edge), self.lagged)
            item.setCheckState(Qt.CheckState.Checked if edge in suggested else Qt.CheckState.Unchecked)
        scrollbar = self.lagged.verticalScrollBar().sizeHint().width()
        width = min(max(self.lagged.sizeHintForColumn(0) + scrollbar + 12, 380), 900)
        height = (self.lagged.sizeHintForRow(0) + 4) * min(max(len(self._edges), 4), 16) + 6
        self.lagged.setMinimumSize(width, max(height, 80))
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self._unroll)
        buttons.rejected.connect(self.reject)
        guide = label(
            "Each variable gets a copy for each time step. Tick the arrows that take one step to act; every cycle needs at least one."
        )
        self.setLayout(
            column(
                guide,
                self.lagged,
                form({"Time steps": self.steps}),
                self.carry_over,
                self.repeated,
                self._problem,
                buttons,
                margin=12,
            )
        )

    def apply(self, document: Document) -> Document:
        """The document may have gained a search's result since the dialog opened."""
        lagged = {
            edge
            for place, edge in enumerate(self._edges)
            if self.lagged.item(place).checkState() == Qt.CheckState.Checked
        }
        return unroll(
            document, self.steps.value(), lagged, self.carry_over.isChecked(), self.repeated.isChecked()
        )

    def _unroll(self) -> None:
        try:
            self.apply(self._document)
        except GraphError as error:
            self._problem.setText(f"✕ {error}")
        else:
            self.accept()
