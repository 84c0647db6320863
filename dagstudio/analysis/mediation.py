"""The true direct and indirect effects, where the data were simulated."""

from dagstudio.analysis.study import Analysis
from dagstudio.project.question import is_interventional
from dagstudio.simulation.mediation import TrueParts, true_parts
from dagstudio.simulation.model import StructuralModel


def true_decomposition(analysis: Analysis) -> TrueParts | None:
    """None unless the model is known and the estimate is of the same contrast."""
    question, simulation = analysis.document.question, analysis.simulation
    estimand = question.estimand
    if simulation is None or estimand.reference or estimand.event or question.settings.weights:
        return None
    model, plan, bound = (
        StructuralModel(simulation.model),
        analysis.estimation.task.plan,
        analysis.dataset.bound,
    )
    if analysis.dataset.table.filters or not all(
        bound.get(name) in model.families for name in plan.variables
    ):
        return None
    covariates = [bound[name] for name in plan.adjusted]
    # Where nothing later confounds, the estimate is that of the natural effects, which are then the same.
    is_drawn = is_interventional(estimand.effect) and len(plan.others) > len(plan.mediators)
    mediators = [bound[name] for name in plan.mediators]
    ends = bound[plan.exposures[0]], bound[plan.outcome]
    return true_parts(model, *ends, mediators, simulation.seed, covariates if is_drawn else None)
