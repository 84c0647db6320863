"""Asking less of an edge where the data show that weak edges are common.

The usual penalty suits a graph whose edges are strong. If many edges only just clear it, about as many true ones
only just fail. It can then fall to where those still outnumber the pairs that chance would let in, as a local false
discovery rate does (Efron 2004).
"""

from math import log, pi, sqrt

import numpy as np

from dagstudio.discovery.order.climbing import Climber, Summit
from dagstudio.discovery.order.terms import threshold
from dagstudio.graph import members
from dagstudio.tables.table import Floats

_BAND = 1.5  # An edge is weak if its z-score clears the threshold by less.
_BY_CHANCE = 2  # weak edges, which show nothing
_ODDS = 2.0  # of a true edge to a false one, at the new threshold
_LOWEST = 9.0  # twice the log-likelihood: three standard errors


def _margins(climber: Climber, summit: Summit) -> Floats:
    """Twice what each edge gains beyond its penalty."""
    whole, waiting = climber.fits(summit.parents), [list(members(own)) for own in summit.parents]
    found = [np.zeros(0)]
    while any(waiting):
        dropped = [1 << own.pop() if own else 0 for own in waiting]
        fewer = [own ^ one for own, one in zip(summit.parents, dropped, strict=True)]
        found.append(2 * (whole - climber.fits(fewer))[list(map(bool, dropped))])
    return np.concatenate(found)


def discount(climber: Climber, summit: Summit) -> float:
    """The log-likelihood to take off every penalty."""
    nodes = climber.scoring.nodes
    usual, margins = float(threshold(int(climber.scoring.rows.max()), nodes)), _margins(climber, summit)
    # A required arrow cannot be dropped, and has no margin.
    weak = np.sum((margins > 0) & (margins < (sqrt(usual) + _BAND) ** 2 - usual)) - _BY_CHANCE
    if weak <= 0:
        return 0.0
    absent = max(nodes * (nodes - 1) / 2 - len(margins), 1)
    enough = 2 * log(_ODDS * absent * sqrt(2 / pi) * _BAND / weak)
    return max(usual - max(enough, _LOWEST), 0.0) / 2
