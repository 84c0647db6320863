"""A random intercept for each cluster, so that a row's imputed value resembles those of its cluster."""

import numpy as np
from scipy import linalg

from dagstudio.stats.imputation.families import Family, Normal, scattered
from dagstudio.tables.table import Floats, Indices

_NEWTON_STEPS = 8
_SETTLED = 0.2
_SPREADS = np.geomspace(0.01, 30, 48)  # that the intercepts may have, in units of the noise or of log odds
_WIDEST_TILT = 4.0  # Past this, a cluster whose rows are all alike would drive its intercept to infinity.
_PRIOR = 0.01


class Intercepts:
    """They are centred on a regression on what is the same throughout a cluster.

    Its coefficients repeat some of the model's own, which could otherwise move only by small steps.
    """

    def __init__(self, clusters: Indices) -> None:
        self._clusters = clusters
        self._firsts = np.unique(clusters, return_index=True)[1]
        self._drawn, self._modes, self._centres = np.zeros((3, len(self._firsts)))
        self._spread = 1.0

    @property
    def by_row(self) -> Floats:
        return self._drawn[self._clusters]

    def draw(
        self,
        family: Family,
        values: Floats,
        scores: Floats,
        rows: Indices,
        design: Floats,
        rng: np.random.Generator,
    ) -> None:
        """Given the rest of the model, whose `scores` leave the intercepts out. It is fitted to `rows`."""
        unit = family.spread if isinstance(family, Normal) else 1.0
        pulls, information = self._evidence(family, values[rows], scores[rows], self._clusters[rows])
        is_shared = (design == design[self._firsts][self._clusters]).all(0)
        shared = np.column_stack([np.ones(len(self._firsts)), design[self._firsts][:, is_shared]])

        kept = 1 / (1 + (unit * self._spread) ** 2 * information)
        precision = (shared.T * (information * kept)) @ shared + _PRIOR / unit**2 * np.eye(shared.shape[1])
        factor = linalg.cholesky(precision)
        fitted = linalg.cho_solve((factor, False), (pulls * kept) @ shared)
        self._centres = shared @ scattered(fitted, factor, 1.0, rng)

        # The spread is drawn with the intercepts integrated out, under a half-Cauchy prior.
        spreads = _SPREADS if isinstance(family, Normal) else _SPREADS[_SPREADS <= _WIDEST_TILT]
        variances = (unit * spreads[:, None]) ** 2
        growth = 1 + variances * information
        surprises = (pulls - information * self._centres) ** 2
        log_odds = (surprises * variances / growth - np.log(growth)).sum(1) / 2 + np.log(
            spreads / (1 + spreads**2)
        )
        self._spread = float(spreads[np.argmax(log_odds + rng.gumbel(size=len(spreads)))])

        prior = (unit * self._spread) ** -2
        self._modes = (pulls + prior * self._centres) / (information + prior)
        self._drawn = self._modes + rng.standard_normal(len(pulls)) / np.sqrt(information + prior)

    def _evidence(
        self, family: Family, values: Floats, scores: Floats, clusters: Indices
    ) -> tuple[Floats, Floats]:
        """Each cluster's log-likelihood, as `pull * intercept - information * intercept ** 2 / 2` near its mode."""
        at, prior = self._modes, self._spread**-2
        for _ in range(_NEWTON_STEPS):
            slopes, information = (
                np.bincount(clusters, part, len(at))
                for part in family.derivatives(values, scores + at[clusters])
            )
            pulls = slopes + information * at
            step = (pulls + prior * self._centres) / (information + prior) - at
            if isinstance(family, Normal) or np.abs(step).max() < _SETTLED:
                break
            at = at + step.clip(-1, 1)
        return pulls, information.astype(float)
