"""The records that some keys of `analyze` hold."""

from dataclasses import dataclass

from dagstudio.causal.expression import Expression
from dagstudio.causal.path import Path
from dagstudio.graph import Edge


@dataclass(frozen=True)
class Formula:
    text: str
    latex: str
    expression: Expression

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> str:
        return self.text


@dataclass(frozen=True)
class Selection:
    recovered: str  # "population", "strata" or "none"
    sets: list[list[str]]  # minimal for the effect among the selected


@dataclass(frozen=True)
class WayPastGaps:
    method: str  # "complete_rows", "weighting" or "imputation"
    population: str  # "everyone" or "complete_rows"
    adjusted: list[str]
    needs: list[str]  # what the weights or the imputation must draw on
    steps: str


@dataclass(frozen=True)
class Missingness:
    recovered: str  # "everyone", "complete_rows" or "none", by the best way
    impossible: bool  # It is proved that no method gives the effect for everyone.
    incomplete: list[str]
    ways: list[WayPastGaps]
    blame: Path | None


@dataclass(frozen=True)
class CovariateDoor:
    mediators: list[str]
    given: list[str]


@dataclass(frozen=True)
class TimeSet:
    exposure: str
    adds: list[str]  # to the earlier exposures and their sets


@dataclass(frozen=True)
class Hedge:
    nodes: list[str]
    root: list[str]
    measure: list[list[str | Edge]]


@dataclass(frozen=True)
class Screening:
    variable: str
    given: list[str]
    independent_of: list[str]
