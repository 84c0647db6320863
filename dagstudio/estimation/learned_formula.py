"""A formula whose conditionals are stacks, evaluated once for each fold with that fold left out."""

from collections.abc import Mapping, Sequence

import numpy as np

from dagstudio.estimation.modelled import Conditional, Evaluation, chosen_levels
from dagstudio.estimation.plan import Task
from dagstudio.stats.stacking import Learning, Shape, Stack
from dagstudio.tables.table import Column, Floats, Indices

_PARTICLES = 5000
_BINS = 400  # of the density of the residuals


class _Stacked:
    """One variable given others: the chances of its levels, or a mean and a spread with the residuals as noise."""

    def __init__(
        self, formula: "LearnedFormula", column: Column, given: Sequence[str], mean_only: bool
    ) -> None:
        self._formula, self._column = formula, column
        sample = formula.sample
        exposure = next((sample.columns[name] for name in formula.exposures if name in given), None)
        covariates = [sample.columns[name] for name in given if sample.columns[name] is not exposure]

        def stack(purpose: object, response: Floats) -> Stack:
            return formula.learning.stack((column.name, purpose, *given), response, covariates, exposure)

        if column.discrete and not mean_only:
            levels = column.levels[len(column.levels) == 2 :]
            self.stacks = [stack(level, 1.0 * (column.values == level)) for level in levels]
            return
        self.stacks = [stack("mean", column.values)]
        if not mean_only:
            residuals = column.values - self.stacks[0].predict()
            self._spread, self._least = stack("spread", np.abs(residuals)), np.abs(residuals).mean() / 3
            self._noise = residuals / np.maximum(self._spread.predict(), self._least)
            self._noise -= sample.mean(self._noise)

    def _predicted(self, stack: Stack, values: Mapping[str, Floats], rows: int) -> Floats:
        """A stack predicts a row by the fit that left its fold out, and every input is given here."""
        return stack.predict(values, np.full(rows, self._formula.left_out.argmax()))

    def mean(self, values: Mapping[str, Floats], rows: int) -> Floats:
        return self._predicted(self.stacks[0], values, rows)

    def _spreads(self, values: Mapping[str, Floats], rows: int) -> Floats:
        return np.maximum(self._predicted(self._spread, values, rows), self._least)

    def _chances(self, values: Mapping[str, Floats], rows: int) -> Floats:
        chances = np.array([self._predicted(stack, values, rows) for stack in self.stacks])
        return np.vstack([1 - chances, chances]) if len(chances) == 1 else chances / chances.sum(0)

    def draw(self, values: Mapping[str, Floats], rows: int, rng: np.random.Generator) -> Floats:
        if self._column.discrete:
            return chosen_levels(self._column, self._chances(values, rows), rng)
        noise = self._noise[self._formula.drawn_rows(rows, rng)]
        return self.mean(values, rows) + self._spreads(values, rows) * noise

    def density(self, values: Mapping[str, Floats], rows: int) -> Floats:
        from scipy.ndimage import gaussian_filter1d

        own = values[self._column.name]
        if self._column.discrete:
            return np.asarray((self._chances(values, rows) * (self._column.levels[:, None] == own)).sum(0))
        weights = self._formula.sample.weights * ~self._formula.left_out
        width = float(self._noise.std()) * len(weights) ** -0.2  # Silverman's rule
        span = (self._noise.min() - 4 * width, self._noise.max() + 4 * width)
        heights, edges = np.histogram(self._noise, _BINS, span, weights=weights, density=True)
        smooth = gaussian_filter1d(heights, width / (edges[1] - edges[0]), mode="constant")
        spreads = self._spreads(values, rows)
        noise = (own - self.mean(values, rows)) / spreads
        return np.asarray(np.interp(noise, (edges[1:] + edges[:-1]) / 2, smooth, 0, 0) / spreads)


class LearnedFormula(Evaluation):
    """Set `left_out` to the rows of a fold, and `mean` uses nothing that was learned from them."""

    def __init__(self, task: Task, exposures: Sequence[str], learning: Learning) -> None:
        assert task.plan.formula is not None
        sample, plan = task.sample, task.plan
        super().__init__(sample, task.plan.formula, plan.outcome, exposures, task.settings.seed, _PARTICLES)
        self.learning = learning
        self.left_out = learning.folds.of_row == 0
        self.outcome_shapes: dict[Shape, None] = {}

    def conditional(self, name: str, given: Sequence[str], mean_only: bool) -> Conditional:
        model = _Stacked(self, self.sample.columns[name], given, mean_only)
        if mean_only:
            self.outcome_shapes |= dict.fromkeys(model.stacks[0].shares)
        return model

    def drawn_rows(self, count: int, rng: np.random.Generator) -> Indices:
        """The same rows for every fold, but for those that are left out, so that folds differ by little else."""
        rows = super().drawn_rows(count, rng)
        gone = self.left_out[rows]
        rows[gone] = np.resize(rows[~gone], np.count_nonzero(gone))
        return rows
