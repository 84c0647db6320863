"""One variable against another, with the conditioning set taken out or as strata."""

from collections.abc import Iterator

import numpy as np

from dagstudio.analysis import Analysis
from dagstudio.drawing.plot import SERIES_COLOURS, Plot, Series
from dagstudio.present.panels.cautions import cautions
from dagstudio.present.rows import Row
from dagstudio.present.verdict import at_a_glance
from dagstudio.present.words import Words, figure
from dagstudio.project import Document
from dagstudio.stats.independence import strata
from dagstudio.stats.regression import Fit
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Column, Floats, require_variation

_POINTS, _STRATA = 1500, 4


def _trend(x: Floats, y: Floats, **style: object) -> tuple[float, Series]:
    slope = float(np.cov(x, y)[0, 1] / x.var(ddof=1))
    ends = np.array([x.min(), x.max()])
    return slope, Series(x=ends.tolist(), y=(y.mean() + slope * (ends - x.mean())).tolist(), **style)  # type: ignore[arg-type]


def _groups(sample: Sample, names: list[str], words: Words) -> Iterator[tuple[str, np.ndarray]]:
    """The commonest combinations of levels. A continuous variable is cut into thirds, or halves beside others."""
    coarse = []
    for column in (sample.columns[name] for name in names):
        titles = ["low", "middle", "high"] if len(names) == 1 else ["low", "high"]
        cuts = np.quantile(column.values, np.arange(1, len(titles)) / len(titles))
        binned = Column(
            column.name,
            np.searchsorted(cuts, column.values).astype(float),
            value_labels={float(n): t for n, t in enumerate(titles)},
        )
        coarse.append(column if column.discrete else binned)
    codes = strata(coarse, sample.rows)[0]
    for code in sorted(np.argsort(-np.bincount(codes), kind="stable")[:_STRATA]):
        if len(members := np.flatnonzero(codes == code)) > 2:
            yield (
                ", ".join(f"{words.name(c.name)} {c.level_name(c.values[members[0]])}" for c in coarse),
                members,
            )


def rows(document: Document, pair: tuple[str, ...], as_strata: bool) -> Iterator[Row]:
    analysis, words = Analysis(document), Words(document.labels)
    dataset = analysis.dataset
    yield from cautions(analysis)
    if len(pair) != 2:
        yield Row("Select two variables on the canvas to plot one against the other.")
        return
    adjusted = sorted(document.graph.roles.adjusted.difference(pair))
    covariates = [part for name in adjusted for part in dataset.usable_parts(name)]
    given = [column.name for column in covariates]
    sample = Sample.of([*map(dataset.usable, pair), *covariates])
    across, up = (sample.columns[name] for name in pair)
    require_variation(across)
    x, y, rng = across.values, up.values, np.random.default_rng(0)
    labels, residual = [words.name(name) for name in pair], bool(given) and not as_strata
    has_slope = "categorical" not in (across.kind, up.kind)
    crude, overall = _trend(
        x, y, style="dashes", colour="ink", name="All rows" if given and as_strata else ""
    )
    findings = [f"Slope over all rows: {figure(crude)}"] * has_slope
    if residual and has_slope:
        design = sample.design(given, "linear")[0]
        x, y = (Fit("linear", design, values, sample.weights).residuals + values.mean() for values in (x, y))
        slope, overall = _trend(x, y, style="line", colour="ink")
        findings.insert(0, f"Slope with {at_a_glance(given, words)} taken out: {figure(slope)}")
    # Points of a discrete variable would sit on top of each other.
    shown = [
        v
        + (
            rng.uniform(-0.15, 0.15, len(v)) * np.diff(c.levels).min(initial=1)
            if c.discrete and not (residual and has_slope)
            else 0
        )
        for c, v in ((across, x), (up, y))
    ]
    series = []
    for place, (title, members) in enumerate(
        _groups(sample, given, words)
        if given and (as_strata or not has_slope)
        else [("", np.arange(sample.rows))]
    ):
        some, colour = (
            rng.permutation(members)[: max(50, _POINTS * len(members) // sample.rows)],
            SERIES_COLOURS[place],
        )
        series.append(
            Series("cloud", shown[0][some].tolist(), shown[1][some].tolist(), colour, title, symbol=place)
        )
        if title and has_slope and np.ptp(x[members]):
            slope, line = _trend(x[members], y[members], style="line", colour=colour)
            series.append(line)
            findings.append(f"Where {title}: {figure(slope)}")
    names = (
        [(float(level), across.level_name(level)) for level in across.levels[:12]]
        if across.discrete and not residual
        else []
    )
    title = f"{labels[1]} against {labels[0]}" + (", adjusted" if residual and has_slope else "")
    plot = Plot(title, labels[0], labels[1], series + [overall] * has_slope, x_names=names)
    drawn = f" A random {_POINTS:,} are drawn." if sample.rows > _POINTS else ""
    hint = "" if given else " Adjust for a variable to see it taken out."
    yield Row(
        findings[0] if findings else title,
        f"{sample.rows:,} complete rows.{drawn}{hint}",
        plot=plot,
        answer=True,
    )
    yield from map(Row, findings[1:])
