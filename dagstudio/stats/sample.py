"""The rows and variables of one estimate."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from scipy import special

from dagstudio.graph import DataError
from dagstudio.project.question import Form
from dagstudio.stats.design import Basis, matrix
from dagstudio.tables.table import Column, Floats, Indices, complete_rows

MIN_ROWS = 10


def _gaps(columns: Iterable[Column], weights: Column | None) -> dict[str, int]:
    counts = Counter({column.name: int(np.isnan(column.values).sum()) for column in columns})
    if weights:
        counts[weights.name] += int((weights.values == 0).sum())
    return {name: count for name, count in counts.most_common() if count}


def _clusters(column: Column) -> Indices:
    """A row with none is a cluster of its own."""
    alone = np.isnan(column.values)
    return np.where(alone, len(column.levels) + np.cumsum(alone) - 1, column.codes)


@dataclass(frozen=True, eq=False)
class Sample:
    columns: Mapping[str, Column]
    weights: Floats  # with a mean of 1
    clusters: Indices | None = None
    dropped: int = 0
    gaps: Mapping[str, int] = field(default_factory=dict)  # the rows that each column lacks, most first
    is_part: bool = False  # It was drawn at random from the rows that could be used.
    background: tuple[Column, ...] = ()  # other variables that may explain censoring; their gaps cost no row

    @staticmethod
    def of(
        columns: Iterable[Column],
        weights: Column | None = None,
        cluster: Column | None = None,
        lost: Mapping[str, NDArray[np.bool_]] = {},
        background: Iterable[Column] = (),
    ) -> "Sample":
        """The complete rows, less those with no weight. The cells in `lost` stay missing, and cost no row."""
        columns = list(columns)
        needed = [
            one.with_values(np.where(lost[one.name], 0, one.values)) if one.name in lost else one
            for one in columns
        ]
        everything = [*needed, *filter(None, [weights])]
        rows, total = complete_rows(everything), len(columns[0].values)
        shares = np.ones(total)[rows] if weights is None else weights.values[rows]
        if not len(shares):
            worst = max(everything, key=lambda column: np.isnan(column.values).sum())
            if np.isnan(worst.values).all():
                raise DataError(f"“{worst.name}” is empty: no row has a value for it.")
            raise DataError(f"No row is complete. “{worst.name}” is missing most often.")
        if weights and (weights.is_text or shares.min() < 0 or not shares.any()):
            raise DataError(
                f"The weights in “{weights.name}” must be numbers, none negative and not all zero."
            )
        clusters = _clusters(cluster.taken(rows)) if cluster else None
        sample = Sample(
            {column.name: column.taken(rows) for column in columns},
            shares,
            clusters,
            total - int(np.count_nonzero(shares)),
            _gaps(everything, weights),
            background=tuple(column.taken(rows) for column in background),
        )
        return sample.taken(slice(None) if shares.all() else np.flatnonzero(shares))

    @property
    def rows(self) -> int:
        return len(self.weights)

    @property
    def values(self) -> dict[str, Floats]:
        return {name: column.values for name, column in self.columns.items()}

    @property
    def has_gaps(self) -> bool:
        return any(np.isnan(column.values).any() for column in self.columns.values())

    def taken(self, rows: Indices | slice) -> "Sample":
        columns = {name: column.taken(rows) for name, column in self.columns.items()}
        clusters = None if self.clusters is None else np.unique(self.clusters[rows], return_inverse=True)[1]
        weights = self.weights[rows] / self.weights[rows].mean()
        background = tuple(column.taken(rows) for column in self.background)
        return Sample(columns, weights, clusters, self.dropped, self.gaps, background=background)

    def with_column(self, column: Column) -> "Sample":
        return replace(self, columns={**self.columns, column.name: column})

    def design(self, names: Iterable[str], form: Form) -> tuple[Floats, list[str]]:
        return matrix([Basis.of(self.columns[name], form) for name in names], self.values, self.rows)

    def mean(self, values: Floats) -> float:
        return float(self.weights @ values) / self.rows

    def resampled(self, rng: np.random.Generator) -> "Sample":
        """A bootstrap sample, of whole clusters if there are any."""
        if self.clusters is None:
            return self.taken(rng.integers(0, self.rows, self.rows))
        count = self.clusters.max() + 1
        times = np.bincount(rng.integers(0, count, count), minlength=count)
        return self.taken(np.repeat(np.arange(self.rows), times[self.clusters]))

    def part(self, rows: int, seed: int) -> "Sample":
        """That many rows, at random."""
        chosen = np.sort(np.random.default_rng(seed).permutation(self.rows)[:rows])
        return replace(self.taken(chosen), is_part=rows < self.rows)

    def most_rows(self, rng: np.random.Generator) -> Indices:
        """Four fifths of the rows, or of the clusters, at random."""
        units = np.arange(self.rows) if self.clusters is None else self.clusters
        chosen = rng.permutation(units.max() + 1) < 0.8 * (units.max() + 1)
        return np.flatnonzero(chosen[units])

    def is_shared(self, column: Column) -> bool:
        """Whether there are clusters, and it is the same throughout each."""
        if self.clusters is None:
            return False
        a_row = np.unique(self.clusters, return_index=True)[1]
        return np.array_equal(column.values, column.values[a_row][self.clusters])

    def units(self, influence: Floats) -> Floats:
        """Influences of independent units: rows, or the sums within clusters."""
        if self.clusters is None:
            return influence
        count = self.clusters.max() + 1
        if count < 2:
            raise DataError("All rows are in one cluster, so their variability cannot be estimated.")
        sums = np.zeros((count, *influence.shape[1:]))
        np.add.at(sums, self.clusters, influence)
        return sums * float(np.sqrt(count / (count - 1)))

    def std_error(self, influence: Floats) -> float:
        return float(np.sqrt((self.units(influence) ** 2).sum()))

    def require_rows(self, name: str, terms: int) -> None:
        if self.rows < terms + 5:
            raise DataError(
                f"{self.rows} complete rows are too few for a model of “{name}” with {terms} terms."
            )

    def freedom(self, terms: int) -> int:
        return max(1, self.rows - terms if self.clusters is None else int(self.clusters.max()))

    def critical_value(self, terms: int) -> float:
        return float(special.stdtrit(self.freedom(terms), 0.975))
