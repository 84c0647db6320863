"""The curves of a time to an event, and the tables of its follow-up."""

import numpy as np

from dagstudio.analysis import Analysis
from dagstudio.drawing.chart import ticks
from dagstudio.drawing.plot import SERIES_COLOURS, Plot, Series, Tally
from dagstudio.present.participants import TextTable
from dagstudio.present.survival import clock_text, event_text, time_text
from dagstudio.present.words import Words, shortened, with_interval


def _stepped(values: list[float]) -> list[float]:
    return [0.0, 0.0, *np.repeat(values, 2)[:-1].tolist()]


def curves_plot(analysis: Analysis, words: Words) -> Plot | None:
    """None for a dose, and for more arms than colours."""
    survival, plan = analysis.estimation.effects.survival, analysis.estimation.task.plan
    if not survival or not 0 < len(survival.curves) <= len(SERIES_COLOURS):
        return None
    exposure, times = (
        shortened(words.name(plan.exposures[0]), 18),
        [0.0, *np.repeat(survival.times, 2).tolist()],
    )
    at_risk = {arm.level: arm.at_risk for arm in survival.counts}
    series, tallies = [], []
    for place, (curve, colour) in enumerate(zip(survival.curves, SERIES_COLOURS, strict=False)):
        risks, low, high = map(_stepped, (curve.risks, curve.low, curve.high))
        series.append(Series("line", times, risks, colour, f"{exposure} = {curve.level}", low, high, place))
        tallies.append(
            Tally(shortened(curve.level, 12), colour, [f"{count:,}" for count in at_risk[curve.level]])
        )
    highest = max(max(curve.high) for curve in survival.curves) or 1.0
    clock = clock_text(analysis)
    return Plot(
        "Adjusted risk, with 95% bands" if plan.adjusted else "Risk, with 95% bands",
        clock[0].upper() + clock[1:] if analysis.estimation.estimand.entry else clock,
        f"Risk of {event_text(analysis, words)}",
        series,
        x_names=[(tick, time_text(tick)) for tick in survival.ticks],
        y_names=[(risk, f"{100 * risk:.4g}%") for risk, _ in ticks(0, highest)],
        tallies=tallies,
        tally_title=f"At risk, by {exposure}",
    )


def follow_up_table(analysis: Analysis, words: Words) -> TextTable | None:
    survival = analysis.estimation.effects.survival
    if not survival or not survival.counts:
        return None
    means = {curve.level: curve.restricted_mean for curve in survival.curves}
    columns = {
        words.name(analysis.estimation.task.plan.exposures[0]): [arm.level for arm in survival.counts],
        "Competing events": [
            f"{arm.competing:,}" if survival.has_competing else "" for arm in survival.counts
        ],
        "Censored": [f"{arm.censored:,}" for arm in survival.counts],
        "Restricted mean (95% CI)": [
            with_interval(mean.estimate, mean.ci).replace("95% CI ", "")
            if (mean := means.get(arm.level))
            else ""
            for arm in survival.counts
        ],
    }
    columns = {title: cells for title, cells in columns.items() if any(cells)}
    return TextTable(
        f"Follow-up to {time_text(survival.horizon)}, by arm",
        list(columns),
        [list(row) for row in zip(*columns.values(), strict=True)],
        "Events and censoring are counted up to the horizon, and the observed risk allows for censoring. "
        "The restricted mean is the standardised time without the event.",
        [
            "Follow-up",
            *(title.removesuffix(" events").removesuffix(" (95% CI)") for title in list(columns)[1:]),
        ],
    )


def curve_values(analysis: Analysis, words: Words) -> TextTable | None:
    """The numbers behind the plot."""
    survival = analysis.estimation.effects.survival
    if not survival or not survival.curves:
        return None
    rows = [
        [curve.level, f"{time:.6g}", *(f"{value:.4f}" for value in values)]
        for curve in survival.curves
        for time, *values in zip(survival.times, curve.risks, curve.low, curve.high, strict=True)
    ]
    exposure = words.name(analysis.estimation.task.plan.exposures[0])
    return TextTable("The curves as numbers", [exposure, "Time", "Risk", "Lower", "Upper"], rows)
