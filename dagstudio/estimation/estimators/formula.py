"""An identifying formula, evaluated on the table of discrete variables or by fitted models, with a bootstrap."""

from dataclasses import replace

import numpy as np

from dagstudio.estimation import tabulated
from dagstudio.estimation.findings import Finding, FormulaEvaluated, RareValues
from dagstudio.estimation.interventions import Interventions
from dagstudio.estimation.modelled import PARTICLES, Modelled
from dagstudio.estimation.plan import Effects, Estimator, Task
from dagstudio.graph import DataError
from dagstudio.stats.resampling import resample
from dagstudio.stats.sample import MIN_ROWS, Sample
from dagstudio.tables.table import Floats


class _Formula:
    def __init__(self, task: Task) -> None:
        plan = task.plan
        assert plan.formula is not None
        self._task, self._formula = task, plan.formula
        self._on_table = tabulated.applies(task.sample, plan.formula, plan.outcome)
        self.interventions = Interventions(task)
        self.findings: list[Finding] = [FormulaEvaluated(self._on_table)]

    def means(self, sample: Sample, particles: int = PARTICLES) -> Floats:
        task, names = self._task, self.interventions.names
        if self._on_table:
            table = tabulated.Tabulated(sample, self._formula, task.plan.outcome)
            return self.interventions.means(table.mean, sample)
        model = Modelled(replace(task, sample=sample), names, particles)
        means = self.interventions.means(model.mean, sample)
        if model.is_thin and particles == PARTICLES:
            self.findings.append(RareValues(tuple(names)))
        return means

    def draw(self, rng: np.random.Generator) -> Floats:
        return self.means(self._task.sample.resampled(rng), PARTICLES // 5)


def estimate(task: Task) -> Effects:
    sample, resamples = task.sample, task.settings.bootstrap if task.intervals else 0
    formula = _Formula(task)
    means = [formula.means(sample)]
    if resamples and (sample.rows < MIN_ROWS or resamples < 20):
        raise DataError(
            f"An interval needs {MIN_ROWS} rows and 20 resamples. For a table of frequencies, ask for 0 resamples."
        )
    cells = sample.rows * len(sample.columns)
    means += resample("Bootstrap", formula.draw, resamples, task.settings.seed, cells)

    def bootstrap(values: Floats) -> tuple[float, float | None]:
        return float(values[0]), float(values[1:].std(ddof=1)) if resamples else None

    critical = sample.critical_value(len(task.plan.variables))
    return Effects(formula.interventions.contrasts(np.array(means), bootstrap, critical), formula.findings)


FORMULA = Estimator(
    name="formula",
    title="General formula",
    phrase="the identifying formula",
    citation="Shpitser and Pearl 2006",
    strategy="formula",
    estimate=estimate,
    options=("form", "family", "bootstrap"),
    interval="bootstrap ({bootstrap} resamples)",
    place=70,
)
FRONT_DOOR = replace(
    FORMULA,
    name="frontdoor",
    title="Front door",
    phrase="the front-door formula",
    citation="Pearl 1995",
    strategy="frontdoor",
    place=50,
)
