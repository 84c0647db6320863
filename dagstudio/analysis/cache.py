"""Results that a worker keeps from one job to the next, so that turning a page computes nothing again."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_KEPT = 3  # for each function; a result may hold a large model


@cache
def _remembering(function: Callable[..., Any]) -> Callable[..., Any]:
    return lru_cache(maxsize=_KEPT)(function)


def remembered(
    function: Callable[Arguments, Result], *values: Arguments.args, **named: Arguments.kwargs
) -> Result:
    """The key is the arguments. They are all that the function can see, so nothing can be left out of it."""
    result: Result = _remembering(function)(*values, **named)
    return result
