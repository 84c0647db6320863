"""The rows of a table that stand for the target population, beside those of a study."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from dagstudio.analysis.marks import marks_of, outside
from dagstudio.causal.asking.query import read_query
from dagstudio.estimation.designs.values import TargetRows
from dagstudio.graph import QuestionError
from dagstudio.project import binding
from dagstudio.project.settings import Pair
from dagstudio.tables.table import Table

if TYPE_CHECKING:
    from dagstudio.analysis.study import Analysis


def target_rows(analysis: "Analysis") -> TargetRows | None:
    """The table stacks two samples if the unselected rows lack the outcome, or if Ask says that it has both."""
    document, table, graph = analysis.document, analysis.whole_table, analysis.document.graph
    if len(graph.roles.selected) != 1 or len(graph.roles.outcomes) != 1:
        return None
    single = {
        name: one[0] for name, one in binding.measures(document, table.columns).items() if len(one) == 1
    }
    (mark,), (outcome,) = graph.roles.selected, graph.roles.outcomes
    found = marks_of(document, table).get(mark)
    if found is None or outcome not in single:
        return None
    if not (found.lacks_outcome or any(_is_of_target(one, mark) for one in document.question.ask.known)):
        return None
    node = graph.structure.index[mark]
    is_nested = bool(graph.structure.parents[node] | graph.structure.siblings[node])
    weights, cluster = document.question.settings.weights, document.question.settings.cluster
    return analysis.computed(
        _rows, table, tuple(single.items()), mark, found.study, is_nested, weights, cluster
    )


def _is_of_target(source: str, mark: str) -> bool:
    try:
        return mark not in read_query(source).variables
    except QuestionError:
        return False


def _rows(
    table: Table,
    pairs: tuple[Pair, ...],
    mark: str,
    study: float,
    is_nested: bool,
    weights: str | None,
    cluster: str | None,
) -> TargetRows:
    marks = table.columns[dict(pairs)[mark]]
    others = outside(marks, study)
    rows = np.flatnonzero(others | (marks.values == study) if is_nested else others)
    columns = {
        name: replace(column.taken(rows), name=name, declared=column.kind)
        for name, title in pairs
        if not ((column := table.columns[title]).problem or np.isnan(column.values[others]).all())
    }
    # A sample of the target need not have the study's weights or clusters.
    shares, groups = (
        table.columns[title].taken(rows)
        if title and not np.isnan(table.columns[title].values[others]).all()
        else None
        for title in (weights, cluster)
    )
    return TargetRows(mark, is_nested, columns, shares, groups, len(rows))
