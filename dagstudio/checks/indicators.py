"""What gaps mean for a test: an indicator is a column like any other, but a test sees only complete rows."""

from collections.abc import Mapping

import numpy as np

from dagstudio.causal.implications import Implication
from dagstudio.graph import Graph
from dagstudio.graph.reach import separated
from dagstudio.stats.testing import Untestable
from dagstudio.tables.table import Column


def indicator_columns(graph: Graph, columns: Mapping[str, Column]) -> dict[str, Column]:
    """For the indicators whose variables have some gaps. The others have nothing to show."""
    found = {}
    for name, variable in graph.indicators:
        recorded = ~np.isnan(columns[variable].values) if variable in columns else None
        if recorded is not None and recorded.any() and not recorded.all():
            found[name] = Column(name, recorded.astype(float), declared="binary")
    return found


def hides_its_own_test(graph: Graph, statement: Implication) -> bool:
    """An indicator is 1 in every row that has its variable, so the two cannot be in one test."""
    names = {statement.a, statement.b, *statement.given}
    return any(graph.indicated.get(end) in names for end in (statement.a, statement.b))


def require_true_of_complete_rows(
    graph: Graph, statement: Implication, columns: Mapping[str, Column]
) -> None:
    """Keeping the rows that have the test's variables conditions on their indicators, which can open a path."""
    names = {statement.a, statement.b, *statement.given}
    own = [one for one in graph.indicators if one.variable in names and one.name in columns]
    if not own:
        return
    encode = graph.structure.encode
    given = encode([*statement.given, *graph.roles.selected, *(one.name for one in own)])
    if not separated(graph.structure, encode([statement.a]), encode([statement.b]), given):
        lacking = " or ".join(f"“{one.variable}”" for one in own)
        raise Untestable(
            f"By the diagram, leaving out the rows that lack {lacking} would itself link the two."
        )
