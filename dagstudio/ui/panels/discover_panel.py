"""The Discover panel. A run has a worker of its own, so that the other panels go on working."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QSlider

from dagstudio.drawing.layout import laid_out
from dagstudio.jobs.worker import Job, call
from dagstudio.present.rows import Request
from dagstudio.present.words import ALGORITHM_TITLES, TEST_TITLES, run_title
from dagstudio.progress import Progress
from dagstudio.project import Document, Point, arrange, binding, edits, proposals
from dagstudio.project.settings import ALGORITHMS, DiscoverySettings, Run, revised
from dagstudio.ui.fields import Fields, settings_dialog
from dagstudio.ui.panels.live_panel import LivePanel, Topic, failure_row
from dagstudio.ui.picker import VariablePicker
from dagstudio.ui.session import Session
from dagstudio.ui.waiting import BusyBar
from dagstudio.ui.widgets import Choice, button, column, form, holding, label, named, row

_ALPHAS = (0.001, 0.01, 0.05, 0.1)
_ROWS = "present.panels.discover:"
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
        fields = self._fields = Fields(session, "discovery")
        self._tested: tuple[str, str] | None = None
        # Not saved: a document must never decide where data are sent.
        self._scheduler = QLineEdit(placeholderText="Optional; the data are sent there")
        settings = {
            "Columns": fields.names("columns", _ColumnPicker(session, "Those in the diagram, or else all")),
            "Test (PC, FCI)": fields.choice("test", {None: "Whichever suits the columns", **TEST_TITLES}),
            "Significance level": fields.number("alpha", 0.0001, 0.5, 0.01),
            "Score (GES, BOSS)": fields.choice(
                "score", {None: "Whichever suits the columns", "bic": "BIC", "bdeu": "BDeu"}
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
            {None: "Automatic", **{key: title for key, (title, _) in ALGORITHM_TITLES.items()}},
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
        self.handlers |= {
            "direction": self._test_direction,
            "run": self._open_run,
            "sweep": self._sweep,
            "each": self._run_each,
        }
        self.offer(
            {
                "Proposals": Topic(
                    _ROWS + "result_rows",
                    lambda: (self._place, self._threshold.value() / 100, self._tested),
                    controls,
                ),
                "Stability": Topic(
                    _ROWS + "stability_rows", lambda: (self._place, self._threshold.value() / 100), controls
                ),
                "Compare": Topic(_ROWS + "comparison_rows", controls=controls),
                "Effect range": Topic(_ROWS + "effect_range_rows", lambda: (self._place,), controls),
            }
        )
        fields.following(self._follow)
        session.loaded.connect(self._cancel_run)

    @property
    def _place(self) -> int:
        return min(self._runs.value or 0, len(self.session.document.study.runs) - 1)

    def _follow(self) -> None:
        study = self.session.document.study
        self._runs.offer(
            {place: f"{place + 1}. {run_title(run)}" for place, run in reversed(list(enumerate(study.runs)))}
        )
        self._runs.setVisible(len(study.runs) > 1)
        self._stability.setVisible(bool(study.runs and study.runs[self._place].stability))
        self._share.setText(f"In at least {self._threshold.value()}%")
        chosen = study.discovery.algorithm
        self._remark.setText(
            ALGORITHM_TITLES[chosen][1]
            if chosen
            else "BOSS for continuous columns, GES for discrete ones, and PC for a mix."
        )
        self.refresh()

    def _settings(self, **changes: Any) -> DiscoverySettings:
        """Without the test or the score, where the algorithm has no use for it."""
        settings = revised(self.session.document.study.discovery, **changes)
        test, score = (settings.algorithm in (None, *users) for users in (("pc", "fci"), ("ges", "boss")))
        return revised(
            settings,
            test=settings.test if test else None,
            score=settings.score if score and not (test and settings.test) else None,
        )

    def _start_stable(self) -> None:
        self.start([self._settings(bootstrap=self._fields.get("bootstrap") or 100)])

    def _sweep(self, _: object) -> None:
        algorithm = "fci" if self._fields.get("algorithm") == "fci" else "pc"
        self.start([self._settings(algorithm=algorithm, alpha=alpha, bootstrap=0) for alpha in _ALPHAS])

    def _run_each(self, _: object) -> None:
        self.start([self._settings(algorithm=algorithm, bootstrap=0) for algorithm in ALGORITHMS[:-1]])

    def start(self, variants: Sequence[DiscoverySettings]) -> None:
        work = partial(
            call,
            _ROWS + "run_discovery",
            self.session.document.essence(),
            variants,
            self._scheduler.text().strip() or None,
        )
        self.running.report(Progress("Searching"))
        self.session.search_worker.submit(
            self, Job(work, self._finished, self._run_failed, self.running.report)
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
            return edits.update_study(result, runs=(*document.study.runs, *runs))

        self.running.hide()
        session.receive("Run discovery", keep)
        self._runs.display(len(session.document.study.runs) - 1)
        self._follow()
        if len(session.document.nodes) > before:
            session.perform(Request("", "reveal"))

    def _open_run(self, place: int) -> None:
        self._runs.display(place)
        self.topics.setCurrentIndex(0)
        self._follow()

    def _test_direction(self, pair: tuple[str, str]) -> None:
        self._tested = pair
        self.list.scrollToTop()
        self.refresh()
