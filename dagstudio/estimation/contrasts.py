"""What is compared with what, and the numbers that come of it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from dagstudio.graph import DataError
from dagstudio.project.settings import Pair
from dagstudio.tables.table import Column, Floats

Interval = tuple[float, float]


class Quantity(NamedTuple):
    """A number, with what each row adds to it. The sum of the squares of that is its sandwich variance."""

    value: float
    influence: Floats

    def minus(self, other: "Quantity", divisor: float = 1.0) -> "Quantity":
        return Quantity((self.value - other.value) / divisor, (self.influence - other.influence) / divisor)


def corrected_mean(target: Floats, predictions: Floats, *corrections: tuple[Floats, Floats]) -> Quantity:
    """The mean prediction, plus the weighted residuals of each model that it rests on."""
    mean = float(target @ predictions)
    influence = target * (predictions - mean)
    for weights, residuals in corrections:
        shift = float(weights @ residuals)
        mean, influence = mean + shift, influence + weights * (residuals - shift * weights.sum())
    return Quantity(mean, influence)


@dataclass(frozen=True)
class Step:
    """A change in one exposure: from `reference` to `level` or, with neither, by one unit."""

    exposure: str
    level: str | None = None
    reference: str | None = None
    in_levels: bool = False  # The unit is one of its ordered levels.


@dataclass(frozen=True)
class Change:
    steps: tuple[Step, ...]
    held: tuple[Pair, ...] = ()  # mediators, and the levels that they are held at


@dataclass(frozen=True)
class Ratio:
    estimate: float
    ci: Interval | None


@dataclass(frozen=True)
class Contrast:
    change: Change
    estimate: float
    std_error: float | None = None
    ci: Interval | None = None
    risk_ratio: Ratio | None = None
    odds_ratio: Ratio | None = None
    pieces: tuple[Interval, ...] = ()  # of a confidence set that is not one interval; `ci` then spans them
    influence: Floats | None = field(default=None, compare=False, repr=False)


def exposure_levels(column: Column, reference: str | None) -> list[float] | None:
    """The reference first. None for an exposure whose effect is per unit."""
    if column.kind == "continuous" and reference is not None:
        raise DataError(f"“{column.name}” is continuous, so it has no reference level.")
    if not column.is_factor and reference is None:
        return None
    first = column.baseline if reference is None else column.value_of(reference)
    return [float(level) for level in sorted(column.levels, key=lambda level: level != first)]


def event_level(column: Column, event: str | None) -> float:
    if event is not None:
        return column.value_of(event)
    return float(column.levels[column.levels != column.baseline][-1])


def steps_of(column: Column, levels: list[float] | None) -> list[Step]:
    if levels is None:
        return [Step(column.name, in_levels=column.is_text)]
    return [Step(column.name, column.level_name(level), column.level_name(levels[0])) for level in levels[1:]]
