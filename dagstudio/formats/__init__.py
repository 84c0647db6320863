"""Reading and writing documents: a module a format, behind the table in `table`."""

from dagstudio.formats.files import parse, read, render, write
from dagstudio.formats.table import FORMATS, Format, format_for

__all__ = ["FORMATS", "Format", "format_for", "parse", "read", "render", "write"]
