"""A methods paragraph to paste into a paper."""

from collections.abc import Iterator

import dagstudio
from dagstudio.checks.check import CheckResult
from dagstudio.estimation.estimate import EstimateResult
from dagstudio.present.panels.estimate import gaps_text
from dagstudio.present.panels.identify import Report as Identification
from dagstudio.present.report.findings import Findings
from dagstudio.present.words import counted, joined, run_title, with_interval
from dagstudio.project import Document
from dagstudio.project.proposals import FROM_DATA

_METHODS = {
    "regression": "regression with standardisation",
    "ipw": "normalised inverse-probability weighting",
    "aipw": "augmented inverse-probability weighting",
    "matching": "bias-corrected propensity-score matching",
    "frontdoor": "the front-door formula",
    "iv": "two-stage least squares",
    "formula": "the identifying formula",
}
_FORMS = {
    "linear": "linearly",
    "quadratic": "with linear and squared terms",
    "spline": "as restricted cubic splines",
}


def searched(document: Document) -> str:
    """A reader must know if the data had a say in the diagram."""
    titles = dict.fromkeys(map(run_title, document.study.runs))
    accepted = sum(FROM_DATA in info.notes for info in document.edges.values())
    if not titles and not accepted:
        return ""
    return (
        "The diagram was informed by causal discovery"
        + f" with {joined(titles)}" * bool(titles)
        + f", which proposed {accepted} of its {counted(len(document.edges), 'edge')}" * bool(accepted)
        + ". Tests on the rows that were searched are not independent confirmation, and intervals do not allow for the search."
    )


def methods_paragraph(found: Findings) -> Iterator[str]:
    document, words, result, checks = found.document, found.words, found.result, found.checks
    hidden, settings = document.graph.roles.latent, document.study.estimate
    kind = "directed acyclic graph" if found.question.is_dag else document.graph.type.upper()
    yield (
        f"We set out our assumptions about {found.effect()} in a {kind} of {counted(len(document.nodes), 'variable')}"
        f"{f', {len(hidden)} of them unobserved' * bool(hidden)} (Figure 1), and analysed it with DAG Studio {dagstudio.__version__}."
    )
    if searches := searched(document):
        yield searches
    if found.used:
        names = words.names(found.question.names(found.used[0]))
        criterion = "single-door" if found.question.effect == "direct" else "adjustment"
        among = "" if found.question.representative_sample else " among those selected"
        yield f"By the {criterion} criterion, " + (
            f"adjusting for {names} identifies the effect{among}."
            if names
            else f"the effect{among} is identified without adjustment."
        )
    elif found.question.effect == "total":
        lead = next(Identification(found.strategies, words).lead()).text.rstrip(".")
        yield f"Under these assumptions, the verdict on the effect is: {lead[0].lower()}{lead[1:]}."
    if isinstance(checks, CheckResult) and checks.tests:
        failed = sum(test.finding == "violated" for test in checks.tests)
        yield (
            f"We tested {counted(len(checks.tests), 'implied conditional independence')}; "
            f"{failed or 'none'} showed both a Holm-adjusted p below 0.05 and a correlation of 0.1 or more."
        )
    if not isinstance(result, EstimateResult):
        return
    form = f", with continuous covariates entered {_FORMS[settings.form]}" * bool(result.adjusted)
    by = f", with {words.names(result.instruments)} as instrument" * bool(result.instruments)
    simulated = "simulated " * bool(found.dataset and found.dataset.table.simulated)
    dropped = f" after excluding {result.dropped:,} with missing values in {gaps_text(result, words)}" * bool(
        result.dropped
    )
    yield f"We estimated the effect by {_METHODS[result.method]}{by}{form}, in {result.n:,} {simulated}observations{dropped}."
    interval = (
        "Anderson–Rubin"
        if result.first_stage
        else f"bootstrap ({settings.bootstrap} resamples)"
        if result.formula
        else "robust (sandwich)"
    )
    design = f", weighted by {settings.weights}" * bool(
        settings.weights
    ) + f", clustered on {settings.cluster}" * bool(settings.cluster)
    yield f"The estimand, as a difference, was {result.estimand[0].lower()}{result.estimand[1:]}"
    yield f"The estimate was {with_interval(result.estimate, result.ci)}" + (
        f", with a {interval} interval{design}." if result.ci else "."
    )
