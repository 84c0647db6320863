"""Slower and fairer fits of single families, for choosing among scores and between directions.

The scores of the search treat all noise as normal, so they would credit a curve for what is only skew. Here
continuous noise has whatever shape and spread it shows, and discrete columns have logistic models or tables.
"""

from collections.abc import Sequence
from functools import cache
from math import prod
from typing import NamedTuple

import numpy as np

from dagstudio.discovery.order.scoring import Mask
from dagstudio.discovery.order.terms import codes_by_frequency, is_lumpy, own_terms, terms_of, threshold
from dagstudio.graph import NodeSet, members
from dagstudio.stats.independence import strata
from dagstudio.tables.table import Column, Floats, Indices

_MOST_ROWS = 5000
_MOST_COEFFICIENTS = 80  # of a logistic model
_MOST_INDICATORS = 8  # of its outcome
_LUMPY_CUTS = (
    0,
    0.1,
    0.2,
    0.3,
    0.4,
    0.5,
    0.6,
    0.7,
    0.8,
    0.87,
    0.93,
    0.97,
    0.99,
)  # quantiles that make it a scale
_BIN = 0.3  # for one row; bins narrow as rows are added
_BELL = np.exp(-0.5 * np.linspace(-3, 3, 19) ** 2)
_FOR_A_TERM = 1.5  # what each coefficient beyond an edge's first must gain


class FamilyFit(NamedTuple):
    log_densities: Floats  # of each row
    residuals: Floats
    coefficients: int


def log_densities(residuals: Floats) -> Floats:
    """From a smoothed histogram, whose bins widen in the tails."""
    low, middle, high = np.sort(residuals)[[int(len(residuals) * share) for share in (0.16, 0.5, 0.84)]]
    scale = max((high - low) / 2, 0.2 * residuals.std(), 1e-9)
    squeezed = np.arcsinh((residuals - middle) / scale)
    width = _BIN * len(residuals) ** (-1 / 3)
    places = (squeezed - squeezed.min()) / width + len(_BELL)
    bins = places.astype(np.intp)
    share, size = places - bins, bins.max() + len(_BELL)
    counts = np.bincount(bins, 1 - share, size) + np.bincount(bins + 1, share, size)
    smooth = np.convolve(counts, _BELL / _BELL.sum(), "same")
    heights = (1 - share) * smooth[bins] + share * smooth[bins + 1]
    return np.log(heights / (len(residuals) * width * scale * np.cosh(squeezed)))


def least_squares_residuals(target: Floats, design: Floats) -> Floats:
    """Each row of the design is a term."""
    target, design = target - target.mean(-1, keepdims=True), design - design.mean(1, keepdims=True)
    products = design @ design.T
    products[np.diag_indices_from(products)] += 1e-9 * design.shape[1]
    return target - np.linalg.solve(products, design @ target.T).T @ design


def _curvature(chances: Floats, by_level: Floats, design: Floats) -> Floats:
    """The information about the intercepts, and then the slopes."""
    levels, slopes = len(chances), by_level.shape[1] * len(design)
    deviations = by_level[:, :, None] - by_level.T @ chances  # [level, term, row]
    weighted = deviations * chances[:, None]
    crossed = (weighted @ design.T).reshape(levels, slopes)
    covariances = np.einsum("lj,lkn->jkn", by_level, weighted)
    among = ((covariances[:, :, None] * design) @ design.T).swapaxes(1, 2).reshape(slopes, slopes)
    return np.block([[np.diag(chances.sum(1)) - chances @ chances.T, crossed], [crossed.T, among]])


def _logistic(codes: Indices, own: Floats, design: Floats) -> FamilyFit:
    """Each level has an intercept, and the slopes act on the column's own terms: one for a scale, more for categories."""
    _, codes, counts = np.unique(codes, return_inverse=True, return_counts=True)
    levels, observed = len(counts), codes == np.arange(len(counts))[:, None]
    design, by_level = design - design.mean(1, keepdims=True), observed @ own.T / counts[:, None]

    def log_chances(coefficients: Floats) -> Floats:
        slopes = coefficients[levels:].reshape(len(own), len(design))
        logits = by_level @ slopes @ design + coefficients[:levels, None]
        logits -= logits.max(0)
        return logits - np.log(np.exp(logits).sum(0))

    coefficients = np.append(np.log(counts), np.zeros(len(own) * len(design)))
    logs = log_chances(coefficients)
    for _ in range(12 if len(design) else 0):
        chances = np.exp(logs)
        misses = observed - chances
        slope = np.append(misses.sum(1), by_level.T @ (misses @ design.T))
        step = np.linalg.solve(_curvature(chances, by_level, design) + 0.01 * np.eye(len(slope)), slope)
        for _ in range(10):
            tried = log_chances(coefficients + step)
            if (gain := np.vdot(tried - logs, observed)) > 0:
                coefficients, logs = coefficients + step, tried
                break
            step /= 2
        if gain < 0.5:
            break
    return FamilyFit((logs * observed).sum(0), own[0] - by_level[:, 0] @ np.exp(logs), len(own) * len(design))


def _discriminant(own: Floats, design: Floats) -> FamilyFit:
    """For more categories than a logistic model can afford, the same fit as the search makes."""
    left = least_squares_residuals(own, design)
    spread = np.linalg.slogdet(left @ left.T / own.shape[1] + 1e-9 * np.eye(len(own)))[1]
    return FamilyFit(np.full(own.shape[1], -spread / 2), left[0], len(own) * len(design))


class Likelihoods:
    """Of complete columns, on evenly spaced rows if there are many."""

    def __init__(self, columns: Sequence[Column], left_alone: Sequence[Mask | None], curved: bool) -> None:
        length = len(columns[0].values)
        taken = np.linspace(0, length - 1, min(length, _MOST_ROWS)).astype(np.intp)
        self.columns = [column.taken(taken) for column in columns] if length > _MOST_ROWS else columns
        self.left_alone = [np.ones(len(taken), bool) if mask is None else mask[taken] for mask in left_alone]
        self.curved = curved
        self.lumpy = {node for node, column in enumerate(self.columns) if is_lumpy(column)}
        self.terms, self.gain, self.bent = cache(self._terms), cache(self._gain), cache(self._bent)
        self._blur, self._bounded = cache(self._rounding), cache(self._bounded_terms)
        self._alone = cache(lambda node: self.worth(self.fit(node, 0, 0, self.left_alone[node]), 0))
        self._for_an_edge = float(threshold(len(taken), len(columns))) / 2

    def _terms(self, node: int, curved: bool) -> Floats:
        return terms_of(self.columns[node], curved)

    def _rounding(self, node: int) -> Floats:
        """Noise as wide as the column's rounding, without which its repeated values would look like sharp peaks."""
        values = self.columns[node].values
        step = np.median(np.diff(self.columns[node].levels)) / values.std() if np.ptp(values) else 0.0
        return step * np.random.default_rng(node).uniform(-0.5, 0.5, len(values))

    def _bounded_terms(self, node: int) -> Floats:
        terms = self.terms(node, False)
        return terms if self.columns[node].is_factor else np.vstack([np.tanh(terms), np.tanh(terms / 2) ** 2])

    def _spreads(self, residuals: Floats, parents: NodeSet, rows: Mask) -> tuple[Floats | float, int]:
        """The size of the noise in each row, where it clearly varies with the parents, and the terms that took."""
        if not parents:
            return 1.0, 0
        design, sizes = np.vstack([self._bounded(parent) for parent in members(parents)]), np.abs(residuals)
        left = least_squares_residuals(sizes, design if rows.all() else design[:, rows])
        if len(sizes) * (sizes.var() - left.var()) <= 2 * (_FOR_A_TERM * len(design) + 3) * sizes.var():
            return 1.0, 0
        return np.maximum(sizes - left, sizes.mean() / 5), len(design)

    def design(self, parents: NodeSet, bent: NodeSet, rows: Mask) -> Floats:
        blocks = [self.terms(parent, bool(bent >> parent & 1)) for parent in members(parents)]
        design = np.vstack([np.zeros((0, len(rows))), *blocks])
        return design if rows.all() else design[:, rows]

    def fit(self, node: int, parents: NodeSet, bent: NodeSet, rows: Mask, even: bool = False) -> FamilyFit:
        """The `bent` parents enter as splines. With `even`, the noise has the same spread in every row."""
        column, design = self.columns[node], self.design(parents, bent, rows)
        own = self.terms(node, False)[: own_terms(column, self.terms(node, False)), rows]
        if node in self.lumpy:
            cuts = np.unique(np.quantile(own[0], _LUMPY_CUTS, method="nearest"))
            return _logistic(np.searchsorted(cuts, own[0]), own, design[:_MOST_COEFFICIENTS])
        if not column.discrete:
            residuals = least_squares_residuals(own[0], design)
            spreads, terms = self._spreads(residuals, 0 if even else parents, rows)
            densities = log_densities((residuals + self._blur(node)[rows]) / spreads) - np.log(spreads)
            return FamilyFit(densities, residuals, len(design) + terms)
        if len(own) > _MOST_INDICATORS:
            return _discriminant(own, design)
        kept = design[: _MOST_COEFFICIENTS // len(own)]
        return _logistic(codes_by_frequency(column)[rows], own, kept)

    def worth(self, fit: FamilyFit, parents: NodeSet) -> float:
        edges = parents.bit_count()
        return fit.log_densities.sum() - self._for_an_edge * edges - _FOR_A_TERM * (fit.coefficients - edges)

    def _bent(self, node: int, parents: NodeSet) -> NodeSet:
        """The parents whose bends pass Wald's test."""
        if not (self.curved and parents):
            return 0
        rows = self.left_alone[node]
        design, own = self.design(parents, parents, rows), self.terms(node, False)[:, rows]
        design, own = design - design.mean(1, keepdims=True), own - own.mean(1, keepdims=True)
        inverse = np.linalg.inv(design @ design.T + 1e-9 * own.shape[1] * np.eye(len(design)))
        crossed = design @ own.T
        weights = inverse @ crossed
        left = np.maximum((own * own).sum(1) - (weights * crossed).sum(0), 1e-9) / own.shape[1]
        bent, start = 0, 0
        for parent in members(parents):
            bends = slice(
                start + len(self.terms(parent, False)), start := start + len(self.terms(parent, True))
            )
            statistic = (weights[bends] * np.linalg.solve(inverse[bends, bends], weights[bends]) / left).sum()
            bent |= int(statistic > 2 * _FOR_A_TERM * weights[bends].size) << parent
        return bent

    def best_fit(self, node: int, parents: NodeSet, rows: Mask, even: bool = False) -> FamilyFit:
        return self.fit(node, parents, self.bent(node, parents), rows, even)

    def _table(self, node: int, parents: NodeSet, rows: Mask) -> FamilyFit:
        known = [self.columns[parent] for parent in members(parents)]
        groups, cells = (strata(some, len(rows))[0][rows] for some in (known, [*known, self.columns[node]]))
        free = (prod(len(column.levels) for column in known) - 1) * (len(self.columns[node].levels) - 1)
        return FamilyFit(np.log(np.bincount(cells)[cells] / np.bincount(groups)[groups]), np.zeros(0), free)

    def _gain(self, node: int, parents: NodeSet) -> float:
        """Over having no parents. It measures information, so a change of the node's scale does not alter it."""
        rows = self.left_alone[node]
        if not parents or rows.sum() < 10:
            return 0.0
        fits = [self.best_fit(node, parents, rows)]
        is_narrow = len(self.terms(node, False)) <= _MOST_INDICATORS
        if is_narrow and all(self.columns[one].discrete for one in members(parents | 1 << node)):
            fits.append(self._table(node, parents, rows))
        return max(self.worth(fit, parents) for fit in fits) - self._alone(node)
