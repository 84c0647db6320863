"""Each arm's curve in the target population, and the contrasts at the horizon."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from dagstudio import progress
from dagstudio.estimation.contrasts import Contrast, Quantity
from dagstudio.estimation.plan import Correction, Effects, Weighting
from dagstudio.estimation.propensity import Propensity
from dagstudio.estimation.survival.counts import arm_counts, check_censoring, ticks_to
from dagstudio.estimation.survival.follow_up import COMPETING, FollowUp
from dagstudio.estimation.survival.hazards import Hazards, hazard_ratios
from dagstudio.estimation.survival.incidence import Course, Predicted, State, steps_of
from dagstudio.estimation.survival.results import Curve, Measure, Survival, TimedContrast, risk_curve
from dagstudio.tables.table import Floats, Indices


@dataclass(frozen=True, eq=False)
class _Followed:
    """One arm in one population, up to the horizon."""

    risks: list[float]
    errors: list[float]
    last: State
    risk: Quantity
    competing_risk: Quantity
    restricted_mean: Quantity


def _corrected_by(arm: Indices, informed: State, plain: State) -> State:
    """A mediator cannot be standardised over, so it only helps to say what each row's own outcome would have been."""

    def corrected(own: Predicted, general: Predicted) -> Predicted:
        return Predicted(general.predictions, own.residuals + (own.predictions - general.predictions)[arm])

    return State(
        corrected(informed.risk, plain.risk),
        corrected(informed.competing_risk, plain.competing_risk),
        corrected(informed.time_lost, plain.time_lost),
        informed.followed,
    )


class Arms:
    """With `alone`, those weights do all the adjusting, and the error of their model counts.

    `informed` are the hazards at each row's own exposure, given also what else may explain censoring.
    """

    def __init__(
        self,
        weighting: Weighting,
        follow_up: FollowUp,
        hazards: Callable[[float], Hazards],
        alone: Propensity | None = None,
        informed: Hazards | None = None,
    ) -> None:
        self._informed = informed
        self._adjustment, self._weighting, self._alone = weighting.adjustment, weighting, alone
        self._follow_up, self._hazards, self._steps = follow_up, hazards, steps_of(follow_up)
        self._followed: dict[tuple[float, float | None], _Followed] = {}

    def _follow(self, level: float, treated: float | None) -> _Followed:
        adjustment, sample = self._adjustment, self._adjustment.sample
        arm, target = np.flatnonzero(adjustment.arms[level]), adjustment.target(treated)
        weights = self._weighting.weights(level, treated)
        weights = weights / weights.sum()
        shares = weights[arm]

        def mean(predicted: Predicted) -> Quantity:
            predictions, residuals = predicted
            centre, correction = float(target @ predictions), float(shares @ residuals)
            influence = np.zeros(sample.rows)
            influence[arm] = shares * (residuals - correction)
            if self._alone:
                influence += self._alone.influence(influence, level, treated)
            return Quantity(centre + correction, influence + target * (predictions - centre))

        course = Course(
            self._follow_up, arm, sample.weights, self._hazards(level), weights if self._alone else None
        )
        states, risks, errors = course.states(self._steps), [], []
        if self._informed:
            own = Course(self._follow_up, arm, sample.weights, self._informed).states(self._steps)
            states = map(partial(_corrected_by, arm), own, states)
        for _, state in zip(
            progress.counting("Following each arm", self._steps.tolist()), states, strict=True
        ):
            risk = mean(state.risk)
            risks.append(risk.value)
            errors.append(sample.std_error(risk.influence))
        lost = mean(state.time_lost)
        adjustment.findings += check_censoring(adjustment, level, state.followed, shares)
        return _Followed(
            risks,
            errors,
            state,
            Quantity(min(max(risk.value, 0.0), 1.0), risk.influence),
            mean(state.competing_risk),
            Quantity(self._follow_up.horizon - lost.value, -lost.influence),
        )

    def _contrasts(self, part: Callable[[_Followed], Quantity]) -> list[Contrast]:
        def mean_under(level: float, treated: float | None) -> Quantity:
            if (level, treated) not in self._followed:
                self._followed[level, treated] = self._follow(level, treated)
            return part(self._followed[level, treated])

        return self._adjustment.contrasts(mean_under)

    def _curve(self, level: float, followed: _Followed) -> Curve:
        """Chance can make the estimates dip. The nearest curve that does not is drawn, with the same end."""
        from scipy.optimize import isotonic_regression

        adjustment, end, mean = self._adjustment, followed.risk.value, followed.restricted_mean
        risks = np.r_[isotonic_regression(followed.risks).x[:-1].clip(0, end), end]
        critical, error = adjustment.critical_value(level), adjustment.sample.std_error(mean.influence)
        return risk_curve(
            self._adjustment.exposure.level_name(level),
            risks.tolist(),
            followed.errors,
            critical,
            Measure(mean.value, error, (mean.value - critical * error, mean.value + critical * error)),
        )

    def _at_own_level(self, part: Callable[[Predicted, np.ndarray], Floats]) -> Floats:
        values = np.zeros(self._adjustment.sample.rows)
        for (level, _), followed in self._followed.items():
            arm = self._adjustment.arms[level] > 0
            values[arm] = part(followed.last.risk, arm)
        return values

    def effects(self) -> Effects:
        adjustment, follow_up = self._adjustment, self._follow_up
        has_competing = bool((follow_up.endings == COMPETING).any())
        means = self._contrasts(lambda followed: followed.restricted_mean)
        others = self._contrasts(lambda followed: followed.competing_risk)
        contrasts = self._contrasts(
            lambda followed: followed.risk
        )  # last, as it leaves the arms' means behind
        reference, level, *_ = adjustment.arms
        # Where each contrast has a population of its own, the curves are those of the first.
        treated = adjustment.treated(level)
        shown = {
            one: self._followed[one, treated] for one in adjustment.arms if (one, treated) in self._followed
        }
        survival = Survival(
            follow_up.horizon,
            has_competing,
            [
                TimedContrast(Measure.of(mean), ratio, Measure.of(other) if has_competing else None)
                for mean, ratio, other in zip(
                    means, hazard_ratios(adjustment, follow_up), others, strict=True
                )
            ],
            self._steps.tolist(),
            [self._curve(one, followed) for one, followed in shown.items()],
            ticks_to(follow_up.horizon),
            [arm_counts(adjustment, follow_up, one) for one in adjustment.arms],
        )
        residuals = self._at_own_level(lambda risk, arm: risk.residuals)
        correction = Correction(
            shown[level].risk.minus(shown[reference].risk),
            self._weighting.weights(level, treated) - self._weighting.weights(reference, treated),
            residuals,
        )
        # Sensitivity weighs the covariates against an outcome, which must be one that censoring does not bias.
        task, predictions = adjustment.task, self._at_own_level(lambda risk, arm: risk.predictions[arm])
        adjustment.task = replace(
            task, sample=task.sample.with_column(task.outcome.with_values(predictions + residuals))
        )
        return Effects(
            contrasts,
            adjustment.findings,
            adjustment=adjustment,
            weighting=self._weighting,
            correction=correction,
            survival=survival,
        )
