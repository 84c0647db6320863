"""The compiled moves of the order search, over any score of `families`.

Each node in turn goes to its best place in the order (Andrews et al. 2023), and parents are grown and shrunk
from those that it had (Wienöbst et al. 2026). Every family that has been scored is remembered, with the
changes that would improve it, so that passing a node that it does not want costs one look at a bit.
"""

from typing import NamedTuple

import numpy as np

from dagstudio.discovery.order.families import Terms, family_fit
from dagstudio.stats.compiled import Ints, Kernel, Longs, Reals, Words

TIE = 1e-5  # Equivalent graphs differ by rounding alone, which must not choose between them.
SWEEP, SETTLE, SCORE = range(3)  # the tasks
TASK, SHAKES, RANDOM, FAMILIES, LISTED, IS_FULL = range(6)  # places in `state`


class Board(NamedTuple):
    terms: Terms
    words: int  # in a set of nodes
    most_parents: int
    required: Words  # each node's required parents
    precedes: Ints  # [a, b] is 1 if a must come before b
    state: Longs
    # What a task reads and writes:
    order: Longs
    parents: Words
    fits: Reals  # each node's score
    # The memory of families:
    capacity: int
    slots: Ints  # a hash table twice that size, of family numbers plus one
    owners: Ints
    scores: Reals
    sets: Words  # for each family, its parents and then the nodes that it would gain by adding
    starts: Longs  # of each family's changes
    room: int  # in `changes`
    changes: Ints  # the nodes to add or drop, best first
    # Working space:
    wanted: Words  # the parents of the family to look up
    places: Longs  # of each node in the order
    families: Longs  # of each node
    passed: Longs  # by place: the family of the node there, once the moving one has passed it
    moved: Longs  # by place: the family of the moving node, were it there


def _has(sets: Words, at: int, node: int) -> bool:
    return bool(sets[at + (node >> 6)] >> np.uint64(node & 63) & np.uint64(1))


def _flip(sets: Words, at: int, node: int) -> None:
    sets[at + (node >> 6)] ^= np.uint64(1) << np.uint64(node & 63)


def _random(state: Longs, below: int) -> int:
    state[RANDOM] = state[RANDOM] * 48271 % 2147483647
    return state[RANDOM] % below


def _family(board: Board, node: int) -> int:
    """The number of the node's family with the `wanted` parents. When the memory is full, any number."""
    words, key = board.words, np.uint64(node + 1)
    for word in range(words):
        key = (key * np.uint64(0x2545F4914F6CDD1D) ^ board.wanted[word]) * np.uint64(0x5851F42D4C957F2D)
        key ^= key >> np.uint64(32)
    slot = np.int64(key >> np.uint64(8)) & (2 * board.capacity - 1)
    while board.slots[slot]:
        family = board.slots[slot] - 1
        is_same = board.owners[family] == node
        for word in range(words):
            is_same &= board.sets[2 * family * words + word] == board.wanted[word]
        if is_same:
            return family
        slot = (slot + 1) & (2 * board.capacity - 1)
    family = board.state[FAMILIES]
    if family == board.capacity or board.state[LISTED] + board.terms.nodes > board.room:
        board.state[IS_FULL] = 1
        return 0
    board.state[FAMILIES] += 1
    board.slots[slot] = family + 1
    _remember(board, node, family)
    return family


def _remember(board: Board, node: int, family: int) -> None:
    terms, words, at = board.terms, board.words, 2 * family * board.words
    size, penalties, gains = 0, node * terms.nodes, terms.gains
    for word in range(words):
        board.sets[at + word] = board.wanted[word]
        board.sets[at + words + word] = 0
    for other in range(terms.nodes):
        if _has(board.sets, at, other):
            terms.parents[size] = other
            size += 1
    score = family_fit(terms, node, size)
    for place in range(size):
        parent = terms.parents[place]
        score -= terms.penalties[penalties + parent]
        # The penalty is subtracted below, and dropping a parent refunds it.
        gains[parent] += 2 * terms.penalties[penalties + parent]
        if _has(board.required, node * words, parent):
            gains[parent] = 0.0
    start = end = board.state[LISTED]
    for other in range(terms.nodes):
        gains[other] -= terms.penalties[penalties + other]
        if gains[other] > TIE:
            if not _has(board.sets, at, other):
                if size >= board.most_parents:
                    continue
                _flip(board.sets, at + words, other)
            place = end
            while place > start and gains[board.changes[place - 1]] < gains[other] - TIE:
                board.changes[place] = board.changes[place - 1]
                place -= 1
            board.changes[place] = other
            end += 1
    board.owners[family], board.scores[family] = node, score
    board.starts[family + 1] = board.state[LISTED] = end


def _changed(board: Board, node: int, family: int, other: int) -> int:
    for word in range(board.words):
        board.wanted[word] = board.sets[2 * family * board.words + word]
    _flip(board.wanted, 0, other)
    return _family(board, node)


def _settled(board: Board, node: int, family: int, limit: int, exception: int) -> int:
    """Makes the best change until none gains. Parents come from before `limit`, but the reverse for `exception`."""
    while not board.state[IS_FULL]:
        better = family
        for place in range(board.starts[family], board.starts[family + 1]):
            other = board.changes[place]
            if (board.places[other] < limit) != (other == exception):
                better = _changed(board, node, family, other)
                break
        if board.scores[better] <= board.scores[family]:
            break
        family = better
    return family


def _reinsert(board: Board, node: int) -> None:
    nodes, words, order, scores = board.terms.nodes, board.words, board.order, board.scores
    origin = best = board.places[node]
    highest, ties = 0.0, 1
    for step in (-1, 1):
        own, place, gain = board.families[node], origin + step, 0.0
        # The node that ends up later may want the other as a parent. The earlier one must give the other up.
        own_set, their_set = (words, 0) if step > 0 else (0, words)
        while 0 <= place < nodes:
            other = order[place]
            if board.precedes[node * nodes + other if step > 0 else other * nodes + node]:
                break
            theirs = board.families[other]
            if _has(board.sets, 2 * own * words + own_set, other):
                gain -= scores[own]
                own = _settled(board, node, _changed(board, node, own, other), place + max(step, 0), nodes)
                gain += scores[own]
            if _has(board.sets, 2 * theirs * words + their_set, node):
                gain -= scores[theirs]
                theirs = _settled(board, other, _changed(board, other, theirs, node), place, node)
                gain += scores[theirs]
            if board.state[IS_FULL]:
                return
            board.moved[place], board.passed[place] = own, theirs
            if gain > highest + TIE:
                best, highest, ties = place, gain, 1
            elif gain > highest - TIE:  # Wandering among equivalent orders opens other moves.
                ties += 1
                if not _random(board.state, ties):
                    best = place
            place += step
    step = 1 if best > origin else -1
    for place in range(origin + step, best + step, step):
        other = order[place - step] = order[place]
        board.places[other], board.families[other] = place - step, board.passed[place]
    if best != origin:
        order[best], board.places[node], board.families[node] = node, best, board.moved[best]


def _shake(board: Board) -> None:
    """Swaps random pairs, where no knowledge stands in the way."""
    nodes, order, left = board.terms.nodes, board.order, board.state[SHAKES]
    for _ in range(20 * left):
        one, two = _random(board.state, nodes), _random(board.state, nodes)
        low, high = min(one, two), max(one, two)
        is_blocked = False
        for place in range(low, high + 1):
            if (
                board.precedes[order[low] * nodes + order[place]]
                or board.precedes[order[place] * nodes + order[high]]
            ):
                is_blocked = True
        if left and not is_blocked:
            order[low], order[high] = order[high], order[low]
            left -= 1


def order_moves(board: Board) -> None:
    """SCORE takes the parents as they are, SETTLE fits them to the order, and SWEEP then moves each node once."""
    nodes, words, task = board.terms.nodes, board.words, board.state[TASK]
    _shake(board)
    for place in range(nodes):
        board.places[board.order[place]] = place
    for node in range(nodes):
        for word in range(words):
            board.wanted[word] = board.parents[node * words + word] | board.required[node * words + word]
        for place in range(nodes if task == SCORE else board.places[node], nodes):
            if _has(board.wanted, 0, board.order[place]):
                _flip(board.wanted, 0, board.order[place])
        family = _family(board, node)
        if task != SCORE:
            family = _settled(board, node, family, board.places[node], nodes)
        board.families[node] = family
    for node in range(nodes if task == SWEEP else 0):
        if not board.state[IS_FULL]:
            _reinsert(board, node)
    for node in range(nodes):
        board.fits[node] = board.scores[board.families[node]]
        for word in range(words):
            board.parents[node * words + word] = board.sets[2 * board.families[node] * words + word]


MOVES = Kernel(order_moves)
