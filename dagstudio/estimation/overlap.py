"""Values of a covariate at which some level of the exposure never occurs."""

from collections.abc import Iterator

import numpy as np

from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.findings import BorrowedEffect


def borrowed_effects(adjustment: Adjustment) -> Iterator[BorrowedEffect]:
    arms = adjustment.arms
    for column in adjustment.task.covariates:
        if arms and column.discrete:
            absent = np.any([np.bincount(column.codes, arm) == 0 for arm in arms.values()], axis=0)
            lacking = absent[column.codes]
            if lacking.mean() > 0.02:
                yield BorrowedEffect(int(lacking.sum()), column.name, adjustment.exposure.name)
