"""The scene is a view of the session: it compares two snapshots and touches only what changed."""

from collections.abc import Iterable, Sequence
from enum import IntEnum

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QGraphicsScene

from dagstudio.drawing.captions import annotation_marks, tag, tier_marks
from dagstudio.drawing.figure import statuses
from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.marks import Bounds, Box, Curve, Mark, Pen, extent
from dagstudio.drawing.paint import Status, paint_edge, paint_node, stroke_edge
from dagstudio.drawing.qt import qt_brush
from dagstudio.drawing.shapes import NodeShape
from dagstudio.drawing.theme import mix
from dagstudio.graph import Edge, Kind
from dagstudio.present.spotlight import Spotlight, Stroke
from dagstudio.project import Document
from dagstudio.ui.canvas.ghosts import with_ghosts
from dagstudio.ui.canvas.items import MarkItems
from dagstudio.ui.canvas.remarks import remarks
from dagstudio.ui.session import Session
from dagstudio.ui.style import tone_colour

_LIVE_REROUTING = 200  # edges; in a larger graph they make way for a dragged node only when it is dropped


class Layer(IntEnum):
    """From back to front. Edges take the depths after EDGES, by status."""

    TIERS = 0
    SELECTED_EDGES = 1
    PREVIEW = 2
    EDGES = 5
    EDGE_VEIL = 17
    STROKES = 18
    SELECTED_NODES = 19
    NODES = 20
    CAPTIONS = 21
    VEIL = 30
    SPOTLIGHT = 31
    GESTURE = 40


def ring(shape: NodeShape, margin: float, fill: str | None, pen: Pen | None) -> Box:
    grown = shape.grown(margin)
    return Box(grown.centre, grown.width, grown.height, grown.radius, fill, pen)


class DiagramScene(QGraphicsScene):
    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.geometry = self._settled = Geometry()
        self.statuses: dict[Edge, Status] = {}
        self.parts: dict[str | Edge, MarkItems] = {}
        self._drawn: dict[str | Edge, tuple[object, ...]] = {}
        self._overlays = {layer: MarkItems(self) for layer in Layer}
        session.changed.connect(self.refresh)
        session.data.changed.connect(self._draw_captions)
        session.theme_changed.connect(self._recolour)
        session.selection_changed.connect(self._draw_selection)
        session.spotlight_changed.connect(self.draw_spotlight)

    def refresh(self) -> None:
        session = self._session
        self.statuses = statuses(session.shown, None if session.concealed else session.causal.colouring)
        self._settled = self._settled.updated(session.shown)
        self._draw(self._settled)

    def preview(self, document: Document) -> None:
        """Shows a drag under way. The graph is the same, so nothing is analysed."""
        self._draw(self.geometry.updated(document, reroute=len(document.edges) <= _LIVE_REROUTING))

    def overlay(self, layer: Layer, marks: Sequence[Mark] = ()) -> None:
        self._overlays[layer].show(marks, layer)

    def bounds(self) -> Bounds:
        parts = (*self.parts.values(), self._overlays[Layer.TIERS], self._overlays[Layer.CAPTIONS])
        return extent(mark for part in parts for mark in part.marks)

    def _recolour(self) -> None:
        self.setBackgroundBrush(qt_brush(self._session.theme.paper))
        self._drawn.clear()
        self.refresh()

    def _part(self, key: str | Edge) -> MarkItems:
        if key not in self.parts:
            self.parts[key] = MarkItems(self)
        return self.parts[key]

    def _draw(self, geometry: Geometry) -> None:
        theme, roles, drawn = self._session.theme, geometry.document.graph.roles, self._drawn
        recast = set[str]().union(
            *map(frozenset.symmetric_difference, roles, self.geometry.document.graph.roles)
        )
        self.geometry = geometry
        for key in self.parts.keys() - geometry.nodes.keys() - geometry.edges.keys():
            self.parts.pop(key).show(())
            drawn.pop(key, None)
        for name, node in geometry.nodes.items():
            if name in recast or drawn.get(name) != (node,):
                drawn[name] = (node,)
                self._part(name).show(paint_node(node, roles.of(name), theme), Layer.NODES)
        for edge, shape in geometry.edges.items():
            status, info = self.statuses[edge], geometry.document.edges[edge]
            if drawn.get(edge) != (shape, status, info):
                drawn[edge] = (shape, status, info)
                self._part(edge).show(
                    paint_edge(shape, edge.kind, status, theme, info), Layer.EDGES + status.value
                )
        self._draw_selection()
        self._draw_captions()
        self.draw_spotlight()

    def _draw_selection(self) -> None:
        session, theme, geometry = self._session, self._session.theme, self.geometry
        glow = mix(theme.paper, theme.accent, 0.3)
        self.overlay(
            Layer.SELECTED_EDGES,
            [Curve(geometry.edges[edge].points, Pen(glow, 11)) for edge in session.edges],
        )
        self.overlay(
            Layer.SELECTED_NODES,
            [ring(geometry.nodes[name], 5, glow, Pen(theme.accent, 1.2)) for name in session.nodes],
        )

    def _draw_captions(self) -> None:
        geometry, theme = self.geometry, self._session.theme
        notes = (
            mark for note in geometry.document.diagram.annotations for mark in annotation_marks(note, theme)
        )
        self.overlay(Layer.TIERS, tier_marks(geometry, theme))
        self.overlay(Layer.CAPTIONS, [*notes, *remarks(self._session, geometry)])

    def draw_spotlight(self) -> None:
        """Fades the diagram, and draws the lit part again on top. With every node lit, only the edges fade."""
        session, nodes = self._session, self.geometry.nodes
        lit = session.spotlight or (session.view.spotlight if session.view else session.backdrop)
        marks: dict[Layer, list[Mark]] = {
            layer: [] for layer in (Layer.EDGE_VEIL, Layer.STROKES, Layer.VEIL, Layer.SPOTLIGHT)
        }
        if lit and lit.nodes <= nodes.keys():
            whole = len(lit.nodes) == len(nodes) and not lit.ringed
            area = Bounds.around(shape.centre for shape in nodes.values()).padded(3000)
            opacity = (
                "#e8"
                if lit.replaces
                else "#70"
                if whole and not lit.edges & self.geometry.edges.keys()
                else "#b8"
            )
            marks[Layer.EDGE_VEIL if whole else Layer.VEIL] = [
                Box(area.centre, area.width, area.height, 0, opacity + session.theme.paper[1:], None)
            ]
            marks[Layer.STROKES if whole else Layer.SPOTLIGHT] = [
                *self._lit_edges(lit),
                *(() if whole else self._lit_nodes(lit)),
            ]
        for layer, own in marks.items():
            self.overlay(layer, own)

    def _lit_edges(self, lit: Spotlight) -> Iterable[Mark]:
        theme = self._session.theme
        # The whole backdrop places the ghosts, so that they stay put while one of its edges is lit.
        standing = self._session.backdrop.strokes if self._session.backdrop else ()
        geometry = with_ghosts(self.geometry, (stroke.edge for stroke in (*standing, *lit.strokes)))
        plain = (
            Stroke(edge, lit.tone, "", 3.2 if edge in geometry.edges else 2.0, edge not in geometry.edges)
            for edge in sorted(lit.edges)
        )
        signs: list[Mark] = []
        for edge, tone, sign, width, dotted in (*plain, *lit.strokes):
            if edge.tail in geometry.nodes and edge.head in geometry.nodes:
                shape, colour = geometry.ghost(edge), tone_colour(tone, theme)
                yield from stroke_edge(
                    shape,
                    theme,
                    Pen(colour, width, (2.0, 3.0) if dotted else (6.0, 4.0) * (edge.kind is Kind.BIDIRECTED)),
                )
                signs += tag(shape.middle, sign, colour, theme.paper) if sign else ()
        for name in sorted(
            {end for stroke in lit.strokes for end in stroke.edge[::2]} - self.geometry.nodes.keys()
        ):
            if name in geometry.nodes:
                yield ring(
                    geometry.nodes[name], 4, mix(theme.paper, theme.accent, 0.2), Pen(theme.accent, 2.0)
                )
                yield from paint_node(geometry.nodes[name], (), theme)
        yield from signs

    def _lit_nodes(self, lit: Spotlight) -> Iterable[Mark]:
        theme = self._session.theme
        colour = tone_colour(lit.tone, theme)
        for name in sorted(lit.nodes):
            if name in lit.ringed:
                yield ring(self.geometry.nodes[name], 6, mix(theme.paper, colour, 0.2), Pen(colour, 2.4))
            yield from self.parts[name].marks
