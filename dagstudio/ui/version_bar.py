"""The tabs below the canvas for the versions of the diagram, and the commands on versions."""

from functools import partial

from PySide6.QtWidgets import QWidget

from dagstudio.project import Document, edits, versions
from dagstudio.ui.canvas.view import Canvas
from dagstudio.ui.tabs import Tabs, tool_button
from dagstudio.ui.widgets import ask_for_text, row


class VersionBar(QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas = canvas
        self._session = canvas.session
        self.tabs = Tabs("Versions", self.open)
        self.tabs.tabBarDoubleClicked.connect(lambda place: self.rename() if place >= 0 else None)
        self.setLayout(
            row(self.tabs, tool_button("+", "Duplicate this version", self.duplicate), None, spacing=4)
        )
        self._session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        document = self._session.document
        self.tabs.display([diagram.name for diagram in document.diagrams], document.open_diagram)

    def open(self, place: int) -> None:
        self._session.navigate(partial(versions.switch, place=place))
        self._keep_in_view()

    def _keep_in_view(self) -> None:
        """Copies lie on top of each other, and then the view stays still."""
        if not all(map(self._canvas.shows, self._session.document.nodes)):
            self._canvas.fit()

    def step(self, by: int) -> None:
        document = self._session.document
        self.open((document.open_diagram + by) % len(document.diagrams))

    def duplicate(self) -> None:
        diagrams = self._session.document.diagrams
        suggestion = edits.free_name(
            {diagram.name for diagram in diagrams}, "Draft ", first=len(diagrams) + 1
        )
        if name := ask_for_text(self, "Duplicate this version", "Name of the copy:", suggestion):
            self._session.edit("Duplicate the version", partial(versions.duplicate, name=name))

    def rename(self) -> None:
        document = self._session.document
        if name := ask_for_text(self, "Name the version", "Its name:", document.diagram.name):
            self._session.edit(
                "Name the version", partial(versions.rename, place=document.open_diagram, name=name)
            )

    def remove(self) -> None:
        def change(document: Document) -> Document:
            return versions.remove(document, document.open_diagram)

        if self._session.edit("Delete the version", change):
            self._keep_in_view()
