"""An explanation as data: rows of text, what each points at, and what can be done from it."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from dagstudio import progress
from dagstudio.causal.path import Path
from dagstudio.drawing.plot import Plot
from dagstudio.graph import DagStudioError, Edge, Graph
from dagstudio.project import Document, edits

PAGE = 20


class Tone(StrEnum):
    """The value is the sign that goes with the colour."""

    PLAIN = ""
    GOOD = "✓"
    BAD = "✕"
    IMPOSSIBLE = "⊘"
    WARNING = "!"
    MUTED = "·"


class Stroke(NamedTuple):
    """An edge drawn in a way of its own, with a sign that repeats what its colour says."""

    edge: Edge
    tone: Tone
    sign: str = ""
    width: float = 2.4
    dotted: bool = False


@dataclass(frozen=True)
class Spotlight:
    """What to light up on the canvas. Edges that the graph lacks are drawn as ghosts."""

    nodes: frozenset[str] = frozenset()
    edges: frozenset[Edge] = frozenset()
    ringed: frozenset[str] = frozenset()
    tone: Tone = Tone.PLAIN
    strokes: tuple[Stroke, ...] = ()
    replaces: bool = False  # The strokes stand for the drawn edges, which all but vanish.

    @staticmethod
    def on(
        nodes: Iterable[str] = (),
        edges: Iterable[Edge] = (),
        ringed: Iterable[str] = (),
        tone: Tone = Tone.PLAIN,
    ) -> "Spotlight":
        links, rings = frozenset(edges), frozenset(ringed)
        ends = (end for edge in links for end in (edge.tail, edge.head))
        return Spotlight(rings.union(nodes, ends), links, rings, tone)

    @staticmethod
    def on_path(path: Path, tone: Tone) -> "Spotlight":
        return Spotlight.on(path.nodes, path.edges, (j.opened_by or j.node for j in path.deciders), tone)


@dataclass(frozen=True)
class Edit:
    label: str
    change: Callable[[Document], Document]

    @staticmethod
    def adjusting(names: Iterable[str], label: str = "Apply") -> "Edit":
        return Edit(label, partial(edits.adjust_for, names=tuple(names)))


@dataclass(frozen=True)
class Show:
    """Puts another graph on the canvas for a while, with the same positions."""

    label: str
    graph: Graph
    caption: str
    spotlight: Spotlight | None = None
    adoptable: bool = False  # It would make sense as the user's own diagram.


@dataclass(frozen=True)
class Copy:
    label: str
    text: str


@dataclass(frozen=True)
class Request:
    """Something that only the window can do, such as `command` from its menus or `limit` for a list."""

    label: str
    kind: str
    value: Any = None


Action: TypeAlias = Edit | Show | Copy | Request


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
    toggle = Request(
        "Fold" if limit else "Unfold", "limit", (section.title, 0 if limit else section.size or PAGE)
    )
    heading = Row(f"{'▾' if limit else '▸'} {section.title}", actions=(toggle,), heading=True)
    if not limit:
        return [heading]
    try:
        rows = list(islice(section.rows(), limit + 1)) or [section.empty]
    except DagStudioError as error:
        rows = [Row(str(error), tone=Tone.MUTED)]
    if len(rows) > limit:
        rows[-1] = Row(
            "", actions=(Request("Show more", "limit", (section.title, limit + max(PAGE, limit // 2))),)
        )
    return [heading, *rows]
