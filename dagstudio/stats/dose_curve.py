"""The terms that a response's curve in a dose is made of. A spline serves, unless the data clearly need more."""

from collections.abc import Callable
from dataclasses import replace
from math import log

import numpy as np
from scipy import special

from dagstudio.stats.design import Basis
from dagstudio.stats.regression import Fit
from dagstudio.tables.table import Column, Floats, complete_rows

Curve = Callable[[Floats], Floats]  # Its first term is the dose in standard deviations.
_MANY_KNOTS = (0.01, 0.08, 0.2, 0.35, 0.5, 0.65, 0.8, 0.92, 0.99)
_FEWEST_DOSES = 15
_ROWS = 50_000
_BENT = 0.02  # the p-value at which a straight line will not do


def _joined(first: Curve, second: Curve) -> Curve:
    return lambda doses: np.hstack([first(doses), second(doses)])


def _of_logarithm(dose: Column) -> Curve:
    """For a dose whose first units count most. It goes straight below the least positive dose, so zero is no trouble."""
    least = float(dose.values[dose.values > 0].min())

    def logarithm(doses: Floats) -> Floats:
        return np.log(np.maximum(doses, least)) + np.minimum(doses / least - 1, 0)

    basis = Basis.of(dose.with_values(logarithm(dose.values)), "spline")
    return lambda doses: basis(logarithm(doses))


def _candidates(dose: Column) -> list[Curve]:
    spline = Basis.of(dose, "spline")
    if len(dose.levels) < _FEWEST_DOSES or not spline.knots:
        return [spline]
    knots = np.unique((np.quantile(dose.values, _MANY_KNOTS) - spline.centre) / spline.spread)
    with_square = _joined(spline, lambda doses: spline(doses)[:, :1] ** 2 / 4)
    found: list[Curve] = [spline, with_square, replace(spline, knots=tuple(knots))]
    if dose.values.min() > 0:
        found.append(_joined(Basis.of(dose), _of_logarithm(dose)))
    return found


def _fit(curve: Curve, doses: Floats, response: Floats) -> Fit:
    return Fit("linear", np.column_stack([np.ones(len(doses)), curve(doses)]), response, np.ones(len(doses)))


def dose_curve(dose: Column, doses: Floats, response: Floats) -> Curve:
    """The terms with the best Bayesian information criterion, in these of the column's rows."""
    doses, response = (values[:: len(values) // _ROWS + 1] for values in (doses, response))

    def criterion(curve: Curve) -> float:
        fit = _fit(curve, doses, response)
        return len(doses) * log(float(fit.residuals @ fit.residuals) + 1e-300) + len(fit.kept) * log(
            len(doses)
        )

    return min(_candidates(dose), key=criterion)


def bends(dose: Column, response: Column) -> bool:
    """Whether the response's mean departs from a straight line in the dose."""
    rows = complete_rows([dose, response])
    dose, values = dose.taken(rows), response.values[rows]
    if len(dose.levels) < 3:
        return False
    line, curve = (
        _fit(one, dose.values, values) for one in (Basis.of(dose), dose_curve(dose, dose.values, values))
    )
    straight, bent = (float(fit.residuals @ fit.residuals) for fit in (line, curve))
    added, left = len(curve.kept) - len(line.kept), len(values) - len(curve.kept)
    if min(added, left) < 1 or straight <= 1e-18 * len(values) * values.var():
        return False
    return bool(special.fdtrc(added, left, (straight - bent) / added / max(bent / left, 1e-300)) < _BENT)
