"""Files as bytes: which encoding they have, and how to replace one safely."""

import math
import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from dagstudio.graph import FormatError

StrPath = str | os.PathLike[str]

_IS_WINDOWS = sys.platform == "win32"
# Windows takes these names for devices, and what follows a colon for a hidden part of another file.
_RESERVED = r'(?i)^(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\.|$)|[<>:"|?*]'
_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.6)  # seconds


def encoding_of(raw: bytes) -> str:
    if raw.isascii() and b"\0" not in raw:  # as most are, and the library is slow to import
        return "utf_8"
    from charset_normalizer import from_bytes

    readings = from_bytes(
        raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf, preemptive_behaviour=False
    )
    if not readings:
        raise FormatError("This is not text in UTF-8, UTF-16 or Windows-1252.")
    # The library ranks by looks, and takes the UTF-8 in “aλ” for Windows-1252. Valid UTF-8 is no accident.
    return (
        "utf_8"
        if any("utf_8" in reading.could_be_from_charset for reading in readings)
        else readings[0].encoding
    )


class Stamp(NamedTuple):
    """It differs once a path leads to another file, or the file has been written to."""

    device: int
    inode: int
    size: int
    modified: int
    changed: int  # A copy can keep the time of modification, but not this.


def file_stamp(path: StrPath) -> Stamp | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return Stamp(status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def same_file(first: StrPath | None, second: StrPath | None) -> bool:
    """By whatever path, link or letter case. A file that is not there is the same as none."""
    try:
        return first is not None and second is not None and os.path.samefile(first, second)
    except (OSError, ValueError):
        return False


def refuse_overwrite(target: StrPath, source: StrPath | None, what: str) -> None:
    """`what` tells the user what `source` is, as in “the linked data file”."""
    if same_file(target, source):
        raise FormatError(
            f"“{Path(target).name}” is {what}, which is never written over. Choose another name."
        )


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """The file holds either all of the new content or all of the old, whatever happens."""
    if _IS_WINDOWS and re.search(_RESERVED, path.name):
        raise FormatError("Windows allows no file of this name. Choose another.", source=str(path))
    target = path.resolve()
    draft = target.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        if target.exists():
            _patiently(lambda: target.open("ab").close())  # Replacing would get round write protection.
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        _patiently(lambda: draft.replace(target))
    except OSError as error:
        is_held = _IS_WINDOWS and isinstance(error, PermissionError) and os.path.isfile(target)
        advice = (
            " If it is open in another program, such as Word or Excel, close it there." if is_held else ""
        )
        raise FormatError(f"It could not be written: {error.strerror}.{advice}", source=str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _patiently(step: Callable[[], object]) -> None:
    """Windows refuses to change a file while a virus scanner or a syncing program is reading it."""
    for pause in _PAUSES if _IS_WINDOWS else ():
        with suppress(PermissionError):
            step()
            return
        time.sleep(pause)
    step()


def inert(cell: str) -> str:
    """A cell that a spreadsheet will not run as a formula. `revived` undoes it."""
    return f"'{cell}" if cell.lstrip("'").startswith(tuple("=+-@")) else cell


def revived(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and inert(cell) != cell else cell
