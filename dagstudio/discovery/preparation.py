"""What must be true of the columns before any search can be trusted."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dagstudio.discovery.experiments import Experiments
from dagstudio.discovery.gaps import has_gaps
from dagstudio.discovery.order.terms import MOST_LEVELS, most_indicated
from dagstudio.discovery.search import Search
from dagstudio.discovery.table import default_search, search_named, titles_of
from dagstudio.discovery.testing import suitable_test
from dagstudio.graph import DataError
from dagstudio.graph.errors import joined
from dagstudio.project.settings import DiscoverySettings, revised
from dagstudio.stats.design import dependencies
from dagstudio.stats.independence import correlation_matrix
from dagstudio.tables.table import Column, Table, complete_rows

MAX_COLUMNS = 2000
_FEWEST_ROWS = 20
_ENOUGH_FOR_ANY_WIDTH = 50  # rows, for the order search, which never fits all the columns at once


class Prepared(NamedTuple):
    search: Search
    columns: list[Column]  # by name, so that the order in the file cannot matter
    settings: DiscoverySettings  # with every default decided that the search does not decide itself
    experiments: Experiments | None
    notes: list[str]


def _named(columns: Sequence[Column]) -> str:
    return joined((f"“{column.name}”" for column in columns), 12)


def _chosen_search(settings: DiscoverySettings, has_knowledge: bool) -> Search:
    search = search_named(settings.algorithm) if settings.algorithm else default_search(settings)
    abilities = {
        "takes_knowledge": (has_knowledge, "take background knowledge (tiers, required or forbidden arrows)"),
        "takes_experiments": (settings.regime, "take rows from experiments"),
        "takes_a_start": (settings.from_diagram, "start from a diagram"),
        "allows_hidden_causes": (settings.hidden_causes, "allow for hidden causes"),
        "searches_orders": (settings.restarts is not None, "restart"),
    }
    for ability, (is_needed, words) in abilities.items():
        if is_needed and not getattr(search, ability):
            able = titles_of(lambda row, ability=ability: getattr(row, ability))  # type: ignore[misc]
            raise DataError(f"{search.title} cannot {words}. {able} can.")
    if settings.test and not search.takes_test:
        raise DataError(
            f"{search.title} takes no test: tests are for {titles_of(lambda row: row.takes_test)}."
        )
    if settings.score and settings.score not in search.scores:
        able = titles_of(lambda row: settings.score in row.scores)
        raise DataError(f"{search.title} takes no score “{settings.score}”, which is for {able}.")
    return search


def _decided(settings: DiscoverySettings, search: Search, columns: Sequence[Column]) -> DiscoverySettings:
    settings = revised(settings, algorithm=search.name)
    if search.searches_orders:
        return settings
    if search.takes_test and not settings.test:
        return revised(settings, test=suitable_test(columns))
    if search.scores and not settings.score:
        discrete = [column.discrete for column in columns]
        return revised(settings, score="discrete" if all(discrete) else "mixed" if any(discrete) else "bic")
    return settings


def is_linear(settings: DiscoverySettings) -> bool:
    return settings.test == "fisherz" or settings.score == "bic"


def _with_known_regime(table: Table, settings: DiscoverySettings, notes: list[str]) -> Table:
    if not settings.regime:
        if settings.intervened:
            raise DataError("To say what a regime set, also name the column that gives each row's regime.")
        return table
    regime = table.usable(settings.regime)
    if not regime.discrete and len(regime.levels) > table.rows / 5:
        raise DataError(f"“{regime.name}” cannot name the regimes, as its values hardly repeat.")
    if not settings.intervened:
        notes.append(
            f"No level of “{regime.name}” is said to set a variable, so all rows count as observational."
        )
    if isinstance(rows := complete_rows([regime]), slice):
        return table
    notes.append(f"{table.rows - rows.sum():,} of {table.rows:,} rows have no regime, and are left out.")
    return Table.of(column if column.problem else column.taken(rows) for column in table.columns.values())


def _rows_to_use(search: Search, columns: Sequence[Column], notes: list[str]) -> np.ndarray | None:
    """None for all of them."""
    gaps = {column: count for column in columns if (count := int(np.isnan(column.values).sum()))}
    if not gaps:
        return None
    recorded, length = np.sum([~np.isnan(column.values) for column in columns], 0), len(columns[0].values)
    incomplete = f"{np.sum(recorded < len(columns)):,} of {length:,} rows are incomplete"
    worst = f"“{max(gaps, key=gaps.__getitem__).name}” is missing most often"
    if search.needs_complete_rows:
        notes.append(f"{incomplete} and left out, as {search.title} uses every column at once; {worst}.")
        return recorded == len(columns)
    remedy = (
        "Gaps were filled from the other columns, and each edge checked on recorded values."
        if search.scores
        else "Each test uses the rows that are complete for it."
    )
    notes.append(f"{incomplete}; {worst}. {remedy} Gaps that depend on the values can add false edges.")
    return recorded >= 2


def prepare(table: Table, settings: DiscoverySettings, has_knowledge: bool) -> Prepared:
    search, notes = _chosen_search(settings, has_knowledge), list[str]()
    table = _with_known_regime(table, settings, notes)
    regime = table.usable(settings.regime) if settings.regime else None
    intervened = tuple((level, table.find(name).name) for level, name in settings.intervened)
    settings = revised(settings, regime=regime and regime.name, intervened=intervened)
    experiments = Experiments.of(regime, intervened) if regime else None
    wanted = set(settings.columns or table.columns) - {settings.regime}
    columns = sorted(map(table.usable, wanted), key=lambda column: column.name)
    if len(columns) > MAX_COLUMNS:
        raise DataError(f"Discovery takes {MAX_COLUMNS:,} columns at most. Choose some.")

    def set_aside(reason: str, unfit: list[Column]) -> None:
        if unfit:
            notes.append(f"Set aside as {reason}: {_named(unfit)}.")
            columns[:] = [column for column in columns if column not in unfit]
        if len(columns) < 2:
            raise DataError(" ".join(["Discovery needs at least two usable columns.", *notes]))

    set_aside("identifiers", [column for column in columns if column.is_identifier])
    set_aside("constant", [column for column in columns if not varies(column)])
    if table.rows >= 2 * _FEWEST_ROWS:
        set_aside("almost empty", [one for one in columns if np.isfinite(one.values).sum() < _FEWEST_ROWS])
    settings = _decided(settings, search, columns)
    if is_linear(settings):
        set_aside(
            "categorical, which a linear method cannot take",
            [column for column in columns if column.kind == "categorical"],
        )
    for kind in search.unfit_kinds:
        set_aside(
            f"{kind}, which {search.title} cannot take", [column for column in columns if column.kind == kind]
        )
    if settings.score in ("bdeu", "discrete") and (
        smooth := [column for column in columns if len(column.levels) > 20 and not column.discrete]
    ):
        raise DataError(f"That score is for discrete columns, unlike {_named(smooth)}. Use the mixed score.")
    if (rows := _rows_to_use(search, columns, notes)) is not None and not rows.all():
        columns[:] = [column.taken(rows) for column in columns]
        experiments = experiments and experiments.taken(rows)
        if rows.sum() > 1:
            set_aside("constant in the rows used", [column for column in columns if not varies(column)])
    count, needed = len(columns[0].values), max(_FEWEST_ROWS, len(columns) + 10)
    needed = min(needed, _ENOUGH_FOR_ANY_WIDTH) if search.searches_orders else needed
    if count < needed:
        problem = (
            f"Too few rows: {len(columns)} columns need at least {needed} usable rows, and there are {count}."
        )
        raise DataError(" ".join([problem, *notes]))
    if unsearched := sorted({name for _, name in intervened} - {column.name for column in columns}):
        notes.append(
            f"An experiment set “{unsearched[0]}”, which is not searched, so it acts as a hidden cause."
        )
    is_numeric = is_linear(settings) or search.needs_complete_rows
    refuse_collinear([column for column in columns if is_numeric or not column.discrete])
    if search.searches_orders:
        notes += _cautions(columns, settings)
    return Prepared(search, columns, settings, experiments, notes)


def _cautions(columns: Sequence[Column], settings: DiscoverySettings) -> Iterator[str]:
    is_table = settings.score in ("bdeu", "discrete") or all(column.discrete for column in columns)
    most = MOST_LEVELS if is_table else most_indicated(len(columns[0].values))
    if pooled := [one for one in columns if one.kind == "categorical" and len(one.levels) > most]:
        yield (
            f"Levels past the commonest {most - 1} are pooled in {_named(pooled)}, "
            "so what the rarer levels have in common can look like an edge."
        )
    whole = [column for column in columns if column.kind != "categorical" and not has_gaps(column)]
    if any(column.discrete for column in whole) and len(columns[0].values) >= len(whole) + _FEWEST_ROWS:
        for place, sources in list(dependencies(correlation_matrix(whole)).items())[:3]:
            yield (
                f"{_named([whole[one] for one in (*sources, place)])} determine one another, so edges at them are "
                "unreliable. Search one column in their place."
            )


def varies(column: Column) -> bool:
    return bool(len(column.values) and np.fmin.reduce(column.values) < np.fmax.reduce(column.values))


def refuse_collinear(columns: Sequence[Column]) -> None:
    """Among as many of the columns, the fullest first, as the complete rows can speak for."""
    if any(map(has_gaps, columns)):
        rows, judged = np.ones(len(columns[0].values), bool), list[Column]()
        for column in sorted(columns, key=lambda column: np.isnan(column.values).sum()):
            if (fewer := rows & ~np.isnan(column.values)).sum() >= len(judged) + _FEWEST_ROWS:
                rows, judged = fewer, [*judged, column]
        taken = (column.taken(rows) for column in columns if column in judged)
        columns = [column for column in taken if np.unique(column.values).size > len(judged) + 2]
    if not columns:
        return
    correlations = correlation_matrix(columns)
    if len(columns[0].values) >= len(columns) + 10:
        groups = [(*sources, place) for place, sources in dependencies(correlations).items()]
    else:  # Any column is then a function of the others, so only copies can be told.
        groups = list(map(tuple, np.argwhere(np.triu(np.abs(correlations) > 1 - 1e-10, 1))))
    for group in groups:
        raise DataError(
            f"{_named([columns[place] for place in group])} are collinear: one is a linear function of the others. Leave one out."
        )
