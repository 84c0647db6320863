"""Pasting a diagram, or a list of names, on the canvas."""

import contextlib
from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QGuiApplication

from dagstudio.drawing.marks import Bounds
from dagstudio.drawing.maths import plain_text
from dagstudio.drawing.placement import in_a_grid
from dagstudio.formats.choice import Offer, Reading
from dagstudio.formats.files import offers_in_text
from dagstudio.formats.name_list import names_in_list
from dagstudio.graph import DagStudioError, Graph
from dagstudio.graph.errors import joined
from dagstudio.project import Document, arrange, edits, groups, pasting
from dagstudio.project.binding import alike
from dagstudio.ui.canvas.view import Canvas
from dagstudio.ui.diagram_chooser import chosen_reading
from dagstudio.ui.files import QUICK, heavy
from dagstudio.ui.waiting import Cancelled
from dagstudio.ui.widgets import ask


def paste(canvas: Canvas, compare: Callable[[Document], object]) -> None:
    """`compare` takes the pasted diagram if the user would rather have it as a version."""
    reading = _read_clipboard(canvas)
    if reading is None or not reading.document.nodes:
        return
    piece = _reconciled(canvas, reading.document, compare)
    if piece is None:
        return
    session, piece = canvas.session, _positioned(canvas, piece)
    before = session.document.nodes
    if not session.edit("Paste", partial(pasting.paste, piece=piece)):
        return
    # A whole diagram is not left selected, or the next role key would act on all of it.
    session.select(piece.nodes - before if before or not piece.edges else ())
    if reading.notices:
        session.warned.emit(reading.notices, piece.nodes)
    if left_out := sorted(piece.edges.keys() - session.document.edges.keys()):
        listed = joined(map(session.words.edge, left_out), 3)
        session.notified.emit(f"Where the two disagree, your edges stay. Left out: {listed}.")
    if not before or not all(map(canvas.shows, session.nodes)):
        canvas.fit()


def _read_clipboard(canvas: Canvas) -> Reading | None:
    """None if the user cancels, or if it cannot be read, which is then explained."""
    text = QGuiApplication.clipboard().text()
    try:
        offers = heavy(canvas, canvas.session, partial(_offers, text), len(text) > QUICK)
        return chosen_reading(canvas, offers, "Paste")
    except Cancelled:
        return None
    except DagStudioError as error:
        reason = str(error)
        canvas.session.notified.emit(f"The clipboard cannot be pasted. {reason[0].upper()}{reason[1:]}")
        return None


def _reconciled(canvas: Canvas, piece: Document, compare: Callable[[Document], object]) -> Document | None:
    """Asks what to do about variables that the diagram already has. None if nothing is to be pasted."""
    session = canvas.session
    drawn = session.document.nodes
    matched = edits.renamed(piece, alike({name: name for name in piece.nodes - drawn}, drawn - piece.nodes))
    known = matched.nodes & drawn
    if not known:
        return piece
    question = f"The diagram already has {session.words.names(known, 5)}."
    match ask(canvas, question, "Merge", "Add copies", "Compare as a version"):
        case "Merge":
            return matched
        case "Add copies":
            return pasting.as_copies(session.document, piece)
        case "Compare as a version":
            compare(piece)
    return None


def _positioned(canvas: Canvas, piece: Document) -> Document:
    """In free room near the pointer. If it joins the diagram, new variables go beside their neighbours."""
    document = canvas.session.document
    piece = groups.apart_from_collapsed(document, piece)
    if piece.nodes & document.nodes:
        return edits.update_edges(edits.redrawn(piece, dict.fromkeys(piece.nodes)), piece.edges, bend=())
    area = Bounds.around(map(piece.position, piece.nodes)).padded(40)
    spot = canvas.naming.room_near(canvas.insertion_point(), area.width, area.height)
    return arrange.shift(piece, piece.nodes, spot.x - area.centre.x, spot.y - area.centre.y)


def _listed(texts: list[str]) -> Document:
    """Maths becomes a label, as it does when it is typed on a node."""
    named: dict[str, str] = {}
    for text in texts:
        plain = edits.tidy_name(plain_text(text)) or text
        named[text if plain == text else edits.free_name({*named, *texts}, plain)] = text
    document = Document.of(Graph.of(list(named)))
    for name, text in named.items():
        if name != text:
            document = edits.update_variables(document, [name], label=text)
    return in_a_grid(document, list(named))


def _offers(text: str) -> list[Offer]:
    """A list of names is taken as such, unless it also reads as a diagram with edges."""
    if not (names := names_in_list(text)):
        return offers_in_text(text)
    with contextlib.suppress(DagStudioError):
        offers = offers_in_text(text)
        if any(isinstance(one.outcome, Reading) and one.outcome.document.edges for one in offers):
            return offers
    return [Offer("", Reading(_listed(names)))]
