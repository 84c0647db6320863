"""What the canvas shows that an exported figure does not: coefficients, missing columns and knowledge."""

import math

from dagstudio.drawing.captions import tag
from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.marks import Mark, Pen, along
from dagstudio.drawing.paint import stroke_edge
from dagstudio.drawing.shapes import edge_shape
from dagstudio.drawing.sketch import Sketch
from dagstudio.drawing.theme import Theme
from dagstudio.graph import Edge, GraphError, Kind
from dagstudio.project import Point, arrange, binding, mechanisms
from dagstudio.ui.session import Session


def _knowledge_marks(edge: Edge, title: str, colour: str, geometry: Geometry, theme: Theme) -> list[Mark]:
    """An arrow that is not drawn bows outwards, so that neither it nor its tag hides one the other way."""
    if edge in geometry.edges:
        return tag(geometry.edges[edge].middle, title, colour, theme.paper)
    tail, head = geometry.nodes[edge.tail], geometry.nodes[edge.head]
    length = math.dist(tail.centre, head.centre) or 1.0
    is_upright = abs(head.centre.y - tail.centre.y) / length
    reach, middle = (56 + 50 * is_upright) / length, arrange.centre(geometry.document, geometry.nodes)
    sides = (Point(0.5, across).placed_on(tail.centre, head.centre) for across in (reach, -reach))
    bow = max(sides, key=lambda spot: math.dist(spot, middle))
    shape = edge_shape(tail, edge.kind, head, [bow])
    stroke = stroke_edge(shape, theme, Pen(colour, 1.5, (2.0, 3.0)))
    spots = sorted(along(shape.points), key=lambda spot: math.dist(spot, shape.middle))
    free = next((spot for spot in spots if geometry.node_at(spot, slack=12) is None), shape.middle)
    return [*stroke, *tag(free, title, colour, theme.paper)]


def remarks(session: Session, outline: Sketch, geometry: Geometry) -> list[Mark]:
    document, theme, marks = session.document, session.theme, list[Mark]()
    if session.view:
        return marks
    for title, pairs, colour in (
        ("required", document.discovery.required, theme.accent),
        ("forbidden", document.discovery.forbidden, theme.warning),
    ):
        for edge in (
            Edge(tail, Kind.DIRECTED, head)
            for tail, head in pairs
            if tail in geometry.nodes and head in geometry.nodes
        ):
            marks += _knowledge_marks(edge, title, colour, geometry, theme)
    for edge in sorted(geometry.edges.keys() - outline.bundles.keys()) if session.coefficients else ():
        try:
            text = f"{mechanisms.coefficient(document, edge):g}".replace("-", "−")
        except GraphError:
            text = "?"
        marks += tag(geometry.edges[edge].middle, text, theme.panel, theme.ink)
    unbound = binding.unbound(document.graph, session.data.bound) if session.data.description else ()
    for name in sorted(outline.nodes_for(unbound)):
        node = geometry.nodes[name]
        marks += tag(node.centre.shifted(0, node.height / 2 + 1), "no column", theme.warning, theme.paper)
    return marks
