"""Which nodes must come before which: causes before effects, and earlier tiers before later ones."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from dagstudio.drawing.layout.problem import Problem


@dataclass(frozen=True)
class Order:
    sequence: list[int]  # the free nodes, each after those that are `before` it
    before: list[list[int]]
    after: list[list[int]]
    stage: list[int]  # the tier, counted from 0; all 0 without tiers
    causal: set[int]  # the nodes on directed paths from the exposure to the outcome

    def steps(self, first: int, second: int, stride: int) -> int:
        """How far apart the ends of an arrow must be, if those on causal paths take a `stride`."""
        return stride if first in self.causal and second in self.causal else 1

    def depths(self, stride: int = 1) -> tuple[list[int], list[int]]:
        """For each node, the steps in the longest chain of its own stage that leads to it, and from it."""
        leading = self._chains(self.sequence, self.before, stride)
        return leading, self._chains(self.sequence[::-1], self.after, stride)

    def shares(self) -> list[float]:
        """How far through its stage each node belongs, from 0 to 1, by how many come before it and after it."""
        earlier = self._closure(self.sequence, self.before)
        later = self._closure(self.sequence[::-1], self.after)
        return [(before + 1) / (before + after + 2) for before, after in zip(earlier, later, strict=True)]

    def _closure(self, sequence: list[int], earlier: list[list[int]]) -> list[int]:
        reached = [0] * len(self.stage)
        for node in sequence:
            for other in earlier[node]:
                if self.stage[other] == self.stage[node]:
                    reached[node] |= reached[other] | 1 << other
        return [mask.bit_count() for mask in reached]

    def _chains(self, sequence: list[int], earlier: list[list[int]], stride: int) -> list[int]:
        lengths = [0] * len(self.stage)
        for node in sequence:
            inside = (other for other in earlier[node] if self.stage[other] == self.stage[node])
            lengths[node] = max(
                (lengths[other] + self.steps(other, node, stride) for other in inside), default=0
            )
        return lengths


def order_of(problem: Problem, causal_only: bool = False) -> Order:
    """Leaves out the arrows that close a cycle or run back in time. `causal_only` keeps the causal paths alone."""
    count, free = len(problem.sizes), problem.free
    arrows = [
        (link.tail, link.head)
        for link in problem.links
        if link.directed and link.tail not in problem.fixed and link.head not in problem.fixed
    ]
    causal: set[int] = set()
    if problem.ends:
        exposure, outcome = problem.ends
        children, parents = _neighbours(count, arrows)
        causal = _reached(exposure, children) & _reached(outcome, parents)
        if causal_only:
            arrows = [(tail, head) for tail, head in arrows if tail in causal and head in causal]
        if not causal:
            reverse = exposure in _reached(outcome, children)
            arrows.append((outcome, exposure) if reverse else (exposure, outcome))
    children, parents = _neighbours(count, arrows)
    starts = [node for node in free if not parents[node]] + list(problem.ends or ()) + free
    sequence = _depth_first_order(starts, children)
    stage = _stages(sequence, parents, problem.tiers)
    if problem.tiers:  # A cycle is best broken where it runs back in time.
        arrows = [(tail, head) for tail, head in arrows if stage[tail] <= stage[head]]
        sequence = _depth_first_order(starts, _neighbours(count, arrows)[0])
    place = {node: position for position, node in enumerate(sequence)}
    after, before = _neighbours(count, [(tail, head) for tail, head in arrows if place[tail] < place[head]])
    return Order(sequence, before, after, stage, causal)


def _neighbours(count: int, arrows: Iterable[tuple[int, int]]) -> tuple[list[list[int]], list[list[int]]]:
    children: list[list[int]] = [[] for _ in range(count)]
    parents: list[list[int]] = [[] for _ in range(count)]
    for tail, head in arrows:
        children[tail].append(head)
        parents[head].append(tail)
    return children, parents


def _reached(start: int, onward: Sequence[Sequence[int]]) -> set[int]:
    return set(_depth_first_order([start], onward))


def _depth_first_order(starts: Iterable[int], onward: Sequence[Sequence[int]]) -> list[int]:
    """Every arrow points forward in it, except one that closes a cycle."""
    finished: list[int] = []
    seen: set[int] = set()
    for start in starts:
        if start in seen:
            continue
        seen.add(start)
        stack = [(start, iter(onward[start]))]
        while stack:
            node, remaining = stack[-1]
            following = next((other for other in remaining if other not in seen), None)
            if following is None:
                finished.append(node)
                stack.pop()
            else:
                seen.add(following)
                stack.append((following, iter(onward[following])))
    return finished[::-1]


def _stages(sequence: list[int], parents: list[list[int]], tiers: Mapping[int, int]) -> list[int]:
    """A node without a tier joins its latest parent, or else the first tier."""
    stage = [0] * len(parents)
    numbers = {tier: number for number, tier in enumerate(sorted(set(tiers.values())))}
    for node, tier in tiers.items():
        stage[node] = numbers[tier]
    for node in sequence:
        if tiers and node not in tiers:
            stage[node] = max((stage[parent] for parent in parents[node]), default=0)
    return stage
