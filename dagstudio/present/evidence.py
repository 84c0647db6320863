"""A slide's simulated numbers and scatter plot, as plain values that the window can draw without numpy."""

from collections.abc import Iterable
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING

from dagstudio.analysis import CausalAnalysis
from dagstudio.causal.verdict import Reason
from dagstudio.present.spotlight import Tone
from dagstudio.present.verdict import at_a_glance
from dagstudio.present.words import Words, figure
from dagstudio.project import Document, Point

if TYPE_CHECKING:
    from dagstudio.simulation.demonstration import Demonstration

_TONES = {Reason.VALID: Tone.GOOD, Reason.SELECTION: Tone.WARNING}
_JITTER = 0.17  # of a binary exposure, whose points would otherwise sit on each other


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ends: tuple[str, str] = ("low", "high")


@dataclass(frozen=True)
class Slope:
    title: str
    value: float
    text: str
    through: Point  # the centre of the people whom the line describes


@dataclass(frozen=True)
class Evidence:
    across: Axis
    up: Axis
    everyone: list[Point]
    compared: list[Point]
    key: str
    tone: Tone
    truth: Slope
    estimate: Slope


def evidence(document: Document) -> Evidence:
    from dagstudio.simulation.demonstration import demonstrate  # numpy stays out of the window.

    shown, roles, words = demonstrate(document), document.graph.roles, Words(document.labels)
    everyone, compared = (
        [Point(*pair) for pair in points.tolist()] for points in (shown.everyone, shown.compared)
    )
    across, up = _axes(everyone, compared, shown, words.names(roles.exposures), words.names(roles.outcomes))
    adjusted = at_a_glance(roles.adjusted, words) if roles.adjusted else ""
    if adjusted:
        title = f"Adjusted for {adjusted}"
        key = f"In colour: {'selected ' if roles.selected else ''}people alike in {adjusted}"
        key += f" ({shown.level})" if shown.level else ""
    elif roles.selected:
        title, key = "Among the selected", "In colour: the selected"
    else:
        title, key = "Unadjusted", f"Each dot is a simulated {'group' if shown.binary_outcome else 'person'}"
    truth = "True direct effect" if document.question.estimand.effect == "direct" else "True effect"
    precision = 0.1 if 0.1 <= shown.precision < 5 else shown.precision
    spread = _jittered if shown.binary_exposure else list
    of_everyone, of_compared = (
        Point(*dots.mean(axis=0).tolist()) for dots in (shown.everyone, shown.compared)
    )
    return Evidence(
        across=across,
        up=up,
        everyone=spread(everyone),
        compared=spread(compared),
        key=key,
        # The bar's own sign will not do: it is a tick where a front door works, though this estimate is biased.
        tone=_TONES.get(CausalAnalysis.of(document).verdict.reason, Tone.BAD),
        truth=Slope(truth, shown.truth, figure(shown.truth, precision), of_everyone),
        estimate=Slope(title, shown.estimate, figure(shown.estimate, precision), of_compared),
    )


def _axes(
    everyone: list[Point], compared: list[Point], shown: "Demonstration", exposure: str, outcome: str
) -> tuple[Axis, Axis]:
    levels = Axis(exposure, -0.3, 1.3, ("no", "yes"))
    across = levels if shown.binary_exposure else Axis(exposure, *_span(point.x for point in everyone))
    if not shown.binary_outcome:
        return across, Axis(outcome, *_span(point.y for point in everyone))
    low, high = _span(point.y for point in (*everyone, *compared))
    low, high = max(low, 0.0), min(high, 1.0)
    return across, Axis(f"Risk of {outcome}", low, high, (f"{low:.0%}", f"{high:.0%}"))


def _span(values: Iterable[float]) -> tuple[float, float]:
    """With a margin, and without the rare extreme that would squeeze the rest."""
    ordered = sorted(values)
    skipped = len(ordered) // 400
    low, high = ordered[skipped], ordered[-1 - skipped]
    margin = 0.05 * (high - low) or 1.0
    return low - margin, high + margin


def _jittered(points: list[Point]) -> list[Point]:
    """The one group that holds both levels of the exposure is left out."""
    rng = Random(0)
    return [point.shifted(rng.uniform(-_JITTER, _JITTER), 0) for point in points if point.x in (0, 1)]
