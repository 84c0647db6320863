import subprocess
import sys

import dagstudio
from dagstudio.ui import application, recovery
from tests.ui.test_canvas import FORK


def toggle(user):
    user.point("z")
    user.press("A")


def test_drop_edit_save_and_export(user, model_file, tmp_path):
    source = model_file(f"# my comment\n{FORK}")
    user.drop(source)
    toggle(user)
    with user.answering(tmp_path / "study"):
        user.press("Ctrl+S")
    assert dagstudio.read(tmp_path / "study.dagstudio").graph == user.graph
    assert source.read_text("utf-8").startswith("# my comment")
    assert not user.window.isWindowModified()
    with user.answering(tmp_path / "study.dot"):
        user.press("Ctrl+E")
    assert dagstudio.read(tmp_path / "study.dot").graph == user.graph
    assert user.window.files.recent() == [tmp_path / "study.dagstudio", source]


def test_a_broken_file_leaves_the_document_alone(user, model_file):
    user.load(FORK)
    before = user.session.document
    with user.answering("OK") as said:
        user.drop(model_file("dag {\n a -> -> b }"))
    assert "line 2, column 7" in said[0]
    assert user.session.document is before


def test_closing_and_lossy_saving_ask_first(user, tmp_path):
    user.load(FORK)
    toggle(user)
    with user.answering("Save", tmp_path / "m.json", "Cancel") as said:
        user.window.close()
    assert "cannot hold positions" in said[1]
    assert user.window.isVisible()
    assert not (tmp_path / "m.json").exists()
    with user.answering("Discard"):
        user.window.close()
    assert not list(recovery.abandoned())


def test_a_file_changed_from_outside_is_not_overwritten_unasked(user, tmp_path):
    path = tmp_path / "m.dagstudio"
    dagstudio.write(dagstudio.parse(FORK), path)
    user.drop(path)
    toggle(user)
    dagstudio.write(dagstudio.parse("theirs -> too"), path)
    with user.answering("Cancel") as said:
        user.press("Ctrl+S")
    assert "changed outside" in said[0]
    assert "theirs" in dagstudio.read(path).nodes


CRASH = """
import os, pathlib, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from dagstudio.project import edits
from dagstudio.ui import recovery, window
recovery.data_folder = lambda: pathlib.Path(sys.argv[1])
application, editor = QApplication([]), window.MainWindow()
editor.session.edit("Add", lambda document: edits.add_node(document, "precious", None))
watch = QTimer(interval=20)
watch.timeout.connect(lambda: editor.autosave.slot.file.exists() and os._exit(0))
watch.start()
application.exec()
"""


def test_work_is_recovered_after_a_crash_but_not_taken_from_a_live_window(user):
    user.load(FORK)
    toggle(user)
    user.window.autosave.flush()
    subprocess.run([sys.executable, "-c", CRASH, recovery.data_folder()], check=True, timeout=60)
    (window,) = application.open_windows(None)
    assert window.session.document.graph.nodes == ("precious",)
    assert window.session.modified


def test_the_first_start_opens_an_example():
    (window,) = application.open_windows(None)
    assert "Try this" in window.lesson.text.text()
