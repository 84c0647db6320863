"""The terms that smooth learners are built from. Each set is fixed on a sample, and then applies to any rows."""

from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement

import numpy as np
from scipy import special

from dagstudio.stats.design import Basis
from dagstudio.stats.dose_curve import Curve
from dagstudio.tables.table import Column, Floats

FREE = 0.0  # the penalty of a term that is never shrunk
_MAX_CODES = 60  # Whole numbers with more values than this are taken as quantities only.
_TERMS_ON_TRUST = 30
_MAX_TERMS = 150
_CLEAR = 3.0  # standard deviations above what chance would explain
_SKEWED = 1.0
_KEPT_CELLS = 500_000


class Terms:
    """Some columns of a design, from a matrix of inputs. `penalty` says how hard they are shrunk, beside others."""

    def __init__(self, function: Callable[[Floats], Floats], penalty: float) -> None:
        self.function, self.penalty = function, penalty
        self._last: tuple[Floats, Floats] | None = None

    def of(self, inputs: Floats) -> Floats:
        """Learners share their terms and are asked about the same rows in turn, so the last answer is kept."""
        if self._last is not None and self._last[0] is inputs:
            return self._last[1]
        columns = self.function(inputs)
        self._last = (inputs, columns) if inputs.size <= _KEPT_CELLS else None
        return columns


def design_of(terms: Sequence[Terms], inputs: Floats) -> tuple[Floats, Floats]:
    """An intercept and the terms, with the penalty of each column."""
    blocks = [one.of(inputs) for one in terms]
    penalties = np.repeat([FREE, *(one.penalty for one in terms)], [1, *(block.shape[1] for block in blocks)])
    return np.concatenate([np.ones((len(inputs), 1)), *blocks], axis=1), penalties


def promising(groups: Sequence[list[Terms]], inputs: Floats, residuals: Floats) -> list[Terms]:
    """The groups that explain most of the residuals: a few on trust, and more only if they clearly do.

    A fit's time grows with the square of its terms, and in wide data most curves are not needed.
    """
    residuals = (residuals - residuals.mean()) / (residuals.std() or 1.0)
    ranked = []
    for group in filter(None, groups):
        block = np.hstack([one.of(inputs) for one in group], dtype=float)
        if not block.shape[1]:
            continue
        block -= block.mean(0)
        width, products = block.shape[1], residuals @ block
        explained = products @ np.linalg.solve(block.T @ block + 1e-3 * np.eye(width), products)
        ranked.append(((explained - width) / np.sqrt(2 * width), width, group))
    chosen, total = [], 0
    for evidence, width, group in sorted(ranked, key=lambda entry: -entry[0]):
        if total + width <= (_MAX_TERMS if evidence > _CLEAR else _TERMS_ON_TRUST):
            chosen += group
            total += width
    return chosen


def _quantiles(values: Floats, shares: Floats) -> Floats:
    """For a hundred shares, one sort is several times quicker than numpy's selection."""
    return np.interp(shares * (len(values) - 1), np.arange(len(values)), np.sort(values))


class Input:
    """One variable, at its place in the matrix of inputs."""

    def __init__(self, column: Column, place: int) -> None:
        self.column, self.place = column, place
        self.is_quantity = not column.is_factor and len(column.levels) > 2
        self.is_skewed = False
        self._basis = Basis.of(column)
        if not self.is_quantity:
            self._shares = np.bincount(column.codes)[1:] / len(column.values) if column.is_factor else 0.0
        else:
            shares = np.linspace(0.002, 0.998, 100)
            self._quantiles, ties = np.unique(_quantiles(column.values, shares), return_inverse=True)
            self._ranks = np.bincount(ties, shares) / np.bincount(ties)
            scores = self._basis(column.values)
            self.is_skewed = abs(float(np.mean(scores * scores * scores))) > _SKEWED

    def plain(self, inputs: Floats) -> Floats:
        """In standard deviations, or as an indicator for each level but the first."""
        return self._basis(inputs[:, self.place])

    def tamed(self, inputs: Floats) -> Floats:
        """A skewed quantity as normal scores, so that a few rows do not decide its products."""
        if self.is_skewed:
            return np.asarray(special.ndtri(self._rank(inputs)))
        plain = self.plain(inputs)
        return plain if self.is_quantity else plain - self._shares

    def _rank(self, inputs: Floats) -> Floats:
        return np.interp(inputs[:, self.place], self._quantiles, self._ranks)[:, None]

    def _waves(self, inputs: Floats) -> Floats:
        """Cosines of the rank. Quicker ones are smaller, so that one penalty shrinks them more, as a spline's does."""
        orders = np.arange(1, min(9, len(self._quantiles)))
        return np.cos((np.pi * self._rank(inputs) * orders).astype(np.float32)) / orders

    def _square(self, inputs: Floats) -> Floats:
        return self.tamed(inputs) ** 2 / 2

    def _codes(self, inputs: Floats) -> Floats:
        return np.asarray(inputs[:, [self.place]] == self.column.levels, float)

    def line(self) -> Terms:
        return Terms(self.plain, 0.01 if self._basis.terms == 1 else 0.1)

    def curves(self) -> list[Terms]:
        if not self.is_quantity:
            return []
        found = [Terms(self._waves, 1), Terms(self._square, 1)]
        if self.is_skewed:
            found.append(Terms(self.tamed, 0.1))
        return found

    def codes(self) -> list[Terms]:
        """Whole numbers may name centres or regions, whose order means nothing."""
        levels = self.column.levels
        few = len(levels) <= min(_MAX_CODES, len(self.column.values) / 10)
        return [Terms(self._codes, 1)] if self.is_quantity and few and not np.any(levels % 1) else []


class Exposure(Input):
    """Its own effect is never shrunk, and as a dose its curve has a slope everywhere."""

    def line(self) -> Terms:
        return Terms(self.plain, FREE)

    def tamed(self, inputs: Floats) -> Floats:
        return self.plain(inputs) if not self.column.is_factor else super().tamed(inputs)

    def bent(self, curve: Curve) -> list[Terms]:
        if not self.is_quantity:
            return []
        return [Terms(lambda inputs: curve(inputs[:, self.place])[:, 1:], 0.3)]

    def crossed(self, other: Input) -> list[Terms]:
        """What lets its effect differ with the other."""
        if self._basis.terms * other._basis.terms > _MAX_TERMS:
            return []
        return [Terms(lambda inputs: products(self.tamed(inputs), other.tamed(inputs)), 3)]


def products(left: Floats, right: Floats) -> Floats:
    return (left[:, :, None] * right[:, None, :]).reshape(len(left), -1)


def surface(chosen: Sequence[Input]) -> list[Terms]:
    """Products of two or three of these variables. One with many levels is left to the trees."""
    narrow = [one for one in chosen if one.is_quantity or len(one.column.levels) <= 4]

    def of_degree(degree: int, penalty: float) -> list[Terms]:
        groups = [
            group
            for group in combinations_with_replacement(narrow, degree)
            if len(set(group)) > 1 and all(one.is_quantity or group.count(one) == 1 for one in group)
        ]

        def columns(inputs: Floats) -> Floats:
            tamed = {one: one.tamed(inputs) for one in narrow}
            blocks = []
            for first, *others in groups:
                block = tamed[first]
                for other in others:
                    block = products(block, tamed[other])
                blocks.append(block)
            return np.hstack(blocks)

        return [Terms(columns, penalty)] if groups else []

    return [*of_degree(2, 1), *of_degree(3, 10)]
