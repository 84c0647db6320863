"""Refutations of a cross-fitted estimate. Each repeats its last step on changed data, and keeps the learners."""

from collections.abc import Callable

import numpy as np

from dagstudio.estimation.plan import Correction
from dagstudio.stats.sample import Sample


def with_placebo(correction: Correction, sample: Sample, rng: np.random.Generator) -> float:
    """Each row takes another's exposure with its weight, against what the learners leave of its own outcome."""
    residuals = correction.residuals - sample.mean(correction.residuals)
    return float(rng.permutation(correction.weights / sample.weights) @ (sample.weights * residuals))


def with_random_cause(correction: Correction, sample: Sample, rng: np.random.Generator) -> float:
    """The model of the outcome gains a term for the noise."""
    noise = rng.standard_normal(sample.rows)
    slope = sample.mean(noise * correction.residuals) / sample.mean(noise**2)
    return correction.effect.value - slope * float(correction.weights @ noise)


def on_subset(correction: Correction, sample: Sample, rng: np.random.Generator) -> float:
    rows = sample.most_rows(rng)
    share = sample.weights[rows].sum() / sample.rows
    return correction.effect.value + float(correction.effect.influence[rows].sum() / share)


REDRAWN: dict[str, Callable[[Correction, Sample, np.random.Generator], float]] = {
    "placebo": with_placebo,
    "random_cause": with_random_cause,
    "subsets": on_subset,
}
