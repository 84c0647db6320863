"""The report as A4 pages, set by Qt. Its figures are embedded at print resolution."""

from collections.abc import Iterable

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import QFont, QPageSize, QPainter, QPdfWriter, QTextCursor, QTextDocument, QTextFormat

from dagstudio.drawing.figure import Figure
from dagstudio.drawing.qt import ensure_application
from dagstudio.drawing.text import FONT_FAMILIES
from dagstudio.formats import png
from dagstudio.writeup.blocks import Block
from dagstudio.writeup.html_page import STYLE, body

_COLUMN, _TALLEST = 640, 560  # pixels


def as_pdf(title: str, blocks: Iterable[Block]) -> bytes:
    ensure_application()
    font, buffer, names = QFont(list(FONT_FAMILIES)), QBuffer(), list[str]()
    font.setPixelSize(13)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    text = QTextDocument(defaultStyleSheet=STYLE, defaultFont=font, documentMargin=0, useDesignMetrics=True)

    def picture(figure: Figure) -> str:
        names.append(f"figure{len(names)}")
        text.addResource(QTextDocument.ResourceType.ImageResource, QUrl(names[-1]), png.image(figure))
        scale = min(0.9, _COLUMN / figure.bounds.width, _TALLEST / figure.bounds.height)
        return f'<img src="{names[-1]}" width="{figure.bounds.width * scale:.0f}" height="{figure.bounds.height * scale:.0f}">'

    text.setHtml("\n".join(body(title, blocks, picture)))
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setResolution(96)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(54, 50, 54, 30))
    width, height = writer.width(), writer.height() - 36
    text.setPageSize(QSizeF(width, height))
    _keep_headings_with_text(text, height)
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for page in range(text.pageCount()):
            if page:
                writer.newPage()
            painter.save()
            painter.translate(0, -page * height)
            text.drawContents(painter, QRectF(0, page * height, width, height))
            painter.restore()
            painter.setFont(font)
            painter.drawText(
                QRectF(0, height, width, 36),
                Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom,
                str(page + 1),
            )
    return bytes(buffer.data().data())


def _keep_headings_with_text(text: QTextDocument, height: float) -> None:
    """Qt would leave a heading, or a figure without its caption, at the foot of a page."""
    block, layout = text.begin(), text.documentLayout()
    while block.next().isValid():
        if block.blockFormat().headingLevel() or block.text() == "\ufffc":
            own, following = layout.blockBoundingRect(block), layout.blockBoundingRect(block.next())
            if (
                own.top() // height < (following.top() + min(following.height(), 50)) // height
                and own.top() % height > 60
            ):
                style = block.blockFormat()
                style.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
                QTextCursor(block).setBlockFormat(style)
        block = block.next()
