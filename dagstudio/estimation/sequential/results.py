"""What the estimators of formulas find, besides the contrasts."""

from dataclasses import dataclass
from typing import TypeAlias

from dagstudio.estimation.contrasts import Interval
from dagstudio.project.settings import Pair
from dagstudio.tables.table import Floats

_ENOUGH_FOLLOWERS = 20
_UNLIKELY_SHARE = 0.02


@dataclass(frozen=True, eq=False)
class Followed:
    """One time of one sequence."""

    exposure: str
    level: str
    rows: int  # that have followed the sequence up to and including this time, and are seen again
    effective_rows: float  # what those are worth once weighted
    chances: Floats  # of this level, in the rows that had followed the sequence until now
    unlikely: float  # the share of the population with under a 1% chance of it

    @property
    def is_unlikely(self) -> bool:
        return self.unlikely > _UNLIKELY_SHARE

    @property
    def is_poor(self) -> bool:
        return self.is_unlikely or self.effective_rows < _ENOUGH_FOLLOWERS


@dataclass(frozen=True)
class Course:
    """A level for every exposure, and the mean outcome if everyone had had them."""

    levels: tuple[Pair, ...]
    mean: float
    ci: Interval
    times: tuple[Followed, ...]  # of its discrete exposures


@dataclass(frozen=True)
class DroppedOut:
    counts: tuple[tuple[str, int], ...]  # the first variable that rows lack, and how many they are
    aftermath: tuple[str, ...] = ()  # what else may explain a lost outcome


@dataclass(frozen=True)
class HeldOnCurve:
    """No row has exactly the value that these are set to."""

    variables: tuple[str, ...]


@dataclass(frozen=True)
class DosesAtMeans:
    exposures: tuple[str, ...]


@dataclass(frozen=True)
class UnlikelyStep:
    exposure: str
    level: str
    share: float


@dataclass(frozen=True)
class FewFollowers:
    exposure: str
    level: str
    effective_rows: float


@dataclass(frozen=True)
class DecidedDose:
    exposure: str


SequenceRemark: TypeAlias = DroppedOut | HeldOnCurve | DosesAtMeans
SequenceDoubt: TypeAlias = UnlikelyStep | FewFollowers | DecidedDose
