"""A figure's size in real units, and layout to suit it."""

from dagstudio.drawing.label_room import with_room_for_labels
from dagstudio.drawing.layout import TOLERANCE, laid_out
from dagstudio.drawing.layout.problem import Direction
from dagstudio.drawing.placement import placed
from dagstudio.drawing.text import FONT_SIZE
from dagstudio.project import Document
from dagstudio.project.settings import FigureSettings

MARGIN = 12.0  # pixels round a figure
NATURAL_SCALE = 0.75  # points to a pixel, when nothing is asked for
POINTS_A_MILLIMETRE = 72 / 25.4
_PRINTED_TEXT = 9.0  # points
FULL_PAGE = (180.0, 230.0)  # millimetres; a layout takes from it the side that was not given
_LEGEND_HEIGHT = 66.0


def wanted_scale(settings: FigureSettings) -> float:
    """Points to a pixel, if the page has room."""
    if settings.font_size:
        return settings.font_size / FONT_SIZE
    return _PRINTED_TEXT / FONT_SIZE if settings.width or settings.height else NATURAL_SCALE


def fitting_scale(settings: FigureSettings, width: float, height: float) -> float:
    """Points to a pixel for a figure of so many pixels: as wanted, or less if the page is too small for that."""
    sides = ((settings.width, width), (settings.height, height))
    limits = (side * POINTS_A_MILLIMETRE / pixels for side, pixels in sides if side)
    return min([wanted_scale(settings), *limits])


def page_box(settings: FigureSettings) -> tuple[float, float] | None:
    """The pixels that the diagram has on the page, at the wanted size of text."""
    if not (settings.width or settings.height):
        return None
    pixels = POINTS_A_MILLIMETRE / wanted_scale(settings)
    width = (settings.width or FULL_PAGE[0]) * pixels - 2 * MARGIN
    height = (settings.height or FULL_PAGE[1]) * pixels - 2 * MARGIN
    if settings.legend:
        height -= _LEGEND_HEIGHT
    return max(width, 50.0), max(height, 50.0)


def laid_out_for_page(document: Document, direction: Direction = "auto") -> Document:
    """Fitted to the page of the document's figure. A size of text that was asked for is not traded for room."""
    settings = document.figure
    return laid_out(
        document, direction, page_box(settings), tolerance=1.0 if settings.font_size else TOLERANCE
    )


def placed_for_page(document: Document) -> Document:
    """Keeps any positions that the document has, as far as the labels of its edges have room."""
    if page_box(document.figure) and not any(document.diagram.positions.values()):
        return with_room_for_labels(laid_out_for_page(document))
    return with_room_for_labels(placed(document))
