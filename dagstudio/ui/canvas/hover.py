"""What the canvas shows under a resting pointer: a cursor, handles, a preview and notes."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt

from dagstudio.drawing.marks import Curve, Mark, Pen
from dagstudio.drawing.theme import mix
from dagstudio.graph import Edge
from dagstudio.project import Point
from dagstudio.ui.canvas.gestures import (
    Bend,
    Forbid,
    Gesture,
    Move,
    MoveAnnotation,
    MoveGroup,
    OnEdge,
    OnNode,
    Pan,
)
from dagstudio.ui.canvas.layers import Layer, ring
from dagstudio.ui.canvas.preview import conditioning_preview
from dagstudio.ui.canvas.wiring import HANDLES_ZOOM, Connect, Reconnect, connectors, handle_marks
from dagstudio.ui.widgets import tooltip

if TYPE_CHECKING:
    from dagstudio.ui.canvas.view import Canvas

_Shape = Qt.CursorShape
_CURSORS: dict[type, Qt.CursorShape] = {
    Pan: _Shape.OpenHandCursor,
    Connect: _Shape.CrossCursor,
    Reconnect: _Shape.CrossCursor,
    Forbid: _Shape.CrossCursor,
    OnNode: _Shape.PointingHandCursor,
    Bend: _Shape.PointingHandCursor,
    Move: _Shape.SizeAllCursor,
    MoveGroup: _Shape.SizeAllCursor,
    MoveAnnotation: _Shape.SizeAllCursor,
}


class Hover:
    def __init__(self, canvas: "Canvas") -> None:
        self._canvas = canvas
        self._state: object = None
        self.edge: Edge | None = None

    def forget(self) -> None:
        """What was drawn for it is out of date."""
        self._state = None

    def show(self, under: Gesture | None) -> None:
        """`under` is the gesture that a press would start."""
        canvas, session = self._canvas, self._canvas.session
        name = session.hovered = (
            under.name if isinstance(under, OnNode) and not isinstance(under, MoveGroup) else None
        )
        edge = self.edge = under.edge if isinstance(under, OnEdge) else None
        handles = self._handles(under) if under else []
        state = (type(under), name, edge, handles)
        if state == self._state:
            return
        self._state = state
        geometry, theme = canvas.diagram.geometry, session.theme
        text, glows, notes = "", list[Mark](), ""
        if name is not None:
            notes = geometry.document.variables[name].notes
            glows = [ring(geometry.nodes[name], 4, None, Pen(mix(theme.paper, theme.accent, 0.16), 8))]
            if type(under) is OnNode and not session.concealed:
                text, glows, handles = conditioning_preview(session, geometry, name)
        elif edge is not None:
            notes = geometry.document.edges[edge].notes
            glows = [Curve(geometry.edges[edge].points, Pen(mix(theme.paper, theme.accent, 0.16), 9))]
        elif isinstance(under, MoveGroup):
            notes = "Drag to move the group. Double-click to collapse it."
        canvas.diagram.overlay(Layer.PREVIEW, glows)
        canvas.diagram.overlay(Layer.GESTURE, handles)
        canvas.hint.say(text)
        canvas.viewport().setCursor(_CURSORS.get(type(under), _Shape.ArrowCursor))
        canvas.viewport().setToolTip(tooltip(notes))

    def _handles(self, under: Gesture) -> list[Mark]:
        canvas, geometry = self._canvas, self._canvas.diagram.geometry
        pointer = under.start
        spots: list[Point] = []
        if canvas.zoom < HANDLES_ZOOM:
            return []
        if type(under) is Move or type(under) is Connect:
            spots = connectors(geometry.nodes[under.name], canvas.zoom)
        elif isinstance(under, OnEdge):
            shape = geometry.edges[under.edge]
            spots = [shape.ends[0].tip, shape.ends[1].tip, shape.middle]
            pointer = spots[under.at_head] if isinstance(under, Reconnect) else shape.middle
        return handle_marks(spots, pointer, canvas.zoom, canvas.session.theme)
