"""Asking why a variable is missing, from a key, a menu or the inspector."""

from collections.abc import Collection
from functools import partial

from PySide6.QtWidgets import QWidget

from dagstudio.present.missingness import WHY_MISSING
from dagstudio.project import indicators
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import Choice, Folded, button, column, label


def ask_why_missing(session: Session, names: Collection[str]) -> None:
    """Draws their indicators, where they have none yet, and selects them."""
    if session.edit("Draw an indicator", partial(indicators.draw, variables=names)):
        drawn = [one.name for one in session.document.graph.indicators if one.variable in names]
        session.select(drawn)
        session.notified.emit(
            f"Draw an arrow into {session.words.names(drawn, 2)} from whatever decides who has a value."
        )


class IndicatorFields(QWidget):
    """For the inspector."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.why = button(WHY_MISSING, lambda: ask_why_missing(session, session.nodes))
        self.meaning = label(muted=True)
        self.variable = Choice("Indicates", {}, self._assign)
        self.folded = Folded(
            "Indicator", column(label("It is 1 where this is recorded", muted=True), self.variable)
        )
        self.folded.toggle.toggled.connect(self.follow)
        self.setLayout(column(self.meaning, self.why, self.folded, spacing=2))

    def follow(self) -> None:
        session, graph = self._session, self._session.shown.graph
        name = min(session.nodes) if len(session.nodes) == 1 else None
        variable = graph.indicated.get(name or "", "")
        self.why.setVisible(all(indicators.may_have_gaps(graph, one) for one in session.nodes))
        self.meaning.setVisible(bool(variable))
        if variable:
            self.meaning.setText(
                f"It is 1 where {session.words.name(variable)} is recorded. Arrows into it say why it is missing."
            )
        self.folded.setVisible(name is not None)
        if name and self.folded.toggle.isChecked():  # The list is as long as the diagram, so it waits.
            others = [one for one in graph.nodes if one != name and indicators.may_have_gaps(graph, one)]
            titles = {one: session.words.caption(one) for one in filter(None, [*others, variable])}
            self.variable.offer({"": "Nothing", **titles})
            self.variable.display(variable)

    def _assign(self, variable: str) -> None:
        change = partial(indicators.assign, name=min(self._session.nodes), variable=variable)
        self._session.edit("Change an indicator", change)
        self.follow()
