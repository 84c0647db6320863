"""How a statement is marked, and what it lights up on the canvas."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from dagstudio.causal.path import Path
from dagstudio.graph import Edge


class Tone(StrEnum):
    """The value is the sign that goes with the colour."""

    PLAIN = ""
    GOOD = "✓"
    BAD = "✕"
    IMPOSSIBLE = "⊘"
    WARNING = "!"
    MUTED = "·"


class Stroke(NamedTuple):
    """An edge drawn in a way of its own, with a sign that repeats what its colour says."""

    edge: Edge
    tone: Tone
    sign: str = ""
    width: float = 2.4
    dotted: bool = False


@dataclass(frozen=True)
class Spotlight:
    """What to light up on the canvas. Edges that the graph lacks are drawn as ghosts."""

    nodes: frozenset[str] = frozenset()
    edges: frozenset[Edge] = frozenset()
    ringed: frozenset[str] = frozenset()
    tone: Tone = Tone.PLAIN
    strokes: tuple[Stroke, ...] = ()
    replaces: bool = False  # The strokes stand for the drawn edges, which all but vanish.

    @staticmethod
    def on(
        nodes: Iterable[str] = (),
        edges: Iterable[Edge] = (),
        ringed: Iterable[str] = (),
        tone: Tone = Tone.PLAIN,
    ) -> "Spotlight":
        links, rings = frozenset(edges), frozenset(ringed)
        ends = (end for edge in links for end in (edge.tail, edge.head))
        return Spotlight(rings.union(nodes, ends), links, rings, tone)

    @staticmethod
    def on_path(path: Path, tone: Tone) -> "Spotlight":
        return Spotlight.on(path.nodes, path.edges, (j.opened_by or j.node for j in path.deciders), tone)
