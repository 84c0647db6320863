"""Marks as Qt's stock items, which repaint far faster than any item drawn in Python."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import (
    QGraphicsLineItem,
    QGraphicsPathItem,
    QGraphicsPolygonItem,
    QGraphicsScene,
    QGraphicsSimpleTextItem,
)

from dagstudio.drawing.marks import Box, Curve, Mark, Polygon, Text
from dagstudio.drawing.qt import Span, qt_brush, qt_path, qt_pen, qt_polygon, qt_spans


class _Formula(QGraphicsPathItem):
    """Draws nothing itself. It has a child for each run."""

    def __init__(self) -> None:
        super().__init__()
        self._children: list[QGraphicsSimpleTextItem] = []

    def display(self, mark: Text) -> None:
        spans = qt_spans(mark)
        while len(self._children) < len(spans):
            self._children.append(QGraphicsSimpleTextItem(self))
        for child, span in zip(self._children, spans, strict=False):
            _set_text(child, span, mark.colour)
        for child in self._children[len(spans) :]:
            child.setText("")


def _set_text(item: QGraphicsSimpleTextItem, span: Span, colour: str) -> None:
    item.setFont(span.font)
    item.setText(span.text)
    item.setBrush(qt_brush(colour))
    item.setPos(span.start.x(), span.start.y() - span.ascent)


def _item_class(mark: Mark) -> Any:
    if isinstance(mark, Curve):
        return QGraphicsLineItem if len(mark.points) == 2 else QGraphicsPathItem
    if isinstance(mark, Text):
        return _Formula if mark.runs else QGraphicsSimpleTextItem
    return QGraphicsPathItem if isinstance(mark, Box) else QGraphicsPolygonItem


class MarkItems:
    """The items for one list of marks. A new list touches only what differs."""

    def __init__(self, scene: QGraphicsScene) -> None:
        self._scene = scene
        self.marks: Sequence[Mark] = ()
        self.items: list[Any] = []
        self._depth = 0.0

    def show(self, marks: Sequence[Mark], depth: float = 0.0) -> None:
        kept = 0
        for old, new, item in zip(self.marks, marks, self.items, strict=False):
            if type(old) is not type(new) or type(item) is not _item_class(new):
                break
            if old != new:
                _update(item, old, new)
            if depth != self._depth:
                item.setZValue(depth)
            kept += 1
        for item in self.items[kept:]:
            self._scene.removeItem(item)
        del self.items[kept:]
        for mark in marks[kept:]:
            item = _item_class(mark)()
            _update(item, None, mark)
            item.setZValue(depth)
            self._scene.addItem(item)
            self.items.append(item)
        self.marks, self._depth = marks, depth


def _update(item: Any, old: Any, new: Mark) -> None:
    if isinstance(new, Text):
        if new.runs:
            item.display(new)
        else:
            _set_text(item, qt_spans(new)[0], new.colour)
    elif isinstance(new, Box):
        item.setPen(qt_pen(new.pen))
        item.setBrush(qt_brush(new.fill))
        item.setPath(qt_path(new))
    else:
        moved = old is None or old.points != new.points
        item.setPen(qt_pen(new.pen))
        if isinstance(new, Polygon):
            item.setBrush(qt_brush(new.fill))
            if moved:
                item.setPolygon(qt_polygon(new))
        else:
            if moved and len(new.points) == 2:
                item.setLine(*new.points[0], *new.points[1])
            elif moved:
                item.setPath(qt_path(new))
