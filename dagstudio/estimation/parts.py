"""A plan in terms of columns, for variables that are measured by several. No estimator need know of them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from dagstudio.causal.expression import Expression, Probability, Sum, fraction, parts, product
from dagstudio.estimation.plan import Plan
from dagstudio.tables.table import Column

Parts = Mapping[str, list[str]]


def by_columns(plan: Plan, columns: Mapping[str, Column], by: str | None) -> Plan:
    """Covariates, mediators and instruments give way to their parts. A variable in any other place stays, and is refused."""
    whole = {*plan.exposures, plan.outcome, by, *(stage.exposure for stage in plan.stages)}
    several = {
        name: [part.name for part in columns[name].parts]
        for name in plan.variables
        if columns[name].parts and name not in whole
    }
    if not several:
        return plan
    return replace(
        plan,
        adjusted=_spread(plan.adjusted, several),
        instruments=_spread(plan.instruments, several),
        formula=plan.formula and _spread_formula(plan.formula, several),
        stages=tuple(one._replace(covariates=tuple(_spread(one.covariates, several))) for one in plan.stages),
        mediators=plan.mediators if plan.formula else _spread(plan.mediators, several),
        others=_spread(plan.others, several),
        aftermath=_spread(plan.aftermath, several),
        part_of={key: name for name, keys in several.items() for key in keys},
    )


def _spread(names: Iterable[str], several: Parts) -> list[str]:
    return [key for name in names for key in several.get(name, [name])]


def _spread_formula(formula: Expression, several: Parts) -> Expression:
    if isinstance(formula, Probability):
        of, given = (frozenset(_spread(names, several)) for names in (formula.of, formula.given))
        return Probability(of, given)
    if isinstance(formula, Sum):
        return Sum(frozenset(_spread(formula.over, several)), _spread_formula(formula.term, several))
    return fraction(*(product(_spread_formula(one, several) for one in side) for side in parts(formula)))
