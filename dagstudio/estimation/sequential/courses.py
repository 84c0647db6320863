"""Which actions an estimand compares."""

from dataclasses import dataclass

import numpy as np

from dagstudio.estimation.contrasts import Change, Step, exposure_levels, steps_of
from dagstudio.estimation.plan import Task
from dagstudio.estimation.sequential.engine import Action, Dose
from dagstudio.graph import DataError, QuestionError
from dagstudio.tables.table import Column

Actions = tuple[Action, ...]  # one for each stage


@dataclass(frozen=True)
class Comparison:
    """The mean under `high` less that under `low`, if any exposure is set, plus the slopes of any that are not."""

    change: Change
    high: Actions | None
    low: Actions | None
    slopes: tuple[Actions, ...]


def comparisons(task: Task) -> list[Comparison]:
    columns = task.sample.columns
    held = {name: columns[name].value_of(text) for name, text in task.estimand.hold}
    order = [stage.exposure for stage in task.plan.stages]
    exposures = [columns[name] for name in order if name not in held]
    if len(exposures) == 1 and not (task.estimand.sequence or task.estimand.against):
        levels = exposure_levels(exposures[0], task.estimand.reference)
        moves = [{exposures[0].name: (levels[0], level)} for level in levels[1:]] if levels else [{}]
    else:
        moves = [_joint_move(task, exposures)]
    return [_comparison(task, exposures, move, held) for move in moves]


def _joint_move(task: Task, exposures: list[Column]) -> dict[str, tuple[float, float]]:
    """From never to always, except where the estimand gives a level. A dose with none is left out."""
    against, sequence = dict(task.estimand.against), dict(task.estimand.sequence)
    if strangers := sorted({*against, *sequence}.difference(task.plan.exposures)):
        raise QuestionError(f"The sequence gives a level for “{strangers[0]}”, which is not an exposure.")
    move = {}
    for column in exposures:
        name, levels = column.name, exposure_levels(column, None)
        if levels is None and name not in against and name not in sequence:
            continue
        low = column.value_of(against[name]) if name in against else levels[0] if levels else None
        always = levels[1] if levels and len(levels) == 2 else None
        high = column.value_of(sequence[name]) if name in sequence else always
        if low is None or high is None:
            raise DataError(f"“{name}” is not binary, so give its value in both of the sequences to compare.")
        move[name] = (low, high)
    if len(move) == len(exposures) and all(low == high for low, high in move.values()):
        raise QuestionError("The two sequences are the same, so there is nothing to compare.")
    return move


def _comparison(
    task: Task, exposures: list[Column], move: dict[str, tuple[float, float]], held: dict[str, float]
) -> Comparison:
    """A later dose must not follow the one that moves, so it stays at its mean."""
    sample = task.sample
    doses = {one.name: sample.mean(one.values) for one in exposures if one.name not in move}
    low, high = ({name: pair[side] for name, pair in move.items()} for side in (0, 1))

    def actions(levels: dict[str, float], own: dict[str, Dose]) -> Actions:
        chosen: dict[str, Action] = {**doses, **held, **levels, **own}
        return tuple(chosen[stage.exposure] for stage in task.plan.stages)

    def step(column: Column) -> Step:
        if column.name in doses:
            return steps_of(column, None)[0]
        return steps_of(column, list(move[column.name]))[0]

    slopes = tuple(
        actions(high, dict.fromkeys(list(doses)[:place], Dose.KEPT) | {name: Dose.SLOPE})
        for place, name in enumerate(doses)
    )
    levels = tuple((name, sample.columns[name].level_name(value)) for name, value in held.items())
    change = Change(tuple(map(step, exposures)), levels)
    return Comparison(change, actions(high, {}) if move else None, actions(low, {}) if move else None, slopes)


def is_rare(column: Column, value: float) -> bool:
    """Whether a value lies in the outer hundredth of the column, or beyond it."""
    return bool(min(np.mean(column.values <= value), np.mean(column.values >= value)) < 0.01)
