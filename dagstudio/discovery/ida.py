"""The effects that the members of a CPDAG give (IDA: Maathuis, Kalisch and Bühlmann 2009), assuming linearity."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from dagstudio.causal.orientation import Pattern
from dagstudio.graph import DataError, Graph, GraphType, QuestionError, members
from dagstudio.stats.regression import Fit
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Column


@dataclass(frozen=True)
class PossibleEffect:
    parents: list[str]  # of the exposure, in the members that give this effect
    estimate: float


def possible_effects(
    graph: Graph, columns: Mapping[str, Column], exposure: str, outcome: str
) -> list[PossibleEffect]:
    graph.require([exposure, outcome])
    if graph.type not in (GraphType.PDAG, GraphType.DAG) or graph.structure.confounded:
        raise QuestionError(
            "The range of effects is worked out for a CPDAG, which assumes no hidden common cause."
        )
    structure = graph.structure
    cause, effect = structure.index[exposure], structure.index[outcome]
    start = Pattern.of(structure)
    start.extension()  # refuses a pattern that stands for no DAG
    undecided, decided = [start.completed()], []
    while undecided:  # Only the edges at the exposure need deciding.
        pattern = undecided.pop()
        if (other := next(members(pattern.undirected[cause]), None)) is None:
            decided.append(pattern)
        else:
            undecided += [pattern.with_arrow(cause, other), pattern.with_arrow(other, cause)]
    used = [columns[name] for name in {exposure, outcome, *structure.decode(structure.adjacent(cause))}]
    if any(columns[name].kind == "categorical" for name in (exposure, outcome)):
        raise DataError("The range of effects needs an exposure and an outcome that are numeric or binary.")
    sample, found = Sample.of(used), []
    for pattern in decided:
        parents, estimate = structure.decode(pattern.parents[cause]), 0.0
        if pattern.possible_descendants(1 << cause) >> effect & 1:
            design = np.column_stack(
                [
                    sample.design(parents, "linear")[0],
                    sample.values[exposure] - sample.values[exposure].mean(),
                ]
            )
            estimate = float(Fit("linear", design, sample.values[outcome], sample.weights).coefficients[-1])
        found.append(PossibleEffect(parents, estimate))
    return sorted(found, key=lambda one: one.estimate)
