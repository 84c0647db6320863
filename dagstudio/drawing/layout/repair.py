"""Mends what a search left wrong, in ways that keep every node's place in the flow."""

import numpy as np

from dagstudio.drawing.layout.layers import Floats
from dagstudio.drawing.layout.problem import ARROW_ROOM, GROUP_PADDING, NODE_GAP, Problem


def repaired(problem: Problem, centres: Floats, sizes: Floats) -> Floats:
    """No two nodes overlap, every edge has room for its arrow, and a group's box holds only its members."""
    centres = centres.copy()
    reach = (sizes[:, None] + sizes) / 2 + NODE_GAP - 1
    for link in problem.links:
        room = (sizes[link.tail] + sizes[link.head]) / 2 + ARROW_ROOM - 1
        reach[link.tail, link.head] = reach[link.head, link.tail] = room
    settled = list(problem.fixed)
    ends = problem.ends or ()
    for node in [*ends, *(node for node in problem.free if node not in ends)]:
        centres[node, 1] = _nearest_gap(centres[node], centres[settled], reach[node, settled])
        settled.append(node)
    if ends and centres[ends[0], 1] != centres[ends[1], 1] and not problem.fixed:
        centres = _stretched_between(centres, ends[0], ends[1], reach)
    for members in problem.groups:
        if not any(node in problem.fixed for node in members):
            _clear_group(problem, list(members), centres, sizes)
    return centres


def _nearest_gap(centre: Floats, others: Floats, reach: Floats) -> float:
    """The nearest place across the flow that is out of the others' reach."""
    level = np.abs(others[:, 0] - centre[0]) < reach[:, 0]
    middles, radii = others[level, 1], reach[level, 1]
    options = np.concatenate([centre[1:], middles - radii - 1, middles + radii + 1])
    clear = options[(np.abs(options[:, None] - middles) >= radii).all(axis=1)]
    return float(clear[np.abs(clear - centre[1]).argmin()])


def _stretched_between(centres: Floats, exposure: int, outcome: int, reach: Floats) -> Floats:
    """Puts the outcome back on the exposure's line, and lengthens the drawing until it has room there."""
    centres[outcome, 1] = centres[exposure, 1]
    distances = np.abs(centres - centres[outcome])
    level = (distances[:, 1] < reach[outcome, :, 1]) & (distances[:, 0] > 0)
    centres[:, 0] *= (reach[outcome, level, 0] / distances[level, 0]).max(initial=1.0)
    for node in np.flatnonzero(distances[:, 0] == 0):
        if node != outcome:
            others = np.arange(len(centres)) != node
            centres[node, 1] = _nearest_gap(centres[node], centres[others], reach[node, others])
    return centres


def _clear_group(problem: Problem, members: list[int], centres: Floats, sizes: Floats) -> None:
    """If the group's box meets a stranger or another box, slides the group across to where it is free."""
    lows, highs = centres - sizes / 2, centres + sizes / 2
    grouped = {node for group in problem.groups for node in group}
    boxes = [(lows[node], highs[node]) for node in range(len(centres)) if node not in grouped]
    for group in map(list, problem.groups):
        if group != members:
            boxes.append((lows[group].min(axis=0) - GROUP_PADDING, highs[group].max(axis=0) + GROUP_PADDING))
    if boxes:
        low, high = lows[members].min(axis=0) - GROUP_PADDING, highs[members].max(axis=0) + GROUP_PADDING
        corners = np.array(boxes)
        reach = (corners[:, 1] - corners[:, 0] + high - low) / 2 - 0.01
        middle = (low + high) / 2
        if _nearest_gap(middle, corners.mean(axis=1), reach) != middle[1]:
            roomy = reach + ARROW_ROOM - GROUP_PADDING
            centres[members, 1] += _nearest_gap(middle, corners.mean(axis=1), roomy) - middle[1]
