"""One entry of a menu."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Command:
    key: str
    title: str
    run: Callable[[], object]
    shortcuts: str = ""  # separated by spaces
    enabled: Callable[[], object] | None = None
    checked: Callable[[], bool] | None = None


Menu = dict[str, "list[Command | Menu | None]"]  # None is a separator
