"""The Estimate panel."""

from collections.abc import Iterable, Iterator
from functools import partial

from dagstudio.analysis.dataset import Dataset, true_model
from dagstudio.estimation import diagnostics
from dagstudio.estimation.effects import Contrast
from dagstudio.estimation.estimate import Alternative, EstimateResult, Estimation
from dagstudio.estimation.plan import BY_ADJUSTMENT, Biased
from dagstudio.estimation.refutation import Refutation
from dagstudio.estimation.sensitivity import Sensitivity
from dagstudio.graph import DagStudioError, DataError
from dagstudio.present import estimate_plots as plots
from dagstudio.present.panels.cautions import cautions
from dagstudio.present.rows import Edit, Request, Row, Section, Spotlight, Tone
from dagstudio.present.words import METHOD_TITLES, Words, counted, figure, joined, with_interval
from dagstudio.project import Document, edits
from dagstudio.project.settings import KeptEstimate

_SHOW_PLOT = Request("Show its plot", "nothing")  # Choosing a row is what shows its plot.
_REFUTATIONS = {
    "placebo": "Placebo exposure",
    "random_cause": "Random common cause",
    "subsets": "Subsets of the data",
}


def estimation_of(dataset: Dataset) -> Estimation:
    settings = dataset.document.study.estimate
    return dataset.remembered(settings, partial(dataset.estimation, settings))


def how(result: EstimateResult, words: Words) -> str:
    parts = [METHOD_TITLES[result.method]]
    parts += [f"by {words.names(result.instruments)}"] * bool(result.instruments)
    if result.formula is None:
        parts.append(
            f"adjusted for {words.names(result.adjusted)}" if result.adjusted else "with no adjustment"
        )
    parts += [f"weighted by {result.weights}"] * bool(result.weights) + [
        f"clustered on {result.cluster}"
    ] * bool(result.cluster)
    rows = counted(result.n, "row")
    if result.dropped:
        cause = "missing values or no weight" if result.weights else "missing values"
        rows += f"; {result.dropped:,} dropped for {cause} in {gaps_text(result, words)}"
    return f"{', '.join(parts)}. {rows}."


def gaps_text(result: EstimateResult, words: Words) -> str:
    return joined((f"{words.name(name)} ({count:,})" for name, count in result.gaps.items()), 6)


def ratios(contrast: Contrast) -> str:
    named = (("Risk ratio", contrast.risk_ratio), ("Marginal odds ratio", contrast.odds_ratio))
    return " ".join(f"{title} {with_interval(ratio.estimate, ratio.ci)}." for title, ratio in named if ratio)


def result_rows(result: EstimateResult, words: Words) -> Iterator[Row]:
    first, *others = result.contrasts
    detail = " ".join(filter(None, [result.estimand, ratios(first)]))
    yield Row(with_interval(result.estimate, result.ci), detail, Tone.BAD if result.biased else Tone.GOOD)
    if result.biased:
        yield Row(result.biased, tone=Tone.BAD)
    for contrast in others:
        yield Row(
            with_interval(contrast.estimate, contrast.ci),
            f"For {contrast.contrast}. {ratios(contrast)}".strip(),
        )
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
        numbers = "; ".join(with_interval(contrast.estimate, contrast.ci) for contrast in group.contrasts)
        yield Row(
            f"{group.group}: {numbers or 'no estimate'}", group.problem or counted(group.n, "row") + "."
        )
    yield from (Row("", warning, Tone.WARNING) for warning in result.warnings)
    yield from (Row("", note, Tone.MUTED) for note in result.notes)


def _truth(dataset: Dataset, estimation: Estimation) -> float | None:
    """Of the model that the data were simulated from, where it is the same contrast."""
    settings, question, bound = estimation.settings, estimation.planner.question, dataset.bound
    if (
        dataset.simulation is None
        or settings.reference
        or settings.event
        or settings.weights
        or settings.hold
        or question.effect != "total"
    ):
        return None
    model = true_model(dataset.simulation.model)
    exposures, (outcome,) = (
        [bound[name] for name in question.names(nodes)] for nodes in (question.exposures, question.outcomes)
    )
    if settings.target == "treated" and model.families[exposures[0]] != "binary":
        return None
    return model.true_effect(exposures, outcome, dataset.simulation.seed, settings.target == "treated")


def alternative_row(one: Alternative, words: Words, current: frozenset[str]) -> Row:
    plan = one.plan
    numbers = with_interval(one.contrast.estimate, one.contrast.ci) if one.contrast else "no estimate"
    used = plan.instruments + plan.adjusted + plan.others
    parts = [f"By {words.names(plan.instruments)}."] * bool(plan.instruments)
    parts += [f"With {words.names(plan.adjusted + plan.others, 10)}."] * bool(plan.adjusted + plan.others)
    detail = one.problem or plan.biased or " ".join([*parts, *one.warnings])
    adjusts = (
        plan.method in BY_ADJUSTMENT
        and one.title not in METHOD_TITLES.values()
        and not plan.biased
        and set(plan.adjusted) != current
    )
    tone = Tone.BAD if plan.biased else Tone.WARNING if one.problem or one.warnings else Tone.PLAIN
    return Row(
        f"{one.title}: {numbers}",
        detail,
        tone,
        Spotlight.on(ringed=used) if used else None,
        (Edit.adjusting(plan.adjusted),) * adjusts,
    )


def _keep(document: Document, kept: KeptEstimate) -> Document:
    return edits.update_study(document, kept=(*document.study.kept, kept))


def _forget(document: Document, place: int) -> Document:
    return edits.update_study(document, kept=document.study.kept[:place] + document.study.kept[place + 1 :])


def kept_rows(dataset: Dataset) -> Iterator[Row]:
    for place, kept in enumerate(dataset.document.study.kept):
        outdated = kept.basis != dataset.basis
        prefix = "Outdated: the graph or the data have changed since. " * outdated
        actions = (
            Edit("Use its settings", partial(edits.update_study, estimate=kept.settings)),
            Edit("Remove", partial(_forget, place=place)),
        )
        yield Row(
            kept.summary, prefix + kept.detail, Tone.WARNING if outdated else Tone.PLAIN, actions=actions
        )


def effect_rows(document: Document, words: Words) -> Iterator[Row | Section]:
    dataset = Dataset(document)
    yield from cautions(dataset)
    estimation = estimation_of(dataset)
    try:
        result = estimation.result
        yield from result_rows(result, words)
        kept = KeptEstimate(
            with_interval(result.estimate, result.ci),
            f"{result.estimand} {how(result, words)}",
            estimation.settings,
            dataset.basis,
        )
        if kept not in document.study.kept:
            yield Row("", actions=(Edit("Keep this result", partial(_keep, kept=kept)),))
    except Biased as refusal:
        yield Row(
            "No estimate, as the current set is biased. It is shown below only for comparison.",
            str(refusal),
            Tone.BAD,
        )
    except DagStudioError as refusal:
        yield Row(str(refusal), tone=Tone.IMPOSSIBLE)
    alternatives, sample = estimation.comparison
    truth = _truth(dataset, estimation)
    if sample and any(one.contrast and not one.plan.biased for one in alternatives):
        known = "" if truth is None else f" The true effect is {figure(truth, 0.02)}."
        yield Row(
            "",
            f"Compared on the same {counted(sample.rows, 'row')}.{known}",
            plot=plots.forest(alternatives, truth),
        )
        yield Section(
            "Sets and strategies",
            lambda: (alternative_row(one, words, document.graph.roles.adjusted) for one in alternatives),
        )
    if document.study.kept:
        yield Section("Kept results", partial(kept_rows, dataset))


def diagnostic_rows(estimation: Estimation, words: Words) -> Iterator[Row]:
    model, treated, plan = (
        estimation.effects.adjuster,
        estimation.settings.target == "treated",
        estimation.plan,
    )
    if model is None:
        raise DataError("Overlap, balance and dose-response are shown for estimates by adjustment.")
    exposure = words.name(plan.exposures[0])
    if model.levels is None:
        plot = plots.dose_response(diagnostics.dose_response(model), exposure, words.name(plan.outcome))
        yield Row(
            "Dose and response",
            "If this is far from straight, one effect per unit is only an average.",
            plot=plot,
        )
        return
    arms = diagnostics.arms(model, treated)
    sizes = "; ".join(
        f"{arm.effective_rows:,.0f} of {arm.rows:,} for {exposure} = {arm.level}" for arm in arms
    )
    yield Row(
        "Overlap",
        f"Each group needs rows wherever the other has them. Effective sample size: {sizes}.",
        plot=plots.overlap(arms, exposure),
        actions=(_SHOW_PLOT,),
    )
    if entries := diagnostics.balance(model, treated):
        poor = [entry.variable for entry in entries if abs(entry.after) > 0.1]
        verdict = (
            f"{words.names(poor, 6)} still differ by more than 0.1"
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
    yield Row(
        f"Robustness value: {found.robustness_value:.1%}",
        f"A hidden confounder that explained this much of what is left of both exposure and outcome would take the least-squares estimate, "
        f"{figure(found.linear_estimate)}, to zero. {found.robustness_value_alpha:.1%} would take its interval to zero.",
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
    approximate = " It is approximate, as it converts a standardised difference." * found.e_value_approximate
    yield Row(
        f"E-value: {found.e_value:.2f}, and {found.e_value_ci:.2f} for the interval",
        f"A confounder would need risk ratios this large with both exposure and outcome to explain the effect away.{approximate}",
    )


def refutation_rows(tests: Iterable[Refutation], scale: float | None) -> Iterator[Row]:
    for test in tests:
        mean, expected, low, high = (
            figure(value, scale) for value in (test.mean, test.expected, *test.range)
        )
        detail = f"Expected {expected}; 95% of {test.draws} draws lie from {low} to {high}. {test.meaning}"
        yield Row(f"{_REFUTATIONS[test.name]}: {mean}", detail, Tone.GOOD if test.passed else Tone.BAD)


def topic_rows(document: Document, words: Words, topic: str) -> Iterator[Row]:
    dataset = Dataset(document)
    yield from cautions(dataset)
    estimation = estimation_of(dataset)
    if topic == "diagnostics":
        yield from diagnostic_rows(estimation, words)
    elif topic == "sensitivity":
        yield from sensitivity_rows(estimation.sensitivity, words)
    else:
        yield from refutation_rows(estimation.refutations, estimation.result.std_error)
