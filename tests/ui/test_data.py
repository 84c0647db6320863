import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import dagstudio
from dagstudio.ui.panels.table_dialog import TableDialog
from tests.ui.user import LEFT, PATIENCE

TRUTH = dagstudio.parse(
    "age -> drug [beta=1] age -> stay [beta=1] drug -> stay [beta=-1] drug [family=binary] stay -> cost [beta=1]"
)


@pytest.fixture
def data_file(tmp_path):
    dagstudio.simulate(TRUTH, 3000).to_csv(tmp_path / "trial.csv", sep=";", decimal=",", index=False)
    return tmp_path / "trial.csv"


def test_from_a_dropped_file_to_a_check_an_estimate_and_a_report(user, data_file, tmp_path):
    user.drop(data_file)
    user.row("semicolons, decimal commas")
    columns = user.find("Columns")
    user.drop(columns.mimeData([columns.topLevelItem(place) for place in range(4)]), (150, 120))
    for tail, head in (("age", "drug"), ("drug", "stay"), ("stay", "cost")):
        user.drag(user.rim(tail), head)
    user.task("Check")
    user.row("The data contradict the graph")
    assert user.session.backdrop.strokes
    user.act("age ⊥ stay", "Add age → stay")
    user.row("That does not prove the graph")
    for name, key in (("drug", "E"), ("stay", "O")):
        user.point(name)
        user.press(key)
    user.task("Estimate")
    user.act("The total effect of", "Keep this result")
    assert float(
        user.session.document.question.kept[0].summary.split()[0].replace("−", "-")
    ) == pytest.approx(-1, abs=0.15)
    user.point("cost")
    user.press("A")
    user.row("No estimate, as the current set is biased")
    user.press("A")
    user.double_click("age")
    user.type("years")
    user.row("Outdated")
    assert user.session.data.bound["years"] == "age"
    for topic, words in (
        ("Diagnostics", "Effective sample size"),
        ("Sensitivity", "Robustness value"),
    ):
        user.task("Estimate", topic)
        user.row(words)
    panel = user.window.tasks.panel("Estimate")
    user.qtbot.waitUntil(
        lambda: panel.plot_view is not None and panel.plot_view.isVisible(), timeout=PATIENCE
    )
    assert {panel.plot_view._canvas.getAxis(side).autoSIPrefixScale for side in ("left", "bottom")} == {1}
    for name, trigger in (
        ("plot.svg", lambda: user.push("Export plot…")),
        ("report.html", lambda: (user.press("Ctrl+R"), user.push("Save as HTML…"))),
    ):
        with user.answering(tmp_path / name):
            trigger()
        assert "hidden confounder" in (tmp_path / name).read_text("utf-8")


def test_the_table_is_virtual_and_the_reading_can_be_overruled(user, tmp_path, qtbot):
    pd.DataFrame({"a": range(100_000), "b": -99}).to_csv(tmp_path / "d.csv", index=False)
    user.drop(tmp_path / "d.csv")
    user.click_row("100,000 rows")
    cells = user.window.findChild(TableDialog).table.model()
    qtbot.waitUntil(lambda: cells.data(cells.index(99_999, 0)) == "99999", timeout=PATIENCE)
    QTest.keyClicks(field := user.find("Also missing"), "-99")
    QTest.keyClick(field, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: user.session.data.description.columns[1].missing == 100_000, timeout=PATIENCE)


def test_a_changed_or_moved_file_is_noticed_and_never_written_to(user, data_file, tmp_path):
    user.load("age -> frailty")
    user.drop(data_file)
    user.act("frailty", "Mark unobserved")
    assert user.graph.roles.latent == {"frailty"}
    data_file.write_text("\n".join(data_file.read_text("utf-8").splitlines()[:100]))
    user.row("The file has changed")
    before = data_file.read_bytes()
    with user.answering(data_file, "Yes", "OK") as said:
        user.press("Ctrl+E")
    assert "never written over" in said[-1]
    assert data_file.read_bytes() == before
    moved = data_file.rename(tmp_path / "moved.csv")
    with user.answering(moved):
        user.act("is not there", "Relink…")
    user.row("moved.csv: 99 rows")


def test_simulated_data_show_simpsons_paradox_and_the_true_effect(user, example):
    user.load(example("simpson"))
    user.task("Data", "Simulate")
    user.row("Doing: 0.50")
    user.push("Simulate data")
    user.push("Adjust for Severity")
    user.task("Data", "Plot")
    user.row("Slope over all rows: −")
    user.row("Where Severity 1: 0.")
    user.task("Estimate")
    user.row("The true effect is 0.500")


def test_discovery_changes_the_graph_only_where_accepted(user, tmp_path, qtbot):
    dagstudio.simulate(dagstudio.parse("a -> b -> c  d -> f <- e"), 3000).to_csv(
        tmp_path / "d.csv", index=False
    )
    user.drop(tmp_path / "d.csv")
    user.row("3,000 rows")
    user.task("Discover")
    user.push("Settings…")
    user.choose("Algorithm", "GES")
    user.push("Close")
    user.activate()
    user.push("Run")
    user.act("GES (BIC): 4 edges", "Test the stability")
    user.row("d → f  100%")
    user.act("GES (BIC): 4 edges", "Accept all 2 decided")
    assert user.edges == {"d -> f", "e -> f"}
    user.act("a — b", "a → b")
    assert {"a -> b", "b -> c"} <= user.edges
    user.press("Ctrl+Z")
    assert len(user.edges) == 2
    user.window.menus.run("forbid")
    user.drag("b", "a")
    user.row("what is known has changed")
    user.task("Discover", "Runs")
    user.act("A smaller level", "Sweep the significance level")
    user.row("a and b  4 of 4")  # The first runs are outdated.
    assert ("a", "->", "b") in user.session.document.discovery.runs[-1].edges
    dagstudio.write(user.session.document, tmp_path / "m.dagstudio")
    assert dagstudio.read(tmp_path / "m.dagstudio").discovery == user.session.document.discovery


def test_cancel_stops_a_search_at_once(user, data_file, qtbot):
    user.drop(data_file)
    user.row("3,000 rows")
    user.task("Discover")
    user.push("Settings…")
    user.choose("Test, for PC and FCI", "Kernel")
    user.push("Close")
    user.window.tasks.panel("Discover").run_with_stability()
    qtbot.waitUntil(
        lambda: (
            user.session.search_worker.process is not None
            and user.session.search_worker.process.pid is not None
        )
    )
    process = user.session.search_worker.process
    QTest.mouseClick(user.window.tasks.panel("Discover").running.cancel, LEFT)
    qtbot.waitUntil(lambda: not process.is_alive() or user.session.search_worker.idle, timeout=PATIENCE)
    assert not user.session.document.discovery.runs


def test_annotations_tiers_and_copying(user, example):
    user.load(example("chain"))
    user.point((200, 60))
    user.press("T")
    user.type("A note")
    user.drag((200, 60), (300, 80))
    for name, tier in (("Fire", "2"), ("Smoke", "1")):
        user.click(name)
        if name == "Fire":
            user.push("Time and look")
        QTest.keyClicks(field := user.find("Time tier"), tier)
        QTest.keyClick(field, Qt.Key.Key_Return)
    assert user.canvas.diagram.statuses["Fire", "->", "Smoke"].name == "BACKWARD"
    assert all(
        text in user.session.document._repr_svg_() for text in ("A note", "Tier 2", "runs back in time")
    )
    user.canvas.setFocus()
    user.press("Ctrl+Shift+C")
    assert QApplication.clipboard().image().width() > 500
    user.window.menus.run("code_dagitty")
    user.activate()  # A progress dialog may have come and gone.
    user.press("Ctrl+A", "Del", "Ctrl+V")
    assert user.edges == {"Fire -> Smoke", "Smoke -> Alarm"}


def test_tab_goes_from_a_new_tier_to_its_name(user, example):
    user.load(example("chain"))
    user.click("Fire")
    user.push("Time and look")
    user.find("Time tier").setFocus()
    user.type("1", enter=False)
    user.press("Tab")
    user.type("Baseline")
    assert "Baseline" in user.session.document.tier_names.values()
