"""What a reader should know of how gaps were dealt with."""

from dataclasses import dataclass
from typing import TypeAlias

from dagstudio.causal.missingness import Recovery
from dagstudio.graph import Graph, QuestionError


@dataclass(eq=False)
class NotRecovered(QuestionError):
    recovery: Recovery
    graph: Graph


@dataclass(frozen=True)
class Imputed:
    variables: tuple[str, ...]
    imputations: int
    helpers: tuple[str, ...]  # that the estimate itself does not use


@dataclass(frozen=True)
class Reweighted:
    variables: tuple[str, ...]
    given: tuple[str, ...]
    is_doubly_robust: bool


@dataclass(frozen=True)
class AssumedAtRandom:
    variables: tuple[str, ...]


@dataclass(frozen=True)
class CompleteRowsSuffice:
    variables: tuple[str, ...]


@dataclass(frozen=True)
class AmongRecorded:
    """The effect is that among the rows that have these."""

    variables: tuple[str, ...]


@dataclass(frozen=True)
class MostlyMissing:
    variable: str
    share: float
    level: str | None = None  # of the exposure, if it is so in that arm only


@dataclass(frozen=True)
class RarelyRecorded:
    variables: tuple[str, ...]
    share: float  # of rows with under a 2% chance of having them


@dataclass(frozen=True)
class Unclustered:
    """These rows have no cluster, and each counts as one."""

    column: str
    rows: int


@dataclass(frozen=True)
class BlanksTakenAsEvents:
    """These rows end before the horizon with no status, and all others that do had an event."""

    rows: int


@dataclass(frozen=True)
class TooFewToFill:
    """Only the complete rows are used, as there are too few of them to learn about the others from."""


@dataclass(frozen=True)
class TooManyToFill:
    """Only the complete rows are used, as this variable has gaps and more categories than can be imputed."""

    variable: str


@dataclass(frozen=True)
class ClustersLack:
    """It is a property of the cluster, and so few clusters have it that it is imputed row by row."""

    variable: str


@dataclass(frozen=True)
class CompleteRowsMislead:
    """They were asked for, and the diagram does not justify them."""


GapRemark: TypeAlias = Imputed | Reweighted | AssumedAtRandom | CompleteRowsSuffice
GapDoubt: TypeAlias = (
    AmongRecorded
    | MostlyMissing
    | RarelyRecorded
    | TooFewToFill
    | TooManyToFill
    | ClustersLack
    | CompleteRowsMislead
    | Unclustered
    | BlanksTakenAsEvents
)
