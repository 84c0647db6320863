"""The values of R that can be known without running anything."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dagstudio.formats.draft import read_point
from dagstudio.formats.scripts.candidate import Candidate, SetRole
from dagstudio.formats.scripts.excerpt import Excerpt
from dagstudio.graph import FormatError, Role
from dagstudio.project import Point


@dataclass
class Text:
    """A string or a number."""

    excerpt: Excerpt
    candidate: Candidate | None = None  # if it is a diagram's text
    used: bool = False  # dagitty() has made a diagram of it.


class Holders(NamedTuple):
    """What `latents(g)` and its siblings return."""

    diagram: Candidate
    role: Role


class Entry(NamedTuple):
    key: str
    value: "Value"


# A list stands for R's vectors, lists and data frames, and None for whatever is not known.
Value = Text | Candidate | Holders | list[Entry] | None


def size(value: Value) -> int:
    """What it costs to use once more, counted in characters."""
    texts = (entry.value.excerpt.text for entry in entries(value) if isinstance(entry.value, Text))
    return sum(map(len, texts)) + (100 * len(value) if isinstance(value, list) else 0)


def entries(value: Value) -> list[Entry]:
    return value if isinstance(value, list) else [Entry("", value)]


def strings(value: Value) -> list[str] | None:
    texts = [entry.value.excerpt.text for entry in entries(value) if isinstance(entry.value, Text)]
    return texts if len(texts) == len(entries(value)) else None


def named_strings(value: Value) -> dict[str, str] | None:
    texts = strings(value)
    keys = [entry.key for entry in entries(value)]
    return dict(zip(keys, texts, strict=True)) if texts is not None and all(keys) else None


def positions(value: Value, y_points_up: bool) -> dict[str, Point] | None:
    """From `list(x = c(a = 1), y = c(a = 2))`, or from a data frame of name, x and y."""
    columns = dict(entries(value))
    across, down = (_axis(columns.get(key), strings(columns.get("name"))) for key in "xy")
    if across is None or down is None:
        return None
    try:
        points = {name: read_point(f"{across[name]},{down[name]}") for name in across if name in down}
    except FormatError:
        return None
    return {name: Point(100 * x, -100 * y if y_points_up else 100 * y) for name, (x, y) in points.items()}


def _axis(value: Value, names: Sequence[str] | None) -> dict[str, str] | None:
    numbers = strings(value)
    if names and numbers and len(names) == len(numbers):
        return dict(zip(names, numbers, strict=True))
    return named_strings(value)


class Call(NamedTuple):
    function: str
    values: list[Entry]
    line: int
    target: str  # the name that its result is assigned to

    def bound(self, *parameters: str) -> list[Value]:
        """The arguments by name, and then by position."""
        named = {key: value for key, value in self.values if key}
        unnamed = iter(value for key, value in self.values if not key)
        return [named[name] if name in named else next(unnamed, None) for name in parameters]


def role_change(diagram: Candidate, role: Role, value: Value, line: int) -> SetRole | None:
    """`c(latents(g), "u")` adds to those that have the role."""
    others = [entry for entry in entries(value) if entry.value != Holders(diagram, role)]
    names = strings(others)
    return None if names is None else SetRole(role, names, line, adds=len(others) < len(entries(value)))
