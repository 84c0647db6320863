"""A run of discovery, with its stability."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np

from dagstudio.discovery import boss, causal_learn, fci, ges, pc
from dagstudio.discovery.constraints import Constraints
from dagstudio.discovery.preparation import prepare, refuse_collinear
from dagstudio.discovery.result import Found, Link
from dagstudio.discovery.scores import SCORES
from dagstudio.graph import DataError, Edge
from dagstudio.project.settings import DiscoverySettings, Knowledge, Run
from dagstudio.stats.independence import KERNEL_ROWS, TESTS
from dagstudio.stats.resampling import resample
from dagstudio.tables.table import Column, Table


def search(columns: Sequence[Column], settings: DiscoverySettings, constraints: Constraints) -> Found:
    names = [column.name for column in columns]
    if settings.test:
        algorithm = pc.search if settings.algorithm == "pc" else fci.search
        return algorithm(TESTS[settings.test](columns, settings.seed), names, settings.alpha, constraints)
    if settings.score and settings.algorithm == "ges":
        return ges.search(SCORES[settings.score](columns), names, constraints)
    if settings.score:
        return boss.search(SCORES[settings.score](columns), names, settings.seed)
    return causal_learn.lingam(columns, settings.algorithm == "lingam", settings.seed)


def _named(links: Sequence[Link], names: Sequence[str]) -> list[Edge]:
    return sorted(Edge.of(names[a], kind, names[b]) for a, kind, b in links)


def _on_half(
    columns: Sequence[Column], settings: DiscoverySettings, knowledge: Knowledge, rng: np.random.Generator
) -> list[Edge]:
    """Half the rows vary about as a bootstrap does, without the repeated rows that make tests find dependence."""
    count = len(columns[0].values)
    rows = np.sort(rng.permutation(count)[: count // 2])
    # A rare value may be missing from this half. Its column then has no edges here.
    half = [taken for column in columns if np.ptp((taken := column.taken(rows)).values)]
    if len(half) < 2:
        return []
    names = [column.name for column in half]
    if settings.test not in ("chisq", "gsq", "regression", "kci") and settings.score != "bdeu":
        refuse_collinear(half)
    return _named(search(half, settings, Constraints.of(knowledge, names)).links, names)


def discover(
    table: Table, settings: DiscoverySettings, knowledge: Knowledge, scheduler: str | None = None
) -> Run:
    known = {
        name for group in (*knowledge.tiers, *knowledge.required, *knowledge.forbidden) for name in group
    }
    Constraints.of(knowledge, [])  # A contradiction is the first thing to hear of.
    columns, settings, notes = prepare(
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
    constraints = Constraints.of(knowledge, names)
    found = search(columns, settings, constraints)

    draws = resample(
        "Resampling",
        partial(_on_half, columns, settings, knowledge),
        settings.bootstrap,
        settings.seed,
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
