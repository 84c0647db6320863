"""An estimate, its diagnostics and its alternatives as rows, for the panel, the command line and the report."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from dagstudio.causal.sequential import Stage
from dagstudio.estimation import descriptives, diagnostics
from dagstudio.estimation.alternatives import Alternative, SetKind
from dagstudio.estimation.designs.planning import DESIGN_ESTIMATORS
from dagstudio.estimation.estimate import Estimation
from dagstudio.estimation.findings import Doubt
from dagstudio.estimation.mediation.robust import MULTIPLY_ROBUST, MediatedWeighting
from dagstudio.estimation.propensity import Propensity
from dagstudio.estimation.sensitivity import Sensitivity
from dagstudio.estimation.table import ESTIMATORS
from dagstudio.graph import DataError
from dagstudio.graph.errors import joined
from dagstudio.present import estimate_plots as plots
from dagstudio.present.actions import SelectRow
from dagstudio.present.estimate_result import ContrastResult, EstimateResult, RefutationResult
from dagstudio.present.filled_gaps import complete_cases_text, tipping_text
from dagstudio.present.findings import bias_text, finding_text
from dagstudio.present.mediation import decomposition_rows, mediation_sensitivity_rows, mediator_overlap_row
from dagstudio.present.rows import Row
from dagstudio.present.sequential import stages_text
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.survival import measure_rows
from dagstudio.present.words import Words, counted, figure, numbers, p_text, with_interval
from dagstudio.stats.sample import Sample

_SHOW_PLOT = SelectRow("Show its plot")  # Choosing a row is what shows its plot.
REFUTATIONS = {
    "placebo": "Placebo exposure",
    "random_cause": "Random common cause",
    "subsets": "Subsets of the data",
}


def method_title(result: EstimateResult) -> str:
    is_multiply_robust = result.decomposition and result.method == MULTIPLY_ROBUST.name
    return (
        MULTIPLY_ROBUST if is_multiply_robust else {**ESTIMATORS, **DESIGN_ESTIMATORS}[result.method]
    ).title


def how(result: EstimateResult, words: Words) -> str:
    parts = [method_title(result)]
    if result.instruments:
        parts.append(f"by {words.names(result.instruments)}")
    if result.formula is None:
        parts.append(
            f"adjusted for {words.names(result.adjusted)}" if result.adjusted else "with no adjustment"
        )
    if result.sequential_sets:
        stages = [Stage(exposure, tuple(names)) for exposure, names in result.sequential_sets.items()]
        parts.append(f"adjusting {stages_text(stages, words)}")
    if result.weights:
        parts.append(f"weighted by {result.weights}")
    if result.cluster:
        parts.append(f"clustered on {result.cluster}")
    rows = counted(result.n, "row")
    if result.uses_rows_with_gaps:
        rows += f", with gaps in {gaps_text(result, words)}"
        rows += f"; {result.dropped:,} left out" if result.dropped else ""
    elif result.dropped:
        cause = "missing values or no weight" if result.weights else "missing values"
        rows += f"; {result.dropped:,} dropped for {cause} in {gaps_text(result, words)}"
    return f"{', '.join(parts)}. {rows}."


def gaps_text(result: EstimateResult, words: Words) -> str:
    return words.listed((f"{words.name(name)} ({count:,})" for name, count in result.gaps.items()), 6)


def ratios(contrast: ContrastResult) -> str:
    if contrast.risk_ratio is None:  # An odds ratio that stands alone is the estimate itself.
        return ""
    named = (("Risk ratio", contrast.risk_ratio), ("Marginal odds ratio", contrast.odds_ratio))
    return " ".join(f"{title} {with_interval(ratio.estimate, ratio.ci)}." for title, ratio in named if ratio)


def in_points(result: EstimateResult) -> str:
    """A difference in risk as people say it, where the first two arms are what it compares."""
    risks = [arm.mean for arm in result.arms[:2] if arm.mean is not None and arm.events is not None]
    if len(risks) < 2 or not math.isclose(risks[1] - risks[0], result.estimate, abs_tol=1e-9):
        return ""
    scale = 100 * result.std_error if result.std_error else None
    reference, risk, points = (figure(100 * value, scale) for value in (*risks, abs(result.estimate)))
    return f"The risk is {points} percentage points {'lower' if result.estimate < 0 else 'higher'}: {risk}% against {reference}%."


def heterogeneity_text(result: EstimateResult) -> str:
    test = result.heterogeneity
    assert test
    if test.difference is None:
        statistic = f"χ² = {test.statistic:.1f} on {counted(test.freedom, 'degree')} of freedom"
        return f"A test that the subgroups have one effect gives {statistic}, {p_text(test.p_value)}."
    first, second = (group.group for group in result.subgroups)
    return f"The effect with {second}, less that with {first}, is {with_interval(test.difference, test.ci)}, {p_text(test.p_value)}."


def result_rows(result: EstimateResult, words: Words) -> Iterator[Row]:
    first, *others = result.contrasts
    if result.survival:  # The hazard ratio follows, and three ratios would be one too many.
        first = replace(first, odds_ratio=None)
    detail = " ".join(filter(None, [in_points(result), ratios(first), result.estimand]))
    # A tick says that the number can be trusted, which a warning puts in doubt.
    tone = Tone.BAD if result.biased else Tone.WARNING if result.warnings else Tone.GOOD
    yield Row(("Odds ratio " if result.scale == "odds ratio" else "") + numbers(result), detail, tone)
    if result.biased:
        yield Row(result.biased, tone=Tone.BAD)
    for contrast in others:
        yield Row(
            numbers(contrast),
            f"For {contrast.contrast}. {ratios(contrast)}".strip(),
        )
    yield from measure_rows(result)
    yield from decomposition_rows(result.decomposition)
    stage = (
        f" First-stage F = {result.first_stage.f_statistic:.1f}; the interval is Anderson and Rubin's."
        if result.first_stage
        else ""
    )
    yield Row(
        "",
        f"{how(result, words)} {result.reason}{stage}",
        spotlight=Spotlight.on(ringed=result.adjusted + result.instruments)
        if result.formula is None
        else None,
    )
    for group in result.subgroups:
        found = "; ".join(numbers(contrast) for contrast in group.contrasts)
        yield Row(f"{group.group}: {found or 'no estimate'}", group.problem or counted(group.n, "row") + ".")
    if result.complete_cases:
        yield Row("", complete_cases_text(result.complete_cases))
    if result.tipping_points:
        yield Row("", tipping_text(result.tipping_points, result.ci, result.risk_ratio is not None, words))
    if result.heterogeneity:
        yield Row("", heterogeneity_text(result))
    yield from (Row("", warning, Tone.WARNING) for warning in result.warnings)
    yield from (Row("", note, Tone.MUTED) for note in result.notes)


def alternative_titles(alternatives: Sequence[Alternative]) -> list[str]:
    titles = []
    minimal = 0
    for one in alternatives:
        if not one.sets:
            titles.append(one.plan.estimator.title)
            continue
        first, *others = (SetKind.RECOMMENDED if kind is SetKind.OPTIMAL else kind for kind in one.sets)
        if first is SetKind.EMPTY and one.plan.bias:
            others = []  # To call it the current one would suggest that the estimate had used it.
        if first is SetKind.MINIMAL:
            minimal += 1
            titles.append(f"Minimal set {minimal}")
        else:
            title = "Unadjusted" if first is SetKind.EMPTY else f"{first.name.capitalize()} set"
            titles.append(f"{title} ({', '.join(kind.name.lower() for kind in others)})" if others else title)
    return titles


def compared_rows(sample: Sample) -> str:
    rows = counted(sample.rows, "complete row" if sample.dropped and not sample.has_gaps else "row")
    rows += ", drawn at random" if sample.is_part else ""
    return (
        f"the same {rows}, each adjusted one with its allowance for gaps"
        if sample.has_gaps
        else f"the same {rows}"
    )


def alternative_numbers(one: Alternative) -> str:
    return numbers(one.contrast) if one.contrast else "no estimate"


def alternative_detail(one: Alternative, words: Words) -> str:
    plan = one.plan
    if one.problem:
        return str(one.problem)
    if plan.bias:
        return bias_text(plan.bias, words)
    sentences = [f"By {words.names(plan.instruments)}."] if plan.instruments else []
    if plan.adjusted or plan.others:
        sentences.append(f"With {words.names(plan.adjusted + plan.others, 10)}.")
    doubts = (
        finding_text(finding, words) for finding in dict.fromkeys(one.findings) if isinstance(finding, Doubt)
    )
    return " ".join([*sentences, *doubts])


def diagnostic_rows(estimation: Estimation, words: Words) -> Iterator[Row]:
    model, plan = estimation.effects.adjustment, estimation.task.plan
    if model is None:
        raise DataError(
            "There are no diagnostics for this estimate. They are for one that adjusts within a single population."
        )
    exposure = words.name(plan.exposures[0])
    if model.levels is None:
        plot = plots.dose_response(
            diagnostics.dose_response(estimation.effects), exposure, words.name(plan.outcome)
        )
        yield Row(
            "Dose and response",
            "If this is far from straight, one effect per unit is only an average.",
            plot=plot,
        )
        return
    weighting = estimation.effects.weighting or Propensity(model)
    arms = diagnostics.arms(weighting)
    failures = " ".join(finding_text(rule, words) for rule in estimation.overlap)
    sizes = "; ".join(
        f"{arm.effective_rows:,.0f} of {arm.rows:,} for {exposure} = {arm.level}" for arm in arms
    )
    yield Row(
        "Overlap",
        f"{failures or 'Each group needs rows wherever the other has them.'} Effective sample size: {sizes}.",
        Tone.WARNING if estimation.overlap else Tone.PLAIN,
        plot=plots.overlap(arms, exposure),
        actions=(_SHOW_PLOT,),
    )
    if isinstance(weighting, MediatedWeighting):
        yield mediator_overlap_row(weighting, words)
    if entries := descriptives.balance(estimation):
        poor = [entry.variable for entry in entries if abs(entry.after) > 0.1]
        verdict = (
            f"{words.names(poor, 6)} still {'differ' if len(poor) > 1 else 'differs'} by more than 0.1"
            if poor
            else "every covariate differs by less than 0.1"
        )
        yield Row(
            "Balance",
            f"After weighting, {verdict} standard deviations.",
            Tone.WARNING if poor else Tone.GOOD,
            plot=plots.balance(entries, words),
            actions=(_SHOW_PLOT,),
        )


def no_bound_text(found: Sensitivity, words: Words) -> str:
    return (
        f"There is no bound at {found.impossible[0]} × {words.name(found.benchmark)} or more: a hidden confounder that "
        "strong would explain all that is left of the exposure, so it could move the estimate any distance."
    )


def sensitivity_rows(found: Sensitivity, words: Words) -> Iterator[Row]:
    if found.of_mediators:
        yield from mediation_sensitivity_rows(found)
        return
    subject = "the estimate" if found.is_of_result else "the least-squares estimate"
    caveat = "" if found.is_of_result else " That is not the estimate shown under Effect."
    to_edge = f"{found.robustness_value_alpha:.1%} would take its interval to zero."
    if not found.robustness_value_alpha:
        to_edge = "Its interval takes in zero already."
    yield Row(
        f"Robustness value: {found.robustness_value:.1%}",
        f"A hidden confounder that explained this much of what is left of both exposure and outcome would take {subject}, "
        f"{figure(found.estimate)}, to zero.{caveat} {to_edge}",
        plot=plots.contours(found, words),
    )
    if found.bounds:
        moved = joined(f"{figure(bound.estimate)} if {bound.times} × as strong" for bound in found.bounds)
        yield Row(
            f"Against {words.name(found.benchmark)}",
            f"With a hidden confounder like it, the estimate would be, at worst, {moved}.",
        )
    if found.impossible:
        yield Row("", no_bound_text(found, words), Tone.WARNING)
    approximate = (
        " It is approximate, as it converts the difference shown to a ratio."
        if found.e_value_approximate
        else ""
    )
    yield Row(
        f"E-value: {found.e_value:.2f}, and {found.e_value_ci:.2f} for the interval",
        f"A confounder would need risk ratios this large with both exposure and outcome to explain the effect away.{approximate}",
    )


def refutation_rows(tests: Iterable[RefutationResult], scale: float | None) -> Iterator[Row]:
    for test in tests:
        mean, expected, low, high = (
            figure(value, scale) for value in (test.mean, test.expected, *test.range)
        )
        detail = f"Expected {expected}; 95% of {test.draws} draws lie from {low} to {high}. {test.meaning}"
        yield Row(f"{REFUTATIONS[test.name]}: {mean}", detail, Tone.GOOD if test.passed else Tone.BAD)
