"""The functions that let the data propose a graph."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from dagstudio.analysis import Analysis
from dagstudio.api.loading import load, named_for_variables, take_reading
from dagstudio.api.options import Names, names_in, opened
from dagstudio.discovery.discover import discover as search
from dagstudio.discovery.ida import PossibleEffect, possible_effects
from dagstudio.graph import Graph
from dagstudio.project import Document, proposals
from dagstudio.project.settings import DiscoverySettings, Knowledge, Run, overridden


@dataclass(frozen=True)
class Stability:
    a: str
    b: str
    frequency: float  # of any edge between them
    edges: dict[str, float]  # by kind, read from a to b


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
    run: Run = field(repr=False)


def discover(
    data: Any,
    *,
    forbid: Iterable[Sequence[str]] | None = None,
    require: Iterable[Sequence[str]] | None = None,
    tier: Iterable[Names] | None = None,
    columns: Names = None,
    scheduler: str | None = None,
    **options: Any,
) -> DiscoveryResult:
    """Lets the data propose a graph. One run is a hypothesis, not a finding.

    Args:
        data: A pandas data frame, or the path of a file.
        forbid, require: Arrows, each a pair of columns.
        tier: Lists of columns, earliest first. No arrow runs back in time.
        columns: Search only these.
        scheduler: The address of a Dask cluster, to which the data and the resampling are then sent.
        **options: `algorithm`, `alpha`, `test`, `score`, `bootstrap` and `seed`, as for `dagstudio discover`; and how
            to read a file, as for `describe`.

    Returns:
        The `graph`, how it was found, `notes` on what was set aside and, with `bootstrap`, each edge's `stability`.

    Raises:
        DagStudioError: If the knowledge contradicts itself, or the columns do not suit the search.

    Example:
        >>> frame = dagstudio.simulate(dagstudio.parse("a -> c <- b"), rows=2000)
        >>> [" ".join(edge) for edge in dagstudio.discover(frame, algorithm="pc").graph.edges]
        ['a -> c', 'b -> c']
    """
    table = named_for_variables(load(data, **take_reading(options)))

    def column_names(groups: Iterable[Names] | None) -> tuple[tuple[str, ...], ...]:
        return tuple(tuple(table.find(name).name for name in names_in(group)) for group in groups or ())

    knowledge = overridden(
        Knowledge(),
        {"tiers": column_names(tier), "required": column_names(require), "forbidden": column_names(forbid)},
    )
    run = search(
        table,
        overridden(DiscoverySettings(), options | {"columns": column_names([columns])[0]}),
        knowledge,
        scheduler,
    )
    ways: dict[tuple[str, str], dict[str, float]] = {}
    for tail, kind, head, share in run.stability:
        spelled = str(kind) if tail < head else kind[::-1].replace(">", "<")
        ways.setdefault((min(tail, head), max(tail, head)), {})[spelled] = share
    stability = sorted(
        (Stability(*pair, round(sum(kinds.values()), 12), kinds) for pair, kinds in ways.items()),
        key=lambda s: -s.frequency,
    )
    settings = run.settings
    return DiscoveryResult(
        graph=proposals.graph_of(run),
        algorithm=settings.algorithm,
        test=settings.test,
        score=settings.score,
        n=run.rows,
        dropped=table.rows - run.rows,
        notes=list(run.notes),
        conflicts=list(run.conflicts),
        stability=stability if settings.bootstrap else None,
        run=run,
    )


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
