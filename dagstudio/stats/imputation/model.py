"""The model of one variable given those before it, with the curves and products that the data ask for."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations

import numpy as np
from scipy import special

from dagstudio.stats.imputation.families import Family, Normal, Tilted
from dagstudio.stats.imputation.intercepts import Intercepts
from dagstudio.stats.imputation.variables import Block, NormalVariable, Variable, is_normal
from dagstudio.stats.terms import products
from dagstudio.tables.table import Floats, Indices

Term = tuple[Block, ...]  # one block, or the product of two
_MOST_COLUMNS = 120
_ALWAYS_CROSSED = 30  # columns of products with the exposure that the outcome's model has without evidence
_CLEAR = 0.002  # the p-value at which a curve is added; a product must reach a tenth of it
_ROWS_TO_START = 5  # for each term
_SCREENED_ROWS = 20_000


def _level_against_later(level: int, values: Floats) -> Indices:
    return np.where(values < level, -1, values == level)


def _width(term: Term) -> int:
    return int(np.prod([block.rows.shape[1] for block in term]))


def _columns(term: Term, rows: Indices | slice) -> Floats:
    return term[0].rows[rows] if len(term) == 1 else products(term[0].rows[rows], term[1].rows[rows])


class Model:
    """`exposure` is given for the outcome, whose gaps take no part in any fit."""

    def __init__(
        self,
        variable: Variable,
        family: Family,
        earlier: Sequence[Variable],
        is_last: bool,
        exposure: Variable | None,
    ) -> None:
        earlier = [one for one in earlier if _width((one.line,))]  # A factor with one level has no terms.
        self.variable, self.family, self._earlier = variable, family, earlier
        self.known = np.ones(len(variable.values), bool)
        self.known[variable.gaps] = not is_last
        self._fitted_to = self.known
        self._terms: list[Term] = [(one.line,) for one in earlier]
        crossed: list[Term] = [
            (exposure.tamed, one.tamed) for one in earlier if exposure and one is not exposure
        ]
        if sum(map(_width, crossed)) <= min(_ALWAYS_CROSSED, self.known.sum() / 20):
            self._terms += crossed
        self._coefficients: list[Floats] = []
        self.scores = np.zeros(len(variable.values))
        self.intercepts: Intercepts | None = None  # of the clusters, which are part of the scores

    @staticmethod
    def all_of(
        variable: Variable, earlier: Sequence[Variable], is_last: bool, exposure: Variable | None
    ) -> Iterator["Model"]:
        """Unordered levels get a model each, of that level against the later ones."""
        families: list[Family] = [Tilted(variable.bin_scores, variable.bins_of)]
        if variable.column.is_factor:
            levels = range(len(variable.bin_scores) - 1)
            families = [
                Tilted(np.array([0.0, 1.0]), partial(_level_against_later, level)) for level in levels
            ]
        elif isinstance(variable, NormalVariable):
            families = [Normal(variable.values)]
        elif variable.is_smooth and (is_last or not len(variable.gaps)):
            trial = Model(variable, Normal(variable.values), earlier, is_last, exposure)
            if not variable.is_skewed or trial._leaves_normal_noise():
                families = [Normal(variable.values)]
        return (Model(variable, family, earlier, is_last, exposure) for family in families)

    def _leaves_normal_noise(self) -> bool:
        """A skew may come only from its causes, as from a product of two."""
        rng = np.random.default_rng(0)
        self.heed_guesses(False)
        self.draw(rng)
        if self.extend():
            self.draw(rng)
        rows = self._rows()
        return is_normal(self.family.residuals(self.variable.values[rows], self.scores[rows]))

    def heed_guesses(self, heeds: bool) -> None:
        """Whether it is fitted to imputed values too. It must be, if too few rows have all its variables."""
        recorded = self.known.copy()
        for one in () if heeds else (*self._earlier, self.variable):
            recorded[one.gaps] = False
        is_enough = recorded.sum() >= _ROWS_TO_START * (1 + sum(map(_width, self._terms)))
        self._fitted_to = recorded if is_enough else self.known

    def _rows(self) -> Indices:
        rows = np.flatnonzero(self._fitted_to)
        return rows[self.family.applies(self.variable.values[rows])]

    def draw(self, rng: np.random.Generator) -> None:
        """New parameters, given the current values."""
        rows, blank = self._rows(), np.zeros((len(self.scores), 0))
        # Column by column is the order in which it is built, and in which its products are quickest.
        design = np.vstack([blank.T, *(_columns(term, slice(None)).T for term in self._terms)]).T
        fitted = design if len(rows) == len(design) else design[rows]
        offsets = self.intercepts.by_row[rows] if self.intercepts else 0.0
        drawn = self.family.drawn(fitted, self.variable.values[rows], offsets, rng)
        self.scores = design @ drawn
        if self.intercepts:
            self.intercepts.draw(self.family, self.variable.values, self.scores, rows, design, rng)
            self.scores = self.scores + self.intercepts.by_row
        self._coefficients = np.split(drawn, np.cumsum([_width(term) for term in self._terms]))[:-1]

    def extend(self) -> bool:
        """Adds the terms that clearly explain what the model leaves, and says whether there were any."""
        rows = self._rows()
        rows = rows[:: len(rows) // _SCREENED_ROWS + 1]
        residuals = self.family.residuals(self.variable.values[rows], self.scores[rows])
        residuals = residuals - residuals.mean()
        ranked = sorted(
            [*self._curves(rows, residuals), *self._products(rows, residuals)], key=lambda one: one[0]
        )
        room = min(_MOST_COLUMNS, len(rows) // 10) - sum(map(_width, self._terms))
        before = len(self._terms)
        for p_value, term in ranked:
            if p_value < _CLEAR and _width(term) <= room and not {term, term[::-1]}.intersection(self._terms):
                self._terms.append(term)
                room -= _width(term)
        return len(self._terms) > before

    def _curves(self, rows: Indices, residuals: Floats) -> Iterator[tuple[float, Term]]:
        for block in (block for one in self._earlier for block in one.bends):
            parts = (block.rows[rows] - block.rows[rows].mean(0)) * residuals[:, None]
            sums = parts.sum(0)
            # The bends of a column with few values can repeat each other.
            statistic = sums @ np.linalg.lstsq(parts.T @ parts, sums, rcond=1e-10)[0]
            yield float(special.chdtrc(len(sums), statistic)), (block,)

    def _products(self, rows: Indices, residuals: Floats) -> Iterator[tuple[float, Term]]:
        blocks = [one.tamed for one in self._earlier]
        blocks += [one.bends[1] for one in self._earlier if len(one.bends) > 1]  # the squares
        if len(blocks) < 2:
            return
        columns = np.hstack([block.rows[rows] for block in blocks])
        columns -= columns.mean(0)
        weighted = columns * residuals[:, None]
        statistics = (weighted.T @ columns) ** 2 / np.maximum((weighted**2).T @ columns**2, 1e-300)
        starts = np.cumsum([0, *(block.rows.shape[1] for block in blocks[:-1])])
        sums = np.add.reduceat(np.add.reduceat(statistics, starts, 0), starts, 1)
        for (row, first), (column, second) in combinations(enumerate(blocks), 2):
            if first.variable is not second.variable:
                yield 10 * float(special.chdtrc(_width((first, second)), sums[row, column])), (first, second)

    def slopes(self, variable: Variable) -> dict[Block, Floats]:
        """How the scores of that variable's gaps follow each of its blocks."""
        gaps, slopes = variable.gaps, dict[Block, Floats]()
        for term, coefficients in zip(self._terms, self._coefficients, strict=False):
            if len(term) == 2 and variable in (term[0].variable, term[1].variable):
                table = coefficients.reshape(term[0].rows.shape[1], -1)
                own, other, table = (*term, table.T) if term[0].variable is variable else (*term[::-1], table)
                slopes[own] = slopes.get(own, 0.0) + other.rows[gaps] @ table
            elif term[0].variable is variable:
                slopes[term[0]] = slopes.get(term[0], 0.0) + coefficients[None, :]
        return slopes
