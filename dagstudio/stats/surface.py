"""Least squares that grows curves and interactions until its residuals show no pattern."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations
from math import prod

import numpy as np
from scipy.linalg import cho_solve, lapack

from dagstudio.stats.scores import Scored, hats, knots_of
from dagstudio.tables.table import Floats, Indices

_MAX_TERMS = 500
_ROUNDS = 6
_GRIDS_A_ROUND = 3
_EVIDENCE = 2.5  # standard deviations of a chi-square statistic

Grid = tuple[tuple[int, int], ...]  # variables, by their places, each with its number of pieces


class Surface:
    """A projection onto some terms. Arrays have a line for each term or target, and a column for each row."""

    def __init__(self, blocks: Sequence[Floats], gram: Floats) -> None:
        """The terms stay in blocks, as copying them together would cost as much as the fit."""
        self._blocks, self._gram = blocks, gram
        scale = np.sqrt(np.maximum(np.diag(self._gram), 1e-300))
        # Pivoting passes over the terms that add nothing.
        factor, order, rank, _ = lapack.dpstrf(self._gram / np.outer(scale, scale), tol=1e-9)
        self.rank: int = rank
        self._kept = order[:rank] - 1
        self._factor = factor[:rank, :rank] * scale[self._kept]

    def _moments(self, lines: Floats) -> Floats:
        return np.vstack([block @ lines.T for block in self._blocks])

    def extended(self, terms: Floats) -> "Surface":
        crossed = self._moments(terms)
        gram = np.block([[self._gram, crossed], [crossed.T, terms @ terms.T]])
        return Surface([*self._blocks, terms], gram)

    def _solved(self, targets: Floats) -> tuple[Floats, Floats]:
        moments = self._moments(targets)
        coefficients = np.zeros_like(moments)
        coefficients[self._kept] = cho_solve((self._factor, False), moments[self._kept], check_finite=False)
        return moments, coefficients

    def fitted(self, targets: Floats) -> Floats:
        starts = np.cumsum([len(block) for block in self._blocks[:-1]], dtype=int)
        parts = zip(np.split(self._solved(targets)[1], starts), self._blocks, strict=True)
        return reduce(np.add, (coefficients.T @ block for coefficients, block in parts))

    def shared(self, targets: Floats) -> Floats:
        """The inner products of the targets' fitted values."""
        moments, coefficients = self._solved(targets)
        return moments.T @ coefficients


def additive(given: Sequence[Scored], rows: Indices | slice, count: int) -> Surface:
    """A gentle curve in each variable, or less where `count` rows cannot bear that."""
    each = max(1, count // (6 * max(len(given), 1)))
    curves = (one.smooth[: None if one.unordered else each, rows] for one in given)
    terms = np.vstack([np.ones((1, count)), *curves])
    return Surface([terms], terms @ terms.T)


def grown(surface: Surface, given: Sequence[Scored], rows: Indices | slice, targets: Floats) -> Surface:
    """With the grids over which the targets' residuals differ by more than chance."""
    count = targets.shape[1]
    limit = min(count // 3, _MAX_TERMS)
    grids = [grid for grid in dict.fromkeys(_grids(given)) if _size(grid) <= limit]
    cells = {grid: _cells(grid, given)[rows] for grid in grids}
    best = _bent(surface, targets, len(given))
    for _ in range(_ROUNDS):
        residuals = targets - best.fitted(targets)
        residuals /= np.maximum(residuals.std(axis=1, keepdims=True), 1e-6)
        gains = {grid: _gain(own, residuals) for grid, own in cells.items()}
        chosen: list[Grid] = []
        for grid in sorted(gains, key=lambda grid: -gains[grid]):
            room = limit - surface.rank - sum(map(_size, chosen))
            if gains[grid] > _EVIDENCE and _size(grid) <= room and len(chosen) < _GRIDS_A_ROUND:
                chosen.append(grid)
                del cells[grid]
        if not chosen:
            break
        surface = surface.extended(np.vstack([_terms(grid, given, rows) for grid in chosen]))
        best = _bent(surface, targets, len(given))
    return best


def _bent(surface: Surface, targets: Floats, variables: int) -> Surface:
    """With curves of the fitted values, as a rank, a count or a risk is a curve of the sum of its causes."""
    if variables < 2:
        return surface
    count, curves = targets.shape[1], []
    fits = surface.fitted(targets[:2]).round(9)  # Rounding errors would be taken for distinct knots.
    for fit, target in zip(fits, targets, strict=False):
        # The less noise there is, the more a small error in the curve shows.
        clarity = fit.std() / max((target - fit).std(), 1e-6)
        knots = int(np.clip(count**0.25 * max(clarity, 0.7), 3, np.clip(count / 15, 3, 40)))
        curves.append(hats(fit, knots_of(np.sort(fit), knots)))
    return surface.extended(np.vstack(curves))


def _grids(given: Sequence[Scored]) -> Iterator[Grid]:
    def grid(places: Sequence[int], pieces: int) -> Grid:
        return tuple((place, given[place].size(pieces)) for place in places)

    places = range(len(given))
    for place, one in enumerate(given):
        yield from (grid([place], pieces) for pieces in (12, 40, 120))
        if one.may_be_codes:
            yield ((place, one.levels),)
    for pair in combinations(places, 2):
        yield from (grid(pair, pieces) for pieces in (2, 4, 8, 14)[: 4 if len(given) < 4 else 3])
        for coded, other in (pair, pair[::-1]):
            if given[coded].may_be_codes:
                yield tuple(sorted([(coded, given[coded].levels), *grid([other], 2)]))
    if len(given) <= 6:
        for triple in combinations(places, 3):
            yield from (grid(triple, pieces) for pieces in (2, 4))
    if len(given) > 3:
        yield from (grid(places, pieces) for pieces in (2, 3))


def _size(grid: Grid) -> int:
    return prod(pieces for _, pieces in grid)


def _cells(grid: Grid, given: Sequence[Scored]) -> Indices:
    cells = given[grid[0][0]].cells(grid[0][1])
    for place, pieces in grid[1:]:
        cells = cells * pieces + given[place].cells(pieces)
    return cells


def _gain(cells: Indices, residuals: Floats) -> float:
    """How far the cells' means are from zero, for the target in which they are farthest."""
    counts = np.bincount(cells)
    sizes, freedom = np.maximum(counts, 1), max(int(np.count_nonzero(counts)) - 1, 1)
    statistic = max(float(np.bincount(cells, line) ** 2 @ (1 / sizes)) for line in residuals)
    return float((statistic - freedom) / np.sqrt(2 * freedom))


def _terms(grid: Grid, given: Sequence[Scored], rows: Indices | slice) -> Floats:
    terms, *others = (given[place].pieces(pieces, rows) for place, pieces in grid)
    for other in others:
        terms = (terms[:, None] * other).reshape(-1, terms.shape[1])
    return terms
