"""What must be true of the columns before any search can be trusted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dagstudio.graph import DataError
from dagstudio.present.words import joined
from dagstudio.project.settings import DiscoverySettings, revised
from dagstudio.stats.design import dependencies
from dagstudio.stats.independence import correlation_matrix, suitable_test
from dagstudio.tables.table import Column, Table, complete_rows

MAX_COLUMNS = 2000


class Prepared(NamedTuple):
    columns: list[Column]  # by name, so that the order in the file cannot matter
    settings: DiscoverySettings  # with every default decided
    notes: list[str]


def _named(columns: Sequence[Column]) -> str:
    return joined((f"“{column.name}”" for column in columns), 12)


def _decided(
    settings: DiscoverySettings, columns: Sequence[Column], has_knowledge: bool
) -> DiscoverySettings:
    discrete, numeric = all(c.discrete for c in columns), not any(c.kind == "categorical" for c in columns)
    algorithm = settings.algorithm
    if (
        algorithm is None
        and settings.test is None
        and (settings.score or discrete or not any(c.discrete for c in columns))
    ):
        algorithm = "ges" if discrete or has_knowledge or len(columns) > 40 else "boss"
    algorithm = algorithm or "pc"
    if has_knowledge and algorithm not in ("pc", "fci", "ges"):
        raise DataError(
            f"{algorithm.upper()} cannot take background knowledge (tiers, required or forbidden arrows). Use PC, FCI or GES."
        )
    if (settings.test and algorithm not in ("pc", "fci")) or (
        settings.score and algorithm not in ("ges", "boss")
    ):
        raise DataError(
            f"{algorithm.upper()} takes no {'test' if settings.test else 'score'}: tests are for PC and FCI, and scores for GES and BOSS."
        )
    if algorithm in ("pc", "fci"):
        test = "fisherz" if numeric and not discrete else suitable_test(columns, one_table=False)
        return revised(settings, algorithm=algorithm, test=settings.test or test)
    return revised(
        settings,
        algorithm=algorithm,
        score=None if "lingam" in algorithm else settings.score or ("bdeu" if discrete else "bic"),
    )


def prepare(table: Table, settings: DiscoverySettings, has_knowledge: bool) -> Prepared:
    columns = sorted(
        (table.usable(name) for name in set(settings.columns or table.columns)),
        key=lambda column: column.name,
    )
    if len(columns) > MAX_COLUMNS:
        raise DataError(f"Discovery takes {MAX_COLUMNS:,} columns at most. Choose some.")
    notes: list[str] = []

    def set_aside(reason: str, unfit: list[Column]) -> None:
        if unfit:
            notes.append(f"Set aside as {reason}: {_named(unfit)}.")
            columns[:] = [column for column in columns if column not in unfit]

    set_aside("identifiers", [column for column in columns if column.is_identifier])
    set_aside(
        "constant",
        [column for column in columns if not np.fmin.reduce(column.values) < np.fmax.reduce(column.values)],
    )
    if len(columns) > 1:
        settings = _decided(settings, columns, has_knowledge)
    linear = settings.test == "fisherz" or settings.score == "bic" or "lingam" in (settings.algorithm or "")
    if linear:
        set_aside(
            "categorical, which a linear method cannot take",
            [column for column in columns if column.kind == "categorical"],
        )
    if "lingam" in (settings.algorithm or ""):
        set_aside(
            "binary, which LiNGAM cannot take", [column for column in columns if column.kind == "binary"]
        )
    if settings.score == "bdeu" and (
        smooth := [column for column in columns if len(column.levels) > 20 and not column.discrete]
    ):
        raise DataError(
            f"BDeu is for discrete columns, unlike {_named(smooth)}. Use BIC, or PC with the regression test."
        )
    rows = complete_rows(columns)
    if not isinstance(rows, slice):
        worst = max(columns, key=lambda column: np.isnan(column.values).sum())
        notes.append(
            f"{table.rows - rows.sum():,} of {table.rows:,} rows are incomplete and left out; “{worst.name}” is missing most often."
        )
        columns[:] = [column.taken(rows) for column in columns]
        set_aside(
            "constant in the complete rows",
            [column for column in columns if len(column.levels) == 1 and rows.sum() > 1],
        )
    if len(columns) < 2:
        raise DataError(" ".join(["Discovery needs at least two usable columns.", *notes]))
    count, needed = len(columns[0].values), max(20, len(columns) + 10)
    if count < needed:
        raise DataError(
            " ".join(
                [
                    f"Too few rows: {len(columns)} columns need at least {needed} complete rows, and there are {count}.",
                    *notes,
                ]
            )
        )
    refuse_collinear([column for column in columns if linear or not column.discrete])
    return Prepared(columns, settings, notes)


def refuse_collinear(columns: Sequence[Column]) -> None:
    for place, sources in dependencies(correlation_matrix(columns)).items() if columns else ():
        raise DataError(
            f"{_named([columns[p] for p in (*sources, place)])} are collinear: one is a linear function of the others. Leave one out."
        )
