"""Sequential regression with a correction at every step (Luedtke et al. 2017; Díaz et al. 2023).

Going back from the outcome, each step learns the mean of what follows given the history, and sets its exposure.
Going forward, each step weights the rows that did as it says. The estimate is the mean of the first prediction plus
every step's weighted residuals, and is consistent if at each step either the mean or the weights are right.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from math import log, sqrt
from typing import TypeAlias

import numpy as np

from dagstudio import progress
from dagstudio.causal.sequential import Stage
from dagstudio.estimation.contrasts import Quantity
from dagstudio.estimation.plan import Correction
from dagstudio.estimation.sequential import dropout
from dagstudio.estimation.sequential.balancing import Curves
from dagstudio.estimation.sequential.dropout import Rows
from dagstudio.estimation.sequential.results import DecidedDose, Followed
from dagstudio.graph import DataError
from dagstudio.stats.regression import Fit, balanced
from dagstudio.stats.sample import Sample
from dagstudio.stats.stacking import Learning, Shape, Stack
from dagstudio.tables.table import Column, Floats

_MIN_FOLLOWERS = 5
_DECIDED = 0.02  # the share of a dose's variance that its history leaves
_TOO_FEW_TO_MODEL = 10  # rows that drop out at one time


class Dose(Enum):
    SLOPE = auto()  # The slope is taken at each row's own dose.
    KEPT = auto()


Action: TypeAlias = float | Dose  # A number is the value that the exposure is set to.
OfExposure: TypeAlias = Callable[[Floats], Floats]  # from a value for each row, with its own history


def _least_chance(rows: int, overall: float) -> float:
    """The bound of Gruber et al. (2022), lowered for what is rare everywhere."""
    return min(5 / sqrt(rows) / log(rows), overall / 5)


def floored(chances: Floats, overall: float) -> Floats:
    return np.maximum(chances, _least_chance(len(chances), overall))


def _capped(ratios: Floats) -> Floats:
    """The same bound for a product of ratios, as chances that are each fair can multiply to next to nothing."""
    return np.minimum(
        ratios, 1 / _least_chance(len(ratios), max(int(np.count_nonzero(ratios)), 1) / len(ratios))
    )


@dataclass(frozen=True, eq=False)
class _Step:
    place: int
    exposure: Column
    covariates: list[Column]  # of this and the earlier stages
    earlier: list[Column]  # exposures
    at_risk: Rows  # Their history is known.
    exposed: Rows  # So is this exposure.
    used: Rows  # So is what comes next.

    @property
    def history(self) -> list[Column]:
        return [*self.covariates, *self.earlier]

    def is_level(self, action: Action) -> bool:
        return not isinstance(action, Dose) and self.exposure.discrete and action in self.exposure.levels


@dataclass(frozen=True, eq=False)
class _Regression:
    predictions: Floats  # under the action
    residuals: Floats
    curves: Curves | None  # if rows cannot be matched to the action by their level


def _acted(function: OfExposure, exposure: Column, action: Action) -> Floats:
    values = exposure.values
    if action is Dose.SLOPE:
        move = float(values.std()) / 100
        return (function(values + move) - function(values - move)) / (2 * move)
    return function(values if action is Dose.KEPT else np.full(len(values), action))


@dataclass(frozen=True, eq=False)
class Traced:
    """The mean outcome under some actions, or its slope if one of them is a slope."""

    correction: Correction  # with the weights and residuals of the last step
    times: tuple[Followed, ...]


class Sequencer:
    """The sample may have gaps from dropout. `name` tells its stacks from others in the same `learning`."""

    def __init__(
        self, sample: Sample, stages: Sequence[Stage], outcome: str, learning: Learning, name: str = ""
    ) -> None:
        known = dropout.recorded(dropout.in_order(stages, outcome), sample)
        self._sample = dropout.padded(sample)
        self._learning, self._name = learning, name
        columns = self._sample.columns
        self._outcome = columns[outcome].values
        self._steps = [
            _Step(
                place,
                columns[stage.exposure],
                [columns[name] for one in stages[: place + 1] for name in one.covariates],
                [columns[one.exposure] for one in stages[:place]],
                *known[2 * place : 2 * place + 3],
            )
            for place, stage in enumerate(stages)
        ]
        self._predicted: dict[Hashable, Floats] = {}
        self.doubts: list[DecidedDose] = []
        self.outcome_shapes: dict[Shape, None] = {}
        self.exposure_shapes: dict[Shape, None] = {}

    def _stack(
        self, purpose: Hashable, response: Floats, inputs: list[Column], rows: Rows, exposure: Column | None
    ) -> Stack:
        progress.report(progress.Progress("Learning the outcome and the exposures"))
        among = None if rows.all() else rows
        return self._learning.stack((self._name, purpose), response, inputs, exposure, among)

    def _expected(self, purpose: Hashable, response: Floats, inputs: list[Column], rows: Rows) -> Floats:
        """Of an exposure or of staying, which are the same under any actions."""
        if not inputs:
            return np.full(len(rows), np.average(response[rows], weights=self._sample.weights[rows]))
        if purpose not in self._predicted:
            stack = self._stack(purpose, response, inputs, rows, None)
            self.exposure_shapes |= dict.fromkeys(stack.shares)
            self._predicted[purpose] = stack.predict()
        return self._predicted[purpose]

    def _chance(self, step: _Step, level: float) -> Floats:
        levels, values = step.exposure.levels, step.exposure.values
        if len(levels) == 2 and level == levels[0]:
            return 1 - self._chance(step, float(levels[1]))
        return self._expected(
            ("level", step.place, level), 1.0 * (values == level), step.history, step.exposed
        )

    def _staying(self, step: _Step) -> Floats:
        """What makes the rows that are seen again stand for all that were at risk."""
        ratio = step.used.astype(float)
        chances = (
            ("exposed", step.at_risk, step.exposed, step.history),
            ("used", step.exposed, step.used, [*step.history, step.exposure]),
        )
        for purpose, before, after, inputs in chances:
            if lost := np.count_nonzero(before & ~after):
                inputs = inputs if lost >= _TOO_FEW_TO_MODEL else []
                chance = self._expected((purpose, step.place), after.astype(float), inputs, before)
                ratio = ratio / floored(chance, after[before].mean())
        return ratio

    def _ratio(self, step: _Step, action: Action) -> Floats:
        """For a level or a kept dose: how many rows with its history each row stands for."""
        if isinstance(action, Dose):
            return self._staying(step)
        follows = step.exposure.values == action
        chance = floored(self._chance(step, action), follows[step.exposed].mean())
        return np.asarray(self._staying(step) * follows / chance)

    def _backward(self, actions: Sequence[Action]) -> list[_Regression]:
        following = corrected = self._outcome
        later: list[
            tuple[Floats, Floats]
        ] = []  # the residuals of each later step, with its ratio from here on
        found: list[_Regression] = []
        for step, action in zip(self._steps[::-1], actions[::-1], strict=True):
            has_ratio = step.is_level(action) or action is Dose.KEPT
            curves = None if has_ratio else self._curves(step, following)
            mean = self._mean(step, actions[step.place :], corrected, curves)
            fitted = mean(step.exposure.values)
            found.append(
                _Regression(_acted(mean, step.exposure, action), (following - fitted) * step.used, curves)
            )
            following = found[-1].predictions
            # Learning from corrected predictions is what keeps an error at a later step out of the earlier ones.
            ratio = self._ratio(step, action) if has_ratio else np.zeros(len(fitted))
            later = [(found[-1].residuals, ratio), *((left, _capped(ratio * own)) for left, own in later)]
            corrected = following + sum(left * own for left, own in later)
        return found[::-1]

    def _mean(
        self, step: _Step, actions: Sequence[Action], response: Floats, curves: Curves | None
    ) -> OfExposure:
        """`actions` are those of this step and the later ones."""
        exposure, is_level = step.exposure, step.is_level(actions[0])
        exposure = replace(exposure, declared="categorical") if is_level else exposure
        start: OfExposure = np.zeros_like
        # Far from a row's own value, needless terms do most harm. A stack that has little left to explain drops them.
        is_held = curves is not None and actions[0] is not Dose.SLOPE
        if curves and is_held:
            fit = Fit("linear", curves(exposure.values), response, self._sample.weights * step.used)
            start = lambda values: fit.predict(curves(values))  # noqa: E731
        purpose = ("outcome", is_level, is_held, *actions[1:])
        stack = self._stack(purpose, response - start(exposure.values), step.history, step.used, exposure)
        self.outcome_shapes |= dict.fromkeys([Shape.CURVES, *stack.shares] if is_held else stack.shares)
        return lambda values: start(values) + stack.predict({exposure.name: values})

    def _expected_dose(self, step: _Step) -> Floats:
        return self._expected(("dose", step.place), step.exposure.values, step.history, step.exposed)

    def _curves(self, step: _Step, response: Floats) -> Curves:
        expected, weights = self._expected_dose(step), self._sample.weights * step.used
        doses = step.exposure.values[step.used]
        if np.var(doses - expected[step.used]) < _DECIDED * np.var(doses):
            self.doubts.append(DecidedDose(step.exposure.name))
        return Curves.of(step.exposure, step.covariates, step.earlier, expected, response, weights)

    def _smooth_weights(self, step: _Step, action: Action, before: Floats, curves: Curves) -> Floats:
        dose, weights = step.exposure, self._sample.weights * step.used
        guess = np.zeros(len(before))
        if action is Dose.SLOPE:
            surprises = dose.values - self._expected_dose(step)
            sizes = self._expected(("spread", step.place), np.abs(surprises), step.history, step.exposed)
            sizes = np.maximum(sizes, np.average(np.abs(surprises), weights=weights) / 3)
            scores = surprises / sizes**2  # of a normal dose, but for a constant
            guess = before * self._staying(step) * scores / np.average(scores * surprises, weights=weights)
        return balanced(guess, curves(dose.values), before @ _acted(curves, dose, action), weights)

    def _followed(self, step: _Step, level: float, before: Floats, after: Floats) -> Followed:
        chances, sizes = self._chance(step, level), np.abs(before)
        return Followed(
            step.exposure.name,
            step.exposure.level_name(level),
            int(np.count_nonzero(after)),
            float(np.abs(after).sum() ** 2 / (after @ after)),
            chances[sizes > 0],
            float(sizes @ (chances < 0.01) / sizes.sum()),
        )

    def _require_followers(self, actions: Sequence[Action]) -> None:
        rows, course = np.ones(self._sample.rows, bool), []
        for step, action in zip(self._steps, actions, strict=True):
            rows = rows & step.used
            if step.is_level(action) and not isinstance(action, Dose):
                rows = rows & (step.exposure.values == action)
                course.append(f"“{step.exposure.name}” = {step.exposure.level_name(action)}")
            if rows.sum() < _MIN_FOLLOWERS:
                which = f"have {', '.join(course)} and " if course else ""
                raise DataError(f"No overlap: too few rows {which}are followed further: {rows.sum()}.")

    def trace(self, actions: Sequence[Action]) -> Traced:
        self._require_followers(actions)
        regressions = self._backward(actions)
        predictions = regressions[0].predictions
        weights = self._sample.weights / self._sample.rows
        value = float(weights @ predictions)
        start, ratio = weights, np.ones(len(weights))  # where a run of ratios began, and their product
        influence, times = weights * (predictions - value), []
        for step, action, regression in zip(self._steps, actions, regressions, strict=True):
            before, left = weights, regression.residuals
            if regression.curves is None:
                ratio = _capped(ratio * self._ratio(step, action))
                weights = start * ratio * np.abs(start).sum() / (np.abs(start) @ ratio)
                if not isinstance(action, Dose):
                    times.append(self._followed(step, action, before, weights))
            else:
                weights = self._smooth_weights(step, action, before, regression.curves)
                start, ratio = weights, np.ones(len(weights))
            correction = float(weights @ left)
            value += correction
            influence += weights * (left - correction * weights.sum())
        return Traced(Correction(Quantity(value, influence), weights, left), tuple(times))


def combined(added: Sequence[Traced], subtracted: Sequence[Traced] = ()) -> Correction:
    """They share the last step's residuals, apart from how a dose is modelled."""
    signed = [(1, one.correction) for one in added] + [(-1, one.correction) for one in subtracted]
    effect = Quantity(
        sum(sign * one.effect.value for sign, one in signed),
        np.sum([sign * one.effect.influence for sign, one in signed], axis=0),
    )
    weights = np.sum([sign * one.weights for sign, one in signed], axis=0)
    return Correction(effect, weights, signed[0][1].residuals)
