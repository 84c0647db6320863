"""Which gesture a press begins, from the tool and from what lies under the pointer."""

import math
from enum import Enum
from typing import TYPE_CHECKING

from dagstudio.graph import Edge, Kind
from dagstudio.project import Point
from dagstudio.ui.canvas.gestures import Band, Bend, Forbid, Gesture, Move, MoveAnnotation, MoveGroup, OnNode
from dagstudio.ui.canvas.wiring import HANDLE, HANDLES_ZOOM, Connect, Reconnect, connectors

if TYPE_CHECKING:
    from dagstudio.ui.canvas.view import Canvas

_END = 22.0  # pixels on screen, at each end of an edge


class Tool(Enum):
    SELECT = "select"
    ARROW = "arrow"
    BIDIRECTED = "bidirected"
    CONDITION = "condition"
    FORBID = "forbid"


def gesture_at(canvas: "Canvas", point: Point, hovered: Edge | None, extend: bool) -> Gesture:
    geometry, name = canvas.diagram.geometry, canvas.node_near(point)
    for frame in canvas.diagram.frames if canvas.tool is Tool.SELECT else ():
        if frame.title_holds(point) and geometry.node_at(point) is None:
            return MoveGroup(canvas, point, frame.members[0], frame)
    if name is not None:
        return _on_node(canvas, point, name, hovered)
    if (place := canvas.annotation_at(point)) is not None:
        return MoveAnnotation(canvas, point, place)
    if edge := geometry.edge_at(point, 6 / canvas.zoom):
        return _on_edge(canvas, point, edge)
    return Band(canvas, point, canvas.session.nodes if extend else frozenset())


def _on_node(canvas: "Canvas", point: Point, name: str, hovered: Edge | None) -> Gesture:
    """Inside a node, or in the rim round it, where its handles and the ends of its edges are."""
    geometry, tool, zoom = canvas.diagram.geometry, canvas.tool, canvas.zoom
    if tool is Tool.CONDITION:
        return OnNode(canvas, point, name)
    if tool is Tool.FORBID:
        return Forbid(canvas, point, name)
    if tool is Tool.SELECT:
        if geometry.nodes[name].distance(point) <= 0 or zoom < HANDLES_ZOOM:
            return Move(canvas, point, name)
        spots = connectors(geometry.nodes[name], zoom)
        on_handle = any(math.dist(point, spot) <= HANDLE / zoom for spot in spots)
        edge = geometry.edge_at(point, 5 / zoom)
        # An end under a handle is reached along its edge, or by selecting the edge first.
        if edge and (not on_handle or edge == hovered or edge in canvas.session.edges):
            return _on_edge(canvas, point, edge)
    return Connect(canvas, point, name, Kind.BIDIRECTED if tool is Tool.BIDIRECTED else Kind.DIRECTED)


def _on_edge(canvas: "Canvas", point: Point, edge: Edge) -> Gesture:
    tail, head = (end.tip for end in canvas.diagram.geometry.edges[edge].ends)
    reach = min(_END / canvas.zoom, math.dist(tail, head) / 3)
    for at_head, tip in ((False, tail), (True, head)):
        if math.dist(point, tip) <= reach:
            return Reconnect(canvas, point, edge, at_head)
    return Bend(canvas, point, edge)
