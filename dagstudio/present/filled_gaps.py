"""What an estimate did about its gaps, and how far it rests on that, in words and a plot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import assert_never

from dagstudio.drawing.plot import SERIES_COLOURS, Plot, Series
from dagstudio.estimation.contrasts import Contrast, Interval
from dagstudio.estimation.estimate import Estimation
from dagstudio.estimation.missing import findings
from dagstudio.estimation.missing.tipping import Tipping
from dagstudio.present.missingness import blame_sentence, outcome_title
from dagstudio.present.rows import Row
from dagstudio.present.words import Words, counted, figure, numbers

_MOST_NAMES = 30  # A methods paragraph must say what the weights and imputations drew on.


@dataclass(frozen=True)
class CompleteCases:
    estimate: float
    ci: Interval | None
    pieces: list[Interval]
    n: int


def complete_cases(estimation: Estimation) -> CompleteCases | None:
    if estimation.complete_cases is None:
        return None
    contrast, rows = estimation.complete_cases
    return CompleteCases(contrast.estimate, contrast.ci, list(contrast.pieces), rows)


def complete_cases_text(found: CompleteCases) -> str:
    return f"In the {counted(found.n, 'complete row')} alone, the estimate is {numbers(found)}."


def gap_finding_text(finding: findings.GapRemark | findings.GapDoubt, words: Words) -> str:
    match finding:
        case findings.AssumedAtRandom(variables):
            return (
                f"The diagram does not say why {words.names(variables, 4)} can be missing, so its other measured "
                "variables are assumed to explain the gaps."
            )
        case findings.Imputed(variables, imputations, helpers):
            also = f", drawing also on {words.names(helpers, _MOST_NAMES)}" if helpers else ""
            return (
                f"The gaps in {words.names(variables, 6)} were imputed {imputations} times by models that keep curves "
                f"and interactions{also}, and the results were pooled by Rubin's rules."
            )
        case findings.Reweighted(variables, given, is_doubly_robust):
            how = "doubly robust weights" if is_doubly_robust else "inverse probability weights"
            grounds = f" from {words.names(given, _MOST_NAMES)}" if given else ""
            return f"The rows that have {words.names(variables, 4)} stand for those that lack it, by {how}{grounds}."
        case findings.CompleteRowsSuffice(variables):
            return (
                f"By the diagram, leaving out the rows that lack {words.names(variables, 4)} causes no bias."
            )
        case findings.AmongRecorded(variables):
            return f"This is the effect among the rows that have {words.names(variables, 4)}. In the others it may differ."
        case findings.MostlyMissing(variable, share, level):
            where = "the rows" if level is None else f"the rows whose exposure is {level}"
            return f"{words.name(variable)} is missing in {share:.0%} of {where}, so the estimate leans on its model."
        case findings.RarelyRecorded(variables, share):
            return f"{share:.0%} of rows had hardly a chance of having {words.names(variables, 4)}, so the estimate extrapolates."
        case findings.Unclustered(column, rows):
            return (
                f"{words.name(column)} is missing in {counted(rows, 'row')}. Each counts as a cluster of its own, so "
                "the interval is too narrow if they belong with others."
            )
        case findings.BlanksTakenAsEvents(rows):
            return (
                f"The status is blank in {counted(rows, 'row')} that ended before the horizon. No row with a status "
                "was censored so early, so they count as events. If a blank means censored, fill it in."
            )
        case findings.TooFewToFill():
            return "Too few values are recorded to learn about the gaps from, so the rows with gaps are left out."
        case findings.TooManyToFill(variable):
            return f"{words.name(variable)} has gaps and too many categories to impute, so the rows with gaps are left out."
        case findings.ClustersLack(variable):
            return (
                f"{words.name(variable)} is missing for whole clusters, and too few others have it to show how "
                "clusters differ, so the interval may be too narrow. Compare the complete rows."
            )
        case findings.CompleteRowsMislead():
            return "The rows with gaps are left out, and by the diagram that may bias the estimate."
        case _:
            assert_never(finding)


def unrecovered_text(refusal: findings.NotRecovered, words: Words) -> str:
    recovery, graph = refusal.recovery, refusal.graph
    sentences = [
        f"{outcome_title(recovery, graph, words)}, so there is no estimate.",
        blame_sentence(recovery, graph, words),
    ]
    if recovery.ways:
        sentences.append(f"Adjusting for {words.names(recovery.ways[0].adjusted) or 'nothing'} would serve.")
    return " ".join(sentences)


def tipping_side(point: Tipping, words: Words) -> str:
    if point.level is not None:
        return f"{words.name(point.exposure)} = {point.level}"
    return f"{'more' if point.is_exposed else 'less'} {words.name(point.exposure)} than expected"


def is_possible(point: Tipping, shift: float, is_risk: bool) -> bool:
    return not is_risk or 0 <= point.predicted + shift <= 1


def tipping_text(points: Sequence[Tipping], interval: Interval | None, is_risk: bool, words: Words) -> str:
    """For the arm in which the least shift would do."""
    assert interval
    aim = "leave out" if interval[0] <= 0 <= interval[1] else "reach"
    possible = [point for point in points if is_possible(point, point.to_edge, is_risk)]
    if not possible:
        return f"No outcomes of the unrecorded rows in one arm could make the interval {aim} zero."
    point = min(possible, key=lambda point: abs(point.to_edge))
    which = f"the {counted(point.rows, 'unrecorded outcome')} with {tipping_side(point, words)}"
    direction = "higher" if point.to_edge > 0 else "lower"
    return f"For the interval to {aim} zero, {which} would have to average {figure(abs(point.to_edge))} {direction} than predicted."


def tipping_plot(points: Sequence[Tipping], contrast: Contrast, is_risk: bool, words: Words) -> Plot:
    assert contrast.ci
    reach = 1.2 * min(max(abs(point.to_zero), abs(point.to_edge)) for point in points)
    series: list[Series] = []
    for point, colour in zip(points, SERIES_COLOURS, strict=False):
        shifts = (
            [max(-reach, -point.predicted), min(reach, 1 - point.predicted)] if is_risk else [-reach, reach]
        )
        middle, low, high = (
            [value + point.pull * shift for shift in shifts] for value in (contrast.estimate, *contrast.ci)
        )
        series.append(
            Series("line", shifts, middle, colour, tipping_side(point, words), low, high, symbol=len(series))
        )
    ends = [min(one.x[0] for one in series), max(one.x[1] for one in series)]
    series.append(Series("dashes", ends, [0, 0], "muted"))
    return Plot(
        "If the unrecorded outcomes differ", "Shift from what is predicted for them", "Effect", series
    )


def tipping_summary(estimation: Estimation, words: Words) -> Iterator[Row]:
    if points := estimation.tipping_points:
        contrast, is_risk = estimation.effects.contrasts[0], estimation.event is not None
        plot = tipping_plot(points, contrast, is_risk, words)
        yield Row("Unrecorded outcomes", tipping_text(points, contrast.ci, is_risk, words), plot=plot)
