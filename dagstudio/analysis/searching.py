"""Runs of discovery on a document's data, with what its diagram knows."""

from collections.abc import Mapping, Sequence

from dagstudio import progress
from dagstudio.analysis.dataset import Dataset
from dagstudio.analysis.study import Analysis
from dagstudio.discovery.discover import discover
from dagstudio.discovery.merging import Merging
from dagstudio.discovery.table import search_named
from dagstudio.graph import DataError, Edge, Graph
from dagstudio.project import edits, proposals
from dagstudio.project.settings import DiscoverySettings, Run, revised


def in_columns(graph: Graph, dataset: Dataset) -> Graph:
    """The diagram with its variables named after their columns. One with no column gets a name that no column has."""
    column, taken = dict(dataset.bound), dict.fromkeys(dataset.table.columns)
    for name in graph.nodes:
        if name not in column:
            column[name] = edits.free_name(taken, name)
            taken[column[name]] = None
    edges = (Edge.of(column[a], kind, column[b]) for a, kind, b in graph.edges if column[a] != column[b])
    return Graph.of(dict.fromkeys(column.values()), edges, type=graph.type)


def drawn_columns(bound: Mapping[str, str]) -> tuple[str, ...]:
    """Those to search unless others are named; none stands for all."""
    return tuple(sorted(bound.values())) if len(bound) > 1 else ()


def run_searches(
    analysis: Analysis, variants: Sequence[DiscoverySettings], scheduler: str | None
) -> list[Run]:
    """With several variants, those that these data do not suit are passed over.

    As it goes, it reports the list of runs that stopping would keep.
    """
    dataset = analysis.dataset
    knowledge = proposals.knowledge_of(analysis.document, dataset.bound)
    runs: list[Run] = []
    passed_over = []
    merging = Merging(dataset.measures.values())

    def finished(run: Run) -> Run:
        return revised(merging.merged(run, knowledge), data=dataset.basis)

    def report(latest: Run) -> None:
        progress.report([*runs, finished(latest)])

    for settings in variants:
        try:
            run = discover(
                dataset.table,
                revised(settings, columns=merging.columns(settings.columns or drawn_columns(dataset.bound))),
                merging.knowledge(knowledge),
                scheduler,
                in_columns(analysis.document.graph, dataset) if settings.from_diagram else None,
                report,
            )
        except DataError as refusal:
            if not runs and settings is variants[-1]:
                raise
            passed_over.append(f"{search_named(settings.algorithm or '').title} was not run. {refusal}")
        else:
            report(run)
            runs.append(finished(run))
    return [*runs[:-1], revised(runs[-1], notes=(*runs[-1].notes, *dict.fromkeys(passed_over)))]
