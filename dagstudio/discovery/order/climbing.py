"""Climbing from an order to a local optimum, and restarting from shaken copies of the best."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np

from dagstudio.discovery.constraints import Constraints
from dagstudio.discovery.order import moves
from dagstudio.discovery.order.moves import MOVES, TIE, Board
from dagstudio.discovery.order.scoring import Mask, Scoring
from dagstudio.graph import NodeSet
from dagstudio.stats.compiled import Longs, Words
from dagstudio.tables.table import Floats

_MOST_RUNNERS_UP = 8
_MOST_MEMORY = 300_000_000  # bytes of remembered families, past which they are forgotten


@dataclass(frozen=True)
class Summit:
    score: float
    order: Longs
    sets: Words  # each node's parents, as the kernel holds them

    @cached_property
    def parents(self) -> list[NodeSet]:
        return [int.from_bytes(row.tobytes(), "little") for row in self.sets.reshape(len(self.order), -1)]


def _as_words(sets: Sequence[NodeSet]) -> Words:
    size = 8 * -(-len(sets) // 64)
    return np.frombuffer(b"".join(one.to_bytes(size, "little") for one in sets), np.uint64).copy()


def as_matrix(sets: Sequence[NodeSet]) -> Mask:
    bits = np.unpackbits(_as_words(sets).view(np.uint8), bitorder="little")
    return bits.reshape(len(sets), -1)[:, : len(sets)].astype(bool)


def as_sets(matrix: Mask) -> list[NodeSet]:
    return [int.from_bytes(row.tobytes(), "little") for row in np.packbits(matrix, 1, bitorder="little")]


class Climber:
    """One score and one body of knowledge. It remembers every family that it has scored."""

    def __init__(self, scoring: Scoring, constraints: Constraints, seed: int, most_parents: int = 0) -> None:
        nodes, required = scoring.nodes, as_matrix(constraints.required).T
        penalties = np.where(as_matrix(constraints.forbidden).T, np.inf, scoring.penalties)
        self.scoring = scoring.with_penalties(np.where(required, 0.0, penalties))
        tiers = np.array(constraints.tiers or [0] * nodes)
        self._precedes = required.T | ((tiers[:, None] > 0) & (tiers[:, None] < tiers))
        self._required = _as_words(as_sets(required))
        self._most_parents = max(scoring.most_parents, most_parents)
        self._terms = self.scoring.terms(self._most_parents + int(required.sum(1).max()))
        self._state = np.zeros(6, np.int64)
        self._state[moves.RANDOM] = np.random.default_rng(seed).integers(1, 2**31 - 1)
        self._forgotten = 0
        self._runners_up: dict[float, Summit] = {}  # by score, which equivalent graphs share
        self._forget(1 << min(17, (40 * nodes**2).bit_length()))

    def _forget(self, capacity: int) -> None:
        nodes = self.scoring.nodes
        words, room = len(self._required) // nodes, capacity * min(nodes, 32) + nodes
        self._forgotten += int(self._state[moves.FAMILIES])
        self._state[[moves.FAMILIES, moves.LISTED, moves.IS_FULL]] = 0
        self._board = Board(
            terms=self._terms,
            words=words,
            most_parents=self._most_parents,
            required=self._required,
            precedes=self._precedes.astype(np.int32).ravel(),
            state=self._state,
            order=np.zeros(nodes, np.int64),
            parents=np.zeros(nodes * words, np.uint64),
            fits=np.zeros(nodes),
            capacity=capacity,
            slots=np.zeros(2 * capacity, np.int32),
            owners=np.empty(capacity, np.int32),
            scores=np.empty(capacity),
            sets=np.empty(2 * capacity * words, np.uint64),
            starts=np.zeros(capacity + 1, np.int64),
            room=room,
            changes=np.empty(room, np.int32),
            wanted=np.zeros(words, np.uint64),
            places=np.zeros(nodes, np.int64),
            families=np.zeros(nodes, np.int64),
            passed=np.zeros(nodes, np.int64),
            moved=np.zeros(nodes, np.int64),
        )
        self._call = MOVES.bound(self._board)

    @property
    def effort(self) -> float:
        """The work so far, in about seconds. It is counted, not timed, so that a seed always gives the same graph."""
        return (self._forgotten + int(self._state[moves.FAMILIES])) * self.scoring.effort_for_a_family

    def _run(self, task: int, start: Summit, shakes: int = 0) -> Summit:
        random = self._state[moves.RANDOM]
        while True:
            board, was_empty = self._board, not self._state[moves.FAMILIES]
            board.order[:], board.parents[:] = start.order, start.sets
            self._state[:3] = task, shakes, random
            self._call()
            if not self._state[moves.IS_FULL]:
                return Summit(float(board.fits.sum()), board.order.copy(), board.parents.copy())
            may_grow = was_empty or 4 * (board.sets.nbytes + board.changes.nbytes) < _MOST_MEMORY
            self._forget(board.capacity * (4 if may_grow else 1))

    def fits(self, parents: Sequence[NodeSet]) -> Floats:
        """Each node's score with these parents, none of them forbidden, and no more than `most_parents`."""
        self._run(moves.SCORE, Summit(0.0, np.arange(len(parents), dtype=np.int64), _as_words(parents)))
        return self._board.fits.copy()

    def gains(self, node: int, parents: NodeSet) -> Floats:
        """What adding or dropping each other node would gain, or 0 where it would gain nothing."""
        sets = [0] * self.scoring.nodes
        sets[node] = parents
        score = self.fits(sets)[node]
        board, gains = self._board, np.zeros(self.scoring.nodes)
        number = board.families[node]
        for other in board.changes[board.starts[number] : board.starts[number + 1]].tolist():
            sets[node] = parents ^ 1 << other
            gains[other] = self.fits(sets)[node] - score
        return gains

    def allows(self, tail: int, head: int) -> bool:
        return bool(np.isfinite(self.scoring.penalties[head, tail]) and not self._precedes[head, tail])

    def permitted(self, parents: Sequence[NodeSet]) -> list[NodeSet]:
        """Without the arrows that the knowledge rules out, and no more of them than a family may have."""
        arrows = as_matrix(parents) & np.isfinite(self.scoring.penalties) & ~self._precedes
        return as_sets(arrows & (arrows.cumsum(1) <= self._most_parents))

    def first_order(self) -> Longs:
        """Next comes whichever node those before it explain best, so that parents are found from the start."""
        correlations, nodes = self.scoring.correlations, self.scoring.nodes
        factor, left = np.zeros((nodes, nodes)), 1 - 1e-6 * np.abs(correlations - np.eye(nodes)).max(1)
        order = np.zeros(nodes, np.int64)
        for place in range(nodes):
            node = order[place] = left.round(11).argmin()
            if left[node] > 0.01:
                row = correlations[node] - factor[:place, node] @ factor[:place]
                factor[place] = row / np.sqrt(left[node])
                left -= factor[place] ** 2
            left[node] = np.inf
        return order

    def start_at(self, order: Longs, parents: Sequence[NodeSet] | None = None) -> Summit:
        """The nearest order that the knowledge allows, with parents fitted to it."""
        return self.reordered(
            Summit(0.0, order, _as_words(self.permitted(parents or [0] * len(order)))), order
        )

    def reordered(self, summit: Summit, order: Longs) -> Summit:
        if self._precedes.any():
            places, waiting = np.argsort(order).astype(float), self._precedes.sum(0)
            order = order.copy()
            for place in range(len(order)):
                node = order[place] = np.where(waiting == 0, places, np.inf).argmin()
                waiting -= self._precedes[node]
                places[node] = np.inf
        return self._run(moves.SETTLE, Summit(0.0, order, summit.sets))

    def climb(self, start: Summit, shakes: int = 0) -> Iterator[Summit]:
        """Where each sweep ends, until one gains nothing."""
        reached = self._run(moves.SWEEP, start, shakes)
        while True:
            yield reached
            last, reached = reached, self._run(moves.SWEEP, reached)
            if reached.score <= last.score + TIE:
                return

    def _note(self, summit: Summit) -> None:
        self._runners_up[round(summit.score, 3)] = summit
        if len(self._runners_up) > _MOST_RUNNERS_UP:
            del self._runners_up[min(self._runners_up)]

    @property
    def runners_up(self) -> list[Summit]:
        """The best of the places where climbs have ended."""
        return list(self._runners_up.values())

    def restarts(
        self, start: Summit, patience: int, most: int, effort: float
    ) -> Iterator[tuple[int, Summit]]:
        """The best so far, with the number of restarts behind it, until `patience` in a row bring nothing.

        It also ends after `most` restarts, and starts none once it has spent the `effort`.
        """
        best, limit = start, self.effort + effort
        for best in self.climb(start):
            yield 0, best
        self._note(best)
        shakes, idle = max(2, round(log(self.scoring.nodes))), 0
        for restart in range(1, most + 1):
            if self.effort > limit:
                return
            *_, reached = self.climb(best, shakes)
            self._note(reached)
            idle = 0 if reached.score > best.score + TIE else idle + 1
            if reached.score > best.score - TIE:
                best = reached
            yield restart, best
            if idle >= patience:
                return
