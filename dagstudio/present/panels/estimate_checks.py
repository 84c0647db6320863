"""The Estimate panel's diagnostics, refutations and sensitivity."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from dagstudio.analysis import Analysis
from dagstudio.graph import DagStudioError
from dagstudio.present import estimates, sequence_estimates
from dagstudio.present.cells import Column
from dagstudio.present.estimate_result import (
    RefutationResult,
)
from dagstudio.present.findings import worded_refusals
from dagstudio.present.panels.cautions import cautions
from dagstudio.present.panels.filled_gaps import tipping_rows
from dagstudio.present.rows import Parts, Row, Section
from dagstudio.present.spotlight import Tone
from dagstudio.present.words import Words, figure
from dagstudio.project import Document


def diagnostic_rows(document: Document) -> Parts:
    analysis, words = Analysis(document), Words(document.labels)
    yield from cautions(analysis)
    with worded_refusals(words):
        if sequence_estimates.has_overlap(analysis.estimation):
            yield from sequence_estimates.overlap_parts(analysis.estimation, words)
            return
        rows = list(estimates.diagnostic_rows(analysis.estimation, words))
    if rows[-1].tone is not Tone.PLAIN:
        is_balanced = rows[-1].tone is Tone.GOOD
        text = (
            "Weighting balances every covariate"
            if is_balanced
            else "Weighting leaves some covariates unbalanced"
        )
        yield Row(text, tone=rows[-1].tone, answer=True)
    yield from rows


def _hidden_confounding(analysis: Analysis, words: Words) -> Parts:
    with worded_refusals(words):
        estimation = analysis.estimation
        found = estimation.sensitivity
    answer, *others = estimates.sensitivity_rows(found, words)
    yield replace(answer, answer=True)
    lines = [
        Row(
            "",
            f"It would explain {bound.r2_exposure:.1%} of what is left of the exposure, and {bound.r2_outcome:.1%} of the outcome.",
            cells=(f"{bound.times} × {words.name(found.benchmark)}", figure(bound.estimate)),
        )
        for bound in found.bounds
    ]
    if lines:
        yield Section(
            "A confounder as strong as",
            lambda: lines,
            columns=(Column("Strength"), Column("At worst", "number")),
        )
    yield from others[bool(lines) :]
    yield from tipping_rows(estimation, words)


def sensitivity_rows(document: Document) -> Parts:
    analysis, words = Analysis(document), Words(document.labels)
    yield from cautions(analysis)
    try:
        yield from _hidden_confounding(analysis, words)
    except DagStudioError as refusal:
        yield Row(str(refusal), tone=Tone.WARNING)
    if analysis.has_estimate:
        columns = (Column("Test"), Column("Found", "number"), Column("Expected", "number"))
        yield Section("Refutation tests", partial(_refutations, analysis, words), size=0, columns=columns)


def _refutations(analysis: Analysis, words: Words) -> Iterator[Row]:
    with worded_refusals(words):
        tests = list(map(RefutationResult.of, analysis.estimation.refutations))
    scale = analysis.estimation.effects.contrasts[0].std_error
    for row, test in zip(estimates.refutation_rows(tests, scale), tests, strict=True):
        cells = (estimates.REFUTATIONS[test.name], figure(test.mean, scale), figure(test.expected, scale))
        yield replace(row, text="", cells=cells)
