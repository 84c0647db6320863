"""Columns as the terms of a model: scaled, expanded, and checked for collinearity."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dagstudio.graph import DataError
from dagstudio.project.question import Form
from dagstudio.tables.table import Column, Floats

MAX_CELLS = 200_000_000
_BLOCK_CELLS = 250_000  # A copy of this much stays in the processor's cache.
_KNOTS = (0.05, 0.275, 0.5, 0.725, 0.95)  # Harrell's quantiles for a restricted cubic spline
_TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class Basis:
    """How one variable enters. It is fixed on the sample, and can then be applied to any values."""

    name: str
    levels: Floats | None  # of a factor; the first is the reference
    centre: float = 0.0
    spread: float = 1.0
    squared: bool = False
    knots: tuple[float, ...] = ()

    @staticmethod
    def of(column: Column, form: Form = "linear", factor: bool = False) -> "Basis":
        if factor or column.is_factor:
            if column.is_identifier:
                raise DataError(
                    f"“{column.name}” has a different value in most rows, so it cannot be modelled as categories."
                )
            if len(column.levels) * len(column.values) > MAX_CELLS:
                raise DataError(
                    f"“{column.name}” has too many levels ({len(column.levels):,}) for a model of this many rows."
                )
            return Basis(column.name, column.levels)
        centre, spread = float(column.values.mean()), float(column.values.std()) or 1.0
        if form == "linear" or len(column.levels) < 3:
            return Basis(column.name, None, centre, spread)
        knots = np.unique((np.quantile(column.values, _KNOTS) - centre) / spread)
        if form == "spline" and len(knots) > 2 and len(column.levels) > len(knots):
            return Basis(column.name, None, centre, spread, knots=tuple(knots))
        return Basis(column.name, None, centre, spread, squared=True)

    @property
    def terms(self) -> int:
        return int(self(np.zeros(1)).shape[1])

    def __call__(self, values: Floats) -> Floats:
        if self.levels is not None:
            return (values[:, None] == self.levels[1:]).astype(float)
        scaled = (values - self.centre) / self.spread
        if not self.knots:
            return np.column_stack([scaled, scaled**2]) if self.squared else scaled[:, None]
        return np.column_stack([scaled, self._curves(scaled)])

    def _curves(self, scaled: Floats) -> Floats:
        """For each inner knot, the natural cubic spline that is 1 there and 0 at the others. It is straight past the ends."""
        from scipy.interpolate import CubicSpline

        spline = CubicSpline(self.knots, np.eye(len(self.knots))[:, 1:-1], bc_type="natural")
        inside = scaled.clip(self.knots[0], self.knots[-1])
        return spline(inside) + spline(inside, 1) * (scaled - inside)[:, None]


def blank_matrix(rows: int, terms: int) -> Floats:
    if rows * terms > MAX_CELLS:
        raise DataError(
            f"A model of {rows:,} rows and {terms:,} terms has more than {MAX_CELLS:,} cells, which is the limit."
        )
    return np.empty((rows, terms))


def row_blocks(design: Floats) -> Iterator[slice]:
    """Working a block at a time spares a copy of the whole design."""
    size = max(_BLOCK_CELLS // max(design.shape[1], 1), 1000)
    return (slice(start, start + size) for start in range(0, len(design), size))


def matrix(bases: Sequence[Basis], values: Mapping[str, Floats], rows: int) -> tuple[Floats, list[str]]:
    """An intercept and the terms, with the variable that each column belongs to."""
    owners = ["", *(basis.name for basis in bases for _ in range(basis.terms))]
    design = blank_matrix(rows, len(owners))
    for block in row_blocks(design):
        terms = [basis(values[basis.name][block]) for basis in bases]
        design[block] = np.column_stack([np.ones(len(design[block])), *terms])
    return design, owners


def weighted_gram(design: Floats, weights: Floats) -> Floats:
    """The inner products of the columns."""
    gram = np.zeros((design.shape[1], design.shape[1]))
    for rows in row_blocks(design):
        block = design[rows] * np.sqrt(weights[rows, None])
        gram += block.T @ block
    return gram


def dependencies(gram: Floats) -> dict[int, list[int]]:
    """Each column that is a linear combination of earlier ones, with those; from the matrix of inner products."""
    scale = np.sqrt(np.diag(gram))
    gram = gram / np.outer(*[np.where(scale > 0, scale, 1)] * 2)
    factor, kept, found = np.zeros_like(gram), list[int](), {}
    for place in range(len(gram)):  # Cholesky's method, passing over the columns that add nothing
        rest = gram[place:, place] - factor[place:, :place] @ factor[place, :place]
        if rest[0] > _TOLERANCE:
            factor[place:, place] = rest / np.sqrt(rest[0])
            kept.append(place)
        else:
            shares = np.linalg.solve(gram[np.ix_(kept, kept)], gram[kept, place])
            found[place] = [other for other, share in zip(kept, shares, strict=True) if abs(share) > 1e-5]
    return found
