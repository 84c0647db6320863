"""The table of questions."""

from dataclasses import dataclass, field

from dagstudio.analysis import Analysis
from dagstudio.analysis.overview import Asked
from dagstudio.causal.coefficients import Coefficient
from dagstudio.graph import GraphError
from dagstudio.present.spotlight import Tone
from dagstudio.present.verdict import brief_verdict, verdict_row
from dagstudio.present.words import Words, with_interval
from dagstudio.project import StudyQuestion, edits, questions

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
    remark: str = ""  # the estimand and any warnings, or why there is no estimate
    coefficient: Coefficient | None = None
    tone: Tone = field(default=Tone.PLAIN, repr=False)
    warned: bool = field(default=False, repr=False)
    asked: StudyQuestion = field(default=StudyQuestion(), repr=False)


def question_result(asked: Asked, words: Words, recommend: bool = False) -> QuestionResult:
    """With `recommend`, it is about the recommended set, as the question has none of its own."""
    analysis = asked.analysis
    estimate, interval, remark, warned = None, None, "", False
    try:
        used = analysis.used_set
    except GraphError:
        used = None
    else:
        if analysis.has_data and not (recommend and not analysis.causal.question.causal_nodes):
            estimate, interval, remark, warned = _estimate(analysis, words)
    roles = analysis.causal.graph.roles
    if used is not None and (recommend or (estimate is not None and not roles.adjusted)):
        analysis = analysis.of(edits.adjust_for(analysis.document, used))
    verdict, tone = _verdict(analysis)
    return QuestionResult(
        questions.title(analysis.document.question, words.name),
        sorted(roles.exposures),
        sorted(roles.outcomes),
        verdict,
        verdict_row(analysis.causal, words, 12).text,
        sorted(analysis.causal.graph.roles.adjusted) if tone in (Tone.GOOD, Tone.BAD, Tone.WARNING) else None,
        estimate,
        interval,
        remark,
        asked.coefficient,
        tone,
        warned,
        analysis.document.question,
    )


def _estimate(analysis: Analysis, words: Words) -> tuple[float | None, tuple[float, float] | None, str, bool]:
    from dagstudio.present.estimate_result import result_of
    from dagstudio.present.findings import refusal_text

    if analysis.refusal:
        return None, None, refusal_text(analysis.refusal, words), False
    result = result_of(analysis, words)
    return result.estimate, result.ci, " ".join([result.estimand, *result.warnings]), bool(result.warnings)


def _verdict(analysis: Analysis) -> tuple[str, Tone]:
    causal = analysis.causal
    verdict, tone = brief_verdict(causal)
    if tone is Tone.GOOD and causal.verdict.no_effect:
        return "No causal path", tone
    if tone is Tone.IMPOSSIBLE and causal.effect == "total" and (best := causal.strategies.best):
        return _OTHER_STRATEGIES.get(best, verdict), Tone.PLAIN
    return verdict, tone


def set_text(result: QuestionResult, words: Words) -> str:
    return "" if result.adjusted is None else words.set(result.adjusted) or "Nothing"


def estimate_text(result: QuestionResult) -> str:
    if result.estimate is None:
        return "None" if result.remark else ""
    return with_interval(result.estimate, result.ci)


def coefficient_text(coefficient: Coefficient | None, words: Words) -> tuple[str, Tone]:
    if coefficient is None:
        return "Not in it", Tone.MUTED
    if coefficient.meaning == "total":
        return "The total effect", Tone.GOOD
    if coefficient.meaning == "direct":
        return f"Leaves out what passes through {words.names(coefficient.held, 3)}", Tone.WARNING
    return "Biased: not an effect", Tone.BAD
