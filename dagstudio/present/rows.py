"""An explanation as data: rows of text, what each points at, and what can be done from it."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeAlias

from dagstudio import progress
from dagstudio.drawing.plot import Plot
from dagstudio.graph import DagStudioError
from dagstudio.present.actions import Action, SetLimit
from dagstudio.present.cells import Cell, Column, spreadsheet_cells, spreadsheet_titles
from dagstudio.present.spotlight import Spotlight, Tone

PAGE = 20


@dataclass(frozen=True)
class Row:
    """`text` and `detail` are plain text. `formula` is HTML in which users' names are escaped.

    A row with `cells` is a line of a table. Its text, detail and actions show while it is selected.
    """

    text: str
    detail: str = ""
    tone: Tone = Tone.PLAIN
    spotlight: Spotlight | None = None
    actions: tuple[Action, ...] = ()
    formula: str = ""
    heading: bool = False
    plot: Plot | None = None
    backdrop: Spotlight | None = None  # stays on the canvas while the row's panel shows
    answer: bool = False  # It is what the panel opens with, and is set large.
    cells: tuple[Cell, ...] = ()
    columns: tuple[Column, ...] = ()  # of the table under a heading
    section: str = ""  # the title of the section that a heading opens


@dataclass(frozen=True)
class Section:
    """A list that is worked out only while it is unfolded, and only as far as it is shown."""

    title: str
    rows: Callable[[], Iterable[Row]]
    empty: Row = field(default_factory=lambda: Row("None.", tone=Tone.MUTED))
    size: int = PAGE  # of its first page; 0 if it starts folded
    count: int | None = None  # of its rows, where that is known beforehand
    columns: tuple[Column, ...] = ()  # With these it is a table, and counts its own rows.
    counted_to: int = 0  # how far past the page a table looks, in order to count them


Parts: TypeAlias = Iterable[Row | Section]


def page(
    build: Callable[[], Iterable[Row | Section]],
    limits: Mapping[str, int],
) -> list[Row]:
    """The rows to show. `limits` holds the user's choices, by section title. Early rows are reported as progress."""
    rows: list[Row] = []
    started = time.monotonic()
    try:
        for part in build():
            rows += (
                [part] if isinstance(part, Row) else _section_rows(part, limits.get(part.title, part.size))
            )
            # Once one part has been slow, the next may be too, so nothing is held back.
            if time.monotonic() - started > 0.15:
                progress.report(rows)
    except DagStudioError as error:
        rows.append(Row(str(error), tone=Tone.WARNING))
    return rows


def count_text(number: int, most: int) -> str:
    """Of a list that was followed only as far as `most` and one more."""
    return f"{most:,}+" if number > most else f"{number:,}"


def _section_rows(section: Section, limit: int) -> list[Row]:
    count = "" if section.count is None else f"{section.count:,}"
    rows: list[Row] = []
    if limit:
        most = max(limit, section.counted_to)
        try:
            rows = list(islice(section.rows(), most + 1))
            if section.columns and not count:
                count = count_text(len(rows), most)
        except DagStudioError as error:
            rows = [Row(str(error), tone=Tone.MUTED)]
        rows = rows or [section.empty]
    if len(rows) > limit:
        rows[limit:] = [
            Row("", actions=(SetLimit("Show more", section.title, limit + max(PAGE, limit // 2)),))
        ]
    toggle = SetLimit("Fold" if limit else "Unfold", section.title, 0 if limit else section.size or PAGE)
    heading = Row(
        f"{'▾' if limit else '▸'} {section.title}" + (f" ({count})" if count else ""),
        actions=(toggle,),
        heading=True,
        columns=section.columns if any(row.cells for row in rows) else (),
        section=section.title,
    )
    return [heading, *rows]


def section_of(rows: Sequence[Row], title: str) -> list[Row]:
    """Its heading, and all that follows up to the next."""
    found: list[Row] = []
    for row in rows:
        if row.heading and found:
            break
        if found or (row.heading and row.section == title):
            found.append(row)
    return found


def as_spreadsheet(section: Sequence[Row]) -> list[list[str]]:
    """A table's titles and lines, each with its explanation."""
    columns = section[0].columns
    lines = [
        [*spreadsheet_cells(columns, row.cells), ". ".join(filter(None, [row.text, row.detail]))]
        for row in section
        if row.cells
    ]
    table = [[*spreadsheet_titles(columns), "Explanation"], *lines]
    return table if any(line[-1] for line in lines) else [line[:-1] for line in table]
