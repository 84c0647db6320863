"""python -m benchmarks.sweep [MODEL ...]

Every feature through the window, the command line and the API: at usual size, at ten times that, and on
each model named. For the window it also gives the longest stall of the event loop. Needs a display.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

import dagstudio
from benchmarks.measure import random_dag, with_question
from dagstudio.graph import Role
from dagstudio.project import Document, arrange, edits
from dagstudio.project.settings import DiscoverySettings
from dagstudio.ui.window import MainWindow

PATIENCE = 30  # seconds
TOPICS = {
    "Paths": {0: "Paths", 2: "Implications"},
    "Identify": {0: "Strategies"},
    "Advice": {0: "Controls", 1: "What if I am wrong?", 2: "Views"},
    "Data": {0: "Columns", 1: "Gaps", 2: "Plot", 3: "Simulate"},
    "Check": {0: "Check"},
    "Estimate": {0: "Effect", 1: "Diagnostics", 3: "Sensitivity"},
}


def in_window(window: MainWindow, action: Callable[[], object]) -> str:
    """How long until everything has settled, and the longest that the window did not respond."""
    session, loop, ticks, quiet = window.session, QEventLoop(), [time.perf_counter()], [0]

    def tick() -> None:
        ticks.append(time.perf_counter())
        idle = all(worker.idle for worker in (session.worker, session.data_worker, session.search_worker))
        quiet[0] = quiet[0] + 1 if idle else 0
        if quiet[0] > 20 or ticks[-1] - ticks[0] > PATIENCE:
            loop.quit()

    timer = QTimer(interval=3, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    QTimer.singleShot(0, action)
    loop.exec()
    timer.stop()
    return f"{ticks[-max(quiet[0], 1)] - ticks[0]:.2f} ({max(b - a for a, b in pairwise(ticks)) * 1000:.0f})"


def window_tasks(window: MainWindow, model: Path, data: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    session = window.session

    def show(title: str, topic: int) -> None:
        window.show_task(title)
        window.tasks.panel(title).topics.setCurrentIndex(topic)

    yield "Open and lay out", partial(window.files.open, model)
    name = min(session.causal.colouring.biasing).tail
    yield "Toggle", partial(session.edit, "", partial(edits.toggle_role, names=[name], role=Role.ADJUSTED))
    yield "Apply a set", partial(window.menus.run, "fix")
    yield "Drop a dragged node", partial(session.edit, "", partial(arrange.shift, names=[name], dx=40, dy=40))
    yield "Undo", partial(session.step, -1)
    yield "Lay out", partial(window.menus.run, "layout")
    yield "Autosave", window.autosave.flush
    yield "Model text", partial(window.menus.run, "text")
    window.menus.run("text")
    yield "Load data", partial(window.files.accept_drop, data)
    for title, topics in TOPICS.items():
        for place, topic in topics.items():
            yield topic, partial(show, title, place)
    show("Discover", 0)
    yield "Discover", partial(window.tasks.panel("Discover").start, [DiscoverySettings()])


def timed(work: Callable[[], object]) -> str:
    start = time.perf_counter()
    try:
        work()
    except subprocess.TimeoutExpired:
        return f"over {PATIENCE}"
    return f"{time.perf_counter() - start:.2f}"


def measure(document: Document, rows: int, folder: Path) -> Iterator[tuple[str, str]]:
    model, data = folder / "model.dagitty", folder / "data.csv"
    dagstudio.write(document, model)
    commands = {
        "simulate": (model, "--rows", str(rows), "-o", data),
        "analyze": (model, "--json"),
        "convert": (model, folder / "figure.pdf"),
        "describe": (data,),
        "check": (model, data),
        "estimate": (model, data),
        "discover": (data,),
        "report": (model, data, "-o", folder / "report.pdf"),
    }
    for command, arguments in commands.items():
        run = partial(
            subprocess.run,
            [sys.executable, "-m", "dagstudio", command, *arguments],
            capture_output=True,
            check=True,
            timeout=PATIENCE,
        )
        yield f"Command: {command}", timed(run)
    frame = dagstudio.simulate(document, rows)
    calls = {
        "simulate": partial(dagstudio.simulate, document, rows),
        "analyze": lambda: dagstudio.analyze(document).to_json(),
        "check": partial(dagstudio.check, document, frame),
        "estimate": partial(dagstudio.estimate, document, frame),
        "discover": partial(dagstudio.discover, frame),
    }
    yield from ((f"API: {name}", timed(call)) for name, call in calls.items())
    window = MainWindow()
    window.show()
    in_window(window, int)
    for task, action in window_tasks(window, model, data):
        yield f"Window: {task}", in_window(window, action)
    window.session.load(Document())
    window.close()


def main(models: list[str]) -> None:
    cases = {
        "30 nodes, 10,000 rows": (random_dag(30, 4, 2), 10_000),
        "300 nodes, 100,000 rows": (random_dag(300, 4, 2), 100_000),
    }
    cases |= {
        f"{Path(path).stem}, 10,000 rows": (with_question(dagstudio.read(path).graph), 10_000)
        for path in models
    }
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_CONFIG_HOME=folder, XDG_DATA_HOME=folder)
        QApplication([]).setStyle("Fusion")
        results: list[dict[str, str]] = [{} for _ in cases]
        for (title, (graph, rows)), result in zip(cases.items(), results, strict=True):
            for task, figure in measure(Document.of(graph), rows, Path(folder)):
                result[task] = figure
                print(title, task, figure, sep="; ", file=sys.stderr)
    print(f"| Seconds (longest stall, ms) | {' | '.join(cases)} |\n| --- |{' --: |' * len(cases)}")
    for task in results[0]:
        print(f"| {task} | {' | '.join(result[task] for result in results)} |")


if __name__ == "__main__":
    main(sys.argv[1:])
