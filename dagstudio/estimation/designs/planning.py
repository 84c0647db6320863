"""The plan for a study whose design the diagram shows, where plain adjustment would not give the effect."""

from collections.abc import Mapping
from dataclasses import replace

from dagstudio.causal import adjustment
from dagstudio.causal.designs import OddsRatio, transport_to
from dagstudio.estimation.designs.odds_ratio import LOGISTIC, ODDS_RATIO
from dagstudio.estimation.designs.transport import TRANSPORT
from dagstudio.estimation.designs.values import CaseControl, TargetRows, Transported
from dagstudio.estimation.estimators.regression import REGRESSION
from dagstudio.estimation.plan import Grounds, Plan
from dagstudio.estimation.planner import Planner
from dagstudio.graph import NodeSet
from dagstudio.project.question import Estimand, EstimateSettings
from dagstudio.project.settings import revised
from dagstudio.tables.table import Column

DESIGN_ESTIMATORS = {one.name: one for one in (TRANSPORT, ODDS_RATIO, LOGISTIC)}


def design_plan(
    planner: Planner,
    settings: EstimateSettings,
    columns: Mapping[str, Column],
    target: TargetRows | None,
    explicit: bool,
) -> Plan | None:
    """For the total effect in everyone. Any other estimand, or method, is left to the planner."""
    question, estimand = planner.question, planner.estimand
    plain = Estimand(reference=estimand.reference, event=estimand.event, untimed=estimand.untimed)
    if (
        not (question.selected and question.is_simple)
        or revised(estimand, by=None) != plain
        or settings.instrument
    ):
        return None
    if not columns.keys() >= set(question.names(question.adjusted)):
        return None
    chosen = explicit or bool(question.adjusted)
    by_outcome = _case_control(planner, settings, columns, chosen)
    plan = by_outcome or (_transported(planner, columns, target, chosen) if target else None)
    # As in any plan, the variable of the subgroups is left for `Estimation` to add.
    return plan and replace(plan, adjusted=[name for name in plan.adjusted if name != estimand.by])


def _subgroups(planner: Planner) -> NodeSet:
    return planner.question.structure.encode(filter(None, [planner.estimand.by]))


def _transported(
    planner: Planner, columns: Mapping[str, Column], target: TargetRows, chosen: bool
) -> Plan | None:
    question, names = planner.question, planner.question.names
    (exposure,), (outcome,) = names(question.exposures), names(question.outcomes)
    has_levels = columns[exposure].is_factor or planner.estimand.reference is not None
    if planner.named or question.representative_sample or not has_levels:
        return None
    if (found := transport_to(target.recorded, question, planner.pins, _subgroups(planner))) is None:
        return None
    if chosen and not adjustment.blocks_bias(question, question.adjusted | found.carried):
        return None
    nodes = question.adjusted | found.carried if chosen else found.adjusted
    design = Transported(target, tuple(names(found.carried)))
    return Plan(TRANSPORT, [exposure], outcome, Grounds.DESIGN, names(nodes), design=design)


def _case_control(
    planner: Planner, settings: EstimateSettings, columns: Mapping[str, Column], chosen: bool
) -> Plan | None:
    question, names, odds = (
        planner.question,
        planner.question.names,
        OddsRatio(planner.question, planner.pins),
    )
    outcome = columns[names(question.outcomes)[0]]
    if not odds.applies or outcome.kind != "binary" or planner.named not in (None, REGRESSION):
        return None
    nodes = question.adjusted | _subgroups(planner) if chosen else odds.recommended()
    if (
        nodes is None
        or not odds.holds(nodes)
        or settings.interactions
        or settings.family not in (None, "logistic")
    ):
        return None
    learns = nodes & ~_subgroups(planner) and not planner.named and settings.form == "linear"
    estimator = ODDS_RATIO if learns else LOGISTIC
    return Plan(
        estimator, names(question.exposures), outcome.name, Grounds.DESIGN, names(nodes), design=CaseControl()
    )
