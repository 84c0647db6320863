"""A plot as plain numbers. The window draws it with pyqtgraph, and `chart` turns it into marks."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import Literal

from dagstudio.drawing.theme import Theme

Colour = Literal["ink", "muted", "accent", "causal", "biasing", "warning"]
SERIES_COLOURS: tuple[Colour, ...] = ("accent", "warning", "causal", "biasing", "muted")
_TAG_HEIGHT = 17  # pixels


@dataclass(frozen=True)
class Series:
    """With `low` and `high`, points get a horizontal interval and a line gets a band."""

    style: Literal["points", "cloud", "line", "dashes", "bars"]
    x: Sequence[float]
    y: Sequence[float]
    colour: Colour = "accent"
    name: str = ""  # in the legend
    low: Sequence[float] = ()
    high: Sequence[float] = ()
    symbol: int = 0  # circle, square, triangle, diamond, or a pattern of dashes in monochrome: so that colour is not the only cue
    tag: str = ""  # written on the line, where there is room

    def ink(self, theme: Theme) -> str:
        colour: str = getattr(theme, self.colour)
        return colour


@dataclass(frozen=True)
class Tally:
    """A line under a plot, with a cell for each of its `x_names`."""

    name: str
    colour: Colour
    cells: Sequence[str]


@dataclass(frozen=True)
class Plot:
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    rows: Sequence[str] = ()  # names for y = 0, -1, -2, …, as in a forest plot
    x_names: Sequence[tuple[float, str]] = ()
    y_names: Sequence[tuple[float, str]] = ()
    tallies: Sequence[Tally] = ()
    tally_title: str = ""

    def ranges(self) -> tuple[tuple[float, float], tuple[float, float]]:
        xs = [x for s in self.series for x in (*s.x, *((*s.low, *s.high) if s.style == "points" else ()))]
        widths = [
            high - low
            for s in self.series
            if s.style == "points"
            for low, high in zip(s.low, s.high, strict=True)
        ]
        if len(widths) > 1:  # One vast interval runs off the plot, rather than flattening the others.
            reach, centres = 4 * median_low(widths), [x for s in self.series for x in s.x]
            xs = [max(min(centres) - reach, min(x, max(centres) + reach)) for x in xs]
        ys = [y for s in self.series for y in (*s.y, *((*s.low, *s.high) if s.style != "points" else ()))]
        ys += [0.0] * any(series.style == "bars" for series in self.series)
        return _padded(xs), (0.4 - len(self.rows), 0.6) if self.rows else _padded(ys)

    def tags(self, width: float, height: float) -> list[tuple[Series, float, float]]:
        """Where each line's tag goes in a plot of that many pixels: near its middle, clear of points and other tags.

        A tag with no such place is left out. Dashed lines, which matter most, choose first.
        """
        (left, right), (bottom, top) = self.ranges()

        def box(x: float, y: float, half_width: float) -> tuple[float, float, float]:
            return (x - left) / (right - left) * width, (y - bottom) / (top - bottom) * height, half_width

        taken = [
            box(x, y, 6)
            for series in self.series
            if series.style == "points"
            for x, y in zip(series.x, series.y, strict=True)
        ]
        placed = []
        for series in sorted((one for one in self.series if one.tag), key=lambda one: one.style != "dashes"):
            middle = len(series.x) // 2
            for place in sorted(range(len(series.x)), key=lambda place: abs(place - middle)):
                across, up, half = box(series.x[place], series.y[place], 4 * len(series.tag) + 5)
                is_inside = (
                    half <= across <= width - half and _TAG_HEIGHT / 2 <= up <= height - _TAG_HEIGHT / 2
                )
                is_clear = all(
                    abs(across - x) >= half + other or abs(up - y) >= _TAG_HEIGHT for x, y, other in taken
                )
                if is_inside and is_clear:
                    taken.append((across, up, half))
                    placed.append((series, series.x[place], series.y[place]))
                    break
        return placed


def _padded(values: list[float]) -> tuple[float, float]:
    finite = [value for value in values if abs(value) < float("inf")] or [0.0]
    margin = 0.06 * (max(finite) - min(finite)) or 0.5
    return min(finite) - margin, max(finite) + margin


def upright(x: float, rows: int, colour: Colour = "muted", name: str = "") -> Series:
    """A line through all the rows of a forest plot."""
    return Series("dashes", [x, x], [0.6, 0.4 - rows], colour, name)
