"""A report's content, apart from how it is set. All text is plain, except a `Formula`."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from dagstudio.drawing.figure import Figure


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    text: str
    lead: str = ""  # in bold before it


class Formula(NamedTuple):
    html: str


class Grid(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class Picture(NamedTuple):
    figure: Figure
    caption: str


class Verbatim(NamedTuple):
    text: str


Block: TypeAlias = Heading | Paragraph | Formula | Grid | Picture | Verbatim
