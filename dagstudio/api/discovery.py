"""The functions that let the data propose a graph."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from dagstudio.analysis import Analysis
from dagstudio.analysis.searching import drawn_columns, in_columns
from dagstudio.api.loading import load, named_for_variables, take_reading
from dagstudio.api.options import Names, names_in, opened
from dagstudio.discovery.discover import discover as search
from dagstudio.discovery.experiments import NextExperiment, next_experiments
from dagstudio.discovery.ida import PossibleEffect, possible_effects
from dagstudio.discovery.merging import Merging
from dagstudio.discovery.result import stands_for_a_dag
from dagstudio.graph import Graph
from dagstudio.present.searches import NO_DAG_FITS
from dagstudio.project import Document, proposals
from dagstudio.project.settings import ChangeKind, DiscoverySettings, Ground, Knowledge, Run, overridden


@dataclass(frozen=True)
class Stability:
    a: str
    b: str
    frequency: float  # of any edge between them
    edges: dict[str, float]  # by kind, read from a to b


@dataclass(frozen=True)
class Direction:
    """For an edge that `graph` leaves undecided."""

    cause: str
    effect: str
    rests_on: Ground
    z: float  # by how many standard errors this direction fits better


@dataclass(frozen=True)
class WantedChange:
    change: ChangeKind
    cause: str  # as drawn, for an arrow to remove or reverse
    effect: str
    gain: float  # in penalised log-likelihood, once the changes before it are made


@dataclass(frozen=True)
class DiscoveryResult:
    graph: Graph
    algorithm: str | None
    test: str | None
    score: str | None
    n: int
    dropped: int
    notes: list[str]
    conflicts: list[tuple[str, str]]
    stability: list[Stability] | None
    restarts: int
    stopped: bool
    directions: list[Direction]
    changes: list[WantedChange] | None
    next_experiments: list[NextExperiment]
    run: Run = field(repr=False)


def _result_of(run: Run, rows: int) -> DiscoveryResult:
    ways: dict[tuple[str, str], dict[str, float]] = {}
    for tail, kind, head, share in run.stability:
        spelled = str(kind) if tail < head else kind[::-1].replace(">", "<")
        ways.setdefault((min(tail, head), max(tail, head)), {})[spelled] = share
    stability = sorted(
        (Stability(*pair, round(sum(kinds.values()), 12), kinds) for pair, kinds in ways.items()),
        key=lambda s: -s.frequency,
    )
    settings, graph = run.settings, proposals.graph_of(run)
    fits_a_dag = stands_for_a_dag(graph)
    return DiscoveryResult(
        graph=graph,
        algorithm=settings.algorithm,
        test=settings.test,
        score=settings.score,
        n=run.rows,
        dropped=rows - run.rows,
        notes=[*run.notes, *([] if fits_a_dag else [NO_DAG_FITS])],
        conflicts=list(run.conflicts),
        stability=stability if settings.bootstrap else None,
        restarts=run.restarts,
        stopped=run.stopped,
        directions=[Direction(*leaning) for leaning in run.leanings],
        changes=[WantedChange(*change) for change in run.changes] if settings.from_diagram else None,
        next_experiments=next_experiments(graph) if fits_a_dag else [],
        run=run,
    )


def discover(
    data: Any,
    *,
    forbid: Iterable[Sequence[str]] | None = None,
    require: Iterable[Sequence[str]] | None = None,
    tier: Iterable[Names] | None = None,
    columns: Names = None,
    intervened: Iterable[Sequence[Any]] | None = None,
    start: Graph | Document | None = None,
    watch: Callable[[DiscoveryResult], object] | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> DiscoveryResult:
    """Lets the data propose a graph. One run is a hypothesis, not a finding.

    Args:
        data: A pandas data frame, or the path of a file.
        forbid, require: Arrows, each a pair of columns.
        tier: Lists of columns, earliest first. No arrow runs back in time.
        columns: Search only these.
        intervened: Pairs of a level of the column `regime`, and a column that an experiment set at that level.
        start: A diagram to start from. Its variables are searched, unless `columns` names others.
        watch: Is called with an early graph, and with better ones as the search finds them.
        scheduler: The address of a Dask cluster, to which the data and the resampling are then sent.
        **options: `algorithm`, `hidden_causes`, `regime`, `score`, `restarts`, `test`, `alpha`, `bootstrap` and `seed`,
            as for `dagstudio discover`; and how to read a file, as for `describe`.

    Returns:
        The `graph`, which is an equivalence class; how it was found; the `directions` that curves or the shape of
        the noise favour; the `next_experiments`, best first; `notes` on what was set aside; with `start`, the `changes`
        that the data most want; and with `bootstrap`, each edge's `stability`.

    Raises:
        DagStudioError: If the knowledge contradicts itself, or the columns do not suit the search.

    Example:
        >>> frame = dagstudio.simulate(dagstudio.parse("a -> c <- b"), rows=2000)
        >>> [" ".join(edge) for edge in dagstudio.discover(frame).graph.edges]
        ['a -> c', 'b -> c']
    """
    document = None if start is None else opened(start)
    table, diagram = named_for_variables(load(data, document, **take_reading(options))), None

    def column_names(groups: Iterable[Names] | None) -> tuple[tuple[str, ...], ...]:
        return tuple(tuple(table.find(name).name for name in names_in(group)) for group in groups or ())

    knowledge = overridden(
        Knowledge(),
        {"tiers": column_names(tier), "required": column_names(require), "forbidden": column_names(forbid)},
    )
    options |= {
        "columns": column_names([columns])[0],
        "intervened": [tuple(map(str, names_in(pair))) for pair in intervened or ()],
        "from_diagram": document is not None,
    }
    merging = Merging(())
    if document:
        dataset = Analysis(document, table).dataset
        table, diagram = dataset.table, in_columns(document.graph, dataset)
        merging = Merging(dataset.measures.values())
        options["columns"] = merging.columns(options["columns"] or drawn_columns(dataset.bound))

    def result_of(run: Run) -> DiscoveryResult:
        return _result_of(merging.merged(run, knowledge), table.rows)

    run = search(
        table,
        overridden(DiscoverySettings(), options),
        merging.knowledge(knowledge),
        scheduler,
        diagram,
        (lambda run: watch(result_of(run))) if watch else None,
    )
    return result_of(run)


def effect_range(
    graph: Graph | Document, data: Any, exposure: str, outcome: str, **reading: Any
) -> list[PossibleEffect]:
    """Gives the effect in each member of an equivalence class, assuming linear effects (Maathuis et al. 2009).

    Args:
        graph: A CPDAG, as from `discover`.
        data: A pandas data frame, or the path of a file.
        exposure, outcome: Names of numeric or binary variables.
        **reading: How to read a file, as for `describe`.

    Returns:
        For each possible set of the exposure's `parents`, an `estimate`, the smallest first.

    Raises:
        DagStudioError: If the graph allows hidden causes, or stands for no DAG.

    Example:
        >>> frame = dagstudio.simulate(dagstudio.parse("x -> y [beta=2]"), rows=2000)
        >>> [round(one.estimate) for one in dagstudio.effect_range(dagstudio.parse("x -- y"), frame, "x", "y")]
        [0, 2]
    """
    document = opened(graph)
    dataset = Analysis(document, load(data, document, **reading)).dataset
    return possible_effects(
        document.graph, {name: dataset.usable(name) for name in document.nodes}, exposure, outcome
    )
