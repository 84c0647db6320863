"""Drawing a variable's indicator: the node that is 1 in the rows where the variable is recorded."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from dagstudio.causal.designs import InTarget
from dagstudio.graph import Graph, GraphError, Role
from dagstudio.project import edits
from dagstudio.project.model import Document
from dagstudio.project.variable import indicator_title


def indicator_of(graph: Graph, variable: str) -> str | None:
    return next((one.name for one in graph.indicators if one.variable == variable), None)


def may_have_gaps(graph: Graph, name: str) -> bool:
    return name not in graph.indicated and name not in graph.roles.latent


def _require_gaps_possible(graph: Graph, variable: str) -> None:
    graph.require([variable])
    if variable in graph.indicated:
        raise GraphError(f"“{variable}” is an indicator, so it is never missing.")
    if variable in graph.roles.latent:
        raise GraphError(f"“{variable}” is unobserved, so it is missing in every row.")


def draw(document: Document, variables: Iterable[str]) -> Document:
    """Each gets an indicator with no causes yet, unless it has one. Its place is left to `placed`."""
    for variable in sorted(variables):
        _require_gaps_possible(document.graph, variable)
        if indicator_of(document.graph, variable):
            continue
        elsewhere = (name for name, one in document.variables.items() if one.indicates == variable)
        if name := next(elsewhere, None):  # Another version draws it.
            document = edits.add_node(document, name, None)
            continue
        name = edits.free_name(document.variables, edits.tidy_name(indicator_title(variable)))
        own = document.variables[variable]
        document = edits.update_variables(
            edits.add_node(document, name, None),
            [name],
            indicates=variable,
            label=own.label and indicator_title(own.label),
        )
    return document


def assign(document: Document, name: str, variable: str) -> Document:
    """Makes a node that is drawn already the indicator of a variable or, with "", an ordinary one again."""
    if variable:
        graph = document.graph
        _require_gaps_possible(graph, variable)
        if variable == name or indicator_of(graph, name):
            raise GraphError(f"“{name}” has gaps of its own, so it cannot be an indicator.")
        if (other := indicator_of(graph, variable)) not in (None, name):
            raise GraphError(f"“{variable}” already has the indicator “{other}”.")
        for role in Role:
            document = edits.set_role(document, [name], role, on=False)
    return edits.update_variables(document, [name], indicates=variable)


class DataGaps(NamedTuple):
    """What the data lack, by variable."""

    incomplete: frozenset[str] = frozenset()
    absent: frozenset[str] = frozenset()  # These have no column, so no weight or imputation can draw on them.
    target: InTarget | None = None  # where the table has a sample of the target population too


def data_gaps(
    document: Document, measures: Mapping[str, Collection[str]], columns_with_gaps: Collection[str]
) -> DataGaps | None:
    """None until the data bear on the question. A variable with an indicator but no column is taken to have gaps."""
    graph, estimand = document.graph, document.question.estimand
    if not graph.roles.exposures | graph.roles.outcomes <= measures.keys():
        return None
    found = {name for name, columns in measures.items() if any(one in columns_with_gaps for one in columns)}
    if any(name in columns_with_gaps for name in (estimand.time, estimand.entry, estimand.status)):
        found |= graph.roles.outcomes
    absent = frozenset(graph.nodes).difference(measures)
    return DataGaps(frozenset(found | absent.intersection(graph.indicated.values())), absent)
