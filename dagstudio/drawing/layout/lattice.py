"""The places that a search may give a node.

In a small diagram they are half a node apart, so that nodes line up. In a large one they are closer, so that edges
can be threaded between the nodes.
"""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from dagstudio.drawing.layout.layers import Floats, Integers
from dagstudio.drawing.layout.order import Order
from dagstudio.drawing.layout.problem import Problem

_GAPS = np.array([56.0, 44.0])  # between neighbours at their ease, along the flow and across it
_SHORTEST_STEP = 16.0  # along the flow; a chain that is too long for the box zigzags
_FINE_FROM = 24  # nodes
_TIER_GAP = 40.0
_HALO = 30.0  # of empty space round a node, when reckoning the area that it needs
_TIGHT, _ROOMY = 1.8, 2.2  # times that area


@dataclass(frozen=True)
class Lattice:
    columns: Floats  # along the flow
    rows: Floats  # across it, with 0 in the middle
    first: Integers  # for each node, the earliest column that leaves room for what comes before it
    last: Integers
    stride: int  # the least number of columns that an arrow on a causal path goes forward
    frame: Floats  # the size within which nodes and curves should stay


def lattice_for(problem: Problem, order: Order, sizes: Floats, box: Floats) -> Lattice:
    free_sizes = sizes[order.sequence]
    typical = (free_sizes.mean(axis=0) + np.quantile(free_sizes, 0.75, axis=0)) / 2
    frame = _frame(problem, free_sizes, box)
    step = np.round((typical + _GAPS) / 2)
    division = 2 if len(free_sizes) >= _FINE_FROM else 1
    if problem.tiers:
        stride = 1
        stages = _tier_columns(order, sizes, step[0], frame)
    else:
        stride, columns = _even_columns(order, step[0] / division, division, frame[0] - typical[0])
        stages = [columns]
    columns = np.concatenate(stages)
    frame = frame * max(1.0, (columns[-1] + typical[0]) / frame[0])
    ends = np.cumsum([len(stage) for stage in stages])
    starts = np.concatenate([[0], ends[:-1]])
    leading, trailing = order.depths(stride)
    spacing = step[1] // division
    reach = max(1, min((frame[1] - typical[1]) / 2 // spacing, division * (len(free_sizes) + 1)))
    return Lattice(
        columns=np.round(columns - columns[-1] / 2),
        rows=np.arange(-reach, reach + 1) * spacing,
        first=starts[order.stage] + leading,
        last=ends[order.stage] - 1 - trailing,
        stride=stride,
        frame=frame,
    )


def _even_columns(order: Order, step: float, division: int, length: float) -> tuple[int, Floats]:
    """The stride, and the columns. The causal paths are stretched out as far as the rest leaves room."""
    chain = max(order.depths()[0])
    useful = division * max(2 * chain + 4, 5 * math.sqrt(len(order.sequence)))
    steps = math.ceil(max(min(length // step, useful), 1.25 * chain, 1))
    pitch = max(_SHORTEST_STEP, min(step, length // steps))
    strides = range(2 * division - 1, 1, -1)
    stride = next((stride for stride in strides if max(order.depths(stride)[0]) <= 0.8 * steps), 1)
    return stride, pitch * np.arange(steps + 1)


def _tier_columns(order: Order, sizes: Floats, step: float, frame: Floats) -> list[Floats]:
    """A tier is a single column, unless its own arrows or its number need more."""
    leading = np.array(order.depths()[0])
    tiers = [[node for node in order.sequence if order.stage[node] == n] for n in range(max(order.stage) + 1)]
    widths = [sizes[nodes, 0].max() for nodes in tiers]
    steps = [
        2 * max(leading[nodes].max(), int(1.2 * (sizes[nodes, 1] + _HALO).sum() / frame[1]))
        for nodes in tiers
    ]
    spare = frame[0] - sum(widths) - _TIER_GAP * (len(tiers) - 1)
    pitch = np.clip(spare / max(sum(steps), 1), step / 3, step)
    gap = _TIER_GAP + np.clip((spare - pitch * sum(steps)) / len(tiers), 0, 1.5 * _TIER_GAP)
    columns = [pitch * np.arange(steps[0] + 1)]
    for number in range(1, len(tiers)):
        start = columns[-1][-1] + (widths[number - 1] + widths[number]) / 2 + gap
        columns.append(start + pitch * np.arange(steps[number] + 1))
    return columns


def _frame(problem: Problem, sizes: Floats, box: Floats) -> Floats:
    """The box, enlarged if it would be crowded. Edges need room as well as nodes."""
    area = (sizes + _HALO).prod(axis=1).sum()
    own = [
        link[:2]
        for link in problem.links
        if link.tail not in problem.fixed and link.head not in problem.fixed
    ]
    busiest = max(Counter(node for pair in own for node in pair).values(), default=0)
    density = min(3.0, max(1.0, len(own) / len(sizes) / 1.8, busiest / 16))
    tight = math.sqrt(_TIGHT * area / box.prod())
    roomy = math.sqrt(_ROOMY * area * density / box.prod())
    return np.maximum(box * max(1.0, tight, min(roomy, problem.tolerance)), sizes.max(axis=0))
