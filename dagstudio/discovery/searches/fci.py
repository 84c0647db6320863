"""FCI (Spirtes, Glymour and Scheines 2000) with Zhang's (2008) rules, assuming no selection bias.

causal-learn's FCI is not used: even with its selection rules off, it misses marks given a perfect oracle.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations
from math import comb

import numpy as np

from dagstudio import progress
from dagstudio.discovery.constraints import Constraints
from dagstudio.discovery.order.climbing import as_matrix, as_sets
from dagstudio.discovery.result import SearchResult, Separating, link_of, on_cycles, ordered
from dagstudio.discovery.search import Problem, Search
from dagstudio.discovery.searches import pc
from dagstudio.graph import GraphType, NodeSet, members
from dagstudio.graph.structure import closure
from dagstudio.stats.testing import Test

MAX_SETS = 3000  # of one size, for one variable, in the second search for separating sets


class _Pag:
    """`marks[a][b]` is the mark at b on the edge between a and b."""

    def __init__(self, adjacent: list[NodeSet], separators: Separating, constraints: Constraints) -> None:
        self.marks = [dict.fromkeys(members(others), "@") for others in adjacent]
        self._separators = separators
        for a, b in self.pairs():
            if not constraints.allows(a, b):
                self.marks[b][a] = ">"
            elif constraints.required[a] >> b & 1:
                self.marks[b][a] = "-"
        for b, near in enumerate(self.marks):
            for a, c in combinations(near, 2):
                pair = ordered(a, c)
                if (
                    c not in self.marks[a]
                    and b not in separators[pair]
                    and pair not in constraints.untestable
                ):
                    self._set(a, b, ">")
                    self._set(c, b, ">")

    def pairs(self) -> list[tuple[int, int]]:
        return [(a, b) for a, near in enumerate(self.marks) for b in near]

    def _set(self, a: int, b: int, mark: str) -> None:
        if self.marks[a][b] == "@":
            self.marks[a][b] = mark

    def is_arrow(self, a: int, b: int) -> bool:
        return self.marks[a].get(b) == ">" and self.marks[b][a] == "-"

    def possible_separators(self, start: int) -> list[int]:
        """Possible-D-Sep: what is reached by paths whose inner nodes are colliders or in triangles."""
        marks = self.marks
        steps = [(start, node) for node in marks[start]]
        seen = set(steps)
        for a, b in steps:
            for c in marks[b]:
                if (
                    c not in (a, start)
                    and (b, c) not in seen
                    and (marks[a][b] == marks[c][b] == ">" or c in marks[a])
                ):
                    seen.add((b, c))
                    steps.append((b, c))
        return sorted({node for _, node in seen})

    def complete(self) -> None:
        """The cheap rules run dry before the ones that search for paths."""
        while any(
            self._apply(rule) for rule in (self._local_rules, self._discriminating_rule, self._tail_rules)
        ):
            pass

    def _apply(self, rule: Callable[[int, int], str | None]) -> bool:
        changed = False
        for a, b in self.pairs():
            if self.marks[a][b] == "@" and (mark := rule(a, b)):
                self.marks[a][b], changed = mark, True
                if mark == "-":  # Without selection, the other end of a tail is a head.
                    self._set(b, a, ">")
        return changed

    def _local_rules(self, other: int, node: int) -> str | None:
        """Each rule gives the mark for the circle at `node`, on its edge with `other`."""
        marks = self.marks
        into = [a for a in marks[node] if a != other and marks[a][node] == ">"]
        if marks[node][other] != "-" and any(other not in marks[a] for a in into):
            return "-"  # rule 1
        if any(
            marks[other].get(a) == ">" and (self.is_arrow(other, a) or self.is_arrow(a, node)) for a in into
        ):
            return ">"  # rule 2
        flanks = [a for a in into if marks[a].get(other) == "@"]
        return ">" if any(c not in marks[a] for a, c in combinations(flanks, 2)) else None  # rule 3

    def _discriminating_rule(self, other: int, node: int) -> str | None:
        """Rule 4: a path of colliders that are all parents of `other`, from a node that is not adjacent to it."""
        marks = self.marks
        colliders = [a for a in marks[node] if marks[node][a] == ">" and self.is_arrow(a, other)]
        for collider in colliders:
            for before in marks[collider]:
                if marks[before][collider] == ">" and before not in (node, other, *colliders):
                    if other not in marks[before]:
                        if node in self._separators[ordered(before, other)]:
                            return "-"
                        self._set(node, other, ">")
                        return ">"
                    if marks[collider][before] == ">" and self.is_arrow(before, other):
                        colliders.append(before)
        return None

    def _may_lead(self, a: int, b: int) -> bool:
        return self.marks[b][a] != ">" and self.marks[a][b] != "-"

    def _reached(self, start: int, first: int) -> Iterator[int]:
        """The ends of uncovered, potentially directed paths that begin start, first."""
        steps = [(start, first)]
        seen = set(steps)
        for a, b in steps:
            yield b
            for c in self.marks[b]:
                if (
                    c not in (a, start)
                    and c not in self.marks[a]
                    and (b, c) not in seen
                    and self._may_lead(b, c)
                ):
                    seen.add((b, c))
                    steps.append((b, c))

    def _tail_rules(self, other: int, node: int) -> str | None:
        marks = self.marks
        if marks[node][other] != ">":
            return None
        parents = {b for b in marks[other] if self.is_arrow(b, other)}
        if any(self.is_arrow(node, b) for b in parents):
            return "-"  # rule 8
        reached = {
            first: set(self._reached(node, first))
            for first in marks[node]
            if first != other and self._may_lead(node, first)
        }
        if any(other in ends and other not in marks[first] for first, ends in reached.items()):
            return "-"  # rule 9
        for one, two in combinations(reached, 2):
            if two not in marks[one] and any(
                b in reached[one] and c in reached[two] for b, c in permutations(parents, 2)
            ):
                return "-"  # rule 10
        return None


def search(test: Test, names: list[str], alpha: float, constraints: Constraints) -> SearchResult:
    return _finished(test, names, alpha, constraints, *pc.skeleton(test, names, alpha, constraints))


def from_dag(
    test: Test,
    names: list[str],
    alpha: float,
    constraints: Constraints,
    parents: Sequence[NodeSet],
    unseen: Sequence[NodeSet] = (),
) -> SearchResult:
    """Starts from a DAG that a score found, as GFCI does (Ogarrio, Spirtes and Ramsey 2016).

    A DAG can mimic a hidden cause only with extra edges, which the tests remove. A pair that it does not join is
    separated by the parents of the later one. `unseen` are parents that the test could not see, and so must not remove.
    """
    count = len(names)
    arrows = as_matrix(parents)
    joined = as_sets(arrows | arrows.T)
    # An extra edge shields a collider, so one that is in no triangle is spared the tests, which can err.
    spared = [
        required | sum(1 << other for other in members(near) if not near & joined[other])
        for required, near in zip(constraints.required, joined, strict=True)
    ]
    for node, own in enumerate(unseen):
        spared[node] |= own
        for parent in members(own):
            spared[parent] |= 1 << node
    sparing = replace(constraints, required=spared)
    adjacent, separators, notes = pc.skeleton(test, names, alpha, sparing, joined)
    depths = [closure(parents, 1 << node).bit_count() for node in range(count)]
    given = [tuple(members(own)) for own in parents]
    for a, b in combinations(range(count), 2):
        if not joined[a] >> b & 1:
            separators[a, b] = given[a if depths[a] > depths[b] else b]
    return _finished(test, names, alpha, constraints, adjacent, separators, notes, sparing)


def _finished(
    test: Test,
    names: list[str],
    alpha: float,
    constraints: Constraints,
    adjacent: list[NodeSet],
    separators: Separating,
    notes: list[str],
    sparing: Constraints | None = None,
) -> SearchResult:
    """The edges that `sparing` requires are not tested either."""
    sparing = sparing or constraints
    pag, cut_short = _Pag(adjacent, separators, constraints), False
    for node in progress.counting("Testing given distant variables", range(len(names))):
        pool = np.array(pag.possible_separators(node), np.intp)
        for size in range(1, len(pool) if len(pool) > len(pag.marks[node]) else 0):
            if size > 1 and comb(len(pool), size) > MAX_SETS:
                cut_short = True
                break
            others = np.array(
                [other for other in members(adjacent[node]) if not sparing.requires(node, other)], np.intp
            )
            for other, _, given in pc.separating(test, node, others, pool, size, alpha):
                adjacent[node] &= ~(1 << other)
                adjacent[other] &= ~(1 << node)
                separators[ordered(node, other)] = given
    pag = _Pag(adjacent, separators, constraints)
    pag.complete()
    conflicts = set()
    for tail, head in on_cycles(pair for pair in pag.pairs() if pag.is_arrow(*pair)):
        if not constraints.required[tail] >> head & 1:
            pag.marks[head][tail], pag.marks[tail][head] = "@", "@" if constraints.allows(head, tail) else ">"
            conflicts.add(ordered(tail, head))
    links = [link_of(a, pag.marks[b][a], pag.marks[a][b], b) for a, b in pag.pairs() if a < b]
    notes += [
        f"The search for distant separating sets stopped at {MAX_SETS:,} sets of a size, so a few edges may be spurious."
    ] * cut_short
    return SearchResult(links, GraphType.PAG, separators, conflicts, notes)


def _run(problem: Problem) -> SearchResult:
    return search(problem.test(), problem.names, problem.settings.alpha, problem.constraints)


FCI = Search(
    name="fci",
    title="FCI",
    citation="Zhang 2008",
    assumptions="FCI allows hidden common causes, and assumes no cycle, no selection and no effects that cancel.",
    run=_run,
    takes_test=True,
    allows_hidden_causes=True,
    takes_knowledge=True,
    slowness=4,
    place=20,
)
