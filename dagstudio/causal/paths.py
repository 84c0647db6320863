"""Simple paths from exposure to outcome, short before long, one at a time.

This is Lawler's (1972) scheme. A *branch* is all the paths that begin with a prefix and avoid some
next steps. Its shortest path is one search away, and the rest of it splits into smaller branches.
"""

import heapq
from collections.abc import Callable, Iterator
from itertools import count, islice
from typing import NamedTuple

from dagstudio.causal.colouring import Link, causal_links, open_links
from dagstudio.causal.path import Path, describe
from dagstudio.causal.question import Question
from dagstudio.graph import NodeSet, members
from dagstudio.graph.reach import Arrival, Layer, Step, Walker

# After this many dead ends in a row, finding a path matters more than finding the shortest.
PATIENCE = 300
ORDERED = 60  # variables; longer paths come as they are found, as ordering them takes quadratic time
_SEARCHED_IN_AN_EDIT = 30  # variables

Steps = tuple[Step, ...]


class _Branch(NamedTuple):
    length: int  # a lower bound, until `walk` is known
    unsearched: bool
    newest_first: int
    source: Steps  # shared with its siblings, as a copy of each prefix would take quadratic memory
    size: int
    banned: frozenset[Step]
    walk: Steps

    @property
    def prefix(self) -> Steps:
        return self.source[: self.size]


def all_paths(question: Question) -> Iterator[Path]:
    """Open biasing paths, then the others."""
    yield from biasing_paths(question)
    yield from (path for path in paths_by_length(question) if path.kind == "causal" or not path.open)


def paths_by_length(question: Question) -> Iterator[Path]:
    return _search(question, Walker(question.structure, 0, question.structure.everything), causal=True)


def causal_paths(question: Question) -> Iterator[Path]:
    """The open ones."""
    return _search(question, Walker(question.structure, question.given, 0), causal=True)


def biasing_paths(question: Question) -> Iterator[Path]:
    """The open non-causal ones."""
    core = question.structure.ancestors(question.given)
    # Counting the exposures as open colliders lets a path leave them by the back door.
    walker = Walker(question.structure, question.given, core | question.exposures)
    return _search(question, walker, causal=False, alive=_turning_test(question, core))


def opened_by(question: Question, node: str | None) -> Path | None:
    """One of the shortest biasing paths, if conditioning on `node` opens it. A large graph is not searched."""
    if not question.is_dag or len(question.structure.names) > _SEARCHED_IN_AN_EDIT:
        return None
    shortest = islice(biasing_paths(question), 6)
    return next((path for path in shortest if any(one.opened_by == node for one in path.deciders)), None)


def _search(
    question: Question, walker: Walker, *, causal: bool, alive: Callable[[Steps], bool] = bool
) -> Iterator[Path]:
    core = question.structure.ancestors(question.given)
    ticket = count(0, -1)
    heap = [
        _Branch(2, True, next(ticket), (Step(node, Arrival.CAUSAL),), 1, frozenset(), ())
        for node in reversed(list(members(question.exposures)))
    ]
    heapq.heapify(heap)
    dead_ends = 0
    while heap:
        if dead_ends > PATIENCE:
            branch = max(heap, key=lambda waiting: waiting.size)
            heap.remove(branch)
            heapq.heapify(heap)
        else:
            branch = heapq.heappop(heap)
        if branch.unsearched:
            if walk := _shortest(question, walker, branch, causal):
                heapq.heappush(heap, branch._replace(length=len(walk), unsearched=False, walk=walk))
            continue
        simple = _simple_part(branch.walk)
        if simple == branch.walk:
            dead_ends = 0
            yield describe(question.structure, simple, question.given, core)
        elif alive(branch.prefix):
            dead_ends += 1
        else:
            continue
        bound = branch.length if len(simple) <= ORDERED else len(question.structure.names) + branch.length
        for size, banned in _turnings(question, walker, branch, simple):
            heapq.heappush(heap, _Branch(bound, True, next(ticket), simple, size, banned, ()))


def _turnings(
    question: Question, walker: Walker, branch: _Branch, simple: Steps
) -> Iterator[tuple[int, frozenset[Step]]]:
    """Where another path could leave this one, and the steps that it must not take there."""
    visited = question.exposures | _visited(branch.prefix)
    for size in range(branch.size, len(simple) + 1):
        last = simple[size - 1]
        visited |= 1 << last.node
        banned = frozenset(simple[size : size + 1]) | (branch.banned if size == branch.size else set())
        if any(nodes & ~visited for nodes in _onward(walker, last, banned)):
            yield size, banned


def _onward(walker: Walker, step: Step, banned: frozenset[Step]) -> Layer:
    onward = list(walker.advance(step.layer))
    for node, arrival in banned:
        onward[arrival] &= ~(1 << node)
    return onward[0], onward[1], onward[2], onward[3]


def _visited(steps: Steps) -> NodeSet:
    return sum(1 << step.node for step in steps)


def _shortest(question: Question, walker: Walker, branch: _Branch, causal: bool) -> Steps:
    avoid = question.exposures | _visited(branch.prefix)
    targets = question.outcomes & ~avoid
    if not targets:
        return ()
    start = _onward(walker, branch.prefix[-1], branch.banned)
    if targets.bit_count() == 1:
        walker = Walker(walker.structure, walker.blocked | targets, walker.opened & ~targets)
    rest = walker.shortest(start, (targets if causal else 0, targets, targets, targets), avoid)
    return (*branch.prefix, *rest) if rest else ()


def _simple_part(walk: Steps) -> Steps:
    seen = set()
    for position, step in enumerate(walk):
        if step.node in seen:
            return walk[:position]
        seen.add(step.node)
    return walk


def _turning_test(question: Question, core: NodeSet) -> Callable[[Steps], bool]:
    """Whether a prefix that is causal so far can still become an open non-causal path.

    A shortest non-causal *walk* may be a causal path with a loop, so the search alone cannot tell.
    The answer depends only on the edges still usable. Where it is no, those form a series-parallel
    graph that is the same however a node was reached, so few states are ever examined.
    """
    graph, given = question.structure, question.given
    dead: set[tuple[int, frozenset[Link]]] = set()

    def can_turn(prefix: Steps) -> bool:
        if prefix[-1].arrival is not Arrival.CAUSAL:
            return True
        stack, seen = [(prefix[-1].node, question.exposures | _visited(prefix))], set()
        while stack:
            node, visited = stack.pop()
            here, targets, front_door = 1 << node, question.outcomes & ~visited, not given >> node & 1
            if not here & (core | question.exposures) or not targets:
                continue
            links = open_links(graph, here, targets, given, core, front_door=front_door, avoid=visited ^ here)
            state = (node, frozenset(links))
            if state in dead or state in seen:
                continue
            seen.add(state)
            if links - causal_links(graph, here, targets, given | visited):
                return True
            stack += [(head, visited | 1 << head) for tail, _, head in links if tail == node]
        dead.update(seen)
        return False

    return can_turn
