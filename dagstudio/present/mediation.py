"""Estimated direct and indirect effects in words and tables, for every front end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dagstudio.causal.mediation import Mediation
from dagstudio.estimation.contrasts import Contrast, Interval, Ratio
from dagstudio.estimation.mediation.decomposition import Decomposition
from dagstudio.estimation.mediation.findings import MediationFinding, PoorMediatorOverlap
from dagstudio.estimation.mediation.robust import MediatedWeighting
from dagstudio.estimation.sensitivity import Sensitivity
from dagstudio.present.cells import Column, Whisker, forest_column
from dagstudio.present.mediation_verdict import mediation_row
from dagstudio.present.rows import Parts, Row, Section
from dagstudio.present.verdict import headline
from dagstudio.present.words import Words, figure, p_text, with_interval
from dagstudio.simulation.mediation import TrueParts


@dataclass(frozen=True)
class Part:
    estimate: float
    std_error: float | None
    ci: Interval | None
    risk_ratio: Ratio | None

    @staticmethod
    def of(contrast: Contrast) -> "Part":
        return Part(contrast.estimate, contrast.std_error, contrast.ci, contrast.risk_ratio)


@dataclass(frozen=True)
class DecompositionResult:
    contrast: str
    kind: str  # "natural" or "interventional"
    direct: Part
    indirect: Part
    both: Part | None  # their sum, where that is not the total
    total: Part
    share_mediated: Part | None  # None where it has no meaning

    @staticmethod
    def of(found: Decomposition, contrast: str, effect: str) -> "DecompositionResult":
        return DecompositionResult(
            contrast,
            effect.partition("-")[0],
            Part.of(found.direct),
            Part.of(found.indirect),
            None if found.both == found.total else Part.of(found.both),
            Part.of(found.total),
            Part.of(found.share) if found.has_share else None,
        )

    def titled(self) -> Iterator[tuple[str, str, Part]]:
        """Each part, with a short title and a full one."""
        kind = self.kind.capitalize()
        yield "Direct", f"{kind} direct effect", self.direct
        yield "Indirect", f"{kind} indirect effect", self.indirect
        if self.both:
            yield "Their sum", "Sum of the two", self.both
        yield "Total", "Total effect", self.total


def _ratio_text(part: Part) -> str:
    ratio = part.risk_ratio
    return f"Risk ratio {with_interval(ratio.estimate, ratio.ci)}." if ratio else ""


def share_text(found: DecompositionResult) -> str:
    whole, share = found.both or found.total, found.share_mediated
    subject = "their sum" if found.both else "the total effect"
    if share and share.ci:
        value, low, high = (f"{round(100 * one):d}%".replace("-", "−") for one in (share.estimate, *share.ci))
        return f"The share mediated is {value} of {subject} (95% CI {low} to {high})."
    if whole.ci and whole.ci[0] <= 0 <= whole.ci[1]:
        return f"No share mediated is given, as {subject} may be zero."
    return "No share mediated is given, as the direct and indirect effects pull in opposite directions."


def decomposition_rows(decompositions: Sequence[DecompositionResult]) -> Iterator[Row]:
    for found in decompositions:
        about = f" of {found.contrast}" if len(decompositions) > 1 else ""
        for _, title, part in found.titled():
            yield Row(f"{title}{about}: {with_interval(part.estimate, part.ci)}", _ratio_text(part))
        yield Row("", share_text(found))


def decomposition_tables(decompositions: Sequence[DecompositionResult], truth: TrueParts | None) -> Parts:
    for found in decompositions:
        whiskers = [Whisker(part.estimate, part.ci) for _, _, part in found.titled()]
        lines = [
            Row(
                "",
                f"{title} of {found.contrast}. {_ratio_text(part)}".strip(),
                cells=(short, with_interval(part.estimate, part.ci).replace("95% CI ", ""), whisker),
            )
            for (short, title, part), whisker in zip(found.titled(), whiskers, strict=True)
        ]
        title = f"Effects of {found.contrast}" if len(decompositions) > 1 else "Effects"
        columns = (Column("Effect"), Column("With 95% CI", "number"), forest_column(whiskers))
        yield Section(title, lines.copy, count=len(lines), columns=columns)
        yield Row("", share_text(found))
    if truth:
        direct, indirect, total = (figure(value, decompositions[0].direct.std_error) for value in truth)
        yield Row("", f"The true effects are {direct} direct, {indirect} indirect and {total} in total.")


def decomposition_sentences(decompositions: Sequence[DecompositionResult]) -> Iterator[str]:
    """For the methods paragraph."""
    for found in decompositions:
        direct, indirect, total = (
            with_interval(part.estimate, part.ci) for part in (found.direct, found.indirect, found.total)
        )
        yield (
            f"For {found.contrast}, the {found.kind} direct effect was {direct}, the {found.kind} indirect effect "
            f"{indirect} and the total effect {total}."
        )
        if found.share_mediated:
            yield share_text(found).replace(" is ", " was ", 1)


def identification_sentence(mediation: Mediation, used: Sequence[str] | None, words: Words) -> str:
    question = mediation.question
    if used is None:
        return f"Under these assumptions, the verdict was as follows. {_verdict(mediation, words).text}"
    how = f"Adjusting for {words.names(used)} leaves" if used else "With no adjustment, the diagram has"
    among = "" if question.representative_sample else ", among those selected"
    sentence = f"{how} no confounding of exposure and outcome, exposure and mediators, or mediators and outcome{among}"
    if later := question.names(mediation.intermediate(question.structure.encode(used))):
        return (
            f"{sentence}, other than by {words.names(later)}, which the exposure affects. We therefore drew the "
            "mediators at random given the covariates (VanderWeele, Vansteelandt and Robins 2014)."
        )
    return (
        f"{sentence}, and the exposure affects no confounder of the last two (Shpitser and VanderWeele 2011)."
    )


def _verdict(mediation: Mediation, words: Words) -> Row:
    return mediation_row(mediation, headline(mediation.question, mediation.verdict, words, 12), words, 12)


def unidentified_text(mediation: Mediation, lacking: Sequence[str], words: Words) -> str:
    if mediation.verdict.pinned and lacking:
        return f"There is no estimate. There might be with {words.names(lacking, 8)}, for which the data have no column."
    verdict = _verdict(mediation, words)
    return f"There is no estimate. {verdict.text} {verdict.detail}"


def mediation_finding_text(finding: MediationFinding, words: Words) -> str:
    if isinstance(finding, PoorMediatorOverlap):
        exposure = words.name(finding.exposure)
        return (
            f"Poor overlap: in {finding.share:.0%} of the rows with {exposure} = {finding.reference}, the mediators "
            f"have values that hardly occur with {exposure} = {finding.level}, so the estimate extrapolates."
        )
    name = words.name(finding.mediator)
    return (
        f"The exposure interacts with {name} ({p_text(finding.p_value)}), so there is no single controlled direct "
        f"effect. Hold {name} at a value, or ask for the natural direct effect."
    )


def mediator_overlap_row(weighting: MediatedWeighting, words: Words) -> Row:
    exposure, (reference, *_) = weighting.adjustment.exposure, weighting.adjustment.arms
    name = words.name(exposure.name)
    sizes = "; ".join(
        f"{1 / (weights**2).sum():,.0f} of {np.count_nonzero(weights):,} for {name} = {exposure.level_name(level)}"
        for level, weights in weighting.crossed.items()
    )
    return Row(
        "Overlap of the mediators",
        f"Each group is weighted to have the mediators of {name} = {exposure.level_name(reference)}. "
        f"Effective sample size: {sizes}.",
    )


def mediation_sensitivity_rows(found: Sensitivity) -> Iterator[Row]:
    yield Row(
        f"Robustness value: {found.robustness_value:.1%}",
        "A hidden cause of the mediators and the outcome, which randomising the exposure does not rule out, would have "
        f"to explain this much of what is left of both the outcome and the rows' weights to take the estimate, "
        f"{figure(found.estimate)}, to zero. {found.robustness_value_alpha:.1%} would take its interval to zero.",
    )
    approximate = " It is approximate, as it converts the difference shown to a ratio."
    yield Row(
        f"E-value: {found.e_value:.2f}, and {found.e_value_ci:.2f} for the interval",
        "That cause would need risk ratios this large with the outcome and, among people with the same mediators, with "
        f"the exposure (Smith and VanderWeele 2019).{approximate if found.e_value_approximate else ''}",
    )
