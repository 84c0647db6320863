"""From a plan and a sample to contrasts with intervals, whichever the method."""

from dataclasses import dataclass, field
from functools import partial
from math import exp, log

import numpy as np

from dagstudio.estimation import tabulated
from dagstudio.estimation.adjusting import Adjuster, Quantity, outcome_family
from dagstudio.estimation.instrumental import FirstStage, TwoStages
from dagstudio.estimation.modelled import PARTICLES, Modelled
from dagstudio.estimation.plan import BY_ADJUSTMENT, Plan
from dagstudio.graph import DataError
from dagstudio.project.settings import EstimateSettings
from dagstudio.stats.resampling import resample
from dagstudio.stats.sample import MIN_ROWS, Sample
from dagstudio.tables.table import Column, Floats, require_variation

Interval = tuple[float, float]


@dataclass(frozen=True)
class Ratio:
    estimate: float
    ci: Interval | None


@dataclass(frozen=True)
class Contrast:
    contrast: str
    estimate: float
    std_error: float | None = None
    ci: Interval | None = None
    risk_ratio: Ratio | None = None
    odds_ratio: Ratio | None = None


@dataclass(frozen=True)
class Effects:
    contrasts: list[Contrast]
    warnings: list[str] = field(default_factory=list)
    first_stage: FirstStage | None = None
    adjuster: Adjuster | None = None
    notes: list[str] = field(default_factory=list)


def exposure_levels(column: Column, reference: str | None) -> list[float] | None:
    """The reference first. None for an exposure whose effect is per unit."""
    if column.kind == "continuous" and reference is not None:
        raise DataError(f"“{column.name}” is continuous, so it has no reference level.")
    if not column.is_factor and reference is None:
        return None
    first = column.baseline if reference is None else column.value_of(reference)
    return [float(level) for level in sorted(column.levels, key=lambda level: level != first)]


def event_level(column: Column, event: str | None) -> float:
    return (
        column.value_of(event)
        if event is not None
        else float(column.levels[column.levels != column.baseline][-1])
    )


def _wording(plan: Plan, column: Column, levels: list[float] | None) -> list[str]:
    name = plan.words.name(column.name)
    if levels is None:
        return [f"{name} (per {'level' if column.is_text else 'unit'})"]
    return [
        f"{name} ({column.level_name(level)} against {column.level_name(levels[0])})" for level in levels[1:]
    ]


def effects(sample: Sample, plan: Plan, settings: EstimateSettings, intervals: bool = True) -> Effects:
    for name in (*plan.exposures, plan.outcome, *plan.instruments):
        require_variation(sample.columns[name])
    outcome = sample.columns[plan.outcome]
    if outcome.kind == "binary":
        sample = sample.with_column(
            outcome.with_values(1.0 * (outcome.values == event_level(outcome, settings.event)))
        )
    elif settings.event is not None:
        raise DataError(f"“{plan.outcome}” is not binary, so it has no event level.")
    if plan.method not in BY_ADJUSTMENT and settings.target == "treated":
        raise DataError("The effect on the treated is estimated by adjustment only.")
    if plan.formula is not None:
        return _by_formula(sample, plan, settings, intervals)
    if sample.rows < MIN_ROWS:
        raise DataError(f"{sample.rows} complete rows are too few to estimate an effect on “{plan.outcome}”.")
    return (_by_instrument if plan.method == "iv" else _by_adjustment)(sample, plan, settings, intervals)


def _by_adjustment(sample: Sample, plan: Plan, settings: EstimateSettings, intervals: bool) -> Effects:
    exposure = sample.columns[plan.exposures[0]]
    levels = exposure_levels(exposure, settings.reference)
    adjuster = Adjuster(sample, plan, settings, levels)
    critical = sample.critical_value(adjuster.terms)

    def ratio(high: Quantity, low: Quantity, odds: bool) -> Ratio | None:
        if sample.columns[plan.outcome].kind != "binary" or not all(
            1e-9 < mean.value < 1 - 1e-9 for mean in (high, low)
        ):
            return None
        top, bottom = (
            Quantity(log(m / (1 - odds * m)), influence / (m * (1 - odds * m)))
            for m, influence in (high, low)
        )
        value, influence = top.minus(bottom)
        reach = min(critical * sample.std_error(influence), 500)
        return Ratio(exp(value), (exp(value - reach), exp(value + reach)))

    def contrast(words: str, effect: Quantity, *ratios: Ratio | None) -> Contrast:
        error = sample.std_error(effect.influence)
        return Contrast(
            words,
            effect.value,
            error,
            (effect.value - critical * error, effect.value + critical * error),
            *ratios,
        )

    if levels is None:
        contrasts = [contrast(_wording(plan, exposure, levels)[0], adjuster.slope())]
    else:
        contrasts = []
        for words, level in zip(_wording(plan, exposure, levels), levels[1:], strict=True):
            high, low = (
                adjuster.mean(one, level if settings.target == "treated" else None)
                for one in (level, levels[0])
            )
            contrasts.append(
                contrast(words, high.minus(low), ratio(high, low, False), ratio(high, low, True))
            )
    if plan.method == "regression" and intervals:
        adjuster.check_overlap()
    return Effects(contrasts, list(dict.fromkeys(adjuster.notes)), adjuster=adjuster)


def _by_instrument(sample: Sample, plan: Plan, settings: EstimateSettings, intervals: bool) -> Effects:
    exposure = sample.columns[plan.exposures[0]]
    levels = exposure_levels(exposure, settings.reference)
    outcome_family(sample, plan.outcome, settings)
    if levels and len(levels) > 2:
        raise DataError(
            f"An instrument needs a binary or numeric exposure, and “{exposure.name}” has {len(levels)} categories."
        )
    stages = TwoStages(
        sample, plan, settings, 1.0 * (exposure.values == levels[1]) if levels else exposure.values
    )
    value, error, (words,) = (
        stages.effect.value,
        sample.std_error(stages.effect.influence),
        _wording(plan, exposure, levels),
    )
    if not intervals:
        return Effects([Contrast(words, value)])
    interval, reach, strength = (
        stages.interval(error),
        sample.critical_value(stages.terms) * error,
        stages.f_statistic,
    )
    notes = []
    if strength < 10:
        notes.append(
            f"“{', '.join(plan.instruments)}” is a weak instrument (first-stage F = {strength:.1f}). Trust the interval, not the estimate."
        )
    if interval is None:
        notes.append("The instruments disagree: no single effect fits them all, so there is no interval.")
    return Effects(
        [Contrast(words, value, error, interval)], notes, FirstStage(strength, (value - reach, value + reach))
    )


class _Formula:
    """The interventions to compare. They are fixed on the whole sample, and then evaluated on resamples too."""

    def __init__(self, sample: Sample, plan: Plan, settings: EstimateSettings) -> None:
        assert plan.formula is not None
        self._formula, self._plan, self._settings = plan.formula, plan, settings
        columns, joint = [sample.columns[name] for name in plan.exposures], len(plan.exposures) > 1
        held = {name: sample.columns[name].value_of(value) for name, value in settings.hold}
        self.exact = tabulated.applies(sample, plan.formula, plan.outcome)
        outcome_family(sample, plan.outcome, settings)
        levels = [exposure_levels(column, None if joint else settings.reference) for column in columns]
        if joint and any(own and len(own) > 2 for own in levels):
            raise DataError("In a joint intervention, each exposure must be binary or numeric.")
        self.divisor, values = 1.0, []
        for column, own in zip(columns, levels, strict=True):
            if own is None and column.discrete:  # ordinal: from its lowest level to its highest, or one step
                own = [float(column.levels[0]), float(column.levels[1 if joint else -1])]
                self.divisor = 1.0 if joint else own[1] - own[0]
            elif own is None:
                self.divisor = 1.0 if joint else float(column.values.std())
                own = [sample.mean(column.values) + side * self.divisor / 2 for side in (-1, 1)]
            values.append(own)
        self.settings = [
            {**dict(zip(plan.exposures, setting, strict=True)), **held}
            for setting in zip(*values, strict=True)
        ]
        holding = "".join(
            f", with {plan.words.name(name)} held at {sample.columns[name].level_name(value)},"
            for name, value in held.items()
        )
        self.words = [
            " and ".join(words) + holding
            for words in zip(*map(partial(_wording, plan), columns, levels), strict=True)
        ]
        self.has_ratios = all(levels) and sample.columns[plan.outcome].kind == "binary"
        self.notes: list[str] = []

    def means(self, sample: Sample, particles: int = PARTICLES) -> Floats:
        if self.exact:
            table = tabulated.Tabulated(sample, self._formula, self._plan.outcome)
            return np.array([table.mean(setting) for setting in self.settings])
        model = Modelled(
            sample, self._formula, self._plan.outcome, list(self.settings[0]), self._settings, particles
        )
        means = np.array([model.mean(setting) for setting in self.settings])
        if model.effective_share < 0.02 and particles == PARTICLES:
            self.notes.append(
                f"Poor overlap: these values of {', '.join(self.settings[0])} are rare, so the formula rests on few rows."
            )
        return means

    def draw(self, sample: Sample, rng: np.random.Generator) -> Floats:
        return self.means(sample.resampled(rng), PARTICLES // 5)


def _by_formula(sample: Sample, plan: Plan, settings: EstimateSettings, intervals: bool) -> Effects:
    formula = _Formula(sample, plan, settings)
    means, draws = formula.means(sample), None
    if intervals and settings.bootstrap:
        if sample.rows < MIN_ROWS or settings.bootstrap < 20:
            raise DataError(
                f"An interval needs {MIN_ROWS} rows and 20 resamples. For a table of frequencies, ask for 0 resamples."
            )
        draws = np.array(
            resample("Bootstrap", partial(formula.draw, sample), settings.bootstrap, settings.seed)
        )
    critical = sample.critical_value(len(plan.variables))

    def spread(values: Floats, place: int) -> float:
        return float(np.std(values[:, place] - values[:, 0], ddof=1))

    def ratio(place: int, odds: bool) -> Ratio | None:
        everything = means[None] if draws is None else np.vstack([means, draws])
        if not formula.has_ratios or not np.all((everything > 0) & (everything < 1)):
            return None
        logs = np.log(everything / (1 - odds * everything))
        value, reach = logs[0, place] - logs[0, 0], 0 if draws is None else critical * spread(logs[1:], place)
        return Ratio(exp(value), None if draws is None else (exp(value - reach), exp(value + reach)))

    contrasts = []
    for place, words in enumerate(formula.words, 1):
        value = float(means[place] - means[0]) / formula.divisor
        error = None if draws is None else spread(draws, place) / formula.divisor
        interval = None if error is None else (value - critical * error, value + critical * error)
        contrasts.append(Contrast(words, value, error, interval, ratio(place, False), ratio(place, True)))
    how = "on the table of the discrete variables" if formula.exact else "by fitted conditional models"
    return Effects(contrasts, formula.notes, notes=[f"The formula is evaluated {how}."])
