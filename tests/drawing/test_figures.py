import math
import random
import re
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QImage

import dagstudio
from dagstudio.drawing.figure import figure
from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.marks import Curve, Polygon, extent
from dagstudio.drawing.paint import Status, paint_edge
from dagstudio.drawing.placement import uncrowded
from dagstudio.drawing.theme import JOURNAL, LIGHT, STYLES
from dagstudio.formats.files import restyled
from dagstudio.graph import Kind
from dagstudio.project import Point, arrange, edits
from tests.drawing.diagrams import labelled, overlaps, points_on

CONFOUNDED = "dag { X [exposure] Y [outcome] X -> Y  Confounder -> X  Confounder -> Y }"


def imported(spots):
    lines = "\n".join(f'{name} [pos="{x},{y}"]' for name, (x, y) in spots.items())
    return dagstudio.parse(f"dag {{ {lines} }}")


def placed_by_hand(seed):
    """Carelessly: on a coarse grid, so that nodes touch, line up and coincide, and with some edges bent."""
    rng, document = random.Random(seed), labelled(seed, (2, 9))
    step = rng.choice([5, 40, 90])
    spots = {name: Point(step * rng.randrange(5), step * rng.randrange(3)) for name in document.graph.nodes}
    for edge in document.graph.edges:
        if rng.random() < 0.2:
            document = edits.update_edges(document, [edge], bend=(Point(rng.random(), rng.uniform(-1, 1)),))
    return arrange.place(document, spots)


@pytest.mark.parametrize("style", STYLES)
def test_every_edge_has_a_visible_shaft_and_head_and_no_nodes_overlap(style):
    for seed in range(100 * list(STYLES).index(style), 100 * list(STYLES).index(style) + 100):
        document = restyled(placed_by_hand(seed), {"style": style, "legend": False, "paths": False})
        geometry, marks = Geometry.of(uncrowded(document)), figure(document).marks
        nodes = list(geometry.nodes.values())
        assert not overlaps(nodes), seed

        def in_the_open(point, nodes=nodes):
            return all(node.distance(point) > 0 for node in nodes)

        shafts = {mark.points for mark in marks if isinstance(mark, Curve)}
        tips = {mark.points[0] for mark in marks if isinstance(mark, Polygon)}
        for edge, shape in geometry.edges.items():
            assert shape.points in shafts
            seen = list(filter(in_the_open, points_on(shape.points)))
            assert seen and math.dist(seen[0], seen[-1]) >= 8, (seed, edge)
            for end, name in zip(shape.ends, (edge.tail, edge.head), strict=True):
                assert geometry.nodes[name].distance(end.tip) < 4, (seed, edge)
                if end.mark == ">":
                    assert end.tip in tips and in_the_open(end.tip) and in_the_open(end.base), (seed, edge)


def test_a_diagram_with_room_is_exported_as_it_stands():
    document = dagstudio.parse('a [pos="0,0"] b [pos="1,0"] a -> b')
    assert uncrowded(document) is document


def test_a_pile_of_nodes_is_dealt_out():
    document = imported({f"v{number}": Point(0, 0) for number in range(300)})
    assert not overlaps(Geometry.of(uncrowded(document)).nodes.values())


def millimetres(path):
    if path.suffix == ".svg":
        root = ElementTree.parse(path).getroot()
        return [float(root.attrib[side].removesuffix("mm")) for side in ("width", "height")]
    if path.suffix == ".png":
        image = QImage(str(path))
        return [1000 * side / image.dotsPerMeterX() for side in (image.width(), image.height())]
    pattern = (
        rb"MediaBox \[0 0 ([\d.]+) ([\d.]+)" if path.suffix == ".pdf" else rb"rectangle \(([\d.]+),([\d.]+)\)"
    )
    return [float(points) * 25.4 / 72 for points in re.search(pattern, path.read_bytes()).groups()]


@pytest.mark.parametrize(
    ("suffix", "serif"), [("svg", b"Times"), ("pdf", b""), ("png", b""), ("tex", b"rmfamily")]
)
def test_a_figure_is_as_large_as_its_page_allows(qapp, tmp_path, suffix, serif):
    model, path = dagstudio.parse(CONFOUNDED), tmp_path / f"figure.{suffix}"
    dagstudio.write(model, path, layout="auto", width=40, height=100, font_size=30, font="serif")
    width, height = millimetres(path)
    assert 39.5 < width <= 40.01 and height <= 100
    assert serif in path.read_bytes()


def test_text_has_the_size_asked_for_if_there_is_room():
    model = dagstudio.parse(CONFOUNDED)
    assert figure(restyled(model, {"width": 180})).font_size == pytest.approx(9)
    assert figure(restyled(model, {"width": 180, "font_size": 12})).font_size == pytest.approx(12)
    assert figure(restyled(model, {"height": 10, "font_size": 12})).font_size < 12


def test_the_command_says_what_size_the_text_came_to_and_saves_the_page(cli, model_file):
    cli(
        "convert",
        model_file(CONFOUNDED),
        "saved.dagstudio",
        "--layout",
        "auto",
        "--width",
        85,
        "--font-size",
        8,
    )
    status, _, said = cli("convert", "saved.dagstudio", "figure.svg")
    assert not status and "8.0-point text" in said


def test_crowded_imported_positions_are_spaced_to_be_legible():
    rng = random.Random(0)
    spots = {f"long_name_of_cause_{n}": Point(rng.random(), 1.3 * rng.random()) for n in range(44)}
    document = imported(spots)
    assert not overlaps(Geometry.of(document).nodes.values())
    bounds = extent(figure(restyled(document, {"legend": False})).marks)
    assert 14 * min(758 / bounds.width, 628 / bounds.height) >= 10
    for first, here in spots.items():
        for second, there in spots.items():
            for axis in (0, 1):
                if here[axis] + 0.2 < there[axis]:
                    assert document.position(first)[axis] < document.position(second)[axis]


def test_dashes_mean_hidden_unless_there_is_no_colour():
    (shape,) = Geometry.of(dagstudio.parse('a [pos="0,0"] b [pos="2,0"] a -> b')).edges.values()

    def pens(status, theme):
        return [
            mark.pen for mark in paint_edge(shape, Kind.DIRECTED, status, theme) if isinstance(mark, Curve)
        ]

    assert not any(pen.dashes for status in (Status.BIASING, Status.BOTH) for pen in pens(status, LIGHT))
    assert {LIGHT.causal, LIGHT.biasing} <= {pen.colour for pen in pens(Status.BOTH, LIGHT)}
    assert pens(Status.BIASING, JOURNAL)[0].dashes
