"""A list of explanation rows. Pointing at one lights it up on the canvas; its links act.

A line of a table opens to show its explanation while it is selected.
"""

import html
from collections.abc import Sequence

from PySide6.QtCore import (
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QPointF,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFocusEvent,
    QKeyEvent,
    QKeySequence,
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
    CopyTable,
    Edit,
)
from dagstudio.present.cells import Whisker
from dagstudio.present.notation import plain_text
from dagstudio.present.rows import Row
from dagstudio.present.spotlight import Tone
from dagstudio.ui.panels.table_lines import SIGN_WIDTH, Table, tables_of
from dagstudio.ui.session import Session
from dagstudio.ui.style import tone_colour
from dagstudio.ui.widgets import mnemonic_free

_PADDING = 5
_ANSWER_SCALE = 1.35
_LEAST_HEIGHT = 60
_ANY_HEIGHT = 16_777_215  # Qt's own limit


def _as_text(row: Row) -> str:
    line = "  ".join(str(cell) for cell in row.cells if not isinstance(cell, Whisker))
    return "\n".join(filter(None, [line, row.text, plain_text(row.formula), row.detail]))


def _as_html(row: Row, theme: Theme, pixels: int) -> str:
    text = html.escape(row.text)
    if row.heading:
        return f'<b style="color: {theme.ink}">{text}</b>'
    if row.answer:
        text = f'<span style="font-size: {round(pixels * _ANSWER_SCALE)}px; font-weight: 600">{text}</span>'
    links = "&nbsp;&nbsp; ".join(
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
        rows, place = self._list, index.row()
        row = rows.rows[place]
        if rows.is_one_line(place):
            return QSize(10, rows.line_height + (4 if row.heading else 0))
        height = rows.text_corner(row).y() + round(rows.document(place).size().height())
        return QSize(10, height + (2 * _PADDING if row.answer else _PADDING))

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        rows, place, area = self._list, index.row(), option.rect
        row, theme = rows.rows[place], rows.session.theme
        colour = tone_colour(row.tone, theme)
        painter.save()
        painter.setOpacity(0.45 if rows.faded else 1.0)
        if option.state & QStyle.StateFlag.State_HasFocus or (row.cells and place == rows.currentRow()):
            painter.fillRect(area, QColor(mix(theme.paper, theme.accent, 0.13)))
        elif option.state & QStyle.StateFlag.State_MouseOver:
            painter.fillRect(area, QColor(mix(theme.paper, theme.accent, 0.07)))
        elif row.heading:
            painter.fillRect(area, QColor(theme.panel))
        painter.fillRect(
            area.left(), area.bottom(), area.width(), 1, QColor(mix(theme.paper, theme.border, 0.5))
        )
        corner, font = rows.text_corner(row), rows.font()
        font.setBold(True)
        if row.answer:
            font.setPointSizeF(font.pointSizeF() * _ANSWER_SCALE)
        painter.setFont(font)
        painter.setPen(QColor(colour))
        line = QRect(area.left(), area.top(), area.width(), rows.line_height)
        sign = QRect(area.left(), area.top() + corner.y(), corner.x(), painter.fontMetrics().height())
        if row.cells:
            sign.moveTop(line.center().y() - sign.height() // 2)
        painter.drawText(sign, Qt.AlignmentFlag.AlignCenter, row.tone)
        if table := rows.tables.get(place):
            table.paint(painter, area if row.heading else line, row, theme)
        if not rows.is_one_line(place):
            painter.translate(area.topLeft() + corner)
            rows.document(place).drawContents(painter)
        painter.restore()


class RowList(QListWidget):
    triggered = Signal(object)
    plot_wanted = Signal(object)

    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self.session = session
        self.rows: Sequence[Row] = ()
        self.tables: dict[int, Table] = {}  # for each heading and line, by its place
        self._pressed: Action | None = None
        self._pressed_at = QPoint()
        self._hugs = False
        self.outdated = False  # The rows are about an earlier graph, so they do nothing.
        self.faded = False
        self._documents: dict[int, QTextDocument] = {}
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setItemDelegate(_Delegate(self))
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setWordWrap(True)
        self.setMinimumHeight(_LEAST_HEIGHT)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(
            Qt.ScrollBarPolicy.ScrollBarAlwaysOn
        )  # One that came and went would rewrap the rows.
        self.setMouseTracking(True)
        self.verticalScrollBar().setSingleStep(16)
        self.verticalScrollBar().setObjectName("slim")
        self.currentRowChanged.connect(self._choose_plot)
        self.currentRowChanged.connect(self.scheduleDelayedItemsLayout)
        session.theme_changed.connect(self._restyle)

    def show_rows(self, rows: Sequence[Row]) -> None:
        scrolled, current = self.verticalScrollBar().value(), self.currentRow()
        same = {place for place, (old, new) in enumerate(zip(self.rows, rows, strict=False)) if old == new}
        chosen = self.rows[current].cells[:1] if 0 <= current < len(self.rows) else ()
        if current not in same:  # A selection stays with its line, and opens no other.
            alike = (place for place, row in enumerate(rows) if chosen and row.cells[:1] == chosen)
            stays = 0 <= current < len(rows) and not rows[current].cells
            current = next(alike, current if stays else -1)
        self.clear()  # first, as it asks for the old current row's size again
        self._documents = {place: document for place, document in self._documents.items() if place in same}
        self.rows, self.outdated, self.faded = rows, False, False
        self.tables = tables_of(rows, self.font())
        self.addItems(
            [_as_text(row) or " ".join(action.label for action in row.actions) for row in rows]
        )  # for screen readers
        self.setCurrentRow(current)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    @property
    def line_height(self) -> int:
        return self.fontMetrics().height() + 8

    def is_one_line(self, place: int) -> bool:
        row = self.rows[place]
        if row.cells:
            return place != self.currentRow() or not (row.text or row.detail or row.actions)
        return bool(row.columns)

    def text_corner(self, row: Row) -> QPoint:
        if row.cells:
            return QPoint(SIGN_WIDTH, self.line_height)
        if row.answer:
            return QPoint(SIGN_WIDTH + 8 if row.tone else 8, 2 * _PADDING)
        return QPoint(SIGN_WIDTH if row.tone else 8, _PADDING)

    def hug_rows(self, hugs: bool) -> None:
        """Takes no more height than its rows need, which leaves the rest to a widget under it."""
        self._hugs = hugs
        self.updateGeometries()

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self.verticalScrollBar().setEnabled(self.verticalScrollBar().maximum() > 0)
        if self._hugs and self.rows:
            self.setMaximumHeight(max(_LEAST_HEIGHT, sum(map(self.sizeHintForRow, range(self.count())))))
        else:
            self.setMaximumHeight(_ANY_HEIGHT)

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
            document.setHtml(_as_html(self.rows[place], self.session.theme, self.fontInfo().pixelSize()))
        document, width = (
            self._documents[place],
            self.viewport().width() - self.text_corner(self.rows[place]).x() - 6,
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
        area, table = self.visualRect(index), self.tables.get(index.row())
        if table and row.heading and table.copy_button(area).contains(position):
            return CopyTable("Copy the table", row.section)
        spot = QPointF(position - area.topLeft() - self.text_corner(row))
        if link := self.document(index.row()).documentLayout().anchorAt(spot):
            return None if self.is_one_line(index.row()) else row.actions[int(link)]
        # Where there is a choice, or the row is there to be read, only the links act: a stray click decides nothing.
        is_for_reading = row.cells or (row.answer and isinstance(row.actions[0], Edit))
        return row.actions[0] if len(row.actions) == 1 and not is_for_reading else None

    def _copying(self) -> CopyTable | None:
        """The table of the selected line, or else the first."""
        table = self.tables.get(self.currentRow()) or next(iter(self.tables.values()), None)
        return CopyTable("Copy the table", table.heading.section) if table and not self.outdated else None

    def _point_at_selection(self) -> None:
        """A selected line stays lit while the user looks at the canvas."""
        row = self._row(self.currentRow())
        self.session.light(row.spotlight if row and row.cells and self.hasFocus() else None)

    def _point_at(self, place: int) -> None:
        row = self._row(place)
        self.session.light(row.spotlight if row else None)

    def _choose_plot(self, place: int) -> None:
        if (row := self._row(place)) and row.plot:
            self.plot_wanted.emit(row.plot)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons():  # A drag would select whichever line had moved under the pointer.
            super().mouseMoveEvent(event)
        position = event.position().toPoint()
        self._point_at(self.indexAt(position).row())
        self.setToolTip("Copy the table" if isinstance(self._action_at(position), CopyTable) else "")
        self.viewport().setCursor(
            Qt.CursorShape.PointingHandCursor if self._action_at(position) else Qt.CursorShape.ArrowCursor
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # Selecting a line moves those under it, so what the click means is settled first.
        self._pressed = self._action_at(event.position().toPoint())
        self._pressed_at = event.position().toPoint()
        super().mousePressEvent(event)
        self._point_at(self.currentRow())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        pressed, self._pressed = self._pressed, None
        is_click = (event.position().toPoint() - self._pressed_at).manhattanLength() < 12
        if pressed and is_click and event.button() == Qt.MouseButton.LeftButton and not self.outdated:
            self.triggered.emit(pressed)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._point_at_selection()

    def event(self, event: QEvent) -> bool:
        is_shortcut = event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent)
        if is_shortcut and event.matches(QKeySequence.StandardKey.Copy) and self._copying():  # type: ignore[attr-defined]
            event.accept()  # or the window would copy the diagram
            return True
        return super().event(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.session.light(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row = self._row(self.currentRow())
        if event.matches(QKeySequence.StandardKey.Copy) and (copying := self._copying()):
            self.triggered.emit(copying)
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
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
        actions = [*row.actions, Copy("Copy this row", _as_text(row)), Copy("Copy all rows", everything)]
        if copying := self._copying():
            actions.append(copying)
        for action in actions:
            menu.addAction(mnemonic_free(action.label)).triggered.connect(
                lambda _=False, chosen=action: self.triggered.emit(chosen)
            )
        menu.popup(position)
