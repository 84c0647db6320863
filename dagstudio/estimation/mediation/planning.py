"""The plan for a natural or an interventional effect."""

from collections.abc import Callable, Collection

from dagstudio.causal.mediation import Mediation
from dagstudio.estimation.estimators.flexible import FLEXIBLE
from dagstudio.estimation.estimators.regression import REGRESSION
from dagstudio.estimation.mediation.parametric import BY_REGRESSION
from dagstudio.estimation.mediation.robust import BY_SLOPES, MULTIPLY_ROBUST, PAST_LATER_CONFOUNDERS
from dagstudio.estimation.plan import BiasedSet, Estimator, Grounds, NotIdentified, Plan
from dagstudio.graph import QuestionError
from dagstudio.project.question import Estimand, EstimateSettings


def mediation_plan(
    mediation: Mediation,
    estimand: Estimand,
    settings: EstimateSettings,
    chosen: bool,
    is_dose: bool,
    lacking: list[str],
    require: Callable[[Collection[str]], None],
) -> Plan:
    """With `chosen`, the covariates are the adjusted variables. `require` refuses variables that are `lacking` a column."""
    question, names = mediation.question, mediation.question.names
    _check_options(estimand, settings)
    require(names(mediation.mediators))
    subgroups = question.structure.encode(filter(None, [estimand.by]))
    if mediation.recommended is None and not (
        chosen and mediation.blocks_bias(mediation.adjusted | subgroups)
    ):
        raise NotIdentified("adjustment", None, lacking, mediation=mediation)
    nodes = mediation.adjusted | subgroups if chosen else mediation.recommended or 0
    bias = None
    if not mediation.blocks_bias(nodes):
        variant = Mediation(question.adjusting(nodes), names(mediation.mediators), mediation.interventional)
        bias = BiasedSet(variant.question, variant.verdict)
    later = mediation.intermediate(nodes)
    covariates = names(nodes & ~(subgroups | question.selected | question.ends | later))
    require(covariates)
    return Plan(
        _estimator(settings, bool(later), is_dose),
        names(question.exposures),
        names(question.outcomes)[0],
        Grounds.NONE if bias else Grounds.CHOSEN_SET if chosen else Grounds.MEDIATION_SET,
        adjusted=covariates,
        mediators=names(mediation.mediators),
        others=[*names(mediation.mediators), *names(later)],
        bias=bias,
        among_selected=not question.representative_sample,
    )


def _check_options(estimand: Estimand, settings: EstimateSettings) -> None:
    if estimand.hold:
        raise QuestionError(
            "A mediator held at a value gives the controlled direct effect. Ask for that, or hold none."
        )
    if estimand.target != "all":
        raise QuestionError(
            "Direct and indirect effects are for everyone, not for the treated or with overlap weights."
        )
    if estimand.time:
        raise QuestionError(
            "Direct and indirect effects are not estimated for a time to an event. Ask for the total effect."
        )
    if settings.instrument:
        raise QuestionError("An instrument estimates the total effect, and cannot divide it.")
    if settings.method not in (None, FLEXIBLE.name, REGRESSION.name):
        raise QuestionError(
            f"The method “{settings.method}” does not divide an effect into direct and indirect. "
            f"Use “{FLEXIBLE.name}” or “{REGRESSION.name}”."
        )


def _estimator(settings: EstimateSettings, has_later: bool, is_dose: bool) -> Estimator:
    describes_a_model = settings.form != "linear" or settings.family or settings.interactions
    if settings.method == REGRESSION.name or (settings.method is None and describes_a_model):
        return BY_REGRESSION
    if is_dose:
        return BY_SLOPES
    return PAST_LATER_CONFOUNDERS if has_later else MULTIPLY_ROBUST
