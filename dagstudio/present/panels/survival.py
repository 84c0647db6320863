"""The Estimate panel's rows for a time to an event."""

from collections.abc import Iterator

from dagstudio.analysis import Analysis
from dagstudio.present.cells import Column
from dagstudio.present.estimate_result import EstimateResult
from dagstudio.present.rows import Row, Section
from dagstudio.present.survival import measures
from dagstudio.present.survival_tables import curve_values, curves_plot
from dagstudio.present.words import Words


def over_time(analysis: Analysis, result: EstimateResult, words: Words) -> Iterator[Section]:
    if not result.survival:
        return
    plot = curves_plot(analysis, words)
    rows = [
        Row("", one.meaning, plot=plot, cells=(one.title, one.numbers.replace("95% CI ", "")))
        for one in measures(result)
    ]
    yield Section("Over time", lambda: rows, columns=(Column("Measure"), Column("With 95% CI", "number")))


def curves_as_numbers(analysis: Analysis, words: Words) -> Iterator[Section]:
    if table := curve_values(analysis, words):
        first, *others = table.header
        rows = [Row("", cells=tuple(cells)) for cells in table.rows]
        columns = (Column(first), *(Column(title, "number") for title in others))
        yield Section(table.title, lambda: rows, size=0, count=len(rows), columns=columns)
