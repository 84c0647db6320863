"""The derived columns, row filters and variables with several columns, with a preview of the one being typed."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import (
    QAbstractItemView,
    QDialog,
    QHeaderView,
    QLineEdit,
    QListWidget,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from dagstudio.jobs import work
from dagstudio.jobs.measuring import preview_columns
from dagstudio.jobs.preparing import preview_step
from dagstudio.jobs.worker import Job
from dagstudio.present.selection import SelectionWarning, selection_warnings
from dagstudio.project import edits
from dagstudio.project.settings import DataLink, Preparation, revised
from dagstudio.tables.summary import Preview
from dagstudio.ui.panels.measure_editor import MeasureEditor, measure
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import Choice, button, column, form, holding, label, named, row, tooltip

_COLUMN_EXAMPLES = (
    "log(income + 1)      ifelse(age >= 65, 1, 0)      cut(age, c(0, 40, 65, Inf))      left - entered\n"
    'recode(region, c("North", "East"), "North-east")'
)
_FILTER_EXAMPLES = 'age >= 25 and not missing(income)      region in ("North", "East")'

_KINDS = {
    "derive": "Derive a column",
    "filter": "Filter the rows",
    "measure": "Measure a variable by several columns",
}

Entry = tuple[str | None, str]  # a derived column's name, or None for a filter, and the expression


def _entries(preparation: Preparation) -> list[Entry]:
    return [*preparation.derived, *((None, expression) for expression in preparation.filters)]


def _preparation(entries: list[Entry]) -> Preparation:
    return Preparation(
        tuple((name, expression) for name, expression in entries if name is not None),
        tuple(expression for name, expression in entries if name is None),
    )


def show_preparation(session: Session, parent: QWidget) -> None:
    window = parent.window()
    dialog = window.findChild(PreparationDialog) or PreparationDialog(session, window)
    dialog.show()
    dialog.activateWindow()
    dialog.focus_first_field()


class PreparationDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Prepare the data")
        self._session = session
        self._saved: list[Entry] = []
        self._measured: dict[str, tuple[str, ...]] = {}  # They are listed after the saved steps.
        self._shown: Preview | None = None
        self._warning: SelectionWarning | None = None
        self._steps = named(QListWidget(), "Steps")
        self._steps.setWordWrap(True)
        self._steps.setSpacing(2)
        self._steps.currentRowChanged.connect(self._open_step)
        self._kind = Choice("Step", _KINDS, self._retype)
        self._measure = MeasureEditor(session, self._preview)
        self._name, self._expression = QLineEdit(), QLineEdit()
        self._columns = Choice("Insert a column", {}, self._insert)
        self._form = form(
            {
                "Step": self._kind,
                "Name": self._name,
                "Expression": self._expression,
                "Insert": self._columns,
                "Variable": self._measure.variable,
                "Its columns": self._measure.columns,
            }
        )
        self._examples = label(muted=True)
        self._status, self._caution = named(label(), "Result"), named(label(), "Selection")
        self._draw = button("Draw the selection", self._draw_selection)
        self._table = named(QTableWidget(), "Preview")
        self._table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self._table.setAlternatingRowColors(True)
        self._table.setTabKeyNavigation(False)
        self._table.horizontalHeader().setMinimumSectionSize(80)
        self._table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self._table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self._keep, self._remove = button("Add", self._keep_step), button("Remove", self._remove_step)
        self._lay_out()
        self._typing = QTimer(self, singleShot=True, interval=150)
        self._typing.timeout.connect(self._preview)
        for field in (self._name, self._expression):
            field.textEdited.connect(lambda _: self._typing.start())
        session.data.changed.connect(self._follow)
        session.changed.connect(self._follow_variables)
        self._follow()

    def focus_first_field(self) -> None:
        (self._name if self._name.isVisible() else self._expression).setFocus()

    def _lay_out(self) -> None:
        listing = holding(column(label("In the order in which they apply", muted=True), self._steps))
        listing.setFixedWidth(270)
        caution = row(self._caution, self._draw)
        caution.setStretch(0, 1)
        editor = column(self._form, self._examples, self._status, caution, self._table, spacing=8)
        buttons = row(self._remove, None, self._keep, button("Close", self.reject))
        self.setLayout(column(row(listing, editor, spacing=12), buttons, margin=12, spacing=10))
        for one in self.findChildren(QPushButton):
            one.setAutoDefault(False)
        self._keep.setDefault(True)
        self.resize(940, 560)

    @property
    def _link(self) -> DataLink | None:
        source = self._session.data.source
        return source if isinstance(source, DataLink) else None

    @property
    def _place(self) -> int:
        """Past the saved steps for a new one."""
        return self._steps.currentRow()

    @property
    def _typed(self) -> Entry:
        name = None if self._kind.value == "filter" else edits.tidy_name(self._name.text())
        return name, self._expression.text().strip()

    @property
    def _several(self) -> dict[str, tuple[str, ...]]:
        return {name: own for name, own in self._session.data.measures.items() if len(own) > 1}

    def _follow_variables(self) -> None:
        self._warn() if self._several == self._measured else self._follow()

    def _follow(self) -> None:
        if self._link is None:
            self.reject()
            return
        self._columns.offer({None: "A column’s name…", **{name: name for name in self._session.data.columns}})
        entries = _entries(self._link.preparation)
        if (entries, self._several) == (self._saved, self._measured) and self._steps.count():
            self._typing.start()
            return
        self._saved, self._measured = entries, self._several
        with QSignalBlocker(self._steps):
            self._steps.clear()
            for name, expression in entries:
                self._steps.addItem(
                    f"Keep rows where {expression}" if name is None else f"{name} = {expression}"
                )
                self._steps.item(self._steps.count() - 1).setToolTip(tooltip(expression))
            for name, own in self._measured.items():
                self._steps.addItem(f"{self._session.words.name(name)} is measured by {', '.join(own)}")
            self._steps.addItem("New step…")
        self._steps.setCurrentRow(self._steps.count() - 1)

    def _open_step(self) -> None:
        is_new, is_saved = self._place == self._steps.count() - 1, self._place < len(self._saved)
        name, expression = self._saved[self._place] if is_saved else ("", "")
        variable = None if is_new or is_saved else list(self._measured)[self._place - len(self._saved)]
        if not is_new:  # A new step is of the same kind as the last, as they come in runs.
            self._kind.display("measure" if variable else "filter" if name is None else "derive")
        self._kind.setEnabled(is_new)
        self._measure.display(variable)
        self._measure.variable.setEnabled(is_new)
        self._name.setText(name or "")
        self._expression.setText(expression)
        self._keep.setText("Add" if is_new else "Change")
        self._remove.setEnabled(not is_new)
        self._show_fields(self._kind.value)

    def _retype(self, kind: str) -> None:
        self._measure.display(None)
        self._show_fields(kind)

    def _show_fields(self, kind: str) -> None:
        self._form.setRowVisible(self._name, kind == "derive")
        for field in (self._expression, self._columns):
            self._form.setRowVisible(field, kind != "measure")
        for choice in (self._measure.variable, self._measure.columns):
            self._form.setRowVisible(choice, kind == "measure")
        self._examples.setVisible(kind != "measure")
        self._examples.setText(
            "Such as:      " + (_FILTER_EXAMPLES if kind == "filter" else _COLUMN_EXAMPLES)
        )
        self._preview()

    def _insert(self, name: str | None) -> None:
        if name is not None:
            is_plain = name.isidentifier() and name not in ("and", "or", "not", "in")
            self._expression.insert(name if is_plain else "`" + name.replace("`", "``") + "`")
            self._columns.display(None)
            self._expression.setFocus(Qt.FocusReason.OtherFocusReason)

    def _preview(self) -> None:
        name, expression = self._typed
        ticked = self._measure.ticked if self._kind.value == "measure" else None
        objection = self._measure.objection if ticked is not None else None
        if objection or not (expression or ticked) or self._link is None:
            self._session.data_worker.cancel(self)
            self._display(None, objection or "")
            return
        earlier = _preparation(self._saved[: self._place])
        if name is not None:
            earlier = revised(earlier, filters=())
            name = name or edits.free_name(self._session.data.columns, "new column")
        job = (
            partial(preview_columns, self._link, ticked)
            if ticked
            else partial(preview_step, revised(self._link, preparation=earlier), name, expression)
        )
        self._session.data_worker.submit(
            self, Job(job, lambda one: self._display(one, one.sentence), self._refuse)
        )

    def _refuse(self, error: Exception) -> None:
        self._display(None, f"✕ {error}")

    def _display(self, preview: Preview | None, status: str) -> None:
        self._shown = preview
        self._status.setText(status)
        columns = preview.columns if preview else []
        self._table.setColumnCount(len(columns))
        self._table.setRowCount(len(columns[0][1]) if columns else 0)
        self._table.setHorizontalHeaderLabels([title for title, _ in columns])
        for across, (_, cells) in enumerate(columns):
            for down, cell in enumerate(cells):
                self._table.setItem(down, across, QTableWidgetItem(cell))
        self._warn()

    def _warn(self) -> None:
        """Of the filter being typed, or else of those that are saved."""
        data = self._session.data
        filters = data.description.filters if data.description else []
        if self._shown and self._shown.applied:
            filters = [self._shown.applied]
        self._warning = next(selection_warnings(self._session.document, data.bound, filters), None)
        self._caution.setText(f"! {self._warning.text}" if self._warning else "")
        for widget in (self._caution, self._draw):
            widget.setVisible(self._warning is not None)

    def _draw_selection(self) -> None:
        if self._warning:
            self._session.perform(self._warning.draw)

    def _keep_step(self) -> None:
        if self._kind.value != "measure":
            entries = [*self._saved[: self._place], self._typed, *self._saved[self._place + 1 :]]
            self._save(_KINDS[self._kind.value], entries, self._refuse)
        elif objection := self._measure.objection:
            self._status.setText(f"✕ {objection}")
        else:
            measure(self._session, self._measure.variable.value, self._measure.ticked)

    def _remove_step(self) -> None:
        if self._kind.value == "measure":
            by_name = partial(edits.update_variables, names=[self._measure.variable.value], columns=None)
            self._session.edit("Remove a step", by_name)
            return
        entries = [*self._saved[: self._place], *self._saved[self._place + 1 :]]
        if self._session.data.error:  # Several steps may be broken, and each must be able to go.
            self._session.data.revise("Remove a step", preparation=_preparation(entries))
        else:
            self._save(
                "Remove a step",
                entries,
                lambda error: self._status.setText(f"✕ A later step needs it. {error}"),
            )

    def _save(self, title: str, entries: list[Entry], refused: Callable[[Exception], None]) -> None:
        """Only if all the steps work, as a later one may use the one that changed."""
        link, preparation = self._link, _preparation(entries)
        if link is None:
            return

        submitted = self._name.text(), self._expression.text()

        def keep(_: object) -> None:
            if self._link != link:
                return
            typed = self._name.text(), self._expression.text()
            self._session.data.revise(title, preparation=preparation)
            if typed == submitted:
                self.focus_first_field()
            else:  # The next step was begun while the worker was busy.
                self._name.setText(typed[0])
                self._expression.setText(typed[1])
                self._typing.start()

        self._typing.stop()
        job = partial(work.describe, revised(link, preparation=preparation))
        self._session.data_worker.submit((self, "save"), Job(job, keep, refused))
