"""An identifying formula, evaluated on the table of discrete variables or by fitted models, with a bootstrap."""

from dataclasses import replace
from itertools import product
from math import exp, prod

import numpy as np

from dagstudio.estimation import tabulated
from dagstudio.estimation.adjustment import outcome_family
from dagstudio.estimation.contrasts import Change, Contrast, Ratio, exposure_levels, steps_of
from dagstudio.estimation.findings import Finding, FormulaEvaluated, RareValues
from dagstudio.estimation.modelled import PARTICLES, Modelled
from dagstudio.estimation.plan import Effects, Estimator, Task
from dagstudio.graph import DataError
from dagstudio.stats.resampling import resample
from dagstudio.stats.sample import MIN_ROWS, Sample
from dagstudio.tables.table import Column, Floats


class _Interventions:
    """The values to compare, the reference first. They are fixed on the whole sample, and then tried on resamples too."""

    def __init__(self, task: Task) -> None:
        sample, plan = task.sample, task.plan
        assert plan.formula is not None
        self._task = task
        self._formula = plan.formula
        self.on_table = tabulated.applies(sample, plan.formula, plan.outcome)
        self.findings: list[Finding] = [FormulaEvaluated(self.on_table)]
        outcome_family(sample, plan.outcome, task.settings)  # It refuses an outcome that has no mean.
        columns = [sample.columns[name] for name in plan.exposures]
        joint = len(columns) > 1
        levels = [exposure_levels(column, None if joint else task.estimand.reference) for column in columns]
        if joint and any(own and len(own) > 2 for own in levels):
            raise DataError("In a joint intervention, each exposure must be binary or numeric.")
        values = [
            own or _low_and_high(sample, column, joint) for column, own in zip(columns, levels, strict=True)
        ]
        self.divisor = 1.0 if joint or levels[0] else values[0][1] - values[0][0]
        held = {name: sample.columns[name].value_of(value) for name, value in task.estimand.hold}
        settings, self._mixing = _one_unit_each(columns, values) if joint else _each_in_turn(values[0])
        self._settings = [dict(zip(plan.exposures, setting, strict=True)) | held for setting in settings]
        held_levels = tuple((name, sample.columns[name].level_name(value)) for name, value in held.items())
        self.changes = [
            Change(steps, held_levels) for steps in zip(*map(steps_of, columns, levels), strict=True)
        ]
        self.has_ratios = all(levels) and task.outcome.kind == "binary"

    def means(self, sample: Sample, particles: int = PARTICLES) -> Floats:
        outcome, intervened = self._task.plan.outcome, list(self._settings[0])
        if self.on_table:
            table = tabulated.Tabulated(sample, self._formula, outcome)
            return np.asarray(self._mixing @ [table.mean(setting) for setting in self._settings])
        model = Modelled(sample, self._formula, outcome, intervened, self._task.settings, particles)
        means = np.asarray(self._mixing @ [model.mean(setting) for setting in self._settings])
        if model.effective_share < 0.02 and particles == PARTICLES:
            self.findings.append(RareValues(tuple(intervened)))
        return means

    def draw(self, rng: np.random.Generator) -> Floats:
        return self.means(self._task.sample.resampled(rng), PARTICLES // 5)


def _each_in_turn(values: list[float]) -> tuple[list[tuple[float, ...]], Floats]:
    return [(value,) for value in values], np.eye(len(values))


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


def _low_and_high(sample: Sample, column: Column, joint: bool) -> list[float]:
    """Of an exposure whose effect is per unit. Several move together by one step or unit each."""
    if column.discrete:
        return [float(column.levels[0]), float(column.levels[1 if joint and column.is_text else -1])]
    distance = 1.0 if joint else float(column.values.std())
    return [sample.mean(column.values) + side * distance / 2 for side in (-1, 1)]


def estimate(task: Task) -> Effects:
    sample, resamples = task.sample, task.settings.bootstrap if task.intervals else 0
    interventions = _Interventions(task)
    means = [interventions.means(sample)]
    if resamples and (sample.rows < MIN_ROWS or resamples < 20):
        raise DataError(
            f"An interval needs {MIN_ROWS} rows and 20 resamples. For a table of frequencies, ask for 0 resamples."
        )
    cells = sample.rows * len(sample.columns)
    means += resample("Bootstrap", interventions.draw, resamples, task.settings.seed, cells)
    table = np.array(means)  # the sample's own row first, and a column for each intervention
    critical = sample.critical_value(len(task.plan.variables))

    def compared(values: Floats, place: int) -> tuple[float, float | None]:
        differences = values[:, place] - values[:, 0]
        return float(differences[0]), float(differences[1:].std(ddof=1)) if resamples else None

    def ratio(values: Floats, place: int) -> Ratio:
        value, error = compared(np.log(values), place)
        interval = None if error is None else (exp(value - critical * error), exp(value + critical * error))
        return Ratio(exp(value), interval)

    contrasts = []
    for place, change in enumerate(interventions.changes, 1):
        value, error = compared(table / interventions.divisor, place)
        interval = None if error is None else (value - critical * error, value + critical * error)
        contrast = Contrast(change, value, error, interval)
        if interventions.has_ratios and np.all((table > 0) & (table < 1)):
            contrast = replace(
                contrast, risk_ratio=ratio(table, place), odds_ratio=ratio(table / (1 - table), place)
            )
        contrasts.append(contrast)
    return Effects(contrasts, interventions.findings)


FORMULA = Estimator(
    name="formula",
    title="General formula",
    phrase="the identifying formula",
    citation="Shpitser and Pearl 2006",
    strategy="formula",
    estimate=estimate,
    options=("form", "family", "bootstrap"),
    interval="bootstrap ({bootstrap} resamples)",
    place=70,
)
FRONT_DOOR = replace(
    FORMULA,
    name="frontdoor",
    title="Front door",
    phrase="the front-door formula",
    citation="Pearl 1995",
    strategy="frontdoor",
    place=50,
)
