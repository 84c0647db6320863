"""Which of a diagram's other variables are worth using to explain the gaps."""

from collections.abc import Sequence

import numpy as np

from dagstudio.estimation.codes import MOST_CODES
from dagstudio.stats.association import explained_share
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Column

MOST_COMPLETE = 20
MOST_INCOMPLETE = 6  # Each must be imputed too.
_MOST_LEVELS = 20
_MOST_MISSING = 0.5
_ROWS = 20_000


def chosen_helpers(sample: Sample, offered: Sequence[str], incomplete: Sequence[str]) -> list[str]:
    """All that can be used or, of many, those most related both to the values with gaps and to where the gaps are."""
    sample = sample.part(_ROWS, 0)
    targets = [sample.columns[name].values for name in incomplete]
    has_gap = np.logical_or.reduce([np.zeros(sample.rows, bool), *map(np.isnan, targets)])

    def is_usable(column: Column) -> bool:
        # One that is missing wherever it is needed can tell nothing.
        is_there = (~np.isnan(column.values[has_gap])).sum() >= 0.1 * has_gap.sum()
        # One that most rows lack, such as a date of death, may not exist in them, and must not be imputed.
        is_there &= np.isnan(column.values).mean() <= _MOST_MISSING
        most = _MOST_LEVELS if np.isnan(column.values).any() else min(MOST_CODES, sample.rows // 4)
        is_plain = not column.is_factor or len(column.levels) <= max(most, _MOST_LEVELS)
        return bool(is_there) and is_plain and len(column.levels) > 1

    def worth(column: Column) -> float:
        return sum(
            explained_share(column, one) * (0.01 + explained_share(column, 1.0 * np.isnan(one)))
            for one in targets
        )

    usable = sorted(filter(is_usable, (sample.columns[name] for name in offered)), key=worth, reverse=True)
    whole = [column.name for column in usable if not np.isnan(column.values).any()]
    gapped = [column.name for column in usable if column.name not in whole]
    return [*whole[:MOST_COMPLETE], *gapped[:MOST_INCOMPLETE]]
