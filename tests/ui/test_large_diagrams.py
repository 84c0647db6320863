import math

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import dagstudio
from dagstudio.drawing.marks import Box, Curve
from dagstudio.graph import Edge, Kind
from dagstudio.project import edits, groups
from dagstudio.ui.canvas import glide
from dagstudio.ui.canvas.layers import Layer
from dagstudio.ui.canvas.wiring import connectors
from tests.ui.user import LEFT, SHIFT

STUDY = """dag { x [exposure,pos="0,3"] y [outcome,pos="5,3"] a [pos="1,0"] b [pos="2.5,0"] c [pos="4,0"] d [pos="5,4.5"] i [pos="-1.5,4.5"]
  x -> y [notes="a trial"] {a b} -> x {a b} -> y c -> y i -> x y -> d }"""


def screen(user, point):
    return user.canvas.mapFromScene(*point).toTuple()


def handle(user, name, side=1):
    return screen(user, connectors(user.canvas.diagram.geometry.nodes[name], user.canvas.zoom)[side])


def overlay(user, layer):
    return user.canvas.diagram._overlays[layer].marks


def select(user, *names):
    user.click(names[0])
    for name in names[1:]:
        user.click(name, SHIFT)


def drawn(user):
    return set(user.canvas.diagram.geometry.nodes)


def test_a_pasted_list_becomes_a_study_in_eight_gestures(user):
    names = ["Statin use", "Stroke", *(f"Risk factor {number}" for number in range(9))]
    QApplication.clipboard().setText("\n".join(names))
    user.press("Ctrl+V")
    for name, key in (("Statin use", "E"), ("Stroke", "O")):
        user.point(name)
        user.press(key)
    user.press("K")
    user.drag(handle(user, "Statin use"), "Stroke")
    assert len(user.graph.edges) == 19
    assert user.verdict.startswith("Biased")
    user.press("Ctrl+Return")
    assert user.graph.roles.adjusted == set(names[2:])


def test_handles_show_on_hover_and_all_of_a_node_moves_it(user):
    user.load(STUDY)
    user.point("c")
    assert len([mark for mark in overlay(user, Layer.GESTURE) if isinstance(mark, Box)]) == 4
    shape, edges = user.canvas.diagram.geometry.nodes["c"], user.edges
    inside = screen(user, shape.centre.shifted(0, 2 - shape.height / 2))
    user.drag(inside, (inside[0] + 60, inside[1] + 2), release=False)
    assert [type(mark) for mark in overlay(user, Layer.PREVIEW)] == [
        Curve
    ]  # the guide, as it is in line with a and b
    QTest.mouseRelease(user.canvas.viewport(), LEFT, pos=user.spot((inside[0] + 60, inside[1] + 2)))
    moved = user.session.document.position("c")
    assert user.edges == edges and moved.x > shape.centre.x and moved.y == shape.centre.y
    user.drag(handle(user, "c", 2), "b")
    assert user.edges == edges | {"c -> b"}


def test_dragging_an_end_reconnects_the_edge(user):
    user.load(STUDY)
    arrow, before = Edge("x", Kind.DIRECTED, "y"), user.edges

    def end(edge, at_head):
        return screen(user, user.canvas.diagram.geometry.edges[edge].ends[at_head].tip)

    user.click(arrow)
    user.drag(end(arrow, True), (5, 5))
    user.drag(end(arrow, True), "i")  # a cycle
    assert user.session.history.undo_label is None
    user.drag(end(arrow, True), "d")
    assert user.edges == before - {"x -> y"} | {"x -> d"}
    user.drag(end(Edge("x", Kind.DIRECTED, "d"), False), "i")
    assert user.session.document.edges[Edge("i", Kind.DIRECTED, "d")].notes == "a trial"


def test_one_drag_or_one_name_connects_the_whole_selection(user):
    user.load(STUDY)
    before = user.edges
    select(user, "a", "b", "c")
    user.drag(handle(user, "c", 0), "d")
    assert user.edges - before == {"a -> d", "b -> d", "c -> d"}
    user.press("Ctrl+Z", "C")
    user.type("i")
    assert user.edges - before == {"a -> i", "b -> i", "c -> i"}


def test_a_group_stands_for_its_members(user):
    user.load(STUDY)
    select(user, "a", "b", "c")
    user.press("G")
    user.type("Baseline")
    assert groups.members(user.session.document) == {"Baseline": ["a", "b", "c"]}
    analysis, positions = user.session.causal, dict(user.session.document.diagram.positions)
    user.double_click(screen(user, user.canvas.diagram.frames[0].title))
    assert drawn(user) == {"Baseline", "x", "y", "d", "i"}
    assert user.session.causal is analysis
    assert user.session.sketch.document.edges[Edge("Baseline", Kind.DIRECTED, "x")].label == "2 of 3"
    user.point("Baseline")
    user.press("A")
    assert user.graph.roles.adjusted == {"a", "b", "c"}
    assert user.verdict.startswith("Unbiased")
    user.click((5, 5))
    user.drag(handle(user, "i", 3), "Baseline")
    assert {"i -> a", "i -> b", "i -> c"} <= user.edges
    user.click(Edge("i", Kind.DIRECTED, "Baseline"))
    user.press("Del")
    assert not {"i -> a", "i -> b", "i -> c"} & user.edges
    user.double_click("Baseline")
    assert user.session.document.diagram.positions == positions and "a" in drawn(user)
    (box,) = user.canvas.diagram.frames[0].boxes
    user.click((5, 5))
    user.drag(handle(user, "i", 3), screen(user, (box.centre.x, box.top + 4)))
    assert {"i -> a", "i -> b", "i -> c"} <= user.edges


def test_suggested_groups(user):
    user.load(STUDY)
    with user.answering("Group"):
        user.window.menus.run("suggest_groups")
    assert groups.members(user.session.document) == {"Confounders": ["a", "b"]}
    assert "Confounders" in drawn(user)


def test_focus_dims_or_hides_and_changes_no_answer(user):
    user.load(STUDY)
    verdict, parts = user.verdict, user.canvas.diagram.parts
    user.press("Q")
    assert {name for name in drawn(user) if parts[name].items[0].opacity() < 1} == {"d"}
    user.press("P", "Shift+Q")
    assert drawn(user) == {"x", "y", "a", "b"}
    user.press("Ctrl+A")
    assert user.session.nodes == drawn(user)
    user.click("a")
    user.press("W")
    assert drawn(user) == {"x", "y", "a"}
    assert "3 of 7" in user.canvas.focus_chip.text()
    user.point_row("x ← b → y")
    assert "b" in {getattr(mark, "text", "") for mark in overlay(user, Layer.SPOTLIGHT)}
    user.push("End the focus")
    assert len(drawn(user)) == 7 and all(
        item.opacity() == 1 for part in parts.values() for item in part.items
    )
    assert (user.verdict, user.session.modified) == (verdict, False)


def test_the_outline_searches_and_selects(user):
    user.load('dag { bp [label="Blood pressure",group=Vitals] hr [group=Vitals] blood_type -> y }')
    outline = user.window.outline
    user.press("Ctrl+Shift+F")
    user.type("BLOOD")
    assert user.session.nodes == {"bp", "blood_type"}
    outline.search.clear()
    group = outline.tree.visualItemRect(outline.tree.topLevelItem(0)).center()
    QTest.mouseClick(outline.tree.viewport(), LEFT, pos=group)
    assert user.session.nodes == {"bp", "hr"}
    QTest.keyClick(outline.tree, Qt.Key.Key_Return)
    assert "Vitals" in drawn(user)
    user.click("y")
    assert [item.text(0) for item in outline.tree.selectedItems()] == ["y"]


def test_layout_glides_and_undo_brings_the_view_back(user, qtbot, monkeypatch):
    monkeypatch.setattr(glide, "MILLISECONDS", 200)
    user.load(STUDY)
    user.canvas.zoom_by(2)
    user.canvas.pan(70, 30)
    start, camera = user.session.document, user.canvas.camera

    def lag():
        shapes = user.canvas.diagram.geometry.nodes
        return max(math.dist(shapes[name].centre, user.session.document.position(name)) for name in shapes)

    user.press("L")
    assert user.session.document is not start and lag() > 10
    qtbot.waitUntil(lambda: not user.canvas.glide.under_way)
    assert lag() == 0 and all(map(user.canvas.shows, "ab"))
    user.activate()
    user.press("Ctrl+Z")
    qtbot.waitUntil(lambda: not user.canvas.glide.under_way)
    assert user.session.document is start and user.canvas.zoom == camera.zoom
    assert user.canvas.camera.middle == pytest.approx(camera.middle, abs=1)


def test_layout_of_a_selection_leaves_the_rest(user):
    user.load(STUDY)
    start = user.session.document
    select(user, "a", "b", "c")
    user.press("L")
    assert user.session.document is not start
    assert all(user.session.document.position(name) == start.position(name) for name in "xydi")


def load_collapsed(user, names="abc"):
    user.load(STUDY)
    user.session.edit("", lambda model: groups.collapse(groups.assign(model, names, "Base"), ["Base"]))


def centre(user, name):
    return user.canvas.diagram.geometry.nodes[name].centre


def test_a_collapsed_group_stays_whole_under_a_focus(user):
    load_collapsed(user)
    place = centre(user, "Base")
    user.press("P", "Shift+Q")
    shown = user.session.sketch.document
    assert (shown.caption("Base"), centre(user, "Base")) == ("Base (3)", place)
    assert shown.edges[Edge("Base", Kind.DIRECTED, "x")].label == "2 of 3"
    user.click("Base")
    assert user.session.nodes == {"a", "b", "c"}


def test_a_dimmed_group_loses_its_cards_and_frame(user):
    load_collapsed(user, "di")
    assert overlay(user, Layer.GROUPS)
    user.press("P")
    assert not overlay(user, Layer.GROUPS)
    user.press("Z")
    assert not [mark for mark in overlay(user, Layer.GROUPS) if isinstance(mark, Box)]


def test_a_focus_hides_nothing_that_was_just_drawn_or_picked(user):
    user.load(STUDY)
    user.point("y")
    user.press("W", "Shift+Q")
    user.drag(handle(user, "b", 0), "c")
    assert Edge("b", Kind.DIRECTED, "c") in user.canvas.diagram.geometry.edges
    user.press("Shift+Q")
    assert "i" not in drawn(user)
    tree = user.window.outline.tree
    (item,) = tree.findItems("i", Qt.MatchFlag.MatchExactly)
    tree.scrollToItem(item)
    QTest.mouseClick(tree.viewport(), LEFT, pos=tree.visualItemRect(item).center())
    assert user.session.nodes == {"i"} and "i" in drawn(user)


def test_a_collapsed_group_is_aligned_and_dragged_as_one_node(user):
    load_collapsed(user, "ac")  # Their middle is b's place, so the group is drawn beside it.
    gap = math.dist(*map(user.session.document.position, "ac"))
    start, zoom = centre(user, "Base"), user.canvas.zoom
    user.drag("Base", screen(user, start.shifted(-90, 130)))
    assert math.dist(centre(user, "Base"), start.shifted(-90, 130)) < 2 / zoom
    select(user, "Base", "d")
    user.press("V")
    assert centre(user, "Base").x == pytest.approx(centre(user, "d").x)
    assert math.dist(*map(user.session.document.position, "ac")) == pytest.approx(gap)


def test_expanding_keeps_the_members_in_sight_and_a_derived_graph_open(user):
    user.load('x [pos="0,1"] a [pos="-9,0",group=G] b [pos="9,0",group=G] {a b} -> x')
    user.press("Z", "F")
    user.window.menus.run("view_moral")
    user.press("Z")
    assert user.session.view and drawn(user) == {"a", "b", "x"}
    assert all(user.canvas.viewport().rect().contains(user.spot(name)) for name in "ab")


def test_copies_do_not_vanish_into_the_collapsed_original(user):
    load_collapsed(user)
    user.click("Base")
    user.press("Ctrl+C")
    with user.answering("Add copies"):
        user.press("Ctrl+V")
    assert groups.members(user.session.document) == {"Base": ["a", "b", "c"], "Base 2": ["a2", "b2", "c2"]}


def test_a_label_given_to_a_groups_edge_is_shown(user):
    load_collapsed(user)
    edge = Edge("Base", Kind.DIRECTED, "x")
    user.click(edge)
    user.session.edit("", lambda model: edits.update_edges(model, user.session.edges, label="weak"))
    assert user.canvas.diagram.parts[edge].marks[-1].text == "weak (2 of 3)"


def test_suggested_names_differ_by_more_than_a_number(user):
    user.load("x [e] y [o] {a b c d} -> {x y} {c d} -> z")
    with user.answering("Group"):
        user.window.menus.run("suggest_groups")
    assert list(groups.members(user.session.document)) == ["Confounders", "c and d"]


def test_a_look_inside_a_group_leaves_the_arrangement_and_the_view(user):
    load_collapsed(user)
    user.drag("Base", screen(user, centre(user, "x").shifted(150, 0)))
    user.drag("i", screen(user, user.session.document.position("c")))
    user.press("Esc", "F")
    positions, zoom = user.session.document.diagram.positions, user.canvas.zoom
    user.press("Z")
    assert user.session.document.diagram.positions != positions
    user.press("Z")
    assert (user.session.document.diagram.positions, user.canvas.zoom) == (positions, zoom)


def test_handles_can_be_reached_when_zoomed_out_until_nodes_are_only_moved(user):
    user.load(STUDY)
    user.canvas.zoom_by(0.35 / user.canvas.zoom)
    x, y = handle(user, "d")
    user.drag((x, y + 5), screen(user, centre(user, "d").shifted(0, 200)))
    user.type("e")
    assert "d -> e" in user.edges
    user.canvas.zoom_by(0.05 / user.canvas.zoom)
    graph, place = user.graph, centre(user, "i")
    x, y = user.spot("i").toTuple()
    user.drag((x - 2, y + 2), (x - 60, y + 60))
    assert user.graph == graph and centre(user, "i").y > place.y + 500


def test_pasted_maths_becomes_a_label(user):
    QApplication.clipboard().setText("Age\n$L_{t-1}$")
    user.press("Ctrl+V")
    assert {name: one.label for name, one in user.session.document.variables.items()} == {
        "Age": "",
        "Lₜ₋₁": "$L_{t-1}$",
    }


def test_grouping_everything_leaves_the_question_out(user):
    user.load(STUDY)
    user.press("Ctrl+A", "G")
    user.type("Others")
    assert groups.members(user.session.document) == {"Others": ["a", "b", "c", "d", "i"]}


def test_a_deletion_that_may_go_unseen_is_announced(user):
    load_collapsed(user)
    said = []
    user.session.notified.connect(said.append)
    user.click("Base")
    user.press("Del")
    user.click("d")
    user.window.outline.tree.setFocus()
    user.type("id", enter=False)  # The first letter is no command, and must not select i.
    assert said == ["Deleted a, b and c.", "Deleted d."]


def test_variables_of_another_version_come_into_view(user):
    user.load('dag { x [exposure,pos="0,0"] y [outcome,pos="2,0"] low [pos="1,9"] x -> y -> low }')
    user.window.compare_with(dagstudio.parse("dag { x -> y -> low; new -> x; new -> y }"), "Theirs")
    user.row("new")
    (ghost,) = [mark for mark in overlay(user, Layer.STROKES) if getattr(mark, "text", "") == "new"]
    assert user.canvas.viewport().rect().adjusted(0, 15, 0, 0).contains(user.spot(screen(user, ghost.anchor)))
