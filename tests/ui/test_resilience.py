import os
import random
import subprocess
import sys
import time
from functools import partial

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QScrollBar,
    QTableView,
    QWidget,
)

import dagstudio
from dagstudio.jobs.worker import Job, Worker
from dagstudio.ui import application
from tests.ui.test_canvas import FORK
from tests.ui.test_files import toggle

SAVING_FOR_EVER = """
import sys, dagstudio
models = [dagstudio.parse(" ".join(f"a{n} -> b{n}" for n in range(count))) for count in (300, 301)]
dagstudio.write(models[0], sys.argv[1])
print(flush=True)
while True:
    for model in models:
        dagstudio.write(model, sys.argv[1])
"""
BUSY_WORKER = """
import functools, time
from dagstudio.jobs.worker import Job, Worker
worker = Worker(lambda callback: callback(), None, 0)
worker.submit(1, Job(int, lambda _: worker.submit(2, Job(functools.partial(time.sleep, 600), print, print)) or print(flush=True), print))
time.sleep(600)
"""


def test_a_kill_during_a_save_leaves_a_whole_file(tmp_path):
    for delay in random.Random(1).sample(range(40), 4):
        with subprocess.Popen(
            [sys.executable, "-c", SAVING_FOR_EVER, tmp_path / "m.dagstudio"], stdout=subprocess.PIPE
        ) as saver:
            saver.stdout.readline()
            time.sleep(delay / 1000)
            saver.kill()
        assert len(dagstudio.read(tmp_path / "m.dagstudio").edges) in (300, 301)


def test_no_worker_outlives_its_window():
    with subprocess.Popen([sys.executable, "-c", BUSY_WORKER], stdout=subprocess.PIPE) as window:
        window.stdout.readline()
        window.kill()
        assert window.communicate(timeout=60)[0] == b""  # The pipe closes only when the worker is gone too.


def test_a_worker_that_dies_in_a_job_is_reported_and_replaced(qtbot):
    heard, worker = [], Worker(lambda callback: callback(), None, 0)
    worker.submit("crash", Job(partial(os._exit, 1), heard.append, heard.append))
    worker.submit("next", Job(partial(abs, -2), heard.append, heard.append))
    qtbot.waitUntil(lambda: len(heard) == 2, timeout=60_000)
    worker.close()
    assert ("restarted" in str(heard[0]), heard[1]) == (True, 2)


@pytest.mark.parametrize(
    "error", [OSError(28, "No space left on device"), PermissionError(13, "Permission denied")]
)
def test_a_disk_that_refuses_costs_no_work(user, tmp_path, monkeypatch, error):
    dagstudio.write(dagstudio.parse(FORK), path := tmp_path / "m.dagstudio")
    user.drop(path)
    toggle(user)

    def refuse(_):
        raise error

    with monkeypatch.context() as disk, user.answering("OK") as said:
        disk.setattr(os, "fsync", refuse)
        user.window.autosave.flush()
        user.press("Ctrl+S")
    assert error.strerror in said[0]
    assert "Autosave is failing" in user.canvas.hint.text()
    assert (user.session.modified, dagstudio.read(path).graph.roles.adjusted) == (True, set())
    user.press("Ctrl+S")
    assert dagstudio.read(path).graph.roles.adjusted == {"z"}


def test_an_unexpected_exception_keeps_the_document_and_is_logged(user, caplog):
    user.load(FORK)
    toggle(user)
    with user.answering("OK") as said:
        application.report_fault(KeyError, KeyError("oops"), None)
    assert "Your work is still open" in said[0]
    assert "oops" in caplog.text
    assert dagstudio.read(user.window.autosave.slot.file).graph == user.graph


def test_every_control_has_a_name_and_takes_the_keyboard(user):
    user.load(FORK)
    for title in user.window.tasks.titles:
        user.window.tasks.panel(title)
    for key in ("figure", "help"):
        user.window.menus.run(key)
    user.window.show_table()
    kinds = (QAbstractButton, QAbstractItemView, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit)
    controls = [
        w
        for w in user.window.findChildren(QWidget)
        if isinstance(w, kinds)
        and not isinstance(w, QScrollBar | QHeaderView)
        and not isinstance(w.parent(), QTableView)
    ]
    qts_own = ("QComboBox", "Spin", "QTabBar", "QToolBar", "QMenuBar", "Dock")
    controls = [
        w for w in controls if not any(part in w.parent().metaObject().className() for part in qts_own)
    ]
    assert len(controls) > 80
    assert [
        w for w in controls if not (w.accessibleName() or (isinstance(w, QAbstractButton) and w.text()))
    ] == []
    assert [w for w in controls if not w.focusPolicy() & Qt.FocusPolicy.TabFocus] == []
