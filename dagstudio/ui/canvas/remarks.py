"""What the canvas shows that an exported figure does not: coefficients, missing columns and knowledge."""

from dagstudio.drawing.captions import tag
from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.marks import Mark, Pen, along
from dagstudio.drawing.paint import stroke_edge
from dagstudio.drawing.sketch import Sketch
from dagstudio.graph import Edge, GraphError, Kind
from dagstudio.project import binding, mechanisms
from dagstudio.ui.session import Session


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
            shape = geometry.ghost(edge)
            marks += [] if edge in geometry.edges else stroke_edge(shape, theme, Pen(colour, 1.5, (2.0, 3.0)))
            points = along(shape.points)
            marks += tag(
                points[0].towards(points[-1], 0.7) if len(points) == 2 else points[len(points) * 7 // 10],
                title,
                colour,
                theme.paper,
            )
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
