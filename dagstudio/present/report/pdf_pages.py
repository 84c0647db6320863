"""The report as A4 pages, with vector figures. Qt sets each piece; the page breaks are made here."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QFont,
    QImage,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextDocument,
)

from dagstudio.drawing.figure import Figure
from dagstudio.drawing.page import NATURAL_SCALE
from dagstudio.drawing.qt import draw, ensure_application
from dagstudio.drawing.text import FONTS
from dagstudio.formats import png
from dagstudio.present.report.blocks import Block, Grid, Heading, Paragraph, Picture, Verbatim
from dagstudio.present.report.html_page import STYLE, caption, grid_row, markup, title_markup

_WIDTH, _HEIGHT, _FOOTER, _TALLEST_FIGURE = 642, 960, 30, 820  # pixels, at 96 to the inch
_PREVIEW_MARGIN = 36


class _Piece(NamedTuple):
    height: float
    paint: Callable[[QPainter], None]
    gap: float = 9  # above it
    keep_with_next: bool = False
    header: "_Piece | None" = None  # repeated above it at the top of a page


_Page = list[tuple[float, _Piece]]  # with the top of each


def _font() -> QFont:
    font = QFont(list(FONTS["sans"]))
    font.setPixelSize(13)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def _text(html: str, gap: float = 9, keep_with_next: bool = False) -> Iterator[_Piece]:
    """One piece, unless it is longer than a page."""
    text = QTextDocument(
        defaultStyleSheet=STYLE, defaultFont=_font(), documentMargin=0, useDesignMetrics=True
    )
    text.setHtml(html)
    text.setTextWidth(_WIDTH)
    height = min(text.size().height(), _HEIGHT)
    if height == _HEIGHT:
        text.setPageSize(QSizeF(_WIDTH, _HEIGHT))

    def paint(page: int, painter: QPainter) -> None:
        painter.translate(0, -page * height)
        context = QAbstractTextDocumentLayout.PaintContext()
        context.clip = QRectF(0, page * height, _WIDTH, height + (height < _HEIGHT))
        context.palette = QPalette(Qt.GlobalColor.white)  # The application's own may be dark.
        painter.setClipRect(context.clip)
        text.documentLayout().draw(painter, context)

    return (_Piece(height, partial(paint, page), gap, keep_with_next) for page in range(text.pageCount()))


def _picture(figure: Figure) -> _Piece:
    bounds = figure.bounds
    scale = min(0.85, figure.scale / NATURAL_SCALE, _WIDTH / bounds.width, _TALLEST_FIGURE / bounds.height)

    def paint(painter: QPainter) -> None:
        painter.translate((_WIDTH - scale * bounds.width) / 2, 0)
        painter.scale(scale, scale)
        painter.translate(-bounds.left, -bounds.top)
        draw(painter, figure.marks, figure.font)

    return _Piece(scale * bounds.height, paint, keep_with_next=True)


def _pieces(title: str, blocks: Iterable[Block]) -> Iterator[_Piece]:
    yield from _text(title_markup(title))
    figures = count(1)
    for block in blocks:
        if isinstance(block, Picture):
            yield from (_picture(block.figure), *_text(caption(block, next(figures)), 2))
        elif isinstance(block, Grid):
            header = None
            for place, cells in enumerate([block.header] * any(block.header) + list(block.rows)):
                row = grid_row(block, cells, "th" if cells is block.header else "td")
                for piece in _text(
                    f'<table class="grid" width="100%">{row}</table>', 0 if place else 9, not place
                ):
                    yield piece._replace(header=header)
                    header = piece if cells is block.header else header
        elif isinstance(block, Verbatim):
            for place, line in enumerate(block.text.splitlines()):
                yield from _text(markup(Verbatim(line)), 0 if place else 9)
        else:
            is_title = isinstance(block, Heading) or (isinstance(block, Paragraph) and not block.text)
            yield from _text(markup(block), 22 if isinstance(block, Heading) else 9, keep_with_next=is_title)


def _pages(title: str, blocks: Iterable[Block]) -> list[_Page]:
    ensure_application()
    pieces = list(_pieces(title, blocks))
    needed = [piece.gap + piece.height for piece in pieces]
    for place in reversed(range(len(pieces) - 1)):
        needed[place] += needed[place + 1] * pieces[place].keep_with_next
    pages: list[_Page] = []
    top = float(_HEIGHT)
    for piece, room in zip(pieces, needed, strict=True):
        if top + (room if room <= _HEIGHT else piece.gap + piece.height) > _HEIGHT:
            pages.append([])
            top = -piece.gap
            if piece.header and piece.header.height + piece.height <= _HEIGHT:
                pages[-1].append((0, piece.header))
                top = piece.header.height
        pages[-1].append((top + piece.gap, piece))
        top += piece.gap + piece.height
    return pages


def _paint(painter: QPainter, page: _Page, number: int) -> None:
    painter.setFont(_font())
    painter.drawText(QRectF(0, _HEIGHT + 10, _WIDTH, _FOOTER), Qt.AlignmentFlag.AlignCenter, str(number))
    for top, piece in page:
        painter.save()
        painter.translate(0, top)
        piece.paint(painter)
        painter.restore()


def as_pdf(title: str, blocks: Iterable[Block]) -> bytes:
    pages, buffer = _pages(title, blocks), QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setResolution(96)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(20, 20, 19, 10), QPageLayout.Unit.Millimeter)
    with QPainter(writer) as painter:
        for number, page in enumerate(pages, 1):
            if number > 1:
                writer.newPage()
            _paint(painter, page, number)
    return bytes(buffer.data().data())


def as_pictures(title: str, blocks: Iterable[Block], scale: float, most: int) -> tuple[list[bytes], int]:
    """The first pages as PNG files, and the number of pages in all."""
    pages, pictures = _pages(title, blocks), []
    for number, page in enumerate(pages[:most], 1):
        size = QSizeF(_WIDTH + 2 * _PREVIEW_MARGIN, _HEIGHT + _FOOTER + 2 * _PREVIEW_MARGIN) * scale
        picture = QImage(size.toSize(), QImage.Format.Format_RGB32)
        picture.fill(Qt.GlobalColor.white)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(scale, scale)
            painter.translate(_PREVIEW_MARGIN, _PREVIEW_MARGIN)
            _paint(painter, page, number)
        pictures.append(png.encoded(picture, 85))
    return pictures, len(pages)
