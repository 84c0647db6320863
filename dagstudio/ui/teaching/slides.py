"""Making a slide of what the canvas shows, and the list of slides."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QListWidget, QWidget

from dagstudio.drawing.marks import Bounds
from dagstudio.graph import Roles
from dagstudio.present.actions import Edit
from dagstudio.present.verdict import at_a_glance
from dagstudio.present.words import Words, counted
from dagstudio.project import slide_edits
from dagstudio.project.settings import revised
from dagstudio.project.slides import Slide
from dagstudio.ui.canvas.view import Canvas
from dagstudio.ui.entry_dialog import filled_in
from dagstudio.ui.widgets import button, column, label, named, row

_LONGEST_CAPTION = 240  # characters; more could not be read from the back of a hall


def current_slide(canvas: Canvas) -> Slide:
    """While all of the diagram is in sight, the slide has no frame, and so fills the screen."""
    session, size = canvas.session, canvas.viewport().size()
    top_left, bottom_right = canvas.point_at(QPointF()), canvas.point_at(QPointF(size.width(), size.height()))
    in_sight = Bounds(*top_left, *bottom_right)
    left, top, right, bottom = (round(at, 1) for at in (*top_left, *bottom_right))
    is_whole = all(in_sight.holds(shape.centre) for shape in canvas.diagram.geometry.nodes.values())
    lit = session.spotlight.edges if session.spotlight else session.edges
    frame = None if is_whole else (left, top, right, bottom)
    return slide_edits.captured(session.document, frame, session.focus, lit)


def add_slide(canvas: Canvas) -> None:
    slides = canvas.session.document.diagram.slides
    new = revised(current_slide(canvas), numbers=bool(slides) and slides[-1].numbers)
    if slide := _described(canvas, f"Slide {len(slides) + 1}", new):
        canvas.session.edit("Add a slide", partial(slide_edits.put, place=len(slides), slide=slide))
        canvas.session.notified.emit(f"Added slide {len(slides) + 1}. F5 presents.")


def _described(parent: QWidget, title: str, slide: Slide) -> Slide | None:
    """The slide with the caption and options that the user gives it, or None for Cancel."""
    caption = named(
        QLineEdit(slide.caption, placeholderText="The caption that the audience reads"), "Caption"
    )
    caption.setMaxLength(max(_LONGEST_CAPTION, len(slide.caption)))
    numbers = QCheckBox("Show simulated &numbers and a scatter plot")
    asks = QCheckBox("&Ask the room first: hold back the verdict for one step")
    lit = QCheckBox(f"&Highlight {counted(len(slide.lit), 'chosen arrow')}, and fade the rest")
    for box, is_on in ((numbers, slide.numbers), (asks, slide.asks), (lit, True)):
        box.setChecked(is_on)
    if not filled_in(parent, title, column(caption, numbers, asks, *([lit] if slide.lit else [])), caption):
        return None
    return revised(
        slide,
        caption=caption.text().strip(),
        numbers=numbers.isChecked(),
        asks=asks.isChecked(),
        lit=slide.lit if lit.isChecked() else (),
    )


def _summary(slide: Slide, words: Words) -> str:
    adjusted = slide.question.adjusted
    facts = [f"Adjusted for {at_a_glance(adjusted, words)}" if adjusted else "Unadjusted"]
    if slide.selected:
        facts.append(f"selected on {at_a_glance(slide.selected, words)}")
    if slide.numbers:
        facts.append("with numbers")
    if slide.asks:
        facts.append("asks first")
    return ", ".join(facts)


class SlideList(QDialog):
    """It stays open beside the canvas, so that a slide can be set up and replaced."""

    def __init__(self, canvas: Canvas, present: Callable[[int], object]) -> None:
        super().__init__(canvas.window())
        self.setWindowTitle("Slides")
        self._canvas, self._session = canvas, canvas.session
        self.list = named(QListWidget(), "Slides")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSpacing(2)
        self.list.setWordWrap(True)
        self._empty = label("Set up the canvas as the audience should see it, then add it here.", muted=True)
        add = button("Add a slide…", self._add)
        self._up, self._down = (
            button("Move up", partial(self._move, -1)),
            button("Move down", partial(self._move, 1)),
        )
        self._on_a_slide = [
            button("Show on the canvas", self._restore),
            button("Replace with the canvas", self._replace),
            button("Caption and options…", self._describe),
            self._up,
            self._down,
            button("Delete", self._remove),
            button("Present from here", lambda: present(self.list.currentRow())),
        ]
        close = button("Close", self.close)
        for one in (add, close, *self._on_a_slide):
            one.setAutoDefault(False)
        self.setLayout(
            row(column(self._empty, self.list), column(add, *self._on_a_slide, None, close), margin=10)
        )
        self.resize(640, 340)
        self.list.currentRowChanged.connect(self._enable)
        self.list.itemActivated.connect(self._restore)
        self._listed: tuple[Slide, ...] | None = None
        self._session.changed.connect(self._refresh)
        self._refresh()

    @property
    def _slides(self) -> tuple[Slide, ...]:
        return self._session.document.diagram.slides

    def _refresh(self) -> None:
        if self._slides == self._listed:
            return
        self._listed, place = self._slides, self.list.currentRow()
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems(
                [
                    f"{at}. {slide.caption}\n{_summary(slide, self._session.words)}"
                    for at, slide in enumerate(self._slides, 1)
                ]
            )
            self.list.setCurrentRow(min(max(place, 0), len(self._slides) - 1))
        self._empty.setVisible(not self._slides)
        self._enable()

    def _enable(self) -> None:
        place = self.list.currentRow()
        for one in self._on_a_slide:
            one.setEnabled(place >= 0)
        self._up.setEnabled(place > 0)
        self._down.setEnabled(0 <= place < len(self._slides) - 1)

    def _put(self, label: str, slide: Slide) -> None:
        self._session.edit(label, partial(slide_edits.put, place=self.list.currentRow(), slide=slide))

    def _add(self) -> None:
        add_slide(self._canvas)
        self.list.setCurrentRow(len(self._slides) - 1)

    def _replace(self) -> None:
        old = self._slides[self.list.currentRow()]
        self._put(
            "Replace a slide",
            revised(current_slide(self._canvas), caption=old.caption, numbers=old.numbers, asks=old.asks),
        )

    def _describe(self) -> None:
        if slide := _described(self, "Caption and options", self._slides[self.list.currentRow()]):
            self._put("Change a slide", slide)

    def _move(self, step: int) -> None:
        place = self.list.currentRow()
        self._session.edit("Reorder the slides", partial(slide_edits.move, place=place, to=place + step))
        self.list.setCurrentRow(place + step)

    def _remove(self) -> None:
        self._session.edit("Delete a slide", partial(slide_edits.remove, place=self.list.currentRow()))

    def _remark_on_marks(self, before: Roles) -> None:
        """They belong to the diagram, and so change the answer to every question."""
        session, now = self._session, self._session.document.graph.roles
        if changed := (before.latent ^ now.latent) | (before.selected ^ now.selected):
            names = at_a_glance(changed, session.words)
            session.offered.emit(
                f"The slide changed what is selected or unobserved in your diagram: {names}.",
                Edit("Change it back", partial(slide_edits.marked_as, marks=before)),
            )

    def _restore(self) -> None:
        session, canvas = self._session, self._canvas
        slide = slide_edits.surviving(session.document, self._slides[self.list.currentRow()])
        before = session.document.graph.roles
        session.edit("Show a slide", partial(slide_edits.restored, slide=slide))
        self._remark_on_marks(before)
        session.set_focus(slide.focus)
        session.select(edges=slide_edits.lit_edges(session.document, slide))
        if slide.frame is None:
            canvas.fit()
            return
        frame, room = Bounds(*slide.frame), canvas.viewport().size()
        zoom = min(room.width() / max(frame.width, 1.0), room.height() / max(frame.height, 1.0))
        canvas.zoom_by(zoom / canvas.zoom)
        canvas.centerOn(*frame.centre)
