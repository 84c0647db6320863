import math
from itertools import combinations

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from dagstudio.drawing.paint import Status
from dagstudio.graph import Edge, Kind
from tests.ui.user import LEFT, PLAIN, SHIFT

FORK = 'x [e,pos="0,2"] y [o,pos="4,2"] z [pos="2,0"] x <- z -> y x -> y'
X_Y, Z_X = Edge("x", Kind.DIRECTED, "y"), Edge("z", Kind.DIRECTED, "x")


def test_twelve_nodes_twenty_edges_and_five_roles_take_26_gestures_and_as_many_undos(user):
    spots = [(90 + 160 * (n % 4), 60 + 170 * (n // 4)) for n in range(12)]
    user.double_click(spots[0])
    user.type("v0")
    for n in range(1, 12):
        user.drag(user.rim(f"v{n - 1}"), spots[n])
        user.type(f"v{n}")
    for n in range(9):
        user.drag(user.rim(f"v{n}"), f"v{n + 3}", SHIFT if n == 0 else PLAIN)
    for name, key in zip(("v3", "v11", "v1", "v2", "v5"), "EOAUS", strict=True):
        user.point(name)
        user.press(key)
    assert (len(user.graph.nodes), len(user.edges)) == (12, 20)
    assert "v0 <-> v3" in user.edges
    assert user.graph.roles == ({"v3"}, {"v11"}, {"v1"}, {"v2"}, {"v5"})
    finished = user.session.document
    user.press(*["Ctrl+Z"] * 25)
    assert user.graph.nodes == ("v0",)
    user.press(*["Ctrl+Shift+Z"] * 25)
    assert user.session.document is finished


def test_a_graph_can_be_built_by_keyboard_alone(user):
    user.press("N")
    user.type("age")
    for target in ("drug", "death"):
        user.press("C")
        user.type(target)
    user.press("O", "Left", "E", "Left", "C")
    user.type("Death")
    assert user.edges == {"age -> drug", "drug -> death", "age -> death"}
    assert user.verdict == "Biased: the back-door path drug ← age → death is open."
    user.press("Ctrl+Return")
    assert user.verdict.startswith("Unbiased")


def test_the_condition_tool_previews_and_then_toggles(user):
    user.load(FORK)
    user.push("Condition")
    user.point("z")
    assert "closes 2 biasing edges. Then: unbiased" in user.canvas.hint.text()
    assert user.canvas.diagram.statuses[Z_X] is Status.BIASING
    user.click("z")
    assert user.canvas.diagram.statuses[Z_X] is Status.CLOSED
    assert user.canvas.diagram.parts[Z_X].items[0].pen().color().name() == user.session.theme.faint


def test_a_cycle_is_refused_while_dragging_and_shown(user):
    user.load(FORK)
    user.drag(user.rim("y"), "z", release=False)
    assert "y → z → y" in user.canvas.hint.text()
    assert user.session.spotlight.edges == {("z", "->", "y")}
    QTest.mouseRelease(user.canvas.viewport(), LEFT, PLAIN, user.spot("z"))
    assert not user.session.modified


def test_dragging_is_one_step_runs_no_analysis_and_can_be_cancelled(user):
    user.load(FORK)
    analysis, start = user.session.causal, user.spot("z")
    user.drag("z", (100, 100), release=False)
    user.press("Esc")
    QTest.mouseRelease(user.canvas.viewport(), LEFT, PLAIN, QPoint(100, 100))
    assert (user.spot("z"), user.session.modified) == (start, False)
    user.drag("z", (200, 60))
    assert math.dist(user.spot("z").toTuple(), (200, 60)) < 7
    user.press("Ctrl+Z")
    assert (user.spot("z"), user.session.causal) == (start, analysis)
    assert user.session.causal is analysis


def test_bending_reversing_and_splitting_an_edge(user):
    user.load(FORK)
    below = (user.spot(X_Y) + QPoint(0, 40)).toTuple()
    user.drag(X_Y, below)
    assert math.dist(user.spot(X_Y).toTuple(), below) < 12
    user.press("X")
    assert "y -> x" in user.edges
    user.double_click(Z_X)
    user.type("via")
    assert user.edges == {"y -> x", "z -> y", "z -> via", "via -> x"}


def test_a_name_that_is_taken_stays_open_to_be_corrected(user):
    user.load(FORK)
    user.double_click("z")
    user.type("x")
    assert "already a variable" in user.canvas.hint.text()
    user.type("<b>&2")
    assert "x<b>&2" in user.graph.nodes
    assert user.window.verdict.buttons[0].text() == "Adjust for x<b>&&2"


def test_band_align_distribute_copy_and_paste(user):
    user.load(FORK)
    user.drag((4, 4), (user.canvas.width() - 4, user.canvas.height() - 4))
    with user.answering("Add copies"):
        user.press("H", "Shift+H", "Ctrl+C", "Ctrl+V")
    assert len({user.session.document.position(name).y for name in "xyz"}) == 1
    assert "x -> y" in QApplication.clipboard().text()
    assert user.session.nodes == {"x2", "y2", "z2"}
    assert user.graph.roles.exposures == {"x"}
    assert all(
        a.distance(b.centre) > 20 for a, b in combinations(user.canvas.diagram.geometry.nodes.values(), 2)
    )
    user.press("Ctrl+X")
    assert user.graph.nodes == ("x", "y", "z")


def test_a_variable_is_dropped_from_the_palette(user):
    palette = user.find("Palette")
    user.drop(palette.mimeData([palette.item(3)]), (200, 150))
    user.type("frailty")
    assert user.graph.roles.latent == {"frailty"}
    assert user.spot("frailty").toTuple() == pytest.approx((200, 150), abs=1)


def test_zoom_pan_find_and_fit(user):
    user.load(FORK)
    zoom, spot = user.canvas.zoom, QPointF(user.spot("x"))
    wheel = QWheelEvent(
        spot,
        spot,
        QPoint(),
        QPoint(0, 360),
        Qt.MouseButton.NoButton,
        PLAIN,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(user.canvas.viewport(), wheel)
    assert user.canvas.zoom > 1.5 * zoom
    assert user.spot("x").toTuple() == pytest.approx(spot.toTuple(), abs=2)
    user.drag((300, 100), (350, 120), button=Qt.MouseButton.MiddleButton)
    assert user.spot("x").toTuple() == pytest.approx((spot + QPointF(50, 20)).toTuple(), abs=4)
    user.press("Ctrl+F")
    user.type("Y")
    assert user.session.nodes == {"y"}
    assert user.canvas.shows("y")
    user.press("F")
    assert user.canvas.zoom == pytest.approx(zoom, rel=0.02)
