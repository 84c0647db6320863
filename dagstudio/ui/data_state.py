"""The window's knowledge of the document's data. The table itself stays in the worker."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer, Signal

from dagstudio.causal.designs import InTarget
from dagstudio.disk import Stamp, file_stamp
from dagstudio.jobs import work
from dagstudio.jobs.worker import Job
from dagstudio.project import Document, binding, edits, indicators, mechanisms
from dagstudio.project.settings import DataLink, Simulation, revised
from dagstudio.tables.summary import Description
from dagstudio.ui.imports import import_in_background

if TYPE_CHECKING:
    from dagstudio.ui.session import Session


class DataState(QObject):
    changed = Signal()

    def __init__(self, session: "Session") -> None:
        super().__init__(session)
        self._session = session
        self.source: DataLink | Simulation | None = None
        self.description: Description | None = None
        self.error: Exception | None = None
        self.loading = False
        self.revision = 0  # counts the times that the file changed on disk
        self._matched: tuple[object, dict[str, tuple[str, ...]], dict[str, str]] = (None, {}, {})
        self._sample_asked: object = None
        self._selected_gaps: tuple[object, frozenset[str]] = (None, frozenset())
        self._in_target: InTarget | None = None
        self._read_stamp: Stamp | None = None
        self._last_stamp: Stamp | None = None
        # A watcher would follow the old file when a folder is replaced or a link is retargeted.
        self._poll = QTimer(self, interval=300)
        self._poll.timeout.connect(self._reload_if_changed)
        session.changed.connect(self._follow)
        session.changed.connect(self._find_selected_gaps)
        self.changed.connect(self._find_selected_gaps)

    @property
    def columns(self) -> list[str]:
        return [column.name for column in self.description.columns] if self.description else []

    @property
    def measures(self) -> dict[str, tuple[str, ...]]:
        """Each variable's columns."""
        self._match()
        return self._matched[1]

    @property
    def bound(self) -> dict[str, str]:
        """The first column of each variable."""
        self._match()
        return self._matched[2]

    @property
    def gaps(self) -> indicators.DataGaps | None:
        if self.description is None:
            return None
        with_gaps = {column.name for column in self.description.columns if column.missing}
        if sample := self._sample():
            if sample != self._selected_gaps[0]:
                return None
            with_gaps &= self._selected_gaps[1]
        gaps = indicators.data_gaps(self._session.document, self.measures, with_gaps)
        return gaps._replace(target=self._in_target) if gaps and sample else gaps

    def _sample(self) -> object:
        """All that decides which rows are selected, where that could change which columns have gaps."""
        roles, found = self._session.document.graph.roles, self.description
        if not (
            found and roles.selected & self.measures.keys() and any(one.missing for one in found.columns)
        ):
            return None
        known = self._session.document.question.ask.known
        return found, roles.selected, roles.exposures, roles.outcomes, self.measures, known

    def _find_selected_gaps(self) -> None:
        """Only the worker has the rows."""
        sample = self._sample()
        if sample is None or self.loading or sample == self._sample_asked:
            return
        self._sample_asked = sample

        def arrived(found: tuple[frozenset[str], InTarget | None]) -> None:
            titles, self._in_target = found
            self._selected_gaps = sample, titles
            self.changed.emit()

        search = partial(work.selected_gaps, self._session.document)
        job = Job(search, arrived, lambda _: arrived((frozenset(self.columns), None)))
        self._session.data_worker.submit((self, "gaps"), job)

    def _match(self) -> None:
        document = self._session.document
        key = (document.variables, document.graph.nodes, document.graph.roles.latent, self.description)
        if key != self._matched[0]:
            measures = binding.measures(document, set(self.columns))
            self._matched = key, measures, {name: own[0] for name, own in measures.items()}

    @property
    def file_changed(self) -> bool:
        link, found = self.source, self.description
        return (
            isinstance(link, DataLink)
            and found is not None
            and link.fingerprint not in ("", found.fingerprint)
        )

    def link(self, path: Path, relink: bool = False) -> None:
        """With `relink`, the choices made for the old file carry over."""
        old = self._session.document.data
        link = (
            revised(old, path=str(path.absolute()), fingerprint="")
            if relink and old
            else DataLink(str(path.absolute()))
        )
        self._session.edit("Link data", partial(replace, data=link, simulation=None))
        if not self.loading:
            self.reload()

    def revise(self, label: str, **changes: object) -> None:
        if source := self.source:
            changed: dict[str, Any] = {
                "data" if isinstance(source, DataLink) else "simulation": revised(source, **changes)
            }
            self._session.edit(label, partial(replace, **changed))

    def read_with(self, **choices: object) -> None:
        if isinstance(self.source, DataLink):
            self.revise("Change how the data are read", reading=revised(self.source.reading, **choices))

    def simulate(self, rows: int | None = None, seed: int | None = None) -> None:
        def change(document: Document) -> Document:
            by_name = edits.update_variables(document, document.nodes, columns=None)
            return replace(by_name, simulation=mechanisms.simulation(document, rows, seed))

        if self._session.edit("Simulate", change):
            self._session.notified.emit(
                "Check, Estimate and Discover now use data simulated from the diagram."
            )

    def _follow(self) -> None:
        source, before = self._session.document.source, self.source
        if source is not before:
            self.source = source
            same_table = (
                isinstance(source, DataLink)
                and isinstance(before, DataLink)
                and revised(source, fingerprint=before.fingerprint) == before
            )
            self.changed.emit() if same_table or source == before else self.reload()

    def _stamp(self) -> Stamp | None:
        return file_stamp(self.source.path) if isinstance(self.source, DataLink) else None

    def _reload_if_changed(self) -> None:
        stamp = self._stamp()
        settled = stamp == self._last_stamp  # or else it is still being written
        self._last_stamp = stamp
        if settled and stamp != self._read_stamp:
            self.reload()

    def reload(self) -> None:
        source, worker = self.source, self._session.data_worker
        self.revision += 1
        self.error, self.loading = None, source is not None
        self._read_stamp = self._last_stamp = self._stamp()
        self._poll.start() if isinstance(source, DataLink) else self._poll.stop()
        if source is None:
            self.description = None
            worker.cancel(self)
        else:
            import_in_background(work.import_method_tables)
            worker.submit(self, Job(partial(work.describe, source), self._arrived, self.fail))
        self.changed.emit()

    def _arrived(self, description: Description) -> None:
        self.description, self.loading = description, False
        link = self.source
        if isinstance(link, DataLink) and not link.fingerprint:
            stamped = partial(replace, data=revised(link, fingerprint=description.fingerprint))
            self._session.amend(stamped)
        self.changed.emit()
        QTimer.singleShot(500, self, self._load_learners)

    def _load_learners(self) -> None:
        """That takes a second, which is better spent while the columns are being read than at the first estimate."""
        if (worker := self._session.data_worker).idle:
            worker.submit(work.load_learners, Job(work.load_learners, lambda _: None, lambda _: None))

    def fail(self, error: Exception) -> None:
        self._session.data_worker.cancel(self)
        self.description, self.error, self.loading = None, error, False
        self.changed.emit()
