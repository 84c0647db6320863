"""A run of discovery, with its stability."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from time import monotonic

import numpy as np

from dagstudio.causal import views
from dagstudio.causal.orientation import Pattern
from dagstudio.discovery import gaps
from dagstudio.discovery.constraints import Constraints
from dagstudio.discovery.preparation import is_linear, prepare, refuse_collinear, varies
from dagstudio.discovery.result import Link, SearchResult
from dagstudio.discovery.search import Drawn, Problem, Search
from dagstudio.graph import DataError, Edge, Graph, NodeSet, members
from dagstudio.graph.errors import joined
from dagstudio.project.settings import DiscoverySettings, Knowledge, Run, revised
from dagstudio.stats.independence import KERNEL_ROWS
from dagstudio.stats.resampling import resample
from dagstudio.tables.table import Table

_FIRST_LOOK = 0.2  # seconds; the very first graphs have far too many edges, and would be laid out and kept
_SLOW_TESTS = {"kci": 200, "flexible": 200}  # Each takes a fit of its own, with many terms.


def _cells(search: Search, problem: Problem) -> int:
    """The work of one resample, as `resample` counts it. Only regressions and correlations work from a summary."""
    count, rows, settings = len(problem.columns), len(problem.columns[0].values), problem.settings
    reads_rows = settings.test not in (None, "fisherz") or settings.score in ("discrete", "bdeu")
    for_each_pair = max(rows, 1000) // 2 if reads_rows else 1500 if settings.score == "curved" else 150
    slowness = _SLOW_TESTS.get(settings.test or "", search.slowness)
    return rows * count // 20 + count**2 * for_each_pair * slowness


def _named(links: Sequence[Link], names: Sequence[str]) -> list[Edge]:
    return sorted(Edge.of(names[a], kind, names[b]) for a, kind, b in links)


def _on_half(search: Search, whole: Problem, knowledge: Knowledge, rng: np.random.Generator) -> list[Edge]:
    """Half the rows vary about as a bootstrap does, without the repeated rows that make tests find dependence."""
    count = len(whole.columns[0].values)
    rows = np.sort(rng.permutation(count)[: count // 2])
    # A rare value may be missing from this half. Its column then has no edges here.
    kept = {place: half for place, column in enumerate(whole.columns) if varies(half := column.taken(rows))}
    if len(kept) < 2:
        return []
    columns, names = list(kept.values()), [column.name for column in kept.values()]
    if not search.searches_orders and (is_linear(whole.settings) or search.needs_complete_rows):
        refuse_collinear(columns)
    problem = Problem(
        columns,
        columns if whole.filled is whole.columns else [whole.filled[place].taken(rows) for place in kept],
        whole.settings,
        replace(Constraints.of(knowledge, names), untestable=gaps.seldom_together(columns)),
        whole.experiments and whole.experiments.taken(rows),
        is_resample=True,
        adds_curves=whole.adds_curves,
    )
    return _named(search.run(problem).links, names)


def _drawn(start: Graph, names: Sequence[str]) -> Drawn:
    """Variables of the diagram that are not searched count as unobserved."""
    structure = start.structure
    if structure.cycle:
        raise DataError(f"A search cannot start from a diagram with a cycle: {' → '.join(structure.cycle)}.")
    places = {structure.index[name]: place for place, name in enumerate(names) if name in structure.index}
    if len(places) < 2:
        raise DataError(
            "To start from a diagram, at least two of its variables must be among the columns searched."
        )
    if any(structure.undirected):
        structure = Pattern.of(structure).extension()
    seen = views.project(structure, sum(1 << node for node in places))

    def by_column(sets: Sequence[NodeSet]) -> list[NodeSet]:
        found = [0] * len(names)
        for node, place in places.items():
            found[place] = sum(1 << places[other] for other in members(sets[node]) if other in places)
        return found

    return Drawn(by_column(seen.parents), by_column(start.structure.parents), by_column(seen.siblings))


def _run_of(found: SearchResult, problem: Problem, knowledge: Knowledge, notes: Sequence[str]) -> Run:
    names, settings = problem.names, problem.settings
    settings = revised(settings, score=found.score or settings.score, test=found.test or settings.test)
    if settings.test == "kci" and len(problem.columns[0].values) > KERNEL_ROWS:
        notes = [*notes, f"The kernel test uses a random {KERNEL_ROWS:,} of the rows."]
    if count := found.curved_edges:
        notes = [*notes, f"Curves added {count} edge{'s' if count > 1 else ''} that straight lines missed."]
    return Run(
        settings,
        knowledge,
        found.type,
        tuple(names),
        tuple((a, kind, b) for a, kind, b in _named(found.links, names)),
        len(problem.columns[0].values),
        notes=(*notes, *found.notes),
        conflicts=tuple((names[a], names[b]) for a, b in sorted(found.conflicts)),
        separators=tuple(
            (names[a], names[b], tuple(names[c] for c in given))
            for (a, b), given in sorted(found.separators.items())
            if given
        ),
        restarts=found.restarts,
        picked_score=bool(found.score and not problem.settings.score),
        leanings=tuple((names[a], names[b], *evidence) for a, b, *evidence in found.leanings),  # type: ignore[misc]
        changes=tuple((kind, names[a], names[b], gain) for kind, a, b, gain in found.changes),
    )


class _Watched:
    """Passes on each better graph, unless working them out would take over a fifth of the time."""

    def __init__(self, watch: Callable[[SearchResult], None]) -> None:
        self._watch, self._next = watch, monotonic() + _FIRST_LOOK

    def __call__(self, result: Callable[[], SearchResult], can_wait: bool) -> bool:
        if (start := monotonic()) < self._next and can_wait:
            return False
        self._watch(result())
        self._next = start + 5 * (monotonic() - start)
        return True


def discover(
    table: Table,
    settings: DiscoverySettings,
    knowledge: Knowledge,
    scheduler: str | None = None,
    start: Graph | None = None,
    watch: Callable[[Run], object] | None = None,
) -> Run:
    """`start` is the diagram, in the names of columns. `watch` is given what the run would be if it were stopped now."""
    known = {
        name for group in (*knowledge.tiers, *knowledge.required, *knowledge.forbidden) for name in group
    }
    Constraints.of(knowledge, [])  # A contradiction is the first thing to hear of.
    search, columns, settings, experiments, notes = prepare(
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
    if apart := gaps.seldom_together(columns):
        pairs = joined((f"“{names[a]}” with “{names[b]}”" for a, b in sorted(apart)), 4)
        notes.append(f"Too few rows record {pairs}, so a missing edge there is no evidence.")
    problem = Problem(
        columns,
        gaps.filled(columns, settings.seed) if search.scores else columns,
        settings,
        replace(Constraints.of(knowledge, names), untestable=apart),
        experiments,
        _drawn(start or Graph.of((), ()), names) if settings.from_diagram else None,
    )

    def so_far(found: SearchResult) -> None:
        assert watch
        run = _run_of(found, problem, knowledge, notes)
        watch(revised(run, settings=revised(run.settings, bootstrap=0), stopped=True))

    found = search.run(replace(problem, improved=_Watched(so_far)) if watch else problem)
    run = _run_of(found, problem, knowledge, notes)
    if not settings.bootstrap:
        return run
    if watch:
        watch(revised(run, settings=revised(run.settings, bootstrap=0)))
    # Every half takes the score that the whole picked.
    whole = replace(problem, settings=run.settings, adds_curves=found.curved_edges > 0)
    draws = resample(
        "Resampling",
        partial(_on_half, search, whole, knowledge),
        settings.bootstrap,
        settings.seed,
        _cells(search, whole),
        scheduler,
    )
    counts = Counter(edge for edges in draws for edge in edges)
    return revised(
        run,
        stability=tuple((a, kind, b, count / len(draws)) for (a, kind, b), count in sorted(counts.items())),
    )
