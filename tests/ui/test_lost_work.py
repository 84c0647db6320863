import os
import shutil

import pandas as pd
import pytest
from PySide6.QtTest import QTest

import dagstudio
from dagstudio.ui import application
from tests.links import linked
from tests.ui.test_canvas import FORK
from tests.ui.test_files import toggle
from tests.ui.user import LEFT, PATIENCE, PLAIN, User


@pytest.fixture
def saved(user, tmp_path):
    (tmp_path / "paper").mkdir()
    dagstudio.write(dagstudio.parse(FORK), path := tmp_path / "paper" / "study.dagstudio")
    user.drop(path)
    return path


def test_an_export_never_replaces_the_open_document(user, saved):
    before = saved.read_bytes()
    user.window.menus.run("view_moral")
    with user.answering(saved, "Yes", "OK") as said:
        user.press("Ctrl+E")
    assert "is an open document" in said[-1]
    assert saved.read_bytes() == before


def test_saving_never_replaces_the_file_that_was_imported(user, model_file):
    source = model_file(f"# a comment worth keeping\n{FORK}")
    user.drop(source)
    with user.answering(source, "Yes", "OK") as said:
        user.press("Ctrl+S")
    assert "came from" in said[-1]
    assert source.read_text("utf-8").startswith("# a comment")


def crash_and_recover(user):
    user.window.autosave.flush()
    user.window.autosave.slot._lock.unlock()
    user.window.hide()
    (window,) = application.open_windows(None)
    return User(user.qtbot, window)


def test_recovered_work_is_saved_to_its_own_file(user, saved):
    toggle(user)
    user = crash_and_recover(user)
    user.press("Ctrl+S")
    assert dagstudio.read(saved).graph.roles.adjusted == {"z"}
    assert not user.session.modified


def test_model_text_with_an_error_is_recovered(user, saved):
    user.press("Ctrl+T")
    user.find("Model text", type(user.window.model_text.editor)).setFocus()
    user.type("a -> -> precious ", enter=False)
    user.qtbot.waitUntil(user.window.autosave.slot.file.exists, timeout=PATIENCE)
    user = crash_and_recover(user)
    assert user.window.model_text.editor.isVisible()
    assert user.window.model_text.editor.toPlainText().startswith("a -> -> precious dag {")
    assert user.graph == dagstudio.parse(FORK).graph


@pytest.fixture
def searching(user):
    """Returns a function that waits for a search which is already under way."""
    user.load(FORK)
    user.press("Ctrl+M")
    user.task("Discover")
    user.row("Press Run")
    user.push("Run")
    return lambda: user.qtbot.waitUntil(lambda: bool(user.session.document.discovery.runs), timeout=PATIENCE)


def test_a_search_that_ends_leaves_a_name_being_typed(user, searching):
    user.double_click("z")
    user.type("pr", enter=False)
    searching()
    user.type("edose")
    assert user.graph.nodes == ("predose", "x", "y")
    assert user.graph.roles.exposures == {"x"}
    assert len(user.session.document.discovery.runs) == 1


def test_a_search_that_ends_leaves_an_annotation_being_typed(user, searching):
    user.canvas.setFocus()
    user.point((40, 40))
    user.press("T")
    user.type("se", enter=False)
    searching()
    user.type("ed")
    assert [note.text for note in user.session.document.diagram.annotations] == ["seed"]


def test_a_search_that_ends_leaves_a_drag_and_what_can_be_redone(user, searching):
    user.canvas.setFocus()
    toggle(user)
    user.press("Ctrl+Z")
    before = user.session.document.position("z")
    user.drag("z", (60, 60), release=False)
    searching()
    assert user.session.history.redo_label == "Toggle conditioning"
    QTest.mouseRelease(user.canvas.viewport(), LEFT, PLAIN, user.spot((60, 60)))
    assert user.session.document.position("z") != before


def test_a_search_that_ends_leaves_the_model_text_and_its_cursor(user, searching):
    user.press("Ctrl+T")
    editor = user.window.model_text.editor
    editor.setFocus()
    user.press("Ctrl+A")
    user.type("dag { x <- z -> y  z -> w", enter=False)
    searching()
    user.type("eight }", enter=False)
    user.qtbot.waitUntil(lambda: "weight" in user.graph.nodes, timeout=PATIENCE)
    assert len(user.session.document.discovery.runs) == 1


def write_trial(path, effect):
    """Files with different effects have the same size and time, as after unpacking an archive."""
    path.parent.mkdir(exist_ok=True)
    pd.DataFrame({"x": [0, 1] * 20, "y": [1, 1 + effect, 2, 2 + effect] * 10}).to_csv(path, index=False)
    os.utime(path, (1e9, 1e9))


@pytest.mark.parametrize("change", ["folder replaced", "link retargeted", "deleted and rewritten"])
def test_the_estimate_follows_the_data_however_they_are_replaced(user, tmp_path, change):
    write_trial(tmp_path / "first" / "trial.csv", 3)
    write_trial(tmp_path / "second" / "trial.csv", 5)
    has_link = linked(tmp_path / "current", tmp_path / "first")
    if change == "link retargeted" and not has_link:
        pytest.skip("needs symbolic links")
    user.load("dag { x [exposure] y [outcome] x -> y }")
    user.drop(tmp_path / ("current" if has_link else "first") / "trial.csv")
    user.task("Estimate")
    user.row("3.00 (95% CI")
    if change == "folder replaced":
        (tmp_path / "first").rename(tmp_path / "old")
        (tmp_path / "second").rename(tmp_path / "first")
    elif change == "link retargeted":
        (tmp_path / "current").unlink()
        (tmp_path / "current").symlink_to(tmp_path / "second")
    else:
        (tmp_path / "first" / "trial.csv").unlink()
        user.row("is not there")
        shutil.copy2(tmp_path / "second" / "trial.csv", tmp_path / "first")
    user.row("5.00 (95% CI")
    user.row("The data file has changed")
