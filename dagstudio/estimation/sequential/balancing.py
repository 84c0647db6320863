"""Weights for a quantity that is moved or set, where no row can be matched by its level.

They are changed as little as possible so that they give exactly the wanted slope or value of every curve in a
basis. That removes the learners' shrinkage along those curves, and puts their uncertainty into the interval.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dagstudio.project.question import Form
from dagstudio.stats.design import Basis, matrix
from dagstudio.stats.regression import Fit
from dagstudio.stats.terms import products
from dagstudio.tables.table import Column, Floats

_ROWS_FOR_A_PRODUCT = 50
_CLEAR = 3.0  # standard deviations above what chance would explain


@dataclass(frozen=True, eq=False)
class Curves:
    """A spline of one quantity, terms of its history, and some products of the two."""

    spline: Basis
    history: Floats
    with_line: Floats
    with_bends: Floats

    @staticmethod
    def of(
        quantity: Column,
        covariates: Sequence[Column],
        exposures: Sequence[Column],
        expected: Floats,
        response: Floats,
        weights: Floats,
    ) -> "Curves":
        """`expected` is the quantity's mean given the covariates and the earlier exposures.

        Products of curves cost much precision, so they are taken only where the response clearly has them.
        """

        def terms(columns: Sequence[Column], form: Form = "linear") -> Floats:
            values = {column.name: column.values for column in columns}
            return matrix([Basis.of(column, form) for column in columns], values, len(weights))[0][:, 1:]

        spline = Basis.of(quantity, "spline")
        lines, earlier, bent = terms(covariates), terms(exposures), terms(exposures, "spline")
        centre = spline(expected)[:, : 1 if covariates or exposures else 0]
        history = np.hstack([np.ones((len(weights), 1)), lines, bent, centre, centre**2])
        has_room = lines.shape[1] * _ROWS_FOR_A_PRODUCT < np.count_nonzero(weights)
        crossed = lines if has_room else centre
        best = Curves(spline, history, np.hstack([crossed, earlier]), earlier[:, :0])
        for wider in (
            ({"with_bends": earlier}, {"with_line": np.hstack([crossed, bent])}) if exposures else ()
        ):
            candidate = replace(best, **wider)  # type: ignore[arg-type]
            fits = (Fit("linear", one(quantity.values), response, weights) for one in (best, candidate))
            best = candidate if _is_clearly_better(*fits) else best
        return best

    def __call__(self, values: Floats) -> Floats:
        curve = self.spline(values)
        crossed = products(curve[:, :1], self.with_line), products(curve[:, 1:], self.with_bends)
        return np.hstack([self.history, curve, *crossed])


def _is_clearly_better(narrow: Fit, wide: Fit) -> bool:
    before, after = (float(fit.weights @ fit.residuals**2) for fit in (narrow, wide))
    added = len(wide.kept) - len(narrow.kept)
    return added > 0 and (before - after) * wide.rows > after * (added + _CLEAR * (2 * added) ** 0.5)
