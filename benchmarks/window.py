"""python -m benchmarks.window [--cpu]

The window against bare Qt. Needs a display. With --cpu it measures CPU time, for a busy machine.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle
from statistics import median

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.measure import cpu_time, random_dag, seconds
from dagstudio.project import Document
from dagstudio.ui.application import start_qt
from dagstudio.ui.window import MainWindow

UNTIL_PAINTED = """
import os
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication, QMainWindow
class Watch(QObject):
    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            QTimer.singleShot(0, lambda: os._exit(0))
        return False
def run_until_painted(*_, run=QApplication.exec):
    watch = Watch()
    for window in QApplication.topLevelWidgets():
        window.installEventFilter(watch)
    run()
QApplication.exec = run_until_painted
"""
EMPTY = """
application, window = QApplication([]), QMainWindow()
window.resize(1280, 720)
window.show()
application.exec()
"""
# One of each kind of control that the editor's first frame has, with none of our code.
FURNISHED = """
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (QComboBox, QDockWidget, QGraphicsScene, QGraphicsView, QLabel, QLineEdit,
    QPlainTextEdit, QPushButton, QTabWidget, QTreeWidget, QVBoxLayout, QWidget)
application, window = QApplication([]), QMainWindow()
window.menuBar().addMenu("File").addAction("Open")
window.addToolBar("Tools").addAction("Select")
scene, side, dock = QGraphicsScene(), QWidget(), QDockWidget("Outline")
scene.addSimpleText("Age")
window.setCentralWidget(QGraphicsView(scene))
layout = QVBoxLayout(side)
for kind in (QLabel, QLineEdit, QComboBox, QPushButton, QPlainTextEdit, QTreeWidget, QTabWidget):
    layout.addWidget(kind())
dock.setWidget(side)
window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
window.resize(1280, 720)
window.show()
application.exec()
"""
EDITOR = "from dagstudio.cli import main; main()"
Clock = Callable[[], float]


def side_by_side(runs: list[Callable[[], object]], rounds: int, clock: Clock) -> list[float]:
    """The median seconds of each. They take turns, so that a busy moment slows all alike."""

    def timed(run: Callable[[], object]) -> float:
        start = clock()
        run()
        return clock() - start

    times = [[timed(run) for run in runs] for _ in range(rounds + 1)]
    return [median(own) for own in zip(*times[1:], strict=True)]


def report(task: str, peer_task: str, ours: float, peer: float) -> None:
    print(
        f"| {task} | {peer_task} | {ours * 1000:.1f} ms | {peer * 1000:.1f} ms | {ours / peer:.2f} |",
        flush=True,
    )


def start(clock: Clock) -> None:
    programs = ([sys.executable, "-c", UNTIL_PAINTED + program] for program in (EDITOR, EMPTY, FURNISHED))
    ours, empty, furnished = side_by_side([partial(subprocess.check_call, one) for one in programs], 7, clock)
    report("Start, to the first frame", "Shows an empty window", ours, empty)
    report("Start, to the first frame", "Shows one control of each kind", ours, furnished)


def shown(document: Document) -> MainWindow:
    window = MainWindow()
    window.show()
    QTest.qWaitForWindowExposed(window)
    window.activateWindow()  # Under Xvfb no window manager does it.
    QTest.qWaitForWindowActive(window)
    window.session.load(document)
    QTest.qWait(1500)
    return window


def toggle(size: int, clock: Clock) -> None:
    graph = random_dag(size, 1)
    window = shown(Document.of(graph))
    window.session.select([min(window.session.causal.colouring.biasing).tail])
    strokes = [window.canvas.diagram.parts[edge].items[0] for edge in graph.edges]
    colours = cycle(["#c2187e", "#12834a"])

    def press() -> None:
        QTest.keyClick(window.canvas, Qt.Key.Key_A)
        window.canvas.viewport().update()  # the whole frame, as the peer repaints it all
        QApplication.processEvents()

    def recolour() -> None:
        colour = QColor(next(colours))
        for stroke in strokes:
            pen = stroke.pen()
            pen.setColor(colour)
            stroke.setPen(pen)
        QApplication.processEvents()

    before = window.session.document
    press()
    assert window.session.document.graph != before.graph, "the key did not reach the canvas"
    times = [[seconds(run, 0.2, clock=clock) for run in (press, recolour)] for _ in range(7)]
    ours, peer = map(median, zip(*times, strict=True))
    report(f"From a toggle to the frame, {size} variables", "Recolours and repaints the edges", ours, peer)
    window.session.load(Document())
    window.close()


def main(by_cpu: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        # An installed program has its modules compiled.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.update(XDG_CONFIG_HOME=folder, XDG_DATA_HOME=folder)
        print("| Task | What bare Qt does | DAG Studio | Bare Qt | Ratio |\n| --- | --- | --: | --: | --: |")
        start(cpu_time if by_cpu else time.perf_counter)
        start_qt()
        for size in (100, 500):
            toggle(size, time.thread_time if by_cpu else time.perf_counter)


if __name__ == "__main__":
    main("--cpu" in sys.argv)
