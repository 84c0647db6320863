"""Documents from and to files."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PureWindowsPath

from dagstudio.disk import encoding_of, refuse_overwrite, write_bytes
from dagstudio.drawing.chart import chart
from dagstudio.drawing.figure import figure
from dagstudio.drawing.layout.problem import DIRECTIONS, Direction
from dagstudio.drawing.page import laid_out_for_page
from dagstudio.drawing.plot import Plot
from dagstudio.formats.choice import Diagram, Offer, Reading, choose, offers
from dagstudio.formats.notices import ReadingWarning
from dagstudio.formats.reading import diagrams_in_text, is_meant_as_a_model, transposed
from dagstudio.formats.table import NATIVE, Format, format_for
from dagstudio.graph import FormatError
from dagstudio.project import Document, edits
from dagstudio.project.settings import FigureSettings, overridden, revised

MAX_BYTES = 30_000_000
MAX_NATIVE_BYTES = 500_000_000  # Our own files hold notes, routes and results as well, and are quick to read.
_DATA_EXTENSIONS = (
    *(".xlsx", ".xls", ".xlsm", ".ods", ".dta", ".sav", ".zsav", ".sas7bdat", ".xpt"),
    *(".rds", ".rda", ".rdata", ".parquet", ".feather"),
)


def _size_limit(beginning: str) -> int:
    return MAX_NATIVE_BYTES if NATIVE.recognises(beginning) else MAX_BYTES


def parse(
    text: str, path: Path | None = None, *, diagram: str | int | None = None, transpose: bool = False
) -> Document:
    """Reads a model from text in any format. `path` lends its extension, and the rest is as for `read`."""
    return _warned(_chosen(_diagrams_in(text, path), diagram, transpose))


def read(
    path: str | os.PathLike[str], *, diagram: str | int | None = None, transpose: bool = False
) -> Document:
    """Reads a model from a file in any format, or from a script, a Markdown page or a notebook.

    `diagram` picks one of several by its name or its number from 1, and `transpose` says that a matrix has its
    causes in columns. A fault raises `FormatError`, and a doubt is a `ReadingWarning`.
    """
    return _warned(reading_of(Path(path), diagram, transpose))


def reading_of(path: Path, diagram: str | int | None = None, transpose: bool = False) -> Reading:
    """For front ends that show the notices themselves."""
    with _naming(path):
        return _chosen(_diagrams_in_file(path), diagram, transpose)


def offers_in_file(path: Path) -> list[Offer]:
    with _naming(path):
        return offers(_diagrams_in_file(path))


def offers_in_text(text: str) -> list[Offer]:
    return offers(_diagrams_in(text))


def holds_a_model(path: Path) -> bool:
    try:
        return is_meant_as_a_model(_text_of(path), path)
    except (OSError, FormatError):
        return False


def _chosen(diagrams: list[Diagram], wanted: str | int | None, transpose: bool) -> Reading:
    reading = choose(diagrams, wanted).read()
    return transposed(reading) if transpose else reading


def _warned(reading: Reading) -> Document:
    for notice in reading.notices:
        warnings.warn(str(notice), ReadingWarning, stacklevel=3)
    return reading.document


def _diagrams_in(text: str, path: Path | None = None) -> list[Diagram]:
    if len(text) > (limit := _size_limit(text[:100])):
        raise FormatError(f"The model is larger than {limit // 10**6} MB, which is the limit.")
    return diagrams_in_text(text, path)


def _diagrams_in_file(path: Path) -> list[Diagram]:
    return [
        diagram._replace(read=partial(_read_from, path, diagram))
        for diagram in _diagrams_in(_text_of(path), path)
    ]


def _read_from(path: Path, diagram: Diagram) -> Reading:
    with _naming(path):
        document, notices = diagram.read()
    return Reading(
        _relinked(document, path.parent, absolute=True),
        tuple(notice._replace(source=str(path)) for notice in notices),
    )


def _text_of(path: Path) -> str:
    with path.open("rb") as file:
        limit = _size_limit(file.peek(100)[:100].decode("latin-1"))
        raw = file.read(limit + 1)
    if path.suffix.lower() in _DATA_EXTENSIONS:
        raise FormatError(
            "This is a data file, not a model. Save an edge list or a matrix as CSV to open it."
        )
    if len(raw) > limit:
        raise FormatError(f"The file is larger than {limit // 10**6} MB, which is the limit for a model.")
    return raw.decode(encoding_of(raw))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FormatError(f"{error.strerror}.", source=str(path)) from None
    except FormatError as error:
        raise error.within(str(path)) from None


def render(document: Document, entry: Format) -> bytes:
    return _encoded(entry.module.write(figure(document) if entry.picture else document))


def restyled(document: Document, look: dict[str, object]) -> Document:
    return edits.update_study(document, figure=overridden(document.study.figure, look)) if look else document


def write_plot(plot: Plot, path: Path, settings: FigureSettings) -> None:
    entry = format_for(path)
    if not entry.picture:
        raise FormatError(f"A plot cannot be written as {entry.title}.")
    write_bytes(path, _encoded(entry.module.write(chart(plot, settings))))


def _encoded(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def write(
    document: Document,
    path: str | os.PathLike[str],
    to: str | None = None,
    *,
    layout: Direction | None = None,
    **look: object,
) -> list[str]:
    """Writes in the format named by `to` or by the extension, and returns what that format lost.

    `look` overrides the document's settings for pictures: style, paths, legend, transparent, dpi, font, width
    and height in millimetres, and font_size in points. `layout` lays the diagram out afresh to suit them.
    """
    document = restyled(document, look)
    if layout:
        if layout not in DIRECTIONS:
            raise FormatError(f"There is no layout “{layout}”. Use one of {', '.join(DIRECTIONS)}.")
        document = laid_out_for_page(document, layout)
    entry = format_for(Path(path), to)
    spare_linked_data(document, Path(path))
    content = render(_relinked(document, Path(path).parent, absolute=False), entry)
    limit = MAX_NATIVE_BYTES if entry is NATIVE else MAX_BYTES
    if len(content) > limit and not entry.picture:
        raise FormatError(
            f"As {entry.title}, the model would take more than {limit // 10**6} MB, and could not be opened again."
        )
    write_bytes(Path(path), content)
    return entry.losses(document)


def spare_linked_data(document: Document, target: Path) -> None:
    link = document.study.data
    refuse_overwrite(target, link.path if link else None, "the linked data file")


def _relinked(document: Document, folder: Path, absolute: bool) -> Document:
    """A link to data is relative in the file, so that a folder can move, and absolute in memory."""
    link = document.study.data
    if link is None:
        return document
    if absolute:
        # Opening a document must not reach out to a server that its author named.
        remote = re.match(r"[\\/]{2}|[\\/]\?\?", link.path)
        path = os.path.abspath(folder / (PureWindowsPath(link.path).name if remote else link.path))
    elif Path(link.path).anchor == folder.absolute().anchor:
        path = Path(os.path.relpath(link.path, folder)).as_posix()
    else:
        path = link.path  # on another drive
    return edits.update_study(document, data=revised(link, path=path))
