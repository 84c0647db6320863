"""The report, for the window."""

from pathlib import Path

from dagstudio.analysis import Analysis, overview
from dagstudio.project import Document

PREVIEWED_PAGES = 20


def write(document: Document, path: Path) -> None:
    from dagstudio.present.report.contents import write_report

    write_report(overview.reported(Analysis(document)), path)


def preview(document: Document, scale: float) -> tuple[list[bytes], int]:
    from dagstudio.present.report.contents import Report
    from dagstudio.present.report.pdf_pages import as_pictures

    report = Report(overview.reported(Analysis(document)))
    return as_pictures(report.title, report.blocks(), scale, PREVIEWED_PAGES)
