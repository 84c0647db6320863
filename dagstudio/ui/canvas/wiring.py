"""The drags that draw edges and move their ends, and the handles that they start from."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, product
from typing import TYPE_CHECKING

from dagstudio.drawing.figure import cycle_edges
from dagstudio.drawing.marks import Box, Mark, Pen
from dagstudio.drawing.paint import stroke_edge
from dagstudio.drawing.shapes import NodeShape, edge_shape
from dagstudio.drawing.theme import Theme
from dagstudio.graph import CycleError, GraphError, Kind
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.project import Document, Point, connecting
from dagstudio.ui.canvas.gestures import OnEdge, OnNode
from dagstudio.ui.canvas.layers import Layer, ring

if TYPE_CHECKING:
    from dagstudio.ui.canvas.view import Canvas

HANDLE = 7.0  # the radius that can be grabbed, in pixels on screen
HANDLES_ZOOM = 0.3  # Below it, handles would be larger than their node, and there are none.
_PREVIEWED = 200  # edges
Change = Callable[[Document], Document]


def connectors(shape: NodeShape, zoom: float) -> list[Point]:
    """Just outside the node, so that all of its inside moves it."""
    across, down = shape.width / 2 + HANDLE / zoom, shape.height / 2 + HANDLE / zoom
    return [shape.centre.shifted(*step) for step in ((across, 0), (0, down), (-across, 0), (0, -down))]


def handle_marks(spots: Collection[Point], pointer: Point, zoom: float, theme: Theme) -> list[Mark]:
    """The one under the pointer is filled."""
    marks: list[Mark] = []
    for spot in spots:
        grabbed = math.dist(spot, pointer) <= HANDLE / zoom
        size = (12 if grabbed else 9) / zoom
        marks.append(
            Box(
                spot,
                size,
                size,
                size / 2,
                theme.accent if grabbed else theme.paper,
                Pen(theme.accent, 1.5 / zoom),
            )
        )
    return marks


def variables_at(canvas: "Canvas", point: Point) -> frozenset[str]:
    """Those of the node there or, on a group's frame, its members."""
    if (name := canvas.node_near(point)) is not None:
        return canvas.session.sketch.variables([name])
    frames = (
        one
        for one in canvas.diagram.frames
        if one.title_holds(point) or any(box.holds(point) for box in one.boxes)
    )
    return next((frozenset(frame.members) for frame in frames), frozenset())


@dataclass
class _Preview:
    """Shows the edges that a drop would make, or why it would be refused."""

    canvas: "Canvas"
    refusals: dict[object, GraphError | None] = field(default_factory=dict)

    def show(
        self,
        tails: Collection[str] | Point,
        kind: Kind,
        heads: Collection[str] | Point,
        change: Change | None,
        hint: str,
    ) -> None:
        canvas, theme = self.canvas, self.canvas.session.theme
        refusal = self._refusal((tails, kind, heads), change) if change else None
        colour = theme.warning if refusal else theme.accent
        pen = Pen(colour, 2.0, (6.0, 4.0) if kind is Kind.BIDIRECTED else ())
        marks: list[Mark] = []
        for tail, head in islice(product(self._shapes(tails), self._shapes(heads)), _PREVIEWED):
            if tail != head:
                marks += stroke_edge(edge_shape(tail, kind, head), theme, pen)
        if change:
            marks += [
                ring(shape, 4, None, Pen(colour, 2.0))
                for shape in (*self._shapes(tails), *self._shapes(heads))
            ]
        canvas.diagram.overlay(Layer.GESTURE, marks)
        cycle = cycle_edges(list(refusal.cycle)) if isinstance(refusal, CycleError) else []
        drawn = [edge for edge in cycle if edge in canvas.session.document.edges]
        canvas.session.light(Spotlight.on(edges=drawn, tone=Tone.WARNING) if drawn else None)
        canvas.hint.say(f"Not allowed. {refusal}" if refusal else hint)

    def _shapes(self, end: Collection[str] | Point) -> list[NodeShape]:
        if isinstance(end, Point):
            return [NodeShape(end, 0, 0, 0)]
        return [
            self.canvas.diagram.geometry.nodes[name]
            for name in sorted(self.canvas.session.sketch.nodes_for(end))
        ]

    def _refusal(self, key: object, change: Change) -> GraphError | None:
        if key not in self.refusals:
            self.refusals[key] = None
            try:
                change(self.canvas.session.document)
            except GraphError as error:
                self.refusals[key] = error
        return self.refusals[key]


@dataclass
class Connect(OnNode):
    """An end that lies on the selection stands for all of it."""

    kind: Kind

    def __post_init__(self) -> None:
        self._preview = _Preview(self.canvas)

    def _ends(self, point: Point) -> tuple[frozenset[str], frozenset[str]]:
        selection, tails, heads = self.canvas.session.nodes, self.variables, variables_at(self.canvas, point)
        if self.canvas.node_near(point) is None and tails <= heads:  # Its own group's frame is only paper.
            heads = frozenset()
        if heads == tails:
            return tails, heads
        if tails <= selection:
            return selection - heads, heads
        return tails, selection - tails if heads and heads <= selection else heads

    def move(self, point: Point, shift: bool) -> None:
        kind, (tails, heads) = Kind.BIDIRECTED if shift else self.kind, self._ends(point)
        if not heads:
            self._preview.show(tails, kind, point, None, "Release to add a variable here.")
        elif heads == tails:
            self._preview.show((), kind, (), None, "")
        else:
            count = len(tails) * len(heads)
            change = partial(connecting.connect, tails=tails, kind=kind, heads=heads)
            self._preview.show(
                tails, kind, heads, change, f"Release to draw {count} edges." if count > 1 else ""
            )

    def drop(self, point: Point, shift: bool) -> None:
        kind, (tails, heads) = Kind.BIDIRECTED if shift else self.kind, self._ends(point)
        if not heads:
            self.canvas.naming.add(point, link=(tails, kind))
        elif heads != tails:
            self.canvas.session.edit(
                "Add edge", partial(connecting.connect, tails=tails, kind=kind, heads=heads)
            )


@dataclass
class Reconnect(OnEdge):
    at_head: bool

    def __post_init__(self) -> None:
        self._preview = _Preview(self.canvas)

    def _variables(self, at_head: bool) -> frozenset[str]:
        return self.canvas.session.sketch.variables([self.edge.head if at_head else self.edge.tail])

    def _change(self, point: Point) -> Change | None:
        ends, names = self._variables(self.at_head), variables_at(self.canvas, point)
        if not names or ends <= names:
            return None
        return partial(connecting.reconnect, edges=sorted(self.edges), ends=ends, names=names)

    def move(self, point: Point, shift: bool) -> None:
        self.canvas.session.select(edges=self.edges)
        change, fixed = self._change(point), self._variables(not self.at_head)
        free = variables_at(self.canvas, point) if change else point
        hint = "" if change else "Release on another variable to reconnect the edge."
        if self.at_head:
            self._preview.show(fixed, self.edge.kind, free, change, hint)
        else:
            self._preview.show(free, self.edge.kind, fixed, change, hint)

    def drop(self, point: Point, shift: bool) -> None:
        session = self.canvas.session
        before = session.document.edges.keys()
        if change := self._change(point):
            if session.edit("Reconnect edge", change):
                session.select(edges=session.document.edges.keys() - before)
        else:
            session.notified.emit("The edge stays as it was. To bend it, drag its middle.")
