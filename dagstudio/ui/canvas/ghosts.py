"""Room on the canvas for variables that only another version draws."""

from collections.abc import Iterable

from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.placement import spot_beside
from dagstudio.drawing.shapes import node_shape
from dagstudio.drawing.spacing import free_spot
from dagstudio.graph import Edge
from dagstudio.project import Point, arrange, edits


def with_ghosts(geometry: Geometry, edges: Iterable[Edge]) -> Geometry:
    """Each end that the diagram lacks goes beside the variables that it is joined to."""
    document = geometry.document
    neighbours: dict[str, set[str]] = {}
    for tail, _, head in edges:
        for end, other in ((tail, head), (head, tail)):
            if end not in document.nodes and end in document.variables:
                neighbours.setdefault(end, set()).add(other)
    if not neighbours:
        return geometry
    document = edits.redrawn(document, {**document.diagram.positions, **dict.fromkeys(neighbours)})
    shapes = dict(geometry.nodes)
    for name, others in sorted(neighbours.items()):
        near = others & shapes.keys() or shapes.keys()
        spot = spot_beside([shapes[other].centre for other in near]) if near else Point(0, 0)
        shape = node_shape(document, name)._replace(centre=spot)
        shapes[name] = shape._replace(centre=free_spot(shapes.values(), shape))
        document = arrange.place(document, {name: shapes[name].centre})
    return Geometry(document, shapes, geometry.edges)
