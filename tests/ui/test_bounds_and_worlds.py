"""Bounds in the Estimate panel and the report, and the views that show two worlds."""

import dagstudio
from dagstudio.graph import Edge, Kind
from dagstudio.project import edits


def test_bounds_are_one_click_away_where_there_is_no_estimate(user, example, tmp_path):
    user.load(example("bounds"))
    user.task("Estimate")
    user.act("95% CI", "Give bounds")
    user.act("Bounds: 0.391 to 0.779", "Assume it never lowers")
    user.row("Bounds: 0.464 to 0.779")
    dagstudio.report(user.session.document, tmp_path / "report.html", section=["estimates", "methods"])
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Probability of necessity" in report and "and found 0.464 to 0.779" in report
    user.press("Ctrl+Z", "Ctrl+Z")
    arrow = Edge("Assigned", Kind.DIRECTED, "Improved")
    user.session.edit("Add", lambda document: edits.add_edge(document, arrow))
    user.act("No estimate", "Give bounds")
    user.row("Bounds: −0.145 to 0.855")


def test_the_canvas_splits_a_node_and_joins_it_again(user, example):
    user.load(example("counterfactual"))
    document = user.session.document
    user.window.menus.actions["view_swig"].trigger()
    nodes = user.canvas.diagram.geometry.nodes
    assert (nodes["Course"].half, nodes["do(Course)"].half, nodes["Earnings"].lines) == (
        -1,
        1,
        ("Earnings(x)",),
    )
    user.window.menus.actions["view_twin"].trigger()
    assert {"Earnings", "Earnings*"} <= user.canvas.diagram.geometry.nodes.keys()
    user.press("Esc")
    assert user.canvas.diagram.geometry.nodes["Course"].half == 0 and user.session.document is document
