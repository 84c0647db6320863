"""What a layout is given and what it returns. Nodes are numbered, and lengths are in pixels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

Direction: TypeAlias = Literal["auto", "right", "down"]
DIRECTIONS: tuple[Direction, ...] = ("auto", "right", "down")
Pair: TypeAlias = tuple[float, float]

NODE_GAP = 17.0
ARROW_ROOM = 32.0  # between the nodes of an edge
GROUP_PADDING = 22.0  # round a group's members, kept free of other nodes for its frame and name


class Link(NamedTuple):
    tail: int
    head: int
    directed: bool = True
    arched: bool = False  # drawn as an arc even when nothing is in its way


@dataclass(frozen=True)
class Problem:
    sizes: Sequence[Pair]
    links: Sequence[Link]  # no loops
    box: Pair  # A drawing that must outgrow it keeps its proportions if it can.
    tolerance: float = 1.0  # by what factor it may outgrow the box just to be less crowded
    ends: tuple[int, int] | None = None  # the exposure and the outcome; like tiers, of free nodes only
    tiers: Mapping[int, int] = field(default_factory=dict)
    groups: Sequence[Sequence[int]] = ()
    fixed: Mapping[int, Pair] = field(default_factory=dict)  # nodes that stay, from the middle of the box

    @property
    def free(self) -> list[int]:
        return [node for node in range(len(self.sizes)) if node not in self.fixed]

    def restricted_to(self, nodes: Sequence[int]) -> "Problem":
        """These nodes alone, numbered in this order, with none fixed."""
        number = {node: place for place, node in enumerate(nodes)}
        links = [
            link._replace(tail=number[link.tail], head=number[link.head])
            for link in self.links
            if link.tail in number and link.head in number
        ]
        groups = [[number[node] for node in group if node in number] for group in self.groups]
        return Problem(
            sizes=[self.sizes[node] for node in nodes],
            links=links,
            box=self.box,
            tolerance=self.tolerance,
            ends=(number[self.ends[0]], number[self.ends[1]]) if self.ends else None,
            tiers={number[node]: tier for node, tier in self.tiers.items()},
            groups=[group for group in groups if group],
        )


class Solution(NamedTuple):
    centres: list[Pair]
    # For each link, its control point along and across its chord, in lengths of the chord.
    # None leaves the link to find its own way.
    bends: list[Pair | None]


STRAIGHT: Pair = (0.5, 0.0)
