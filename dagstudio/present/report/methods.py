"""A methods paragraph to paste into a paper."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import msgspec

import dagstudio
from dagstudio.analysis import Analysis
from dagstudio.checks.check import Checks
from dagstudio.discovery.table import SEARCHES
from dagstudio.estimation.designs.values import CarriedOver
from dagstudio.estimation.findings import Learned, NoOverlap, StandIn, WidenedForClusters
from dagstudio.estimation.missing.findings import GapDoubt, GapRemark, Imputed
from dagstudio.estimation.sequential.results import DroppedOut
from dagstudio.graph.errors import joined
from dagstudio.present.design_results import design_grounds
from dagstudio.present.estimate_result import estimand_text, result_of
from dagstudio.present.estimates import gaps_text, heterogeneity_text, in_points
from dagstudio.present.filled_gaps import complete_cases_text
from dagstudio.present.findings import finding_text
from dagstudio.present.mediation import decomposition_sentences, identification_sentence
from dagstudio.present.population import condition_text
from dagstudio.present.report.bounds import bounds_sentences
from dagstudio.present.searches import run_title
from dagstudio.present.sequential import g_formula_sentence
from dagstudio.present.survival import method_phrase, method_sentences
from dagstudio.present.words import Words, counted, numbers
from dagstudio.project import Document
from dagstudio.project.origins import Origin, origins
from dagstudio.project.question import effect_name

_FORMS = {
    "linear": "linearly",
    "quadratic": "with linear and squared terms",
    "spline": "as restricted cubic splines",
}
_WITHOUT_A_SET = {
    "adjustment": "the effect is identified by adjustment",
    "frontdoor": "no adjustment set is valid, but the effect is identified through the front door",
    "formula": "no adjustment set is valid, but the effect is identified by a general formula",
    "iv": "the effect is not identified by the graph alone, but there is an instrument",
    None: "no strategy that we tried identifies the effect",
}


def effect_text(analysis: Analysis, words: Words) -> str:
    roles = analysis.causal.graph.roles
    effect = effect_name(analysis.causal.effect)
    return f"the {effect} effect of {words.names(roles.exposures)} on {words.names(roles.outcomes)}"


def searched(document: Document) -> str:
    """A reader must know if the data had a say in the diagram."""
    titles = {}
    for run in document.discovery.runs:
        search = SEARCHES.get(run.settings.algorithm or "")
        titles[run_title(run)] = f"{run_title(run)}, after {search.citation}" if search else run_title(run)
    counts = Counter(origins(document).values())
    accepted = sum(count for origin, count in counts.items() if origin.is_from_data)
    if not titles and not accepted:
        return ""
    sentence = "The diagram was informed by causal discovery"
    if titles:
        sentence += f" with {joined(titles.values())}"
    if accepted:
        sentence += f", which proposed {accepted} of its {counted(len(document.edges), 'edge')}"
    if required := counts[Origin.REQUIRED]:
        sentence += f". We required {counted(required, 'edge')} as background knowledge"
    if known := counts[Origin.DIRECTED_BY_KNOWLEDGE]:
        sentence += f". The direction of {counted(known, 'proposed edge')} follows from the time order or other background knowledge"
    if undecided := counts[Origin.UNDECIDED] + counts[Origin.DIRECTED_BY_HAND]:
        sentence += (
            f". The search left the direction of {counted(undecided, 'edge')} undecided, and we assigned it"
        )
    return f"{sentence}. Tests on the rows that were searched are not independent confirmation, and intervals do not allow for the search."


def methods_paragraph(analysis: Analysis, checks: Checks | None, words: Words) -> Iterator[str]:
    document, question = analysis.document, analysis.causal.question
    words = replace(words, in_full=True)
    kind = "directed acyclic graph" if question.is_dag else document.graph.type.upper()
    size = counted(len(document.nodes), "variable")
    if hidden := document.graph.roles.latent:
        size += f", {len(hidden)} of them unobserved"
    yield (
        f"We set out our assumptions about {effect_text(analysis, words)} in a {kind} of {size} (Figure 1), "
        f"and analysed it with DAG Studio {dagstudio.__version__}."
    )
    if searches := searched(document):
        yield searches
    yield _identification(analysis, words)
    if checks and checks.tests:
        failed = sum(test.finding == "violated" for test in checks.tests)
        yield (
            f"We tested {counted(len(checks.tests), 'implied conditional independence')}; "
            f"{failed or 'none'} showed both a Holm-adjusted p below 0.05 and a correlation of 0.1 or more."
        )
    if analysis.has_estimate:
        yield from _estimation(analysis, words)
    yield from bounds_sentences(analysis, words)


def _identification(analysis: Analysis, words: Words) -> str:
    question, used = analysis.causal.question, analysis.used_set
    if analysis.causal.mediation:
        return identification_sentence(analysis.causal.mediation, used, words)
    if analysis.has_estimate and (design := analysis.estimation.task.plan.design):
        return design_grounds(design, words)
    estimated = analysis.estimation.task.plan.drawn_stages if analysis.has_estimate else None
    if used is None and (stages := estimated or analysis.causal.strategies.stages):
        return g_formula_sentence(stages, words)
    if used is None:
        best = analysis.causal.strategies.best if question.effect == "total" else None
        return f"Under these assumptions, {_WITHOUT_A_SET[best]}."
    criterion = "single-door" if question.effect == "direct" else "adjustment"
    effect = "the effect" if question.representative_sample else "the effect among those selected"
    if used:
        return f"By the {criterion} criterion, adjusting for {words.names(used)} identifies {effect}."
    return f"By the {criterion} criterion, {effect} is identified without adjustment."


def _restrictions(analysis: Analysis, words: Words) -> Iterator[str]:
    for one in analysis.whole_table.filters:
        condition = condition_text(one.expression, analysis, words)
        why = (
            ", as some level of the exposure hardly or never occurred among the others"
            if one.expression in analysis.document.question.filters
            else ""
        )
        yield f"We kept the {one.kept:,} of {one.before:,} observations where {condition}{why}."


def _estimation(analysis: Analysis, words: Words) -> Iterator[str]:
    result, settings = result_of(analysis, words), analysis.document.question.settings
    estimator = analysis.estimation.task.plan.estimator
    phrase = method_phrase(analysis) or f"{estimator.phrase} ({estimator.citation})"
    clauses = [f"We estimated the effect by {phrase}"]
    if result.instruments:
        clauses.append(f"with {words.names(result.instruments)} as instrument")
    if result.adjusted and "form" in estimator.options:
        clauses.append(f"with continuous covariates entered {_FORMS[settings.form]}")
    rows = "simulated observations" if analysis.dataset.table.simulated else "observations"
    if result.uses_rows_with_gaps:
        rows += f", with values missing in {gaps_text(result, words)}"
        rows += f", after excluding {result.dropped:,}" if result.dropped else ""
    elif result.dropped:
        rows += f" after excluding {result.dropped:,} with missing values in {gaps_text(result, words)}"
    yield from _restrictions(analysis, words)
    yield f"{', '.join(clauses)}, in {result.n:,} {rows}."
    if analysis.estimation.estimand.target == "overlap":
        yield "We weighted each observation by its chance of the other exposure (overlap weights; Li, Morgan and Zaslavsky 2018)."
    for finding in analysis.estimation.findings:
        if isinstance(
            finding,
            CarriedOver
            | Learned
            | StandIn
            | WidenedForClusters
            | GapRemark
            | GapDoubt
            | DroppedOut
            | NoOverlap,
        ):
            yield finding_text(finding, words)
    yield f"The estimand{', as a difference,' if result.scale == 'difference' else ''} was the {estimand_text(analysis, words)}."
    clauses = [f"The estimate was {numbers(result)}"]
    if result.ci:
        clauses.append(
            f"with its interval by the {estimator.interval.format(**msgspec.structs.asdict(settings))} method"
        )
        if any(isinstance(finding, Imputed) for finding in analysis.estimation.findings):
            clauses[-1] += " in each imputation, pooled by Rubin's rules"
    if settings.weights:
        clauses.append(f"weighted by {settings.weights}")
    if result.cluster:
        clauses.append(f"clustered on {result.cluster}")
    yield f"{', '.join(clauses)}."
    if points := in_points(result):
        yield points.replace(" is ", " was ", 1)
    yield from method_sentences(result)
    yield from decomposition_sentences(result.decomposition)
    if result.complete_cases:
        yield complete_cases_text(result.complete_cases)
    if groups := [
        f"{numbers(one.contrasts[0])} with {one.group}" for one in result.subgroups if one.contrasts
    ]:
        yield f"In subgroups, each fitted by itself, it was {joined(groups)}."
    if result.heterogeneity:
        yield heterogeneity_text(result)
