"""Searches that test variables in blocks, so that a thousand needless ones cost ten tests."""

from collections.abc import Callable, Iterator, Sequence

from dagstudio.graph import NodeSet


def _as_set(nodes: Sequence[int]) -> NodeSet:
    return sum(1 << node for node in nodes)


def _halves(block: Sequence[int]) -> list[Sequence[int]]:
    """The first half last, to be taken off a stack first."""
    middle = len(block) // 2
    return [block[middle:], block[:middle]]


def needed(nodes: Sequence[int], works: Callable[[NodeSet], bool]) -> Iterator[int]:
    """Those that stay when each in turn is dropped if the rest still `works`."""
    kept = _as_set(nodes)
    blocks = [nodes] if nodes else []
    while blocks:
        block = blocks.pop()
        if works(fewer := kept & ~_as_set(block)):
            kept = fewer
        elif len(block) == 1:
            yield block[0]
        else:
            blocks += _halves(block)


def fewest(nodes: Sequence[int], works: Callable[[NodeSet], bool]) -> NodeSet:
    return _as_set(list(needed(nodes, works)))


def each_enough(nodes: Sequence[int], works: Callable[[NodeSet], bool]) -> Iterator[int]:
    """Those that work alone, given that a set works whenever a part of it does."""
    blocks = [nodes] if nodes else []
    while blocks:
        block = blocks.pop()
        if not works(_as_set(block)):
            continue
        if len(block) == 1:
            yield block[0]
        else:
            blocks += _halves(block)
