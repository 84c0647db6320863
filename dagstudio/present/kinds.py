"""The question to ask about a column whose numbers may be names."""

from dataclasses import replace
from functools import partial

from dagstudio.present.actions import Edit
from dagstudio.present.rows import Row
from dagstudio.present.spotlight import Tone
from dagstudio.project import Document
from dagstudio.project.settings import ColumnKind, revised


def with_kind(document: Document, title: str, kind: ColumnKind) -> Document:
    if document.source is None:
        return document
    kinds = tuple(sorted((dict(document.source.kinds) | {title: kind}).items()))
    if document.simulation:
        return replace(document, simulation=revised(document.simulation, kinds=kinds))
    return replace(document, data=document.data and revised(document.data, kinds=kinds))


def kind_question(title: str, guessed: ColumnKind) -> Row:
    return Row(
        "",
        f"“{title}” is read as a quantity, but its numbers may be codes for categories.",
        Tone.WARNING,
        actions=(
            Edit("They are categories", partial(with_kind, title=title, kind="categorical")),
            Edit("It is a quantity", partial(with_kind, title=title, kind=guessed)),
        ),
    )
