"""A study beside the population that its effect is carried to, for the Estimate panel."""

from collections.abc import Iterator

import numpy as np

from dagstudio.analysis import Analysis
from dagstudio.estimation.contrasts import Contrast
from dagstudio.estimation.designs.values import Transported
from dagstudio.graph import DagStudioError
from dagstudio.present.cells import Column, Whisker, forest_column
from dagstudio.present.rows import Row, Section
from dagstudio.present.words import Words, figure, numbers
from dagstudio.tables import table

_MOST_LEVELS = 12


def _mean(values: table.Floats, weights: table.Floats) -> float:
    is_known = ~np.isnan(values + weights)
    return float(np.average(values[is_known], weights=weights[is_known]))


def _summaries(column: table.Column, weights: table.Floats, like: table.Column) -> dict[str, str]:
    """Its mean or, by the end of each line's title, the share at each level that `like` has."""
    if not like.is_factor:
        return {", mean": figure(_mean(column.values, weights), float(np.nanstd(like.values)) / 10)}
    is_known = ~np.isnan(column.values)
    levels = like.levels[1:] if len(like.levels) == 2 else like.levels[:_MOST_LEVELS]
    return {
        f" = {like.level_name(level)}": f"{_mean(np.where(is_known, column.values == level, np.nan), weights):.0%}"
        for level in levels
    }


def _difference_rows(analysis: Analysis, design: Transported, words: Words) -> Iterator[Row]:
    study, target = analysis.estimation.recorded, design.target
    weights = target.weights.values if target.weights else np.ones(target.rows)
    for name in design.carried:
        column = study.columns[name]
        theirs = _summaries(target.columns[name], weights, column)
        for ending, own in _summaries(column, study.weights, column).items():
            yield Row("", cells=(words.name(name) + ending, own, theirs[ending]))


def _own_effect(analysis: Analysis) -> Contrast | None:
    try:
        return analysis.in_the_study.effects.contrasts[0]
    except DagStudioError:
        return None


def study_and_target(analysis: Analysis, words: Words) -> Iterator[Section]:
    """How the two differ, and what that does to the effect."""
    design = analysis.estimation.task.plan.design
    if not isinstance(design, Transported):
        return
    differences = list(_difference_rows(analysis, design, words))
    columns = (Column("Variable"), Column("Study", "number"), Column("Target", "number"))
    yield Section("How they differ", lambda: differences, columns=columns)
    if (own := _own_effect(analysis)) is None:
        return
    effects = {"The study": own, "The target": analysis.estimation.effects.contrasts[0]}
    whiskers = {title: Whisker(one.estimate, one.ci) for title, one in effects.items()}
    rows = [
        Row("", cells=(title, numbers(one).replace("95% CI ", ""), whiskers[title]))
        for title, one in effects.items()
    ]
    yield Section(
        "The effect in",
        lambda: rows,
        columns=(Column("Population"), Column("With 95% CI", "number"), forest_column(whiskers.values())),
    )
