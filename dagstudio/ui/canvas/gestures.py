"""One small object for each kind of drag. It previews while it lasts, and commits one edit at its end."""

import math
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import TYPE_CHECKING

from dagstudio.drawing.frames import Frame
from dagstudio.drawing.marks import Bounds, Box, Curve, Mark, Pen
from dagstudio.drawing.paint import stroke_edge
from dagstudio.drawing.shapes import NodeShape, edge_shape
from dagstudio.drawing.sketch import moved_as_drawn, with_bend
from dagstudio.graph import Edge, Kind
from dagstudio.project import Document, Point, arrange, edits
from dagstudio.ui.canvas.layers import Layer

if TYPE_CHECKING:
    from dagstudio.ui.canvas.view import Canvas

SNAP = 5.0  # pixels on screen


@dataclass
class Gesture:
    """On its own, a press that does nothing. `shift` is the Shift key."""

    canvas: "Canvas"
    start: Point

    def move(self, point: Point, shift: bool) -> None:
        pass

    def drop(self, point: Point, shift: bool) -> None:
        """The release that ends a drag."""

    def click(self, shift: bool) -> None:
        """A release without a drag."""


class Pan(Gesture):
    def move(self, point: Point, shift: bool) -> None:
        self.canvas.pan(self.start.x - point.x, self.start.y - point.y)


@dataclass
class Band(Gesture):
    kept: frozenset[str]

    def move(self, point: Point, shift: bool) -> None:
        area, session = Bounds.around([self.start, point]), self.canvas.session
        accent = session.theme.accent
        band = Box(
            area.centre, area.width, area.height, 0, "#22" + accent[1:], Pen(accent, 1 / self.canvas.zoom)
        )
        self.canvas.diagram.overlay(Layer.GESTURE, [band])
        touched = (
            name
            for name, (centre, width, height, *_) in self.canvas.diagram.geometry.nodes.items()
            if 2 * abs(centre.x - area.centre.x) < width + area.width
            and 2 * abs(centre.y - area.centre.y) < height + area.height
        )
        session.select(self.kept | session.sketch.variables(touched))

    def click(self, shift: bool) -> None:
        self.canvas.session.select(self.kept)


@dataclass
class OnNode(Gesture):
    name: str  # as it is drawn, so perhaps a collapsed group

    @property
    def variables(self) -> frozenset[str]:
        return self.canvas.session.sketch.variables([self.name])

    def click(self, shift: bool) -> None:
        session, own = self.canvas.session, self.variables
        if shift:
            session.select(session.nodes - own if own <= session.nodes else session.nodes | own)
        else:
            session.select(own)


class Move(OnNode):
    """The grabbed node snaps into line with any node that stays, and a guide shows with which."""

    @cached_property
    def _origin(self) -> Point:
        return self.canvas.session.sketch.document.position(self.name)

    @cached_property
    def _staying(self) -> list[Point]:
        session = self.canvas.session
        drawn = session.sketch.document
        return list(map(drawn.position, drawn.nodes - session.sketch.nodes_for(session.nodes)))

    def _target(self, point: Point) -> Point:
        wanted = self._origin.shifted(point.x - self.start.x, point.y - self.start.y)
        steps = []
        for axis in (0, 1):
            nearest = min((other[axis] - wanted[axis] for other in self._staying), key=abs, default=0.0)
            steps.append(nearest if abs(nearest) < SNAP / self.canvas.zoom else 0)
        return wanted.shifted(*steps)

    def _moved(self, document: Document, point: Point) -> Document:
        target, origin = self._target(point), self._origin
        session = self.canvas.session
        step = partial(arrange.shift, dx=target.x - origin.x, dy=target.y - origin.y)
        return moved_as_drawn(document, session.sketch, session.nodes, step)

    def move(self, point: Point, shift: bool) -> None:
        canvas, session = self.canvas, self.canvas.session
        if not self.variables <= session.nodes:
            self.click(shift)
        canvas.diagram.preview(self._moved(session.document, point))
        target, guides = self._target(point), list[Mark]()
        for axis in (0, 1):
            if in_line := [other for other in self._staying if abs(other[axis] - target[axis]) < 0.01]:
                span = Bounds.around([target, *in_line])
                reach = (0, 45) if axis == 0 else (90, 0)
                ends = (
                    Point(span.left - reach[0], span.top - reach[1]),
                    Point(span.right + reach[0], span.bottom + reach[1]),
                )
                guides.append(Curve(ends, Pen(session.theme.accent, 1 / canvas.zoom)))
        canvas.diagram.overlay(Layer.PREVIEW, guides)

    def drop(self, point: Point, shift: bool) -> None:
        self.canvas.session.edit("Move", lambda document: self._moved(document, point))


@dataclass
class MoveGroup(Move):
    """By its title."""

    frame: Frame

    @property
    def variables(self) -> frozenset[str]:
        return frozenset(self.frame.members)


@dataclass
class OnEdge(Gesture):
    edge: Edge  # as it is drawn

    @property
    def edges(self) -> frozenset[Edge]:
        return frozenset(self.canvas.session.sketch.edges(self.edge))

    def click(self, shift: bool) -> None:
        session = self.canvas.session
        session.select(edges=session.edges ^ self.edges if shift else self.edges)


class Bend(OnEdge):
    def _bent(self, document: Document, point: Point) -> Document:
        """The curve passes through the pointer; close to the chord, it is straight."""
        outline = self.canvas.session.sketch
        start, end = map(outline.document.position, (self.edge.tail, self.edge.head))
        along, across = point.relative_to(start, end)
        time = min(0.8, max(0.2, along))
        bulge = 2 * time * (1 - time)
        straight = abs(across) * math.dist(start, end) < SNAP / self.canvas.zoom
        control = Point(0.5, 0.0) if straight else Point((along - time * time) / bulge, across / bulge)
        return with_bend(document, outline, self.edge, (control,))

    def move(self, point: Point, shift: bool) -> None:
        self.canvas.session.select(edges=self.edges)
        self.canvas.diagram.preview(self._bent(self.canvas.session.document, point))

    def drop(self, point: Point, shift: bool) -> None:
        self.canvas.session.edit("Bend edge", lambda document: self._bent(document, point))


class Forbid(OnNode):
    """Drags out an arrow that discovery may not propose, or takes that back."""

    def move(self, point: Point, shift: bool) -> None:
        shapes, target, theme = (
            self.canvas.diagram.geometry.nodes,
            self.canvas.node_near(point),
            self.canvas.session.theme,
        )
        end = shapes[target] if target and target != self.name else NodeShape(point, 0, 0, 0)
        arrow = edge_shape(shapes[self.name], Kind.DIRECTED, end)
        self.canvas.diagram.overlay(
            Layer.GESTURE, stroke_edge(arrow, theme, Pen(theme.warning, 2.0, (2.0, 3.0)))
        )

    def drop(self, point: Point, shift: bool) -> None:
        if (target := self.canvas.node_near(point)) and target != self.name:
            arrows = list(product(self.variables, self.canvas.session.sketch.variables([target])))
            self.canvas.session.edit(
                "Forbid an arrow", lambda document: edits.toggle_knowledge(document, arrows, "forbidden")
            )


@dataclass
class MoveAnnotation(Gesture):
    place: int

    def moved(self, document: Document, point: Point) -> Document:
        note = document.diagram.annotations[self.place]
        return edits.annotate(
            document,
            self.place,
            note.text,
            Point(note.x + point.x - self.start.x, note.y + point.y - self.start.y),
        )

    def move(self, point: Point, shift: bool) -> None:
        self.canvas.diagram.preview(self.moved(self.canvas.session.document, point))

    def drop(self, point: Point, shift: bool) -> None:
        self.canvas.session.edit("Move", lambda document: self.moved(document, point))

    def click(self, shift: bool) -> None:
        self.canvas.session.select()
