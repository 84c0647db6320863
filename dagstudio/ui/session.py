"""The one bridge between the document and the widgets."""

from collections.abc import Callable, Collection, Hashable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication

from dagstudio.analysis import CausalAnalysis
from dagstudio.analysis.focus import out_of_focus
from dagstudio.drawing.placement import placed
from dagstudio.drawing.sketch import Sketch, moved_as_drawn, sketch_of
from dagstudio.drawing.theme import LIGHT
from dagstudio.graph import DagStudioError, Edge
from dagstudio.jobs import work
from dagstudio.jobs.worker import Worker
from dagstudio.present.actions import (
    Copy,
    Edit,
    Show,
    WindowRequest,
)
from dagstudio.present.spotlight import Spotlight
from dagstudio.present.verdict import verdict_row
from dagstudio.present.words import Words
from dagstudio.project import Document, edits
from dagstudio.project.focus import Focus
from dagstudio.project.history import History
from dagstudio.project.settings import revised
from dagstudio.ui.data_state import DataState


class Origin(NamedTuple):
    """The file that a document was opened from, or last saved to."""

    path: str
    ours: bool  # Saving over it would lose nothing of the file's own, such as a typed comment.
    version: tuple[int, int] | None  # its time and size then


class Session(QObject):
    changed = Signal()  # the document, or the view shown in its place
    interrupted = Signal()  # The change is the user's own, so a drag or a half-typed name is over.
    typed = Signal()  # `unapplied_text`
    stepped = Signal(object)  # by undo or redo, from this document
    refocused = Signal()  # The user has hidden another part of the diagram, or none.
    loaded = Signal()  # another document altogether
    saved = Signal()
    selection_changed = Signal()
    spotlight_changed = Signal()
    backdrop_changed = Signal()
    theme_changed = Signal()
    notified = Signal(str)
    offered = Signal(str, object)  # a remark on the last edit, and an `Edit` that may suit the user better
    warned = Signal(object, object)  # the notices from reading a model, and its variables
    requested = Signal(object)  # a `WindowRequest`
    _delivered = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.history = History(Document())
        self.origin: Origin | None = None
        self.nodes: frozenset[str] = frozenset()
        self.edges: frozenset[Edge] = frozenset()
        self.hovered: str | None = None  # a node of the sketch, so perhaps a collapsed group
        self.spotlight: Spotlight | None = None
        self.backdrop: Spotlight | None = None  # what the open panel keeps on the canvas
        self.coefficients = False
        self.focus = Focus()
        self.concealed = False  # The canvas gives no answer away, as in an exercise.
        self.view: Show | None = None
        self.theme = LIGHT
        self.unapplied_text: str | None = None  # model text that has been typed, and is not in the document
        self.shown = self.document  # or a view in its place
        self.unfocused: frozenset[str | Edge] = frozenset()
        self.sketch = Sketch()  # what the canvas draws of that
        self.words = Words()
        self.causal = CausalAnalysis.of(self.shown)
        self.headline = verdict_row(self.causal, self.words)
        self._saved: Document | None = self.document
        self._delivered.connect(self._call, Qt.ConnectionType.QueuedConnection)
        self.worker = Worker(self._delivered.emit, work.prepare_for_graphs, grace=0.15)
        # Its grace is long, as a restart must read the table again.
        self.data_worker = Worker(self._delivered.emit, work.prepare_for_data, grace=4.0)
        self.search_worker = Worker(self._delivered.emit, None, grace=0.0)
        self.data = DataState(self)
        self.data.changed.connect(self._follow_gaps)

    def _follow_gaps(self) -> None:
        if self.view is None and self.data.gaps != self.causal.gaps:
            self._refresh(None)

    def _call(self, callback: Callable[[], None]) -> None:
        callback()

    def close(self) -> None:
        for worker in (self.worker, self.data_worker, self.search_worker):
            worker.close()

    @property
    def document(self) -> Document:
        return self.history.document

    @property
    def path(self) -> Path | None:
        return Path(self.origin.path) if self.origin else None

    @property
    def modified(self) -> bool:
        return self.document is not self._saved

    @property
    def targets(self) -> frozenset[str]:
        """What a key acts on: the node under the pointer, unless it is part of the selection."""
        pointed_at = self.sketch.variables([self.hovered] if self.hovered else [])
        return self.nodes if pointed_at <= self.nodes else pointed_at

    def sketch_of(self, document: Document) -> Sketch:
        return sketch_of(document, self.unfocused if self.focus.hide else ())

    def load(self, document: Document, origin: Origin | None = None, modified: bool = False) -> None:
        self.history = History(placed(document))
        self.origin = origin
        self.unapplied_text = None
        self.focus = Focus()
        self._saved = None if modified else self.document
        self.nodes, self.edges = frozenset(), frozenset()
        self.show(None)
        self.selection_changed.emit()
        self.loaded.emit()

    def mark_saved(self, origin: Origin) -> None:
        self._saved = self.document
        self.origin = origin
        self.saved.emit()

    def edit(self, label: str, change: Callable[[Document], Document], gesture: Hashable = None) -> bool:
        """One step of undo. A refusal is shown to the user, and returns False."""
        basis = None
        try:
            # A result may arrive while the change waits for a worker, and must not be overwritten.
            while basis is not self.document:
                basis = self.document
                document = placed(change(basis))
        except DagStudioError as error:
            self.notified.emit(str(error))
            return False
        if document != self.document:
            if self.focus.hide and self._would_hide_additions(document):
                self.focus = revised(self.focus, hide=False)
                self.notified.emit("The rest is now dimmed, not hidden, so that you can see what you added.")
            self.history.push(document, label, gesture)
            self.show(None)
        return True

    def _would_hide_additions(self, document: Document) -> bool:
        old = self.document
        added = {*(document.nodes - old.nodes), *(document.edges.keys() - old.edges.keys())}
        return bool(added and added & out_of_focus(CausalAnalysis.of(document), self.focus))

    def receive(self, label: str, change: Callable[[Document], Document]) -> None:
        """A result from the background. It is a step of undo, and disturbs nothing that the user is doing."""
        try:
            self.history.insert(lambda document: placed(change(document)), label)
        except DagStudioError as error:
            self.notified.emit(str(error))
        else:
            self._refresh(self.view)

    def navigate(self, change: Callable[[Document], Document]) -> None:
        """Opens another question or version. That is no step of undo, and leaves nothing to save."""
        self.history.end_gesture()
        self._amend(placed(change(self.document)))
        self.show(None)

    def note_typing(self, text: str | None) -> None:
        self.unapplied_text = text
        self.typed.emit()

    def amend(self, change: Callable[[Document], Document]) -> None:
        """Completes the current step with something that took time to find out. It is no edit of the user's."""
        self._amend(change(self.document))
        self._refresh(self.view)

    def _amend(self, document: Document) -> None:
        if not self.modified:
            self._saved = document
        self.history.amend(document)

    def rename(self, old: str, new: str, gesture: Hashable = None) -> bool:
        """A variable keeps its column, unless it is only now being named, as part of `gesture`."""
        columns = self.data.measures.get(old) if gesture is None and edits.tidy_name(new) != old else None

        def change(document: Document) -> Document:
            pinned = edits.update_variables(document, [old], columns=columns) if columns else document
            return edits.rename(pinned, old, new)

        if done := self.edit("Rename", change, gesture):
            if old in self.focus.around:
                self.set_focus(self.focus.renamed(lambda name: edits.tidy_name(new) if name == old else name))
            self.select([edits.tidy_name(new)])
        return done

    def step(self, steps: int) -> None:
        before = self.document
        self.history.move(steps)
        self.show(None)
        self.stepped.emit(before)

    def show(self, view: Show | None) -> None:
        """Puts a view on the canvas, or the document itself."""
        self.interrupted.emit()
        is_redrawn = any(one and one.draw for one in (view, self.view))
        self._refresh(view)
        if is_redrawn:
            self.refocused.emit()

    def _refresh(self, view: Show | None) -> None:
        document = self.document
        self.view, self.shown = view, view.in_place_of(document) if view else document
        added = {name: self.shown.caption(name) for name in self.shown.nodes - document.nodes} if view else {}
        words = Words(document.labels | added)
        causal = CausalAnalysis(view.graph) if view else CausalAnalysis.of(document, self.data.gaps)
        if causal != self.causal or words != self.words:
            self.causal = self.causal if causal == self.causal else causal
            self.words = words
            self.headline = verdict_row(self.causal, words)
        self.unfocused = frozenset() if self.concealed else out_of_focus(self.causal, self.focus)
        self.sketch = self.sketch_of(self.shown)
        nodes, edges = self._in_sight(self.nodes, self.edges)
        self.hovered = self.hovered if self.hovered in self.sketch.document.nodes else None
        narrowed = (nodes, edges) != (self.nodes, self.edges)
        self.nodes, self.edges, self.spotlight = nodes, edges, None
        self.changed.emit()
        if narrowed:
            self.selection_changed.emit()

    def _in_sight(
        self, nodes: Iterable[str], edges: Iterable[Edge]
    ) -> tuple[frozenset[str], frozenset[Edge]]:
        """A key must not act on what cannot be seen."""
        return (
            frozenset(filter(self.sketch.shows, self.shown.nodes & nodes)),
            frozenset(filter(self.sketch.shows, self.shown.edges.keys() & edges)),
        )

    def move_selection(
        self, label: str, move: Callable[[Document, Collection[str]], Document], gesture: Hashable = None
    ) -> None:
        self.edit(label, partial(moved_as_drawn, outline=self.sketch, names=self.nodes, move=move), gesture)

    def select(self, nodes: Iterable[str] = (), edges: Iterable[Edge] = ()) -> None:
        chosen = self._in_sight(nodes, edges)
        if chosen != (self.nodes, self.edges):
            self.nodes, self.edges = chosen
            self.selection_changed.emit()

    def light(self, spotlight: Spotlight | None) -> None:
        if spotlight != self.spotlight:
            self.spotlight = spotlight
            self.spotlight_changed.emit()

    def set_backdrop(self, backdrop: Spotlight | None) -> None:
        if backdrop != self.backdrop:
            self.backdrop = backdrop
            self.spotlight_changed.emit()
            self.backdrop_changed.emit()

    def set_focus(self, focus: Focus) -> None:
        hides = focus.hide or self.focus.hide
        self.focus = focus
        self._refresh(self.view)
        if hides:
            self.refocused.emit()

    def conceal(self, concealed: bool) -> None:
        self.concealed = concealed
        self._refresh(self.view)

    def show_coefficients(self) -> None:
        self.coefficients = not self.coefficients
        self.changed.emit()

    def perform(self, action: Edit | Show | WindowRequest) -> None:
        if isinstance(action, Edit):
            self.edit(action.label, action.change)
        elif isinstance(action, Show):
            self.show(action)
        else:
            self.requested.emit(action)
            if isinstance(action, Copy):
                self.notified.emit("Copied.")


def open_sessions() -> list[Session]:
    """One for each window that is open."""
    sessions = (window.findChild(Session) for window in QApplication.topLevelWidgets() if window.isVisible())
    return [session for session in sessions if session]
