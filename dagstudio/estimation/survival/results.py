"""What an estimate over time gives beside its difference in risk."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import exp, inf, log

import numpy as np
from scipy.special import expit, logit

from dagstudio.estimation.contrasts import Contrast, Interval, Ratio
from dagstudio.stats.pooling import pooled
from dagstudio.tables.table import Floats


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


def pooled_survival(results: Sequence[Survival], freedom: float = inf) -> Survival:
    """Of the imputations of one sample, by Rubin's rules. The counts are those of the first."""

    def measure(parts: Sequence[Measure]) -> Measure:
        return Measure(*pooled([one.estimate for one in parts], [one.std_error for one in parts], freedom))

    def contrast(parts: Sequence[TimedContrast]) -> TimedContrast:
        ratios = [one.hazard_ratio for one in parts if one.hazard_ratio]
        competing = [one.competing_risk for one in parts if one.competing_risk]
        ratio = None
        if len(ratios) == len(parts):
            logarithms = [log(one.estimate) for one in ratios]
            ratio = hazard_ratio(*pooled(logarithms, [one.log_std_error for one in ratios], freedom))
        means = measure([one.restricted_mean for one in parts])
        return TimedContrast(means, ratio, measure(competing) if competing else None)

    def at_first_times(curves: Sequence[list[float]]) -> Floats:
        """An imputed subgroup has other rows each time, and so other steps."""
        return np.array(
            [
                np.r_[0, values][np.searchsorted(one.times, results[0].times, "right")]
                for one, values in zip(results, curves, strict=True)
            ]
        )

    def curve(parts: Sequence[Curve]) -> Curve:
        risks = at_first_times([one.risks for one in parts])
        errors = at_first_times([one.std_errors for one in parts])
        points = [pooled(*point, freedom) for point in zip(risks.T, errors.T, strict=True)]
        last = points[-1]
        reach = (last.ci[1] - last.estimate) / last.std_error if last.std_error else 0.0
        mean = measure([one.restricted_mean for one in parts])
        return risk_curve(
            parts[0].level, [one.estimate for one in points], [one.std_error for one in points], reach, mean
        )

    return replace(
        results[0],
        contrasts=[contrast(parts) for parts in zip(*(one.contrasts for one in results), strict=True)],
        curves=[curve(parts) for parts in zip(*(one.curves for one in results), strict=True)],
    )
