import math
import random
from itertools import combinations, pairwise

import pytest

import dagstudio
from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.layout import layered
from dagstudio.drawing.marks import along
from dagstudio.graph import Edge, Graph, Kind, Role
from dagstudio.project import Document, Point, arrange, edits
from tests import oracle


def labelled(seed):
    rng, document = random.Random(seed), Document.of(oracle.random_graph(seed, (2, 14), bidirected=0.05))
    for name in document.graph.nodes:
        document = edits.update_variables(document, [name], label="word " * rng.choice([0, 0, 1, 3, 9]))
    return document


def crossed_nodes(geometry):
    for edge, shape in geometry.edges.items():
        points = [a.towards(b, step / 12) for a, b in pairwise(along(shape.points)) for step in range(12)]
        for name, node in geometry.nodes.items():
            if name not in (edge.tail, edge.head) and min(map(node.distance, points)) < 0:
                yield edge, name


@pytest.mark.parametrize("vertical", [False, True])
def test_arrows_point_one_way_and_nothing_overlaps(vertical):
    for seed in range(40):
        geometry = Geometry.of(layered(labelled(seed), vertical))
        assert not list(crossed_nodes(geometry)), seed
        for a, b in combinations(geometry.nodes.values(), 2):
            assert (
                2 * abs(a.centre.x - b.centre.x) > a.width + b.width
                or 2 * abs(a.centre.y - b.centre.y) > a.height + b.height
            )
        for tail, kind, head in geometry.edges:
            assert (
                kind != "->" or geometry.nodes[tail].centre[vertical] < geometry.nodes[head].centre[vertical]
            )


def test_cycles_loops_and_loose_nodes_are_laid_out():
    document = layered(dagstudio.parse("dag { a -> b -> c -> a  b -> a  d -> d  e f  g -- h }"))
    assert len(set(map(document.position, document.nodes))) == 8


def test_an_edge_bends_round_a_node_and_stops_at_the_outline():
    geometry = Geometry.of(dagstudio.parse('a [pos="0,0"] m [pos="1.5,0"] b [pos="3,0"] a -> b'))
    assert not list(crossed_nodes(geometry))
    (shape,) = geometry.edges.values()
    assert math.isclose(geometry.nodes["b"].distance(shape.ends[1].tip), 2, abs_tol=1)


def test_updating_a_geometry_gives_what_a_fresh_one_would():
    for seed in range(25):
        rng, document = random.Random(seed), layered(labelled(seed))
        geometry = Geometry.of(document)
        for name in document.graph.nodes[1:]:
            document = rng.choice(
                [
                    arrange.place(document, {name: Point(rng.uniform(0, 900), rng.uniform(0, 400))}),
                    edits.toggle_role(document, [name], Role.SELECTED),
                    edits.remove(document, [name]),
                    edits.remove(document, edges=document.graph.edges[:1]),
                ]
            )
            geometry = geometry.updated(document)
            assert geometry == Geometry.of(document)


def test_a_graph_too_dense_for_layers_gets_a_ring():
    names = [f"v{number}" for number in range(70)]
    edges = [Edge(a, Kind.DIRECTED, b) for place, a in enumerate(names) for b in names[place + 1 :]]
    document = layered(Document.of(Graph.of(names, edges)))
    assert len({round(abs(complex(*document.position(name)))) for name in names}) == 1
    assert len(set(map(document.position, names))) == 70
