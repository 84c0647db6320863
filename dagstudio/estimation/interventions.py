"""The values that a formula is evaluated at, and how its means there become contrasts."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import product
from math import exp, prod

import numpy as np

from dagstudio.estimation.adjustment import outcome_family
from dagstudio.estimation.contrasts import Change, Contrast, Ratio, exposure_levels, steps_of
from dagstudio.estimation.plan import Task
from dagstudio.graph import DataError
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Column, Floats

_KNOTS = (0.02, 0.2, 0.5, 0.8, 0.98)  # the quantiles of a dose at which its curve is evaluated
Summary = Callable[[Floats], tuple[float, float | None]]  # from replicates to an estimate and its error


class Interventions:
    """The reference comes first. They are fixed on the whole sample, and then tried on parts and resamples too."""

    def __init__(self, task: Task) -> None:
        sample, plan = task.sample, task.plan
        outcome_family(sample, plan.outcome, task.settings)  # It refuses an outcome that has no mean.
        columns = [sample.columns[name] for name in plan.exposures]
        joint = len(columns) > 1
        levels = [exposure_levels(column, None if joint else task.estimand.reference) for column in columns]
        if joint and any(own and len(own) > 2 for own in levels):
            raise DataError("In a joint intervention, each exposure must be binary or numeric.")
        self._mixing: Floats | None = None  # That of one dose depends on the rows.
        if joint:
            values = [
                own or _low_and_high(sample, column) for column, own in zip(columns, levels, strict=True)
            ]
            settings, self._mixing = _one_unit_each(columns, values)
        elif levels[0]:
            settings, self._mixing = [(level,) for level in levels[0]], np.eye(len(levels[0]))
        else:
            self._knots = _knots(columns[0])
            settings = [(float(knot),) for knot in self._knots]
        held = {name: sample.columns[name].value_of(value) for name, value in task.estimand.hold}
        self.names = [*plan.exposures, *held]
        self._settings = [dict(zip(plan.exposures, setting, strict=True)) | held for setting in settings]
        held_levels = tuple((name, sample.columns[name].level_name(value)) for name, value in held.items())
        self._changes = [
            Change(steps, held_levels) for steps in zip(*map(steps_of, columns, levels), strict=True)
        ]
        self._has_ratios = all(levels) and task.outcome.kind == "binary"

    def means(self, mean_under: Callable[[Mapping[str, float]], float], sample: Sample) -> Floats:
        """For one dose, they are zero and the average slope."""
        mixing = self._mixing
        if mixing is None:
            slope = _average_slope(self._knots, sample.columns[self.names[0]].values, sample.weights)
            mixing = np.array([0 * slope, slope])
        return np.asarray(mixing @ [mean_under(setting) for setting in self._settings])

    def contrasts(self, table: Floats, summary: Summary, critical: float) -> list[Contrast]:
        """`table` has the `means` of one replicate in each row."""

        def compared(values: Floats, place: int) -> tuple[float, float | None, tuple[float, float] | None]:
            value, error = summary(values[:, place] - values[:, 0])
            return (
                value,
                error,
                None if error is None else (value - critical * error, value + critical * error),
            )

        def ratio(values: Floats, place: int) -> Ratio:
            value, _, interval = compared(np.log(values), place)
            return Ratio(exp(value), interval and (exp(interval[0]), exp(interval[1])))

        contrasts = []
        for place, change in enumerate(self._changes, 1):
            contrast = Contrast(change, *compared(table, place))
            if self._has_ratios and np.all((table > 0) & (table < 1)):
                contrast = replace(
                    contrast, risk_ratio=ratio(table, place), odds_ratio=ratio(table / (1 - table), place)
                )
            contrasts.append(contrast)
        return contrasts


def _knots(dose: Column) -> Floats:
    knots = dose.levels if dose.discrete else np.unique(np.quantile(dose.values, _KNOTS))
    return knots if len(knots) > 1 else dose.levels[[0, -1]]


def _average_slope(knots: Floats, doses: Floats, weights: Floats) -> Floats:
    """What turns a curve's values at the knots into its mean slope at these doses. Past the ends it is a parabola."""
    from scipy.interpolate import CubicSpline

    spline, inside = CubicSpline(knots, np.eye(len(knots))), doses.clip(knots[0], knots[-1])
    slopes = spline(inside, 1) + spline(inside, 2) * (doses - inside)[:, None]
    return np.asarray(weights @ slopes / weights.sum())


def _one_unit_each(
    columns: list[Column], values: list[list[float]]
) -> tuple[list[tuple[float, ...]], Floats]:
    """The settings to try, and how their means mix into those before and after the move.

    Where a dose's levels span twenty units, one unit is a twentieth of the way from the lowest to the highest.
    """
    ways = []
    for column, (low, high) in zip(columns, values, strict=True):
        share = 1 / (high - low) if column.kind == "ordinal" and not column.is_text else 1.0
        ways.append([(high, 1.0)] if share == 1 else [(low, 1 - share), (high, share)])
    corners = list(product(*ways))
    settings = [tuple(low for low, _ in values), *(tuple(value for value, _ in corner) for corner in corners)]
    after = [0.0, *(prod(share for _, share in corner) for corner in corners)]
    return settings, np.array([np.eye(len(settings))[0], after])


def _low_and_high(sample: Sample, column: Column) -> list[float]:
    """Of an exposure whose effect is per unit. Several move together by one step or unit each."""
    if column.discrete:
        return [float(column.levels[0]), float(column.levels[1 if column.is_text else -1])]
    return [sample.mean(column.values) + side / 2 for side in (-1, 1)]
