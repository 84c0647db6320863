"""The columns that measure a variable."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem

from dagstudio.graph import Role
from dagstudio.graph.errors import joined
from dagstudio.project import Document, binding, edits
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import Choice, named

NEEDS_ONE = "An exposure or an outcome needs a single column. Derive one from these instead."


def needs_one_column(document: Document, name: str) -> bool:
    roles = document.graph.roles
    return name in roles.exposures | roles.outcomes


def measure(session: Session, name: str, columns: Sequence[str]) -> None:
    def change(document: Document) -> Document:
        observed = edits.set_role(document, [name], Role.LATENT, on=False) if columns else document
        return binding.measured_by(observed, name, columns)

    before = session.data.measures
    if not session.edit("Bind columns" if len(columns) > 1 else "Bind a column", change):
        return
    words, after = session.words, session.data.measures
    news = []
    if len(columns) > 1 or before.get(name):
        listed = joined([f"“{one}”" for one in columns], 6) if columns else "no column"
        dropped = [f"“{one}”" for one in before.get(name, ()) if one not in columns]
        ending = f", and no longer by {joined(dropped, 6)}" if dropped and columns else ""
        news.append(f"“{words.name(name)}” is now measured by {listed}{ending}.")
    for other in before.keys() - {name}:
        if lost := [f"“{one}”" for one in before[other] if one not in after.get(other, ())]:
            news.append(f"“{words.name(other)}” has given up {joined(lost, 6)}.")
    if news:
        session.notified.emit(" ".join(news))


class MeasureEditor:
    """A variable to choose, and a list of columns to tick."""

    def __init__(self, session: Session, changed: Callable[[], None]) -> None:
        self._session, self._changed = session, changed
        self.variable = Choice("Variable", {}, self._choose)
        self.columns = named(QListWidget(), "Its columns")
        self.columns.setFlow(QListView.Flow.LeftToRight)
        self.columns.setWrapping(True)
        self.columns.setResizeMode(QListView.ResizeMode.Adjust)
        self.columns.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.columns.setFixedHeight(7 * self.columns.fontMetrics().height() + 24)
        self.columns.itemChanged.connect(lambda _: changed())

    @property
    def ticked(self) -> tuple[str, ...]:
        items = map(self.columns.item, range(self.columns.count()))
        return tuple(item.text() for item in items if item.checkState() == Qt.CheckState.Checked)

    @property
    def objection(self) -> str | None:
        name = self.variable.value
        if name not in self._session.document.nodes:
            return "Choose a variable."
        if not self.ticked:
            return "Tick the columns that measure it."
        if len(self.ticked) > 1 and needs_one_column(self._session.document, name):
            return NEEDS_ONE
        return None

    def display(self, name: str | None) -> None:
        """With no name, it starts from the variable that is selected on the canvas."""
        session = self._session
        names = {one: session.words.name(one) for one in session.document.graph.nodes}
        self.variable.offer(
            {None: "Choose…", **dict(sorted(names.items(), key=lambda pair: pair[1].casefold()))}
        )
        name = name or (min(session.nodes) if len(session.nodes) == 1 else None)
        self.variable.display(name)
        self._list(session.data.measures.get(name or "", ()))

    def _choose(self, name: str | None) -> None:
        self._list(self._session.data.measures.get(name or "", ()))
        self._changed()

    def _list(self, ticked: Sequence[str]) -> None:
        titles, metrics = self._session.data.columns, self.columns.fontMetrics()
        with QSignalBlocker(self.columns):
            self.columns.clear()
            for title in titles:
                item = QListWidgetItem(title, self.columns)
                item.setCheckState(Qt.CheckState.Checked if title in ticked else Qt.CheckState.Unchecked)
        self.columns.setEnabled(self.variable.value is not None)
        size = metrics.size(0, "x")
        size.setWidth(min(max(map(metrics.horizontalAdvance, titles), default=0), 250) + 40)
        size.setHeight(metrics.height() + 6)
        self.columns.setGridSize(size)
