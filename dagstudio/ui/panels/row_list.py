"""A list of explanation rows. Pointing at one lights it up on the canvas; its links act."""

import html
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QPoint, QPointF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QTextDocument,
)
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFrame,
    QListWidget,
    QMenu,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from dagstudio.drawing.theme import Theme, mix
from dagstudio.present.actions import (
    Action,
    Copy,
)
from dagstudio.present.notation import plain_text
from dagstudio.present.rows import Row
from dagstudio.present.spotlight import Tone
from dagstudio.ui.session import Session
from dagstudio.ui.style import tone_colour
from dagstudio.ui.widgets import mnemonic_free

_SIGN_WIDTH, _PADDING = 24, 5


def _as_text(row: Row) -> str:
    return "\n".join(filter(None, [row.text, plain_text(row.formula), row.detail]))


def _as_html(row: Row, theme: Theme) -> str:
    text = html.escape(row.text)
    if row.heading:
        return f'<b style="color: {theme.ink}">{text}</b>'
    links = " &nbsp; ".join(
        f'<a href="{place}" style="color: {theme.accent}">{html.escape(action.label).replace(" ", "&nbsp;")}</a>'
        for place, action in enumerate(row.actions)
    )
    blocks = (
        (theme.muted if row.tone is Tone.MUTED and not row.detail else theme.ink, text),
        (theme.ink, row.formula and f'<div style="font-size: large">{row.formula}</div>'),
        (theme.muted, " ".join(filter(None, [html.escape(row.detail), links]))),
    )
    return "".join(f'<div style="color: {colour}">{content}</div>' for colour, content in blocks if content)


class _Delegate(QStyledItemDelegate):
    def __init__(self, rows: "RowList") -> None:
        super().__init__(rows)
        self._list = rows

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(10, round(self._list.document(index.row()).size().height()) + 2 * _PADDING)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        row, theme, area = self._list.rows[index.row()], self._list.session.theme, option.rect
        painter.save()
        painter.setOpacity(0.45 if self._list.faded else 1.0)
        if option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus):
            painter.fillRect(area, QColor(mix(theme.paper, theme.accent, 0.12)))
        elif row.heading:
            painter.fillRect(area, QColor(theme.panel))
        painter.fillRect(
            area.left(), area.bottom(), area.width(), 1, QColor(mix(theme.paper, theme.border, 0.5))
        )
        painter.setPen(QColor(tone_colour(row.tone, theme)))
        font = self._list.font()
        font.setBold(True)
        painter.setFont(font)
        painter.drawText(
            area.left(),
            area.top() + _PADDING,
            _SIGN_WIDTH,
            painter.fontMetrics().height(),
            Qt.AlignmentFlag.AlignCenter,
            row.tone,
        )
        painter.translate(area.topLeft() + _text_corner(row))
        self._list.document(index.row()).drawContents(painter)
        painter.restore()


def _text_corner(row: Row) -> QPoint:
    return QPoint(_SIGN_WIDTH if row.tone else 8, _PADDING)


class RowList(QListWidget):
    triggered = Signal(object)
    plot_wanted = Signal(object)

    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self.session = session
        self.rows: Sequence[Row] = ()
        self.outdated = False  # The rows are about an earlier graph, so they do nothing.
        self.faded = False
        self._documents: dict[int, QTextDocument] = {}
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setItemDelegate(_Delegate(self))
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setWordWrap(True)
        self.setMinimumHeight(90)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(
            Qt.ScrollBarPolicy.ScrollBarAlwaysOn
        )  # One that came and went would rewrap the rows.
        self.setMouseTracking(True)
        self.verticalScrollBar().setSingleStep(16)
        self.currentRowChanged.connect(self._choose_plot)
        session.theme_changed.connect(self._restyle)

    def show_rows(self, rows: Sequence[Row]) -> None:
        scrolled, current = self.verticalScrollBar().value(), self.currentRow()
        same = {place for place, (old, new) in enumerate(zip(self.rows, rows, strict=False)) if old == new}
        self.clear()  # first, as it asks for the old current row's size again
        self._documents = {place: document for place, document in self._documents.items() if place in same}
        self.rows, self.outdated, self.faded = rows, False, False
        self.addItems(
            [_as_text(row) or " ".join(action.label for action in row.actions) for row in rows]
        )  # for screen readers
        self.setCurrentRow(min(current, len(rows) - 1))
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    def fade(self) -> None:
        self.faded = self.outdated
        self.viewport().update()

    def _restyle(self) -> None:
        self._documents.clear()
        self.viewport().update()

    def document(self, place: int) -> QTextDocument:
        if place not in self._documents:
            document = self._documents[place] = QTextDocument(
                documentMargin=0, defaultFont=self.font(), undoRedoEnabled=False
            )
            document.setHtml(_as_html(self.rows[place], self.session.theme))
        document, width = (
            self._documents[place],
            self.viewport().width() - _text_corner(self.rows[place]).x() - 6,
        )
        if document.textWidth() != width:
            document.setTextWidth(width)
        return document

    def _row(self, place: int) -> Row | None:
        return self.rows[place] if 0 <= place < len(self.rows) and not self.outdated else None

    def _action_at(self, position: QPoint) -> Action | None:
        index = self.indexAt(position)
        row = self._row(index.row())
        if row is None or not row.actions:
            return None
        spot = QPointF(position - self.visualRect(index).topLeft() - _text_corner(row))
        if link := self.document(index.row()).documentLayout().anchorAt(spot):
            return row.actions[int(link)]
        # With several to choose from, only the links act, so that a stray click decides nothing.
        return row.actions[0] if len(row.actions) == 1 else None

    def _point_at(self, place: int) -> None:
        row = self._row(place)
        self.session.light(row.spotlight if row else None)

    def _choose_plot(self, place: int) -> None:
        if (row := self._row(place)) and row.plot:
            self.plot_wanted.emit(row.plot)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        position = event.position().toPoint()
        self._point_at(self.indexAt(position).row())
        self.viewport().setCursor(
            Qt.CursorShape.PointingHandCursor if self._action_at(position) else Qt.CursorShape.ArrowCursor
        )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and (
            action := self._action_at(event.position().toPoint())
        ):
            self.triggered.emit(action)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.session.light(None)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.session.light(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row = self._row(self.currentRow())
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            super().keyPressEvent(event)
            self._point_at(self.currentRow())
        elif row and len(row.actions) == 1:
            self.triggered.emit(row.actions[0])
        elif row:
            self._offer(row, self.viewport().mapToGlobal(self.visualRect(self.currentIndex()).center()))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if row := self._row(self.currentRow()):
            self._offer(row, event.globalPos())

    def _offer(self, row: Row, position: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        everything = "\n\n".join(filter(None, map(_as_text, self.rows)))
        for action in (*row.actions, Copy("Copy this row", _as_text(row)), Copy("Copy all rows", everything)):
            menu.addAction(mnemonic_free(action.label)).triggered.connect(
                lambda _=False, chosen=action: self.triggered.emit(chosen)
            )
        menu.popup(position)
