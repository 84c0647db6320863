"""The columns of a time to an event, and the question whether an outcome is one."""

from typing import TYPE_CHECKING

from dagstudio.estimation.survival.follow_up import Timed, is_mere_tail, require_time, timed
from dagstudio.estimation.survival.spotting import Unheeded, UnheededTime, unheeded_time
from dagstudio.graph import Graph
from dagstudio.project.mechanisms import time_column
from dagstudio.project.question import Estimand
from dagstudio.project.settings import revised
from dagstudio.simulation.model import StructuralModel

if TYPE_CHECKING:
    from dagstudio.analysis.study import Analysis


def stated_estimand(analysis: "Analysis") -> Estimand:
    """With a status and no time, the outcome's own column is the time."""
    estimand, outcomes = analysis.document.question.estimand, analysis.causal.graph.roles.outcomes
    if estimand.status and not estimand.time and len(outcomes) == 1:
        return revised(estimand, time=analysis.dataset.bound.get(min(outcomes)))
    return estimand


def with_follow_up(analysis: "Analysis") -> Timed:
    dataset, estimand = analysis.dataset, stated_estimand(analysis)
    table, roles, columns = dataset.table, analysis.causal.graph.roles, tuple(dataset.columns.values())
    require_time(estimand)
    if (found := unheeded(analysis)) and found.is_clear and found.outcome_is_time:
        raise UnheededTime(found)
    if not estimand.time:
        return Timed(columns, estimand)
    entry, status = (table.usable(name) if name else None for name in (estimand.entry, estimand.status))
    time = table.find(estimand.time)
    if not is_mere_tail(time):
        time = table.usable(estimand.time)
    return analysis.computed(timed, columns, roles.exposures, roles.outcomes, estimand, time, entry, status)


def _before_the_exposure(graph: Graph) -> set[str]:
    structure = graph.structure
    return {
        *structure.decode(structure.ancestors(structure.encode(graph.roles.exposures))),
        *graph.roles.adjusted,
    }


def misplaced(analysis: "Analysis", *columns: str | None) -> list[str]:
    """The variables for these columns of the follow-up that the diagram has before the exposure, or with no edge."""
    graph = analysis.causal.graph
    joined = {end for edge in graph.edges for end in (edge.tail, edge.head)}
    wrong = (
        (_before_the_exposure(graph) | set(graph.nodes) - joined)
        - graph.roles.exposures
        - graph.roles.outcomes
    )
    bound = analysis.dataset.bound
    return [name for name in sorted(wrong) if name in bound and bound[name] in columns]


def unheeded(analysis: "Analysis") -> Unheeded | None:
    """What suggests a follow-up time, unless the user has said whether there is one."""
    estimand, graph, bound = (
        analysis.document.question.estimand,
        analysis.causal.graph,
        analysis.dataset.bound,
    )
    outcomes = [name for name in graph.roles.outcomes if name in bound]
    if estimand.time or estimand.status or estimand.untimed or len(outcomes) != 1:
        return None
    causes = frozenset(bound[name] for name in _before_the_exposure(graph) if name in bound)
    return analysis.computed(unheeded_time, analysis.dataset.table, bound[outcomes[0]], causes)


def true_effect_by_horizon(analysis: "Analysis") -> float | None:
    """In the model that the data were simulated from, where that is the same contrast."""
    question, roles, bound = analysis.document.question, analysis.causal.graph.roles, analysis.dataset.bound
    estimand, outcome = question.estimand, bound.get(min(roles.outcomes), "")
    is_as_simulated = estimand.time == time_column(outcome) and not (estimand.entry or estimand.status)
    is_plain = estimand.reference is None and estimand.effect == "total" and not question.settings.weights
    if not (analysis.simulation and is_as_simulated and is_plain and analysis.has_estimate):
        return None
    model, exposure = StructuralModel(analysis.simulation.model), bound[min(roles.exposures)]
    treated = estimand.target == "treated" and model.is_binary(exposure)
    if (
        model.families[outcome] != "event"
        or analysis.estimation.event != "1"
        or not (treated or estimand.target == "all")
    ):
        return None
    horizon = analysis.estimation.estimand.horizon
    return model.true_effect([exposure], outcome, analysis.simulation.seed, treated, horizon=horizon)
