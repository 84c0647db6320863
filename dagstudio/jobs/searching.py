"""What the Discover panel asks of the workers. Each imports its libraries there, never in the window."""

from dagstudio.present.rows import Parts
from dagstudio.project import Document


def warm_up() -> None:
    from dagstudio.analysis import searching  # noqa: F401
    from dagstudio.discovery.kernels import load_all

    load_all()


def stability_rows(document: Document, place: int, threshold: float) -> Parts:
    from dagstudio.present.panels import discover_runs

    return discover_runs.stability_rows(document, place, threshold)


def comparison_rows(document: Document) -> Parts:
    from dagstudio.present.panels import discover_runs

    return discover_runs.comparison_rows(document)


def effect_range_rows(document: Document, place: int) -> Parts:
    from dagstudio.present.panels import discover_runs

    return discover_runs.effect_range_rows(document, place)
