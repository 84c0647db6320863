"""The canvas: turns mouse, key and drop events into gestures."""

import json
from functools import partial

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
from dagstudio.drawing.marks import extent
from dagstudio.drawing.theme import LIGHT
from dagstudio.graph import Role
from dagstudio.project import Point, arrange, edits, groups
from dagstudio.project.settings import revised
from dagstudio.ui.canvas.focus_chip import FocusChip
from dagstudio.ui.canvas.folding import Folding
from dagstudio.ui.canvas.gestures import (
    Band,
    Gesture,
    Move,
    MoveAnnotation,
    MoveGroup,
    OnEdge,
    OnNode,
    Pan,
)
from dagstudio.ui.canvas.glide import Glide
from dagstudio.ui.canvas.hint import Hint
from dagstudio.ui.canvas.hover import Hover
from dagstudio.ui.canvas.layers import Layer
from dagstudio.ui.canvas.naming import NameEditor
from dagstudio.ui.canvas.offer import Offer
from dagstudio.ui.canvas.picking import Tool as Tool
from dagstudio.ui.canvas.picking import gesture_at
from dagstudio.ui.canvas.scene import DiagramScene
from dagstudio.ui.canvas.stepping import node_towards
from dagstudio.ui.canvas.viewport import Viewport
from dagstudio.ui.canvas.wiring import HANDLE, HANDLES_ZOOM, Connect
from dagstudio.ui.session import Session

ROLE_MIME = "application/x-dagstudio-role"
COLUMNS_MIME = "application/x-dagstudio-columns"
_RIM = 2 * HANDLE  # pixels on screen, round a node
_SLACK = 4.0  # pixels on screen, round a node that is too small for handles
_ARROW_KEYS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_EXTEND = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier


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
        self._hover = Hover(self)
        self.glide = Glide(self)
        self.folding = Folding(self)
        self.focus_chip = FocusChip(self, session)
        self._space = False
        self._shifted = False  # at the last move of a drag
        session.interrupted.connect(self._end_gesture)
        session.changed.connect(self._document_changed)
        session.loaded.connect(self.fit)
        session.refocused.connect(lambda: self.fit() if self.fitted else None)
        session.backdrop_changed.connect(self._make_room_for_ghosts)
        session.loaded.connect(self.setFocus)
        session.notified.connect(self.hint.notify)
        session.theme_changed.connect(lambda: self.hint.restyle(session.theme))

    def fit(self) -> None:
        self.fit_to(self.diagram.bounds())

    def fit_unless_busy(self) -> None:
        """The diagram must not move from under a drag, or from under a name that is being typed."""
        if self._gesture is None and self.naming.isHidden():
            self.fit()

    def _make_room_for_ghosts(self) -> None:
        if self.fitted and self.diagram.has_ghosts:
            self.fit_unless_busy()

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

    def place_of(self, name: str) -> Point:
        """Where the variable is drawn, or the collapsed group that holds it."""
        outline = self.session.sketch
        node = outline.node_for(name)
        return (outline.document if node in outline.document.nodes else self.session.shown).position(node)

    def shows(self, name: str) -> bool:
        inner = self.viewport().rect().adjusted(30, 20, -30, -20)
        return inner.contains(self.mapFromScene(*self.place_of(name)))

    def reveal(self, name: str, centre: bool = False) -> None:
        point = self.place_of(name)
        if centre:
            self.zoom_by(max(1.0, 0.8 / self.zoom))
        if centre or not self.shows(name):
            self.pan(point.x - self.middle.x, point.y - self.middle.y)

    def select(self, names: list[str]) -> None:
        """Even from behind a focus."""
        session = self.session
        if not all(map(session.sketch.shows, names)):
            session.set_focus(revised(session.focus, hide=False))
        session.select(names)

    def go_to(self, name: str) -> None:
        self.select([name])
        self.reveal(name, centre=True)

    def node_near(self, point: Point) -> str | None:
        reach = _RIM if self.zoom >= HANDLES_ZOOM else _SLACK
        return self.diagram.geometry.node_at(point, reach / self.zoom)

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
        self._hover.forget()
        if self._gesture is None:
            self._show_hover(self._pointer)
        elif self._pressed_at is None and self._pointer is not None:
            # A result from the background has redrawn the diagram, without the drag that is under way.
            self._gesture.move(self.point_at(self._pointer), self._shifted)

    def _end_gesture(self) -> Gesture | None:
        gesture, self._gesture = self._gesture, None
        if gesture:
            self.diagram.overlay(Layer.GESTURE)
            self.diagram.overlay(Layer.PREVIEW)
            self._hover.forget()
            self.session.light(None)
            self.hint.say("")
        return gesture

    def _gesture_at(self, point: Point, extend: bool = False) -> Gesture:
        if self._space or self.session.view:
            return Pan(self, point)
        return gesture_at(self, point, self._hover.edge, extend)

    def _show_hover(self, position: QPointF | None) -> None:
        self._pointer = position
        if position is None or self.glide.under_way:
            self._hover.show(None)
        else:
            self._hover.show(self._gesture_at(self.point_at(position)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.glide.skip()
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
            self._pressed_at = None
            self._hover.forget()
            self.diagram.overlay(Layer.PREVIEW)
            self.diagram.overlay(Layer.GESTURE)
        self._shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        self._gesture.move(self.point_at(event.position()), self._shifted)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        gesture, self._pointer = self._end_gesture(), event.position()
        if type(gesture) is OnNode:
            self.session.edit(
                "Toggle conditioning",
                lambda document: edits.toggle_role(document, gesture.variables, Role.ADJUSTED),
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
        elif isinstance(under, OnEdge) and under.edge not in self.session.sketch.bundles:
            self.naming.split(under.edge)
        elif isinstance(under, MoveGroup):
            self.folding.set_collapsed([under.frame.group], True)
        elif isinstance(under, Move | Connect) and under.name in self.session.sketch.folded:
            self.folding.set_collapsed(groups.touched(self.session.document, under.variables), False)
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
                session.select(session.nodes if under.variables <= session.nodes else under.variables)
            elif isinstance(under, OnEdge):
                session.select(edges=session.edges if under.edges <= session.edges else under.edges)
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
            nudge = partial(arrange.shift, dx=10 * dx, dy=10 * dy)
            session.move_selection("Move", nudge, ("nudge", session.nodes))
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
        session = self.session
        if (name := node_towards(session, direction, self.middle)) is not None:
            own = session.sketch.variables([name])
            session.select(session.nodes | own if extend else own)
            self.reveal(min(own))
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
