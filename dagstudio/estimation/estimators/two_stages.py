"""Two-stage least squares, with the Anderson–Rubin interval, which holds however weak the instrument is."""

from math import inf, pi

import numpy as np
from scipy import special

from dagstudio.estimation.adjustment import outcome_family
from dagstudio.estimation.contrasts import Change, Contrast, Interval, Quantity, exposure_levels, steps_of
from dagstudio.estimation.findings import Finding, InstrumentsDisagree, WeakInstrument
from dagstudio.estimation.outcome_model import refuse_aliased
from dagstudio.estimation.plan import Effects, Estimator, FirstStage, Task
from dagstudio.graph import DataError
from dagstudio.stats.few_clusters import allowance
from dagstudio.stats.regression import Fit
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Column, Floats

_WEAK = 10  # the first-stage F below which an instrument is weak


class TwoStages:
    def __init__(self, task: Task, exposure: Floats) -> None:
        sample, plan, settings = task.sample, task.plan, task.settings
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
        self._allowance = None
        if sample.clusters is not None and len(picks) == 1:
            self._allowance = allowance(reduced, picks[0], sample.clusters)
        lever = np.linalg.solve(first.inverse[np.ix_(places, places)], self._moves)
        strength = float(lever @ self._moves)
        if strength <= 1e-12 * sample.rows * exposure.var():
            raise DataError(f"“{plan.instruments[0]}” is unrelated to “{plan.exposures[0]}” in these data.")
        self.moved = first.design[:, places] @ self._moves  # what the instruments do to the exposure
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

    def confidence_set(self, error: float) -> list[Interval]:
        """The effects that the test does not reject. With a weak instrument, they may reach infinity on both sides."""
        from scipy import optimize

        critical = float(special.fdtri(len(self._moves), self._sample.freedom(self.terms), 0.95))
        if self._allowance:
            critical = self._allowance.critical_value**2

        def effect(angle: float) -> float:
            return self.effect.value + error * float(np.tan(angle))

        def excess(angle: float) -> float:
            return self._statistic(-effect(angle), 1) - critical

        angles = np.linspace(-pi / 2, pi / 2, 401)
        if len(self._moves) == 1 and self.f_statistic > critical:  # The set is then one interval.
            angles = angles[::200]
        inside = [excess(angle) < 0 for angle in angles]
        crossings = [place for place in range(len(angles) - 1) if inside[place] != inside[place + 1]]
        ends = [effect(optimize.brentq(excess, *angles[place : place + 2])) for place in crossings]
        if inside[0]:
            ends.insert(0, -inf)
        if inside[-1]:
            ends.append(inf)
        return list(zip(ends[::2], ends[1::2], strict=True))


def first_stage_strength(exposure: Column, instrument: Column, *covariates: Column) -> float:
    """The classical F, for choosing among instruments. It is 0 for one that the data cannot carry."""
    try:
        sample = Sample.of([exposure, instrument, *covariates])
        design, owners = sample.design([one.name for one in (*covariates, instrument)], "linear")
        sample.require_rows(exposure.name, len(owners))
    except DataError:
        return 0.0
    doses = sample.columns[exposure.name].values
    without = design[:, [owner != instrument.name for owner in owners]]
    short, full = (Fit("linear", terms, doses, sample.weights) for terms in (without, design))
    before, after = (float(fit.residuals @ fit.residuals) for fit in (short, full))
    added = max(len(full.kept) - len(short.kept), 1)
    return (before - after) / added / max(after / (sample.rows - len(full.kept)), 1e-12 * before, 1e-300)


def exposure_values(task: Task) -> Floats:
    exposure = task.exposure
    levels = exposure_levels(exposure, task.estimand.reference)
    outcome_family(task.sample, task.plan.outcome, task.settings)  # It refuses an outcome that has no mean.
    if levels and len(levels) > 2:
        raise DataError(
            f"An instrument needs a binary or numeric exposure, and “{exposure.name}” has {len(levels)} categories."
        )
    return (exposure.values == levels[1]).astype(float) if levels else exposure.values


def estimate(task: Task) -> Effects:
    return effects_of(task, TwoStages(task, exposure_values(task)))


def effects_of(task: Task, stages: TwoStages) -> Effects:
    sample, exposure = task.sample, task.exposure
    change = Change(tuple(steps_of(exposure, exposure_levels(exposure, task.estimand.reference))))
    value = stages.effect.value
    if not task.intervals:
        return Effects([Contrast(change, value)])
    error = sample.std_error(stages.effect.influence)
    pieces = stages.confidence_set(error)
    interval = (pieces[0][0], pieces[-1][1]) if pieces else None
    findings: list[Finding] = []
    if stages.f_statistic < _WEAK:
        findings.append(WeakInstrument(tuple(task.plan.instruments), stages.f_statistic))
    if interval is None:
        findings.append(InstrumentsDisagree())
    reach = sample.critical_value(stages.terms) * error
    first_stage = FirstStage(stages.f_statistic, (value - reach, value + reach))
    contrast = Contrast(
        change,
        value,
        error,
        interval,
        pieces=tuple(pieces) if len(pieces) > 1 else (),
        influence=stages.effect.influence,
    )
    return Effects([contrast], findings, first_stage)


TWO_STAGES = Estimator(
    name="iv",
    title="Instrument (2SLS)",
    phrase="two-stage least squares",
    citation="Angrist, Imbens and Rubin 1996",
    strategy="iv",
    estimate=estimate,
    options=("form", "instrument"),
    interval="Anderson–Rubin",
    place=60,
)
