"""Bounds as typed values."""

from dataclasses import dataclass, field
from typing import Literal

from dagstudio.estimation.bounds.limits import Range
from dagstudio.estimation.contrasts import Interval, Step
from dagstudio.project.question import Monotonic

Share = Literal["necessity", "sufficiency", "both"]
REFUTED_BELOW = 0.05


@dataclass(frozen=True)
class Assumptions:
    instruments: tuple[str, ...] = ()
    given: tuple[str, ...] = ()
    unconfounded: bool = False  # within levels of `given`
    estimated: bool = False  # The risk at each level is the estimate's.
    monotonic: Monotonic | None = None
    no_defiers: bool = False  # The instruments move nobody's exposure against the usual way.


@dataclass(frozen=True)
class Stage:
    """The bounds on the effect under some assumptions."""

    assumptions: Assumptions
    effect: Range
    sharp: bool


@dataclass(frozen=True)
class Test:
    """Of whether any model with these assumptions could give the data."""

    assumptions: Assumptions
    fits: bool  # the sample itself, with no allowance for chance
    p_value: float
    largest_sum: float  # of the instrument inequality, which allows at most 1

    @property
    def refuted(self) -> bool:
        return self.p_value < REFUTED_BELOW


@dataclass(frozen=True)
class Causation:
    """The probabilities of necessity, of sufficiency and of both. One that is about nobody is left out."""

    assumptions: Assumptions
    shares: dict[Share, Range]
    sharp: bool


@dataclass(frozen=True)
class Comparison:
    step: Step
    stages: list[Stage]  # Each assumes more than the one before, and none is refuted.
    means: tuple[Range, Range]  # at the reference level and at the other, by the last stage
    tests: list[Test]
    causation: Causation | None  # for a binary exposure and outcome


@dataclass(frozen=True)
class Bounds:
    outcome: str
    event: str | None  # the level whose risk is bounded; without it, the mean is
    possible: Interval  # the least and the greatest outcome that anyone is taken to have
    comparisons: list[Comparison]
    n: int
    dropped: int
    identified: bool  # by the diagram, from these columns
    among_selected: bool
    people: int | None = None  # if the weights were taken as counts
    gaps: dict[str, int] = field(default_factory=dict)  # the rows that lack each variable in use
    too_large: bool = False  # for intervals
    unusable: tuple[str, ...] = ()  # instruments that have too many levels, or whose covariates have
