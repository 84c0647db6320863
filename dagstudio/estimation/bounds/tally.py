"""Rows counted by stratum, arm, exposure and outcome, and tables that the population could plausibly have."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from dagstudio import progress
from dagstudio.estimation.bounds.programme import UNKNOWN
from dagstudio.estimation.contrasts import Interval
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Column, Floats, Indices

DRAWS = 2000
_AT_ONCE = 50  # draws of clusters, which may be very many
_FEWEST_IN_AN_ARM = 5  # rows; smaller arms in many strata would narrow the bounds by chance


class Coded(NamedTuple):
    """A level for each row, in which `levels` itself stands for a gap."""

    codes: Indices
    levels: int

    @staticmethod
    def of(columns: Sequence[Column], rows: int) -> "Coded":
        """The combinations that occur."""
        is_known = np.ones(rows, bool)
        for column in columns:
            is_known &= ~np.isnan(column.values)
        combined = np.zeros(is_known.sum(), np.intp)
        for column in columns:
            combined = np.unique(combined * len(column.levels) + column.codes[is_known], return_inverse=True)[
                1
            ]
        levels = int(combined.max(initial=0)) + 1
        codes = np.full(rows, levels)
        codes[is_known] = combined
        return Coded(codes, levels)


class Tables(NamedTuple):
    """Both may start with an axis of draws."""

    strata: Floats  # the share of each
    shares: Floats  # by stratum, arm, exposure and outcome


@dataclass(frozen=True, eq=False)
class Tally:
    sample: Sample
    axes: tuple[Coded, Coded, Coded, Coded]  # strata, arms, exposure, outcome
    people: (
        float | None
    )  # how many the rows stand for, if they are the cells of a table and the weights its counts
    seed: int

    @cached_property
    def _shape(self) -> tuple[int, ...]:
        return tuple(axis.levels + 1 for axis in self.axes)

    @cached_property
    def _cells(self) -> Indices:
        return np.asarray(np.ravel_multi_index([axis.codes for axis in self.axes], self._shape))

    def _summed(self, values: Floats) -> Floats:
        return np.bincount(self._cells, values, int(np.prod(self._shape))).reshape(self._shape).astype(float)

    @cached_property
    def _totals(self) -> Floats:
        return self._summed(self.sample.weights)

    @cached_property
    def _squares(self) -> Floats:
        if self.people:
            return self._totals * self.sample.rows / self.people
        return self._summed(self.sample.weights**2)

    @cached_property
    def arm_sizes(self) -> Floats:
        """The effective number of rows, by stratum and arm."""
        totals, squares = (table[:-1, :-1].sum(axis=(-1, -2)) for table in (self._totals, self._squares))
        return np.divide(totals**2, squares, out=np.zeros_like(totals), where=squares > 0)

    @property
    def uses_every_arm(self) -> bool:
        return bool(self._is_usable[:-1][self.arm_sizes > 0].all())

    @property
    def arms_by_uptake(self) -> list[int]:
        """Their places in a table, from the least exposed to the most. Each is compared with its own strata."""
        counts = self._totals[:-1, :-1, :-1].sum(axis=-1)
        sizes = counts.sum(axis=-1)
        usual = counts[..., 1].sum(axis=1) / sizes.sum(axis=1).clip(1e-300)
        excess = (counts[..., 1] - usual[:, None] * sizes).sum(axis=0) / sizes.sum(axis=0).clip(1e-300)
        return [int(arm) + 1 for arm in np.argsort(excess, kind="stable")]

    def _tables(self, totals: Floats, unseen: Floats | float = 0.0) -> Tables:
        """A row whose arm or stratum is unknown counts as wholly unknown wherever it might belong."""
        sizes = totals.sum(axis=(-1, -2))
        arms = totals[..., :-1, :, :] * self._is_usable[..., None, None]
        arms[..., UNKNOWN, UNKNOWN] += sizes[..., -1:] + sizes[..., -1:, :-1] + sizes[..., -1:, -1:]
        everyone = totals.sum(axis=-3, keepdims=True)
        everyone[..., UNKNOWN, UNKNOWN] += sizes[..., -1:, :].sum(axis=-1, keepdims=True)
        counts = np.concatenate([everyone, arms], axis=-3) if self.axes[1].levels > 1 else everyone
        counts[..., -1, :, :, :] = 0  # the stratum of the rows that lack a covariate
        counts[..., UNKNOWN, UNKNOWN] += unseen
        counts[..., UNKNOWN, UNKNOWN] += counts.sum(axis=(-1, -2)) == 0
        occurs = self._totals.sum(axis=(1, 2, 3)) > 0
        strata, counts = sizes.sum(axis=-1)[..., occurs], counts[..., occurs, :, :, :]
        return Tables(
            strata / strata.sum(axis=-1, keepdims=True), counts / counts.sum(axis=(-1, -2), keepdims=True)
        )

    @property
    def _is_usable(self) -> Floats:
        fewest = _FEWEST_IN_AN_ARM if self.axes[0].levels > 1 else 0
        return np.pad(self.arm_sizes.round(6) >= fewest, ((0, 1), (0, 0))).astype(float)

    @cached_property
    def observed(self) -> Tables:
        return self._tables(self._totals)

    @cached_property
    def drawn(self) -> Tables:
        return self._resampled()

    def _resampled(self) -> Tables:
        """A Bayesian bootstrap, with one more row in each arm of which nothing is known.

        That row allows for patterns that were not seen. For one proportion, it gives Clopper and Pearson's interval.
        """
        rng, totals, squares = np.random.default_rng([self.seed, 0xB0]), self._totals, self._squares
        if self.sample.clusters is None:
            scale = np.divide(squares, totals, out=np.ones_like(totals), where=totals > 0)
            draws = rng.gamma(totals / scale, scale, (DRAWS, *self._shape))
        else:
            by_cluster = sparse.csr_array(
                (self.sample.weights, (self._cells, self.sample.clusters)),
                (totals.size, self.sample.clusters.max() + 1),
            )
            batches = progress.counting("Resampling clusters", range(DRAWS // _AT_ONCE))
            draws = np.hstack(
                [by_cluster @ rng.exponential(size=(by_cluster.shape[1], _AT_ONCE)) for _ in batches]
            )
            draws = draws.T.reshape(DRAWS, *self._shape)
        arms = self._tables(totals).shares.shape[1]
        unseen = rng.exponential(squares.sum() / totals.sum(), (DRAWS, len(totals), arms))
        return self._tables(draws, unseen)

    @property
    def widening(self) -> float:
        """Resampling few clusters understates their spread."""
        if self.sample.clusters is None:
            return 1.0
        count = max(int(self.sample.clusters.max()) + 1, 2)
        return float(
            special.stdtrit(count - 1, 0.975) / special.ndtri(0.975) * np.sqrt((count + 1) / (count - 1))
        )


@dataclass(frozen=True, eq=False)
class TallyWithRisks(Tally):
    """Everyone's arm, and two more for the experiment that an estimate stands in for."""

    risks: tuple[tuple[float, Interval], ...]  # at the reference level and at the other

    def _with_arms(self, tables: Tables, risks: Sequence[Floats | float], unseen: float) -> Tables:
        arms = np.zeros((*tables.shares.shape[:-3], 2, 3, 3))
        for level, risk in enumerate(risks):
            arms[..., 0, level, level, 0], arms[..., 0, level, level, 1] = 1 - risk, risk
        arms *= 1 - unseen
        arms[..., UNKNOWN, UNKNOWN] = unseen
        return Tables(tables.strata, np.concatenate([tables.shares, arms], axis=-3))

    @cached_property
    def observed(self) -> Tables:
        return self._with_arms(
            self._tables(self._totals), [np.clip(risk, 0, 1) for risk, _ in self.risks], 0.0
        )

    @cached_property
    def drawn(self) -> Tables:
        """Each risk is drawn so as to have its own interval."""
        rng, risks = np.random.default_rng([self.seed, 0xB1]), []
        for risk, (low, high) in self.risks:
            errors = rng.normal(size=DRAWS) / special.ndtri(0.975)
            risks.append(np.clip(risk + errors * np.where(errors < 0, risk - low, high - risk), 0, 1))
        return self._with_arms(self._resampled(), risks, unseen=1e-6)
