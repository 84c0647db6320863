"""Tables on the clipboard: as cells for a spreadsheet, and as a table for a word processor."""

import csv
import html
import io
import re
from collections.abc import Sequence

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication

from dagstudio.disk import inert

_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?(e[-+][0-9]+)?")


def copy_table(rows: Sequence[Sequence[str]]) -> None:
    """The first row is the header."""
    rows = [[cell if _NEGATIVE_NUMBER.fullmatch(cell) else inert(cell) for cell in row] for row in rows]
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    lines = []
    for place, row in enumerate(rows):
        tag = "td" if place else "th"
        lines.append("<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row) + "</tr>")
    data = QMimeData()
    data.setText(text.getvalue())
    data.setHtml(f'<meta charset="utf-8"><table>{"".join(lines)}</table>')
    QGuiApplication.clipboard().setMimeData(data)
