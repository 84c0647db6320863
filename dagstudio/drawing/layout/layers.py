"""Layouts in near-linear time, for diagrams too large to search, and as the start of a search.

As everywhere in this package, arrays hold (along the flow, across it).
"""

import math
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from dagstudio.drawing.layout.order import Order
from dagstudio.drawing.layout.problem import GROUP_PADDING, Problem

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]

_LAYER_GAP, _NODE_GAP = 90.0, 34.0
_SMOOTHINGS, _SWEEPS = 120, 24


def in_layers(problem: Problem, order: Order, sizes: Floats, box: Floats) -> Floats:
    """Each node is drawn towards its neighbours within its layer. A group has a band of its own."""
    cell = sizes.mean(axis=0) + np.array([_LAYER_GAP, _NODE_GAP])
    fitting = math.sqrt(len(sizes) * cell[0] * box[1] / (cell[1] * box[0]))
    layer = _layers(order, longest=math.ceil(2 * fitting))
    band = np.zeros(len(sizes), int)
    for number, members in enumerate(problem.groups, 1):
        band[list(members)] = number
    pairs = np.array([link[:2] for link in problem.links], int).reshape(-1, 2)
    breadths = sizes[:, 1] + _NODE_GAP
    rows = band * (layer.max() + 1) + layer
    across = _untangled(pairs, len(sizes), np.random.default_rng(0)) * np.bincount(rows, breadths).max()
    for _ in range(_SWEEPS):
        across = _packed(_drawn_to_neighbours(across, pairs), rows, breadths)
    if problem.ends and band[problem.ends[0]] == band[problem.ends[1]]:
        exposure, outcome = problem.ends
        across[rows == rows[outcome]] += across[exposure] - across[outcome]
    edge = 0.0
    for number in np.unique(band):
        inside = band == number
        across[inside] += edge - (across - breadths / 2)[inside].min()
        edge = (across + breadths / 2)[inside].max() + 2 * GROUP_PADDING
    depths = np.zeros(layer.max() + 1)
    np.maximum.at(depths, layer, sizes[:, 0])
    # A broad drawing gets wider gaps, or its edges would run almost along the layers.
    gap = max(_LAYER_GAP, (edge * box[0] / box[1] - depths.sum()) / len(depths))
    along = np.cumsum(depths + gap) - depths / 2
    # A long one is spread across, which costs no size and leaves its edges more room.
    spread = np.clip(along[-1] * box[1] / (box[0] * edge), 1, 3)
    return np.column_stack([along[layer], across * spread])


def on_a_ring(order: Order, sizes: Floats) -> Floats:
    """For a graph so dense that only chords miss the nodes. The flow runs down both sides at once."""
    sequence = np.array(order.sequence)
    places = np.arange(len(sequence))
    angles = math.pi * places / (len(sequence) - 1)
    radius = len(sequence) * (np.hypot(*sizes.T).max() + _LAYER_GAP) / math.tau
    centres = np.zeros_like(sizes)
    centres[sequence, 0] = -radius * np.cos(angles)
    centres[sequence, 1] = radius * np.sin(angles) * np.where(places % 2, -1, 1)
    return centres


def _untangled(pairs: Integers, count: int, rng: np.random.Generator) -> Floats:
    """Evenly spread places between 0 and 1, in which neighbours are close."""
    places: Floats = rng.random(count)
    for step in range(1, min(_SMOOTHINGS, count) + 1):
        places = _drawn_to_neighbours(places, pairs)
        if step % 10 == 0:
            places = evenly_spread(places)
    return evenly_spread(places)


def evenly_spread(places: Floats) -> Floats:
    return (places.argsort(kind="stable").argsort() + 0.5) / len(places)


def _drawn_to_neighbours(places: Floats, pairs: Integers) -> Floats:
    ends, others = pairs.ravel(), pairs[:, ::-1].ravel()
    total = np.bincount(ends, places[others], len(places)) + places
    return total / (np.bincount(ends, minlength=len(places)) + 1)


def _layers(order: Order, longest: int) -> Integers:
    """As early as its causes allow, unless that layer is full; then later, if that shortens its arrows."""
    layer = [0] * len(order.stage)
    filled: Counter[int] = Counter()
    first_of_stage: dict[int, int] = {}
    depth = order.depths()[0]
    sequence = sorted(order.sequence, key=lambda node: (order.stage[node], depth[node]))
    for node in sequence:
        if order.stage[node] not in first_of_stage:
            first_of_stage[order.stage[node]] = max(filled, default=-1) + 1
        layer[node] = max([first_of_stage[order.stage[node]], *(layer[o] + 1 for o in order.before[node])])
        while filled[layer[node]] >= longest:
            layer[node] += 1
        filled[layer[node]] += 1
    for node in reversed(sequence):
        if len(order.after[node]) > len(order.before[node]):
            next_stage = first_of_stage.get(order.stage[node] + 1, len(layer))
            latest = min(next_stage, *(layer[other] for other in order.after[node])) - 1
            if filled[latest] < longest:
                filled[layer[node]] -= 1
                filled[latest] += 1
                layer[node] = latest
    return np.unique(layer, return_inverse=True)[1]


def _packed(wanted: Floats, rows: Integers, breadths: Floats) -> Floats:
    """Places near those wanted, in the same order, at which the nodes of a row do not overlap."""
    sequence = np.lexsort((wanted, rows))
    tight = np.cumsum(breadths[sequence]) - breadths[sequence] / 2
    slack = wanted[sequence] - tight
    # Lifting each row above the last lets one running maximum serve them all.
    lift = rows[sequence] * (np.ptp(slack) + 1)
    pushed_on = np.maximum.accumulate(slack + lift)
    pushed_back = np.minimum.accumulate((slack + lift)[::-1])[::-1]
    places = np.empty_like(wanted)
    places[sequence] = (pushed_on + pushed_back) / 2 - lift + tight
    return places
