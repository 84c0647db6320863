"""Collapsing and expanding groups, so that a look inside one leaves the diagram as it was."""

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from dagstudio.drawing.placement import uncrowded
from dagstudio.project import Document, edits, groups
from dagstudio.project.diagram import Diagram
from dagstudio.ui.canvas.viewport import Camera

if TYPE_CHECKING:
    from dagstudio.ui.canvas.view import Canvas

_MOST_TO_MOVE_APART = 300


class _Expansion(NamedTuple):
    before: Diagram
    after: Diagram
    camera_before: Camera
    camera_after: Camera


class Folding:
    def __init__(self, canvas: "Canvas") -> None:
        self._canvas, self._session = canvas, canvas.session
        self._expansions: list[_Expansion] = []
        self._session.loaded.connect(self._expansions.clear)

    def set_collapsed(self, chosen: Collection[str], on: bool) -> None:
        view = self._session.view
        result = groups.collapse(self._session.document, chosen, on)
        if on:
            self._collapse(result)
        else:
            self._expand(result)
        if view:
            self._session.show(view)

    def _expand(self, result: Document) -> None:
        """Others may have moved in while the group was small, and they make way."""
        canvas, session = self._canvas, self._session
        before, camera = session.document.diagram, canvas.camera
        session.edit(
            "Expand", lambda _: result if len(result.nodes) > _MOST_TO_MOVE_APART else uncrowded(result)
        )
        left, top, right, bottom = canvas.diagram.bounds()
        corners = canvas.mapFromScene(left, top), canvas.mapFromScene(right, bottom)
        if canvas.fitted and not all(map(canvas.viewport().rect().contains, corners)):
            canvas.fit()
        self._expansions.append(_Expansion(before, session.document.diagram, camera, canvas.camera))

    def _collapse(self, result: Document) -> None:
        """What made way goes back, unless something has been moved since."""
        diagram = result.diagram
        for past in reversed(self._expansions):
            if (past.before.collapsed, past.after.positions) == (diagram.collapsed, diagram.positions):
                result = edits.update_diagram(result, positions=past.before.positions)
                if self._canvas.camera == past.camera_after:
                    self._canvas.look(past.camera_before)
                break
        self._session.edit("Collapse", lambda _: result)
