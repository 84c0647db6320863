"""The sequences that an estimate compared, and their overlap at each time."""

from collections.abc import Iterator, Sequence

import numpy as np

from dagstudio.drawing.chart import ticks
from dagstudio.drawing.plot import Colour, Plot, Series
from dagstudio.estimation.estimate import Estimation
from dagstudio.estimation.sequential.results import Course, Followed
from dagstudio.present.cells import Column
from dagstudio.present.participants import TextTable
from dagstudio.present.rows import Parts, Row, Section
from dagstudio.present.sequence_result import named_courses
from dagstudio.present.sequential import stage_section
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.words import Words, with_interval

_BINS = 20
_WORTH = "Followed counts the rows that kept to the sequence so far and were seen again. Worth is their effective number once weighted."


def _levels_text(course: Course, words: Words) -> str:
    return ", ".join(f"{words.name(name)} = {level}" for name, level in course.levels)


def means_table(estimation: Estimation, words: Words) -> TextTable | None:
    if not (courses := named_courses(estimation)):
        return None
    measure = "Mean" if estimation.event is None else "Risk"
    rows = [
        [
            name,
            f"{one.times[-1].rows:,}" if one.times else "",
            with_interval(one.mean, one.ci).replace("95% CI ", ""),
        ]
        for name, one in courses.items()
    ]
    return TextTable(
        f"{words.name(estimation.task.plan.outcome)}, by sequence",
        ["Sequence", "Followed", f"{measure} (95% CI)"],
        rows,
        f"Each is the {measure.lower()} if everyone had had that sequence. "
        + " ".join(f"{name}: {_levels_text(one, words)}." for name, one in courses.items()),
    )


def effect_sections(estimation: Estimation, words: Words) -> Iterator[Section]:
    plan = estimation.task.plan
    if table := means_table(estimation, words):
        lines = [
            Row("", f"If everyone had had {_levels_text(course, words)}.", cells=tuple(cells))
            for cells, course in zip(table.rows, named_courses(estimation).values(), strict=True)
        ]
        first, *others = table.header
        columns = (Column(first), *(Column(title, "number") for title in others))
        yield Section("Sequences", lines.copy, count=len(lines), columns=columns)
    if plan.stages:
        yield stage_section(plan.drawn_stages, [plan.outcome], words)


def _times(estimation: Estimation) -> dict[str, dict[str, Followed]]:
    """By exposure, and then by sequence."""
    found: dict[str, dict[str, Followed]] = {stage.exposure: {} for stage in estimation.task.plan.stages}
    for name, course in named_courses(estimation).items():
        for time in course.times:
            found[time.exposure][name] = time
    return {exposure: times for exposure, times in found.items() if times}


def has_overlap(estimation: Estimation) -> bool:
    return bool(_times(estimation))


def _plot(exposure: str, times: dict[str, Followed], words: Words) -> Plot:
    middles = [(place + 0.5) / _BINS for place in range(_BINS)]
    styles: Sequence[tuple[int, Colour, str]] = ((-1, "warning", "below"), (1, "accent", "above"))
    series = []
    for (name, time), (side, colour, where) in zip(times.items(), styles, strict=False):
        shares = np.histogram(time.chances, _BINS, (0, 1))[0] / len(time.chances)
        series.append(Series("bars", middles, (side * shares).tolist(), colour, f"{name} ({where})"))
    heights = [height for one in series for height in one.y]
    marks = [(share, f"{abs(share):.0%}") for share, _ in ticks(min(heights), max(heights))]
    title = f"Overlap at {words.name(exposure)}"
    return Plot(title, "Chance of keeping to the sequence", "Share of rows", series, y_names=marks)


def overlap_plots(estimation: Estimation, words: Words) -> list[Plot]:
    return [_plot(exposure, times, words) for exposure, times in _times(estimation).items()]


def _cells(name: str, time: Followed, words: Words) -> list[str]:
    return [words.name(time.exposure), name, f"{time.rows:,}", f"{time.effective_rows:,.0f}"]


def overlap_table(estimation: Estimation, words: Words) -> TextTable:
    rows = [
        [*_cells(name, time, words), f"{time.unlikely:.1%}"]
        for times in _times(estimation).values()
        for name, time in times.items()
    ]
    header = ["Exposure", "Sequence", "Followed", "Worth", "Under a 1% chance"]
    return TextTable("Overlap at each time", header, rows, _WORTH)


def overlap_parts(estimation: Estimation, words: Words) -> Parts:
    lines, poor = [], []
    for exposure, times in _times(estimation).items():
        plot = _plot(exposure, times, words)
        for name, time in times.items():
            poor += [exposure] if time.is_poor else []
            lines.append(
                Row(
                    "",
                    f"Of those on this sequence so far, {time.unlikely:.1%} have under a 1% chance of "
                    f"{words.name(exposure)} = {time.level}.",
                    Tone.WARNING if time.is_poor else Tone.PLAIN,
                    Spotlight.on([exposure]),
                    plot=plot,
                    cells=tuple(_cells(name, time, words)),
                )
            )
    if poor:
        yield Row(f"Overlap is poor at {words.names(set(poor), 3)}", tone=Tone.WARNING, answer=True)
    else:
        yield Row("There is overlap at every time", tone=Tone.GOOD, answer=True)
    columns = (
        Column("Exposure"),
        Column("Sequence"),
        Column("Followed", "number"),
        Column("Worth", "number"),
    )
    yield Section("At each time", lines.copy, size=100, count=len(lines), columns=columns)
    yield Row("", _WORTH, Tone.MUTED)
