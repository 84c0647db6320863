"""The words for a transported estimate, and for the odds ratio of a case-control study."""

from dataclasses import replace
from typing import TYPE_CHECKING

from dagstudio.analysis import Analysis
from dagstudio.estimation.designs.values import (
    BeyondTheStudy,
    CarriedOver,
    CaseControl,
    Design,
    DesignDoubt,
    FewCases,
    TargetGaps,
    Transported,
)
from dagstudio.present.population import filters_text
from dagstudio.present.words import Words

if TYPE_CHECKING:
    from dagstudio.present.estimate_result import ContrastResult, EstimateResult

_SUBGROUPS_DIFFER = 0.01  # the level of the test
_NO_COMMON_RATIO = (
    "The subgroups' odds ratios differ, so no single one holds for everyone. Report each of them."
)


def design_finding_text(finding: DesignDoubt | CarriedOver, words: Words) -> str:
    match finding:
        case BeyondTheStudy(share, None):
            return f"Poor overlap: {share:.0%} of the target population are of a kind that is very rare in the study."
        case BeyondTheStudy(share, variable):
            return (
                f"No overlap: {share:.0%} of the target population have a value of {words.name(variable)} beyond "
                "any in the study. Their effect is extrapolated."
            )
        case FewCases(count):
            return f"With only {count} cases or controls, curves in the covariates can be missed, and leave some confounding."
        case TargetGaps(dropped, variable, guides) if guides:
            return (
                f"{dropped:,} rows of the target population have gaps, mostly in {words.name(variable)}. The others "
                f"are weighted to stand for them, which assumes that the gaps depend only on {words.names(guides, 8)}."
            )
        case TargetGaps(dropped, variable):
            return (
                f"{dropped:,} rows of the target population are left out for gaps, mostly in {words.name(variable)}. "
                "The effect is for those who remain."
            )
    return (
        f"The effect is carried to {finding.target_rows:,} rows of the target population. Weighted to match "
        f"them, the study is worth {finding.effective_rows:,.0f} rows."
    )


def design_grounds(design: Design, words: Words) -> str:
    if isinstance(design, Transported):
        return (
            f"Given {words.names(design.carried)}, the outcome responds alike in the study and in the target "
            "population, and no biasing path is open in the study."
        )
    return (
        "Selection depends on the outcome, so risks are not recovered. Given the outcome and any adjusted variables "
        "it does not depend on the exposure, and no other biasing path is open, so the odds ratio is causal."
    )


def design_estimand(analysis: Analysis, change: str, measure: str, words: Words) -> str:
    """`change` and `measure` say what is compared, and in what."""
    estimation, table = analysis.estimation, analysis.whole_table
    plan = estimation.task.plan
    if isinstance(plan.design, Transported):
        mark = words.name(plan.design.target.mark)
        rows = (
            f"all rows, whether in {mark} or not"
            if plan.design.target.is_nested
            else f"the rows not in {mark}"
        )
        text = f"total effect of {change} on {measure}, averaged over the target population ({rows})"
    else:
        text = f"odds ratio of {words.name(plan.outcome)} = {estimation.event} for {change}"
        if plan.adjusted:
            names = words.names(plan.variables_of(plan.adjusted), 8)
            text += f", within levels of {names} and taken to be the same in all of them"
    if recorded := estimation.completion.confined_to:
        text += f", from those with {words.names(recorded)} recorded"
    text += filters_text(analysis, words, table)  # The filter that picks the study's rows is not one of them.
    return text + (", in simulated data" if table.simulated else "")


def _as_ratios(contrasts: list["ContrastResult"]) -> list["ContrastResult"]:
    return [
        replace(one, estimate=one.odds_ratio.estimate, ci=one.odds_ratio.ci, std_error=None)
        for one in contrasts
        if one.odds_ratio
    ]


def on_its_scale(result: "EstimateResult", design: Design | None) -> "EstimateResult":
    """A case-control study's numbers are shown as odds ratios, which have no useful standard error."""
    if not isinstance(design, CaseControl):
        return result
    contrasts, test = _as_ratios(result.contrasts), result.heterogeneity
    first, differs = contrasts[0], test is not None and test.p_value < _SUBGROUPS_DIFFER
    return replace(
        result,
        estimate=first.estimate,
        ci=first.ci,
        std_error=None,
        contrasts=contrasts,
        subgroups=[replace(group, contrasts=_as_ratios(group.contrasts)) for group in result.subgroups],
        heterogeneity=test and replace(test, difference=None, ci=None),  # Those are of logarithms.
        warnings=[*result.warnings, _NO_COMMON_RATIO] if differs else result.warnings,
        complete_cases=None,
        scale="odds ratio",
    )
