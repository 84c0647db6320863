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
        needs = []
        for cells in zip(self.header, *self.rows, strict=True):
            longest = max(len(line) for cell in cells for line in cell.split("\n"))
            word = max((len(word) for cell in cells for word in cell.split()), default=0)
            needs.append(6 + max(min(longest, 70) ** 0.83, 1.15 * min(word, 14)))  # A word cannot wrap.
        return [round(100 * need / sum(needs)) for need in needs]


class Picture(NamedTuple):
    figure: Figure
    caption: str


class Verbatim(NamedTuple):
    text: str


Block: TypeAlias = Heading | Paragraph | Formula | Grid | Picture | Verbatim
