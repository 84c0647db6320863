"""Two-stage least squares on what the learners leave of the instruments, the exposure and the outcome."""

from dataclasses import replace

import numpy as np

from dagstudio.estimation.estimators.two_stages import TWO_STAGES, TwoStages, effects_of, exposure_values
from dagstudio.estimation.findings import Learned
from dagstudio.estimation.learned import require_rows_to_learn
from dagstudio.estimation.outcome_model import refuse_aliased
from dagstudio.estimation.plan import Correction, Effects, Task
from dagstudio.stats.regression import Fit
from dagstudio.stats.stacking import Folds, Learning, Shape
from dagstudio.tables.table import Column, Floats


def estimate(task: Task) -> Effects:
    sample, plan, doses = task.sample, task.plan, exposure_values(task)
    require_rows_to_learn(sample)
    design, owners = sample.design([*plan.adjusted, *plan.instruments], "linear")
    for name in plan.instruments:
        refuse_aliased(Fit("linear", design, doses, sample.weights, owners), name)
    strata = np.zeros(sample.rows, int)
    learning = task.learning or Learning(
        Folds.dealt(strata, sample.weights, None, len(plan.adjusted), task.settings.seed)
    )
    shapes: dict[str, tuple[Shape, ...]] = {}

    def left_of(name: str, values: Floats) -> Floats:
        stack = learning.stack(name, values, task.covariates)
        shapes[name] = tuple(stack.shares)
        return values - stack.predict()

    levers = [
        Column(f"{owner}\0{place}", left_of(f"{owner}\0{place}", design[:, place]), declared="continuous")
        for place, owner in enumerate(owners)
        if owner in plan.instruments
    ]
    exposure, outcome = left_of(task.exposure.name, doses), left_of(plan.outcome, task.outcome.values)
    columns = {one.name: one for one in (*levers, Column(plan.outcome, outcome, declared="continuous"))}
    left = replace(
        task,
        sample=replace(sample, columns=columns),
        plan=replace(plan, adjusted=[], instruments=[one.name for one in levers]),
    )
    stages = TwoStages(left, exposure)
    effects = effects_of(task, stages)
    weights = sample.weights * stages.moved / ((sample.weights * stages.moved) @ exposure)
    correction = Correction(stages.effect, weights, outcome - stages.effect.value * exposure)
    learned = Learned(learning.folds.count, shapes[plan.outcome], shapes[task.exposure.name])
    return replace(effects, findings=[*effects.findings, learned], correction=correction, learning=learning)


FLEXIBLE_INSTRUMENT = replace(
    TWO_STAGES,
    name="flexible-iv",
    title="Flexible instrument",
    phrase="two-stage least squares, with the covariates partialled out by cross-fitted stacked learners",
    citation="Chernozhukov et al. 2018",
    estimate=estimate,
    options=("instrument",),
    place=55,
)
