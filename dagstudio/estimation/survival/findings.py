"""What a reader of an estimate over time should know."""

from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class FewEvents:
    count: int  # by the horizon
    exposure: str
    level: str | None  # None for a dose


@dataclass(frozen=True)
class FewFollowed:
    count: int  # at the horizon
    exposure: str
    level: str | None


@dataclass(frozen=True)
class RarelyFollowed:
    share: float  # of rows with under a 2% chance of not being censored before the horizon
    exposure: str
    level: str | None


TimeDoubt: TypeAlias = FewEvents | FewFollowed | RarelyFollowed
