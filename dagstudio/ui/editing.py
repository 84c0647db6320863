"""Commands that act on the selection."""

from functools import partial
from typing import Literal

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication

from dagstudio import formats
from dagstudio.drawing.layout import laid_out
from dagstudio.drawing.layout.problem import Direction
from dagstudio.graph import DagStudioError, Edge, Kind, Role
from dagstudio.present.views import view
from dagstudio.project import DEFAULT_SCALE, connecting, edits, groups, pasting
from dagstudio.ui.canvas.view import Canvas
from dagstudio.ui.files import LAYOUT_PATIENCE
from dagstudio.ui.indicators import ask_why_missing
from dagstudio.ui.pasting import paste
from dagstudio.ui.roles import toggle_role
from dagstudio.ui.waiting import wait_for


class Editing(QObject):
    compared = Signal(object, str)  # a document to take in as a version, and a name for it

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas, self._session = canvas, canvas.session
        self._added: frozenset[str] = frozenset()
        self._session.changed.connect(self._show_added)

    def _show_added(self) -> None:
        """A panel may add an indicator or an unobserved cause, and it may land outside the view."""
        session, before, graph = self._session, self._added, self._session.document.graph
        self._added = graph.roles.latent.union(graph.indicated)
        new = session.sketch.nodes_for(self._added - before - session.nodes)
        if session.view is None and not all(map(self._canvas.shows, new)):
            self._canvas.fit()

    def _targets(self) -> frozenset[str]:
        if not self._session.targets:
            self._session.notified.emit("Point at a variable, or select one, first.")
        return self._session.targets

    def toggle_role(self, role: Role) -> None:
        hovered = self._session.hovered
        # Several exposures are rare, so pointing at one of a selection means that one.
        is_end = role in (Role.EXPOSURE, Role.OUTCOME)
        if names := self._session.sketch.variables([hovered]) if hovered and is_end else self._targets():
            toggle_role(self._session, names, role)

    def confound(self) -> None:
        self._session.edit("Make confounders", partial(connecting.confound, names=self._session.targets))

    def ask_why_missing(self) -> None:
        if names := self._targets():
            ask_why_missing(self._session, names)

    def merge(self) -> None:
        """The shorter name stays, as the longer is most often a numbered copy."""
        kept, *others = sorted(self._session.nodes, key=lambda name: (len(name), name))
        self._session.edit("Merge variables", partial(edits.renamed, names=dict.fromkeys(others, kept)))

    def new_variable(self) -> None:
        self._canvas.naming.add(self._canvas.naming.room_near(self._canvas.insertion_point()))

    def rename(self) -> None:
        session, naming = self._session, self._canvas.naming
        if names := self._targets():
            node = session.hovered or min(session.sketch.nodes_for(names))
            if folded := session.sketch.folded.get(node):
                group = session.document.variables[folded[0]].group
                naming.name_group(groups.members(session.document)[group], group)
            else:
                naming.rename(node)

    def connect_to(self, kind: Kind) -> None:
        if names := self._session.nodes or self._targets():
            self._canvas.naming.connect_from(names, kind)

    def delete(self) -> None:
        """The selection or, with none, what is under the pointer."""
        session, point = self._session, self._canvas.insertion_point()
        if session.edges:
            session.edit("Delete", partial(edits.remove, edges=session.edges))
        elif not session.nodes and (place := self._canvas.annotation_at(point)) is not None:
            session.edit("Delete", partial(edits.annotate, place=place, text="", position=point))
        elif names := session.nodes or self._targets():
            listed = session.words.names(names, 3)
            unseen = names != session.sketch.nodes_for(names) or not self._canvas.hasFocus()
            if session.edit("Delete", partial(edits.delete, nodes=names)) and unseen:
                session.notified.emit(f"Deleted {listed}.")

    def set_knowledge(self, kind: Literal["required", "forbidden"]) -> None:
        arrows = [(edge.tail, edge.head) for edge in self._session.edges if edge.kind is Kind.DIRECTED]
        self._session.edit(
            "Change background knowledge", partial(edits.toggle_knowledge, arrows=arrows, kind=kind)
        )

    def next_edge(self) -> None:
        """Steps through the edges of the selected variable; then through all edges."""
        session = self._session
        edges = session.shown.graph.edges
        own = [edge for edge in edges if session.nodes & {edge.tail, edge.head}] or edges
        if own:
            later = [edge for edge in own if session.edges and edge > min(session.edges)]
            session.select(session.nodes if own is not edges else (), [(later or own)[0]])

    def reverse(self) -> None:
        chosen = self._session.edges
        if self._session.edit("Reverse edge", partial(edits.reverse, edges=chosen)):
            self._session.select(edges=(Edge.of(edge.head, edge.kind, edge.tail) for edge in chosen))

    def straighten(self) -> None:
        self._session.edit("Reset curve", partial(edits.update_edges, edges=self._session.edges, bend=()))

    def copy(self) -> None:
        """The selected variables and the edges among them; with none selected, the whole diagram."""
        session = self._session
        names = session.nodes or {end for edge in session.edges for end in (edge.tail, edge.head)}
        piece = pasting.excerpt(session.shown, names or session.shown.nodes)
        QGuiApplication.clipboard().setText(
            formats.FORMATS["dagitty"].module.write(edits.update_diagram(piece, scale=DEFAULT_SCALE))
        )
        session.notified.emit(f"Copied {'the selection' if names else 'the diagram'} as dagitty text.")

    def cut(self) -> None:
        self.copy()
        self._session.edit("Cut", partial(edits.delete, nodes=self._session.nodes, edges=self._session.edges))

    def paste(self) -> None:
        paste(self._canvas, lambda piece: self.compared.emit(piece, "Pasted"))

    def lay_out(self, direction: Direction) -> None:
        """The selection, if it is of three variables or more, or else the whole diagram, to fit the canvas."""
        session, canvas = self._session, self._canvas
        canvas.glide.skip()
        before, camera = session.document, canvas.camera
        only = (
            session.nodes
            if 2 < len(session.sketch.nodes_for(session.nodes)) < len(session.sketch.document.nodes)
            else None
        )
        work = partial(laid_out, direction=direction, box=canvas.room, only=only)
        session.edit(
            "Lay out",
            lambda document: wait_for(
                canvas, session.worker, "Laying out…", partial(work, document), LAYOUT_PATIENCE
            ),
        )
        if only is None:
            canvas.fit()
        else:
            session.notified.emit("Laid out the selection only. Select nothing to lay out the whole diagram.")
        if session.document is not before:
            canvas.glide.after_layout(before, camera)

    def show_view(self, key: str) -> None:
        try:
            self._session.show(view(self._session.document.graph, key))
        except DagStudioError as error:
            self._session.notified.emit(str(error))
