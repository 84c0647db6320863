"""The mediation formula, with a regression for the outcome and one for each mediator (Imai, Keele and Tingley 2010).

The outcome's has a product of the exposure with each mediator. The intervals are by the delta method.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.contrasts import Quantity
from dagstudio.estimation.estimators.regression import REGRESSION
from dagstudio.estimation.findings import SeparatedRows
from dagstudio.estimation.mediation import parts
from dagstudio.estimation.mediation.parts import Variables
from dagstudio.estimation.plan import Effects, Task
from dagstudio.graph import DataError
from dagstudio.stats.design import Basis
from dagstudio.stats.regression import Fit
from dagstudio.tables.table import Column, Floats, require_variation

_NODES = 15  # of the Gauss–Hermite rule that averages over a normal mediator
_NUDGE = 1e-5  # for derivatives, in standard deviations


class _Models:
    """Each mediator is scaled, or is 0 and 1 if it is binary."""

    def __init__(self, adjustment: Adjustment, mediators: list[Column]) -> None:
        task, weights = adjustment.task, adjustment.sample.weights
        self._adjustment = adjustment
        self._basis = Basis.of(task.exposure, factor=bool(adjustment.levels))
        values = np.hstack([Basis.of(mediator)(mediator.values) for mediator in mediators])
        before = self._before(task.exposure.values)
        owners = [*adjustment.owners, *[task.exposure.name] * self._basis.terms]
        self._mediators = [
            Fit("logistic" if mediator.is_factor else "linear", before, own, weights, owners)
            for mediator, own in zip(mediators, values.T, strict=True)
        ]
        design = self._design(task.exposure.values, values)
        owners = [*owners, *[mediator.name for mediator in mediators] * (1 + self._basis.terms)]
        adjustment.sample.require_rows(task.plan.outcome, len(owners))
        self.outcome = Fit(adjustment.family, design, task.outcome.values, weights, owners)
        for place in self.outcome.aliased:
            if place >= len(adjustment.owners):
                raise DataError(f"The other variables fix “{owners[place]}”, so its own part cannot be told.")

    def _before(self, exposure: Floats) -> Floats:
        return np.hstack([self._adjustment.covariates, self._basis(exposure)])

    def _design(self, exposure: Floats, mediators: Floats) -> Floats:
        products = self._basis(exposure)[:, :, None] * mediators[:, None, :]
        return np.hstack([self._before(exposure), mediators, products.reshape(len(exposure), -1)])

    def _support(self, means: Floats, spread: float) -> list[tuple[Floats | float, Floats]]:
        """Values of the mediators, with their chances. A linear outcome needs only their means."""
        if self.outcome.family == "linear":
            return [(1.0, means)]
        if self._mediators[0].family == "logistic":
            return [(1 - means[:, 0], np.zeros_like(means)), (means[:, 0], np.ones_like(means))]
        nodes, chances = np.polynomial.hermite_e.hermegauss(_NODES)
        return [
            (chance, means + spread * node)
            for node, chance in zip(nodes, chances / chances.sum(), strict=True)
        ]

    def mixed(self, exposure: Floats, source: Floats) -> Quantity:
        """The mean outcome under `exposure`, with the mediators as under `source`."""
        target, before, outcome = self._adjustment.target(None), self._before(source), self.outcome
        means = np.column_stack([fit.predict(before) for fit in self._mediators])
        squares = self._mediators[0].residuals ** 2
        spread = float(np.sqrt(target @ squares))

        def expected(means: Floats, spread: float) -> Floats:
            support = self._support(means, spread)
            return np.asarray(
                sum(chance * outcome.predict(self._design(exposure, at)) for chance, at in support)
            )

        predictions = expected(means, spread)
        mean = float(target @ predictions)
        gradients = [
            outcome.gradient(self._design(exposure, at), target * chance)
            for chance, at in self._support(means, spread)
        ]
        influence = target * (predictions - mean) + outcome.influence(np.sum(gradients, axis=0))
        for fit, nudge in zip(self._mediators, np.eye(len(self._mediators)) * _NUDGE, strict=True):
            slopes = (expected(means + nudge, spread) - predictions) / _NUDGE
            influence += fit.influence(fit.gradient(before, target * slopes))
        by_spread = float(target @ (expected(means, spread + _NUDGE) - predictions)) / _NUDGE
        return Quantity(mean, influence + by_spread * target * (squares - spread**2) / (2 * spread or 1.0))


def _check(adjustment: Adjustment, variables: Variables) -> None:
    instead = "Let the graph decide the method."
    if variables.later:
        raise DataError(
            f"Regression cannot allow for “{variables.later[0].name}”, which follows the exposure. {instead}"
        )
    for mediator in variables.mediators:
        require_variation(mediator)
        if mediator.is_factor and len(mediator.levels) > 2:
            raise DataError(
                f"Regression takes binary and numeric mediators, and “{mediator.name}” is neither. {instead}"
            )
    if adjustment.family != "linear" and len(variables.mediators) > 1:
        raise DataError(f"A {adjustment.family} model of the outcome takes one mediator. {instead}")
    if adjustment.task.settings.interactions:
        raise DataError(f"Here regression has no interactions with the covariates. {instead}")


def estimate(task: Task) -> Effects:
    adjustment, variables = Adjustment(task), Variables.of(task)
    _check(adjustment, variables)
    models, doses = _Models(adjustment, variables.mediators), task.exposure.values
    if adjustment.levels:

        @cache
        def mixed(level: float, source: float) -> Quantity:
            return models.mixed(np.full_like(doses, level), np.full_like(doses, source))

        decompositions = parts.by_level(adjustment, mixed, lambda level: mixed(level, level))
    else:
        step = float(doses.std()) / 100
        above, below = doses + step, doses - step
        direct = models.mixed(above, doses).minus(models.mixed(below, doses), 2 * step)
        total = models.mixed(above, above).minus(models.mixed(below, below), 2 * step)
        decompositions = parts.per_unit(adjustment, direct, total)
    if separated := int(models.outcome.separated.sum()):
        adjustment.findings.append(SeparatedRows(models.outcome.strongest(), task.plan.outcome, separated))
    contrasts = parts.asked_for(task, decompositions)
    return Effects(contrasts, adjustment.findings, adjustment=adjustment, decompositions=decompositions)


BY_REGRESSION = replace(
    REGRESSION,
    phrase="regressions for the mediators and the outcome, with exposure–mediator interaction",
    citation="Imai, Keele and Tingley 2010",
    estimate=estimate,
    options=("form", "family"),
    interval="robust delta",
    serves_treated=False,
)
