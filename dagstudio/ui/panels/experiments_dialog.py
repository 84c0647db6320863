"""Saying which column names each row's experiment, and what each experiment set."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtWidgets import QDialog, QFrame, QScrollArea, QWidget

from dagstudio.project import Document
from dagstudio.project.binding import loosely
from dagstudio.project.settings import revised
from dagstudio.ui.fields import DISCOVERY, Fields, settings_dialog
from dagstudio.ui.picker import VariablePicker
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import Choice, button, column, form, holding, label, named, row

_HELP = "Choose the column that says which experiment each row is from, and then what was set at each of its levels."


class ColumnPicker(VariablePicker):
    def options(self) -> Iterable[str]:
        return self._session.data.columns


class Experiments:
    def __init__(self, parent: QWidget, session: Session, fields: Fields) -> None:
        self._session, self._fields = session, fields
        self._regime = Choice("Regime column", {}, self._choose_regime)
        self._pickers: dict[str, ColumnPicker] = {}
        self._area = QScrollArea(widgetResizable=True)
        self._area.setFrameShape(QFrame.Shape.NoFrame)
        self._area.setMinimumHeight(220)
        self._match = button("Match levels to columns by name", self._match_names)
        content = column(
            label(_HELP, muted=True),
            form({"Regime column": self._regime}),
            self._area,
            row(self._match, None),
        )
        self.dialog: QDialog = settings_dialog(parent, "Experiments", content)
        content.parent().setStretchFactor(content, 100)  # type: ignore[attr-defined,union-attr,unused-ignore]
        fields.following(self._follow)

    def _levels(self) -> dict[str, list[str]]:
        description = self._session.data.description
        return {one.name: one.levels for one in (description.columns if description else ()) if one.levels}

    def _choose_regime(self, name: str | None) -> None:
        def change(document: Document) -> Document:
            return DISCOVERY.put(document, revised(DISCOVERY.within(document), regime=name, intervened=()))

        self._session.edit("Choose the regime column", change)

    def _set(self, level: str) -> None:
        others = [pair for pair in self._fields.get("intervened") if pair[0] != level]
        self._fields.set("intervened", (*others, *((level, name) for name in self._pickers[level].names)))

    def _match_names(self) -> None:
        columns = {loosely(name): name for name in self._session.data.columns}
        matched = [(level, columns[loosely(level)]) for level in self._pickers if loosely(level) in columns]
        if not matched:
            self._session.notified.emit("No level is named after a column.")
        self._fields.set("intervened", tuple(dict.fromkeys([*self._fields.get("intervened"), *matched])))

    def _follow(self) -> None:
        regime, intervened, levels = (
            self._fields.get("regime"),
            self._fields.get("intervened"),
            self._levels(),
        )
        names = dict.fromkeys([*levels, *filter(None, [regime])])
        self._regime.offer({None: "None: all rows are observational", **{name: name for name in names}})
        self._regime.display(regime)
        shown = list(dict.fromkeys([*levels.get(regime, ()), *(level for level, _ in intervened)]))
        if shown != list(self._pickers):
            self._pickers = {level: ColumnPicker(self._session, "Nothing: observational") for level in shown}
            lines = form({})
            for level, picker in self._pickers.items():
                picker.picked.connect(partial(self._set, level))
                lines.addRow(label(level), named(picker, f"Set at {level}"))
            self._area.setWidget(holding(lines))
        for level, picker in self._pickers.items():
            picker.display(name for at, name in intervened if at == level)
        self._match.setEnabled(bool(shown))
