"""The tables that say who was analysed, as text that the report and the window both show."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from dagstudio.analysis import Analysis
from dagstudio.estimation.descriptives import MOST_LEVELS, Cell, Characteristic, arm_summaries, baseline_table
from dagstudio.estimation.designs.values import CaseControl, Transported
from dagstudio.graph.errors import joined
from dagstudio.present.estimate_result import POPULATIONS
from dagstudio.present.population import condition_text
from dagstudio.present.survival import event_text
from dagstudio.present.words import Words, figure

_INDENT = "\u00a0" * 4  # Ordinary spaces would be lost in HTML.


class TextTable(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""
    short_header: list[str] | None = None  # for a narrow panel, where its first cell is the table's title
    minor: int | None = None  # the place of a column that a narrow panel shows only for the selected line


def _percent(share: float) -> str:
    return f"{100 * share:.1f}%".replace("-", "−")


def flow(analysis: Analysis, words: Words) -> TextTable:
    table, sample = analysis.dataset.table, analysis.estimation.recorded
    total = table.filters[0].before if table.filters else table.rows
    rows = [["Simulated" if table.simulated else "In the data", f"{total:,}"]]
    design, own = analysis.estimation.task.plan.design, len(analysis.whole_table.filters)
    for place, one in enumerate(table.filters):
        left = one.before - one.kept
        if place >= own and isinstance(design, Transported):
            others = design.target.rows - (one.kept if design.target.is_nested else 0)
            rows.append(
                [f"In the target population, and not in {words.name(design.target.mark)}", f"{others:,}"]
            )
            if left > others:
                rows.append([f"Left out for lacking {words.name(design.target.mark)}", f"{left - others:,}"])
        else:
            condition = condition_text(one.expression, analysis, words)
            why = " (no overlap)" if one.expression in analysis.document.question.filters else ""
            rows.append([f"Left out for not meeting {condition}{why}", f"{left:,}"])
    if sample.dropped:
        causes = "a missing value or no weight" if analysis.estimation.weights else "a missing value"
        rows.append([f"Left out for {causes}", f"{sample.dropped:,}"])
    rows.append(
        ["Analysed in the study" if isinstance(design, Transported) else "Analysed", f"{sample.rows:,}"]
    )
    kept = analysis.estimation.completion.gaps(analysis.estimation.task.plan)
    rows += [[f"Of those, lacking {words.name(name)}", f"{count:,}"] for name, count in kept.items()]
    left_out = {name: count - kept.get(name, 0) for name, count in sample.gaps.items()}
    lacking = [f"{count:,} lack {words.name(name)}" for name, count in left_out.items() if count]
    notes = [f"Of those left out, {joined(lacking, 12)}."] if lacking else []
    if len(lacking) > 1 or len(kept) > 1:
        notes.append("A row may lack several.")
    return TextTable("The flow of rows", ["", "Rows"], rows, " ".join(notes))


def arms(analysis: Analysis, words: Words) -> TextTable | None:
    """None unless the exposure has levels."""
    estimation = analysis.estimation
    if not (found := arm_summaries(estimation)):
        return None
    is_risk = estimation.event is not None
    measure = "risk" if is_risk else "mean"
    scale = min(((arm.ci[1] - arm.ci[0]) / 4 for arm in found if arm.ci), default=None)

    def number(value: float) -> str:
        return _percent(value) if is_risk else figure(value, scale)

    is_sampled = isinstance(estimation.task.plan.design, CaseControl)
    observed = "Share of cases" if is_sampled else f"Observed {measure}"
    columns = {
        words.name(estimation.task.plan.exposures[0]): [arm.level for arm in found],
        "Rows": [f"{arm.n:,}" for arm in found],
        "Events": ["" if arm.events is None else f"{arm.events:,}" for arm in found],
        observed: [number(arm.observed) for arm in found],
        f"Standardised {measure} (95% CI)": [
            f"{number(arm.mean)} ({number(arm.ci[0])} to {number(arm.ci[1])})"
            if arm.mean is not None and arm.ci
            else ""
            for arm in found
        ],
    }
    columns = {title: cells for title, cells in columns.items() if any(cells)}
    is_carried = isinstance(estimation.task.plan.design, Transported)
    population = "the target population" if is_carried else POPULATIONS[estimation.estimand.target]
    note = (
        f"A standardised {measure} is what {population} would have had at that level." if found[0].ci else ""
    )
    outcome = event_text(analysis, words) if is_risk else words.name(estimation.task.plan.outcome)
    if estimation.estimand.time:
        outcome += " by the horizon"
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    short = ["Arms", *(title.split()[0] for title in list(columns)[1:])]
    return TextTable(f"{outcome}, by arm", list(columns), rows, note, short, 3 if len(columns) > 4 else None)


def _cell_text(row: Characteristic, cell: Cell) -> str:
    if row.level is not None or row.counts_gaps:
        return f"{cell.n:,} ({_percent(cell.mean)})"
    if not cell.n:
        return ""
    scale = max(one.sd for one in row.cells if one.n)
    scale /= 10 if 10 <= scale < 100 else 1  # so that an age keeps a decimal
    if cell.quartiles:
        low, middle, high = (f"{value:,.0f}" if value % 1 == 0 else figure(value) for value in cell.quartiles)
        return f"{middle} [{low}–{high}]" if cell.quartiles[0] >= 0 else f"{middle} [{low} to {high}]"
    mean = figure(cell.mean, scale)
    is_year = 1800 < cell.mean < 2200 and cell.sd < 50
    return f"{mean.replace(',', '') if is_year else mean} ({figure(cell.sd, scale)})"


def _line_title(row: Characteristic) -> str:
    if row.counts_gaps:
        return ", missing"
    return "" if row.level is None else f" = {row.level}"


def _difference_text(size: float | None) -> str:
    return "" if size is None else f"{round(size, 2) + 0.0:.2f}".replace("-", "−")


def _under_headings(
    characteristics: Sequence[Characteristic], lines: list[list[str]], words: Words
) -> Iterator[list[str]]:
    """A variable with several levels is named once, and its levels are indented."""
    for variable, pairs in groupby(zip(characteristics, lines, strict=True), lambda pair: pair[0].variable):
        own = list(pairs)
        if sum(one.level is not None for one, _ in own) < 2:
            yield from (line for _, line in own)
            continue
        yield [words.name(variable), *[""] * (len(own[0][1]) - 1)]
        for one, line in own:
            yield [f"{_INDENT}{'missing' if one.counts_gaps else one.level}", *line[1:]]


def baseline(analysis: Analysis, words: Words) -> TextTable | None:
    """None if nothing is adjusted for."""
    estimation = analysis.estimation
    table = baseline_table(estimation)
    if not table.rows:
        return None
    exposure = words.name(estimation.task.plan.exposures[0])
    header = [
        "",
        *(
            f"All (n = {n:,})" if level is None else f"{exposure} = {level}\n(n = {n:,})"
            for level, n in table.arms
        ),
    ]
    rows = [
        [words.name(row.variable) + _line_title(row), *(_cell_text(row, cell) for cell in row.cells)]
        for row in table.rows
    ]
    notes = ["Cells are means with standard deviations, or counts with percentages."]
    if any(cell.quartiles for row in table.rows for cell in row.cells):
        notes.append("Square brackets follow the median of a skewed variable, and hold its quartiles.")
    if estimation.weights:
        notes.append("All but the counts use the survey weights.")
    for title, sizes in (
        ("SMD", [row.before for row in table.rows]),
        ("SMD after", [row.after for row in table.rows]),
    ):
        if any(size is not None for size in sizes):
            header.append(title)
            rows = [[*row, _difference_text(size)] for row, size in zip(rows, sizes, strict=True)]
    if "SMD" in header:
        which = ", for the arm least like the reference" if len(table.arms) > 2 else ""
        notes.append(f"SMD is the standardised mean difference{which}.")
    if "SMD after" in header:
        own = estimation.effects.weighting is not None
        notes.append(
            "After is with the estimate's weights." if own else "After is with inverse probability weights."
        )
    if table.unlisted:
        notes.append(f"Not listed, for having over {MOST_LEVELS} levels: {words.names(table.unlisted)}.")
    short = [
        "Table 1",
        *(level or "All" for level, _ in table.arms),
        *["SMD", "After"][: len(header) - len(table.arms) - 1],
    ]
    title = "Table 1" if table.arms[0][0] is None else f"Table 1, by {exposure}"
    return TextTable(title, header, list(_under_headings(table.rows, rows, words)), " ".join(notes), short)


def tables(analysis: Analysis, words: Words) -> list[TextTable]:
    return [table for make in (baseline, flow, arms) if (table := make(analysis, words))]
