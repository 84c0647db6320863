"""For each edge, the line or single curve that misses the nodes and crosses or crowds the fewest edges.

Points are complex numbers here, so that a bend is placed on a chord by one multiplication.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dagstudio.drawing import ports
from dagstudio.drawing.layout.layers import Floats
from dagstudio.drawing.layout.problem import ARROW_ROOM, NODE_GAP, Problem
from dagstudio.drawing.shapes import NodeShape
from dagstudio.project import Point

Points = NDArray[np.complexfloating]

_GENTLE = [0.5 + side * lift * 1j for lift in (0.08, 0.15, 0.23, 0.32, 0.43, 0.56, 0.72) for side in (-1, 1)]
_LOPSIDED = [
    along + side * lift * 1j for lift in (0.12, 0.24, 0.4, 0.6) for along in (0.2, 0.8) for side in (-1, 1)
]
_USUAL = np.array([0.5, *_GENTLE, *_LOPSIDED])
_UNUSUAL = np.array(
    [
        along + side * lift * 1j
        for along in (0.05, 0.3, 0.5, 0.7, 0.95)
        for lift in (0.04, 0.1, 0.19, 0.28, 0.37, 0.5, 0.65, 0.85, 1.1)
        for side in (-1, 1)
    ]
)
_STEPS_ASIDE = np.array(
    [complex(along, across) for along in range(-48, 49, 12) for across in range(-72, 73, 8)]
)
_COSTLY = 4.0  # An edge that costs more is worth trying every bend for.
_TANGLE = 110  # links; among more, an edge avoids only the nodes, and other edges between its own two
_GREATEST_STRETCH = 1.1
_SEGMENTS = 8
_TIMES = np.linspace(0, 1, _SEGMENTS + 1)
_TOUCHING, _CLEARANCE = 1.5, 6.0
_CROWDED = 7.0  # pixels between edges
_THROUGH_A_NODE, _GRAZING = 12.0, 1.5
_CROWDING = 0.3  # for each point of a curve that is close to another
_BENT, _BEND = 0.3, 1.1  # for bending at all, and for a lift as long as the chord
_ARCH = 0.45
_OUTSIDE = 0.4  # a pixel


class Curves:
    def __init__(self, problem: Problem, centres: Floats, sizes: Floats, frame: Floats) -> None:
        links = self._links = problem.links
        self._question = problem.ends
        self._centres = centres[:, 0] + 1j * centres[:, 1]
        self._halves = sizes / 2
        self._ends = np.array([link[:2] for link in links], int).reshape(-1, 2)
        lows, highs = (centres - sizes / 2).min(axis=0), (centres + sizes / 2).max(axis=0)
        self._middle = complex(*(lows + highs) / 2)
        self._limits = np.maximum(frame, highs - lows) / 2
        self._aims = self._centres[self._ends]
        self.bends = np.full(len(links), 0.5 + 0j)
        self._paths = np.zeros((len(links), _SEGMENTS + 1), complex)
        self._retrace()
        self._costs = np.zeros(len(links))
        self._blocked = np.zeros(len(links), bool)

    @property
    def centres(self) -> Floats:
        return np.column_stack([self._centres.real, self._centres.imag])

    @property
    def cost(self) -> float:
        """Each crossing was counted from both sides."""
        return float(self._costs.sum() / 2)

    def improve(self, links: Sequence[int]) -> None:
        for link in links:
            self._choose(link, _USUAL[:1] if self.bends[link] == 0.5 else self.bends[link, None])
            if self._costs[link] > _BENT:
                self._choose(link, np.append(_USUAL, self.bends[link]))
            if self._blocked[link] or (self._costs[link] > _COSTLY and len(self._links) <= _TANGLE * 0.65):
                self._choose(link, np.append(_UNUSUAL, self.bends[link]))

    def spread_ends(self) -> None:
        """Foresees how the geometry will spread the edges' ends round each node, which shifts the edges too."""
        chords = self._centres[self._ends]
        controls = chords[:, 0] + (chords[:, 1] - chords[:, 0]) * self.bends
        for node, (centre, half) in enumerate(zip(self._centres, self._halves, strict=True)):
            width, height = (2 * half).tolist()
            shape = NodeShape(_point(centre), width, height, radius=0)
            ends = np.argwhere(self._ends == node).tolist()
            arrivals = [
                ports.arrival(
                    shape,
                    _point(chords[link, 1 - side]),
                    control=None if self.bends[link] == 0.5 else _point(controls[link]),
                    marked=side == 1 if self._links[link].directed else self._links[link].arched,
                )
                for link, side in ends
            ]
            for (link, side), aim in zip(ends, ports.aims(shape, arrivals), strict=True):
                self._aims[link, side] = complex(*aim)
        self._retrace()

    def mend(self, links: Sequence[int]) -> bool:
        """Chooses again for those of the links that leave the frame or run through a node. True if any did the latter."""
        blocked = [link for link in links if self._nodes_met(link, self._paths[link, None])[0].any()]
        straying = self._outside(self._paths, np.zeros(2)).max(axis=1) > _CLEARANCE
        self.improve([link for link in links if straying[link] or link in blocked])
        return bool(blocked)

    def stretch(self) -> None:
        """Spreads the nodes out a little from the middle, as far as the frame has room for them and the curves."""
        offsets = self._centres - self._middle
        curves = self._paths - self._middle
        reach = np.maximum(
            (np.abs(np.column_stack([offsets.real, offsets.imag])) + self._halves).max(axis=0),
            [np.abs(curves.real).max(), np.abs(curves.imag).max()],
        )
        along, across = np.clip(self._limits / reach, 1, _GREATEST_STRETCH)
        self._centres = self._middle + offsets.real * along + 1j * offsets.imag * across

    def step_aside(self, node: int, along_too: bool) -> None:
        """Moves a node a little if edges run through it."""
        own = (self._ends == node).any(axis=1)
        centre, half = self._centres[node], self._halves[node, None]
        gaps = _gaps(self._paths[~own], centre[None], half)[0]
        if not (gaps < _TOUCHING).any():
            return
        spots = self._vacant(node, centre + _STEPS_ASIDE[along_too | (_STEPS_ASIDE.real == 0)])
        spots = np.append(spots, centre)
        gaps = _gaps(self._paths[~own][gaps < 90], spots, half)
        costs = (gaps < _TOUCHING).sum(axis=1) + 0.2 * (gaps < _CLEARANCE).sum(axis=1)
        self._move(node, spots[(costs + np.abs(spots - centre) / 300).argmin()])
        self.improve(np.flatnonzero(own).tolist())

    def _vacant(self, node: int, spots: Points) -> Points:
        """The spots in the frame at which the node is clear of the others, and passes no neighbour in the flow."""
        spots = spots[self._outside(spots, self._halves[node]) <= 0]
        neighbours = self._ends[(self._ends == node).any(axis=1)].sum(axis=1) - node
        reach = self._halves + self._halves[node] + NODE_GAP
        reach[neighbours] += ARROW_ROOM - NODE_GAP
        reach[node] = 0
        offsets = spots[:, None] - self._centres
        clear = (np.abs(offsets.real) >= reach[:, 0]) | (np.abs(offsets.imag) >= reach[:, 1])
        senses = np.sign((self._centres[node] - self._centres[neighbours]).real)
        in_order = np.sign(offsets.real[:, neighbours]) == senses
        return spots[clear.all(axis=1) & in_order.all(axis=1)]

    def _move(self, node: int, spot: complex) -> None:
        self._aims[self._ends == node] += spot - self._centres[node]
        self._centres[node] = spot

    def _outside(self, points: Points, half: Floats) -> Floats:
        offsets = points - self._middle
        across, down = self._limits - half
        return np.maximum(np.abs(offsets.real) - across, np.abs(offsets.imag) - down)

    def _choose(self, link: int, bends: Points) -> None:
        paths = self._traced(link, bends)
        hits, grazes = self._nodes_met(link, paths)
        costs = _THROUGH_A_NODE * hits + _GRAZING * grazes + self._ugliness(link, bends, paths)
        hopeful = costs < costs.min() + _THROUGH_A_NODE / 2
        bends, paths, hits = bends[hopeful], paths[hopeful], hits[hopeful]
        costs = costs[hopeful] + self._edges_met(link, paths)
        best = costs.argmin()
        self.bends[link] = bends[best]
        self._paths[link] = paths[best]
        self._costs[link] = costs[best]
        self._blocked[link] = hits[best] > 0

    def _traced(self, link: int, bends: Points) -> Points:
        tail, head = self._centres[self._ends[link]]
        start, end = self._aims[link]
        controls = np.where(bends == 0.5, (start + end) / 2, tail + (head - tail) * bends)
        return start * (1 - _TIMES) ** 2 + controls[:, None] * 2 * _TIMES * (1 - _TIMES) + end * _TIMES**2

    def _retrace(self) -> None:
        for link in range(len(self._links)):
            self._paths[link] = self._traced(link, self.bends[link, None])[0]

    def _ugliness(self, link: int, bends: Points, paths: Points) -> Floats:
        lift = np.abs(bends.imag)
        cost = 0.6 * np.abs(bends.real - 0.5)
        if self._links[link].arched:
            above = paths[:, _SEGMENTS // 2].imag < (paths[:, 0].imag + paths[:, -1].imag) / 2
            cost += 2 * np.abs(lift - _ARCH) + 2.0 * (lift < 0.2) + 0.1 * ~above
        elif self._links[link][:2] == self._question:
            cost += _THROUGH_A_NODE / 2 * (lift > 0) + _BEND * lift
        else:
            cost += _BENT * (lift > 0) + _BEND * lift
        return cost + _OUTSIDE * self._outside(paths, np.zeros(2)).max(axis=1).clip(0)

    def _nodes_met(self, link: int, paths: Points) -> tuple[Floats, Floats]:
        """How many nodes each path runs through, and how many it comes close to."""
        near = _reaches(paths, self._centres, self._halves + _CLEARANCE)
        near[self._ends[link]] = False
        gaps = _gaps(paths, self._centres[near], self._halves[near])
        return (gaps < _TOUCHING).sum(axis=0), (gaps < _CLEARANCE).sum(axis=0)

    def _edges_met(self, link: int, paths: Points) -> Floats:
        middles = (self._paths[:, 1:] + self._paths[:, :-1]) / 2
        steps = np.diff(self._paths)
        halves = np.stack([np.abs(steps.real), np.abs(steps.imag)], axis=-1) / 2 + _CROWDED
        near = _reaches(paths, middles, halves)
        if len(self._links) > _TANGLE:
            near &= np.isin(self._ends, self._ends[link]).all(axis=1, keepdims=True)
        near[link] = False
        steps = steps[near]
        lengths = np.abs(steps) + 1e-9
        # Each point of each path, as seen from the start of each other segment: [point, path, segment].
        points = paths.T.astype(np.complex64)[:, :, None]
        seen = (points - self._paths[:, :-1][near].astype(np.complex64)) * (lengths / steps).astype(
            np.complex64
        )
        ahead, beside = np.ascontiguousarray(seen.real), np.ascontiguousarray(seen.imag)
        lengths = lengths.astype(np.float32)
        with np.errstate(divide="ignore", invalid="ignore"):
            meeting = (ahead[1:] * beside[:-1] - ahead[:-1] * beside[1:]) / (beside[:-1] - beside[1:])
        crossed = ((beside[:-1] > 0) != (beside[1:] > 0)) & (meeting >= 0) & (meeting < lengths)
        # Edges that share a node meet in its middle, where nobody sees it.
        for place, node in zip((0, -1), self._ends[link], strict=True):
            offsets = (
                middles[near]
                - steps / 2
                + steps / lengths * np.where(crossed[place], meeting[place], 0)
                - self._centres[node]
            )
            across, down = self._halves[node]
            crossed[place] &= (np.abs(offsets.real) > across) | (np.abs(offsets.imag) > down)
        crowded = (np.abs(beside[2:-2]) < _CROWDED) & (ahead[2:-2] > 0) & (ahead[2:-2] <= lengths)
        alongside = crowded & (np.abs(beside[3:-1] - beside[1:-3]) < 4 * _CROWDED)
        return crossed.sum(axis=(0, 2)) + _CROWDING * alongside.sum(axis=(0, 2))


def _gaps(paths: Points, centres: Points, halves: Floats) -> Floats:
    """For each box and each path, at most the gap between them: along either axis, or square to a segment."""
    across, down = halves.T[:, :, None, None]
    steps = np.diff(paths) / 2
    offsets = paths[:, :-1] + steps - centres[:, None, None]
    wide, high = np.abs(steps.real), np.abs(steps.imag)
    square = (np.abs((offsets * steps.conj()).imag) - across * high - down * wide) / (wide + high + 1e-9)
    axial = np.maximum(np.abs(offsets.real) - across - wide, np.abs(offsets.imag) - down - high)
    return np.maximum(square, axial).min(axis=2)


def _point(number: complex) -> Point:
    return Point(float(number.real), float(number.imag))


def _reaches(paths: Points, centres: Points, halves: Floats) -> NDArray[np.bool_]:
    """Which of these boxes meet the box round the paths."""
    return (
        (centres.real + halves[..., 0] > paths.real.min())
        & (centres.real - halves[..., 0] < paths.real.max())
        & (centres.imag + halves[..., 1] > paths.imag.min())
        & (centres.imag - halves[..., 1] < paths.imag.max())
    )
