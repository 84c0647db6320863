"""A report's content, apart from how it is set. All text is plain, except a `Formula`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

from dagstudio.drawing.figure import Figure


class Heading(NamedTuple):
    text: str
    minor: bool = False  # under a question's heading


class Paragraph(NamedTuple):
    text: str
    lead: str = ""  # in bold before it


class Formula(NamedTuple):
    html: str


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    @cached_property
    def widths(self) -> list[int]:
        """Percentages, by each column's longest text. Long texts wrap, so they count for less."""
        needs = [
            6 + min(max(len(line) for cell in cells for line in cell.split("\n")), 70) ** 0.83
            for cells in zip(self.header, *self.rows, strict=True)
        ]
        return [round(100 * need / sum(needs)) for need in needs]


class Picture(NamedTuple):
    figure: Figure
    caption: str


class Verbatim(NamedTuple):
    text: str


Block: TypeAlias = Heading | Paragraph | Formula | Grid | Picture | Verbatim
