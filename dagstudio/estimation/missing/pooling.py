"""One result from those of several imputations."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import exp, inf, isfinite, log

import numpy as np
from scipy.special import expit, logit, ndtri

from dagstudio import progress
from dagstudio.estimation.contrasts import Contrast, Interval, Ratio
from dagstudio.estimation.mediation.decomposition import Decomposition
from dagstudio.estimation.plan import Effects, Task
from dagstudio.estimation.survival.results import (
    Curve,
    HazardRatio,
    Measure,
    Survival,
    TimedContrast,
    risk_curve,
)
from dagstudio.graph import DataError
from dagstudio.stats.pooling import pooled
from dagstudio.tables.table import Floats

_NORMAL = float(ndtri(0.975))
Scale = tuple[Callable[[float], float], Callable[[float], float]]
_PLAIN: Scale = (float, float)


def _interval(
    parts: Sequence[tuple[float, Interval | None]], scale: Scale = _PLAIN
) -> tuple[float, Interval | None]:
    """Each error is read from its interval, which already allows for few rows or clusters."""
    there, back = scale
    values, intervals = [there(value) for value, _ in parts], [interval for _, interval in parts if interval]
    if len(intervals) < len(parts):
        return back(float(np.mean(values))), None
    errors = [(there(high) - there(low)) / 2 / _NORMAL for low, high in intervals]
    if not all(map(isfinite, errors)):
        return back(float(np.mean(values))), (back(-inf), back(inf))
    estimate, _, (low, high) = pooled(values, errors)
    return back(estimate), (back(low), back(high))


def _ratio(parts: Sequence[Ratio | None]) -> Ratio | None:
    known = [(one.estimate, one.ci) for one in parts if one]
    return (
        Ratio(*_interval(known, (log, lambda value: exp(min(value, 700)))))
        if len(known) == len(parts)
        else None
    )


def _contrast(parts: Sequence[Contrast]) -> Contrast:
    estimate, interval = _interval([(one.estimate, one.ci) for one in parts])
    errors = [one.std_error for one in parts if one.std_error is not None]
    error = pooled([one.estimate for one in parts], errors).std_error if errors else None
    ratios = _ratio([one.risk_ratio for one in parts]), _ratio([one.odds_ratio for one in parts])
    return Contrast(parts[0].change, estimate, error, interval, *ratios, influence=parts[0].influence)


def _decomposition(parts: Sequence[Decomposition]) -> Decomposition:
    return Decomposition(*map(_contrast, zip(*(vars(one).values() for one in parts), strict=True)))


def _mean(parts: Sequence[tuple[float, Interval]], is_risk: bool) -> tuple[float, Interval]:
    is_inside = is_risk and all(low > 0 and high < 1 for _, (low, high) in parts)
    interval = _interval(parts, (logit, lambda value: float(expit(value))) if is_inside else _PLAIN)[1]
    assert interval
    return float(np.mean([mean for mean, _ in parts])), interval


def _measure(parts: Sequence[Measure]) -> Measure:
    estimate, interval = _interval([(one.estimate, one.ci) for one in parts])
    assert interval
    error = pooled([one.estimate for one in parts], [one.std_error for one in parts]).std_error
    return Measure(estimate, error, interval)


def _timed_contrast(parts: Sequence[TimedContrast]) -> TimedContrast:
    hazard_ratio = None
    if ratio := _ratio([one.hazard_ratio for one in parts]):
        known = [one.hazard_ratio for one in parts if one.hazard_ratio]
        error = pooled([log(one.estimate) for one in known], [one.log_std_error for one in known]).std_error
        hazard_ratio = HazardRatio(ratio.estimate, ratio.ci, error)
    competing = [one.competing_risk for one in parts if one.competing_risk]
    means = _measure([one.restricted_mean for one in parts])
    return TimedContrast(means, hazard_ratio, _measure(competing) if competing else None)


def _curve(parts: Sequence[Curve], times: Sequence[list[float]]) -> Curve:
    def at_first_times(curves: Sequence[list[float]]) -> Floats:
        """An imputed subgroup has other rows each time, and so other steps."""
        steps = zip(times, curves, strict=True)
        return np.array([np.r_[0, values][np.searchsorted(own, times[0], "right")] for own, values in steps])

    risks, errors = (
        at_first_times([one.risks for one in parts]),
        at_first_times([one.std_errors for one in parts]),
    )
    points = [pooled(*point) for point in zip(risks.T, errors.T, strict=True)]
    mean = _measure([one.restricted_mean for one in parts])
    # The area under the curve shows how many standard errors an interval needs.
    reach = (mean.ci[1] - mean.estimate) / mean.std_error if mean.std_error else _NORMAL
    return risk_curve(
        parts[0].level, [one.estimate for one in points], [one.std_error for one in points], reach, mean
    )


def pooled_survival(results: Sequence[Survival]) -> Survival:
    """The counts are those of the first imputation."""
    times = [one.times for one in results]
    return replace(
        results[0],
        contrasts=[_timed_contrast(parts) for parts in zip(*(one.contrasts for one in results), strict=True)],
        curves=[_curve(parts, times) for parts in zip(*(one.curves for one in results), strict=True)],
    )


def run_all(tasks: Sequence[Task], share_learners: bool = True) -> Effects:
    """The numbers are pooled. The diagnostics are those of the first imputation."""
    first = tasks[0].run()
    if len(tasks) == 1:
        return first
    learning = first.learning if share_learners else None
    results = [first]
    for task in progress.counting("Estimating in each imputation", tasks[1:]):
        with progress.heard_by(None):
            found = replace(task, learning=learning).run()
        if [one.change for one in found.contrasts] != [one.change for one in first.contrasts]:
            raise DataError(f"Some level of “{task.plan.exposures[0]}” occurs in some imputations only.")
        # Only the numbers are kept, as the models of a long table are large.
        numbers = Effects(found.contrasts, means=found.arm_means, decompositions=found.decompositions)
        results.append(replace(numbers, survival=found.survival, courses=found.courses))
    is_risk = tasks[0].outcome.kind == "binary"
    courses = []
    for parts in zip(*(one.courses for one in results), strict=True):
        mean, interval = _mean([(one.mean, one.ci) for one in parts], is_risk)
        courses.append(replace(parts[0], mean=mean, ci=interval))
    return replace(
        first,
        contrasts=[_contrast(parts) for parts in zip(*(one.contrasts for one in results), strict=True)],
        means={level: _mean([one.arm_means[level] for one in results], is_risk) for level in first.arm_means},
        survival=pooled_survival([one.survival for one in results if one.survival])
        if first.survival
        else None,
        courses=tuple(courses),
        decompositions=[
            _decomposition(parts) for parts in zip(*(one.decompositions for one in results), strict=True)
        ],
        of_first_imputation=first,
    )
