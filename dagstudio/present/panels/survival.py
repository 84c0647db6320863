"""The Estimate panel's rows for a time to an event."""

from collections.abc import Iterator

from dagstudio.analysis import Analysis
from dagstudio.present.cells import Column
from dagstudio.present.estimate_result import EstimateResult
from dagstudio.present.rows import Row, Section
from dagstudio.present.survival import Measured, measures
from dagstudio.present.survival_tables import curve_values, curves_plot
from dagstudio.present.words import Words, counted


def _risks(result: EstimateResult, exposure: str) -> Iterator[Measured]:
    for arm in result.arms:
        if arm.mean is not None:
            meaning = f"With {exposure} = {arm.level}. Its {counted(arm.n, 'row')} had {counted(arm.events or 0, 'event')}."
            yield Measured(f"Risk, {exposure} = {arm.level}", arm.mean, arm.ci, meaning)


def over_time(analysis: Analysis, result: EstimateResult, words: Words) -> Iterator[Section]:
    if not result.survival:
        return
    exposure, plot = words.name(analysis.estimation.task.plan.exposures[0]), curves_plot(analysis, words)
    # The plot shows the risks, so what it cannot show comes first, where a short panel has room for it.
    rows = [
        Row("", one.meaning, plot=plot, cells=(one.title, one.numbers.replace("95% CI ", "")))
        for one in (*measures(result), *_risks(result, exposure))
    ]
    yield Section("Over time", lambda: rows, columns=(Column("Measure"), Column("With 95% CI", "number")))


def curves_as_numbers(analysis: Analysis, words: Words) -> Iterator[Section]:
    if table := curve_values(analysis, words):
        first, *others = table.header
        rows = [Row("", cells=tuple(cells)) for cells in table.rows]
        columns = (Column(first), *(Column(title, "number") for title in others))
        yield Section(table.title, lambda: rows, size=0, count=len(rows), columns=columns)
