"""Setting a method that rests on a stated model against the flexible one."""

from dataclasses import replace

from dagstudio.estimation.estimators.flexible import FLEXIBLE
from dagstudio.estimation.estimators.flexible_instrument import FLEXIBLE_INSTRUMENT
from dagstudio.estimation.estimators.two_stages import TWO_STAGES
from dagstudio.estimation.findings import Contradicted
from dagstudio.estimation.mediation.robust import MULTIPLY_ROBUST
from dagstudio.estimation.plan import Effects, Plan


def flexible_rival(plan: Plan) -> Plan | None:
    """With the same covariates, if the plan adjusts for some by another method."""
    if plan.estimator is TWO_STAGES and plan.adjusted:
        return replace(plan, estimator=FLEXIBLE_INSTRUMENT)
    adjusts = plan.estimator.strategy == "adjustment" and (plan.adjusted or plan.mediators)
    if not adjusts or plan.design or plan.estimator.name == FLEXIBLE.name:
        return None
    return replace(plan, estimator=MULTIPLY_ROBUST if plan.mediators else FLEXIBLE)


def contradiction(own: Effects, flexible: Effects) -> Contradicted | None:
    for ours, other in zip(own.contrasts, flexible.contrasts, strict=False):
        # The two share their rows, so chance alone separates them by less than either's error.
        if abs(ours.estimate - other.estimate) > 2 * max(ours.std_error or 0, other.std_error or 0) + 1e-9:
            return Contradicted(other)
    return None
