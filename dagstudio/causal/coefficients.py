"""What each coefficient of one regression means (Westreich and Greenland 2013, “the Table 2 fallacy”)."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from dagstudio.causal.adjustment import blocks_bias
from dagstudio.causal.question import Question
from dagstudio.graph import Graph


@dataclass(frozen=True)
class Coefficient:
    meaning: Literal["total", "direct", "biased"]
    held: list[str]  # the mediators in the regression, whose part of the effect a direct one leaves out


def coefficient_of(graph: Graph, variable: str, regressors: Collection[str]) -> Coefficient:
    """In the regression of the graph's outcome on `regressors`, which hold `variable`."""
    others = frozenset(regressors) - {variable}

    def asking(exposures: frozenset[str]) -> Question:
        return Question(
            graph.with_roles(graph.roles._replace(exposures=exposures, adjusted=others - exposures))
        )

    alone = asking(frozenset([variable]))
    if blocks_bias(alone, alone.adjusted):
        return Coefficient("total", [])
    held = alone.names(alone.adjusted & alone.mediators)
    jointly = asking(frozenset([variable, *held]))
    return Coefficient("direct" if held and blocks_bias(jointly, jointly.adjusted) else "biased", held)
