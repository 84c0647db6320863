"""From a text to the diagrams in it, each ready to be read by its format."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import PurePath

from dagstudio.drawing.placement import rescaled
from dagstudio.formats import matrix
from dagstudio.formats.choice import Found, Reading, choose
from dagstudio.formats.notices import collecting, notify
from dagstudio.formats.roles import warn_if_unobserved_in_name_only
from dagstudio.formats.scripts.excerpt import Excerpt
from dagstudio.formats.scripts.finding import find
from dagstudio.formats.scripts.shapes import is_list_of_arrows
from dagstudio.formats.table import FORMATS, NATIVE, SCRIPT_EXTENSIONS, Format, format_of_text
from dagstudio.graph import FormatError, GraphError
from dagstudio.project import Document


def diagrams_in_text(text: str, path: PurePath | None = None) -> list[Found]:
    text = _tidied(text)
    if NATIVE.recognises(text):
        return [Found(partial(_read_native, text), is_project=True)]
    # A Mac writes é as e and an accent, which would make two variables of one name.
    text = unicodedata.normalize("NFC", text)
    if candidates := find(text, path):
        return [
            Found(partial(_imported, partial(found.read, _read_excerpt)), found.names, found.excerpt.lines[0])
            for found in candidates
        ]
    text = _unfenced(text)
    entry = format_of_text(text, path)
    if entry is NATIVE:
        return [Found(partial(_read_native, text), is_project=True)]
    is_script = path is not None and path.suffix.lower() in SCRIPT_EXTENSIONS
    if entry.name == "ggdag" or (is_script and not entry.recognises(text) and not is_list_of_arrows(text)):
        raise FormatError(
            "No diagram was found in this script or page. It must be written out, "
            "for example as dagitty('dag { … }'), as dagify(…) or in a fenced block."
        )
    return [Found(partial(_imported, partial(_read_as, entry, text)))]


def is_meant_as_a_model(text: str, path: PurePath) -> bool:
    """Whether or not it can be read. A CSV or text file may just as well hold data."""
    text = _tidied(text)
    entry = format_of_text(text, path)
    if entry.name not in ("edges", "matrix") and (entry.recognises(text) or is_list_of_arrows(text)):
        return True
    diagrams = diagrams_in_text(text, path)
    return bool(diagrams[0].line or diagrams[0].read().document.edges)


def _tidied(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _unfenced(text: str) -> str:
    """A model of any format may have been copied with the fence round it."""
    fenced = re.fullmatch(r"(\s*+)```[^\n]*+(\n.*\n)```", text.rstrip(), re.S)
    return fenced[1] + fenced[2] if fenced and "\n```" not in fenced[2] else text


def revised(document: Document, text: str) -> Reading:
    """The document with its dagitty text edited, or replaced by a script that holds one diagram."""
    dagitty = FORMATS["dagitty"].module
    if find(text):
        pasted, notices = choose(diagrams_in_text(text), None).read()
        return Reading(dagitty.revise(document, dagitty.write(pasted)), notices)
    with collecting() as collected:
        document = dagitty.revise(document, text)
    return Reading(document, tuple(collected))


def transposed(reading: Reading) -> Reading:
    if not any(notice.offers_transpose for notice in reading.notices):
        raise FormatError("Only an adjacency matrix can be transposed, and this is not one.")
    document = matrix.transposed(reading.document, reading.document.nodes)
    notices = (
        notice._replace(reason=matrix.orientation(document.graph.edges, by_rows=False))
        if notice.offers_transpose
        else notice
        for notice in reading.notices
    )
    return Reading(document, tuple(notices))


def _read_native(text: str) -> Reading:
    return Reading(_read_as(NATIVE, text))


def _read_as(entry: Format, text: str) -> Document:
    try:
        document: Document = entry.module.read(text)
    except GraphError as error:
        raise FormatError(str(error)) from None
    return document


def _imported(read: Callable[[], Document]) -> Reading:
    with collecting() as notices:
        document = read()
        _warn_of_lookalikes(document.nodes)
        for name, info in document.variables.items():
            if name not in document.graph.roles.latent:
                warn_if_unobserved_in_name_only(name, info.label)
    return Reading(rescaled(document), tuple(notices))


def _warn_of_lookalikes(names: Iterable[str]) -> None:
    """One variable spelt in two ways is two variables, and the paths through it are cut."""
    first_spelling: dict[str, str] = {}
    for name in names:
        plain = re.sub(r"[\s_\u200b]++", " ", unicodedata.normalize("NFKC", name).casefold()).strip(" .,;")
        first = first_spelling.setdefault(plain, name)
        if first != name and len(plain) > 2:  # x and X are often meant to differ.
            notify(f"“{first}” and “{name}” look like one name, but were read as two variables.")


def _read_excerpt(excerpt: Excerpt, format: str | None) -> Document:
    text = unicodedata.normalize("NFC", excerpt.text)  # Escapes have been undone since the file was.
    try:
        with collecting() as notices:
            document = _read_as(FORMATS[format] if format else format_of_text(text), text)
    except FormatError as error:
        raise excerpt.located(error) from None
    for notice in notices:
        notify(notice.reason, excerpt.file_line(notice.line))
    return document
