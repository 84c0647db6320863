"""The few changes to a drawn diagram that the data most want."""

from collections.abc import Iterator, Sequence

import numpy as np

from dagstudio.discovery.order.climbing import Climber
from dagstudio.discovery.result import Change
from dagstudio.discovery.search import Drawn
from dagstudio.graph import NodeSet, members
from dagstudio.graph.structure import closure

MOST_CHANGES = 5
# A drawn arrow was not picked from among all pairs, so it need not pay the whole penalty. It is worth removing only
# if that refunds this share, which is about where a single test would find nothing.
_IDLE = 0.7
_WORTHWHILE = 0.5  # in log-likelihood, after the penalty


def _single_changes(climber: Climber, drawn: Drawn, parents: Sequence[NodeSet]) -> Iterator[Change]:
    fits = climber.fits(parents)
    for head, own in enumerate(parents):
        gains = climber.gains(head, own)
        for tail in np.flatnonzero(gains).tolist():
            if own >> tail & 1:
                is_idle = gains[tail] > _IDLE * climber.scoring.penalties[head, tail]
                if drawn.arrows[head] >> tail & 1 and is_idle:
                    yield Change("remove", tail, head, gains[tail])
            elif not (drawn.confounded[head] >> tail | closure(parents, 1 << tail) >> head) & 1:
                yield Change("add", tail, head, gains[tail])
        for tail in members(own & drawn.arrows[head]):
            turned = list(parents)
            turned[head] ^= 1 << tail
            if climber.allows(head, tail) and not closure(turned, 1 << head) >> tail & 1:
                turned[tail] |= 1 << head
                yield Change("reverse", tail, head, (climber.fits(turned) - fits).sum())


def wanted_changes(climber: Climber, drawn: Drawn, best: Sequence[NodeSet]) -> list[Change]:
    """Each is the best single change once those before it are made.

    Only changes that lead towards the `best` graph count. One wrong arrow makes many others look useful, and
    a greedy step would add those.
    """
    parents, changes = climber.permitted(drawn.parents), list[Change]()

    def leads_there(change: Change) -> bool:
        forward, backward = best[change.head] >> change.tail & 1, best[change.tail] >> change.head & 1
        wanted = {"add": forward or backward, "remove": not (forward or backward), "reverse": backward}
        is_new = all({change.tail, change.head} != {made.tail, made.head} for made in changes)
        return bool(wanted[change.kind]) and is_new and change.gain > _WORTHWHILE

    def merit(change: Change) -> tuple[float, int]:
        return round(change.gain, 3), best[change.head] >> change.tail & 1

    while len(changes) < MOST_CHANGES:
        change = max(filter(leads_there, _single_changes(climber, drawn, parents)), key=merit, default=None)
        if change is None:
            break
        parents[change.head] ^= 1 << change.tail
        if change.kind == "reverse":
            parents[change.tail] |= 1 << change.head
        changes.append(change._replace(gain=round(float(change.gain), 1)))
    return changes
