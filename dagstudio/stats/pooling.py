"""Rubin's rules, which make one estimate of those from several imputations."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import numpy as np
from scipy import special


class Pooled(NamedTuple):
    estimate: float
    std_error: float
    ci: tuple[float, float]


def pooled(estimates: Sequence[float], errors: Sequence[float], freedom: float = inf) -> Pooled:
    """`freedom` is what each would have with no gaps. That of the result is Barnard and Rubin's (1999)."""
    count, estimate = len(estimates), float(np.mean(estimates))
    within = float(np.mean(np.square(errors)))
    between = (1 + 1 / count) * float(np.var(estimates, ddof=1)) if count > 1 else 0.0
    if between > 0:
        lost = between / (within + between)
        observed = freedom if freedom == inf else (freedom + 1) / (freedom + 3) * freedom * (1 - lost)
        freedom = 1 / (lost**2 / (count - 1) + 1 / max(observed, 1))
    error = (within + between) ** 0.5
    reach = float(special.stdtrit(freedom, 0.975)) * error
    return Pooled(estimate, error, (estimate - reach, estimate + reach))
