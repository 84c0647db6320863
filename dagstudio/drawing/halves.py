"""Split nodes, as in a single-world intervention graph. Their halves are two variables that always stand side by side."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from dagstudio.causal.worlds import fixed_half
from dagstudio.drawing.shapes import NodeShape, node_shape
from dagstudio.graph import Edge
from dagstudio.project import Document, Point, arrange, edits

_SLIT = 5.0


def halves(document: Document) -> dict[str, str]:
    """The fixed half of each variable that has one."""
    return {name: fixed_half(name) for name in document.nodes if fixed_half(name) in document.nodes}


def as_wholes(shapes: Mapping[str, NodeShape], pairs: Mapping[str, str]) -> dict[str, NodeShape]:
    """With one shape for each split node, which covers both halves where they belong."""
    wholes = {name: shape for name, shape in shapes.items() if name not in pairs.values()}
    for name, half in pairs.items():
        more = shapes[half].width + _SLIT
        wholes[name] = shapes[name]._replace(
            centre=shapes[name].centre.shifted(more / 2, 0), width=shapes[name].width + more
        )
    return wholes


def placed_as_wholes(document: Document, centres: Mapping[str, Point], pairs: Mapping[str, str]) -> Document:
    """`centres` has the middle of every split node."""
    positions = dict(centres)
    for name, half in pairs.items():
        left, right = (node_shape(document, one).width + _SLIT for one in (name, half))
        positions |= {name: centres[name].shifted(-right / 2, 0), half: centres[name].shifted(left / 2, 0)}
    return arrange.place(document, positions)


def arranged_as_wholes(document: Document, arrange_plain: Callable[[Document], Document]) -> Document:
    """Lays out the diagram with each split node as one, and splits them again."""
    pairs = halves(document)
    owners = {half: name for name, half in pairs.items()}

    def whole(edge: Edge) -> Edge:
        return Edge.of(owners.get(edge.tail, edge.tail), edge.kind, owners.get(edge.head, edge.head))

    positions = {name: at for name, at in document.diagram.positions.items() if name not in owners}
    joined = edits.redrawn(document, positions, {whole(edge): info for edge, info in document.edges.items()})
    for name, half in pairs.items():  # The label only reserves the room.
        joined = edits.update_variables(
            joined, [name], label=f"{document.caption(name)}MMMM{document.caption(half)}"
        )
    arranged = arrange_plain(joined)
    edges = {
        edge: replace(info, bend=arranged.edges[whole(edge)].bend) for edge, info in document.edges.items()
    }
    document = edits.update_diagram(document, edges=edges, scale=arranged.diagram.scale)
    return placed_as_wholes(document, {name: arranged.position(name) for name in arranged.nodes}, pairs)
