"""A canvas with a session of its own, on which nothing can be drawn and the user's document is out of reach."""

from functools import partial

from PySide6.QtCore import QEasingCurve, QEvent, QPointF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from dagstudio.drawing.marks import Bounds
from dagstudio.drawing.theme import Theme
from dagstudio.graph import Role
from dagstudio.project import edits
from dagstudio.ui.canvas.view import Canvas
from dagstudio.ui.canvas.viewport import Camera
from dagstudio.ui.session import Session

_MOVE_MILLISECONDS = 450
_LEAST_HEIGHT = 260.0  # of paper in view, so that three variables do not fill a wall
_MARGIN = 18.0


class Stage(Canvas):
    """Dragging pans and the wheel zooms. What a click on a variable does is up to its owner."""

    chosen = Signal(object)  # the names of a variable, or of a collapsed group's members

    def __init__(self, owner: QWidget, theme: Theme) -> None:
        super().__init__(Session(owner))
        self.setAcceptDrops(False)
        self.session.loaded.disconnect(self.setFocus)  # A diagram may arrive while the user types elsewhere.
        self.focus_chip.deleteLater()  # An audience has no use for the editor's controls.
        self._frame: Bounds | None = None
        self._framed = False  # until the user pans or zooms
        self._grabbed: QPointF | None = None
        self._dragged = False
        self._pointer_at: QPointF | None = None
        self._start = self.camera
        self.move_animation = QVariantAnimation(
            self, startValue=0.0, endValue=1.0, duration=_MOVE_MILLISECONDS
        )
        self.move_animation.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self.move_animation.valueChanged.connect(self._move_towards_frame)
        self.restyle(theme)

    def restyle(self, theme: Theme) -> None:
        self.session.theme = theme
        self.session.theme_changed.emit()

    def toggle(self, names: frozenset[str]) -> None:
        self.session.edit("Toggle conditioning", partial(edits.toggle_role, names=names, role=Role.ADJUSTED))

    def fit(self) -> None:
        self.show_frame(None)

    def show_frame(self, frame: Bounds | None, smoothly: bool = False) -> None:
        """None is the whole diagram."""
        self.move_animation.stop()
        self._frame = frame or self.diagram.bounds().padded(_MARGIN)
        self._framed, self.fitted = True, False
        self._start = self.camera
        if smoothly:
            self.move_animation.start()
        else:
            self._move_towards_frame(1.0)

    def _move_towards_frame(self, share: float) -> None:
        if self._frame is None:
            return
        room = self.viewport().size()
        height = max(self._frame.height, _LEAST_HEIGHT)
        wanted = max(0.01, min(room.width() / max(self._frame.width, 1.0), room.height() / height))
        self.look(self._start.towards(Camera(self._frame.centre, wanted, fitted=False), share))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._framed and self.move_animation.state() != QVariantAnimation.State.Running:
            self._move_towards_frame(1.0)

    def _let_go(self) -> None:
        self.move_animation.stop()
        self._framed = False

    def _variables_at(self, position: QPointF | None) -> frozenset[str]:
        if position is None:
            return frozenset()
        node = self.diagram.geometry.node_at(self.point_at(position), 4 / self.zoom)
        return self.session.sketch.variables([node] if node else [])

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._let_go()
        super().wheelEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed, self._dragged = event.position(), False

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grabbed is None:
            self._pointer_at = event.position()
            names = self._variables_at(event.position())
            self.viewport().setCursor(
                Qt.CursorShape.PointingHandCursor if names else Qt.CursorShape.ArrowCursor
            )
            return
        step = self._grabbed - event.position()
        if self._dragged or step.manhattanLength() >= QApplication.startDragDistance():
            self._let_go()
            self._grabbed, self._dragged = event.position(), True
            self.pan(step.x() / self.zoom, step.y() / self.zoom)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grabbed = None
        names = self._variables_at(event.position())
        if names and not self._dragged and event.button() == Qt.MouseButton.LeftButton:
            self.chosen.emit(names)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        event.accept()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer_at = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # The diagram may have moved under a pointer that has not, so the variable is looked up only now.
        names = self._variables_at(self._pointer_at)
        if event.key() == Qt.Key.Key_A and names:
            self.chosen.emit(names)
        elif event.key() == Qt.Key.Key_F:
            self.show_frame(None, smoothly=True)
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        event.ignore()
