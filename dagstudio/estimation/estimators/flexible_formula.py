"""Any identifying formula with stacks for its conditionals. Their folds give a jackknife, so nothing is fitted twice."""

from dataclasses import replace

import numpy as np
from scipy import special

from dagstudio import progress
from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.findings import Finding, Learned, RareValues
from dagstudio.estimation.interventions import Interventions
from dagstudio.estimation.learned import learning_for
from dagstudio.estimation.learned_formula import LearnedFormula
from dagstudio.estimation.plan import Effects, Estimator, Task
from dagstudio.graph import DataError
from dagstudio.stats.stacking import Learning
from dagstudio.tables.table import Floats

_FOLDS = 10  # With five, the interval would be a quarter wider.


def _learning(task: Task) -> Learning:
    folds = learning_for(Adjustment(task)).folds
    if folds.count >= _FOLDS:
        return Learning(folds)
    sample = task.sample
    units = np.arange(sample.rows) if sample.clusters is None else sample.clusters
    places = np.random.default_rng(task.settings.seed).permutation(units.max() + 1)
    return Learning(replace(folds, of_row=(places % _FOLDS)[units]))


def estimate(task: Task) -> Effects:
    interventions, learning = Interventions(task), _learning(task)
    count = learning.folds.count
    if count < 3:
        raise DataError(f"{count} clusters are too few to learn from.")
    formula = LearnedFormula(task, interventions.names, learning)
    replicates = []
    for fold in progress.counting("Evaluating the formula", range(count)):
        formula.left_out = learning.folds.of_row == fold
        kept = task.sample.taken(np.flatnonzero(~formula.left_out))
        replicates.append(interventions.means(formula.mean, kept))

    def jackknife(values: Floats) -> tuple[float, float]:
        return float(values.mean()), float(values.std() * np.sqrt(count - 1))

    critical = float(special.stdtrit(count - 1, 0.975))
    findings: list[Finding] = []
    if formula.is_thin:
        findings.append(RareValues(tuple(interventions.names)))
    findings.append(Learned(count, tuple(formula.outcome_shapes), ()))
    contrasts = interventions.contrasts(np.array(replicates), jackknife, critical)
    # Nothing corrects these learners, so the next imputation must have its own.
    return Effects(contrasts, findings)


FLEXIBLE_FORMULA = Estimator(
    name="flexible-formula",
    title="Flexible formula",
    phrase="the identifying formula, with stacked learners",
    citation="Shpitser and Pearl 2006",
    strategy="formula",
    estimate=estimate,
    options=(),
    interval="grouped jackknife",
    place=65,
)
