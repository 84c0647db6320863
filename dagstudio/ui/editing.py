"""Commands that act on the selection."""

from dataclasses import replace
from functools import partial
from typing import Literal

from PySide6.QtGui import QGuiApplication

from dagstudio import formats
from dagstudio.drawing.layout import laid_out
from dagstudio.drawing.marks import Bounds
from dagstudio.formats.files import offers_in_text
from dagstudio.graph import DagStudioError, Edge, Kind, Role
from dagstudio.present.panels.views import view
from dagstudio.project import DEFAULT_SCALE, Document, arrange, edits
from dagstudio.ui.canvas.view import Canvas
from dagstudio.ui.diagram_chooser import chosen_reading
from dagstudio.ui.files import QUICK, heavy
from dagstudio.ui.waiting import Cancelled


class Editing:
    def __init__(self, canvas: Canvas) -> None:
        self._canvas, self._session = canvas, canvas.session

    def _targets(self) -> frozenset[str]:
        if not self._session.targets:
            self._session.notified.emit("Point at a variable, or select one, first.")
        return self._session.targets

    def toggle_role(self, role: Role) -> None:
        hovered = self._session.hovered
        # Several exposures are rare, so pointing at one of a selection means that one.
        if (
            names := frozenset([hovered])
            if hovered and role in (Role.EXPOSURE, Role.OUTCOME)
            else self._targets()
        ):
            label = "Toggle conditioning" if role is Role.ADJUSTED else "Change role"
            self._session.edit(label, partial(edits.toggle_role, names=names, role=role))

    def new_variable(self) -> None:
        self._canvas.naming.add(self._canvas.naming.room_near(self._canvas.insertion_point()))

    def rename(self) -> None:
        if names := self._targets():
            self._canvas.naming.rename(self._session.hovered or min(names))

    def connect(self, kind: Kind) -> None:
        if names := self._session.nodes or self._targets():
            self._canvas.naming.connect_from(min(names), kind)

    def delete(self) -> None:
        """The selection or, with none, what is under the pointer."""
        session, point = self._session, self._canvas.insertion_point()
        if session.nodes or session.edges:
            session.edit(
                "Delete",
                partial(edits.remove, nodes=() if session.edges else session.nodes, edges=session.edges),
            )
        elif (place := self._canvas.annotation_at(point)) is not None:
            session.edit("Delete", partial(edits.annotate, place=place, text="", position=point))
        else:
            session.edit("Delete", partial(edits.remove, nodes=self._targets()))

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
        def change(document: Document) -> Document:
            return replace(
                document,
                edges={
                    **document.edges,
                    **{e: replace(document.edges[e], bend=()) for e in self._session.edges},
                },
            )

        self._session.edit("Reset curve", change)

    def copy(self) -> None:
        """The selected variables and the edges among them; with none selected, the whole diagram."""
        session = self._session
        names = session.nodes or {end for edge in session.edges for end in (edge.tail, edge.head)}
        piece = edits.excerpt(session.shown, names or session.shown.nodes)
        QGuiApplication.clipboard().setText(
            formats.FORMATS["dagitty"].module.write(replace(piece, scale=DEFAULT_SCALE))
        )
        session.notified.emit(f"Copied {'the selection' if names else 'the diagram'} as dagitty text.")

    def cut(self) -> None:
        self.copy()
        self._session.edit("Cut", partial(edits.remove, nodes=self._session.nodes, edges=self._session.edges))

    def paste(self) -> None:
        session, canvas = self._session, self._canvas
        try:
            text = QGuiApplication.clipboard().text()
            offers = heavy(canvas, session, partial(offers_in_text, text), len(text) > QUICK)
            piece, notices = chosen_reading(canvas, offers, "Paste")
        except Cancelled:
            return
        except DagStudioError as error:
            session.notified.emit(f"The clipboard cannot be pasted. {str(error)[0].upper()}{str(error)[1:]}")
            return
        if not piece.nodes:
            return
        before = session.document.nodes.keys()
        area = Bounds.around(map(piece.position, piece.nodes)).padded(40)
        centre, spot = area.centre, canvas.naming.room_near(canvas.insertion_point(), area.width, area.height)
        piece = arrange.shift(piece, piece.nodes, spot.x - centre.x, spot.y - centre.y)
        if session.edit("Paste", partial(edits.paste, piece=piece)):
            session.select(session.document.nodes.keys() - before)
            if notices:
                session.warned.emit(notices, session.nodes)
            if not before or not all(map(canvas.shows, session.nodes)):
                canvas.fit()

    def lay_out(self, vertical: bool) -> None:
        self._session.edit(
            "Lay out",
            lambda document: heavy(
                self._canvas,
                self._session,
                partial(laid_out, document, "down" if vertical else "right"),
                len(document.edges) > 80,
            ),
        )
        self._canvas.fit()

    def set_effect(self, effect: str) -> None:
        self._session.edit(
            "Change the effect",
            partial(edits.update_study, effect=effect),
        )

    def show_view(self, key: str) -> None:
        try:
            self._session.show(view(self._session.document.graph, key))
        except DagStudioError as error:
            self._session.notified.emit(str(error))
