"""Correcting a result where noise is not normal, by moves near it that the fairer likelihoods judge.

Seen from its effect, a straight relation with skewed noise looks curved, so the curved score earns a bonus for
getting it backwards. And where effects nearly cancel, the shape of the noise tells graphs apart that almost tie.
"""

from collections.abc import Iterator

import numpy as np

from dagstudio import progress
from dagstudio.discovery.order.climbing import Climber, Summit
from dagstudio.discovery.order.likelihood import Likelihoods
from dagstudio.graph import NodeSet, members

_MOST_PASSES = 4
_CLEAR_LEAD = 10.0
_NEAR_TIE = 20.0  # in log-likelihood: about two edges
_LARGEST_BONUS = 0.3  # in log-likelihood for each row


def _turned(climber: Climber, summit: Summit, tail: int, head: int) -> Iterator[Summit]:
    """The head moves to just before the tail, or the tail to just after the head."""
    order, parents = summit.order.tolist(), summit.parents
    low, high = order.index(tail), order.index(head)
    between, below = order[low + 1 : high], 1 << tail
    for node in between:
        below |= 1 << node if parents[node] & below else 0
    early, late = ([node for node in between if (below >> node & 1) == side] for side in (0, 1))
    for middle in ([head, tail, *late], [*late, head, tail])[: 2 if late else 1]:
        yield climber.reordered(
            summit, np.array([*order[:low], *early, *middle, *order[high + 1 :]], np.int64)
        )


def polished(climber: Climber, likelihoods: Likelihoods, summit: Summit) -> Summit:
    def lead(parents: list[NodeSet], others: list[NodeSet]) -> float:
        changed = [node for node, own in enumerate(parents) if own != others[node]]
        if not likelihoods.lumpy.isdisjoint(changed):
            return 0.0
        return sum(
            likelihoods.gain(node, parents[node]) - likelihoods.gain(node, others[node]) for node in changed
        )

    near = [other for other in climber.runners_up if other.score > summit.score - _NEAR_TIE]
    leads = [lead(other.parents, summit.parents) for other in near]
    if max(leads, default=0) > _CLEAR_LEAD:
        summit = near[np.argmax(leads)]
    bonus = _LARGEST_BONUS * climber.scoring.rows.max()
    for _ in range(_MOST_PASSES):
        before = summit
        for head in progress.counting("Allowing for the shape of the noise", range(len(summit.order))):
            for tail in members(summit.parents[head]):
                is_bent = likelihoods.bent(head, summit.parents[head]) >> tail & 1
                lowest = summit.score - (bonus if is_bent else _NEAR_TIE)
                for other in _turned(climber, summit, tail, head) if summit.parents[head] >> tail & 1 else ():
                    if other.score > lowest and lead(other.parents, summit.parents) > _CLEAR_LEAD:
                        summit = other
        if summit is before:
            break
    return summit
