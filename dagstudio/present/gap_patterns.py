"""The pattern of gaps, as a sentence, a picture and tables."""

from dagstudio.analysis import Analysis
from dagstudio.drawing.plot import Plot, Series
from dagstudio.present.words import Words, counted, shortened
from dagstudio.tables.gap_patterns import GapPatterns, gap_patterns

_VARIABLES_DRAWN = 12


def patterns_of(analysis: Analysis) -> GapPatterns:
    """Among the diagram's variables or, until one has a column, among all the columns."""
    dataset = analysis.dataset
    return analysis.computed(gap_patterns, tuple((dataset.columns or dataset.table.columns).values()))


def share(count: int, found: GapPatterns) -> str:
    """Never rounded to none or to all."""
    percent = 100 * count / found.rows
    if 0 < percent < 0.1:
        return "<0.1%"
    return ">99.9%" if 99.9 < percent < 100 else f"{percent:.1f}%"


def summary(found: GapPatterns) -> str:
    return f"{found.complete:,} of {counted(found.rows, 'row')} are complete ({share(found.complete, found)})"


def extent_text(found: GapPatterns) -> str:
    verb = "has" if len(found.counts) == 1 else "have"
    return f"{counted(len(found.counts), 'variable')} {verb} gaps, in {counted(found.distinct, 'pattern')}."


def pattern_plot(found: GapPatterns, words: Words, most: int) -> Plot | None:
    """A column for each of the commonest patterns, with a square at each variable that it lacks."""
    if len(found.counts) < 2:
        return None
    patterns = found.patterns[:most]
    shown = {name for pattern in patterns for name in pattern.missing}
    names = [name for name in found.counts if name in shown][:_VARIABLES_DRAWN]
    grid = [(place, line) for place in range(len(patterns)) for line in range(len(names))]
    missing = [(place, line) for place, line in grid if names[line] in patterns[place].missing]
    series = [Series("cloud", [x for x, _ in grid], [-y for _, y in grid], "muted")]
    for place in range(len(patterns)):
        if len(lines := [-line for at, line in missing if at == place]) > 1:
            series.append(Series("line", [place, place], [lines[0], lines[-1]], "warning"))
    series.append(Series("points", [x for x, _ in missing], [-y for _, y in missing], "warning", symbol=1))
    is_whole = len(patterns) == found.distinct and len(names) == len(shown)
    return Plot(
        "What is missing together" if is_whole else "What is most often missing together",
        "Rows that lack just the marked variables",
        "",
        series,
        rows=[shortened(words.caption(name)) for name in names],
        x_names=[(place, f"{pattern.rows:,}") for place, pattern in enumerate(patterns)],
    )
