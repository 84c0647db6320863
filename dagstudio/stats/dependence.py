"""What two variables share once a flexible fit has taken out the others.

This is the generalised covariance measure (Shah and Peters 2020), of several aspects of each variable.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from dagstudio.stats.scores import Aspect, Scored
from dagstudio.stats.surface import Surface, additive, grown
from dagstudio.tables.table import Floats, Indices

_SPARE_ROWS = 8
_NOTHING_LEFT = 1e-7  # of a feature's variance
_ENOUGH_PRODUCTS = 20  # A variance that rests on fewer rows than this is not to be trusted.

Sides = tuple[Sequence[Aspect], Sequence[Aspect]]


class Dependence(NamedTuple):
    """`p_value` is of all the aspects together. The rest is about the pair of aspects that says most."""

    p_value: float
    aspects: tuple[str, str]
    correlation: float | None  # None where levels are compared, which gives no sign
    statistic: float
    freedom: float
    free_rows: int


class TooFewRows(Exception):
    pass


class Determined(Exception):
    """Its argument is 0 or 1: which of the pair the others leave nothing of."""


def dependence(
    pair: tuple[Scored, Scored], given: Sequence[Scored], rows: Indices | slice, thorough: bool
) -> Dependence:
    """Unless `thorough`, the fit is additive: quick, but it takes a shared interaction for a dependence."""
    aspects = [*pair[0].aspects, *pair[1].aspects]
    features = np.vstack([aspect.values[:, rows] for aspect in aspects])
    features -= features.mean(axis=1, keepdims=True)
    count = features.shape[1]
    features /= np.maximum(np.sqrt(_squares(features) / count), 1e-9)[:, None]
    spans = _both_spans((pair[0].aspects, pair[1].aspects))
    surface = additive(given, rows, count)
    if thorough and given:
        surface = grown(surface, given, rows, features[_guides(pair, spans)])
    if count - surface.rank < _SPARE_ROWS:
        raise TooFewRows
    residuals = features - surface.fitted(features)
    left = _squares(residuals) > _NOTHING_LEFT * count
    for side in (0, 1):
        if not left[spans[side][0]].any():
            raise Determined(side)
    products = _products(residuals, spans[1][0][0], surface)
    return over_aspects((pair[0].aspects, pair[1].aspects), products, left)


def over_aspects(pair: Sides, products: "Products", left: NDArray[np.bool_]) -> Dependence:
    """`left` marks the features that the fit has left something of."""
    spans = _both_spans(pair)
    found, weights = [], []
    for one, own in zip(pair[0], spans[0], strict=True):
        for other, others in zip(pair[1], spans[1], strict=True):
            if left[own].any() and left[others].any():
                found.append(products.between(own[left[own]], others[left[others]], (one.name, other.name)))
                weights.append(one.weight * other.weight)
    return _combined(found, np.array(weights) / sum(weights))


def _squares(lines: Floats) -> Floats:
    sums: Floats = np.einsum("ij,ij->i", lines, lines)
    return sums


def _both_spans(pair: Sides) -> list[list[Indices]]:
    """For each variable, the lines that each of its aspects takes up."""
    spans: list[list[Indices]] = [[], []]
    start = 0
    for own, aspects in zip(spans, pair, strict=True):
        for aspect in aspects:
            own.append(np.arange(start, start := start + len(aspect.values)))
    return spans


def _guides(pair: tuple[Scored, Scored], spans: list[list[Indices]]) -> list[int]:
    """The features whose residuals choose the terms, starting with the chief one of each variable."""
    lines = [
        np.concatenate(own)[: 4 if one.unordered else 2].tolist()
        for one, own in zip(pair, spans, strict=True)
    ]
    return [lines[0][0], lines[1][0], *lines[0][1:], *lines[1][1:]]


class Products(NamedTuple):
    """Tests of the sum of products of each residual of one variable with each of the other."""

    p_values: Floats
    correlations: Floats  # among all the residuals, the first variable's first
    free: int

    def between(self, own: Indices, others: Indices, aspects: tuple[str, str]) -> Dependence:
        p_values = self.p_values[own[:, None], others - len(self.p_values)]
        statistic = float((special.ndtri(p_values / 2) ** 2).sum())
        if p_values.size == 1:
            correlation = float(self.correlations[own[0], others[0]])
            return Dependence(p_values.item(), aspects, correlation, statistic, 1, self.free)
        # Satterthwaite's approximation, as the levels of one variable are correlated.
        first, second = ((self.correlations[np.ix_(lines, lines)] ** 2).sum() for lines in (own, others))
        scale = float(first * second) / p_values.size
        statistic, freedom = statistic / scale, p_values.size / scale
        p_value = float(special.chdtrc(freedom, statistic))
        return Dependence(p_value, aspects, None, statistic, freedom, self.free)


def _products(residuals: Floats, split: int, surface: Surface) -> Products:
    count, block = residuals.shape[1], np.s_[:split, split:]
    free = count - surface.rank
    sums = residuals @ residuals.T
    sizes = np.sqrt(np.maximum(np.diag(sums), 1e-100))
    squares = residuals * residuals
    fourths = squares * squares
    # Under independence the moments of a product are the products of the moments, given the others.
    # Fitting those, unlike summing the products seen, also works when two rare events never meet.
    variance = np.maximum(surface.shared(squares), np.outer(sizes, sizes) ** 2 / (2 * count))[block]
    seen = squares[:split] @ squares[split:].T
    trusted = seen**2 > _ENOUGH_PRODUCTS * (fourths[:split] @ fourths[split:].T)
    variance = np.where(trusted, np.maximum(variance, seen), variance)
    skew = surface.shared(squares * residuals)[block] / variance**1.5
    z = sums[block] / np.sqrt(variance * count / free)
    p_values = np.clip(2 * _tail(np.abs(z), skew * np.sign(z)), 1e-300, 1)
    return Products(p_values, sums / np.outer(sizes, sizes), free)


def _tail(z: Floats, skew: Floats) -> Floats:
    """A gamma tail on the long side. Half the skew is half a step, where the sum counts rare events."""
    skew = np.maximum(skew, 1e-3)
    shape = 4 / skew**2
    tail: Floats = special.gammaincc(shape, shape + np.maximum(z - skew / 2, 0) * np.sqrt(shape))
    return np.where(z > skew / 2, tail, 0.5)


def _combined(found: Sequence[Dependence], weights: Floats) -> Dependence:
    """Simes's rule, weighted. Without evidence for another, the first pair of aspects is the one described."""
    p_values = np.array([one.p_value for one in found])
    order = np.argsort(p_values)
    p_value = min(1.0, float((p_values[order] / np.cumsum(weights[order])).min()))
    chief = int(np.argmin(p_values / weights)) if p_value < 0.05 else 0
    return found[chief]._replace(p_value=p_value)
