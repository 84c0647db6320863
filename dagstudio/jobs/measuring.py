"""The preview of a variable's columns, in the worker that holds the data."""

from dagstudio.project.settings import DataLink
from dagstudio.tables.summary import Preview


def preview_columns(link: DataLink, titles: tuple[str, ...]) -> Preview:
    from dagstudio.analysis.sources import table_of
    from dagstudio.tables.preparing.preview import together

    return together(table_of(link), titles)
