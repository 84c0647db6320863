import threading

import pytest
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication

from dagstudio.ui import recovery
from dagstudio.ui.canvas import glide
from dagstudio.ui.window import MainWindow
from tests.ui.user import User


@pytest.fixture(autouse=True)
def private_settings(qapp, tmp_path, monkeypatch):
    qapp.setOrganizationName("dagstudio-tests")
    qapp.setStyle("Fusion")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    monkeypatch.setattr(recovery, "data_folder", lambda: tmp_path / "data")
    monkeypatch.setattr(glide, "MILLISECONDS", 0)
    threads = threading.active_count()
    yield
    QApplication.clipboard().clear()  # Without a display, Qt crashes at exit if the clipboard holds a table.
    for window in QApplication.topLevelWidgets():
        if isinstance(window, MainWindow):
            window.session.close()
            window.autosave.stop()
            window.hide()
            window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert threading.active_count() <= threads + 1, "a worker outlived its window"


@pytest.fixture
def user(qtbot):
    return User(qtbot, MainWindow())
