"""A table from a file, whatever its format. The file is only ever read."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from dagstudio import progress
from dagstudio.graph import DagStudioError, DataError
from dagstudio.project.settings import Reading
from dagstudio.tables.formats import READERS
from dagstudio.tables.summary import SheetNeeded
from dagstudio.tables.table import Table

MAX_BYTES = 8 * 10**9


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()


def load(path: Path, reading: Reading) -> Table:
    if not path.is_file():
        raise DataError(f"The data file {path} is not there.")
    if path.stat().st_size > MAX_BYTES:
        raise DataError(f"{path.name} is larger than {MAX_BYTES // 10**9} GB, which is the limit.")
    progress.report(progress.Progress(f"Reading {path.name}"))
    module, _, function = READERS.get(path.suffix.lower(), READERS[".csv"]).partition(":")
    reader = getattr(import_module(f"dagstudio.tables.{module}"), function)
    try:
        with ThreadPoolExecutor(1) as pool:
            digest = pool.submit(_digest, path)
            table: Table = reader(path, reading)
            return replace(table, fingerprint=digest.result(), path=str(path.absolute()))
    except SheetNeeded:
        raise
    except DagStudioError as error:
        raise DataError(f"{path.name}: {error}") from None
    except Exception as error:  # Each library has errors of its own for a damaged file.
        raise DataError(f"{path.name} cannot be read: {error or type(error).__name__}") from error
