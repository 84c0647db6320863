"""A slide's simulated numbers and scatter plot, as plain values that the window can draw without numpy."""

from dataclasses import dataclass

from dagstudio.present.verdict import at_a_glance
from dagstudio.present.words import Words, figure
from dagstudio.project import Document, Point

_JITTER = 0.17  # of a binary variable, whose points would otherwise sit on each other


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    binary: bool


@dataclass(frozen=True)
class Slope:
    title: str
    value: float
    text: str


@dataclass(frozen=True)
class Evidence:
    across: Axis
    up: Axis
    everyone: list[Point]
    compared: list[Point]
    centre: Point  # of those compared; both lines pass through it
    key: str
    truth: Slope
    estimate: Slope


def evidence(document: Document) -> Evidence:
    import numpy as np

    from dagstudio.simulation.demonstration import demonstrate

    shown, roles, words = demonstrate(document), document.graph.roles, Words(document.labels)
    rng, axes = np.random.default_rng(0), []
    for name, values, binary in zip(
        (*roles.exposures, *roles.outcomes), shown.everyone.T, shown.binary, strict=True
    ):
        low, high = (0.0, 1.0) if binary else map(float, np.quantile(values, [0.002, 0.998]))
        margin = 0.3 if binary else 0.05 * (high - low) or 1.0
        axes.append(Axis(words.name(name), low - margin, high + margin, binary))

    def dots(points: np.ndarray) -> list[Point]:
        jitter = rng.uniform(-_JITTER, _JITTER, points.shape) * np.array(shown.binary)
        return [Point(x, y) for x, y in (points + jitter).tolist()]

    # Finer digits than these would show the simulation's own error.
    spreads = shown.everyone.std(axis=0)
    precision = float(np.clip(spreads[1] / (spreads[0] or 1) / 2, 1e-9, None))
    precision = 0.1 if 0.1 <= precision < 5 else precision
    adjusted = at_a_glance(roles.adjusted, words) if roles.adjusted else ""
    title = (
        f"Adjusted for {adjusted}" if adjusted else "Among the selected" if roles.selected else "Unadjusted"
    )
    who = "selected people" if roles.selected else "people"
    if adjusted:
        key = f"In colour: {who} alike in {adjusted}"
    else:
        key = "In colour: the selected" if roles.selected else "Each dot is a simulated person"
    is_direct = document.question.estimand.effect == "direct"
    return Evidence(
        across=axes[0],
        up=axes[1],
        everyone=dots(shown.everyone),
        compared=dots(shown.compared if adjusted or roles.selected else shown.everyone),
        centre=Point(
            *(shown.compared if adjusted or roles.selected else shown.everyone).mean(axis=0).tolist()
        ),
        key=key,
        truth=Slope(
            "True direct effect" if is_direct else "True effect", shown.truth, figure(shown.truth, precision)
        ),
        estimate=Slope(title, shown.estimate, figure(shown.estimate, precision)),
    )
