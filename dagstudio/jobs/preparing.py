"""The preview of a derived column or a filter. Its libraries are imported in the worker, never in the window."""

from dagstudio.project.settings import DataLink
from dagstudio.tables.summary import Preview


def preview_step(source: DataLink, name: str | None, expression: str) -> Preview:
    from dagstudio.analysis.sources import table_of
    from dagstudio.tables.preparing.preview import preview

    return preview(table_of(source), name, expression)
