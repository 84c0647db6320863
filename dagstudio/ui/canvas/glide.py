"""The move to a new layout, slow enough for the eye to follow, and the way back on undo."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QEasingCurve, QVariantAnimation

from dagstudio.project import Document, Point, edits
from dagstudio.ui.canvas.viewport import Camera

if TYPE_CHECKING:
    from dagstudio.ui.canvas.view import Canvas

MILLISECONDS = 350
_MOST_EDGES = 400  # More cannot be drawn often enough to look like motion.
Positions = Mapping[str, Point | None]


class _Layout(NamedTuple):
    before: Positions
    after: Positions
    camera_before: Camera
    camera_after: Camera


class Glide(QVariantAnimation):
    """The document changes at once. Only its picture lags behind, and any input brings it up to date."""

    def __init__(self, canvas: "Canvas") -> None:
        super().__init__(canvas)
        self._canvas, self._session = canvas, canvas.session
        self._layouts: list[_Layout] = []
        self._origin = self._session.document
        self._cameras = (canvas.camera, canvas.camera)
        self.setStartValue(0.0)
        self.setEndValue(1.0)
        self.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self.valueChanged.connect(self._show)
        self.finished.connect(self._arrive)
        self._session.interrupted.connect(self._halt)
        self._session.stepped.connect(self._follow_history)
        self._session.loaded.connect(self._layouts.clear)

    @property
    def under_way(self) -> bool:
        return self.state() == self.State.Running

    def after_layout(self, before: Document, camera: Camera) -> None:
        """The canvas shows the end already, and goes back to the start."""
        positions = before.diagram.positions, self._session.document.diagram.positions
        self._layouts.append(_Layout(*positions, camera, self._canvas.camera))
        self._begin(before, camera, self._canvas.camera)

    def _follow_history(self, before: Document) -> None:
        left, reached = before.diagram.positions, self._session.document.diagram.positions
        for layout in self._layouts:
            if left is layout.after and reached is layout.before:
                self._begin(before, self._canvas.camera, layout.camera_before)
            elif left is layout.before and reached is layout.after:
                self._begin(before, self._canvas.camera, layout.camera_after)

    def _begin(self, origin: Document, start: Camera, end: Camera) -> None:
        self._origin, self._cameras = origin, (start, end)
        if MILLISECONDS and len(origin.edges) <= _MOST_EDGES:
            self.setDuration(MILLISECONDS)
            self.start()
            self._show(0.0)
        else:
            self._canvas.look(end)

    def _show(self, share: float) -> None:
        if self.under_way:
            document = self._session.shown
            positions = {
                name: self._origin.position(name).towards(document.position(name), share)
                for name in document.nodes
            }
            self._canvas.diagram.preview(edits.update_diagram(document, positions=positions), reroute=False)
            self._canvas.look(self._cameras[0].towards(self._cameras[1], share))

    def _halt(self) -> None:
        """The scene is about to be drawn afresh."""
        if self.under_way:
            self.stop()
            self._canvas.look(self._cameras[1])

    def skip(self) -> None:
        if self.under_way:
            self.stop()
            self._arrive()

    def _arrive(self) -> None:
        self._canvas.diagram.refresh()
        self._canvas.look(self._cameras[1])
