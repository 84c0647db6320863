"""The scene is a view of the session: it compares two snapshots and touches only what changed."""

from collections.abc import Sequence

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QGraphicsScene

from dagstudio.drawing.captions import annotation_marks, tier_marks
from dagstudio.drawing.figure import drawn_statuses, statuses
from dagstudio.drawing.frames import DIMMED, Frame, frame_marks, frames, part_role_marks, stack_marks
from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.marks import Bounds, Curve, Mark, Pen, extent
from dagstudio.drawing.paint import Status, paint_edge, paint_node
from dagstudio.drawing.qt import qt_brush
from dagstudio.drawing.sketch import Sketch
from dagstudio.drawing.theme import mix
from dagstudio.graph import Edge
from dagstudio.project import Document
from dagstudio.ui.canvas.items import MarkItems
from dagstudio.ui.canvas.layers import Layer, ring
from dagstudio.ui.canvas.lighting import LAYERS, spotlight_marks
from dagstudio.ui.canvas.remarks import remarks
from dagstudio.ui.session import Session

_LIVE_REROUTING = 200  # edges; in a larger graph they make way for a dragged node only when it is dropped


class DiagramScene(QGraphicsScene):
    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.geometry = self._settled = Geometry()
        self.sketch = self._settled_sketch = Sketch()
        self.frames: list[Frame] = []
        self._dimmed: set[str | Edge] = set()
        self.statuses: dict[Edge, Status] = {}
        self.parts: dict[str | Edge, MarkItems] = {}
        self._drawn: dict[str | Edge, tuple[object, ...]] = {}
        self._overlays = {layer: MarkItems(self) for layer in Layer}
        session.changed.connect(self.refresh)
        session.data.changed.connect(self._follow_data)
        session.theme_changed.connect(self._recolour)
        session.selection_changed.connect(self._draw_selection)
        session.spotlight_changed.connect(self.draw_spotlight)

    def refresh(self) -> None:
        session = self._session
        found = statuses(session.shown, None if session.concealed else session.causal.colouring)
        self.sketch = self._settled_sketch = session.sketch
        self.statuses = drawn_statuses(self.sketch, found)
        self._settled = self._settled.updated(self.sketch.document)
        self._draw(self._settled)

    def start_from(self, geometry: Geometry) -> None:
        """The next refresh works out only the shapes that differ from these."""
        self._settled = geometry

    def preview(self, document: Document, reroute: bool = True) -> None:
        """Shows a move under way. The graph is the same, so nothing is analysed."""
        self.sketch = self._session.sketch_of(document)
        reroute = reroute and len(document.edges) <= _LIVE_REROUTING
        self._draw(self.geometry.updated(self.sketch.document, reroute))

    def overlay(self, layer: Layer, marks: Sequence[Mark] = ()) -> None:
        self._overlays[layer].show(marks, layer)

    @property
    def has_ghosts(self) -> bool:
        """Whether a panel keeps variables of another version on the canvas."""
        backdrop, names = self._session.backdrop, self._session.shown.nodes
        strokes = backdrop.strokes if backdrop else ()
        return any(one.edge.tail not in names or one.edge.head not in names for one in strokes)

    def bounds(self) -> Bounds:
        layers = [Layer.TIERS, Layer.GROUPS, Layer.CAPTIONS]
        layers += [Layer.STROKES, Layer.SPOTLIGHT] if self.has_ghosts else []
        parts = (*self.parts.values(), *(self._overlays[layer] for layer in layers))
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
        recast = roles.changed_from(self.geometry.document.graph.roles)
        self.geometry = geometry
        for key in self.parts.keys() - geometry.nodes.keys() - geometry.edges.keys():
            self.parts.pop(key).show(())
            drawn.pop(key, None)
        for name, node in geometry.nodes.items():
            if name in recast or drawn.get(name) != (node,):
                drawn[name] = (node,)
                self._part(name).show(paint_node(node, roles.of(name), theme), Layer.NODES)
        infos = geometry.document.edges
        for edge, shape in geometry.edges.items():
            status, info = self.statuses[edge], infos[edge]
            label_at = geometry.labels.get(edge) if info.label else None
            if drawn.get(edge) != (shape, status, info, label_at):
                drawn[edge] = (shape, status, info, label_at)
                self._part(edge).show(
                    paint_edge(shape, edge.kind, status, theme, info, label_at), Layer.EDGES + status.value
                )
        self._draw_selection()
        self._dim()
        self._draw_groups()
        self._draw_captions()
        self.draw_spotlight()

    def _draw_selection(self) -> None:
        session, theme, geometry = self._session, self._session.theme, self.geometry
        glow = mix(theme.paper, theme.accent, 0.3)
        self.overlay(
            Layer.SELECTED_EDGES,
            [
                Curve(geometry.edges[edge].points, Pen(glow, 11))
                for edge in self.sketch.edges_for(session.edges)
            ],
        )
        self.overlay(
            Layer.SELECTED_NODES,
            [
                ring(geometry.nodes[name], 5, glow, Pen(theme.accent, 1.2))
                for name in self.sketch.nodes_for(session.nodes)
            ],
        )

    def _draw_groups(self) -> None:
        geometry, theme = self.geometry, self._session.theme
        self.frames = frames(geometry)
        stacks = stack_marks(
            (node for node in self.sketch.folded if node not in self._dimmed), geometry, theme
        )
        self.overlay(Layer.GROUPS, [*frame_marks(self.frames, theme, self._dimmed), *stacks])

    def _follow_data(self) -> None:
        """News of the data may come before that of the edit which caused it, and `refresh` then follows."""
        if self._settled_sketch is self._session.sketch:
            self._draw_captions()

    def _draw_captions(self) -> None:
        geometry, theme = self.geometry, self._session.theme
        notes = (
            mark for note in geometry.document.diagram.annotations for mark in annotation_marks(note, theme)
        )
        parts = part_role_marks(self.sketch, geometry, self._session.shown.graph.roles, theme)
        self.overlay(Layer.TIERS, tier_marks(geometry, theme))
        self.overlay(Layer.CAPTIONS, [*notes, *parts, *remarks(self._session, self.sketch, geometry)])

    def _dim(self) -> None:
        session = self._session
        unfocused = () if session.focus.hide else session.unfocused
        if not (unfocused or self._dimmed):
            return
        self._dimmed = self.sketch.among(unfocused)
        for key, part in self.parts.items():
            opacity = DIMMED if key in self._dimmed else 1.0
            for item in part.items:
                item.setOpacity(opacity)

    def draw_spotlight(self) -> None:
        marks = spotlight_marks(self._session, self.sketch, self.geometry)
        for layer in LAYERS:
            self.overlay(layer, marks.get(layer, ()))
