"""Rough drawings for a search to start from, by stress majorisation (Gansner, Koren and North 2004).

Moving one node at a time cannot undo a large tangle, but springs can. Points are complex numbers here: along the
flow, plus i times across it.
"""

import numpy as np

from dagstudio.drawing.layout.curves import Points
from dagstudio.drawing.layout.layers import Floats, Integers
from dagstudio.drawing.layout.order import Order

_STEPS = 40
_PROGRESS = 0.6  # that an arrow should make along the flow, in lengths of a short edge
_SEED = 0


def sketches(pairs: Integers, order: Order, ends: tuple[int, int] | None) -> Points:
    """A row for each of several drawings, with the least tangled first."""
    size = len(order.stage)
    count = max(1, min(16, 30_000 // size**2))
    wanted = _distances(pairs, size)
    weights = (1 - np.eye(size, dtype=np.float32)) / np.maximum(wanted, 1) ** 2
    weights /= weights.sum(axis=1, keepdims=True).clip(1e-9)
    pull = weights * wanted
    arrows = np.array([(tail, head) for head in range(size) for tail in order.before[head]], int).reshape(
        -1, 2
    )
    incidence = np.eye(size, dtype=np.float32)[arrows[:, 1]] - np.eye(size, dtype=np.float32)[arrows[:, 0]]
    yielding = incidence / np.sqrt(np.abs(incidence).sum(axis=0).clip(1))
    rng = np.random.default_rng(_SEED)
    along, across = rng.normal(size=(2, count, size)).astype(np.float32)
    along += 4 * np.array(order.shares(), np.float32)
    for _ in range(_STEPS):
        apart = along[:, :, None] - along[:, None], across[:, :, None] - across[:, None]
        push = pull / np.sqrt(apart[0] ** 2 + apart[1] ** 2 + 1e-6)
        along = along @ weights.T + (push * apart[0]).sum(axis=2)
        across = across @ weights.T + (push * apart[1]).sum(axis=2)
        for _ in range(3):
            along += 0.35 * (_PROGRESS - along @ incidence.T).clip(0, 2) @ yielding
        if ends:
            across[:, ends] = across.mean(axis=1, keepdims=True)
    drawings = along + 1j * across
    return drawings[np.argsort([_crossings(drawing, pairs) for drawing in drawings], kind="stable")]


def _distances(pairs: Integers, size: int) -> Floats:
    """Along the shortest paths. The edges of a hub are longer, as its neighbours need room."""
    degrees = np.bincount(pairs.ravel(), minlength=size)
    distances = np.full((size, size), np.inf, np.float32)
    lengths = np.maximum(1, degrees[pairs].max(axis=1) / 4) ** 0.5
    distances[pairs[:, 0], pairs[:, 1]] = distances[pairs[:, 1], pairs[:, 0]] = lengths
    np.fill_diagonal(distances, 0)
    for via in range(size):
        np.minimum(distances, distances[:, via, None] + distances[via], out=distances)
    return np.minimum(distances, distances[np.isfinite(distances)].max() + 1)


def _crossings(drawing: Points, pairs: Integers) -> int:
    tails, heads = pairs.T
    chords = (drawing[heads] - drawing[tails])[:, None]
    sides = ((drawing - drawing[tails, None]) * chords.conj()).imag
    sides[np.arange(len(pairs)), heads] = 0  # whatever rounding says
    parted = sides[:, tails] * sides[:, heads] < 0
    return int((parted & parted.T).sum()) // 2
