"""A spotlight as marks: the diagram fades, and the lit part is drawn again on top."""

from collections.abc import Iterator
from dataclasses import replace

from dagstudio.drawing.captions import tag
from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.marks import Bounds, Box, Mark, Pen
from dagstudio.drawing.paint import paint_node, stroke_edge
from dagstudio.drawing.sketch import Sketch, sketch_of
from dagstudio.drawing.theme import Theme, mix
from dagstudio.graph import Edge, Kind
from dagstudio.present.spotlight import Spotlight, Stroke
from dagstudio.ui.canvas.ghosts import with_ghosts
from dagstudio.ui.canvas.layers import Layer, ring
from dagstudio.ui.session import Session
from dagstudio.ui.style import tone_colour

LAYERS = (Layer.EDGE_VEIL, Layer.STROKES, Layer.VEIL, Layer.SPOTLIGHT)


def spotlight_marks(session: Session, outline: Sketch, geometry: Geometry) -> dict[Layer, list[Mark]]:
    """With every node lit, only the edges fade."""
    lit = session.spotlight or (session.view.spotlight if session.view else session.backdrop)
    if lit is None or not lit.nodes <= session.shown.nodes:
        return {}
    whole = len(lit.nodes) == len(session.shown.nodes) and not lit.ringed
    if session.focus.hide and session.unfocused:  # A path is shown in full, even where the focus hides it.
        outline, whole = sketch_of(session.shown), False
        geometry = geometry.updated(outline.document)
    lit = _as_drawn(lit, outline)
    area = Bounds.around(shape.centre for shape in geometry.nodes.values()).padded(3000)
    opacity = "#e8" if lit.replaces else "#70" if whole and not lit.edges & geometry.edges.keys() else "#b8"
    veil: list[Mark] = [Box(area.centre, area.width, area.height, 0, opacity + session.theme.paper[1:], None)]
    # The whole backdrop places the ghosts, so that they stay put while one of its edges is lit.
    standing = _as_drawn(session.backdrop, outline).strokes if session.backdrop else ()
    known = replace(geometry.document, variables={**session.shown.variables, **geometry.document.variables})
    ghosts = with_ghosts(replace(geometry, document=known), (one.edge for one in (*standing, *lit.strokes)))
    edges = list(_lit_edges(lit, geometry, ghosts, session.theme))
    if whole:
        return {Layer.EDGE_VEIL: veil, Layer.STROKES: edges}
    return {Layer.VEIL: veil, Layer.SPOTLIGHT: [*edges, *_lit_nodes(lit, geometry, session.theme)]}


def _as_drawn(lit: Spotlight, outline: Sketch) -> Spotlight:
    if not outline.folded:
        return lit

    def shows(edge: Edge) -> bool:
        return edge.tail == edge.head or outline.node_for(edge.tail) != outline.node_for(edge.head)

    return replace(
        lit,
        nodes=outline.nodes_for(lit.nodes),
        ringed=outline.nodes_for(lit.ringed),
        edges=frozenset(map(outline.edge_for, filter(shows, lit.edges))),
        strokes=tuple(
            one._replace(edge=outline.edge_for(one.edge)) for one in lit.strokes if shows(one.edge)
        ),
    )


def _lit_edges(lit: Spotlight, drawn: Geometry, geometry: Geometry, theme: Theme) -> Iterator[Mark]:
    plain = (
        Stroke(edge, lit.tone, "", 3.2 if edge in geometry.edges else 2.0, edge not in geometry.edges)
        for edge in sorted(lit.edges)
    )
    signs: list[Mark] = []
    for edge, tone, sign, width, dotted in (*plain, *lit.strokes):
        if edge.tail in geometry.nodes and edge.head in geometry.nodes:
            shape, colour = geometry.ghost(edge), tone_colour(tone, theme)
            dashes = (2.0, 3.0) if dotted else (6.0, 4.0) if edge.kind is Kind.BIDIRECTED else ()
            yield from stroke_edge(shape, theme, Pen(colour, width, dashes))
            signs += tag(shape.middle, sign, colour, theme.paper) if sign else ()
    ends = {end for stroke in lit.strokes for end in (stroke.edge.tail, stroke.edge.head)}
    for name in sorted(ends & geometry.nodes.keys() - drawn.nodes.keys()):
        yield ring(geometry.nodes[name], 4, mix(theme.paper, theme.accent, 0.2), Pen(theme.accent, 2.0))
        yield from paint_node(geometry.nodes[name], (), theme)
    yield from signs


def _lit_nodes(lit: Spotlight, geometry: Geometry, theme: Theme) -> Iterator[Mark]:
    colour, roles = tone_colour(lit.tone, theme), geometry.document.graph.roles
    for name in sorted(lit.nodes):
        if name in lit.ringed:
            yield ring(geometry.nodes[name], 6, mix(theme.paper, colour, 0.2), Pen(colour, 2.4))
        yield from paint_node(geometry.nodes[name], roles.of(name), theme)
