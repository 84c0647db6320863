"""The Discover panel. A run has a worker of its own, so that the other panels go on working."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QSlider

from dagstudio.discovery.searches.pc import PC
from dagstudio.discovery.table import SEARCHES, titles_of
from dagstudio.drawing.layout import laid_out
from dagstudio.jobs import work
from dagstudio.jobs.worker import Job
from dagstudio.present.actions import (
    FitDiagram,
    OpenRun,
    PanelRequest,
    RunEachSearch,
    SweepLevels,
    TestDirection,
)
from dagstudio.present.rows import Parts
from dagstudio.present.searches import SCORE_TITLES, run_title
from dagstudio.present.words import TEST_TITLES
from dagstudio.progress import Progress
from dagstudio.project import Document, Point, arrange, binding, edits, proposals
from dagstudio.project.settings import DiscoverySettings, Run, revised
from dagstudio.ui.fields import DISCOVERY, Fields, settings_dialog
from dagstudio.ui.panels.live_panel import LivePanel, Runs, Topic, failure_row
from dagstudio.ui.picker import VariablePicker
from dagstudio.ui.session import Session
from dagstudio.ui.waiting import BusyBar
from dagstudio.ui.widgets import Choice, button, column, form, holding, label, named, row

_ALPHAS = (0.001, 0.01, 0.05, 0.1)
_KNOWLEDGE = (
    "Set background knowledge on the canvas: time tiers in the inspector, forbidden "
    "arrows with the Forbid tool, and required ones by right-clicking an arrow."
)


class _ColumnPicker(VariablePicker):
    def options(self) -> Iterable[str]:
        return self._session.data.columns


class DiscoverPanel(LivePanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Discover")
        fields = self._fields = Fields(session, DISCOVERY)
        self._tested: tuple[str, str] | None = None
        # Not saved: a document must never decide where data are sent.
        self._scheduler = QLineEdit(placeholderText="Optional; the data are sent there")
        settings = {
            "Columns": fields.names("columns", _ColumnPicker(session, "Those in the diagram, or else all")),
            f"Test, for {titles_of(lambda search: search.uses == 'test')}": fields.choice(
                "test", {None: "Whichever suits the columns", **TEST_TITLES}
            ),
            "Significance level": fields.number("alpha", 0.0001, 0.5, 0.01),
            f"Score, for {titles_of(lambda search: search.uses == 'score')}": fields.choice(
                "score", {None: "Whichever suits the columns", **SCORE_TITLES}
            ),
            "Resamples": fields.number("bootstrap", 0, 100_000, 50),
            "Seed": fields.number("seed", 0, 999_999),
            "Dask scheduler": self._scheduler,
        }
        dialog = settings_dialog(
            self, "Discovery settings", column(form(settings), label(_KNOWLEDGE, muted=True))
        )
        algorithm = fields.choice(
            "algorithm",
            {None: "Automatic", **{name: search.title for name, search in SEARCHES.items()}},
            "Algorithm",
        )
        self._remark, self.running = label(muted=True), BusyBar(self._cancel_run)
        self._runs = Choice("Run to show", {}, lambda _: self._follow())
        self._threshold, self._share = (
            named(QSlider(Qt.Orientation.Horizontal), "Stability threshold"),
            label(),
        )
        self._threshold.setMaximum(100)
        self._threshold.setValue(50)
        self._threshold.valueChanged.connect(self._follow)
        self._stability = holding(row(self._share, self._threshold))
        starters = row(
            algorithm,
            button("Run", lambda: self.start([self._settings()])),
            button("With stability", self._start_stable),
            button("Settings…", dialog.show),
            spacing=4,
        )
        starters.setStretch(0, 1)
        controls = [
            holding(
                column(starters, self._remark, self.running, self._runs, self._stability, margin=8, spacing=4)
            )
        ]

        def stability() -> float:
            return self._threshold.value() / 100

        def asked() -> Document:
            return session.document.for_analysis()

        jobs: dict[str, Callable[[], partial[Parts]]] = {
            "Proposals": lambda: partial(work.proposal_rows, asked(), self._place, stability(), self._tested),
            "Stability": lambda: partial(work.stability_rows, asked(), self._place, stability()),
            "Compare": lambda: partial(work.run_comparison_rows, asked()),
            "Effect range": lambda: partial(work.effect_range_rows, asked(), self._place),
        }
        self.offer({title: Topic(job, controls, Runs.ON_THE_DATA) for title, job in jobs.items()})
        fields.following(self._follow)
        session.loaded.connect(self._cancel_run)

    @property
    def _place(self) -> int:
        return min(self._runs.value or 0, len(self.session.document.discovery.runs) - 1)

    def _follow(self) -> None:
        discovery = self.session.document.discovery
        self._runs.offer(
            {
                place: f"{place + 1}. {run_title(run)}"
                for place, run in reversed(list(enumerate(discovery.runs)))
            }
        )
        self._runs.setVisible(len(discovery.runs) > 1)
        self._stability.setVisible(bool(discovery.runs and discovery.runs[self._place].stability))
        self._share.setText(f"In at least {self._threshold.value()}%")
        chosen = SEARCHES.get(discovery.settings.algorithm or "")
        self._remark.setText(
            chosen.assumptions
            if chosen
            else "BOSS for continuous columns, GES for discrete ones, and PC for a mix."
        )
        self.refresh()

    def _settings(self, **changes: Any) -> DiscoverySettings:
        """Without the test or the score, where the algorithm has no use for it."""
        settings = revised(self.session.document.discovery.settings, **changes)
        search = SEARCHES.get(settings.algorithm or "")
        uses = search.uses if search else "test" if settings.test else "score"
        return revised(
            settings,
            test=settings.test if uses == "test" else None,
            score=settings.score if uses == "score" else None,
        )

    def _start_stable(self) -> None:
        self.start([self._settings(bootstrap=self._fields.get("bootstrap") or 100)])

    def serve(self, request: PanelRequest) -> None:
        match request:
            case SweepLevels():
                chosen = SEARCHES.get(self._fields.get("algorithm"))
                search = chosen if chosen and chosen.uses == "test" else PC
                self.start(
                    [self._settings(algorithm=search.name, alpha=alpha, bootstrap=0) for alpha in _ALPHAS]
                )
            case RunEachSearch():
                self.start([self._settings(algorithm=name, bootstrap=0) for name in SEARCHES])
            case OpenRun(place=place):
                self._runs.display(place)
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
        self.running.report(Progress("Searching"))
        self.session.search_worker.submit(
            self, Job(job, self._finished, self._run_failed, self.running.report)
        )

    def _cancel_run(self) -> None:
        self.session.search_worker.cancel(self, at_once=True)
        self.running.hide()

    def _run_failed(self, error: Exception) -> None:
        self.running.hide()
        self._remark.setText(f"✕ {failure_row(error).text}")

    def _finished(self, runs: list[Run]) -> None:
        session, before = self.session, len(self.session.document.nodes)

        def keep(document: Document) -> Document:
            searched = dict.fromkeys(name for run in runs for name in run.nodes)
            result = proposals.with_variables(
                document, searched, binding.bind(document, session.data.columns)
            )
            if not document.nodes:  # On an empty canvas, the proposed edges can arrange the variables.
                arranged = laid_out(Document.of(proposals.graph_of(runs[0])), "right", quick=True)
                result = arrange.place(
                    result,
                    {
                        name: Point(x, 1.7 * y)
                        for name in arranged.nodes
                        for x, y in [arranged.position(name)]
                    },
                )
            return edits.update_discovery(result, runs=(*document.discovery.runs, *runs))

        self.running.hide()
        session.receive("Run discovery", keep)
        self._runs.display(len(session.document.discovery.runs) - 1)
        self._follow()
        if len(session.document.nodes) > before:
            session.perform(FitDiagram())
