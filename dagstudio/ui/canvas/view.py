"""The canvas: turns mouse, key and drop events into gestures."""

import json
import math
from enum import Enum

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QDragMoveEvent,
    QDropEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication

from dagstudio.drawing.captions import annotation_marks
from dagstudio.drawing.marks import Bounds, Mark, Pen, extent
from dagstudio.drawing.theme import LIGHT, mix
from dagstudio.graph import Kind, Role
from dagstudio.project import Point, arrange, edits
from dagstudio.ui.canvas.gestures import (
    Band,
    Bend,
    Connect,
    Forbid,
    Gesture,
    Move,
    MoveAnnotation,
    OnNode,
    Pan,
)
from dagstudio.ui.canvas.hint import Hint
from dagstudio.ui.canvas.naming import NameEditor
from dagstudio.ui.canvas.offer import Offer
from dagstudio.ui.canvas.preview import conditioning_preview
from dagstudio.ui.canvas.scene import DiagramScene, Layer, ring
from dagstudio.ui.canvas.viewport import Viewport
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import tooltip

ROLE_MIME = "application/x-dagstudio-role"
COLUMNS_MIME = "application/x-dagstudio-columns"
_RIM_OUTSIDE, _RIM_INSIDE = 11.0, 4.0  # pixels on screen
_ARROW_KEYS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_EXTEND = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier


class Tool(Enum):
    SELECT = "select"
    ARROW = "arrow"
    BIDIRECTED = "bidirected"
    CONDITION = "condition"
    FORBID = "forbid"


class Canvas(Viewport):
    menu_wanted = Signal(QPoint)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.tool = session, Tool.SELECT
        self.diagram = DiagramScene(session, self)
        self.setScene(self.diagram)
        self.hint, self.naming = Hint(self), NameEditor(self)
        self.offer = Offer(self, session)
        self.setAccessibleName("Diagram")
        self.setInteractive(False)  # Items never see events: the gestures do the hit testing.
        self.setMouseTracking(True)
        self.setAcceptDrops(True)
        self._gesture: Gesture | None = None
        self._pressed_at: QPointF | None = None  # until the press has become a drag
        self._pointer: QPointF | None = None
        self._hover: object = None
        self._space = False
        session.interrupted.connect(self._end_gesture)
        session.changed.connect(self._document_changed)
        session.loaded.connect(self.fit)
        session.loaded.connect(self.setFocus)
        session.notified.connect(self.hint.notify)
        session.theme_changed.connect(lambda: self.hint.restyle(session.theme))

    def fit(self) -> None:
        self.fit_to(self.diagram.bounds())

    def fit_unless_busy(self) -> None:
        """The diagram must not move from under a drag, or from under a name that is being typed."""
        if self._gesture is None and self.naming.isHidden():
            self.fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        change = event.size() - event.oldSize()
        # A verdict that grows by a line must not move the nodes under the pointer.
        if self.fitted and (change.width() or abs(change.height()) > 60 or not self.session.modified):
            self.fit()
        self.hint.place()

    def use(self, tool: Tool) -> None:
        self.tool = tool
        self._show_hover(self._pointer)

    def shows(self, name: str) -> bool:
        inner = self.viewport().rect().adjusted(30, 20, -30, -20)
        return inner.contains(self.mapFromScene(*self.session.shown.position(name)))

    def reveal(self, name: str, centre: bool = False) -> None:
        point = self.session.shown.position(name)
        if centre:
            self.zoom_by(max(1.0, 0.8 / self.zoom))
        if centre or not self.shows(name):
            self.pan(point.x - self.middle.x, point.y - self.middle.y)

    def node_near(self, point: Point) -> str | None:
        return self.diagram.geometry.node_at(point, _RIM_OUTSIDE / max(self.zoom, 0.5))

    def annotation_at(self, point: Point) -> int | None:
        notes = enumerate(self.session.document.diagram.annotations)
        return next(
            (place for place, note in notes if extent(annotation_marks(note, LIGHT)).padded(3).holds(point)),
            None,
        )

    def insertion_point(self) -> Point:
        """Under the pointer if it is on the canvas, or else in the middle."""
        return self.middle if self._pointer is None else self.point_at(self._pointer)

    def _document_changed(self) -> None:
        self._hover = None
        if self._gesture is None:
            self._show_hover(self._pointer)

    def _end_gesture(self) -> Gesture | None:
        gesture, self._gesture = self._gesture, None
        if gesture:
            self.diagram.overlay(Layer.GESTURE)
            self.session.light(None)
            self.hint.say("")
        return gesture

    def _gesture_at(self, point: Point, extend: bool = False) -> Gesture:
        geometry, name = self.diagram.geometry, self.node_near(point)
        if self._space or self.session.view:
            return Pan(self, point)
        if name is not None:
            if self.tool is Tool.CONDITION:
                return OnNode(self, point, name)
            if self.tool is Tool.FORBID:
                return Forbid(self, point, name)
            on_rim = geometry.nodes[name].distance(point) > -_RIM_INSIDE
            if self.tool is Tool.SELECT and not on_rim:
                return Move(self, point, name)
            return Connect(
                self, point, name, Kind.BIDIRECTED if self.tool is Tool.BIDIRECTED else Kind.DIRECTED
            )
        if (place := self.annotation_at(point)) is not None:
            return MoveAnnotation(self, point, place)
        edge = geometry.edge_at(point, 6 / self.zoom)
        return (
            Bend(self, point, edge)
            if edge
            else Band(self, point, self.session.nodes if extend else frozenset())
        )

    def _show_hover(self, position: QPointF | None) -> None:
        self._pointer, session = position, self.session
        under = None if position is None else self._gesture_at(self.point_at(position))
        name = session.hovered = under.name if isinstance(under, OnNode) else None
        state = (type(under), name, under.edge if isinstance(under, Bend) else None)
        if state == self._hover:
            return
        self._hover = state
        shapes = Qt.CursorShape
        cursors = {
            Pan: shapes.OpenHandCursor,
            Connect: shapes.CrossCursor,
            OnNode: shapes.PointingHandCursor,
            Bend: shapes.PointingHandCursor,
            Move: shapes.SizeAllCursor,
            MoveAnnotation: shapes.SizeAllCursor,
            Forbid: shapes.CrossCursor,
        }
        self.viewport().setCursor(cursors.get(type(under), shapes.ArrowCursor))
        text, glows, signs = "", list[Mark](), list[Mark]()
        if name is not None and self.tool is Tool.CONDITION and not session.concealed:
            text, glows, signs = conditioning_preview(session, self.diagram.geometry, name)
        elif name is not None:
            strength = 0.45 if isinstance(under, Connect) else 0.16
            glows = [
                ring(
                    self.diagram.geometry.nodes[name],
                    4,
                    None,
                    Pen(mix(session.theme.paper, session.theme.accent, strength), 8),
                )
            ]
        self.diagram.overlay(Layer.PREVIEW, glows)
        self.diagram.overlay(Layer.GESTURE, signs)
        self.hint.say(text)
        notes = (
            session.shown.variables[name].notes
            if name
            else session.shown.edges[under.edge].notes
            if isinstance(under, Bend)
            else ""
        )
        self.viewport().setToolTip(tooltip(notes))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.naming.finish()
        self.hint.forget()
        point = self.point_at(event.position())
        if self._gesture is None and event.button() == Qt.MouseButton.MiddleButton:
            self._gesture = Pan(self, point)
        elif self._gesture is None and event.button() == Qt.MouseButton.LeftButton:
            self._gesture = self._gesture_at(point, bool(event.modifiers() & _EXTEND))
        self._pressed_at = self._pointer = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._gesture is None:
            self._show_hover(event.position())
            return
        self._pointer = event.position()
        if self._pressed_at is not None:
            if (event.position() - self._pressed_at).manhattanLength() < QApplication.startDragDistance() / 2:
                return
            self._pressed_at = self._hover = None
            self.diagram.overlay(Layer.PREVIEW)
        self._gesture.move(
            self.point_at(event.position()), bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        gesture, self._pointer = self._end_gesture(), event.position()
        if type(gesture) is OnNode:
            self.session.edit(
                "Toggle conditioning",
                lambda document: edits.toggle_role(document, [gesture.name], Role.ADJUSTED),
            )
        elif gesture and self._pressed_at is None:
            before = self.session.document
            gesture.drop(
                self.point_at(event.position()), bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            )
            if self.session.document is before:
                self.diagram.refresh()
        elif gesture:
            gesture.click(bool(event.modifiers() & _EXTEND))
        self._show_hover(event.position())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = self.point_at(event.position())
        under = self._gesture_at(point) if event.button() == Qt.MouseButton.LeftButton else None
        if isinstance(under, Band):
            self.naming.add(point)
        elif isinstance(under, Bend):
            self.naming.split(under.edge)
        elif isinstance(under, MoveAnnotation):
            note = self.session.document.diagram.annotations[under.place]
            self.naming.annotate(Point(note.x, note.y), under.place)
        elif isinstance(under, Move | Connect):
            self.naming.rename(under.name)
        else:
            self.mousePressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        if self._gesture is None:
            self._show_hover(None)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        session = self.session
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            under = self._gesture_at(self.point_at(QPointF(event.pos())))
            if isinstance(under, OnNode):
                session.select(session.nodes if under.name in session.nodes else [under.name])
            elif isinstance(under, Bend):
                session.select(edges=session.edges if under.edge in session.edges else [under.edge])
            else:
                session.select()
        self.menu_wanted.emit(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, session = Qt.Key(event.key()), self.session
        if key == Qt.Key.Key_Space:
            self._space = True
            self._show_hover(self._pointer)
        elif key == Qt.Key.Key_Escape:
            if self._end_gesture():
                self.diagram.refresh()
            else:
                session.select()
        elif key in _ARROW_KEYS and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            dx, dy = _ARROW_KEYS[key]
            session.edit(
                "Move",
                lambda document: arrange.shift(document, session.nodes, 10 * dx, 10 * dy),
                ("nudge", session.nodes),
            )
        elif key in _ARROW_KEYS:
            self._select_towards(
                complex(*_ARROW_KEYS[key]), bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            )
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and len(session.nodes) == 1 and not session.view:
            self.naming.rename(*session.nodes)
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._space = False
            self._show_hover(self._pointer)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._space = False
        super().focusOutEvent(event)

    def _select_towards(self, direction: complex, extend: bool) -> None:
        """Selects the nearest node that way, counting a step sideways twice."""
        session, document = self.session, self.session.shown
        anchors = session.nodes or {end for edge in session.edges for end in (edge.tail, edge.head)}
        origin = complex(*(Bounds.around(map(document.position, anchors)).centre if anchors else self.middle))

        def cost(name: str) -> float:
            offset = (complex(*document.position(name)) - origin) / direction
            return (
                offset.real + 2 * abs(offset.imag)
                if offset.real > 0
                else math.inf
                if anchors
                else abs(offset)
            )

        name = min(
            (name for name in document.graph.nodes if name not in session.nodes), key=cost, default=None
        )
        if name is not None and cost(name) < math.inf:
            session.select(session.nodes | {name} if extend else [name])
            self.reveal(name)
        self._show_hover(None)  # The keys now act on the selection, wherever the pointer rests.

    def dragEnterEvent(self, event: QDragMoveEvent) -> None:
        self.dragMoveEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        event.setAccepted(
            any(map(event.mimeData().hasFormat, (ROLE_MIME, COLUMNS_MIME)))
        )  # Files are left to the window.

    def dragLeaveEvent(self, event: QEvent) -> None:
        pass

    def dropEvent(self, event: QDropEvent) -> None:
        role, columns = (
            bytes(event.mimeData().data(kind).data()).decode() for kind in (ROLE_MIME, COLUMNS_MIME)
        )
        event.acceptProposedAction()
        if columns:
            self.naming.add_columns(json.loads(columns), self.point_at(event.position()))
        else:
            self.naming.add(self.point_at(event.position()), Role(role) if role else None)
