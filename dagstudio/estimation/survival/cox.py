"""Cox's proportional-hazards model, with Efron's (1977) handling of ties, weights and strata."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dagstudio.stats.design import dependencies, weighted_gram
from dagstudio.tables.table import Floats, Indices

_MAX_STEPS = 40
_CONVERGED = 1e-9
_RIDGE = 1e-6  # keeps a coefficient finite where a group has no events


class _Evaluation(NamedTuple):
    likelihood: float
    score: Floats
    information: Floats


class _Stratum:
    """Its rows are in order of time. Each of several tied events sees a further share of them gone from the risk set."""

    def __init__(
        self, rows: Indices, design: Floats, times: Floats, events: NDArray[np.bool_], weights: Floats
    ) -> None:
        self.rows = rows = rows[np.argsort(times[rows], kind="stable")]
        self._design, self._weights, times = design[rows], weights[rows], times[rows]
        self._cases = np.flatnonzero(events[rows])
        case_times = times[self._cases]
        _, self._starts, self._tie, sizes = np.unique(
            case_times, return_index=True, return_inverse=True, return_counts=True
        )
        self._gone = (np.arange(len(case_times)) - self._starts[self._tie]) / sizes[self._tie]
        self._case_weights = self._over_ties(self._weights[self._cases]) / sizes[self._tie]
        self._first_at_risk = np.searchsorted(times, case_times)
        self._cases_seen = np.searchsorted(case_times, times, "right")

    def _over_ties(self, values: Floats) -> Floats:
        return np.asarray(np.add.reduceat(values, self._starts)[self._tie])

    def _over_risk_sets(self, values: Floats) -> Floats:
        later = np.cumsum(values[::-1], axis=0)[::-1]
        return np.asarray(
            later[self._first_at_risk] - self._gone[:, None] * self._over_ties(values[self._cases])
        )

    def _while_at_risk(self, values: Floats) -> Floats:
        """For each row, the sum of a value of each event for which it was at risk."""
        sums = np.vstack([np.zeros(values.shape[1]), np.cumsum(values, axis=0)])[self._cases_seen]
        sums[self._cases] -= self._over_ties(self._gone[:, None] * values)
        return np.asarray(sums)

    def _parts(self, coefficients: Floats) -> tuple[Floats, Floats, Floats]:
        """Each row's weighted relative hazard; and each event's total of those, and mean of the design."""
        hazards = (self._weights * np.exp((self._design @ coefficients).clip(-100, 100)))[:, None]
        totals = self._over_risk_sets(hazards)
        return hazards, totals, self._over_risk_sets(hazards * self._design) / totals

    def evaluate(self, coefficients: Floats) -> _Evaluation:
        hazards, totals, means = self._parts(coefficients)
        observed = self._weights[self._cases] @ self._design[self._cases]
        expected = hazards * self._while_at_risk(self._case_weights[:, None] / totals)
        return _Evaluation(
            float(observed @ coefficients - self._case_weights @ np.log(totals[:, 0])),
            observed - self._case_weights @ means,
            (self._design * expected).T @ self._design - weighted_gram(means, self._case_weights),
        )

    def scores(self, coefficients: Floats) -> Floats:
        """What each row adds to the score."""
        hazards, totals, means = self._parts(coefficients)
        jumps = self._case_weights[:, None] / totals
        scores = hazards * (self._while_at_risk(jumps * means) - self._design * self._while_at_risk(jumps))
        centres = self._over_ties(means) / self._over_ties(np.ones((len(means), 1)))
        scores[self._cases] += self._weights[self._cases, None] * (self._design[self._cases] - centres)
        return scores


class Cox:
    """The design has no intercept. A column that the others determine gets the coefficient 0."""

    def __init__(
        self,
        design: Floats,
        times: Floats,
        events: NDArray[np.bool_],
        weights: Floats,
        strata: Indices | None = None,
    ) -> None:
        self._shape = design.shape
        centred = design - design.mean(0)
        aliased = dependencies(weighted_gram(centred, weights))
        self._kept = [place for place in range(design.shape[1]) if place not in aliased]
        groups = np.zeros(len(times), int) if strata is None else strata
        self._strata = [
            _Stratum(np.flatnonzero(groups == group), centred[:, self._kept], times, events, weights)
            for group in np.unique(groups[events])
        ]
        self.coefficients = np.zeros(design.shape[1])
        self.covariance = np.zeros((design.shape[1], design.shape[1]))
        if self._kept and self._strata:
            self._maximise_likelihood()

    def _evaluate(self, coefficients: Floats) -> _Evaluation:
        parts = [stratum.evaluate(coefficients) for stratum in self._strata]
        return _Evaluation(
            sum(part.likelihood for part in parts) - _RIDGE / 2 * float(coefficients @ coefficients),
            np.sum([part.score for part in parts], axis=0) - _RIDGE * coefficients,
            np.sum([part.information for part in parts], axis=0) + _RIDGE * np.eye(len(coefficients)),
        )

    def _maximise_likelihood(self) -> None:
        coefficients = np.zeros(len(self._kept))
        current = self._evaluate(coefficients)
        for _ in range(_MAX_STEPS):
            step = np.linalg.solve(current.information, current.score)
            if current.score @ step < _CONVERGED:
                break
            for _ in range(_MAX_STEPS):
                reached = self._evaluate(coefficients + step)
                if reached.likelihood >= current.likelihood - 1e-12 * abs(current.likelihood):
                    coefficients, current = coefficients + step, reached
                    break
                step /= 2
            else:
                break
        self.coefficients[self._kept] = coefficients
        self.covariance[np.ix_(self._kept, self._kept)] = np.linalg.inv(current.information)

    def influence(self) -> Floats:
        """Of each row on each coefficient. The sums of the squares are their sandwich variances."""
        scores = np.zeros((self._shape[0], len(self._kept)))
        for stratum in self._strata:
            scores[stratum.rows] = stratum.scores(self.coefficients[self._kept])
        return scores @ self.covariance[self._kept]
