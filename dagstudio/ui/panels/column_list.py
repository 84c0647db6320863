"""The data's columns: their kinds, gaps and shapes, and the variables that they stand for."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import (
    QByteArray,
    QMimeData,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRectF,
    QSize,
    Qt,
)
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFrame,
    QHeaderView,
    QMenu,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from dagstudio.present.actions import (
    AddColumns,
    Choose,
    Edit,
    MenuItem,
)
from dagstudio.present.kinds import with_kind
from dagstudio.present.missingness import WHY_MISSING
from dagstudio.project import Document
from dagstudio.project.settings import ColumnKind, DataLink, Pair, revised
from dagstudio.tables.summary import HOW_TO_SETTLE, ColumnSummary
from dagstudio.ui.canvas.view import COLUMNS_MIME
from dagstudio.ui.clipboard import copy_table
from dagstudio.ui.indicators import ask_why_missing
from dagstudio.ui.panels.measure_editor import NEEDS_ONE, measure, needs_one_column
from dagstudio.ui.panels.table_dialog import TableDialog
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import mnemonic_free, tooltip

_NAME, _KIND, _MISSING, _SHAPE, _VARIABLE = range(5)


def _settle(document: Document, missing: Sequence[Pair] = (), real: Sequence[Pair] = ()) -> Document:
    link = document.data
    if link is None:
        return document
    return replace(document, data=revised(link, reading=link.reading.settling(missing, real)))


def settlements(summary: ColumnSummary) -> tuple[Edit, ...]:
    """The two answers to a column's suspected missing codes."""
    pairs = [(summary.name, code) for code in summary.suspects]
    if not pairs:
        return ()
    subject = "It is" if len(pairs) == 1 else "They are"
    # A word among numbers can only stay if the numbers become categories too.
    keep = f"{subject} real: use categories" if summary.kinds == ["categorical"] else f"{subject} real"
    return (
        Edit(f"{subject} missing", partial(_settle, missing=pairs)),
        Edit(keep, partial(_settle, real=pairs)),
    )


class _Histograms(QStyledItemDelegate):
    def __init__(self, columns: "ColumnList") -> None:
        super().__init__(columns)
        self._list = columns

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        counts, area = self._list.summaries[index.row()].histogram, QRectF(option.rect).adjusted(3, 3, -3, -2)
        selected, theme = self._list.selectionModel().isSelected(index), self._list.session.theme
        for place, count in enumerate(counts):
            width, height = area.width() / len(counts), area.height() * count / max(*counts, 1)
            bar = QRectF(area.left() + place * width, area.bottom() - height, max(width - 1, 1), height)
            painter.fillRect(bar, QColor(theme.paper if selected else theme.faint))


class ColumnList(QTreeWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.summaries: Sequence[ColumnSummary] = ()
        self._shown: object = None
        self.setAccessibleName("Columns")
        self.setHeaderLabels(["Column", "Kind", "Missing", "Shape", "Variable"])
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setAlternatingRowColors(True)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setDragDropMode(QAbstractItemView.DragDropMode.DragOnly)
        self.setItemDelegateForColumn(_SHAPE, _Histograms(self))
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.header().setStretchLastSection(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemClicked.connect(self._clicked)
        for signal in (session.changed, session.data.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        data, words = self.session.data, self.session.words
        if (state := (data.description, data.measures, words)) == self._shown:
            return
        self._shown, self.summaries = state, data.description.columns if data.description else ()
        # A variable that is named as its column gets a tick, which leaves the room to the name.
        variables = {
            column: "✓" if (words.name(name),) == own else words.name(name)
            for name, own in data.measures.items()
            for column in own
        }
        while self.topLevelItemCount() > len(self.summaries):
            self.takeTopLevelItem(self.topLevelItemCount() - 1)
        for place, summary in enumerate(self.summaries):
            item = self.topLevelItem(place) or QTreeWidgetItem(self)
            kind = "! check" if summary.problem else summary.kind
            problem = (summary.problem or "").removesuffix(HOW_TO_SETTLE)
            facts = (summary.name, summary.label, ", ".join(summary.levels[:12]), problem)
            tip = tooltip("\n".join(filter(None, facts)))
            for column, text in enumerate(
                [
                    summary.name,
                    f"{kind} ▾",
                    f"{summary.missing:,}" + (" ▾" if summary.missing and summary.name in variables else ""),
                    "",
                    f"{variables.get(summary.name, '—')} ▾",
                ]
            ):
                item.setText(column, text)
                item.setToolTip(column, tip)
            item.setTextAlignment(_MISSING, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            item.setSizeHint(_NAME, QSize(0, self.fontMetrics().height() + 8))
        self._share_width()

    def _needed(self, column: int) -> int:
        items = (self.headerItem(), *map(self.topLevelItem, range(self.topLevelItemCount())))
        texts = {item.text(column) for item in items if item}
        return max(map(self.fontMetrics().horizontalAdvance, texts)) + 12

    def _share_width(self) -> None:
        """The names come first: the shapes give way to them, and then the variables."""
        widths = {column: self._needed(column) for column in range(self.columnCount())}
        widths[_SHAPE] = 56
        for_names = self.viewport().width() - widths[_KIND] - widths[_MISSING]
        has_shapes = widths[_NAME] + widths[_VARIABLE] + widths[_SHAPE] <= for_names
        self.setColumnHidden(_SHAPE, not has_shapes)
        for_names -= widths[_SHAPE] if has_shapes else 0
        widths[_VARIABLE] = min(widths[_VARIABLE], max(for_names - widths[_NAME], 72))
        widths[_NAME] = for_names - widths[_VARIABLE]
        for column, width in widths.items():
            self.setColumnWidth(column, width)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _copy(self) -> None:
        variables = {column: name for name, own in self.session.data.measures.items() for column in own}
        lines = [
            [one.name, one.kind, str(one.missing), variables.get(one.name, "")] for one in self.summaries
        ]
        copy_table([["Column", "Kind", "Missing", "Variable"], *lines])
        self.session.notified.emit("Copied.")

    def _incomplete_variable(self, column: str) -> str | None:
        """The variable that the column stands for, if the column has gaps."""
        owners = (name for name, own in self.session.data.measures.items() if column in own)
        has_gaps = any(one.missing for one in self.summaries if one.name == column)
        return next(owners, None) if has_gaps else None

    def _clicked(self, item: QTreeWidgetItem, column: int) -> None:
        has_menu = column in (_KIND, _VARIABLE) or (
            column == _MISSING and self._incomplete_variable(item.text(_NAME))
        )
        if has_menu and len(self.selectedItems()) == 1:
            self._offer(self.visualRect(self.currentIndex()).bottomLeft(), column)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._offer(self.visualRect(self.currentIndex()).bottomLeft())
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._offer(event.pos())

    def _offer(self, position: QPoint, column: int | None = None) -> None:
        if not self.currentIndex().isValid():
            return
        summary, menu, session = self.summaries[self.currentIndex().row()], QMenu(self), self.session
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if column in (None, _MISSING) and (variable := self._incomplete_variable(summary.name)):
            menu.addAction(WHY_MISSING, partial(ask_why_missing, session, [variable]))
            if column == _MISSING:
                menu.popup(self.viewport().mapToGlobal(position))
                return
            menu.addSeparator()
        if column != _VARIABLE and summary.suspects:
            codes = mnemonic_free(", ".join(summary.suspects))
            for edit in settlements(summary):
                menu.addAction(f"{codes}: {edit.label.lower()}", partial(session.perform, edit))
            menu.addSeparator()
        for kind in summary.kinds if column != _VARIABLE else ():
            action = menu.addAction(kind.capitalize(), partial(self._set_kind, summary.name, kind))
            action.setCheckable(True)
            action.setChecked(kind == summary.kind and not summary.problem)
        link = session.data.source
        if (
            column != _VARIABLE
            and isinstance(link, DataLink)
            and summary.name not in dict(link.preparation.derived)
        ):
            menu.addSeparator()
            menu.addAction("Missing codes…", partial(self._ask_for_codes, summary.name))
        if column != _KIND:
            menu.addSeparator()
            chosen = [item.text(_NAME) for item in self.selectedItems()]
            menu.addAction(
                "Add to the diagram", partial(session.requested.emit, AddColumns("", tuple(chosen)))
            )
            variables = menu if column == _VARIABLE else menu.addMenu("Stands for")
            for name in sorted(
                session.document.nodes - session.document.graph.indicated.keys(),
                key=lambda name: session.words.name(name).casefold(),
            ):
                action = variables.addAction(
                    mnemonic_free(session.words.name(name)),
                    partial(self._bind, chosen or [summary.name], name),
                )
                action.setCheckable(True)
                action.setChecked(summary.name in session.data.measures.get(name, ()))
        if column is None:
            menu.addAction("Copy the table", self._copy)
        menu.popup(self.viewport().mapToGlobal(position))

    def _ask_for_codes(self, name: str) -> None:
        self.session.perform(Choose("", MenuItem.VIEW_DATA))
        for dialog in self.window().findChildren(TableDialog):
            dialog.ask_for_codes(name)

    def _set_kind(self, name: str, kind: ColumnKind) -> None:
        self.session.edit("Change a column's kind", partial(with_kind, title=name, kind=kind))

    def _bind(self, columns: Sequence[str], name: str) -> None:
        """They join the variable's columns, or leave them if they are there already."""
        own = self.session.data.measures.get(name, ())
        if set(columns) <= set(own):
            measure(self.session, name, [one for one in own if one not in columns])
        elif not needs_one_column(self.session.document, name):
            measure(self.session, name, list(dict.fromkeys([*own, *columns])))
        elif len(columns) == 1:
            measure(self.session, name, columns)
        else:
            self.session.notified.emit(NEEDS_ONE)

    def mimeData(self, items: Sequence[QTreeWidgetItem]) -> QMimeData:
        data = QMimeData()
        data.setData(COLUMNS_MIME, QByteArray(json.dumps([item.text(_NAME) for item in items]).encode()))
        return data
