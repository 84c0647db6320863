"""What the first frame waits for."""

import os
import subprocess
import sys

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from dagstudio.ui.application import open_windows
from dagstudio.ui.panels.row_list import RowList
from tests.ui.user import PATIENCE

START = """
import gc, os, sys
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from dagstudio.cli import main

def first_frame(_):
    (window,) = (one for one in QApplication.topLevelWidgets() if one.isVisible())
    window.grab()
    assert window.verdict.sentence.text() and window.canvas.diagram.parts and gc.isenabled()
    print(*sys.modules, flush=True)
    os._exit(0)

QApplication.exec = first_frame
QSettings.contains = lambda *_: False  # as at the very first start, which opens an example
main()
"""
LIBRARIES = {"numpy", "pandas", "scipy", "networkx", "lark", "pyqtgraph", "pyarrow", "jinja2", "docx"}
LATER = {
    *("api", "stats", "estimation", "discovery", "simulation", "checks", "present.panels", "present.report"),
    *("ui.panels.live_panel", "ui.panels.model_text", "ui.panels.table_dialog", "ui.help"),
}


def test_the_first_frame_shows_a_diagram_and_waits_for_no_panel_or_large_library(tmp_path):
    folders = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(tmp_path))
    environment = os.environ | folders | {"QT_QPA_PLATFORM": "offscreen"}
    loaded = set(subprocess.check_output([sys.executable, "-c", START], env=environment, text=True).split())
    assert not loaded & (LIBRARIES | {f"dagstudio.{name}" for name in LATER})


def test_the_first_panel_follows_unasked(qtbot):
    (window,) = open_windows(None)
    assert window.tasks.findChild(RowList) is None
    qtbot.waitUntil(lambda: any(one.rows for one in window.tasks.findChildren(RowList)), timeout=PATIENCE)


def test_the_search_of_the_outline_can_be_cleared_by_its_button(user):
    search = user.window.outline.search
    QTest.keyClicks(search, "age")
    QTest.mouseClick(search.findChild(QToolButton), Qt.MouseButton.LeftButton)
    assert search.text() == ""
