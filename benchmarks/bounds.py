"""python -m benchmarks.bounds [SAMPLES]

How often the interval of Balke and Pearl's bounds covers the true bounds, and how often a valid instrument is
refuted. The designs include those that break the usual bootstrap: ties between constraints, rare events, small
samples, and a population at the edge of the instrument inequality.
"""

import sys

import numpy as np

from dagstudio.estimation.bounds.limits import Limits
from dagstudio.estimation.bounds.tally import Coded, Tally
from dagstudio.stats.sample import Sample

# P(x, y | z) for each arm, in the order 00, 01, 10, 11; and the number of people.
DESIGNS = {
    "A trial with partial compliance": ([[0.92, 0.08, 0, 0], [0.32, 0.07, 0.14, 0.47]], 337),
    "The same, small": ([[0.92, 0.08, 0, 0], [0.32, 0.07, 0.14, 0.47]], 40),
    "An irrelevant instrument, so all constraints tie": ([[0.25] * 4] * 2, 500),
    "The same with four arms": ([[0.4, 0.1, 0.2, 0.3]] * 4, 800),
    "Rare events": ([[0.994, 0.006, 0, 0], [0.197, 0.003, 0.799, 0.001]], 1000),
    "Full compliance, so the bounds meet": ([[0.7, 0.3, 0, 0], [0, 0, 0.5, 0.5]], 400),
    "At the edge of the inequality": ([[0.5, 0.1, 0.2, 0.2], [0.1, 0.5, 0.2, 0.2]], 600),
}


def limits_of(counts: np.ndarray, people: float, seed: int) -> Limits:
    strata, arms, exposure, outcome = np.indices(counts.shape).reshape(4, -1)
    axes = (Coded(strata, len(counts)), Coded(arms, counts.shape[1]), Coded(exposure, 2), Coded(outcome, 2))
    return Limits(Tally(Sample({}, counts.ravel() / counts.mean()), axes, people, seed), [0.0, 1.0])


def effect(limits: Limits):
    return limits.mean(lambda _, without, treated: treated - without, (-1, 1))


def measure(title: str, arms: list, people: int, strata: int, samples: int) -> None:
    chances = np.array([arms] * strata).reshape(strata, -1, 2, 2) / len(arms) / strata
    least, most = effect(limits_of(chances, 1e12, 0)).bounds
    rng, covered, refuted, excess = np.random.default_rng(1), 0, 0, 0.0
    for seed in range(samples):
        limits = limits_of(rng.multinomial(people, chances.ravel()).reshape(chances.shape), people, seed)
        low, high = effect(limits).ci
        covered += low <= least + 1e-9 and most - 1e-9 <= high
        refuted += limits.p_value < 0.05
        excess += high - low - (most - least)
    print(
        f"{title:50} covered {covered / samples:6.1%}, wider by {excess / samples:.3f}, refuted {refuted / samples:5.1%}",
        flush=True,
    )


def measure_survey(clusters: int, samples: int) -> None:
    """Clusters of 15 that differ in their risk, with the instrument given by cluster and with skewed weights."""
    rng, covered = np.random.default_rng(2), 0
    cluster = np.repeat(np.arange(clusters), 15)
    arm, rows = cluster % 2, len(cluster)
    for seed in range(samples):
        exposure = arm * (rng.random(rows) < 0.8)
        outcome = (rng.random(rows) < rng.beta(2, 2, clusters)[cluster]).astype(int)
        weights = rng.lognormal(0, 0.7, rows)
        axes = (Coded(0 * arm, 1), Coded(arm, 2), Coded(exposure, 2), Coded(outcome, 2))
        tally = Tally(Sample({}, weights / weights.mean(), cluster), axes, None, seed)
        low, high = effect(Limits(tally, [0.0, 1.0])).ci
        covered += low <= -0.1 and high >= 0.1
    print(f"{f'A survey of {clusters} clusters':50} covered {covered / samples:6.1%}")


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 400
    for name, (shares, size) in DESIGNS.items():
        measure(name, shares, size, 1, count)
    measure("Ties in each of six strata", [[0.25] * 4] * 2, 900, 6, count // 2)
    for number in (12, 60):
        measure_survey(number, count)
