"""What must be true of the columns before any search can be trusted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dagstudio.discovery.search import Search
from dagstudio.discovery.searches.boss import BOSS
from dagstudio.discovery.searches.ges import GES
from dagstudio.discovery.searches.pc import PC
from dagstudio.discovery.table import search_named, titles_of
from dagstudio.graph import DataError
from dagstudio.graph.errors import joined
from dagstudio.project.settings import DiscoverySettings, revised
from dagstudio.stats.design import dependencies
from dagstudio.stats.independence import correlation_matrix, suitable_test
from dagstudio.tables.table import Column, Table, complete_rows

MAX_COLUMNS = 2000


class Prepared(NamedTuple):
    search: Search
    columns: list[Column]  # by name, so that the order in the file cannot matter
    settings: DiscoverySettings  # with every default decided
    notes: list[str]


def _named(columns: Sequence[Column]) -> str:
    return joined((f"“{column.name}”" for column in columns), 12)


def _default_search(settings: DiscoverySettings, columns: Sequence[Column], has_knowledge: bool) -> Search:
    discrete = [column.discrete for column in columns]
    mixed = any(discrete) and not all(discrete)
    if settings.test or (mixed and not settings.score):
        return PC
    return GES if all(discrete) or has_knowledge or len(columns) > 40 else BOSS


def _decided(
    settings: DiscoverySettings, columns: Sequence[Column], has_knowledge: bool
) -> DiscoverySettings:
    search = (
        search_named(settings.algorithm)
        if settings.algorithm
        else _default_search(settings, columns, has_knowledge)
    )
    if has_knowledge and not search.takes_knowledge:
        raise DataError(
            f"{search.title} cannot take background knowledge (tiers, required or forbidden arrows). "
            f"{titles_of(lambda row: row.takes_knowledge)} can."
        )
    if (settings.test and search.uses != "test") or (settings.score and search.uses != "score"):
        raise DataError(
            f"{search.title} takes no {'test' if settings.test and search.uses != 'test' else 'score'}: tests are for "
            f"{titles_of(lambda row: row.uses == 'test')}, and scores for {titles_of(lambda row: row.uses == 'score')}."
        )
    settings = revised(settings, algorithm=search.name)
    discrete = all(column.discrete for column in columns)
    if search.uses == "test" and not settings.test:
        numeric = not discrete and not any(column.kind == "categorical" for column in columns)
        return revised(settings, test="fisherz" if numeric else suitable_test(columns, one_table=False))
    if search.uses == "score" and not settings.score:
        return revised(settings, score="bdeu" if discrete else "bic")
    return settings


def is_linear(settings: DiscoverySettings) -> bool:
    return settings.test in (None, "fisherz") and settings.score != "bdeu"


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
    if len(columns) < 2:
        raise DataError(" ".join(["Discovery needs at least two usable columns.", *notes]))
    settings = _decided(settings, columns, has_knowledge)
    search = search_named(settings.algorithm or "")
    linear = is_linear(settings)
    if linear:
        set_aside(
            "categorical, which a linear method cannot take",
            [column for column in columns if column.kind == "categorical"],
        )
    for kind in search.unfit_kinds:
        set_aside(
            f"{kind}, which {search.title} cannot take", [column for column in columns if column.kind == kind]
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
    return Prepared(search, columns, settings, notes)


def refuse_collinear(columns: Sequence[Column]) -> None:
    for place, sources in dependencies(correlation_matrix(columns)).items() if columns else ():
        raise DataError(
            f"{_named([columns[p] for p in (*sources, place)])} are collinear: one is a linear function of the others. Leave one out."
        )
