"""Feedback as a DAG: a copy of each variable for each time step."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from dagstudio.graph import CycleError, Edge, Graph, Kind, Roles
from dagstudio.project import edits
from dagstudio.project.diagram import EdgeInfo
from dagstudio.project.model import Document
from dagstudio.project.question import StudyQuestion
from dagstudio.project.settings import revised


def unroll(
    document: Document, steps: int, lagged: Collection[Edge], carry_over: bool = True, repeated: bool = False
) -> Document:
    """`lagged` arrows take one step to act. With `carry_over`, each variable also affects its next value.

    The outcome is kept at the last step, and the exposure at the first or, with `repeated`, also at every later one
    that can affect the outcome. Positions are left to a layout.
    """
    graph = document.graph
    if cycle := Graph.of(graph.nodes, set(graph.edges).difference(lagged)).structure.cycle:
        raise CycleError(cycle)

    times, joint = range(1, steps + 1), "_"
    # A copy must not take the name, and with it the roles, of a variable that is drawn already.
    while any(f"{name}{joint}{step}" in document.nodes for name in graph.nodes for step in times):
        joint += "t"

    def at(name: str, step: int) -> str:
        return f"{name}{joint}{step}"

    variables = {}
    for name in graph.nodes:
        variable = document.variables[name]
        for step in times:  # Each copy finds a column by its own name, such as dose_2.
            label = variable.label and f"{variable.label} {step}"
            variables[at(name, step)] = revised(
                variable,
                label=label,
                tier=step,
                columns=None,
                indicates=variable.indicates and at(variable.indicates, step),
            )
    edges = {
        Edge(at(edge.tail, step), edge.kind, at(edge.head, step + (edge in lagged))): replace(info, bend=())
        for edge, info in document.edges.items()
        for step in times
    }
    for name in graph.nodes if carry_over else ():
        for step in times:
            edges.setdefault(Edge(at(name, step), Kind.DIRECTED, at(name, step + 1)), EdgeInfo())

    def copies(names: Iterable[str], steps: Iterable[int]) -> frozenset[str]:
        return frozenset(at(name, step) for name in names if name in document.nodes for step in steps)

    unrolled = Graph.of(variables, edges).structure

    def asked_over_time(question: StudyQuestion) -> StudyQuestion:
        """The old names stay for the versions that still draw them."""
        when = {"exposures": [1], "outcomes": [steps], "include": times, "exclude": times}
        changes = {}
        for field, chosen in when.items():
            names = getattr(question, field)
            changes[field] = tuple(sorted(copies(names, chosen).union(names)))
        if repeated:
            causes = unrolled.decode(unrolled.ancestors(unrolled.encode(copies(question.outcomes, [steps]))))
            later = copies(question.exposures, times).intersection(causes)
            changes["exposures"] = tuple(sorted(later.union(changes["exposures"])))
        return revised(question, **changes)

    roles = Roles(latent=copies(graph.roles.latent, times), selected=copies(graph.roles.selected, times))
    diagram = document.diagram.redrawn(dict.fromkeys(variables), edges, roles=roles)
    result = replace(
        document,
        variables={**variables, **document.variables},
        questions=tuple(map(asked_over_time, document.questions)),
    )
    return edits.with_diagrams(result, result.with_diagram(diagram).diagrams)


def suggested_lags(graph: Graph) -> set[Edge]:
    """Enough arrows to break every cycle."""
    lagged: set[Edge] = set()
    while cycle := Graph.of(graph.nodes, set(graph.edges) - lagged).structure.cycle:
        lagged.add(Edge(cycle[-1], Kind.DIRECTED, cycle[0]))
    return lagged
