"""The depths at which the canvas draws, and the ring that marks a node in several of them."""

from enum import IntEnum

from dagstudio.drawing.marks import Box, Pen
from dagstudio.drawing.shapes import NodeShape


class Layer(IntEnum):
    """From back to front. Edges take the depths after EDGES, by status."""

    TIERS = 0
    GROUPS = 1
    SELECTED_EDGES = 2
    PREVIEW = 3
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
