"""DAG Studio: causal diagrams, what they imply, and what data say about them.

Each name is imported on first use, so that `import dagstudio` loads neither Qt nor pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dagstudio.api.asking import identify as identify
    from dagstudio.api.data import check as check
    from dagstudio.api.data import describe as describe
    from dagstudio.api.data import simulate as simulate
    from dagstudio.api.discovery import discover as discover
    from dagstudio.api.discovery import effect_range as effect_range
    from dagstudio.api.estimating import estimate as estimate
    from dagstudio.api.graph_results import analyze as analyze
    from dagstudio.api.project import compare as compare
    from dagstudio.api.project import questions as questions
    from dagstudio.api.queries import check_frontdoor as check_frontdoor
    from dagstudio.api.queries import check_rule as check_rule
    from dagstudio.api.queries import separated as separated
    from dagstudio.api.queries import view as view
    from dagstudio.api.writing import code as code
    from dagstudio.api.writing import report as report
    from dagstudio.formats import ReadingWarning as ReadingWarning
    from dagstudio.formats import parse as parse
    from dagstudio.formats import read as read
    from dagstudio.formats import write as write
    from dagstudio.formats.networks import from_networkx as from_networkx
    from dagstudio.formats.networks import to_networkx as to_networkx
    from dagstudio.graph import DagStudioError as DagStudioError
    from dagstudio.project import Document as Document

__version__ = "0.1.0"

_HOMES = {
    "api.graph_results": ("analyze",),
    "api.asking": ("identify",),
    "api.queries": ("check_frontdoor", "check_rule", "separated", "view"),
    "api.data": ("check", "describe", "simulate"),
    "api.estimating": ("estimate",),
    "api.discovery": ("discover", "effect_range"),
    "api.project": ("compare", "questions"),
    "api.writing": ("code", "report"),
    "project": ("Document",),
    "formats": ("ReadingWarning", "parse", "read", "write"),
    "formats.networks": ("from_networkx", "to_networkx"),
    "graph": ("DagStudioError",),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"dagstudio.{home}"), name)
    raise AttributeError(f"module 'dagstudio' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
