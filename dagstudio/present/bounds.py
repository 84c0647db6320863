"""Bounds in words, as the API returns them and every front end shows them."""

from collections.abc import Iterator
from dataclasses import dataclass

from dagstudio.analysis import Analysis
from dagstudio.analysis.bounds import bounds_of
from dagstudio.estimation.bounds.limits import Range
from dagstudio.estimation.bounds.results import Assumptions, Bounds, Causation, Comparison, Share, Test
from dagstudio.estimation.bounds.tally import DRAWS
from dagstudio.estimation.contrasts import Interval
from dagstudio.graph.errors import joined
from dagstudio.present.findings import refusal_text, worded_refusals
from dagstudio.present.population import filters_text
from dagstudio.present.rows import Row
from dagstudio.present.selection import selection_warnings
from dagstudio.present.spotlight import Tone
from dagstudio.present.words import Words, counted, figure, p_text

NEVER = {"increasing": "never lowers", "decreasing": "never raises"}
SHARPNESS = {
    True: "They are sharp: each value between them fits the diagram and the data.",
    False: "They are valid, but may not be the narrowest that the diagram allows.",
}


@dataclass(frozen=True)
class BoundsLine:
    title: str
    bounds: Interval
    ci: Interval | None  # It covers the whole of the true bounds in at least 95% of samples.
    sharp: bool
    meaning: str


@dataclass(frozen=True)
class AssumptionTest:
    title: str
    refuted: bool
    p_value: float
    meaning: str


@dataclass(frozen=True)
class BoundedContrast:
    contrast: str
    level: str  # the one that is compared with the reference
    effect: list[BoundsLine]  # under more and more assumptions; the last is the answer
    arms: list[BoundsLine]  # the reference first
    causation: dict[Share, BoundsLine]
    tests: list[AssumptionTest]


@dataclass(frozen=True)
class BoundsResult:
    """The numbers at its top repeat the last line of the first contrast."""

    bounds: Interval
    ci: Interval | None
    sharp: bool
    estimand: str
    method: str
    instruments: list[str]
    given: list[str]
    contrasts: list[BoundedContrast]
    n: int
    dropped: int
    gaps: dict[str, int]
    warnings: list[str]
    notes: list[str]


@dataclass(frozen=True)
class OnlyBounds:
    """What `estimate` returns when it is asked for bounds and there is no estimate."""

    bounds: Interval
    bounding: BoundsResult
    estimand: str
    reason: str
    n: int
    dropped: int
    warnings: list[str]
    notes: list[str]
    estimate: None = None
    std_error: None = None
    ci: None = None


def span_text(ends: Interval | None) -> str:
    """With three decimals, or more for a rare outcome. Bounds that meet are one number."""
    if ends is None:
        return ""
    size = max(map(abs, ends))
    scale = size if 0 < size < 0.01 else 0.01
    return " to ".join(dict.fromkeys(figure(end, scale) for end in ends))


def range_text(bounds: Interval, ci: Interval | None) -> str:
    return span_text(bounds) + (f" (95% CI {span_text(ci)})" if ci else "")


class _Wording:
    def __init__(self, found: Bounds, comparison: Comparison, words: Words) -> None:
        self._words, self._comparison, self._step = words, comparison, comparison.step
        self._exposure, self._outcome = words.name(self._step.exposure), words.name(found.outcome)
        self._event = f"{self._outcome} = {found.event}"
        self.measure = f"the mean of {self._outcome}" if found.event is None else f"the risk of {self._event}"
        self._short_measure = "Mean" if found.event is None else "Risk"
        self._moved = self._outcome if found.event is None else f"the risk of {self._event}"
        self.contrast = f"{self._exposure} ({self._step.level} against {self._step.reference})"

    def _assumed(self, assumed: Assumptions) -> list[str]:
        names = self._words.names
        within = f" within levels of {names(assumed.given)}" if assumed.given else ""
        clauses = []
        if assumed.instruments:
            verb = "are instruments" if len(assumed.instruments) > 1 else "is an instrument"
            clauses.append(f"{names(assumed.instruments)} {verb}{within}")
        if assumed.no_defiers:
            clauses.append(f"nobody defies {names(assumed.instruments)}")
        if assumed.unconfounded:
            clauses.append(f"{self._exposure} is not confounded{within}")
        if assumed.estimated:
            clauses.append("the estimate's two risks are unbiased")
        if assumed.monotonic:
            clauses.append(
                f"{self._exposure} = {self._step.level} {NEVER[assumed.monotonic]} {self._moved} in anyone"
            )
        return clauses

    def assuming(self, assumed: Assumptions) -> str:
        clauses = self._assumed(assumed)
        return f"assuming that {' and that '.join(clauses)}" if clauses else "whatever the confounding"

    def _line(self, title: str, found: Range, sharp: bool, meaning: str) -> BoundsLine:
        return BoundsLine(title, found.bounds, found.ci, sharp, meaning)

    def _effect(self) -> Iterator[BoundsLine]:
        for stage in self._comparison.stages:
            assumed = stage.assumptions
            title = "The instrument" if assumed.instruments else "Nothing"
            if assumed.no_defiers:
                title = "No defiers too"
            if assumed.monotonic:
                title = "Monotonicity too" if assumed.instruments else "Monotonicity"
            whose = "Balke and Pearl's" if assumed.instruments else "Manski's"
            yield self._line(title, stage.effect, stage.sharp, f"{whose} bounds, {self.assuming(assumed)}.")

    def _arms(self) -> Iterator[BoundsLine]:
        for level, found in zip(
            (self._step.reference, self._step.level), self._comparison.means, strict=True
        ):
            meaning = f"Bounds on {self.measure} if everyone had {self._exposure} = {level}."
            yield self._line(
                f"{self._short_measure} at {level}", found, self._comparison.stages[-1].sharp, meaning
            )

    def _causation(self, causation: Causation) -> Iterator[tuple[Share, BoundsLine]]:
        exposed, reference = (
            f"{self._exposure} = {level}" for level in (self._step.level, self._step.reference)
        )
        meanings: dict[Share, str] = {
            "necessity": f"Of those with {exposed} and {self._event}, the share who would not have had it with {reference}.",
            "sufficiency": f"Of those with {reference} and without {self._event}, the share who would have had it with {exposed}.",
            "both": f"Of everyone, the share who would have {self._event} with {exposed}, and only then.",
        }
        grounds = f"Tian and Pearl's bounds, {self.assuming(causation.assumptions)}."
        for name, found in causation.shares.items():
            yield name, self._line(name.capitalize(), found, causation.sharp, f"{meanings[name]} {grounds}")

    def _test(self, test: Test) -> AssumptionTest:
        chance = f"p < {1 / DRAWS * 2:g}" if test.p_value < 2 / DRAWS else p_text(test.p_value)
        claim = " and that ".join(self._assumed(test.assumptions))
        if test.refuted:
            last = "that there are no defiers" if test.assumptions.no_defiers else "it"
            dropped = "monotonicity" if test.assumptions.monotonic else last
            meaning = f"The data contradict the assumption that {claim} ({chance}), so the bounds do not assume {dropped}."
        elif test.fits:
            meaning = f"The data fit the assumption that {claim}, which does not prove it."
        else:
            meaning = (
                f"The sample does not quite fit the assumption that {claim}, though that may be chance ({chance}). "
                "The bounds are those of the nearest table that fits, so rely on their interval."
            )
        if test.assumptions.monotonic:
            return AssumptionTest("Monotonicity", test.refuted, test.p_value, meaning)
        if test.assumptions.no_defiers:
            return AssumptionTest("No defiers", test.refuted, test.p_value, meaning)
        meaning += f" The largest sum in the instrument inequality is {test.largest_sum:.3f}, and at most 1 is allowed."
        return AssumptionTest("Instrument inequality", test.refuted, test.p_value, meaning)

    def worded(self) -> BoundedContrast:
        causation = self._comparison.causation
        return BoundedContrast(
            self.contrast,
            self._step.level or "",
            list(self._effect()),
            list(self._arms()),
            dict(self._causation(causation)) if causation else {},
            list(map(self._test, self._comparison.tests)),
        )


def _notes(found: Bounds, words: Words) -> Iterator[str]:
    if found.identified:
        yield "The diagram identifies this effect. The bounds on it are what is left if it has missed a confounder."
    if found.event is None:
        low, high = found.possible
        yield f"The bounds take {words.name(found.outcome)} to stay within the values seen, {low:g} to {high:g}."
    if found.gaps:
        gaps = joined(
            (f"{words.name(name)} ({counted(rows, 'row')})" for name, rows in found.gaps.items()), 6
        )
        yield f"Values are missing in {gaps}. Those rows are kept, and the bounds hold whatever is in the gaps."
    if found.people:
        yield f"Each row is one cell of a table, so the weights are taken as counts, of {found.people:,} in all."
    if found.too_large:
        yield (
            "There are too many levels for intervals, so the bounds make no allowance for chance. "
            "Choose one event, or derive columns that group the levels."
        )
    if any(stage.assumptions.no_defiers for stage in found.comparisons[0].stages):
        yield (
            "Ruling out defiers gives a stricter test, but seldom narrower bounds. It is what makes the "
            "instrument's estimate the effect among those who comply."
        )
    if found.unusable:
        yield (
            f"The bounds do not use {words.names(found.unusable, 4)} as an instrument, as that takes an instrument "
            "and covariates with few levels. Derive columns that group their values."
        )


def _warnings(found: Bounds, contrasts: list[BoundedContrast]) -> Iterator[str]:
    for comparison, contrast in zip(found.comparisons, contrasts, strict=True):
        yield from (
            worded.meaning
            for test, worded in zip(comparison.tests, contrast.tests, strict=True)
            if not test.fits
        )
    if found.dropped:
        yield (
            f"The bounds leave out {counted(found.dropped, 'row')} with a gap or with no weight, "
            "and so assume that those are like the rest."
        )


def bounds_result(analysis: Analysis, words: Words) -> BoundsResult:
    with worded_refusals(words):
        found = bounds_of(analysis)
    wordings = [_Wording(found, comparison, words) for comparison in found.comparisons]
    contrasts = [wording.worded() for wording in wordings]
    first, stage, table = wordings[0], found.comparisons[0].stages[-1], analysis.dataset.table
    population = "everyone in the selected sample" if found.among_selected else "everyone"
    population += filters_text(analysis, words)
    if table.simulated:
        population += ", in simulated data"
    selections = selection_warnings(analysis.document, analysis.dataset.bound, table.filters)
    return BoundsResult(
        bounds=stage.effect.bounds,
        ci=stage.effect.ci,
        sharp=stage.sharp,
        estimand=f"The total effect of {first.contrast} on {first.measure}, averaged over {population}.",
        method=contrasts[0].effect[-1].meaning,
        instruments=list(stage.assumptions.instruments),
        given=list(stage.assumptions.given),
        contrasts=contrasts,
        n=found.n,
        dropped=found.dropped,
        gaps=found.gaps,
        warnings=list(dict.fromkeys([*_warnings(found, contrasts), *(one.text for one in selections)])),
        notes=list(_notes(found, words)),
    )


def only_bounds(analysis: Analysis, words: Words) -> OnlyBounds:
    result = bounds_result(analysis, words)
    reason = "The effect is not identified, so there are bounds in place of an estimate."
    if bounds_of(analysis).identified and analysis.refusal:
        reason = f"There is no estimate. {refusal_text(analysis.refusal, words)}"
    return OnlyBounds(
        result.bounds,
        result,
        result.estimand,
        reason,
        result.n,
        result.dropped,
        result.warnings,
        result.notes,
    )


def lines_of(contrast: BoundedContrast) -> list[tuple[str, BoundsLine]]:
    """Each with a title that can stand on its own."""
    return [
        *((f"Effect, assuming {line.title[0].lower()}{line.title[1:]}", line) for line in contrast.effect),
        *((line.title, line) for line in contrast.arms),
        *(
            (f"Probability of {'necessity and sufficiency' if name == 'both' else name}", line)
            for name, line in contrast.causation.items()
        ),
    ]


def bounds_rows(result: BoundsResult) -> Iterator[Row]:
    """For a terminal."""
    yield Row(
        f"Bounds: {range_text(result.bounds, result.ci)}",
        f"{result.estimand} {result.method} {SHARPNESS[result.sharp]}",
    )
    yield from (Row("", warning, Tone.WARNING) for warning in result.warnings)
    for contrast in result.contrasts:
        if len(result.contrasts) > 1:
            yield Row(f"For {contrast.contrast}:")
        for title, line in lines_of(contrast):
            yield Row("", f"{title}: {range_text(line.bounds, line.ci)}{', sharp' if line.sharp else ''}")
        yield from (Row("", test.meaning) for test in contrast.tests if test.meaning not in result.warnings)
    yield from (Row("", note, Tone.MUTED) for note in result.notes)
