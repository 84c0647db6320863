"""Points on the canvas, in pixels at 100% zoom, with y pointing down."""

from typing import NamedTuple


class Point(NamedTuple):
    x: float
    y: float

    def shifted(self, dx: float, dy: float) -> "Point":
        return Point(self.x + dx, self.y + dy)

    def scaled(self, factor: float) -> "Point":
        return Point(self.x * factor, self.y * factor)

    def towards(self, other: "Point", share: float) -> "Point":
        return Point(self.x + (other.x - self.x) * share, self.y + (other.y - self.y) * share)

    def relative_to(self, start: "Point", end: "Point") -> "Point":
        """How far along and across the line from `start` to `end`, in lengths of that line."""
        ratio = (complex(*self) - complex(*start)) / (complex(*end) - complex(*start) or 1)
        return Point(ratio.real, ratio.imag)

    def placed_on(self, start: "Point", end: "Point") -> "Point":
        """The inverse of `relative_to`."""
        spot = complex(*start) + complex(*self) * (complex(*end) - complex(*start) or 1)
        return Point(spot.real, spot.imag)
