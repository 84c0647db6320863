"""The table of questions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from dagstudio.analysis import Analysis, CausalAnalysis
from dagstudio.analysis.overview import Asked
from dagstudio.causal.coefficients import Coefficient
from dagstudio.graph import GraphError
from dagstudio.present.missingness import NOT_RECOVERED, beyond_fixing, brief_loss
from dagstudio.present.no_effect import is_zero_unseen, link_name, zero_remark
from dagstudio.present.spotlight import Tone
from dagstudio.present.verdict import brief_verdict, verdict_row
from dagstudio.present.words import Words, p_text, with_interval
from dagstudio.project import StudyQuestion, edits, questions

if TYPE_CHECKING:
    from dagstudio.estimation.contrasts import Change
    from dagstudio.present.estimate_result import EstimateResult

ESTIMATE_TITLE = "Estimate (95% CI)"
_MEANINGS = {
    "total": ("Total", Tone.GOOD),
    "direct": ("Controlled direct", Tone.WARNING),
    "biased": ("Biased", Tone.BAD),
    None: ("Not in it", Tone.MUTED),
}
_OTHER_STRATEGIES = {"frontdoor": "By the front door", "formula": "By a formula", "iv": "By an instrument"}


@dataclass(frozen=True)
class Line:
    """A further estimate of a question: another contrast, a subgroup's effect, or how two subgroups differ."""

    title: str
    estimate: float | None
    ci: tuple[float, float] | None
    contrast: str
    remark: str = ""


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
    measure: str = ""  # such as “Risk difference within 120 months”
    lines: list[Line] = field(default_factory=list)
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
    verdict, tone = short_verdict(judged.causal)
    if verdict == "Unbiased" and not recommend and not analysis.causal.verdict.valid:
        verdict = "Unbiased with this set"  # The bar says “Biased” until the estimate's set is applied.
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
    from dagstudio.present.survival import horizon_text

    if analysis.refusal:
        return replace(row, remark=refusal_text(analysis.refusal, words))
    if is_zero_unseen(analysis):
        return replace(row, remark=zero_remark(analysis, words))
    result = result_of(analysis, words)
    contrasts = [_compared(one.change) for one in analysis.estimation.effects.contrasts]
    measure = "Mean difference" if analysis.estimation.event is None else "Risk difference"
    if result.horizon:
        measure = f"Risk difference {horizon_text(analysis)}"
    return replace(
        row,
        estimate=result.estimate,
        ci=result.ci,
        contrast=contrasts[0],
        measure="Odds ratio" if result.scale == "odds ratio" else measure,
        lines=list(_further_lines(result, contrasts)),
        remark=" ".join([result.estimand, *result.warnings]),
        warned=bool(result.warnings),
    )


def _compared(change: "Change") -> str:
    return " and ".join(
        f"{step.level} against {step.reference}"
        if step.level
        else f"per {'level' if step.in_levels else 'unit'}"
        for step in change.steps
    )


def _further_lines(result: "EstimateResult", contrasts: Sequence[str]) -> Iterator[Line]:
    for one, contrast in zip(result.contrasts[1:], contrasts[1:], strict=True):
        yield Line("", one.estimate, one.ci, contrast)
    for group in result.subgroups:
        if group.problem:
            yield Line(group.group, None, None, "", group.problem)
        for one, contrast in zip(group.contrasts, contrasts, strict=False):
            yield Line(group.group, one.estimate, one.ci, contrast, f"{group.n:,} rows")
    if test := result.heterogeneity:
        title = "Test that they are alike"
        if test.difference is not None:
            first, second = result.subgroups
            title = f"{second.group} less {first.group}"
        yield Line(title, test.difference, test.ci, f"{contrasts[0]}, {p_text(test.p_value)}")


def short_verdict(causal: CausalAnalysis) -> tuple[str, Tone]:
    verdict, tone = brief_verdict(causal)
    if tone is Tone.GOOD and causal.verdict.no_effect:
        return f"No {link_name(causal.question)}", tone
    if verdict == "Biased" and causal.question.has_no_effect and not causal.question.adjusted:
        return f"No {link_name(causal.question)}", Tone.PLAIN
    if verdict == "Biased" and beyond_fixing(causal):  # “Biased” alone would suggest that a set mends it.
        assert causal.recovery
        if causal.recovery.ways:
            return "Biased; at best for the complete rows", tone
        return NOT_RECOVERED
    is_past_adjustment = tone is Tone.IMPOSSIBLE and causal.effect == "total"
    if is_past_adjustment and (best := causal.strategies.best):
        if loss := brief_loss(causal):
            return loss
        return _OTHER_STRATEGIES.get(best, verdict), Tone.PLAIN
    return verdict, tone


def set_text(result: QuestionResult, words: Words) -> str:
    return "" if result.adjusted is None else words.set(result.adjusted) or "Nothing"


def estimate_text(result: QuestionResult | Line) -> str:
    if result.estimate is None:
        return "No estimate" if result.remark else ""
    return with_interval(result.estimate, result.ci).replace("95% CI ", "")


def contrast_text(result: QuestionResult) -> str:
    return ", ".join(filter(None, [result.measure, result.contrast]))


def table(results: Sequence[QuestionResult], words: Words) -> list[list[str]]:
    """For the report: the titles and then the lines, without the columns that would be empty."""
    lines = [["Question", "Verdict", ESTIMATE_TITLE, "Contrast", "Adjusted for"]]
    earlier: dict[str, str] = {}
    for number, result in enumerate(results, 1):
        names = set_text(result, words)
        numbers = [estimate_text(result), contrast_text(result)]
        lines.append([f"{number}. {result.question}", result.verdict, *numbers, earlier.get(names, names)])
        lines += [[line.title, "", estimate_text(line), line.contrast, ""] for line in result.lines]
        if len(result.adjusted or ()) > 2:
            earlier.setdefault(names, f"As in {number}")
    columns = [cells for cells in zip(*lines, strict=True) if any(cells[1:])]
    return [list(line) for line in zip(*columns, strict=True)]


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
