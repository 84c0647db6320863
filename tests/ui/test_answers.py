from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from dagstudio.ui.panels.table_lines import fitted_chain
from tests.ui.user import LEFT, PATIENCE

CONFOUNDERS = [f"a_confounder_with_a_long_name_{number:02}" for number in range(12)]
STUDY = "x [exposure] y [outcome] x -> y helper -> y " + " ".join(f"x <- {name} -> y" for name in CONFOUNDERS)


def test_a_variable_of_the_grid_lights_the_path_that_only_it_closes(user):
    user.load(STUDY)
    user.task("Identify")
    assert user.row("Identified by adjusting for 13 variables") == 0
    name = CONFOUNDERS[3]
    user.click_row(f"{name}  ●")
    QTest.mouseMove(user.window.windowHandle(), QPoint(300, 5))
    assert user.session.spotlight.edges == {(name, "->", "x"), (name, "->", "y")}
    assert not user.list.is_one_line(user.row(f"{name}  ●")) and not user.session.modified
    user.press("Down")
    assert user.session.spotlight.ringed == {CONFOUNDERS[4]}
    user.row("helper  ○")
    user.push("Adjust for 13 recommended variables")
    assert user.verdict == "Unbiased: adjusting for 13 variables identifies the total effect of x on y."
    user.row("Set 1: recommended, in use")


def test_a_table_is_copied_whole_though_only_a_page_shows(user, qtbot):
    user.load(STUDY)
    user.row("12 biasing paths are open")
    place, rows = user.row("Open biasing paths (12)"), user.list
    assert sum(str(row.cells[0]).startswith("x ←") for row in rows.rows if row.cells) == 8
    QApplication.clipboard().clear()
    button = rows.tables[place].copy_button(rows.visualItemRect(rows.item(place)))
    QTest.mouseClick(rows.viewport(), LEFT, pos=button.center())
    qtbot.waitUntil(lambda: bool(QApplication.clipboard().text()), timeout=PATIENCE)
    lines = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
    assert [line[0] for line in lines] == ["Path", *(f"x ← [{name}] → y" for name in CONFOUNDERS)]
    assert "<table>" in QApplication.clipboard().mimeData().html()


def test_a_long_path_keeps_its_deciding_node_in_view(user):
    user.load("x [exposure] y [outcome] x <- " + " <- ".join(CONFOUNDERS) + " -> y")
    place = user.row("Back-door path")
    chain = user.list.rows[place].cells[0]
    metrics = user.list.fontMetrics()
    pieces = fitted_chain(chain, metrics, 360)
    assert sum(metrics.horizontalAdvance(text) for text, _ in pieces) <= 360
    assert [text[:6] for text, marked in pieces if marked] == ["a_conf"]


def test_in_a_large_graph_the_bar_fills_in_the_front_door_and_keeps_it(user, qtbot):
    user.load("x [exposure] y [outcome] x -> m -> y x <-> y; a -> b -> c -> d -> f -> g")
    qtbot.waitUntil(lambda: user.verdict == "Identified through the front door, by m.", timeout=PATIENCE)
    user.point("m")
    user.press("A")
    assert user.verdict.startswith("Biased") and "front door" in user.verdict
    user.push("Adjust for nothing")
    assert user.verdict == "Identified through the front door, by m."


def test_an_estimate_beside_a_red_bar_says_which_set_it_uses(user):
    user.load("x [exposure] y [outcome] x <- z -> y x -> y [beta=-1]")
    user.window.menus.run("simulate")
    user.task("Estimate")
    user.row("This uses the recommended set")
    assert user.verdict.startswith("Biased")
    user.click_row("Unadjusted")
    user.press("Ctrl+C")
    lines = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
    assert lines[0][2:5] == ["Value", "Lower", "Upper"]
    assert float(lines[2][3]) < float(lines[2][2]) < float(lines[2][4]) < 0
    user.act("This uses the recommended set", "Adjust for it")
    user.row("Current set")
    assert user.verdict.startswith("Unbiased")
    assert not any("This uses" in row.text for row in user.list.rows)


def test_every_tab_fits_in_either_theme_and_the_button_widens_the_panel(user):
    tasks, bar = user.window.tasks, user.window.tasks.tabBar()
    usual = tasks.width()
    for appearance in ("dark", "light"):
        user.window.set_appearance(appearance)
        QApplication.processEvents()
        assert tasks.width() == usual and bar.tabRect(bar.count() - 1).right() <= bar.width()
    user.push("Widen the panel")
    QApplication.processEvents()
    assert tasks.width() >= 0.45 * user.window.width()
    user.push("Narrow the panel")
    QApplication.processEvents()
    assert abs(tasks.width() - usual) <= 2
