"""Moving the selection from variable to variable with the arrow keys."""

import math

from dagstudio.drawing.marks import Bounds
from dagstudio.project import Point
from dagstudio.ui.session import Session


def node_towards(session: Session, direction: complex, middle: Point) -> str | None:
    """The nearest node that way, counting a step sideways twice. With no selection, the nearest to `middle`."""
    sketch = session.sketch
    document, selected = sketch.document, sketch.nodes_for(session.nodes)
    anchors = selected or sketch.nodes_for(end for edge in session.edges for end in (edge.tail, edge.head))
    origin = complex(*(Bounds.around(map(document.position, anchors)).centre if anchors else middle))

    def cost(name: str) -> float:
        offset = (complex(*document.position(name)) - origin) / direction
        if offset.real > 0:
            return offset.real + 2 * abs(offset.imag)
        return math.inf if anchors else abs(offset)

    name = min(sorted(document.nodes - selected), key=cost, default=None)
    return name if name is not None and cost(name) < math.inf else None
