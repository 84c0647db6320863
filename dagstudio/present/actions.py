"""What can be done from a row: an edit, a view, a copy, or a request that only the window can serve."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import TypeAlias

from dagstudio.drawing.plot import Plot
from dagstudio.graph import Graph
from dagstudio.present.spotlight import Spotlight
from dagstudio.project import Document, edits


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
    draw: Callable[[Document], Document] | None = (
        None  # for a graph that has nodes of its own to label and place
    )

    def in_place_of(self, document: Document) -> Document:
        return self.draw(document) if self.draw else edits.with_graph(document, self.graph)


@dataclass(frozen=True)
class Copy:
    label: str
    text: str


class MenuItem(StrEnum):
    """The values are keys in the window's table of commands."""

    OPEN_DATA = "open_data"
    RELINK_DATA = "relink_data"
    VIEW_DATA = "view_data"
    EXPORT_DATA = "export_data"
    SIMULATE = "simulate"
    COEFFICIENTS = "coefficients"
    UNROLL = "unroll"
    LEAVE_VIEW = "leave_view"
    DATA_PANEL = "data"
    CONFOUND_LOOSE = "confound_loose"
    ASK = "ask"
    DISCOVER_PANEL = "discover"
    KNOWLEDGE = "knowledge"
    GROUP_BY_TIER = "group_by_tier"
    IDENTIFY_PANEL = "identify"
    DUPLICATE_VERSION = "duplicate_version"
    COMPARE_FILE = "compare_file"


@dataclass(frozen=True)
class Choose:
    label: str
    item: MenuItem


@dataclass(frozen=True)
class ExportPlot:
    label: str
    plot: Plot


@dataclass(frozen=True)
class AddColumns:
    label: str
    columns: tuple[str, ...]


@dataclass(frozen=True)
class FitDiagram:
    """Unless the user is in the middle of something."""

    label: str = ""


@dataclass(frozen=True)
class ReloadData:
    label: str


@dataclass(frozen=True)
class SetLimit:
    label: str
    section: str
    rows: int


@dataclass(frozen=True)
class CopyTable:
    label: str
    section: str


@dataclass(frozen=True)
class Refresh:
    label: str


@dataclass(frozen=True)
class SelectRow:
    """It does no more than a click on the row does."""

    label: str


@dataclass(frozen=True)
class OpenRun:
    label: str
    place: int


@dataclass(frozen=True)
class TestDirection:
    label: str
    pair: tuple[str, str]


@dataclass(frozen=True)
class SweepLevels:
    label: str


@dataclass(frozen=True)
class RunEachSearch:
    label: str


@dataclass(frozen=True)
class RunSearch:
    label: str
    with_stability: bool = False


WindowRequest: TypeAlias = Copy | Choose | ExportPlot | AddColumns | FitDiagram | ReloadData
PanelRequest: TypeAlias = (
    SetLimit
    | CopyTable
    | Refresh
    | SelectRow
    | OpenRun
    | TestDirection
    | SweepLevels
    | RunEachSearch
    | RunSearch
)
Action: TypeAlias = Edit | Show | WindowRequest | PanelRequest
