"""The Discover panel. A run has a worker of its own, so that the other panels go on working."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QSlider

from dagstudio.discovery.searches.pc import PC
from dagstudio.discovery.table import SEARCHES, default_search
from dagstudio.graph import GraphType
from dagstudio.jobs import searching, work
from dagstudio.jobs.searching import ROOMY, arranged_by
from dagstudio.jobs.worker import Job
from dagstudio.present.actions import (
    FitDiagram,
    OpenRun,
    PanelRequest,
    RunEachSearch,
    RunSearch,
    SweepLevels,
    TestDirection,
)
from dagstudio.present.panels.searching import rows_so_far
from dagstudio.present.rows import Parts
from dagstudio.present.searches import SCORE_CHOICES, SEARCH_TEST_TITLES
from dagstudio.progress import Progress
from dagstudio.project import Document, arrange, binding, edits, learned, proposals
from dagstudio.project.settings import DiscoverySettings, Run, revised
from dagstudio.tables.summary import HOW_TO_SETTLE
from dagstudio.ui.fields import DISCOVERY, Fields, settings_dialog
from dagstudio.ui.panels.experiments_dialog import Experiments
from dagstudio.ui.panels.knowledge_dialog import KnowledgeDialog
from dagstudio.ui.panels.live_panel import LivePanel, Runs, Topic, failure_row
from dagstudio.ui.session import Session
from dagstudio.ui.waiting import BusyBar
from dagstudio.ui.widgets import button, column, form, holding, label, named, row

_REDRAW = 400  # milliseconds between graphs while a search runs; one that is quicker shows only its result
_ARRANGING = "arranging the columns searched"  # a channel of the worker
_ALPHAS = (0.001, 0.01, 0.05, 0.1)
_RESTARTS = (0, 20, 100, 1000, 100_000)


class DiscoverPanel(LivePanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Discover")
        fields = self._fields = Fields(session, DISCOVERY)
        self._tested: tuple[str, str] | None = None
        # Not saved: a document must never decide where data are sent.
        self._scheduler = QLineEdit(placeholderText="Optional; the data are sent there")
        self._hidden_causes = fields.switch("hidden_causes", "Allow for hidden common causes")
        self.experiments = Experiments(self, session, fields)
        algorithms: dict[str | None, str] = {None: "Automatic"}
        algorithms.update((name, search.title) for name, search in SEARCHES.items())
        settings = {
            "Algorithm": fields.choice("algorithm", algorithms),
            "Score": fields.choice("score", {None: "Whichever suits the data", **SCORE_CHOICES}),
            "Restarts": fields.choice(
                "restarts", {None: "Until they bring nothing", **{count: f"{count:,}" for count in _RESTARTS}}
            ),
            "Test, for PC and FCI": fields.choice(
                "test", {None: "Whichever suits the columns", **SEARCH_TEST_TITLES}
            ),
            "Significance level": fields.number("alpha", 0.0001, 0.5, 0.01),
            "Resamples": fields.number("bootstrap", 0, 100_000, 50),
            "Seed": fields.number("seed", 0, 999_999),
            "Dask scheduler": self._scheduler,
        }
        design = row(self._hidden_causes, None, button("Experiments…", self.experiments.dialog.show))
        self.settings_dialog = settings_dialog(self, "Discovery settings", column(design, form(settings)))
        self._remark, self.running = label(), BusyBar(self._cancel_run)
        self._failure = ""
        self._opened: int | None = None  # the run to show, unless it is the latest
        self._unarranged: object = None  # the positions of variables that were only put in a grid
        self._best: list[Run] = []  # what Stop would keep
        self._shown: Run | None = None
        self._redraw = QTimer(self, interval=_REDRAW)
        self._redraw.timeout.connect(self._show_best)
        self._keep = button("Stop", self._stop_run)
        self._keep.setToolTip("Keep the best graph so far")
        self.running.layout().addWidget(self._keep)  # type: ignore[union-attr]
        self._threshold, self._share = (
            named(QSlider(Qt.Orientation.Horizontal), "Stability threshold"),
            label(),
        )
        self._threshold.setMaximum(100)
        self._threshold.setValue(50)
        self._threshold.valueChanged.connect(self._follow)
        self._stability = holding(row(self._share, self._threshold))
        self._starters = holding(
            row(
                button("Run", self.run),
                button("What is known…", self.ask_what_is_known),
                None,
                button("Settings…", self.settings_dialog.show),
            )
        )
        controls = [
            holding(column(self._starters, self._remark, self.running, self._stability, margin=8, spacing=4))
        ]

        def stability() -> float:
            return self._threshold.value() / 100

        def asked() -> Document:
            return session.document.for_analysis()

        jobs: dict[str, Callable[[], partial[Parts]]] = {
            "Proposals": lambda: partial(work.proposal_rows, asked(), self._place, stability(), self._tested),
            "Runs": lambda: partial(searching.comparison_rows, asked()),
            "Effect range": lambda: partial(searching.effect_range_rows, asked(), self._place),
        }
        self.offer({title: Topic(job, controls, Runs.ON_THE_DATA) for title, job in jobs.items()})
        fields.following(self._follow)
        session.loaded.connect(self._forget)

    @property
    def _place(self) -> int:
        latest = len(self.session.document.discovery.runs) - 1
        return latest if self._opened is None else min(self._opened, latest)

    def _follow(self) -> None:
        discovery = self.session.document.discovery
        if not discovery.runs:
            self.topics.setCurrentIndex(0)
        self.topics.setVisible(bool(discovery.runs))
        self._starters.setEnabled(self.session.document.source is not None)
        self._stability.setVisible(bool(discovery.runs and discovery.runs[self._place].stability))
        self._share.setText(f"In at least {self._threshold.value()}%")
        settings = discovery.settings
        search = SEARCHES.get(settings.algorithm or "") or default_search(settings)
        self._hidden_causes.setEnabled(not settings.algorithm)
        self._hidden_causes.setChecked(search.allows_hidden_causes)
        regime = f", with the experiments in “{settings.regime}”" if settings.regime else ""
        is_usual = not (settings.algorithm or settings.hidden_causes or regime)
        self._remark.setText(self._failure or ("" if is_usual else f"{search.title}{regime}."))
        self._remark.setVisible(bool(self._remark.text()))
        self.refresh()

    def _has_own_arrows(self, settings: DiscoverySettings) -> bool:
        """Among the columns to be searched. The search then also says how it would change them."""
        document, bound = self.session.document, self.session.data.bound
        searched = {
            name for name, title in bound.items() if title in settings.columns or not settings.columns
        }
        is_dag = document.graph.type is GraphType.DAG and not document.graph.structure.cycle
        return is_dag and any(
            not (info.discovered or learned.is_required(document, edge))
            and {edge.tail, edge.head} <= searched
            for edge, info in document.edges.items()
        )

    def _settings(self, **changes: Any) -> DiscoverySettings:
        """Without what the algorithm has no use for. Experiments stay, as passing over them would mislead."""
        settings = revised(self.session.document.discovery.settings, **changes)
        search = SEARCHES.get(settings.algorithm or "") or default_search(settings)
        return revised(
            settings,
            test=settings.test if search.takes_test else None,
            score=settings.score if search.scores else None,
            restarts=settings.restarts if search.searches_orders else None,
            from_diagram=search.takes_a_start and self._has_own_arrows(settings),
            hidden_causes=settings.hidden_causes and search.allows_hidden_causes,
        )

    def ask_what_is_known(self) -> None:
        session = self.session
        if session.data.description is None:
            session.notified.emit("The data have not been read yet.")
            return
        dialog, was_empty = KnowledgeDialog(self, session), not session.document.nodes
        if dialog.exec() and session.edit("Say what is known", dialog.apply) and was_empty:
            self._unarranged = session.document.diagram.positions
            session.perform(FitDiagram())
        dialog.deleteLater()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._warm_up()

    def _warm_up(self) -> None:
        """So that a click on Run finds the libraries and the machine code loaded. A failure shows in the run itself."""
        if (worker := self.session.search_worker).idle:
            worker.submit(searching.warm_up, Job(searching.warm_up, lambda _: None, lambda _: None))

    def refresh(self) -> None:
        if self._shown is None:
            super().refresh()
        elif self.isVisible():
            self._stop()
            self._show(rows_so_far(self.session.document, self._shown, self.session.data.bound))

    def run(self) -> None:
        self.start([self._settings()])

    def run_with_stability(self) -> None:
        self.start([self._settings(bootstrap=self._fields.get("bootstrap") or 100)])

    def serve(self, request: PanelRequest) -> None:
        match request:
            case RunSearch(with_stability=True):
                self.run_with_stability()
            case RunSearch():
                self.run()
            case SweepLevels():
                chosen = SEARCHES.get(self._fields.get("algorithm"))
                search = chosen if chosen and chosen.takes_test else PC
                self.start(
                    [self._settings(algorithm=search.name, alpha=alpha, bootstrap=0) for alpha in _ALPHAS]
                )
            case RunEachSearch():
                self.start([self._settings(algorithm=name, bootstrap=0) for name in SEARCHES])
            case OpenRun(place=place):
                self._opened = place
                self.topics.setCurrentIndex(0)
                self._follow()
            case TestDirection(pair=pair):
                self._tested = pair
                self.list.scrollToTop()
                self.refresh()
            case _:
                super().serve(request)

    def start(self, variants: Sequence[DiscoverySettings]) -> None:
        job = partial(
            work.search,
            self.session.document.for_analysis(),
            variants,
            self._scheduler.text().strip() or None,
        )
        self._end_run()
        self._failure = ""
        self._follow()
        self.running.report(Progress("Searching"))
        self._keep.setEnabled(False)
        self._redraw.start()
        self.session.search_worker.submit(self, Job(job, self._finished, self._run_failed, self._heard))

    def _heard(self, news: Progress | list[Run]) -> None:
        if isinstance(news, Progress):
            self.running.report(news)
        else:
            self._best = news
            self._keep.setEnabled(True)

    def _show_best(self) -> None:
        def show(arranged: Document | None) -> None:
            self._shown = self._best[-1]
            if not set(self._shown.nodes) <= set(self.session.data.bound.values()):
                self._receive("Add the columns searched", self._best, (), arranged)
            self._redraw.start()
            self.refresh()

        if self._best and self._best[-1] is not self._shown:
            self._arrange(self._best[0], show)

    def _arrange(self, run: Run, then: Callable[[Document | None], None]) -> None:
        """The proposed edges can arrange the variables. That is too slow for the window's thread."""
        self._redraw.stop()
        self.session.worker.cancel(_ARRANGING)
        document = self.session.document
        if self._may_arrange(document):
            job = partial(arranged_by, document, run, self.session.data.columns)
            self.session.worker.submit(_ARRANGING, Job(job, then, lambda _: then(None)))
        else:
            then(None)

    def _may_arrange(self, document: Document) -> bool:
        """Whether nobody has taken trouble over the positions."""
        is_untouched = not document.nodes or document.diagram.positions == self._unarranged
        is_heap = len(document.nodes) > ROOMY and not document.discovery.runs
        return not document.edges and (is_untouched or is_heap)

    def _end_run(self) -> None:
        self._best, self._shown = [], None
        self.session.worker.cancel(_ARRANGING)
        self._redraw.stop()
        self.running.hide()
        self.refresh()

    def _cancel_run(self) -> None:
        self.session.search_worker.cancel(self, at_once=True)
        self._end_run()
        if self.isVisible():
            self._warm_up()

    def _forget(self) -> None:
        self._failure, self._opened = "", None
        self._cancel_run()
        self._follow()

    def _stop_run(self) -> None:
        best = self._best
        self._cancel_run()
        self._finished(best)

    def _run_failed(self, error: Exception) -> None:
        self._end_run()
        self._failure = f"✕ {failure_row(error).text.removesuffix(HOW_TO_SETTLE)}"
        self._follow()

    def _finished(self, runs: list[Run]) -> None:
        self._arrange(runs[0], partial(self._add_runs, runs))

    def _add_runs(self, runs: list[Run], arranged: Document | None) -> None:
        self._end_run()
        self._opened = None
        self._receive("Run discovery", runs, runs, arranged)
        self._follow()

    def _receive(
        self, title: str, runs: Sequence[Run], kept: Sequence[Run], arranged: Document | None
    ) -> None:
        """Adds a variable for each column that the runs searched, and the runs that are to be kept."""
        session, before = self.session, self.session.document.diagram.positions

        def keep(document: Document) -> Document:
            searched = dict.fromkeys(name for run in runs for name in run.nodes)
            result = proposals.with_variables(
                document, searched, binding.bind(document, session.data.columns)
            )
            if arranged and self._may_arrange(document):
                result = arrange.place(
                    result, {name: arranged.position(name) for name in arranged.nodes & result.nodes}
                )
            return edits.update_discovery(result, runs=(*document.discovery.runs, *kept))

        session.receive(title, keep)
        if len(session.document.nodes) > len(before) or (
            arranged and session.document.diagram.positions != before
        ):
            session.perform(FitDiagram())
