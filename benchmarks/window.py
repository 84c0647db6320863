"""python -m benchmarks.window

The window against bare Qt. Needs a display.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from itertools import cycle

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.measure import heading, random_dag, report, seconds
from dagstudio.project import Document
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
EMPTY = "application = QApplication([]); window = QMainWindow(); window.resize(1280, 720); window.show(); application.exec()"
EDITOR = "from dagstudio.cli import main; main()"


def start(program: str) -> None:
    subprocess.run([sys.executable, "-c", UNTIL_PAINTED + program], check=True)


def shown(document: Document) -> MainWindow:
    window = MainWindow()
    window.show()
    QTest.qWaitForWindowExposed(window)
    window.activateWindow()  # Under Xvfb no window manager does it.
    QTest.qWaitForWindowActive(window)
    window.session.load(document)
    QTest.qWait(1500)
    return window


def toggle(size: int) -> None:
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
    report(f"From a toggle to the frame, {size} nodes", seconds(press, 2), seconds(recolour, 2))
    window.session.load(Document())
    window.close()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_CONFIG_HOME=folder, XDG_DATA_HOME=folder)
        heading("Bare Qt")
        report(
            "Start, to the first frame", seconds(partial(start, EDITOR), 4), seconds(partial(start, EMPTY), 3)
        )
        QApplication([]).setStyle("Fusion")
        for size in (100, 500):
            toggle(size)


if __name__ == "__main__":
    main()
