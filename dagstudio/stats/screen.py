"""A first look at each of many tests, from sums of products that the tests share."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import special
from scipy.linalg import lapack

from dagstudio.stats.dependence import Dependence, Products, over_aspects
from dagstudio.stats.scores import Aspect, Scored
from dagstudio.tables.table import Floats

Lines = NDArray[np.float32]
Block = tuple[int, bool]  # a variable's place, and whether it is given

_MOST_LEVELS = 30
_ROWS_A_TERM = 20
_CLEAR = 1e-3  # With less of a term's variance left than this, single precision will not do.
_ONES: Block = (-1, True)


class Screen:
    """The additive fit, with every product of residuals taken to vary alike. A row is read once for each pair."""

    def __init__(self, scored: Callable[[int], Scored], rows: int) -> None:
        self._scored, self._rows = scored, rows
        self._aspects: dict[int, list[Aspect]] = {}
        self._kept_lines: dict[Block, Lines] = {}
        self._kept_sums: dict[tuple[Block, Block], Lines] = {}

    def _lines(self, block: Block) -> Lines:
        if block not in self._kept_lines:
            self._kept_lines[block] = self._lines_of(block)
        return self._kept_lines[block]

    def _sums(self, one: Block, other: Block) -> Lines:
        if (one, other) not in self._kept_sums:
            sums = self._lines(one) @ self._lines(other).T
            self._kept_sums[one, other], self._kept_sums[other, one] = sums, sums.T
        return self._kept_sums[one, other]

    def _lines_of(self, block: Block) -> Lines:
        if block == _ONES:
            return np.ones((1, self._rows), np.float32)
        place, is_given = block
        scored = self._scored(place)
        if scored.unordered and scored.levels > _MOST_LEVELS:
            return np.empty((0, self._rows), np.float32)
        lines = scored.smooth if is_given else np.vstack([aspect.values for aspect in scored.aspects])
        lines = lines - lines.mean(axis=1, keepdims=True)
        if not is_given:
            # Their values are in the lines, in half the room.
            self._aspects[place] = [
                one._replace(values=np.empty((len(one.values), 0))) for one in scored.aspects
            ]
            return lines.astype(np.float32)
        sizes, directions = np.linalg.eigh(lines @ lines.T / self._rows)
        kept = sizes > 1e-9
        return np.asarray((directions[:, kept] / np.sqrt(sizes[kept])).T @ lines, np.float32)

    def _gram(self, blocks: Sequence[Block], present: NDArray[np.bool_] | None) -> Floats:
        def over(rows: NDArray[np.bool_]) -> Floats:
            places = np.flatnonzero(rows)
            lines = np.vstack([self._lines(block).take(places, axis=1) for block in blocks])
            return np.asarray(lines @ lines.T, float)

        if present is not None and 2 * np.count_nonzero(present) < self._rows:
            return over(present)
        strips = [np.concatenate([self._sums(one, other) for other in blocks], 1) for one in blocks]
        gram: Floats = np.concatenate(strips, dtype=float)
        return gram if present is None else gram - over(~present)

    def look(
        self, a: int, b: int, given: Sequence[int], present: NDArray[np.bool_] | None
    ) -> tuple[Dependence, float] | None:
        """What it finds, and the least p-value that unequal variances could make of that. None if it cannot tell."""
        blocks = [_ONES, *((place, True) for place in given), (a, False), (b, False)]
        sizes = [len(self._lines(block)) for block in blocks]
        count = self._rows if present is None else int(np.count_nonzero(present))
        if not all(sizes) or count < _ROWS_A_TERM * sum(sizes):
            return None
        gram, terms, split = self._gram(blocks, present), sum(sizes[:-2]), sizes[-2]
        factor, failed = lapack.dpotrf(gram[:terms, :terms], lower=True)
        if failed or factor.diagonal().min() ** 2 < _CLEAR * count:
            return None
        explained = lapack.dtrtrs(factor, gram[:terms, terms:], lower=True)[0]
        sums = gram[terms:, terms:] - explained.T @ explained
        if np.any(sums.diagonal() <= _CLEAR * np.maximum(gram.diagonal()[terms:], 1)):
            return None
        spreads = np.sqrt(sums.diagonal())
        correlations, free = sums / np.outer(spreads, spreads), count - terms
        z = np.abs(correlations[:split, split:]) * np.sqrt(free)

        def found(z: Floats) -> Dependence:
            products = Products(np.clip(2 * special.ndtr(-z), 1e-300, 1), correlations, free)
            return over_aspects((self._aspects[a], self._aspects[b]), products, np.ones(len(sums), bool))

        # The full test never takes a product's variance to be under half of what it is here.
        return found(z), found(z * np.sqrt(2)).p_value
