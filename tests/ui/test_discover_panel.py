import numpy as np
import pandas as pd
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog

import dagstudio
from tests.ui.user import PATIENCE


def with_data(user, frame, folder, model=None):
    if model:
        user.load(model)
    frame.to_csv(folder / "d.csv", index=False)
    user.drop(folder / "d.csv")
    user.row(f"{len(frame):,} rows")
    user.task("Discover")


def close_dialog(user):
    QTest.keyClick(
        next(one for one in user.window.findChildren(QDialog) if one.isVisible()), Qt.Key.Key_Escape
    )
    user.activate()


def test_the_data_say_which_changes_to_the_diagram_they_want(user, tmp_path):
    frame = dagstudio.simulate(dagstudio.parse("a -> c <- b  c -> d -> e"), 3000)
    with_data(user, frame, tmp_path, "a -> c -> b  c -> d  a -> d; e")
    user.push("Run")
    user.row("It picked straight lines")
    for change in ("Add d → e", "Reverse c → b", "Remove a → d"):
        user.act(change, "Make this change")
    assert user.edges == {"a -> c", "b -> c", "c -> d", "d -> e"}


def test_a_curve_gives_a_direction_and_an_experiment_is_suggested(user, tmp_path):
    cause, noise = np.random.default_rng(0).normal(size=(2, 1500))
    with_data(user, pd.DataFrame({"dose": cause, "harm": 2 * abs(cause) + noise}), tmp_path)
    user.push("Run")
    user.row("It picked curves")
    user.click_row("The best next experiment")
    user.row("dose  1 edge")
    user.act("dose → harm  a curve", "Accept")
    assert user.edges == {"dose -> harm"}


def test_experiments_and_hidden_causes_are_set_in_the_window(user, tmp_path):
    model = dagstudio.parse("a -> b -> c")
    parts = [dagstudio.simulate(model, 1000), dagstudio.simulate(model, 1000, seed=2, do={"b": 1})]
    with_data(user, pd.concat(parts).assign(arm=["none"] * 1000 + ["b"] * 1000), tmp_path)
    user.push("Settings…")
    user.push("Experiments…")
    user.choose("Regime column", "arm")
    user.push("Match levels to columns by name")
    close_dialog(user)
    close_dialog(user)
    user.push("Run")
    user.row("which set 1 variable")
    user.act("The data propose", "Accept all 2 decided")
    assert user.edges == {"a -> b", "b -> c"}
    user.push("Settings…")
    user.push("Experiments…")
    user.choose("Regime column", "None")
    user.push("Allow for hidden common causes")
    close_dialog(user)
    close_dialog(user)
    user.push("Run")
    user.row("Order search with FCI")


def test_stop_keeps_the_best_graph_so_far(user, tmp_path, qtbot):
    chain = dagstudio.parse(" -> ".join(f"v{number}" for number in range(30)))
    with_data(user, dagstudio.simulate(chain, 2000), tmp_path)
    user.push("Settings…")
    user.choose("Restarts", "100,000")
    close_dialog(user)
    user.push("Run")
    user.row("The best so far has 29 edges")
    user.push("Stop")
    qtbot.waitUntil(lambda: bool(user.session.document.discovery.runs), timeout=PATIENCE)
    user.row("stopped early): 29 edges")
    assert not user.edges


def test_a_wanted_arrow_does_not_claim_a_direction_that_is_undecided(user, tmp_path):
    with_data(
        user, dagstudio.simulate(dagstudio.parse("a -> b  c -> d"), 500), tmp_path, "dag { a; b; c -> d }"
    )
    user.push("Run")
    user.row("or its reverse")


def test_a_search_can_be_reported_before_any_question_is_asked(user, tmp_path):
    with_data(user, dagstudio.simulate(dagstudio.parse("a -> c <- b"), 500), tmp_path)
    user.push("Run")
    user.act("The data propose", "Accept all 2 decided")
    dagstudio.report(user.session.document, tmp_path / "r.html")
    assert "Order search" in (tmp_path / "r.html").read_text("utf-8")


def test_what_is_known_is_said_before_there_are_variables_and_the_search_keeps_to_it(user, tmp_path):
    frame = dagstudio.simulate(dagstudio.parse("a -> b -> c  d -> e  f -> g  h"), 1000)
    with_data(user, frame, tmp_path)

    def fill_in():
        try:
            for name, move in (("a", "Put in tier 1"), ("b", "Put in tier 2"), ("h", "Leave out")):
                QTest.keyClicks(user.find("Select by name"), name)
                user.push(move)
            user.choose("Known cause", "e")
            user.choose("Known effect", "d")
            user.push("Add")
        finally:
            user.push("OK")

    user.row("Press Run")
    QTimer.singleShot(0, lambda: QTimer.singleShot(200, fill_in))
    user.push("What is known…")
    user.activate()
    assert set(user.graph.nodes) == set("abcdefg")
    user.push("Run")
    user.act("The data propose", "Accept all 3 decided")
    assert user.edges == {"a -> b", "b -> c", "e -> d"}
    user.point("b")
    user.press("E")
    user.act("No undecided edge is at b", "Give them directions")
    assert len(user.edges) == 4 and user.edges & {"f -> g", "g -> f"}
    user.row("Only the data say whether c came before or after b")
    user.task("Check")
    user.row("learned from data")


def test_confounders_that_are_only_related_get_a_shared_cause(user, tmp_path):
    drawn = "x [exposure] y [outcome] x -> y  x <- a -> y  x <- b -> y"
    with_data(
        user,
        dagstudio.simulate(dagstudio.parse(f"dag {{ {drawn}  a -> b }}"), 1000),
        tmp_path,
        f"dag {{ {drawn} }}",
    )
    user.task("Check")
    user.act("The confounders are related", "Draw their shared causes")
    assert {"Shared causes -> a", "Shared causes -> b"} <= user.edges
    assert "after tests" in user.session.document.variables["Shared causes"].notes
    user.row("Nothing to test")
