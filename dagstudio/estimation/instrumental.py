"""Two-stage least squares, with the Anderson–Rubin interval, which holds however weak the instrument is."""

from dataclasses import dataclass
from math import inf, pi

import numpy as np
from scipy import special

from dagstudio.estimation.adjusting import Quantity, refuse_aliased
from dagstudio.estimation.plan import Plan
from dagstudio.graph import DataError
from dagstudio.project.settings import EstimateSettings
from dagstudio.stats.regression import Fit
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Floats


@dataclass(frozen=True)
class FirstStage:
    f_statistic: float
    wald_ci: tuple[float, float]  # the usual interval, which is too narrow when the instrument is weak


class TwoStages:
    def __init__(self, sample: Sample, plan: Plan, settings: EstimateSettings, exposure: Floats) -> None:
        covariates, owners = sample.design(plan.adjusted, settings.form)
        instruments, names = sample.design(
            plan.instruments, "linear"
        )  # Powers of an instrument would only weaken it.
        design, owners = np.concatenate([covariates, instruments[:, 1:]], axis=1), owners + names[1:]
        sample.require_rows(plan.outcome, design.shape[1])
        first, reduced = (
            Fit("linear", design, values, sample.weights, owners)
            for values in (exposure, sample.columns[plan.outcome].values)
        )
        for name in plan.instruments:
            refuse_aliased(first, name)
        places = [place for place, kept in enumerate(first.kept) if owners[kept] in plan.instruments]
        self._sample, self.terms, picks = sample, len(first.kept), np.eye(len(first.kept))[places]
        self._moves, self._shifts = first.coefficients[places], reduced.coefficients[places]
        on_moves, on_shifts = (
            np.column_stack([fit.influence(pick) for pick in picks]) for fit in (first, reduced)
        )
        units = sample.units(np.concatenate([on_moves, on_shifts], axis=1))
        self._covariance = units.T @ units
        lever = np.linalg.solve(first.inverse[np.ix_(places, places)], self._moves)
        strength = float(lever @ self._moves)
        if strength <= 1e-12 * sample.rows * exposure.var():
            raise DataError(f"“{plan.instruments[0]}” is unrelated to “{plan.exposures[0]}” in these data.")
        effect = float(lever @ self._shifts) / strength
        self.effect = Quantity(effect, (on_shifts - effect * on_moves) @ lever / strength)

    def _statistic(self, on_exposure: float, on_outcome: float) -> float:
        """The robust F for the instruments, in a regression of this mix of exposure and outcome."""
        count = len(self._moves)
        mix = np.kron([[on_exposure, on_outcome]], np.eye(count))
        coefficients = on_exposure * self._moves + on_outcome * self._shifts
        variance = mix @ self._covariance @ mix.T
        return float(coefficients @ np.linalg.solve(variance + 1e-300 * np.eye(count), coefficients)) / count

    @property
    def f_statistic(self) -> float:
        return self._statistic(1, 0)

    def interval(self, error: float) -> tuple[float, float] | None:
        """The span of the effects that the test does not reject. None if it rejects them all."""
        critical = float(special.fdtri(len(self._moves), self._sample.freedom(self.terms), 0.95))
        if self.f_statistic < critical:
            return -inf, inf

        def effect(angle: float) -> float:
            return self.effect.value + error * float(np.tan(angle))

        def excess(angle: float) -> float:
            return self._statistic(-effect(angle), 1) - critical

        angles = np.linspace(-pi / 2, pi / 2, 3 if len(self._moves) == 1 else 401)
        inside = [place for place in range(1, len(angles) - 1) if excess(angles[place]) < 0]
        if not inside:
            return None
        ends = []
        for accepted, rejected in (
            (angles[inside[0]], angles[inside[0] - 1]),
            (angles[inside[-1]], angles[inside[-1] + 1]),
        ):
            for _ in range(45):
                middle = (accepted + rejected) / 2
                accepted, rejected = (middle, rejected) if excess(middle) < 0 else (accepted, middle)
            ends.append(effect(accepted))
        return ends[0], ends[1]
