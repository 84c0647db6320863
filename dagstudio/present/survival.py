"""A time to an event in words."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from dagstudio.analysis import Analysis
from dagstudio.analysis.follow_up import stated_estimand
from dagstudio.estimation.contrasts import Interval
from dagstudio.estimation.survival.follow_up import FOLLOWED_AT_DEFAULT, is_date
from dagstudio.estimation.survival.results import Survival
from dagstudio.graph.errors import joined
from dagstudio.present.follow_up import follow_up_question
from dagstudio.present.rows import Row
from dagstudio.present.words import Words, with_interval

if TYPE_CHECKING:
    from dagstudio.present.estimate_result import EstimateResult

_UNIT = re.compile(r"days from .*|days|weeks|months|years", re.IGNORECASE)
_MERE_STATUS = re.compile(
    r"stat|cens|cnsr|vital|outcome|result|type|group|class|grade|stage|sex|gender", re.IGNORECASE
)
_CONSTANT = "It alone assumes a constant ratio, and so is the same whomever the effect is for."
_PHRASES = {
    "flexible": (
        "cross-fitted doubly robust estimation, with stacked learners for the exposure and for the hazards of the "
        "event and of censoring, which were not assumed to be proportional (Rubin and van der Laan 2007; Chernozhukov et al. 2018)"
    ),
    "aipw": (
        "augmented inverse-probability weighting, with a logistic model of the exposure and Cox models of each "
        "event and of censoring, stratified by the exposure (Ozenne et al. 2020)"
    ),
    "ipw": (
        "cumulative incidence curves weighted by a logistic model of the exposure and a Cox model of censoring "
        "(Cole and Hernán 2004)"
    ),
}


class Measured(NamedTuple):
    title: str
    estimate: float
    ci: Interval | None
    meaning: str

    @property
    def numbers(self) -> str:
        return with_interval(self.estimate, self.ci)


def time_text(time: float) -> str:
    return f"{time:,.10g}"


def clock_text(analysis: Analysis) -> str:
    estimand = stated_estimand(analysis)
    if not estimand.entry:
        return estimand.time or ""
    unit = "days" if is_date(analysis.dataset.table.find(estimand.entry)) else "time"
    return f"{unit} from {estimand.entry} to {estimand.time}"


def event_text(analysis: Analysis, words: Words) -> str:
    """“death” where the event is 1 or yes, and “status = 2” where the name alone would not say."""
    estimation = analysis.estimation
    name = estimation.estimand.status or words.name(estimation.task.plan.outcome)
    speaks_for_itself = str(estimation.event).casefold() in ("1", "yes", "true") and not _MERE_STATUS.search(
        name
    )
    return name if speaks_for_itself else f"{name} = {estimation.event}"


def horizon_text(analysis: Analysis) -> str:
    horizon, clock = time_text(analysis.estimation.estimand.horizon or 0), clock_text(analysis)
    return f"within {horizon} {clock}" if _UNIT.fullmatch(clock) else f"by {clock} = {horizon}"


def risk_text(analysis: Analysis, words: Words) -> str:
    """What the effect is on."""
    return f"the risk of {event_text(analysis, words)} {horizon_text(analysis)}"


def _unadjusted_name(analysis: Analysis) -> str | None:
    survival = analysis.estimation.effects.survival
    if (
        not survival
        or not survival.curves
        or survival.censoring_helpers
        or analysis.estimation.task.plan.adjusted
    ):
        return None
    return "Aalen–Johansen" if survival.has_competing else "Kaplan–Meier"


def _explaining_censoring(survival: Survival, is_adjusted: bool) -> str:
    adjusted = ["the adjusted variables"] if is_adjusted else []
    return joined(["the exposure", *adjusted, *survival.censoring_helpers])


def _notes(analysis: Analysis, survival: Survival) -> Iterator[str]:
    if analysis.document.question.estimand.horizon is None:
        arms = "each arm" if survival.counts else "the rows"
        yield (
            f"No horizon was chosen, so it is {time_text(survival.horizon)}: a round time to which at least "
            f"{FOLLOWED_AT_DEFAULT:.0%} of {arms} are followed."
        )
    if name := _unadjusted_name(analysis):
        yield f"With nothing to adjust for, this is the {name} estimate."
    given = _explaining_censoring(survival, bool(analysis.estimation.task.plan.adjusted))
    yield f"Censoring is assumed to be unrelated to the event, given {given}."
    if survival.has_competing:
        yield (
            "Whoever has a competing event first cannot have this one, so an exposure can lower this risk by raising "
            "that one."
        )


def with_time(result: "EstimateResult", analysis: Analysis) -> "EstimateResult":
    """With the numbers of a time to an event, or with a warning if there seems to be one that goes unused."""
    if question := follow_up_question(analysis):
        return replace(result, warnings=[question.detail, *result.warnings])
    if not (survival := analysis.estimation.effects.survival):
        return result
    return replace(
        result,
        horizon=survival.horizon,
        restricted_mean=survival.contrasts[0].restricted_mean,
        hazard_ratio=survival.contrasts[0].hazard_ratio,
        survival=survival,
        notes=[*_notes(analysis, survival), *result.notes],
    )


def measures(result: "EstimateResult") -> Iterator[Measured]:
    """Those beside the difference in risk, for each contrast."""
    if not (survival := result.survival):
        return
    horizon = time_text(survival.horizon)
    free = "time without this event" if survival.has_competing else "event-free time"
    model = "Cause-specific, from" if survival.has_competing else "From"
    given = ", given the adjusted variables" if result.adjusted else ""
    for place, (timed, contrast) in enumerate(zip(survival.contrasts, result.contrasts, strict=True)):
        level = f", {survival.counts[place + 1].level}" if len(survival.contrasts) > 1 else ""
        about = f"For {contrast.contrast}."
        mean = timed.restricted_mean
        meaning = f"{about} The difference in mean {free} up to {horizon}, in the units of the follow-up."
        yield Measured(f"Restricted mean difference{level}", mean.estimate, mean.ci, meaning)
        if other := timed.competing_risk:
            meaning = f"{about} The difference in the risk of a competing event by {horizon}."
            yield Measured(f"Competing risk difference{level}", other.estimate, other.ci, meaning)
        if ratio := timed.hazard_ratio:
            meaning = f"{about} {model} a Cox model of all the follow-up{given}. {_CONSTANT}"
            yield Measured(f"Hazard ratio{level}", ratio.estimate, ratio.ci, meaning)


def measure_rows(result: "EstimateResult") -> Iterator[Row]:
    if result.survival:
        for arm in result.arms:
            if arm.mean is not None:
                yield Row("", f"Risk with the exposure at {arm.level}: {with_interval(arm.mean, arm.ci)}.")
    yield from (Row(f"{one.title}: {one.numbers}", one.meaning) for one in measures(result))


def method_phrase(analysis: Analysis) -> str | None:
    """It completes “We estimated the effect by”."""
    if name := _unadjusted_name(analysis):
        return f"the {name} method in each arm"
    estimation = analysis.estimation
    return _PHRASES.get(estimation.task.plan.estimator.name) if estimation.effects.survival else None


def method_sentences(result: "EstimateResult") -> Iterator[str]:
    if not (survival := result.survival):
        return
    given = _explaining_censoring(survival, bool(result.adjusted))
    yield f"We assumed that censoring was independent of the event given {given}."
    if survival.has_competing:
        yield "Other events were treated as competing, and not as censoring."
    mean = survival.contrasts[0].restricted_mean
    yield (
        f"The difference in restricted mean time without the event, up to {time_text(survival.horizon)}, was "
        f"{with_interval(mean.estimate, mean.ci)}."
    )
    if ratio := survival.contrasts[0].hazard_ratio:
        kind = "cause-specific hazard ratio" if survival.has_competing else "hazard ratio"
        given = (
            ", with the adjusted variables as covariates and no weights for the exposure,"
            if result.adjusted
            else ""
        )
        yield f"A Cox model of all the follow-up{given} gave a {kind} of {with_interval(ratio.estimate, ratio.ci)}."
