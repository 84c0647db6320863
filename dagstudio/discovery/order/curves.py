"""The edges that a graph of straight lines lacks because they show only as curves."""

from collections.abc import Sequence

import numpy as np

from dagstudio.discovery.order.climbing import Climber
from dagstudio.graph import NodeSet
from dagstudio.graph.structure import closure


def count_edges(parents: Sequence[NodeSet]) -> int:
    return sum(own.bit_count() for own in parents)


def with_curved_edges(curved: Climber, parents: Sequence[NodeSet]) -> list[NodeSet]:
    """Adds the arrow that gains most under the curved score, for as long as one gains and closes no cycle."""
    result = list(parents)

    def gains_of(node: int) -> np.ndarray:
        has_room = result[node].bit_count() < curved.scoring.most_parents
        return curved.gains(node, result[node]) if has_room else np.zeros(len(result))

    gains = np.array([gains_of(node) for node in range(len(result))])
    while gains.max() > 0:
        head, tail = divmod(int(gains.argmax()), len(result))
        gains[head, tail] = 0
        is_new = not result[head] >> tail & 1
        if is_new and curved.allows(tail, head) and not closure(result, 1 << tail) >> head & 1:
            result[head] |= 1 << tail
            gains[head] = gains_of(head)
    return result
