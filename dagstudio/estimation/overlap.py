"""Where some level of the exposure never or hardly occurs, as a rule that a reader can check."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.contrasts import exposure_levels
from dagstudio.estimation.findings import BorrowedEffect, Condition, NoOverlap
from dagstudio.estimation.plan import Task
from dagstudio.tables.table import Column, Floats, Indices

Mask = NDArray[np.bool_]
_SEARCHED_ROWS = 10_000
_CUTS = 10  # of each covariate, in a rule with two conditions
_PAIRED = 12  # covariates that such rules are made of
_MOST_RULES = 3
_MOST_LEVELS = 30
_HARDLY = 0.01  # the chance under which a level hardly occurs
_EXPECTED = 10  # Had it its usual share, a level would have this many rows where it has none.
_CONVINCING = 60  # rows for each condition. Fewer may lack a level whose chance is one in twenty.
_WORTH_SAYING = 0.05  # of the population
_WORTH_EXPLAINING = 0.02


def borrowed_effects(adjustment: Adjustment) -> Iterator[BorrowedEffect]:
    arms = adjustment.arms
    for column in adjustment.task.covariates:
        if arms and column.discrete:
            absent = np.any([np.bincount(column.codes, arm) == 0 for arm in arms.values()], axis=0)
            lacking = absent[column.codes]
            if lacking.mean() > 0.02:
                yield BorrowedEffect(int(lacking.sum()), column.name, adjustment.exposure.name)


def overlap_weights(chances: Mapping[float, Floats], level: float) -> Floats:
    """For rows at this level (Li and Li 2019). With two levels, it is the chance of the other."""
    inverses = {one: 1 / np.maximum(chance, 1e-100) for one, chance in chances.items()}
    return inverses[level] / sum(inverses.values())


def _meeting(condition: Condition, column: Column) -> Mask:
    if condition.relation == "in":
        return np.isin(column.values, condition.values)
    (bound,) = condition.values
    return column.values < bound if condition.relation == "<" else column.values > bound


def _among(column: Column, levels: Iterable[float]) -> Condition:
    values = tuple(map(float, levels))
    return Condition(column.name, "in", values, tuple(map(column.level_name, values)))


def _beyond(column: Column, edge: float, above: bool) -> Condition | None:
    """All values past `edge`, with a bound that has as few digits as the gap after `edge` allows."""
    outside = column.levels[column.levels > edge] if above else column.levels[column.levels < edge][::-1]
    if not len(outside):
        return None
    if len(outside) == 1 or (column.value_labels and len(outside) <= _CUTS):
        return _among(column, sorted(outside))
    # Rounding outwards may cost a fiftieth of the rows.
    beyond = np.sort(column.values[column.values > edge] if above else -column.values[column.values < edge])
    start, room = (edge if above else -edge), beyond[len(beyond) // 50]
    first_unit = 10.0 ** np.ceil(np.log10(max(abs(start), abs(room))))
    rounded = (float(f"{np.ceil(start / unit) * unit:.12g}") for unit in first_unit / 10.0 ** np.arange(12))
    bound = next((value for value in rounded if start <= value < room), start)
    bound = start if start % 1 == 0 else bound
    bound = (bound if above else -bound) + 0.0
    return Condition(column.name, ">" if above else "<", (bound,), (f"{bound:.12g}",))


def _outside_of(
    column: Column, arm: Mask, spared: int, within: Mask | bool = True
) -> Iterator[Condition | None]:
    """The conditions on one covariate that no row of the arm meets or, at each end, at most `spared` do."""
    rows = arm & within
    values = np.sort(column.values[rows])
    if not len(values):
        return
    if not column.is_factor:
        spared = min(spared, len(values) // 20)
        yield _beyond(column, values[spared], above=False)
        yield _beyond(column, values[-1 - spared], above=True)
    if column.discrete or (len(column.levels) <= _MOST_LEVELS and not np.any(column.levels % 1)):
        counts, sizes = np.bincount(column.codes, rows), np.bincount(column.codes, rows | within)
        absent = column.levels[(counts <= (_HARDLY * sizes if spared else 0)) & (sizes * arm.mean() >= 3)]
        if 0 < len(absent) <= _MOST_LEVELS:
            yield _among(column, absent)


def _parts(column: Column) -> Iterator[Mask]:
    if column.is_factor:
        yield from (column.values == level for level in column.levels[:_MOST_LEVELS])
        return
    for edge in np.unique(np.quantile(column.values, np.arange(1, _CUTS) / _CUTS, method="lower")):
        yield from (column.values > edge, column.values <= edge)


class _Search:
    """For the largest region that lacks the rows of `arm`, counting the rows of `target`."""

    def __init__(
        self, covariates: Sequence[Column], arm: Mask, target: Mask, units: Indices | None = None
    ) -> None:
        """`units` are the clusters, if the exposure is given to whole clusters."""
        self._units = units
        self._columns = {column.name: column for column in covariates}
        self._arm, self._target = arm, target

    def region(self, conditions: Sequence[Condition]) -> Mask:
        return np.logical_and.reduce([_meeting(one, self._columns[one.variable]) for one in conditions])

    def _single(self, spared: int) -> Iterator[tuple[Condition, ...]]:
        for column in self._columns.values():
            yield from ((one,) for one in _outside_of(column, self._arm, spared) if one)

    @cached_property
    def _pairs(self) -> list[tuple[Condition, ...]]:
        """The largest empty regions on a coarse grid, with each side then pushed out as far as it goes."""

        def difference(column: Column) -> float:
            return abs(column.values[self._arm].mean() - column.values.mean()) / (column.values.std() or 1)

        columns = sorted(self._columns.values(), key=difference, reverse=True)[:_PAIRED]
        parts = [(column, part) for column in columns for part in _parts(column)]
        masks = np.array([part for _, part in parts], np.float32)
        in_arm = masks[:, self._arm]
        sizes = np.triu(masks @ masks.T, 1) * (in_arm @ in_arm.T == 0)
        found = []
        for place in np.argsort(-sizes, axis=None, kind="stable")[:_CUTS]:
            (first, part), (second, _) = (parts[one] for one in divmod(place, len(parts)))
            for two in filter(
                None, _outside_of(second, self._arm, 0, within=part) if first is not second else ()
            ):
                within = _meeting(two, second)
                found += [(one, two) for one in _outside_of(first, self._arm, 0, within) if one]
        return [tuple(sorted(pair, key=lambda one: one.relation != "in")) for pair in found]

    def best(self, open_rows: Mask, is_known_to_fail: bool) -> tuple[Condition, ...] | None:
        """A short rule is preferred, and a looser one is tried only to explain a failure that is known."""
        least = (_WORTH_EXPLAINING if is_known_to_fail else _WORTH_SAYING) * self._target.sum()

        def size(conditions: Sequence[Condition]) -> int:
            region = self.region(conditions)
            is_empty = self._arm[region].sum() <= min(_HARDLY, self._arm.mean() / 10) * region.sum()
            count = region.sum() if self._units is None else len(np.unique(self._units[region]))
            # Where one condition alone makes the level rare, some corner will lack it by chance.
            shares = [self._arm[self.region([one])].mean() for one in conditions if len(conditions) > 1]
            is_no_accident = count * min(self._arm.mean(), *shares, 1.0) >= _EXPECTED
            is_no_accident &= is_known_to_fail or count >= _CONVINCING * len(conditions)
            return int((region & self._target & open_rows).sum()) if is_empty and is_no_accident else 0

        loose = (one for spared in (1, 3, 10) if is_known_to_fail for one in self._single(spared))
        found = None
        for candidates in (self._single(0), loose, self._pairs):
            if (largest := max(candidates, key=size, default=None)) and size(largest) >= least:
                found, least = largest, 1.5 * size(largest)
        return found


def _needed(task: Task) -> dict[float, Mask]:
    """The rows of each level that must occur everywhere. For a dose with a heap, those that have any other dose."""
    exposure, estimand = task.exposure, task.estimand
    levels = exposure_levels(exposure, estimand.reference)
    if levels is None:
        counts = np.bincount(exposure.codes)
        heap = float(exposure.levels[counts.argmax()])
        return {heap: exposure.values != heap} if counts.max() > _WORTH_SAYING * counts.sum() else {}
    if len(levels) > _MOST_LEVELS or estimand.target == "overlap":
        return {}
    return {
        level: exposure.values == level for level in (levels[:1] if estimand.target == "treated" else levels)
    }


def overlap_rules(task: Task, is_known_to_fail: bool) -> list[NoOverlap]:
    """The largest first. A rule that holds in a part of a long table is counted in all of it."""
    exposure, estimand = task.exposure, task.estimand
    covariates = [column for column in task.covariates if not (column.is_factor and column.is_identifier)]
    if task.plan.estimator.strategy != "adjustment" or len(task.plan.exposures) > 1 or not covariates:
        return []
    some = np.random.default_rng(0).permutation(task.sample.rows)[:_SEARCHED_ROWS]
    units = task.sample.clusters if task.sample.is_shared(exposure) else None
    is_dose = not exposure.is_factor and estimand.reference is None
    rules = []
    for level, arm in _needed(task).items():
        target = ~arm if estimand.target == "treated" else np.ones(task.sample.rows, bool)
        whole = _Search(covariates, arm, target)
        search = _Search(
            [column.taken(some) for column in covariates],
            arm[some],
            target[some],
            None if units is None else units[some],
        )
        open_rows = np.ones(len(some), bool)
        for _ in range(_MOST_RULES if arm[some].any() else 0):
            if not (conditions := search.best(open_rows, is_known_to_fail)):
                break
            open_rows &= ~search.region(conditions)
            region = whole.region(conditions)
            name, counts = exposure.level_name(level), (int(region.sum()), int(arm[region].sum()))
            rules.append(NoOverlap(conditions, exposure.name, name, *counts, is_dose))
    return sorted(rules, key=lambda rule: -rule.rows)[:_MOST_RULES]


def rows_with_overlap(task: Task, rules: Sequence[NoOverlap]) -> Mask:
    kept = np.ones(task.sample.rows, bool)
    for rule in rules:
        kept &= ~np.logical_and.reduce(
            [_meeting(one, task.sample.columns[one.variable]) for one in rule.conditions]
        )
    return kept
