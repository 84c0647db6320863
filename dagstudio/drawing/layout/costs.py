"""What it costs to put a node in each of many places, with edges taken as straight. A crossing costs 1."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dagstudio.drawing.layout.lattice import Lattice
from dagstudio.drawing.layout.layers import Floats, Integers
from dagstudio.drawing.layout.order import Order
from dagstudio.drawing.layout.problem import ARROW_ROOM, GROUP_PADDING, NODE_GAP, Problem

_CLEARANCE = 5.0  # between an edge and a node that it passes
_OVERLAP = 30.0
_THROUGH_A_NODE = 1.2  # A curve can usually mend it.
_NARROW, _NARROWEST_ANGLE = 0.5, 0.08  # for two edges that meet a node at a smaller angle, in radians
_LENGTH = 0.08  # for an edge as long as the nodes' usual spacing
_SLANT = 0.05  # for an edge that is not exactly along the flow
_SIDEWAYS = 0.25  # for an arrow square to the flow
_BACKWARDS = 3.0
_OFF_THE_LINE = 0.3  # for a mediator, at the usual spacing from the line
_OUT_OF_LINE = 0.22  # for each twin that a node is not abreast of
_CRAMPED, _QUESTION_ROOM = 8.0, 80.0  # for less than this between the exposure and the outcome
_CAUSAL_WEIGHT = 1.6
_GRAVITY = 0.015
_OUTSIDE = 0.15  # a pixel
_GROUP_SPREAD = 0.5
_TURN = np.array([[0, 1], [-1, 0]], np.float32)


class _Ties(NamedTuple):
    """What one node is joined to, and the edges that it has no part in."""

    neighbours: Integers
    weights: Floats
    senses: Floats  # 1 for a cause of the node, -1 for an effect, and otherwise 0
    causal: NDArray[np.bool_]
    siblings: NDArray[np.bool_]  # for each neighbour and each node: they are joined
    twins: Integers  # the nodes with the same neighbours, if these are several
    tails: Integers
    heads: Integers
    apart: NDArray[np.bool_]  # for each neighbour and each of those edges: they share no end


class Costs:
    """With `textbook`, only the causal paths follow the flow, and other arrows come down across it."""

    def __init__(
        self, problem: Problem, order: Order, sizes: Floats, lattice: Lattice, textbook: bool
    ) -> None:
        self._textbook = textbook
        self._halves = (sizes / 2).astype(np.float32)
        self._padded = self._halves[:, ::-1] + np.float32(_CLEARANCE)
        self._limits = (lattice.frame / 2 - self._halves).astype(np.float32)
        self._spacing = float(sizes[order.sequence].max(axis=1).mean()) + 50
        self._pitch = np.diff(lattice.columns).min()
        self._causal = order.causal
        self._ends: tuple[int, ...] = problem.ends or ()
        self._among_fixed = bool(problem.fixed)
        self._groups = [np.array(members) for members in problem.groups]
        self._group_of = {node: number for number, group in enumerate(problem.groups) for node in group}
        self._arrows = {link[:2] for link in problem.links if link.directed}
        pairs = {
            tuple(sorted(link[:2]))
            for link in problem.links
            if not (link.arched and {*link[:2]} <= order.causal)
        }
        if problem.ends and not order.causal:  # The line between them is kept clear all the same.
            pairs.add(tuple(sorted(problem.ends)))
        self.pairs = np.array(sorted(pairs), int).reshape(-1, 2)
        self._joined = np.zeros((len(sizes), len(sizes)), bool)
        self._joined[self.pairs, self.pairs[:, ::-1]] = True
        self._ties = cache(self._ties_of)

    def _ties_of(self, node: int) -> _Ties:
        own = (self.pairs == node).any(axis=1)
        neighbours = self.pairs[own].sum(axis=1) - node
        tails, heads = self.pairs[~own].T
        others = neighbours.tolist()
        causal = np.array([node in self._causal and other in self._causal for other in others], bool)
        senses = [((other, node) in self._arrows) - ((node, other) in self._arrows) for other in others]
        alike = (self._joined == self._joined[node]).all(axis=1) & (len(others) > 1)
        alike[node] = False
        return _Ties(
            neighbours=neighbours,
            weights=np.where(causal, _CAUSAL_WEIGHT, 1).astype(np.float32),
            senses=np.array(senses, np.float32)[:, None],
            causal=causal[:, None],
            siblings=self._joined[neighbours, :, None],
            twins=np.flatnonzero(alike),
            tails=tails,
            heads=heads,
            apart=((tails != neighbours[:, None]) & (heads != neighbours[:, None]))[:, :, None],
        )

    def at(self, node: int, spots: Floats, centres: Floats, strictness: float = 1.0) -> Floats:
        """`spots` has a column for each place. With little `strictness`, nodes can slip past each other."""
        ties = self._ties(node)
        centres = centres.copy()
        centres[node] = np.nan  # Every comparison with its present place is then false.
        spokes = spots - centres[ties.neighbours, :, None]
        crossings, hits = self._tangles(node, spots, centres, spokes)
        clashes = self._overlaps(node, spots, centres)
        cost = crossings + self._place(node, spots, centres)
        if self._textbook:
            cost += self._textbook_style(node, spots, centres, spokes)
            hits *= 3  # There is room enough to keep every edge straight.
        else:
            cost += self._shape_of_edges(ties, spokes)
        if self._groups:
            trespasses, spread = self._grouping(node, spots, centres)
            clashes = clashes + trespasses
            cost += _GROUP_SPREAD * spread / self._spacing
        return cost + strictness**2 * _THROUGH_A_NODE * hits + strictness**3 * _OVERLAP * clashes

    def _tangles(self, node: int, spots: Floats, centres: Floats, spokes: Floats) -> tuple[Floats, Floats]:
        """How many crossings each place makes, and how many times an edge runs through a node."""
        ties = self._ties(node)
        # The node's own edges against every other node: [neighbour, other node, place].
        offsets = centres - centres[ties.neighbours, None]
        beside = offsets @ _TURN @ spokes
        ahead = offsets @ spokes
        lengths = (spokes * spokes).sum(axis=1, keepdims=True)
        aside = np.abs(beside)
        fanned = (aside < _NARROWEST_ANGLE * ahead) & ties.siblings
        own_hits = (aside < self._padded @ np.abs(spokes)) & (ahead > 0) & (ahead < lengths)
        # Every other edge against the node: [edge, place].
        starts = centres[ties.tails]
        chords = centres[ties.heads] - starts
        normals = chords @ _TURN
        levels = (normals * starts).sum(axis=1, keepdims=True)
        off_chord = normals @ spots - levels
        on_chord = chords @ spots - (chords * starts).sum(axis=1, keepdims=True)
        other_hits = np.abs(off_chord) < (np.abs(chords) @ self._padded[node])[:, None]
        other_hits &= (on_chord > 0) & (on_chord < (chords * chords).sum(axis=1, keepdims=True))
        # Two edges cross if each has the other's ends on opposite sides: [neighbour, edge, place].
        left = beside > 0
        crossed = left.take(ties.tails, axis=1) ^ left.take(ties.heads, axis=1)
        crossed &= (off_chord > 0) ^ (normals @ centres[ties.neighbours].T > levels).T[:, :, None]
        crossed &= ties.apart
        return _count(crossed) + _NARROW * _count(fanned), _count(own_hits) + _count(other_hits)

    def _overlaps(self, node: int, spots: Floats, centres: Floats) -> Floats:
        reach = self._halves + (self._halves[node] + np.float32(NODE_GAP))
        reach[self._ties(node).neighbours] += ARROW_ROOM - NODE_GAP
        near = np.abs(spots - centres[:, :, None]) < reach[:, :, None]
        return _count(near[:, 0] & near[:, 1])

    def _shape_of_edges(self, ties: _Ties, spokes: Floats) -> Floats:
        along, across = spokes[:, 0], spokes[:, 1]
        length = np.sqrt(along * along + across * across) + 1
        stretch = length / self._spacing
        cost = _LENGTH * stretch * np.sqrt(stretch) + np.float32(_SLANT) * (across != 0)
        cost += _SIDEWAYS * np.square(np.square(across * ties.senses / length))
        if self._among_fixed:  # Otherwise the lattice rules this out.
            cost += np.float32(_BACKWARDS) * (along * ties.senses < 0)
        return ties.weights @ cost

    def _textbook_style(self, node: int, spots: Floats, centres: Floats, spokes: Floats) -> Floats:
        """Causes stand above the line and effects below it, between its ends, and edges are of like length."""
        ties = self._ties(node)
        along, across = spokes[:, 0], spokes[:, 1]
        descent = across * ties.senses
        level = (across == 0) & (ties.senses != 0)
        cost = _BACKWARDS * ((descent < 0) | (level & (along * ties.senses < 0)))
        cost += 0.4 * (level & (spots[1] != 0))
        cost = np.where(ties.causal, 0, cost)
        cost += 0.4 * ((descent != 0) & (np.abs(across) < 0.55 * np.abs(along)))
        cost += 0.3 * np.square(np.hypot(along, across) / self._spacing - 1.1)
        cost += _SLANT * ((along != 0) & (across != 0))
        # Wherever the node goes, how far the nodes off the line would stick out beyond its ends.
        xs, ys = np.repeat(centres.T[:, :, None], spots.shape[1], axis=2)
        xs[node], ys[node] = spots
        exposure, outcome = self._ends
        overhang = np.maximum(xs[exposure] - xs, xs - xs[outcome]).clip(0) * (ys != 0)
        # With an odd number of steps between the ends, no column is half way.
        lopsided = np.round((xs[outcome] - xs[exposure]) / self._pitch) % 2
        return (
            cost.sum(axis=0)
            + 0.8 * overhang.sum(axis=0) / self._spacing
            + 0.6 * lopsided
            + 0.02 * (spots[1] > 0)
        )

    def _place(self, node: int, spots: Floats, centres: Floats) -> Floats:
        distance = np.abs(spots)
        outside = np.maximum(distance - self._limits[node, :, None], 0)
        cost = (_OUTSIDE * outside + _GRAVITY / self._spacing * distance).sum(axis=0)
        if node in self._causal:
            cost += _OFF_THE_LINE * (distance[1] / self._spacing + (distance[1] > 0))
        if node in self._ends:
            other = sum(self._ends) - node
            gap = np.abs(spots[0] - centres[other, 0]) - self._halves[node, 0] - self._halves[other, 0]
            cost += _CRAMPED * np.maximum(1 - gap / _QUESTION_ROOM, 0)
        if len(twins := self._ties(node).twins):
            cost += min(_OUT_OF_LINE * len(twins), 2.0) * (spots[0] != centres[twins, :1]).mean(axis=0)
        return cost

    def _grouping(self, node: int, spots: Floats, centres: Floats) -> tuple[Floats, Floats]:
        """How many times each place puts a stranger in a group's box, and the girth of the node's own group."""
        lows, highs = centres - self._halves, centres + self._halves
        low, high = spots - self._halves[node, :, None], spots + self._halves[node, :, None]
        own = self._group_of.get(node)
        strangers = np.full(len(centres), own is not None)
        boxes = []
        for number, members in enumerate(self._groups):
            strangers[members] = False
            corners = np.fmin.reduce(lows[members]), np.fmax.reduce(highs[members])
            if number == own:
                low = np.fmin(low, corners[0][:, None]) - GROUP_PADDING
                high = np.fmax(high, corners[1][:, None]) + GROUP_PADDING
            else:
                boxes.append((corners[0] - GROUP_PADDING, corners[1] + GROUP_PADDING))
        other_lows = np.vstack([lows[strangers], *(box[0] for box in boxes)])
        other_highs = np.vstack([highs[strangers], *(box[1] for box in boxes)])
        depth = np.minimum(high - other_lows[:, :, None], other_highs[:, :, None] - low).min(axis=1)
        # A deeper trespass costs more, so that a group that is caught in another can work its way out.
        trespasses = np.where(depth > 0, 0.5 + depth / self._spacing, 0).sum(axis=0)
        return trespasses, (high - low).sum(axis=0)


def _count(flags: NDArray[np.bool_]) -> Floats:
    """For each place, which is the last axis."""
    rows = flags.view(np.uint8).reshape(-1, flags.shape[-1])
    return rows.sum(axis=0, dtype=np.uint16).astype(np.float32)
