"""Adding variables, and typing names in place."""

from collections.abc import Callable, Collection, Hashable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit

from dagstudio.drawing.marks import Bounds
from dagstudio.drawing.maths import plain_text
from dagstudio.drawing.shapes import NodeShape, node_shape
from dagstudio.drawing.spacing import free_spot
from dagstudio.graph import Edge, Kind, Role
from dagstudio.project import Document, Point, arrange, connecting, edits, groups, proposals

if TYPE_CHECKING:
    from dagstudio.ui.canvas.view import Canvas

_STEMS: dict[Role | None, str] = {Role.EXPOSURE: "X", Role.OUTCOME: "Y", Role.LATENT: "U", Role.SELECTED: "S"}


class NameEditor(QLineEdit):
    """One line of text over the canvas. Enter or a click elsewhere accepts it; Escape drops it."""

    def __init__(self, canvas: "Canvas") -> None:
        super().__init__(canvas, alignment=Qt.AlignmentFlag.AlignCenter)
        self.setAccessibleName("Variable name")
        self._canvas, self._session = canvas, canvas.session
        self._accept: Callable[[str], bool] | None = None
        self._session.interrupted.connect(self.dismiss)
        self.hide()

    def add(
        self, point: Point, role: Role | None = None, link: tuple[Collection[str], Kind] | None = None
    ) -> None:
        name, gesture = (
            edits.free_name(self._session.document.variables, _STEMS.get(role, "V")),
            object(),
        )

        def change(document: Document) -> Document:
            document = edits.add_node(document, name, point, role)
            return connecting.connect(document, *link, [name]) if link else document

        if self._session.edit("Add variable", change, gesture):
            self.rename(name, gesture)

    def room_near(self, point: Point, width: float = 90, height: float = 40) -> Point:
        return free_spot(self._canvas.diagram.geometry.nodes.values(), NodeShape(point, width, height, 0))

    def split(self, edge: Edge) -> None:
        name = edits.free_name(self._session.document.variables, "U" if edge.kind is Kind.BIDIRECTED else "M")
        shape = self._canvas.diagram.geometry.edges.get(self._session.sketch.edge_for(edge))
        point, gesture = self.room_near(shape.middle if shape else self._canvas.place_of(edge.tail)), object()
        if self._session.edit(
            "Split edge", lambda document: edits.split(document, edge, name, point), gesture
        ):
            self.rename(name, gesture)

    def rename(self, name: str, gesture: Hashable = None) -> None:
        """Edits what the node shows: its label if it has one."""
        session = self._session
        labelled = bool(session.document.variables[name].label)

        def accept(text: str) -> bool:
            if labelled or (text != name and plain_text(text) != text):  # A name is never set as maths.
                return session.edit(
                    "Change label", lambda document: edits.update_variables(document, [name], label=text)
                )
            return session.rename(name, text, gesture)

        session.select([name])
        self._open(self._canvas.place_of(name), session.document.caption(name), "", accept)

    def name_group(self, names: Collection[str], text: str, gesture: Hashable = None) -> None:
        session = self._session
        centre = Bounds.around(map(self._canvas.place_of, names)).centre

        def accept(typed: str) -> bool:
            return session.edit("Name the group", partial(groups.assign, names=names, group=typed), gesture)

        self._open(centre, text, "", accept)

    def annotate(self, point: Point, place: int | None = None) -> None:
        notes = self._session.document.diagram.annotations
        at, text = (len(notes), "") if place is None else (place, notes[place].text)
        self._open(
            point,
            text,
            "",
            lambda typed: self._session.edit(
                "Annotate", partial(edits.annotate, place=at, text=typed, position=point)
            ),
        )

    def add_columns(self, columns: list[str], point: Point) -> None:
        """In a grid from the point. A column that already has a variable is only selected."""
        session, across = self._session, max(1, round(len(columns) ** 0.5))

        def change(document: Document) -> Document:
            result = proposals.with_variables(document, columns, session.data.bound)
            shapes = list(self._canvas.diagram.geometry.nodes.values())
            for place, name in enumerate(name for name in result.nodes if name not in document.nodes):
                shape = node_shape(result, name)._replace(
                    centre=point.shifted(170 * (place % across), 90 * (place // across))
                )
                shapes.append(shape._replace(centre=free_spot(shapes, shape)))
                result = arrange.place(result, {name: shapes[-1].centre})
            return result

        session.edit("Add variables", change)
        names = [name for name, own in session.data.measures.items() if set(own).intersection(columns)]
        session.select(names if len(names) == 1 else ())
        if not all(map(self._canvas.shows, names)):
            self._canvas.fit()

    def connect_from(self, sources: frozenset[str], kind: Kind) -> None:
        """The keyboard's way to draw edges: type the variable or the group where they end."""
        session = self._session
        point = self.room_near(Bounds.around(map(self._canvas.place_of, sources)).centre.shifted(180, 0))
        known = groups.members(session.document)

        def accept(text: str) -> bool:
            matched = self._match(text)
            group = next(
                (names for title, names in known.items() if title.casefold() == text.casefold()), None
            )
            targets = frozenset([matched] if matched else group or [text])

            def change(document: Document) -> Document:
                document = document if matched or group else edits.add_node(document, text, point)
                return connecting.connect(document, sources - targets or sources, kind, targets)

            if done := session.edit("Add edge", change):
                session.select(targets)
            return done

        self._open(point, "", "Edge to…", accept, [*map(session.words.label, session.document.nodes), *known])

    def find_variable(self) -> None:
        session = self._session

        def accept(text: str) -> bool:
            holding = (
                n
                for n in session.shown.graph.nodes
                if text.casefold() in f"{n}\n{session.words.label(n)}".casefold()
            )
            if found := self._match(text) or next(holding, None):
                self._canvas.go_to(found)
            else:
                session.notified.emit(f"No variable is called “{text}”.")
            return found is not None

        spot = self._canvas.mapToScene(self._canvas.viewport().width() // 2, 70)
        self._open(
            Point(spot.x(), spot.y()),
            "",
            "Find a variable",
            accept,
            map(session.words.label, session.shown.nodes),
        )

    def _match(self, text: str) -> str | None:
        names, label = self._session.shown.nodes, self._session.words.label
        alike = (name for name in names if text.casefold() in (name.casefold(), label(name).casefold()))
        return text if text in names else next(alike, None)

    def _open(
        self, point: Point, text: str, prompt: str, accept: Callable[[str], bool], choices: Iterable[str] = ()
    ) -> None:
        completer = QCompleter(sorted(choices), self)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.setCompleter(completer)
        self.setPlaceholderText(prompt)
        self.setText(text)
        self.selectAll()
        self.resize(
            min(max(170, self.fontMetrics().horizontalAdvance(text) + 50), self._canvas.width()),
            self.sizeHint().height() + 6,
        )
        spot = self._canvas.mapFromScene(QPointF(*point)) - self.rect().center()
        self.move(
            max(0, min(spot.x(), self._canvas.width() - self.width())),
            max(0, min(spot.y(), self._canvas.height() - self.height())),
        )
        self._accept = accept
        self.show()
        self.setFocus()

    def finish(self, insist: bool = False) -> None:
        """With `insist`, a refused name stays open to be corrected."""
        accept, self._accept = self._accept, None
        text = edits.tidy_name(self.text())
        if accept and text and not accept(text) and insist:
            self._accept = accept
        else:
            self.dismiss()

    def dismiss(self) -> None:
        self._accept = None
        if self.hasFocus():
            self._canvas.setFocus()
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            completer = self.completer()
            if (popup := completer and completer.popup()) and popup.isVisible():
                popup.hide()
            self.finish(insist=True)
        else:
            super().keyPressEvent(event)
        event.accept()  # The canvas below would act on an arrow key.

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            # A half-typed search or edge target is not a decision; a half-typed name is work.
            self.dismiss() if self.placeholderText() else self.finish()
