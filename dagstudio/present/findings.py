"""An estimate's findings, grounds and refusals in words."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import assert_never

from dagstudio.estimation import findings
from dagstudio.estimation.designs.values import CarriedOver, DesignDoubt
from dagstudio.estimation.findings import Finding
from dagstudio.estimation.mediation.findings import MediatorInteraction, PoorMediatorOverlap
from dagstudio.estimation.missing.findings import GapDoubt, GapRemark, NotRecovered
from dagstudio.estimation.plan import Biased, BiasedSet, Grounds, NoInstrument, NotIdentified, Plan
from dagstudio.estimation.sequential.results import SequenceDoubt, SequenceRemark
from dagstudio.estimation.survival.findings import FewEvents, FewFollowed, RarelyFollowed
from dagstudio.estimation.survival.spotting import UnheededTime
from dagstudio.graph import DagStudioError
from dagstudio.graph.errors import joined
from dagstudio.present.design_results import design_finding_text, design_grounds
from dagstudio.present.filled_gaps import gap_finding_text, unrecovered_text
from dagstudio.present.follow_up import time_doubt_text, unheeded_text
from dagstudio.present.mediation import mediation_finding_text, unidentified_text
from dagstudio.present.overlap import rule_text
from dagstudio.present.sequential_findings import sequence_finding_text
from dagstudio.present.verdict import headline
from dagstudio.present.words import Words, numbers
from dagstudio.stats.stacking import Shape

_BY = {"adjustment": " by adjustment", "frontdoor": " through the front door", "iv": " by an instrument"}
SHAPES = {
    Shape.CONSTANT: "a plain mean",
    Shape.LINE: "straight lines",
    Shape.CURVES: "curves",
    Shape.CODES: "numbers as categories",
    Shape.INTERACTIONS: "interactions",
    Shape.TREES: "boosted trees",
}


def _learners(shapes: tuple[Shape, ...]) -> str:
    names = joined(SHAPES[shape] for shape in shapes)
    return f"a blend of {names}" if len(shapes) > 1 else names


def finding_text(finding: Finding, words: Words) -> str:
    if isinstance(finding, SequenceDoubt | SequenceRemark):
        return sequence_finding_text(finding, words)
    if isinstance(finding, GapRemark | GapDoubt):
        return gap_finding_text(finding, words)
    if isinstance(finding, DesignDoubt | CarriedOver):
        return design_finding_text(finding, words)
    match finding:
        case findings.SeparatedRows(cause, outcome, rows):
            return f"“{cause}” predicts “{outcome}” perfectly in {rows:,} rows (separation); the model gives them no effect."
        case findings.RedundantTerms(covariate):
            return f"Terms of “{covariate}” that the other covariates determine are left out."
        case findings.NoOverlap():
            return rule_text(finding, words)
        case findings.PoorOverlap(share, exposure, level, cause):
            return f"Poor overlap: {share:.0%} of rows have under a 1% chance of {exposure} = {level}, mainly because of “{cause}”."
        case findings.BorrowedEffect(rows, covariate, exposure):
            return (
                f"No overlap: {rows:,} rows have a value of “{covariate}” at which some level of "
                f"“{exposure}” never occurs. Their effect is borrowed from the others."
            )
        case findings.Extrapolation(cause, exposure):
            return f"Poor overlap: the covariates, “{cause}” most of all, largely decide “{exposure}”, so the estimate extrapolates."
        case findings.RareValues(exposures):
            return f"Poor overlap: these values of {', '.join(exposures)} are rare, so the formula rests on few rows."
        case findings.WeakInstrument(names, f_statistic):
            return (
                f"“{', '.join(names)}” is a weak instrument (first-stage F = {f_statistic:.1f}). "
                "Trust the interval, not the estimate."
            )
        case findings.InstrumentsDisagree():
            return "The instruments disagree: no single effect fits them all, so there is no interval."
        case findings.StandIn(refusal):
            return f"Regression stands in for the doubly robust estimate, and extrapolates. {refusal}"
        case findings.SelectedSample():
            return "Selection is linked to the outcome, so the effect in the population may differ."
        case findings.FewClusters(count, column):
            return f"With only {count} clusters in “{column}”, the interval may be too narrow."
        case findings.FewClustersAtLevel(count, exposure, level):
            have = "One cluster has" if count == 1 else f"Only {count} clusters have"
            return (
                f"{have} {exposure} = {level}. The interval assumes that clusters vary alike at every level."
            )
        case findings.WidenedForClusters(freedom):
            return f"Few clusters carry the estimate, so its interval is widened, to {freedom:.1f} degrees of freedom."
        case findings.RepeatedIdentifier(column, values, rows):
            return f"The identifier “{column}” repeats: {rows:,} rows have {values:,} values. The interval is clustered on it."
        case findings.Learned(folds, outcome, exposure):
            also = f", and the exposure by {_learners(exposure)}" if exposure else ""
            return f"Chosen on out-of-fold error in {folds} folds, the outcome was modelled by {_learners(outcome)}{also}."
        case findings.Contradicted(flexible):
            return (
                f"The flexible estimate is {numbers(flexible)}, which contradicts this "
                "one. This method's model probably misses a curve or an interaction."
            )
        case PoorMediatorOverlap() | MediatorInteraction():
            return mediation_finding_text(finding, words)
        case findings.TakenAsCodes(variable, values):
            return f"The {values:,} numbers of “{variable}” behave as names, not as a scale, so each is a category."
        case findings.TooManyCodes(variable, values):
            return (
                f"The {values:,} numbers of “{variable}” behave as names, and are too many to adjust for one by one, "
                "so confounding may remain. Merge them into fewer groups."
            )
        case findings.NoEvents(exposure, level):
            return f"The outcome is the same in every row with {exposure} = {level}, so the interval is approximate and there is no ratio."
        case findings.GuessedEvent(event, other):
            return f"The event is taken to be “{event}”, and not “{other}”. Choosing the other as the event reverses the sign."
        case findings.OrdinalExposure(exposure, levels):
            return (
                f"The levels of “{exposure}” ({', '.join(levels[:8])}) are taken as a scale. "
                "To compare them one by one, choose a reference level."
            )
        case findings.OrdinalCovariates(names):
            return (
                f"Ordinal covariates enter as numbers: {words.names(names, 6)}. "
                "Make one categorical to give each level its own term."
            )
        case findings.OneEffect(has_levels):
            remedies = "Interactions, or AIPW," if has_levels else "Interactions"
            return f"The model has one effect for all values of the covariates. {remedies} relax that."
        case findings.FormulaEvaluated(on_table):
            how = "on the table of the discrete variables" if on_table else "by fitted conditional models"
            return f"The formula is evaluated {how}."
        case FewEvents() | FewFollowed() | RarelyFollowed():
            return time_doubt_text(finding, words)
        case _:
            assert_never(finding)


def grounds_text(plan: Plan, words: Words) -> str:
    if plan.design:
        return design_grounds(plan.design, words)
    unchosen = "No set was chosen, so this one was: it"
    return {
        Grounds.NONE: "",
        Grounds.CHOSEN_SET: "The adjusted variables close every biasing path.",
        Grounds.OPTIMAL_SET: f"{unchosen} has the least variance of all valid sets.",
        Grounds.EFFICIENT_SET: f"{unchosen} is valid, and at least as precise as any minimal set.",
        Grounds.SET_WITHOUT_GAPS: f"{unchosen} is valid, and does without variables that have gaps.",
        Grounds.MEDIATION_SET: f"{unchosen} closes every biasing path among exposure, mediators and outcome.",
        Grounds.SET_FOR_GAPS: f"{unchosen} is valid, and lets the effect be recovered despite the gaps.",
        Grounds.INSTRUMENT: f"{words.names(plan.instruments)} reaches the outcome only through the exposure.",
        Grounds.FRONT_DOOR: f"{words.names(plan.mediators)} meets the three front-door conditions.",
        Grounds.SEQUENTIAL: "Each step has a set that meets the sequential back-door criterion, so the g-formula holds.",
        Grounds.DESPITE_SELECTION: "Do-calculus gives a formula for the population's effect from the selected sample.",
        Grounds.FORMULA: "The ID algorithm finds a formula for the effect.",
    }[plan.grounds]


def bias_text(bias: BiasedSet | NoInstrument, words: Words) -> str:
    if isinstance(bias, BiasedSet):
        return headline(bias.question, bias.verdict, words, 12).text
    given = f" given {words.names(bias.given)}" if bias.given else ""
    return f"Biased: in this graph, {words.name(bias.variable)} is not an instrument{given}."


def refusal_text(refusal: DagStudioError, words: Words) -> str:
    if isinstance(refusal, Biased):
        return bias_text(refusal.bias, words)
    if isinstance(refusal, UnheededTime):
        return f"{unheeded_text(refusal.found)} Choose the time, or mark the outcome as untimed."
    if isinstance(refusal, NotRecovered):
        return unrecovered_text(refusal, words)
    if not isinstance(refusal, NotIdentified):
        return str(refusal)
    if refusal.mediation:
        return unidentified_text(refusal.mediation, refusal.lacking, words)
    how = _BY.get(refusal.strategy or "", "") + (" with these covariates" if refusal.with_covariates else "")
    sentences = [f"The effect is not identifiable{how}, so there is no estimate."]
    if refusal.obstacle:
        sentences.append(bias_text(refusal.obstacle, words))
    if refusal.better:
        sentences.append(f"Try the method “{refusal.better}”.")
    if refusal.lacking:
        sentences.append(
            f"It might be with {words.names(refusal.lacking, 8)}, for which the data have no column."
        )
    return " ".join(sentences)


@contextmanager
def worded_refusals(words: Words) -> Iterator[None]:
    """Gives a typed refusal its message on the way out."""
    try:
        yield
    except (Biased, NotRecovered, NotIdentified, UnheededTime) as refusal:
        refusal.args = (refusal_text(refusal, words),)
        raise
