"""A run of discovery, with its stability."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np

from dagstudio.discovery.constraints import Constraints
from dagstudio.discovery.preparation import is_linear, prepare, refuse_collinear
from dagstudio.discovery.result import Link
from dagstudio.discovery.search import Problem, Search
from dagstudio.graph import DataError, Edge
from dagstudio.project.settings import DiscoverySettings, Knowledge, Run
from dagstudio.stats.independence import KERNEL_ROWS
from dagstudio.stats.resampling import resample
from dagstudio.tables.table import Column, Table

_SLOW_TESTS = {"kci": 200, "flexible": 200}  # Each takes a fit of its own, with many terms.


def _cells(search: Search, problem: Problem) -> int:
    """The work of one resample, as `resample` counts it. Only the linear tests and score work from a summary."""
    count, rows = len(problem.columns), len(problem.columns[0].values)
    for_each_pair = 150 if is_linear(problem.settings) else max(rows, 1000) // 2
    slowness = _SLOW_TESTS.get(problem.settings.test or "", search.slowness)
    return rows * count // 20 + count**2 * for_each_pair * slowness


def _named(links: Sequence[Link], names: Sequence[str]) -> list[Edge]:
    return sorted(Edge.of(names[a], kind, names[b]) for a, kind, b in links)


def _on_half(
    search: Search,
    columns: Sequence[Column],
    settings: DiscoverySettings,
    knowledge: Knowledge,
    rng: np.random.Generator,
) -> list[Edge]:
    """Half the rows vary about as a bootstrap does, without the repeated rows that make tests find dependence."""
    count = len(columns[0].values)
    rows = np.sort(rng.permutation(count)[: count // 2])
    # A rare value may be missing from this half. Its column then has no edges here.
    half = [taken for column in columns if np.ptp((taken := column.taken(rows)).values)]
    if len(half) < 2:
        return []
    names = [column.name for column in half]
    if is_linear(settings):
        refuse_collinear(half)
    return _named(search.run(Problem(half, settings, Constraints.of(knowledge, names))).links, names)


def discover(
    table: Table, settings: DiscoverySettings, knowledge: Knowledge, scheduler: str | None = None
) -> Run:
    known = {
        name for group in (*knowledge.tiers, *knowledge.required, *knowledge.forbidden) for name in group
    }
    Constraints.of(knowledge, [])  # A contradiction is the first thing to hear of.
    search, columns, settings, notes = prepare(
        table, settings, bool(len(knowledge.tiers) > 1 or knowledge.required or knowledge.forbidden)
    )
    names = [column.name for column in columns]
    if absent := [name for pair in knowledge.required for name in pair if name not in names]:
        raise DataError(
            " ".join(
                [f"An arrow is required at “{absent[0]}”, which is not among the columns searched.", *notes]
            )
        )
    if strangers := sorted(known - table.columns.keys()):
        raise DataError(f"The data have no column “{strangers[0]}”.")
    problem = Problem(columns, settings, Constraints.of(knowledge, names))
    found = search.run(problem)

    draws = resample(
        "Resampling",
        partial(_on_half, search, columns, settings, knowledge),
        settings.bootstrap,
        settings.seed,
        _cells(search, problem),
        scheduler,
    )
    counts = Counter(edge for edges in draws for edge in edges)
    if settings.test == "kci" and len(columns[0].values) > KERNEL_ROWS:
        notes.append(f"The kernel test uses a random {KERNEL_ROWS:,} of the rows.")
    return Run(
        settings,
        knowledge,
        found.type,
        tuple(names),
        tuple((a, kind, b) for a, kind, b in _named(found.links, names)),
        len(columns[0].values),
        notes=(*notes, *found.notes),
        conflicts=tuple((names[a], names[b]) for a, b in sorted(found.conflicts)),
        separators=tuple(
            (names[a], names[b], tuple(names[c] for c in given))
            for (a, b), given in sorted(found.separators.items())
            if given
        ),
        stability=tuple((a, kind, b, count / len(draws)) for (a, kind, b), count in sorted(counts.items())),
    )
