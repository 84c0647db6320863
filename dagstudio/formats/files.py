"""Documents from and to files."""

import os
import re
import unicodedata
from pathlib import Path, PureWindowsPath

from dagstudio.disk import encoding_of, refuse_overwrite, write_bytes
from dagstudio.document import Document, edits
from dagstudio.document.study import FigureSettings, overridden, revised
from dagstudio.drawing.chart import chart
from dagstudio.drawing.figure import figure
from dagstudio.drawing.placement import placed, rescaled
from dagstudio.drawing.plot import Plot
from dagstudio.formats.table import NATIVE, Format, format_for, format_of_text
from dagstudio.graph import FormatError, GraphError

MAX_BYTES = 30_000_000
MAX_NATIVE_BYTES = 500_000_000  # Our own files hold notes, routes and results as well, and are quick to read.


def _size_limit(beginning: str) -> int:
    return MAX_NATIVE_BYTES if NATIVE.recognises(beginning) else MAX_BYTES


def parse(text: str, path: Path | None = None) -> Document:
    if len(text) > (limit := _size_limit(text[:100])):
        raise FormatError(f"The model is larger than {limit // 10**6} MB, which is the limit.")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    entry = format_of_text(text, path)
    try:  # A Mac writes é as e and an accent, which would make two variables of one name.
        document: Document = entry.module.read(
            text if entry is NATIVE else unicodedata.normalize("NFC", text)
        )
    except GraphError as error:
        raise FormatError(str(error)) from None
    return document if entry is NATIVE else rescaled(document)


def read(path: str | os.PathLike[str]) -> Document:
    path = Path(path)
    try:
        with path.open("rb") as file:
            limit = _size_limit(file.peek(100)[:100].decode("latin-1"))
            raw = file.read(limit + 1)
        if len(raw) > limit:
            raise FormatError(f"The file is larger than {limit // 10**6} MB, which is the limit for a model.")
        return _relinked(parse(raw.decode(encoding_of(raw)), path), path.parent, absolute=True)
    except OSError as error:
        raise FormatError(f"{error.strerror}.", source=str(path)) from None
    except FormatError as error:
        raise error.within(str(path)) from None


def read_placed(path: Path) -> Document:
    return placed(read(path))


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
    document: Document, path: str | os.PathLike[str], to: str | None = None, **look: object
) -> list[str]:
    """Writes in the format named by `to` or by the extension, and returns what that format lost.

    `look` overrides the document's settings for pictures: style, paths, legend, transparent and dpi.
    """
    document = restyled(document, look)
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
