import math
import random
import re
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QImage

import dagstudio
from dagstudio.drawing.figure import figure
from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.marks import Bounds, Curve, Polygon, Text, extent
from dagstudio.drawing.page import placed_for_page
from dagstudio.drawing.paint import Status, paint_edge
from dagstudio.drawing.placement import uncrowded
from dagstudio.drawing.proof import proof
from dagstudio.drawing.theme import DARK, JOURNAL, LIGHT, STYLES, contrast_between
from dagstudio.formats.files import restyled
from dagstudio.graph import Kind
from dagstudio.project import EdgeInfo, Point, arrange, edits
from tests.drawing.diagrams import crossed_nodes, labelled, overlaps, points_on

CONFOUNDED = "dag { X [exposure] Y [outcome] X -> Y  Confounder -> X  Confounder -> Y }"
EDGE_LABELS = ["§", r"§$\beta_{t-1}^2$", "§of §a §label §that §takes §two §lines"]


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
        if seed % 3 == 0 and rng.random() < 0.4:
            look = {"colour": rng.choice(["", "#ffffff"]), "width": rng.choice([None, 0.1, 3, 40])}
            document = edits.update_edges(document, [edge], label=rng.choice(EDGE_LABELS), **look)
    return arrange.place(document, spots)


@pytest.mark.parametrize("style", STYLES)
def test_every_edge_has_a_visible_shaft_and_head_and_no_nodes_overlap(style):
    for seed in range(100 * list(STYLES).index(style), 100 * list(STYLES).index(style) + 100):
        document = restyled(placed_by_hand(seed), {"style": style, "legend": False, "paths": False})
        geometry, marks = Geometry.of(uncrowded(placed_for_page(document))), figure(document).marks
        nodes = list(geometry.nodes.values())
        assert not overlaps(nodes), seed

        def in_the_open(point, nodes=nodes):
            return all(node.distance(point) > 0 for node in nodes)

        shafts = {mark.points for mark in marks if isinstance(mark, Curve)}
        tips = {mark.points[0] for mark in marks if isinstance(mark, Polygon)}
        labels = [extent([mark]) for mark in marks if isinstance(mark, Text) and "§" in mark.text]
        heads = [Bounds.around(mark.points) for mark in marks if isinstance(mark, Polygon)]
        assert len(labels) >= sum(bool(info.label) for info in document.edges.values())
        for label in labels:
            assert not any(map(label.meets, [*heads, *(node.bounds for node in nodes)])), seed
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


@pytest.mark.parametrize("theme", [LIGHT, DARK, JOURNAL])
@pytest.mark.parametrize("status", Status)
def test_an_edges_own_look_hides_neither_it_nor_its_status(theme, status):
    (shape,) = Geometry.of(dagstudio.parse('a [pos="0,0"] b [pos="2,0"] a -> b')).edges.values()
    *usual, _ = paint_edge(shape, Kind.DIRECTED, status, theme)
    for colour in ("#000000", "#ffffff", "#000080", "#ffff00", theme.paper):
        for width in (0.1, 1, 40):
            info = EdgeInfo(label="x", colour=colour, width=width)
            *shafts, head, label = paint_edge(shape, Kind.DIRECTED, status, theme, info)
            pen = shafts[-1].pen
            assert (
                min(contrast_between(ink, theme.paper) for ink in (pen.colour, head.fill, label.colour)) >= 3
            )
            assert pen.width > 0.7 and math.dist(*head.points[1:]) > pen.width + 4
            if status not in (Status.PLAIN, Status.CLOSED):
                assert [(s.pen.colour, s.pen.dashes) for s in shafts] == [
                    (s.pen.colour, s.pen.dashes) for s in usual
                ]


def test_an_arrangement_is_given_up_only_if_it_is_hard_to_read():
    model = dagstudio.parse("a -> b -> c -> d -> e  a -> c  b -> d  c -> e")
    model = arrange.place(model, {name: Point(100 * place, 0) for place, name in enumerate("abcde")})
    routed = restyled(model, {"width": 180})
    assert proof(routed, "legible").document is routed
    straight = edits.update_edges(routed, routed.edges, bend=(Point(0.5, 0),))
    assert proof(straight, "drawn").buried == len(crossed_nodes(Geometry.of(straight))) == 3
    chosen = proof(straight, "legible")
    assert chosen.given_up.document is straight and not crossed_nodes(Geometry.of(chosen.document))


def test_a_label_steps_out_from_between_close_nodes():
    document = arrange.place(dagstudio.parse("a -> b"), {"a": Point(0, 0), "b": Point(75, 0)})
    geometry = Geometry.of(document)
    (shape,) = geometry.edges.values()
    label = paint_edge(shape, Kind.DIRECTED, Status.PLAIN, LIGHT, EdgeInfo(label="much wider"))[-1]
    assert all(extent([label]).bottom <= node.bounds.top + 0.5 for node in geometry.nodes.values())


@pytest.mark.parametrize("obstacle", ["node", "edge"])
def test_a_label_moves_clear_of_other_nodes_and_edges(obstacle):
    places = {"a": Point(0, 0), "b": Point(400, 0), "c": Point(200, -200), "d": Point(200, 200)}
    places |= {"c": Point(200, -34)} if obstacle == "node" else {}
    model = dagstudio.parse('c; d; a -> b [label="a label"]' + ("  c -> d" if obstacle == "edge" else ""))
    geometry = Geometry.of(arrange.place(model, places))
    (box,) = geometry.labels.values()
    assert not any(box.meets(node.bounds) for node in geometry.nodes.values())
    assert obstacle == "node" or not box.left <= 200 <= box.right
    assert 0 < min(abs(box.top), abs(box.bottom)) < 8  # It is still beside its own edge.


def test_dashes_mean_hidden_unless_there_is_no_colour():
    (shape,) = Geometry.of(dagstudio.parse('a [pos="0,0"] b [pos="2,0"] a -> b')).edges.values()

    def pens(status, theme):
        return [
            mark.pen for mark in paint_edge(shape, Kind.DIRECTED, status, theme) if isinstance(mark, Curve)
        ]

    assert not any(pen.dashes for status in (Status.BIASING, Status.BOTH) for pen in pens(status, LIGHT))
    assert {LIGHT.causal, LIGHT.biasing} <= {pen.colour for pen in pens(Status.BOTH, LIGHT)}
    assert pens(Status.BIASING, JOURNAL)[0].dashes
