"""The Estimate panel's answer, and what it is compared with."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from dagstudio.analysis import Analysis
from dagstudio.analysis.bounds import wants_bounds
from dagstudio.analysis.follow_up import unheeded
from dagstudio.analysis.mediation import true_decomposition
from dagstudio.estimation.alternatives import Alternative
from dagstudio.estimation.contrasts import Contrast
from dagstudio.estimation.estimators.aipw import AIPW
from dagstudio.estimation.estimators.regression import REGRESSION
from dagstudio.estimation.findings import BorrowedEffect, Doubt, Finding, PoorOverlap
from dagstudio.estimation.plan import Biased, NotIdentified
from dagstudio.estimation.survival.spotting import UnheededTime
from dagstudio.graph import DagStudioError
from dagstudio.present import estimate_plots, estimates, sequence_estimates
from dagstudio.present.actions import Edit, ExportPlot
from dagstudio.present.cells import Column, Whisker, forest_column
from dagstudio.present.estimate_result import (
    ContrastResult,
    EstimateResult,
    result_of,
)
from dagstudio.present.findings import finding_text, refusal_text
from dagstudio.present.follow_up import follow_up_question, misplaced_time_row
from dagstudio.present.mediation import decomposition_tables
from dagstudio.present.no_effect import ZERO, is_zero_unseen, zero_remark
from dagstudio.present.overlap import remedies, restriction_row
from dagstudio.present.panels.bounds import bounds_parts, bounds_stand_alone, offer_of_bounds
from dagstudio.present.panels.cautions import cautions
from dagstudio.present.panels.estimate_facts import how_it_was_estimated
from dagstudio.present.panels.filled_gaps import beside_complete_rows
from dagstudio.present.panels.survival import over_time
from dagstudio.present.panels.target import study_and_target
from dagstudio.present.rows import Parts, Row, Section
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.unfinished import unfinished_row
from dagstudio.present.verdict import verdict_row, way_text
from dagstudio.present.words import Words, counted, figure, numbers
from dagstudio.project import Document, edits
from dagstudio.project.question import EstimateSettings, KeptEstimate
from dagstudio.project.settings import revised

_NUMBERS = Column("With 95% CI", "number")


def _whisker(contrast: Contrast | ContrastResult) -> Whisker:
    return Whisker(contrast.estimate, contrast.ci)


def _numbers(contrast: Contrast | ContrastResult | None) -> tuple[str, Whisker | str]:
    if contrast is None:
        return "no estimate", ""
    return numbers(contrast).replace("95% CI ", ""), _whisker(contrast)


def _alternative_row(one: Alternative, title: str, words: Words, current: frozenset[str]) -> Row:
    plan = one.plan
    used = plan.variables_of(plan.instruments + plan.adjusted + plan.others)
    adjusted = plan.variables_of(plan.adjusted)
    doubtful = one.problem or any(isinstance(finding, Doubt) for finding in one.findings)
    can_apply = one.sets and not plan.bias and set(adjusted) != current
    return Row(
        "",
        f"{title}. {estimates.alternative_detail(one, words)}".strip(),
        Tone.BAD if plan.bias else Tone.WARNING if doubtful else Tone.PLAIN,
        Spotlight.on(ringed=used) if used else None,
        (Edit.adjusting(adjusted),) if can_apply else (),
        cells=(title.partition(" (")[0], *_numbers(one.contrast)),
    )


def _keep(document: Document, kept: KeptEstimate) -> Document:
    return edits.update_question(document, kept=(*document.question.kept, kept))


def _forget(document: Document, place: int) -> Document:
    kept = document.question.kept
    return edits.update_question(document, kept=kept[:place] + kept[place + 1 :])


def _settings_of(kept: KeptEstimate) -> EstimateSettings:
    """A result may have been kept when its method was the default, and then only its words name the method."""
    for estimator in (AIPW, REGRESSION):
        if kept.settings.method is None and f". {estimator.title}, adjusted for" in kept.detail:
            return revised(kept.settings, method=estimator.name)
    return kept.settings


def _kept_rows(analysis: Analysis) -> Iterator[Row]:
    for place, kept in enumerate(analysis.document.question.kept):
        actions = (
            Edit(
                "Use its settings",
                partial(edits.update_question, estimand=kept.estimand, settings=_settings_of(kept)),
            ),
            Edit("Remove", partial(_forget, place=place)),
        )
        if kept.basis == analysis.basis:
            yield Row("", kept.detail, actions=actions, cells=(kept.summary, ""))
        else:
            detail = f"The graph or the data have changed since. {kept.detail}"
            yield Row("", detail, Tone.WARNING, actions=actions, cells=(kept.summary, "Outdated"))


def _other_set_rows(analysis: Analysis, result: EstimateResult, words: Words) -> Iterator[Row]:
    """Says so whenever the estimate does not come from the set that the verdict is about, or that it recommends."""
    causal, plan = analysis.causal, analysis.estimation.task.plan
    if plan.design:
        yield Row(
            "",
            result.reason,
            Tone.MUTED,
            Spotlight.on(ringed=result.adjusted),
            _verdict_edits(analysis, words),
        )
        return
    roles, recommendation = causal.graph.roles, causal.strategies.recommendation
    is_red = verdict_row(causal, words, 5).tone in (Tone.BAD, Tone.IMPOSSIBLE)
    if plan.estimator.strategy != "adjustment":
        if is_red:
            yield Row(
                "The verdict is about adjustment, which this estimate does not rest on.",
                result.reason,
                Tone.WARNING,
            )
        elif (
            plan.estimator.strategy != recommendation.strategy and recommendation.strategy and not plan.stages
        ):
            yield Row("", f"The recommended way is another: {way_text(recommendation, words)}.", Tone.MUTED)
        if (
            recommendation.strategy == "iv"
            and plan.instruments
            and set(plan.variables_of(plan.instruments)) != set(recommendation.variables)
        ):
            why = (
                "you chose it"
                if analysis.document.question.settings.instrument
                else "it is the strongest that fits these data"
            )
            yield Row(
                "", f"This uses {words.names(plan.instruments)} as the instrument, as {why}.", Tone.MUTED
            )
        return
    used = set(analysis.used_set or ())
    subgroups = {analysis.document.question.estimand.by}
    if used - subgroups == roles.adjusted - roles.selected - subgroups - set(plan.others) and not is_red:
        return
    left_out = set(recommendation.variables) - used - subgroups - roles.selected
    which = "a valid set" if left_out else "the recommended set"
    detail = f"It leaves out {words.names(left_out, 4)}, which it can do without and which the data lack in some or all rows."
    yield Row(
        f"This uses {which}, {'not the current one' if roles.adjusted else 'as nothing is adjusted in the diagram'}.",
        detail if left_out else "",
        Tone.WARNING if is_red else Tone.MUTED,
        Spotlight.on(ringed=used),
        (Edit.adjusting(used, "Adjust for it"),),
    )


def _contrast_table(result: EstimateResult, by: str) -> Iterator[Section]:
    """The exposure's further levels, and the subgroups."""
    is_several = len(result.contrasts) > 1
    lines: list[tuple[str, ContrastResult | None, str]] = [
        (one.contrast, one, f"For {one.contrast}. {estimates.ratios(one)}")
        for one in result.contrasts
        if is_several
    ]
    for group in result.subgroups:
        about = f"{group.group}, in {counted(group.n, 'row')}."
        lines += [
            (
                f"{group.group}: {one.contrast}" if is_several else group.group,
                one,
                f"{about} For {one.contrast}.",
            )
            for one in group.contrasts
        ] or [(group.group, None, group.problem or about)]
    if lines:
        rows = [Row("", detail.strip(), cells=(title, *_numbers(one))) for title, one, detail in lines]
        forest = forest_column(
            (_whisker(one) for _, one, _ in lines if one), null=1.0 if result.scale == "odds ratio" else 0.0
        )
        title = f"By {by}" if result.subgroups else "Contrasts"
        yield Section(title, lambda: rows, count=len(rows), columns=(Column("Contrast"), _NUMBERS, forest))


def _overlap_texts(analysis: Analysis, words: Words) -> list[str]:
    """The rules or, where no rule describes the failure, what the estimator found."""
    estimation = analysis.estimation
    failures: Sequence[Finding] = estimation.overlap or [
        one for one in estimation.findings if isinstance(one, PoorOverlap | BorrowedEffect)
    ]
    return list(dict.fromkeys(finding_text(one, words) for one in failures))


def _overlap_rows(analysis: Analysis, words: Words) -> Iterator[Row]:
    if texts := _overlap_texts(analysis, words):
        rules = analysis.estimation.overlap
        causes = [one.variable for rule in rules for one in rule.conditions]
        yield Row("", " ".join(texts), Tone.WARNING, Spotlight.on(ringed=causes), remedies(rules, analysis))


def _verdict_edits(analysis: Analysis, words: Words) -> tuple[Edit, ...]:
    return tuple(
        action for action in verdict_row(analysis.causal, words, 5).actions if isinstance(action, Edit)
    )


def _is_of_codes(analysis: Analysis) -> bool:
    found = unheeded(analysis)
    return bool(found and not found.outcome_is_time and analysis.estimation.event is None)


def _automatic(document: Document) -> Document:
    return edits.update_question(document, settings=revised(document.question.settings, method=None))


def _answer_rows(analysis: Analysis, words: Words) -> Parts:
    question, refusal = analysis.document.question, analysis.refusal
    if isinstance(refusal, Biased):
        fixes = _verdict_edits(analysis, words)
        text = "No estimate, as the current set is biased"
        yield Row(text, refusal_text(refusal, words), Tone.BAD, actions=fixes, answer=True)
        return
    asked = follow_up_question(analysis)
    # With competing events, the estimate would be of the mean of their codes.
    if asked and (isinstance(refusal, UnheededTime) or (not refusal and _is_of_codes(analysis))):
        yield replace(asked, answer=True)
        return
    if refusal:
        is_mediation = isinstance(refusal, NotIdentified) and refusal.mediation
        fixes = _verdict_edits(analysis, words) if is_mediation else offer_of_bounds(analysis)
        if question.settings.method:
            fixes = (*fixes, Edit("Choose the method automatically", _automatic))
        yield Row("No estimate", refusal_text(refusal, words), Tone.IMPOSSIBLE, actions=fixes, answer=True)
        yield from filter(None, [asked, misplaced_time_row(analysis, words)])
        with suppress(DagStudioError):
            yield from _overlap_rows(analysis, words)
        return
    if is_zero_unseen(analysis):
        yield Row(ZERO, zero_remark(analysis, words), answer=True)
        return
    result = result_of(analysis, words)
    kept = KeptEstimate(
        numbers(result),
        f"{result.estimand} {estimates.how(result, words)}",
        question.estimand,
        question.settings,
        analysis.basis,
    )
    keep = () if kept in question.kept else (Edit("Keep this result", partial(_keep, kept=kept)),)
    answer = next(estimates.result_rows(result, words))
    unfinished = unfinished_row(analysis.document.graph, words)
    if unfinished and answer.tone is Tone.GOOD:
        answer = replace(answer, tone=Tone.WARNING)
    yield replace(
        answer, actions=(*keep, *(offer_of_bounds(analysis) if result.instruments else ())), answer=True
    )
    if unfinished:
        yield replace(
            unfinished, detail="So far the diagram says that nothing confounds the effect.", tone=Tone.WARNING
        )
    if asked:
        yield asked
        result = replace(result, warnings=[one for one in result.warnings if one != asked.detail])
    if remark := zero_remark(analysis, words):
        yield Row("", remark)
        result = replace(result, notes=[one for one in result.notes if one != remark])
    yield from _other_set_rows(analysis, result, words)
    rules = _overlap_texts(analysis, words)
    yield from _overlap_rows(analysis, words)
    yield from (Row("", warning, Tone.WARNING) for warning in result.warnings if warning not in rules)
    yield from _contrast_table(result, words.name(question.estimand.by))
    if result.heterogeneity:
        yield Row("", estimates.heterogeneity_text(result))
    yield from over_time(analysis, result, words)
    if result.decomposition:
        yield from decomposition_tables(result.decomposition, true_decomposition(analysis))
    yield from beside_complete_rows(result)
    yield from sequence_estimates.effect_sections(analysis.estimation, words)
    yield from study_and_target(analysis, words)
    yield from how_it_was_estimated(analysis, result, words)


def _comparison_rows(analysis: Analysis, words: Words) -> Parts:
    try:
        if unheeded(analysis):
            return  # Every line would ignore the censoring, and none would say so.
        if analysis.has_estimate and is_zero_unseen(analysis):
            return
        alternatives, sample = analysis.estimation.comparison
    except DagStudioError:
        return  # The answer has said why.
    if not (sample and any(one.contrast and not one.plan.bias for one in alternatives)):
        return
    titles, truth = estimates.alternative_titles(alternatives), analysis.true_effect()
    known = "" if truth is None else f" The true effect is {figure(truth, 0.02)}."
    plot = estimate_plots.forest(alternatives, titles, truth)
    row = partial(_alternative_row, words=words, current=analysis.causal.graph.roles.adjusted)
    forest = forest_column((_whisker(one.contrast) for one in alternatives if one.contrast), truth)
    yield Section(
        "Compared", partial(map, row, alternatives, titles), columns=(Column("Analysis"), _NUMBERS, forest)
    )
    yield Row(
        "",
        f"All on {estimates.compared_rows(sample)}.{known}",
        actions=(ExportPlot("Export plot…", plot),),
    )


def _all_rows(analysis: Analysis, words: Words) -> Parts:
    yield from cautions(analysis)
    is_bounded_only = bounds_stand_alone(analysis)
    if not is_bounded_only:
        yield from _answer_rows(analysis, words)
    if wants_bounds(analysis):
        yield from bounds_parts(analysis, words, is_answer=is_bounded_only)
    yield from _comparison_rows(analysis, words)
    if analysis.document.question.kept:
        yield Section("Kept results", partial(_kept_rows, analysis), columns=(Column("Estimate"), Column("")))


def effect_rows(document: Document) -> Parts:
    try:
        yield from _all_rows(Analysis(document), Words(document.labels))
    except DagStudioError as refusal:
        yield Row(str(refusal), tone=Tone.WARNING)
    yield from filter(None, [restriction_row(document)])
