"""The Estimate panel."""

from collections.abc import Iterator
from functools import partial

from dagstudio.analysis import Analysis
from dagstudio.estimation.alternatives import Alternative
from dagstudio.estimation.findings import Doubt
from dagstudio.estimation.plan import Biased
from dagstudio.graph import DagStudioError
from dagstudio.present import estimate_plots, estimates
from dagstudio.present.actions import Edit
from dagstudio.present.estimate_result import RefutationResult, result_of
from dagstudio.present.findings import refusal_text, worded_refusals
from dagstudio.present.panels.cautions import cautions
from dagstudio.present.rows import Parts, Row, Section
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.words import Words, counted, figure, with_interval
from dagstudio.project import Document, edits
from dagstudio.project.question import KeptEstimate


def _alternative_row(one: Alternative, title: str, words: Words, current: frozenset[str]) -> Row:
    plan = one.plan
    used = plan.instruments + plan.adjusted + plan.others
    doubtful = one.problem or any(isinstance(finding, Doubt) for finding in one.findings)
    can_apply = one.sets and not plan.bias and set(plan.adjusted) != current
    return Row(
        f"{title}: {estimates.alternative_numbers(one)}",
        estimates.alternative_detail(one, words),
        Tone.BAD if plan.bias else Tone.WARNING if doubtful else Tone.PLAIN,
        Spotlight.on(ringed=used) if used else None,
        (Edit.adjusting(plan.adjusted),) if can_apply else (),
    )


def _keep(document: Document, kept: KeptEstimate) -> Document:
    return edits.update_question(document, kept=(*document.question.kept, kept))


def _forget(document: Document, place: int) -> Document:
    kept = document.question.kept
    return edits.update_question(document, kept=kept[:place] + kept[place + 1 :])


def _kept_rows(analysis: Analysis) -> Iterator[Row]:
    for place, kept in enumerate(analysis.document.question.kept):
        actions = (
            Edit(
                "Use its settings",
                partial(edits.update_question, estimand=kept.estimand, settings=kept.settings),
            ),
            Edit("Remove", partial(_forget, place=place)),
        )
        if kept.basis == analysis.basis:
            yield Row(kept.summary, kept.detail, actions=actions)
        else:
            detail = f"Outdated: the graph or the data have changed since. {kept.detail}"
            yield Row(kept.summary, detail, Tone.WARNING, actions=actions)


def _answer_rows(analysis: Analysis, words: Words) -> Iterator[Row]:
    question, refusal = analysis.document.question, analysis.refusal
    if isinstance(refusal, Biased):
        text = "No estimate, as the current set is biased. It is shown below only for comparison."
        yield Row(text, refusal_text(refusal, words), Tone.BAD)
    elif refusal:
        yield Row(refusal_text(refusal, words), tone=Tone.IMPOSSIBLE)
    else:
        result = result_of(analysis, words)
        yield from estimates.result_rows(result, words)
        detail = f"{result.estimand} {estimates.how(result, words)}"
        kept = KeptEstimate(
            with_interval(result.estimate, result.ci),
            detail,
            question.estimand,
            question.settings,
            analysis.basis,
        )
        if kept not in question.kept:
            yield Row("", actions=(Edit("Keep this result", partial(_keep, kept=kept)),))


def _comparison_rows(analysis: Analysis, words: Words) -> Parts:
    try:
        alternatives, sample = analysis.estimation.comparison
    except DagStudioError:
        return  # The answer has said why.
    if not (sample and any(one.contrast and not one.plan.bias for one in alternatives)):
        return
    titles, truth = estimates.alternative_titles(alternatives), analysis.true_effect()
    known = "" if truth is None else f" The true effect is {figure(truth, 0.02)}."
    plot = estimate_plots.forest(alternatives, titles, truth)
    yield Row("", f"Compared on the same {counted(sample.rows, 'row')}.{known}", plot=plot)
    row = partial(_alternative_row, words=words, current=analysis.causal.graph.roles.adjusted)
    yield Section("Sets and strategies", partial(map, row, alternatives, titles))


def effect_rows(document: Document) -> Parts:
    analysis, words = Analysis(document), Words(document.labels)
    yield from cautions(analysis)
    yield from _answer_rows(analysis, words)
    yield from _comparison_rows(analysis, words)
    if document.question.kept:
        yield Section("Kept results", partial(_kept_rows, analysis))


def diagnostic_rows(document: Document) -> Parts:
    analysis, words = Analysis(document), Words(document.labels)
    yield from cautions(analysis)
    with worded_refusals(words):
        yield from estimates.diagnostic_rows(analysis.estimation, words)


def sensitivity_rows(document: Document) -> Parts:
    analysis, words = Analysis(document), Words(document.labels)
    yield from cautions(analysis)
    with worded_refusals(words):
        yield from estimates.sensitivity_rows(analysis.estimation.sensitivity, words)


def refutation_rows(document: Document) -> Parts:
    analysis = Analysis(document)
    yield from cautions(analysis)
    with worded_refusals(Words(document.labels)):
        estimation = analysis.estimation
        tests = map(RefutationResult.of, estimation.refutations)
        yield from estimates.refutation_rows(tests, estimation.effects.contrasts[0].std_error)
