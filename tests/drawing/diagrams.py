"""Random diagrams, and what a reader would see in them, worked out point by point."""

import random
from itertools import combinations, pairwise

from dagstudio.drawing.marks import along
from dagstudio.project import Document, edits
from tests import oracle


def labelled(seed, sizes=(2, 12)):
    rng = random.Random(seed)
    document = Document.of(oracle.random_graph(seed, sizes, bidirected=0.05))
    for name in document.graph.nodes:
        document = edits.update_variables(document, [name], label="word " * rng.choice([0, 0, 1, 3, 9]))
    return document


def points_on(curve):
    steps = 60 if len(curve) == 2 else 10
    return [a.towards(b, step / steps) for a, b in pairwise(along(curve)) for step in range(steps + 1)]


def crossed_nodes(geometry):
    return [
        (edge, name)
        for edge, shape in geometry.edges.items()
        for name, node in geometry.nodes.items()
        if name not in (edge.tail, edge.head) and min(map(node.distance, points_on(shape.points))) < 0
    ]


def overlaps(shapes):
    return [
        (a, b)
        for a, b in combinations(shapes, 2)
        if 2 * abs(a.centre.x - b.centre.x) < a.width + b.width
        and 2 * abs(a.centre.y - b.centre.y) < a.height + b.height
    ]
