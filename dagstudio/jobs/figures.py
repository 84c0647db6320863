"""The figure dialog's exports, for a worker."""

from pathlib import Path

from dagstudio import formats
from dagstudio.drawing.proof import proof
from dagstudio.project import Document
from dagstudio.project.settings import Arrangement


def write(document: Document, arrangement: Arrangement, path: Path) -> list[str]:
    return formats.write(proof(document, arrangement).document, path)


def png(document: Document, arrangement: Arrangement) -> bytes:
    return formats.render(proof(document, arrangement).document, formats.FORMATS["png"])
