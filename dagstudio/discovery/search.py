"""What a search is given, and its row in the table of searches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dagstudio.discovery import gaps
from dagstudio.discovery.constraints import Constraints
from dagstudio.discovery.experiments import Experiments, class_of
from dagstudio.discovery.result import SearchResult, links_of
from dagstudio.discovery.testing import independence_test
from dagstudio.graph import NodeSet, members
from dagstudio.project.settings import ColumnKind, DiscoverySettings, ScoreName
from dagstudio.stats.testing import Test
from dagstudio.tables.table import Column


class Drawn(NamedTuple):
    """A diagram to start from, with a set for each column."""

    parents: Sequence[NodeSet]  # also through variables that are not searched
    arrows: Sequence[NodeSet]  # those of the parents whose arrows can be removed or reversed
    confounded: Sequence[NodeSet]


@dataclass(frozen=True)
class Problem:
    """The columns vary, and the settings have every default decided but the order search's score."""

    columns: Sequence[Column]
    filled: Sequence[Column]  # the same without gaps, for a search that uses a score
    settings: DiscoverySettings
    constraints: Constraints
    experiments: Experiments | None = None
    drawn: Drawn | None = None
    # Is offered a way to get a better graph, and says whether it took it. It may decline one that can wait.
    improved: Callable[[Callable[[], SearchResult], bool], bool] | None = None
    is_resample: bool = False  # Only the edges are wanted.
    adds_curves: bool = False  # to the graph of its score, as the search of all the rows did

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def left_alone(self) -> list[NDArray[np.bool_] | None]:
        return [self.experiments.left_alone(name) if self.experiments else None for name in self.names]

    @property
    def targets(self) -> set[NodeSet]:
        return self.experiments.target_sets(self.names) if self.experiments else set()

    def test(self) -> Test:
        assert self.settings.test
        return independence_test(self.settings.test, self.columns, self.settings.seed)

    def supported(self, parents: Sequence[NodeSet], score: ScoreName | None) -> list[NodeSet]:
        """Without the arrows that only the filling of gaps has made."""
        kept = list(parents)
        if self.filled is self.columns:
            return kept
        for node, mask in enumerate(self.left_alone):
            rows = np.arange(len(self.columns[node].values)) if mask is None else np.flatnonzero(mask)
            while kept[node]:
                family = [*members(kept[node]), node]
                has_gap = np.isnan([self.columns[one].values[rows] for one in family]).any(0)
                place = gaps.unsupported([self.filled[one] for one in family], rows, rows[~has_gap], score)
                if place is None or self.constraints.requires(family[place], node):
                    break
                kept[node] ^= 1 << family[place]
        return kept

    def result(self, parents: Sequence[NodeSet]) -> SearchResult:
        """The class of a DAG."""
        return SearchResult(links_of(class_of(self.names, parents, self.targets, self.constraints)))


@dataclass(frozen=True)
class Search:
    """Menus, help, refusals and the report come from it."""

    name: str  # on the command line and in saved documents
    title: str
    citation: str
    assumptions: str
    run: Callable[[Problem], SearchResult]
    takes_test: bool = False
    scores: tuple[ScoreName, ...] = ()  # those that it can take
    takes_knowledge: bool = False
    takes_experiments: bool = False
    takes_a_start: bool = False
    searches_orders: bool = False  # It picks its own score and test, and restarts.
    needs_complete_rows: bool = False
    allows_hidden_causes: bool = False
    unfit_kinds: tuple[ColumnKind, ...] = ()
    slowness: int = 1  # its time for each cell of the table, against a regression's
    place: int = 100  # in menus
