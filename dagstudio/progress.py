"""How long work tells of its progress, without knowing who listens."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic
from typing import Any, NamedTuple, TypeVar

Item = TypeVar("Item")
_listener: ContextVar[Callable[[Any], object] | None] = ContextVar("listener", default=None)


class Progress(NamedTuple):
    task: str
    share: float | None = None  # None if there is no telling


def report(value: object) -> None:
    if listener := _listener.get():
        listener(value)


@contextmanager
def heard_by(listener: Callable[[Any], object] | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def counting(task: str, items: Sequence[Item]) -> Iterator[Item]:
    """The items, with a report ten times a second at most."""
    last = monotonic()
    for place, item in enumerate(items):
        if monotonic() - last > 0.1:
            report(Progress(task, place / len(items)))
            last = monotonic()
        yield item
