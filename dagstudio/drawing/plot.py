"""A plot as plain numbers. The window draws it with pyqtgraph, and `chart` turns it into marks."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import Literal

from dagstudio.drawing.theme import Theme

Colour = Literal["ink", "muted", "accent", "causal", "biasing", "warning"]
SERIES_COLOURS: tuple[Colour, ...] = ("accent", "warning", "causal", "biasing", "muted")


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
    symbol: int = 0  # circle, square, triangle, diamond: so that colour is not the only cue
    tag: str = ""  # written at the line's middle

    def ink(self, theme: Theme) -> str:
        colour: str = getattr(theme, self.colour)
        return colour


@dataclass(frozen=True)
class Plot:
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    rows: Sequence[str] = ()  # names for y = 0, -1, -2, …, as in a forest plot
    x_names: Sequence[tuple[float, str]] = ()
    y_names: Sequence[tuple[float, str]] = ()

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


def _padded(values: list[float]) -> tuple[float, float]:
    finite = [value for value in values if abs(value) < float("inf")] or [0.0]
    margin = 0.06 * (max(finite) - min(finite)) or 0.5
    return min(finite) - margin, max(finite) + margin


def upright(x: float, rows: int, colour: Colour = "muted", name: str = "") -> Series:
    """A line through all the rows of a forest plot."""
    return Series("dashes", [x, x], [0.6, 0.4 - rows], colour, name)
