"""Paints the heading and the lines of a table in a `RowList`."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen

from dagstudio.drawing.chart import ticks
from dagstudio.drawing.theme import Theme, mix
from dagstudio.present.cells import Chain, Column, Whisker
from dagstudio.present.rows import Row
from dagstudio.present.spotlight import Tone
from dagstudio.ui.style import tone_colour

SIGN_WIDTH = 24
_GAP = 10
_BUTTON = 22
_SHORTEST_NAME = 52  # pixels; less says nothing
_PAIR = re.compile(r"(.+?)( (?:⊥|o?[→—↔]o?) )(.+)")
_Align = Qt.AlignmentFlag
_ALIGNMENTS = {
    "text": _Align.AlignLeft,
    "number": _Align.AlignRight,
    "mark": _Align.AlignHCenter,
    "forest": _Align.AlignHCenter,
}


def _elided(text: str, metrics: QFontMetrics, room: int) -> str:
    """In the middle, as long names tend to differ at their ends. The sign between two names always stays."""
    width = metrics.horizontalAdvance
    if width(text) > room and (pair := _PAIR.fullmatch(text)):
        first, sign, second = pair.groups()
        room -= width(sign)
        first = metrics.elidedText(first, Qt.TextElideMode.ElideMiddle, max(room // 2, room - width(second)))
        return first + sign + metrics.elidedText(second, Qt.TextElideMode.ElideMiddle, room - width(first))
    return metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, room)


def _write(painter: QPainter, area: QRect, text: str, alignment: Qt.AlignmentFlag = _Align.AlignLeft) -> None:
    shown = _elided(text, painter.fontMetrics(), area.width())
    painter.drawText(area, alignment | _Align.AlignVCenter | Qt.TextFlag.TextSingleLine, shown)


def fitted_chain(chain: Chain, metrics: QFontMetrics, room: int) -> list[tuple[str, bool]]:
    """Pieces of text, each with whether it is marked. The ends give way first, and a marked name last."""
    last = len(chain.names) - 1
    widths = [metrics.horizontalAdvance(name) + 1 for name in chain.names]
    arrow = metrics.horizontalAdvance(" → ")
    between = [place for place in range(1, last) if place not in chain.marked]
    hidden: set[int] = set()

    def excess() -> int:
        shown = [width for place, width in enumerate(widths) if place not in hidden]
        gaps = sum(place - 1 not in hidden for place in hidden)
        return sum(shown) + arrow * (len(shown) - 1 + 2 * gaps) + 8 * len(chain.marked) - room

    def shorten(places: Sequence[int], least: int) -> None:
        while (over := excess()) > 0 and (long := [place for place in places if widths[place] > least]):
            widest = max(long, key=widths.__getitem__)
            widths[widest] = max(least, widths[widest] - min(over, 12))

    shorten([0, last], _SHORTEST_NAME)
    shorten(between, _SHORTEST_NAME)
    shorten(range(1, last), 2 * _SHORTEST_NAME)
    for place in reversed(between):
        if excess() > 0:
            hidden.add(place)
    shorten(range(1, last), _SHORTEST_NAME)
    pieces = []
    for place, name in enumerate(chain.names):
        if place in hidden and place - 1 in hidden:
            continue
        if place:
            pieces.append((f" {chain.arrows[place - 1]} ", False))
        text = (
            "…" if place in hidden else metrics.elidedText(name, Qt.TextElideMode.ElideRight, widths[place])
        )
        pieces.append((text, place in chain.marked))
    return pieces


class Table:
    def __init__(self, heading: Row, lines: Sequence[Row], font: QFont) -> None:
        self.heading = heading
        self._font, self._bold = font, QFont(font)
        self._bold.setBold(True)
        metrics = QFontMetrics(font)
        self._title_width = QFontMetrics(self._bold).horizontalAdvance(heading.text) + 2
        self._natural = [
            max(
                metrics.horizontalAdvance(str(text))
                for text in (column.title, *(row.cells[place] for row in lines))
            )
            + _GAP
            + 2
            for place, column in enumerate(heading.columns)
        ]

    def _areas(self, line: QRect) -> list[QRect]:
        columns, room = self.heading.columns, line.width() - SIGN_WIDTH
        widths = [min(natural, room * 9 // 20) for natural in self._natural]
        forests = [place for place, column in enumerate(columns) if column.kind == "forest"]
        flexible = room - sum(width for place, width in enumerate(widths) if place and place not in forests)
        for place in forests:
            wanted = max(self._natural[0], self._title_width + _BUTTON - SIGN_WIDTH + _GAP)
            widths[place] = max(flexible - wanted, flexible // 3)
            flexible -= widths[place]
        widths[0] = flexible
        areas, left = [], line.left() + SIGN_WIDTH
        for width in widths:
            areas.append(QRect(left, line.top(), width - _GAP // 2, line.height()))
            left += width
        return areas

    def _title_area(self, line: QRect) -> QRect:
        room = self._areas(line)[0].right() - line.left() - 8 - _BUTTON + _GAP // 2
        return QRect(line.left() + 8, line.top(), min(self._title_width, room), line.height())

    def copy_button(self, line: QRect) -> QRect:
        return QRect(self._title_area(line).right(), line.top(), _BUTTON, line.height())

    def paint(self, painter: QPainter, line: QRect, row: Row, theme: Theme) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self._font)
        for place, (column, area) in enumerate(zip(self.heading.columns, self._areas(line), strict=True)):
            if column.stressed:
                tint = QColor(theme.causal)
                tint.setAlpha(36)
                painter.fillRect(area, tint)
            painter.setPen(QColor(theme.muted if row.heading or row.tone is Tone.MUTED else theme.ink))
            cell = column.title if row.heading else row.cells[place]
            if row.heading and column.kind == "forest":
                _paint_axis(painter, area, column)
            elif column.kind == "forest":
                _paint_forest(
                    painter, area, column, cell if isinstance(cell, Whisker) else None, row.tone, theme
                )
            elif isinstance(cell, Chain):
                _paint_chain(painter, area, cell, row.tone, theme)
            elif place or not row.heading:
                _write(painter, area, str(cell), _ALIGNMENTS[column.kind])
        if row.heading:
            self._paint_title(painter, line, theme)

    def _paint_title(self, painter: QPainter, line: QRect, theme: Theme) -> None:
        painter.setFont(self._bold)
        painter.setPen(QColor(theme.ink))
        _write(painter, self._title_area(line), self.heading.text)
        centre = QPointF(self.copy_button(line).center())
        painter.setPen(QPen(QColor(theme.muted), 1))
        painter.setBrush(QColor(theme.panel))
        for shift in (-1.5, 1.5):  # two sheets, the usual sign for copying
            painter.drawRoundedRect(QRectF(centre.x() - 2 + shift, centre.y() - 4 + shift, 7, 9), 1, 1)


def _paint_chain(painter: QPainter, area: QRect, chain: Chain, tone: Tone, theme: Theme) -> None:
    metrics, left, colour = painter.fontMetrics(), area.left(), tone_colour(tone, theme)
    for text, marked in fitted_chain(chain, metrics, area.width()):
        box = QRectF(
            left, area.top() + 2.5, metrics.horizontalAdvance(text) + (8 if marked else 0), area.height() - 6
        )
        if marked:
            painter.setPen(QPen(QColor(colour), 1))
            painter.setBrush(QColor(mix(theme.paper, colour, 0.14)))
            painter.drawRoundedRect(box, 3, 3)
        painter.setPen(QColor(theme.ink if marked or not chain.marked else theme.muted))
        painter.drawText(box, _Align.AlignCenter | Qt.TextFlag.TextDontClip, text)
        left += round(box.width())


def _across(value: float, area: QRect, column: Column) -> float:
    low, high = column.span
    return area.left() + 8 + (min(max(value, low), high) - low) / (high - low) * (area.width() - 16)


def _paint_axis(painter: QPainter, area: QRect, column: Column) -> None:
    taken: list[QRectF] = []
    marks = ticks(*column.span)
    widest = max(painter.fontMetrics().horizontalAdvance(text) for _, text in marks) + 6
    for value, text in sorted(marks, key=lambda mark: abs(mark[0])):
        x = _across(value, area, column)
        box = QRectF(x - widest / 2, area.top(), widest, area.height() - 2)
        if (
            box.right() <= area.right() + _GAP
            and box.left() >= area.left()
            and not any(map(box.intersects, taken))
        ):
            taken.append(box)
            painter.drawText(box, _Align.AlignCenter, text)
            painter.drawLine(QPointF(x, area.bottom() - 3), QPointF(x, area.bottom()))


def _paint_forest(
    painter: QPainter, area: QRect, column: Column, whisker: Whisker | None, tone: Tone, theme: Theme
) -> None:
    for value, colour in ((column.null, theme.faint), (column.truth, theme.causal)):
        if value is not None and column.span[0] <= value <= column.span[1]:
            painter.fillRect(
                QRectF(round(_across(value, area, column)), area.top(), 1, area.height()), QColor(colour)
            )
    if whisker is None:
        return
    ink, y = QColor(tone_colour(tone, theme)), area.center().y() + 0.5
    painter.setPen(QPen(ink, 1.6))
    painter.setBrush(ink)
    if whisker.interval:
        low, high = (QPointF(_across(end, area, column), y) for end in whisker.interval)
        painter.drawLine(low, high)
    dot = QRectF(_across(whisker.estimate, area, column) - 2.5, y - 2.5, 5, 5)
    if whisker.up_to is not None:
        painter.drawRect(
            QRectF(QPointF(dot.center().x(), y - 3), QPointF(_across(whisker.up_to, area, column), y + 3))
        )
    elif tone is Tone.BAD:
        painter.drawRect(dot)
    else:
        painter.drawEllipse(dot)


def tables_of(rows: Sequence[Row], font: QFont) -> dict[int, Table]:
    """The table that each heading and each line belongs to, by the row's place."""
    groups: list[list[int]] = []
    for place, row in enumerate(rows):
        if row.columns:
            groups.append([place])
        elif row.cells and groups:
            groups[-1].append(place)
    tables: dict[int, Table] = {}
    for heading, *lines in groups:
        table = Table(rows[heading], [rows[place] for place in lines], font)
        tables |= dict.fromkeys([heading, *lines], table)
    return tables
