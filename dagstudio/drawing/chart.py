"""A plot as marks, for the picture formats and the report."""

import math
from collections.abc import Callable, Iterator

from dagstudio.drawing.figure import Figure, framed
from dagstudio.drawing.marks import Box, Curve, Mark, Pen, Polygon, Text, extent
from dagstudio.drawing.plot import Plot, Series
from dagstudio.drawing.text import text_width, wrap
from dagstudio.drawing.theme import STYLES, Theme, mix
from dagstudio.project import Point
from dagstudio.project.settings import FigureSettings

_WIDTH, _HEIGHT, _SIZE = 420.0, 260.0, 12.0
_LINE = 16.0
_PATTERNS = ((), (5.0, 4.0), (1.5, 3.0), (8.0, 3.0, 1.5, 3.0), (12.0, 4.0))


def ticks(low: float, high: float) -> list[tuple[float, str]]:
    power = 10 ** math.floor(math.log10((high - low) / 6))
    step = next(size * power for size in (1, 2, 5, 10) if (high - low) / (size * power) <= 7)
    values = (step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1))
    return [(value, f"{value:,.10g}".replace("-", "−")) for value in values]


def _symbol(spot: Point, symbol: int, colour: str, size: float = 4.5) -> Mark:
    if symbol < 2:
        return Box(spot, 2 * size, 2 * size, 0 if symbol else size, colour, None)
    corners = ((0, -1.2), (1.2, 1), (-1.2, 1)) if symbol == 2 else ((0, -1.3), (1.3, 0), (0, 1.3), (-1.3, 0))
    return Polygon(tuple(spot.shifted(size * dx, size * dy) for dx, dy in corners), colour)


def _polyline(points: list[Point], pen: Pen) -> Curve:
    return Curve((points[0], *(point for point in points[1:] for _ in range(2))), pen)


def _dashes(series: Series, theme: Theme) -> tuple[float, ...]:
    if series.style == "dashes":
        return _PATTERNS[1]
    return () if theme.coloured else _PATTERNS[series.symbol % len(_PATTERNS)]


def _band_marks(plot: Plot, at: Callable[[float, float], Point], theme: Theme) -> Iterator[Mark]:
    """They go under all the lines. Fills are opaque, so bands that may cover each other get edges too."""
    banded = [series for series in plot.series if series.low and series.style in ("line", "dashes")]
    edges = [[list(map(at, series.x, side)) for side in (series.low, series.high)] for series in banded]
    for series, (low, high) in zip(banded, edges, strict=True):
        yield Polygon(
            (*low, *high[::-1]), mix(theme.paper, series.ink(theme), 0.18 if len(banded) == 1 else 0.12)
        )
    if len(banded) > 1:
        for series, sides in zip(banded, edges, strict=True):
            yield from (_polyline(side, Pen(mix(theme.paper, series.ink(theme), 0.4), 0.6)) for side in sides)


def _tally_marks(plot: Plot, across: list[float], top: float, theme: Theme) -> Iterator[Mark]:
    left = min(
        across[0] - text_width(one.cells[0], _SIZE) / 2 - 12 - text_width(one.name, _SIZE)
        for one in plot.tallies
    )
    yield Text(Point(min(left, -30), top), plot.tally_title, theme.ink, _SIZE, bold=True, centred=False)
    for line, tally in enumerate(plot.tallies, 1):
        y, ink = top + _LINE * line, getattr(theme, tally.colour)
        yield Text(Point(min(left, -30), y), tally.name, ink, _SIZE, centred=False)
        yield from (Text(Point(x, y), cell, ink, _SIZE) for x, cell in zip(across, tally.cells, strict=True))


def _series_marks(series: Series, at: Callable[[float, float], Point], theme: Theme) -> Iterator[Mark]:
    colour, points = series.ink(theme), list(map(at, series.x, series.y))
    if series.style == "bars":
        for x, y in zip(series.x, series.y, strict=True):
            reach = 0.45 * (series.x[1] - series.x[0])
            corners = at(x - reach, 0), at(x + reach, 0), at(x + reach, y), at(x - reach, y)
            yield Polygon(
                corners, mix(colour, theme.paper, 0.5 if min(series.y) < 0 and not theme.coloured else 0.15)
            )
    elif series.style in ("line", "dashes"):
        yield _polyline(points, Pen(colour, 1.2 if series.colour == "muted" else 1.8, _dashes(series, theme)))
    else:
        yield from (
            Curve((at(low, y), at(high, y)), Pen(colour, 1.8))
            for y, low, high in zip(series.y, series.low, series.high, strict=False)
        )
        yield from (
            _symbol(point, series.symbol, colour, 4.5 if series.style == "points" else 1.8)
            for point in points
        )


def chart(plot: Plot, settings: FigureSettings) -> Figure:
    theme, ((left, right), (bottom, top)) = STYLES[settings.style], plot.ranges()
    names = [wrap(name, 280) for name in plot.rows]
    height = len(names) * (10 + 14 * max(map(len, names))) if names else _HEIGHT

    def at(x: float, y: float) -> Point:
        return Point(
            (min(max(x, left), right) - left) / (right - left) * _WIDTH, (top - y) / (top - bottom) * height
        )

    axis = Pen(theme.muted, 1.0)
    marks: list[Mark] = [
        Text(Point(_WIDTH / 2, -36 if plot.y_label else -18), plot.title, theme.ink, 14, bold=True)
    ]
    marks += [
        Curve((Point(0, height), Point(_WIDTH, height)), axis),
        Text(Point(_WIDTH / 2, height + 36), plot.x_label, theme.ink, _SIZE),
    ]
    for x, text in plot.x_names or ticks(left, right):
        spot = at(x, bottom)
        marks += [
            Curve((spot, spot.shifted(0, 4)), axis),
            Text(spot.shifted(0, 15), text, theme.muted, _SIZE),
        ]
    labels = [(-float(place), lines) for place, lines in enumerate(names)] or [
        (y, (text,)) for y, text in plot.y_names or ticks(bottom, top)
    ]
    for y, lines in labels:
        marks.append(Curve((at(left, y), at(right, y)), Pen(mix(theme.paper, theme.border, 0.6), 0.8)))
        for row, line in enumerate(lines):
            spot = at(left, y).shifted(-10 - text_width(line, _SIZE), 14 * (row - (len(lines) - 1) / 2))
            marks.append(Text(spot, line, theme.ink if names else theme.muted, _SIZE, centred=False))
    marks += [Text(Point(-30, -14), plot.y_label, theme.ink, _SIZE, centred=False)] if plot.y_label else []
    marks += _band_marks(plot, at, theme)
    marks += [mark for series in plot.series for mark in _series_marks(series, at, theme)]
    for series, x, y in plot.tags(_WIDTH, height):
        marks.append(Box(at(x, y), text_width(series.tag, 11) + 6, 14, 3, theme.paper, None))
        marks.append(Text(at(x, y), series.tag, series.ink(theme), 11))
    spot = Point(0, height + 60)
    if plot.tallies:
        marks += _tally_marks(plot, [at(x, bottom).x for x, _ in plot.x_names], height + 54, theme)
        spot = spot.shifted(0, _LINE * len(plot.tallies) + 20)
    for series in (series for series in plot.series if series.name and settings.legend):
        room = 44 + text_width(series.name, _SIZE)
        spot = Point(0, spot.y + 20) if spot.x and spot.x + room > _WIDTH + 20 else spot
        if series.style in ("line", "dashes"):
            marks.append(
                Curve(
                    (spot, spot.shifted(22, 0)),
                    Pen(series.ink(theme), 1.8, _dashes(series, theme)),
                )
            )
        else:
            marks.append(
                _symbol(
                    spot.shifted(14, 0), 1 if series.style == "bars" else series.symbol, series.ink(theme)
                )
            )
        marks.append(Text(spot.shifted(27, 0), series.name, theme.ink, _SIZE, centred=False))
        spot = spot.shifted(room, 0)
    return framed(marks, extent(marks), plot.title, settings)
