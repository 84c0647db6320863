import random
import subprocess
import sys
from itertools import combinations, pairwise

import pytest

import dagstudio
from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.layout import laid_out
from dagstudio.drawing.marks import Bounds
from dagstudio.drawing.shapes import NodeShape
from dagstudio.graph import Edge, Graph, Kind
from dagstudio.project import Document, edits
from tests.drawing.diagrams import crossed_nodes, labelled, overlaps


def sparse(count, seed, declarations=""):
    rng = random.Random(seed)
    arrows = (
        f"v{rng.randrange(max(0, head - 9), head)} -> v{head}"
        for head in [*range(1, count), *range(2, count, 3)]
    )
    return dagstudio.parse(f"dag {{ {' ; '.join(arrows)} ; {declarations} }}")


def asking(arrows):
    return laid_out(dagstudio.parse(f"dag {{ X [exposure] Y [outcome] {arrows} }}"))


def box_round(geometry, names):
    bounds = Bounds.around(corner for name in names for corner in geometry.nodes[name].extremes)
    return NodeShape(bounds.centre, bounds.width, bounds.height, 0)


def arrows_run_forward(document, axis):
    arrows = (edge for edge in document.graph.edges if edge.kind is Kind.DIRECTED)
    return all(document.position(tail)[axis] < document.position(head)[axis] for tail, _, head in arrows)


@pytest.mark.parametrize(("direction", "axis"), [("right", 0), ("down", 1)])
def test_causes_come_first_and_nothing_is_in_the_way(direction, axis):
    for seed in range(20):
        document = laid_out(labelled(seed), direction, quick=True)
        geometry = Geometry.of(document)
        assert arrows_run_forward(document, axis), seed
        assert not overlaps(geometry.nodes.values()), seed
        assert not crossed_nodes(geometry), seed
        assert all(len(shape.points) <= 3 for shape in geometry.edges.values())


@pytest.mark.parametrize("count", [10, 30, 400])
def test_the_exposure_and_the_outcome_share_a_line(count):
    document = laid_out(sparse(count, 1, f"v3 [exposure] v{count - 1} [outcome] v3 -> v{count - 1}"), "right")
    assert document.position("v3").y == pytest.approx(document.position(f"v{count - 1}").y, abs=0.01)
    assert arrows_run_forward(document, 0)
    assert not overlaps(Geometry.of(document).nodes.values())


def test_textbook_diagrams():
    x, y, c = map(asking("X -> Y  C -> X  C -> Y").position, "XYC")
    assert c.y < x.y == y.y and c.x == (x.x + y.x) / 2

    x, y, c = map(asking("X -> C  Y -> C").position, "XYC")
    assert c.y > x.y == y.y and x.x < c.x < y.x

    x, m, y, u = map(asking("X -> M -> Y  U -> X  U -> Y").position, "XMYU")
    assert u.y < x.y == m.y == y.y and x.x < m.x < y.x

    z, x, y, u = map(asking("Z -> X -> Y  U -> X  U -> Y").position, "ZXYU")
    assert u.y < z.y == x.y and z.x < x.x < u.x < y.x

    x, y, a, b, m = map(asking("X -> Y  A -> X  A -> M  B -> M  B -> Y").position, "XYABM")
    assert a.y == b.y < m.y < x.y and a.x < m.x < b.x


@pytest.mark.parametrize("box", [(1200, 450), (450, 1200)])
def test_the_drawing_fits_its_box(box):
    geometry = Geometry.of(laid_out(sparse(30, 2), box=box, tolerance=1))
    whole = box_round(geometry, geometry.nodes)
    assert whole.width <= 1.02 * box[0] and whole.height <= 1.02 * box[1]


def test_the_same_diagram_gets_the_same_layout():
    document = laid_out(sparse(9, 3))
    assert laid_out(document) == document


@pytest.mark.parametrize(
    "text",
    [
        "a",
        "a b",
        "a -> b -> c -> a  b -> a  d -> d; e; f; g -- h",
        "a [exposure] b [outcome] b -> a  a <-> b",
    ],
)
def test_cycles_loops_and_loose_nodes_are_laid_out(text):
    assert not overlaps(Geometry.of(laid_out(dagstudio.parse(f"dag {{ {text} }}"))).nodes.values())


@pytest.mark.parametrize("count", [15, 300])
def test_tiers_stand_in_columns(count):
    tier_of = {f"v{node}": 3 * node // count for node in range(count) if node != 4}
    declarations = " ".join(f"{name} [tier={tier}]" for name, tier in tier_of.items())
    geometry = Geometry.of(laid_out(sparse(count, 4, f"{declarations} v{count - 1} -> v0"), quick=True))
    columns = [box_round(geometry, [name for name in tier_of if tier_of[name] == tier]) for tier in range(3)]
    assert all(early.extremes[1].x + 24 <= late.extremes[0].x for early, late in pairwise(columns))
    assert not overlaps(geometry.nodes.values())


@pytest.mark.parametrize(("count", "seed"), [(9, 0), (12, 1), (16, 2), (25, 3), (300, 4)])
def test_a_group_has_a_box_to_itself(count, seed):
    document = sparse(count, seed)
    chosen = random.Random(seed).sample(document.graph.nodes, 8)
    groups = {name: "abc"[place % 3] for place, name in enumerate(chosen)}
    for name, group in groups.items():
        document = edits.update_variables(document, [name], group=group)
    document = laid_out(document, "right", quick=True)
    geometry = Geometry.of(document)
    boxes = [
        box_round(geometry, [name for name in groups if groups[name] == group]).grown(10) for group in "abc"
    ]
    assert not overlaps([*boxes, *(shape for name, shape in geometry.nodes.items() if name not in groups)])
    assert not overlaps(geometry.nodes.values())
    assert arrows_run_forward(document, 0)


@pytest.mark.parametrize(("count", "chosen"), [(9, 1), (9, 4), (20, 8), (600, 6), (600, 300)])
def test_a_selection_is_laid_out_among_the_rest(count, chosen):
    before = laid_out(sparse(count, 5), quick=True)
    names = random.Random(0).sample(before.graph.nodes, chosen)
    after = laid_out(before, only=names, quick=True)
    assert all(
        after.position(name) == before.position(name) for name in before.graph.nodes if name not in names
    )
    untouched = (edge for edge in before.edges if edge.tail not in names and edge.head not in names)
    assert all(after.edges[edge] == before.edges[edge] for edge in untouched)
    assert not overlaps(Geometry.of(after).nodes.values())


def test_a_graph_too_dense_for_layers_gets_a_ring():
    names = [f"v{number:02}" for number in range(40)]
    edges = [Edge(a, Kind.DIRECTED, b) for a, b in combinations(names, 2)]
    document = laid_out(Document.of(Graph.of(names, edges)))
    radii = [abs(complex(*document.position(name))) for name in names]
    assert max(radii) < 1.01 * min(radii)
    assert arrows_run_forward(document, 0)


def test_numpy_is_not_imported_until_there_is_something_to_lay_out():
    script = "import sys, dagstudio.ui.window; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
