"""The two sequences that an estimate compares: a level of each exposure in each."""

from functools import partial

from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableWidget, QWidget

from dagstudio.ui.fields import Fields
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import Choice

_TITLES = {"sequence": "Sequence", "against": "Against"}
_USUAL = {"sequence": "Always", "against": "Never"}
_SHOWN = 4  # exposures, before the table scrolls


class SequenceField(QTableWidget):
    def __init__(self, session: Session, estimand: Fields) -> None:
        super().__init__(0, len(_TITLES))
        self._session, self._estimand = session, estimand
        self._levels: dict[str, list[str]] = {}
        self._titles: list[str] = []
        self.setHorizontalHeaderLabels(list(_TITLES.values()))
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().setMaximumWidth(160)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        estimand.following(self._follow)

    def _offered(self) -> dict[str, list[str]]:
        """Each exposure's levels, in the order of time. One that is no longer an exposure stays until it is cleared."""
        session, graph = self._session, self._session.document.graph
        given = [name for key in _TITLES for name, _ in self._estimand.get(key)]
        exposures = graph.roles.exposures if len(graph.roles.exposures) > 1 else frozenset()
        ordered = [name for node in graph.structure.order if (name := graph.nodes[node]) in exposures]
        summaries = session.data.description.columns if session.data.description else ()
        levels = {summary.name: summary.levels for summary in summaries}
        return {name: levels.get(session.data.bound.get(name, ""), []) for name in [*ordered, *given]}

    def _follow(self) -> None:
        levels = self._offered()
        titles = list(map(self._session.words.caption, levels))
        if (levels, titles) != (self._levels, self._titles):
            self._levels, self._titles = levels, titles
            self._build()
        for column, key in enumerate(_TITLES):
            chosen = dict(self._estimand.get(key))
            for row, name in enumerate(levels):
                editor = self.cellWidget(row, column)
                if isinstance(editor, Choice):
                    editor.offer(self._options(key, name, chosen.get(name, "")))
                    editor.display(chosen.get(name, ""))
                elif isinstance(editor, QLineEdit):
                    editor.setText(chosen.get(name, ""))

    def _options(self, key: str, name: str, chosen: str) -> dict[str, str]:
        levels = self._levels[name]
        usual = _USUAL[key] if len(levels) == 2 else "Automatic"
        return {"": usual} | {level: level for level in [*levels, chosen] if level}

    def _build(self) -> None:
        self.setRowCount(len(self._levels))
        self.setVerticalHeaderLabels(self._titles)
        for row, name in enumerate(self._levels):
            for column, key in enumerate(_TITLES):
                editor = self._editor(key, name)
                editor.setAccessibleName(f"{_TITLES[key]}: {self._titles[row]}")
                self.setCellWidget(row, column, editor)
        rows = min(len(self._levels), _SHOWN) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows + 2 * self.frameWidth())

    def _editor(self, key: str, name: str) -> QWidget:
        if self._levels[name]:
            return Choice("", {}, partial(self._set, key, name))
        line = QLineEdit(placeholderText="Per unit")
        line.editingFinished.connect(lambda: self._set(key, name, line.text().strip()))
        return line

    def _set(self, key: str, name: str, level: str) -> None:
        chosen = dict(self._estimand.get(key)) | {name: level}
        self._estimand.set(key, tuple(pair for pair in chosen.items() if pair[1]))
