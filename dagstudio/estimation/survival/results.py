"""What an estimate over time gives beside its difference in risk."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp

import numpy as np
from scipy.special import expit, logit

from dagstudio.estimation.contrasts import Contrast, Interval, Ratio


@dataclass(frozen=True)
class Measure:
    estimate: float
    std_error: float
    ci: Interval

    @staticmethod
    def of(contrast: Contrast) -> "Measure":
        assert contrast.std_error is not None
        assert contrast.ci
        return Measure(contrast.estimate, contrast.std_error, contrast.ci)


@dataclass(frozen=True)
class HazardRatio(Ratio):
    log_std_error: float


@dataclass(frozen=True)
class TimedContrast:
    """It goes with the contrast at the same place. There is no hazard ratio where it would be 0 or infinite."""

    restricted_mean: Measure
    hazard_ratio: HazardRatio | None
    competing_risk: Measure | None  # the difference in the risk of the other events


@dataclass(frozen=True)
class Curve:
    """An arm's adjusted risk at each of the `times` of its `Survival`."""

    level: str
    risks: list[float]
    std_errors: list[float]
    low: list[float]
    high: list[float]
    restricted_mean: Measure


@dataclass(frozen=True)
class ArmCounts:
    """As observed. The events and the censoring are those before or at the horizon."""

    level: str
    at_risk: list[int]  # at each of the `ticks`
    events: int
    competing: int
    censored: int
    risk: float  # by Aalen and Johansen's estimator, with any survey weights


@dataclass(frozen=True)
class Survival:
    horizon: float
    has_competing: bool
    contrasts: list[TimedContrast]
    times: list[float]
    curves: list[Curve]  # none for a dose
    ticks: list[float]
    counts: list[ArmCounts]
    censoring_helpers: tuple[str, ...] = ()  # what may explain censoring, besides the exposure and the set


def risk_curve(
    level: str, risks: Sequence[float], errors: Sequence[float], reach: float, mean: Measure
) -> Curve:
    """Its band is `reach` standard errors wide on the scale of the log odds, and so stays between 0 and 1."""
    values = np.array(risks)
    inside = values.clip(1e-9, 1 - 1e-9)
    # Close to 0 or 1, that scale would stretch the band over everything.
    margins = np.minimum(reach * np.array(errors) / (inside * (1 - inside)), 3.0)
    low = np.minimum(expit(logit(inside) - margins), values)
    high = np.maximum(
        expit(logit(inside) + margins), np.minimum(values + reach * np.array(errors) * (margins == 3), 1)
    )
    return Curve(level, list(risks), list(errors), low.tolist(), high.tolist(), mean)


def hazard_ratio(logarithm: float, error: float, interval: Interval) -> HazardRatio:
    return HazardRatio(exp(logarithm), (exp(interval[0]), exp(interval[1])), error)
