"""What size a figure and its text came to, in words."""

from collections.abc import Iterator
from typing import NamedTuple

from dagstudio.drawing.page import FULL_PAGE
from dagstudio.drawing.proof import SMALLEST_PRINT, Proof, is_smaller
from dagstudio.present.words import counted


class SizeReport(NamedTuple):
    headline: str
    detail: str
    warning: bool = False


def size_report(proof: Proof) -> SizeReport:
    settings, size = proof.document.figure, proof.figure.font_size
    width, height = proof.figure.millimetres
    headline = f"{width:,.0f} × {height:,.0f} mm, with {size:.1f}-point text"
    if is_smaller(size, SMALLEST_PRINT):
        shrunk = is_smaller(size, settings.font_size or SMALLEST_PRINT)
        advice = "Give it more room, or shorten the labels." if shrunk else "Ask for larger text."
        if proof.given_up:
            advice = f"This is already laid out for the page. {advice}"
        return SizeReport(
            f"Too small to print: {headline}", f"Print needs about {SMALLEST_PRINT:g} points. {advice}", True
        )
    on_a_page = size * min(FULL_PAGE[0] / width, FULL_PAGE[1] / height)
    if not (settings.width or settings.height) and is_smaller(on_a_page, SMALLEST_PRINT):
        return SizeReport(
            f"Larger than a page: {headline}",
            f"Shrunk to a page, its text would be {on_a_page:.1f} points. Choose a page to fit it.",
            True,
        )
    return SizeReport(headline, " ".join(_remarks(proof)))


def _remarks(proof: Proof) -> Iterator[str]:
    settings, size, drawn = proof.document.figure, proof.figure.font_size, proof.given_up
    if drawn and is_smaller(drawn.figure.font_size, size):
        yield f"Laid out for this page: as drawn, the text would be {drawn.figure.font_size:.1f} points."
    elif drawn:
        yield f"Laid out for this page: as drawn, {counted(drawn.buried, 'edge')} would pass behind variables."
    if proof.buried:
        yield f"A variable hides part of {counted(proof.buried, 'edge')}."
    if settings.font_size and is_smaller(size, settings.font_size):
        yield f"There is no room for {settings.font_size:g} points."
    if not (settings.width or settings.height):
        yield "Choose a page to fit the figure to it."
