"""The effect within each level of a variable, and a test of whether those effects differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from dagstudio import progress
from dagstudio.estimation.contrasts import Contrast, Interval
from dagstudio.estimation.missing.pooling import run_all
from dagstudio.estimation.plan import Task
from dagstudio.graph import DataError
from dagstudio.stats.sample import Sample
from dagstudio.tables.bands import in_reading_order
from dagstudio.tables.table import Floats

MAX_SUBGROUPS = 20
_FEW_IMPUTATIONS = 5


@dataclass(frozen=True)
class Subgroup:
    level: str
    n: int
    contrasts: list[Contrast]
    problem: DataError | None = None


@dataclass(frozen=True)
class Heterogeneity:
    """Wald's test that one contrast is the same in every subgroup. With two, the second less the first."""

    statistic: float
    freedom: int
    p_value: float
    difference: float | None
    ci: Interval | None


def subgroups(tasks: Sequence[Task], overall: Sequence[Contrast]) -> Iterator[Subgroup]:
    """There is a task for each imputation."""
    first, by = tasks[0], tasks[0].estimand.by
    assert by
    column = first.sample.columns[by]
    if len(column.levels) > MAX_SUBGROUPS:
        raise DataError(f"“{by}” has {len(column.levels):,} values; subgroups need {MAX_SUBGROUPS} at most.")
    plan = replace(first.plan, adjusted=[name for name in first.plan.adjusted if name != by])
    # Where the subgroup itself is imputed, each imputation has other rows, and so needs learners of its own.
    same_rows = all(np.array_equal(column.values, task.sample.columns[by].values) for task in tasks[1:])
    for level in progress.counting("Estimating in each subgroup", in_reading_order(column)):
        parts = [
            replace(
                task,
                sample=task.sample.taken(np.flatnonzero(task.sample.columns[by].values == level)),
                plan=plan,
            )
            for task in (tasks if same_rows else tasks[:_FEW_IMPUTATIONS])
        ]
        try:
            contrasts = run_all(parts, share_learners=same_rows).contrasts
            if [one.change for one in contrasts] != [one.change for one in overall]:
                raise DataError(f"Some level of “{plan.exposures[0]}” does not occur in it.")
            yield Subgroup(column.level_name(level), parts[0].sample.rows, contrasts)
        except DataError as error:
            yield Subgroup(column.level_name(level), parts[0].sample.rows, [], error.with_traceback(None))


def _correlations(sample: Sample, by: str, groups: dict[int, Contrast]) -> Floats:
    """Subgroups share no row, but may share clusters."""
    if sample.clusters is None:
        return np.eye(len(groups))
    column = sample.columns[by]
    influences = np.zeros((sample.rows, len(groups)))
    for place, (code, contrast) in enumerate(groups.items()):
        rows = column.values == in_reading_order(column)[code]
        if contrast.influence is None or len(contrast.influence) != rows.sum():
            return np.eye(len(groups))
        influences[rows, place] = contrast.influence
    units = sample.units(influences)
    units /= np.maximum(np.linalg.norm(units, axis=0), 1e-300)
    return units.T @ units


def heterogeneity(
    sample: Sample, by: str, groups: Sequence[Subgroup], place: int = 0
) -> Heterogeneity | None:
    """None unless two subgroups have this contrast with a bounded interval."""
    usable = {
        code: contrast
        for code, group in enumerate(groups)
        for contrast in group.contrasts[place : place + 1]
        if contrast.ci and 0 < contrast.ci[1] - contrast.ci[0] < np.inf
    }
    if len(usable) < 2:
        return None
    # Taken from the intervals, the errors carry their allowance for few rows or clusters.
    normal = float(special.ndtri(0.975))
    errors = np.array([(one.ci[1] - one.ci[0]) / 2 / normal for one in usable.values() if one.ci])
    against_first = np.eye(len(usable))[1:] - np.eye(len(usable))[0]
    differences = against_first @ [one.estimate for one in usable.values()]
    covariance = (
        against_first @ (_correlations(sample, by, usable) * np.outer(errors, errors)) @ against_first.T
    )
    statistic = float(differences @ np.linalg.pinv(covariance) @ differences)
    p_value = float(special.chdtrc(len(differences), statistic))
    if len(groups) > 2:
        return Heterogeneity(statistic, len(differences), p_value, None, None)
    difference, reach = float(differences[0]), normal * float(np.sqrt(covariance[0, 0]))
    return Heterogeneity(statistic, 1, p_value, difference, (difference - reach, difference + reach))
