"""Documents from and to files."""

import math
import os
import shutil
import uuid
from pathlib import Path

from dagstudio.document import Document
from dagstudio.drawing.figure import figure
from dagstudio.drawing.placement import rescaled
from dagstudio.formats.table import NATIVE, Format, format_for, format_of_text
from dagstudio.graph import FormatError, GraphError

MAX_BYTES = 30_000_000


def parse(text: str, path: Path | None = None) -> Document:
    if len(text) > MAX_BYTES:
        raise FormatError(f"The model is larger than {MAX_BYTES // 10**6} MB, which is the limit.")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    entry = format_of_text(text, path)
    try:
        document: Document = entry.module.read(text)
    except GraphError as error:
        raise FormatError(str(error)) from None
    return document if entry is NATIVE else rescaled(document)


def read(path: str | os.PathLike[str]) -> Document:
    path = Path(path)
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
        if len(raw) > MAX_BYTES:
            raise FormatError(
                f"The file is larger than {MAX_BYTES // 10**6} MB, which is the limit for a model."
            )
        return parse(decode(raw), path)
    except OSError as error:
        raise FormatError(f"{error.strerror}.", source=str(path)) from None
    except FormatError as error:
        raise error.within(str(path)) from None


def decode(raw: bytes) -> str:
    from charset_normalizer import from_bytes

    readings = from_bytes(
        raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf, preemptive_behaviour=False
    )
    if not readings:
        raise FormatError("This is not text in UTF-8, UTF-16 or Windows-1252.")
    # The library ranks by looks, and takes the UTF-8 in “aλ” for Windows-1252. Valid UTF-8 is no accident.
    return str(min(readings, key=lambda reading: "utf_8" not in reading.could_be_from_charset))


def render(document: Document, entry: Format) -> bytes:
    content: str | bytes = entry.module.write(figure(document) if entry.picture else document)
    return content.encode() if isinstance(content, str) else content


def write(document: Document, path: str | os.PathLike[str], to: str | None = None) -> list[str]:
    """Writes in the format named by `to` or by the extension, and returns what that format lost."""
    entry = format_for(Path(path), to)
    write_bytes(Path(path), render(document, entry))
    return entry.losses(document)


def write_bytes(path: Path, content: bytes) -> None:
    """The file holds either all of the new content or all of the old, whatever happens."""
    target = path.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        if target.exists():
            target.open("ab").close()  # Replacing would get round a file's write protection.
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise FormatError(f"It could not be written: {error.strerror}.", source=str(path)) from None
    finally:
        if draft.exists():
            draft.unlink()
