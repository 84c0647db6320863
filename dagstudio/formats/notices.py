"""What a reader has to tell the user about a file that it did read. None of it goes into the document."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from dagstudio.graph import FormatError

MAX_NOTICES = 50


class ReadingWarning(UserWarning):
    """A model was read, but perhaps not as its author meant it.

    Example:
        >>> import warnings
        >>> with warnings.catch_warnings(record=True) as caught:
        ...     warnings.simplefilter("always")
        ...     _ = dagstudio.parse("dag { shift [latnet] shift -> tea }")
        >>> caught[0].category is dagstudio.ReadingWarning
        True
    """


class Notice(NamedTuple):
    reason: str
    line: int = 0
    source: str = ""
    offers_transpose: bool = False

    def __str__(self) -> str:
        return str(FormatError(self.reason, self.line, source=self.source))


_collected: ContextVar[list[Notice] | None] = ContextVar("notices", default=None)
_OVERFLOW = Notice("There are more warnings than can be listed.")


def notify(reason: str, line: int = 0, offers_transpose: bool = False) -> None:
    notices = _collected.get()
    notice = Notice(reason, line, offers_transpose=offers_transpose)
    if notices is None:
        warnings.warn(str(notice), ReadingWarning, stacklevel=2)
    elif len(notices) <= MAX_NOTICES and notice not in notices:
        notices.append(notice if len(notices) < MAX_NOTICES else _OVERFLOW)


@contextmanager
def collecting() -> Iterator[list[Notice]]:
    """Gives the list that `notify` fills meanwhile, so that no reader has to pass one around."""
    notices: list[Notice] = []
    token = _collected.set(notices)
    try:
        yield notices
    finally:
        _collected.reset(token)
