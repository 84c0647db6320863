"""The plots that go with an estimate."""

from collections.abc import Sequence
from math import isfinite

import numpy as np

from dagstudio.drawing.chart import ticks
from dagstudio.drawing.plot import SERIES_COLOURS, Colour, Plot, Series, upright
from dagstudio.estimation.alternatives import Alternative
from dagstudio.estimation.descriptives import Balance
from dagstudio.estimation.diagnostics import Arm, Dose
from dagstudio.estimation.findings import Doubt
from dagstudio.estimation.sensitivity import Sensitivity
from dagstudio.present.words import Words, figure

_BALANCED = 14


def _standing(one: Alternative) -> str:
    if one.plan.bias:
        return "Biased"
    return "Doubtful" if any(isinstance(finding, Doubt) for finding in one.findings) else "Valid"


def forest(alternatives: Sequence[Alternative], titles: Sequence[str], truth: float | None) -> Plot:
    shown = [(one, one.contrast) for one in alternatives if one.contrast]
    series = [upright(0, len(shown))] + (
        [] if truth is None else [upright(truth, len(shown), "causal", "True effect")]
    )
    styles: dict[str, tuple[Colour, int]] = {
        "Valid": ("accent", 0),
        "Doubtful": ("warning", 2),
        "Biased": ("biasing", 1),
    }
    for name, (colour, symbol) in styles.items():
        if own := [
            (c.estimate, -place, *(c.ci or [c.estimate] * 2))
            for place, (one, c) in enumerate(shown)
            if _standing(one) == name
        ]:
            x, y, low, high = zip(*own, strict=True)
            series.append(Series("points", x, y, colour, name, low, high, symbol))
    return Plot(
        "Estimates of the effect",
        "Difference (95% CI)",
        "",
        series,
        [title for one, title in zip(alternatives, titles, strict=True) if one.contrast],
    )


def overlap(arms: Sequence[Arm], exposure: str) -> Plot:
    middles = [(place + 0.5) / 20 for place in range(20)]
    series = [
        Series(
            "bars",
            middles,
            [side * share for share in arm.propensity_histogram],
            colour,
            f"{exposure} = {arm.level} ({where})",
        )
        for arm, side, colour, where in zip(
            arms, (-1, 1), SERIES_COLOURS[:2], ("below", "above"), strict=True
        )
    ]
    low, high = (side * max(arm.propensity_histogram) for arm, side in zip(arms, (-1, 1), strict=True))
    shares = [(share, f"{abs(share):.0%}") for share, _ in ticks(low, high)]
    return Plot("Overlap", f"Chance of {exposure} = {arms[1].level}", "Share of rows", series, y_names=shares)


def balance(entries: Sequence[Balance], words: Words) -> Plot:
    shown = entries[:_BALANCED]
    places = [-place for place in range(len(shown))]
    series = [
        *(upright(x, len(shown)) for x in (-0.1, 0.1)),
        Series("points", [entry.before for entry in shown], places, "biasing", "Before", symbol=1),
        Series("points", [entry.after for entry in shown], places, "accent", "After weighting"),
    ]
    return Plot(
        "Covariate balance",
        "Standardised difference",
        "",
        series,
        [words.name(entry.variable) for entry in shown],
    )


def dose_response(curve: Sequence[Dose], exposure: str, outcome: str) -> Plot:
    low, high = zip(*(dose.ci for dose in curve), strict=True)
    line = Series(
        "line", [dose.exposure for dose in curve], [dose.mean for dose in curve], "accent", "", low, high
    )
    return Plot("Dose and response, with 95% band", exposure, f"Mean of {outcome}", [line])


def contours(found: Sensitivity, words: Words) -> Plot:
    """Each line joins the confounders that would move the estimate to the same value."""
    estimate = found.estimate
    # Multiples past the first that overturns the estimate would squeeze all that matters against the axes.
    bounds = found.bounds[: 1 + sum(one.estimate * estimate > 0 for one in found.bounds)]
    reach = min(
        0.95,
        max(
            2.2 * found.robustness_value,
            *(1.3 * max(b.r2_exposure, b.r2_outcome) for b in bounds),
            0.02,
        ),
    )
    # Beside a benchmark that is far stronger than it takes, fractions of the estimate would all hug the axes.
    farthest = found.bias_scale * reach / (1 - reach) ** 0.5 / (abs(estimate) or 1)
    shares = (0.25, 0.5, 0.75, 1.0, 1.5) if farthest < 5 else (1.0, 2.0, 4.0, 8.0)
    series = []
    for share in shares:
        bias = (share * estimate / found.bias_scale) ** 2 if found.bias_scale else 0.0
        if bias and isfinite(bias) and (start := bias / (bias + reach)) < reach:
            x = np.geomspace(start, reach, 41)
            colour: Colour = "biasing" if share == 1 else "muted"
            label = "0" if share == 1 else figure(estimate * (1 - share), abs(estimate) * max(share, 1) / 5)
            series.append(
                Series(
                    "dashes" if share == 1 else "line",
                    x.tolist(),
                    (bias * (1 - x) / x).tolist(),
                    colour,
                    "No effect" if share == 1 else "",
                    tag=label,
                )
            )
    series.append(Series("points", [0.0], [0.0], "ink", f"As estimated: {figure(estimate)}", symbol=2))
    if bounds:
        x_bounds, y_bounds = zip(*((bound.r2_exposure, bound.r2_outcome) for bound in bounds), strict=True)
        series.append(
            Series(
                "points",
                x_bounds,
                y_bounds,
                "accent",
                f"{'1–' if len(bounds) > 1 else ''}{len(bounds)} × {words.name(found.benchmark)}",
                symbol=3,
            )
        )
    return Plot(
        "The estimate under a hidden confounder",
        "Partial R², exposure",
        "Partial R², outcome",
        series,
    )
