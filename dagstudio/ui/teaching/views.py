"""Saving what the canvas shows as a view, and the list of saved views."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QSignalBlocker, Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QWidget

from dagstudio.drawing.marks import Bounds
from dagstudio.project import edits, view_edits
from dagstudio.project.saved_views import SavedView
from dagstudio.project.settings import revised
from dagstudio.ui.canvas.view import Canvas
from dagstudio.ui.entry_dialog import filled_in
from dagstudio.ui.widgets import button, column, form, label, named, row

_LONGEST_CAPTION = 240  # characters; more could not be read from the back of a hall


def current_view(canvas: Canvas, name: str = "") -> SavedView:
    session = canvas.session
    corner = QPointF(canvas.viewport().width(), canvas.viewport().height())
    left, top, right, bottom = (
        round(at, 1) for at in (*canvas.point_at(QPointF()), *canvas.point_at(corner))
    )
    frame = None if canvas.fitted else (left, top, right, bottom)
    lit = session.spotlight.edges if session.spotlight else session.edges
    return view_edits.captured(session.document, name, frame, session.focus, lit)


def save_view(canvas: Canvas) -> None:
    views = canvas.session.document.diagram.views
    name = edits.free_name({view.name for view in views}, "View ", len(views) + 1) if views else "View 1"
    if view := _described(canvas, "Save this view", current_view(canvas, name)):
        canvas.session.edit("Save a view", partial(view_edits.put, place=len(views), view=view))
        canvas.session.notified.emit(f"Saved as view {len(views) + 1}. F5 presents.")


def _described(parent: QWidget, title: str, view: SavedView) -> SavedView | None:
    """The view with the name and caption that the user gives it, or None for Cancel."""
    name, caption = QLineEdit(view.name), QLineEdit(view.caption, placeholderText="What the audience reads")
    caption.setMaxLength(max(_LONGEST_CAPTION, len(view.caption)))
    if not filled_in(parent, title, form({"Name": name, "Caption": caption}), caption):
        return None
    return revised(view, name=name.text().strip() or view.name, caption=caption.text().strip())


class ViewList(QDialog):
    """It stays open beside the canvas, so that a view can be set up and replaced."""

    def __init__(self, canvas: Canvas, present: Callable[[int], object]) -> None:
        super().__init__(canvas.window())
        self.setWindowTitle("Saved views")
        self._canvas, self._session = canvas, canvas.session
        self.list = named(QListWidget(), "Saved views")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSpacing(2)
        self._empty = label("Set up the canvas as the audience should see it, then add it here.", muted=True)
        add = button("Add this view…", self._add)
        self._up, self._down = (
            button("Move up", partial(self._move, -1)),
            button("Move down", partial(self._move, 1)),
        )
        self._on_a_view = [
            button("Show on the canvas", self._restore),
            button("Replace with the canvas", self._replace),
            button("Name and caption…", self._describe),
            self._up,
            self._down,
            button("Delete", self._remove),
            button("Present from here", lambda: present(self.list.currentRow())),
        ]
        close = button("Close", self.close)
        for one in (add, close, *self._on_a_view):
            one.setAutoDefault(False)
        self.setLayout(
            row(column(self._empty, self.list), column(add, *self._on_a_view, None, close), margin=10)
        )
        self.resize(520, 340)
        self.list.currentRowChanged.connect(self._enable)
        self.list.itemActivated.connect(self._restore)
        self._listed: tuple[SavedView, ...] | None = None
        self._session.changed.connect(self._refresh)
        self._refresh()

    @property
    def _views(self) -> tuple[SavedView, ...]:
        return self._session.document.diagram.views

    def _refresh(self) -> None:
        if self._views == self._listed:
            return
        self._listed, place = self._views, self.list.currentRow()
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems(
                [f"{at}. {view.name}\n{view.caption}".strip() for at, view in enumerate(self._views, 1)]
            )
            self.list.setCurrentRow(min(max(place, 0), len(self._views) - 1))
        self._empty.setVisible(not self._views)
        self._enable()

    def _enable(self) -> None:
        place = self.list.currentRow()
        for one in self._on_a_view:
            one.setEnabled(place >= 0)
        self._up.setEnabled(place > 0)
        self._down.setEnabled(0 <= place < len(self._views) - 1)

    def _put(self, label: str, view: SavedView) -> None:
        self._session.edit(label, partial(view_edits.put, place=self.list.currentRow(), view=view))

    def _add(self) -> None:
        save_view(self._canvas)
        self.list.setCurrentRow(len(self._views) - 1)

    def _replace(self) -> None:
        old = self._views[self.list.currentRow()]
        self._put("Replace a view", revised(current_view(self._canvas, old.name), caption=old.caption))

    def _describe(self) -> None:
        if view := _described(self, "Name and caption", self._views[self.list.currentRow()]):
            self._put("Rename a view", view)

    def _move(self, step: int) -> None:
        place = self.list.currentRow()
        self._session.edit("Reorder the views", partial(view_edits.move, place=place, to=place + step))
        self.list.setCurrentRow(place + step)

    def _remove(self) -> None:
        self._session.edit("Delete a view", partial(view_edits.remove, place=self.list.currentRow()))

    def _restore(self) -> None:
        session, canvas = self._session, self._canvas
        view = view_edits.surviving(session.document, self._views[self.list.currentRow()])
        session.edit("Show a saved view", partial(view_edits.restored, view=view))
        session.set_focus(view.focus)
        session.select(edges=view_edits.lit_edges(session.document, view))
        if view.frame is None:
            canvas.fit()
            return
        frame, room = Bounds(*view.frame), canvas.viewport().size()
        zoom = min(room.width() / max(frame.width, 1.0), room.height() / max(frame.height, 1.0))
        canvas.zoom_by(zoom / canvas.zoom)
        canvas.centerOn(*frame.centre)
