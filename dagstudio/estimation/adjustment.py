"""What every estimator that adjusts for covariates starts from, and how its means become contrasts."""

from collections.abc import Callable
from functools import cached_property
from math import exp, hypot, log

import numpy as np
from scipy.special import expit

from dagstudio.estimation.contrasts import (
    Change,
    Contrast,
    Interval,
    Quantity,
    Ratio,
    Step,
    exposure_levels,
    steps_of,
)
from dagstudio.estimation.findings import FewClustersAtLevel, Finding, NoEvents, WidenedForClusters
from dagstudio.estimation.plan import Task
from dagstudio.graph import DataError
from dagstudio.project.question import EstimateSettings, Family
from dagstudio.stats.few_clusters import Allowance, allowance
from dagstudio.stats.regression import Fit
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Floats

_MAX_LEVELS = 30
_ENOUGH_CLUSTERS_AT_LEVEL = 5
_AMPLE_FREEDOM = 15
# The mean outcome with the exposure set to a level, among the rows at a second level or, with None, among all.
MeanUnder = Callable[[float, float | None], Quantity]


def outcome_family(sample: Sample, outcome: str, settings: EstimateSettings) -> Family:
    column = sample.columns[outcome]
    if column.kind == "categorical":
        raise DataError(
            f"The outcome “{outcome}” is categorical, so it has no mean. Recode it as binary, or make it ordinal."
        )
    family = settings.family or ("logistic" if column.kind == "binary" else "linear")
    if (
        family == "logistic"
        and column.kind != "binary"
        and not 0 <= column.values.min() <= column.values.max() <= 1
    ):
        raise DataError(f"A logistic model needs an outcome between 0 and 1, and “{outcome}” is not.")
    if family == "poisson" and column.values.min() < 0:
        raise DataError(f"A Poisson model needs an outcome that is never negative, and “{outcome}” is.")
    return family


class Adjustment:
    """`levels` are the exposure's, the reference first, or None if its effect is per unit."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.sample = task.sample
        self.exposure = task.exposure
        self.levels = exposure_levels(self.exposure, task.estimand.reference)
        self.family = outcome_family(self.sample, task.plan.outcome, task.settings)
        self.covariates, self.owners = self.sample.design(task.plan.adjusted, task.settings.form)
        self.findings: list[Finding] = []
        self.means: dict[float, tuple[float, Interval]] = {}  # by level, once `contrasts` has worked them out
        if self.levels and len(self.levels) > _MAX_LEVELS:
            raise DataError(
                f"The exposure “{self.exposure.name}” has {len(self.levels)} levels; {_MAX_LEVELS} is the limit."
            )
        self.arms = {level: (self.exposure.values == level).astype(float) for level in self.levels or ()}
        for level, arm in self.arms.items():
            if arm.sum() < 2:
                raise DataError(
                    f"Too few rows have “{self.exposure.name}” = {self.exposure.level_name(level)}: {arm.sum():.0f}."
                )
        self.steps = steps_of(self.exposure, self.levels)
        self.terms = self.covariates.shape[1] + len(self.steps)
        self.sample.require_rows(task.plan.outcome, self.terms)
        self._unvaried = {
            level: float(arm.sum())
            for level, arm in self.arms.items()
            if task.outcome.kind == "binary"
            and not task.estimand.time
            and not np.ptp(task.outcome.values[arm > 0])
        }
        self.findings += (
            NoEvents(self.exposure.name, self.exposure.level_name(level)) for level in self._unvaried
        )
        if self._unvaried and task.settings.family is None and not task.plan.adjusted:
            self.family = "linear"  # With nothing else in the model, it gives the same risks, and can give 0.
        self.tilt: Floats | None = (
            None  # each row's part in the overlap population, once a propensity sets it
        )
        self.clusters_are_held_out = (
            False  # Cross-fitting by cluster keeps the sandwich from being too small.
        )
        self._allowances: dict[tuple[float | None, float | None], Allowance] = {}
        if (clusters := self.sample.clusters) is not None:
            for level, arm in self.arms.items():
                count = np.count_nonzero(np.bincount(clusters, arm))
                if count < min(_ENOUGH_CLUSTERS_AT_LEVEL, clusters.max() + 1):
                    name = self.exposure.level_name(level)
                    self.findings.append(FewClustersAtLevel(int(count), self.exposure.name, name))

    @property
    def dose(self) -> Floats:
        """The exposure as one number, where it is numeric or has two levels."""
        return self.arms[self.levels[1]] if self.levels else self.exposure.values

    def target(self, treated: float | None) -> Floats:
        """Each row's share of the population that the effect is for."""
        weights = self.sample.weights if treated is None else self.sample.weights * self.arms[treated]
        if self.tilt is not None:
            weights = weights * self.tilt
        return weights / weights.sum()

    def straight_fit(self) -> Fit:
        """Least squares of the outcome on the covariates and then the exposure."""
        own = list(self.arms.values())[1:] or [(self.dose - self.dose.mean()) / self.dose.std()]
        design, owners = (
            np.column_stack([self.covariates, *own]),
            [*self.owners, *[self.exposure.name] * len(own)],
        )
        return Fit("linear", design, self.task.outcome.values, self.sample.weights, owners)

    @cached_property
    def _working_fit(self) -> Fit:
        """Only clustered intervals keep it, as the design of a long table is large."""
        return self.straight_fit()

    def _allowance(self, level: float | None, against: float | None) -> Allowance:
        fit, width = self._working_fit, self.covariates.shape[1]

        def terms(level: float | None) -> Floats:
            if level is None:
                return np.eye(width + 1)[-1]
            own = [float(level == other) for other in list(self.arms)[1:]]
            return np.concatenate([self.target(None) @ self.covariates, own])

        assert self.sample.clusters is not None
        gradient = terms(level) if against is None else terms(level) - terms(against)
        found = allowance(fit, gradient[fit.kept], self.sample.clusters)
        return found._replace(shortfall=1.0) if self.clusters_are_held_out else found

    def critical_value(self, level: float | None = None, against: float | None = None) -> float:
        """Of a 95% interval for the mean at a level, for its difference from another or, with neither, for a slope."""
        if self.sample.clusters is None or not self.task.intervals:
            return self.sample.critical_value(self.terms)
        if (level, against) not in self._allowances:
            found = self._allowances[level, against] = self._allowance(level, against)
            if len(self._allowances) == 1 and found.freedom < _AMPLE_FREEDOM:
                self.findings.append(WidenedForClusters(round(found.freedom, 1)))
        return self._allowances[level, against].critical_value

    def treated(self, level: float) -> float | None:
        """The level whose rows are the population, in the contrast of this one with the reference."""
        return level if self.task.estimand.target == "treated" else None

    def contrasts(self, mean_under: MeanUnder) -> list[Contrast]:
        """Each level against the reference."""
        reference, *others = self.arms
        found = []
        for step, level in zip(self.steps, others, strict=True):
            treated = self.treated(level)
            high, low = mean_under(level, treated), mean_under(reference, treated)
            if treated is None or len(others) == 1:  # Otherwise each contrast has a population of its own.
                self.means |= {
                    reference: self._with_interval(low, reference),
                    level: self._with_interval(high, level),
                }
            found.append(self.between(step, high, low))
        return found

    def _compared(self, step: Step) -> tuple[float, ...]:
        return (self.levels[self.steps.index(step) + 1], self.levels[0]) if self.levels else ()

    def between(self, step: Step, high: Quantity, low: Quantity) -> Contrast:
        """The difference of two means and, for risks, their ratios."""
        critical = self.critical_value(*self._compared(step))
        ratios = (self._ratio(high, low, scale, critical) for scale in (_log_risk, _log_odds))
        return self.contrast(step, high.minus(low), *ratios)

    def contrast(
        self, step: Step, effect: Quantity, risk_ratio: Ratio | None = None, odds_ratio: Ratio | None = None
    ) -> Contrast:
        error = hypot(self.sample.std_error(effect.influence), *map(self._unseen_error, self._compared(step)))
        reach = self.critical_value(*self._compared(step)) * error
        interval = (effect.value - reach, effect.value + reach)
        return Contrast(
            Change((step,)), effect.value, error, interval, risk_ratio, odds_ratio, influence=effect.influence
        )

    def _unseen_error(self, level: float) -> float:
        """An arm with no event shows no variance, though its risk may be up to 3 in as many rows as it has."""
        return 1.5 / self._unvaried[level] if level in self._unvaried else 0.0

    def _with_interval(self, mean: Quantity, level: float) -> tuple[float, Interval]:
        """That of a risk is made on the scale of the log odds, and so stays between 0 and 1."""
        if level in self._unvaried:
            risk, reach = float(round(mean.value)), 2 * self._unseen_error(level)
            return risk, (max(risk - reach, 0.0), min(risk + reach, 1.0))
        is_risk = self.task.outcome.kind == "binary" and 1e-9 < mean.value < 1 - 1e-9
        value, influence = _log_odds(mean) if is_risk else mean
        reach = self.critical_value(level) * self.sample.std_error(influence)
        low, high = value - reach, value + reach
        return mean.value, (float(expit(low)), float(expit(high))) if is_risk else (low, high)

    def _ratio(
        self, high: Quantity, low: Quantity, scale: Callable[[Quantity], Quantity], critical: float
    ) -> Ratio | None:
        if (
            self.task.outcome.kind != "binary"
            or (self._unvaried and len(self.arms) == 2)
            or not all(1e-9 < risk.value < 1 - 1e-9 for risk in (high, low))
        ):
            return None
        value, influence = scale(high).minus(scale(low))
        reach = min(critical * self.sample.std_error(influence), 500)
        return Ratio(exp(value), (exp(value - reach), exp(value + reach)))


def _log_risk(risk: Quantity) -> Quantity:
    return Quantity(log(risk.value), risk.influence / risk.value)


def _log_odds(risk: Quantity) -> Quantity:
    return Quantity(log(risk.value / (1 - risk.value)), risk.influence / (risk.value * (1 - risk.value)))
