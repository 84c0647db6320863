"""The table of searches: a row for each `Search` that a module of `searches` defines."""

from collections.abc import Callable

from dagstudio.discovery.search import Search
from dagstudio.graph import DataError
from dagstudio.graph.errors import joined
from dagstudio.project.settings import DiscoverySettings
from dagstudio.registry import rows_in

SEARCHES = rows_in("dagstudio.discovery.searches", Search)


def search_named(name: str) -> Search:
    if name not in SEARCHES:
        raise DataError(f"There is no algorithm “{name}”. Use one of {', '.join(SEARCHES)}.")
    return SEARCHES[name]


def default_search(settings: DiscoverySettings) -> Search:
    """The order search, unless a test is named for a search that has no other use for one."""
    return SEARCHES["order-fci" if settings.hidden_causes else "pc" if settings.test else "order"]


def titles_of(wanted: Callable[[Search], object]) -> str:
    return joined(row.title for row in SEARCHES.values() if wanted(row))
