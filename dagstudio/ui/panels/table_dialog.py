"""The table as it was read, and the choices that overrule how."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSignalBlocker, Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QTableView,
    QWidget,
)

from dagstudio.jobs import work
from dagstudio.jobs.worker import Job
from dagstudio.project.settings import DataLink, Reading, revised
from dagstudio.tables.formats import READERS
from dagstudio.tables.summary import HOW_TO_SETTLE, SheetNeeded
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import Choice, column, form, holding, label, named, row

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp1252": "Windows-1252, Western",
    "cp1250": "Windows-1250, Central European",
    "cp1251": "Windows-1251, Cyrillic",
    "cp1253": "Windows-1253, Greek",
    "cp1254": "Windows-1254, Turkish",
    "mac_roman": "Mac Roman",
    "cp932": "Shift JIS, Japanese",
    "gb18030": "GB 18030, Chinese",
    "cp949": "Windows-949, Korean",
}
_Index = QModelIndex | QPersistentModelIndex
_PAGE_CELLS, _PAGES_KEPT = 5000, 30


def _codes(field: QLineEdit) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, field.text().split(";"))))


class Cells(QAbstractTableModel):
    """Holds only the pages that have been looked at, and asks the worker for the others."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._description = session, session.data.description
        self._pages: dict[int, list[list[str]] | None] = {}
        session.data.changed.connect(self._reset)

    def _reset(self) -> None:
        self.beginResetModel()
        self._description, self._pages = (
            None if self._session.data.loading else self._session.data.description,
            {},
        )
        self.endResetModel()

    def rowCount(self, parent: _Index | None = None) -> int:
        return self._description.rows if self._description else 0

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(self._description.columns) if self._description else 0

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if role != Qt.ItemDataRole.DisplayRole or self._description is None:
            return None
        return (
            self._description.columns[section].name
            if orientation == Qt.Orientation.Horizontal
            else section + 1
        )

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        source = self._session.data.source
        if role != Qt.ItemDataRole.DisplayRole or source is None:
            return None
        size = max(40, _PAGE_CELLS // self.columnCount())
        number, place = divmod(index.row(), size)
        if number not in self._pages:
            if len(self._pages) > _PAGES_KEPT:
                oldest = next(iter(self._pages))
                del self._pages[oldest]
                self._session.data_worker.cancel((self, oldest))
            self._pages[number] = None
            job = partial(work.cells, source, number * size, size)
            self._session.data_worker.submit(
                (self, number), Job(job, partial(self._arrived, self._pages, number), lambda _: None)
            )
        cells = self._pages[number]
        return cells[index.column()][place] if cells else "…"

    def _arrived(self, pages: dict[int, Any], number: int, cells: list[list[str]]) -> None:
        pages[number] = cells
        self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))


class TableDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("The data")
        self._session = session
        self.table, self._status = named(QTableView(), "Rows"), label()
        self.table.setModel(Cells(session, self))
        self.table.setAlternatingRowColors(True)
        self.table.setTabKeyNavigation(False)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self._raw = named(
            QPlainTextEdit(
                readOnly=True, tabChangesFocus=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap
            ),
            "The file's first lines",
        )
        self._raw.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self._raw.setFixedHeight(110)
        titles = {
            "sheet": "Sheet",
            "encoding": "Encoding",
            "separator": "Separator",
            "decimal": "Decimal mark",
        }
        self._choices = {key: Choice(title, {}, partial(self._choose, key)) for key, title in titles.items()}
        self._header = QSpinBox(minimum=-1, maximum=300)
        self._header.setKeyboardTracking(False)
        self._header.setToolTip("0 if the columns have no names")
        self._header.valueChanged.connect(lambda line: self._choose("header_row", None if line < 0 else line))
        self._missing = QLineEdit(placeholderText="such as -99; unknown")
        self._missing.editingFinished.connect(self._choose_missing)
        self._column = Choice("One column", {}, lambda _: self._show_column_codes())
        self._column_codes = {
            "missing_in": QLineEdit(placeholderText="such as 77; 99"),
            "real_in": QLineEdit(placeholderText="values that look like codes"),
        }
        for key, field in self._column_codes.items():
            field.editingFinished.connect(partial(self._choose_column_codes, key))
        fields: dict[str, QWidget] = {title: self._choices[key] for key, title in titles.items()}
        self._form = form(
            fields
            | {
                "Header in row": self._header,
                "Also missing": self._missing,
                "One column": self._column,
                "Missing in it": self._column_codes["missing_in"],
                "Real in it": self._column_codes["real_in"],
            }
        )
        self._controls = holding(column(self._form, None))
        self._controls.setFixedWidth(310)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        buttons.buttons()[0].setProperty("autoDefault", False)
        self.setLayout(
            column(
                row(self._controls, column(self._raw, self.table), spacing=12),
                self._status,
                buttons,
                margin=12,
            )
        )
        self.resize(960, 560)
        session.data.changed.connect(self._follow)
        self._follow()

    def _choose_missing(self) -> None:
        self._missing.setModified(False)
        self._choose("missing", _codes(self._missing))

    def _choose(self, key: str, value: Any) -> None:
        self._session.data.read_with(**{key: value})

    def _choose_column_codes(self, key: str) -> None:
        link, name = self._session.data.source, self._column.value
        if not isinstance(link, DataLink) or name is None:
            return
        before = getattr(link.reading, key)
        typed = [(name, code) for code in _codes(self._column_codes[key])]
        kept = tuple(pair for pair in before if pair[0] != name or pair in typed)
        reading = revised(link.reading, **{key: kept})
        reading = reading.settling(missing=typed) if key == "missing_in" else reading.settling(real=typed)
        self._session.data.read_with(missing_in=reading.missing_in, real_in=reading.real_in)

    def ask_for_codes(self, name: str) -> None:
        self._column.display(name)
        self._show_column_codes()
        self._column_codes["missing_in"].setFocus()

    def _offer_columns(self, reading: Reading) -> None:
        """Columns that have codes come first, even if the file no longer has them."""
        link = self._session.data.source
        derived = dict(link.preparation.derived) if isinstance(link, DataLink) else {}
        names = [name for name, _ in (*reading.missing_in, *reading.real_in)]
        names += [name for name in self._session.data.columns if name not in derived]
        chosen = self._column.value
        self._column.offer({name: name for name in names})
        if names:
            self._column.display(chosen if chosen in names else names[0])
        self._show_column_codes()

    def _show_column_codes(self) -> None:
        link = self._session.data.source
        for key, field in self._column_codes.items():
            pairs = getattr(link.reading, key) if isinstance(link, DataLink) else ()
            saved = "; ".join(code for name, code in pairs if name == self._column.value)
            # The table may finish loading while the user types.
            if not (field.hasFocus() and field.isModified()):
                field.setText(saved)

    def _follow(self) -> None:
        data = self._session.data
        link, found = data.source, data.description
        flagged = [summary.problem for summary in found.columns if summary.problem] if found else []
        problems = [problem.removesuffix(HOW_TO_SETTLE) for problem in flagged[:2]]
        self._status.setText(
            "Reading…"
            if data.loading
            else f"✕ {data.error}"
            if data.error
            else "\n".join([*problems, " ".join(found.notes if found else ())]).strip()
        )
        self._controls.setVisible(isinstance(link, DataLink))
        reader = (
            READERS.get(Path(link.path).suffix.lower(), READERS[".csv"]) if isinstance(link, DataLink) else ""
        )
        self._raw.setVisible(reader == READERS[".csv"])
        if not isinstance(link, DataLink):
            return
        worked_out = found.reading if found else Reading()
        sheets = data.error.args[1] if isinstance(data.error, SheetNeeded) else found.sheets if found else []
        options: dict[str, Mapping[Any, str]] = {
            "sheet": dict(zip(sheets, sheets, strict=True)),
            "encoding": ENCODINGS,
            "separator": SEPARATORS,
            "decimal": {".": "point", ",": "comma"},
        }
        for key, box in self._choices.items():
            chosen, guess = getattr(link.reading, key), options[key].get(getattr(worked_out, key))
            box.offer(
                {
                    None: "Automatic" + (f": {guess}" if guess and chosen is None else ""),
                    **({chosen: chosen} if chosen else {}),
                    **options[key],
                }
            )
            box.display(chosen)
            self._form.setRowVisible(
                box,
                bool(sheets)
                if key == "sheet"
                else reader == READERS[".csv"]
                or (key == "encoding" and reader in (READERS[".dta"], READERS[".rds"])),
            )
        self._form.setRowVisible(self._header, reader in (READERS[".csv"], READERS[".xlsx"]))
        with QSignalBlocker(self._header):
            self._header.setSpecialValueText(
                f"Automatic: {worked_out.header_row}" if worked_out.header_row else "Automatic"
            )
            self._header.setValue(-1 if link.reading.header_row is None else link.reading.header_row)
        if not self._missing.isModified():  # A reading that ends must not wipe what is being typed.
            self._missing.setText("; ".join(link.reading.missing))
        self._offer_columns(link.reading)
        if reader == READERS[".csv"] and not data.loading:
            job = partial(work.first_lines, Path(link.path), link.reading.encoding)
            self._session.data_worker.submit(
                self, Job(job, self._raw.setPlainText, lambda _: self._raw.clear())
            )
