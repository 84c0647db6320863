"""An estimate with its words, as the API returns it and every front end shows it."""

from dataclasses import dataclass, field

from dagstudio.analysis import Analysis
from dagstudio.estimation.contrasts import Change, Contrast, Interval, Ratio, Step
from dagstudio.estimation.descriptives import ArmSummary, arm_summaries
from dagstudio.estimation.findings import Doubt, Remark
from dagstudio.estimation.missing.tipping import Tipping
from dagstudio.estimation.plan import FirstStage
from dagstudio.estimation.refutation import Refutation, RefutationName
from dagstudio.estimation.sensitivity import Sensitivity
from dagstudio.estimation.subgroups import Heterogeneity
from dagstudio.estimation.survival.results import HazardRatio, Measure, Survival
from dagstudio.graph.errors import joined
from dagstudio.present import learned
from dagstudio.present.bounds import BoundsResult
from dagstudio.present.design_results import design_estimand, on_its_scale
from dagstudio.present.filled_gaps import CompleteCases, complete_cases
from dagstudio.present.findings import bias_text, finding_text, grounds_text, worded_refusals
from dagstudio.present.mediation import DecompositionResult
from dagstudio.present.no_effect import is_zero_unseen, zero_remark
from dagstudio.present.notation import PLAIN
from dagstudio.present.population import filters_text
from dagstudio.present.selection import selection_warnings
from dagstudio.present.sequence_result import SequenceResult, sequence_results
from dagstudio.present.survival import event_text, risk_text, with_time
from dagstudio.present.waves import wave_rows
from dagstudio.present.words import Words
from dagstudio.project.question import effect_name, is_indirect

POPULATIONS = {
    "all": "everyone",
    "treated": "the treated",
    "overlap": "those who could have had either exposure (by overlap weights)",
}
_MEANINGS: dict[RefutationName, str] = {
    "placebo": (
        "With the exposure shuffled, the effect should vanish. This "
        "catches an estimator that finds effects in noise, not a wrong graph."
    ),
    "random_cause": "A covariate of pure noise should change nothing. This catches an unstable model; a real confounder is not noise.",
    "subsets": "Random 80% subsets should agree. This catches an estimate that hangs on a few rows, not a bias that all rows share.",
}


@dataclass(frozen=True)
class ContrastResult:
    contrast: str
    estimate: float
    std_error: float | None
    ci: Interval | None
    risk_ratio: Ratio | None
    odds_ratio: Ratio | None
    pieces: list[Interval]


@dataclass(frozen=True)
class SubgroupResult:
    group: str
    n: int
    contrasts: list[ContrastResult]
    problem: str | None


@dataclass(frozen=True)
class RefutationResult(Refutation):
    meaning: str

    @staticmethod
    def of(refutation: Refutation) -> "RefutationResult":
        return RefutationResult(**vars(refutation), meaning=_MEANINGS[refutation.name])


@dataclass(frozen=True)
class EstimateResult:
    """What `estimate` returns. The numbers at its top repeat the first of `contrasts`."""

    estimate: float
    std_error: float | None
    ci: Interval | None
    pieces: list[Interval]  # of a confidence set that is not one interval; `ci` then spans them
    n: int
    dropped: int
    gaps: dict[str, int]  # how many rows lack each variable; a row may lack several
    uses_rows_with_gaps: bool
    complete_cases: CompleteCases | None  # where the estimate uses rows with gaps too
    tipping_points: list[Tipping]  # where some outcomes are not recorded
    method: str
    adjusted: list[str]
    estimand: str
    reason: str
    biased: str | None
    risk_ratio: Ratio | None
    odds_ratio: Ratio | None
    contrasts: list[ContrastResult]
    arms: list[ArmSummary]
    sequences: list[SequenceResult]
    sequential_sets: dict[str, list[str]]  # what each exposure adds to the history, in the order of time
    subgroups: list[SubgroupResult]
    heterogeneity: Heterogeneity | None
    instruments: list[str]
    first_stage: FirstStage | None
    formula: str | None
    weights: str | None
    cluster: str | None
    warnings: list[str]
    notes: list[str]
    mediators: list[str] = field(default_factory=list)
    decomposition: list[DecompositionResult] = field(default_factory=list)  # one for each of `contrasts`
    refutations: list[RefutationResult] = field(default_factory=list)
    sensitivity: Sensitivity | None = None
    robustness_value: float | None = None
    horizon: float | None = None  # This and the next three are for a time to an event.
    restricted_mean: Measure | None = None
    hazard_ratio: HazardRatio | None = None
    survival: Survival | None = None
    scale: str = "difference"  # of `estimate` and `ci`; “odds ratio” in a case-control study
    bounds: Interval | None = None  # This and the next are there when asked for.
    bounding: BoundsResult | None = None


def _step_text(step: Step, words: Words) -> str:
    if step.level is None:
        return f"{words.name(step.exposure)} (per {'level' if step.in_levels else 'unit'})"
    return f"{words.name(step.exposure)} ({step.level} against {step.reference})"


def change_text(change: Change, words: Words) -> str:
    holding = "".join(f", with {words.name(name)} held at {level}," for name, level in change.held)
    first, names = change.steps[0], joined(words.name(step.exposure) for step in change.steps)
    if (
        len(change.steps) > 1
        and first.level
        and len({(one.level, one.reference) for one in change.steps}) == 1
    ):
        return f"{names} (always {first.level} against always {first.reference}){holding}"
    return " and ".join(_step_text(step, words) for step in change.steps) + holding


def _worded(contrasts: list[Contrast], words: Words) -> list[ContrastResult]:
    return [
        ContrastResult(
            change_text(one.change, words),
            one.estimate,
            one.std_error,
            one.ci,
            one.risk_ratio,
            one.odds_ratio,
            list(one.pieces),
        )
        for one in contrasts
    ]


def estimand_text(analysis: Analysis, words: Words) -> str:
    """Without a capital or a full stop."""
    estimation = analysis.estimation
    estimand, plan = estimation.estimand, estimation.task.plan
    outcome = words.name(plan.outcome)
    measure = (
        f"the mean of {outcome}" if estimation.event is None else f"the risk of {event_text(analysis, words)}"
    )
    if estimand.time:
        measure = risk_text(analysis, words)
    population = POPULATIONS[estimand.target]
    if estimand.target == "treated" and len(estimation.effects.contrasts) > 1:
        population = "those who have that level"
    if plan.instruments:
        population = "those whom the instrument moves (or everyone, if the effect is constant)"
    if recorded := estimation.completion.confined_to:
        population += f" with {words.names(recorded)} recorded"
    if plan.among_selected:
        population += " in the selected sample"
    population += filters_text(analysis, words)
    if analysis.dataset.table.simulated:
        population += ", in simulated data"
    kind = "controlled direct" if estimand.hold else effect_name(estimand.effect)
    change = change_text(estimation.effects.contrasts[0].change, words)
    if plan.design:
        return design_estimand(analysis, change, measure, words)
    if estimation.effects.decompositions:
        measure += f", {'through' if is_indirect(estimand.effect) else 'not through'} {words.names(plan.variables_of(plan.mediators))}"
    elif estimand.effect == "direct" and not estimand.hold:
        measure += ", assuming no interaction with the mediators"
    subgroups = f", and within each level of {words.name(estimand.by)}" if estimand.by else ""
    return f"{kind} effect of {change} on {measure}, averaged over {population}{subgroups}"


def result_of(analysis: Analysis, words: Words, second_opinion: bool = True) -> EstimateResult:
    """With `second_opinion`, it has the complete rows' estimate, and sets a named method against the flexible one."""
    with worded_refusals(words):
        estimation = analysis.estimation
        plan, sample, effects = estimation.task.plan, estimation.recorded, estimation.effects
    first = effects.contrasts[0]
    contradiction = estimation.contradiction if second_opinion else None
    findings = [*filter(None, [contradiction]), *estimation.findings]
    selections = selection_warnings(analysis.document, analysis.dataset.bound, analysis.dataset.table.filters)
    matches = [row.detail for row in wave_rows(analysis.document, analysis.dataset.table.columns)]
    subgroups = [
        SubgroupResult(
            f"{words.name(estimation.estimand.by)} = {group.level}",
            group.n,
            _worded(group.contrasts, words),
            str(group.problem) if group.problem else None,
        )
        for group in estimation.subgroups
    ]
    result = EstimateResult(
        estimate=first.estimate,
        std_error=first.std_error,
        ci=first.ci,
        pieces=list(first.pieces),
        n=sample.rows,
        dropped=sample.dropped,
        gaps=dict(sample.gaps),
        uses_rows_with_gaps=bool(estimation.completion.gaps(plan)),
        complete_cases=complete_cases(estimation) if second_opinion else None,
        tipping_points=estimation.tipping_points,
        method=plan.estimator.name,
        adjusted=plan.variables_of(plan.adjusted),
        estimand=f"The {estimand_text(analysis, words)}.",
        reason=grounds_text(plan, words),
        biased=bias_text(plan.bias, words) if plan.bias else None,
        risk_ratio=first.risk_ratio,
        odds_ratio=first.odds_ratio,
        contrasts=_worded(effects.contrasts, words),
        arms=arm_summaries(estimation),
        sequences=sequence_results(estimation),
        sequential_sets={one.exposure: list(one.covariates) for one in plan.drawn_stages},
        subgroups=subgroups,
        heterogeneity=estimation.heterogeneity,
        instruments=plan.variables_of(plan.instruments),
        mediators=plan.variables_of(plan.mediators),
        decomposition=[
            DecompositionResult.of(one, change_text(one.total.change, words), estimation.estimand.effect)
            for one in effects.decompositions
        ],
        first_stage=effects.first_stage,
        formula=PLAIN.expression(plan.formula, [*plan.exposures, plan.outcome]) if plan.formula else None,
        weights=estimation.settings.weights,
        cluster=estimation.cluster.name if estimation.cluster else None,
        warnings=[finding_text(one, words) for one in findings if isinstance(one, Doubt)]
        + [one.text for one in selections]
        + [row.detail for row in learned.estimate_rows(analysis.document, analysis.dataset.bound)],
        notes=[finding_text(one, words) for one in findings if isinstance(one, Remark)] + matches,
    )
    if remark := zero_remark(analysis, words):
        (result.warnings if is_zero_unseen(analysis) else result.notes).append(remark)
    return with_time(on_its_scale(result, plan.design), analysis)
