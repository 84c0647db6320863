"""Runs of discovery on a document's data, with what its diagram knows."""

from collections.abc import Sequence

from dagstudio.analysis.study import Analysis
from dagstudio.discovery.discover import discover
from dagstudio.discovery.table import search_named
from dagstudio.graph import DataError
from dagstudio.project import proposals
from dagstudio.project.settings import DiscoverySettings, Run, revised


def run_searches(
    analysis: Analysis, variants: Sequence[DiscoverySettings], scheduler: str | None
) -> list[Run]:
    """With several variants, those that these data do not suit are passed over."""
    dataset = analysis.dataset
    knowledge = proposals.knowledge_of(analysis.document, dataset.bound)
    drawn = tuple(sorted(dataset.bound.values())) if len(dataset.bound) > 1 else ()
    runs: list[Run] = []
    passed_over = []
    for settings in variants:
        try:
            run = discover(
                dataset.table, revised(settings, columns=settings.columns or drawn), knowledge, scheduler
            )
        except DataError as refusal:
            if not runs and settings is variants[-1]:
                raise
            passed_over.append(f"{search_named(settings.algorithm or '').title} was not run. {refusal}")
        else:
            in_part = (
                f"“{name}” is measured by several columns, and only “{first}” stands for it here."
                for name, (first, *others) in dataset.measures.items()
                if others and first in run.nodes
            )
            runs.append(revised(run, data=dataset.basis, notes=(*run.notes, *in_part)))
    return [*runs[:-1], revised(runs[-1], notes=(*runs[-1].notes, *dict.fromkeys(passed_over)))]
