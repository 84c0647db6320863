"""Who was analysed: each arm's counts and means, and the covariates by arm, as in a paper's Table 1."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dagstudio.estimation.contrasts import Interval, exposure_levels
from dagstudio.estimation.estimate import Estimation
from dagstudio.estimation.propensity import Propensity
from dagstudio.graph import DataError
from dagstudio.tables.bands import in_reading_order
from dagstudio.tables.table import Column, Floats

MOST_LEVELS = 30  # More would come close to listing the participants.
_SKEWED = 2


@dataclass(frozen=True)
class ArmSummary:
    level: str
    n: int
    events: int | None  # if the outcome is binary
    observed: float  # the outcome's mean or risk, with any survey weights
    mean: float | None  # standardised to the estimate's population, if the method gives that
    ci: Interval | None


@dataclass(frozen=True)
class Cell:
    """For a level of a covariate, `mean` is its share."""

    n: int
    mean: float
    sd: float
    quartiles: tuple[float, ...] = ()  # of a variable so skewed that its mean would mislead


@dataclass(frozen=True)
class Characteristic:
    """The differences are standardised, and are those of the arm that is least like the reference."""

    variable: str
    level: str | None  # None for a variable that is summarised by its mean
    cells: list[Cell]
    before: float | None
    after: float | None
    counts_gaps: bool = False  # It is the line of the rows that lack the variable.


@dataclass(frozen=True)
class Balance:
    """Standardised mean differences between the exposure's levels."""

    variable: str
    before: float
    after: float


@dataclass(frozen=True)
class BaselineTable:
    arms: list[tuple[str | None, int]]  # levels and their rows; one with no level if the exposure is a dose
    rows: list[Characteristic]
    unlisted: list[str]  # covariates with too many levels


def _levels(estimation: Estimation) -> list[float]:
    """Of a single discrete exposure, the reference first."""
    task = estimation.task
    if len(task.plan.exposures) > 1:
        return []
    levels = exposure_levels(task.exposure, task.estimand.reference) or []
    return levels if len(levels) <= MOST_LEVELS else []


def arm_summaries(estimation: Estimation) -> list[ArmSummary]:
    """The counts and the observed means are of what is recorded."""
    task = replace(estimation.task, sample=estimation.recorded, is_coded=False).coded()
    outcome, effects = task.outcome.values, estimation.effects
    found: list[ArmSummary] = []
    for level in _levels(estimation):
        arm = task.exposure.values == level
        own = arm & ~np.isnan(outcome)
        events = int(outcome[own].sum()) if estimation.event is not None else None
        observed = _cell(outcome[own], task.sample.weights[own], is_share=False).mean
        if effects.survival:
            observed = effects.survival.counts[len(found)].risk
        mean, interval = effects.arm_means.get(level, (None, None))
        found.append(
            ArmSummary(task.exposure.level_name(level), int(arm.sum()), events, observed, mean, interval)
        )
    return found


def baseline_table(estimation: Estimation) -> BaselineTable:
    """Its cells are of what is recorded. The differences after weighting are those of the first imputation."""
    task, levels, sample = estimation.task, _levels(estimation), estimation.recorded
    exposure = sample.columns[task.exposure.name]
    arms = [np.flatnonzero(exposure.values == level) for level in levels] or [np.arange(sample.rows)]
    balancing = _balancing_weights(estimation, levels)
    rows, unlisted = [], []
    for name in dict.fromkeys([*task.plan.adjusted, *task.plan.instruments]):
        column = sample.columns[name]
        if column.discrete and len(column.levels) > MOST_LEVELS:
            unlisted.append(name)
            continue
        gaps = np.isnan(column.values)
        present = [arm[~gaps[arm]] for arm in arms]
        for level in _listed_levels(column):
            values, filled = _summarised(column, level), _summarised(task.sample.columns[name], level)
            cells = [_cell(values[arm], sample.weights[arm], is_share=level is not None) for arm in present]
            if level is None and not estimation.weights and abs(_skewness(values[~gaps])) > _SKEWED:
                cells = [_with_quartiles(cell, values[arm]) for cell, arm in zip(cells, present, strict=True)]
            after = [float(high @ filled - low @ filled) for low, high in balancing]
            before = [cell.mean - cells[0].mean for cell in cells[1:]]
            title = None if level is None else column.level_name(level)
            rows.append(
                Characteristic(name, title, cells, _standardised(before, cells), _standardised(after, cells))
            )
        if gaps.any():
            cells = [_cell(gaps[arm].astype(float), sample.weights[arm], is_share=True) for arm in arms]
            rows.append(Characteristic(name, None, cells, None, None, counts_gaps=True))
    titles: list[str | None] = [*map(exposure.level_name, levels)] if levels else [None]
    return BaselineTable([(title, len(arm)) for title, arm in zip(titles, arms, strict=True)], rows, unlisted)


def balance(estimation: Estimation) -> list[Balance]:
    """From Table 1. For a covariate with several levels, the largest differences. The least balanced comes first."""
    sizes: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for row in baseline_table(estimation).rows:
        if row.before is not None and row.after is not None:
            sizes[row.variable].append((row.before, row.after))
    found = [
        Balance(name, *(max(side, key=abs) for side in zip(*pairs, strict=True)))
        for name, pairs in sizes.items()
    ]
    return sorted(found, key=lambda entry: -abs(entry.before))


def _listed_levels(column: Column) -> list[float | None]:
    """None stands for its mean."""
    if not column.discrete:
        return [None]
    return [
        level for level in in_reading_order(column) if column.kind != "binary" or level != column.baseline
    ]


def _summarised(column: Column, level: float | None) -> Floats:
    return column.values if level is None else (column.values == level).astype(float)


def _with_quartiles(cell: Cell, values: Floats) -> Cell:
    return replace(cell, quartiles=tuple(np.quantile(values, [0.25, 0.5, 0.75]).tolist())) if cell.n else cell


def _skewness(values: Floats) -> float:
    return float(np.mean(((values - values.mean()) / (values.std() or 1)) ** 3))


def _cell(values: Floats, weights: Floats, is_share: bool) -> Cell:
    if not len(values):
        return Cell(0, np.nan, np.nan)
    mean = float(np.average(values, weights=weights))
    variance = float(np.average((values - mean) ** 2, weights=weights))
    if is_share:
        return Cell(int(values.sum()), mean, variance**0.5)
    return Cell(len(values), mean, (variance * len(values) / max(len(values) - 1, 1)) ** 0.5)


def _standardised(differences: Sequence[float], cells: Sequence[Cell]) -> float | None:
    """By the unweighted arms' pooled spread, so that before and after are on one scale."""
    spreads = (((cells[0].sd ** 2 + cell.sd**2) / 2) ** 0.5 for cell in cells[1:])
    sizes = [gap / spread for gap, spread in zip(differences, spreads, strict=False) if spread > 0]
    return max(sizes, key=abs, default=None)


def _balancing_weights(estimation: Estimation, levels: Sequence[float]) -> list[tuple[Floats, Floats]]:
    """For each other level, weights for the reference and for it. There are none where overlap fails."""
    effects = estimation.effects
    if effects.adjustment is None or not levels:
        return []
    known = list(effects.adjustment.findings)
    try:
        weighting = effects.weighting or Propensity(effects.adjustment)
        pairs = []
        for level in levels[1:]:
            treated = effects.adjustment.treated(level)
            low, high = weighting.weights(levels[0], treated), weighting.weights(level, treated)
            pairs.append((low / low.sum(), high / high.sum()))
        return pairs
    except DataError:
        return []
    finally:
        effects.adjustment.findings[:] = known  # Describing the rows adds no warning to the estimate.
