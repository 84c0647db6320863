"""The Estimate panel's table of how an estimate was made. Each line has its sentence for when it is selected."""

from collections.abc import Iterator

from dagstudio.analysis import Analysis
from dagstudio.estimation import findings
from dagstudio.estimation.missing import findings as gaps
from dagstudio.present import estimates
from dagstudio.present.cells import Column
from dagstudio.present.estimate_result import (
    EstimateResult,
)
from dagstudio.present.findings import SHAPES, finding_text
from dagstudio.present.panels.cautions import cautions
from dagstudio.present.rows import Parts, Row, Section
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.verdict import at_a_glance
from dagstudio.present.words import Words


def _fact_rows(result: EstimateResult, others: list[str], words: Words) -> Iterator[Row]:
    yield Row("", estimates.how(result, words), cells=("Method", estimates.method_title(result)))
    if result.instruments:
        lit = Spotlight.on(ringed=result.instruments)
        yield Row(
            "", result.reason, spotlight=lit, cells=("Instrument", at_a_glance(result.instruments, words))
        )
    if result.sequential_sets:
        yield Row("", f"{result.reason} {result.formula}", cells=("Identified by", "The g-formula"))
    elif result.formula:
        yield Row(
            "",
            f"{result.reason} {result.formula}",
            cells=("Through", at_a_glance(others, words) or "nothing"),
        )
    else:
        lit = Spotlight.on(ringed=result.adjusted)
        names = at_a_glance(result.adjusted, words) or "nothing"
        yield Row(words.set(result.adjusted), result.reason, spotlight=lit, cells=("Adjusted for", names))
    if result.decomposition and (later := [name for name in others if name not in result.mediators]):
        detail = "The exposure affects them, so they are modelled and not adjusted for."
        yield Row(
            "",
            detail,
            spotlight=Spotlight.on(ringed=later),
            cells=("Later confounders", at_a_glance(later, words)),
        )
    if result.first_stage:
        strength = f"{result.first_stage.f_statistic:.1f}"
        yield Row("", "The interval is Anderson and Rubin's.", cells=("First-stage F", strength))
    rows = f"{result.n:,} ({result.dropped:,} dropped)" if result.dropped else f"{result.n:,}"
    lacking = f"Values are missing in {estimates.gaps_text(result, words)}." if result.gaps else ""
    yield Row("", lacking, cells=("Rows", rows))


def _in_brief(remark: findings.Remark, words: Words) -> tuple[str, str] | None:
    """None for one that a reader should see whole, such as an assumption."""
    match remark:
        case findings.Learned(_, outcome, _) if outcome:
            return "Learners", f"A blend of {len(outcome)}" if len(outcome) > 1 else SHAPES[
                outcome[0]
            ].capitalize()
        case findings.WidenedForClusters(freedom):
            return "Degrees of freedom", f"{freedom:.1f}"
        case gaps.Imputed(variables, imputations, _):
            return f"Imputed {imputations} times", at_a_glance(variables, words)
        case gaps.Reweighted(variables, _, _):
            return "Weighted for gaps in", at_a_glance(variables, words)
    return None


def how_it_was_estimated(analysis: Analysis, result: EstimateResult, words: Words) -> Parts:
    plan = analysis.estimation.task.plan
    lines, notes = list(_fact_rows(result, plan.variables_of(plan.others), words)), list(result.notes)
    for remark in analysis.estimation.findings:
        if isinstance(remark, findings.Remark) and (cells := _in_brief(remark, words)):
            lines.append(Row("", finding_text(remark, words), cells=cells))
            notes.remove(lines[-1].detail)
    yield Section("How it was estimated", lambda: lines, columns=(Column("Fact"), Column("", "number")))
    cautioned = {row.detail for row in cautions(analysis)}
    yield from (Row("", note, Tone.MUTED) for note in notes if note not in cautioned)
