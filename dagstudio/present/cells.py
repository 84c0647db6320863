"""What the cells and columns of a panel's table can hold."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from dagstudio.causal.path import Path
from dagstudio.drawing.plot import Plot, Series
from dagstudio.present.words import Words


@dataclass(frozen=True)
class Chain:
    """A path on one line. `arrows[i]` stands between `names[i]` and `names[i + 1]`."""

    names: tuple[str, ...]
    arrows: tuple[str, ...]
    marked: frozenset[int]  # the places of the deciding nodes

    @staticmethod
    def of(path: Path, words: Words, deciding: Iterable[str]) -> "Chain":
        marked = frozenset(map(path.nodes.index, deciding))
        nameless = Words(dict.fromkeys(path.nodes, ""))
        return Chain(
            tuple(map(words.name, path.nodes)), tuple(nameless.path(path, len(path.nodes)).split()), marked
        )

    def __str__(self) -> str:
        names = [f"[{name}]" if place in self.marked else name for place, name in enumerate(self.names)]
        steps = (f"{arrow} {name}" for arrow, name in zip(self.arrows, names[1:], strict=True))
        return " ".join([names[0], *steps])


class Whisker(NamedTuple):
    """A line of a forest plot."""

    estimate: float
    interval: tuple[float, float] | None = None
    up_to: float | None = None  # With this, `estimate` is a lower bound, and the two are drawn as a bar.


Cell: TypeAlias = str | Chain | Whisker


@dataclass(frozen=True)
class Column:
    """The first column of a table takes whatever room the others leave."""

    title: str
    kind: Literal["text", "number", "mark", "forest"] = "text"
    stressed: bool = False
    span: tuple[float, float] = (0.0, 1.0)  # of a forest's axis
    truth: float | None = None  # gets a line through the forest, as `null` does
    null: float = 0.0  # no effect, which for a ratio is 1


def forest_column(whiskers: Iterable[Whisker], truth: float | None = None, null: float = 0.0) -> Column:
    """Its axis takes in no effect, the truth and every estimate."""
    lines = list(whiskers)
    estimates = [line.estimate for line in lines]
    intervals = [line.interval or (line.estimate, line.estimate) for line in lines]
    series = [
        Series(
            "points", estimates, [], low=[low for low, _ in intervals], high=[high for _, high in intervals]
        ),
        Series("dashes", [null, null if truth is None else truth], []),
    ]
    return Column("", "forest", span=Plot("", "", "", series).ranges()[0], truth=truth, null=null)


def spreadsheet_titles(columns: Sequence[Column]) -> list[str]:
    titles = []
    for column in columns:
        titles += ["Value", "Lower", "Upper"] if column.kind == "forest" else [column.title]
    return titles


def spreadsheet_cells(columns: Sequence[Column], cells: Sequence[Cell]) -> list[str]:
    """A forest's line becomes three numbers that can be calculated with."""
    texts = []
    for column, cell in zip(columns, cells, strict=True):
        if column.kind == "forest":
            values = [cell.estimate, *(cell.interval or ())] if isinstance(cell, Whisker) else []
            texts += [f"{value:.6g}" for value in values] + [""] * (3 - len(values))
            if isinstance(cell, Whisker) and cell.up_to is not None:
                texts[-3] = ""  # Bounds have no one value.
        else:
            texts.append(str(cell))
    return texts
