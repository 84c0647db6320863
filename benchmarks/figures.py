"""python -m benchmarks.figures

Exporting a 500-node figure, against Qt rendering the canvas's scene once to the same format and size.
Times are CPU times.
"""

import time
from functools import partial

from PySide6.QtCore import QBuffer, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from benchmarks.measure import random_dag, seconds
from dagstudio import formats
from dagstudio.project import Document
from dagstudio.ui.canvas.scene import DiagramScene
from dagstudio.ui.session import Session


def by_qt(scene: DiagramScene, name: str, size: QSize) -> None:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if name == "svg":
        device = QSvgGenerator()
        device.setOutputDevice(buffer)
        device.setSize(size)
    elif name == "pdf":
        device = QPdfWriter(buffer)
    else:
        device = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
        device.fill(Qt.GlobalColor.white)
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        scene.render(painter, source=scene.itemsBoundingRect())
    if name == "png":
        device.save(buffer, "PNG")


def main() -> None:
    application, session = QApplication(["benchmark", "-platform", "offscreen"]), Session()
    scene = DiagramScene(session, application)
    session.load(Document.of(random_dag(500, 1)))
    size = QImage.fromData(formats.render(session.document, formats.FORMATS["png"])).size()
    print("| Format | DAG Studio | Bare Qt | Ratio |\n| --- | --: | --: | --: |")
    for name in ("svg", "pdf", "png"):
        runs = (
            partial(formats.render, session.document, formats.FORMATS[name]),
            partial(by_qt, scene, name, size),
        )
        ours, peer = (seconds(run, 1, clock=time.process_time) for run in runs)
        print(
            f"| {name.upper()} | {ours * 1000:,.0f} ms | {peer * 1000:,.0f} ms | {ours / peer:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
