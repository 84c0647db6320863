"""What the window asks of the worker that holds the data. Each imports its libraries there, never in the window."""

from collections.abc import Sequence
from math import isnan
from pathlib import Path

from dagstudio import progress
from dagstudio.analysis import Analysis, CausalAnalysis, overview
from dagstudio.causal.designs import InTarget
from dagstudio.causal.strategies import Recommendation
from dagstudio.present.overview import QuestionResult, question_result
from dagstudio.present.rows import Parts
from dagstudio.present.words import Package, Words
from dagstudio.project import Document
from dagstudio.project.settings import DataLink, DiscoverySettings, Run, Simulation, revised
from dagstudio.tables.summary import Description

Source = DataLink | Simulation


def prepare_for_graphs() -> None:
    from dagstudio.present.panels import advice, identify, paths  # noqa: F401


def prepare_for_data() -> None:
    from dagstudio.present.panels import estimate  # noqa: F401


def load_learners() -> None:
    from dagstudio.stats.learners import tree_library

    tree_library()


def import_method_tables() -> None:
    """The window does need these, for its menus."""
    from dagstudio.discovery import table as searches  # noqa: F401
    from dagstudio.estimation import table as estimators  # noqa: F401


def recommendation(causal: CausalAnalysis) -> Recommendation:
    return causal.strategies.recommendation


def describe(source: Source) -> Description:
    from dagstudio.analysis.sources import table_of

    return table_of(source).describe()


def selected_gaps(document: Document) -> tuple[frozenset[str], InTarget | None]:
    """The columns that have gaps in the selected rows, and what the other rows record."""
    analysis = Analysis(document)
    columns = analysis.dataset.table.columns
    return frozenset(title for title in columns if isnan(columns[title].values.sum())), analysis.in_target


def cells(source: Source, start: int, count: int) -> list[list[str]]:
    """Some rows as text, column by column."""
    from dagstudio.analysis.sources import table_of

    shown = (column.as_text or column for column in table_of(source).columns.values())
    return [
        ["" if isnan(value) else column.level_name(value) for value in column.values[start : start + count]]
        for column in shown
    ]


def first_lines(path: Path, encoding: str | None) -> str:
    from dagstudio.tables.delimited import preview

    return preview(path, encoding)


def export_simulated(source: Simulation, path: Path) -> None:
    from dagstudio.analysis.sources import table_of
    from dagstudio.tables.writing import write_table

    write_table(table_of(revised(source, kinds=())), path)


def script(document: Document, package: Package) -> str:
    from dagstudio.present.scripts import table

    return table.script(Analysis(document), package)


def search(document: Document, variants: Sequence[DiscoverySettings], scheduler: str | None) -> list[Run]:
    from dagstudio.analysis.searching import run_searches

    return run_searches(Analysis(document), variants, scheduler)


def question_results(document: Document, regression: overview.Regression | None) -> list[QuestionResult]:
    """With a regression, for every variable as the exposure. The rows so far are reported as progress."""
    analysis, words = Analysis(document), Words(document.labels)
    results = []
    for asked in (
        overview.every_exposure(analysis, regression) if regression else overview.each_question(analysis)
    ):
        results.append(question_result(asked, words, recommend=regression is not None))
        if regression and analysis.has_data:
            progress.report(results)
    return results


def plot_rows(document: Document, pair: tuple[str, ...], as_strata: bool) -> Parts:
    from dagstudio.present.panels import explore

    return explore.rows(document, pair, as_strata)


def gap_rows(document: Document) -> Parts:
    from dagstudio.present.panels import gaps

    return gaps.rows(document)


def ladder_rows(document: Document, seed: int, unit: int) -> Parts:
    from dagstudio.present.panels import ladder

    return ladder.rows(document, seed, unit)


def check_rows(document: Document) -> Parts:
    from dagstudio.present.panels import check

    return check.rows(document)


def effect_rows(document: Document) -> Parts:
    from dagstudio.present.panels import estimate

    return estimate.effect_rows(document)


def participant_rows(document: Document) -> Parts:
    from dagstudio.present.panels import participants

    return participants.rows(document)


def diagnostic_rows(document: Document) -> Parts:
    from dagstudio.present.panels import estimate_checks

    return estimate_checks.diagnostic_rows(document)


def sensitivity_rows(document: Document) -> Parts:
    from dagstudio.present.panels import estimate_checks

    return estimate_checks.sensitivity_rows(document)


def proposal_rows(document: Document, place: int, threshold: float, tested: tuple[str, str] | None) -> Parts:
    from dagstudio.present.panels import discover

    return discover.result_rows(document, place, threshold, tested)
