"""Getting the work out: pictures, other formats, data, the report and code. The slow part is a worker's."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from dagstudio import formats
from dagstudio.drawing.plot import Plot
from dagstudio.formats.files import write_plot
from dagstudio.formats.table import NATIVE
from dagstudio.graph import DagStudioError
from dagstudio.graph.errors import joined
from dagstudio.jobs import figures, reports, work
from dagstudio.jobs.worker import Worker, WorkerError
from dagstudio.present.words import Package
from dagstudio.project.settings import Arrangement
from dagstudio.ui.files import Files, choose_file, file_filter
from dagstudio.ui.session import Session
from dagstudio.ui.waiting import Cancelled, decoded, wait_for
from dagstudio.ui.widgets import ask

if TYPE_CHECKING:
    from dagstudio.ui.figure_dialog import FigureDialog

_PICTURES = [entry for entry in formats.FORMATS.values() if entry.picture]


class Exports:
    def __init__(self, window: QWidget, session: Session, files: Files) -> None:
        self._window, self._session, self._files = window, session, files
        self._figure_dialog: FigureDialog | None = None

    def _run(self, worker: Worker, title: str, job: Callable[[], Any], then: Callable[[Any], str]) -> None:
        """`then` takes the result, and says what was done."""
        try:
            self._session.notified.emit(then(wait_for(self._window, worker, title, job)))
        except Cancelled:
            pass
        except (DagStudioError, WorkerError) as error:
            ask(self._window, f"That did not work, and your document is unchanged.\n\n{error}")

    def _write(
        self,
        filters: Iterable[str],
        worker: Worker,
        job: Callable[[Path], Callable[[], Any]],
        suffix: str = "",
    ) -> None:
        self._files.finish_typing()
        if path := choose_file(self._window, "Export", filters, self._files.stem + suffix):
            if not self._files.protects(path):
                self._run(
                    worker,
                    f"Writing {path.name}…",
                    job(path),
                    lambda lost: f"Exported {path.name}" + (f", without {joined(lost)}." if lost else "."),
                )

    def model(self) -> None:
        entries = (entry for entry in formats.WRITABLE.values() if entry is not NATIVE)
        ordered = sorted(entries, key=lambda entry: (entry.name != "dagitty", entry.name != "dot"))
        self._write(
            map(file_filter, ordered),
            self._session.worker,
            lambda path: partial(formats.write, self._session.shown, path),
        )

    def figure(self) -> None:
        if self._figure_dialog is None:
            from dagstudio.ui.figure_dialog import FigureDialog

            self._figure_dialog = FigureDialog(
                self._window, self._session, self._save_figure, self.copy_image
            )
        self._figure_dialog.show()
        self._figure_dialog.raise_()

    @property
    def _arrangement(self) -> Arrangement:
        """What is exported is what the dialog previews. Without the dialog, it is what the canvas shows."""
        dialog = self._figure_dialog
        return self._session.document.figure.arrangement if dialog and dialog.isVisible() else "drawn"

    def _save_figure(self) -> None:
        self._write(
            map(file_filter, _PICTURES),
            self._session.worker,
            lambda path: partial(figures.write, self._session.shown, self._arrangement, path),
        )

    def copy_image(self) -> None:
        def copy(content: bytes) -> str:
            data = QMimeData()
            data.setImageData(decoded(content))
            QGuiApplication.clipboard().setMimeData(data)
            return "Copied the diagram as an image."

        self._run(
            self._session.worker,
            "Drawing…",
            partial(figures.png, self._session.shown, self._arrangement),
            copy,
        )

    def plot(self, plot: Plot) -> None:
        look = self._session.document.figure
        self._write(
            map(file_filter, _PICTURES),
            self._session.worker,
            lambda path: partial(write_plot, plot, path, look),
            " plot",
        )

    def report(self) -> None:
        from dagstudio.ui.report_dialog import ReportDialog

        self._files.finish_typing()
        (
            self._window.findChild(ReportDialog)
            or ReportDialog(self._window, self._session, self._save_report)
        ).show()

    def _save_report(self, file_type: str) -> None:
        self._write(
            [file_type],
            self._session.data_worker,
            lambda path: partial(reports.write, self._session.document, path),
            " report",
        )

    def data(self) -> None:
        if (simulation := self._session.document.simulation) is None:
            return
        filters = ["CSV (*.csv)", "Tab-separated (*.tsv)", "Parquet (*.parquet)"]
        self._write(
            filters,
            self._session.data_worker,
            lambda path: partial(work.export_simulated, simulation, path),
            " simulated",
        )

    def copy_code(self, package: Package) -> None:
        def copy(script: str) -> str:
            QGuiApplication.clipboard().setText(script)
            return "Copied the script."

        self._run(
            self._session.data_worker,
            "Writing the script…",
            partial(work.script, self._session.document, package),
            copy,
        )
