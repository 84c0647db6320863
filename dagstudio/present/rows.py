"""An explanation as data: rows of text, what each points at, and what can be done from it."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeAlias

from dagstudio import progress
from dagstudio.drawing.plot import Plot
from dagstudio.graph import DagStudioError
from dagstudio.present.actions import Action, SetLimit
from dagstudio.present.spotlight import Spotlight, Tone

PAGE = 20


@dataclass(frozen=True)
class Row:
    """`text` and `detail` are plain text. `formula` is HTML in which users' names are escaped."""

    text: str
    detail: str = ""
    tone: Tone = Tone.PLAIN
    spotlight: Spotlight | None = None
    actions: tuple[Action, ...] = ()
    formula: str = ""
    heading: bool = False
    plot: Plot | None = None
    backdrop: Spotlight | None = None  # stays on the canvas while the row's panel shows


@dataclass(frozen=True)
class Section:
    """A list that is worked out only while it is unfolded, and only as far as it is shown."""

    title: str
    rows: Callable[[], Iterable[Row]]
    empty: Row = field(default_factory=lambda: Row("None.", tone=Tone.MUTED))
    size: int = PAGE  # of its first page; 0 if it starts folded
    count: int | None = None  # of its rows, where that is known beforehand


Parts: TypeAlias = Iterable[Row | Section]


def page(
    build: Callable[[], Iterable[Row | Section]],
    limits: Mapping[str, int],
) -> list[Row]:
    """The rows to show. `limits` holds the user's choices, by section title. Early rows are reported as progress."""
    rows: list[Row] = []
    reported = time.monotonic()
    try:
        for part in build():
            rows += (
                [part] if isinstance(part, Row) else _section_rows(part, limits.get(part.title, part.size))
            )
            if time.monotonic() - reported > 0.15:
                progress.report(rows)
                reported = time.monotonic()
    except DagStudioError as error:
        rows.append(Row(str(error), tone=Tone.WARNING))
    return rows


def _section_rows(section: Section, limit: int) -> list[Row]:
    toggle = SetLimit("Fold" if limit else "Unfold", section.title, 0 if limit else section.size or PAGE)
    count = "" if section.count is None else f" ({section.count:,})"
    heading = Row(f"{'▾' if limit else '▸'} {section.title}{count}", actions=(toggle,), heading=True)
    if not limit:
        return [heading]
    try:
        rows = list(islice(section.rows(), limit + 1)) or [section.empty]
    except DagStudioError as error:
        rows = [Row(str(error), tone=Tone.MUTED)]
    if len(rows) > limit:
        rows[-1] = Row("", actions=(SetLimit("Show more", section.title, limit + max(PAGE, limit // 2)),))
    return [heading, *rows]
