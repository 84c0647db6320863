"""PC-stable (Colombo and Maathuis 2014), over any independence test.

Within a round nothing depends on the order of the variables: all tests use the adjacencies from the
round's start, and all orientations are proposed together. Proposals that contradict each other, or
that would close a cycle, are left undecided.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, islice
from math import comb

import numpy as np

from dagstudio import progress
from dagstudio.causal.orientation import Pattern
from dagstudio.discovery.constraints import Constraints
from dagstudio.discovery.order.climbing import as_matrix
from dagstudio.discovery.result import SearchResult, Separating, links_of, on_cycles, ordered
from dagstudio.discovery.search import Problem, Search
from dagstudio.graph import NodeSet, members
from dagstudio.stats.testing import Test
from dagstudio.tables.table import Indices

MAX_SETS = 50_000  # of one size, for one variable; every set is tried for up to 18 neighbours
_BATCH = 1_000_000  # numbers in the arrays of one batch of tests


@lru_cache(maxsize=512)
def _all_subsets(count: int, size: int) -> Indices:
    return np.array(list(combinations(range(count), size)), np.intp).reshape(comb(count, size), size)


def _subsets(pool: Indices, size: int) -> Iterator[Indices]:
    """In batches, so that memory stays bounded however many there are."""
    if comb(len(pool), size) <= 2000:
        yield pool[_all_subsets(len(pool), size)]
        return
    remaining = combinations(pool.tolist(), size)
    while batch := list(islice(remaining, 1 + _BATCH // (size * (size + len(pool))))):
        yield np.array(batch, np.intp)


def separating(
    test: Test, node: int, others: Indices, pool: Indices, size: int, alpha: float
) -> Iterator[tuple[int, float, tuple[int, ...]]]:
    """Each of `others` that a subset of `pool` separates from `node`, with the p-value and the subset."""
    for sets in _subsets(pool, size) if len(others) else ():
        p_values = test.p_values(node, others, sets)
        places, highest = p_values.argmax(0), p_values.max(0)
        gone = highest > alpha
        yield from zip(
            others[gone].tolist(),
            highest[gone].tolist(),
            map(tuple, sets[places[gone]].tolist()),
            strict=True,
        )


def skeleton(
    test: Test,
    names: list[str],
    alpha: float,
    constraints: Constraints,
    start: Sequence[NodeSet] | None = None,
) -> tuple[list[NodeSet], Separating, list[str]]:
    """Each removed edge keeps the set that made its ends look most independent. Last come any notes.

    It starts from the complete graph, unless it is given each node's neighbours.
    """
    count = len(names)
    hubs = np.zeros(count, bool)  # The subsets of their neighbours could never all be tried.
    adjacent = ~np.eye(count, dtype=bool) if start is None else as_matrix(start)
    separators, size = Separating(), 0
    while (degrees := adjacent.sum(1) * ~hubs).max() > size:
        hubs |= [degree > size and comb(degree, size) > MAX_SETS for degree in degrees.tolist()]
        best: dict[tuple[int, int], tuple[float, tuple[int, ...]]] = {}
        for node in progress.counting(f"Testing given {size} other variables", range(count)):
            near = np.flatnonzero(adjacent[node])
            others = near if size else near[near > node]
            for other, p_value, given in (
                separating(test, node, others, near, size, alpha)
                if len(near) > size and not hubs[node]
                else ()
            ):
                pair = ordered(node, other)
                if pair not in best or p_value > best[pair][0]:
                    best[pair] = (p_value, given)
        for (a, b), (_, given) in best.items():
            if not constraints.requires(a, b):
                adjacent[a, b] = adjacent[b, a] = False
                separators[a, b] = given
        size += 1
    crowded = [names[node] for node in np.flatnonzero(hubs)]
    note = (
        f"Not every conditioning set was tried for {', '.join(crowded[:8])}{', …' * (len(crowded) > 8)}, "
        "as there were too many neighbours. A few edges there may be spurious."
    )
    neighbours = [sum(1 << other for other in np.flatnonzero(row).tolist()) for row in adjacent]
    return neighbours, separators, [note] * bool(crowded)


def search(test: Test, names: list[str], alpha: float, constraints: Constraints) -> SearchResult:
    count = len(names)
    adjacent, separators, notes = skeleton(test, names, alpha, constraints)
    pattern = Pattern(names, [0] * count, [0] * count, list(adjacent))
    pairs = [(a, b) for a in range(count) for b in members(adjacent[a])]
    # A pair that is dependent but may not be joined stays in until the end, so that it suggests no collider.
    barred = {
        (a, b) for a, b in pairs if a < b and not constraints.allows(a, b) and not constraints.allows(b, a)
    }
    conflicts: set[tuple[int, int]] = set()

    def settle(arrows: Iterable[tuple[int, int]], sure: bool = False) -> bool:
        """`sure` arrows are the user's: one of those that closes a cycle goes, as it may not be reversed."""
        settled = conflicts | barred
        proposed = {
            (a, b) for a, b in arrows if pattern.undirected[a] >> b & 1 and ordered(a, b) not in settled
        }
        if not proposed:
            return False
        standing = [(tail, head) for tail in range(count) for head in members(pattern.children[tail])]
        clashing = {arrow for arrow in proposed if arrow[::-1] in proposed}
        clashing |= on_cycles([*standing, *proposed - clashing]) & proposed
        for tail, head in proposed:
            if (tail, head) not in clashing or constraints.required[tail] >> head & 1:
                pattern.orient(tail, head)
            else:
                (barred if sure else conflicts).add(ordered(tail, head))
        return True

    settle(((a, b) for a, b in pairs if not constraints.allows(b, a)), sure=True)
    settle(
        (end, middle)
        for middle in range(count)
        for a, b in combinations(members(adjacent[middle]), 2)
        if not adjacent[a] >> b & 1
        and middle not in separators[a, b]
        and (a, b) not in constraints.untestable
        and constraints.allows(a, middle)
        and constraints.allows(b, middle)
        for end in (a, b)
    )
    while settle((a, b) for a, b in pairs if pattern.undirected[a] >> b & 1 and pattern.compelled(a, b)):
        pass
    notes += [
        f"{names[a]} and {names[b]} are dependent, but your knowledge allows no edge between them."
        for a, b in sorted(barred)
    ]
    return SearchResult(
        [link for link in links_of(pattern) if ordered(link[0], link[2]) not in barred],
        separators=separators,
        conflicts=conflicts,
        notes=notes,
    )


def _run(problem: Problem) -> SearchResult:
    return search(problem.test(), problem.names, problem.settings.alpha, problem.constraints)


PC = Search(
    name="pc",
    title="PC",
    citation="Colombo and Maathuis 2014",
    assumptions="PC assumes no hidden common cause, no cycle, and no effects that cancel exactly.",
    run=_run,
    takes_test=True,
    takes_knowledge=True,
    place=10,
)
