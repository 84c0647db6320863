"""A user who acts at random anywhere in the window, while results arrive at awkward moments."""

import random
import shutil

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QProgressDialog,
    QWidget,
)
from shiboken6 import isValid

from dagstudio.ui.files import examples
from dagstudio.ui.teaching.cover import Cover
from tests.project.consistency import assert_consistent, reopened
from tests.ui.monkey import invariants
from tests.ui.monkey.background import start_really
from tests.ui.monkey.moves import Moves, controls_in, name_of

# These leave the document or the window, which other tests cover.
_AVOIDED = {"new", "new_window", "open", "save", "save_as", "close", "quit", "help", "about"}
_FAVOURED = [
    *["undo"] * 6,
    *["redo"] * 3,
    *["estimate", "data", "discover", "compare", "prepare_data", "simulate", "fix", "compare_file"] * 3,
    *["next_question", "next_version", "duplicate_version", "duplicate_question", "layout", "check"] * 2,
]


class Monkey:
    def __init__(self, user, background, folder, seed):
        self.user, self.window, self.session = user, user.window, user.session
        self.background, self.folder, self.rng = background, folder, random.Random(seed)
        self.log, self.faults, self.interruptions = [], [], 0
        self.moves = Moves(self)
        self._answering, self._received = set(), []
        self._answerer = QTimer(self.window, interval=2)
        self._answerer.timeout.connect(self._look_for_dialog)
        background.meanwhile = self.interrupt
        self._watch_results()

    def note(self, text):
        self.log.append(text)

    def _watch_results(self):
        """A search that ends while a dialog is open, or while a layout is awaited, must not be lost."""
        receive = self.session.receive

        def noting(label, change):
            receive(label, change)
            self._received.append(len(self.session.document.discovery.runs))

        self.session.receive = noting

    def interrupt(self):
        self.note("results arrive")
        before = self.background.delivered
        self.background.settle() if self.rng.random() < 0.5 else self.background.advance(self.rng)
        self.interruptions += self.background.delivered > before

    def may_trigger(self, action: QAction):
        return all(action is not self.window.menus.actions.get(key) for key in _AVOIDED)

    def _look_for_dialog(self):
        dialog = QApplication.activeModalWidget() or QApplication.activePopupWidget()
        if dialog and dialog not in self._answering and not isinstance(dialog, QProgressDialog):
            self._answering.add(dialog)
            QTimer.singleShot(0, lambda: self._answer(dialog))  # A timer cannot ring within its own call.

    def _answer(self, dialog):
        try:
            if isValid(dialog) and dialog.isVisible():
                self._work_in_modal(dialog) if dialog.isModal() else self.moves.in_popup(dialog)
        except Exception as fault:
            self.faults.append(fault)
        finally:
            self._answering.discard(dialog)
            if isValid(dialog) and dialog.isVisible():
                dialog.close()

    def _work_in_modal(self, dialog):
        rng = self.rng
        self.note(f"dialog {dialog.windowTitle()!r}")
        if rng.random() < 0.5:
            self.interrupt()
        if isinstance(dialog, QMessageBox):
            rng.choice(dialog.buttons()).click()
        elif isinstance(dialog, QFileDialog):
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(self._file_for(dialog)))
            dialog.accept()
        else:
            for _ in range(rng.randrange(4)):
                if isValid(dialog) and (controls := controls_in(dialog)):
                    self.moves.use(rng.choice(controls))
                    self._finish_popups()
            if isValid(dialog) and dialog.isVisible() and (box := dialog.findChild(QDialogButtonBox)):
                box.accepted.emit()

    def _file_for(self, dialog):
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            return self.folder / f"written-{len(self.log)}"
        is_data = "data" in dialog.windowTitle()
        path = self.rng.choice(sorted(examples()[0].parent.glob("*.csv")) if is_data else examples())
        self.note(f"file {path.name}")
        return shutil.copy(path, self.folder / f"{len(self.log)}-{path.name}")

    def _finish_popups(self):
        for _ in range(3):
            if (popup := QApplication.activePopupWidget()) and popup not in self._answering:
                self._answering.add(popup)
                self._answer(popup)

    def _other_windows(self):
        """Dialogs that stay open beside the window, presentations and exercises."""
        children = self.window.findChildren(QWidget)
        return [child for child in children if child.isWindow() and child.isVisible() and controls_in(child)]

    def _cover(self):
        return next((cover for cover in self.window.findChildren(Cover) if cover.isVisible()), None)

    def _start_search(self):
        """Chance alone would seldom leave one under way."""
        self.note("start a search")
        before = self.window.tasks.titles[self.window.tasks.currentIndex()]
        self.window.show_task("Discover")
        for control in controls_in(self.window.tasks):
            if name_of(control).endswith("'Run'"):
                control.click()
        self.window.show_task(self.rng.choice([before, "Discover"]))

    def _activate(self, window):
        if QApplication.activeWindow() is not window:
            window.activateWindow()
            QTest.qWaitForWindowActive(window, 200)

    def _command(self):
        actions = self.window.menus.actions
        key = self.rng.choice(
            [key for key in (*actions, *_FAVOURED) if key in actions and key not in _AVOIDED]
        )
        self.note(f"command {key}")
        actions[key].trigger()

    def _act(self):
        rng, moves, window = self.rng, self.moves, self.window
        others, roll = self._other_windows(), rng.random()
        if others and rng.random() < 0.65:
            self._activate(other := others[-1])
            if roll < 0.1:
                self.note(f"close {other.windowTitle()!r}")
                other.close()
            else:
                moves.use(rng.choice(controls_in(other)))
            return
        self._activate(window)
        if cover := self._cover():
            cover.leave() if roll < 0.15 else moves.use(rng.choice(controls_in(cover)))
        elif window.canvas.naming.isVisible() and rng.random() < 0.8:
            moves.type_into(window.canvas.naming)
        elif roll < 0.3:
            moves.on_canvas()
        elif roll < 0.47:
            self._command()
        elif roll < 0.5:
            self._start_search()
        elif roll < 0.58:
            self.interrupt()
        elif controls := controls_in(window.tasks if roll < 0.85 else window):
            lists = [control for control in controls if control.inherits("QAbstractItemView")]
            moves.use(rng.choice(controls + lists * 3))

    def step(self):
        for field in self.window.findChildren(QLineEdit):
            if "scheduler" in field.accessibleName().lower():  # Text there would be taken for an address.
                field.setEnabled(False)
        self._received.clear()
        start_really(self._answerer)
        try:
            self._act()
            self._finish_popups()
            QApplication.processEvents()
        finally:
            self._answerer.stop()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if self.faults:
            raise self.faults.pop()
        if self._received and not str(self.session.history.undo_label).startswith("Remove"):
            runs = len(self.session.document.discovery.runs)
            assert runs >= self._received[-1] or self.session.history.redo_label, "a search's result was lost"
        assert_consistent(self.session.document)
        if not QApplication.mouseButtons() & Qt.MouseButton.LeftButton:
            invariants.assert_canvas_is_fresh(self.window)

    def check_at_rest(self, thoroughly=False):
        self.note("check at rest")
        self.background.settle()
        reopened(self.session.document)
        invariants.assert_verdict_is_fresh(self.window)
        invariants.assert_panels_are_fresh(self.window, self.background.seconds)
        if thoroughly:
            invariants.assert_settings_are_fresh(self.window, self.background)

    def check_undoing(self, start):
        self.note("undo and redo everything")
        for other in self._other_windows():
            other.close()
        if cover := self._cover():
            cover.leave()
        self._activate(self.window)
        self.user.click((2, 2))
        self.window.canvas.setFocus()
        self.background.settle()
        end, history, steps = self.session.document, self.session.history, 0
        while history.undo_label:
            self.user.press("Ctrl+Z")
            steps += 1
            assert steps < len(self.log), "undo does nothing"
        assert invariants.contents(self.session.document) == invariants.contents(start), (
            "undo leaves a change"
        )
        self.user.press(*["Ctrl+Y"] * steps)
        assert invariants.contents(self.session.document) == invariants.contents(end), "redo loses a change"
