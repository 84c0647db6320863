"""What a search is given, and its row in the table of searches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from dagstudio.discovery.constraints import Constraints
from dagstudio.discovery.result import SearchResult
from dagstudio.discovery.scores import SCORES, Score
from dagstudio.project.settings import ColumnKind, DiscoverySettings
from dagstudio.stats.independence import TESTS
from dagstudio.stats.testing import Test
from dagstudio.tables.table import Column


@dataclass(frozen=True)
class Problem:
    """The columns are complete and vary, and the settings have every default decided."""

    columns: Sequence[Column]
    settings: DiscoverySettings
    constraints: Constraints

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def test(self) -> Test:
        assert self.settings.test
        return TESTS[self.settings.test](self.columns, self.settings.seed)

    def score(self) -> Score:
        assert self.settings.score
        return SCORES[self.settings.score](self.columns)


@dataclass(frozen=True)
class Search:
    """Menus, help, refusals and the report come from it."""

    name: str  # on the command line and in saved documents
    title: str
    citation: str
    assumptions: str
    run: Callable[[Problem], SearchResult]
    uses: Literal["test", "score"] | None
    takes_knowledge: bool = False
    unfit_kinds: tuple[ColumnKind, ...] = ()
    slowness: int = 1  # its time for each cell of the table, against a regression's
    place: int = 100  # in menus
