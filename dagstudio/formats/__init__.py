"""Reading and writing documents: a module a format, behind the table in `table`."""

from dagstudio.formats.files import parse, read, render, write
from dagstudio.formats.notices import ReadingWarning
from dagstudio.formats.table import FORMATS, WRITABLE, Format, format_for

__all__ = [
    "FORMATS",
    "WRITABLE",
    "Format",
    "ReadingWarning",
    "format_for",
    "parse",
    "read",
    "render",
    "write",
]
