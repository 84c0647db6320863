"""The details of what is selected: a variable, an edge or, with nothing selected, the diagram."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QPlainTextEdit, QScrollArea

from dagstudio.graph import Edge, GraphType, Kind, Role
from dagstudio.present.words import counted
from dagstudio.project import Document, edits
from dagstudio.ui.indicators import IndicatorFields
from dagstudio.ui.panels.details import Details, titled
from dagstudio.ui.roles import toggle_role
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import Choice, column, holding, label, named

ROLE_TITLES = {
    Role.EXPOSURE: "Exposure",
    Role.OUTCOME: "Outcome",
    Role.ADJUSTED: "Adjusted",
    Role.LATENT: "Unobserved",
    Role.SELECTED: "Selected",
}
KIND_TITLES = {
    Kind.DIRECTED: "→ Arrow",
    Kind.BIDIRECTED: "↔ Bidirected",
    Kind.UNDIRECTED: "— Undirected",
    Kind.CIRCLE_ARROW: "o→ Circle and head",
    Kind.CIRCLES: "o—o Two circles",
    Kind.CIRCLE_TAIL: "o— Circle and tail",
}
TYPE_TITLES = {
    GraphType.DAG: "DAG",
    GraphType.PDAG: "PDAG or CPDAG",
    GraphType.MAG: "MAG",
    GraphType.PAG: "PAG",
}


class Inspector(QScrollArea):
    def __init__(self, session: Session) -> None:
        super().__init__(widgetResizable=True)
        self._session = session
        self._subject: str | Edge | None = None
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Inspector")
        self.summary, self.name, self.label, self.title = label(), QLineEdit(), QLineEdit(), QLineEdit()
        self.label.setPlaceholderText("Shown instead of the name")
        self.notes = named(QPlainTextEdit(tabChangesFocus=True), "Notes")
        self.roles = {role: QCheckBox(title) for role, title in ROLE_TITLES.items()}
        self.kind = Choice("Kind", KIND_TITLES, self._retype)
        self.type = Choice(
            "Graph type",
            TYPE_TITLES,
            lambda chosen: session.edit("Change graph type", partial(edits.set_type, graph_type=chosen)),
        )
        self._notes_title = label(muted=True)
        self._details = Details(session)
        self.indicator = IndicatorFields(session)
        self._pages = {
            "diagram": holding(column(titled("Title", self.title), titled("Graph type", self.type))),
            "node": holding(column(titled("Name", self.name), titled("Label", self.label))),
            "roles": holding(column(*self.roles.values(), spacing=0)),
            "nodes": holding(column(self.indicator, self._details.of_nodes, spacing=0)),
            "edges": holding(column(titled("Kind", self.kind), self._details.of_edges)),
            "notes": holding(column(self._notes_title, self.notes, spacing=2)),
        }
        layout = column(self.summary, *self._pages.values(), None, margin=8)
        layout.setStretchFactor(self._pages["notes"], 1000)
        self.setWidget(holding(layout))
        self.name.editingFinished.connect(self._rename)
        self.label.textEdited.connect(lambda text: self._write("label", text))
        self.title.textEdited.connect(lambda text: self._write("title", text))
        self.notes.textChanged.connect(lambda: self._write("notes", self.notes.toPlainText()))
        for role, box in self.roles.items():
            box.clicked.connect(partial(self._toggle, role))
        session.changed.connect(self._refresh)
        session.selection_changed.connect(self._refresh)

    def _refresh(self) -> None:
        session = self._session
        document = session.shown
        chosen: list[str | Edge] = [*session.nodes, *session.edges]
        subject = chosen[0] if len(chosen) == 1 else None
        switched, self._subject = subject != self._subject, subject
        self.setEnabled(session.view is None)
        shown = {
            "diagram": not chosen,
            "node": isinstance(subject, str),
            "roles": session.nodes and not session.edges and not _is_bare_indicator(document, subject),
            "nodes": session.nodes and not session.edges,
            "edges": session.edges,
            "notes": len(chosen) < 2,
        }
        for key, page in self._pages.items():
            if page.isHidden() == bool(shown[key]):
                page.setVisible(bool(shown[key]))
        counts = [
            counted(len(group), noun)
            for group, noun in ((session.nodes, "variable"), (session.edges, "edge"))
            if group
        ]
        self.summary.setText(
            session.words.edge(subject) if isinstance(subject, Edge) else " and ".join(counts)
        )
        self.summary.setVisible(bool(chosen) and not isinstance(subject, str))
        self._details.follow()
        self.indicator.follow()
        self.type.display(document.graph.type)
        self.kind.display(min(session.edges).kind if session.edges else None)
        for role, box in self.roles.items():
            box.setChecked(session.nodes <= document.graph.roles.holders(role))
        texts, notes = {self.title: document.title}, document.notes
        if isinstance(subject, Edge):
            notes = document.edges[subject].notes
        elif subject is not None:
            notes, texts[self.label] = document.variables[subject].notes, document.variables[subject].label
            if switched or not self.name.isModified():
                texts[self.name] = subject
        for field, text in texts.items():
            if field.text() != text:
                field.setText(text)
                field.setCursorPosition(0)
        self._notes_title.setText("Justification or citation" if isinstance(subject, Edge) else "Notes")
        if notes != self.notes.toPlainText() or switched:
            with QSignalBlocker(self.notes):
                self.notes.setPlainText(notes)

    def _write(self, field: str, text: str) -> None:
        subject = self._subject
        changes: dict[str, Any] = {field: text}
        change: Callable[[Document], Document]
        if isinstance(subject, Edge):
            change = partial(edits.update_edges, edges=[subject], **changes)
        elif subject is not None:
            change = partial(edits.update_variables, names=[subject], **changes)
        else:
            change = partial(replace, **changes)
        self._session.edit(f"Edit {field}", change, (subject, field))

    def _rename(self) -> None:
        old, new = self._subject, " ".join(self.name.text().split())
        if isinstance(old, str) and self.name.isModified():
            self.name.setModified(False)
            if new:
                self._session.rename(old, new)
            self._refresh()

    def _toggle(self, role: Role) -> None:
        toggle_role(self._session, self._session.nodes, role)
        self._refresh()

    def _retype(self, kind: Kind) -> None:
        retype_selection(self._session, kind)
        self._refresh()


def _is_bare_indicator(document: Document, subject: str | Edge | None) -> bool:
    """One that a file gave a role keeps its boxes, so that the role can be taken away."""
    graph = document.graph
    return isinstance(subject, str) and subject in graph.indicated and not graph.roles.of(subject)


def retype_selection(session: Session, kind: Kind) -> None:
    chosen = session.edges
    if session.edit("Change edge kind", lambda document: edits.retype(document, chosen, kind)):
        session.select(edges=(Edge.of(edge.tail, kind, edge.head) for edge in chosen))
