"""Documents from and to files."""

import os
import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath

from dagstudio.disk import encoding_of, refuse_overwrite, write_bytes
from dagstudio.drawing.chart import chart
from dagstudio.drawing.figure import figure
from dagstudio.drawing.layout.problem import DIRECTIONS, Direction
from dagstudio.drawing.page import laid_out_for_page
from dagstudio.drawing.plot import Plot
from dagstudio.formats.choice import Found, Offer, Reading, choose, offers
from dagstudio.formats.notices import ReadingWarning
from dagstudio.formats.reading import diagrams_in_text, is_meant_as_a_model, transposed
from dagstudio.formats.table import NATIVE, SCRIPT_EXTENSIONS, Format, format_for
from dagstudio.graph import DagStudioError, FormatError
from dagstudio.project import Document, groups, questions, versions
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
    """Reads a model from text in any format, which is told by its content.

    Args:
        text: The model, or a script or page that holds one.
        path: A file name whose extension breaks ties between formats. The file is not opened.
        diagram, transpose: As for `read`.

    Returns:
        The document.

    Raises:
        DagStudioError: If the text is no model. The message gives the line and the column.

    Example:
        >>> [" ".join(edge) for edge in dagstudio.parse("tea <- shift -> sleep").graph.edges]
        ['shift -> sleep', 'shift -> tea']
    """
    return _warned(_chosen(_diagrams_in(text, path), diagram, transpose))


def read(
    path: str | os.PathLike[str], *, diagram: str | int | None = None, transpose: bool = False
) -> Document:
    """Reads a model from a file in any format, or from a script, a Markdown page or a notebook.

    Nothing in the file is run. A doubt about what its author meant is given as a `ReadingWarning`.

    Args:
        path: The file.
        diagram: Which of several, by name or by number from 1. A document is read whole, with that one open.
        transpose: An adjacency matrix has its causes in columns.

    Returns:
        The document.

    Raises:
        DagStudioError: If the file cannot be read, or is a script with several diagrams and none is chosen.

    Example:
        >>> _ = dagstudio.write(dagstudio.parse("tea -> sleep"), "study.dagstudio")
        >>> dagstudio.read("study.dagstudio").graph.nodes
        ('sleep', 'tea')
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


def _chosen(diagrams: list[Found], wanted: str | int | None, transpose: bool) -> Reading:
    is_project = diagrams[0].is_project
    reading = choose(diagrams, None if is_project else wanted).read()
    if is_project:
        reading = Reading(versions.opened(reading.document, wanted))
    return transposed(reading) if transpose else reading


def _warned(reading: Reading) -> Document:
    for notice in reading.notices:
        warnings.warn(str(notice), ReadingWarning, stacklevel=3)
    return reading.document


def _diagrams_in(text: str, path: Path | None = None) -> list[Found]:
    if len(text) > (limit := _size_limit(text[:100])):
        raise FormatError(f"The model is larger than {limit // 10**6} MB, which is the limit.")
    return diagrams_in_text(text, path)


def _diagrams_in_file(path: Path) -> list[Found]:
    return [
        diagram._replace(read=partial(_read_from, path, diagram))
        for diagram in _diagrams_in(_text_of(path), path)
    ]


def _read_from(path: Path, diagram: Found) -> Reading:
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
    return replace(document, figure=overridden(document.figure, look)) if look else document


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
    diagram: str | int | None = None,
    question: str | int | None = None,
    collapse: Collection[str] = (),
    layout: Direction | None = None,
    **look: object,
) -> list[str]:
    """Writes a model, or a picture of it. The file is replaced only once the new one is complete.

    Args:
        document: From `read` or `parse`.
        path: Its extension gives the format.
        to: The name of a format, which overrules the extension.
        diagram, question: Which of the document's, by name or by number from 1. Only .dagstudio holds them all.
        collapse: The groups that a picture shows as one node each.
        layout: "auto", "right" or "down" lays the diagram out afresh, to suit the figure's size.
        **look: For pictures, in place of the saved settings: `style`, `paths`, `legend`, `transparent`, `dpi`,
            `font`, `width` and `height` in millimetres, and `font_size` in points.

    Returns:
        What the format could not hold, in words.

    Raises:
        DagStudioError: If there is no such format, or the file holds data or a script, or cannot be written.

    Example:
        >>> dagstudio.write(dagstudio.parse("dag { tea [exposure] tea -> sleep }"), "arrows.csv")
        ['exposures and outcomes']
    """
    document = restyled(questions.opened(versions.opened(document, diagram), question), look)
    document = groups.collapse(document, [collapse] if isinstance(collapse, str) else collapse)
    if layout:
        if layout not in DIRECTIONS:
            raise FormatError(f"There is no layout “{layout}”. Use one of {', '.join(DIRECTIONS)}.")
        document = laid_out_for_page(document, layout)
    entry = format_for(Path(path), to)
    spare_linked_data(document, Path(path))
    _spare_other_work(Path(path))
    content = render(_relinked(document, Path(path).parent, absolute=False), entry)
    limit = MAX_NATIVE_BYTES if entry is NATIVE else MAX_BYTES
    if len(content) > limit and not entry.picture:
        raise FormatError(
            f"As {entry.title}, the model would take more than {limit // 10**6} MB, and could not be opened again."
        )
    write_bytes(Path(path), content)
    return entry.losses(document)


def _spare_other_work(target: Path) -> None:
    """A .csv file may hold data, and an .R file a whole analysis. A diagram replaces only a diagram."""
    if not (target.is_file() and target.stat().st_size):
        return
    suffix = target.suffix.lower()
    if suffix in (".csv", ".tsv") and not (holds_a_model(target) or _is_bare_export(target)):
        raise FormatError(
            f"“{target.name}” holds data, which a diagram is never written over. Choose another name."
        )
    if suffix in SCRIPT_EXTENSIONS and not _is_bare_export(target):
        raise FormatError(
            f"“{target.name}” is a script, which a diagram is never written over. Choose another name."
        )


def _is_bare_export(path: Path) -> bool:
    """Whether exporting its diagram would write as much again."""
    try:
        text = _text_of(path)
        again = render(diagrams_in_text(text, path)[0].read().document, format_for(path))
    except (OSError, DagStudioError):
        return False
    return len(again.splitlines()) == len(text.splitlines())


def spare_linked_data(document: Document, target: Path) -> None:
    link = document.data
    refuse_overwrite(target, link.path if link else None, "the linked data file")


def _relinked(document: Document, folder: Path, absolute: bool) -> Document:
    """A link to data is relative in the file, so that a folder can move, and absolute in memory."""
    link = document.data
    if link is None:
        return document
    if absolute:
        # Opening a document must not reach out to a server that its author named.
        remote = re.match(r"[\\/]{2}|[\\/]\?\?", link.path)
        path = os.path.abspath(folder / (PureWindowsPath(link.path).name if remote else link.path))
    elif Path(link.path).anchor.casefold() == folder.absolute().anchor.casefold():
        path = Path(os.path.relpath(link.path, folder)).as_posix()
    else:
        path = link.path  # on another drive
    return replace(document, data=revised(link, path=path))
