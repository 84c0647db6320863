"""One small object for each kind of drag. It previews while it lasts, and commits one edit at its end."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from dagstudio.drawing.figure import cycle_edges
from dagstudio.drawing.marks import Bounds, Box, Mark, Pen
from dagstudio.drawing.paint import stroke_edge
from dagstudio.drawing.shapes import NodeShape, edge_shape
from dagstudio.graph import CycleError, Edge, GraphError, Kind
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.project import Document, Point, arrange, edits
from dagstudio.ui.canvas.scene import Layer, ring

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
        session.select(self.kept.union(touched))

    def click(self, shift: bool) -> None:
        self.canvas.session.select(self.kept)


@dataclass
class OnNode(Gesture):
    name: str

    def click(self, shift: bool) -> None:
        session = self.canvas.session
        session.select(session.nodes ^ {self.name} if shift else [self.name])


class Move(OnNode):
    def _moved(self, document: Document, point: Point) -> Document:
        """The grabbed node snaps into line with any node that stays."""
        names, origin = self.canvas.session.nodes, document.position(self.name)
        wanted = origin.shifted(point.x - self.start.x, point.y - self.start.y)
        staying = [document.position(name) for name in document.nodes if name not in names]
        steps = []
        for axis in (0, 1):
            nearest = min((other[axis] - wanted[axis] for other in staying), key=abs, default=0.0)
            steps.append(
                wanted[axis] - origin[axis] + (nearest if abs(nearest) < SNAP / self.canvas.zoom else 0)
            )
        return arrange.shift(document, names, *steps)

    def move(self, point: Point, shift: bool) -> None:
        session = self.canvas.session
        if self.name not in session.nodes:
            self.click(shift)
        self.canvas.diagram.preview(self._moved(session.document, point))

    def drop(self, point: Point, shift: bool) -> None:
        self.canvas.session.edit("Move", lambda document: self._moved(document, point))


@dataclass
class Connect(OnNode):
    kind: Kind

    @cached_property
    def _refusals(self) -> dict[Edge, GraphError | None]:
        return {}

    def _refusal(self, edge: Edge) -> GraphError | None:
        if edge not in self._refusals:
            self._refusals[edge] = None
            try:
                edits.check_edge(self.canvas.session.document.graph, edge)
            except GraphError as error:
                self._refusals[edge] = error
        return self._refusals[edge]

    def move(self, point: Point, shift: bool) -> None:
        canvas, kind = self.canvas, Kind.BIDIRECTED if shift else self.kind
        shapes: Mapping[str, NodeShape] = canvas.diagram.geometry.nodes
        target, theme = canvas.node_near(point), canvas.session.theme
        refusal = self._refusal(Edge(self.name, kind, target)) if target and target != self.name else None
        colour = theme.warning if refusal else theme.accent
        pen = Pen(colour, 2.0, (6.0, 4.0) if kind is Kind.BIDIRECTED else ())
        marks: list[Mark] = []
        if target != self.name:
            end = shapes[target] if target else NodeShape(point, 0, 0, 0)
            marks = stroke_edge(edge_shape(shapes[self.name], kind, end), theme, pen)
            marks += [ring(end, 4, None, Pen(colour, 2.0))] if target else []
        canvas.diagram.overlay(Layer.GESTURE, marks)
        cycle = cycle_edges(list(refusal.cycle)) if isinstance(refusal, CycleError) else None
        canvas.session.light((cycle and Spotlight.on(edges=cycle[1:], tone=Tone.WARNING)) or None)
        canvas.hint.say(
            f"Not allowed. {refusal}" if refusal else "" if target else "Release to add a variable here."
        )

    def drop(self, point: Point, shift: bool) -> None:
        kind, target = Kind.BIDIRECTED if shift else self.kind, self.canvas.node_near(point)
        if target is None:
            self.canvas.naming.add(point, link=(self.name, kind))
        elif target != self.name:
            self.canvas.session.edit(
                "Add edge", lambda document: edits.add_edge(document, Edge(self.name, kind, target))
            )


@dataclass
class Bend(Gesture):
    edge: Edge

    def _bent(self, document: Document, point: Point) -> Document:
        """The curve passes through the pointer; close to the chord, it is straight."""
        start, end = document.position(self.edge.tail), document.position(self.edge.head)
        along, across = point.relative_to(start, end)
        time = min(0.8, max(0.2, along))
        bulge = 2 * time * (1 - time)
        straight = abs(across) * math.dist(start, end) < SNAP / self.canvas.zoom
        control = Point(0.5, 0.0) if straight else Point((along - time * time) / bulge, across / bulge)
        return edits.update_edges(document, [self.edge], bend=(control,))

    def move(self, point: Point, shift: bool) -> None:
        self.canvas.session.select(edges=[self.edge])
        self.canvas.diagram.preview(self._bent(self.canvas.session.document, point))

    def drop(self, point: Point, shift: bool) -> None:
        self.canvas.session.edit("Bend edge", lambda document: self._bent(document, point))

    def click(self, shift: bool) -> None:
        session = self.canvas.session
        session.select(edges=session.edges ^ {self.edge} if shift else [self.edge])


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
            arrows = [(self.name, target)]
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
