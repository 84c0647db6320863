"""Rows that are recorded up to some time, and not after it."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from dagstudio.causal.adjustment import Pins
from dagstudio.causal.question import Question
from dagstudio.causal.sequential import Stage
from dagstudio.graph.reach import connected
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Column

Rows: TypeAlias = NDArray[np.bool_]


def in_order(stages: Sequence[Stage], outcome: str) -> list[tuple[str, ...]]:
    """What is recorded together: the first set, the first exposure, the second set, and so on to the outcome."""
    return [*(block for stage in stages for block in (stage.covariates, (stage.exposure,))), (outcome,)]


def lost_cells(stages: Sequence[Stage], outcome: str, columns: Mapping[str, Column]) -> dict[str, Rows]:
    """For each variable after the first exposure, the rows that lack it, the rest of its set and all that comes later.

    These gaps are dropout, which the estimator allows for. Any others must be filled, or their rows left out.
    """
    lost: dict[str, Rows] = {}
    gone = np.ones(len(columns[outcome].values), bool)
    for block in reversed(in_order(stages, outcome)[2:]):
        gaps = {name: np.isnan(columns[name].values) for name in block}
        # A row with part of a set has not dropped out yet, and that part may be why it does.
        gone = np.logical_and.reduce([gone, *gaps.values()])
        lost.update((name, gone) for name in block)
    return lost


def aftermath(
    question: Question, staged: Sequence[str], pins: Pins, columns: Mapping[str, Column]
) -> list[str]:
    """Variables in no stage, such as a late mediator, that tell of what the rows without an outcome lack."""
    known = question.structure.encode(staged)
    lacking = np.isnan(columns[question.names(question.outcomes)[0]].values)
    telling = connected(question.structure, question.outcomes, known)
    for place, name in enumerate(staged):
        if np.isnan(columns[name].values[lacking]).any():
            own, earlier = map(question.structure.encode, ([name], staged[:place]))
            telling |= connected(question.structure, own, earlier)
    telling &= question.observed
    return [
        name
        for name in question.names(telling & ~(known | question.outcomes | pins.exclude))
        if (columns[name].parts or not columns[name].problem)
        and not np.isnan(columns[name].values[lacking]).all()
    ]


def recorded(blocks: Sequence[tuple[str, ...]], sample: Sample) -> list[Rows]:
    """For each block, the rows that have it and all before it."""
    found, rows = [], np.ones(sample.rows, bool)
    for block in blocks:
        rows = np.logical_and.reduce([rows, *(~np.isnan(sample.columns[name].values) for name in block)])
        found.append(rows)
    return found


def padded(sample: Sample) -> Sample:
    """Learners need a number in every cell. These are never learned from, and carry no weight."""
    for column in sample.columns.values():
        gaps = np.isnan(column.values)
        if gaps.any():
            whole = column.taken(np.arange(sample.rows))
            whole.values[gaps] = np.resize(column.values[~gaps], gaps.sum())
            sample = sample.with_column(whole)
    return sample
