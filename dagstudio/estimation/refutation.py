"""Checks that an estimator behaves. None of them can detect confounding that the graph leaves out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from dagstudio.estimation.plan import Effects, Task
from dagstudio.estimation.reuse import REDRAWN
from dagstudio.stats.resampling import resample
from dagstudio.tables.table import Column

DRAWS = 100
RefutationName = Literal["placebo", "random_cause", "subsets"]


@dataclass(frozen=True)
class Refutation:
    name: RefutationName
    expected: float
    mean: float
    range: tuple[float, float]  # of the middle 95% of draws
    draws: int
    passed: bool


def _with_placebo(task: Task, rng: np.random.Generator) -> Task:
    sample, order = task.sample, rng.permutation(task.sample.rows)
    # Shuffled together, an instrument keeps its strength, and loses only its link to the outcome.
    for name in (*task.plan.exposures, *task.plan.instruments):
        sample = sample.with_column(sample.columns[name].taken(order))
    return replace(task, sample=sample)


def _with_random_cause(task: Task, rng: np.random.Generator) -> Task:
    values = rng.standard_normal(task.sample.rows)
    if task.plan.estimator.needs_strata:
        noise = Column("\0noise", (values > 0).astype(float), declared="binary")
    else:
        noise = Column("\0noise", values, declared="continuous")
    plan = replace(task.plan, adjusted=[*task.plan.adjusted, noise.name])
    return replace(task, sample=task.sample.with_column(noise), plan=plan)


def _on_subset(task: Task, rng: np.random.Generator) -> Task:
    return replace(task, sample=task.sample.taken(task.sample.most_rows(rng)))


_CHANGES: dict[RefutationName, Callable[[Task, np.random.Generator], Task]] = {
    "placebo": _with_placebo,
    "random_cause": _with_random_cause,
    "subsets": _on_subset,
}


def _draw(name: RefutationName, task: Task, rng: np.random.Generator) -> float:
    return _CHANGES[name](replace(task, intervals=False), rng).run().contrasts[0].estimate


def refute(name: RefutationName, task: Task, found: Effects, draws: int = DRAWS) -> Refutation:
    if found.correction:
        rng = np.random.default_rng(task.settings.seed)
        values = np.array([REDRAWN[name](found.correction, task.sample, rng) for _ in range(draws)])
    elif name == "placebo" and found.placebos:
        values = found.placebos(draws)
    else:
        title, cells = f"Refuting: {name.replace('_', ' ')}", task.sample.rows * len(task.sample.columns)
        values = np.array(resample(title, partial(_draw, name, task), draws, task.settings.seed, cells))
    contrast = found.contrasts[0]
    expected = 0.0 if name == "placebo" else contrast.estimate
    low, high = np.quantile(values, [0.025, 0.975])
    slack = 0.1 * (contrast.std_error or 0.0) + 1e-12
    steady = name == "placebo" or contrast.std_error is None or values.std() < contrast.std_error
    passed = bool(low - slack <= expected <= high + slack and steady)
    return Refutation(name, expected, float(values.mean()), (float(low), float(high)), len(values), passed)


def refutations(task: Task, found: Effects) -> list[Refutation]:
    """A formula has no place for another covariate."""
    return [
        refute(name, task, found) for name in _CHANGES if name != "random_cause" or task.plan.formula is None
    ]
