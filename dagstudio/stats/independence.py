"""Conditional independence tests on complete rows. Variables are places in the list of columns."""

from collections.abc import Sequence
from functools import cached_property
from math import hypot, sqrt

import numpy as np
from scipy import special

from dagstudio.graph import DataError
from dagstudio.project.question import Form
from dagstudio.project.settings import TestName
from dagstudio.stats.design import Basis, dependencies, matrix
from dagstudio.stats.flexible import Flexible
from dagstudio.stats.regression import Fit
from dagstudio.stats.testing import (
    Outcome,
    Test,
    Untestable,
    association_outcome,
    at_most,
    correlation_outcome,
)
from dagstudio.tables.table import Column, Floats, Indices

KERNEL_ROWS = 1000  # The kernel test takes cubic time.
_SPARSE = 5  # rows a cell


class FisherZ(Test):
    name = "fisherz"

    def __init__(self, columns: Sequence[Column], seed: int = 1) -> None:
        super().__init__(columns)
        for column in columns:
            if column.kind == "categorical":
                raise DataError(
                    f"“{column.name}” is categorical, so it has no correlation. Use the regression test."
                )

    @cached_property
    def correlations(self) -> Floats:
        return correlation_matrix(self.columns)

    def run(self, a: int, b: int, given: Sequence[int]) -> Outcome:
        freedom, places = self.rows - len(given) - 3, [*given, a, b]
        if freedom < 1:
            raise self._too_few(places)
        block = self.correlations.take(places, 0).take(places, 1)
        try:
            factor = np.linalg.cholesky(block)
        except np.linalg.LinAlgError:
            factor = np.zeros_like(block)
        shared, own = factor[-1, -2:].tolist()
        if min(*factor.diagonal()[:-1].tolist(), hypot(shared, own)) < 1e-5:
            involved = {
                places[p] for place, sources in dependencies(block).items() for p in (place, *sources)
            }
            raise Untestable(
                f"{self._names(sorted(involved) or places)} are collinear: one is a linear function of the others."
            )
        value = shared / hypot(shared, own)
        return correlation_outcome(value, freedom, float(self._p(np.array(value), freedom)), self.rows)

    @staticmethod
    def _p(values: Floats, freedom: int) -> Floats:
        result: Floats = special.erfc(np.arctanh(np.minimum(np.abs(values), 1 - 1e-15)) * sqrt(freedom / 2))
        return result

    def p_values(self, a: int, others: Indices, sets: Indices) -> Floats:
        table, freedom = self.correlations, self.rows - sets.shape[1] - 3
        if freedom < 1:
            return np.zeros((len(sets), len(others)))
        crossed = table[sets[:, :, None], np.append(others, a)]
        solved = np.linalg.solve(table[sets[:, :, None], sets[:, None, :]], crossed)
        variances = 1 - (crossed * solved).sum(1)
        covariances = table[a, others] - (crossed[:, :, :-1] * solved[:, :, -1:]).sum(1)
        found = self._p(
            covariances / np.sqrt(np.maximum(variances[:, :-1] * variances[:, -1:], 1e-300)), freedom
        )
        found[(sets[:, :, None] == others).any(1)] = 0
        return found


def correlation_matrix(columns: Sequence[Column]) -> Floats:
    """In blocks of rows, so that the table is never copied whole."""
    means, gram = np.array([[column.values.mean()] for column in columns]), np.zeros((len(columns),) * 2)
    for start in range(0, len(columns[0].values), 20_000):
        block = np.array([column.values[start : start + 20_000] for column in columns])
        block -= means
        gram += block @ block.T
    scale = np.sqrt(np.maximum(np.diag(gram), 1e-300))
    return gram / np.outer(scale, scale)


def strata(columns: Sequence[Column], rows: int) -> tuple[Indices, int]:
    """A number for each row's combination of levels, and a bound on those numbers."""
    codes, count = np.zeros(rows, np.intp), 1
    for column in columns:
        codes, count = codes * len(column.levels) + column.codes, count * len(column.levels)
        if count > rows:
            seen, codes = np.unique(codes, return_inverse=True)
            count = len(seen)
    return codes, count


class ChiSquare(Test):
    """Summed over the strata. Levels that a stratum lacks count for no degrees of freedom."""

    name: TestName = "chisq"

    def __init__(self, columns: Sequence[Column], seed: int = 1) -> None:
        super().__init__(columns)
        for column in columns:
            if not column.discrete and len(column.levels) > 20:
                raise DataError(
                    f"“{column.name}” is continuous, so it cannot be cross-tabulated. Use the regression test."
                )

    def _terms(self, observed: Floats, expected: Floats) -> Floats:
        return (observed - expected) ** 2 / expected

    def _statistic(self, a: int, b: int, given: Sequence[int]) -> tuple[float, int, Floats]:
        first, second = self.columns[a], self.columns[b]
        codes, count = strata([self.columns[place] for place in given], self.rows)
        shape = (count, len(first.levels), len(second.levels))
        if np.prod(shape, dtype=float) > 2e7:
            raise self._too_few([a, b, *given])
        counts = np.bincount(
            (codes * shape[1] + first.codes) * shape[2] + second.codes, minlength=np.prod(shape)
        ).reshape(shape)
        across, down = counts.sum(2), counts.sum(1)
        expected = across[:, :, None] * down[:, None, :] / np.maximum(across.sum(1), 1)[:, None, None]
        freedom = int((np.maximum((across > 0).sum(1) - 1, 0) * np.maximum((down > 0).sum(1) - 1, 0)).sum())
        if not freedom:
            raise Untestable(
                f"The strata of {self._names(given)} are empty of evidence: in none do both {self._names([a, b])} vary."
            )
        return float(self._terms(counts[expected > 0], expected[expected > 0]).sum()), freedom, expected

    def p_value(self, a: int, b: int, given: Sequence[int]) -> float:
        try:
            statistic, freedom, _ = self._statistic(a, b, given)
        except Untestable:
            return 0.0
        return float(special.chdtrc(freedom, statistic))

    def run(self, a: int, b: int, given: Sequence[int]) -> Outcome:
        statistic, freedom, expected = self._statistic(a, b, given)
        outcome = association_outcome(
            statistic, freedom, self.rows * (min(expected.shape[1:]) - 1), self.rows
        )  # Cramér's V
        if np.mean(expected[expected > 0] < _SPARSE) > 0.2:
            return outcome._replace(
                note=f"Many cells of {self._names([a, b, *given])} have few rows, so the p-value is rough."
            )
        return outcome


class GSquare(ChiSquare):
    name = "gsq"

    def _terms(self, observed: Floats, expected: Floats) -> Floats:
        result: Floats = 2 * special.xlogy(observed, observed / expected)
        return result


class Regression(Test):
    """Products of residuals (Shah and Peters 2020; Ankan and Textor 2023). It stays valid under unequal variances."""

    name: TestName = "regression"

    def __init__(self, columns: Sequence[Column], seed: int = 1) -> None:
        super().__init__(columns)
        self._residuals: dict[tuple[object, ...], tuple[Floats, int]] = {}

    def residuals(
        self, place: int, given: Sequence[int], own: Form = "linear", others: Form = "linear"
    ) -> tuple[Floats, int]:
        """An orthonormal basis of what `given` leaves of the variable, and how many terms were fitted."""
        key = (place, own, others, *sorted(given))
        if key not in self._residuals:
            if len(self._residuals) * self.rows > 2e7:
                self._residuals.clear()
            known, column = [self.columns[other] for other in sorted(given)], self.columns[place]
            bases = [Basis.of(other, others, factor=other.discrete) for other in known]
            design, owners = matrix(bases, {other.name: other.values for other in known}, self.rows)
            basis, ones = Basis.of(column, own, factor=column.discrete), np.ones(self.rows)
            targets = basis(column.values)
            if self.rows < design.shape[1] + targets.shape[1] + 8:
                raise self._too_few([place, *given])
            logistic = basis.levels is not None and bool(given) and targets.shape[1] <= 10
            fits = (
                Fit("logistic" if logistic else "linear", design, target, ones, owners)
                for target in targets.T
            )
            vectors, sizes, _ = np.linalg.svd(
                np.column_stack([fit.residuals for fit in fits]), full_matrices=False
            )
            if sizes[0] < 1e-4:
                raise Untestable(
                    f"{self._names(given)} determine {self._names([place])} exactly, so nothing is left to test."
                )
            vectors = vectors[:, sizes > 1e-6 * sizes[0]]
            self._residuals[key] = (
                vectors * np.sign(vectors[:, 0] @ (targets[:, 0] - targets[:, 0].mean())),
                design.shape[1],
            )
        return self._residuals[key]

    def run(self, a: int, b: int, given: Sequence[int]) -> Outcome:
        (first, terms), (second, _) = self.residuals(a, given), self.residuals(b, given)
        count = first.shape[1] * second.shape[1]
        if self.rows < 5 * count:
            raise self._too_few([a, b, *given])
        sums = (first.T @ second).ravel()
        if (
            count > 9
        ):  # Too many products to estimate their covariance: Pillai's trace assumes that they are alike.
            statistic = (self.rows - terms) * float(sums @ sums)
        else:
            products = (first[:, :, None] * second[:, None, :]).reshape(self.rows, -1)
            statistic = float(sums @ np.linalg.pinv(products.T @ products, hermitian=True) @ sums) * (
                1 - terms / self.rows
            )
        p_value = float(special.chdtrc(count, statistic))
        if count == 1:
            return correlation_outcome(float(sums[0]), self.rows - terms - 2, p_value, self.rows)
        return self._shared(first, second, terms)._replace(p_value=p_value)

    def _shared(self, first: Floats, second: Floats, terms: int) -> Outcome:
        free = self.rows - terms
        return association_outcome(
            free * float(((first.T @ second) ** 2).sum()), first.shape[1] * second.shape[1], free, self.rows
        )


class Kernel(Regression):
    """causal-learn's KCI (Zhang et al. 2011). Its effect size is what splines of the two residuals share."""

    name = "kci"
    most_rows = KERNEL_ROWS

    def __init__(self, columns: Sequence[Column], seed: int = 1) -> None:
        super().__init__(at_most(KERNEL_ROWS, columns, seed))

    def _features(self, places: Sequence[int]) -> Floats:
        blocks = np.column_stack(
            [Basis.of(self.columns[place])(self.columns[place].values) for place in places]
        )
        if not blocks.size or not np.ptp(blocks, axis=0).all() or self.rows < 20:
            raise self._too_few(places)
        return blocks

    def p_value(self, a: int, b: int, given: Sequence[int]) -> float:
        from causallearn.utils.KCI.KCI import KCI_CInd, KCI_UInd

        pair = [self._features([place]) for place in sorted((a, b))]
        return float(
            (
                KCI_CInd().compute_pvalue(*pair, self._features(given))
                if given
                else KCI_UInd().compute_pvalue(*pair)
            )[0]
        )

    def run(self, a: int, b: int, given: Sequence[int]) -> Outcome:
        (first, terms), (second, _) = (self.residuals(place, given, "spline", "spline") for place in (a, b))
        return self._shared(first, second, terms)._replace(p_value=self.p_value(a, b, given))


TESTS: dict[TestName, type[Test]] = {
    test.name: test for test in (FisherZ, ChiSquare, GSquare, Regression, Kernel, Flexible)
}
