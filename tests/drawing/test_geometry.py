import math
import random
from itertools import combinations

import dagstudio
from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.text import text_width, wrap
from dagstudio.graph import Edge, Kind, Role
from dagstudio.project import Point, arrange, edits
from tests.drawing.diagrams import crossed_nodes, labelled


def test_an_edge_bends_round_a_node_and_stops_at_the_outline():
    geometry = Geometry.of(dagstudio.parse('a [pos="0,0"] m [pos="1.5,0"] b [pos="3,0"] a -> b'))
    assert not crossed_nodes(geometry)
    (shape,) = geometry.edges.values()
    assert math.isclose(geometry.nodes["b"].distance(shape.ends[1].tip), 2, abs_tol=1)


def test_a_route_with_several_bends_is_followed():
    document = dagstudio.parse('a [pos="0,0"] b [pos="3,0"] a -> b')
    edge = Edge("a", Kind.DIRECTED, "b")
    document = edits.update_edges(document, [edge], bend=(Point(0.25, 0.4), Point(0.75, -0.4)))
    heights = [point.y for point in Geometry.of(document).edges[edge].points]
    assert min(heights) < 0 < max(heights)


def test_heads_that_arrive_together_are_spread():
    document = dagstudio.parse("dag { a -> outcome  b -> outcome  c -> outcome  d -> outcome }")
    causes = {name: Point(60 * place - 90, -900) for place, name in enumerate("abcd")}
    geometry = Geometry.of(arrange.place(document, causes | {"outcome": Point(0, 0)}))
    tips = [geometry.edges[edge].ends[1].tip for edge in sorted(geometry.edges)]
    assert all(math.dist(a, b) > 9 for a, b in combinations(tips, 2))
    assert tips == sorted(tips)


def test_updating_a_geometry_gives_what_a_fresh_one_would():
    for seed in range(40):
        rng, document = random.Random(seed), labelled(seed, (2, 14))
        spots = {name: Point(rng.uniform(0, 900), rng.uniform(0, 400)) for name in document.graph.nodes}
        document = arrange.place(document, spots)
        geometry = Geometry.of(document)
        for name in document.graph.nodes[1:]:
            earlier = document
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
            assert geometry.updated(earlier) == Geometry.of(earlier)


def test_names_wrap_at_underscores_into_balanced_lines():
    assert wrap("age_at_the_first_visit") == ("age_at_the_", "first_visit")
    widths = [text_width(line) for line in wrap("a b c d e f g h i j k l m n")]
    assert max(widths) < 1.3 * min(widths)
