"""The report as a Word document, with real headings and tables."""

import io
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import count

import docx
from docx.document import Document as WordDocument
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from dagstudio.formats import png
from dagstudio.present.notation import plain_text
from dagstudio.present.report.blocks import Block, Formula, Grid, Heading, Paragraph, Picture

_WIDTH, _TALLEST_FIGURE = 170.0, 220.0  # millimetres, within the margins of A4
_LONGEST_UNBROKEN = 25  # rows of a table that is kept on one page
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SUBSCRIPT = re.compile(r"_\{([^}]*)\}")


def _clean(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)


def _blank(title: str) -> WordDocument:
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(20)
    properties = document.core_properties
    properties.title, properties.author, properties.comments = _clean(title)[:255], "", ""
    for name in ("Title", "Heading 1", "Heading 2", "Caption"):
        document.styles[name].font.color.rgb = RGBColor(0, 0, 0)
    document.styles["Normal"].font.size = Pt(10.5)
    document.add_heading(_clean(title), 0)
    return document


def _add_picture(document: WordDocument, picture: Picture, number: int) -> None:
    width, height = picture.figure.millimetres
    shrinkage = min(1.0, _WIDTH / width, _TALLEST_FIGURE / height)
    paragraph = document.add_paragraph()
    paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
    paragraph.paragraph_format.keep_with_next = True
    image = io.BytesIO(png.write(replace(picture.figure, dpi=300 * shrinkage)))
    paragraph.add_run().add_picture(image, width=Mm(width * shrinkage))
    document.add_paragraph(_clean(f"Figure {number}. {picture.caption}"), "Caption")


def _add_table(document: WordDocument, grid: Grid) -> None:
    has_header = any(grid.header)
    table = document.add_table(0, len(grid.header), "Table Grid")
    table.autofit = False
    for column, share in zip(table.columns, grid.widths, strict=True):
        column.width = Mm(_WIDTH * share / 100)
    lines = [grid.header, *grid.rows] if has_header else grid.rows
    for place, texts in enumerate(lines):
        row = table.add_row()
        is_header = has_header and place == 0
        if is_header:  # It is repeated on each page. The library has no call for that.
            row._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        row._tr.get_or_add_trPr().insert(0, OxmlElement("w:cantSplit"))
        stays_with_next = place < len(lines) - 1 and (is_header or len(lines) <= _LONGEST_UNBROKEN)
        for cell, text in zip(row.cells, texts, strict=True):
            cell.paragraphs[0].paragraph_format.keep_with_next = stays_with_next
            run = cell.paragraphs[0].add_run(_clean(text))
            run.bold, run.font.size = is_header, Pt(9)
    document.add_paragraph().paragraph_format.space_after = Pt(0)  # Word would join two tables that touch.


def _add_formula(paragraph: WordParagraph, formula: Formula) -> None:
    paragraph.paragraph_format.left_indent = Mm(8)
    for place, part in enumerate(_SUBSCRIPT.split(_clean(plain_text(formula.html)))):
        paragraph.add_run(part).font.subscript = place % 2 == 1


def as_docx(title: str, blocks: Iterable[Block]) -> bytes:
    document, figures = _blank(title), count(1)
    for block in blocks:
        if isinstance(block, Heading):
            document.add_heading(_clean(block.text), 2 if block.minor else 1)
        elif isinstance(block, Paragraph):
            paragraph = document.add_paragraph()
            paragraph.add_run(_clean(block.lead and f"{block.lead} ")).bold = True
            paragraph.add_run(_clean(block.text))
            paragraph.paragraph_format.keep_with_next = not block.text  # A lead alone is a table's title.
        elif isinstance(block, Picture):
            _add_picture(document, block, next(figures))
        elif isinstance(block, Grid):
            _add_table(document, block)
        elif isinstance(block, Formula):
            _add_formula(document.add_paragraph(), block)
        else:
            font = document.add_paragraph().add_run(_clean(block.text)).font
            font.name, font.size = "Courier New", Pt(8)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()
