"""Zooming and panning."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QInputDevice, QNativeGestureEvent, QPainter, QTransform, QWheelEvent
from PySide6.QtWidgets import QFrame, QGraphicsView

from dagstudio.drawing.marks import Bounds
from dagstudio.project import Point

_MAX_ZOOM, _MIN_ZOOM, _MAX_FIT = 6.0, 0.01, 1.35
_MARGIN = 20


class Camera(NamedTuple):
    middle: Point
    zoom: float
    fitted: bool

    def towards(self, other: "Camera", share: float) -> "Camera":
        return Camera(
            self.middle.towards(other.middle, share), self.zoom * (other.zoom / self.zoom) ** share, False
        )


class Viewport(QGraphicsView):
    def __init__(self) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.NoAnchor)
        self.setSceneRect(QRectF(-1e7, -1e7, 2e7, 2e7))  # The paper has no edge to bump into.
        self.fitted = False  # The diagram is kept in view as the window resizes, until the user moves about.

    @property
    def zoom(self) -> float:
        return self.transform().m11()

    @property
    def middle(self) -> Point:
        return self.point_at(QPointF(self.viewport().rect().center()))

    @property
    def camera(self) -> Camera:
        size = self.viewport().size()
        return Camera(self.point_at(QPointF(size.width() / 2, size.height() / 2)), self.zoom, self.fitted)

    def look(self, camera: Camera) -> None:
        self.setTransform(QTransform.fromScale(camera.zoom, camera.zoom))
        self.centerOn(*camera.middle)
        self.fitted = camera.fitted

    @property
    def room(self) -> tuple[float, float]:
        """The pixels that a fitted diagram may take."""
        size = self.viewport().size()
        return max(size.width() - 2 * _MARGIN, 50), max(size.height() - 2 * _MARGIN, 50)

    def point_at(self, position: QPointF) -> Point:
        spot = self.viewportTransform().inverted()[0].map(position)
        return Point(spot.x(), spot.y())

    def fit_to(self, bounds: Bounds) -> None:
        across, down = self.room[0] / (bounds.width or 1), self.room[1] / (bounds.height or 1)
        zoom = max(_MIN_ZOOM, min(across, down, _MAX_FIT if bounds.width else 1.0))
        self.look(Camera(bounds.centre, zoom, fitted=True))

    def pan(self, dx: float, dy: float) -> None:
        self.fitted = False
        for bar, step in ((self.horizontalScrollBar(), dx), (self.verticalScrollBar(), dy)):
            bar.setValue(bar.value() + round(step * self.zoom))

    def zoom_by(self, factor: float, position: QPointF | None = None) -> None:
        """What is at `position` stays there."""
        position = QPointF(self.viewport().rect().center()) if position is None else position
        before, zoom = self.point_at(position), max(_MIN_ZOOM, min(self.zoom * factor, _MAX_ZOOM))
        self.setTransform(QTransform.fromScale(zoom, zoom))
        after = self.point_at(position)
        self.pan(before.x - after.x, before.y - after.y)

    def wheelEvent(self, event: QWheelEvent) -> None:
        touchpad = (
            event.device().type() == QInputDevice.DeviceType.TouchPad and not event.pixelDelta().isNull()
        )
        if touchpad and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.pan(-event.pixelDelta().x() / self.zoom, -event.pixelDelta().y() / self.zoom)
        else:
            self.zoom_by(1.0015 ** event.angleDelta().y(), event.position())

    def viewportEvent(self, event: QEvent) -> bool:
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.zoom_by(1 + event.value(), event.position())
            return True
        return super().viewportEvent(event)
