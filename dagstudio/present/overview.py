"""The table of questions."""

from dataclasses import dataclass, field, replace

from dagstudio.analysis import Analysis
from dagstudio.analysis.overview import Asked
from dagstudio.causal.coefficients import Coefficient
from dagstudio.graph import GraphError
from dagstudio.present.missingness import brief_loss
from dagstudio.present.spotlight import Tone
from dagstudio.present.verdict import brief_verdict, verdict_row
from dagstudio.present.words import Words, with_interval
from dagstudio.project import StudyQuestion, edits, questions

ESTIMATE_TITLE = "Estimate (95% CI)"
_MEANINGS = {
    "total": ("Total", Tone.GOOD),
    "direct": ("Controlled direct", Tone.WARNING),
    "biased": ("Biased", Tone.BAD),
    None: ("Not in it", Tone.MUTED),
}
_OTHER_STRATEGIES = {"frontdoor": "By the front door", "formula": "By a formula", "iv": "By an instrument"}


@dataclass(frozen=True)
class QuestionResult:
    """A row of the table that `questions` returns."""

    question: str
    exposures: list[str]
    outcomes: list[str]
    verdict: str
    reason: str  # the verdict as a sentence
    adjusted: list[str] | None  # the set in use, or else the recommended one
    estimate: float | None = None
    ci: tuple[float, float] | None = None
    contrast: str = ""  # what the estimate compares, such as “2 against 1”
    remark: str = ""  # the estimand and any warnings, or why there is no estimate
    coefficient: Coefficient | None = None
    tone: Tone = field(default=Tone.PLAIN, repr=False)
    warned: bool = field(default=False, repr=False)
    asked: StudyQuestion = field(default=StudyQuestion(), repr=False)


def question_result(asked: Asked, words: Words, recommend: bool = False) -> QuestionResult:
    """With `recommend`, it is about the recommended set, as the question has none of its own."""
    analysis = judged = asked.analysis
    roles = analysis.causal.graph.roles
    try:
        used, can_be_asked = analysis.used_set, True
    except GraphError:
        used, can_be_asked = None, False
    wants_estimate = (
        can_be_asked and analysis.has_data and not (recommend and not analysis.causal.question.causal_nodes)
    )
    if used is not None and (recommend or (wants_estimate and analysis.has_estimate and not roles.adjusted)):
        judged = analysis.of(edits.adjust_for(analysis.document, used))
    verdict, tone = _verdict(judged)
    if verdict == "Unbiased" and not recommend and not analysis.causal.verdict.valid:
        verdict = "Unbiased if adjusted"  # The bar says “Biased” until the estimate's set is applied.
    has_set = can_be_asked and tone in (Tone.GOOD, Tone.BAD, Tone.WARNING)
    result = QuestionResult(
        question=questions.title(judged.document.question, words.name),
        exposures=sorted(roles.exposures),
        outcomes=sorted(roles.outcomes),
        verdict=verdict,
        reason=verdict_row(judged.causal, words, 12).text,
        adjusted=sorted(judged.causal.graph.roles.adjusted) if has_set else None,
        coefficient=asked.coefficient,
        tone=tone,
        asked=judged.document.question,
    )
    return _with_estimate(result, analysis, words) if wants_estimate else result


def _with_estimate(row: QuestionResult, analysis: Analysis, words: Words) -> QuestionResult:
    from dagstudio.present.estimate_result import result_of
    from dagstudio.present.findings import refusal_text

    if analysis.refusal:
        return replace(row, remark=refusal_text(analysis.refusal, words))
    result = result_of(analysis, words)
    steps = analysis.estimation.effects.contrasts[0].change.steps
    return replace(
        row,
        estimate=result.estimate,
        ci=result.ci,
        contrast=("odds ratio, " if result.scale == "odds ratio" else "")
        + " and ".join(
            f"{step.level} against {step.reference}"
            if step.level
            else f"per {'level' if step.in_levels else 'unit'}"
            for step in steps
        ),
        remark=" ".join([result.estimand, *result.warnings]),
        warned=bool(result.warnings),
    )


def _verdict(analysis: Analysis) -> tuple[str, Tone]:
    causal = analysis.causal
    verdict, tone = brief_verdict(causal)
    if tone is Tone.GOOD and causal.verdict.no_effect:
        return "No causal path", tone
    is_past_adjustment = tone is Tone.IMPOSSIBLE and causal.effect == "total"
    if is_past_adjustment and (best := causal.strategies.best):
        if loss := brief_loss(causal):
            return loss
        return _OTHER_STRATEGIES.get(best, verdict), Tone.PLAIN
    return verdict, tone


def set_text(result: QuestionResult, words: Words) -> str:
    return "" if result.adjusted is None else words.set(result.adjusted) or "Nothing"


def estimate_text(result: QuestionResult) -> str:
    if result.estimate is None:
        return "None" if result.remark else ""
    return with_interval(result.estimate, result.ci).replace("95% CI ", "")


def brief_coefficient(coefficient: Coefficient | None) -> tuple[str, Tone]:
    return _MEANINGS[coefficient.meaning if coefficient else None]


def coefficient_text(coefficient: Coefficient | None, words: Words) -> str:
    if coefficient is None:
        return "It is not in the regression."
    if coefficient.meaning == "total":
        return "Its coefficient is the total effect."
    if coefficient.meaning == "direct":
        return f"Its coefficient leaves out what passes through {words.names(coefficient.held, 3)}."
    return "Its coefficient is biased, and is neither the total nor a controlled direct effect."
